//! Edges for calls, and for the values that calls pass to libraries.

use lacuna_ir::{FuncKey, FunctionKind, Modifiers, Node, NodeId, Role, Shape, TypeKey, Visibility, sym};

use super::Linker;
use super::strings::PossibleStrings;
use crate::index::graph::{Edge, Vertex};
use crate::resolve::{Callee, Ty, alternatives, simple_name};

impl Linker<'_, '_> {
    pub(super) fn link_call(&mut self, node: NodeId) {
        let (from, call, args) = match &self.code[node] {
            Node::Call { args, .. } | Node::New { args, .. } => (self.owner(node), Some(node), &args[..]),
            _ => (self.user_of(node), None, &[][..]),
        };
        self.link_router_call(node);
        match self.resolver.callee(self.file.at(node)) {
            Callee::Functions { .. } if self.is_call_on_mock(node) => {}
            Callee::Functions { candidates, receiver } => {
                for function in candidates {
                    self.invoke(from, function, receiver, call);
                    self.link_arguments(from, function, args);
                }
            }
            Callee::Construct { ty, constructors } => {
                self.constructs.push(ty);
                self.edges.push(Edge { from, to: Vertex::Made(ty), call });
                for constructor in constructors {
                    self.invoke(from, constructor, None, call);
                }
            }
            Callee::Convert(ty) => self.make_zero(from, &ty),
            Callee::Library(path) => {
                if self.has_zero_values() && !self.is_only_checked(node) {
                    self.make_zero(from, &self.resolver.ty(self.file.at(node)).core());
                }
                if alternatives(path).iter().any(|path| (self.runtime.inspects_arguments)(path)) {
                    args.iter().for_each(|&arg| self.inspect(from, arg));
                }
                self.link_reflection(from, simple_name(path), args);
                self.link_loader(from, simple_name(path), args);
                self.link_reference_by_name(from, node);
            }
            Callee::Unknown => {
                if let Node::Call { callee, .. } = self.code[node] {
                    self.link_reflection(from, &self.code[callee].last_name().unwrap_or_default(), args);
                }
                self.link_reference_by_name(from, node);
                if let Node::Call { callee, .. } = self.code[node]
                    && let Node::Member { name, .. } = self.code[callee]
                    && self.resolver.symbol(self.file.at(callee)).is_some()
                    && self.is_on_union(callee)
                {
                    self.add(from, Vertex::Member(self.language, name, None));
                }
            }
        }
    }

    /// Links what the library function named `function` finds by name through reflection, or creates by type as a
    /// decoder does.
    fn link_reflection(&mut self, from: Vertex, function: &str, args: &[NodeId]) {
        for arg in args.iter().map(|&arg| self.file.at(arg)).collect::<Vec<_>>() {
            if self.runtime.reflects_by_name.contains(&function) {
                for text in (PossibleStrings { resolver: self.resolver, arguments: &[] }).of(arg) {
                    let name = text.rsplit(['.', '$']).next().unwrap_or_default();
                    self.add(from, Vertex::Mention(self.language, sym(name)));
                }
            } else if self.runtime.decoders.contains(&function) {
                let target = self.resolver.ty(arg).core();
                let filled = self.resolver.contents(self.file, &target).map_or(target, |contents| contents.1);
                filled.declaration().into_iter().for_each(|ty| self.add(from, Vertex::Built(ty)));
            }
        }
    }

    fn is_on_union(&self, member: NodeId) -> bool {
        matches!(self.code[member], Node::Member { object, .. }
            if matches!(self.resolver.ty(self.file.at(object)).core(), Ty::Union(_)))
    }

    /// Links a method reference by name. A call gets this edge from its `Member` node, which a reference lacks.
    fn link_reference_by_name(&mut self, from: Vertex, node: NodeId) {
        if let Node::MethodReference { name, .. } = self.code[node] {
            self.add(from, Vertex::Member(self.language, name, None));
        }
    }

    /// Adds the edge for a call of `function`, or of its override in a value of type `receiver`. Without a receiver
    /// type, exactly `function` runs. `call` is the node that holds the arguments, if there is one.
    pub(super) fn invoke(&mut self, from: Vertex, function: FuncKey, receiver: Option<TypeKey>, call: Option<NodeId>) {
        if function.file == self.file
            && self.detached.contains(&function.id)
            && self.code[function.id].parent.as_type().is_none()
        {
            return;
        }
        let declaration = &self.resolver[function];
        let is_bound = declaration.modifiers.contains(Modifiers::STATIC)
            || declaration.kind == FunctionKind::Constructor
            || (declaration.body.is_some() && !self.resolver.semantics(function.file).overriding)
            || (declaration.visibility == Visibility::Private && self.resolver.semantics(function.file).overloads);
        // Without overriding, an embedded interface is a field of the struct, and the call goes to that field.
        let owner = self.resolver.owner(function);
        let receiver = match (self.resolver.semantics(function.file).overriding, owner) {
            // In a language with extensions, `function` may be a member of an implicit receiver instead of `receiver`,
            // or of no type at all.
            (true, _) if self.resolver.semantics(self.file).extensions.is_none() => receiver,
            (true, Some(owner)) if receiver.is_some_and(|receiver| self.resolver.inherits(receiver, owner)) => receiver,
            (true, _) if receiver.is_none() && !declaration.modifiers.contains(Modifiers::EXTENSION) => None,
            _ => owner,
        };
        if let Some(object) = owner.filter(|&owner| self.resolver[owner].modifiers.contains(Modifiers::SINGLETON)) {
            self.add(from, Vertex::Used(object));
        }
        let to = match receiver.filter(|_| !is_bound) {
            Some(receiver) => Vertex::Dispatch { receiver, method: function },
            None => Vertex::Function(function),
        };
        self.edges.push(Edge { from, to, call });
    }

    /// Links the arguments that are passed as a library's interface, whose methods the library may then call.
    fn link_arguments(&mut self, from: Vertex, function: FuncKey, args: &[NodeId]) {
        if !self.runtime.inspects_interface_values {
            return;
        }
        let is_generated = self.resolver.program.role(function.file) == Role::Background;
        for (&param, &arg) in self.resolver[function].params.iter().zip(args) {
            if is_generated || self.is_inspecting_type(&self.resolver.var_ty(function.to(param))) {
                self.inspect(from, arg);
            }
        }
    }

    pub(super) fn link_returned(&mut self, node: NodeId, value: NodeId) {
        // A container manages the object that a factory method returns, whatever return type is declared.
        let function = self.code.owner(node);
        if self.runtime.injects_by_type
            && self.is_managed(self.file, &self.code[function].annotations)
            && !self.is_called_by_runner(self.file.at(function))
        {
            self.provide(self.owner(node), &self.resolver.ty(self.file.at(value)));
        }
        if !self.runtime.inspects_interface_values {
            return;
        }
        let (declared, values) = match (self.resolver.result(self.file.at(self.code.owner(node))), &self.code[value]) {
            (Ty::Tuple(declared), Node::Tuple(values)) => (declared.to_vec(), values.to_vec()),
            (declared, _) => (vec![declared], vec![value]),
        };
        for (declared, value) in declared.iter().zip(values) {
            if self.is_inspecting_type(declared) {
                self.inspect(self.owner(node), value);
            }
        }
    }

    pub(super) fn is_inspecting_type(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Foreign(path, _) => (self.runtime.inspects_arguments)(path),
            Ty::List(inner) | Ty::Pointer(inner) | Ty::Map(_, inner) => self.is_inspecting_type(inner),
            _ => false,
        }
    }

    /// Records that a library may call the methods of a value, or of the items of a literal.
    pub(super) fn inspect(&mut self, from: Vertex, node: NodeId) {
        match &self.code[node] {
            Node::Literal(_) | Node::Function(_) => {}
            Node::Entry { value: inner, .. } | Node::Spread(inner) => self.inspect(from, *inner),
            Node::Composite { shape: Shape::List | Shape::Record, items, .. } => {
                items.iter().for_each(|&item| self.inspect(from, item));
            }
            _ => {
                let ty = self.resolver.ty(self.file.at(node)).core();
                if let (Ty::Class(class), true) = (&ty, self.resolver.semantics(self.file).objects.classes_are_values) {
                    self.add(from, Vertex::Inspected(*class));
                }
                let held = self.resolver.contents(self.file, &ty).map(|contents| contents.1);
                for ty in ty.members().iter().chain(&held).filter_map(Ty::declaration) {
                    self.add(from, Vertex::Inspected(ty));
                }
            }
        }
    }
}
