//! The types, values and failures of the calls in Kotlin's standard library. Java's rows apply after these.

use lacuna_ir::PrimitiveKind;
use lacuna_language::Yields;
use lacuna_language::library::Family::{Harmless, List, Map, Other, Pattern, Scalar, Text};
use lacuna_language::library::{
    ANY_FAMILY, CONTAINERS, Constant, Library, Operation, Row, Scope, ShortPaths, Table, Visit, function,
    functions_where, method, names_an_error, utf16_length,
};

use super::{collections, ktor};
use crate::java::library::{self as java, BAD_ARGUMENT, BAD_NUMBER, BAD_STATE};
use crate::java::{security, values};

pub static LIBRARY: Library = Library {
    functions: Table::new(&[
        ktor::FUNCTIONS,
        collections::FUNCTIONS,
        FUNCTIONS,
        values::FUNCTIONS,
        security::FUNCTIONS,
        java::FUNCTIONS,
    ]),
    methods: Table::new(&[collections::METHODS, METHODS, values::METHODS, security::METHODS, java::METHODS]),
    constant,
    short_paths: Some(ShortPaths::new(java::short_path)),
    length_properties: &["length", "size"],
    text_length: utf16_length,
    exact_constants: false,
};

const TEXT: Yields = Yields::Primitive(PrimitiveKind::Text);
const BOOL: Yields = Yields::Primitive(PrimitiveKind::Bool);
const INT: Yields = Yields::Primitive(PrimitiveKind::Int { bits: 32, signed: true });
const LONG: Yields = Yields::Primitive(PrimitiveKind::Int { bits: 64, signed: true });

const FUNCTIONS: &[Row] = &[
    functions_where(names_an_error).executes(Operation::Error),
    function("kotlin.require").executes(Operation::Requires(BAD_ARGUMENT)),
    function("kotlin.check").executes(Operation::Requires(BAD_STATE)),
    function("kotlin.requireNotNull")
        .returns(Yields::FirstArgument)
        .executes(Operation::RequiresPresent(BAD_ARGUMENT))
        .folds(Operation::Same),
    function("kotlin.checkNotNull")
        .returns(Yields::FirstArgument)
        .executes(Operation::RequiresPresent(BAD_STATE))
        .folds(Operation::Same),
    function("kotlin.{minOf,math.min}").computes(Operation::Min),
    function("kotlin.{maxOf,math.max}").computes(Operation::Max),
    function("kotlin.math.abs").computes(Operation::Abs),
    function("kotlin.math.floor").executes(Operation::Returns(Scalar)).folds(Operation::Floor),
    function("kotlin.math.ceil").executes(Operation::Returns(Scalar)).folds(Operation::Ceil),
    function("kotlin.math.{round,sqrt}").executes(Operation::Returns(Scalar)),
    function("kotlin.{listOf,mutableListOf,arrayListOf}")
        .returns(Yields::Arguments)
        .executes(Operation::ListOf)
        .folds(Operation::ListOfOperands),
    function("kotlin.emptyList").executes(Operation::ListOf).folds(Operation::ListOfOperands),
    function("kotlin.{arrayOf,sequenceOf}").returns(Yields::Arguments).folds(Operation::ListOfOperands),
    function("kotlin.{int,long,double,byte}ArrayOf kotlin.emptyArray").folds(Operation::ListOfOperands),
    function("kotlin.{List,MutableList} kotlin.{,Int,Long,Byte,Char}Array").folds(Operation::NewListOfLength),
    function("kotlin.ArrayList").computes(Operation::Copy),
    function("kotlin.ArrayDeque").executes(Operation::Copy),
    function("kotlin.emptyMap").executes(Operation::MapOfPairs).folds(Operation::MapOf),
    function("kotlin.{mapOf,mutableMapOf,hashMapOf,linkedMapOf}").executes(Operation::MapOfPairs),
    function("kotlin.emptySet").executes(Operation::MutableSetOf).folds(Operation::ListOfOperands),
    function("kotlin.{setOf,mutableSetOf}").returns(Yields::Arguments).executes(Operation::MutableSetOf),
    function("kotlin.{hashSetOf,linkedSetOf}").executes(Operation::MutableSetOf),
    function("kotlin.{HashMap,LinkedHashMap}").executes(Operation::NewMap),
    function("kotlin.{HashSet,LinkedHashSet}").executes(Operation::NewSet),
    function("kotlin.Regex").executes(Operation::Compiles),
    function("kotlin.{println,print}").returns(Yields::Primitive(PrimitiveKind::Void)),
    function("kotlin.{println,print,Any}").executes(Operation::AlwaysReturns(Other)),
    function("{kotlin.,}{also,apply,takeIf,takeUnless}").returns(Yields::Receiver),
    function("{kotlin.,}{let,run,with,use,synchronized}").returns(Yields::CallbackResult),
    function("{kotlin.,}buildString").returns(TEXT),
    function("{kotlin.,}Int.toLong").returns(LONG),
    function("kotlin.test.assertNotNull").returns(Yields::FirstArgument),
    function("kotlin.test.{assertIs,assertFailsWith} io.mockk.mockk org.mockito.kotlin.mock")
        .returns(Yields::TypeArgument),
    function("kotlin.**").may_fail(),
];

const METHODS: &[Row] = &[
    method(ANY_FAMILY, "let").executes(Operation::Passes { as_this: false, gives_result: true }),
    method(ANY_FAMILY, "also").executes(Operation::Passes { as_this: false, gives_result: false }),
    method(ANY_FAMILY, "run").executes(Operation::Passes { as_this: true, gives_result: true }),
    method(ANY_FAMILY, "apply").executes(Operation::Passes { as_this: true, gives_result: false }),
    // Strings
    method(&[Text], "lowercase").returns(TEXT).computes(Operation::LowerCase),
    method(&[Text], "uppercase").returns(TEXT).computes(Operation::UpperCase),
    method(&[Text], "trimIndent trimStart trimEnd removePrefix removeSuffix reversed")
        .returns(TEXT)
        .executes(Operation::Returns(Text)),
    method(
        &[Text],
        "take drop takeLast dropLast trimMargin padStart padEnd substringAfter substringBefore format orEmpty",
    )
    .returns(TEXT),
    method(&[Text, List, Map], "isNotEmpty")
        .returns(BOOL)
        .executes(Operation::Not(&Operation::IsEmpty))
        .folds(Operation::Reads),
    method(&[Text], "isNotBlank").returns(BOOL).executes(Operation::Not(&Operation::IsBlank)).folds(Operation::Reads),
    method(&[Text], "isNullOrEmpty isNullOrBlank").returns(BOOL),
    method(&[Text, List, Map, Other], "isNullOrEmpty").executes(Operation::AbsentOr(&Operation::IsEmpty)),
    method(&[Text, Other], "isNullOrBlank").executes(Operation::AbsentOr(&Operation::IsBlank)),
    method(&[Text], "toInt").returns(INT).executes(Operation::Parses(BAD_NUMBER)),
    method(&[Text], "toLong").executes(Operation::Parses(BAD_NUMBER)),
    method(&[Text], "toIntOrNull toLongOrNull").executes(Operation::Scope(Scope::IntegerOrNull)),
    method(&[Text], "split lines").returns(Yields::Texts).executes(Operation::Returns(List)),
    method(&[Text], "toByteArray").folds(Operation::Copy),
    method(&[Pattern], "containsMatchIn").executes(Operation::Matches { is_whole: false }),
    method(&[Text], "toRegex").executes(Operation::Compiles),
    method(&[Pattern], "find").may_fail(),
    // Collections
    method(&[List], "toList toMutableList").returns(Yields::Elements).folds(Operation::Copy),
    method(&[List], "asSequence").returns(Yields::Elements).folds(Operation::Copy),
    method(&[List], "toTypedArray asList").folds(Operation::Copy),
    method(&[List], "reversed filterNotNull").returns(Yields::Elements),
    method(&[List], "joinToString").returns(TEXT).folds(Operation::Reads),
    method(&[List], "any all none").returns(BOOL).folds(Operation::Reads),
    method(&[List], "fold").executes(Operation::Visits(Visit::Fold)),
    method(&[List], "filter sumOf").folds(Operation::Reads),
    method(&[List], "first last firstOrNull").returns(Yields::Element).folds(Operation::Reads),
    method(&[List], "lastOrNull getOrNull").returns(Yields::Element).executes(Operation::ReturnsNullable),
    method(&[List, Map], "toSet").returns(Yields::Elements),
    method(
        CONTAINERS,
        "get getValue single singleOrNull find findLast maxByOrNull minByOrNull next removeFirst removeLast removeAt",
    )
    .returns(Yields::Element),
    method(
        CONTAINERS,
        "iterator sorted sortedBy sortedByDescending sortedWith distinct distinctBy filterNot onEach take drop subList",
    )
    .returns(Yields::Elements),
    method(CONTAINERS, "map mapNotNull").returns(Yields::Mapped),
    method(CONTAINERS, "count indexOf").returns(INT),
    method(CONTAINERS, "isEmpty contains containsKey").returns(BOOL),
    method(CONTAINERS, "*").untyped(),
    // Numbers
    method(&[Scalar], "toLong").executes(Operation::Scope(Scope::ToInteger)).folds(Operation::ToInteger),
    method(&[Scalar], "toInt").executes(Operation::Scope(Scope::ToInteger)),
    method(&[Scalar], "toDouble").executes(Operation::Scope(Scope::ToFloat)),
    method(&[Scalar], "toFloat").executes(Operation::Returns(Scalar)),
    method(&[Scalar], "coerceAtMost").computes(Operation::Min),
    method(&[Scalar], "coerceAtLeast").computes(Operation::Max),
    method(&[Scalar], "rangeTo").folds(Operation::RangeClosed),
    method(&[Scalar], "until rangeUntil").folds(Operation::Range),
    method(&[Scalar], "isNaN").executes(Operation::IsNaN),
    method(&[Scalar], "isFinite").executes(Operation::IsFinite),
    // The wildcard in the last row of Java's table takes any unlisted method of these families for harmless. These
    // methods can fail, so they must be listed.
    method(
        &[Text, Scalar, Harmless],
        "chunked coerceIn digitToInt div drop dropLast elementAt first format getValue last max min mod \
        padEnd padStart random rem removeRange replaceRange roundToInt roundToLong single slice step \
        subSequence take takeLast toBigDecimal toBigInteger toBooleanStrict toByte toDouble toFloat toRegex \
        toShort toUInt toULong windowed",
    )
    .may_fail(),
];

fn constant(path: &str) -> Option<Constant> {
    match path.strip_prefix("kotlin.") {
        Some("math.PI") => Some(Constant::Float(std::f64::consts::PI)),
        Some(own) => java::constant(&own.replace("Int.", "Integer.").replace("Char.", "Character.")),
        None => java::constant(path),
    }
}
