//! Reports a test that is disabled unconditionally.

use lacuna_ir::Severity;
use lacuna_language::testing::Mode;

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "skipped-test", severity: Severity::Info, page: include_str!("skipped_test.md"), check };

fn check(context: &Context) -> Vec<Report> {
    super::switches::reports(context, Mode::Skipped, |name| {
        format!("`{name}` is switched off, so it guards nothing. Mend it and switch it on, or delete it.")
    })
}
