//! Reports a focus marker, such as `test.only`, which keeps the other tests from running.

use lacuna_ir::Severity;
use lacuna_language::testing::Mode;

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "focused-test", severity: Severity::Warning, page: include_str!("focused_test.md"), check };

fn check(context: &Context) -> Vec<Report> {
    super::switches::reports(context, Mode::Focused, |name| {
        format!("The focus on `{name}` keeps other tests from running. Remove the marker.")
    })
}
