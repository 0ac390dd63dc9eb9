//! Lowers type expressions.

use lacuna_ir::{TypeParam, TypeRef, sym};
use lacuna_language::syntax::Syntax;

use super::identifier;

pub fn is_type(syntax: &Syntax) -> bool {
    matches!(
        syntax.kind(),
        "user_type" | "nullable_type" | "function_type" | "parenthesized_type" | "not_nullable_type"
    )
}

pub fn type_ref(syntax: Syntax) -> TypeRef {
    match syntax.kind() {
        "user_type" => {
            let path: Box<[_]> =
                syntax.children().filter(|it| it.kind() == "type_identifier").map(identifier).collect();
            match (&*path, type_args(syntax)) {
                ([name], args) if *name == "Array" && args.len() == 1 => TypeRef::List(Box::new(args[0].clone())),
                (_, args) => TypeRef::Named { path, args },
            }
        }
        "nullable_type" => TypeRef::Union(Box::new([first_type(syntax), TypeRef::named(sym("null"))])),
        "function_type" => {
            let list = syntax.child("function_type_parameters").into_iter().flat_map(Syntax::children);
            let params = list.filter(|param| param.kind() != "type_modifiers").map(type_ref).collect();
            let function = TypeRef::Function { params, returns: Some(Box::new(first_type(syntax))) };
            match syntax.child("receiver_type") {
                Some(receiver) => TypeRef::WithReceiver(Box::new([first_type(receiver), function])),
                None => function,
            }
        }
        _ => first_type(syntax),
    }
}

/// The type among a node's children.
pub fn written_type(holder: Syntax) -> Option<TypeRef> {
    holder.children().find(is_type).map(type_ref)
}

pub fn first_type(holder: Syntax) -> TypeRef {
    written_type(holder).unwrap_or(TypeRef::Unknown)
}

pub fn type_args(holder: Syntax) -> Box<[TypeRef]> {
    let list = holder.children().filter(|child| child.kind() == "type_arguments").last();
    list.into_iter().flat_map(Syntax::children).map(first_type).collect()
}

pub fn type_params(declaration: Syntax) -> Box<[TypeParam]> {
    let each = |list: &str| declaration.child(list).into_iter().flat_map(Syntax::children);
    let name_of = |param: Syntax| param.child("type_identifier").map(identifier);
    let lower = |param: Syntax| {
        let name = name_of(param)?;
        let constraint = || each("type_constraints").find(|&it| name_of(it) == Some(name)).and_then(written_type);
        Some(TypeParam { name, bound: written_type(param).or_else(constraint) })
    };
    each("type_parameters").filter_map(lower).collect()
}
