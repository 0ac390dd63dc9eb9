//! Renders a scenario as a test function. `fixture` writes the shared set-up, `stubs` and `mocks` the two kinds of test
//! double, `requests` the arguments of a handler, and `expectations` the checks.
//!
//! ```go
//! func TestBookerBookWrapsTheChargeError(t *testing.T) {
//!     f := newBookerFixture(t)
//!     failure := errors.New("charge failed")
//!     f.payments.ChargeFunc = func(context.Context, int) error { return failure }
//!
//!     err := f.booker.Book(context.Background(), "seat", 120)
//!
//!     require.ErrorIs(t, err, failure)
//! }
//! ```

mod existing_fixtures;
mod expectations;
mod failures;
mod fiber;
mod fixture;
mod generated;
mod golden;
mod helpers;
mod literals;
mod mocks;
pub mod package;
mod replies;
mod requests;
mod stub_types;
mod stubs;
mod variables;

use itertools::Itertools;
use lacuna_ir::exchange::Reply;
use lacuna_ir::scenario::{Arrangement, Check, Expected, Failure, MockCall, Scenario};
use lacuna_ir::{PlanType, Preparation, Subject, Sym, Term, TestPlan};
use lacuna_language::probing::Probe;
use lacuna_language::render::{Assertion, Part, RenderResult, ScenarioSpelling, block, test_body, unwritable};
use lacuna_language::syntax::CommentSyntax;
use rustc_hash::{FxHashMap, FxHashSet};

use self::generated::GeneratedMock;
pub use self::generated::needs_external_package;
pub use self::literals::literal;
use self::requests::Harness;
use self::stub_types::StubType;
use self::variables::variable_names;
use super::functions::TestRenderer;
use super::layout::with_long_literals_broken;
use super::terms::{Scope, TYPED, UNTYPED};
use crate::{COMMENTS, probing};

/// The names of packages and variables that any scenario may come to need.
const RESERVED: [&str; 11] =
    ["chi", "context", "echo", "fiber", "fmt", "gin", "gomock", "mock", "mocks", "mux", "validator"];

/// How a mock is implemented.
#[derive(Clone)]
enum Double {
    Stub(StubType),
    Generated(GeneratedMock),
}

/// Writes the statements of one test.
struct Statements<'r, 'a> {
    renderer: &'r mut TestRenderer<'a>,
    scenario: &'r Scenario,
    subject: &'r Subject,
    doubles: FxHashMap<usize, Double>,
    harness: Harness,
    /// The statements that build the request, which come last in the set-up.
    request: String,
    /// The variables and results that no statement reads. Go rejects their declarations.
    unused: &'r Unused,
    /// The statements that make the call under test.
    act: String,
    /// The variable for each result of the call under test.
    results: Vec<String>,
    /// The variables into which a mock copies an argument: the call, the argument's position, and the variable.
    captures: Vec<(&'r MockCall, usize, String)>,
    /// The pointers that have been checked not to be nil.
    present: FxHashSet<String>,
    /// The variable for gomock's controller, once the function being written has declared it.
    controller: Option<String>,
    /// The project's own function that sets the test up, and the variable that each of its results is.
    helper: Option<(Sym, Vec<usize>)>,
}

#[derive(Default, PartialEq)]
struct Unused {
    variables: FxHashSet<usize>,
    results: FxHashSet<usize>,
}

impl TestRenderer<'_> {
    pub fn scenario_function(&mut self, plan: &TestPlan, scenario: &Scenario, name: &str) -> RenderResult {
        // Leaving out one declaration may leave another unused, so the test is rendered until nothing changes.
        let mut unused = Unused::default();
        loop {
            let mut attempt = self.clone();
            let (body, found) = attempt.scenario_body(plan, scenario, &unused)?;
            if found == unused {
                *self = attempt;
                let head = match self.terms.scope.suite {
                    Some((receiver, suite)) => format!("func ({receiver} *{suite}) {name}()"),
                    None => {
                        format!("func {name}({} *{})", self.terms.scope.t, self.terms.imports.standard("testing", "T")?)
                    }
                };
                return Ok(block(&head, &with_long_literals_broken(&body), ""));
            }
            unused.variables.extend(found.variables);
            unused.results.extend(found.results);
        }
    }

    fn scenario_body(
        &mut self,
        plan: &TestPlan,
        scenario: &Scenario,
        unused: &Unused,
    ) -> Result<(String, Unused), String> {
        let mut names = self.reserved(plan);
        RESERVED.iter().for_each(|name| _ = names.take(name));
        super::contracts::RESERVED
            .iter()
            .filter(|_| scenario.interaction().is_some())
            .for_each(|name| _ = names.take(name));
        let t = names.fresh(&["t", "tb"]);
        let err = names.fresh(&["err", "gotErr"]);
        let columns = variable_names(scenario, &plan.subject, &mut names);
        self.terms.scope = Scope { names, t, err, columns, ..Scope::default() };
        // A test that sets environment variables cannot run in parallel.
        let opening = if scenario.incoming.environment.is_empty() { self.opening() } else { String::new() };
        let mut statements = Statements {
            renderer: self,
            scenario,
            subject: &plan.subject,
            doubles: FxHashMap::default(),
            harness: Harness::default(),
            request: String::new(),
            unused,
            act: String::new(),
            results: Vec::new(),
            captures: Vec::new(),
            present: FxHashSet::default(),
            controller: None,
            helper: None,
        };
        statements.find_harness();
        statements.choose_doubles()?;
        let fixture = statements.fixture()?;
        let body = test_body(&mut statements, scenario)?;
        let (arrange, checks) = body.rsplit_once(&statements.act).unwrap_or_default();
        let mut checks = checks.trim_start_matches('\n').to_owned() + &statements.closing_verifications();
        if scenario.failure().is_none() && scenario.watched().is_none() {
            checks.insert_str(0, &statements.renderer.has_no_error(&plan.subject)?);
        }
        let is_checked_before =
            scenario.watched().is_some() || statements.act.contains("func()") || arrange.contains(".EXPECT()");
        if !is_checked_before && scenario.interaction().is_none() && checks.lines().all(|line| line.starts_with("//")) {
            return unwritable("a check of a value whose type is not known");
        }
        let fixture = statements.helper_call().unwrap_or(fixture);
        let opening = if statements.scope().suite.is_some() { String::new() } else { opening };
        let arrange = fixture + arrange.strip_suffix('\n').unwrap_or_default() + &statements.request;
        let rest = [&arrange, &statements.act, &checks].iter().filter(|section| !section.is_empty()).join("\n");
        let is_read = |name: &String| words(&checks).any(|word| word == name);
        let results = statements.results.iter().positions(|name| name == "_" || !is_read(name));
        let results = results.chain(unused.results.iter().copied()).collect();
        let read = &statements.renderer.terms.scope.read;
        let of_helper = statements.helper.iter().flat_map(|helper| &helper.1).collect_vec();
        let variables = (0..scenario.variables.len()).filter(|it| !read.contains(it) && !of_helper.contains(&it));
        let variables = variables.chain(unused.variables.iter().copied()).collect();
        let rest = scenario.interaction().map(|it| self.with_mock_server(it, &rest)).transpose()?.unwrap_or(rest);
        Ok((format!("{opening}{rest}"), Unused { variables, results }))
    }
}

/// The identifiers and other words of some code.
fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

fn is_context(ty: &PlanType) -> bool {
    matches!(ty, PlanType::Named { name, kind: None, .. }
        if name.last() == "Context" && name.home == lacuna_ir::Home::Library("context".into()))
}

impl Statements<'_, '_> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.renderer.terms.scope
    }

    fn ty(&mut self, ty: &PlanType) -> RenderResult {
        self.renderer.terms.ty(ty)
    }

    /// Puts the statements that the terms of `statement` need in front of it.
    fn after_set_up(&mut self, statement: &str) -> String {
        std::mem::take(&mut self.scope().set_up) + statement
    }

    /// The expression for a variable, which counts as a use of it.
    fn read(&mut self, position: usize) -> String {
        self.scope().read.insert(position);
        self.variable(position)
    }

    fn choose_doubles(&mut self) -> Result<(), String> {
        let scenario = self.scenario;
        for (position, variable) in scenario.variables.iter().enumerate() {
            let Some(interface) = variable.interface.as_ref().filter(|_| !self.unused.variables.contains(&position))
            else {
                continue;
            };
            let generated = self.renderer.generated_mock(&variable.ty, interface);
            let double = match generated.filter(|_| !stub_types::is_logger(&variable.ty, interface)) {
                Some(mock) => Double::Generated(mock),
                None => {
                    let calls = scenario.stubs().filter(|(call, _)| call.mock == position);
                    let needed = calls.map(|(call, _)| call.method).collect_vec();
                    Double::Stub(self.renderer.stub_type(&variable.ty, &variable.name, interface, &needed)?)
                }
            };
            if interface.is_function {
                self.scope().methods.insert(position, stub_types::FUNCTION_METHOD);
            }
            self.doubles.insert(position, double);
        }
        Ok(())
    }

    fn double(&self, mock: usize) -> Result<Double, String> {
        self.doubles.get(&mock).cloned().map_or_else(|| unwritable("a mock of a type that is not an interface"), Ok)
    }

    /// The statement that declares a variable with this value.
    fn declaration(&mut self, position: usize, value: &Term) -> RenderResult {
        let name = self.variable(position);
        let value = match value {
            Term::Mock { ty: ty @ PlanType::Named { kind: None, .. }, .. } => self.next_handler(ty)?,
            Term::Mock { .. } => match self.double(position)? {
                Double::Stub(stub) => format!("&{}{{}}", stub.name),
                Double::Generated(mock) => self.new_mock(&mock)?,
            },
            Term::Checked(call) => {
                let call = self.renderer.terms.term(call, UNTYPED)?;
                let Scope { t, err, .. } = self.scope().clone();
                self.scope().is_err_declared = true;
                let check = match self.renderer.style.testify {
                    Some(testify) => self.renderer.testify(testify.error_package, "NoError", &[&err])?,
                    None => block(&format!("if {err} != nil"), &format!("{t}.Fatal({err})"), ""),
                };
                return Ok(self.after_set_up(&format!("{name}, {err} := {call}\n{check}")));
            }
            _ => self.renderer.terms.term(value, UNTYPED)?,
        };
        Ok(self.after_set_up(&format!("{name} := {value}\n")))
    }
}

impl ScenarioSpelling for Statements<'_, '_> {
    const COMMENTS: &'static CommentSyntax = &COMMENTS;
    const PIN_COMMENT: &'static str = crate::render::PIN_COMMENT;

    fn arrangement(&mut self, step: &Arrangement) -> RenderResult {
        let statement = match step {
            Arrangement::Let(variable, _) | Arrangement::Prepare(variable, _)
                if self.unused.variables.contains(variable) || self.harness.variables.contains(variable) =>
            {
                String::new()
            }
            Arrangement::Let(variable, value) => self.declaration(*variable, value)?,
            Arrangement::Prepare(variable, Preparation::Call(method, args)) => {
                let args = self.renderer.terms.arguments(None, *method, args, UNTYPED)?;
                format!("{}.{method}({args})\n", self.variable(*variable))
            }
            Arrangement::Prepare(variable, Preparation::Set(field, value))
            | Arrangement::Inject(variable, field, value) => {
                format!("{}.{field} = {}\n", self.variable(*variable), self.renderer.terms.term(value, TYPED)?)
            }
            Arrangement::Stub(call, answer) => match self.double(call.mock)? {
                Double::Stub(stub) => self.stub(&stub, call)?,
                Double::Generated(mock) => self.mock_expectation(&mock, call, answer)?,
            },
        };
        Ok(self.after_set_up(&statement))
    }

    fn act(&mut self, scenario: &Scenario) -> Result<(String, Vec<String>), String> {
        let subject = self.subject;
        let mut act = scenario.act.clone();
        self.request = self.environment()? + &self.request(&mut act)?;
        let call = self.renderer.terms.term(&act, UNTYPED)?;
        for position in 0..subject.results.len() {
            let is_checked = position < scenario.results().len() && !self.unused.results.contains(&position);
            let name = if is_checked { self.result_name(position) } else { "_".into() };
            self.results.push(name);
        }
        let assignment = match self.harness.fiber_context() {
            Some((context, fiber)) => self.served_by_fiber(&call, &context, fiber)?,
            None => self.renderer.assignment(subject, &self.results, subject.returns_error, &call),
        };
        let statements = match scenario.failure() {
            Some(failure) if !subject.returns_error => self.panic_check(failure, &assignment)?,
            Some(_) => assignment,
            None if !subject.returns_error
                && scenario.checks.first() == Some(&Check::Returns(Vec::new()))
                && scenario.checks.len() == 1 =>
            {
                self.renderer.panics(subject, &call, false)?
            }
            None => assignment,
        };
        self.act = self.after_set_up(&statements);
        Ok((self.act.clone(), self.results.clone()))
    }

    fn probe(&mut self, watched: &[usize]) -> RenderResult {
        let environment = self.environment()?;
        let call = self.renderer.terms.term(&self.scenario.act, UNTYPED)?;
        let watched = watched.iter().map(|&variable| format!("&{}", self.read(variable))).join(", ");
        let probe = Probe { number: 0, call: &call, subject: self.subject, watched: &watched };
        let statement = probing::statement(probe, &self.scope().t);
        self.act = environment + &self.after_set_up(&statement);
        Ok(self.act.clone())
    }

    fn failure(&mut self, failure: &Failure) -> RenderResult {
        let err = self.scope().err.clone();
        if self.subject.returns_error { self.error_check(&err, failure) } else { Ok(String::new()) }
    }

    fn snapshot(&mut self, actual: &str, _: &PlanType, masks: &[lacuna_ir::techniques::Mask]) -> RenderResult {
        self.golden_check(actual, masks)
    }

    fn reply(&mut self, reply: &Reply) -> RenderResult {
        self.reply_check(reply)
    }

    fn verification(&mut self, call: &MockCall, times: usize) -> RenderResult {
        match self.double(call.mock)? {
            Double::Stub(stub) if stub.is_silent => Ok(String::new()),
            Double::Stub(stub) => self.stub_verification(&stub, call, times),
            Double::Generated(mock) => self.mock_verification(&mock, call, times),
        }
    }

    fn variables(&self) -> &[String] {
        &self.renderer.terms.scope.columns
    }

    fn expectation(&mut self, actual: &str, expected: &Expected) -> RenderResult {
        if let Some(variable) = self.scope().columns.iter().position(|name| name == actual) {
            self.scope().read.insert(variable);
        }
        let checks = if actual == "_" { String::new() } else { self.value_check(actual, expected)? };
        Ok(self.after_set_up(&checks))
    }

    fn part(&mut self, whole: &str, ty: &PlanType, part: Part, statements: &mut String) -> RenderResult {
        self.part_of(whole, ty, part, statements)
    }

    fn assertion(&mut self, actual: &str, ty: &PlanType, assertion: Assertion) -> RenderResult {
        let check = self.single_check(actual, ty, assertion)?;
        Ok(self.after_set_up(&check))
    }
}
