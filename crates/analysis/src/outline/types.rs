//! Prints types and signatures in one notation for all languages: `name(parameter: Type): Result`.

use itertools::Itertools;
use lacuna_ir::{FileIr, FuncId, FunctionKind, Literal, Modifiers, TypeId, TypeKind, TypeParam, TypeRef, Var};

pub fn signature(code: &FileIr, id: FuncId) -> String {
    let function = &code[id];
    let flags = [(Modifiers::STATIC, "static "), (Modifiers::ASYNC, "async "), (Modifiers::SUSPENDS, "suspend ")];
    let modifiers = flags.iter().filter(|flag| function.modifiers.contains(flag.0)).map(|flag| flag.1).join("");
    let kind = match function.kind {
        FunctionKind::Constructor => "constructor ",
        FunctionKind::Getter => "get ",
        FunctionKind::Setter => "set ",
        _ => "",
    };
    let receiver = function.receiver.and_then(|it| code[it].ty.as_ref()).map(|ty| format!("({}).", spell(code, ty)));
    let params = function.params.iter().map(|&param| variable(code, &code[param])).join(", ");
    format!(
        "{modifiers}{kind}{}{}{}({params}){}{}",
        receiver.unwrap_or_default(),
        function.name,
        type_params(code, &function.type_params),
        after(": ", code, function.returns.as_slice()),
        after(" throws ", code, &function.throws)
    )
}

pub fn declaration(code: &FileIr, id: TypeId) -> String {
    let ty = &code[id];
    let kind = match ty.kind {
        TypeKind::Class if ty.modifiers.contains(Modifiers::SINGLETON) => "object",
        TypeKind::Class if ty.modifiers.contains(Modifiers::ABSTRACT) => "abstract class",
        TypeKind::Class => "class",
        TypeKind::Interface => "interface",
        TypeKind::Enum => "enum",
        TypeKind::Record => "record",
        TypeKind::Struct => "struct",
        TypeKind::Annotation => "annotation",
        TypeKind::Alias | TypeKind::Defined => "type",
        TypeKind::Namespace => "namespace",
    };
    let supertypes = after(": ", code, &ty.supertypes);
    let underlying = after(" = ", code, ty.underlying.as_slice());
    format!("{kind} {}{}{supertypes}{underlying}", ty.name, type_params(code, &ty.type_params))
}

pub fn variable(code: &FileIr, var: &Var) -> String {
    let rest = if var.modifiers.contains(Modifiers::VARIADIC) { "..." } else { "" };
    let optional = if var.modifiers.contains(Modifiers::OPTIONAL) || var.default.is_some() { "?" } else { "" };
    let name = if var.name.is_empty() { "_" } else { &var.name };
    format!("{rest}{name}{optional}{}", after(": ", code, var.ty.as_slice()))
}

fn type_params(code: &FileIr, params: &[TypeParam]) -> String {
    let param = |it: &TypeParam| format!("{}{}", it.name, after(": ", code, it.bound.as_slice()));
    if params.is_empty() { String::new() } else { format!("<{}>", params.iter().map(param).join(", ")) }
}

/// Prints `start` followed by the types, or nothing if there are no types.
fn after(start: &str, code: &FileIr, types: &[TypeRef]) -> String {
    if types.is_empty() { String::new() } else { format!("{start}{}", list(code, types, ", ")) }
}

fn list(code: &FileIr, types: &[TypeRef], separator: &str) -> String {
    types.iter().map(|ty| spell(code, ty)).join(separator)
}

fn spell(code: &FileIr, ty: &TypeRef) -> String {
    let part = |ty: &TypeRef| match ty {
        TypeRef::Union(_) | TypeRef::Intersection(_) | TypeRef::Function { .. } | TypeRef::Pointer(_) => {
            format!("({})", spell(code, ty))
        }
        _ => spell(code, ty),
    };
    match ty {
        TypeRef::Named { path, args } if args.is_empty() => path.iter().join("."),
        TypeRef::Named { path, args } if path[..] == ["keyof"] => format!("keyof {}", list(code, args, ", ")),
        TypeRef::Named { path, args } => format!("{}<{}>", path.iter().join("."), list(code, args, ", ")),
        TypeRef::List(element) => format!("{}[]", part(element)),
        TypeRef::Array { element, length } => format!("{}[{length}]", part(element)),
        TypeRef::Map { key, value } => format!("map<{}, {}>", spell(code, key), spell(code, value)),
        TypeRef::Pointer(target) => format!("*{}", part(target)),
        TypeRef::Channel(element) => format!("chan<{}>", spell(code, element)),
        TypeRef::Tuple(items) => format!("({})", list(code, items, ", ")),
        TypeRef::Union(members) => list(code, members, " | "),
        TypeRef::Intersection(members) => members.iter().map(part).join(" & "),
        TypeRef::Function { params, returns } => {
            let result = returns.as_ref().map_or("void".into(), |result| spell(code, result));
            format!("({}) => {result}", list(code, params, ", "))
        }
        TypeRef::WithReceiver(both) => format!("{}.{}", part(&both[0]), spell(code, &both[1])),
        TypeRef::Inline(id) => {
            let fields = code[*id].fields.iter().map(|&field| variable(code, &code[field]));
            let methods = code[*id].functions.iter().filter(|&&it| code[it].kind == FunctionKind::Named);
            format!("{{ {} }}", fields.chain(methods.map(|&method| signature(code, method))).join("; "))
        }
        TypeRef::Indexed(both) => format!("{}[{}]", part(&both[0]), spell(code, &both[1])),
        TypeRef::TypeOf(path) => format!("typeof {}", path.iter().join(".")),
        TypeRef::Literal(Literal::Text(text)) => format!("{text:?}"),
        TypeRef::Literal(Literal::Char(character)) => format!("{character:?}"),
        TypeRef::Literal(Literal::Int { value, .. }) => value.to_string(),
        TypeRef::Literal(Literal::Float { value, .. }) => value.to_string(),
        TypeRef::Literal(Literal::Bool(value)) => value.to_string(),
        TypeRef::Literal(Literal::Null) => "null".into(),
        TypeRef::Literal(Literal::Undefined) => "undefined".into(),
        TypeRef::Unknown => "?".into(),
    }
}
