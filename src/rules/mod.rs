//! The findings. Each rule is written once, for all languages, in a file of its own.

mod context;
mod gaps;
pub mod ignores;
mod slop;

use std::panic::{AssertUnwindSafe, catch_unwind};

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
fn apply(rules: &[Rule], program: &Program, index: &Index, file: FileId) -> Vec<Finding> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values::fixture::Fixture;

    #[test]
    fn a_rule_that_panics_is_named_and_the_others_go_on() {
        let rule = |code, check| Rule { code, severity: Severity::Info, page: "", check };
        let finds: fn(&Context) -> Vec<Report> = |_| vec![Report::new(Default::default(), "", "found")];
        let rules = [rule("before", finds), rule("broken", |_| panic!("on purpose")), rule("after", finds)];
        let Fixture { program, index } = Fixture::new(&[("a.ts", "")]);
        let findings = apply(&rules, &program, &index, FileId(0));
        assert_eq!(findings.iter().map(|finding| finding.code).collect_vec(), ["before", "skipped", "after"]);
        assert!(findings[1].message.contains("`broken`"), "{findings:?}");
    }
}
