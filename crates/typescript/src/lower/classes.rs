//! Lowers classes, and the members of classes, interfaces and object types.

use lacuna_ir::Literal;
use rustc_hash::FxHashSet;

use super::expressions::{bare, is_function};
use super::functions::modifiers;
use super::{
    Binding, Function, FunctionKind, Label, Lowerer, Modifiers, Node, Nodes, Origin, Syntax, TypeDecl, TypeId, TypeRef,
    Var, Visibility, first_part, parts,
};

impl<'t> Lowerer<'t> {
    /// Lowers a class expression. `label` names the variable or property that the class is assigned to, if any.
    pub(super) fn class_expression(&mut self, syntax: Syntax<'t>, label: Option<Label>) -> TypeId {
        let label = label.or_else(|| syntax.field("name").map(Label::of));
        self.class(syntax, label.unwrap_or_else(|| Label::implied("", syntax)), TypeDecl::default())
    }

    /// Lowers a class. `header` holds what only the caller knows about it, such as its visibility.
    pub(super) fn class(&mut self, syntax: Syntax<'t>, label: Label, mut header: TypeDecl) -> TypeId {
        header.name = label.name;
        header.modifiers |= modifiers(syntax);
        header.annotations = self.decorators(syntax.children());
        let id = self.builder.open_type(header, label.declares(syntax));
        if let Some(own_name) = syntax.field("name") {
            self.builder.bind(own_name.sym(), Binding::Type(id));
        }
        self.builder.type_decl(id).type_params = self.type_params(syntax);
        let mut supertypes = Vec::new();
        for clause in syntax.child("class_heritage").into_iter().flat_map(parts) {
            match clause.field("value") {
                Some(base) => supertypes.push(self.base_class(id, base, clause)),
                None => supertypes.extend(self.type_refs(clause)),
            }
        }
        self.builder.type_decl(id).supertypes = supertypes.into();
        if let Some(body) = syntax.field("body") {
            self.members(id, body);
        }
        self.builder.close();
        id
    }

    fn base_class(&mut self, class: TypeId, base: Syntax<'t>, clause: Syntax<'t>) -> TypeRef {
        let mut named = bare(base);
        let mut generic = clause;
        if named.kind() == "instantiation_expression" {
            (generic, named) = (named, first_part(named).unwrap_or(named));
        }
        self.named_type(named, generic).unwrap_or_else(|| {
            let expression = self.outside_members(|this| this.expression(base));
            self.add_to_static_initializer(class, expression);
            self.mapped_type(named).unwrap_or(TypeRef::Unknown)
        })
    }

    /// The type that one of NestJS's functions derives from a class or a zod schema: `Omit<User, 'id'>` for
    /// `OmitType(User, ['id'])`.
    fn mapped_type(&mut self, call: Syntax<'t>) -> Option<TypeRef> {
        let function = call.field("function")?.text();
        let args: Vec<_> = parts(call.field("arguments")?).collect();
        if let ("createZodDto", &[schema]) = (function, &args[..]) {
            let TypeRef::Named { path, .. } = self.named_type(schema, schema)? else { return None };
            return Some(TypeRef::Named { path: ["infer".into()].into(), args: [TypeRef::TypeOf(path)].into() });
        }
        let view = function.strip_suffix("Type")?;
        let mut source = |class: Syntax<'t>| self.mapped_type(class).or_else(|| self.named_type(class, class));
        let args = match (view, &args[..]) {
            ("Partial", &[class]) => vec![source(class)?],
            ("Omit" | "Pick", &[class, keys]) => {
                let list = if keys.kind() == "as_expression" { first_part(keys)? } else { keys };
                let key = |key: Syntax<'t>| {
                    let name = key.text().strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])?;
                    Some(TypeRef::Literal(Literal::Text(name.into())))
                };
                let keys = parts(list).map(key).collect::<Option<_>>().filter(|_| list.kind() == "array")?;
                vec![source(class)?, TypeRef::Union(keys)]
            }
            _ => return None,
        };
        Some(TypeRef::Named { path: [view.into()].into(), args: args.into() })
    }

    /// Lowers the body of the open class, interface or object type.
    pub(super) fn members(&mut self, ty: TypeId, body: Syntax<'t>) {
        let identity = |member: Syntax<'t>| (member.field("name").map(Syntax::text), member.child("static").is_some());
        let implemented: FxHashSet<_> =
            parts(body).filter(|member| member.kind() == "method_definition").map(identity).collect();
        // A method's decorators are its siblings, and a field's are its children.
        let mut decorators = Vec::new();
        for member in parts(body) {
            match member.kind() {
                "decorator" => decorators.push(member),
                "method_signature" if implemented.contains(&identity(member)) => {}
                "class_static_block" => {
                    let Some(block) = member.field("body") else { continue };
                    self.builder.open_initializer(ty, true);
                    let block = self.with_own_vars(|this| this.block(block));
                    self.builder.close_initializer(block);
                }
                _ => {
                    let annotations = self.decorators(decorators.drain(..).chain(member.children()));
                    self.member(ty, member, annotations);
                }
            }
        }
        self.leftover_member_errors(ty, body);
    }

    fn member(&mut self, ty: TypeId, member: Syntax<'t>, annotations: Nodes) {
        let mut label = match (member.kind(), member.field("name")) {
            ("call_signature", _) => Label::implied("()", member),
            ("construct_signature", _) => Label::implied("constructor", member),
            ("index_signature", _) => Label::implied("[]", member),
            // The resolver can look up a key such as `[Column.id]`.
            ("property_signature", Some(name))
                if first_part(name).is_some_and(|key| key.kind() == "member_expression") =>
            {
                Label { name: name.sym(), span: name.span() }
            }
            (_, Some(name)) => Label::of_key(name),
            _ => return,
        };
        let visibility = visibility(member);
        let modifiers = modifiers(member);
        let is_field = matches!(member.kind(), "public_field_definition" | "property_signature" | "index_signature");
        let function =
            if is_field { member.field("value").map(bare).filter(|&v| is_function(v)) } else { Some(member) };
        let Some(function) = function else {
            let field = Var { name: label.name, visibility, modifiers, annotations, ..Var::default() };
            return self.field(ty, member, label, field);
        };
        let mut header =
            Function { kind: accessor_kind(member), visibility, modifiers, annotations, ..Function::default() };
        if label.name == "constructor" && !is_field && !modifiers.contains(Modifiers::STATIC) {
            header.kind = FunctionKind::Constructor;
            label.name = self.builder.type_decl(ty).name;
        }
        self.function(function, label, header);
    }

    /// Declares a field or an enum's constant. Its value, if it has one, goes in an initialiser.
    pub(super) fn field(&mut self, ty: TypeId, member: Syntax<'t>, label: Label, mut field: Var) {
        field.ty = member.field("type").map(|ty| self.type_ref(ty));
        let is_static = field.modifiers.contains(Modifiers::STATIC);
        let id = self.builder.declare(field, label.declares(member));
        if let Some(value) = member.field("value") {
            self.builder.open_initializer(ty, is_static);
            let value = self.named_value(value, Some(label));
            self.builder.var(id).origin = Origin::Value(value);
            let statement = self.add(Node::Let { vars: [id].into(), value: Some(value) }, member);
            self.builder.close_initializer(statement);
        }
    }
}

pub fn accessor_kind(method: Syntax) -> FunctionKind {
    let kind = |token: Syntax| match token.kind() {
        "get" | "static get" => Some(FunctionKind::Getter),
        "set" => Some(FunctionKind::Setter),
        _ => None,
    };
    method.tokens().find_map(kind).unwrap_or_default()
}

pub fn visibility(member: Syntax) -> Visibility {
    match member.child("accessibility_modifier").map(Syntax::text) {
        Some("private") => Visibility::Private,
        Some("protected") => Visibility::Protected,
        _ if member.child("private_property_identifier").is_some() => Visibility::Private,
        _ => Visibility::Public,
    }
}
