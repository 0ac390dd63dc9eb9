//! Lowers methods, constructors and lambdas, and adds those that Java declares implicitly.

use lacuna_ir::{
    Builder, DeclSpan, FuncId, Function, FunctionKind, Modifiers, Node, Origin, Parent, TypeId, TypeKind, TypeRef, Var,
    VarId, Visibility,
};
use lacuna_language::syntax::Syntax;

use super::types::{field_type, first_type, type_params, types_in, with_dimensions};
use super::{Lowerer, decl_span, declared_name};

impl<'t> Lowerer<'t> {
    /// Lowers a method, a constructor or an annotation's element.
    pub(super) fn method(&mut self, syntax: Syntax<'t>, owner: TypeId) {
        let prefix = self.prefix(syntax);
        let is_constructor = syntax.kind().ends_with("constructor_declaration");
        let name = syntax.field("name");
        let body = syntax.field("body");
        let (implied_visibility, is_abstract) = match self.builder.type_decl(owner).kind {
            TypeKind::Interface | TypeKind::Annotation => (Visibility::Public, body.is_none()),
            TypeKind::Enum if is_constructor => (Visibility::Private, false),
            _ => (Visibility::Package, false),
        };
        let function = Function {
            name: declared_name(name),
            kind: if is_constructor { FunctionKind::Constructor } else { FunctionKind::Named },
            visibility: prefix.visibility.unwrap_or(implied_visibility),
            modifiers: if is_abstract { prefix.modifiers | Modifiers::ABSTRACT } else { prefix.modifiers },
            annotations: prefix.annotations,
            type_params: type_params(syntax),
            returns: (!is_constructor).then(|| with_dimensions(field_type(syntax, "type"), syntax)),
            throws: types_in(syntax.child("throws")),
            ..Function::default()
        };
        let id = self.builder.open_function(function, decl_span(name, syntax));
        let params = match syntax.kind() {
            "compact_constructor_declaration" => self.components(owner),
            _ => self.parameters(syntax),
        };
        declare_params(&mut self.builder, id, params);
        self.builder.function(id).body = body.map(|body| self.block(body));
        self.builder.close();

        if let Some(default) = syntax.field("value") {
            self.builder.open_initializer(owner, true);
            let default = self.expression(default);
            self.builder.close_initializer(default);
        }
    }

    pub(super) fn lambda(&mut self, syntax: Syntax<'t>) -> FuncId {
        let lambda = Function { kind: FunctionKind::Lambda, visibility: Visibility::Private, ..Function::default() };
        let id = self.builder.open_function(lambda, decl_span(None, syntax));
        let params = self.parameters(syntax);
        declare_params(&mut self.builder, id, params);
        let body = match syntax.field("body") {
            Some(block) if block.kind() == "block" => self.block(block),
            written => {
                let value = self.field_expression(syntax, "body");
                let result = self.add(Node::Return(Some(value)), written.unwrap_or(syntax));
                self.add(Node::Block(Box::new([result])), written.unwrap_or(syntax))
            }
        };
        self.builder.function(id).body = Some(body);
        self.builder.close();
        id
    }

    /// Reads the parameters of a function or the components of a record, without declaring them.
    pub(super) fn parameters(&mut self, holder: Syntax<'t>) -> Vec<(Var, DeclSpan)> {
        match holder.field("parameters") {
            Some(only) if only.kind() == "identifier" => self.parameter(only).into_iter().collect(),
            list => list.into_iter().flat_map(Syntax::children).filter_map(|param| self.parameter(param)).collect(),
        }
    }

    fn parameter(&mut self, param: Syntax<'t>) -> Option<(Var, DeclSpan)> {
        match param.kind() {
            "identifier" => Some((Var { name: declared_name(Some(param)), ..Var::default() }, param.span().into())),
            // An annotated receiver may be read as a parameter called `this`.
            "formal_parameter" => Some(self.variable(param, param)).filter(|(var, _)| var.name != "this"),
            "spread_parameter" => {
                let (var, span) = self.variable(param, param.child("variable_declarator")?);
                let ty = Some(TypeRef::List(Box::new(first_type(param))));
                Some((Var { ty, modifiers: var.modifiers | Modifiers::VARIADIC, ..var }, span))
            }
            _ => None,
        }
    }

    /// Creates a parameter with the name, type and annotations of a field.
    pub(super) fn param_for(&mut self, field: VarId) -> Var {
        let Var { name, ty, annotations, modifiers, .. } = self.builder.var(field).clone();
        Var { name, ty, annotations, modifiers: modifiers & Modifiers::VARIADIC, ..Var::default() }
    }

    /// Adds a function without a body to the open type, unless that has one of the same name and arity.
    pub(super) fn add_implicit_function(&mut self, function: Function, params: Vec<Var>, span: DeclSpan) {
        let Parent::Type(owner) = self.builder.parent() else { return };
        let code = &*self.builder.code();
        let mut members = code[owner].functions.iter().map(|&id| &code[id]);
        if !members.any(|member| member.name == function.name && member.params.len() == params.len()) {
            self.synthesize(function, params.into_iter().map(|param| (param, span)).collect(), span);
        }
    }

    /// Adds a function without a body to the open type.
    pub(super) fn synthesize(&mut self, function: Function, params: Vec<(Var, DeclSpan)>, span: DeclSpan) -> FuncId {
        let modifiers = function.modifiers | Modifiers::SYNTHETIC;
        let id = self.builder.open_function(Function { modifiers, ..function }, span);
        declare_params(&mut self.builder, id, params);
        self.builder.close();
        id
    }
}

pub fn declare_params(builder: &mut Builder, function: FuncId, params: Vec<(Var, DeclSpan)>) {
    let declare = |((var, span), position): ((Var, DeclSpan), u16)| {
        builder.declare_bound(Var { origin: Origin::Argument(position), ..var }, span)
    };
    let params = params.into_iter().zip(0..=u16::MAX).map(declare).collect();
    builder.function(function).params = params;
}
