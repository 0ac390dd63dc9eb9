//! The rules that produce findings.
//!
//! There are two families. The rules in `gaps/` run on production code and report what the tests miss. The rules in
//! `slop/` run on test code and report tests that are weak or unreliable. A rule reads the lowered code through a
//! [`Context`], so it is written once for all languages.
//!
//! # Adding a rule
//!
//! 1. Create `slop/my_rule.rs` (or `gaps/my_rule.rs`) with a [`Rule`] constant, as below.
//! 2. Write its manual page, `my_rule.md`, beside it. See [`Rule::page`].
//! 3. Add `mod my_rule;` and `my_rule::RULE` to the folder's `mod.rs`.
//! 4. Add a case file under `tests/cases`, whose README gives the format, and run `cargo test --test cases -- NAME`.
//! 5. Run `UPDATE=1 cargo test --test internals generated_files` to add the rule to the manual and the settings schema.
//! 6. If a slop rule reveals nothing about the code under test, list it in `src/mcp/leaks.rs`.
//!
//! ```text
//! pub const RULE: Rule =
//!     Rule { code: "long-name", severity: Severity::Hint, page: include_str!("long_name.md"), check };
//!
//! fn check(context: &Context) -> Vec<Report> {
//!     let too_long = context.leaf_tests().filter(|test| test.name.len() > 100);
//!     too_long.map(|test| context.at_name(test, "This name is hard to read. Shorten it.")).collect()
//! }
//! ```
//!
//! Settings, ignore comments and sorting are handled outside the rule.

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
pub use slop::contained_tests;

/// One kind of finding, and the function that looks for it.
pub struct Rule {
    /// The stable kebab-case name that users see, and write in settings and ignore comments.
    pub code: &'static str,
    /// The default severity, which settings can override.
    pub severity: Severity,
    /// The rule's manual page in Markdown: a paragraph on what the rule finds, then why that matters, then a bad and a
    /// good example.
    pub page: &'static str,
    /// Checks one file. The reports may be in any order.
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

/// Looks up a rule by its code.
pub fn find(code: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.code == code)
}

/// Whether findings of this code are about production code.
pub fn is_gap(code: &str) -> bool {
    gaps::RULES.iter().any(|rule| rule.code == code)
}

/// The code, default severity and summary of every rule.
pub fn catalogue() -> Vec<RuleInfo> {
    all().map(|rule| RuleInfo { code: rule.code, severity: rule.severity, summary: rule.summary() }).collect()
}

/// Returns a file's findings in no particular order, without those that ignore comments silence.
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

/// Runs the given rules on a file, skipping those that settings turn off. If a rule panics, a finding says so and the
/// other rules still run.
pub fn apply(rules: &[Rule], program: &Program, index: &Index, file: FileId) -> Vec<Finding> {
    let resolver = Resolver::new(program);
    let evaluator = Evaluator::new(&resolver);
    let context = Context::new(&evaluator, index, file);
    let mut findings = Vec::new();
    for (position, rule) in rules.iter().enumerate() {
        let Some(severity) = context.settings.severity(rule.code, rule.severity) else { continue };
        let Ok(reports) = catch_unwind(AssertUnwindSafe(|| (rule.check)(&context))) else {
            findings.push(failure(&format!("checking for `{}`", rule.code)));
            // The panic may have left the context's caches half filled, so the remaining rules get a new context.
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

/// The finding that tells the user about an internal error. `work` completes the sentence "Lacuna failed while …".
fn failure(work: &str) -> Finding {
    Finding::skipped(format!("Lacuna failed while {work}; please report this."))
}
