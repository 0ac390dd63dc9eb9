//! Reports branches that never ran, according to a fresh coverage report.

use lacuna_ir::{Node, Severity};
use lacuna_semantic::coverage::{Branch, BranchKind};

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "uncovered-branch", severity: Severity::Info, page: include_str!("uncovered_branch.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let report = |(Branch { function, fork, at, kind, .. }, tool): (Branch, &str)| {
        let subject = if let Node::If { condition, .. } = context.code[fork] { condition } else { at };
        let subject = context.quote(context.file.at(subject));
        let what = match kind {
            BranchKind::True => format!("{subject} was never true"),
            BranchKind::False => format!("{subject} was never false"),
            BranchKind::Either => format!("{subject} always came out the same way"),
            BranchKind::Arm => format!("The arm for {subject} never ran"),
            BranchKind::Loop => "The body of this loop never ran".into(),
            BranchKind::Catch => "This `catch` never ran".into(),
        };
        let message = format!("{what}, by {tool}'s report. Add a test that takes this branch.");
        context.at_node(at, &context.code.qualified_name(function), message)
    };
    context.measured.uncovered_branches().into_iter().map(report).collect()
}
