//! Finds the code that a test file's mocks keep from running.

use std::collections::HashMap;

use itertools::Itertools;
use lacuna_ir::{FileId, FuncId, FuncKey, Node, NodeId, Parent, Sym, TypeKey, VarKey, sym};

use super::{Linker, ends_with_any};
use crate::index::graph::{Cut, Vertex};
use crate::resolve::{Callee, Space, Symbol, Ty};
use crate::test_model::Suite;

impl Linker<'_, '_> {
    /// The code that the file's mocks keep from running, grouped by the scope in whose tests those mocks are active.
    pub(super) fn cuts(&self, suite: &Suite) -> HashMap<Parent, Vec<Cut>> {
        let mocks = &self.runtime.mocks;
        let mut cuts = Vec::new();
        for node in self.code.node_ids() {
            let mut everywhere = |cut| cuts.push((Parent::TOP_LEVEL, cut));
            match &self.code[node] {
                Node::Entry { value, .. } if self.is_replaced_provider(node) => {
                    self.class_at(*value).map(Cut::Type).into_iter().for_each(everywhere)
                }
                // In a namespace, a patch replaces one name of a function, which may have others.
                Node::Call { args, .. } if !self.resolver.semantics(self.file).modules.are_namespaces => {
                    let Callee::Library(path) = self.resolver.callee(self.file.at(node)) else { continue };
                    if ends_with_any(path, mocks.module_replacers) {
                        self.module_cuts(args).into_iter().for_each(everywhere);
                    } else if ends_with_any(path, mocks.makers) && !self.calls_through() {
                        let made = || self.resolver.ty(self.file.at(node)).declaration();
                        if let Some(ty) = args.first().and_then(|&class| self.class_at(class)).or_else(made) {
                            everywhere(Cut::Type(ty));
                        }
                    } else if ends_with_any(path, mocks.overriders) {
                        let replaced = args.first().and_then(|&class| self.class_at(class));
                        cuts.extend(self.stub_scope(node, suite).zip(replaced.map(Cut::Type)));
                    } else if ends_with_any(path, mocks.stubs)
                        || (ends_with_any(path, mocks.spies) && self.is_stubbed(node))
                    {
                        cuts.extend(self.stub_scope(node, suite).zip(self.method_cut(args)));
                    }
                }
                _ => {}
            }
        }
        for test in suite.tests.iter().filter(|_| !mocks.override_tables.is_empty()).map(|test| test.body) {
            cuts.extend(
                self.overridden(self.file.at(test)).into_iter().map(|it| (Parent::Function(test), Cut::Method(it))),
            );
        }
        for ty in self.code.type_ids().flat_map(|ty| self.resolver.ancestors(self.file.at(ty))) {
            let mocked = self.resolver[ty]
                .fields
                .iter()
                .map(|&field| ty.to(field))
                .filter(|&field| self.is_mock_variable(field));
            cuts.extend(
                mocked.filter_map(|field| {
                    Some((Parent::TOP_LEVEL, Cut::Type(self.resolver.var_ty(field).declaration()?)))
                }),
            );
        }
        // A test that creates a real instance as well as a mock may pass either one, so the type is not cut.
        let handed_on = self.edges.iter().filter_map(|edge| match edge.to {
            Vertex::Built(ty) => Some(ty),
            _ => None,
        });
        let is_also_real = |mocked| {
            let others = handed_on.clone().filter(|&ty| ty != mocked);
            self.constructs.iter().copied().chain(others).any(|made| self.resolver.inherits(made, mocked))
        };
        let holds = |(_, cut): &(Parent, Cut)| !matches!(*cut, Cut::Type(ty) if is_also_real(ty));
        cuts.into_iter().unique().filter(holds).into_group_map()
    }

    pub(super) fn is_override_table(&self, node: &Node) -> bool {
        node.last_name().is_some_and(|name| self.runtime.mocks.override_tables.contains(&name.as_str()))
    }

    /// The functions that a test or its fixtures put into a table of overrides. One that the test also names elsewhere,
    /// perhaps to call it, is left out.
    fn overridden(&self, test: FuncKey) -> Vec<FuncKey> {
        let resolver = self.resolver;
        let of = |function: FuncKey| {
            let code = resolver.body(function);
            code.statements(function.id).iter().filter_map(move |&statement| {
                let Node::Assign { target, .. } = code[statement] else { return None };
                let Node::Index { object, index } = code[target] else { return None };
                self.is_override_table(&code[object]).then_some(())?;
                if let Ty::Function(replaced) = resolver.ty(function.to(index)) { Some(replaced) } else { None }
            })
        };
        let is_called = |replaced: &FuncKey| {
            let mut nodes = self.code[test.id].body.into_iter().flat_map(|body| self.code.deep_descendants(body));
            nodes.any(|node| self.code.is_callee(node) && self.code[node].last_name() == Some(resolver[*replaced].name))
        };
        let set_up = resolver.fixtures_of(test).0.into_iter().chain([test, test.to(FuncId::TOP_LEVEL)]);
        set_up.flat_map(of).filter(|replaced| !is_called(replaced)).collect()
    }

    fn class_at(&self, node: NodeId) -> Option<TypeKey> {
        match self.resolver.ty(self.file.at(node)) {
            Ty::Class(ty) => Some(ty),
            _ => None,
        }
    }

    /// Whether any mock of this file is told to run real methods.
    fn calls_through(&self) -> bool {
        *self.calls_through.get_or_init(|| self.mentions(self.code.node_ids(), self.runtime.mocks.call_through))
    }

    fn mentions(&self, mut nodes: impl Iterator<Item = NodeId>, names: &[&str]) -> bool {
        nodes.any(|node| self.code[node].last_name().is_some_and(|name| names.contains(&name.as_str())))
    }

    /// Whether an entry is `provide: A` next to a key that supplies a replacement, such as `useValue`.
    pub(super) fn is_replaced_provider(&self, entry: NodeId) -> bool {
        let (provider, replacers) = self.runtime.mocks.provider;
        let replaces =
            |literal| replacers.iter().any(|&key| self.resolver.entry(self.file.at(literal), sym(key)).is_some());
        matches!(self.code[entry], Node::Entry { key, .. } if self.code[key].as_text() == Some(provider))
            && self.code.parent(entry).is_some_and(replaces)
    }

    fn module_cuts(&self, args: &[NodeId]) -> Vec<Cut> {
        let specifier_at = |node: NodeId| match &self.code[node] {
            Node::Load { specifier, .. } => Some(*specifier),
            other => other.as_text().map(sym),
        };
        let Some(specifier) = args.first().and_then(|&first| specifier_at(first)) else { return Vec::new() };
        let Some(Symbol::Module(module)) = self.resolver.module(self.file, specifier) else { return Vec::new() };
        let loads_the_real_one = |call: NodeId| {
            let Node::Call { args, .. } = &self.code[call] else { return false };
            args.first().and_then(|&first| specifier_at(first)) == Some(specifier)
                && self.calls_any(call, self.runtime.mocks.module_restorers)
        };
        let factory = match args.get(1).map(|&second| &self.code[second]) {
            None => None,
            Some(&Node::Function(factory)) => Some(factory),
            // The argument is options, which may ask for spies, or a factory that is declared elsewhere.
            Some(_) => return Vec::new(),
        };
        let restorers: Vec<_> = self.code.node_ids().filter(|&call| loads_the_real_one(call)).collect();
        if restorers.is_empty() && factory.is_none_or(|factory| self.code[factory].params.is_empty()) {
            return vec![Cut::Module(module)];
        }
        // The factory keeps the real module, except for the names that it replaces with plain stubs.
        let inside = factory
            .and_then(|factory| self.code[factory].body)
            .into_iter()
            .flat_map(|body| self.code.descendants(body));
        let replaced = inside.filter_map(|node| {
            let Node::Entry { key, value } = self.code[node] else { return None };
            let name = sym(self.code[key].as_text()?);
            let wraps_original = self.mentions(self.code.deep_descendants(value), &[name.as_str()]);
            self.exported_function(module, name).filter(|_| !wraps_original).map(Cut::Export)
        });
        replaced.filter(|_| restorers.iter().all(|&call| Some(self.code.owner(call)) == factory)).collect()
    }

    fn exported_function(&self, module: FileId, name: Sym) -> Option<FuncKey> {
        match self.resolver.symbol_ty(self.resolver.export(module, name, Space::Value)?) {
            Ty::Function(function) => Some(function),
            _ => None,
        }
    }

    /// Whether the expression that creates a spy also stubs it for every call.
    fn is_stubbed(&self, spy: NodeId) -> bool {
        let chain = self
            .code
            .ancestors(spy)
            .take_while(|&outer| matches!(self.code[outer], Node::Member { .. } | Node::Call { .. }));
        self.mentions(chain, self.runtime.mocks.stubbers)
    }

    fn method_cut(&self, args: &[NodeId]) -> Option<Cut> {
        let name = sym(self.code[*args.get(1)?].as_text()?);
        match self.resolver.ty(self.file.at(args[0])) {
            Ty::Module(module) => self.exported_function(module, name).map(Cut::Export),
            object => match self.resolver.member(&object, name, Space::Callable)? {
                Symbol::Function(method) => Some(Cut::Method(method)),
                _ => None,
            },
        }
    }

    /// The scope in which a stub is active: the test that sets it, or the suite whose hook does. Returns `None` if a
    /// test in that scope may restore the real function.
    fn stub_scope(&self, stub: NodeId, suite: &Suite) -> Option<Parent> {
        let owner = self.code.owner(stub);
        let scope = if suite.hook(owner).is_some() { self.code[owner].parent } else { Parent::Function(owner) };
        let is_inside = |test: FuncId| self.code.scopes(Parent::Function(test)).any(|outer| outer == scope);
        let restoring = self.restoring_tests.get_or_init(|| {
            let restores = |body| self.mentions(self.code.deep_descendants(body), self.runtime.mocks.restorers);
            suite
                .tests
                .iter()
                .map(|test| test.body)
                .filter(|&test| self.code[test].body.is_some_and(restores))
                .collect()
        });
        (!restoring.iter().any(|&test| is_inside(test))).then_some(scope)
    }

    /// Whether a variable holds a mock and nothing else.
    pub(super) fn is_mock_variable(&self, var: VarKey) -> bool {
        let (code, mocks) = (self.resolver.declarations(var.file), &self.runtime.mocks);
        let is_annotated = || {
            self.annotation_names(var.file, &code[var.id].annotations)
                .iter()
                .any(|name| mocks.annotations.contains(name))
        };
        let is_made = || {
            self.resolver.fixed_value(var).is_some_and(|value| {
            matches!(self.resolver.callee(value), Callee::Library(path) if ends_with_any(path, mocks.makers))
        })
        };
        self.resolver.program.role(var.file).is_test_code() && (is_annotated() || is_made()) && !self.calls_through()
    }

    pub(super) fn is_call_on_mock(&self, call: NodeId) -> bool {
        let Node::Call { callee, .. } = self.code[call] else { return false };
        let Node::Member { object, .. } = self.code[callee] else { return false };
        if !self.is_test_code() {
            return false;
        }
        let symbol = self.resolver.symbol(self.file.at(object));
        matches!(symbol, Some(Symbol::Var(var)) if self.is_mock_variable(var))
    }

    /// Whether a node is like `verify(mock)`: a method called on it is only described, and does not run.
    pub(super) fn is_recorder(&self, node: NodeId) -> bool {
        self.is_test_code() && !self.calls_through() && self.calls_any(node, self.runtime.mocks.recorders)
    }

    /// Whether a node calls one of these library functions.
    fn calls_any(&self, node: NodeId, functions: &[&str]) -> bool {
        matches!(self.resolver.callee(self.file.at(node)), Callee::Library(path) if ends_with_any(path, functions))
    }
}
