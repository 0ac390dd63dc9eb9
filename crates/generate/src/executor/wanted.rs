//! Infers the type of a call from where its result goes, for a method whose declaration is not in the workspace.
//!
//! ```text
//! (Owner) query.getSingleResult()    Owner
//! pet.setName(dto.getName())         String
//! ```

use lacuna_ir::{Node, NodeId, NodeKey, Origin, PrimitiveKind};
use lacuna_language::behaviour::Sample;
use lacuna_semantic::resolve::{Callee, Symbol, Ty, simple_name};

use super::PathExecutor;

impl PathExecutor<'_> {
    /// The declared type of the variable, parameter, result or cast that takes the value of `node`.
    pub(super) fn wanted_type(&self, node: NodeKey) -> Option<Ty> {
        let resolver = self.resolver;
        let code = resolver.code(node.file);
        let parent = code.parent(node.id)?;
        let ty = match &code[parent] {
            Node::Cast { ty, .. } => resolver.written(resolver.scope_of(node), ty),
            Node::Return(_) => {
                let function = node.to(code.owner(node.id));
                resolver[function].returns.as_ref().map(|_| resolver.result(function))?
            }
            Node::Let { vars, .. } => {
                let var =
                    vars.iter().find(|&&var| code[var].origin == Origin::Value(node.id) && code[var].ty.is_some())?;
                resolver.var_ty(node.to(*var))
            }
            Node::Assign { target, op: None, value } if *value == node.id => resolver.ty(node.to(*target)),
            Node::Call { args, .. } | Node::New { args, .. } => {
                let position = args.iter().position(|&arg| arg == node.id)?;
                let (Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. }) =
                    resolver.callee(node.to(parent))
                else {
                    return None;
                };
                let &[function] = &candidates[..] else { return None };
                resolver.var_ty(function.to(*resolver[function].params.get(position)?))
            }
            _ => return None,
        };
        Some(ty)
    }

    /// The wanted type, if a value of any other type could not go there. A `long` may be an `int` that is widened, and a
    /// `Collection` may be a set, so a stub with such a value might not compile.
    pub(super) fn implied_type(&self, node: NodeKey) -> Option<Ty> {
        let is_exact = |ty: &Ty| match ty {
            Ty::Primitive(primitive) => match primitive.kind {
                PrimitiveKind::Text | PrimitiveKind::Bool => true,
                PrimitiveKind::Any | PrimitiveKind::Void => false,
                _ => self.behaviour.boxed_primitives && primitive.name.starts_with(char::is_uppercase),
            },
            Ty::Instance(..) => true,
            Ty::Foreign(path, _) => {
                matches!((self.behaviour.sample)(path), Some(Sample::Parsed(..) | Sample::Decimal))
                    || simple_name(*path) == "List"
                    || (self.behaviour.collaborators.is_generated_model)(
                        path,
                        &self.resolver.program.profile(node.file),
                    )
            }
            _ => false,
        };
        let is_mocked = |ty: &Ty| matches!(ty, Ty::Foreign(path, _) if (self.behaviour.collaborators.is_mocked)(path));
        let narrowed = || self.narrowed_type(node).filter(|ty| is_exact(ty) || is_mocked(ty));
        self.wanted_type(node).filter(is_exact).or_else(narrowed).filter(|_| self.semantics.overloads)
    }

    /// The type that the function casts the result of the call `node` to, or tests it for. It may do so on a variable
    /// that holds the result, or on another call of the same getter.
    fn narrowed_type(&self, node: NodeKey) -> Option<Ty> {
        let resolver = self.resolver;
        let code = resolver.code(node.file);
        let is_same_call = |other: NodeId| resolver.program.text(node.to(other)) == resolver.program.text(node);
        let is_result = |value: NodeId| match resolver.symbol(node.to(value)) {
            Some(Symbol::Var(var)) => var.file == node.file && resolver[var].origin == Origin::Value(node.id),
            _ => is_same_call(value),
        };
        code.descendants(code[code.owner(node.id)].body?).find_map(|other| match &code[other] {
            Node::Cast { value, ty } if is_result(*value) => Some(resolver.written(resolver.scope_of(node), ty)),
            Node::Is { value, class } if is_result(*value) => Some(resolver.named_ty(node.to(*class))),
            _ => None,
        })
    }
}
