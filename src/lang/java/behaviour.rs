//! How Java and its standard library behave when code runs.

use crate::lang::behaviour::{Behaviour, Effect, Family, Sample, names_an_error};

pub static BEHAVIOUR: Behaviour = Behaviour {
    returns_errors: false,
    has_zero_values: false,
    enums_are_objects: true,
    functional_interfaces: true,
    fakes: true,
    counts_bytes: false,
    non_null_marks: &["NonNull", "Nonnull"],
    function,
    method,
    sample,
};

pub const BAD_ARGUMENT: &str = "java.lang.IllegalArgumentException";
pub const BAD_STATE: &str = "java.lang.IllegalStateException";

fn function(path: &str) -> Option<Effect> {
    let (owner, name) = path.rsplit_once('.')?;
    Some(match (owner, name) {
        _ if names_an_error(path) => Effect::Error,
        ("java.util.Objects", "requireNonNull")
        | ("com.google.common.base.Preconditions", "checkNotNull")
        | ("org.apache.commons.lang3.Validate", "notNull") => Effect::RequiresPresent("java.lang.NullPointerException"),
        ("org.apache.commons.lang.Validate" | "org.springframework.util.Assert", "notNull") => {
            Effect::RequiresPresent(BAD_ARGUMENT)
        }
        ("java.util.Collections", "unmodifiableList" | "unmodifiableSet" | "unmodifiableMap")
        | ("java.util.List" | "java.util.Set" | "java.util.Map", "copyOf") => Effect::Same,
        ("com.google.common.base.Preconditions", "checkArgument")
        | (
            "org.apache.commons.lang3.Validate"
            | "org.apache.commons.lang.Validate"
            | "org.springframework.util.Assert",
            "isTrue",
        ) => Effect::Requires(BAD_ARGUMENT),
        ("com.google.common.base.Preconditions", "checkState") | ("org.springframework.util.Assert", "state") => {
            Effect::Requires(BAD_STATE)
        }
        ("java.util.Objects", "equals") => Effect::Equals,
        ("java.lang.Math", "min") => Effect::Min,
        ("java.lang.Math", "max") => Effect::Max,
        ("java.lang.Math", "abs") => Effect::Abs,
        ("java.lang.Double" | "java.lang.Float", "isNaN") => Effect::IsNaN,
        ("java.lang.Double" | "java.lang.Float", "isFinite") => Effect::IsFinite,
        ("java.util.List", "of") | ("java.util.Collections", "emptyList" | "singletonList") => Effect::ListOf,
        ("java.util", "ArrayList" | "LinkedList") => Effect::Copy,
        ("java.util", "HashMap" | "LinkedHashMap" | "HashSet" | "LinkedHashSet" | "EnumMap")
        | ("java.util.concurrent", "ConcurrentHashMap")
        | ("java.util.Map" | "java.util.Set", "of") => Effect::Gives(Family::Map),
        ("java.lang", "StringBuilder" | "StringBuffer") => Effect::Gives(Family::Tool),
        ("java.lang.String", "format" | "valueOf") | ("java.util.Objects", "toString") => {
            Effect::AlwaysGives(Family::Text)
        }
        ("java.lang.String", "join") | ("java.lang.Integer" | "java.lang.Long", "toString" | "toHexString") => {
            Effect::Gives(Family::Text)
        }
        ("java.lang.Math", "round" | "floor" | "ceil" | "pow" | "sqrt" | "log" | "signum")
        | ("java.lang.Character", "isDigit" | "isLetter" | "isLetterOrDigit" | "isWhitespace" | "isUpperCase")
        | ("java.lang.Integer" | "java.lang.Long" | "java.lang.Double", "compare")
        | ("java.lang.System", "currentTimeMillis" | "nanoTime") => Effect::Gives(Family::Scalar),
        ("java.util.Objects", "hash" | "hashCode") => Effect::AlwaysGives(Family::Scalar),
        ("java.util.regex.Pattern", "compile") => Effect::Gives(Family::Pattern),
        ("java.util.Optional", "empty" | "ofNullable") => Effect::AlwaysGives(Family::Other),
        ("java.util.Optional", "of")
        | ("java.lang", "Object")
        | ("java.util", "Date")
        | ("java.util.UUID", "randomUUID")
        | ("java.math.BigDecimal" | "java.math.BigInteger", "valueOf")
        | ("java.time.Instant" | "java.time.LocalDate" | "java.time.LocalDateTime", "now")
        | ("java.time.Duration", "ofMillis" | "ofSeconds" | "ofMinutes" | "ofHours" | "ofDays") => {
            Effect::Gives(Family::Other)
        }
        _ => return None,
    })
}

fn method(family: Family, name: &str) -> Option<Effect> {
    use Family::{List, Map, Other, Pattern, Scalar, Text, Tool};
    Some(match (family, name) {
        (Text | Tool, "length") | (List | Map, "size") => Effect::Length,
        (Text | List | Map, "isEmpty") => Effect::IsEmpty,
        (Text, "isBlank") => Effect::IsBlank,
        (Text, "trim" | "strip") => Effect::Trim,
        (Text, "toLowerCase") => Effect::Lower,
        (Text, "toUpperCase") => Effect::Upper,
        (Text, "contains") => Effect::Contains,
        (Text, "startsWith") => Effect::StartsWith,
        (Text, "endsWith") => Effect::EndsWith,
        (Text, "charAt" | "codePointAt") | (List, "get") => Effect::At,
        (Text, "substring") | (List, "subList") => Effect::Part,
        (Text, "replace" | "concat") | (_, "toString") | (Other, "name") => Effect::Gives(Text),
        (Text, "indexOf" | "lastIndexOf" | "equalsIgnoreCase" | "compareTo")
        | (List | Map, "contains" | "containsKey" | "indexOf")
        | (Other, "ordinal")
        | (_, "hashCode") => Effect::Gives(Scalar),
        (Text, "toCharArray" | "split") => Effect::Gives(List),
        (List, "add") => Effect::Push,
        (Map, "put" | "add" | "remove" | "putIfAbsent") => Effect::Stores,
        (Map, "get" | "getOrDefault") => Effect::Looks,
        (Tool, "append") => Effect::AlwaysGives(Tool),
        (Pattern, "matcher") => Effect::Gives(Pattern),
        (Pattern, "matches" | "find") => Effect::Gives(Scalar),
        (_, "equals") => Effect::Equals,
        (_, "getClass") => Effect::Gives(Other),
        _ => return None,
    })
}

fn sample(path: &str) -> Option<Sample> {
    Some(match path {
        "java.util.List" | "java.util.Collection" | "java.lang.Iterable" => Sample::List,
        "java.util.Set" => Sample::Set,
        "java.util.Map" => Sample::Map,
        "java.lang.CharSequence" | "java.lang.Comparable" => Sample::Text,
        "java.lang.StringBuilder" => Sample::New(&[], Family::Tool),
        "java.util.Date" => Sample::New(&[], Family::Other),
        "java.util.Optional" => Sample::Call("java.util.Optional.empty", &[], Family::Other),
        "java.util.UUID" => Sample::Call("java.util.UUID.fromString", &[NIL_UUID], Family::Other),
        "java.util.Locale" => Sample::Constant("java.util.Locale.ROOT"),
        "java.math.BigDecimal" => Sample::Decimal,
        "java.math.BigInteger" => Sample::Constant("java.math.BigInteger.ONE"),
        "java.time.Instant" => Sample::Constant("java.time.Instant.EPOCH"),
        "java.time.Duration" => Sample::Call("java.time.Duration.parse", &["PT1S"], Family::Other),
        "java.time.LocalDate" => Sample::Call("java.time.LocalDate.parse", &["2020-01-01"], Family::Other),
        "java.time.Clock" => Sample::Call("java.time.Clock.systemUTC", &[], Family::Other),
        "java.nio.charset.Charset" => Sample::Constant("java.nio.charset.StandardCharsets.UTF_8"),
        _ => return None,
    })
}

const NIL_UUID: &str = "00000000-0000-0000-0000-000000000000";
