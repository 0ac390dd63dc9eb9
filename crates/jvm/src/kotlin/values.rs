//! The constants and value builders of Kotlin's standard library.

use lacuna_language::values::{Constant, Operation, Values};

use crate::java::JAVA;

pub static VALUES: Values =
    Values { constant, function, method, length_properties: &["length", "size"], ..*JAVA.values };

fn constant(path: &str) -> Option<Constant> {
    match path.strip_prefix("kotlin.") {
        Some("math.PI") => Some(Constant::Float(std::f64::consts::PI)),
        Some(own) => (JAVA.values.constant)(&own.replace("Int.", "Integer.").replace("Char.", "Character.")),
        None => (JAVA.values.constant)(path),
    }
}

fn function(path: &str) -> Option<Operation> {
    let Some(name) = path.strip_prefix("kotlin.") else { return (JAVA.values.function)(path) };
    Some(match name {
        "listOf" | "mutableListOf" | "arrayListOf" | "arrayOf" | "intArrayOf" | "longArrayOf" | "doubleArrayOf"
        | "byteArrayOf" | "sequenceOf" | "emptyList" | "emptyArray" | "emptySet" => Operation::Row,
        "emptyMap" => Operation::MapOf,
        "List" | "MutableList" | "Array" | "IntArray" | "LongArray" | "ByteArray" | "CharArray" => Operation::Allocate,
        "ArrayList" => Operation::Collect,
        "requireNotNull" | "checkNotNull" => Operation::Same,
        "minOf" | "math.min" => Operation::Min,
        "maxOf" | "math.max" => Operation::Max,
        "math.abs" => Operation::Abs,
        "math.floor" => Operation::Floor,
        "math.ceil" => Operation::Ceil,
        _ => return None,
    })
}

fn method(name: &str) -> Option<Operation> {
    Some(match name {
        "uppercase" => Operation::UpperCase,
        "lowercase" => Operation::LowerCase,
        "toLong" => Operation::Whole,
        "coerceAtMost" => Operation::Min,
        "coerceAtLeast" => Operation::Max,
        "rangeTo" => Operation::RangeClosed,
        "until" | "rangeUntil" => Operation::Range,
        "toMutableList" | "toTypedArray" | "asList" | "asSequence" | "toByteArray" => Operation::Collect,
        "isNotEmpty" | "isNotBlank" | "first" | "firstOrNull" | "last" | "any" | "all" | "none" | "filter"
        | "sumOf" | "joinToString" => Operation::Reads,
        _ => return (JAVA.values.method)(name),
    })
}
