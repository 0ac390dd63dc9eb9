//! Finds the roots of reach in a test file: its tests, its fixtures, and what the runner creates for them.

use lacuna_ir::{FuncId, Node, NodeKey, Parent, Role, TypeKey, VarKey};

use super::Linker;
use crate::index::graph::{Cut, Root, Vertex};
use crate::test_model::{self, Suite};

impl Linker<'_, '_> {
    pub(super) fn link_roots(&mut self, suite: &Suite) -> Vec<Root> {
        let program = self.resolver.program;
        if !self.is_test_code() {
            let text = &program.source(self.file).text;
            let has_tests =
                self.link_unread_tests() || self.runtime.in_source_tests.is_some_and(|mark| text.contains(mark));
            return Vec::from_iter(has_tests.then_some(Root { function: FuncId::TOP_LEVEL, cuts: Vec::new() }));
        }
        let is_dormant = |function: FuncId| {
            self.code
                .scopes(Parent::Function(function))
                .any(|scope| matches!(scope, Parent::Function(id) if suite.dormant.contains(&id)))
        };
        let mut functions: Vec<_> = suite
            .tests
            .iter()
            .map(|test| test.body)
            .chain(suite.fixtures.iter().map(|fixture| fixture.function))
            .collect();
        if self.code.has_syntax_error {
            // Any function may be a test whose annotation or call did not parse.
            functions.extend(self.code.function_ids());
        }
        functions.retain(|&function| !is_dormant(function));
        functions.sort_unstable();
        functions.dedup();

        for test in suite.tests.iter().map(|test| test.body).filter(|&test| !is_dormant(test)) {
            self.link_fixtures(test);
        }
        let mut classes: Vec<_> = functions.iter().filter_map(|&function| self.class_of(function)).collect();
        classes.extend(self.code.type_ids().map(|ty| self.file.at(ty)).filter(|&ty| self.inherits_test_code(ty)));
        classes.sort_unstable();
        classes.dedup();
        for ty in classes {
            self.link_test_class(ty);
        }
        if program.role(self.file) == Role::Test || !functions.is_empty() || self.is_set_up_file() {
            functions.insert(0, FuncId::TOP_LEVEL);
            functions.dedup();
        }

        suite
            .mentions
            .iter()
            .for_each(|&name| self.add(Vertex::loaded(self.file), Vertex::Mention(self.language, name)));
        let cuts = self.cuts(suite);
        let in_force = |root: FuncId| -> Vec<Cut> {
            let around = self.code.scopes(Parent::Function(root));
            let mut cuts: Vec<_> = around.filter_map(|scope| cuts.get(&scope)).flatten().copied().collect();
            cuts.sort_unstable();
            cuts.dedup();
            cuts
        };
        functions.into_iter().map(|function| Root { function, cuts: in_force(function) }).collect()
    }

    /// Links the fixtures that a test requests by name. One that is not found may come from a plugin in the workspace,
    /// or from the subclass of a mixin.
    fn link_fixtures(&mut self, test: FuncId) {
        let (found, unknown) = self.resolver.fixtures_of(self.file.at(test));
        found.into_iter().for_each(|fixture| self.add(self.function(test), Vertex::Function(fixture)));
        let built_in = test_model::testing(self.resolver, self.file).fixtures.by_name.map(|table| table.built_in);
        for name in unknown.into_iter().filter(|name| built_in.is_some_and(|built_in| built_in(name).is_none())) {
            self.add(self.function(test), Vertex::Mention(self.language, name));
        }
    }

    /// The class of a test. A test that is a lambda may be declared inside a class's constructor.
    fn class_of(&self, function: FuncId) -> Option<TypeKey> {
        self.resolver.owner(self.file.at(function)).or_else(|| Some(self.file.at(self.code.enclosing_type(function)?)))
    }

    /// Whether this is a support file that a runner's configuration may load, although no test imports it.
    fn is_set_up_file(&self) -> bool {
        self.code.exports.is_empty() && self.resolver.program.package_of(self.file).is_none()
    }

    /// Whether a class without tests of its own may still run tests, by inheriting them or through an annotation.
    fn inherits_test_code(&self, ty: TypeKey) -> bool {
        let declaration = &self.resolver[ty];
        let is_test = |base: TypeKey| self.resolver.program.role(base.file).is_test_code();
        let runs_steps = test_model::testing(self.resolver, self.file).runs_steps;
        let semantics = self.resolver.semantics(self.file);
        let has_tests =
            |base: TypeKey| self.resolver.methods(base).iter().any(|&it| self.resolver[it].name.starts_with("test"));
        if semantics.objects.multiple_inheritance {
            return self.resolver.ancestors(ty).skip(1).any(has_tests);
        }
        semantics.implicit_this
            && !declaration.name.is_empty()
            && (self.resolver.ancestors(ty).skip(1).any(is_test)
                || self.resolver.foreign_supertypes(ty).iter().any(|base| runs_steps(base))
                || self.is_managed(self.file, &declaration.annotations))
    }

    /// Links what the runner does for a test class: instantiating it, and injecting its fixtures.
    fn link_test_class(&mut self, ty: TypeKey) {
        let loaded = Vertex::loaded(self.file);
        let fixtures = &test_model::testing(self.resolver, self.file).fixtures;
        let around = self.resolver.declarations(ty.file).scopes(Parent::Type(ty.id)).filter_map(Parent::as_type);
        for class in around.map(|class| ty.to(class)) {
            self.add(loaded, Vertex::Made(class));
            for constructor in self.resolver.constructors(class) {
                self.add(loaded, Vertex::Function(constructor));
                for &param in self.resolver[constructor].params.iter().filter(|_| fixtures.constructor_parameters) {
                    self.link_injected(loaded, class.to(param));
                }
            }
            for ancestor in self.resolver.ancestors(class) {
                let declaration = &self.resolver.declarations(ancestor.file)[ancestor.id];
                if declaration.annotations.iter().any(|&annotation| self.starts_container(ancestor.to(annotation))) {
                    self.add(loaded, Vertex::Container);
                }
                for &field in declaration.fields.iter().filter(|_| fixtures.annotated_fields) {
                    if self.is_managed(ancestor.file, &self.resolver[ancestor.to(field)].annotations) {
                        self.link_injected(loaded, ancestor.to(field));
                    }
                }
            }
        }
    }

    fn starts_container(&self, annotation: NodeKey) -> bool {
        let code = self.resolver.code_at(annotation);
        let inside = || code.descendants(annotation.id).map(|node| &code[node]);
        let has_key = |name| inside().any(|node| node.as_text() == Some(name));
        let lists_classes = inside().any(|node| matches!(node, Node::Type(_)))
            && (has_key("classes") || inside().all(|node| node.as_text().is_none()));
        self.annotation_names(annotation.file, &[annotation.id]).iter().any(|name| {
            self.runtime.container_annotations.contains(name)
                && !(lists_classes && self.runtime.listing_annotations.contains(name))
        })
    }

    fn link_injected(&mut self, from: Vertex, var: VarKey) {
        if !self.is_mock_variable(var) {
            self.provide(from, &self.resolver.var_ty(var));
        }
    }
}
