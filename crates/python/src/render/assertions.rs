//! Renders single checks, as `assert` statements or as the methods of a `TestCase`.

use lacuna_ir::PlanType;
use lacuna_language::render::{RenderResult, indented};

use super::TestRenderer;

/// The most decimals that a float may have for a reader to check it, and for it to be compared exactly.
const MAX_DECIMALS: usize = 8;

impl TestRenderer<'_> {
    pub(super) fn assert_equal(&mut self, actual: &str, expected: &str) -> String {
        let decimals = expected.split_once('.').filter(|_| expected.parse::<f64>().is_ok()).map_or(0, |it| it.1.len());
        let rounded = expected.parse::<f64>().ok().filter(|it| decimals > MAX_DECIMALS && it.abs() > 0.01);
        match (rounded.map(|number| format!("{:?}", (number * 1e8).round() / 1e8)), self.style.is_unittest) {
            _ if matches!(expected, "None" | "True" | "False") => self.assert_same(actual, expected),
            (Some(near), true) => format!("self.assertAlmostEqual({actual}, {near})\n"),
            (Some(near), false) => format!("assert {actual} == {}.approx({near})\n", self.imports.module("pytest")),
            (None, true) => format!("self.assertEqual({actual}, {expected})\n"),
            (None, false) => format!("assert {actual} == {expected}\n"),
        }
    }

    pub(super) fn assert_same(&self, actual: &str, expected: &str) -> String {
        match (self.style.is_unittest, expected) {
            (true, "None") => format!("self.assertIsNone({actual})\n"),
            (true, _) => format!("self.assertIs({actual}, {expected})\n"),
            (false, _) => format!("assert {actual} is {expected}\n"),
        }
    }

    pub(super) fn assert_instance(&self, actual: &str, class: &str) -> String {
        match self.style.is_unittest {
            true => format!("self.assertIsInstance({actual}, {class})\n"),
            false => format!("assert isinstance({actual}, {class})\n"),
        }
    }

    pub(super) fn fail(&mut self, message: &str) -> String {
        let runner = if self.style.is_unittest { "self".into() } else { self.imports.module("pytest") };
        format!("{runner}.fail({})\n", self.string(message))
    }

    /// The block that expects `call` to raise. The error can then be read through the variable `caught`, if one is given.
    pub(super) fn expect_error(
        &mut self,
        call: &str,
        class: Option<&PlanType>,
        message: Option<&str>,
        caught: Option<&str>,
    ) -> RenderResult {
        let class = match class {
            Some(PlanType::Named { name, .. }) => self.imports.named(name)?,
            _ => "Exception".into(),
        };
        let pattern = message.filter(|message| !message.is_empty()).map(|message| self.pattern(message));
        let manager = match (self.style.is_unittest, pattern) {
            (true, Some(pattern)) => format!("self.assertRaisesRegex({class}, {pattern})"),
            (true, None) => format!("self.assertRaises({class})"),
            (false, Some(pattern)) => format!("{}.raises({class}, match={pattern})", self.imports.module("pytest")),
            (false, None) => format!("{}.raises({class})", self.imports.module("pytest")),
        };
        let target = caught.map(|name| format!(" as {name}")).unwrap_or_default();
        // Linters take a lone attribute or subscript for a mistake.
        let statement = if call.ends_with(')') { call.into() } else { format!("_ = {call}") };
        Ok(format!("with {manager}{target}:\n{}", indented(&statement)))
    }

    /// The error that the block of [`Self::expect_error`] has caught.
    pub(super) fn caught_error(&self, caught: &str) -> String {
        format!("{caught}.{}", if self.style.is_unittest { "exception" } else { "value" })
    }

    /// A regular expression that matches a message.
    fn pattern(&mut self, message: &str) -> String {
        match message.contains(|letter| r".^$*+?{}[]\|()".contains(letter)) {
            true => format!("{}.escape({})", self.imports.module("re"), self.string(message)),
            false => self.string(message),
        }
    }
}
