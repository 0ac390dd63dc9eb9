//! Renders a row's expectation as assertions of Vitest and Jest, of Chai, or of `node:assert`.

use lacuna_ir::{PlanType, Rejection, Row, Subject, Term};
use lacuna_language::render::{RenderResult, RowCheck, RowGroup};

use super::style::Assertions;
use super::suites::TestRenderer;
use crate::probing;

pub enum ExpectedOutcome {
    /// The call throws. The error is identified by its class or its message, if either is known.
    Throws(Option<String>),
    Succeeds,
    /// The result is this scalar.
    Is(String),
    /// The result is deeply equal to this value.
    Equals(String),
}

pub fn is_scalar(term: &Term) -> bool {
    matches!(term, Term::Literal { .. } | Term::Constant(_) | Term::TextOfLength(_))
}

impl TestRenderer<'_> {
    /// Renders the statement that makes a call and checks its outcome. In a table-driven test, `expected` is the
    /// variable that holds the expected result. It is `None` if the expectation comes from `row`.
    pub fn assertion(
        &mut self,
        row_group: &RowGroup,
        row: &Row,
        call: &str,
        expected: Option<&String>,
    ) -> RenderResult {
        let style = self.terms.style;
        let subject = &row_group.plan.subject;
        let expected_outcome = match (expected, row_group.check, RowGroup::pinned(row)) {
            _ if let Some(probe) = row_group.probe(call) => return Ok(probing::statement(probe)),
            (Some(column), ..) => ExpectedOutcome::Is(column.clone()),
            (_, RowCheck::Rejects(Rejection::Throws(Some(PlanType::Named { name, .. }))), _) => {
                ExpectedOutcome::Throws(Some(self.terms.named(name, false)?))
            }
            (_, RowCheck::Rejects(Rejection::Says(message)), _) => self.throws_with_message(subject, message),
            (_, RowCheck::Rejects(_), _) => ExpectedOutcome::Throws(None),
            _ if row_group.is_error_draft() => self.throws_with_message(subject, &row_group.placeholder(row)),
            (_, RowCheck::Draft, _) => ExpectedOutcome::Equals(style.text(&row_group.placeholder(row))),
            (_, _, []) => ExpectedOutcome::Succeeds,
            (_, _, [value, ..]) if is_scalar(value) => ExpectedOutcome::Is(self.terms.term(value, &[])?),
            (_, _, [value, ..]) => ExpectedOutcome::Equals(self.terms.term(value, &[])?),
        };
        self.outcome_assertion(subject, expected_outcome, call, row_group.check == RowCheck::Draft)
    }

    /// Renders the statement that checks the outcome of `call`.
    pub fn outcome_assertion(
        &mut self,
        subject: &Subject,
        expected_outcome: ExpectedOutcome,
        call: &str,
        is_draft: bool,
    ) -> RenderResult {
        let style = self.terms.style;
        // Chai cannot assert on promises without a plugin.
        let is_about_promise =
            subject.is_async && matches!(expected_outcome, ExpectedOutcome::Throws(_) | ExpectedOutcome::Succeeds);
        let actual = if subject.is_async { format!("await {call}") } else { call.into() };
        let statement = match style.assertions {
            Assertions::Expect => self.expect(subject, expected_outcome, call)?,
            _ if is_about_promise => self.node_assert(subject, expected_outcome, call)?,
            Assertions::Node => self.node_assert(subject, expected_outcome, &actual)?,
            Assertions::ChaiExpect => self.chai_expect(expected_outcome, &actual),
            Assertions::ChaiAssert => self.chai_assert(expected_outcome, &actual, is_draft),
        };
        Ok(format!("{statement}{}\n", style.formatting.semicolon))
    }

    pub fn throws_with_message(&mut self, subject: &Subject, message: &str) -> ExpectedOutcome {
        let style = self.terms.style;
        let message = style.text(message);
        // The message is wrapped in an object for node:assert, which would take a plain string for the assertion's own
        // failure message.
        let is_for_node =
            style.assertions == Assertions::Node || subject.is_async && style.assertions != Assertions::Expect;
        ExpectedOutcome::Throws(Some(if is_for_node { self.terms.object(vec![("message", message)]) } else { message }))
    }

    fn expect(&mut self, subject: &Subject, expected_outcome: ExpectedOutcome, call: &str) -> RenderResult {
        let expect = self.runner_function(&["expect"])?;
        if let (ExpectedOutcome::Is(length), Some(list)) = (&expected_outcome, call.strip_suffix(").length")) {
            return Ok(format!("{expect}({list})).toHaveLength({length})"));
        }
        let start = match (subject.is_async, &expected_outcome) {
            (true, ExpectedOutcome::Throws(_)) => format!("await {expect}({call}).rejects"),
            // After `resolves`, `toThrow` would call the function that the promise resolves to, so that is dropped.
            (true, ExpectedOutcome::Succeeds) if matches!(subject.results[..], [PlanType::Function { .. }]) => {
                format!("await {expect}({call}.then(() => undefined)).resolves")
            }
            (true, _) => format!("await {expect}({call}).resolves"),
            (false, ExpectedOutcome::Throws(_) | ExpectedOutcome::Succeeds) => format!("{expect}(() => {call})"),
            (false, _) => format!("{expect}({call})"),
        };
        let matcher = match expected_outcome {
            ExpectedOutcome::Throws(class) => format!("toThrow({})", class.unwrap_or_default()),
            ExpectedOutcome::Succeeds => "not.toThrow()".into(),
            ExpectedOutcome::Is(value) if value == "null" => "toBeNull()".into(),
            ExpectedOutcome::Is(value) if value == "undefined" => "toBeUndefined()".into(),
            ExpectedOutcome::Is(value) => format!("toBe({value})"),
            ExpectedOutcome::Equals(value) => format!("toEqual({value})"),
        };
        Ok(format!("{start}.{matcher}"))
    }

    fn chai_expect(&mut self, expected_outcome: ExpectedOutcome, actual: &str) -> String {
        let expect = self.terms.imports.of_library("chai", "expect");
        match expected_outcome {
            ExpectedOutcome::Throws(class) => {
                format!("{expect}(() => {actual}).to.throw({})", class.unwrap_or_default())
            }
            ExpectedOutcome::Succeeds => format!("{expect}(() => {actual}).to.not.throw()"),
            ExpectedOutcome::Is(value) => format!("{expect}({actual}).to.equal({value})"),
            ExpectedOutcome::Equals(value) => format!("{expect}({actual}).to.deep.equal({value})"),
        }
    }

    fn chai_assert(&mut self, expected_outcome: ExpectedOutcome, actual: &str, is_draft: bool) -> String {
        let assert = self.terms.imports.of_library("chai", "assert");
        // Chai's types require both operands to have the same type, and a placeholder is a string.
        let loosely = if is_draft && self.terms.style.has_types { "<unknown>" } else { "" };
        match expected_outcome {
            ExpectedOutcome::Throws(class) => format!("{assert}.throws(() => {actual}{})", optional_argument(class)),
            ExpectedOutcome::Succeeds => format!("{assert}.doesNotThrow(() => {actual})"),
            ExpectedOutcome::Is(value) => format!("{assert}.strictEqual({actual}, {value})"),
            ExpectedOutcome::Equals(value) => format!("{assert}.deepEqual{loosely}({actual}, {value})"),
        }
    }

    fn node_assert(&mut self, subject: &Subject, expected_outcome: ExpectedOutcome, actual: &str) -> RenderResult {
        let form =
            self.terms.style.node_assert.ok_or("the test needs node:assert, and the package lacks @types/node")?;
        let (wait, function, args) = match expected_outcome {
            ExpectedOutcome::Throws(class) if subject.is_async => {
                ("await ", "rejects", format!("{actual}{}", optional_argument(class)))
            }
            ExpectedOutcome::Succeeds if subject.is_async => ("await ", "doesNotReject", actual.into()),
            ExpectedOutcome::Throws(class) => ("", "throws", format!("() => {actual}{}", optional_argument(class))),
            ExpectedOutcome::Succeeds => ("", "doesNotThrow", format!("() => {actual}")),
            ExpectedOutcome::Is(value) => {
                ("", if form.spells_strict { "strictEqual" } else { "equal" }, format!("{actual}, {value}"))
            }
            ExpectedOutcome::Equals(value) => {
                ("", if form.spells_strict { "deepStrictEqual" } else { "deepEqual" }, format!("{actual}, {value}"))
            }
        };
        let names = if self.terms.style.assertions == Assertions::ChaiAssert {
            &["nodeAssert"][..]
        } else {
            &["assert", "nodeAssert"]
        };
        let callee = match form.export {
            Some(export) => format!("{}.{function}", self.terms.imports.whole(form.module, export, names)),
            None => self.terms.imports.of_library(form.module, function),
        };
        Ok(format!("{wait}{callee}({args})"))
    }
}

/// Renders an optional last argument, with the comma before it.
fn optional_argument(argument: Option<String>) -> String {
    argument.map(|argument| format!(", {argument}")).unwrap_or_default()
}
