//! Edges for the implicit calls of a language with extension functions, properties and operator functions.

use lacuna_ir::{FunctionKind, Modifiers, Node, NodeId, Sym, TypeKey, TypeRef, sym};
use lacuna_language::accessor_name;

use super::{Linker, ends_with_any};
use crate::index::graph::Vertex;
use crate::resolve::{Callee, Symbol, Ty, simple_name};

impl Linker<'_, '_> {
    pub(super) fn link_implied_calls(&mut self, node: NodeId) {
        let Some(extensions) = self.resolver.semantics(self.file).extensions else { return };
        match self.code[node] {
            Node::Member { object, name } => self.link_member_use(node, object, name),
            Node::MethodReference { object, name } => {
                self.link_member_use(node, object, name);
                self.link_bare_name(node, name);
            }
            Node::Name { name, binding: None } => self.link_bare_name(node, name),
            Node::Instantiate { ref args, .. } => self.link_type_arguments(node, args),
            _ => {}
        }
        let names = (extensions.operators)(&self.code[node]);
        if let Some(operand) = self.operand(node).filter(|_| !names.is_empty()) {
            let ty = self.resolver.ty(self.file.at(operand)).core();
            names.iter().for_each(|&name| self.link_operator(node, &ty, sym(name)));
        }
    }

    /// The value on which the operator function of a node is called.
    fn operand(&self, node: NodeId) -> Option<NodeId> {
        let Some(callee) = self.code.callee(node) else {
            let mut first = None;
            self.code[node].each_child(|child| first = first.or(Some(child)));
            return first;
        };
        match self.resolver.symbol(self.file.at(callee)) {
            Some(Symbol::Function(function)) if self.resolver[function].kind == FunctionKind::Named => None,
            None | Some(Symbol::Library(_)) if self.code[callee].last_name().is_some() => None,
            _ => Some(callee),
        }
    }

    fn link_operator(&mut self, node: NodeId, operand: &Ty, name: Sym) {
        let from = self.owner(node);
        let at = self.file.at(node);
        let members = self.link_members(from, operand, name, true);
        for extension in self.resolver.extensions(at, operand, name) {
            self.invoke(from, extension, None, None);
        }
        let is_open = match operand {
            Ty::Instance(..) => !members,
            Ty::Unknown | Ty::Library(_) | Ty::Union(_) => true,
            _ => false,
        };
        if is_open {
            self.add(from, Vertex::Member(self.language, name, None));
        }
    }

    /// Links all methods of this name on a receiver, with unknown arguments, and returns whether there are any. With
    /// `dispatches`, their overrides may run too.
    fn link_members(&mut self, from: Vertex, receiver: &Ty, name: Sym, dispatches: bool) -> bool {
        let (Ty::Instance(ty, _) | Ty::Class(ty)) = *receiver else { return false };
        let members = self.resolver.members_named(ty, name);
        members.iter().for_each(|&member| self.invoke(from, member, dispatches.then_some(ty), None));
        !members.is_empty()
    }

    /// Whether a node is the callee of a call that resolves to workspace functions.
    fn is_resolved_callee(&self, node: NodeId) -> bool {
        let call = self.code.ancestors(node).take(2).find(|&call| self.code.callee(call) == Some(node));
        call.is_some_and(|call| matches!(self.resolver.callee(self.file.at(call)), Callee::Functions { .. }))
    }

    fn link_member_use(&mut self, node: NodeId, object: NodeId, name: Sym) {
        let receiver = self.resolver.ty(self.file.at(object)).core();
        let is_call = self.code.is_callee(node);
        if !is_call || matches!(self.resolver.symbol(self.file.at(node)), Some(Symbol::Var(_))) {
            self.link_property(node, &receiver, name, self.code[object] != Node::Super);
        }
        let is_declared = matches!(self.resolver.symbol(self.file.at(node)), Some(Symbol::Var(_) | Symbol::Type(_)));
        let is_resolved = is_call && self.is_resolved_callee(node);
        if !is_call && is_declared {
            return;
        }
        for extension in self.resolver.extensions(self.file.at(node), &receiver, name) {
            if (self.resolver[extension].kind == FunctionKind::Named) == is_call && !is_resolved || !is_call {
                self.invoke(self.owner(node), extension, None, None);
            }
        }
        // An extension may be a member of a receiver that is not known.
        if !is_declared
            && self.has_unknown_receiver(node)
            && !matches!(self.resolver.symbol(self.file.at(node)), Some(Symbol::Function(_)))
        {
            self.add(self.owner(node), Vertex::Extension(name));
        }
    }

    /// Links a property's accessors, and the Java-style getter or setter that the property may stand for. With
    /// `dispatches`, their overrides may run too.
    fn link_property(&mut self, node: NodeId, receiver: &Ty, name: Sym, dispatches: bool) {
        let from = self.owner(node);
        let kind = if self.code.assignment_to(node).is_some() { FunctionKind::Setter } else { FunctionKind::Getter };
        let is_open = match self.resolver.symbol(self.file.at(node)) {
            Some(Symbol::Var(var)) => self.resolver[var].modifiers.contains(Modifiers::ABSTRACT),
            Some(Symbol::Function(_) | Symbol::Type(_) | Symbol::Package(_)) => false,
            _ => matches!(receiver, Ty::Unknown | Ty::Library(_) | Ty::Union(_) | Ty::Instance(..) | Ty::Foreign(..)),
        };
        if let Ty::Instance(ty, _) | Ty::Class(ty) = *receiver {
            let members = self.resolver.members_named(ty, name).into_iter();
            for accessor in members.filter(|&it| self.resolver[it].kind != FunctionKind::Named).collect::<Vec<_>>() {
                if self.resolver[accessor].kind == FunctionKind::Getter || kind == FunctionKind::Setter {
                    self.invoke(from, accessor, dispatches.then_some(ty), None);
                }
            }
        } else if !is_open {
            return;
        }
        for kind in [FunctionKind::Getter, kind] {
            let name = accessor_name(name, kind);
            self.link_members(from, receiver, name, dispatches);
            if is_open {
                self.add(from, Vertex::Member(self.language, name, None));
            }
        }
    }

    fn has_unknown_receiver(&self, node: NodeId) -> bool {
        let receivers = self.resolver.receivers(self.resolver.scope_of(self.file.at(node)));
        receivers.iter().any(|receiver| matches!(receiver, Ty::Unknown | Ty::Union(_)))
    }

    fn link_bare_name(&mut self, node: NodeId, name: Sym) {
        let resolver = self.resolver;
        let file = self.file;
        let from = self.owner(node);
        let at = file.at(node);
        let symbol = resolver.symbol(at);
        let is_call = self.code.is_callee(node);
        let is_provided =
            || resolver.import_of(file, name).is_some() || (resolver.semantics(file).builtin)(&name).is_some();
        if !is_call && !matches!(symbol, Some(Symbol::Type(_) | Symbol::Package(_))) {
            for receiver in self.resolver.receivers(self.resolver.scope_of(at)).iter() {
                self.link_property(node, receiver, name, true);
            }
        }
        // A factory function may be named like its class, and an accessor is never the callee.
        let is_resolved = is_call && self.is_resolved_callee(node);
        for function in self.resolver.namesakes(at, name) {
            let is_method = self.resolver[function].kind == FunctionKind::Named;
            let may_run = if is_method {
                is_call && !is_resolved
            } else {
                self.resolver.owner(function).is_none() || self.resolver.is_extension(function)
            };
            if may_run {
                self.invoke(from, function, None, None);
            }
        }
        let is_unresolved = matches!(symbol, None | Some(Symbol::Library(_))) && !is_provided();
        if name.starts_with(char::is_lowercase) && (is_unresolved || self.has_unknown_receiver(node)) {
            self.add(from, Vertex::Member(self.language, name, None));
        }
    }

    /// Links the type arguments of a call. A function with a reified type parameter may instantiate its argument.
    fn link_type_arguments(&mut self, node: NodeId, args: &[TypeRef]) {
        let Some(call) = self.code.parent(node).map(|call| self.file.at(call)) else { return };
        let may_create = match self.resolver.callee(call) {
            Callee::Library(path) => {
                (self.runtime.inspects_arguments)(&path)
                    && !(self.runtime.only_names_class)(simple_name(path))
                    && !ends_with_any(path, self.runtime.mocks.makers)
            }
            Callee::Functions { candidates, .. } => {
                candidates.iter().any(|&it| self.resolver[it].modifiers.contains(Modifiers::REIFIED))
            }
            Callee::Unknown => true,
            _ => false,
        };
        for arg in args.iter().filter(|_| may_create) {
            self.provide(self.owner(node), &self.resolver.written(self.resolver.scope_of(call), arg).core());
        }
    }

    /// Links what a type implies: a singleton's instance, its delegates, and its counterparts for other platforms.
    pub(super) fn link_implied_instances(&mut self, ty: TypeKey) {
        if self.resolver.semantics(self.file).extensions.is_none() {
            return;
        }
        if self.resolver[ty].modifiers.contains(Modifiers::SINGLETON) {
            self.add(Vertex::Used(ty), Vertex::Made(ty));
        }
        let delegates =
            self.code[ty.id].fields.iter().filter(|&&id| self.code[id].modifiers.contains(Modifiers::EMBEDDED));
        for interface in delegates.filter_map(|&id| self.resolver.var_ty(ty.to(id)).declaration()).collect::<Vec<_>>() {
            for method in
                self.resolver.ancestors(interface).flat_map(|it| self.resolver.methods(it).to_vec()).collect::<Vec<_>>()
            {
                self.invoke(Vertex::Made(ty), method, Some(interface), None);
            }
        }
        for twin in self.resolver.platform_counterparts(ty) {
            self.add(Vertex::Made(ty), Vertex::Made(twin));
            self.add(Vertex::Used(ty), Vertex::Used(twin));
            for &own in self.code[ty.id].functions.iter().filter(|&&id| !self.code[id].name.is_empty()) {
                let others = self.resolver.methods(twin);
                for &other in others.iter().filter(|&&other| self.resolver.program[other].name == self.code[own].name) {
                    self.add(self.function(own), Vertex::Function(other));
                }
            }
        }
    }
}
