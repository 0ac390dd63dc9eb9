//! Lowers functions of every form, and their parameters.

use super::{
    Binding, FuncId, Function, FunctionKind, Label, Lowerer, Modifiers, Node, NodeId, Origin, Parent, Syntax, Var,
    VarId, classes, expressions, first_part, parts,
};

impl<'t> Lowerer<'t> {
    /// Lowers a function expression. `label` names the variable or property that the function is assigned to, if any.
    pub(super) fn function_expression(&mut self, syntax: Syntax<'t>, label: Option<Label>) -> FuncId {
        let kind = if label.is_some() { FunctionKind::Named } else { FunctionKind::Lambda };
        let own_name = || syntax.field("name").filter(|_| expressions::is_function(syntax)).map(Label::of);
        let label = label.or_else(own_name).unwrap_or_else(|| Label::implied("", syntax));
        self.function(syntax, label, Function { kind, ..Function::default() })
    }

    /// Lowers anything that has parameters. `header` holds what only the caller knows about it, such as its kind.
    pub(super) fn function(&mut self, syntax: Syntax<'t>, label: Label, mut header: Function) -> FuncId {
        header.name = label.name;
        header.modifiers |= modifiers(syntax);
        let first = syntax.field("parameters").and_then(first_part);
        header.modifiers.set(Modifiers::NEEDS_THIS, first.is_some_and(is_this));
        let id = self.builder.open_function(header, label.declares(syntax));
        if let Some(own_name) = syntax.field("name").filter(|_| expressions::is_function(syntax)) {
            self.builder.bind(own_name.sym(), Binding::Function(id));
        }
        self.with_own_vars(|this| {
            this.builder.function(id).type_params = this.type_params(syntax);
            this.builder.function(id).params = this.parameters(syntax);
            let returns = syntax.field("return_type").or_else(|| syntax.field("type"));
            this.builder.function(id).returns = returns.map(|ty| this.type_ref(ty));
            this.builder.function(id).body = syntax.field("body").map(|body| this.function_body(body));
        });
        self.builder.close();
        id
    }

    fn function_body(&mut self, body: Syntax<'t>) -> NodeId {
        let mut statements = Vec::new();
        if body.kind() == "statement_block" {
            self.statements(body.children(), &mut statements);
        } else {
            let value = self.expression(body);
            self.leftover_errors(body, &mut statements);
            statements.push(self.add(Node::Return(Some(value)), body));
        }
        self.add(Node::Block(statements.into()), body)
    }

    fn parameters(&mut self, function: Syntax<'t>) -> Box<[VarId]> {
        if let Some(only) = function.field("parameter") {
            return [self.whole_variable(only, Var { origin: Origin::Argument(0), ..Var::default() }, only)].into();
        }
        (0..=u16::MAX).zip(parameters(function)).map(|(position, syntax)| self.parameter(syntax, position)).collect()
    }

    fn parameter(&mut self, syntax: Syntax<'t>, position: u16) -> VarId {
        let mut pattern = syntax.field("pattern").unwrap_or(syntax);
        let mut var = Var {
            annotations: self.decorators(syntax.children()),
            ty: syntax.field("type").map(|ty| self.type_ref(ty)),
            origin: Origin::Argument(position),
            default: syntax.field("value").map(|default| self.expression(default)),
            ..Var::default()
        };
        var.modifiers.set(Modifiers::OPTIONAL, var.default.is_some() || syntax.kind() == "optional_parameter");
        if pattern.kind() == "rest_pattern" {
            var.modifiers |= Modifiers::VARIADIC;
            pattern = first_part(pattern).unwrap_or(pattern);
        }
        let id = self.whole_variable(pattern, var, syntax);
        if syntax
            .tokens()
            .any(|token| matches!(token.kind(), "accessibility_modifier" | "override_modifier" | "readonly"))
        {
            self.parameter_property(id, syntax, pattern);
        }
        id
    }

    fn parameter_property(&mut self, parameter: VarId, syntax: Syntax<'t>, name: Syntax<'t>) {
        let Parent::Function(constructor) = self.builder.parent() else { return };
        let class @ Parent::Type(_) = self.builder.function(constructor).parent else { return };
        let field = Var {
            name: name.sym(),
            visibility: classes::visibility(syntax),
            modifiers: modifiers(syntax),
            ty: self.builder.var(parameter).ty.clone(),
            origin: Origin::Var(parameter),
            ..Var::default()
        };
        self.builder.declare_in(class, field, Label::of(name).declares(syntax));
    }
}

/// The parameters that a caller passes, which excludes a `this` parameter.
pub fn parameters<'t>(function: Syntax<'t>) -> impl Iterator<Item = Syntax<'t>> {
    let all = function.field("parameters").into_iter().flat_map(parts);
    all.filter(|&parameter| !is_this(parameter))
}

fn is_this(parameter: Syntax) -> bool {
    parameter.field("pattern").is_some_and(|pattern| pattern.kind() == "this")
}

/// The modifiers that are written on a function, a member or a class.
pub fn modifiers(syntax: Syntax) -> Modifiers {
    let modifier = |token: Syntax| match token.kind() {
        "static" | "static get" => Modifiers::STATIC,
        "abstract" => Modifiers::ABSTRACT,
        "readonly" => Modifiers::FINAL,
        "async" => Modifiers::ASYNC,
        "*" => Modifiers::GENERATOR,
        "override_modifier" => Modifiers::OVERRIDE,
        "?" => Modifiers::OPTIONAL,
        _ => Modifiers::empty(),
    };
    syntax.tokens().map(modifier).collect()
}
