//! The input and output of a rule: [`Context`] describes the file being checked, and [`Report`] is one result.
//!
//! Most rules need only three steps:
//!
//! - Pick what to look at: [`Context::leaf_tests`], [`Context::own_assertions`] or [`Context::tested_functions`].
//! - Inspect it: [`Context::nodes_of`] lists a function's nodes, `context.code[node]` is the [`Node`] itself, and
//!   [`Context::resolver`] answers what a name or a call refers to.
//! - Report it: [`Context::at_name`] marks a test's name, and [`Context::at_node`] marks an expression or statement.
//!
//! An id such as [`NodeId`] or [`FuncId`] is valid within one file. A key such as [`NodeKey`] or [`FuncKey`] pairs an
//! id with its file, and `context.file.at(id)` makes one.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::text::{Span, excerpt};
use lacuna_ir::{
    FileId, FileIr, FuncId, FuncKey, FunctionKind, Key, Mark, Node, NodeId, NodeKey, Parent, Role, Spans, Target,
};
use lacuna_language::testing::{Hook, Mode};
use lacuna_semantic::cases::{Coverage, Site};
use lacuna_semantic::config::Settings;
use lacuna_semantic::coverage::MeasuredFile;
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Callee, Resolver, Ty};
use lacuna_semantic::test_model::{
    self, Assertion, Assertions, ByTest, Fixture, Stub, Stubs, Suite, TestCase, Variables,
};

/// Everything that a rule knows about the file being checked. All rules of a file share one context and its caches.
pub struct Context<'a> {
    /// Resolves names, types and calls, in any file of the program.
    pub resolver: &'a Resolver<'a>,
    /// Facts about the whole workspace, such as which tests reach a function and who calls it.
    pub index: &'a Index,
    /// The file being checked.
    pub file: FileId,
    /// The settings that apply to this file.
    pub settings: &'a Settings,
    /// The file's lowered code. Index it with an id to get a node, function, variable or type.
    pub code: &'a FileIr,
    /// The source positions of the items in `code`, indexed by the same ids.
    pub spans: &'a Spans,
    /// The tests and hooks that the file declares.
    pub suite: &'a Suite,
    /// Finds the assertions of a function, including those in the helpers that it calls.
    pub assertions: Assertions<'a, 'a>,
    /// Tracks where the variables of a test file are assigned and read.
    pub variables: Variables<'a>,
    /// Computes the values of expressions without running them.
    pub evaluator: &'a Evaluator<'a>,
    /// Works out statically which cases of a branch or limit the tests supply.
    pub coverage: Coverage<'a>,
    /// What fresh coverage and mutation reports say about the file.
    pub measured: MeasuredFile<'a>,
    /// A cache of the sites in the tested functions, such as comparisons and switch arms. The gap rules fill it on
    /// first use.
    pub sites: OnceCell<Vec<Site>>,
    /// The cache behind [`Context::stubbings`].
    stubbings: OnceCell<ByTest<Stub>>,
    /// The file's hooks, by the class or suite that they belong to.
    hooks_by_scope: OnceCell<HashMap<Key<Parent>, Vec<&'a Fixture>>>,
}

/// One result of a rule. The rule's code and severity are added to it to make a finding.
pub struct Report {
    /// The source range to underline.
    pub span: Span,
    /// The name of the test or function that the finding is about.
    pub symbol: String,
    /// What is wrong and what to do about it, in one or two sentences.
    pub message: String,
    /// Lowers the finding to a hint, whatever the rule's severity is.
    pub is_minor: bool,
    /// The production function that lacks a test, if the finding is shown elsewhere. Editors offer to write that test.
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
        let code = resolver.code(file);
        let spans = resolver.program.spans(file);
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
            measured: MeasuredFile::of(resolver, index, file),
            sites: OnceCell::new(),
            stubbings: OnceCell::new(),
            hooks_by_scope: OnceCell::new(),
        }
    }

    /// The file's named functions that a test reaches, except those that a coverage report shows never ran.
    pub fn tested_functions(&self) -> impl Iterator<Item = FuncKey> {
        let named = self.code.function_ids().filter(|&id| !self.code[id].name.is_empty() && self.code[id].is_written());
        let is_tested = |&id: &FuncId| self.measured.is_reached(id) && self.measured.never_ran(id).is_none();
        named.filter(is_tested).map(|id| self.file.at(id))
    }

    /// Creates a report at a branching site in production code.
    pub fn at_site(&self, site: &Site, message: String) -> Report {
        self.at_node(site.at.id, &self.code.qualified_name(site.function.id), message)
    }

    /// Whether a test calls a method on a value of unknown type, while a test helper in its package has that method's
    /// name and contains assertions. If so, the test may have assertions that the analysis cannot see.
    pub fn may_call_asserting_helper(&self, test: &TestCase) -> bool {
        let resolver = self.resolver;
        let program = self.resolver.program;
        let unknown_method = |call: NodeId| {
            let receiver = resolver.ty(self.file.at(self.code.receiver(call)?)).core();
            let is_open = receiver == Ty::Unknown || matches!(receiver, Ty::Library(path) if path.contains('('));
            self.code[self.code.callee(call)?].last_name().filter(|_| is_open)
        };
        let names: Vec<_> = self.nodes_of(test.body).filter_map(unknown_method).collect();
        // A base class may leave the checks of its helper to the test's own class.
        let is_overridable_check = |call: NodeId| {
            self.code.receiver(call).is_some_and(|receiver| self.code[receiver] == Node::This)
                && self
                    .code
                    .callee(call)
                    .and_then(|callee| self.code[callee].last_name())
                    .is_some_and(|name| name.trim_start_matches('_').starts_with("assert"))
                && matches!(resolver.callee(self.file.at(call)), Callee::Functions { .. })
        };
        if resolver.semantics(self.file).objects.multiple_inheritance
            && self.nodes_of(test.body).any(is_overridable_check)
        {
            return true;
        }
        let package =
            program.package_of(self.file).and_then(|name| program.package(name)).filter(|_| !names.is_empty());
        let files = package.into_iter().flat_map(|it| &it.files).filter(|&&file| program.role(file).is_test_code());
        let mut helpers = files.flat_map(|&file| program.code(file).function_ids().map(move |id| file.at(id)));
        helpers.any(|helper| names.contains(&program[helper].name) && !self.assertions.of(helper).is_empty())
    }

    /// The tests that rules should judge: all but the skipped, undiscoverable, unfinished and unparsable ones.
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

    /// The [`Context::live_tests`] that have no subtests.
    pub fn leaf_tests(&self) -> impl Iterator<Item = &'a TestCase> {
        self.live_tests().filter(|test| !test.is_group)
    }

    /// The assertions written directly in [`Context::live_tests`], not in helpers. Each is listed once, with the
    /// innermost test that contains it.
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

    /// The assertions of a test, including those in its helpers.
    pub fn assertions_of(&self, test: &TestCase) -> Rc<[Assertion]> {
        self.assertions.of(self.file.at(test.body))
    }

    /// Whether a test fails when none of its assertions runs: its runner demands one, or it must call `done`.
    pub fn must_assert(&self, test: &TestCase) -> bool {
        let code = self.code;
        let demands =
            |path: &str| (test_model::testing(self.resolver, self.file).demands_assertion)(path).then_some(());
        code[test.body].params.iter().flat_map(|&param| code.uses(param)).any(|used| code.is_callee(used))
            || test.call.is_some_and(|call| test_model::look_up(self.resolver, self.file.at(call), demands).is_some())
    }

    /// Whether a node is `outer` or lies inside it, also in a lambda.
    pub fn is_within(&self, node: NodeId, outer: NodeId) -> bool {
        self.spans[outer].contains(self.spans[node])
    }

    /// The innermost test that contains a node.
    pub fn test_around(&self, node: NodeId) -> Option<&'a TestCase> {
        self.suite.test(self.variables.test_around(node)?)
    }

    /// Whether a node is outside every skipped, undiscoverable or unfinished test.
    pub fn is_live(&self, node: NodeId) -> bool {
        let is_inactive = |scope: Parent| {
            let Parent::Function(function) = scope else { return false };
            let is_skipped = |test: &TestCase| matches!(test.mode, Mode::Skipped | Mode::Todo);
            self.suite.dormant.contains(&function) || self.suite.test(function).is_some_and(is_skipped)
        };
        !self.code.scopes(Parent::Function(self.code.owner(node))).any(is_inactive)
    }

    /// Whether a node runs as part of a test: in the test itself, or in set-up code that runs for it.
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

    /// Whether what `set_up` has done still holds at a later node. That of a context manager ends with its block, whose
    /// lines are indented further.
    pub fn is_in_force(&self, set_up: NodeId, later: NodeId) -> bool {
        if !self.code.has_mark(set_up, Mark::ContextManager) {
            return true;
        }
        let text = &self.resolver.program.source(self.file).text;
        let indentation = |line: &str| line.len() - line.trim_start().len();
        let (start, end) = (self.spans[set_up].start as usize, self.spans[later].end as usize);
        let own = text[..start].rsplit('\n').next().map_or(0, indentation);
        let mut between = text.get(start..end).unwrap_or_default().lines().skip(1);
        between.all(|line| line.trim().is_empty() || line.trim_start().starts_with(')') || indentation(line) > own)
    }

    /// The name of the test or helper that contains a node, for use as a report's symbol.
    pub fn symbol_around(&self, node: NodeId) -> String {
        let named = |scope| match scope {
            Parent::Function(function) => Some(self.code.qualified_name(function)).filter(|name| !name.is_empty()),
            Parent::Type(_) => None,
        };
        let helper = || self.code.scopes(Parent::Function(self.code.owner(node))).find_map(named);
        self.test_around(node).map(|test| test.name.clone()).or_else(helper).unwrap_or_default()
    }

    /// Recognizes the file's mocks and the calls that stub them.
    pub fn stubs(&self) -> Stubs<'a, '_> {
        Stubs::new(self.resolver, &self.variables, self.file)
    }

    /// All stubbings in the file, such as `when(repo.find()).thenReturn(x)`, grouped by the test that contains them.
    /// The key `None` holds those outside any test.
    pub fn stubbings(&self) -> &ByTest<Stub> {
        let by_test = || self.stubs().all().into_iter().into_group_map_by(|stub| self.variables.test_around(stub.at));
        self.stubbings.get_or_init(by_test)
    }

    /// The stubbings that may apply to a test: its own, those of its parent tests, and those outside any test.
    pub fn stubbings_around(&self, test: &TestCase) -> impl Iterator<Item = &Stub> {
        self.variables.tests_around(test.body).filter_map(|around| self.stubbings().get(&around)).flatten()
    }

    /// The production function or constructor that a call runs, if the call resolves to exactly one.
    pub fn production_callee(&self, call: NodeId) -> Option<FuncKey> {
        let (Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. }) =
            self.resolver.callee(self.file.at(call))
        else {
            return None;
        };
        let [only] = candidates[..] else { return None };
        (self.resolver.program.role(only.file) == Role::Production).then_some(only)
    }

    /// The hooks of one kind that run for a test, from its enclosing suites, its classes and their base classes.
    pub fn hooks(&self, test: &TestCase, hook: Hook) -> Vec<FuncKey> {
        let around: Vec<_> = self.code.scopes(self.code[test.body].parent).collect();
        let own_class = self.resolver.owner(self.file.at(test.body));
        let classes = around.iter().filter_map(|scope| Some(self.file.at(scope.as_type()?))).chain(own_class);
        let classes: Vec<_> = classes.flat_map(|class| self.resolver.ancestors(class)).collect();
        let inherited = classes.iter().map(|class| class.file).unique().filter(|&file| file != self.file);
        let inherited = inherited.flat_map(|file| self.index.suite(file).fixtures.iter().map(move |it| (file, it)));
        let inherited = inherited.filter(|(_, fixture)| fixture.hook == hook).map(|(file, it)| file.at(it.function));
        let applies = |function: &FuncKey| self.resolver.owner(*function).is_some_and(|class| classes.contains(&class));

        let by_scope = self.hooks_by_scope.get_or_init(|| {
            let scope = |fixture: &&Fixture| match self.resolver.owner(self.file.at(fixture.function)) {
                Some(class) => class.to(Parent::Type(class.id)),
                None => self.file.at(self.code[fixture.function].parent),
            };
            self.suite.fixtures.iter().into_group_map_by(scope)
        });
        let scopes = classes.iter().map(|class| class.to(Parent::Type(class.id)));
        let scopes = scopes.chain(around.iter().map(|&scope| self.file.at(scope))).unique();
        let own = scopes.filter_map(|scope| by_scope.get(&scope)).flatten().filter(|fixture| fixture.hook == hook);
        own.map(|fixture| self.file.at(fixture.function)).sorted().chain(inherited.filter(applies)).collect()
    }

    /// All nodes in a function's body, including those in its lambdas.
    pub fn nodes_of(&self, function: FuncId) -> impl Iterator<Item = NodeId> {
        self.code[function].body.into_iter().flat_map(|body| self.code.deep_descendants(body))
    }

    /// Creates a report that underlines a test's name.
    pub fn at_name(&self, test: &TestCase, message: impl Into<String>) -> Report {
        Report::new(test.name_span(self.code, self.spans), &test.name, message)
    }

    /// Creates a report that underlines a node. If the node spans several lines, only the first is underlined.
    pub fn at_node(&self, node: NodeId, symbol: &str, message: impl Into<String>) -> Report {
        self.at_span(self.spans[node], symbol, message)
    }

    /// Creates a report that underlines the first line of a span.
    pub fn at_span(&self, span: Span, symbol: &str, message: impl Into<String>) -> Report {
        let first_line = self.text(span).lines().next().unwrap_or_default().trim_end();
        Report::new(Span { end: span.start + first_line.len() as u32, ..span }, symbol, message)
    }

    /// The source text of a span in this file.
    pub fn text(&self, span: Span) -> &'a str {
        self.resolver.program.source(self.file).slice(span)
    }

    /// A short excerpt of a node's source in backticks, for use in a message.
    pub fn quote(&self, node: NodeKey) -> String {
        excerpt(self.resolver.program.text(node))
    }
}
