//! The findings. Each rule is written once, for all languages, in a file of its own.

mod context;
mod gaps;
mod slop;

use context::{Context, Report};

use crate::index::Index;
use crate::model::{FileId, Finding, Role, Severity};
use crate::resolve::{Program, Resolver};
use crate::values::Evaluator;

pub struct Rule {
    pub code: &'static str,
    pub severity: Severity,
    check: fn(&Context) -> Vec<Report>,
}

/// Unsorted.
pub fn check(program: &Program, index: &Index, file: FileId) -> Vec<Finding> {
    let rules = match program.role(file) {
        Role::Production => gaps::RULES,
        Role::Test | Role::TestSupport => slop::RULES,
        Role::Background => &[],
    };
    let resolver = Resolver::new(program);
    let evaluator = Evaluator::new(&resolver);
    let context = Context::new(&evaluator, index, file);
    let findings = |rule: &Rule| {
        let (code, severity) = (rule.code, rule.severity);
        (rule.check)(&context).into_iter().map(move |report| Finding {
            code,
            severity: if report.is_minor { Severity::Hint } else { severity },
            span: report.span,
            symbol: report.symbol,
            message: report.message,
        })
    };
    rules.iter().flat_map(findings).collect()
}
