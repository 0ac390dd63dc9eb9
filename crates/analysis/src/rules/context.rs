//! What the rules of one file share.

use std::cell::OnceCell;

use itertools::Itertools;
use lacuna_ir::text::{Span, excerpt};
use lacuna_ir::{FileId, FileIr, FuncId, FuncKey, FunctionKind, Node, NodeId, NodeKey, Parent, Role, Spans, Target};
use lacuna_language::testing::{Hook, Mode};
use lacuna_semantic::cases::{Coverage, Site};
use lacuna_semantic::config::Settings;
use lacuna_semantic::coverage::Measured;
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Callee, Resolver, Ty};
use lacuna_semantic::test_model::{Assertion, Assertions, ByTest, Stub, Stubs, Suite, TestCase, Variables};

pub struct Context<'a> {
    pub resolver: &'a Resolver<'a>,
    pub index: &'a Index,
    pub file: FileId,
    /// Those in force for the file.
    pub settings: &'a Settings,
    pub code: &'a FileIr,
    pub spans: &'a Spans,
    pub suite: &'a Suite,
    pub assertions: Assertions<'a, 'a>,
    pub variables: Variables<'a>,
    pub evaluator: &'a Evaluator<'a>,
    pub coverage: Coverage<'a>,
    pub measured: Measured<'a>,
    /// Those of the tested functions.
    pub sites: OnceCell<Vec<Site>>,
    stubbings: OnceCell<ByTest<Stub>>,
}

/// A finding, less what its rule adds.
pub struct Report {
    pub span: Span,
    pub symbol: String,
    pub message: String,
    /// It is a hint, whatever the rule's level.
    pub is_minor: bool,
    pub unchecked: Option<Target>,
}

impl Report {
    pub fn new(span: Span, symbol: impl Into<String>, message: impl Into<String>) -> Self {
        Report { span, symbol: symbol.into(), message: message.into(), is_minor: false, unchecked: None }
    }
}

impl<'a> Context<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>, index: &'a Index, file: FileId) -> Self {
        let resolver = evaluator.resolver;
        let (code, spans) = (resolver.code(file), resolver.program.spans(file));
        Context {
            resolver,
            index,
            file,
            settings: resolver.program.settings(file),
            code,
            spans,
            suite: index.suite(file),
            assertions: Assertions::new(resolver),
            variables: Variables::new(resolver, file, index.suite(file)),
            evaluator,
            coverage: Coverage::new(evaluator, index).until_first_doubt(),
            measured: Measured::of(resolver, index, file),
            sites: OnceCell::new(),
            stubbings: OnceCell::new(),
        }
    }

    /// The functions with a name that tests reach.
    pub fn tested_functions(&self) -> impl Iterator<Item = FuncKey> {
        let named = self.code.function_ids().filter(|&id| !self.code[id].name.is_empty() && self.code[id].is_written());
        let is_tested = |&id: &FuncId| self.index.is_reached(self.file.at(id)) && self.measured.never_ran(id).is_none();
        named.filter(is_tested).map(|id| self.file.at(id))
    }

    pub fn at_site(&self, site: &Site, message: String) -> Report {
        self.at_node(site.at.id, &self.code.qualified_name(site.function.id), message)
    }

    /// Whether a test calls a method on a value of unknown type, and a helper of its package has that name and asserts.
    pub fn may_call_asserting_helper(&self, test: &TestCase) -> bool {
        let (resolver, program) = (self.resolver, self.resolver.program);
        let unknown_method = |call: NodeId| {
            let receiver = resolver.ty(self.file.at(self.code.receiver(call)?)).core();
            let is_open = receiver == Ty::Unknown || matches!(receiver, Ty::Library(path) if path.contains('('));
            self.code[self.code.callee(call)?].last_name().filter(|_| is_open)
        };
        let names: Vec<_> = self.nodes_of(test.body).filter_map(unknown_method).collect();
        let package =
            program.package_of(self.file).and_then(|name| program.package(name)).filter(|_| !names.is_empty());
        let files = package.into_iter().flat_map(|it| &it.files).filter(|&&file| program.role(file).is_test_code());
        let mut helpers = files.flat_map(|&file| program.code(file).function_ids().map(move |id| file.at(id)));
        helpers.any(|helper| names.contains(&program[helper].name) && !self.assertions.of(helper).is_empty())
    }

    /// The tests that run, are finished and parse. Only these are judged.
    pub fn live_tests(&self) -> impl Iterator<Item = &'a TestCase> {
        self.suite.tests.iter().filter(|test| {
            let is_broken = self.code.has_syntax_error
                && self.nodes_of(test.body).any(|node| matches!(self.code[node], Node::Unparsed(_)));
            !matches!(test.mode, Mode::Skipped | Mode::Todo)
                && test.defect.is_none()
                && !self.suite.drafts.contains(&test.body)
                && !is_broken
        })
    }

    /// The live tests that have no subtests.
    pub fn leaf_tests(&self) -> impl Iterator<Item = &'a TestCase> {
        self.live_tests().filter(|test| !test.is_group)
    }

    /// Each assertion that is written in a live test, once, with the innermost test around it.
    pub fn own_assertions(&self) -> Vec<(&'a TestCase, Assertion)> {
        let mut found = Vec::new();
        for test in self.live_tests() {
            let is_own = |assertion: &&Assertion| {
                assertion.through.is_none()
                    && (!test.is_group
                        || self.test_around(assertion.at.id).is_some_and(|inner| inner.body == test.body))
            };
            found.extend(
                self.assertions
                    .of(self.file.at(test.body))
                    .iter()
                    .filter(is_own)
                    .map(|assertion| (test, assertion.clone())),
            );
        }
        found
    }

    pub fn test_around(&self, node: NodeId) -> Option<&'a TestCase> {
        self.suite.test(self.variables.test_around(node)?)
    }

    /// Whether a node stands outside all that is switched off, lost to the runner or still a draft.
    pub fn is_live(&self, node: NodeId) -> bool {
        !self.code.scopes(Parent::Function(self.code.owner(node))).any(|scope| {
            matches!(scope, Parent::Function(function) if self.suite.dormant.contains(&function)
                || self.suite.test(function).is_some_and(|test| matches!(test.mode, Mode::Skipped | Mode::Todo)))
        })
    }

    /// Whether a node is in a test, or in a hook or a suite's body that runs for it.
    pub fn runs_for(&self, node: NodeId, test: &TestCase) -> bool {
        let owner = self.code.owner(node);
        let is_around =
            |function| self.code.scopes(Parent::Function(test.body)).any(|scope| scope == Parent::Function(function));
        let initialises =
            || self.code[owner].kind == FunctionKind::Initializer && self.variables.serves(owner, test.body);
        match self.suite.hook(owner) {
            Some(hook) => hook != Hook::AfterEach && self.variables.serves(owner, test.body),
            None => is_around(owner) || initialises() || self.variables.test_around(node) == Some(test.body),
        }
    }

    /// The name of the test or helper in which a node stands.
    pub fn symbol_around(&self, node: NodeId) -> String {
        let named = |scope| match scope {
            Parent::Function(function) => Some(self.code.qualified_name(function)).filter(|name| !name.is_empty()),
            Parent::Type(_) => None,
        };
        let helper = || self.code.scopes(Parent::Function(self.code.owner(node))).find_map(named);
        self.test_around(node).map(|test| test.name.clone()).or_else(helper).unwrap_or_default()
    }

    pub fn stubs(&self) -> Stubs<'a, '_> {
        Stubs::new(self.resolver, &self.variables, self.file)
    }

    /// All in the file that sets a mock's answers.
    pub fn stubbings(&self) -> &ByTest<Stub> {
        let by_test = || self.stubs().all().into_iter().into_group_map_by(|stub| self.variables.test_around(stub.at));
        self.stubbings.get_or_init(by_test)
    }

    /// Those outside all other tests than this one and its parents.
    pub fn stubbings_around(&self, test: &TestCase) -> impl Iterator<Item = &Stub> {
        self.variables.tests_around(test.body).filter_map(|around| self.stubbings().get(&around)).flatten()
    }

    /// The production function that a call runs, if there is just one.
    pub fn production_callee(&self, call: NodeId) -> Option<FuncKey> {
        let (Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. }) =
            self.resolver.callee(self.file.at(call))
        else {
            return None;
        };
        let [only] = candidates[..] else { return None };
        (self.resolver.program.role(only.file) == Role::Production).then_some(only)
    }

    /// The hooks of one kind that run for a test: those of its suites, its classes and their bases.
    pub fn hooks(&self, test: &TestCase, hook: Hook) -> Vec<FuncKey> {
        let around: Vec<_> = self.code.scopes(self.code[test.body].parent).collect();
        let own_class = self.resolver.owner(self.file.at(test.body));
        let classes = around.iter().filter_map(|scope| Some(self.file.at(scope.as_type()?))).chain(own_class);
        let classes: Vec<_> = classes.flat_map(|class| self.resolver.ancestors(class)).collect();
        let applies = |function: &FuncKey| match self.resolver.owner(*function) {
            Some(class) => classes.contains(&class),
            None => function.file == self.file && around.contains(&self.code[function.id].parent),
        };
        let files = classes.iter().map(|class| class.file).chain([self.file]).unique();
        let fixtures =
            files.flat_map(|file| self.index.suite(file).fixtures.iter().map(move |fixture| (file, fixture)));
        fixtures
            .filter(|(_, fixture)| fixture.hook == hook)
            .map(|(file, fixture)| file.at(fixture.function))
            .filter(applies)
            .collect()
    }

    /// A function's nodes, with those of its lambdas.
    pub fn nodes_of(&self, function: FuncId) -> impl Iterator<Item = NodeId> {
        self.code[function].body.into_iter().flat_map(|body| self.code.deep_descendants(body))
    }

    /// A finding at a test's name.
    pub fn at_name(&self, test: &TestCase, message: impl Into<String>) -> Report {
        Report::new(test.name_span(self.code, self.spans), &test.name, message)
    }

    /// A finding at a node in a test. Of a statement that spans lines, only the first is marked.
    pub fn at_node(&self, node: NodeId, symbol: &str, message: impl Into<String>) -> Report {
        self.at_span(self.spans[node], symbol, message)
    }

    pub fn at_span(&self, span: Span, symbol: &str, message: impl Into<String>) -> Report {
        let first_line = self.text(span).lines().next().unwrap_or_default().trim_end();
        Report::new(Span { end: span.start + first_line.len() as u32, ..span }, symbol, message)
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.resolver.program.source(self.file).slice(span)
    }

    pub fn quote(&self, node: NodeKey) -> String {
        excerpt(self.resolver.program.text(node))
    }
}
