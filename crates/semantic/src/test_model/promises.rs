//! Follows the value of an expression, to tell whether anything waits for it or uses it.

use lacuna_ir::{FileIr, FuncId, FunctionKind, Node, NodeId, NodeKey, Parent, Sym, VarId};
use lacuna_language::testing::Meaning;

use super::{meaning, testing};
use crate::resolve::{Callee, Resolver};

/// How many lists, chains and variables a promise is followed through.
const MAX_STEPS: usize = 16;

/// Whether nothing is done with an expression's value.
pub fn is_dropped(code: &FileIr, node: NodeId) -> bool {
    code.parent(node).is_some_and(|parent| matches!(code[parent], Node::Block(_)))
}

/// Whether an expression's value is dropped, or is stored in a local variable that nothing reads.
pub(super) fn is_unused(code: &FileIr, node: NodeId) -> bool {
    is_dropped(code, node) || local_holder(code, node).is_some_and(|var| code.uses(var).next().is_none())
}

/// The local variable that is declared with a node as its value.
fn local_holder(code: &FileIr, node: NodeId) -> Option<VarId> {
    let Node::Let { ref vars, .. } = code[code.parent(node)?] else { return None };
    let [var] = vars[..] else { return None };
    let is_local = matches!(code[var].parent, Parent::Function(owner) if code[owner].kind != FunctionKind::Initializer);
    (is_local && code[var].path.is_empty()).then_some(var)
}

/// Whether a promise is certainly neither awaited nor returned, and nor is any promise that is made from it.
pub fn is_floating(resolver: &Resolver, promise: NodeKey) -> bool {
    floats(resolver, promise, MAX_STEPS)
}

fn floats(resolver: &Resolver, promise: NodeKey, steps: usize) -> bool {
    let code = resolver.code(promise.file);
    let names = &testing(resolver, promise.file).promises;
    let follow = |node: NodeId| steps > 0 && floats(resolver, promise.to(node), steps - 1);
    let Some(parent) = code.parent(promise.id) else { return false };
    match code[parent] {
        Node::Block(_) => true,
        Node::Composite { .. } | Node::Spread(_) | Node::Cast { .. } => follow(parent),
        Node::Let { .. } => local_holder(code, promise.id).is_some_and(|var| code.uses(var).all(follow)),
        Node::Member { name, .. } if names.continuations.contains(&name.as_str()) && code.is_callee(parent) => {
            // A callback that is passed by name, as in `.then(done, done)`, may report the outcome.
            let is_written_here = |&argument: &NodeId| matches!(code[argument], Node::Function(_));
            code.parent(parent).is_some_and(|call| code.arguments(call).iter().all(is_written_here) && follow(call))
        }
        Node::Return(_) => passed_to(code, code.owner(parent))
            .is_some_and(|(_, name)| names.dropping_visitors.contains(&name.as_str())),
        Node::Call { callee, .. } if callee != promise.id => match resolver.callee(promise.to(parent)) {
            Callee::Library(path) if names.combinators.contains(&path.as_str()) => follow(parent),
            Callee::Library(path) if path.starts_with("console.") => {
                matches!(meaning(resolver, promise.to(parent)), Some(Meaning::Harmless))
            }
            _ => false,
        },
        _ => false,
    }
}

/// The method call that a lambda is an argument of, and the method's name.
pub fn passed_to(code: &FileIr, lambda: FuncId) -> Option<(NodeId, Sym)> {
    let site = code.site(lambda)?;
    let call = code.parent(site).filter(|&call| code.arguments(call).contains(&site))?;
    code.receiver(call)?;
    Some((call, code[code.callee(call)?].last_name()?))
}
