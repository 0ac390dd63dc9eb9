//! Lowers functions, secondary constructors and lambdas.

use lacuna_ir::{
    Binding, DeclSpan, FuncId, Function, FunctionKind, Modifiers, Node, NodeId, Origin, Parent, Sym, TypeRef, Var,
    VarId, Visibility, sym,
};
use lacuna_language::syntax::Syntax;

use super::annotations::Prefix;
use super::statements::LastValueUse;
use super::types::{first_type, type_params, written_type};
use super::{Lowerer, after, declared, parts};
use crate::kotlin::callbacks::{has_no_parameter, ignores_result};

/// A parameter as it is written.
#[derive(Clone, Copy)]
pub struct Parameter<'t> {
    pub syntax: Syntax<'t>,
    pub prefix: Prefix<'t>,
    pub default: Option<Syntax<'t>>,
}

/// Groups a function's modifiers, parameters and default values, which the grammar lists side by side.
fn parameters(function: Syntax<'_>) -> Vec<Parameter<'_>> {
    let (mut found, mut modifiers): (Vec<Parameter>, _) = (Vec::new(), None);
    for part in function.child("function_value_parameters").into_iter().flat_map(parts) {
        match (part.kind(), found.last_mut()) {
            ("parameter_modifiers", _) => modifiers = Some(part),
            ("parameter", _) => found.push(Parameter { syntax: part, prefix: Prefix(modifiers.take()), default: None }),
            (_, Some(last)) => last.default = Some(part),
            _ => {}
        }
    }
    found
}

/// The result type of a function with a block body. It is qualified, since a project may have a `Unit` of its own.
pub(super) fn unit() -> TypeRef {
    TypeRef::Named { path: Box::new([sym("kotlin"), sym("Unit")]), args: Box::default() }
}

impl<'t> Lowerer<'t> {
    /// Lowers a declared or an anonymous function. `implied` are the modifiers that follow from where it is declared.
    pub(super) fn function(&mut self, syntax: Syntax<'t>, implied: Modifiers) -> FuncId {
        let (prefix, (name, span), body) = (Prefix::of(syntax), declared(syntax), syntax.child("function_body"));
        let is_anonymous = syntax.kind() == "anonymous_function";
        let is_local = matches!(self.builder.parent(), Parent::Function(outer) if outer != FuncId::TOP_LEVEL);
        let has_block = body.is_none_or(|body| body.child("=").is_none());
        let mut modifiers = prefix.modifiers() | implied;
        modifiers.set(Modifiers::ABSTRACT, body.is_none());
        let mut words = syntax.child("modifiers").into_iter().flat_map(Syntax::descendants);
        modifiers
            .set(Modifiers::INLINE, words.any(|word| word.kind() == "function_modifier" && word.text() == "inline"));
        let mut type_parameters = syntax.child("type_parameters").into_iter().flat_map(Syntax::descendants);
        modifiers.set(Modifiers::REIFIED, type_parameters.any(|part| part.kind() == "reification_modifier"));
        let function = Function {
            name: if is_anonymous { Sym::default() } else { name },
            other_name: prefix.jvm_name(None),
            kind: if is_anonymous { FunctionKind::Lambda } else { FunctionKind::Named },
            visibility: if is_local { Visibility::Private } else { prefix.visibility() },
            modifiers,
            annotations: self.annotations(prefix.annotations()),
            type_params: type_params(syntax),
            returns: written_type(syntax).or_else(|| has_block.then(unit)),
            ..Function::default()
        };
        let id = self.open_function(function, if is_anonymous { sym("fun") } else { name }, span);
        self.declare_receiver(id, syntax);
        self.declare_parameters(id, &parameters(syntax));
        self.close_function(id, body, Vec::new());
        id
    }

    pub(super) fn secondary_constructor(&mut self, syntax: Syntax<'t>, name: Sym) {
        let prefix = Prefix::of(syntax);
        let visibility = prefix.visibility();
        let annotations = self.annotations(prefix.annotations());
        let function =
            Function { name, kind: FunctionKind::Constructor, visibility, annotations, ..Function::default() };
        let id = self.open_function(function, Sym::default(), declared(syntax).1);
        self.declare_parameters(id, &parameters(syntax));
        let chained = syntax.child("constructor_delegation_call").map(|call| {
            let callee = self.add(if call.child("this").is_some() { Node::This } else { Node::Super }, call);
            let args = self.arguments(call).into();
            self.add(Node::Call { callee, args }, call)
        });
        self.close_function(id, Some(syntax), chained.into_iter().collect());
    }

    /// Lowers a lambda. `callee` is the name of the function that the lambda is passed to. `return@` names the lambda
    /// by `label`, or by `callee` if it has no label.
    pub(super) fn lambda(&mut self, syntax: Syntax<'t>, callee: Sym, label: Option<Sym>) -> NodeId {
        let lambda = Function { kind: FunctionKind::Lambda, visibility: Visibility::Private, ..Function::default() };
        let id = self.open_function(lambda, label.unwrap_or(callee), declared(syntax).1);
        let written = syntax.child("lambda_parameters").into_iter().flat_map(parts);
        let written = written.filter(|param| param.kind().ends_with("variable_declaration"));
        let mut params: Vec<_> = written.zip(0..).map(|(param, at)| self.lambda_parameter(param, at)).collect();
        if syntax.child("->").is_none() && !has_no_parameter(&callee) {
            let it = Var { name: sym("it"), origin: Origin::Argument(0), ..Var::default() };
            params.push(self.builder.declare_bound(it, declared(syntax).1.name));
        }
        self.builder.function(id).params = params.into();
        let statements = self
            .statements(syntax, if ignores_result(&callee) { LastValueUse::Dropped } else { LastValueUse::Returns });
        self.finish_function(id, statements, syntax);
        self.add(Node::Function(id), syntax)
    }

    fn lambda_parameter(&mut self, param: Syntax<'t>, position: u16) -> VarId {
        let whole = Var { origin: Origin::Argument(position), ..Var::default() };
        if param.kind() == "variable_declaration" {
            return self.pattern(param, whole)[0];
        }
        let whole = self.builder.declare(whole, param.span());
        self.pattern(param, Var { origin: Origin::Var(whole), ..Var::default() });
        whole
    }

    pub(super) fn open_function(&mut self, function: Function, label: Sym, span: DeclSpan) -> FuncId {
        let parent = self.builder.parent();
        let names = [Some(function.name), function.other_name];
        let id = self.builder.open_function(function, span);
        for name in names.into_iter().flatten().filter(|name| !name.is_empty()) {
            self.publish(parent, name, Binding::Function(id));
        }
        self.frames.push((id, label));
        id
    }

    /// Lowers the function's body and closes the function. `statements` go before the body's own, and are dropped if
    /// there is no body.
    pub(super) fn close_function(&mut self, id: FuncId, body: Option<Syntax<'t>>, mut statements: Vec<NodeId>) {
        let Some(body) = body else {
            self.frames.pop();
            return self.builder.close();
        };
        match after(body, "=") {
            Some(value) => self.statement(value, LastValueUse::Returns, &mut statements),
            None => statements.extend(self.statements(body, LastValueUse::Dropped)),
        }
        self.finish_function(id, statements, body);
    }

    pub(super) fn finish_function(&mut self, id: FuncId, mut statements: Vec<NodeId>, body: Syntax) {
        statements.extend(self.unparsed_within(body.span()));
        self.builder.function(id).body = Some(self.add(Node::Block(statements.into()), body));
        self.frames.pop();
        self.builder.close();
    }

    pub(super) fn declare_receiver(&mut self, function: FuncId, declaration: Syntax<'t>) {
        let Some(written) = declaration.child("receiver_type") else { return };
        let receiver = Var { name: sym("this"), ty: Some(first_type(written)), ..Var::default() };
        let receiver = self.builder.declare(receiver, written.span());
        let function = self.builder.function(function);
        function.receiver = Some(receiver);
        function.modifiers |= Modifiers::EXTENSION;
    }

    pub(super) fn declare_parameters(&mut self, function: FuncId, written: &[Parameter<'t>]) {
        let declare = |(&Parameter { syntax, prefix, default }, position): (&Parameter<'t>, u16)| {
            let (name, span) = declared(syntax);
            let mut modifiers = prefix.modifiers() & Modifiers::VARIADIC;
            let ty = written_type(syntax).map(|ty| if modifiers.is_empty() { ty } else { TypeRef::List(ty.into()) });
            modifiers.set(Modifiers::OPTIONAL, default.is_some());
            let own =
                prefix.annotations().filter(|&it| matches!(super::annotations::use_site(it), None | Some("param")));
            let annotations = self.annotations(own);
            let default = default.map(|value| self.expression(value));
            let origin = Origin::Argument(position);
            self.builder
                .declare_bound(Var { name, ty, modifiers, annotations, origin, default, ..Var::default() }, span)
        };
        let params = written.iter().zip(0..=u16::MAX).map(declare).collect();
        self.builder.function(function).params = params;
    }
}
