//! Lowers type hints and type aliases.

use itertools::Itertools;

use super::calls::arguments;
use super::literals::{literal, string};
use super::{
    Binding, Literal, Lowerer, NodeId, Syntax, TypeDecl, TypeKind, TypeRef, bare, declares, dotted, first_part,
    is_class_name, last_name, parts, sym, visibility,
};

/// The generic types whose subscript, assigned to a name, declares an alias.
const ALIASED: &str = "Annotated Literal Union Optional Callable list List dict Dict tuple Tuple Sequence Mapping set";

impl<'t> Lowerer<'t> {
    pub(super) fn type_ref(&mut self, syntax: Syntax<'t>) -> TypeRef {
        let syntax = bare(syntax);
        match syntax.kind() {
            "none" => TypeRef::named(sym("None")),
            "string" => string(syntax).map_or(TypeRef::Unknown, |text| quoted_type(&text)),
            "union_type" | "binary_operator" => TypeRef::Union(parts(syntax).map(|it| self.type_ref(it)).collect()),
            "generic_type" | "subscript" => {
                first_part(syntax).map_or(TypeRef::Unknown, |generic| self.generic(generic, &type_arguments(syntax)))
            }
            _ => self.generic(syntax, &[]),
        }
    }

    fn generic(&mut self, generic: Syntax<'t>, written: &[Syntax<'t>]) -> TypeRef {
        let Some(mut path) = dotted(generic) else { return TypeRef::Unknown };
        let name = path[path.len() - 1];
        if name == "Literal" {
            let member = |&value: &Syntax<'t>| match literal(value) {
                Some(Literal::Null) => TypeRef::named(sym("None")),
                value => value.map_or(TypeRef::Unknown, TypeRef::Literal),
            };
            return TypeRef::Union(written.iter().map(member).collect());
        }
        if let ("Callable", &[params, result]) = (name.as_str(), written) {
            let params = parts(params).map(|param| self.type_ref(param)).collect();
            return TypeRef::Function { params, returns: Some(Box::new(self.result_type(result))) };
        }
        let is_open_tuple = written.last().is_some_and(|last| last.kind() == "ellipsis");
        let taken = if name == "Annotated" || is_open_tuple { 1 } else { written.len() };
        let args = written.iter().take(taken).map(|&arg| self.type_ref(arg)).collect_vec();
        if let Some(module) = generic.field("object").and_then(|object| self.imported_module(object)) {
            path = vec![module, name];
        }
        applied(path, args, is_open_tuple)
    }

    /// A function that returns `None` has no result.
    pub(super) fn result_type(&mut self, hint: Syntax<'t>) -> TypeRef {
        match bare(hint).kind() == "none" || matches!(last_name(hint), "NoReturn" | "Never") {
            true => TypeRef::named(sym("void")),
            false => self.type_ref(hint),
        }
    }

    /// The calls in an `Annotated` hint, such as `Field(gt=0)`, as annotations.
    pub(super) fn hint_annotations(&mut self, hint: Option<Syntax<'t>>) -> Vec<NodeId> {
        hint.map(metadata).unwrap_or_default().into_iter().map(|call| self.annotation(call)).collect()
    }

    pub(super) fn alias_statement(&mut self, statement: Syntax<'t>) {
        let name = statement.field("left").map(bare).map(|name| first_part(name).unwrap_or(name));
        if let Some((name, value)) = name.zip(statement.field("right")) {
            self.declare_alias(name, value, statement);
        }
    }

    /// Declares an alias if an assignment is one, and says whether it is.
    pub(super) fn alias(
        &mut self,
        name: Syntax<'t>,
        hint: Option<Syntax<'t>>,
        value: Syntax<'t>,
        at: Syntax<'t>,
    ) -> bool {
        let value = bare(value);
        let is_type =
            |part: Syntax| is_type_expression(part) && part.kind() != "identifier" && part.kind() != "attribute";
        let underlying = match value.kind() {
            _ if name.kind() != "identifier" || !self.is_new(name.sym()) => None,
            _ if hint.is_some_and(|hint| last_name(hint) == "TypeAlias") => Some(value),
            "call" if last_name(value) == "NewType" => arguments(value).get(1).copied(),
            _ => Some(value).filter(|&value| is_class_name(name.text()) && is_type(value)),
        };
        underlying.inspect(|&underlying| self.declare_alias(name, underlying, at)).is_some()
    }

    fn declare_alias(&mut self, name: Syntax<'t>, value: Syntax<'t>, whole: Syntax<'t>) {
        let underlying = Some(self.type_ref(value));
        let header = TypeDecl {
            name: name.sym(),
            kind: TypeKind::Alias,
            visibility: visibility(name.text()),
            underlying,
            ..TypeDecl::default()
        };
        let id = self.builder.open_type(header, declares(name, whole));
        if !metadata(value).is_empty() {
            self.builder.type_decl(id).annotations =
                self.outside_members(|this| this.hint_annotations(Some(value))).into();
        }
        self.builder.close();
        self.bind(name.sym(), Binding::Type(id));
    }
}

fn is_type_expression(syntax: Syntax) -> bool {
    let name = last_name(syntax);
    match syntax.kind() {
        "subscript" => ALIASED.split(' ').contains(&name),
        "binary_operator" => syntax.child("|").is_some() && parts(syntax).all(is_type_expression),
        "identifier" | "attribute" => {
            is_class_name(name) && name.contains(char::is_lowercase) || matches!(name, "str" | "int" | "float" | "bool")
        }
        kind => kind == "none",
    }
}

fn type_arguments(generic: Syntax) -> Vec<Syntax> {
    match generic.child("type_parameter") {
        Some(list) => parts(list).map(bare).collect(),
        None => generic.fields("subscript").collect(),
    }
}

/// The calls that follow the type in `Annotated[…]`.
pub fn metadata(hint: Syntax) -> Vec<Syntax> {
    let all = if last_name(hint) == "Annotated" { type_arguments(bare(hint)) } else { Vec::new() };
    all.into_iter().skip(1).filter(|item| item.kind() == "call").collect()
}

/// A generic type with its arguments. The types of `typing` and `collections.abc` are known by their own names.
fn applied(path: Vec<super::Sym>, args: Vec<TypeRef>, is_open_tuple: bool) -> TypeRef {
    let arg = |position: usize| args.get(position).cloned().unwrap_or(TypeRef::Unknown);
    let holder = |name: &str| TypeRef::Named { path: [sym(name)].into(), args: [arg(0)].into() };
    // Other modules have classes of these names too, such as `fields.List`.
    let is_standard =
        path.len() == 1 || ["typing", "t", "tp", "abc", "collections", "collections.abc"].contains(&&*path[0]);
    let is_surely_standard = path.len() > 1 || !args.is_empty();
    match path[path.len() - 1].as_str() {
        _ if !is_standard => TypeRef::Named { path: path.into(), args: args.into() },
        "Annotated" | "Final" | "ClassVar" | "Mapped" | "Required" | "NotRequired" | "InitVar" => arg(0),
        "Optional" => TypeRef::Union([arg(0), TypeRef::named(sym("None"))].into()),
        "Union" => TypeRef::Union(args.into()),
        "Any" => TypeRef::named(sym("object")),
        "Self" => TypeRef::named(sym("this")),
        "list" => TypeRef::List(Box::new(arg(0))),
        "dict" => TypeRef::Map { key: Box::new(arg(0)), value: Box::new(arg(1)) },
        "Iterable" | "Sized" if args.is_empty() => TypeRef::List(Box::new(TypeRef::named(sym("object")))),
        // These are the usual names of type variables.
        name if crate::is_among("T KT VT T_co", name.trim_start_matches('_')) => TypeRef::named(sym("object")),
        "List" | "Sequence" | "MutableSequence" | "Iterable" | "Collection" if is_surely_standard => {
            TypeRef::List(Box::new(arg(0)))
        }
        "Dict" | "Mapping" | "MutableMapping" if is_surely_standard => {
            TypeRef::Map { key: Box::new(arg(0)), value: Box::new(arg(1)) }
        }
        "set" => holder("set"),
        "Set" | "AbstractSet" if !args.is_empty() => holder("set"),
        "Iterator" | "Generator" | "AsyncIterator" | "AsyncGenerator" if !args.is_empty() => holder("iter"),
        "tuple" | "Tuple" if is_open_tuple || args.is_empty() => holder("tuple"),
        "tuple" | "Tuple" => TypeRef::Tuple(args.into()),
        "type" | "Type" if let TypeRef::Named { path, .. } = arg(0) => TypeRef::TypeOf(path),
        _ => TypeRef::Named { path: path.into(), args: args.into() },
    }
}

/// A forward reference: a dotted name, or a union of such names.
fn quoted_type(text: &str) -> TypeRef {
    let member = |name: &str| match name.trim() {
        name if name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '.')) => {
            applied(name.split('.').map(sym).collect(), Vec::new(), false)
        }
        _ => TypeRef::Unknown,
    };
    if text.contains('|') { TypeRef::Union(text.split('|').map(member).collect()) } else { member(text) }
}
