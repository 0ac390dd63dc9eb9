//! Reports an error that a tested function raises itself, when no test that reaches it expects this error.

use lacuna_ir::{FuncKey, Severity};
use lacuna_semantic::cases::errors;

use super::expected_errors;
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "untested-error-path", severity: Severity::Info, page: include_str!("untested_error_path.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let reports = |function: FuncKey| {
        let mut errors = errors::own(context.resolver, function);
        if errors.is_empty() {
            return Vec::new();
        }
        let name = context.code.qualified_name(function.id);
        let mut message =
            format!("No test expects `{name}` to fail. Add one that brings about this error and checks it.");
        if context.index.is_expected_to_fail(function) {
            errors = expected_errors::unexpected(context, function, errors);
            message = format!(
                "The tests of `{name}` expect only other errors. Add one that brings about this one and checks it."
            );
        }
        if errors.is_empty() || errors::is_handled_by_caller(context.resolver, context.index, function) {
            return Vec::new();
        }
        let untried = errors.into_iter().filter(|error| !context.measured.has_run_all_of(error.id));
        untried.map(|error| context.at_node(error.id, &name, &message)).collect()
    };
    context.tested_functions().flat_map(reports).collect()
}
