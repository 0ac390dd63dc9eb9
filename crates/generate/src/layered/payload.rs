//! The data in a request.

use std::sync::LazyLock;

use lacuna_ir::{Literal, Modifiers, PlanType, PrimitiveKind, Term};
use lacuna_semantic::resolve::{Resolver, Ty, Variant, simple_name};
use regex::{Captures, Regex};

use crate::executor::Data;
use crate::inputs::Recipe;

/// How deeply the objects of a body may nest.
const MAX_DEPTH: usize = 3;
const UUID: &str = "00000000-0000-0000-0000-000000000001";

/// Matches a parameter in a route's pattern: `{id}`, `{id:[0-9]+}`, `:id`, `:id?`, `:id{[0-9]+}`, `*` or `*rest`. It
/// also matches the `{$}` that ends a pattern.
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\$\}|\{(?<a>\w+)\}|\{[^/]*\}|:(?<b>\w+)(?<rule>[?+*]|[({][^/]*[)}])?|\*+\w*")
        .expect("a valid pattern")
});

/// Makes a URL from a route's pattern, and returns it with whether it is sure to match that pattern. `values` holds
/// pairs of a parameter's name and value. Any other parameter gets the value 1.
pub fn url(pattern: &str, values: &[(String, String)]) -> (String, bool) {
    let mut is_sure = true;
    let url = PARAMETER.replace_all(pattern, |found: &Captures| {
        let name = found.name("a").or(found.name("b")).map(|name| name.as_str());
        if &found[0] == "{$}" {
            return String::new();
        }
        is_sure &= name.is_some() && found.name("rule").is_none();
        values.iter().find(|value| Some(&*value.0) == name).map_or("1".into(), |value| value.1.clone())
    });
    let is_plain = url.chars().all(|letter| letter.is_ascii_alphanumeric() || "/-_.".contains(letter));
    (url.replace(' ', "%20"), is_sure && is_plain)
}

/// The text of an input in a URL. Returns `None` unless the input is a simple value that needs no escaping.
pub fn text_of(resolver: &Resolver, recipe: &Recipe) -> Option<String> {
    match recipe {
        Recipe::Input(_, inner) => text_of(resolver, inner),
        Recipe::Known(Data::Text(text)) if !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric()) => {
            Some(text.to_string())
        }
        Recipe::Known(Data::Int(whole)) => Some(whole.to_string()),
        Recipe::Known(Data::Bool(value)) => Some(value.to_string()),
        Recipe::Constant(var) if resolver[*var].modifiers.contains(Modifiers::VARIANT) => {
            Some(resolver[*var].name.to_string())
        }
        _ => None,
    }
}

pub fn sample_text(resolver: &Resolver, ty: &Ty) -> String {
    match sample(resolver, ty, MAX_DEPTH) {
        Term::Literal { value: Literal::Text(text), .. } => text.into(),
        Term::Literal { value: Literal::Bool(value), .. } => value.to_string(),
        _ => "1".into(),
    }
}

/// A typical value of a type, as it is sent in JSON. It is null where the format is not known.
pub fn sample(resolver: &Resolver, ty: &Ty, depth: usize) -> Term {
    let (ty, text) = (ty.core(), |text: &str| Term::untyped(Literal::Text(text.into())));
    let record = |fields| Term::Record { ty: PlanType::Unnamed, fields };
    match (&ty, ty.kind(), resolver.variants(&ty).and_then(|variants| variants.into_iter().next())) {
        (_, Some(PrimitiveKind::Bool), _) => Term::untyped(Literal::Bool(false)),
        (_, Some(PrimitiveKind::Text | PrimitiveKind::Char | PrimitiveKind::Any), _) => text("a"),
        (_, Some(_), _) => Term::untyped(Literal::int(1)),
        (_, _, Some(Variant::Literal(literal))) => Term::untyped(literal),
        (_, _, Some(Variant::Constant(var))) => {
            text(resolver.fixed_value(var).and_then(|it| resolver[it].as_text()).unwrap_or(&resolver[var].name))
        }
        (Ty::List(_), ..) => Term::List { ty: PlanType::Unnamed, items: Vec::new() },
        (Ty::Foreign(path, _), ..) => match simple_name(*path) {
            "List" | "Set" | "Collection" | "Array" => Term::List { ty: PlanType::Unnamed, items: Vec::new() },
            "Map" | "Record" => record(Vec::new()),
            "BigDecimal" | "BigInteger" => Term::untyped(Literal::int(1)),
            "UUID" => text(UUID),
            "LocalDate" => text("2020-01-01"),
            _ => Term::untyped(Literal::Null),
        },
        (&Ty::Instance(class, _), ..) if depth < MAX_DEPTH => {
            let fields = resolver.ancestors(class).flat_map(|it| resolver[it].fields.iter().map(move |&id| it.to(id)));
            let needed =
                fields.filter(|&it| !resolver[it].modifiers.intersects(Modifiers::STATIC | Modifiers::OPTIONAL));
            let values = needed.map(|it| (resolver[it].name, sample(resolver, &resolver.var_ty(it), depth + 1)));
            record(values.filter(|field| field.1 != Term::untyped(Literal::Null)).collect())
        }
        _ if depth == 0 => record(Vec::new()),
        _ => Term::untyped(Literal::Null),
    }
}
