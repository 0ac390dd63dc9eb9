//! Lowers type expressions.

use super::declarations::dotted_parts;
use super::literals::literal;
use super::{
    Label, Literal, Lowerer, Sym, Syntax, TypeDecl, TypeKind, TypeParam, TypeRef, first_part, functions, parts, sym,
};

impl<'t> Lowerer<'t> {
    /// Lowers a type, or the syntax that wraps one: an annotation, a constraint or a tuple's element.
    pub(super) fn type_ref(&mut self, syntax: Syntax<'t>) -> TypeRef {
        self.known_type(syntax).unwrap_or(TypeRef::Unknown)
    }

    pub(super) fn type_refs(&mut self, list: Syntax<'t>) -> Box<[TypeRef]> {
        parts(list).map(|ty| self.type_ref(ty)).collect()
    }

    fn known_type(&mut self, syntax: Syntax<'t>) -> Option<TypeRef> {
        Some(match syntax.kind() {
            "type_annotation" | "parenthesized_type" | "readonly_type" | "constraint" | "optional_type" => {
                self.type_ref(first_part(syntax)?)
            }
            "required_parameter" | "optional_parameter" => self.type_ref(syntax.field("type")?),
            "predefined_type" if syntax.text().starts_with("unique") => TypeRef::named(sym("symbol")),
            "predefined_type" | "this_type" => TypeRef::named(syntax.sym()),
            "type_identifier" | "nested_type_identifier" => self.named_type(syntax, syntax)?,
            "generic_type" => self.named_type(syntax.field("name")?, syntax)?,
            "array_type" => TypeRef::List(Box::new(self.type_ref(first_part(syntax)?))),
            "tuple_type" => TypeRef::Tuple(self.type_refs(syntax)),
            "union_type" => self.combination(syntax, TypeRef::Union),
            "intersection_type" => self.combination(syntax, TypeRef::Intersection),
            "literal_type" => literal_type(first_part(syntax)?)?,
            "function_type" => TypeRef::Function {
                params: functions::parameters(syntax).map(|parameter| self.type_ref(parameter)).collect(),
                returns: syntax.field("return_type").map(|ty| Box::new(self.type_ref(ty))),
            },
            "object_type" if !parts(syntax).any(|member| member.child("mapped_type_clause").is_some()) => {
                let header = TypeDecl { kind: TypeKind::Interface, ..TypeDecl::default() };
                let id = self.builder.open_type(header, Label::implied("", syntax).declares(syntax));
                self.members(id, syntax);
                self.builder.close();
                TypeRef::Inline(id)
            }
            "lookup_type" => {
                TypeRef::Indexed(Box::new([self.type_ref(first_part(syntax)?), self.type_ref(parts(syntax).last()?)]))
            }
            // No declaration can have this name, so it stands for the operator.
            "index_type_query" => {
                TypeRef::Named { path: [sym("keyof")].into(), args: [self.type_ref(first_part(syntax)?)].into() }
            }
            "type_query" => TypeRef::TypeOf(path(first_part(syntax)?)?),
            "type_predicate" | "type_predicate_annotation" => TypeRef::named(sym("boolean")),
            "asserts" | "asserts_annotation" => TypeRef::named(sym("void")),
            _ => return None,
        })
    }

    /// The type that a plain or dotted name spells, with the type arguments of `generic`.
    pub(super) fn named_type(&mut self, name: Syntax<'t>, generic: Syntax<'t>) -> Option<TypeRef> {
        let path = path(name)?;
        let args = generic.field("type_arguments").map(|args| self.type_refs(args)).unwrap_or_default();
        Some(TypeRef::Named { path, args })
    }

    /// Lowers a union or an intersection, which the grammar nests to the left, to one flat list.
    fn combination(&mut self, syntax: Syntax<'t>, combine: fn(Box<[TypeRef]>) -> TypeRef) -> TypeRef {
        let mut terms = Vec::new();
        let mut pending = vec![syntax];
        while let Some(term) = pending.pop() {
            // The grammar lets `readonly` take all the terms after it.
            if term.kind() == syntax.kind() || term.kind() == "readonly_type" {
                let siblings = pending.len();
                pending.extend(parts(term));
                pending[siblings..].reverse();
            } else {
                terms.push(self.type_ref(term));
            }
        }
        if terms.len() == 1 { terms.remove(0) } else { combine(terms.into()) }
    }

    pub(super) fn type_params(&mut self, declaration: Syntax<'t>) -> Box<[TypeParam]> {
        let params = declaration.field("type_parameters").into_iter().flat_map(parts);
        let lower = |param: Syntax<'t>| {
            let bound = param.field("constraint").map(|bound| self.type_ref(bound));
            Some(TypeParam { name: param.field("name")?.sym(), bound })
        };
        params.filter_map(lower).collect()
    }
}

/// The parts of a dotted type name, or `None` unless they are all names. A masked `import("x")` only looks like a name.
fn path(name: Syntax) -> Option<Box<[Sym]>> {
    let is_name = |part: Syntax| part.kind().ends_with("identifier") && !part.text().contains('(');
    dotted_parts(name).into_iter().map(|part| is_name(part).then(|| part.sym())).collect()
}

fn literal_type(syntax: Syntax) -> Option<TypeRef> {
    let is_negative = syntax.child("-").is_some();
    Some(match literal(syntax.field("argument").unwrap_or(syntax))? {
        Literal::Null | Literal::Undefined => TypeRef::named(syntax.sym()),
        Literal::Int { value, long } if is_negative => TypeRef::Literal(Literal::Int { value: -value, long }),
        Literal::Float { value, single } if is_negative => TypeRef::Literal(Literal::Float { value: -value, single }),
        literal => TypeRef::Literal(literal),
    })
}
