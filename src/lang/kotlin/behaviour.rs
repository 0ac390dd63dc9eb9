//! How Kotlin and its standard library behave when code runs.

use crate::lang::behaviour::{Behaviour, Effect, Family, Sample, names_an_error};
use crate::lang::java::{BAD_ARGUMENT, BAD_STATE, JAVA};

pub static BEHAVIOUR: Behaviour = Behaviour { non_null_marks: &[], function, method, sample, ..*JAVA.behaviour };

fn function(path: &str) -> Option<Effect> {
    let Some(name) = path.strip_prefix("kotlin.") else { return (JAVA.behaviour.function)(path) };
    Some(match name {
        _ if names_an_error(path) => Effect::Error,
        "require" => Effect::Requires(BAD_ARGUMENT),
        "check" => Effect::Requires(BAD_STATE),
        "requireNotNull" => Effect::RequiresPresent(BAD_ARGUMENT),
        "checkNotNull" => Effect::RequiresPresent(BAD_STATE),
        "minOf" | "math.min" => Effect::Min,
        "maxOf" | "math.max" => Effect::Max,
        "math.abs" => Effect::Abs,
        "math.floor" | "math.ceil" | "math.round" | "math.sqrt" => Effect::Gives(Family::Scalar),
        "listOf" | "emptyList" | "mutableListOf" | "arrayListOf" => Effect::ListOf,
        "ArrayList" | "ArrayDeque" => Effect::Copy,
        "mapOf" | "emptyMap" | "mutableMapOf" | "hashMapOf" | "linkedMapOf" | "HashMap" | "LinkedHashMap" | "setOf"
        | "emptySet" | "mutableSetOf" | "HashSet" => Effect::AlwaysGives(Family::Map),
        "Regex" => Effect::Gives(Family::Pattern),
        "println" | "print" | "Pair" | "Any" => Effect::AlwaysGives(Family::Other),
        _ => return None,
    })
}

fn method(family: Family, name: &str) -> Option<Effect> {
    use Family::{List, Map, Other, Scalar, Text};
    Some(match (family, name) {
        (Text, "lowercase") => Effect::Lower,
        (Text, "uppercase") => Effect::Upper,
        (Text, "trimIndent" | "trimStart" | "trimEnd" | "removePrefix" | "removeSuffix" | "reversed") => {
            Effect::Gives(Text)
        }
        (List, "toList" | "toMutableList") => Effect::Same,
        (List, "sum") | (Scalar, "toInt" | "toLong" | "toDouble" | "toFloat") => Effect::Gives(Scalar),
        (Scalar, "coerceAtMost") => Effect::Min,
        (Scalar, "coerceAtLeast") => Effect::Max,
        (Scalar, "isNaN") => Effect::IsNaN,
        (Scalar, "isFinite") => Effect::IsFinite,
        (List, "firstOrNull" | "lastOrNull" | "getOrNull") | (Text, "toIntOrNull" | "toLongOrNull") => Effect::Looks,
        (List | Map, "toSet" | "toMap") => Effect::Gives(Map),
        (Text, "toInt" | "toLong" | "toDouble" | "toBigDecimal" | "first" | "last" | "single") => return None,
        (_, "to") => Effect::AlwaysGives(Other),
        _ => return (JAVA.behaviour.method)(family, name),
    })
}

fn sample(path: &str) -> Option<Sample> {
    Some(match path.strip_prefix("kotlin.") {
        Some("List" | "MutableList" | "Collection" | "Iterable") => Sample::List,
        Some("Set" | "MutableSet") => Sample::Set,
        Some("Map" | "MutableMap") => Sample::Map,
        Some("CharSequence" | "Comparable") => Sample::Text,
        _ => return (JAVA.behaviour.sample)(path),
    })
}
