//! The findings. Each rule is written once, for all languages, in a file of its own.

mod context;
mod gaps;
pub mod ignores;
mod slop;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use context::{Context, Report};
use itertools::Itertools;
use lacuna_ir::{FileId, Finding, Role, Severity};
use lacuna_semantic::config::RuleInfo;
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver};

pub struct Rule {
    pub code: &'static str,
    pub severity: Severity,
    /// Its manual page, in Markdown: a paragraph on what it finds, more on why, and a bad and a good example.
    pub page: &'static str,
    pub check: fn(&Context) -> Vec<Report>,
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

/// Whether findings of this code are about production code.
pub fn is_gap(code: &str) -> bool {
    gaps::RULES.iter().any(|rule| rule.code == code)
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
    let mut findings = apply(rules, program, index, file);
    ignores::remove_ignored(program.source(file), &mut findings);
    if index.has_failed(file) {
        findings.push(failure("finding what this file calls"));
    }
    findings
}

/// A rule that panics costs only its own findings.
pub fn apply(rules: &[Rule], program: &Program, index: &Index, file: FileId) -> Vec<Finding> {
    let resolver = Resolver::new(program);
    let evaluator = Evaluator::new(&resolver);
    let context = Context::new(&evaluator, index, file);
    let mut findings = Vec::new();
    for (position, rule) in rules.iter().enumerate() {
        let Some(severity) = context.settings.severity(rule.code, rule.severity) else { continue };
        let Ok(reports) = catch_unwind(AssertUnwindSafe(|| (rule.check)(&context))) else {
            findings.push(failure(&format!("checking for `{}`", rule.code)));
            // What the context remembers may be half made, so the rest get a new one.
            findings.extend(apply(&rules[position + 1..], program, index, file));
            break;
        };
        findings.extend(reports.into_iter().map(|report| Finding {
            code: rule.code,
            severity: if report.is_minor { Severity::Hint } else { severity },
            span: report.span,
            symbol: report.symbol,
            message: report.message,
            unchecked: report.unchecked,
        }));
    }
    findings
}

fn failure(work: &str) -> Finding {
    Finding::skipped(format!("Lacuna failed while {work}; please report this."))
}
