//! Works out the HTTP status of a handler that does nothing but fill in its response.

use itertools::Itertools;
use lacuna_ir::{BinaryOp, Binding, Node, NodeId, NodeKey, Parent};
use lacuna_language::rules::MissingArguments;
use lacuna_language::serving::{Reply, status_named};
use lacuna_semantic::eval::{Evaluator, Value};
use lacuna_semantic::resolve::{Callee, Symbol, Ty, simple_name};

use super::request::serving;
use super::servers;
use crate::names::Names;

/// The status that a route's handler sends, or `None` if that is not certain. `route` is the call that registers the
/// handler.
pub fn status(names: Names, route: NodeKey) -> Option<u16> {
    let (resolver, table) = (names.resolver, serving(names).reply);
    let handler =
        servers::handler(names, route).filter(|_| resolver.code(route.file).arguments(route.id).len() == 2)?;
    let (code, evaluator) = (resolver.code(handler.file), Evaluator::new(resolver));
    let reply = |node: NodeId| match resolver.symbol(handler.to(node)) {
        None | Some(Symbol::Library(_)) => table(&code[node].last_name()?),
        _ => None,
    };
    let number = |node: NodeId| match (evaluator.constant(handler.to(node)).plain(), resolver.symbol(handler.to(node)))
    {
        (Value::Int(status @ 200..600), _) => Some(*status as u16),
        (_, Some(Symbol::Library(path))) => status_named(simple_name(path)),
        _ => None,
    };
    let is_constant = |node: NodeId| {
        matches!(evaluator.constant(handler.to(node)).plain(), Value::Int(_) | Value::Text(_)) || number(node).is_some()
    };
    let is_type = |node: NodeId| matches!(resolver.ty(handler.to(node)), Ty::Class(_) | Ty::Package(_));
    let (mut set, mut sent) = (None, None);
    for node in code.descendants(code[handler.id].body?).sorted() {
        match code[node] {
            Node::Block(_) | Node::Return(_) | Node::Literal(_) | Node::Type(_) | Node::Template(_) => {}
            Node::Composite { .. } | Node::Entry { .. } | Node::Let { .. } | Node::Cast { .. } => {}
            Node::Binary { op: BinaryOp::Add, .. } => {}
            Node::Name { binding: Some(Binding::Var(var)), .. } if code[var].parent == Parent::Function(handler.id) => {
            }
            Node::Name { .. }
                if matches!(resolver.symbol(handler.to(node)), Some(Symbol::Library(_) | Symbol::Package(_))) => {}
            Node::Name { .. } | Node::Member { .. } if is_constant(node) || is_type(node) => {}
            Node::Member { .. } if reply(node).is_some() => {}
            // Reading a parameter of the path, as in `req.params.id`, cannot change the status.
            Node::Member { object, .. } if reply(object) == Some(Reply::Harmless) && !code.is_callee(node) => {}
            Node::Call { .. } if matches!(resolver.callee(handler.to(node)), Callee::Convert(_)) => {}
            Node::Call { callee, ref args } => match reply(callee)? {
                // The receiver is the request. There, a method with the name of a sending method reads the body, which
                // may fail.
                Reply::Sends(_) if code.receiver(node).and_then(reply) == Some(Reply::Harmless) => return None,
                Reply::Sets if sent.is_none() => set = Some(number(*args.first()?)?),
                Reply::Sends(position) if sent.is_none() => {
                    let given = position.and_then(|position| args.get(position));
                    sent = Some(given.map_or(Some(set.unwrap_or(200)), |&status| number(status))?);
                }
                Reply::Harmless | Reply::Sends(None) => {}
                _ => return None,
            },
            _ => return None,
        }
    }
    // A JavaScript handler with at most one parameter gets no response object. Its framework sends the handler's
    // result, so a response that is built but not returned is never sent.
    let ends_in_return =
        code.statements(handler.id).last().is_some_and(|&last| matches!(code[last], Node::Return(Some(_))));
    sent.filter(|_| {
        names.semantics().calls.missing_arguments != MissingArguments::Undefined
            || code[handler.id].params.len() > 1
            || ends_in_return
    })
}
