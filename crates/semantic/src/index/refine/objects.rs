//! Finds the tests that may hold an instance of a type.

use std::rc::Rc;

use lacuna_ir::{Binding, FuncId, FuncKey, Modifiers, Node, NodeId, Parent, Role, TypeKey, TypeKind};
use rustc_hash::FxHashSet;

use super::{MAX_SEARCHED, RefinedReach};
use crate::index::graph::Vertex;
use crate::resolve::Symbol;

/// The code that creates instances of a type.
pub enum Makers {
    /// Any test may get one: a container or a global holds it, or its makers are too many to list.
    Anyone,
    /// Only these tests, hooks and files' top-level functions create one.
    Roots(Vec<FuncKey>),
}

impl RefinedReach<'_> {
    /// The type of which a step needs an instance, if the step is a dynamic dispatch and not every test may have one.
    pub(super) fn needed_object(&self, from: Vertex, to: Vertex) -> Option<TypeKey> {
        let (Vertex::Dispatch { .. } | Vertex::Member(..), Vertex::Function(method)) = (from, to) else { return None };
        let owner =
            self.resolver.owner(method).filter(|_| !self.resolver[method].modifiers.contains(Modifiers::STATIC))?;
        // A lambda may implement an interface, and so have its default methods.
        (self.resolver[owner].kind != TypeKind::Interface && matches!(*self.makers(owner), Makers::Roots(_)))
            .then_some(owner)
    }

    /// Whether a test or a hook may hold an instance of a type or of a subtype.
    pub(super) fn may_have(&self, root: FuncKey, ty: TypeKey) -> bool {
        let Makers::Roots(makers) = &*self.makers(ty) else { return true };
        let is_apart = |&maker: &FuncKey| match maker.file == root.file {
            true => maker != root && self.keeps_to_itself(maker) && self.is_leaf_test(root),
            false => !self.serves_other_files(maker) && !self.serves_other_files(root),
        };
        !makers.iter().all(is_apart)
    }

    fn makers(&self, ty: TypeKey) -> Rc<Makers> {
        self.makers.borrow_mut().entry(ty).or_insert_with(|| Rc::new(self.find_makers(ty))).clone()
    }

    fn find_makers(&self, ty: TypeKey) -> Makers {
        let mut pending: Vec<_> = self.index.subtypes(ty).iter().map(|&it| (Vertex::Made(it), None)).collect();
        let mut seen = FxHashSet::default();
        let mut roots = Vec::new();
        while let Some((to, next)) = pending.pop() {
            if seen.contains(&to) || next.is_some_and(|next| self.dead_call(to, next).is_some()) {
                continue;
            }
            seen.insert(to);
            let callers = self.index.predecessors(to);
            let lives_on = match to {
                Vertex::Built(_) | Vertex::Used(_) | Vertex::Value(_) => true,
                Vertex::Function(function) => function.id == FuncId::TOP_LEVEL && self.as_root(to).is_none(),
                _ => false,
            };
            if lives_on || seen.len() + callers.len() > MAX_SEARCHED {
                return Makers::Anyone;
            }
            roots.extend(self.as_root(to));
            pending.extend(callers.iter().map(|&from| (from, Some(to))));
        }
        Makers::Roots(roots)
    }

    fn is_leaf_test(&self, root: FuncKey) -> bool {
        self.index.suite(root.file).test(root.id).is_some_and(|test| !test.is_group)
    }

    /// Whether a root is a test that leaves no object for the next test: it assigns only to its own variables, and passes
    /// nothing to an object that outlives it.
    fn keeps_to_itself(&self, root: FuncKey) -> bool {
        let code = self.resolver.code(root.file);
        let is_local = |target: NodeId| {
            matches!(code[target], Node::Name { binding: Some(Binding::Var(var)), .. }
                if code.scopes(code[var].parent).any(|scope| scope == Parent::Function(root.id)))
        };
        let outlives = |object: NodeId| match self.resolver.symbol(root.to(object)) {
            Some(Symbol::Var(var)) if self.resolver[var].parent.as_type().is_some() => {
                self.resolver[var].modifiers.contains(Modifiers::STATIC)
            }
            Some(Symbol::Var(var)) => !is_local(object) && self.resolver.fixed_value(var).is_some(),
            _ => false,
        };
        let shares = |node: NodeId| match code[node] {
            Node::Assign { target, .. } => !is_local(target),
            _ => code.receiver(node).is_some_and(outlives) && !code.arguments(node).is_empty(),
        };
        self.is_leaf_test(root) && !code[root.id].body.is_some_and(|body| code.deep_descendants(body).any(shares))
    }

    /// Whether a root may run together with the tests of another file: it is in a helper or in a class with test code
    /// above or below it, or it is set-up code in a language whose test files share a package's state.
    fn serves_other_files(&self, root: FuncKey) -> bool {
        let program = self.resolver.program;
        let shares_package =
            program.package_of(root.file).is_some() && !self.resolver.semantics(root.file).dotted_packages;
        let is_test_elsewhere = |ty: &TypeKey| ty.file != root.file && program.role(ty.file).is_test_code();
        let links = self.index.links_of(root.file);
        let has_relatives = program
            .code(root.file)
            .type_ids()
            .zip(&links.types)
            .any(|(ty, own)| own.ancestors.iter().chain(self.index.subtypes(root.to(ty))).any(is_test_elsewhere));
        let is_method = self.resolver.owner(root).is_some();
        program.role(root.file) != Role::Test
            || links.suite.tests.is_empty()
            || !program.code(root.file).exports.is_empty() && program.package_of(root.file).is_none()
            || has_relatives
            || (shares_package && (is_method || links.suite.test(root.id).is_none()))
    }
}
