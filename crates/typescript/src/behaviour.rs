//! How JavaScript and its built-in objects behave when code runs.

use lacuna_language::behaviour::{Behaviour, Effect, Family, Sample, Visit, names_an_error};

pub static BEHAVIOUR: Behaviour = Behaviour {
    returns_errors: false,
    has_zero_values: false,
    enums_are_objects: false,
    functional_interfaces: false,
    fakes: false,
    mock_library: None,
    growing_list: None,
    counts_bytes: false,
    non_null_marks: &[],
    opt_in_marks: &[],
    function,
    method,
    sample,
    inherited: |_, _| None,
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
        "Number" | "parseInt" | "parseFloat" | "Number.parseInt" | "Number.parseFloat" => Effect::Parses(""),
        "Array.isArray" => Effect::IsList,
        "Object.freeze" | "Object.setPrototypeOf" => Effect::Same,
        "Promise.resolve" => Effect::Looks,
        "Promise.reject" => Effect::Rejects,
        "Object.create" => Effect::NewRecord,
        "Object.keys" => Effect::Keys,
        "Object.values" => Effect::Values,
        "Object.entries" => Effect::Entries,
        "Map" | "WeakMap" => Effect::NewMap,
        "Set" | "WeakSet" => Effect::NewSet,
        "RegExp" => Effect::Compiles,
        "String" | "JSON.stringify" | "encodeURIComponent" | "encodeURI" | "String.fromCharCode" => {
            Effect::AlwaysGives(Family::Text)
        }
        "Boolean"
        | "BigInt"
        | "Date.now"
        | "Date.parse"
        | "Date.UTC"
        | "performance.now"
        | "Error.captureStackTrace" => Effect::AlwaysGives(Family::Scalar),
        _ if path.starts_with("Math.") || path.starts_with("console.") => Effect::AlwaysGives(Family::Scalar),
        _ if path.ends_with("crypto.randomUUID") => Effect::AlwaysGives(Family::Text),
        "Array" | "Array.from" => Effect::Gives(Family::List),
        "Symbol" | "Symbol.for" | "structuredClone" | "Object.fromEntries" => Effect::AlwaysGives(Family::Other),
        "Date"
        | "TextEncoder"
        | "TextDecoder"
        | "Headers"
        | "URLSearchParams"
        | "Uint8Array"
        | "AbortController"
        | "Buffer.from"
        | "Intl.NumberFormat"
        | "Intl.DateTimeFormat"
        | "@nestjs/common.Logger" => Effect::AlwaysGives(Family::Tool),
        _ => return None,
    })
}

fn method(family: Family, name: &str) -> Option<Effect> {
    use Family::{List, Map, Pattern, Scalar, Text, Tool};
    Some(match (family, name) {
        (Text, "trim") => Effect::Trim,
        (Text, "toLowerCase") => Effect::Lower,
        (Text, "toUpperCase") => Effect::Upper,
        (Text | List, "includes") | (Map, "has") => Effect::Contains,
        (Text, "startsWith") => Effect::StartsWith,
        (Text, "endsWith") => Effect::EndsWith,
        (Text, "indexOf") => Effect::IndexOf,
        (Text, "split") => Effect::Split,
        (Text, "replace" | "replaceAll") => Effect::Replaces,
        (Text, "repeat") => Effect::Repeats,
        (Text | List, "slice") => Effect::Slice,
        (Pattern, "test") => Effect::Matches { is_whole: false },
        (Text, "match" | "at") | (List, "at") | (Pattern, "exec") | (Tool, "get") => Effect::Looks,
        (List, "push") => Effect::Push,
        (List, "sort" | "reverse" | "fill") => Effect::Rearranges,
        (List | Map, "forEach") => Effect::Visits(Visit::Each),
        (List, "map") => Effect::Visits(Visit::Map),
        (List, "filter") => Effect::Visits(Visit::Filter),
        (List, "find") => Effect::Visits(Visit::Find),
        (List, "some") => Effect::Visits(Visit::Any),
        (List, "every") => Effect::Visits(Visit::All),
        (List, "reduce") => Effect::Visits(Visit::Fold),
        (List, "concat" | "flat" | "toSorted" | "toReversed") => Effect::AlwaysGives(List),
        (Map, "set" | "add") => Effect::Stores,
        (Map, "delete") => Effect::Removes,
        (Map, "get") => Effect::Lookup,
        (Map, "keys") => Effect::Keys,
        (Map, "values") => Effect::Values,
        (Map, "entries") => Effect::Entries,
        (Text, "lastIndexOf" | "charCodeAt" | "codePointAt" | "localeCompare" | "search") | (List, "indexOf") => {
            Effect::AlwaysGives(Scalar)
        }
        (Text, "substring" | "charAt" | "padStart" | "padEnd" | "concat" | "trimStart" | "trimEnd" | "normalize")
        | (Scalar, "toFixed" | "toPrecision" | "toLocaleString")
        | (List, "join")
        | (_, "toString") => Effect::AlwaysGives(Text),
        (Tool, _) => Effect::AlwaysGives(Tool),
        _ => return None,
    })
}

fn sample(path: &str) -> Option<Sample> {
    Some(match path {
        "Array" | "ReadonlyArray" | "Iterable" => Sample::List,
        "Set" | "ReadonlySet" => Sample::Set,
        "Map" | "ReadonlyMap" => Sample::Map,
        "Record" | "Partial" => Sample::EmptyRecord,
        "Promise" => Sample::Promised("Promise.resolve"),
        "Readonly" => Sample::Argument,
        "Function" => Sample::Function(0, None),
        "Date" => Sample::New(&["2020-01-01T00:00:00Z"], Family::Tool),
        "RegExp" => Sample::New(&["a"], Family::Pattern),
        "URL" | "Request" => Sample::New(&["https://example.com/"], Family::Other),
        "Headers" | "URLSearchParams" | "FormData" => Sample::New(&[], Family::Tool),
        "Error" | "Response" | "WritableStream" | "ReadableStream" => Sample::New(&[], Family::Other),
        _ => return None,
    })
}
