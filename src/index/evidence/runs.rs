//! What runs for each test: its body, and the set-up of its scope.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::Index;
use crate::index::graph::{Cut, Vertex};
use crate::model::*;
use crate::resolve::{Program, Resolver};

pub struct Run<'a> {
    /// The test's body, or a function that the runner calls for its own sake, such as an example.
    pub test: FuncKey,
    pub cuts: &'a [Cut],
    /// Hooks, the suites around the test, and top-level code.
    pub set_up: Vec<FuncKey>,
    /// The tests of which it is a subtest. They may make its objects, but what they reach is their own.
    pub groups: Vec<FuncKey>,
}

pub struct Runs<'a> {
    /// Sorted by test.
    pub all: Vec<Run<'a>>,
    /// The functions with which any run starts.
    pub starts: FxHashSet<FuncKey>,
}

impl<'a> Runs<'a> {
    pub fn find(program: &Program, index: &'a Index) -> Self {
        let resolver = Resolver::new(program);
        let files = || program.file_ids().filter(|&file| !index.links[file.index()].roots.is_empty());
        let mut scopes =
            Scopes { resolver: &resolver, index, hooks: FxHashMap::default(), heirs: FxHashMap::default() };
        files().for_each(|file| scopes.add(file));

        let mut all = Vec::new();
        for file in files() {
            let links = &index.links[file.index()];
            for root in &links.roots {
                let test = file.at(root.function);
                let is_fixture = || links.suite.fixtures.iter().any(|fixture| fixture.function == test.id);
                if links.suite.test(test.id).is_some() || (is_fixture() && scopes.stands_alone(test)) {
                    all.push(scopes.run(test, &root.cuts));
                }
            }
        }
        all.sort_by_key(|run| run.test);
        let starts = all.iter().flat_map(|run| run.set_up.iter().chain(&run.groups).chain([&run.test]));
        Runs { starts: starts.copied().collect(), all }
    }

    pub fn of(&self, test: FuncKey) -> Option<&Run<'a>> {
        self.all.binary_search_by_key(&test, |run| run.test).ok().map(|position| &self.all[position])
    }
}

struct Scopes<'a, 'p> {
    resolver: &'a Resolver<'p>,
    index: &'a Index,
    hooks: FxHashMap<Key<Parent>, Vec<FuncKey>>,
    /// The classes of the tests that inherit from each class, and so run its tests too.
    heirs: FxHashMap<TypeKey, Vec<TypeKey>>,
}

impl Scopes<'_, '_> {
    fn add(&mut self, file: FileId) {
        for hook in self.index.suite(file).fixtures.iter().map(|fixture| file.at(fixture.function)) {
            if !self.stands_alone(hook) {
                let scope = self.class_of(hook).map(|class| class.to(Parent::Type(class.id)));
                self.hooks.entry(scope.unwrap_or(file.at(self.resolver[hook].parent))).or_default().push(hook);
            }
        }
        for heir in self.resolver.code(file).type_ids().map(|ty| file.at(ty)) {
            self.resolver.ancestors(heir).skip(1).for_each(|base| self.heirs.entry(base).or_default().push(heir));
        }
    }

    fn class_of(&self, function: FuncKey) -> Option<TypeKey> {
        self.resolver.owner(function).filter(|_| self.resolver[function].kind != FunctionKind::Lambda)
    }

    /// A fixture that is in no class, and that no suite names, serves no particular tests.
    fn stands_alone(&self, fixture: FuncKey) -> bool {
        self.class_of(fixture).is_none() && self.index.reach.predecessors(Vertex::Function(fixture)).is_empty()
    }

    fn run<'c>(&self, test: FuncKey, cuts: &'c [Cut]) -> Run<'c> {
        let code = self.resolver.code(test.file);
        let mut run = Run { test, cuts, set_up: Vec::new(), groups: Vec::new() };
        let mut classes = Vec::new();
        for scope in code.scopes(Parent::Function(test.id)) {
            match scope {
                Parent::Type(class) => classes.push(test.to(class)),
                Parent::Function(id) => {
                    let function = test.to(id);
                    classes.extend(self.class_of(function));
                    run.set_up.extend(self.hooks.get(&test.to(scope)).into_iter().flatten());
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
            let heirs = self.heirs.get(&class).into_iter().flatten().copied();
            run.set_up.extend(heirs.clone().map(|heir| heir.to(FuncId::TOP_LEVEL)));
            for relative in self.resolver.ancestors(class).chain(heirs) {
                let hooks = self.hooks.get(&relative.to(Parent::Type(relative.id))).into_iter().flatten();
                run.set_up.extend(hooks.filter(|&&hook| self.serves(hook, test)));
            }
        }
        run
    }

    /// A source of parameters serves only the tests that name it, or are named like it.
    fn serves(&self, hook: FuncKey, test: FuncKey) -> bool {
        let Function { name, annotations, modifiers, .. } = &self.resolver[hook];
        let code = self.resolver.code(test.file);
        let mut arguments = code[test.id].annotations.iter().flat_map(|&annotation| code.descendants(annotation));
        let is_source = annotations.is_empty() && modifiers.contains(Modifiers::STATIC);
        !is_source
            || code[test.id].name == *name
            || arguments.any(|node| code[node].as_text().is_some_and(|text| text.contains(name.as_str())))
    }
}
