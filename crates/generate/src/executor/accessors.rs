//! Reads and assigns the properties that are no plain fields, where types are erased.

use lacuna_ir::{FuncKey, FunctionKind, Modifiers, Node, NodeId, NodeKey, PrimitiveKind, Sym};

use super::{Data, Flow, PathExecutor, Source, Value};
use crate::inputs::{Addition, Choice, ERROR_CODES, Request};

impl PathExecutor<'_> {
    /// Reads a property that the plain error of a stub does not have by itself. One that tells errors apart is an input.
    /// `None` for any other value or property, and if the code may have set the property.
    pub(super) fn property_of_stub_error(&mut self, node: NodeKey, error: &Value, name: Sym) -> Option<Flow> {
        let (Data::Error { path, .. }, Source::Input(slot)) = (&error.data, error.source) else { return None };
        let code = self.resolver.code(node.file);
        let is_assigned = |node: NodeId| code[node].last_name() == Some(name) && code.assignment_to(node).is_some();
        let is_plain = self.observes_usage() && *path == self.behaviour.collaborators.general_error;
        if !is_plain
            || ["message", "name", "stack", "constructor"].contains(&name.as_str())
            || code.node_ids().any(is_assigned)
        {
            return None;
        }
        let is_thrown = self.trace.calls.iter().any(|call| call.answer.part(usize::MAX) == slot);
        if !is_thrown || !ERROR_CODES.contains(&name.as_str()) {
            return Some(Ok(Data::Undefined.constant()));
        }
        let anything = self.resolver.primitive(node.file, PrimitiveKind::Any);
        let request = Request::present(slot.addition(&Addition::Set(name)), name, &anything);
        Some(self.input(&Request { is_optional: true, usual: Some(Choice::Absent { is_null: false }), ..request }))
    }

    /// Whether a static method can be passed on as a plain function, because it does not use its class.
    pub(super) fn is_detachable(&self, method: FuncKey) -> bool {
        let (code, declared) = (self.resolver.code(method.file), &self.resolver[method]);
        let mut nodes = declared.body.into_iter().flat_map(|body| code.deep_descendants(body));
        self.observes_usage()
            && declared.kind == FunctionKind::Named
            && declared.modifiers.contains(Modifiers::STATIC)
            && !nodes.any(|node| code[node] == Node::This)
    }

    /// Assigns to the property that is named like `namesake`, which is an accessor or a static method.
    pub(super) fn set_through(&mut self, node: NodeKey, holder: &Value, namesake: FuncKey, value: Value) -> Flow<()> {
        let resolver = self.resolver;
        let name = resolver[namesake].name;
        if resolver[namesake].modifiers.contains(Modifiers::STATIC) {
            holder.data.object().inspect(|object| object.set(name, value));
            return Ok(());
        }
        let mut siblings = resolver.owner(namesake).into_iter().flat_map(|class| resolver.methods(class).to_vec());
        match siblings.find(|&it| resolver[it].name == name && resolver[it].kind == FunctionKind::Setter) {
            Some(setter) => drop(self.invoke(setter, Some(holder.clone()), None, vec![value])?),
            None => drop(self.may_fail(node)),
        }
        Ok(())
    }
}
