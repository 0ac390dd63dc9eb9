//! Recognizes the places where code looks at a function or a module without being able to call it.

use lacuna_ir::{Mark, Node, NodeId, Origin, UnaryOp};

use super::Linker;
use crate::resolve::{Callee, Ty};

impl Linker<'_, '_> {
    /// Whether a value is only compared, asked for its type or its keys, or asserted to exist.
    pub(super) fn is_only_examined(&self, node: NodeId) -> bool {
        let code = self.code;
        let Some(parent) = code.parent(node).filter(|_| self.resolver.semantics(self.file).typing.erased) else {
            return false;
        };
        match code[parent] {
            Node::Unary { op, .. } => matches!(op, UnaryOp::TypeOf | UnaryOp::Not),
            Node::Binary { op, .. } => op.is_equality() || code.has_mark(parent, Mark::KeyTest),
            Node::Cast { .. } => self.is_only_examined(parent),
            // Reading a module's export runs no getter, as reading an object's member may.
            Node::Index { object, .. } if object == node => {
                matches!(self.resolver.ty(self.file.at(node)), Ty::Module(_)) && self.is_only_examined(parent)
            }
            Node::Each { .. } => code.vars.iter().any(|var| var.origin == Origin::Key(node)),
            Node::Call { callee, .. } if callee != node => {
                let Callee::Library(path) = self.resolver.callee(self.file.at(parent)) else { return false };
                let steps = code.ancestors(parent).map_while(|outer| match code[outer] {
                    Node::Member { name, .. } => Some(name),
                    _ => None,
                });
                (self.runtime.only_examines)(&path, &steps.last().unwrap_or_default())
            }
            _ => false,
        }
    }
}
