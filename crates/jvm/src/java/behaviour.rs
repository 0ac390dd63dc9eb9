//! How Java and its standard library behave when code runs.

use lacuna_ir::PrimitiveKind;
use lacuna_language::behaviour::{Behaviour, Effect, Family, Inherited, Sample, Visit, names_an_error};

pub static BEHAVIOUR: Behaviour = Behaviour {
    returns_errors: false,
    has_zero_values: false,
    enums_are_objects: true,
    functional_interfaces: true,
    fakes: true,
    mock_library: Some("Mockito"),
    growing_list: Some("java.util.ArrayList"),
    counts_bytes: false,
    non_null_marks: &["NonNull", "Nonnull"],
    opt_in_marks: &[],
    function,
    method,
    sample,
    inherited,
};

pub const BAD_ARGUMENT: &str = "java.lang.IllegalArgumentException";
pub const BAD_STATE: &str = "java.lang.IllegalStateException";
const MILLISECOND: i64 = 1_000_000;
const SECOND: i64 = 1000 * MILLISECOND;

fn function(path: &str) -> Option<Effect> {
    let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
    match owner.strip_prefix("java.") {
        _ if names_an_error(path) => Some(Effect::Error),
        _ if name == "getClass" => Some(Effect::AlwaysGives(Family::Tool)),
        Some(owner) => collections(owner, name).or_else(|| platform(owner, name)),
        None => libraries(owner, name),
    }
}

fn libraries(owner: &str, name: &str) -> Option<Effect> {
    const GUAVA: &str = "com.google.common.base.Preconditions";
    const LANG: &str = "org.apache.commons.lang.Validate";
    const LANG_3: &str = "org.apache.commons.lang3.Validate";
    const SPRING: &str = "org.springframework.util.Assert";
    Some(match (owner, name) {
        (GUAVA, "checkNotNull") | (LANG_3, "notNull") => Effect::RequiresPresent("java.lang.NullPointerException"),
        (LANG | SPRING, "notNull") => Effect::RequiresPresent(BAD_ARGUMENT),
        (LANG | SPRING, "notEmpty" | "hasText" | "hasLength") => Effect::RequiresFilled(BAD_ARGUMENT),
        (GUAVA, "checkArgument") | (LANG | LANG_3 | SPRING, "isTrue") => Effect::Requires(BAD_ARGUMENT),
        (GUAVA, "checkState") | (SPRING, "state") | (LANG_3, "validState") => Effect::Requires(BAD_STATE),
        (LANG | LANG_3 | SPRING, "noNullElements") | (LANG_3, "notEmpty" | "notBlank") => Effect::Same,
        (_, "getLogger" | "getLog")
        | ("org.springframework.util.StringUtils", _)
        | ("org.apache.commons.lang.builder" | "org.apache.commons.lang3.builder", _)
        | ("org.apache.commons.lang.StringUtils" | "org.apache.commons.lang3.StringUtils", _) => {
            Effect::AlwaysGives(Family::Tool)
        }
        _ => return None,
    })
}

fn collections(owner: &str, name: &str) -> Option<Effect> {
    Some(match (owner.strip_prefix("util")?, name) {
        (".Collections", "unmodifiableList" | "unmodifiableSet" | "unmodifiableMap" | "unmodifiableCollection")
        | (".List" | ".Set" | ".Map", "copyOf") => Effect::Same,
        (".List" | ".stream.Stream" | ".stream.IntStream", "of")
        | (".Collections", "emptyList" | "singletonList")
        | (".Arrays", "asList") => Effect::ListOf,
        ("", "ArrayList" | "LinkedList" | "ArrayDeque")
        | (".concurrent", "CopyOnWriteArrayList")
        | (".Arrays", "stream") => Effect::Copy,
        ("", "HashMap" | "LinkedHashMap" | "TreeMap" | "EnumMap") | (".concurrent", "ConcurrentHashMap") => {
            Effect::NewMap
        }
        ("", "HashSet" | "LinkedHashSet" | "TreeSet") | (".EnumSet", "noneOf") => Effect::NewSet,
        (".Map", "of") | (".Collections", "emptyMap" | "singletonMap") => Effect::MapOf,
        (".Set" | ".EnumSet", "of") | (".Collections", "emptySet" | "singleton") => Effect::SetOf,
        (".Collections" | ".Arrays", "sort" | "reverse" | "shuffle" | "fill") => Effect::Rearranges,
        (".Collections", "nCopies") | (".Arrays", "copyOf") => Effect::Gives(Family::List),
        (".Optional" | ".OptionalInt" | ".OptionalLong", "empty" | "of" | "ofNullable") => Effect::Boxes,
        _ => return None,
    })
}

fn platform(owner: &str, name: &str) -> Option<Effect> {
    Some(match (owner, name) {
        ("util.Objects", "requireNonNull") => Effect::RequiresPresent("java.lang.NullPointerException"),
        ("util.Objects", "equals") => Effect::Equals,
        ("util.Objects", "hash" | "hashCode") => Effect::AlwaysGives(Family::Scalar),
        ("lang.Math", "min") => Effect::Min,
        ("lang.Math", "max") => Effect::Max,
        ("lang.Math", "abs") => Effect::Abs,
        ("lang.Double" | "lang.Float", "isNaN") => Effect::IsNaN,
        ("lang.Double" | "lang.Float", "isFinite") => Effect::IsFinite,
        ("lang.Integer" | "lang.Long", "parseInt" | "parseLong" | "valueOf") | ("lang.Double", "parseDouble") => {
            Effect::Parses("java.lang.NumberFormatException")
        }
        ("lang.Integer" | "lang.Long" | "lang.Double", "compare") => Effect::Compares,
        ("lang.String", "format" | "valueOf") | ("util.Objects" | "util.Arrays", "toString") => {
            Effect::AlwaysGives(Family::Text)
        }
        ("lang.String", "join") | ("lang", "String") => Effect::Gives(Family::Text),
        ("util.regex.Pattern", "compile") => Effect::Compiles,
        ("math", "BigDecimal") | ("math.BigDecimal", "valueOf") => Effect::Decimal,
        ("math.BigDecimal", "ZERO") => Effect::Digits("0"),
        ("math.BigDecimal", "ONE") => Effect::Digits("1"),
        ("math.BigDecimal", "TEN") => Effect::Digits("10"),
        ("time.Duration", "ZERO") => Effect::Lasts(0),
        ("time.Duration", _) if let Some(unit) = name.strip_prefix("of").and_then(unit) => Effect::Lasts(unit),
        ("lang.System.out" | "lang.System.err", _) | ("util.logging.Logger", "getLogger") => {
            Effect::AlwaysGives(Family::Tool)
        }
        ("lang", "Object") => Effect::Gives(Family::Other),
        (_, "parse" | "decode" | "fromString" | "parseFloat" | "parseShort" | "parseByte") => return None,
        ("lang", "StringBuilder" | "StringBuffer") => Effect::NewBuffer,
        ("lang.Math" | "lang.Character" | "lang.Integer" | "lang.Long" | "lang.Boolean" | "math.BigInteger", _)
        | ("lang.System", "currentTimeMillis" | "nanoTime" | "lineSeparator")
        | ("util", "Date" | "Random" | "StringJoiner")
        | (
            "util.UUID"
            | "util.TimeZone"
            | "util.Comparator"
            | "util.Base64"
            | "util.stream.Collectors"
            | "util.concurrent.atomic",
            _,
        )
        | (
            "util.concurrent.locks" | "time.Duration" | "time.Clock" | "time.Period" | "time.format.DateTimeFormatter",
            _,
        )
        | ("time.LocalDate" | "time.LocalTime" | "time.LocalDateTime" | "time.YearMonth" | "time.Month", "of")
        | (_, "now" | "ofEpochMilli" | "ofEpochSecond" | "between")
        | ("io", "File" | "StringReader" | "StringWriter") => Effect::Gives(Family::Tool),
        _ => return None,
    })
}

/// The nanoseconds in a unit, as the methods of `Duration` name it.
pub(super) fn unit(name: &str) -> Option<i64> {
    Some(match name {
        "Nanos" => 1,
        "Millis" => MILLISECOND,
        "Seconds" => SECOND,
        "Minutes" => 60 * SECOND,
        "Hours" => 3600 * SECOND,
        "Days" => 86_400 * SECOND,
        _ => return None,
    })
}

fn method(family: Family, name: &str) -> Option<Effect> {
    use Family::{Buffer, List, Map, Optional, Other, Pattern, Scalar, Text, Tool};
    Some(match (family, name) {
        (Text | Buffer, "length") | (List | Map, "size") => Effect::Length,
        (Buffer, "append") => Effect::Push,
        (Buffer, "toString") => Effect::Copy,
        (Buffer, "charAt") => Effect::At,
        (Buffer, "appendCodePoint" | "setLength" | "delete" | "insert" | "reverse") => Effect::Rearranges,
        (Text | List | Map | Optional, "isEmpty") => Effect::IsEmpty,
        (Text, "isBlank") => Effect::IsBlank,
        (Text, "trim" | "strip") => Effect::Trim,
        (Text, "toLowerCase") => Effect::Lower,
        (Text, "toUpperCase") => Effect::Upper,
        (Text | List | Map, "contains" | "containsKey") => Effect::Contains,
        (Text, "startsWith") => Effect::StartsWith,
        (Text, "endsWith") => Effect::EndsWith,
        (Text, "indexOf") => Effect::IndexOf,
        (Text, "split") => Effect::Split,
        (Text, "replace") => Effect::Replaces,
        (Text, "repeat") => Effect::Repeats,
        (Text, "charAt" | "codePointAt") | (List, "get") => Effect::At,
        (Text, "substring") | (List, "subList") => Effect::Part,
        (Text, "toCharArray") | (List, "stream" | "toList" | "clone" | "boxed") => Effect::Copy,
        (Text, "toString" | "intern") => Effect::Same,
        (List, "add" | "addLast" | "offer") => Effect::Push,
        (List, "sort") => Effect::Rearranges,
        (List, "findFirst" | "findAny") => Effect::First,
        (List | Map | Optional, "forEach" | "ifPresent") => Effect::Visits(Visit::Each),
        (List | Optional, "map" | "mapToInt" | "mapToLong" | "mapToDouble" | "mapToObj") => Effect::Visits(Visit::Map),
        (List | Optional, "filter") => Effect::Visits(Visit::Filter),
        (List, "anyMatch") => Effect::Visits(Visit::Any),
        (List, "allMatch") => Effect::Visits(Visit::All),
        (List, "reduce") => Effect::Visits(Visit::Fold),
        (List, "sorted" | "distinct" | "limit" | "skip" | "toArray") => Effect::Gives(List),
        (List, "sum" | "count" | "average" | "collect" | "indexOf") => Effect::Gives(Tool),
        (Map, "put" | "add") => Effect::Stores,
        (Map, "remove") => Effect::Removes,
        (Map, "get" | "getOrDefault") => Effect::Lookup,
        (Map, "keySet" | "stream") => Effect::Keys,
        (Map, "values") => Effect::Values,
        (Map, "entrySet") => Effect::Entries,
        (Optional, "isPresent") => Effect::IsPresent,
        (Optional, "get" | "orElseThrow" | "getAsInt" | "getAsLong") => Effect::Opens,
        (Optional, "orElse" | "orElseGet") => Effect::OrElse,
        (Pattern, "matcher") => Effect::Matcher,
        (Pattern | Text, "matches") => Effect::Matches { is_whole: true },
        (Pattern, "find") => Effect::Matches { is_whole: false },
        (Pattern, "replaceAll") | (_, "toString") | (Other, "name") => Effect::Gives(Text),
        (Scalar, "compareTo" | "signum") => Effect::Compares,
        (Scalar, "isNegative") => Effect::IsNegative,
        (Scalar, "isZero") => Effect::IsZero,
        (Scalar | Tool, "divide") => Effect::Divides,
        (Scalar, "getSeconds") => Effect::Counts(SECOND),
        (Scalar, _) if let Some(unit) = name.strip_prefix("to").and_then(unit) => Effect::Counts(unit),
        (_, "equals") => Effect::Equals,
        (_, "getClass") => Effect::ClassOf,
        (Other, "ordinal") | (_, "hashCode") => Effect::Gives(Scalar),
        (Tool, "append" | "trace" | "debug" | "info" | "warn" | "error") => Effect::AlwaysGives(Tool),
        (
            _,
            "get" | "next" | "remove" | "parse" | "decode" | "dividedBy" | "charAt" | "substring" | "deleteCharAt"
            | "getAsDouble" | "orElseThrow" | "intValueExact" | "longValueExact" | "listFiles" | "read",
        ) => return None,
        (Text | Scalar | Tool, _) => Effect::Gives(Tool),
        _ => return None,
    })
}

fn inherited(base: &str, method: &str) -> Option<Inherited> {
    let is_spring_data = ["CrudRepository", "ListCrudRepository", "JpaRepository", "MongoRepository"].contains(&base);
    match method {
        "findById" if is_spring_data => Some(Inherited::Entity(Some("java.util.Optional"))),
        "save" | "saveAndFlush" if is_spring_data => Some(Inherited::Entity(None)),
        "existsById" if is_spring_data => Some(Inherited::Truth),
        _ => None,
    }
}

fn sample(path: &str) -> Option<Sample> {
    use Family::{Other, Tool};
    if path == "org.springframework.data.domain.Pageable" {
        return Some(Sample::Call("org.springframework.data.domain.Pageable.unpaged", &[], Other));
    }
    Some(match path.strip_prefix("java.")? {
        "util.List" | "util.Collection" | "lang.Iterable" | "util.ArrayList" => Sample::List,
        "util.Set" => Sample::Set,
        "util.Map" => Sample::Map,
        "lang.CharSequence" | "lang.Comparable" => Sample::Text,
        "lang.StringBuilder" => Sample::Buffer,
        "util.Date" | "util.Random" => Sample::New(&[], Tool),
        "lang.Appendable" => Sample::Implementation("java.lang.StringBuilder", &[], Tool),
        "lang.Throwable" | "lang.Exception" | "lang.RuntimeException" | "io.IOException" => Sample::New(&["a"], Tool),
        "util.Optional" => Sample::Optional("java.util.Optional.empty", "java.util.Optional.of"),
        "util.UUID" => Sample::Call("java.util.UUID.fromString", &[NIL_UUID], Tool),
        "util.Locale" => Sample::Constant("java.util.Locale.ROOT"),
        "util.Currency" => Sample::Call("java.util.Currency.getInstance", &["EUR"], Tool),
        "util.regex.Pattern" => Sample::Call("java.util.regex.Pattern.compile", &["a"], Family::Pattern),
        "math.BigDecimal" => Sample::Decimal,
        "math.BigInteger" => Sample::Constant("java.math.BigInteger.ONE"),
        "time.Duration" => Sample::Duration,
        "time.Instant" => Sample::Constant("java.time.Instant.EPOCH"),
        "time.ZoneId" | "time.ZoneOffset" => Sample::Constant("java.time.ZoneOffset.UTC"),
        "time.LocalTime" => Sample::Constant("java.time.LocalTime.NOON"),
        "time.LocalDate" => Sample::Call("java.time.LocalDate.parse", &["2020-01-01"], Tool),
        "time.LocalDateTime" => Sample::Call("java.time.LocalDateTime.parse", &["2020-01-01T00:00"], Tool),
        "time.OffsetDateTime" => Sample::Call("java.time.OffsetDateTime.parse", &["2020-01-01T00:00Z"], Tool),
        "time.ZonedDateTime" => Sample::Call("java.time.ZonedDateTime.parse", &["2020-01-01T00:00Z"], Tool),
        "time.Clock" => Sample::Call("java.time.Clock.systemUTC", &[], Tool),
        "net.URI" => Sample::Call("java.net.URI.create", &["https://example.com/"], Other),
        "io.File" => Sample::New(&["a"], Other),
        "nio.file.Path" => Sample::Call("java.nio.file.Paths.get", &["a"], Other),
        "io.Reader" => Sample::Implementation("java.io.StringReader", &["a"], Other),
        "io.Writer" => Sample::Implementation("java.io.StringWriter", &[], Tool),
        "io.OutputStream" => Sample::Implementation("java.io.ByteArrayOutputStream", &[], Tool),
        "nio.charset.Charset" => Sample::Constant("java.nio.charset.StandardCharsets.UTF_8"),
        "lang.Runnable" => Sample::Function(0, None),
        "util.function.Consumer" => Sample::Function(1, None),
        "util.function.BiConsumer" => Sample::Function(2, None),
        "util.function.Supplier" | "util.concurrent.Callable" => Sample::Function(0, Some(PrimitiveKind::Any)),
        "util.function.Function" | "util.function.UnaryOperator" => Sample::Function(1, Some(PrimitiveKind::Any)),
        "util.function.BiFunction" => Sample::Function(2, Some(PrimitiveKind::Any)),
        "util.function.Predicate" => Sample::Function(1, Some(PrimitiveKind::Bool)),
        _ => return None,
    })
}

const NIL_UUID: &str = "00000000-0000-0000-0000-000000000000";
