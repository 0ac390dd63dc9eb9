//! Lowers functions, methods and function literals, with their signatures.

use lacuna_ir::{
    Binding, DeclSpan, FuncId, Function, FunctionKind, Modifiers, Node, NodeId, Origin, TypeParam, TypeRef, Var, VarId,
    Visibility,
};
use lacuna_language::syntax::Syntax;

use super::{Lowerer, comments, is_blank, listed, names, parsed_children, visibility_by_case};

/// One parameter or result. `a, b int` declares two.
struct Slot<'t> {
    name: Option<Syntax<'t>>,
    whole: Syntax<'t>,
    ty: TypeRef,
}

impl<'t> Lowerer<'t> {
    /// Lowers a function, a method, or a method of an interface.
    pub(super) fn declared_function(&mut self, syntax: Syntax<'t>) -> FuncId {
        let name = syntax.field("name").map(Syntax::sym).unwrap_or_default();
        let span = DeclSpan { name: syntax.field("name").unwrap_or(syntax).span(), whole: syntax.span() };
        let is_plain = syntax.kind() == "function_declaration";
        let mut marks = Vec::new();
        if is_plain && self.linked_names.contains(name.as_str()) {
            marks.push("export");
        }
        if is_plain && name.starts_with("Example") && comments::declares_output(syntax.text()) {
            marks.push("Output");
        }
        let annotations = marks.into_iter().map(|mark| self.annotation(mark, Box::default(), span.name)).collect();
        let modifiers = if syntax.kind() == "method_elem" { Modifiers::ABSTRACT } else { Modifiers::empty() };
        let visibility = visibility_by_case(&name);
        let function = Function { name, visibility, modifiers, annotations, ..Function::default() };
        let id = self.builder.open_function(function, span);
        if is_plain && !matches!(name.as_str(), "init" | "_" | "") {
            self.builder.bind_outside(1, name, Binding::Function(id));
        }
        self.complete_function(id, syntax);
        id
    }

    /// Lowers a function literal. `name` is the variable that the literal initialises, if there is one.
    pub(super) fn function_literal(&mut self, syntax: Syntax<'t>, name: Option<Syntax<'t>>) -> NodeId {
        let function = match name {
            Some(name) => {
                Function { name: name.sym(), visibility: self.visibility(name.text()), ..Function::default() }
            }
            None => Function { kind: FunctionKind::Lambda, visibility: Visibility::Private, ..Function::default() },
        };
        let name = name.or(syntax.child("func")).unwrap_or(syntax).span();
        let id = self.builder.open_function(function, DeclSpan { name, whole: syntax.span().cover(name) });
        self.complete_function(id, syntax);
        self.add(Node::Function(id), syntax)
    }

    /// Lowers the signature and the body of the open function, and closes it.
    fn complete_function(&mut self, id: FuncId, syntax: Syntax<'t>) {
        let receiver = self.slots(syntax.field("receiver")).into_iter().next();
        let mut type_params = receiver.as_ref().map(|slot| receiver_type_params(&slot.ty)).unwrap_or_default();
        type_params.extend(self.type_params(syntax));
        let params = self.slots(syntax.field("parameters"));
        let results = self.slots(syntax.field("result"));
        let returns = result_type(&results);

        let receiver = receiver.map(|slot| self.declare_slot(slot, Origin::None));
        let params = (0..=u16::MAX).zip(params).map(|(at, slot)| self.declare_slot(slot, Origin::Argument(at)));
        let params = params.collect();
        let body = syntax.field("body").map(|body| {
            let mut statements = Vec::new();
            let named = results.into_iter().filter(|slot| slot.name.is_some());
            let vars: Box<[_]> = named.map(|slot| self.declare_slot(slot, Origin::None)).collect();
            if !vars.is_empty() {
                statements.push(self.add(Node::Let { vars, value: None }, syntax.field("result").unwrap_or(body)));
            }
            self.statements(body, &mut statements);
            self.add(Node::Block(statements.into()), body)
        });
        self.builder.close();

        let function = self.builder.function(id);
        let type_params = type_params.into();
        *function = Function { type_params, receiver, params, returns, body, ..std::mem::take(function) };
    }

    pub(super) fn function_type(&mut self, syntax: Syntax<'t>) -> TypeRef {
        // A variadic parameter is marked unknown, because a test that spelled it as a slice would not compile.
        let ty = |slot: Slot| if is_variadic(slot.whole) { TypeRef::Unknown } else { slot.ty };
        let params = self.slots(syntax.field("parameters")).into_iter().map(ty).collect();
        TypeRef::Function { params, returns: result_type(&self.slots(syntax.field("result"))).map(Box::new) }
    }

    pub(super) fn type_params(&mut self, declaration: Syntax<'t>) -> Vec<TypeParam> {
        let mut params = Vec::new();
        for group in listed(declaration, "type_parameters") {
            let bound = group.field("type").map(|bound| self.ty(bound));
            params.extend(names(group).map(|name| TypeParam { name: name.sym(), bound: bound.clone() }));
        }
        params
    }

    /// Reads the parameters or results in `list`, which is a parameter list or the bare type of a single result.
    fn slots(&mut self, list: Option<Syntax<'t>>) -> Vec<Slot<'t>> {
        let Some(list) = list else { return Vec::new() };
        if list.kind() != "parameter_list" {
            return vec![Slot { name: None, whole: list, ty: self.ty(list) }];
        }
        let mut slots = Vec::new();
        for whole in parsed_children(list) {
            let mut ty = self.type_in(whole, "type");
            if is_variadic(whole) {
                ty = TypeRef::List(Box::new(ty));
            }
            if names(whole).next().is_none() {
                slots.push(Slot { name: None, whole, ty });
            } else {
                slots.extend(names(whole).map(|name| Slot { name: Some(name), whole, ty: ty.clone() }));
            }
        }
        slots
    }

    fn declare_slot(&mut self, Slot { name, whole, ty }: Slot<'t>, origin: Origin) -> VarId {
        let span = DeclSpan { name: name.unwrap_or(whole).span(), whole: whole.span() };
        let name = name.filter(|&name| !is_blank(name)).map(Syntax::sym).unwrap_or_default();
        let modifiers = if is_variadic(whole) { Modifiers::VARIADIC } else { Modifiers::empty() };
        let var = Var { name, visibility: Visibility::Private, modifiers, ty: Some(ty), origin, ..Var::default() };
        self.builder.declare_bound(var, span)
    }
}

fn is_variadic(parameter: Syntax) -> bool {
    parameter.kind() == "variadic_parameter_declaration"
}

fn result_type(results: &[Slot]) -> Option<TypeRef> {
    match results {
        [] => None,
        [only] => Some(only.ty.clone()),
        several => Some(TypeRef::Tuple(several.iter().map(|slot| slot.ty.clone()).collect())),
    }
}

/// The type parameters of a receiver, such as `K` and `V` in `(m *Map[K, V])`. They get no bounds, because those are
/// written only in the type's declaration.
fn receiver_type_params(receiver: &TypeRef) -> Vec<TypeParam> {
    match receiver {
        TypeRef::Pointer(target) => receiver_type_params(target),
        TypeRef::Named { args, .. } => {
            args.iter().filter_map(TypeRef::last_name).map(|name| TypeParam { name, bound: None }).collect()
        }
        _ => Vec::new(),
    }
}
