//! Reports a test whose assertions check only that values exist, as `assertNotNull(result)` does.

use lacuna_ir::Severity;
use lacuna_language::testing::{Check, Mode};
use lacuna_semantic::test_model::{Effect, TestCase};

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "existence-only", severity: Severity::Info, page: include_str!("existence_only.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let only_checks_presence = |test: &&TestCase| {
        let assertions = context.assertions.of(context.file.at(test.body));
        let checks = || {
            assertions
                .iter()
                .filter(|assertion| assertion.effect != Effect::Counts)
                .flat_map(|assertion| &assertion.claims)
        };
        test.mode != Mode::ExpectsFailure
            && checks().any(|claim| claim.check == Check::Present)
            && checks().all(|claim| matches!(claim.check, Check::Present | Check::Succeeds))
            && !context.may_call_asserting_helper(test)
    };
    let message = "This test only checks that something is there, so a wrong value passes too. Compare it with the value that you expect.";
    context.leaf_tests().filter(only_checks_presence).map(|test| context.at_name(test, message)).collect()
}
