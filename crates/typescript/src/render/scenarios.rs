//! Renders the body of a scenario: its variables, its call, and the checks of its outcome.

use heck::ToUpperCamelCase;
use itertools::Itertools;
use lacuna_ir::scenario::{Access, Arrangement, Check, Expected, ExpectedValue, Failure, MockCall, Scenario};
use lacuna_ir::{Harness, Named, PlanType, Preparation, Subject, Term};
use lacuna_language::probing::Probe;
use lacuna_language::render::{
    Assertion, Part, RenderResult, ScenarioSpelling, assertions, comma_separated, unwritable,
};
use lacuna_language::syntax::CommentSyntax;

use super::assertions::{ExpectedOutcome, is_scalar};
use super::patterns::without_methods;
use super::style::Assertions;
use super::suites::TestRenderer;
use super::terms::is_identifier;
use super::typing::is_literal;
use crate::{COMMENTS, probing};

/// Spells the statements of one test.
pub struct Statements<'s, 'a> {
    pub renderer: &'s mut TestRenderer<'a>,
    pub scenario: &'s Scenario,
    pub subject: &'s Subject,
    /// The expression for each of the scenario's variables.
    pub variables: Vec<String>,
    /// The variables whose mocks replace imports, and are declared for the whole file.
    pub imported: Vec<usize>,
    /// The statements are those of the suite's shared set-up.
    pub is_in_set_up: bool,
    /// The variable with a response that has not been checked yet, and how its request was sent.
    pub response: Option<(String, Harness)>,
}

impl Statements<'_, '_> {
    /// The term that the test declares a variable with.
    pub fn initial_value(&self, variable: usize) -> Option<&Term> {
        let shared = self.scenario.fixture.iter().flat_map(|fixture| &fixture.steps);
        shared.chain(&self.scenario.arrange).find_map(|step| match step {
            Arrangement::Let(own, value) if *own == variable => Some(value),
            _ => None,
        })
    }

    pub fn is_shared_mock(&self, variable: usize) -> bool {
        self.scenario.fixture.as_ref().is_some_and(|fixture| fixture.mocks.contains(&variable))
    }

    /// A statement, after any that its terms need first.
    pub fn statement(&mut self, code: &str) -> String {
        format!("{}{code}{}\n", self.renderer.terms.set_up.take(), self.renderer.terms.style.formatting.semicolon)
    }

    pub fn fresh(&mut self, choices: &[&str]) -> String {
        self.renderer.terms.set_up.names.fresh(choices)
    }

    /// Renders a list of steps. Fields that are set one after the other share a statement.
    pub fn steps(&mut self, steps: &[Arrangement]) -> RenderResult {
        let continues = |step: &Arrangement, next: &Arrangement| match (step, next) {
            (
                Arrangement::Let(variable, Term::New { .. }) | Arrangement::Prepare(variable, Preparation::Set(..)),
                Arrangement::Prepare(other, Preparation::Set(..)),
            ) => variable == other,
            _ => false,
        };
        let (stubs, others): (Vec<_>, Vec<_>) =
            steps.iter().cloned().partition(|step| matches!(step, Arrangement::Stub(..)));
        let mut code = String::new();
        for run in others.chunk_by(continues) {
            code += &self.run_of_steps(run)?;
        }
        Ok(code + &self.stubs(&stubs)?)
    }

    /// Renders one step, and the assignments of fields that follow it. `Object.assign` also sets read-only fields.
    fn run_of_steps(&mut self, run: &[Arrangement]) -> RenderResult {
        let fields = run.iter().filter_map(|step| match step {
            Arrangement::Prepare(_, Preparation::Set(field, value)) => Some((*field, value.clone())),
            _ => None,
        });
        let mut fields = fields.collect_vec();
        if let Arrangement::Prepare(variable, _) = run[0] {
            // A mock that is a property of a shared mock is declared inside that one.
            let is_nested = |value: &Term| matches!(value, Term::Variable(mock) if self.is_shared_mock(*mock));
            fields.retain(|(_, value)| !(self.is_shared_mock(variable) && is_nested(value)));
            if fields.is_empty() && matches!(run[0], Arrangement::Prepare(_, Preparation::Set(..))) {
                return Ok(String::new());
            }
        }
        let mut with_fields = |this: &mut Self, object: String| -> RenderResult {
            if fields.is_empty() {
                return Ok(object);
            }
            let record = this.term(&Term::Record { ty: PlanType::Unnamed, fields: std::mem::take(&mut fields) })?;
            Ok(format!("{}.assign({object}, {record})", this.renderer.terms.imports.global("Object")))
        };
        let code = match &run[0] {
            Arrangement::Let(variable, _) if self.imported.contains(variable) => return Ok(String::new()),
            Arrangement::Let(variable, Term::Mock { members, .. }) => {
                format!("const {} = {}", self.variable(*variable), self.own_mock(*variable, members)?)
            }
            Arrangement::Let(variable, value) if is_literal(value) => self.literal_variable(*variable, value)?,
            Arrangement::Let(variable, value) => {
                let is_shared = self.scenario.fixture.as_ref().is_some_and(|fixture| fixture.subject == *variable);
                let value = self.typed_term(value)?;
                let value = with_fields(self, value)?;
                format!("{}{} = {value}", if is_shared { "" } else { "const " }, self.variables[*variable])
            }
            Arrangement::Prepare(variable, Preparation::Set(..)) => {
                let object = self.variable(*variable);
                with_fields(self, object)?
            }
            Arrangement::Prepare(variable, Preparation::Call(method, args)) => {
                let callee = self.renderer.terms.member(&self.variables[*variable], method);
                format!("{callee}({})", comma_separated(args, |arg| self.typed_term(arg))?)
            }
            Arrangement::Inject(variable, field, value) => {
                let record =
                    self.term(&Term::Record { ty: PlanType::Unnamed, fields: vec![(*field, value.clone())] })?;
                format!(
                    "{}.assign({}, {record})",
                    self.renderer.terms.imports.global("Object"),
                    self.variables[*variable]
                )
            }
            Arrangement::Stub(..) => return self.stubs(run),
        };
        Ok(self.statement(&code))
    }

    /// Checks that a call fails. A message and a class need an assertion each, which share the promise or the function.
    fn rejection(&mut self, failure: &Failure, call: &str) -> RenderResult {
        let mut outcomes = Vec::new();
        let is_base = |name: &lacuna_ir::Named| name.path[..] == ["Error"];
        match (&failure.cause, &failure.ty) {
            (Some(Term::Variable(cause)), _)
                if !failure.wraps && !matches!(self.initial_value(*cause), Some(Term::New { .. })) =>
            {
                return Err("it throws a value that is not an error".into());
            }
            (Some(cause), _) if !failure.wraps => outcomes.push(ExpectedOutcome::Throws(Some(self.term(cause)?))),
            (_, Some(PlanType::Named { name, .. })) if !is_base(name) || failure.message.is_none() => {
                outcomes.push(ExpectedOutcome::Throws(Some(self.renderer.terms.named(name, false)?)));
            }
            _ => {}
        }
        // A second call could behave differently, while a promise can be checked twice.
        let is_repeatable =
            self.subject.is_async || (self.scenario.stubs().next().is_none() && self.scenario.checks.len() == 1);
        if let Some(message) =
            failure.message.as_ref().filter(|it| !it.is_empty() && (outcomes.is_empty() || is_repeatable))
        {
            outcomes.push(self.renderer.throws_with_message(self.subject, message));
        }
        if outcomes.is_empty() {
            return Err("its error has no class that a test can name".into());
        }
        let mut statements = String::new();
        let mut call = call.to_owned();
        let pattern = self.error_pattern(failure)?;
        if (outcomes.len() > 1 || pattern.is_some()) && self.subject.is_async {
            let promise = self.fresh(&["result", "outcome"]);
            statements += &(self.statement(&format!("const {promise} = {call}")) + "\n");
            call = promise;
        }
        for outcome in outcomes {
            statements += &self.renderer.outcome_assertion(self.subject, outcome, &call, false)?;
        }
        if let Some(pattern) = pattern {
            let expect = self.renderer.runner_function(&["expect"])?;
            statements += &self.statement(&format!("await {expect}({call}).rejects.toMatchObject({pattern})"));
        }
        Ok(statements)
    }

    /// The pattern for the fields of the error with which a promise is rejected.
    fn error_pattern(&mut self, failure: &Failure) -> Result<Option<String>, String> {
        if failure.fields.is_empty()
            || !self.subject.is_async
            || self.renderer.terms.style.assertions != Assertions::Expect
        {
            return Ok(None);
        }
        let value = ExpectedValue::Object { class: None, members: failure.fields.clone(), is_complete: false };
        self.partial_literal(&Expected { ty: PlanType::Unnamed, value })
    }

    /// Checks the class of an object whose static type is wider, and the fields that a pattern can read without a cast.
    fn instance_expectation(&mut self, actual: &str, class: &Named, expected: &Expected) -> RenderResult {
        let expect = self.renderer.runner_function(&["expect"])?;
        let class = self.renderer.terms.named(class, false)?;
        let instance = self.statement(&format!("{expect}({actual}).toBeInstanceOf({class})"));
        let mut fields = without_methods(expected);
        match &mut fields.value {
            ExpectedValue::Object { class, members, .. } if !members.is_empty() => *class = None,
            _ => return Ok(instance),
        }
        if let Some(literal) = self.exact_literal(&fields)? {
            return Ok(instance + &self.value_assertion(actual, ExpectedOutcome::Equals(literal))?);
        }
        let Some(pattern) = self.partial_literal(&fields)? else { return Ok(instance) };
        Ok(instance + &self.statement(&format!("{expect}({actual}).toMatchObject({pattern})")))
    }

    fn value_assertion(&mut self, actual: &str, outcome: ExpectedOutcome) -> RenderResult {
        let subject = Subject { is_async: false, ..self.subject.clone() };
        self.renderer.outcome_assertion(&subject, outcome, actual, false)
    }
}

impl ScenarioSpelling for Statements<'_, '_> {
    const COMMENTS: &'static CommentSyntax = &COMMENTS;

    fn variables(&self) -> &[String] {
        &self.variables
    }

    fn arrangement(&mut self, step: &Arrangement) -> RenderResult {
        self.steps(std::slice::from_ref(step))
    }

    fn act(&mut self, scenario: &Scenario) -> Result<(String, Vec<String>), String> {
        if let Term::Request(request) = &scenario.act {
            let (statements, response) = self.send(request)?;
            self.response = response.first().map(|name| (name.clone(), request.harness));
            return Ok((statements, response));
        }
        let call = self.typed_term(&scenario.act)?;
        let awaited = if self.subject.is_async { format!("await {call}") } else { call.clone() };
        Ok(match (scenario.failure(), scenario.results()) {
            (Some(failure), _) => (self.rejection(failure, &call)?, Vec::new()),
            (_, []) if scenario.checks.contains(&Check::Returns(Vec::new())) => {
                (self.renderer.outcome_assertion(self.subject, ExpectedOutcome::Succeeds, &call, false)?, Vec::new())
            }
            (_, []) => (self.statement(&awaited), Vec::new()),
            _ => {
                let result = self.fresh(&["result", "actual"]);
                (self.statement(&format!("const {result} = {awaited}")), vec![result])
            }
        })
    }

    fn probe(&mut self, watched: &[usize]) -> RenderResult {
        let call = self.typed_term(&self.scenario.act)?;
        let watched = watched.iter().map(|&variable| self.variable(variable)).join(", ");
        let probe = probing::statement(Probe { number: 0, call: &call, subject: self.subject, watched: &watched });
        Ok(self.renderer.terms.set_up.take() + &probe)
    }

    fn snapshot(&mut self, actual: &str, _: &PlanType, masks: &[lacuna_ir::techniques::Mask]) -> RenderResult {
        self.snapshot_check(actual, masks)
    }

    fn failure(&mut self, _: &Failure) -> RenderResult {
        Ok(String::new())
    }

    fn verification(&mut self, call: &MockCall, times: usize) -> RenderResult {
        self.verify(call, times)
    }

    fn expectation(&mut self, actual: &str, expected: &Expected) -> RenderResult {
        if let Some((response, harness)) = self.response.take() {
            return self.check_response(&response, harness, expected);
        }
        if let ExpectedValue::Object { class: Some(PlanType::Named { name, .. }), .. } = &expected.value
            && self.renderer.terms.style.assertions == Assertions::Expect
        {
            return self.instance_expectation(actual, name, expected);
        }
        if let Some(literal) = self.exact_literal(expected)?.filter(|_| expected.term().is_none()) {
            return self.value_assertion(actual, ExpectedOutcome::Equals(literal));
        }
        if self.renderer.terms.style.assertions == Assertions::Expect
            && expected.term().is_none()
            && let Some(pattern) = self.partial_literal(expected)?
        {
            let expect = self.renderer.runner_function(&["expect"])?;
            return Ok(self.statement(&format!("{expect}({actual}).toMatchObject({pattern})")));
        }
        assertions(self, actual, expected)
    }

    fn part(&mut self, whole: &str, ty: &PlanType, part: Part, statements: &mut String) -> RenderResult {
        // A type without a name may be a union with null, and so may that of a part.
        let may_be_null =
            self.subject.results.iter().chain([ty]).any(|ty| *ty == PlanType::Unnamed) || !is_identifier(whole);
        let link = if may_be_null && self.renderer.terms.style.has_types { "?." } else { "." };
        Ok(match part {
            Part::Member(Access::Field(name)) if is_identifier(&name) => format!("{whole}{link}{name}"),
            Part::Member(Access::Field(name)) => self.renderer.terms.member(whole, &name),
            Part::Member(Access::Getter(name)) => format!("{whole}?.{name}()"),
            Part::Item { position, .. } if !matches!(ty, PlanType::Named { kind: None, .. }) => {
                format!("{whole}?.[{position}]")
            }
            Part::Item { position, .. } if whole.contains("?.") => format!("[...({whole} ?? [])][{position}]"),
            Part::Item { position, .. } => format!("[...{whole}][{position}]"),
            Part::Entry(key) => format!("{whole}.get({})", self.term(key)?),
            Part::As(class) if self.renderer.terms.style.has_types => {
                let class = self.renderer.terms.ty(class)?;
                let name = self.fresh(&[&format!("actual{}", class.to_upper_camel_case())]);
                *statements += &self.statement(&format!("const {name} = {whole} as {class}"));
                name
            }
            Part::As(_) => whole.into(),
            Part::Content => return unwritable("an optional"),
        })
    }

    fn assertion(&mut self, actual: &str, ty: &PlanType, assertion: Assertion) -> RenderResult {
        let outcome = match assertion {
            Assertion::Equals(term) if is_scalar(term) => ExpectedOutcome::Is(self.term(term)?),
            Assertion::Equals(term) => ExpectedOutcome::Equals(self.term(term)?),
            Assertion::Same(variable) => ExpectedOutcome::Is(self.variable(variable)),
            Assertion::Items { items, .. } => {
                ExpectedOutcome::Equals(self.term(&Term::List { ty: ty.clone(), items: items.to_vec() })?)
            }
            Assertion::Size(size) => {
                let is_counted = matches!(ty, PlanType::Named { name, .. } if name.last().ends_with("Map") || name.last().ends_with("Set"));
                if !is_counted && self.renderer.terms.style.assertions == Assertions::Expect {
                    let expect = self.renderer.runner_function(&["expect"])?;
                    return Ok(self.statement(&format!("{expect}({actual}).toHaveLength({size})")));
                }
                let size_of = format!("{actual}?.{}", if is_counted { "size" } else { "length" });
                return self.value_assertion(&size_of, ExpectedOutcome::Is(size.to_string()));
            }
            Assertion::EmptyOptional => return unwritable("an optional"),
        };
        self.value_assertion(actual, outcome)
    }
}
