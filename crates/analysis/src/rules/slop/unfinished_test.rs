//! Reports a generated draft that still contains its placeholder.

use lacuna_ir::Severity;
use lacuna_semantic::test_model::is_placeholder;

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "unfinished-test", severity: Severity::Warning, page: include_str!("unfinished_test.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let message = "This draft fails until it is finished. Replace the placeholder with the value that you expect.";
    let placeholders = context.code.node_ids().filter(|&node| is_placeholder(&context.code[node]));
    placeholders.filter_map(|node| Some(context.at_node(node, &context.test_around(node)?.name, message))).collect()
}
