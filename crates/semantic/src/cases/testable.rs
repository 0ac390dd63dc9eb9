//! Which functions deserve a test of their own.

use lacuna_ir::{FileIr, FuncId, FuncKey, FunctionKind, Modifiers, Node, NodeId, Parent, UnaryOp};

use crate::resolve::Resolver;

/// Whether a function deserves a test. Accessors, `main`, lambdas, and constructors without a branch do not.
pub fn deserves_test(code: &FileIr, id: FuncId) -> bool {
    let function = &code[id];
    let is_entry_point = function.name == "main"
        && function.receiver.is_none()
        && (function.parent == Parent::TOP_LEVEL || function.modifiers.contains(Modifiers::STATIC));
    match function.kind {
        FunctionKind::Lambda | FunctionKind::Initializer => false,
        FunctionKind::Constructor => {
            function.body.is_some_and(|body| code.descendants(body).any(|node| decides(&code[node])))
        }
        _ => !is_entry_point && !function.modifiers.contains(Modifiers::SYNTHETIC) && !is_trivial(code, id),
    }
}

/// Whether a function is a getter, a setter or a constructor that only passes values between its parameters and fields.
/// A generated one counts if it does nothing else either, as with Lombok's builders.
pub fn only_stores_or_reads(resolver: &Resolver, function: FuncKey) -> bool {
    let code = resolver.code(function.file);
    let declaration = &code[function.id];
    let is_accessor_step = |&statement: &NodeId| match code[statement] {
        Node::Return(value) => {
            value.is_none_or(|value| is_plain(code, value) && !matches!(code[value], Node::Literal(_)))
        }
        Node::Assign { target, op: None, value } => is_plain(code, target) && is_plain(code, value),
        _ => false,
    };
    if declaration.modifiers.contains(Modifiers::SYNTHETIC) {
        return !["equals", "hashCode", "toString", "copy"].contains(&declaration.name.as_str());
    }
    declaration.body.is_some() && code.statements(function.id).iter().all(is_accessor_step)
}

fn decides(node: &Node) -> bool {
    matches!(node, Node::If { .. } | Node::Match { .. } | Node::Throw(_) | Node::Loop { .. } | Node::Each { .. })
}

/// Whether a function is empty, or only returns or stores a value.
fn is_trivial(code: &FileIr, id: FuncId) -> bool {
    let is_accessor_step = |&statement: &NodeId| match code[statement] {
        Node::Return(value) => value.is_none_or(|value| is_plain(code, value)),
        Node::Assign { target, op: None, value } => is_plain(code, target) && is_plain(code, value),
        Node::Let { value: None, .. } => true,
        _ => false,
    };
    let statements = code.statements(id);
    statements.len() <= 2 && statements.iter().all(is_accessor_step)
}

fn is_plain(code: &FileIr, node: NodeId) -> bool {
    match code[node] {
        Node::Literal(_) | Node::Name { .. } | Node::This => true,
        Node::Member { object: inner, .. } | Node::Cast { value: inner, .. } => is_plain(code, inner),
        Node::Unary { op: UnaryOp::AddressOf | UnaryOp::Dereference, operand } => is_plain(code, operand),
        _ => false,
    }
}
