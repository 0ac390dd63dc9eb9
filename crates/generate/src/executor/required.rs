//! Evaluates the variables that hold what `require` has loaded, as if they were imports.

use lacuna_ir::{Node, NodeKey, Origin, Step, VarKey};
use lacuna_language::library::Family;
use lacuna_semantic::resolve::{Space, Symbol};

use super::{Data, Frame, PathExecutor, Value};

impl PathExecutor<'_> {
    /// The module or the export that a variable is bound to.
    pub(super) fn required(&self, var: VarKey) -> Option<Symbol> {
        let declared = &self.resolver[var];
        let Origin::Value(value) = declared.origin else { return None };
        let Node::Load { specifier, deferred: false } = *self.node(var.to(value)) else { return None };
        let module = self.resolver.module(var.file, specifier)?;
        match declared.path[..] {
            [] => Some(module),
            [Step::Field(name)] => self.resolver.member(&self.resolver.symbol_ty(module), name, Space::Value),
            _ => None,
        }
    }

    /// Whether a name stands for a module, a class or something of a library that was loaded with `require`.
    pub(super) fn is_required_statically(&self, name: NodeKey) -> bool {
        matches!(self.resolver.symbol(name), Some(Symbol::Var(var))
            if matches!(self.required(var), Some(Symbol::Module(_) | Symbol::Library(_) | Symbol::Type(_))))
    }

    pub(super) fn required_value(&mut self, export: Symbol) -> Value {
        match export {
            Symbol::Var(var) => self.global(var),
            Symbol::Value(node) if let Some(Symbol::Var(var)) = self.resolver.symbol(node) => self.global(var),
            Symbol::Function(function) => Data::Closure(function, Some(Frame::default().into())).computed(),
            Symbol::Value(_) => Value::default(),
            _ => Data::Opaque(Family::Other).computed(),
        }
    }
}
