//! Lowers type expressions and type declarations.

use lacuna_ir::{
    Binding, DeclSpan, Literal, Modifiers, Node, NodeId, Nodes, TypeDecl, TypeId, TypeKind, TypeRef, Var, sym,
};
use lacuna_language::syntax::Syntax;

use super::ambiguous::Form;
use super::{Lowerer, is_blank, literals, names, parsed_children, visibility_by_case, without_parentheses};

impl<'t> Lowerer<'t> {
    pub(super) fn type_in(&mut self, parent: Syntax<'t>, field: &str) -> TypeRef {
        parent.field(field).map_or(TypeRef::Unknown, |ty| self.ty(ty))
    }

    /// Lowers a type, even one that the grammar took for an expression.
    pub(super) fn ty(&mut self, syntax: Syntax<'t>) -> TypeRef {
        let syntax = without_parentheses(syntax);
        match Form::of(syntax) {
            Some(Form::Name) => return TypeRef::named(syntax.sym()),
            Some(Form::Selector(package, name)) => {
                return TypeRef::Named { path: Box::new([package.sym(), name.sym()]), args: Box::default() };
            }
            Some(Form::Star(target)) => return TypeRef::Pointer(Box::new(self.ty(target))),
            Some(Form::Subscript(generic, args)) => {
                let TypeRef::Named { path, .. } = self.ty(generic) else { return TypeRef::Unknown };
                return TypeRef::Named { path, args: self.types(args) };
            }
            None => {}
        }
        let mut part = |field| Box::new(self.type_in(syntax, field));
        match syntax.kind() {
            "slice_type" => TypeRef::List(part("element")),
            "array_type" | "implicit_length_array_type" => TypeRef::Array {
                element: part("element"),
                length: sym(syntax.field("length").map_or("...", Syntax::text)),
            },
            "map_type" => TypeRef::Map { key: part("key"), value: part("value") },
            "channel_type" => TypeRef::Channel(part("value")),
            "function_type" => self.function_type(syntax),
            "negated_type" | "type_elem" | "type_constraint" => {
                one_or(self.types(parsed_children(syntax)), TypeRef::Union)
            }
            "interface_type" if parsed_children(syntax).next().is_none() => TypeRef::named(sym("any")),
            "struct_type" | "interface_type" => {
                let span = DeclSpan { name: syntax.tokens().next().unwrap_or(syntax).span(), whole: syntax.span() };
                let id = self.builder.open_type(TypeDecl::default(), span);
                self.complete_type(id, Some(syntax));
                TypeRef::Inline(id)
            }
            _ => TypeRef::Unknown,
        }
    }

    pub(super) fn types(&mut self, list: impl IntoIterator<Item = Syntax<'t>>) -> Box<[TypeRef]> {
        list.into_iter().map(|ty| self.ty(ty)).collect()
    }

    pub(super) fn type_node(&mut self, syntax: Syntax<'t>) -> NodeId {
        let ty = self.ty(syntax);
        self.add(Node::Type(Box::new(ty)), syntax)
    }

    pub(super) fn type_spec(&mut self, spec: Syntax<'t>) {
        let Some(name) = spec.field("name") else { return };
        let kind = if spec.kind() == "type_alias" { TypeKind::Alias } else { TypeKind::Defined };
        let visibility = self.visibility(name.text());
        let type_params = self.type_params(spec).into();
        let declaration = TypeDecl { name: name.sym(), kind, visibility, type_params, ..TypeDecl::default() };
        let id = self.builder.open_type(declaration, DeclSpan { name: name.span(), whole: spec.span() });
        if !is_blank(name) {
            self.builder.bind_outside(1, name.sym(), Binding::Type(id));
        }
        self.complete_type(id, spec.field("type").map(without_parentheses));
    }

    /// Lowers the definition of the open type, and closes it.
    fn complete_type(&mut self, id: TypeId, definition: Option<Syntax<'t>>) {
        let is_alias = self.builder.type_decl(id).kind == TypeKind::Alias;
        match definition {
            Some(body) if !is_alias && body.kind() == "struct_type" => {
                self.builder.type_decl(id).kind = TypeKind::Struct;
                parsed_children(body).flat_map(parsed_children).for_each(|field| self.field(field));
            }
            Some(body) if !is_alias && body.kind() == "interface_type" => self.interface(id, body),
            _ => self.builder.type_decl(id).underlying = Some(definition.map_or(TypeRef::Unknown, |ty| self.ty(ty))),
        }
        self.builder.close();
        // Tags are lowered outside all types, since nodes added inside a type would give it an initialiser.
        if self.builder.parent().as_type().is_none() {
            for (field, tag) in std::mem::take(&mut self.tags) {
                self.builder.var(field).annotations = self.tag(tag);
            }
        }
    }

    fn field(&mut self, syntax: Syntax<'t>) {
        let mut ty = self.type_in(syntax, "type");
        let mut modifiers = Modifiers::empty();
        let mut declared: Vec<_> = names(syntax).collect();
        if declared.is_empty() {
            modifiers = Modifiers::EMBEDDED;
            declared.extend(syntax.descendants().find(|part| part.kind() == "type_identifier"));
            if syntax.child("*").is_some() {
                ty = TypeRef::Pointer(Box::new(ty));
            }
        }
        for name in declared {
            let visibility = visibility_by_case(name.text());
            let var = Var { name: name.sym(), visibility, modifiers, ty: Some(ty.clone()), ..Var::default() };
            let field = self.builder.declare(var, DeclSpan { name: name.span(), whole: syntax.span() });
            self.tags.extend(syntax.field("tag").map(|tag| (field, tag)));
        }
    }

    fn tag(&mut self, tag: Syntax<'t>) -> Nodes {
        let text = literals::text(tag.text());
        let annotations = literals::tag_pairs(&text).map(|(key, value)| {
            let value = self.add(Node::Literal(Literal::Text(value.into())), tag);
            self.annotation(key, Box::new([value]), tag.span())
        });
        annotations.collect()
    }

    fn interface(&mut self, id: TypeId, body: Syntax<'t>) {
        let mut supertypes = Vec::new();
        let mut type_sets = Vec::new();
        for element in parsed_children(body) {
            if element.kind() == "method_elem" {
                self.declared_function(element);
                continue;
            }
            let is_embedded = !element.text().starts_with('~') && !self.is_basic_type(element.text());
            match self.ty(element) {
                ty @ (TypeRef::Named { .. } | TypeRef::Inline(_)) if is_embedded => supertypes.push(ty),
                terms => type_sets.push(terms),
            }
        }
        let interface = self.builder.type_decl(id);
        interface.kind = TypeKind::Interface;
        interface.supertypes = supertypes.into();
        interface.underlying = (!type_sets.is_empty()).then(|| one_or(type_sets.into(), TypeRef::Intersection));
    }
}

fn one_or(types: Box<[TypeRef]>, combine: fn(Box<[TypeRef]>) -> TypeRef) -> TypeRef {
    match <Box<[TypeRef; 1]>>::try_from(types) {
        Ok(only) => {
            let [only] = *only;
            only
        }
        Err(several) => combine(several),
    }
}
