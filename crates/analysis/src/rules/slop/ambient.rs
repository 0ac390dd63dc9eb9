//! Finds calls that depend on time or randomness, and fakes of both, for the `sleep` and `nondeterminism` rules.

use lacuna_ir::{Node, NodeId, NodeKey, Parent};
use lacuna_language::testing::Ambient;
use lacuna_semantic::resolve::Resolver;
use lacuna_semantic::test_model;

use crate::rules::Context;

/// Whether a fake clock or a fake source of randomness may be active at a node of test code.
pub fn is_faked(resolver: &Resolver, suite: &test_model::Suite, node: NodeKey) -> bool {
    let code = resolver.code(node.file);
    let around: Vec<_> = code.scopes(Parent::Function(code.owner(node.id))).collect();
    let is_in_force = |call: NodeId| {
        let nearest = code.scopes(Parent::Function(code.owner(call))).find_map(|scope| match scope {
            Parent::Function(function) if suite.test(function).is_some() => Some(scope),
            Parent::Function(function) if suite.hook(function).is_some() => Some(code[function].parent),
            _ => None,
        });
        nearest.is_none_or(|scope| around.contains(&scope))
    };
    let fakes = |call: NodeId| match test_model::ambient(resolver, node.to(call)) {
        Some(Ambient::MayFake) => {
            code.arguments(call).first().and_then(|&object| code[object].last_name()).is_some_and(|name| {
                ["Date", "Math", "global", "globalThis", "window", "performance", "crypto"].contains(&name.as_str())
            })
        }
        ambient => ambient == Some(Ambient::Fakes),
    };
    let replaces_global = |at: NodeId| {
        let Node::Assign { target, .. } = code[at] else { return false };
        matches!(code[target], Node::Member { name, .. } if ["now", "random", "Date"].contains(&name.as_str()))
    };
    let spans = resolver.program.spans(node.file);
    let undoes = |&call: &NodeId| {
        spans[call].end <= spans[node.id].start
            && test_model::ambient(resolver, node.to(call)) == Some(Ambient::Unfakes)
    };
    let is_undone = code.statements(code.owner(node.id)).iter().any(undoes);
    !is_undone && code.node_ids().any(|at| (fakes(at) || replaces_global(at)) && is_in_force(at))
}

/// The calls in running tests and their helpers that deal with time or randomness, each with its kind. Only the kinds
/// that `is_wanted` accepts are returned.
pub fn calls(context: &Context, is_wanted: impl Fn(Ambient) -> bool) -> Vec<(NodeId, Ambient)> {
    let calls =
        context.code.node_ids().filter(|&node| matches!(context.code[node], Node::Call { .. } | Node::New { .. }));
    let found = calls.filter_map(|call| Some((call, test_model::ambient(context.resolver, context.file.at(call))?)));
    found.filter(|&(call, kind)| is_wanted(kind) && context.is_live(call)).collect()
}
