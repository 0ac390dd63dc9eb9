//! Reads environment variables that are properties of a global object. In a scenario each is an input, which the test
//! sets or removes.

use lacuna_ir::{Node, NodeKey, Sym};
use lacuna_language::library::Field;
use lacuna_semantic::resolve::Symbol;

use super::{Data, Flow, PathExecutor};

impl PathExecutor<'_> {
    /// The name of the environment variable that `node` reads.
    pub(super) fn environment_variable(&self, node: NodeKey) -> Option<Sym> {
        let (environment, _) = self.behaviour.collaborators.environment?;
        let Node::Member { object, name } = *self.node(node) else { return None };
        matches!(self.resolver.symbol(node.to(object)), Some(Symbol::Library(path)) if path == environment)
            .then_some(name)
    }

    pub(super) fn read_environment(&mut self, node: NodeKey, name: Sym) -> Flow {
        if !self.is_scenario() || !self.in_subject || self.has_typed_environment() {
            return Ok(self.may_fail(node));
        }
        let value = self.request_string(Sym::default(), Field::Environment, &name)?;
        Ok(if value.data.text() == Some("") { Data::Undefined.from(value.source) } else { value })
    }

    /// Whether the project declares which values its variables may have, so that others would not compile.
    fn has_typed_environment(&self) -> bool {
        let Some((_, ty)) = self.behaviour.collaborators.environment else { return false };
        let program = self.resolver.program;
        program.file_ids().map(|file| program.code(file)).any(|code| code.type_ids().any(|id| code[id].name == ty))
    }
}
