//! The model of test code: tests, their set-up, their assertions and their stubs.
//!
//! [`discover`] lists the tests and hooks of a file as a [`Suite`]. [`Assertions`] finds what each test checks,
//! [`Stubs`] finds what its mocks return, and [`Variables`] follows values through its set-up. Everything is recognised
//! by what a name resolves to, using the language's [`Testing`] tables, and never by how it is spelled.

mod annotated;
mod assertions;
mod chains;
mod claims;
mod declared;
mod failures;
mod name_hints;
mod operands;
mod order;
mod promises;
mod stubs;
mod unknown_calls;
mod unread_helpers;
mod variables;

pub use assertions::{Assertion, Assertions, Effect};
pub use claims::{Claim, is_existence, whole_number};
pub use declared::title;
pub use failures::expecting_failure;
use lacuna_ir::text::Span;
use lacuna_ir::{
    DRAFT_MARKER, FileId, FileIr, FuncId, FuncKey, FunctionKind, Node, NodeId, NodeKey, Parent, PrimitiveKind, Spans,
    Sym,
};
pub use lacuna_language::testing::Defect;
use lacuna_language::testing::{Ambient, Hook, Marker, Meaning, Mode, Testing};
pub use operands::{is_error, is_error_class, measured};
pub use order::is_ordered;
pub use promises::{is_dropped, is_floating, passed_to};
use serde::{Deserialize, Serialize};
pub use stubs::{Answer, Place, Stub, Stubs};
pub use unread_helpers::{may_call_helper_in_broken_file, may_call_into_broken_file};
pub use variables::{ByTest, Variables};

use crate::resolve::{Callee, Resolver, Ty, alternatives};

/// The tests of one file.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    /// The tests, in source order.
    pub tests: Vec<TestCase>,
    /// Other functions that the runner calls: set-up and tear-down, parameter sources, `TestMain`, examples. Sorted.
    pub fixtures: Vec<Fixture>,
    /// Functions that must not count as reaching anything: the bodies of skipped tests and suites, and of drafts.
    pub dormant: Vec<FuncId>,
    /// The bodies of generated tests whose expected value is still to be filled in.
    pub drafts: Vec<FuncId>,
    /// Where tests and suites are skipped or focused.
    pub switches: Vec<Switch>,
    /// Functions that are named like tests, and that the runner will not pick up.
    pub lookalikes: Vec<FuncId>,
    /// Functions of other files that the runner calls by name.
    pub mentions: Vec<Sym>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct TestCase {
    pub body: FuncId,
    /// The display name, or else the function's name.
    pub name: String,
    /// The call that declares the test, such as `it("…", …)`.
    pub call: Option<NodeId>,
    pub mode: Mode,
    /// The test has subtests or returns tests, so it need not assert anything itself.
    pub is_group: bool,
    /// Why the runner will not discover the test.
    pub defect: Option<Defect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fixture {
    pub function: FuncId,
    pub hook: Hook,
}

/// A place where a test or a suite is skipped or focused.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    /// Either `Skipped` or `Focused`.
    pub mode: Mode,
    /// The annotation, option or call that sets the mode.
    pub marker: NodeId,
    pub name: String,
}

impl Suite {
    /// The test whose body a function is.
    pub fn test(&self, body: FuncId) -> Option<&TestCase> {
        self.tests.binary_search_by_key(&body, |test| test.body).ok().map(|position| &self.tests[position])
    }

    pub fn hook(&self, function: FuncId) -> Option<Hook> {
        let first = self.fixtures.get(self.fixtures.partition_point(|fixture| fixture.function < function))?;
        (first.function == function).then_some(first.hook)
    }
}

impl TestCase {
    pub fn name_span(&self, code: &FileIr, spans: &Spans) -> Span {
        match self.call.and_then(|call| declared::title(code, call)) {
            Some((title, _)) if code[self.body].kind == FunctionKind::Lambda || declared::is_option(code, title) => {
                spans[title]
            }
            _ => spans[self.body].name,
        }
    }
}

pub fn discover(resolver: &Resolver, file: FileId) -> Suite {
    let mut finder =
        Finder { resolver, file, code: resolver.code(file), testing: testing(resolver, file), suite: Suite::default() };
    finder.find_functions();
    finder.find_declarations();
    finder.finish()
}

struct Finder<'a, 'p> {
    resolver: &'a Resolver<'p>,
    file: FileId,
    code: &'p FileIr,
    testing: &'static Testing,
    suite: Suite,
}

impl Finder<'_, '_> {
    /// Completes the suite: finds skips, drafts and groups, and passes a skip on to the tests nested inside.
    fn finish(mut self) -> Suite {
        let code = self.code;
        let mut tests = std::mem::take(&mut self.suite.tests);
        self.suite.fixtures.sort_by_key(|fixture| fixture.function);
        tests.sort_by_key(|test| test.body);
        tests.dedup_by_key(|test| test.body);
        tests.iter_mut().for_each(|test| self.find_skip(test));
        let position = |tests: &[TestCase], scope: Parent| match scope {
            Parent::Function(function) => tests.binary_search_by_key(&function, |test| test.body).ok(),
            Parent::Type(_) => None,
        };
        for placeholder in code.node_ids().filter(|&node| is_placeholder(&code[node])) {
            let around =
                code.scopes(Parent::Function(code.owner(placeholder))).filter_map(|scope| position(&tests, scope));
            self.suite.drafts.extend(around.take(1).map(|test| tests[test].body));
        }
        for index in 0..tests.len() {
            let parent = code.scopes(code[tests[index].body].parent).find_map(|scope| position(&tests, scope));
            if let Some(parent) = parent.filter(|_| tests[index].defect.is_none()) {
                tests[parent].is_group = true;
            }
            let is_off = |scope| {
                matches!(scope, Parent::Function(outer) if self.suite.dormant.contains(&outer))
                    || position(&tests, scope).is_some_and(|outer| tests[outer].mode == Mode::Skipped)
            };
            if code.scopes(code[tests[index].body].parent).any(is_off) {
                tests[index].mode = Mode::Skipped;
            }
        }
        self.suite.dormant.extend(&self.suite.drafts);
        Suite { tests, ..self.suite }
    }

    /// Marks a test as skipped if one of its top-level statements is a skip with no `return` before it.
    fn find_skip(&mut self, test: &mut TestCase) {
        let mut has_run_code = false;
        for &statement in self.code.statements(test.body) {
            let Node::Call { callee, args } = &self.code[statement] else {
                if self.code.descendants(statement).any(|node| matches!(self.code[node], Node::Return(_))) {
                    return;
                }
                has_run_code = true;
                continue;
            };
            // Playwright's `test.skip` may take a condition before the reason.
            let is_reason = |&arg: &NodeId| self.resolver.ty(self.file.at(arg)).kind() == Some(PrimitiveKind::Text);
            // Mocha passes a test its context as `this`.
            let is_own_skip = match self.code[*callee] {
                Node::Member { object, name } => {
                    name == "skip" && self.code[object] == Node::This && test.call.is_some()
                }
                _ => false,
            };
            match meaning(self.resolver, self.file.at(statement)).or(is_own_skip.then_some(Meaning::Skips)) {
                Some(Meaning::Skips) if test.mode != Mode::Skipped && args.first().is_none_or(is_reason) => {
                    test.mode = Mode::Skipped;
                    self.suite.switches.push(Switch {
                        mode: Mode::Skipped,
                        marker: statement,
                        name: test.name.clone(),
                    });
                    self.suite.dormant.extend((!has_run_code).then_some(test.body));
                    return;
                }
                Some(Meaning::Harmless) => {}
                _ => has_run_code = true,
            }
        }
    }
}

pub fn is_placeholder(node: &Node) -> bool {
    node.as_text().is_some_and(|text| text.starts_with(DRAFT_MARKER))
}

pub fn testing(resolver: &Resolver, file: FileId) -> &'static Testing {
    resolver.program.language(file).testing
}

/// Looks up the library function that a call runs in a table of paths.
pub fn look_up<T>(resolver: &Resolver, call: NodeKey, table: impl Fn(&str) -> Option<T>) -> Option<T> {
    let Callee::Library(path) = resolver.callee(call) else { return None };
    alternatives(path).iter().find_map(|path| table(path))
}

/// What a call does in a test. If several libraries may provide the name, a meaning other than `Harmless` wins.
pub fn meaning(resolver: &Resolver, call: NodeKey) -> Option<Meaning> {
    let table = testing(resolver, call.file).meaning;
    let matters = |path: &str| match table(path)? {
        Meaning::Harmless => None,
        // Without a matcher argument, this is another library's function of the same name.
        Meaning::AssertsThat(_) if resolver.code_at(call).arguments(call.id).len() == 1 => None,
        meaning => Some(meaning),
    };
    look_up(resolver, call, matters).or_else(|| {
        let path = match resolver.callee(call) {
            Callee::Library(path) => path,
            Callee::Unknown => {
                let code = resolver.code_at(call);
                let Node::Member { name, .. } = code[code.callee(call.id)?] else { return None };
                return (testing(resolver, call.file).method_meaning)(&name);
            }
            _ => return None,
        };
        alternatives(path)
            .iter()
            .all(|path| matches!(table(path), Some(Meaning::Harmless)))
            .then_some(Meaning::Harmless)
    })
}

/// How a call relates to time or randomness.
pub fn ambient(resolver: &Resolver, call: NodeKey) -> Option<Ambient> {
    let count = resolver.code(call.file).arguments(call.id).len();
    let kind = look_up(resolver, call, |path| (testing(resolver, call.file).ambient)(path, count))?;
    // A random generator object may have a seed, so only its creation counts, and not the calls on it.
    let receiver = || resolver.code(call.file).receiver(call.id).map(|object| resolver.ty(call.to(object)));
    (kind != Ambient::RandomNumber || !matches!(receiver(), Some(Ty::Foreign(..)))).then_some(kind)
}

/// The qualified name of the library annotation that makes a function a test, such as `org.junit.jupiter.api.Test`.
pub fn test_annotation(resolver: &Resolver, function: FuncKey) -> Option<Sym> {
    let table = testing(resolver, function.file).annotation;
    let annotations = resolver[function].annotations.iter();
    let paths = annotations.flat_map(|&annotation| resolver.library_annotations(function.to(annotation)));
    paths.flat_map(alternatives).find(|path| matches!(table(path), Some(Marker::Test { .. })))
}

/// The runner's markers among annotations, each with its node. A composed annotation has the markers of its parts.
pub fn markers(resolver: &Resolver, file: FileId, annotations: &[NodeId]) -> Vec<(Marker, NodeId)> {
    let table = testing(resolver, file).annotation;
    let of = |&annotation: &NodeId| {
        let paths = resolver.library_annotations(file.at(annotation));
        paths
            .into_iter()
            .filter_map(move |path| Some((alternatives(path).iter().find_map(|path| table(path))?, annotation)))
    };
    annotations.iter().flat_map(of).collect()
}
