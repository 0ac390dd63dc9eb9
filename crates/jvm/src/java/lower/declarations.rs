//! Lowers classes, interfaces, enums and annotation types, with their fields.

use lacuna_ir::{
    Binding, DeclSpan, FuncId, Modifiers, Node, NodeId, Origin, Parent, TypeDecl, TypeId, TypeKind, TypeRef, Var,
    VarId, Visibility,
};
use lacuna_language::syntax::Syntax;

use super::types::{type_params, types_in};
use super::{Lowerer, decl_span, declared_name, lombok, recovery};

pub fn type_kind(syntax_kind: &str) -> Option<TypeKind> {
    match syntax_kind {
        "class_declaration" => Some(TypeKind::Class),
        "interface_declaration" => Some(TypeKind::Interface),
        "enum_declaration" => Some(TypeKind::Enum),
        "record_declaration" => Some(TypeKind::Record),
        "annotation_type_declaration" => Some(TypeKind::Annotation),
        _ => None,
    }
}

impl<'t> Lowerer<'t> {
    pub(super) fn type_declaration(&mut self, syntax: Syntax<'t>) -> TypeId {
        let kind = type_kind(syntax.kind()).unwrap_or_default();
        let parent = self.builder.parent();
        let name = declared_name(syntax.field("name"));
        let span = decl_span(syntax.field("name"), syntax);
        let clauses = ["superclass", "super_interfaces", "extends_interfaces"];
        let declaration = TypeDecl {
            name,
            kind,
            type_params: type_params(syntax),
            supertypes: clauses.into_iter().flat_map(|clause| types_in(syntax.child(clause))).collect(),
            permits: types_in(syntax.field("permits")),
            ..TypeDecl::default()
        };
        let id = self.builder.open_type(declaration, span);
        if matches!(parent, Parent::Function(_)) {
            self.builder.bind_outside(1, name, Binding::Type(id));
        }

        let prefix = self.prefix(syntax);
        let in_interface = parent.as_type().is_some_and(|outer| self.is_interface(outer));
        let mut modifiers = prefix.modifiers;
        if parent != Parent::TOP_LEVEL && (in_interface || kind != TypeKind::Class) {
            modifiers |= Modifiers::STATIC;
        }
        modifiers |= match kind {
            TypeKind::Interface | TypeKind::Annotation => Modifiers::ABSTRACT,
            TypeKind::Record => Modifiers::FINAL,
            _ => Modifiers::empty(),
        };
        let implied_visibility = if in_interface { Visibility::Public } else { Visibility::Package };
        let declaration = self.builder.type_decl(id);
        declaration.visibility = prefix.visibility.unwrap_or(implied_visibility);
        declaration.modifiers = modifiers;
        declaration.annotations = prefix.annotations;

        if kind == TypeKind::Record {
            self.open_record(syntax);
        }
        self.members(id, &syntax.field("body").map(recovery::items).unwrap_or_default());
        if kind == TypeKind::Record {
            self.close_record(id, span.name.into());
        }
        let superclass = types_in(syntax.child("superclass")).into_iter().next();
        lombok::generate(&mut self.builder, id, superclass, span.name);
        self.close_type(id, span);
        id
    }

    /// Lowers an anonymous class, and returns its `Class` node.
    pub(super) fn anonymous_class(&mut self, supertype: TypeRef, body: Syntax<'t>, span: DeclSpan) -> NodeId {
        let class =
            TypeDecl { visibility: Visibility::Private, supertypes: Box::new([supertype]), ..TypeDecl::default() };
        let id = self.builder.open_type(class, span);
        self.members(id, &recovery::items(body));
        self.close_type(id, body.span().into());
        self.add(Node::Class(id), body)
    }

    /// Adds the nameless class that holds the methods and fields of a compact source file.
    pub(super) fn implicit_class(&mut self, members: &[Syntax<'t>]) {
        let [first, ..] = members else { return };
        let whole = members.iter().fold(first.span(), |whole, member| whole.cover(member.span()));
        let modifiers = Modifiers::FINAL | Modifiers::SYNTHETIC;
        let class = TypeDecl { visibility: Visibility::Package, modifiers, ..TypeDecl::default() };
        let id = self.builder.open_type(class, DeclSpan { whole, ..decl_span(None, *first) });
        self.members(id, members);
        self.builder.close();
    }

    fn close_type(&mut self, id: TypeId, span: DeclSpan) {
        let mut errors = Vec::new();
        self.unparsed_within(span.whole, &mut errors);
        for error in errors {
            self.builder.open_initializer(id, true);
            self.builder.close_initializer(error);
        }
        self.builder.close();
    }

    fn is_interface(&mut self, ty: TypeId) -> bool {
        matches!(self.builder.type_decl(ty).kind, TypeKind::Interface | TypeKind::Annotation)
    }

    fn members(&mut self, owner: TypeId, members: &[Syntax<'t>]) {
        let is_local = matches!(self.builder.type_decl(owner).parent, Parent::Function(id) if id != FuncId::TOP_LEVEL);
        if is_local {
            let declarators = members.iter().flat_map(|member| member.fields("declarator"));
            let fields = declarators.map(|declarator| declared_name(declarator.field("name"))).collect();
            self.local_classes.push((VarId(self.builder.code().vars.len() as u32), fields));
        }
        for &member in members {
            self.member_declaration(owner, member);
        }
        if is_local {
            self.local_classes.pop();
        }
    }

    fn member_declaration(&mut self, owner: TypeId, member: Syntax<'t>) {
        match member.kind() {
            "field_declaration" | "constant_declaration" | "local_variable_declaration" => {
                member.fields("declarator").for_each(|declarator| self.field(owner, member, declarator));
            }
            "method_declaration"
            | "constructor_declaration"
            | "compact_constructor_declaration"
            | "annotation_type_element_declaration" => self.method(member, owner),
            "enum_constant" => self.enum_constant(owner, member),
            kind if type_kind(kind).is_some() => {
                self.type_declaration(member);
            }
            kind => {
                self.builder.open_initializer(owner, kind != "block");
                let statement = match member.child("block") {
                    Some(block) if kind == "static_initializer" => self.block(block),
                    _ if kind == "block" => self.block(member),
                    _ => self.unparsed(member),
                };
                self.builder.close_initializer(statement);
            }
        }
    }

    fn field(&mut self, owner: TypeId, declaration: Syntax<'t>, declarator: Syntax<'t>) {
        let (mut field, span) = self.variable(declaration, declarator);
        if self.is_interface(owner) {
            field.visibility = Visibility::Public;
            field.modifiers |= Modifiers::STATIC | Modifiers::FINAL;
        } else if lombok::is_utility_class(self.builder.code(), owner) {
            field.modifiers |= Modifiers::STATIC;
        }
        match declarator.field("value") {
            Some(value) => self.initialized_field(owner, field, span, |this, ty| this.initial_value(value, ty)),
            None => {
                self.builder.declare(field, span);
            }
        }
    }

    fn enum_constant(&mut self, owner: TypeId, constant: Syntax<'t>) {
        let ty = TypeRef::named(self.builder.type_decl(owner).name);
        let (field, span) = self.variable(constant, constant);
        let modifiers = Modifiers::STATIC | Modifiers::FINAL | Modifiers::VARIANT;
        let field = Var { visibility: Visibility::Public, modifiers, ty: Some(ty.clone()), ..field };
        self.initialized_field(owner, field, span, |this, _| {
            let args = this.arguments(constant);
            let class = match constant.field("body") {
                Some(body) => this.anonymous_class(ty, body, span),
                None => this.type_node(ty, span.name),
            };
            this.add(Node::New { class, args }, constant)
        });
    }

    fn initialized_field(
        &mut self,
        owner: TypeId,
        field: Var,
        span: DeclSpan,
        value: impl FnOnce(&mut Self, Option<&TypeRef>) -> NodeId,
    ) {
        self.builder.open_initializer(owner, field.modifiers.contains(Modifiers::STATIC));
        let value = value(self, field.ty.as_ref());
        let field = self.builder.declare_in(Parent::Type(owner), Var { origin: Origin::Value(value), ..field }, span);
        let statement = self.builder.add(Node::Let { vars: Box::new([field]), value: Some(value) }, span.whole);
        self.builder.close_initializer(statement);
    }
}
