//! Reports a test whose assertions check only that values exist, as `assertNotNull(result)` does.

use lacuna_ir::Severity;
use lacuna_language::testing::{Check, Mode};
use lacuna_semantic::test_model::{self, Assertion, Claim, Effect, TestCase};

use super::no_assertion::is_checked_by_compiler;
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "existence-only", severity: Severity::Info, page: include_str!("existence_only.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let only_checks_presence = |test: &&TestCase| {
        let assertions = context.assertions_of(test);
        let claims = || assertions.iter().filter(|it| it.effect != Effect::Counts).flat_map(|it| &it.claims);
        let is_existence = |claim: &Claim| test_model::is_existence(context.resolver, claim);
        // What a helper checks of a value that it goes on to return only guards the set-up.
        let is_guard = |it: &Assertion| it.through.is_some_and(|call| !test_model::is_dropped(context.code, call.id));
        let checks: Vec<_> = assertions.iter().filter(|it| it.effect != Effect::Counts && !is_guard(it)).collect();
        test.mode != Mode::ExpectsFailure
            && checks.iter().flat_map(|it| &it.claims).any(is_existence)
            && claims().all(|claim| claim.check == Check::Succeeds || is_existence(claim))
            && !context.may_call_asserting_helper(test)
            && !is_checked_by_compiler(context, test)
    };
    let message = "This test only checks that something is there, so a wrong value passes too. Compare it with the value that you expect.";
    context.leaf_tests().filter(only_checks_presence).map(|test| context.at_name(test, message)).collect()
}
