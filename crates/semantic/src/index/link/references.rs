//! Edges for functions and classes that are used as values. A function that reached code passes on is assumed to be
//! called. A function that is only stored under a name, or exported, is reached once that name is used.

use lacuna_ir::{
    Export, FuncId, FuncKey, FunctionKind, Import, ImportKind, Mark, Modifiers, Node, NodeId, Origin, Parent,
    PrimitiveKind, Step, Sym, TypeId, TypeKind, UnaryOp, VarId, VarKey,
};

use super::{Linker, ends_with_any};
use crate::index::graph::Vertex;
use crate::resolve::{Callee, Space, Symbol, Ty, alternatives, simple_name};

impl Linker<'_, '_> {
    /// The vertex that must be reached for the value of `node` to be used.
    pub(super) fn user_of(&mut self, node: NodeId) -> Vertex {
        let code = self.code;
        let here = self.value(self.file.at(node));
        let Some(parent) = code.parent(node) else { return self.owner(node) };
        match &code[parent] {
            Node::Let { vars, .. } if matches!(vars[..], [var] if self.held_value(self.file.at(var)) == Some(node)) => {
                here
            }
            _ if self.is_export(node, parent) => here,
            Node::Entry { .. }
            | Node::Composite { .. }
            | Node::Spread(_)
            | Node::Cast { .. }
            | Node::Instantiate { .. }
            | Node::Unary { op: UnaryOp::AddressOf, .. } => match self.user_of(parent) {
                // Each level of a nested literal has its own vertex, as a member of a table can be used without the
                // rest.
                outer @ Vertex::Value(_) => {
                    self.add(outer, here);
                    here
                }
                running => running,
            },
            _ => self.route_of_handler(node).map_or(self.owner(node), |route| self.value(self.file.at(route))),
        }
    }

    fn is_export(&self, node: NodeId, parent: NodeId) -> bool {
        matches!(self.code[parent], Node::Block(_) | Node::Assign { .. })
            && self.code.owner(node) == FuncId::TOP_LEVEL
            && self
                .code
                .exports
                .iter()
                .any(|export| matches!(*export, Export::Value { value, .. } | Export::Whole(value) if value == node))
    }

    fn is_statement(&self, node: NodeId) -> bool {
        self.code.parent(node).is_some_and(|parent| matches!(self.code[parent], Node::Block(_)))
    }

    pub(super) fn link_function_value(&mut self, node: NodeId, function: FuncId) {
        let user = self.user_of(node);
        let is_declaration = self.is_statement(node) && !matches!(user, Vertex::Value(_));
        if is_declaration && self.resolver.semantics(self.file).calls.decorates_functions {
            self.link_decorated(node, function);
        }
        if !is_declaration && !self.detached.contains(&function) {
            self.add(user, self.function(function));
        }
    }

    pub(super) fn link_class_site(&mut self, node: NodeId, ty: TypeId) {
        let ty = self.file.at(ty);
        let user = self.user_of(node);
        if self.resolver.semantics(self.file).typing.classes_are_values {
            self.add(self.owner(node), Vertex::Used(ty));
            let is_registered = self.resolver.semantics(self.file).calls.decorates_functions
                && self.is_managed(self.file, &self.resolver[ty].annotations);
            if !self.is_statement(node) || matches!(user, Vertex::Value(_)) || is_registered {
                self.add(user, Vertex::Built(ty));
            }
        }
    }

    pub(super) fn link_reference(&mut self, node: NodeId) {
        let key = self.file.at(node);
        let symbol = match self.code[node] {
            Node::Load { specifier, .. } => {
                self.load(self.owner(node), specifier);
                self.resolver.module(self.file, specifier)
            }
            _ => self.resolver.symbol(key),
        };
        match (symbol, &self.code[node]) {
            (Some(Symbol::Function(function)), _)
                if self.code.is_callee(node) && self.resolver[function].kind == FunctionKind::Named => {}
            // The call gets its own edge, which unlike an edge to a value records the arguments.
            (Some(Symbol::Var(var)), _) if self.code.is_callee(node) && self.is_name_of_function(var) => {
                self.link_static_use(node, var);
            }
            // A property's accessors have edges of their own.
            (Some(Symbol::Function(_)), _) if self.resolver.semantics(self.file).properties => {}
            (Some(Symbol::Function(function)), _)
                if self.resolver[function].kind == FunctionKind::Named && self.is_only_examined(node) => {}
            (Some(Symbol::Function(function)), &Node::Member { object, .. })
                if self.resolver.owner(function).is_some() =>
            {
                // A getter and its setter share the name.
                let user = self.user_of(node);
                let resolver = self.resolver;
                let receiver = resolver.ty(self.file.at(object)).core();
                let name = resolver[function].name;
                let named = resolver.owner(function).into_iter().flat_map(|ty| resolver.own_methods_named(ty, name));
                let write = self
                    .code
                    .assignment_to(node)
                    .or(self.code.parent(node).filter(|&it| self.code.has_mark(it, Mark::Delete)));
                let runs = |method: FuncKey| resolver[method].kind != FunctionKind::Setter || write.is_some();
                for method in named.filter(|&method| resolver[method].name == name && runs(method)) {
                    self.invoke(user, method, receiver.declaration(), None);
                }
            }
            (Some(Symbol::Type(ty)), _) => self.link_class_value(node, ty),
            (Some(Symbol::Var(var)), &Node::Member { name, .. }) if self.may_be_overridden(var) => {
                self.add(self.owner(node), Vertex::Member(self.language, name, None));
                self.link_value(node, Symbol::Var(var));
            }
            (Some(Symbol::Module(module)), _) if self.resolver.semantics(self.file).modules.are_namespaces => {
                self.add(self.owner(node), Vertex::loaded(module));
                self.link_value(node, Symbol::Module(module));
            }
            (Some(Symbol::Library(_)), &Node::Member { object, name }) => {
                if self.may_be_workspace_object(object) || self.runtime.only_called_by_name.contains(&name.as_str()) {
                    self.link_by_name(node, object, name);
                }
            }
            (Some(symbol), _) => self.link_value(node, symbol),
            (None, &Node::Member { object, name }) => self.link_unknown_member(node, object, name),
            (None, &Node::Name { name, .. }) => self.mention(self.owner(node), name),
            (None, _) => {}
        }
    }

    fn link_value(&mut self, node: NodeId, symbol: Symbol) {
        if let Symbol::Var(var) = symbol {
            self.link_static_use(node, var);
        }
        let holds_code = match symbol {
            Symbol::Var(var) => self.held_value(var).is_some() || self.is_module(node),
            Symbol::Package(_) | Symbol::Library(_) => false,
            _ => true,
        };
        if !holds_code || self.is_only_qualifier(node) || self.is_only_spied_on(node) || self.is_only_examined(node) {
            return;
        }
        let user = self.user_of(node);
        match self.resolver.ty(self.file.at(node)) {
            Ty::Module(module) if matches!(symbol, Symbol::Var(_)) => self.add(user, Vertex::Exports(module)),
            _ => self.use_symbol(user, symbol),
        }
    }

    fn is_name_of_function(&self, var: VarKey) -> bool {
        let is_function = |value| matches!(self.resolver[value], Node::Function(_));
        self.resolver[var].parent.as_type().is_none()
            && self.resolver.fixed_value(var).is_some_and(is_function)
            && matches!(self.resolver.var_ty(var), Ty::Function(_))
    }

    fn is_module(&self, node: NodeId) -> bool {
        self.resolver.semantics(self.file).modules.runs_on_import
            && matches!(self.resolver.ty(self.file.at(node)), Ty::Module(_))
    }

    pub(super) fn use_symbol(&mut self, user: Vertex, symbol: Symbol) {
        match symbol {
            Symbol::Function(function) if function.file == self.file && self.detached.contains(&function.id) => {}
            Symbol::Function(function) => {
                self.resolver.twins(function).into_iter().for_each(|twin| self.add(user, Vertex::Function(twin)));
            }
            Symbol::Type(ty) => {
                self.add(user, Vertex::Built(ty));
                self.add(user, Vertex::Inspected(ty));
            }
            Symbol::Var(var)
                if self.is_name_of_function(var)
                    && let Ty::Function(function) = self.resolver.var_ty(var) =>
            {
                self.use_symbol(user, Symbol::Function(function));
            }
            Symbol::Var(var) => {
                if let Some(value) = self.held_value(var) {
                    self.add(user, self.value(var.to(value)));
                }
            }
            Symbol::Value(value) => self.add(user, self.value(value)),
            Symbol::Module(module) => self.add(user, Vertex::Exports(module)),
            Symbol::Package(_) | Symbol::Library(_) => {}
        }
    }

    /// Links a read of a variable. A static field initialises its type, and a typed global holds a value of its type.
    fn link_static_use(&mut self, node: NodeId, var: VarKey) {
        let declaration = &self.resolver[var];
        match declaration.parent {
            Parent::Type(ty) if declaration.modifiers.contains(Modifiers::STATIC) => {
                self.add(self.owner(node), Vertex::Used(var.to(ty)));
            }
            Parent::TOP_LEVEL if self.resolver.semantics(var.file).dotted_packages => {
                self.add(self.owner(node), Vertex::loaded(var.file));
            }
            Parent::TOP_LEVEL if self.has_zero_values() => self.make_zero(self.owner(node), &self.resolver.var_ty(var)),
            _ => {}
        }
    }

    /// Whether a field belongs to an interface or is abstract, so that an implementation may make it a method or a
    /// getter.
    fn may_be_overridden(&self, field: VarKey) -> bool {
        let declaration = &self.resolver[field];
        let is_open = |ty: TypeId| {
            self.resolver[field.to(ty)].kind == TypeKind::Interface
                || declaration.modifiers.contains(Modifiers::ABSTRACT)
        };
        self.resolver.semantics(self.file).typing.interfaces_are_shapes
            && declaration.parent.as_type().is_some_and(is_open)
    }

    /// Whether a value that comes from a library may still be a workspace object.
    fn may_be_workspace_object(&self, object: NodeId) -> bool {
        let semantics = self.resolver.semantics(self.file);
        match self.resolver.ty(self.file.at(object)).core() {
            Ty::Library(path)
                if alternatives(path).iter().all(|path| (self.runtime.returns_only_library_types)(path)) =>
            {
                false
            }
            Ty::Library(path) => path.contains('(') && !self.is_recorder(object) || self.is_library_field(object),
            Ty::Foreign(path, _) => {
                (semantics.structural || semantics.smart_casts) && !semantics.containers.contains(&simple_name(path))
            }
            Ty::Instance(ty, _) | Ty::Class(ty)
                if semantics.smart_casts || self.resolver.semantics(ty.file).properties =>
            {
                true
            }
            Ty::Instance(..) | Ty::Intersection(_) => semantics.structural,
            Ty::Primitive(primitive) => primitive.kind == PrimitiveKind::Error,
            _ => false,
        }
    }

    /// Whether a node is a member of a library's value, or a variable, as opposed to a library's module or class.
    fn is_library_field(&self, node: NodeId) -> bool {
        match (&self.code[node], self.resolver.symbol(self.file.at(node))) {
            (_, Some(Symbol::Var(_))) => true,
            (&Node::Member { object, .. }, _) => {
                !matches!(self.resolver.ty(self.file.at(object)), Ty::Library(_)) || self.is_library_field(object)
            }
            // A bare name may be a field that is inherited from a library's class.
            (Node::Name { name, .. }, _) => {
                self.resolver.semantics(self.file).implicit_this && name.starts_with(char::is_lowercase)
            }
            _ => false,
        }
    }

    fn link_unknown_member(&mut self, node: NodeId, object: NodeId, name: Sym) {
        let from = self.owner(node);
        let is_field = self.resolver.semantics(self.file).overloads && !self.code.is_callee(node);
        match (&self.code[object], self.resolver.symbol(self.file.at(object))) {
            (Node::Name { .. }, None) | (_, Some(Symbol::Module(_))) => self.mention(from, name),
            // Outside a class, `this` may be the module.
            (Node::This, _) if self.resolver.ty(self.file.at(object)) == Ty::Unknown => self.mention(from, name),
            _ if is_field => {}
            _ => self.link_by_name(node, object, name),
        }
    }

    /// Links a member by its name alone, because the receiver may be of any type.
    fn link_by_name(&mut self, node: NodeId, object: NodeId, name: Sym) {
        let overloads = self.resolver.semantics(self.file).overloads;
        let arguments = match self.code.parent(node).map(|parent| &self.code[parent]) {
            Some(Node::Call { callee, args }) if overloads && *callee == node => args.len().try_into().ok(),
            _ => None,
        };
        // In a language without mixins, an unresolved base class belongs to a library.
        if !(overloads && self.code[object] == Node::Super) {
            self.add(self.owner(node), Vertex::Member(self.language, name, arguments));
        }
    }

    /// Links an unresolved name to every declaration of that name, or of the name under which it was exported.
    fn mention(&mut self, from: Vertex, name: Sym) {
        self.add(from, Vertex::Mention(self.language, name));
        if let Some(Import { kind: ImportKind::Name { name, .. }, .. }) = self.resolver.import_of(self.file, name) {
            self.add(from, Vertex::Mention(self.language, *name));
        }
    }

    /// Links `object[key]` to every method of the object's class.
    pub(super) fn link_computed_member(&mut self, node: NodeId, object: NodeId) {
        if self.resolver.semantics(self.file).objects.index_reads_members
            && self.code.assignment_to(node).is_none()
            && let Ty::Instance(ty, _) | Ty::Class(ty) = self.resolver.ty(self.file.at(object)).core()
            && self.resolver[ty].kind == TypeKind::Class
        {
            for &method in
                self.resolver.ancestors(ty).flat_map(|ty| self.resolver.methods(ty).to_vec()).collect::<Vec<_>>().iter()
            {
                self.invoke(self.owner(node), method, Some(ty), None);
            }
        }
    }

    /// Links a destructured variable like a member access: `const { f } = a` uses `a.f`.
    pub(super) fn link_destructured(&mut self, var: VarId) {
        let declaration = &self.code[var];
        let (Parent::Function(function), Some(&Step::Field(name))) = (declaration.parent, declaration.path.last())
        else {
            return;
        };
        let whole = match declaration.origin {
            Origin::Value(value) if declaration.path.len() == 1 => self.resolver.ty(self.file.at(value)),
            _ => Ty::Unknown,
        };
        match (&whole, self.resolver.member(&whole, name, Space::Value)) {
            // As with an import, only the uses of the variable count.
            (Ty::Module(_) | Ty::Object(_), Some(member)) => {
                for used in self.code.uses(var) {
                    match member {
                        Symbol::Type(ty) => self.link_class_value(used, ty),
                        _ if self.is_only_qualifier(used)
                            || self.is_only_spied_on(used)
                            || self.is_only_examined(used) => {}
                        _ => {
                            let user = self.user_of(used);
                            self.use_symbol(user, member);
                        }
                    }
                }
            }
            (Ty::Library(path), _) if !path.contains('(') => {}
            _ => self.add(self.function(function), Vertex::Member(self.language, name, None)),
        }
    }

    /// Whether a node is used only to select one known member, or is only bound to a name.
    fn is_only_qualifier(&self, node: NodeId) -> bool {
        let Some(parent) = self.code.parent(node) else { return false };
        let whole = || self.resolver.ty(self.file.at(node));
        match &self.code[parent] {
            Node::Member { .. } => match whole() {
                Ty::Module(_) => true,
                // A method of an object literal may call its siblings through `this`.
                Ty::Object(literal) => {
                    let code = self.resolver.code(literal.file);
                    self.resolver.symbol(self.file.at(parent)).is_some()
                        && !code.deep_descendants(literal.id).any(|inner| code[inner] == Node::This)
                }
                _ => false,
            },
            Node::Await(_) => self.is_only_qualifier(parent),
            Node::Block(_) => matches!(self.code[node], Node::Load { .. }) && !self.is_export(node, parent),
            Node::Let { vars, .. } => {
                let takes_one = |&var: &VarId| matches!(self.code[var].path[..], [] | [Step::Field(_)]);
                matches!(whole(), Ty::Module(_)) && vars.iter().all(takes_one)
            }
            _ => false,
        }
    }

    /// Whether a test only passes the value to its mock library, to spy on one member.
    fn is_only_spied_on(&self, node: NodeId) -> bool {
        let Some(parent) = self.code.parent(node).filter(|_| self.is_test_code()) else { return false };
        match (&self.code[parent], self.resolver.callee(self.file.at(parent))) {
            (&Node::Index { object, .. }, _) => self.is_override_table(&self.code[object]),
            (&Node::Annotation { target, .. }, _) if target != node => {
                let paths = self.resolver.library_annotations(self.file.at(parent));
                paths.into_iter().any(|path| ends_with_any(path, self.runtime.mocks.spies))
            }
            (Node::Call { callee, .. }, Callee::Library(path)) if *callee != node => {
                ends_with_any(path, self.runtime.mocks.spies) || ends_with_any(path, self.runtime.mocks.stubs)
            }
            _ => false,
        }
    }

    /// A variable's initial value, if the functions in that value run only when the variable is used. Lists and objects
    /// in local variables are not tracked, because they would add many edges for little gain.
    pub(super) fn held_value(&self, var: VarKey) -> Option<NodeId> {
        let declaration = &self.resolver[var];
        let Origin::Value(value) = declaration.origin else { return None };
        let is_shared = declaration.parent == Parent::TOP_LEVEL || declaration.modifiers.contains(Modifiers::STATIC);
        let holds = match self.resolver[var.to(value)] {
            Node::Function(_) => is_shared || declaration.parent.as_type().is_none(),
            Node::Composite { .. }
            | Node::Name { .. }
            | Node::Member { .. }
            | Node::MethodReference { .. }
            | Node::Cast { .. }
            | Node::Class(_)
            | Node::Unary { op: UnaryOp::AddressOf, .. } => is_shared,
            _ => false,
        };
        (holds && declaration.path.is_empty()).then_some(value)
    }
}
