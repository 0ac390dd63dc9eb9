//! The findings. Each rule is written once, for all languages, in a file of its own.

mod context;
mod gaps;
pub mod ignores;
mod slop;

use context::{Context, Report};
pub use gaps::untested_method::is_reportable as deserves_test;
use itertools::Itertools;

use crate::config::RuleInfo;
use crate::index::Index;
use crate::model::{FileId, Finding, Role, Severity};
use crate::resolve::{Program, Resolver};
use crate::values::Evaluator;

pub struct Rule {
    pub code: &'static str,
    pub severity: Severity,
    /// Its manual page, in Markdown: a paragraph on what it finds, more on why, and a bad and a good example.
    pub page: &'static str,
    check: fn(&Context) -> Vec<Report>,
}

impl Rule {
    /// The page's first paragraph, on one line.
    pub fn summary(&self) -> String {
        self.page.lines().take_while(|line| !line.is_empty()).join(" ")
    }
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    gaps::RULES.iter().chain(slop::RULES)
}

pub fn find(code: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.code == code)
}

pub fn catalogue() -> Vec<RuleInfo> {
    all().map(|rule| RuleInfo { code: rule.code, severity: rule.severity, summary: rule.summary() }).collect()
}

/// Unsorted.
pub fn check(program: &Program, index: &Index, file: FileId) -> Vec<Finding> {
    let rules = match program.role(file) {
        _ if program.settings(file).is_excluded => &[],
        Role::Production => gaps::RULES,
        Role::Test | Role::TestSupport => slop::RULES,
        Role::Background => &[],
    };
    let resolver = Resolver::new(program);
    let evaluator = Evaluator::new(&resolver);
    let context = Context::new(&evaluator, index, file);
    let findings = |(rule, severity): (&Rule, Severity)| {
        let code = rule.code;
        (rule.check)(&context).into_iter().map(move |report| Finding {
            code,
            severity: if report.is_minor { Severity::Hint } else { severity },
            span: report.span,
            symbol: report.symbol,
            message: report.message,
            unchecked: report.unchecked,
        })
    };
    let active = rules.iter().filter_map(|rule| Some((rule, context.settings.severity(rule.code, rule.severity)?)));
    let mut findings = active.flat_map(findings).collect();
    ignores::remove_ignored(program.source(file), &mut findings);
    findings
}
