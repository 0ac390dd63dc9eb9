//! The types, values and failures of the calls in Java's standard library, in JUnit's argument rows, and in
//! common precondition libraries.

use lacuna_ir::PrimitiveKind;
use lacuna_language::Yields;
use lacuna_language::library::Family::{Buffer, Harmless, List, Map, Optional, Other, Pattern, Scalar, Text};
use lacuna_language::library::{
    ANY_FAMILY, CONTAINERS, Constant, Converting, Library, Operation, Row, ShortPaths, Table, Visit, function,
    functions_where, integer_range, method, names_an_error, utf16_length,
};

use super::{security, values};

pub static LIBRARY: Library = Library {
    functions: Table::new(&[values::FUNCTIONS, security::FUNCTIONS, FUNCTIONS]),
    methods: Table::new(&[values::METHODS, security::METHODS, METHODS]),
    constant,
    short_paths: Some(ShortPaths::new(short_path)),
    length_properties: &["length"],
    text_length: utf16_length,
    exact_constants: false,
};

pub const BAD_ARGUMENT: &str = "java.lang.IllegalArgumentException";
pub const BAD_STATE: &str = "java.lang.IllegalStateException";
pub const BAD_NUMBER: &str = "java.lang.NumberFormatException";
const NULL_POINTER: &str = "java.lang.NullPointerException";
pub const MILLISECOND: i64 = 1_000_000;
pub const SECOND: i64 = 1000 * MILLISECOND;

const TEXT: Yields = Yields::Primitive(PrimitiveKind::Text);
pub const BOOL: Yields = Yields::Primitive(PrimitiveKind::Bool);
const INT: Yields = Yields::Primitive(PrimitiveKind::Int { bits: 32, signed: true });
const LONG: Yields = Yields::Primitive(PrimitiveKind::Int { bits: 64, signed: true });
const CHAR: Yields = Yields::Primitive(PrimitiveKind::Char);
const DOUBLE: Yields = Yields::Primitive(PrimitiveKind::Float { bits: 64 });

pub const FUNCTIONS: &[Row] = &[
    functions_where(names_an_error).executes(Operation::Error),
    function("getClass **.getClass").executes(Operation::AlwaysReturns(Harmless)),
    function("**.toString").returns(TEXT),
    // Collections
    function("java.util.Collections.unmodifiable{List,Set}")
        .returns(Yields::FirstArgumentsElements)
        .computes(Operation::Same),
    function("java.util.Collections.unmodifiableMap").computes(Operation::Same),
    function("java.util.Collections.unmodifiableCollection java.util.Map.copyOf").executes(Operation::Same),
    function("java.util.List.copyOf")
        .returns(Yields::FirstArgumentsElements)
        .executes(Operation::Same)
        .folds(Operation::Copy),
    function("java.util.Set.copyOf").returns(Yields::FirstArgumentsElements).executes(Operation::Same),
    function("java.util.{List.of,stream.Stream.of,Arrays.asList}")
        .returns(Yields::Arguments)
        .computes(Operation::ListOf),
    function("java.util.{stream.IntStream.of,Collections.emptyList}").computes(Operation::ListOf),
    function("java.util.stream.{Long,Double}Stream.of").folds(Operation::ListOf),
    function("java.util.stream.{Int,Long}Stream.range").folds(Operation::Range),
    function("java.util.stream.{Int,Long}Stream.rangeClosed").folds(Operation::RangeClosed),
    function("java.util.Collections.singletonList")
        .returns(Yields::Arguments)
        .executes(Operation::ListOf)
        .folds(Operation::ListOfOperands),
    function("java.util.{ArrayList,LinkedList,ArrayDeque}").computes(Operation::Copy),
    function("java.util.Arrays.stream").returns(Yields::FirstArgumentsElements).computes(Operation::Copy),
    function("java.util.concurrent.CopyOnWriteArrayList").executes(Operation::Copy),
    function("java.util.{HashMap,LinkedHashMap,TreeMap,EnumMap,concurrent.ConcurrentHashMap}")
        .executes(Operation::NewMap),
    function("java.util.{HashSet,LinkedHashSet,TreeSet,EnumSet.noneOf}").executes(Operation::NewSet),
    function("java.util.Map.of java.util.Collections.{empty,singleton}Map com.google.common.collect.ImmutableMap.of")
        .computes(Operation::MapOf),
    function("java.util.{Set,EnumSet}.of")
        .returns(Yields::Arguments)
        .executes(Operation::SetOf)
        .folds(Operation::ListOf),
    function("java.util.EnumSet.allOf").folds(Operation::Values),
    function("java.util.Collections.emptySet").executes(Operation::SetOf).folds(Operation::ListOf),
    function("java.util.Collections.singleton")
        .returns(Yields::Arguments)
        .executes(Operation::SetOf)
        .folds(Operation::ListOfOperands),
    function("java.util.{Collections,Arrays}.{sort,reverse,shuffle,fill}").executes(Operation::Rearranges),
    function("java.util.Collections.nCopies").executes(Operation::Returns(List)).folds(Operation::Copies),
    function("java.util.Arrays.copyOf").returns(Yields::FirstArgument).executes(Operation::Returns(List)),
    function("java.util.Optional.{of,ofNullable}").returns(Yields::Arguments).executes(Operation::Wraps),
    function("java.util.Optional.empty java.util.Optional{Int,Long}.{empty,of,ofNullable}").executes(Operation::Wraps),
    // Objects, numbers and strings
    function("java.util.Objects.requireNonNull")
        .returns(Yields::FirstArgument)
        .executes(Operation::RequiresPresent(NULL_POINTER))
        .folds(Operation::Same),
    function("java.util.Objects.equals").returns(BOOL).computes(Operation::Equals),
    function("java.util.Objects.{hash,hashCode}").executes(Operation::AlwaysReturns(Scalar)),
    function("java.lang.Object").executes(Operation::Returns(Other)),
    function("java.lang.Math.min").computes(Operation::Min),
    function("java.lang.Math.max").computes(Operation::Max),
    function("java.lang.Math.abs").computes(Operation::Abs),
    function("java.lang.Math.round").returns(LONG).executes(Operation::Converts(Converting::Round)),
    function("java.lang.Math.floor").executes(Operation::Converts(Converting::Floor)).folds(Operation::Floor),
    function("java.lang.Math.ceil").executes(Operation::Converts(Converting::Ceil)).folds(Operation::Ceil),
    function("java.lang.{Double,Float}.isNaN").executes(Operation::IsNaN),
    function("java.lang.{Double,Float}.isFinite").executes(Operation::IsFinite),
    function("java.lang.Integer.parseInt").returns(INT).executes(Operation::Parses(BAD_NUMBER)),
    function("java.lang.Long.parseLong").returns(LONG).executes(Operation::Parses(BAD_NUMBER)),
    function("java.lang.Double.parseDouble").returns(DOUBLE).executes(Operation::Parses(BAD_NUMBER)),
    function("java.lang.Boolean.parseBoolean").returns(BOOL).executes(Operation::Returns(Harmless)),
    function("java.lang.{Integer,Long}.valueOf").executes(Operation::Parses(BAD_NUMBER)).folds(Operation::ToInteger),
    function("java.lang.{Short,Byte}.valueOf").folds(Operation::ToInteger),
    function("java.lang.{Integer,Long,Double}.compare").executes(Operation::Compares),
    function("java.lang.String.format").executes(Operation::Format),
    function("org.springframework.beans.BeanUtils.copyProperties").executes(Operation::CopiesProperties),
    function("org.springframework.data.domain.Sort.by").executes(Operation::ValueObject),
    function("java.lang.String.{format,valueOf} java.util.{Objects,Arrays}.toString")
        .returns(TEXT)
        .executes(Operation::AlwaysReturns(Text)),
    function("java.lang.String.join").returns(TEXT).folds(Operation::Join),
    function("java.lang.String").executes(Operation::Returns(Text)),
    function("java.lang.{StringBuilder,StringBuffer}").executes(Operation::NewBuffer),
    function("java.lang.{StringBuilder,CharSequence}.charAt").returns(CHAR),
    function("java.lang.{StringBuilder,CharSequence}.length").returns(INT),
    function("java.lang.{StringBuilder.substring,System.getProperty} java.util.regex.Matcher.group").returns(TEXT),
    function("java.io.BufferedReader.readLine java.nio.file.Files.readString").returns(TEXT),
    function("java.util.regex.Pattern.compile").executes(Operation::Compiles),
    function("java.math.BigDecimal{,.valueOf}").computes(Operation::Decimal),
    function("java.math.BigDecimal.ZERO").executes(Operation::Digits("0")),
    function("java.math.BigDecimal.ONE").executes(Operation::Digits("1")),
    function("java.math.BigDecimal.TEN").executes(Operation::Digits("10")),
    // Time, and the rest of the platform
    function("java.time.Duration.ZERO").executes(Operation::DurationOf(0)),
    function("java.time.Duration.ofNanos").computes(Operation::DurationOf(1)),
    function("java.time.Duration.ofMillis").computes(Operation::DurationOf(MILLISECOND)),
    function("java.time.Duration.ofSeconds").computes(Operation::DurationOf(SECOND)),
    function("java.time.Duration.ofMinutes").computes(Operation::DurationOf(60 * SECOND)),
    function("java.time.Duration.ofHours").computes(Operation::DurationOf(3600 * SECOND)),
    function("java.time.Duration.ofDays").computes(Operation::DurationOf(86_400 * SECOND)),
    function("java.lang.System.{currentTimeMillis,nanoTime}").returns(LONG).executes(Operation::Returns(Harmless)),
    function("java.lang.System.lineSeparator").returns(TEXT).executes(Operation::Returns(Harmless)),
    function("java.lang.System.{out,err}.* java.util.logging.Logger.getLogger")
        .executes(Operation::AlwaysReturns(Harmless)),
    function("java.**.{parse,decode,fromString,parseFloat,parseShort,parseByte}").may_fail(),
    function(
        "java.lang.{Math,Character,Integer,Long,Boolean}.* java.math.BigInteger.* \
        java.util.{Date,Random,StringJoiner} java.text.SimpleDateFormat \
        java.util.{UUID,TimeZone,Comparator,Base64,stream.Collectors,concurrent.atomic,concurrent.locks}.* \
        java.time.{Duration,Clock,Period,format.DateTimeFormatter}.* \
        java.time.{LocalTime,YearMonth,Month}.of \
        java.**.{now,ofEpochMilli,ofEpochSecond,between} java.io.{File,StringReader,StringWriter}",
    )
    .executes(Operation::Returns(Harmless)),
    function("java.**").may_fail(),
    // Other libraries
    function("org.junit.jupiter.params.provider.Arguments.{of,arguments}").folds(Operation::ListOf),
    function("org.junit.jupiter.params.provider.Arguments.argumentSet").folds(Operation::LabelledRow),
    function("com.google.common.base.Preconditions.checkNotNull").executes(Operation::RequiresPresent(NULL_POINTER)),
    function("com.google.common.base.Preconditions.checkArgument").executes(Operation::Requires(BAD_ARGUMENT)),
    function("com.google.common.base.Preconditions.checkState").executes(Operation::Requires(BAD_STATE)),
    function("org.apache.commons.lang3.Validate.notNull").executes(Operation::RequiresPresent(NULL_POINTER)),
    function("org.apache.commons.lang3.Validate.isTrue").executes(Operation::Requires(BAD_ARGUMENT)),
    function("org.apache.commons.lang3.Validate.validState org.springframework.util.Assert.state")
        .executes(Operation::Requires(BAD_STATE)),
    function("org.apache.commons.lang3.Validate.noNullElements").executes(Operation::Same),
    function("org.apache.commons.lang3.Validate.{notEmpty,notBlank}")
        .executes(Operation::OnPresent(&Operation::RequiresFilled(BAD_ARGUMENT))),
    function("org.{apache.commons.lang.Validate,springframework.util.Assert}.notNull")
        .executes(Operation::RequiresPresent(BAD_ARGUMENT)),
    function("org.{apache.commons.lang.Validate,springframework.util.Assert}.{notEmpty,hasText,hasLength}")
        .executes(Operation::RequiresFilled(BAD_ARGUMENT)),
    function("org.{apache.commons.lang.Validate,springframework.util.Assert}.isTrue")
        .executes(Operation::Requires(BAD_ARGUMENT)),
    function("org.{apache.commons.lang.Validate,springframework.util.Assert}.noNullElements").executes(Operation::Same),
    function(
        "{,**.}{getLogger,getLog} org.springframework.util.StringUtils.* \
        org.apache.commons.{lang,lang3}.{builder,StringUtils}.*",
    )
    .executes(Operation::AlwaysReturns(Harmless)),
];

pub const METHODS: &[Row] = &[
    // Strings and string builders
    method(&[Text, Buffer], "length").returns(INT).computes(Operation::Length),
    method(&[Buffer], "append").executes(Operation::Push),
    method(&[Buffer], "toString").executes(Operation::Copy),
    method(&[Buffer], "charAt").executes(Operation::At),
    method(&[Buffer], "appendCodePoint setLength delete insert reverse").executes(Operation::Rearranges),
    method(&[Text, List, Map, Optional], "isEmpty").returns(BOOL).computes(Operation::IsEmpty),
    method(&[Text], "isBlank").returns(BOOL).computes(Operation::IsBlank),
    method(&[Text], "trim strip").returns(TEXT).computes(Operation::Trim),
    method(&[Text], "toLowerCase").returns(TEXT).computes(Operation::LowerCase),
    method(&[Text], "toUpperCase").returns(TEXT).computes(Operation::UpperCase),
    method(&[Text, List, Map], "contains").returns(BOOL).computes(Operation::Contains),
    method(&[Text], "startsWith").returns(BOOL).computes(Operation::StartsWith),
    method(&[Text], "endsWith").returns(BOOL).computes(Operation::EndsWith),
    method(&[Text], "indexOf").returns(INT).executes(Operation::IndexOf).folds(Operation::Reads),
    method(&[Text], "split").returns(Yields::Texts).executes(Operation::Split),
    method(&[Text], "replace").returns(TEXT).executes(Operation::ReplacesAll { is_pattern: false }),
    method(&[Text], "replaceAll").returns(TEXT).executes(Operation::ReplacesAll { is_pattern: true }),
    method(&[Text], "repeat").returns(TEXT).computes(Operation::Repeats),
    method(&[Text], "charAt").returns(CHAR).executes(Operation::At),
    method(&[Text], "codePointAt").returns(INT).executes(Operation::At),
    method(&[Text], "substring").returns(TEXT).executes(Operation::Part),
    method(&[Text], "toCharArray").computes(Operation::Copy),
    method(&[Text], "getBytes").folds(Operation::Copy),
    method(&[Text], "toString intern").returns(TEXT).executes(Operation::Same),
    method(&[Text], "matches").returns(BOOL).executes(Operation::Matches { is_whole: true }),
    method(&[Text], "replaceFirst formatted").returns(TEXT),
    method(&[Text], "concat").returns(TEXT).executes(Operation::Concatenates),
    method(&[Text], "lastIndexOf compareTo").returns(INT),
    method(&[Text], "equals equalsIgnoreCase").returns(BOOL),
    method(&[Text], "formatted").executes(Operation::Format),
    method(&[Other], "getMessage").executes(Operation::Message),
    // Lists and streams
    method(&[List, Map], "size").returns(INT).computes(Operation::Length),
    method(&[List], "get").returns(Yields::Element).computes(Operation::At),
    method(&[List], "subList").returns(Yields::Elements).executes(Operation::Part),
    method(&[List], "stream parallelStream toList").returns(Yields::Elements).computes(Operation::Copy),
    method(&[List], "clone boxed").computes(Operation::Copy),
    method(&[List], "add").computes(Operation::Push),
    method(&[List], "addLast offer").executes(Operation::Push),
    method(&[List], "findFirst findAny").returns(Yields::Elements).executes(Operation::First),
    method(CONTAINERS, "forEach").executes(Operation::Visits(Visit::Each)).folds(Operation::Reads),
    method(&[List, Optional], "map").returns(Yields::Mapped).computes(Operation::Visits(Visit::Map)),
    method(&[List, Optional], "mapToObj").computes(Operation::Visits(Visit::Map)),
    method(&[List, Optional], "mapToInt mapToLong mapToDouble").executes(Operation::Visits(Visit::Map)),
    method(&[List, Optional], "filter").returns(Yields::Elements).executes(Operation::Visits(Visit::Filter)),
    method(&[List], "anyMatch").executes(Operation::Visits(Visit::Any)),
    method(&[List], "allMatch").executes(Operation::Visits(Visit::All)),
    method(&[List], "reduce").executes(Operation::Visits(Visit::Fold)),
    method(&[List], "sorted distinct limit skip").returns(Yields::Elements),
    method(&[List], "toArray").executes(Operation::Returns(List)).folds(Operation::Copy),
    method(&[List], "indexOf").returns(INT).executes(Operation::Returns(Harmless)),
    method(&[List], "average").executes(Operation::Returns(Harmless)),
    method(&[List], "getFirst getLast next previous pop poll removeFirst removeLast").returns(Yields::Element),
    method(&[List], "iterator listIterator reversed").returns(Yields::Elements),
    method(&[List], "hasNext").returns(BOOL),
    // Maps, sets and optionals
    method(&[Map], "containsKey").returns(BOOL).executes(Operation::Contains).folds(Operation::Reads),
    method(&[Map], "put add").executes(Operation::Stores),
    method(&[Map], "remove").executes(Operation::Removes),
    method(&[Map], "get getOrDefault").returns(Yields::Element).executes(Operation::Lookup),
    method(&[Map], "computeIfAbsent value").returns(Yields::Element),
    method(&[Map], "keySet").returns(Yields::Keys).computes(Operation::Keys),
    method(&[Map], "stream").executes(Operation::Keys),
    method(&[Map], "values").returns(Yields::Elements).computes(Operation::Values),
    method(CONTAINERS, "ifPresent").executes(Operation::Visits(Visit::Each)),
    method(&[Optional], "isPresent").returns(BOOL).executes(Operation::IsPresent),
    method(&[Optional], "get orElseThrow").returns(Yields::Element).executes(Operation::Unwraps),
    method(&[Optional], "getAsInt getAsLong").executes(Operation::Unwraps),
    method(&[Optional], "orElse orElseGet").returns(Yields::Element).executes(Operation::OrElse),
    // Regular expressions, numbers and durations
    method(&[Pattern], "matcher").executes(Operation::Matcher),
    method(&[Pattern], "matches").executes(Operation::Matches { is_whole: true }),
    method(&[Pattern], "find").executes(Operation::Matches { is_whole: false }),
    method(&[Pattern], "replaceAll").executes(Operation::Returns(Text)),
    method(&[Scalar], "compareTo signum").executes(Operation::Compares),
    method(&[Scalar], "isNegative").executes(Operation::IsNegative),
    method(&[Scalar], "isZero").executes(Operation::IsZero),
    method(&[Scalar], "getSeconds").executes(Operation::DurationIn(SECOND)),
    method(&[Scalar], "toNanos").executes(Operation::DurationIn(1)),
    method(&[Scalar], "toMillis").executes(Operation::DurationIn(MILLISECOND)),
    method(&[Scalar], "toSeconds").executes(Operation::DurationIn(SECOND)),
    method(&[Scalar], "toMinutes").executes(Operation::DurationIn(60 * SECOND)),
    method(&[Scalar], "toHours").executes(Operation::DurationIn(3600 * SECOND)),
    method(&[Scalar], "toDays").executes(Operation::DurationIn(86_400 * SECOND)),
    // Any object
    method(&[Other], "name").computes(Operation::Name),
    method(&[Other], "getSimpleName").returns(TEXT).executes(Operation::Name),
    method(&[Other], "ordinal").executes(Operation::Returns(Scalar)),
    method(&[Other], "getEnumConstants").folds(Operation::Values),
    method(ANY_FAMILY, "toString").executes(Operation::Returns(Text)).folds(Operation::Reads),
    method(ANY_FAMILY, "hashCode").executes(Operation::Returns(Scalar)).folds(Operation::Reads),
    method(ANY_FAMILY, "equals").computes(Operation::Equals),
    method(ANY_FAMILY, "getClass").executes(Operation::ClassOf),
    method(&[Harmless], "append trace debug info warn error").executes(Operation::AlwaysReturns(Harmless)),
    method(
        ANY_FAMILY,
        "get next remove parse decode dividedBy charAt substring deleteCharAt getAsDouble orElseThrow \
        intValueExact longValueExact listFiles read",
    )
    .may_fail(),
    method(&[Text, Scalar, Harmless], "*").executes(Operation::Returns(Harmless)),
];

/// Removes the package from the path of a class of the platform or of JUnit: `java.util.List.of` becomes `List.of`.
pub fn short_path(path: &str) -> Option<&str> {
    let class = path.find(char::is_uppercase)?;
    (class == 0 || path.starts_with("java.") || path.starts_with("org.junit.")).then(|| &path[class..])
}

pub fn constant(path: &str) -> Option<Constant> {
    let (class, name) = short_path(path)?.split_once('.')?;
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
