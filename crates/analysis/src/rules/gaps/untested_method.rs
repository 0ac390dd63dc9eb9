//! Reports a function that no test reaches, directly or through other code.

use lacuna_ir::{FuncId, FunctionKind, Parent, Severity, Visibility};
use lacuna_semantic::cases::deserves_test;

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "untested-method", severity: Severity::Info, page: include_str!("untested_method.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let code = context.code;
    let measured = &context.measured;
    let is_untested = |id: FuncId| measured.is_untested(id);
    // A function nested in an untested function is not reported, since the outer finding covers it.
    let is_inside_untested = |id: FuncId| {
        code.scopes(code[id].parent).any(|scope| {
            let Parent::Function(outer) = scope else { return false };
            code[outer].kind != FunctionKind::Initializer && is_untested(outer) && deserves_test(code, outer)
        })
    };
    let report = |id: FuncId| {
        let name = code.qualified_name(id);
        // Go, the language without overriding, has no private functions, so those visible only in their package count
        // as private.
        let private =
            if context.resolver.semantics(context.file).overriding { Visibility::Private } else { Visibility::Package };
        let is_minor = code[id].visibility <= private;
        let advice = if is_minor {
            "Test it through a caller, or delete it if it has none"
        } else {
            "Write a test that calls it"
        };
        let message = match measured.never_ran(id) {
            Some(tool) => format!("No test ran `{name}`, by {tool}'s report. {advice}."),
            None => format!("No test reaches `{name}`. {advice}."),
        };
        Report { is_minor, ..Report::new(context.spans[id].name, &name, message) }
    };
    code.function_ids()
        .filter(|&id| deserves_test(code, id) && is_untested(id) && !is_inside_untested(id))
        .map(report)
        .collect()
}
