//! Reports mutants that survived in a fresh mutation report: changes to the code that failed no test.

use lacuna_ir::{Severity, Survivor};

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "survived-mutant", severity: Severity::Info, page: include_str!("survived_mutant.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let report = |Survivor { span, symbol, change, needs }| {
        context.at_span(span, &symbol, format!("{change}, and no test failed. Add {needs}."))
    };
    context.measured.survivors().into_iter().map(|(survivor, _)| report(survivor)).collect()
}
