//! Lowers the declarations that bind a name: functions, classes, interfaces, aliases, enums and namespaces.

use super::{
    Binding, Function, Label, Lowerer, Modifiers, Node, NodeId, Origin, Syntax, TypeDecl, TypeId, TypeKind, Var,
    Visibility, first_part, parts,
};

impl<'t> Lowerer<'t> {
    /// Lowers a declaration other than a variable's. Returns false if `syntax` is not such a declaration.
    pub(super) fn declaration(&mut self, syntax: Syntax<'t>, out: &mut Vec<NodeId>) -> bool {
        let Some(name) = syntax.field("name") else { return false };
        let label = Label::of(name);
        let is_member = self.builder.parent().as_type().is_some();
        let modifiers = if is_member { Modifiers::STATIC } else { Modifiers::empty() };
        let visibility = Visibility::Private;
        let header = |kind| TypeDecl { name: label.name, kind, visibility, modifiers, ..TypeDecl::default() };
        let ty = match syntax.kind() {
            "function_declaration" | "generator_function_declaration" | "function_signature" => {
                let id = self.function(syntax, label, Function { visibility, modifiers, ..Function::default() });
                self.bind(self.builder.depth(), label.name, Binding::Function(id));
                out.extend((!is_member).then(|| self.add(Node::Function(id), syntax)));
                return true;
            }
            "internal_module" | "module" => {
                self.namespace(syntax, &dotted_parts(name), header(TypeKind::Namespace), out);
                return true;
            }
            "class_declaration" | "abstract_class_declaration" => {
                let id = self.class(syntax, label, header(TypeKind::Class));
                out.push(self.add(Node::Class(id), syntax));
                id
            }
            "interface_declaration" => self.type_declaration(syntax, label, header(TypeKind::Interface)),
            "type_alias_declaration" => self.type_declaration(syntax, label, header(TypeKind::Alias)),
            "enum_declaration" => self.type_declaration(syntax, label, header(TypeKind::Enum)),
            _ => return false,
        };
        self.bind(self.builder.depth(), label.name, Binding::Type(ty));
        true
    }

    fn type_declaration(&mut self, syntax: Syntax<'t>, label: Label, header: TypeDecl) -> TypeId {
        let id = self.builder.open_type(header, label.declares(syntax));
        self.builder.type_decl(id).type_params = self.type_params(syntax);
        self.builder.type_decl(id).underlying = syntax.field("value").map(|ty| self.type_ref(ty));
        if let Some(clause) = syntax.child("extends_type_clause") {
            self.builder.type_decl(id).supertypes = self.type_refs(clause);
        }
        match syntax.field("body") {
            Some(body) if body.kind() == "enum_body" => self.variants(id, body),
            Some(body) => self.members(id, body),
            None => {}
        }
        self.builder.close();
        id
    }

    fn variants(&mut self, ty: TypeId, body: Syntax<'t>) {
        for member in parts(body) {
            let label = Label::of_key(member.field("name").unwrap_or(member));
            let modifiers = Modifiers::STATIC | Modifiers::FINAL | Modifiers::VARIANT;
            self.field(ty, member, label, Var { name: label.name, modifiers, ..Var::default() });
            // A constant's value may refer to an earlier constant without the enum's name.
            if let Some(&variant) = self.builder.type_decl(ty).fields.last() {
                self.builder.bind(label.name, Binding::Var(variant));
            }
        }
        self.leftover_member_errors(ty, body);
    }

    /// Lowers a namespace. `names` are the parts of its dotted name: `namespace a.b {}` becomes one namespace inside
    /// another.
    fn namespace(&mut self, syntax: Syntax<'t>, names: &[Syntax<'t>], header: TypeDecl, out: &mut Vec<NodeId>) {
        let Some((&name, inner_names)) = names.split_first() else { return };
        let label = Label::of_key(name);
        let id = self.builder.open_type(TypeDecl { name: label.name, ..header.clone() }, label.declares(syntax));
        let outer = self.namespace.replace((id, self.builder.depth()));
        let mut statements = Vec::new();
        self.with_own_vars(|this| match syntax.field("body") {
            Some(body) if inner_names.is_empty() => this.statements(body.children(), &mut statements),
            _ => {
                let header = TypeDecl { visibility: Visibility::Public, modifiers: Modifiers::STATIC, ..header };
                this.namespace(syntax, inner_names, header, &mut statements);
            }
        });
        statements.into_iter().for_each(|statement| self.add_to_static_initializer(id, statement));
        self.namespace = outer;
        self.builder.close();
        // `declare module "x"` describes another module, and declares no name in this one.
        if name.kind() != "string" {
            self.bind(self.builder.depth(), label.name, Binding::Type(id));
        }
        out.push(self.add(Node::Class(id), syntax));
    }

    /// Lowers `declare …`. Everything that it declares in a namespace or in `global` is public, even without `export`.
    pub(super) fn ambient_declaration(&mut self, syntax: Syntax<'t>, out: &mut Vec<NodeId>) {
        let first = self.bound.len();
        let depth = self.builder.depth();
        let global = syntax.child("statement_block");
        self.statements(parts(global.unwrap_or(syntax)), out);
        let declared = self.bound[first..].to_vec();
        for (bound_at, _, binding) in declared {
            if global.is_some() || bound_at > depth {
                self.set_visibility(binding, Visibility::Public);
            } else if depth == 0 {
                self.ambient.push(binding);
            }
        }
    }

    /// Sets the visibility of a declaration, and of the function or class that a variable holds.
    pub(super) fn set_visibility(&mut self, binding: Binding, visibility: Visibility) {
        match binding {
            Binding::Function(id) => self.builder.function(id).visibility = visibility,
            Binding::Type(id) => self.builder.type_decl(id).visibility = visibility,
            Binding::Var(id) => {
                self.builder.var(id).visibility = visibility;
                let Origin::Value(mut value) = self.builder.var(id).origin else { return };
                while let Node::Cast { value: inner, .. } = *self.builder.node(value) {
                    value = inner;
                }
                match *self.builder.node(value) {
                    Node::Function(id) => self.set_visibility(Binding::Function(id), visibility),
                    Node::Class(id) => self.set_visibility(Binding::Type(id), visibility),
                    _ => {}
                }
            }
        }
    }
}

/// Splits `a.b.c` into its names. Any other syntax is returned as a single part.
pub fn dotted_parts(mut syntax: Syntax) -> Vec<Syntax> {
    let mut names = Vec::new();
    while matches!(syntax.kind(), "member_expression" | "nested_identifier" | "nested_type_identifier")
        && let (Some(qualifier), Some(name)) = (first_part(syntax), parts(syntax).last())
    {
        names.push(name);
        syntax = qualifier;
    }
    names.push(syntax);
    names.reverse();
    names
}
