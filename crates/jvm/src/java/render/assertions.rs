//! Renders a row's expectation as assertions of JUnit 4, JUnit 5 or AssertJ.

use lacuna_ir::{Literal, PlanType, PrimitiveKind, Rejection, Row, Term, TestPlan};
use lacuna_language::render::{RenderResult, RowCheck, RowGroup, block};

use super::junit::{JUPITER, TestRenderer};
use super::style::Assertions;
use super::terms::{is_unboxed, kind_of, text};
use crate::java::{probing, validation};

/// A `catch` of one of these types would also catch the `fail()` that reports that nothing was thrown.
const ABOVE_FAILURES: [&str; 3] = ["AssertionError", "Error", "Throwable"];

#[derive(Clone, Copy)]
pub enum Expected<'a> {
    Value(&'a Term),
    /// The variable that holds a table's column.
    Variable(&'a str),
    Placeholder(&'a str),
}

pub fn result_type(plan: &TestPlan) -> &PlanType {
    plan.subject.results.first().unwrap_or(&PlanType::Unnamed)
}

impl TestRenderer<'_> {
    /// The statements that make a call and check its outcome.
    pub fn assertion(&mut self, row_group: &RowGroup, row: &Row, call: &str) -> RenderResult {
        let plan = row_group.plan;
        match (row_group.check, RowGroup::pinned(row)) {
            _ if let Some(probe) = row_group.probe(call) => Ok(probing::statement(probe)),
            (RowCheck::Rejects(Rejection::Throws(Some(ty))), _) => {
                let class = self.terms.raw_type(ty)?;
                self.rejection(&class, call)
            }
            (RowCheck::Rejects(_), _) => self.rejection("Throwable", call),
            _ if row_group.is_error_draft() => Ok(self.message_check(call, &text(&row_group.placeholder(row)))),
            (RowCheck::Draft, _) if plan.subject.results.is_empty() => {
                Ok(format!("{call};\n{};\n", self.library_call("fail", &[&text(&row_group.placeholder(row))])))
            }
            (RowCheck::Draft, _) => {
                self.equality(result_type(plan), Expected::Placeholder(&row_group.placeholder(row)), call)
            }
            (_, []) => Ok(self.acceptance(call)),
            (_, [expected, ..]) => self.equality(result_type(plan), Expected::Value(expected), call),
        }
    }

    /// Whether the test method calls the function under test in its own body, and not only inside a lambda that it
    /// passes to an assertion.
    pub fn calls_directly(&self, row_group: &RowGroup) -> bool {
        match (self.style.assertions, row_group.check) {
            _ if row_group.is_error_draft() => false,
            (Assertions::JUnit4 { has_assert_throws }, RowCheck::Rejects(_)) => {
                !has_assert_throws || !row_group.accepted.is_empty()
            }
            (Assertions::JUnit4 { .. }, _) => true,
            (_, check) => !matches!(check, RowCheck::Rejects(_) | RowCheck::Accepts),
        }
    }

    /// Renders a call of one of the assertion library's static methods.
    pub fn library_call(&mut self, method: &str, args: &[&str]) -> String {
        let (package, class) = match self.style.assertions {
            Assertions::JUnit5 => (JUPITER, "Assertions"),
            Assertions::JUnit4 { .. } => ("org.junit", "Assert"),
            Assertions::AssertJ { .. } => ("org.assertj.core.api", "Assertions"),
        };
        format!("{}({})", self.terms.imports.static_method(package, class, method), args.join(", "))
    }

    pub fn rejection(&mut self, class: &str, call: &str) -> RenderResult {
        let literal = format!("{class}.class");
        let lambda = format!("() -> {call}");
        Ok(match self.style.assertions {
            Assertions::AssertJ { names_type_first: true } => {
                format!("{}.isThrownBy({lambda});\n", self.library_call("assertThatExceptionOfType", &[&literal]))
            }
            Assertions::AssertJ { .. } => {
                format!("{}.isInstanceOf({literal});\n", self.library_call("assertThatThrownBy", &[&lambda]))
            }
            Assertions::JUnit4 { has_assert_throws: false } if ABOVE_FAILURES.contains(&class) => {
                return Err(format!("JUnit before 4.13 cannot tell a thrown `{class}` from a failed test"));
            }
            Assertions::JUnit4 { has_assert_throws: false } => {
                let failure = self.library_call("fail", &[&text(&format!("Expected {class}"))]);
                let handler = format!(" catch ({class} expected) {{\n\t// The call was rejected.\n}}");
                block("try", &format!("{call};\n{failure};"), &handler)
            }
            _ => self.library_call("assertThrows", &[&literal, &lambda]) + ";\n",
        })
    }

    fn message_check(&mut self, call: &str, message: &str) -> String {
        let lambda = format!("() -> {call}");
        match self.style.assertions {
            Assertions::AssertJ { .. } => {
                format!("{}.hasMessage({message});\n", self.library_call("assertThatThrownBy", &[&lambda]))
            }
            Assertions::JUnit4 { has_assert_throws: false } => {
                let thrown = self.terms.set_up.names.fresh(&["thrown"]);
                let check = self.library_call("assertEquals", &[message, &format!("{thrown}.getMessage()")]);
                let body = format!("{call};\n{};", self.library_call("fail", &[&text("Expected an exception")]));
                block("try", &body, &format!(" catch (Exception {thrown}) {{\n\t{check};\n}}"))
            }
            _ => {
                let thrown = self.terms.set_up.names.fresh(&["thrown"]);
                let rejection = self.library_call("assertThrows", &["Exception.class", &lambda]);
                let check = self.library_call("assertEquals", &[message, &format!("{thrown}.getMessage()")]);
                format!("Exception {thrown} = {rejection};\n{check};\n")
            }
        }
    }

    pub fn acceptance(&mut self, call: &str) -> String {
        let lambda = format!("() -> {call}");
        match self.style.assertions {
            Assertions::JUnit5 => self.library_call("assertDoesNotThrow", &[&lambda]) + ";\n",
            Assertions::JUnit4 { .. } => format!("{call};\n"),
            Assertions::AssertJ { .. } => {
                self.library_call("assertThatCode", &[&lambda]) + ".doesNotThrowAnyException();\n"
            }
        }
    }

    pub fn equality(&mut self, result: &PlanType, expected: Expected, call: &str) -> RenderResult {
        let word = match expected {
            Expected::Value(Term::Literal { value: Literal::Null, .. }) => Some("Null"),
            Expected::Value(Term::Literal { value: Literal::Bool(value), .. })
                if kind_of(result) == Some(PrimitiveKind::Bool) =>
            {
                Some(if *value { "True" } else { "False" })
            }
            _ => None,
        };
        let wanted = match expected {
            Expected::Value(_) if word.is_some() => String::new(),
            Expected::Value(value) => self.terms.term(value, &[])?,
            Expected::Variable(name) => name.into(),
            Expected::Placeholder(placeholder) => text(placeholder),
        };
        let statement = match (self.style.assertions, word, expected) {
            (Assertions::AssertJ { .. }, Some(word), _) if let Some(violations) = validation::violations_in(call) => {
                let negation = if word == "True" { "" } else { "Not" };
                format!("{}.is{negation}Empty()", self.library_call("assertThat", &[violations]))
            }
            (Assertions::AssertJ { .. }, ..) => {
                // A result whose type is left to inference would fit several of `assertThat`'s overloads.
                let cast = if *result == PlanType::Unnamed { "(Object) " } else { "" };
                let start = self.library_call("assertThat", &[&format!("{cast}{call}")]);
                format!("{start}.is{}({wanted})", word.unwrap_or("EqualTo"))
            }
            (_, Some(word), _) => self.library_call(&format!("assert{word}"), &[call]),
            (_, _, Expected::Placeholder(_)) => self.library_call("assertEquals", &[&wanted, call]),
            _ => self.classic_equality(result, wanted, call)?,
        };
        Ok(statement + ";\n")
    }

    fn classic_equality(&mut self, result: &PlanType, wanted: String, call: &str) -> RenderResult {
        let (method, compared) = match result {
            PlanType::List(element) => ("assertArrayEquals", &**element),
            _ => ("assertEquals", result),
        };
        Ok(match (self.style.assertions, kind_of(compared)) {
            (Assertions::JUnit4 { .. }, Some(PrimitiveKind::Float { .. }))
                if is_unboxed(compared) || compared == result =>
            {
                self.library_call(method, &[&wanted, call, "0"])
            }
            // A boxed number beside a literal would fit both `(long, long)` and `(Object, Object)`.
            (Assertions::JUnit4 { .. }, Some(PrimitiveKind::Int { .. } | PrimitiveKind::Char))
                if compared == result && !is_unboxed(result) =>
            {
                let boxed = format!("{}.valueOf({wanted})", self.terms.raw_type(result)?);
                self.library_call(method, &[&boxed, call])
            }
            _ => self.library_call(method, &[&wanted, call]),
        })
    }
}
