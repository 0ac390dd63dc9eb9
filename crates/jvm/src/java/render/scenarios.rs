//! Renders a scenario as a JUnit test with Mockito's stubs and verifications.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use itertools::Itertools;
use lacuna_ir::scenario::{
    Access, Answer, Argument, Arrangement, Check, Expected, ExpectedValue, Failure, MockCall, Scenario,
};
use lacuna_ir::{Literal, PlanType, Preparation, Subject, Term};
use lacuna_language::render::{
    Assertion, PIN_COMMENT, Part, RenderResult, ScenarioSpelling, comma_separated, unwritable,
};

use super::assertions::Expected as Wanted;
use super::junit::TestRenderer;
use super::style::Assertions;
use super::terms::{is_unboxed, text};
use crate::java::COMMENTS;

/// Spells the statements of one test.
pub struct Statements<'s, 'a> {
    pub renderer: &'s mut TestRenderer<'a>,
    pub scenario: &'s Scenario,
    pub subject: &'s Subject,
    pub variables: Vec<String>,
    /// The variable that holds the exception which the call has thrown.
    pub thrown: String,
}

impl Statements<'_, '_> {
    pub fn term(&mut self, term: &Term) -> RenderResult {
        match term {
            Term::Literal { value: Literal::Null, .. } => Ok("null".into()),
            _ => self.renderer.terms.term(term, &self.variables),
        }
    }

    /// A statement, after any that its terms need first.
    fn statement(&mut self, code: String) -> RenderResult {
        Ok(format!("{}{code};\n", self.renderer.terms.set_up.take()))
    }

    fn mockito(&mut self, method: &str) -> String {
        self.renderer.terms.mockito("Mockito", method)
    }

    fn fresh(&mut self, choices: &[&str]) -> String {
        self.renderer.terms.set_up.names.fresh(choices)
    }

    fn uses_assertj(&self) -> bool {
        matches!(self.renderer.style.assertions, Assertions::AssertJ { .. })
    }

    /// The arguments of a stubbed or verified call. `captors` has a name for each argument that is captured.
    fn arguments(&mut self, call: &MockCall, captors: &[Option<String>]) -> RenderResult {
        let needs_matchers = call.args.iter().any(|arg| arg.expected.term().is_none());
        let argument = |(position, Argument { expected, .. }): (usize, &Argument)| {
            let matcher = |this: &mut Self, name: &str| this.renderer.terms.mockito("ArgumentMatchers", name);
            Ok(match (captors.get(position), expected.term()) {
                (Some(Some(captor)), _) => format!("{captor}.capture()"),
                (_, Some(Term::Literal { value: Literal::Null, .. })) if needs_matchers => {
                    format!("{}()", matcher(self, "isNull"))
                }
                (_, Some(term)) if needs_matchers => format!("{}({})", matcher(self, "eq"), self.term(&term)?),
                (_, Some(term)) if call.is_overloaded => self.renderer.terms.term(&term, &self.variables)?,
                (_, Some(term)) => self.term(&term)?,
                _ if is_unboxed(&expected.ty) || !call.is_overloaded || expected.ty == PlanType::Unnamed => {
                    self.renderer.terms.matcher(&expected.ty)
                }
                _ => {
                    let name = if expected.value == ExpectedValue::Anything { "nullable" } else { "any" };
                    format!("{}({}.class)", matcher(self, name), self.renderer.terms.raw_type(&expected.ty)?)
                }
            })
        };
        comma_separated(call.args.iter().enumerate(), argument)
    }

    fn stub(&mut self, call: &MockCall, answer: &Answer) -> RenderResult {
        let then = match answer {
            Answer::Default => return Ok(String::new()),
            Answer::Returns(results) => format!("thenReturn({})", comma_separated(results, |it| self.term(it))?),
            Answer::Echoes(position) => format!("thenAnswer(invocation -> invocation.getArgument({position}))"),
            Answer::Throws(error) if call.results.is_empty() => {
                let (start, error, args) = (self.mockito("doThrow"), self.term(error)?, self.arguments(call, &[])?);
                return self.statement(format!(
                    "{start}({error}).when({}).{}({args})",
                    self.variables[call.mock], call.method
                ));
            }
            Answer::Throws(error) => format!("thenThrow({})", self.term(error)?),
        };
        let (when, args) = (self.mockito("when"), self.arguments(call, &[])?);
        self.statement(format!("{when}({}.{}({args})).{then}", self.variables[call.mock], call.method))
    }

    fn rejection(&mut self, failure: &Failure, call: &str) -> RenderResult {
        let class =
            self.renderer.terms.raw_type(failure.ty.as_ref().ok_or("its error has no type that a test can name")?)?;
        if failure.message.is_none() && failure.cause.is_none()
            || self.renderer.style.assertions == (Assertions::JUnit4 { has_assert_throws: false })
        {
            return self.renderer.rejection(&class, call);
        }
        if self.uses_assertj() {
            let mut chain = format!(
                "{}.isInstanceOf({class}.class)",
                self.renderer.library_call("assertThatThrownBy", &[&format!("() -> {call}")])
            );
            chain.extend(failure.message.iter().map(|message| format!(".hasMessage({})", text(message))));
            if let Some(cause) = &failure.cause {
                chain += &format!(".{}({})", if failure.wraps { "hasCause" } else { "isSameAs" }, self.term(cause)?);
            }
            return self.statement(chain);
        }
        self.thrown = self.fresh(&["thrown", "exception"]);
        let check = self.renderer.library_call("assertThrows", &[&format!("{class}.class"), &format!("() -> {call}")]);
        self.statement(format!("{class} {} = {check}", self.thrown))
    }

    /// A variable for a part that several checks read.
    fn declare(&mut self, ty: &PlanType, value: &str, choices: &[&str], statements: &mut String) -> RenderResult {
        let name = self.fresh(choices);
        *statements += &format!("{} {name} = {value};\n", self.renderer.terms.ty(ty)?);
        Ok(name)
    }
}

impl ScenarioSpelling for Statements<'_, '_> {
    fn pin_comment(&self) -> String {
        COMMENTS.line_comment(PIN_COMMENT)
    }

    fn variable(&self, position: usize) -> String {
        self.variables[position].clone()
    }

    fn arrangement(&mut self, step: &Arrangement) -> RenderResult {
        let code = match step {
            Arrangement::Let(variable, value) => {
                let ty = self.renderer.terms.ty(&self.scenario.variables[*variable].ty)?;
                format!("{ty} {} = {}", self.variable(*variable), self.term(value)?)
            }
            Arrangement::Prepare(variable, Preparation::Call(method, args)) => {
                format!("{}.{method}({})", self.variable(*variable), comma_separated(args, |arg| self.term(arg))?)
            }
            Arrangement::Prepare(variable, Preparation::Set(field, value)) => {
                format!("{}.{field} = {}", self.variable(*variable), self.term(value)?)
            }
            Arrangement::Inject(..) if !self.renderer.style.has_spring_test => {
                return unwritable("reflection to set a private field");
            }
            Arrangement::Inject(variable, field, value) => {
                let class = self.renderer.terms.imports.class("org.springframework.test.util", "ReflectionTestUtils");
                format!("{class}.setField({}, {}, {})", self.variable(*variable), text(field), self.term(value)?)
            }
            Arrangement::Stub(call, answer) => return self.stub(call, answer),
        };
        self.statement(code)
    }

    fn act(&mut self, scenario: &Scenario) -> Result<(String, Vec<String>), String> {
        let call = self.term(&scenario.act)?;
        let mut statements = self.renderer.terms.set_up.take();
        let mut results = Vec::new();
        match (scenario.failure(), scenario.results()) {
            (Some(failure), _) => statements += &self.rejection(failure, &call)?,
            (_, []) if scenario.checks.contains(&Check::Returns(Vec::new())) => {
                statements += &self.renderer.acceptance(&call)
            }
            (_, []) => statements += &format!("{call};\n"),
            (_, [result, ..]) => {
                let ty = if self.subject.is_constructor { &self.subject.results[0] } else { &result.ty };
                results.push(self.declare(ty, &call, &["result"], &mut statements)?);
            }
        }
        Ok((statements, results))
    }

    fn failure(&mut self, failure: &Failure) -> RenderResult {
        let thrown = self.thrown.clone();
        let mut checks = String::new();
        if let Some(message) = failure.message.as_ref().filter(|_| !thrown.is_empty()) {
            checks +=
                &(self.renderer.library_call("assertEquals", &[&text(message), &format!("{thrown}.getMessage()")])
                    + ";\n");
        }
        if let Some(cause) = failure.cause.as_ref().filter(|_| !thrown.is_empty()) {
            let (cause, actual) =
                (self.term(cause)?, if failure.wraps { format!("{thrown}.getCause()") } else { thrown });
            checks += &(self.renderer.library_call("assertSame", &[&cause, &actual]) + ";\n");
        }
        Ok(checks)
    }

    fn verification(&mut self, call: &MockCall, times: usize) -> RenderResult {
        let mut statements = String::new();
        let mut captors = Vec::new();
        for Argument { expected, .. } in &call.args {
            let has_parts = expected.is_known() && expected.term().is_none();
            let Some(ty) = captured_type(expected).filter(|_| has_parts) else {
                captors.push(None);
                continue;
            };
            let class = self.renderer.terms.imports.class("org.mockito", "ArgumentCaptor");
            let (full, raw) = (self.renderer.terms.ty(ty)?, self.renderer.terms.raw_type(ty)?);
            let name = self.fresh(&[&format!("{}Captor", raw.to_lower_camel_case()), "captor"]);
            statements += &format!("{class}<{full}> {name} = {class}.forClass({raw}.class);\n");
            captors.push(Some(name));
        }
        let mode = match times {
            0 => format!(", {}()", self.mockito("never")),
            1 => String::new(),
            _ => format!(", {}({times})", self.mockito("times")),
        };
        let (verify, args) = (self.mockito("verify"), self.arguments(call, &captors)?);
        statements +=
            &self.statement(format!("{verify}({}{mode}).{}({args})", self.variables[call.mock], call.method))?;
        for (captor, Argument { expected, .. }) in captors.iter().zip(&call.args) {
            let Some((captor, ty)) = captor.as_ref().zip(captured_type(expected)) else { continue };
            let mut expected = Expected { ty: ty.clone(), value: expected.value.clone() };
            let mut actual = format!("{captor}.getValue()");
            if let ExpectedValue::Object { class, members, .. } = &mut expected.value {
                *class = None;
                if members.len() > 1 {
                    let noun = captor.trim_end_matches("Captor").to_upper_camel_case();
                    let name =
                        if call.method.starts_with("save") { format!("saved{noun}") } else { format!("passed{noun}") };
                    actual = self.declare(ty, &actual, &[&name], &mut statements)?;
                }
            }
            statements += &self.expectation(&actual, &expected)?;
        }
        Ok(statements)
    }

    fn part(&mut self, whole: &str, ty: &PlanType, part: Part, statements: &mut String) -> RenderResult {
        Ok(match part {
            Part::Member(Access::Field(name)) => format!("{whole}.{name}"),
            Part::Member(Access::Getter(name)) => format!("{whole}.{name}()"),
            Part::Item { position, .. } if matches!(ty, PlanType::List(_)) => format!("{whole}[{position}]"),
            Part::Item { position, .. } if is_named(ty, &["List", "ArrayList"]) => format!("{whole}.get({position})"),
            Part::Item { position: 0, .. } => format!("{whole}.iterator().next()"),
            Part::Item { position, .. } => format!(
                "new {}<>({whole}).get({position})",
                self.renderer.terms.imports.class("java.util", "ArrayList")
            ),
            Part::Entry(key) => format!("{whole}.get({})", self.term(key)?),
            Part::Content => format!("{whole}.get()"),
            Part::As(class) => {
                let raw = self.renderer.terms.raw_type(class)?;
                let name = raw.rsplit('.').next().unwrap_or_default().to_lower_camel_case();
                self.declare(
                    class,
                    &format!("({raw}) {whole}"),
                    &[&name, &format!("actual{}", name.to_upper_camel_case())],
                    statements,
                )?
            }
        })
    }

    fn assertion(&mut self, actual: &str, ty: &PlanType, assertion: Assertion) -> RenderResult {
        let is_array = matches!(ty, PlanType::List(_));
        let (matcher, method, args) = match assertion {
            Assertion::Equals(term) => {
                let wanted = self.term(term)?;
                let expected =
                    if matches!(term, Term::Literal { .. }) { Wanted::Value(term) } else { Wanted::Variable(&wanted) };
                return self.renderer.equality(ty, expected, actual);
            }
            Assertion::Same(variable) => (
                format!("isSameAs({})", self.variables[variable]),
                "assertSame",
                format!("{}, {actual}", self.variables[variable]),
            ),
            Assertion::EmptyOptional => ("isEmpty()".into(), "assertFalse", format!("{actual}.isPresent()")),
            Assertion::Size(size) => {
                let matcher = if size == 0 { "isEmpty()".into() } else { format!("hasSize({size})") };
                match size {
                    _ if is_array => (matcher, "assertEquals", format!("{size}, {actual}.length")),
                    0 => (matcher, "assertTrue", format!("{actual}.isEmpty()")),
                    _ => (matcher, "assertEquals", format!("{size}, {actual}.size()")),
                }
            }
            Assertion::Items { items, is_ordered } => {
                let listed = comma_separated(items, |item| self.term(item))?;
                let matcher = format!(
                    "containsExactly{}({listed})",
                    if is_ordered || items.len() == 1 { "" } else { "InAnyOrder" }
                );
                if self.uses_assertj() {
                    (matcher, "", String::new())
                } else {
                    let wanted = self.term(&Term::List { ty: ty.clone(), items: items.to_vec() })?;
                    let method = match is_array {
                        true => "assertArrayEquals",
                        false if is_named(ty, &["List", "ArrayList", "Set"]) => "assertEquals",
                        false => "assertIterableEquals",
                    };
                    (matcher, method, format!("{wanted}, {actual}"))
                }
            }
        };
        let statement = match self.uses_assertj() {
            true => [self.renderer.library_call("assertThat", &[actual]), matcher].iter().join("."),
            false => self.renderer.library_call(method, &[&args]),
        };
        self.statement(statement)
    }
}

/// The type with which an argument is captured: its own class if that is known, and otherwise the parameter's.
fn captured_type(expected: &Expected) -> Option<&PlanType> {
    match &expected.value {
        ExpectedValue::Object { class: Some(class), .. } => Some(class),
        _ => Some(&expected.ty).filter(|ty| **ty != PlanType::Unnamed),
    }
}

fn is_named(ty: &PlanType, names: &[&str]) -> bool {
    matches!(ty, PlanType::Named { name, .. } if names.contains(&name.last().as_str()))
}
