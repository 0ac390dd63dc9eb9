//! Edges for how types are instantiated, and for the code that runs because an instance exists.

use itertools::Itertools;
use lacuna_ir::{
    FuncId, FuncKey, Function, FunctionKind, Modifiers, Node, NodeId, Origin, Parent, Shape, Sym, TypeId, TypeKey,
    TypeKind, VarId, Visibility, sym,
};
use lacuna_language::rules::MemberLookup;

use super::Linker;
use super::strings::PossibleStrings;
use crate::index::graph::{TypeLinks, Vertex};
use crate::index::web::HOLE;
use crate::resolve::{Ty, same_signature, simple_name};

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
        self.link_implied_instances(ty);
        self.link_implicit_calls(ty, &methods);
        self.link_creation_by_framework(ty, &ancestors);
        for &(name, method) in &methods {
            let call = Vertex::Dispatch { receiver: ty, method };
            if (self.runtime.is_inspected)(&self.resolver[method]) {
                self.add(Vertex::Inspected(ty), call);
                // A serialiser or a template also reads the object that an accessor returns.
                let result = self.resolver.result(method).core();
                let read = self.resolver.contents(self.file, &result).map_or(result, |contents| contents.1);
                if let Some(read) = read.declaration().filter(|_| self.runtime.injects_by_type) {
                    self.add(Vertex::Inspected(ty), Vertex::Inspected(read));
                }
            }
            if self.runtime.framework_methods.contains(&name.as_str()) {
                self.add(Vertex::Built(ty), call);
            }
        }
        // A library that is given an entity follows its annotated fields, as JPA does when it cascades.
        for &field in declaration
            .fields
            .iter()
            .filter(|&&it| self.runtime.injects_by_type && !self.code[it].annotations.is_empty())
            .collect::<Vec<_>>()
        {
            let held = self.resolver.var_ty(ty.to(field)).core();
            let held = self.resolver.contents(self.file, &held).map_or(held, |contents| contents.1);
            if let Some(held) = held.declaration().filter(|&it| {
                self.annotation_names(it.file, &self.resolver[it].annotations)
                    .iter()
                    .any(|name| self.runtime.cascaded_annotations.contains(name))
            }) {
                self.add(Vertex::Inspected(ty), Vertex::Inspected(held));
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
            // With several bases, a call on `super` may go on to a method that seems hidden.
            let is_mixed = |ty: &TypeKey| program[*ty].supertypes.len() > 1;
            let has_mixins =
                self.resolver.semantics(ancestor.file).objects.multiple_inheritance && ancestors.iter().any(is_mixed);
            let nearer = if has_mixins { 0 } else { methods.len() };
            for &method in self.resolver.methods(ancestor).iter() {
                let function = &self.resolver[method];
                let hides = |&(name, known): &(Sym, FuncKey)| {
                    // A class's method hides a farther one, but an interface's method does not, because the order of
                    // two interfaces does not decide whose default method wins.
                    let decides = program[known].body.is_some() && !self.is_interface_method(known);
                    name == function.name
                        && decides
                        && program[known].kind == function.kind
                        && same_signature(program, known, method)
                };
                let is_of_object = program[ancestor].modifiers.contains(Modifiers::SINGLETON);
                let is_instance_method = (is_of_object || !function.modifiers.contains(Modifiers::STATIC))
                    && !matches!(function.kind, FunctionKind::Constructor | FunctionKind::Initializer);
                if is_instance_method && (distance == 0 || !methods[..nearer].iter().any(hides)) {
                    methods.extend(
                        [Some(function.name), function.other_name].into_iter().flatten().map(|name| (name, method)),
                    );
                }
            }
        }
        methods.sort_unstable();
        methods.dedup();
        methods
    }

    fn is_interface_method(&self, method: FuncKey) -> bool {
        self.resolver[method]
            .parent
            .as_type()
            .is_some_and(|ty| self.resolver[method.to(ty)].kind == TypeKind::Interface)
    }

    fn link_initializers(&mut self, ty: TypeKey, ancestors: &[TypeKey]) {
        let made = Vertex::Made(ty);
        let used = Vertex::Used(ty);
        self.add(made, used);
        for &ancestor in ancestors {
            self.add(made, Vertex::Annotated(ancestor));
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
        // A constructor that calls no other implicitly runs the base class's constructor without arguments.
        let mut inherited = ancestors.iter().skip(1).map(|&base| self.resolver.constructors(base));
        let implied = inherited.find(|constructors| !constructors.is_empty()).unwrap_or_default();
        for base in implied.into_iter().filter(|&base| self.needs_no_arguments(base)).collect::<Vec<_>>() {
            self.add(made, Vertex::Function(base));
        }
        if self.resolver.semantics(self.file).objects.multiple_inheritance {
            self.link_inherited_parts(ty, ancestors);
        }
        for &id in &self.code[ty.id].functions {
            if self.code[id].modifiers.contains(Modifiers::STATIC) {
                self.add(self.function(id), used);
            }
        }
        if self.has_zero_values() {
            self.make_zero(made, &self.resolver.underlying_of(&Ty::instance(ty)));
            for &field in &self.code[ty.id].fields {
                let field = self.resolver.var_ty(ty.to(field));
                self.make_zero(made, &field);
                // A decoder also creates the values of pointer fields. Assume that a struct is decoded if it has struct
                // tags, or if a framework creates it.
                if let Some(inner) =
                    self.resolver.contents(self.file, &field).map_or(field, |contents| contents.1).declaration()
                {
                    if self.code[ty.id].fields.iter().any(|&field| !self.code[field].annotations.is_empty()) {
                        self.add(made, Vertex::Made(inner));
                    }
                    self.add(Vertex::Built(ty), Vertex::Built(inner));
                }
            }
        }
    }

    /// Links what an instance may use of its classes without naming it: the constructor of any base, the attributes
    /// that subclasses override, and inner classes such as `Meta`.
    fn link_inherited_parts(&mut self, ty: TypeKey, ancestors: &[TypeKey]) {
        let (made, resolver) = (Vertex::Made(ty), self.resolver);
        for &ancestor in ancestors {
            let constructors = resolver.constructors(ancestor).into_iter().filter(|_| ancestor != ty);
            constructors.for_each(|constructor| self.add(made, Vertex::Function(constructor)));
            for field in resolver[ancestor].fields.iter().map(|&field| ancestor.to(field)) {
                if let Some(value) = self.held_value(field) {
                    self.add(made, self.value(field.to(value)));
                }
            }
            resolver[ancestor].types.iter().for_each(|&inner| self.add(made, Vertex::Built(ancestor.to(inner))));
        }
    }

    /// The patterns of the names that a type's methods compute to look up other members, with holes for what varies.
    fn computed_names(&self, methods: &[(Sym, FuncKey)]) -> Vec<String> {
        let resolver = self.resolver;
        let reflective = methods.iter().filter(|method| resolver[method.1].modifiers.contains(Modifiers::REFLECTIVE));
        let patterns = reflective.flat_map(|&(_, method)| {
            let code = resolver.body(method);
            let nodes = code[method.id].body.into_iter().flat_map(|body| code.deep_descendants(body));
            nodes.filter_map(move |call| {
                let name = code[code.callee(call)?].last_name()?;
                let &[object, key, ..] = code.arguments(call) else { return None };
                let is_lookup = self.runtime.reflects_by_name.contains(&name.as_str()) && code[object] == Node::This;
                is_lookup.then(|| PossibleStrings { resolver, arguments: &[] }.of(method.to(key)))
            })
        });
        patterns.flatten().collect()
    }

    fn needs_no_arguments(&self, function: FuncKey) -> bool {
        let may_be_absent = Modifiers::OPTIONAL | Modifiers::VARIADIC;
        self.resolver[function]
            .params
            .iter()
            .all(|&param| self.resolver[function.to(param)].modifiers.intersects(may_be_absent))
    }

    /// Links the methods that the language, a library's base class or a framework calls on an instance.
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
        let patterns = self.computed_names(methods);
        let is_computed = |name: Sym| {
            patterns.iter().filter_map(|pattern| Some((pattern.split_once(HOLE)?.0, pattern.rsplit_once(HOLE)?.1))).any(
                |(start, end)| {
                    name.starts_with(start) && name.ends_with(end) && (!name.starts_with('_') || start.starts_with('_'))
                },
            )
        };
        for &(name, method) in methods {
            if handlers
                .iter()
                .any(|handler| handler.0 == name && same_signature(self.resolver.program, handler.1, method))
            {
                continue;
            }
            let is_implicit =
                protocols.contains(&name.as_str()) || (self.runtime.is_special_method)(&name) || is_computed(name);
            if is_implicit || (has_active_base && self.may_override_library(ty, method)) {
                self.add(Vertex::Made(ty), Vertex::Function(method));
            } else if self.is_managed(method.file, &self.resolver[method].annotations)
                && !self.is_called_by_runner(method)
            {
                let annotations = self.annotation_names(method.file, &self.resolver[method].annotations);
                let needs_container = annotations.iter().any(|name| self.runtime.container_hooks.contains(name));
                if needs_container {
                    self.add(Vertex::Built(ty), Vertex::Function(method));
                    // A test may hand its own object to the framework, as in `entityManager.persist(order)`.
                    self.add(Vertex::Inspected(ty), Vertex::Dispatch { receiver: ty, method });
                } else {
                    self.add(Vertex::Made(ty), Vertex::Function(method));
                }
            }
        }
        self.link_class_methods(ty);
        for &id in self.code[ty.id].functions.iter().filter(|&&id| self.code[id].modifiers.contains(Modifiers::STATIC))
        {
            let is_managed =
                self.is_managed(self.file, &self.code[id].annotations) && !self.is_called_by_runner(ty.to(id));
            if is_managed || (self.runtime.is_special_method)(&self.code[id].name) {
                self.add(Vertex::Used(ty), self.function(id));
            } else if has_active_base && self.resolver.semantics(self.file).objects.classes_are_values {
                // Where a class is a value, its static methods are inherited and overridden like any others.
                self.add(Vertex::Made(ty), self.function(id));
            }
        }
    }

    /// Links the static methods of a language in which they are dispatched on the class. Whoever is given the class may
    /// call them, and the methods of a base class call the overrides.
    fn link_class_methods(&mut self, ty: TypeKey) {
        let resolver = self.resolver;
        if !resolver.semantics(self.file).objects.classes_are_values {
            return;
        }
        let declared =
            resolver.ancestors(ty).flat_map(|class| resolver[class].functions.iter().map(move |&id| class.to(id)));
        let statics = declared.filter(|&method| resolver[method].modifiers.contains(Modifiers::STATIC));
        for same_name in statics.into_group_map_by(|&method| resolver[method].name).into_values() {
            self.add(Vertex::Built(ty), Vertex::Function(same_name[0]));
            if same_name.len() > 1 {
                self.add(Vertex::Used(ty), Vertex::Function(same_name[0]));
            }
        }
    }

    /// Whether a method is a test or a hook. The runner calls those, so they are roots unless they are skipped.
    pub(super) fn is_called_by_runner(&self, method: FuncKey) -> bool {
        !crate::test_model::markers(self.resolver, method.file, &self.resolver[method].annotations).is_empty()
            || self.resolver.semantics(method.file).calls.decorates_functions
                && method.file == self.file
                && self.detached.contains(&method.id)
    }

    /// Whether a method may override a method of a library. If the method's class marks its overrides, as with
    /// `@Override`, then the method's topmost declaration in the workspace must have that mark.
    fn may_override_library(&self, ty: TypeKey, method: FuncKey) -> bool {
        let (program, function) = (self.resolver.program, &self.resolver[method]);
        let is_marked = |function: &Function| function.modifiers.contains(Modifiers::OVERRIDE);
        if function.visibility < Visibility::Protected && self.resolver.semantics(ty.file).objects.enforces_visibility
            || self.runtime.only_called_by_name.contains(&function.name.as_str())
        {
            return false;
        }
        if self.resolver.semantics(ty.file).objects.member_lookup == MemberLookup::ByName {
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

    /// Links what happens when reflection or a container creates the type.
    fn link_creation_by_framework(&mut self, ty: TypeKey, ancestors: &[TypeKey]) {
        let built = Vertex::Built(ty);
        self.add(built, Vertex::Made(ty));
        let mut declared = ancestors.iter().map(|&ancestor| self.resolver.constructors(ancestor));
        let constructors = declared.find(|constructors| !constructors.is_empty()).unwrap_or_default();
        constructors.iter().for_each(|&constructor| self.add(built, Vertex::Function(constructor)));
        if !self.runtime.injects_by_type {
            return;
        }
        self.link_open_methods(ty);
        self.link_fragment(ty);
        // Where classes are values, most that are passed on stay within the workspace's own code.
        if !self.resolver.semantics(self.file).typing.classes_are_values {
            self.add(built, Vertex::Inspected(ty));
        }
        let annotations = self.annotation_names(ty.file, &self.resolver[ty].annotations);
        if annotations.iter().any(|name| self.runtime.scanning_annotations.contains(name)) {
            self.add(built, Vertex::Container);
        }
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

    /// Links an abstract type that a library implements. The library creates the results of its abstract methods, and
    /// may call the others.
    fn link_open_methods(&mut self, ty: TypeKey) {
        let annotations = self.annotation_names(ty.file, &self.resolver[ty].annotations);
        let is_generated = annotations.iter().any(|name| self.runtime.implementing_annotations.contains(name));
        let bases = self.resolver.lineage(ty);
        let bases: Vec<_> = bases
            .iter()
            .filter(|base| matches!(base, Ty::Foreign(path, _) if !(self.runtime.passive_bases)(simple_name(*path))))
            .collect();
        let is_proxied = self.resolver[ty].kind == TypeKind::Interface
            && (!bases.is_empty() || self.is_managed(ty.file, &self.resolver[ty].annotations));
        if !is_generated && !is_proxied {
            return;
        }
        // Spring Data sends the calls of a repository, or of one of its fragments, to the class that is named after it.
        for fragment in self.resolver.ancestors(ty).collect::<Vec<_>>() {
            let name = sym(&format!("{}Impl", self.resolver[fragment].name));
            self.add(Vertex::Built(ty), Vertex::Mention(self.language, name));
        }
        bases.into_iter().for_each(|base| self.provide(Vertex::Built(ty), base));
        for &method in self.resolver.methods(ty).iter() {
            match self.resolver[method].body {
                None => self.provide(Vertex::Built(ty), &self.resolver.result(method)),
                Some(_) if is_generated => self.add(Vertex::Built(ty), Vertex::Function(method)),
                Some(_) => {}
            }
        }
    }

    /// Links an interface as a fragment of a repository. An abstract method runs only in an object that a library
    /// implements, and the library passes the call on to a class that has the fragment.
    fn link_fragment(&mut self, ty: TypeKey) {
        if self.code[ty.id].kind != TypeKind::Interface {
            return;
        }
        for &method in self.code[ty.id].functions.iter().filter(|&&id| self.code[id].body.is_none()) {
            self.add(self.function(method), Vertex::Dispatch { receiver: ty, method: ty.to(method) });
        }
    }

    /// Records that a framework is asked for a type, or for the type arguments of a library's type.
    pub(super) fn provide(&mut self, from: Vertex, ty: &Ty) {
        match ty {
            Ty::Instance(ty, _) => self.add(from, Vertex::Provided(*ty)),
            Ty::Foreign(_, args) => args.iter().for_each(|arg| self.provide(from, arg)),
            Ty::List(element) => self.provide(from, element),
            _ => {}
        }
    }

    /// Records the instances that the zero value of a type contains, which no constructor creates.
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

    /// Links the instances that parameters, results and variables imply by their declared types.
    pub(super) fn link_declarations(&mut self) {
        for id in (0..self.code.vars.len() as u32).map(VarId) {
            self.link_destructured(id);
            let var = &self.code[id];
            if self.has_zero_values()
                && var.ty.is_some()
                && let Parent::Function(function) = var.parent
                && function != FuncId::TOP_LEVEL
            {
                let ty = self.resolver.var_ty(self.file.at(id));
                match var.origin {
                    Origin::None => self.make_zero(self.function(function), &ty),
                    Origin::Narrowed(_) => {}
                    _ => self.make_converted(self.function(function), &ty),
                }
                if self.is_inspecting_type(&ty)
                    && let Origin::Value(value) = var.origin
                {
                    self.inspect(self.function(function), value);
                }
            }
        }
        for id in self.code.function_ids() {
            let function = &self.code[id];
            let from = self.function(id);
            if self.has_zero_values() && function.returns.is_some() {
                self.make_converted(from, &self.resolver.result(self.file.at(id)));
            }
            if self.resolver.semantics(self.file).calls.decorates_functions {
                self.link_annotated_aliases(id);
            }
            // A framework that calls a method also creates its arguments and reads its result.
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

    /// Records an instance of a defined type, to which an untyped constant or a function literal converts implicitly.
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

    /// Links a cast. A converted pointer points to a value of the new type, while a type assertion creates nothing.
    pub(super) fn link_conversion(&mut self, node: NodeId, value: NodeId) {
        if self.has_zero_values() && !self.is_only_checked(node) {
            let ty = self.resolver.ty(self.file.at(node)).core();
            match (self.resolver.ty(self.file.at(value)), &self.code[value]) {
                (Ty::Pointer(_), _) | (_, Node::Literal(_)) => self.make_zero(self.owner(node), &ty),
                _ => self.make_converted(self.owner(node), &ty),
            }
        }
    }

    /// Whether a node is like the value in `var _ Shape = new(Circle)`, which only makes the compiler check a type.
    pub(super) fn is_only_checked(&self, node: NodeId) -> bool {
        let is_blank = |&var: &VarId| matches!(self.code[var].name.as_str(), "" | "_");
        self.code
            .parent(node)
            .is_some_and(|parent| matches!(&self.code[parent], Node::Let { vars, .. } if vars.iter().all(is_blank)))
    }

    pub(super) fn link_composite(&mut self, node: NodeId) {
        let Node::Composite { shape: Shape::Typed, items, .. } = &self.code[node] else { return };
        let ty = self.resolver.ty(self.file.at(node)).core();
        let user = self.user_of(node);
        match &ty {
            Ty::Instance(..) => self.make_zero(user, &ty),
            _ => self.make_converted(user, &ty),
        }
        let is_library_type = self.is_inspecting_type(&ty);
        for &item in items {
            let field = match self.code[item] {
                Node::Entry { key, .. } if !is_library_type => {
                    self.code[key].as_text().map(|name| self.resolver.member_ty(&ty, sym(name)))
                }
                _ => None,
            };
            if is_library_type || field.is_some_and(|field| self.is_inspecting_type(&field)) {
                self.inspect(user, item);
            }
        }
    }
}
