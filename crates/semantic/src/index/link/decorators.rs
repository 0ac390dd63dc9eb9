//! Edges for decorators that are given a function or a class when it is defined, and may keep it.

use lacuna_ir::{FuncId, FuncKey, Node, NodeId, NodeKey, Parent, TypeKind};

use super::Linker;
use crate::index::graph::Vertex;
use crate::resolve::{Symbol, Ty, simple_name};

impl Linker<'_, '_> {
    /// Links a function that its decorators register: as a route's handler, or with a framework that may call it.
    pub(super) fn link_decorated(&mut self, site: NodeId, function: FuncId) {
        let declaration = &self.code[function];
        let routes =
            declaration.annotations.iter().filter(|&&it| self.link_route_decorator(it, site, function)).count();
        // A framework builds a handler's arguments from the request, going by their types.
        for &param in declaration.params.iter().filter(|_| routes > 0) {
            self.provide(self.function(function), &self.resolver.var_ty(self.file.at(param)));
        }
        if routes == 0
            && self.is_managed(self.file, &declaration.annotations)
            && !self.is_called_by_runner(self.file.at(function))
            && !self.detached.contains(&function)
        {
            self.add(self.owner(site), self.function(function));
        }
    }

    /// Links what the aliases among the types of a function's parameters carry, such as a dependency to inject.
    pub(super) fn link_annotated_aliases(&mut self, function: FuncId) {
        for &param in &self.code[function].params {
            if let Some(lacuna_ir::TypeRef::Named { path, .. }) = &self.code[param].ty
                && let Some(Symbol::Type(alias)) =
                    self.resolver.path(self.file.at(Parent::Function(function)), path, crate::resolve::Space::Type)
                && self.resolver[alias].kind == TypeKind::Alias
            {
                for &initializer in &self.resolver[alias].functions {
                    self.add(self.function(function), Vertex::Function(alias.to(initializer)));
                }
            }
        }
    }

    /// Whether an annotation is a decorator of the workspace that only wraps its function in another.
    pub(super) fn only_wraps(&self, annotation: NodeKey) -> bool {
        let Node::Annotation { target, .. } = self.resolver[annotation] else { return false };
        let Ty::Function(decorator) = self.resolver.ty(annotation.to(target)) else { return false };
        if !self.resolver.semantics(annotation.file).calls.decorates_functions {
            return false;
        }
        // A decorator with arguments returns the function that does the wrapping.
        let code = self.resolver.body(decorator);
        let inside = code[decorator.id].body.into_iter().flat_map(|body| code.descendants(body));
        let inner = inside.filter_map(|node| if let Node::Function(id) = code[node] { Some(id) } else { None });
        inner.chain([decorator.id]).any(|function| self.wraps_its_argument(decorator.to(function)))
    }

    /// Whether a function's first parameter is called in a nested function, and is kept nowhere else.
    fn wraps_its_argument(&self, function: FuncKey) -> bool {
        let code = self.resolver.code(function.file);
        let Some(&wrapped) = code[function.id].params.first() else { return false };
        let is_nested = |used: NodeId| code.owner(used) != function.id;
        let is_only_read = |used: NodeId| match code.parent(used).map(|parent| (parent, &code[parent])) {
            Some((parent, Node::Member { .. })) => code.assignment_to(parent).is_none(),
            Some((_, &(Node::Annotation { target: callee, .. } | Node::Call { callee, .. }))) if callee != used => {
                matches!(self.resolver.symbol(function.to(callee)), Some(Symbol::Library(path))
                    if (self.runtime.is_inert)(simple_name(path)) || path.starts_with("inspect."))
            }
            _ => false,
        };
        code.uses(wrapped).any(|used| is_nested(used) && code.is_callee(used))
            && code.uses(wrapped).all(|used| is_nested(used) || is_only_read(used))
    }
}
