//! What runs for each test: its body, and the set-up of its scope.

use std::path::Path;

use lacuna_ir::{FileId, FuncId, FuncKey, Function, FunctionKind, Key, Parent, TypeKey};
use lacuna_language::testing::Hook;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::Index;
use crate::index::graph::Cut;
use crate::resolve::{Program, Resolver};
use crate::test_model::{self, Fixture};

pub struct Run<'a> {
    /// The test's body, or a standalone function that the runner calls, such as an example.
    pub test: FuncKey,
    pub cuts: &'a [Cut],
    /// Hooks, the suites around the test, and top-level code.
    pub set_up: Vec<FuncKey>,
    /// The tests of which this one is a subtest. They may create the objects that this test uses, but the code that
    /// they reach does not count as reached by this test.
    pub groups: Vec<FuncKey>,
}

pub struct Runs<'a> {
    /// Sorted by test.
    pub all: Vec<Run<'a>>,
    /// The functions with which any run starts, and the hooks of suites that have no tests.
    pub starts: FxHashSet<FuncKey>,
}

impl<'a> Runs<'a> {
    pub fn find(program: &Program, index: &'a Index) -> Self {
        let resolver = Resolver::new(program);
        let files = || program.file_ids().filter(|&file| !index.links[file.index()].roots.is_empty());
        let mut scopes =
            Scopes { resolver: &resolver, index, hooks: FxHashMap::default(), subclasses: FxHashMap::default() };
        files().for_each(|file| scopes.add(file));

        let mut all = Vec::new();
        for file in files() {
            let links = &index.links[file.index()];
            for root in &links.roots {
                let test = file.at(root.function);
                let stands_alone = |it: &Fixture| it.function == test.id && it.hook == Hook::Standalone;
                if links.suite.test(test.id).is_some() || links.suite.fixtures.iter().any(stands_alone) {
                    all.push(scopes.run(test, &root.cuts));
                }
            }
        }
        all.sort_by_key(|run| run.test);
        let starts = all.iter().flat_map(|run| run.set_up.iter().chain(&run.groups).chain([&run.test]));
        Runs { starts: starts.chain(scopes.hooks.values().flatten()).copied().collect(), all }
    }

    pub fn of(&self, test: FuncKey) -> Option<&Run<'a>> {
        self.all.binary_search_by_key(&test, |run| run.test).ok().map(|position| &self.all[position])
    }
}

/// The group of tests for which a hook runs.
#[derive(PartialEq, Eq, Hash)]
enum Scope<'p> {
    /// A suite's callback, or a file's top level.
    Block(Key<Parent>),
    Class(TypeKey),
    /// All tests of a folder, which run as one program, as with Go's `TestMain`.
    Folder(Option<&'p Path>),
}

struct Scopes<'a, 'p> {
    resolver: &'a Resolver<'p>,
    index: &'a Index,
    hooks: FxHashMap<Scope<'p>, Vec<FuncKey>>,
    /// The test classes that inherit from each class, and therefore run its tests too.
    subclasses: FxHashMap<TypeKey, Vec<TypeKey>>,
}

impl<'p> Scopes<'_, 'p> {
    fn add(&mut self, file: FileId) {
        let fixtures = self.index.suite(file).fixtures.iter().filter(|fixture| fixture.hook != Hook::Standalone);
        for hook in fixtures.map(|fixture| file.at(fixture.function)) {
            let Function { kind, parent, .. } = self.resolver[hook];
            let scope = match self.class_of(hook) {
                Some(class) => Scope::Class(class),
                None if kind == FunctionKind::Lambda => Scope::Block(file.at(parent)),
                None if self.resolver.program.package_of(file).is_some() => self.folder_of(file),
                // A named hook is reached through the suite that refers to it.
                None => continue,
            };
            self.hooks.entry(scope).or_default().push(hook);
        }
        for subclass in self.resolver.code(file).type_ids().map(|ty| file.at(ty)) {
            self.resolver
                .ancestors(subclass)
                .skip(1)
                .for_each(|base| self.subclasses.entry(base).or_default().push(subclass));
        }
    }

    fn class_of(&self, function: FuncKey) -> Option<TypeKey> {
        self.resolver.owner(function).filter(|_| self.resolver[function].kind != FunctionKind::Lambda)
    }

    fn folder_of(&self, file: FileId) -> Scope<'p> {
        Scope::Folder(self.resolver.program.path(file).parent())
    }

    fn hooks_of(&self, scope: Scope<'p>) -> impl Iterator<Item = FuncKey> {
        self.hooks.get(&scope).into_iter().flatten().copied()
    }

    fn run<'c>(&self, test: FuncKey, cuts: &'c [Cut]) -> Run<'c> {
        let code = self.resolver.code(test.file);
        let mut run =
            Run { test, cuts, set_up: self.hooks_of(self.folder_of(test.file)).collect(), groups: Vec::new() };
        let mut classes = Vec::new();
        for scope in code.scopes(Parent::Function(test.id)) {
            match scope {
                Parent::Type(class) => classes.push(test.to(class)),
                Parent::Function(id) => {
                    let function = test.to(id);
                    classes.extend(self.class_of(function));
                    run.set_up.extend(self.hooks_of(Scope::Block(test.to(scope))));
                    match self.index.suite(test.file).test(id) {
                        _ if function == test => {}
                        Some(_) => run.groups.push(function),
                        None => run.set_up.push(function),
                    }
                }
            }
        }
        classes.dedup();
        for class in classes {
            let subclasses = self.subclasses.get(&class).into_iter().flatten().copied();
            run.set_up.extend(subclasses.clone().map(|subclass| subclass.to(FuncId::TOP_LEVEL)));
            for relative in self.resolver.ancestors(class).chain(subclasses) {
                run.set_up.extend(self.hooks_of(Scope::Class(relative)).filter(|&hook| self.serves(hook, test)));
            }
        }
        run
    }

    /// Whether a hook runs for a test. A source of arguments runs only for tests that refer to it or share its name.
    fn serves(&self, hook: FuncKey, test: FuncKey) -> bool {
        let name = &self.resolver[hook].name;
        let code = self.resolver.code(test.file);
        let mut arguments = code[test.id].annotations.iter().flat_map(|&annotation| code.descendants(annotation));
        let is_source =
            (test_model::testing(self.resolver, hook.file).fixtures.is_argument_source)(&self.resolver[hook]);
        !is_source
            || code[test.id].name == *name
            || arguments.any(|node| code[node].as_text().is_some_and(|text| text.contains(name.as_str())))
    }
}
