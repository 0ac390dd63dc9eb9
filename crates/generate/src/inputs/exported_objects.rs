//! Finds the exported variable through which a test calls a method that it cannot reach otherwise.
//!
//! ```text
//! class Orders { list() {…} }    export const orders = new Orders()      orders.list()
//! export const orders = { list() {…} }                                   orders.list()
//! ```

use lacuna_ir::{Binding, FuncKey, Modifiers, Node, NodeId, Origin, VarKey, Visibility};
use lacuna_semantic::resolve::Callee;

use crate::names::Names;

/// The exported variable that holds the only object with this method which a test can get.
pub fn holder_of(names: Names, method: FuncKey) -> Option<VarKey> {
    let resolver = names.resolver;
    if !names.semantics().typing.erased || names.function(method).is_ok() {
        return None;
    }
    let code = resolver.code(method.file);
    let declared = &resolver[method];
    let has_method = |value: NodeId| match (resolver.owner(method), resolver.callee(method.to(value))) {
        (Some(class), Callee::Construct { ty, .. }) => {
            ty == class && declared.visibility == Visibility::Public && !declared.modifiers.contains(Modifiers::STATIC)
        }
        (None, _) => {
            let literal = code.site(method.id).and_then(|site| code.parent(code.parent(site)?));
            let mut nodes = declared.body.into_iter().flat_map(|body| code.deep_descendants(body));
            literal == Some(value)
                && matches!(code[value], Node::Composite { .. })
                && !nodes.any(|node| code[node] == Node::This)
        }
        _ => false,
    };
    code.globals.iter().find_map(|global| {
        let Binding::Var(var) = global.1 else { return None };
        let Origin::Value(value) = code[var].origin else { return None };
        // A declared type may give the method other parameters than it is written with.
        let is_holder = code[var].ty.is_none() && has_method(value) && names.variable(method.to(var)).is_ok();
        is_holder.then_some(method.to(var))
    })
}
