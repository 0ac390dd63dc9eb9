//! How instances come to be, and what runs because they exist.

use super::{Linker, ends_with_any};
use crate::index::graph::{TypeLinks, Vertex};
use crate::model::*;
use crate::resolve::{Callee, Symbol, Ty, same_signature, simple_name};

impl Linker<'_, '_> {
    pub(super) fn link_type(&mut self, id: TypeId) -> TypeLinks {
        let ty = self.file.at(id);
        let declaration = &self.code[id];
        if declaration.kind == TypeKind::Alias {
            return TypeLinks::default();
        }
        let ancestors: Vec<_> = self.resolver.ancestors(ty).collect();
        let methods = self.instance_methods(&ancestors);
        self.link_initializers(ty, &ancestors);
        self.link_implicit_calls(ty, &methods);
        self.link_creation_by_framework(ty, &ancestors);
        for &(_, method) in &methods {
            if (self.runtime.is_inspected)(&self.resolver[method]) {
                self.add(Vertex::Inspected(ty), Vertex::Dispatch { receiver: ty, method });
            }
        }
        let is_component =
            !self.runtime.container_annotations.is_empty() && self.is_managed(self.file, &declaration.annotations);
        let has_foreign_base = ancestors.len() < self.resolver.lineage(ty).len();
        TypeLinks { ancestors, methods, is_component, has_foreign_base }
    }

    fn instance_methods(&self, ancestors: &[TypeKey]) -> Vec<(Sym, FuncKey)> {
        let program = self.resolver.program;
        let mut methods: Vec<(Sym, FuncKey)> = Vec::new();
        for (distance, &ancestor) in ancestors.iter().enumerate() {
            let nearer = methods.len();
            for &method in self.resolver.methods(ancestor).iter() {
                let function = &self.resolver[method];
                let hides = |&(name, known): &(Sym, FuncKey)| {
                    // Of two interfaces, the order does not say which one's default wins.
                    let decides = program[known].body.is_some() && !self.is_interface_method(known);
                    name == function.name
                        && decides
                        && program[known].kind == function.kind
                        && same_signature(program, known, method)
                };
                let is_instance_method = !function.modifiers.contains(Modifiers::STATIC)
                    && !matches!(function.kind, FunctionKind::Constructor | FunctionKind::Initializer);
                if is_instance_method && (distance == 0 || !methods[..nearer].iter().any(hides)) {
                    methods.push((function.name, method));
                }
            }
        }
        methods.sort_unstable();
        methods
    }

    fn is_interface_method(&self, method: FuncKey) -> bool {
        self.resolver[method]
            .parent
            .as_type()
            .is_some_and(|ty| self.resolver[method.to(ty)].kind == TypeKind::Interface)
    }

    fn link_initializers(&mut self, ty: TypeKey, ancestors: &[TypeKey]) {
        let (made, used) = (Vertex::Made(ty), Vertex::Used(ty));
        self.add(made, used);
        for &ancestor in ancestors {
            for &function in self.resolver.methods(ancestor).iter() {
                let Function { kind, modifiers, .. } = self.resolver[function];
                if kind == FunctionKind::Initializer {
                    self.add(
                        if modifiers.contains(Modifiers::STATIC) { used } else { made },
                        Vertex::Function(function),
                    );
                }
            }
        }
        // A constructor that names no other runs its base's that takes no arguments.
        let mut inherited = ancestors.iter().skip(1).map(|&base| self.resolver.constructors(base));
        let implied = inherited.find(|constructors| !constructors.is_empty()).unwrap_or_default();
        for base in implied.into_iter().filter(|&base| self.needs_no_arguments(base)).collect::<Vec<_>>() {
            self.add(made, Vertex::Function(base));
        }
        for &id in &self.code[ty.id].functions {
            if self.code[id].modifiers.contains(Modifiers::STATIC) {
                self.add(self.function(id), used);
            }
        }
        if self.runtime.zero_values {
            self.make_zero(made, &self.resolver.underlying_of(&Ty::instance(ty)));
            for &field in &self.code[ty.id].fields {
                let field = self.resolver.var_ty(ty.to(field));
                self.make_zero(made, &field);
                // A decoder fills pointers too.
                if let Some(inner) =
                    self.resolver.contents(self.file, &field).map_or(field, |contents| contents.1).declaration()
                    && self.code[ty.id].fields.iter().any(|&field| !self.code[field].annotations.is_empty())
                {
                    self.add(made, Vertex::Made(inner));
                }
            }
        }
    }

    fn needs_no_arguments(&self, function: FuncKey) -> bool {
        let may_be_absent = Modifiers::OPTIONAL | Modifiers::VARIADIC;
        self.resolver[function]
            .params
            .iter()
            .all(|&param| self.resolver[function.to(param)].modifiers.intersects(may_be_absent))
    }

    /// What the language, a library's base class or a framework calls on an instance.
    fn link_implicit_calls(&mut self, ty: TypeKey, methods: &[(Sym, FuncKey)]) {
        let has = |name: &&str| methods.iter().any(|method| method.0 == *name);
        let complete = self.runtime.protocols.iter().filter(|group| group.iter().all(has));
        let protocols: Vec<&str> = complete.flat_map(|group| group.iter().copied()).collect();
        let has_active_base = self.resolver.lineage(ty).iter().any(|ancestor| match ancestor {
            Ty::Foreign(path, _) => !(self.runtime.passive_bases)(simple_name(*path)),
            _ => *ancestor == Ty::Unknown,
        });
        let handlers: Vec<_> =
            methods.iter().copied().filter(|&(_, method)| self.link_annotated_routes(ty, method)).collect();
        for &(name, method) in methods {
            if handlers
                .iter()
                .any(|handler| handler.0 == name && same_signature(self.resolver.program, handler.1, method))
            {
                continue;
            }
            if protocols.contains(&name.as_str())
                || (has_active_base && self.may_override_library(ty, method))
                || (self.is_managed(method.file, &self.resolver[method].annotations) && !self.is_the_runners(method))
            {
                self.add(Vertex::Made(ty), Vertex::Function(method));
            }
        }
        for &id in &self.code[ty.id].functions {
            if self.code[id].modifiers.contains(Modifiers::STATIC)
                && self.is_managed(self.file, &self.code[id].annotations)
                && !self.is_the_runners(ty.to(id))
            {
                self.add(Vertex::Used(ty), self.function(id));
            }
        }
    }

    /// A test or a hook is a root of its own, unless it is switched off.
    fn is_the_runners(&self, method: FuncKey) -> bool {
        !crate::suite::markers(self.resolver, method.file, &self.resolver[method].annotations).is_empty()
    }

    /// Where a type marks its overrides, only those count that override nothing of the workspace.
    fn may_override_library(&self, ty: TypeKey, method: FuncKey) -> bool {
        let (program, function) = (self.resolver.program, &self.resolver[method]);
        let is_marked = |function: &Function| function.modifiers.contains(Modifiers::OVERRIDE);
        if function.visibility < Visibility::Protected {
            return false;
        }
        if self.resolver.semantics(ty.file).dynamic {
            return true;
        }
        let same = |other: &FuncKey| program[*other].name == function.name && same_signature(program, *other, method);
        let declarations = self.resolver.ancestors(ty).flat_map(|ancestor| self.resolver.methods(ancestor).to_vec());
        let first = declarations.filter(same).last().unwrap_or(method);
        let siblings = self
            .resolver
            .owner(first)
            .map(|owner| (self.resolver.foreign_supertypes(owner), self.resolver.methods(owner)));
        is_marked(&program[first])
            || siblings
                .is_some_and(|(bases, all)| !bases.is_empty() && !all.iter().any(|&other| is_marked(&program[other])))
    }

    /// What happens when reflection or a container creates the type.
    fn link_creation_by_framework(&mut self, ty: TypeKey, ancestors: &[TypeKey]) {
        let built = Vertex::Built(ty);
        self.add(built, Vertex::Made(ty));
        let mut declared = ancestors.iter().map(|&ancestor| self.resolver.constructors(ancestor));
        let constructors = declared.find(|constructors| !constructors.is_empty()).unwrap_or_default();
        constructors.iter().for_each(|&constructor| self.add(built, Vertex::Function(constructor)));
        if !self.runtime.injects_by_type {
            return;
        }
        self.add(built, Vertex::Inspected(ty));
        let resolver = self.resolver;
        let params =
            constructors.iter().flat_map(|&function| resolver[function].params.iter().map(move |&id| function.to(id)));
        let fields =
            ancestors.iter().flat_map(|&ancestor| resolver[ancestor].fields.iter().map(move |&id| ancestor.to(id)));
        for var in params.chain(
            fields.filter(|&field| resolver[field].origin == Origin::None || !resolver[field].annotations.is_empty()),
        ) {
            self.provide(built, &resolver.var_ty(var));
        }
    }

    /// Asks a framework for a type, and for those among its arguments.
    pub(super) fn provide(&mut self, from: Vertex, ty: &Ty) {
        match ty {
            Ty::Instance(ty, _) => self.add(from, Vertex::Provided(*ty)),
            Ty::Foreign(_, args) => args.iter().for_each(|arg| self.provide(from, arg)),
            Ty::List(element) => self.provide(from, element),
            _ => {}
        }
    }

    /// A variable of this type holds values of it without any constructor.
    pub(super) fn make_zero(&mut self, from: Vertex, ty: &Ty) {
        match ty {
            Ty::Instance(ty, args) => {
                self.add(from, Vertex::Made(*ty));
                args.iter().for_each(|arg| self.make_zero(from, arg));
            }
            Ty::List(element) => self.make_zero(from, element),
            Ty::Map(key, value) => [key, value].into_iter().for_each(|part| self.make_zero(from, part)),
            Ty::Tuple(items) => items.iter().for_each(|item| self.make_zero(from, item)),
            _ => {}
        }
    }

    /// What parameters, results and variables bring about by their types alone.
    pub(super) fn link_declarations(&mut self) {
        for id in (0..self.code.vars.len() as u32).map(VarId) {
            self.link_destructured(id);
            let var = &self.code[id];
            if let (true, Parent::Function(function), Some(_)) = (self.runtime.zero_values, var.parent, &var.ty)
                && function != FuncId::TOP_LEVEL
            {
                let ty = self.resolver.var_ty(self.file.at(id));
                match var.origin {
                    Origin::None => self.make_zero(self.function(function), &ty),
                    Origin::Narrowed(_) => {}
                    _ => self.make_converted(self.function(function), &ty),
                }
                if let (Origin::Value(value), true) = (var.origin, self.is_inspecting_type(&ty)) {
                    self.inspect(self.function(function), value);
                }
            }
        }
        for id in self.code.function_ids() {
            let (function, from) = (&self.code[id], self.function(id));
            if self.runtime.zero_values && function.returns.is_some() {
                self.make_converted(from, &self.resolver.result(self.file.at(id)));
            }
            // A framework that calls a method also makes its arguments, and reads its result.
            if self.runtime.injects_by_type && self.is_managed(self.file, &function.annotations) {
                for &param in function
                    .params
                    .iter()
                    .filter(|&&param| !self.is_mock_variable(self.file.at(param)))
                    .collect::<Vec<_>>()
                {
                    self.provide(from, &self.resolver.var_ty(self.file.at(param)));
                }
                self.provide(from, &self.resolver.result(self.file.at(id)));
            }
        }
    }

    /// An untyped constant or a function literal becomes a value of a defined type without a word.
    fn make_converted(&mut self, from: Vertex, ty: &Ty) {
        match ty {
            Ty::Instance(defined, _) if self.resolver[*defined].kind == TypeKind::Defined => {
                self.add(from, Vertex::Made(*defined))
            }
            Ty::List(element) => self.make_converted(from, element),
            Ty::Tuple(items) => items.iter().for_each(|item| self.make_converted(from, item)),
            _ => {}
        }
    }

    pub(super) fn link_composite(&mut self, node: NodeId) {
        let Node::Composite { shape: Shape::Typed, items, .. } = &self.code[node] else { return };
        let (ty, user) = (self.resolver.ty(self.file.at(node)).core(), self.user_of(node));
        match &ty {
            Ty::Instance(..) => self.make_zero(user, &ty),
            _ => self.make_converted(user, &ty),
        }
        let is_a_librarys = self.is_inspecting_type(&ty);
        for &item in items {
            let field = match self.code[item] {
                Node::Entry { key, .. } if !is_a_librarys => {
                    self.code[key].as_text().map(|name| self.resolver.member_ty(&ty, sym(name)))
                }
                _ => None,
            };
            if is_a_librarys || field.is_some_and(|field| self.is_inspecting_type(&field)) {
                self.inspect(user, item);
            }
        }
    }

    /// `A.class`, or a type that is cast to.
    pub(super) fn link_type_value(&mut self, node: NodeId) {
        if let (true, Ty::Class(ty)) = (self.runtime.injects_by_type, self.resolver.ty(self.file.at(node))) {
            self.link_class_value(node, ty);
        }
    }

    /// A class that is handed on may be created by whoever gets it.
    pub(super) fn link_class_value(&mut self, node: NodeId, ty: TypeKey) {
        let is_literal = matches!(self.code[node], Node::Type(_));
        if self.runtime.zero_values {
            // A type argument that the grammar took for an index.
            if self.code.parent(node).is_some_and(|parent| matches!(self.code[parent], Node::Index { .. })) {
                self.add(self.owner(node), Vertex::Made(ty));
            }
            return;
        }
        if !is_literal {
            self.add(self.owner(node), Vertex::Used(ty));
        }
        if (is_literal || self.resolver.semantics(self.file).dynamic) && !self.only_names_class(node) {
            let user = self.user_of_class(node);
            self.add(user, if is_literal { Vertex::Provided(ty) } else { Vertex::Built(ty) });
        }
    }

    /// The classes in a decorator's arguments wait for the decorated class to be created.
    fn user_of_class(&mut self, node: NodeId) -> Vertex {
        let root = self.code.ancestors(node).last().filter(|&root| matches!(self.code[root], Node::Annotation { .. }));
        let decorated =
            root.and_then(|root| self.code.type_ids().find(|&ty| self.code[ty].annotations.contains(&root)));
        match (decorated, root) {
            (Some(ty), _) => Vertex::Made(self.file.at(ty)),
            _ => self.user_of(node),
        }
    }

    fn only_names_class(&self, node: NodeId) -> bool {
        let Some(parent) = self.code.parent(node) else { return false };
        let is_passive = |path: Sym| {
            self.runtime.only_names_classes.contains(&simple_name(path))
                || ends_with_any(path, self.runtime.mocks.makers)
        };
        match self.code[parent] {
            Node::Member { name, .. } => {
                name != "prototype" && !matches!(self.code[node], Node::Type(_)) || self.is_passive_member(name)
            }
            Node::New { class, .. } | Node::Is { class, .. } if class == node => true,
            Node::Instantiate { .. } => self.only_names_class(parent),
            Node::Composite { ty, .. } if ty == Some(node) => true,
            Node::Binary { op, .. } => op.is_equality(),
            Node::Arm { .. } | Node::Guarded { .. } | Node::MethodReference { .. } | Node::Index { .. } => true,
            Node::Call { .. } => {
                matches!(self.resolver.callee(self.file.at(parent)), Callee::Library(path) if is_passive(path))
            }
            Node::Annotation { target, .. } => {
                target == node
                    || matches!(self.resolver.symbol(self.file.at(target)), Some(Symbol::Library(path)) if is_passive(path))
            }
            Node::Entry { .. } => self.is_replaced_provider(parent),
            _ => false,
        }
    }

    /// Of a class object's members, only those that lead to its constructors create it.
    fn is_passive_member(&self, name: Sym) -> bool {
        !(name.contains("onstructor") || name.contains("Instance") || name.contains("Method") || name == "prototype")
    }
}
