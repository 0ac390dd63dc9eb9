//! Lowers classes, interfaces, enums and objects.
//!
//! The members of an object become static, unless they override something. The members of a companion object become
//! static members of its class.

use lacuna_ir::text::Span;
use lacuna_ir::{
    Binding, DeclSpan, FuncId, Function, FunctionKind, Modifiers, Node, NodeId, Origin, Parent, Sym, TypeDecl, TypeId,
    TypeKind, TypeRef, Var, Visibility, sym,
};
use lacuna_language::syntax::Syntax;

use super::annotations::{Prefix, use_site};
use super::functions::Parameter;
use super::properties::{Property, field_modifiers};
use super::statements::LastValueUse;
use super::types::{first_type, type_params, written_type};
use super::{Lowerer, after, declared, items, parts};

fn specifiers(declaration: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> {
    declaration.children().filter(|child| child.kind() == "delegation_specifier")
}

/// The call of the base class's constructor.
fn base_call(declaration: Syntax<'_>) -> Option<Syntax<'_>> {
    specifiers(declaration).find_map(|specifier| specifier.child("constructor_invocation"))
}

/// The call of the base class's constructor, if that call has arguments.
fn base_arguments(declaration: Syntax<'_>) -> Option<Syntax<'_>> {
    base_call(declaration).filter(|call| call.child("value_arguments").is_some_and(|list| parts(list).count() > 0))
}

fn delegations(declaration: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> {
    specifiers(declaration).filter_map(|specifier| specifier.child("explicit_delegation"))
}

/// The supertypes, with the base class first. A function type is listed as unknown, since its members are not modelled.
fn supertypes(declaration: Syntax) -> Box<[TypeRef]> {
    let others = specifiers(declaration).filter(|specifier| specifier.child("constructor_invocation").is_none());
    let others = others.map(|specifier| specifier.child("explicit_delegation").unwrap_or(specifier));
    let named = |holder| Some(first_type(holder)).filter(|ty| ty.last_name().is_some()).unwrap_or(TypeRef::Unknown);
    base_call(declaration).into_iter().chain(others).map(named).collect()
}

fn members_of(declaration: Syntax<'_>) -> Vec<Syntax<'_>> {
    declaration.children().find(|child| child.kind().ends_with("class_body")).map(items).unwrap_or_default()
}

fn overrides(member: Syntax) -> bool {
    Prefix::of(member).has("override")
}

impl<'t> Lowerer<'t> {
    /// Lowers a file's top-level members, and returns the statements that run when the file is loaded.
    pub(super) fn top_level(&mut self, members: &[Syntax<'t>]) -> Vec<NodeId> {
        let mut statements = Vec::new();
        for (position, &member) in members.iter().enumerate() {
            if let Some(property) = Property::at(&members[position..]) {
                statements.extend(self.property_field(property, Parent::TOP_LEVEL, Modifiers::empty()));
            }
            if !self.declaration(&members[position..], Modifiers::empty()) {
                statements.push(self.expression(member));
            }
        }
        statements
    }

    /// Lowers the functions and types that `members[0]` declares. The later members are passed because a property's
    /// accessors follow it. `implied` are the modifiers that follow from where it is declared. Returns false if
    /// `members[0]` is not a declaration.
    fn declaration(&mut self, members: &[Syntax<'t>], implied: Modifiers) -> bool {
        match members[0].kind() {
            "function_declaration" => drop(self.function(members[0], implied)),
            "class_declaration" | "object_declaration" | "type_alias" => drop(self.class(members[0])),
            "property_declaration" => Property::at(members).into_iter().for_each(|it| self.accessors(it, implied)),
            kind => return matches!(kind, "getter" | "setter"),
        }
        true
    }

    pub(super) fn class(&mut self, syntax: Syntax<'t>) -> TypeId {
        let (prefix, (name, span), parent) = (Prefix::of(syntax), declared(syntax), self.builder.parent());
        let kind = match syntax.kind() {
            "type_alias" => TypeKind::Alias,
            _ if syntax.child("interface").is_some() => TypeKind::Interface,
            _ if syntax.child("enum").is_some() => TypeKind::Enum,
            _ if prefix.has("annotation") => TypeKind::Annotation,
            _ => TypeKind::Class,
        };
        let mut modifiers = prefix.modifiers();
        if matches!(kind, TypeKind::Interface | TypeKind::Annotation) {
            modifiers |= Modifiers::ABSTRACT;
        }
        let is_open = modifiers.contains(Modifiers::ABSTRACT) || kind == TypeKind::Enum || prefix.has("open");
        modifiers.set(Modifiers::FINAL, !is_open);
        modifiers.set(Modifiers::STATIC, parent.as_type().is_some() && !prefix.has("inner"));
        modifiers.set(Modifiers::INLINE, prefix.has("value") || prefix.has("inline"));
        modifiers.set(Modifiers::SINGLETON, syntax.kind() == "object_declaration");
        let declaration = TypeDecl {
            name,
            kind,
            modifiers,
            visibility: prefix.visibility(),
            type_params: type_params(syntax),
            supertypes: supertypes(syntax),
            underlying: written_type(syntax),
            ..TypeDecl::default()
        };
        let id = self.builder.open_type(declaration, span);
        self.publish(parent, name, Binding::Type(id));
        self.builder.type_decl(id).annotations = self.annotations(prefix.annotations());
        let members = members_of(syntax);
        if modifiers.contains(Modifiers::SINGLETON) {
            self.initialize_inherited(id, syntax);
            self.members(id, &members, Modifiers::STATIC);
            self.imply_instance(id, span.name);
        } else {
            self.constructed_members(id, syntax, &members);
        }
        if kind == TypeKind::Enum {
            self.imply_entries(id, span.name);
        }
        if !self.errors.is_empty() {
            self.initialize(id, true, |this| this.unparsed_within(syntax.span()).into_iter().collect());
        }
        self.builder.close();
        id
    }

    /// Lowers the members of a class. With a primary constructor, property initialisers and `init` blocks become that
    /// constructor's body, because they can see its parameters.
    fn constructed_members(&mut self, ty: TypeId, class: Syntax<'t>, members: &[Syntax<'t>]) {
        let header = class.child("primary_constructor");
        if header.is_none() && base_arguments(class).is_none() {
            self.initialize_inherited(ty, class);
            return self.members(ty, members, Modifiers::empty());
        }
        let written = header.into_iter().flat_map(Syntax::children).filter(|part| part.kind() == "class_parameter");
        let parameter = |syntax| Parameter { syntax, prefix: Prefix::of(syntax), default: after(syntax, "=") };
        let written: Vec<_> = written.map(parameter).collect();
        let only_stores = written.iter().all(|param| param.syntax.child("binding_pattern_kind").is_some())
            && !members.iter().any(|member| member.kind() == "anonymous_initializer");
        let (prefix, (name, span)) = (header.map_or(Prefix(None), Prefix::of), declared(class));
        let constructor = Function {
            name,
            kind: FunctionKind::Constructor,
            visibility: prefix.visibility(),
            modifiers: if only_stores { Modifiers::SYNTHETIC } else { Modifiers::empty() },
            annotations: self.annotations(prefix.annotations()),
            ..Function::default()
        };
        let whole = span.name.cover(header.map_or(span.name, Syntax::span));
        let id = self.open_function(constructor, Sym::default(), DeclSpan { whole, ..span });
        self.declare_parameters(id, &written);
        self.parameter_fields(ty, id, &written);
        let mut statements = self.inherited_parts(ty, class);
        statements.extend(
            (0..members.len()).filter_map(|at| self.member_initializer(ty, &members[at..], Modifiers::empty())),
        );
        self.builder.function(id).body = Some(self.add(Node::Block(statements.into()), class));
        self.close_function(id, None, Vec::new());

        (0..members.len()).for_each(|at| self.member_declarations(ty, &members[at..], Modifiers::empty()));
        if Prefix::of(class).has("data") {
            self.imply_copy(ty, id, span.name);
        }
    }

    fn parameter_fields(&mut self, ty: TypeId, constructor: FuncId, written: &[Parameter<'t>]) {
        let is_open = !self.builder.type_decl(ty).modifiers.contains(Modifiers::FINAL);
        for (param, written) in self.builder.function(constructor).params.clone().into_iter().zip(written) {
            if written.syntax.child("binding_pattern_kind").is_none() {
                continue;
            }
            let own = written.prefix.annotations().filter(|&it| !matches!(use_site(it), None | Some("param")));
            let field = Var {
                name: self.builder.var(param).name,
                visibility: written.prefix.visibility(),
                modifiers: field_modifiers(written.syntax, is_open),
                annotations: self.annotations(own),
                ty: self.builder.var(param).ty.clone(),
                origin: Origin::Var(param),
                ..Var::default()
            };
            self.builder.declare_in(Parent::Type(ty), field, declared(written.syntax).1);
        }
    }

    fn initialize_inherited(&mut self, ty: TypeId, class: Syntax<'t>) {
        if base_arguments(class).or(delegations(class).next()).is_some() {
            self.initialize(ty, false, |this| this.inherited_parts(ty, class));
        }
    }

    /// Lowers the call of the base class's constructor, and the expressions that the class delegates to.
    fn inherited_parts(&mut self, ty: TypeId, class: Syntax<'t>) -> Vec<NodeId> {
        let mut statements = Vec::new();
        if let Some(call) = base_arguments(class) {
            let callee = self.add(Node::Super, call);
            let args = self.arguments(call).into();
            statements.push(self.add(Node::Call { callee, args }, call));
        }
        statements.extend(self.delegates(ty, class));
        statements
    }

    fn delegates(&mut self, ty: TypeId, class: Syntax<'t>) -> Vec<NodeId> {
        let delegate = |clause: Syntax<'t>| {
            let interface = first_type(clause);
            let value = self.required(after(clause, "by"), clause);
            let name = sym(&format!("{}$delegate", interface.last_name().unwrap_or_default()));
            let (modifiers, origin) = (Modifiers::EMBEDDED | Modifiers::SYNTHETIC, Origin::Value(value));
            let field = Var { name, ty: Some(interface), modifiers, origin, ..Var::default() };
            let field = self.builder.declare_in(Parent::Type(ty), field, clause.span());
            self.add(Node::Let { vars: Box::new([field]), value: Some(value) }, clause)
        };
        delegations(class).map(delegate).collect()
    }

    /// Lowers statements into the static or the instance initialiser.
    pub(super) fn initialize(&mut self, ty: TypeId, is_static: bool, lower: impl FnOnce(&mut Self) -> Vec<NodeId>) {
        self.builder.open_initializer(ty, is_static);
        let statements = lower(self);
        self.builder.close_initializer_with(statements);
    }

    fn members(&mut self, ty: TypeId, members: &[Syntax<'t>], implied: Modifiers) {
        for (at, &member) in members.iter().enumerate() {
            let implied = if overrides(member) { Modifiers::empty() } else { implied };
            if matches!(member.kind(), "property_declaration" | "anonymous_initializer") {
                let member_initializer =
                    |this: &mut Self| this.member_initializer(ty, &members[at..], implied).into_iter().collect();
                self.initialize(ty, !implied.is_empty(), member_initializer);
            }
            self.member_declarations(ty, &members[at..], implied);
        }
    }

    /// Lowers what `members[0]` adds to the construction of an instance: an `init` block or a property's initial value.
    fn member_initializer(&mut self, ty: TypeId, members: &[Syntax<'t>], implied: Modifiers) -> Option<NodeId> {
        match members[0].kind() {
            "anonymous_initializer" => Some(self.block(members[0], LastValueUse::Dropped)),
            _ => self.property_field(Property::at(members)?, Parent::Type(ty), implied),
        }
    }

    /// Lowers the functions, constructors and types that `members[0]` declares.
    fn member_declarations(&mut self, ty: TypeId, members: &[Syntax<'t>], implied: Modifiers) {
        let name = self.builder.type_decl(ty).name;
        match members[0].kind() {
            "secondary_constructor" => self.secondary_constructor(members[0], name),
            "companion_object" => self.companion(ty, members[0]),
            "enum_entry" => self.enum_entry(ty, members[0]),
            _ => drop(self.declaration(members, implied)),
        }
    }

    /// Lowers a companion object. The companion's name becomes an alias of the class, and what it inherits or overrides
    /// goes into an anonymous object.
    fn companion(&mut self, ty: TypeId, companion: Syntax<'t>) {
        let (name, span) = declared(companion);
        let alias = TypeDecl {
            name: if name.is_empty() { sym("Companion") } else { name },
            kind: TypeKind::Alias,
            modifiers: Modifiers::STATIC | Modifiers::SYNTHETIC,
            underlying: Some(TypeRef::named(self.builder.type_decl(ty).name)),
            ..TypeDecl::default()
        };
        self.builder.open_type(alias, span);
        self.builder.close();
        // An accessor goes with the property before it.
        let mut is_inherited = false;
        let (inherited, own): (Vec<_>, Vec<_>) = members_of(companion).into_iter().partition(|&member| {
            is_inherited = if matches!(member.kind(), "getter" | "setter") { is_inherited } else { overrides(member) };
            is_inherited
        });
        if specifiers(companion).next().is_some() || !inherited.is_empty() {
            self.initialize(ty, true, |this| {
                vec![this.anonymous(companion, supertypes(companion), &inherited, span.whole)]
            });
        }
        self.members(ty, &own, Modifiers::STATIC);
    }

    fn enum_entry(&mut self, ty: TypeId, entry: Syntax<'t>) {
        let (own, (name, span)) = (TypeRef::named(self.builder.type_decl(ty).name), declared(entry));
        self.initialize(ty, true, |this| {
            let value = if entry.child("class_body").is_some() {
                this.anonymous(entry, Box::new([own.clone()]), &members_of(entry), span.whole)
            } else {
                let args = this.arguments(entry).into();
                let class = this.builder.add(Node::Type(Box::new(own.clone())), span.name);
                this.add(Node::New { class, args }, entry)
            };
            let modifiers = Modifiers::STATIC | Modifiers::FINAL | Modifiers::VARIANT;
            let constant = Var { name, modifiers, ty: Some(own), origin: Origin::Value(value), ..Var::default() };
            let constant = this.builder.declare_in(Parent::Type(ty), constant, span);
            vec![this.add(Node::Let { vars: Box::new([constant]), value: Some(value) }, entry)]
        });
    }

    pub(super) fn object_literal(&mut self, header: Syntax<'t>, body: Option<Syntax<'t>>, span: Span) -> NodeId {
        self.anonymous(header, supertypes(header), &body.map(items).unwrap_or_default(), span)
    }

    /// Lowers an anonymous class, and returns the `New` node that instantiates it.
    fn anonymous(
        &mut self,
        header: Syntax<'t>,
        supertypes: Box<[TypeRef]>,
        members: &[Syntax<'t>],
        span: Span,
    ) -> NodeId {
        let args = self.arguments(base_call(header).unwrap_or(header)).into();
        let class = TypeDecl { visibility: Visibility::Private, supertypes, ..TypeDecl::default() };
        let id = self.builder.open_type(class, DeclSpan { whole: span, ..declared(header).1 });
        if delegations(header).next().is_some() {
            self.initialize(id, false, |this| this.delegates(id, header));
        }
        self.members(id, members, Modifiers::empty());
        self.builder.close();
        let class = self.builder.add(Node::Class(id), span);
        self.builder.add(Node::New { class, args }, span)
    }
}
