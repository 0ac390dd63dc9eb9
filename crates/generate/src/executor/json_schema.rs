//! Checks values against the JSON schemas with which a server validates requests and writes responses.

use lacuna_ir::sym;

use super::{Data, Value};

/// The keywords that say nothing about a value.
const ANNOTATIONS: [&str; 5] = ["description", "title", "example", "examples", "additionalProperties"];

pub fn field(object: &Value, name: &str) -> Option<Value> {
    object.data.object()?.field(sym(name)).filter(|value| !matches!(value.data, Data::Undefined))
}

/// Whether a value is made only of literals and functions, and refers to no schema elsewhere.
pub fn is_known(value: &Value) -> bool {
    match &value.data {
        Data::Closure(..) => true,
        Data::Object(object) => {
            let is_literal = !object.is_mock && !object.is_open.get() && object.input.get().is_none();
            is_literal && object.entries().iter().all(|(name, value)| *name != "$ref" && is_known(value))
        }
        Data::List(list) => list.items.borrow().iter().all(is_known),
        Data::Undefined => false,
        data => data.scalar().is_some(),
    }
}

/// Whether a value is certain to pass the schema unchanged. With `drops_others`, as in a response, an object may have
/// only the properties that the schema lists.
pub fn accepts(schema: &Value, value: &Value, drops_others: bool) -> bool {
    let Some(keywords) = schema.data.object().filter(|_| field(schema, "type").is_some()) else { return false };
    let number = value.data.number();
    let length = value.data.text().map(|text| text.chars().count()).or(value.data.items().map(|items| items.len()));
    let length = length.map(|length| length as f64);
    let holds = |keyword: &str, rule: &Value| match keyword {
        "type" => rule.data.text().is_some_and(|ty| has_type(value, ty)),
        "required" => rule.data.items().is_some_and(|names| {
            names.iter().all(|name| name.data.text().is_some_and(|name| field(value, name).is_some()))
        }),
        "properties" => has_properties(schema, rule, value, drops_others),
        "items" => value.data.items().is_some_and(|items| items.iter().all(|item| accepts(rule, item, drops_others))),
        "enum" => rule.data.items().is_some_and(|all| all.iter().any(|allowed| allowed.equals(value) == Some(true))),
        "minimum" => number >= rule.data.number(),
        "exclusiveMinimum" => number > rule.data.number(),
        "maximum" => number.is_some() && number <= rule.data.number(),
        "minLength" | "minItems" => length >= rule.data.number(),
        "maxLength" | "maxItems" => length.is_some() && length <= rule.data.number(),
        "format" => {
            rule.data.text() == Some("email") && value.data.text().is_some_and(|it| it.ends_with("@example.com"))
        }
        // The property is there, so its default is not used.
        "default" => true,
        _ => ANNOTATIONS.contains(&keyword),
    };
    let loses_all = drops_others && value.data.object().is_some() && field(schema, "properties").is_none();
    !loses_all && keywords.entries().iter().all(|(keyword, rule)| holds(keyword, rule))
}

fn has_type(value: &Value, ty: &str) -> bool {
    matches!(
        (ty, &value.data),
        ("string", Data::Text(_))
            | ("integer" | "number", Data::Int(_))
            | ("number", Data::Float(_))
            | ("boolean", Data::Bool(_))
            | ("array", Data::List(_))
            | ("object", Data::Object(_))
            | ("null", Data::Null | Data::Undefined)
    )
}

fn has_properties(schema: &Value, properties: &Value, value: &Value, drops_others: bool) -> bool {
    let (Some(rules), Some(object)) = (properties.data.object(), value.data.object()) else { return false };
    let fits = |(name, rule): &(lacuna_ir::Sym, Value)| match field(value, name) {
        Some(held) => accepts(rule, &held, drops_others),
        None => field(rule, "default").is_none(),
    };
    let is_closed = drops_others || field(schema, "additionalProperties").is_some();
    let is_listed = |(name, _): &(lacuna_ir::Sym, Value)| rules.field(*name).is_some() || field(value, name).is_none();
    rules.entries().iter().all(fits) && (!is_closed || object.entries().iter().all(is_listed))
}
