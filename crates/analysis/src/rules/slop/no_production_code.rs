//! Reports a test that runs only test code, such as its own copy of the function that it is named after.

use lacuna_ir::{FileId, Role, Severity};
use lacuna_semantic::test_model::{Effect, TestCase, may_call_into_broken_file};

use super::{dependencies, mock_abuse, no_assertion, tautology};
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule = Rule {
    code: "no-production-code",
    severity: Severity::Warning,
    page: include_str!("no_production_code.md"),
    check,
};

fn check(context: &Context) -> Vec<Report> {
    let is_isolated = |test: &&TestCase| {
        context.assertions_of(test).iter().any(|it| matches!(it.effect, Effect::Complete | Effect::Possible))
            && dependencies::is_isolated(context, test)
            && !no_assertion::is_checked_by_compiler(context, test)
            && !may_call_into_broken_file(context.resolver, context.file.at(test.body), |role| role == Role::Production)
    };
    let isolated: Vec<_> = context.leaf_tests().filter(is_isolated).collect();
    if isolated.is_empty() || !has_production_code(context) {
        return Vec::new();
    }
    // These two rules point at the very assertion, which says more.
    let closer: Vec<_> = [tautology::RULE, mock_abuse::RULE].iter().flat_map(|rule| (rule.check)(context)).collect();
    let is_unreported = |test: &&TestCase| !closer.iter().any(|it| context.spans[test.body].whole.contains(it.span));
    let message = "This test runs no production code, so it passes with the source deleted. Call the real code.";
    isolated.into_iter().filter(is_unreported).map(|test| context.at_name(test, message)).collect()
}

/// Whether the test's module has any production code. One without, such as a course of exercises, is meant that way.
fn has_production_code(context: &Context) -> bool {
    let program = context.resolver.program;
    let root = program.module_root(context.file);
    let is_beside = |file: FileId| {
        program.role(file) == Role::Production
            && program.platform(file) == program.platform(context.file)
            && program.path(file).starts_with(root)
    };
    program.file_ids().any(is_beside)
}
