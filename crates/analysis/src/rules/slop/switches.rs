//! Reports skip and focus markers, for the `skipped-test` and `focused-test` rules.

use lacuna_ir::{Node, NodeId, Parent};
use lacuna_language::testing::Mode;
use lacuna_semantic::test_model::Switch;

use crate::rules::{Context, Report};

/// Returns a report for each unconditional marker of this mode. `message` gets the name of the test or suite.
pub fn reports(context: &Context, mode: Mode, message: impl Fn(&str) -> String) -> Vec<Report> {
    let code = context.code;
    let is_conditional = |marker: NodeId| {
        let sites = code.scopes(Parent::Function(code.owner(marker))).filter_map(|scope| match scope {
            Parent::Function(function) => code.site(function),
            Parent::Type(_) => None,
        });
        let mut around = sites.chain([marker]).flat_map(|node| code.ancestors(node));
        around.any(|outer| matches!(code[outer], Node::If { .. } | Node::Arm { .. } | Node::Binary { .. }))
    };
    let report = |switch: &Switch| {
        let marker = match code[switch.marker] {
            Node::Call { callee, .. } => callee,
            _ => switch.marker,
        };
        context.at_node(marker, &switch.name, message(&switch.name))
    };
    let switches = context.suite.switches.iter();
    switches.filter(|switch| switch.mode == mode && !is_conditional(switch.marker)).map(report).collect()
}
