//! How Kotlin and its standard library behave when code runs.

use lacuna_language::behaviour::{Behaviour, Effect, Family, Sample, Visit, names_an_error};

use crate::java::{BAD_ARGUMENT, BAD_STATE, JAVA};

pub static BEHAVIOUR: Behaviour = Behaviour {
    functional_interfaces: false,
    mock_library: Some("MockK"),
    growing_list: None,
    non_null_marks: &[],
    opt_in_marks: &["RequiresOptIn"],
    function,
    method,
    sample,
    ..*JAVA.behaviour
};

const MAY_THROW: &str = "chunked coerceIn digitToInt div drop dropLast elementAt first format getValue last max min mod \
    padEnd padStart random rem removeRange replaceRange roundToInt roundToLong single slice step subSequence take takeLast \
    toBigDecimal toBigInteger toBooleanStrict toByte toDouble toFloat toRegex toShort toUInt toULong windowed";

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
        "mapOf" | "emptyMap" | "mutableMapOf" | "hashMapOf" | "linkedMapOf" => Effect::Pairs,
        "setOf" | "emptySet" | "mutableSetOf" | "hashSetOf" | "linkedSetOf" => Effect::Members,
        "HashMap" | "LinkedHashMap" => Effect::NewMap,
        "HashSet" | "LinkedHashSet" => Effect::NewSet,
        "Regex" => Effect::Compiles,
        "println" | "print" | "Pair" | "Any" => Effect::AlwaysGives(Family::Other),
        _ => return None,
    })
}

fn method(family: Family, name: &str) -> Option<Effect> {
    use Family::{List, Map, Other, Pattern, Scalar, Text, Tool};
    Some(match (family, name) {
        (Text, "lowercase") => Effect::Lower,
        (Text, "uppercase") => Effect::Upper,
        (Text, "trimIndent" | "trimStart" | "trimEnd" | "removePrefix" | "removeSuffix" | "reversed") => {
            Effect::Gives(Text)
        }
        (List, "toList" | "toMutableList") => Effect::Copy,
        (Text | List | Map, "isNotEmpty") => Effect::Not(&Effect::IsEmpty),
        (Text, "isNotBlank") => Effect::Not(&Effect::IsBlank),
        (Text | List | Map | Other, "isNullOrEmpty") => Effect::AbsentOr(&Effect::IsEmpty),
        (Text | Other, "isNullOrBlank") => Effect::AbsentOr(&Effect::IsBlank),
        (_, "let" | "also" | "run" | "apply") => {
            Effect::Passes { as_this: matches!(name, "run" | "apply"), gives_result: matches!(name, "let" | "run") }
        }
        (Text, "toInt" | "toLong") => Effect::Parses("java.lang.NumberFormatException"),
        (Text, "split" | "lines") | (List, "reversed" | "filterNotNull") => Effect::Gives(List),
        (List, "joinToString") => Effect::Gives(Text),
        (List, "any") => Effect::Visits(Visit::Any),
        (List, "all") => Effect::Visits(Visit::All),
        (List, "fold") => Effect::Visits(Visit::Fold),
        (Pattern, "containsMatchIn") => Effect::Matches { is_whole: false },
        (List, "sum") | (Scalar, "toInt" | "toLong" | "toDouble" | "toFloat") => Effect::Gives(Scalar),
        (Scalar, "coerceAtMost") => Effect::Min,
        (Scalar, "coerceAtLeast") => Effect::Max,
        (Scalar, "isNaN") => Effect::IsNaN,
        (Scalar, "isFinite") => Effect::IsFinite,
        (List, "firstOrNull" | "lastOrNull" | "getOrNull") | (Text, "toIntOrNull" | "toLongOrNull") => Effect::Looks,
        (List | Map, "toSet" | "toMap") => Effect::Gives(Map),
        (_, "to") => Effect::ListOf,
        // Java takes any other method of these for harmless.
        (Text | Scalar | Tool, _) if MAY_THROW.split(' ').any(|it| it == name) => return None,
        (Pattern, "find") | (Map, "forEach") => return None,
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
