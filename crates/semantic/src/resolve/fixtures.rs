//! Finds the fixtures that a runner passes to tests by the names of their parameters, as pytest does.

use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::{
    FileId, FuncId, FuncKey, FunctionKind, ImportKind, Key, Literal, Mark, Modifiers, Node, NodeKey, Parent, Sym,
    VarKey, sym,
};
use lacuna_language::testing::{Marker, NamedFixtures, Rows, Stubbing};

use super::expressions::awaited;
use super::{Resolver, Space, Symbol, Ty, simple_name};

#[derive(Clone, Copy)]
pub(super) struct Fixture {
    name: Sym,
    function: FuncKey,
    /// The fixture runs for every test in its scope, without being requested.
    is_automatic: bool,
}

/// What gives a parameter of a test or a fixture its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Supplier {
    Fixture(FuncKey),
    /// The decorator that patches something, and passes the mock.
    Patch(NodeKey),
    /// A fixture that the workspace does not declare.
    Unknown,
}

impl Resolver<'_> {
    fn named_fixtures(&self, file: FileId) -> Option<&'static NamedFixtures> {
        self.program.language(file).testing.fixtures.by_name.filter(|_| self.program.role(file).is_test_code())
    }

    /// Returns `None` for a parameter that no runner fills by its name: one of a helper, or one that a table fills.
    pub fn supplier(&self, param: VarKey) -> Option<Supplier> {
        self.named_fixtures(param.file)?;
        let Parent::Function(function) = self[param].parent else { return None };
        let (function, name) = (param.to(function), self[param].name);
        let position = self[function].params.iter().position(|&own| own == param.id)?;
        let is_run = self[function].kind == FunctionKind::Named
            && (self[function].name.starts_with("test") || self.as_fixture(function).is_some());
        if !is_run || self[param].modifiers.intersects(Modifiers::OPTIONAL | Modifiers::VARIADIC) {
            return None;
        }
        if let Some(patch) = self.patches_of(function).get(position) {
            return Some(Supplier::Patch(*patch));
        }
        if self.tables_of(function).iter().any(|table| table.1.contains(&name)) {
            return None;
        }
        Some(self.fixture_named(function, name, function).map_or(Supplier::Unknown, Supplier::Fixture))
    }

    pub(super) fn supplied_ty(&self, param: VarKey) -> Option<Ty> {
        Some(match self.supplier(param)? {
            Supplier::Fixture(fixture) => self.fixture_ty(fixture),
            Supplier::Patch(_) => Ty::Unknown,
            Supplier::Unknown => {
                Ty::Foreign(sym((self.named_fixtures(param.file)?.built_in)(&self[param].name)?), [].into())
            }
        })
    }

    /// The type of what a fixture returns or yields.
    fn fixture_ty(&self, fixture: FuncKey) -> Ty {
        if !self[fixture].modifiers.contains(Modifiers::GENERATOR) {
            return awaited(&self.result(fixture));
        }
        let code = self.body(fixture);
        let nodes = code[fixture.id].body.into_iter().flat_map(|body| code.descendants(body));
        let yielded = nodes.filter(|&node| code.has_mark(node, Mark::Yield)).map(|node| match &code[node] {
            Node::Other(value) => value.first().map(|&value| self.ty(fixture.to(value))).unwrap_or_default(),
            _ => Ty::Unknown,
        });
        Ty::any_of(yielded)
    }

    /// The annotations that apply to a function: its own, and those of its classes and its module.
    pub fn annotations_around(&self, function: FuncKey) -> Vec<NodeKey> {
        let code = self.declarations(function.file);
        let own = code[function.id].annotations.iter().rev().map(|&node| function.to(node));
        let of_class = |class: lacuna_ir::TypeKey| {
            self.declarations(class.file)[class.id].annotations.iter().rev().map(move |&it| class.to(it))
        };
        let classes = code.scopes(code[function.id].parent).filter_map(Parent::as_type);
        let classes = classes.flat_map(|class| self.ancestors(function.to(class))).flat_map(of_class);
        own.chain(classes).chain(code[FuncId::TOP_LEVEL].annotations.iter().map(|&node| function.to(node))).collect()
    }

    /// The patches that pass a function their mocks, in the order of its parameters.
    fn patches_of(&self, function: FuncKey) -> Vec<NodeKey> {
        let stubbing = self.program.language(function.file).testing.stubbing;
        let passes_mock = |&annotation: &NodeKey| {
            let is_patch = |path: &Sym| stubbing(simple_name(*path), path) == Some(Stubbing::Patches);
            self.library_annotations(annotation).iter().any(is_patch) && self.patch_parts(annotation).1.is_none()
        };
        self.annotations_around(function).into_iter().filter(passes_mock).collect()
    }

    /// The arguments of a patch that say what is replaced, and the replacement if one is given.
    pub fn patch_parts(&self, patch: NodeKey) -> (Vec<NodeKey>, Option<NodeKey>) {
        let code = self.code_at(patch);
        let positional = code.arguments(patch.id).iter().filter(|&&arg| code.unnamed(arg) == arg);
        let mut target = positional.map(|&arg| patch.to(arg)).collect_vec();
        let is_name = |arg: &NodeKey| {
            matches!(code[arg.id], Node::Literal(Literal::Text(_)) | Node::Template(_) | Node::Binary { .. })
        };
        let length = if target.first().is_some_and(is_name) || target.len() < 2 { 1 } else { 2 };
        let given = target.split_off(length.min(target.len())).first().copied();
        (target, given.or_else(|| code.named_argument(patch.id, "new").map(|value| patch.to(value))))
    }

    /// Each table whose rows fill a test's parameters by name, with those names.
    pub fn tables_of(&self, test: FuncKey) -> Vec<(NodeKey, Vec<Sym>)> {
        let rows = self.program.language(test.file).testing.rows;
        let table = |annotation: NodeKey| {
            self.library_annotations(annotation).iter().find(|path| rows(path) == Some(Rows::Named))?;
            let code = self.code_at(annotation);
            // The rows of an indirect table go to the fixtures of these names.
            code.named_argument(annotation.id, "indirect").is_none().then_some(())?;
            let names = self.follow_aliases(annotation.to(code.unnamed(*code.arguments(annotation.id).first()?)));
            let code = self.code_at(names);
            let texts = code.descendants(names.id).filter_map(|node| code[node].as_text());
            let names = texts.flat_map(|text| text.split(',')).map(str::trim).filter(|name| !name.is_empty());
            Some((annotation, names.map(sym).collect()))
        };
        self.annotations_around(test).into_iter().filter_map(table).collect()
    }

    /// All fixtures that run for a test, and the requested names that the workspace has no fixture for.
    pub fn fixtures_of(&self, test: FuncKey) -> (Vec<FuncKey>, Vec<Sym>) {
        if self.named_fixtures(test.file).is_none() {
            return Default::default();
        }
        let visible = self.visible_fixtures(test.to(self[test].parent));
        let automatic = visible.iter().filter(|fixture| fixture.is_automatic).map(|fixture| fixture.name);
        // `usefixtures`, indirect tables and lazy fixtures all name their fixtures in strings.
        let written = self.annotations_around(test).into_iter().flat_map(|annotation| {
            let code = self.code_at(annotation);
            code.descendants(annotation.id).filter_map(|node| code[node].as_text())
        });
        let written = written.filter_map(|text| visible.iter().map(|fixture| fixture.name).find(|name| name == text));
        let requests = |function: FuncKey| {
            let params = self[function].params.iter().map(move |&param| function.to(param));
            let by_name = params.filter(move |&param| match self.supplier(param) {
                None => !self[function].name.starts_with("test"),
                supplier => !matches!(supplier, Some(Supplier::Patch(_))),
            });
            by_name.map(move |param| (self[param].name, function))
        };
        let mut pending = automatic.chain(written).map(|name| (name, test)).chain(requests(test)).collect_vec();
        let (mut found, mut unknown) = (Vec::new(), Vec::new());
        while let Some((name, requester)) = pending.pop() {
            match self.fixture_named(test, name, requester) {
                Some(fixture) if found.contains(&fixture) => {}
                Some(fixture) => {
                    found.push(fixture);
                    pending.extend(requests(fixture));
                }
                None => unknown.push(name),
            }
        }
        (found, unknown)
    }

    /// The fixture that `requester` gets under a name while `test` runs. A fixture that requests its own name gets the
    /// one that it overrides.
    fn fixture_named(&self, test: FuncKey, name: Sym, requester: FuncKey) -> Option<FuncKey> {
        let visible = self.visible_fixtures(test.to(self[test].parent));
        let named = visible.iter().filter(|fixture| fixture.name == name).map(|fixture| fixture.function).collect_vec();
        named.get(named.iter().position(|&it| it == requester).map_or(0, |own| own + 1)).copied()
    }

    /// The fixtures that are visible in a scope, the nearest first.
    fn visible_fixtures(&self, scope: Key<Parent>) -> Rc<[Fixture]> {
        self.remember(&self.fixtures, scope, || {
            let code = self.declarations(scope.file);
            let (own, outer) = match scope.id {
                Parent::Type(class) => {
                    let methods = self.ancestors(scope.to(class)).flat_map(|class| self.methods(class).to_vec());
                    (methods.collect_vec(), vec![scope.to(code[class].parent)])
                }
                Parent::TOP_LEVEL => (self.module_functions(scope.file), self.fixture_modules(scope.file)),
                Parent::Function(function) => (Vec::new(), vec![scope.to(code[function].parent)]),
            };
            let inherited = outer.into_iter().flat_map(|outer| self.visible_fixtures(outer).to_vec());
            let all = own.into_iter().filter_map(|function| self.as_fixture(function)).chain(inherited);
            all.unique_by(|fixture| fixture.function).collect()
        })
    }

    /// The functions that a module declares or imports by name.
    fn module_functions(&self, file: FileId) -> Vec<FuncKey> {
        let code = self.declarations(file);
        let imported = code.imports.iter().filter_map(|import| match import.kind {
            ImportKind::Name { local, .. } => Some(local),
            _ => None,
        });
        let function = |name| match self.file_name(file, name, Space::Value)? {
            Symbol::Function(function) => Some(function),
            _ => None,
        };
        code.globals.iter().map(|global| global.0).chain(imported).filter_map(function).collect()
    }

    /// The modules whose fixtures a module sees: those that it imports with a star or loads as plugins, and then the
    /// shared module above it.
    fn fixture_modules(&self, file: FileId) -> Vec<Key<Parent>> {
        let shared = self.program.language(file).testing.fixtures.by_name.map(|table| sym(table.shared_module));
        let imports = self.declarations(file).imports.iter();
        let whole = imports.filter(|it| matches!(it.kind, ImportKind::All | ImportKind::Effects)).map(|it| it.from);
        let module = |specifier| match self.module(file, specifier)? {
            Symbol::Module(module) => Some(module.at(Parent::TOP_LEVEL)),
            _ => None,
        };
        whole.filter(|&specifier| Some(specifier) != shared).chain(shared).filter_map(module).collect()
    }

    fn as_fixture(&self, function: FuncKey) -> Option<Fixture> {
        let table = self.program.language(function.file).testing.annotation;
        let declares = |&annotation: &NodeKey| {
            self.library_annotations(annotation).iter().any(|path| table(path) == Some(Marker::Fixture))
        };
        let annotation = self[function].annotations.iter().map(|&node| function.to(node)).find(declares)?;
        let code = self.code_at(annotation);
        let option = |key| code.named_argument(annotation.id, key).map(|value| &code[value]);
        Some(Fixture {
            name: option("name").and_then(Node::as_text).map_or(self[function].name, sym),
            function,
            is_automatic: option("autouse").is_some_and(|value| *value != Node::Literal(Literal::Bool(false))),
        })
    }
}
