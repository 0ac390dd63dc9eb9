//! Finds tests that are named functions, recognised by an annotation or by a naming convention.

use lacuna_ir::{
    FuncId, FunctionKind, Literal, Modifiers, Node, NodeId, Parent, PrimitiveKind, Role, Sym, TypeId, TypeRef, VarId,
    Visibility, sym,
};
use lacuna_language::testing::{Candidate, Hook, Marker, Mode, Part, Returned};

use super::{Defect, Finder, Fixture, Switch, TestCase, look_up, markers};
use crate::resolve::Ty;

impl Finder<'_, '_> {
    pub(super) fn find_functions(&mut self) {
        let code = self.code;
        let classes: Vec<_> = code.types.iter().map(|ty| markers(self.resolver, self.file, &ty.annotations)).collect();
        for (ty, markers) in code.types.iter().zip(&classes) {
            let skips = markers.iter().filter(|marker| marker.0 == Marker::Skip);
            self.suite.switches.extend(skips.map(|&(_, marker)| Switch {
                mode: Mode::Skipped,
                marker,
                name: ty.name.to_string(),
            }));
            markers
                .iter()
                .filter(|marker| marker.0 == Marker::Source)
                .for_each(|marker| self.add_sources(None, marker.1));
        }
        let of_module = markers(self.resolver, self.file, &code[FuncId::TOP_LEVEL].annotations);
        let module_skip = of_module.iter().find(|marker| marker.0 == Marker::Skip).map(|marker| marker.1);
        let name = || lacuna_language::render::file_stem(self.resolver.program.path(self.file)).to_owned();
        self.suite.switches.extend(module_skip.map(|marker| Switch { mode: Mode::Skipped, marker, name: name() }));
        // Where a definition is a statement, a test may be indented into another by mistake.
        let may_be_nested = self.resolver.semantics(self.file).calls.decorates_functions;
        for id in code.function_ids() {
            let function = &code[id];
            let is_member = function.parent == Parent::TOP_LEVEL || function.parent.as_type().is_some();
            if function.kind == FunctionKind::Named && function.body.is_some() && (is_member || may_be_nested) {
                self.classify(id, &classes, module_skip.is_some());
            }
        }
    }

    fn classify(&mut self, id: FuncId, classes: &[Vec<(Marker, NodeId)>], is_module_skipped: bool) {
        let function = &self.code[id];
        let own = markers(self.resolver, self.file, &function.annotations);
        if own.iter().any(|marker| marker.0 == Marker::Fixture) {
            return;
        }
        let around =
            || self.code.scopes(function.parent).filter_map(Parent::as_type).flat_map(|ty| &classes[ty.index()]);
        let marked = own.iter().find_map(|marker| match marker.0 {
            Marker::Test { .. } | Marker::Factory => Some(Part::Test),
            Marker::Hook(hook) => Some(Part::Hook(hook)),
            _ => None,
        });
        // TestNG runs every public method of a class that is annotated with `@Test`.
        let class = function.parent.as_type().filter(|_| marked.is_none() && function.visibility == Visibility::Public);
        let mut on_class = class.into_iter().flat_map(|class| &classes[class.index()]);
        let by_class = on_class.find(|marker| matches!(marker.0, Marker::Test { .. })).map(|marker| marker.1);
        let class_switch = by_class.filter(|&annotation| self.switched_off(annotation).is_some());
        if let Some((marker, class)) = class_switch.zip(class)
            && self.suite.switches.iter().all(|known| known.marker != marker)
        {
            self.suite.switches.push(Switch { mode: Mode::Skipped, marker, name: self.code[class].name.to_string() });
        }
        let is_class_skipped =
            is_module_skipped || class_switch.is_some() || around().any(|marker| marker.0 == Marker::Skip);
        match marked.or(by_class.map(|_| Part::Test)).or_else(|| self.by_convention(id)) {
            Some(Part::Test) => self.add_test(id, &own, classes, is_class_skipped),
            Some(Part::Defective(_)) if is_class_skipped => self.suite.dormant.push(id),
            Some(Part::Defective(defect)) => {
                self.suite.dormant.push(id);
                let (name, defect) = (function.name.to_string(), Some(defect));
                self.suite.tests.push(TestCase {
                    body: id,
                    name,
                    call: None,
                    mode: Mode::Runs,
                    is_group: false,
                    defect,
                });
            }
            Some(Part::Hook(_)) if is_class_skipped => self.suite.dormant.push(id),
            Some(Part::Hook(hook)) => self.suite.fixtures.push(Fixture { function: id, hook }),
            Some(Part::Lookalike) => self.suite.lookalikes.push(id),
            Some(Part::Suite) | None => {}
        }
    }

    /// The `false` of TestNG's `@Test(enabled = false)`.
    fn switched_off(&self, annotation: NodeId) -> Option<NodeId> {
        let enabled = self.code.named_argument(annotation, "enabled");
        enabled.filter(|&value| self.code[value] == Node::Literal(Literal::Bool(false)))
    }

    fn by_convention(&self, id: FuncId) -> Option<Part> {
        let function = &self.code[id];
        let key = self.file.at(id);
        let library_type = |&param: &VarId| match self.resolver.declared_ty(key.to(param)).map(|ty| ty.core()) {
            Some(Ty::Foreign(path, _)) => path,
            _ => Sym::default(),
        };
        let bases = self.resolver.owner(key).map(|ty| self.resolver.foreign_supertypes(ty));
        let own = markers(self.resolver, self.file, &function.annotations);
        let is_annotated =
            own.iter().filter(|marker| marker.0 == Marker::DisplayName).count() < function.annotations.len();
        let candidate = Candidate {
            function,
            id,
            code: self.code,
            path: self.resolver.program.path(self.file),
            project: self.resolver.program.project(self.file),
            is_annotated,
            param_types: function.params.iter().map(library_type).collect(),
            bases,
        };
        let is_collected = self.resolver.program.role(self.file) == Role::Test || candidate.bases.is_some();
        (self.testing.convention)(&candidate).filter(|_| is_collected)
    }

    fn add_test(
        &mut self,
        id: FuncId,
        own: &[(Marker, NodeId)],
        classes: &[Vec<(Marker, NodeId)>],
        is_class_skipped: bool,
    ) {
        let function = &self.code[id];
        let find = |wanted: Marker| own.iter().find(|marker| marker.0 == wanted).map(|marker| marker.1);
        let option =
            |key: &str| function.annotations.iter().find_map(|&annotation| self.code.named_argument(annotation, key));
        let switched_off = function.annotations.iter().find_map(|&annotation| self.switched_off(annotation));
        let skip = find(Marker::Skip).or(switched_off);
        let mode = if skip.is_some() || is_class_skipped {
            Mode::Skipped
        } else if option("expected").or(option("expectedExceptions")).or(find(Marker::ExpectsFailure)).is_some() {
            Mode::ExpectsFailure
        } else {
            Mode::Runs
        };
        let display_name = find(Marker::DisplayName).and_then(|annotation| self.texts(annotation).next());
        let name = display_name.unwrap_or(&function.name).to_owned();
        let defect = find(Marker::Test { strict: true }).and_then(|_| self.defect(id, classes));

        self.suite.switches.extend(skip.map(|marker| Switch { mode, marker, name: name.clone() }));
        if mode == Mode::Skipped || defect.is_some() {
            self.suite.dormant.push(id);
        } else {
            own.iter()
                .filter(|marker| marker.0 == Marker::Source)
                .for_each(|marker| self.add_sources(Some(id), marker.1));
        }
        self.suite.tests.push(TestCase {
            body: id,
            name,
            call: None,
            mode,
            is_group: find(Marker::Factory).is_some(),
            defect,
        });
    }

    fn defect(&self, test: FuncId, classes: &[Vec<(Marker, NodeId)>]) -> Option<Defect> {
        let function = &self.code[test];
        let is_lost = |ty: TypeId| {
            let class = &self.code[ty];
            let is_extended = || {
                self.code
                    .types
                    .iter()
                    .flat_map(|other| &other.supertypes)
                    .any(|base| base.last_name() == Some(class.name))
            };
            class.parent.as_type().is_some()
                && !class.modifiers.intersects(Modifiers::STATIC | Modifiers::ABSTRACT)
                && !classes[ty.index()].iter().any(|marker| marker.0 == Marker::Nested)
                && !is_extended()
        };
        let is_of_object =
            function.parent.as_type().is_some_and(|ty| self.code[ty].modifiers.contains(Modifiers::SINGLETON));
        // `TestResult`, which a coroutine test returns, is `Unit` on the JVM.
        let returns_value =
            function.returns.as_ref().and_then(TypeRef::last_name).is_some_and(|name| name != "TestResult")
                && self.resolver.result(self.file.at(test)).kind() != Some(PrimitiveKind::Void);
        if function.visibility == Visibility::Private {
            Some(Defect::Private)
        } else if function.modifiers.contains(Modifiers::STATIC) && !is_of_object {
            Some(Defect::Static)
        } else if returns_value {
            Some(Defect::ReturnsValue)
        } else if function.returns.is_none() && self.ends_in_value(test) {
            Some(Defect::EndsInValue)
        } else {
            self.code.scopes(function.parent).filter_map(Parent::as_type).any(is_lost).then_some(Defect::NotNested)
        }
    }

    /// Whether a function returns the result of an assertion, directly or through a call such as `runBlocking { … }`.
    fn ends_in_value(&self, function: FuncId) -> bool {
        let Some(&last) = self.code.statements(function).last() else { return false };
        let value = if let Node::Return(Some(value)) = self.code[last] { value } else { last };
        let Node::Call { callee, args } = &self.code[value] else { return false };
        match (
            look_up(self.resolver, self.file.at(value), self.testing.returned),
            args.last().map(|&it| &self.code[it]),
        ) {
            // A type argument, as in `runBlocking<Unit>`, sets the result type.
            (Some(Returned::LambdaResult), Some(&Node::Function(lambda))) => {
                !matches!(self.code[*callee], Node::Instantiate { .. }) && self.ends_in_value(lambda)
            }
            // With a subject and a block, as in `assertNotNull(a) { … }`, the block's result is dropped.
            (_, Some(Node::Function(_)))
                if args.len() > 1
                    && !self.code[*callee]
                        .last_name()
                        .is_some_and(|name| name.contains("Throw") || name.contains("Fails")) =>
            {
                false
            }
            (returned, _) => returned == Some(Returned::Value),
        }
    }

    /// Adds the methods that an annotation names as sources. The annotation is on `test`, or else on a class.
    fn add_sources(&mut self, test: Option<FuncId>, annotation: NodeId) {
        // A source may be written as `com.example.Rows#prices(int)`.
        let bare = |text: &str| sym(text.rsplit('#').next().and_then(|name| name.split('(').next()).unwrap_or(text));
        let mut names: Vec<_> = self.texts(annotation).map(bare).collect();
        if names.is_empty() {
            names.extend(test.map(|test| self.code[test].name));
        }
        for name in names {
            let here: Vec<_> =
                self.code.function_ids().filter(|&id| Some(id) != test && self.code[id].name == name).collect();
            self.suite.mentions.extend(here.is_empty().then_some(name));
            self.suite.fixtures.extend(here.into_iter().map(|function| Fixture { function, hook: Hook::Once }));
        }
    }

    /// The strings among an annotation's values.
    fn texts(&self, annotation: NodeId) -> impl Iterator<Item = &str> {
        let code = self.code;
        let is_key = move |node| {
            code.parent(node).is_some_and(|entry| matches!(code[entry], Node::Entry { key, .. } if key == node))
        };
        code.descendants(annotation).filter(move |&node| !is_key(node)).filter_map(move |node| code[node].as_text())
    }
}
