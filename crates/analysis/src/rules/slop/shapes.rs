//! Helpers for comparing code by its structure.

use std::mem::{Discriminant, discriminant};

use lacuna_ir::{Node, NodeId};

/// The part of a node that a structural comparison looks at: its kind, its operator or member name, and its number of
/// children. Literal values and the targets of names are left out.
#[derive(PartialEq, Eq, Hash)]
pub struct Label {
    kind: Discriminant<Node>,
    detail: String,
    children: usize,
}

pub fn label(node: &Node) -> Label {
    let detail = match node {
        Node::Member { name, .. } | Node::MethodReference { name, .. } => name.to_string(),
        Node::Load { specifier, .. } => specifier.to_string(),
        Node::Type(ty) | Node::Cast { ty, .. } => format!("{ty:?}"),
        Node::Instantiate { args, .. } => format!("{args:?}"),
        Node::Composite { shape, .. } => format!("{shape:?}"),
        Node::Unary { op, .. } => format!("{op:?}"),
        Node::Binary { op, .. } | Node::Assign { op: Some(op), .. } => format!("{op:?}"),
        Node::Jump(jump) => format!("{jump:?}"),
        _ => String::new(),
    };
    Label { kind: discriminant(node), detail, children: children(node).len() }
}

pub fn children(node: &Node) -> Vec<NodeId> {
    let mut all = Vec::new();
    node.each_child(|child| all.push(child));
    all
}
