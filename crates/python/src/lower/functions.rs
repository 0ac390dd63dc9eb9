//! Lowers functions, methods and lambdas, with their parameters and decorators.

use itertools::Itertools;
use lacuna_language::web::http_method;

use super::statements::is_empty;
use super::{
    Binding, FuncId, Function, FunctionKind, Lowerer, Modifiers, Node, NodeId, Origin, Parent, Scope, Sym, Syntax,
    TypeKind, TypeRef, Var, VarId, declares, first_part, last_name, parts, sym, visibility,
};

impl<'t> Lowerer<'t> {
    /// Lowers a `def` or a `class` that stands in `block`. Returns its statement, unless it is a member of a class.
    pub(super) fn definition(&mut self, whole: Syntax<'t>, block: Syntax<'t>) -> Option<NodeId> {
        let syntax = whole.field("definition").unwrap_or(whole);
        let decorators = parts(whole).filter(|part| part.kind() == "decorator").collect_vec();
        let node = match syntax.kind() {
            "class_definition" => Node::Class(self.class(syntax, &decorators, whole)?),
            _ if decorators.iter().any(|&decorator| last_name(decorator) == "overload") => return None,
            _ => Node::Function(self.function(syntax, &decorators, whole, block)?),
        };
        let is_method = self.builder.parent().as_type().is_some() && matches!(node, Node::Function(_));
        (!is_method).then(|| self.add(node, whole))
    }

    fn function(
        &mut self,
        syntax: Syntax<'t>,
        decorators: &[Syntax<'t>],
        whole: Syntax<'t>,
        block: Syntax<'t>,
    ) -> Option<FuncId> {
        let name = syntax.field("name")?;
        let class = self.builder.parent().as_type();
        let mut header = Function { name: name.sym(), visibility: visibility(name.text()), ..Function::default() };
        header.modifiers.set(Modifiers::ASYNC, syntax.child("async").is_some());
        let has_receiver = class.is_some() && decorators.iter().all(|&it| last_name(it) != "staticmethod");
        let others = decorators.iter().copied().filter(|&it| !apply_built_in(it, &mut header)).collect_vec();
        match (class, name.text()) {
            (Some(class), "__init__") => {
                (header.kind, header.name) = (FunctionKind::Constructor, self.builder.type_decl(class).name);
            }
            (Some(_), "__new__" | "__init_subclass__" | "__class_getitem__") => header.modifiers |= Modifiers::STATIC,
            _ => {}
        }
        let outside = others
            .iter()
            .map(|&it| (!takes_effect_on_call(it)).then(|| self.outside_members(|this| this.annotation(it))));
        let outside = outside.collect_vec();
        let is_in_protocol = class.is_some_and(|class| self.builder.type_decl(class).kind == TypeKind::Interface);
        let is_abstract = is_in_protocol || header.modifiers.contains(Modifiers::ABSTRACT);
        let returns = syntax.field("return_type").map(|hint| self.result_type(hint));

        let id = self.builder.open_function(header, declares(name, whole));
        let annotations = others.iter().zip(outside).map(|(&it, done)| done.unwrap_or_else(|| self.annotation(it)));
        self.builder.function(id).annotations = annotations.collect();
        self.with_parameters(id, syntax, has_receiver, |this| {
            let is_placeholder =
                class.is_some() && syntax.field("body").is_some_and(|it| is_placeholder(it, is_abstract));
            this.builder.function(id).body = (!is_placeholder).then(|| this.block(syntax.field("body"), syntax));
        });
        let function = self.builder.function(id);
        let is_coroutine = function.modifiers & (Modifiers::ASYNC | Modifiers::GENERATOR) == Modifiers::ASYNC;
        function.returns = returns.map(|ty| match is_coroutine {
            true => TypeRef::Named { path: [sym("Promise")].into(), args: [ty].into() },
            false => ty,
        });
        self.builder.close();
        self.define(name.sym(), id, block);
        Some(id)
    }

    /// Binds a function's name, and notes whether it replaces an earlier function.
    fn define(&mut self, name: Sym, id: FuncId, block: Syntax<'t>) {
        self.bind(name, Binding::Function(id));
        if self.builder.function(id).kind == FunctionKind::Setter {
            return;
        }
        let place = block.span().start;
        let Some((earlier, earlier_place)) = self.scope().definitions.insert(name, (id, place)) else { return };
        self.builder.function(id).modifiers |= Modifiers::REDEFINED;
        self.builder.function(earlier).modifiers |= Modifiers::REDEFINED;
        self.builder.function(earlier).modifiers.set(Modifiers::SHADOWED, earlier_place == place);
    }

    pub(super) fn lambda(&mut self, syntax: Syntax<'t>) -> FuncId {
        let header = Function { kind: FunctionKind::Lambda, ..Function::default() };
        let id = self.builder.open_function(header, syntax.span().into());
        self.with_parameters(id, syntax, false, |this| {
            let body = syntax.field("body").unwrap_or(syntax);
            let value = this.operand(syntax, "body");
            let statement = this.add(Node::Return(Some(value)), body);
            this.builder.function(id).body = Some(this.add(Node::Block([statement].into()), body));
        });
        self.builder.close();
        id
    }

    /// Declares the parameters of the open function, and runs `lower_body` in their scope. Defaults are lowered first,
    /// since they see the names around the function and not its parameters.
    fn with_parameters(
        &mut self,
        id: FuncId,
        syntax: Syntax<'t>,
        has_receiver: bool,
        lower_body: impl FnOnce(&mut Self),
    ) {
        let mut written = syntax.field("parameters").into_iter().flat_map(parts).peekable();
        let receiver = written.next_if(|first| has_receiver && splat_of(*first).is_none()).map(name_of);
        let (mut params, mut only_named) = (Vec::new(), false);
        for parameter in written.filter(|parameter| parameter.kind() != "positional_separator") {
            if parameter.kind() != "keyword_separator" {
                params.push(self.parameter(parameter, params.len() as u16, only_named));
            }
            only_named |= parameter.kind() == "keyword_separator" || splat_of(parameter).is_some();
        }
        self.builder.function(id).params = params.as_slice().into();
        self.builder.open_scope();
        let scope = Scope::new(Parent::Function(id), self.builder.depth());
        self.scopes.push(Scope { receiver: receiver.map(Syntax::sym), ..scope });
        for param in params {
            let name = self.builder.var(param).name;
            self.bind(name, Binding::Var(param));
        }
        lower_body(self);
        self.scopes.pop();
        self.builder.close_scope();
    }

    fn parameter(&mut self, syntax: Syntax<'t>, position: u16, only_named: bool) -> VarId {
        let name = name_of(syntax);
        let mut var = Var {
            name: name.sym(),
            origin: Origin::Argument(position),
            ty: syntax.field("type").map(|hint| self.type_ref(hint)),
            annotations: self.hint_annotations(syntax.field("type")).into(),
            default: syntax.field("value").map(|default| self.expression(default)),
            ..Var::default()
        };
        var.modifiers.set(Modifiers::OPTIONAL, var.default.is_some());
        var.modifiers.set(Modifiers::NAMED, only_named);
        if let Some(splat) = splat_of(syntax) {
            let item = Box::new(var.ty.take().unwrap_or(TypeRef::Unknown));
            let is_named = splat.kind() == "dictionary_splat_pattern";
            var.modifiers |= Modifiers::VARIADIC;
            var.modifiers.set(Modifiers::NAMED, is_named);
            let key = Box::new(TypeRef::named(sym("str")));
            var.ty = Some(if is_named { TypeRef::Map { key, value: item } } else { TypeRef::List(item) });
        }
        self.builder.declare(var, declares(name, syntax))
    }
}

/// Applies a decorator that only says what kind of method follows, and says whether it is one.
fn apply_built_in(decorator: Syntax, header: &mut Function) -> bool {
    match last_name(decorator) {
        "staticmethod" | "classmethod" => header.modifiers |= Modifiers::STATIC,
        "abstractmethod" => header.modifiers |= Modifiers::ABSTRACT,
        "override" => header.modifiers |= Modifiers::OVERRIDE,
        "property" | "cached_property" => header.kind = FunctionKind::Getter,
        "setter" | "deleter" => header.kind = FunctionKind::Setter,
        name => return name == "final",
    }
    true
}

/// Whether what a decorator is given matters only once the function runs, as with a patch, a test's rows or a route's
/// dependencies. Such a decorator is lowered inside the function.
fn takes_effect_on_call(decorator: Syntax) -> bool {
    let name = last_name(decorator);
    let callee = decorator.text().split('(').next().unwrap_or_default();
    callee.contains("patch") || name == "parametrize" || http_method(name).is_some() && callee.contains('.')
}

/// Whether a method's body only stands in for that of an override.
fn is_placeholder(body: Syntax, is_abstract: bool) -> bool {
    match body.children().filter(|&statement| !is_empty(statement)).at_most_one() {
        Ok(None) => is_abstract,
        Ok(Some(only)) => {
            only.kind() == "raise_statement" && first_part(only).map(last_name) == Some("NotImplementedError")
        }
        Err(_) => false,
    }
}

fn splat_of(parameter: Syntax) -> Option<Syntax> {
    [Some(parameter), first_part(parameter)].into_iter().flatten().find(|it| it.kind().ends_with("splat_pattern"))
}

fn name_of(parameter: Syntax) -> Syntax {
    parameter.descendants().find(|part| part.kind() == "identifier").unwrap_or(parameter)
}
