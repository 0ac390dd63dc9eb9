//! Recognizes conditions around assertions that do not let a wrong result pass.

use itertools::Itertools;
use lacuna_ir::{BinaryOp, Node, NodeId, NodeKey, UnaryOp};
use lacuna_language::testing::{Check, Meaning};
use lacuna_semantic::cases::errors;
use lacuna_semantic::test_model::{self, Assertion, Effect, TestCase};

use crate::rules::Context;

/// A branch through which a test can get past its assertions.
#[derive(Clone, Copy)]
pub struct Guard {
    /// The `if`, or the expression that acts as one.
    pub at: NodeId,
    pub condition: NodeId,
}

/// Whether a test fails on a wrong result, although `guards` can skip all of its `assertions`.
pub fn fails_otherwise(context: &Context, test: &TestCase, assertions: &[Assertion], guards: &[Guard]) -> bool {
    let reports_mismatch = |guard: &Guard| {
        let mut inside = assertions.iter().filter(|it| context.is_within(it.written_at(), guard.at));
        inside.any(|assertion| is_report_of(context, guard.condition, assertion))
    };
    assertions.iter().any(|assertion| fails_outright(context, assertion))
        || guards.iter().any(reports_mismatch)
        || guards.iter().array_combinations().any(|[a, b]| are_opposite(context, a.condition, b.condition))
        || context.nodes_of(test.body).any(|node| unwraps_result(context, node, guards))
}

/// Whether an assertion fails whenever it runs, so that the condition before it is the real check.
fn fails_outright(context: &Context, assertion: &Assertion) -> bool {
    let resolver = context.resolver;
    let is_false = |node: NodeKey| resolver.program.text(node) == "false";
    assertion.effect == Effect::Unconditional
        || matches!(resolver[assertion.at], Node::Throw(_))
        || matches!(test_model::meaning(resolver, assertion.at), Some(Meaning::Fails))
        || assertion.claims.iter().any(|claim| claim.expected.is_none() && claim.actual.is_some_and(is_false))
}

/// Whether a condition finds a value wrong, and the assertion behind it only says how, as in
/// `if (!result.ok) expect(result.ok).toBe(true)`.
fn is_report_of(context: &Context, condition: NodeId, assertion: &Assertion) -> bool {
    let (code, resolver) = (context.code, context.resolver);
    let is_hand_written = matches!(resolver[assertion.at], Node::If { .. });
    let is_in_condition = |operand: NodeKey| {
        let text = resolver.program.text(operand);
        !matches!(resolver[operand], Node::Literal(_))
            && code.descendants(condition).any(|part| context.text(context.spans[part]) == text)
    };
    let mut repeating = assertion.claims.iter().filter(|claim| claim.operands().any(is_in_condition));
    match code[condition] {
        Node::Binary { op: BinaryOp::NotEqual, left, right } if is_absent(context, right) => {
            test_model::is_error(resolver, context.file.at(left))
                && repeating.any(|claim| is_hand_written || claim.check == Check::Succeeds)
        }
        Node::Binary { op: BinaryOp::NotEqual, .. } | Node::Unary { op: UnaryOp::Not, .. } => {
            is_hand_written || repeating.next().is_some()
        }
        _ => false,
    }
}

fn is_absent(context: &Context, node: NodeId) -> bool {
    use lacuna_ir::Literal::{Null, Undefined};
    matches!(context.code[node], Node::Literal(Null | Undefined))
}

/// Whether one of two conditions always holds, as with `a` and `!a`.
fn are_opposite(context: &Context, a: NodeId, b: NodeId) -> bool {
    let text = |node: NodeId| context.text(context.spans[node]);
    let negates = |a: NodeId, b: NodeId| match (&context.code[a], &context.code[b]) {
        (&Node::Unary { op: UnaryOp::Not, operand }, _) => text(operand) == text(b),
        (
            &Node::Binary { op: BinaryOp::NotEqual, left, right },
            &Node::Binary { op: BinaryOp::Equal, left: same_left, right: same_right },
        ) => text(left) == text(same_left) && text(right) == text(same_right),
        _ => false,
    };
    negates(a, b) || negates(b, a)
}

/// Whether a statement throws unless a guard's variable holds a result, as `result.orElseThrow()` does.
fn unwraps_result(context: &Context, call: NodeId, guards: &[Guard]) -> bool {
    let code = context.code;
    let Some(callee) = code.callee(call).filter(|_| test_model::is_dropped(code, call)) else { return false };
    let is_guarded = |operand: NodeId| {
        let var = context.variables.at(operand);
        let mut parts = guards.iter().flat_map(|guard| code.descendants(guard.condition));
        var.is_some() && parts.any(|part| context.variables.at(part) == var)
    };
    let throws = code[callee].last_name().is_some_and(|name| name.ends_with("Throw"))
        || context.production_callee(call).is_some_and(|it| !errors::own(context.resolver, it).is_empty());
    throws && code.receiver(call).into_iter().chain(code.arguments(call).iter().copied()).any(is_guarded)
}
