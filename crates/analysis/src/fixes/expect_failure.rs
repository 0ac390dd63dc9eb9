//! Replaces a `try` that expects an error with the test library's assertion that code throws.
//!
//! ```text
//! try { till.pay(-1); fail(); } catch (IllegalArgumentException e) {}
//! // becomes
//! assertThrows(IllegalArgumentException.class, () -> till.pay(-1));
//! ```

use lacuna_ir::{Binding, FuncKey, Modifiers, Node, NodeId, NodeKey, Parent, VarId};
use lacuna_language::fixes::{Attempt, Patch};
use lacuna_language::testing::Check;
use lacuna_semantic::resolve::Callee;
use lacuna_semantic::test_model::{Assertion, Claim, Effect};

use super::FixContext;

pub fn fix(context: &FixContext, patch: &mut Patch) -> Option<String> {
    let code = context.code;
    let spans = context.spans;
    let is_marked = |&node: &NodeId| matches!(code[node], Node::Try { .. }) && spans[node].start == context.at.start;
    let statement = code.node_ids().find(is_marked)?;
    let Node::Try { body, ref handlers } = code[statement] else { return None };
    let [catch] = handlers[..] else { return None };
    let Node::Catch { var: error, body: handler } = code[catch] else { return None };
    context.statements(code.parent(statement)?)?;
    let jumps = |node: NodeId| matches!(code[node], Node::Return(_) | Node::Jump(_) | Node::Yield(_));
    // A `try` with resources has more than a block after its keyword.
    if !patch.text(statement)["try".len()..].trim_start().starts_with(['{', ':'])
        || patch.text(body).starts_with('(')
        || !patch.starts_line(context.at.start)
        || code.descendants(statement).any(jumps)
    {
        return None;
    }

    let function = code.owner(statement);
    let assertions = context.assertions.of(context.file.at(function));
    let within = |part: NodeId| -> Vec<&Assertion> {
        assertions.iter().filter(|it| spans[part].contains(spans[it.through.unwrap_or(it.at).id])).collect()
    };
    let claims: Vec<_> = within(handler).iter().flat_map(|it| it.claims.clone()).collect();
    let mut steps = context.statements(body)?.to_vec();
    match within(body)[..] {
        [] if claims.iter().any(|claim| is_about(context, claim, handler)) => {}
        [fail] if fail.effect == Effect::Unconditional && steps.last() == Some(&fail.at.id) => drop(steps.pop()),
        _ => return None,
    }
    if claims.iter().any(|claim| forbids_error(context, claim, error))
        || code.descendants(handler).any(|node| matches!(code[node], Node::Throw(_)))
    {
        return None;
    }

    let calls_async_function = is_async_call(context, *steps.last()?);
    let marker = code.scopes(Parent::Function(function)).find_map(|scope| match scope {
        Parent::Function(around) => context.marker_of(around),
        Parent::Type(_) => None,
    });
    let has_all_assertions = context.suite.test(function).is_some() && within(handler).len() == assertions.len();
    let attempt = Attempt { statement, steps, calls_async_function, has_all_assertions, error, handler, marker };
    context.fixes?.expect_failure(patch, &attempt)
}

/// Whether a claim checks the caught error, or another variable that is declared in the `catch`. `handler` is the body
/// of the `catch`.
fn is_about(context: &FixContext, claim: &Claim, handler: NodeId) -> bool {
    let catch = context.spans[context.code.parent(handler).unwrap_or(handler)];
    let operands = claim.operands().filter(|operand| operand.file == context.file);
    operands.flat_map(|operand| context.code.descendants(operand.id)).any(|node| match context.code[node] {
        Node::Name { binding: Some(Binding::Var(var)), .. } => catch.contains(context.spans[var].name),
        _ => false,
    })
}

/// Whether a claim says that the `catch` must not run, as `fail()`, `assertNull(error)` and `expect(true).toBe(false)`
/// do. `error` is the variable of the `catch`, if it has one.
fn forbids_error(context: &FixContext, claim: &Claim, error: Option<VarId>) -> bool {
    let is_error = |operand: NodeKey| {
        operand.file == context.file
            && error.is_some_and(|error| context.code.uses(error).any(|used| used == operand.id))
    };
    let is_constant =
        claim.actual.is_some() && claim.operands().all(|operand| matches!(context.resolver[operand], Node::Literal(_)));
    is_constant
        || claim.check == Check::Succeeds
        || matches!(claim.check, Check::Absent | Check::False) && claim.actual.is_some_and(is_error)
}

/// Whether a statement awaits a single call of an `async` function, with no other call in its arguments.
fn is_async_call(context: &FixContext, step: NodeId) -> bool {
    let Node::Await(call) = context.code[step] else { return false };
    let is_async = |&function: &FuncKey| context.resolver[function].modifiers.contains(Modifiers::ASYNC);
    let runs_code = |node| matches!(context.code[node], Node::Call { .. } | Node::New { .. } | Node::Await(_));
    !context.code.descendants(call).skip(1).any(runs_code)
        && matches!(context.resolver.callee(context.file.at(call)), Callee::Functions { candidates, .. } if candidates.iter().all(is_async))
}
