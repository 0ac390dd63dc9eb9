//! Writes the variables and the set-up that the scenarios of a test class share. Everything is created before each
//! test, because Kotest, and JUnit if it is so configured, runs all tests on one instance of the class.
//!
//! ```kotlin
//! private lateinit var members: Members
//! private lateinit var memberService: MemberService
//!
//! @BeforeEach
//! fun setUp() {
//!     members = mockk()
//!     memberService = MemberService(members)
//! }
//! ```

use std::collections::BTreeSet;

use itertools::Itertools;
use lacuna_ir::scenario::{Arrangement, Check, Fixture, Scenario, Visitor};
use lacuna_ir::{SourceFile, Term};
use lacuna_language::render::{RenderResult, ScenarioSpelling, block};

use super::cases::TestRenderer;
use super::mocks::MockLibrary;
use super::scenarios::Statements;
use super::style::{JUPITER, Runner};

/// What the new scenarios of a class share.
#[derive(Clone, Default)]
pub struct SharedSetUp {
    /// The annotations that a new test class needs.
    pub annotations: Vec<String>,
    /// Each variable's name and declaration.
    variables: Vec<(String, String)>,
    /// The statements that create the mocks.
    mocks: String,
    /// The name of each object under test, and the statements that create it.
    subjects: Vec<(String, String)>,
    /// The declarations of helper functions.
    pub helpers: BTreeSet<String>,
    /// The statements that run after each test.
    pub clean_ups: BTreeSet<String>,
}

impl SharedSetUp {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|variable| variable.0.as_str())
    }
}

impl Statements<'_, '_> {
    /// Makes sure that the test class has the fixture, and returns the statements with which the test has to adapt it.
    pub fn fixture(&mut self, fixture: &Fixture) -> RenderResult {
        for &mock in fixture.mocks.iter().filter(|&&mock| !self.scenario.variables[mock].is_declared) {
            self.share_mock(mock, fixture.existing.is_some())?;
        }
        let uses_part = |step: &Arrangement| matches!(*step, Arrangement::Let(variable, _) if variable != fixture.subject && mentions(self.scenario, variable));
        let needs_own = fixture.steps.iter().any(uses_part);
        if let Some(scope) = fixture.existing {
            if !(scope.start..scope.end).contains(&self.renderer.end) {
                return Err("the file sets its class up inside a nested group of tests".into());
            }
            return if needs_own {
                Err("it needs a part of the file's set-up".into())
            } else {
                Ok(self.reset(fixture))
            };
        }
        let subject = self.variable(fixture.subject);
        let mut steps = String::new();
        for step in &fixture.steps {
            steps += &match step {
                Arrangement::Let(variable, value) if *variable == fixture.subject => {
                    let assignment = format!("{subject} = {}", self.term(value)?);
                    self.statement(assignment)?
                }
                _ => self.arrangement(step)?,
            };
        }
        if self.share(fixture.subject, "")? {
            self.renderer.shared.subjects.push((subject.clone(), steps.clone()));
        }
        let is_shared = self.renderer.shared.subjects.contains(&(subject, steps.clone()));
        self.has_shared_subject = is_shared && !needs_own;
        Ok(if self.has_shared_subject { String::new() } else { steps })
    }

    /// Makes sure that the set-up creates a test client with this assignment. Returns false if it creates another one.
    pub fn share_client(&mut self, name: &str, (package, class): (&str, &str), assignment: String) -> bool {
        let client = (name.to_owned(), assignment);
        if self.renderer.shared.names().all(|known| known != name) {
            let class = self.renderer.terms.imports.name(package, class);
            let declaration = self.declaration(name, &class);
            self.renderer.shared.variables.push((name.into(), declaration));
            self.renderer.shared.subjects.push(client.clone());
        }
        self.renderer.shared.subjects.contains(&client)
    }

    fn declaration(&self, name: &str, ty: &str) -> String {
        let visibility = if matches!(self.renderer.style.runner, Runner::Kotest(_)) { "" } else { "private " };
        format!("{visibility}lateinit var {name}: {ty}\n")
    }

    /// With `is_injected`, the mock library creates the mock, and passes it to the file's own object under test.
    fn share_mock(&mut self, mock: usize, is_injected: bool) -> Result<(), String> {
        let terms = &mut self.renderer.terms;
        if is_injected {
            let annotation = match terms.mock_library {
                MockLibrary::MockK => terms.imports.name("io.mockk.impl.annotations", "MockK"),
                _ => terms.imports.name("org.mockito", "Mock"),
            };
            return self.share(mock, &format!("@{annotation}\n")).map(drop);
        }
        let value = terms.new_mock(&self.scenario.variables[mock].ty, true)?;
        if self.share(mock, "")? {
            self.renderer.shared.mocks += &format!("{} = {value}\n", self.variables[mock]);
        }
        Ok(())
    }

    /// Declares a variable for all tests. Returns false if it is declared already.
    fn share(&mut self, variable: usize, annotation: &str) -> Result<bool, String> {
        let (name, ty) = (self.variable(variable), self.renderer.terms.ty(&self.scenario.variables[variable].ty)?);
        let declaration = format!("{annotation}{}", self.declaration(&name, &ty));
        let variables = &mut self.renderer.shared.variables;
        match variables.iter().find(|known| known.0 == name) {
            Some(known) if known.1 == declaration => Ok(false),
            Some(_) => Err(format!("another test means something else by `{name}`")),
            None => {
                variables.push((name, declaration));
                Ok(true)
            }
        }
    }

    /// The statement that makes the file's own mocks forget earlier tests, if the test counts calls and needs one.
    fn reset(&mut self, fixture: &Fixture) -> String {
        let verified = self.scenario.checks.iter().filter_map(|check| match check {
            Check::Called(call, _) | Check::NotCalled(call) => Some(call.mock),
            _ => None,
        });
        let mocks = verified.filter(|mock| fixture.mocks.contains(mock)).unique().map(|mock| self.variable(mock));
        let mocks = mocks.collect_vec();
        let runner = self.renderer.style.runner;
        if mocks.is_empty() || !self.renderer.file.is_some_and(|file| keeps_calls(file, runner, &mocks)) {
            return String::new();
        }
        let (package, function) = match self.renderer.terms.mock_library {
            MockLibrary::MockK => ("io.mockk", "clearMocks"),
            MockLibrary::MockitoKotlin(package) => (package, "reset"),
            MockLibrary::Mockito => (super::mocks::MOCKITO, "reset"),
        };
        format!("{}({})\n", self.renderer.terms.imports.name(package, function), mocks.join(", "))
    }
}

/// Whether these mocks of a test file may remember the calls of earlier tests.
fn keeps_calls(file: &SourceFile, runner: Runner, mocks: &[String]) -> bool {
    let text = &*file.text;
    let is_one_instance = matches!(runner, Runner::Kotest(_)) || text.contains("PER_CLASS");
    let hooks = ["beforeEach", "beforeTest", "afterEach", "afterTest", "@BeforeEach", "@AfterEach"];
    let mut hooks = hooks.iter().flat_map(|hook| text.match_indices(hook)).map(|(at, _)| &text[at..]);
    let is_fresh = hooks.any(|hook| {
        let body = hook.split('}').next().unwrap_or_default();
        body.contains("clearAllMocks()") || mocks.iter().all(|mock| body.contains(&format!(" {mock} = ")))
    });
    is_one_instance && !is_fresh
}

/// Whether the test itself, and not only its fixture, refers to a variable.
fn mentions(scenario: &Scenario, variable: usize) -> bool {
    struct Search(usize, bool);
    impl Visitor for Search {
        fn term(&mut self, term: &mut Term) {
            self.1 |= *term == Term::Variable(self.0);
            term.each_part_mut(&mut |part| self.term(part));
        }

        fn variable(&mut self, position: &mut usize) {
            self.1 |= *position == self.0;
        }
    }
    let mut search = Search(variable, false);
    Scenario { fixture: None, ..scenario.clone() }.visit(&mut search);
    search.1
}

impl TestRenderer<'_> {
    /// The declarations of the shared variables, of their set-up and of the helpers. Empty if there are none.
    pub fn shared_members(&mut self) -> String {
        let SharedSetUp { variables, mocks, subjects, helpers, clean_ups, .. } = std::mem::take(&mut self.shared);
        let has_annotations = variables.iter().any(|variable| variable.1.starts_with('@'));
        let variables = variables.into_iter().map(|variable| variable.1).join(if has_annotations { "\n" } else { "" });
        let steps = mocks + &subjects.into_iter().map(|subject| subject.1).join("");
        let set_up = if steps.is_empty() { steps } else { block(&self.set_up_head(), &steps, "") };
        let clean_ups = clean_ups.into_iter().join("");
        let clean_up = if clean_ups.is_empty() { clean_ups } else { block(&self.clean_up_head(), &clean_ups, "") };
        let is_spec = matches!(self.style.runner, Runner::Kotest(_));
        let helpers = helpers.into_iter().map(|helper| if is_spec { helper.replace("private ", "") } else { helper });
        [variables, set_up, clean_up].into_iter().chain(helpers).filter(|member| !member.is_empty()).join("\n")
    }

    fn clean_up_head(&mut self) -> String {
        let (package, annotation) = match self.style.runner {
            Runner::Kotest(_) => return "afterEach".into(),
            Runner::KotlinTest => ("kotlin.test", "AfterTest"),
            Runner::JUnit5 => (JUPITER, "AfterEach"),
            Runner::JUnit4 => ("org.junit", "After"),
        };
        format!("@{}\nfun {}()", self.terms.imports.name(package, annotation), self.names.fresh(&["clearContext"]))
    }

    fn set_up_head(&mut self) -> String {
        let (package, annotation) = match self.style.runner {
            Runner::Kotest(_) => return "beforeEach".into(),
            Runner::KotlinTest => ("kotlin.test", "BeforeTest"),
            Runner::JUnit5 => (JUPITER, "BeforeEach"),
            Runner::JUnit4 => ("org.junit", "Before"),
        };
        // A base class may have a `setUp` of its own.
        let name = self.names.fresh(if self.file.is_some() { &["createSubject"] } else { &["setUp"] });
        format!("@{}\nfun {name}()", self.terms.imports.name(package, annotation))
    }
}
