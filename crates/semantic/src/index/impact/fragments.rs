//! Calls that a framework forwards from an interface that it implements, as Spring Data does to repository fragments.

use lacuna_ir::{TypeKey, TypeKind};

use super::Impact;
use crate::index::graph::Vertex;

impl Impact<'_> {
    /// The fragment methods that the call `from` on a repository may run. A fragment is a class with hand-written
    /// methods for a repository that the framework implements. It is not a subtype of the repository: it implements the
    /// interface that declares the method, or is named after the repository.
    pub(super) fn steps_into_fragments(&self, from: Vertex) -> Vec<Vertex> {
        let Vertex::Dispatch { receiver, method } = from else { return Vec::new() };
        let program = self.program;
        let links = |ty: TypeKey| &self.index.links[ty.file.index()].types[ty.id.index()];
        let is_interface = |ty: &TypeKey| program[*ty].kind == TypeKind::Interface;
        if program.language(receiver.file).semantics.structural || !is_interface(&receiver) {
            return Vec::new();
        }
        let has_no_class = || self.index.directory.subtypes.list(receiver).iter().all(is_interface);
        if !links(receiver).has_foreign_base && !has_no_class() {
            return Vec::new();
        }
        let name = program[method].name;
        let declarer = program[method].parent.as_type().map(|id| method.to(id));
        let is_fragment = |&&ty: &&TypeKey| {
            let ancestors = &links(ty).ancestors;
            let is_related = declarer.is_some_and(|declarer| ancestors.contains(&declarer))
                || program[ty].name.starts_with(program[receiver].name.as_str());
            is_related && !is_interface(&ty) && !ancestors.contains(&receiver)
        };
        let fragments = self.index.directory.holders.list(name).iter().filter(is_fragment);
        let steps = |&ty: &TypeKey| links(ty).methods_named(name).map(Vertex::Function).chain([Vertex::Built(ty)]);
        fragments.flat_map(steps).collect()
    }
}
