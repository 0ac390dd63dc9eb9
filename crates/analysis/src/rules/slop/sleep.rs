//! Reports a test that waits for a fixed amount of real time.

use lacuna_ir::{Binding, FileIr, Modifiers, Node, NodeId, NodeKey, Severity, UnaryOp};
use lacuna_language::testing::Ambient;

use super::ambient;
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule = Rule { code: "sleep", severity: Severity::Info, page: include_str!("sleep.md"), check };

/// The longest chain of helper calls that is followed from a wait up to a test.
const MAX_HELPERS: usize = 4;

fn check(context: &Context) -> Vec<Report> {
    let calls = context.code.node_ids().filter(|&node| matches!(context.code[node], Node::Call { .. }));
    let is_fixed_wait = |&call: &NodeId| {
        let call = context.file.at(call);
        let wait = wait_at(context, call).or_else(|| wait_in_production_wrapper(context, call));
        wait.is_some_and(|wait| context.is_live(call.id) && blocks_test(context, wait, MAX_HELPERS))
    };
    let message = "This waits a fixed time: too long on a fast machine, too short on a busy one. Wait for the event itself, or use a fake clock.";
    calls.filter(is_fixed_wait).map(|call| context.at_node(call, &context.symbol_around(call), message)).collect()
}

/// A call that waits for some time.
#[derive(Clone, Copy)]
struct Wait {
    at: NodeKey,
    /// The argument that holds the duration.
    time: Option<NodeKey>,
    /// Whether the call returns a promise or a channel, and so blocks only code that waits for it.
    is_lazy: bool,
    /// Whether the call suspends a coroutine, which takes no real time on a virtual clock.
    suspends: bool,
}

/// Recognizes a library call that waits.
fn wait_at(context: &Context, call: NodeKey) -> Option<Wait> {
    let code = context.resolver.code(call.file);
    let argument = |position: usize| code.arguments(call.id).get(position).map(|&arg| call.to(arg));
    match lacuna_semantic::test_model::ambient(context.resolver, call)? {
        Ambient::Suspends => Some(Wait { at: call, time: argument(0), is_lazy: false, suspends: true }),
        Ambient::Sleeps => Some(Wait { at: call, time: argument(0), is_lazy: false, suspends: false }),
        Ambient::Delays => Some(Wait { at: call, time: Some(argument(0)?), is_lazy: true, suspends: false }),
        Ambient::Schedules => {
            // A timer counts as a wait only if nothing but its callback uses the enclosing function's first parameter.
            // That parameter is a promise's `resolve`, or a test's `done`.
            let owner = code.owner(call.id);
            let time = Some(argument(1)?);
            let finish = *code[owner].params.first()?;
            let is_inside = |used: NodeId| code.deep_descendants(code.arguments(call.id)[0]).any(|node| node == used);
            if code.uses(finish).next().is_none() || !code.uses(finish).all(is_inside) {
                return None;
            }
            match code.site(owner).and_then(|site| code.parent(site)) {
                Some(promise) if matches!(code[promise], Node::New { .. }) => {
                    Some(Wait { at: call.to(promise), time, is_lazy: true, suspends: false })
                }
                _ => context.index.suite(call.file).test(owner).map(|_| Wait {
                    at: call,
                    time,
                    is_lazy: false,
                    suspends: false,
                }),
            }
        }
        _ => None,
    }
}

/// Recognizes a call of a `sleep(ms)` wrapper in production code. The wait inside the wrapper is not test code, so the
/// finding goes on the call.
fn wait_in_production_wrapper(context: &Context, call: NodeKey) -> Option<Wait> {
    let function = context.production_callee(call.id)?;
    let code = context.resolver.code(function.file);
    let ([_], [_]) = (code.statements(function.id), &code[function.id].params[..]) else { return None };
    let inner = code.deep_descendants(code[function.id].body?).find_map(|node| wait_at(context, function.to(node)))?;
    let time = context.code.arguments(call.id).first().map(|&time| call.to(time));
    (code.owner(inner.at.id) == function.id && matches!(code[inner.time?.id], Node::Name { .. })).then_some(Wait {
        at: call,
        time,
        ..inner
    })
}

/// Whether a wait blocks a test or a hook. A wait in a callback, a handler or a fake simulates slow work instead.
/// `helpers` is the number of helper calls that may still be followed.
fn blocks_test(context: &Context, wait: Wait, helpers: usize) -> bool {
    let resolver = context.resolver;
    let at = wait.at;
    let code = resolver.code(at.file);
    let suite = context.index.suite(at.file);
    let is_zero = wait.time.is_some_and(|time| context.evaluator.constant(time).as_float() == Some(0.0));
    if is_zero || is_polling(code, at.id) || (wait.is_lazy && !is_waited_for(code, at.id)) {
        return false;
    }
    let owner = code.owner(at.id);
    let is_later = code.ancestors(at.id).any(|outer| matches!(code[outer], Node::Later { .. }));
    if is_later
        || code[owner].modifiers.contains(Modifiers::OVERRIDE)
            && suite.hook(owner).is_none()
            && suite.test(owner).is_none()
        || ambient::is_faked(resolver, suite, at)
    {
        return false;
    }
    if suite.test(owner).is_some() || suite.hook(owner).is_some() {
        return true;
    }
    if let Some((call, _)) = resolver.passed_to(at.to(owner)) {
        let is_waited_for = match lacuna_semantic::test_model::ambient(resolver, call) {
            Some(Ambient::WaitsVirtually) => !wait.suspends,
            ambient => ambient == Some(Ambient::Waits),
        };
        if is_waited_for {
            return blocks_test(context, Wait { at: call, ..wait }, helpers);
        }
    }
    let position = wait.time.and_then(|time| match code[time.id] {
        Node::Name { binding: Some(Binding::Var(var)), .. } => {
            code[owner].params.iter().position(|&param| param == var)
        }
        _ => None,
    });
    let calls = context.index.callers(at.to(owner)).into_iter().filter_map(|caller| caller.call);
    let mut calls = calls.filter(|call| helpers > 0 && resolver.program.role(call.file).is_test_code());
    calls.any(|call| {
        let time = position.and_then(|position| resolver.code(call.file).arguments(call.id).get(position));
        blocks_test(context, Wait { at: call, time: time.map(|&time| call.to(time)), ..wait }, helpers - 1)
    })
}

/// Whether a promise or channel is awaited, returned or received from. A receive in a `select` arm does not count,
/// since it is a timeout that races other events.
fn is_waited_for(code: &FileIr, node: NodeId) -> bool {
    code.parent(node).is_some_and(|parent| match code[parent] {
        Node::Await(_) | Node::Return(_) => true,
        Node::Unary { op: UnaryOp::Receive, .. } => {
            !code.ancestors(parent).take(2).any(|outer| matches!(code[outer], Node::Other(_)))
        }
        _ => false,
    })
}

/// Whether a node is in a loop that ends on a condition, rather than after a fixed number of rounds.
fn is_polling(code: &FileIr, node: NodeId) -> bool {
    let leaves = |body| code.descendants(body).any(|inner| matches!(code[inner], Node::Jump(_) | Node::Return(_)));
    // The body of `repeat(n) { … }` is a lambda.
    let owner = code.owner(node);
    let repeater = code.site(owner).and_then(|site| code.callee(code.parent(site)?));
    let is_repeated = repeater.is_some_and(|callee| code[callee].last_name().is_some_and(|name| name == "repeat"));
    let is_exit = |&it: &NodeId| matches!(code[it], Node::If { .. }) && leaves(it);
    (is_repeated && code.statements(owner).iter().any(is_exit))
        || code.ancestors(node).any(|outer| match code[outer] {
            Node::Loop { step: None, .. } => true,
            Node::Loop { condition, body, .. } => {
                leaves(body)
                    || !condition
                        .is_some_and(|condition| matches!(code[condition], Node::Binary { op, .. } if op.is_ordering()))
            }
            Node::Each { body, .. } => leaves(body),
            _ => false,
        })
}
