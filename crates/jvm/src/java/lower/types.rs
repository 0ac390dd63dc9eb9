//! Lowers type expressions.

use lacuna_ir::{Sym, TypeParam, TypeRef, sym};
use lacuna_language::syntax::Syntax;

pub fn is_type(kind: &str) -> bool {
    kind.ends_with("_type") || kind.ends_with("type_identifier") || kind == "wildcard"
}

pub fn type_ref(syntax: Syntax) -> TypeRef {
    match syntax.kind() {
        "integral_type" | "floating_point_type" | "boolean_type" | "void_type" => TypeRef::named(syntax.sym()),
        "type_identifier" | "identifier" | "scoped_type_identifier" | "generic_type" => {
            let mut path = Vec::new();
            collect_path(syntax, &mut path);
            if path.is_empty() {
                return TypeRef::Unknown;
            }
            TypeRef::Named { path: path.into(), args: types_in(syntax.child("type_arguments")) }
        }
        "array_type" => with_dimensions(field_type(syntax, "element"), syntax),
        "annotated_type" | "wildcard" => first_type(syntax),
        _ => TypeRef::Unknown,
    }
}

fn collect_path(syntax: Syntax, path: &mut Vec<Sym>) {
    match syntax.kind() {
        "type_identifier" if !syntax.text().is_empty() => path.push(syntax.sym()),
        // The mask turns a pattern's qualified name, or a whole pattern, into one identifier.
        "identifier" => {
            let name = syntax.text().split(['(', '<', '[']).next().unwrap_or_default();
            path.extend(name.split('.').filter_map(|part| part.split_whitespace().next()).map(sym));
        }
        "scoped_type_identifier" | "generic_type" => syntax.children().for_each(|part| collect_path(part, path)),
        _ => {}
    }
}

pub fn field_type(holder: Syntax, field: &str) -> TypeRef {
    holder.field(field).map_or(TypeRef::Unknown, type_ref)
}

pub fn first_type(holder: Syntax) -> TypeRef {
    holder.children().find(|child| is_type(child.kind())).map_or(TypeRef::Unknown, type_ref)
}

/// The types of a clause such as `implements` or `throws`.
pub fn types_in(clause: Option<Syntax>) -> Box<[TypeRef]> {
    let list = clause.map(|clause| clause.child("type_list").unwrap_or(clause));
    list.into_iter().flat_map(Syntax::children).filter(|child| is_type(child.kind())).map(type_ref).collect()
}

/// Returns the type if there is only one, and otherwise combines the types with `combine`.
pub fn single_or_combined(combine: fn(Box<[TypeRef]>) -> TypeRef, types: Box<[TypeRef]>) -> TypeRef {
    match &*types {
        [] => TypeRef::Unknown,
        [only] => only.clone(),
        _ => combine(types),
    }
}

/// Adds an array level for each pair of brackets in `holder`.
pub fn with_dimensions(element: TypeRef, holder: Syntax) -> TypeRef {
    let brackets = holder.fields("dimensions").flat_map(Syntax::tokens).filter(|token| token.kind() == "[");
    brackets.fold(element, |element, _| TypeRef::List(Box::new(element)))
}

/// Returns the type, or `None` for `var` and for Lombok's `val`.
pub fn unless_inferred(ty: TypeRef) -> Option<TypeRef> {
    let is_inferred = matches!(&ty, TypeRef::Named { path, .. }
        if matches!(&**path, [.., name] if *name == "var" || *name == "val"));
    (!is_inferred).then_some(ty)
}

/// The type of a variable, whose brackets may stand after its name.
pub fn variable_type(declaration: Syntax, declarator: Syntax) -> Option<TypeRef> {
    unless_inferred(with_dimensions(field_type(declaration, "type"), declarator))
}

pub fn type_params(declaration: Syntax) -> Box<[TypeParam]> {
    let params = declaration.field("type_parameters").into_iter().flat_map(Syntax::children);
    let lower = |param: Syntax| {
        let bound =
            param.child("type_bound").map(|bound| single_or_combined(TypeRef::Intersection, types_in(Some(bound))));
        Some(TypeParam { name: param.child("type_identifier")?.sym(), bound })
    };
    params.filter_map(lower).collect()
}
