//! How JavaScript and its built-in objects behave when code runs.

use crate::lang::behaviour::{Behaviour, Effect, Family, Sample, names_an_error};

pub static BEHAVIOUR: Behaviour = Behaviour {
    returns_errors: false,
    has_zero_values: false,
    enums_are_objects: false,
    functional_interfaces: false,
    fakes: false,
    counts_bytes: false,
    non_null_marks: &[],
    function,
    method,
    sample,
};

fn function(path: &str) -> Option<Effect> {
    Some(match path {
        _ if names_an_error(path) => Effect::Error,
        "Math.min" => Effect::Min,
        "Math.max" => Effect::Max,
        "Math.abs" => Effect::Abs,
        "isNaN" | "Number.isNaN" => Effect::IsNaN,
        "isFinite" | "Number.isFinite" => Effect::IsFinite,
        "Number.isInteger" | "Number.isSafeInteger" => Effect::IsWhole,
        "Array.isArray" => Effect::IsList,
        "Object.freeze" => Effect::Same,
        "Promise.resolve" => Effect::Looks,
        "String" | "JSON.stringify" | "encodeURIComponent" => Effect::AlwaysGives(Family::Text),
        "Number" | "Boolean" | "parseInt" | "parseFloat" | "Number.parseInt" | "Date.now" => {
            Effect::AlwaysGives(Family::Scalar)
        }
        _ if path.starts_with("Math.") || path.starts_with("console.") => Effect::AlwaysGives(Family::Scalar),
        "Object.keys" | "Object.values" | "Object.entries" => Effect::Gives(Family::List),
        "Map" | "Set" | "WeakMap" | "WeakSet" => Effect::AlwaysGives(Family::Map),
        "RegExp" => Effect::Gives(Family::Pattern),
        "Date" | "TextEncoder" | "Symbol" => Effect::AlwaysGives(Family::Other),
        _ => return None,
    })
}

fn method(family: Family, name: &str) -> Option<Effect> {
    use Family::{List, Map, Pattern, Scalar, Text};
    Some(match (family, name) {
        (Text, "trim") => Effect::Trim,
        (Text, "toLowerCase") => Effect::Lower,
        (Text, "toUpperCase") => Effect::Upper,
        (Text, "includes") => Effect::Contains,
        (Text, "startsWith") => Effect::StartsWith,
        (Text, "endsWith") => Effect::EndsWith,
        (Text, "slice" | "substring" | "charAt" | "padStart" | "padEnd" | "concat" | "trimStart" | "trimEnd")
        | (Text, "replace" | "replaceAll")
        | (List, "join")
        | (Scalar, "toFixed")
        | (_, "toString") => Effect::AlwaysGives(Text),
        (Text, "indexOf" | "lastIndexOf" | "charCodeAt" | "localeCompare")
        | (List, "includes" | "indexOf")
        | (Map, "has" | "delete")
        | (Pattern, "test")
        | (Family::Other, "getTime") => Effect::AlwaysGives(Scalar),
        (Text, "split") | (List, "slice" | "concat") => Effect::AlwaysGives(List),
        (Text, "match" | "at") | (List, "at") | (Map, "get") | (Pattern, "exec") => Effect::Looks,
        (List, "push") => Effect::Push,
        (Map, "set" | "add") => Effect::AlwaysGives(Map),
        _ => return None,
    })
}

fn sample(path: &str) -> Option<Sample> {
    Some(match path {
        "Array" | "ReadonlyArray" | "Iterable" => Sample::List,
        "Set" | "Map" => Sample::New(&[], Family::Map),
        "Record" | "Partial" => Sample::EmptyRecord,
        "Promise" => Sample::Promised("Promise.resolve"),
        "Readonly" => Sample::Argument,
        "Date" => Sample::New(&["2020-01-01T00:00:00Z"], Family::Other),
        "RegExp" => Sample::New(&["a"], Family::Pattern),
        "URL" | "Request" => Sample::New(&["https://example.com/"], Family::Other),
        "Error" | "Headers" | "Response" | "URLSearchParams" | "FormData" => Sample::New(&[], Family::Other),
        _ => return None,
    })
}
