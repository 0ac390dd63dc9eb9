//! The constants and value builders of JavaScript's built-in objects.

use lacuna_language::values::{Constant, Operation, Values, utf16_length};

pub static VALUES: Values = Values {
    constant,
    function,
    method,
    length_properties: &["length", "size", "byteLength"],
    text_length: utf16_length,
    exact_constants: false,
    zero_values: false,
};

fn constant(path: &str) -> Option<Constant> {
    const MAX_SAFE_INTEGER: i128 = (1 << 53) - 1;
    Some(match path {
        "Number.MAX_SAFE_INTEGER" => Constant::Int(MAX_SAFE_INTEGER),
        "Number.MIN_SAFE_INTEGER" => Constant::Int(-MAX_SAFE_INTEGER),
        "Number.MAX_VALUE" => Constant::Float(f64::MAX),
        "Number.EPSILON" => Constant::Float(f64::EPSILON),
        "Infinity" | "Number.POSITIVE_INFINITY" => Constant::Float(f64::INFINITY),
        "Number.NEGATIVE_INFINITY" => Constant::Float(f64::NEG_INFINITY),
        "NaN" | "Number.NaN" => Constant::Float(f64::NAN),
        "Math.PI" => Constant::Float(std::f64::consts::PI),
        _ => return None,
    })
}

fn function(path: &str) -> Option<Operation> {
    Some(match path {
        "Array" | "Uint8Array" | "ArrayBuffer" | "Buffer.alloc" => Operation::Allocate,
        "Array.of" => Operation::Row,
        "Array.from" => Operation::From,
        "Set" => Operation::Collect,
        "Object.freeze" | "structuredClone" => Operation::Same,
        "Object.values" => Operation::Values,
        "Object.keys" => Operation::Keys,
        "Object.entries" => Operation::Entries,
        "BigInt" => Operation::Whole,
        "Math.min" => Operation::Min,
        "Math.max" => Operation::Max,
        "Math.abs" => Operation::Abs,
        "Math.floor" => Operation::Floor,
        "Math.ceil" => Operation::Ceil,
        _ => return None,
    })
}

fn method(name: &str) -> Option<Operation> {
    Some(match name {
        "includes" | "has" => Operation::Contains,
        "startsWith" => Operation::StartsWith,
        "endsWith" => Operation::EndsWith,
        "trim" => Operation::Trim,
        "toUpperCase" => Operation::UpperCase,
        "toLowerCase" => Operation::LowerCase,
        "repeat" => Operation::Repeat,
        "fill" => Operation::Fill,
        "push" => Operation::Push,
        "map" => Operation::Map,
        "forEach" | "filter" | "find" | "some" | "every" | "slice" | "join" | "indexOf" | "concat" | "reduce"
        | "flatMap" => Operation::Reads,
        _ => return None,
    })
}
