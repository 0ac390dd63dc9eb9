//! Reports an error that a tested function raises itself, when no test that reaches it expects a failure.

use lacuna_ir::{FuncKey, Severity};
use lacuna_semantic::cases::errors;

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "untested-error-path", severity: Severity::Info, page: include_str!("untested_error_path.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let reports = |function: FuncKey| {
        let errors = errors::own(context.resolver, function);
        if errors.is_empty() || errors::is_handled_by_caller(context.resolver, context.index, function) {
            return Vec::new();
        }
        let name = context.code.qualified_name(function.id);
        let message = format!("No test expects `{name}` to fail. Add one that brings about this error and checks it.");
        let untried = errors.into_iter().filter(|error| !context.measured.has_run_all_of(error.id));
        untried.map(|error| context.at_node(error.id, &name, &message)).collect()
    };
    context
        .tested_functions()
        .filter(|&function| !context.index.is_expected_to_fail(function))
        .flat_map(reports)
        .collect()
}
