//! Assigns to properties that share their name with a function of their class, where types are erased.

use lacuna_ir::{FuncKey, FunctionKind, Modifiers, NodeKey};

use super::{Flow, PathExecutor, Value};

impl PathExecutor<'_> {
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
