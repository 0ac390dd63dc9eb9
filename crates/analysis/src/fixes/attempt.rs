//! Turns a `try` that expects an error into the library's assertion of one.

use lacuna_ir::{Binding, FuncKey, Modifiers, Node, NodeId, NodeKey, Parent, VarId};
use lacuna_language::fixes::{Attempt, Patch};
use lacuna_language::testing::Check;
use lacuna_semantic::resolve::Callee;
use lacuna_semantic::test_model::{Assertion, Claim, Effect};

use super::Scene;

pub fn mend(scene: &Scene, patch: &mut Patch) -> Option<String> {
    let (code, spans) = (scene.code, scene.spans);
    let is_marked = |&node: &NodeId| matches!(code[node], Node::Try { .. }) && spans[node].start == scene.at.start;
    let statement = code.node_ids().find(is_marked)?;
    let Node::Try { body, ref handlers } = code[statement] else { return None };
    let [catch] = handlers[..] else { return None };
    let Node::Catch { var: error, body: handler } = code[catch] else { return None };
    scene.statements(code.parent(statement)?)?;
    let jumps = |node: NodeId| matches!(code[node], Node::Return(_) | Node::Jump(_) | Node::Yield(_));
    if !patch.text(body).starts_with('{')
        || !patch.starts_line(scene.at.start)
        || code.descendants(statement).any(jumps)
    {
        return None;
    }

    let function = code.owner(statement);
    let assertions = scene.assertions.of(scene.file.at(function));
    let within = |part: NodeId| -> Vec<&Assertion> {
        assertions.iter().filter(|it| spans[part].contains(spans[it.through.unwrap_or(it.at).id])).collect()
    };
    let claims: Vec<_> = within(handler).iter().flat_map(|it| it.claims.clone()).collect();
    let mut steps = scene.statements(body)?.to_vec();
    match within(body)[..] {
        [] if claims.iter().any(|claim| is_about(scene, claim, handler)) => {}
        [fail] if fail.effect == Effect::Unconditional && steps.last() == Some(&fail.at.id) => drop(steps.pop()),
        _ => return None,
    }
    if claims.iter().any(|claim| forbids_error(scene, claim, error))
        || code.descendants(handler).any(|node| matches!(code[node], Node::Throw(_)))
    {
        return None;
    }

    let calls_async_function = is_async_call(scene, *steps.last()?);
    let marker = code.scopes(Parent::Function(function)).find_map(|scope| match scope {
        Parent::Function(around) => scene.marker_of(around),
        Parent::Type(_) => None,
    });
    let has_all_assertions = scene.suite.test(function).is_some() && within(handler).len() == assertions.len();
    let attempt = Attempt { statement, steps, calls_async_function, has_all_assertions, error, handler, marker };
    scene.fixes?.expect_failure(patch, &attempt)
}

/// Whether a claim is about the caught error, or about a variable of the `catch`.
fn is_about(scene: &Scene, claim: &Claim, handler: NodeId) -> bool {
    let catch = scene.spans[scene.code.parent(handler).unwrap_or(handler)];
    let operands = claim.operands().filter(|operand| operand.file == scene.file);
    operands.flat_map(|operand| scene.code.descendants(operand.id)).any(|node| match scene.code[node] {
        Node::Name { binding: Some(Binding::Var(var)), .. } => catch.contains(scene.spans[var].name),
        _ => false,
    })
}

/// `fail()`, `assertNull(error)` and `expect(true).toBe(false)` say that the `catch` must not run.
fn forbids_error(scene: &Scene, claim: &Claim, error: Option<VarId>) -> bool {
    let is_error = |operand: NodeKey| {
        operand.file == scene.file && error.is_some_and(|error| scene.code.uses(error).any(|used| used == operand.id))
    };
    let is_constant =
        claim.actual.is_some() && claim.operands().all(|operand| matches!(scene.resolver[operand], Node::Literal(_)));
    is_constant
        || claim.check == Check::Succeeds
        || matches!(claim.check, Check::Absent | Check::False) && claim.actual.is_some_and(is_error)
}

fn is_async_call(scene: &Scene, step: NodeId) -> bool {
    let Node::Await(call) = scene.code[step] else { return false };
    let is_async = |&function: &FuncKey| scene.resolver[function].modifiers.contains(Modifiers::ASYNC);
    let runs_code = |node| matches!(scene.code[node], Node::Call { .. } | Node::New { .. } | Node::Await(_));
    !scene.code.descendants(call).skip(1).any(runs_code)
        && matches!(scene.resolver.callee(scene.file.at(call)), Callee::Functions { candidates, .. } if candidates.iter().all(is_async))
}
