//! The constants and value builders of Java's standard library, and JUnit's rows.

use lacuna_language::values::{Constant, Operation, Values, integer_range, utf16_length};

pub static VALUES: Values = Values {
    constant,
    function,
    method,
    length_properties: &["length"],
    text_length: utf16_length,
    exact_constants: false,
    zero_values: false,
};

/// The class and the member, without the package of a class of the platform or of JUnit.
fn short(path: &str) -> Option<&str> {
    let class = path.find(char::is_uppercase)?;
    (class == 0 || path.starts_with("java.") || path.starts_with("org.junit.")).then(|| &path[class..])
}

fn constant(path: &str) -> Option<Constant> {
    let (class, name) = short(path)?.split_once('.')?;
    let (least, greatest) = match (class, name) {
        ("Math", "PI") => return Some(Constant::Float(std::f64::consts::PI)),
        ("Double", "MAX_VALUE") => return Some(Constant::Float(f64::MAX)),
        ("Character", "MIN_SUPPLEMENTARY_CODE_POINT") => return Some(Constant::Int(0x1_0000)),
        ("Character", "MAX_CODE_POINT") => return Some(Constant::Int(0x10_ffff)),
        ("BigDecimal" | "Duration", "ZERO") => return Some(Constant::Int(0)),
        ("BigDecimal", "ONE") => return Some(Constant::Int(1)),
        ("BigDecimal", "TEN") => return Some(Constant::Int(10)),
        ("Byte", _) => integer_range(8, true),
        ("Short", _) => integer_range(16, true),
        ("Character", _) => integer_range(16, false),
        ("Integer", _) => integer_range(32, true),
        ("Long", _) => integer_range(64, true),
        _ => return None,
    };
    match name {
        "MIN_VALUE" => Some(Constant::Int(least)),
        "MAX_VALUE" => Some(Constant::Int(greatest)),
        _ => None,
    }
}

fn function(path: &str) -> Option<Operation> {
    Some(match short(path)? {
        "List.of"
        | "Set.of"
        | "Stream.of"
        | "IntStream.of"
        | "LongStream.of"
        | "DoubleStream.of"
        | "EnumSet.of"
        | "Arrays.asList"
        | "Collections.emptyList"
        | "Collections.emptySet"
        | "Arguments.of"
        | "Arguments.arguments" => Operation::ListOf,
        "Collections.singleton" | "Collections.singletonList" => Operation::Row,
        "Arguments.argumentSet" => Operation::LabelledRow,
        "Map.of" | "Collections.emptyMap" | "Collections.singletonMap" => Operation::MapOf,
        "ArrayList" | "LinkedList" | "ArrayDeque" | "List.copyOf" | "Arrays.stream" => Operation::Collect,
        "String.join" => Operation::Join,
        "Collections.nCopies" => Operation::Copies,
        "EnumSet.allOf" => Operation::Values,
        "IntStream.range" | "LongStream.range" => Operation::Range,
        "IntStream.rangeClosed" | "LongStream.rangeClosed" => Operation::RangeClosed,
        "Objects.requireNonNull"
        | "Collections.unmodifiableList"
        | "Collections.unmodifiableSet"
        | "Collections.unmodifiableMap" => Operation::Same,
        "Integer.valueOf" | "Long.valueOf" | "Short.valueOf" | "Byte.valueOf" => Operation::Whole,
        "BigDecimal" | "BigDecimal.valueOf" => Operation::Exact,
        name if let Some(unit) = name.strip_prefix("Duration.of").and_then(super::behaviour::unit) => {
            Operation::Lasts(unit)
        }
        "Objects.equals" => Operation::Equals,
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
        "length" | "size" => Operation::Length,
        "isEmpty" => Operation::IsEmpty,
        "isBlank" => Operation::IsBlank,
        "equals" => Operation::Equals,
        "contains" => Operation::Contains,
        "startsWith" => Operation::StartsWith,
        "endsWith" => Operation::EndsWith,
        "trim" | "strip" => Operation::Trim,
        "toUpperCase" => Operation::UpperCase,
        "toLowerCase" => Operation::LowerCase,
        "name" => Operation::Name,
        "repeat" => Operation::Repeat,
        "stream" | "toList" | "toArray" | "boxed" | "clone" | "toCharArray" | "getBytes" => Operation::Collect,
        "add" => Operation::Push,
        "get" => Operation::Get,
        "map" | "mapToObj" => Operation::Map,
        "values" | "getEnumConstants" => Operation::Values,
        "keySet" => Operation::Keys,
        "forEach" | "toString" | "hashCode" | "indexOf" | "containsKey" => Operation::Reads,
        _ => return None,
    })
}
