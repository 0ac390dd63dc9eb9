//! What the standard library's functions on collections, and those that work on any value, compute.

use lacuna_language::library::Family::{List, Map, Optional, Other, Publisher, Scalar, Text};
use lacuna_language::library::Position::{First, Last, Only};
use lacuna_language::library::{
    ANY_FAMILY, Family, Operation, Position, Publishing, Row, Scope, Sequence, TextEdit, Visit, function, method,
};

const COLLECTIONS: &[Family] = &[List, Map];

const fn on_collection(names: &'static str, function: Sequence) -> Row {
    method(COLLECTIONS, names).executes(Operation::Sequence(function))
}

const fn pick(names: &'static str, which: Position, must_exist: bool) -> Row {
    on_collection(names, Sequence::Pick { which, must_exist })
}

const fn extreme(names: &'static str, is_greatest: bool, gives_key: bool, must_exist: bool) -> Row {
    on_collection(names, Sequence::Extreme { is_greatest, gives_key, must_exist })
}

const fn on_outcome(names: &'static str, function: Scope) -> Row {
    method(&[Other], names).executes(Operation::Scope(function))
}

const fn edit(names: &'static str, edit: TextEdit) -> Row {
    method(&[Text], names).executes(Operation::Scope(Scope::Edits(edit)))
}

pub const FUNCTIONS: &[Row] = &[
    function("kotlin.with").executes(Operation::Passes { as_this: true, gives_result: true }),
    function("kotlin.{run,synchronized} kotlinx.coroutines.{withContext,coroutineScope,supervisorScope,runBlocking}")
        .executes(Operation::Scope(Scope::Runs)),
    function("kotlinx.coroutines.{launch,async}").executes(Operation::Scope(Scope::Launches)),
    function("kotlinx.coroutines.delay").executes(Operation::ReturnsNull),
    function("{kotlin.,}buildString").executes(Operation::Scope(Scope::Builds(&Operation::NewBuffer))),
    function("{kotlin.,}buildList").executes(Operation::Scope(Scope::Builds(&Operation::ListOf))),
    function("kotlin.lazy").executes(Operation::Scope(Scope::Defers)),
    function("kotlin.runCatching").executes(Operation::Scope(Scope::Catches)),
    function("kotlin.{sequenceOf,arrayOf} kotlinx.coroutines.flow.{flowOf,emptyFlow}").executes(Operation::ListOf),
    function("kotlin.contracts.contract").executes(Operation::ReturnsNull),
    function("kotlin.Pair").executes(Operation::Scope(Scope::Pair)),
    function("org.springframework.ui.Model.set").executes(Operation::Scope(Scope::Calls("addAttribute"))),
    // `sortedWith` takes a selector for the comparator that is made from it.
    function("kotlin.compareBy").executes(Operation::Same),
];

/// A property is listed under the name of its getter.
pub const METHODS: &[Row] = &[
    method(ANY_FAMILY, "takeIf").executes(Operation::Scope(Scope::KeepsIf(true))),
    method(ANY_FAMILY, "takeUnless").executes(Operation::Scope(Scope::KeepsIf(false))),
    method(ANY_FAMILY, "to").executes(Operation::Scope(Scope::Pair)),
    method(ANY_FAMILY, "rangeTo").executes(Operation::Scope(Scope::Range)),
    method(&[Scalar], "until rangeUntil").executes(Operation::Scope(Scope::OpenRange)),
    method(&[Scalar], "toBigDecimal").executes(Operation::Decimal),
    method(&[Text, List, Map], "ifEmpty").executes(Operation::Scope(Scope::Unless(&Operation::IsEmpty))),
    method(&[Text], "ifBlank").executes(Operation::Scope(Scope::Unless(&Operation::IsBlank))),
    method(&[Other], "javaClass getJavaClass").executes(Operation::ClassOf),
    method(&[Other], "contains").executes(Operation::Contains),
    method(&[Text, List, Map, Other], "orEmpty").executes(Operation::Scope(Scope::OrEmpty)),
    method(&[List], "getFirst getKey component1").executes(Operation::Scope(Scope::Part(0))),
    method(&[List], "getSecond getValue component2").executes(Operation::Scope(Scope::Part(1))),
    method(&[Other], "findByIdOrNull").executes(Operation::Scope(Scope::UnwrapsCall("findById"))),
    method(&[Other], "getValue").executes(Operation::Scope(Scope::DeferredValue)),
    method(&[Optional], "getOrNull").executes(Operation::Scope(Scope::OrNull)),
    method(&[Publisher], "awaitSingle awaitFirst").executes(Operation::Publishes(Publishing::Awaits(false))),
    method(&[Publisher], "awaitSingleOrNull awaitFirstOrNull").executes(Operation::Publishes(Publishing::Awaits(true))),
    method(&[Publisher], "asFlow").executes(Operation::Publishes(Publishing::AwaitsAll)),
    method(&[Publisher], "toMono").executes(Operation::Publishes(Publishing::First)),
    method(&[Publisher], "toFlux").executes(Operation::Same),
    method(COLLECTIONS, "toFlux").executes(Operation::Publishes(Publishing::Elements)),
    method(&[Text, Scalar, List, Other], "toMono").executes(Operation::Publishes(Publishing::Just)),
    // The job of a coroutine stands for its result.
    method(&[Text, Scalar, List, Map, Other], "await").executes(Operation::Scope(Scope::Joins)),
    method(&[List], "awaitAll").executes(Operation::Same),
    edit("padStart", TextEdit::Pad(true)),
    edit("padEnd", TextEdit::Pad(false)),
    edit("take", TextEdit::Take(true)),
    edit("takeLast", TextEdit::Take(false)),
    edit("drop", TextEdit::Drop(true)),
    edit("dropLast", TextEdit::Drop(false)),
    edit("removePrefix", TextEdit::Strip(true)),
    edit("removeSuffix", TextEdit::Strip(false)),
    edit("substringBefore", TextEdit::Side { is_start: true, is_last: false }),
    edit("substringAfter", TextEdit::Side { is_start: false, is_last: false }),
    edit("substringBeforeLast", TextEdit::Side { is_start: true, is_last: true }),
    edit("substringAfterLast", TextEdit::Side { is_start: false, is_last: true }),
    on_outcome("isSuccess", Scope::Succeeded(true)),
    on_outcome("isFailure", Scope::Succeeded(false)),
    on_outcome("onSuccess", Scope::OnOutcome(true)),
    on_outcome("onFailure", Scope::OnOutcome(false)),
    on_outcome("getOrNull getOrElse getOrDefault", Scope::ValueOrElse),
    on_outcome("getOrThrow", Scope::ValueOrThrow),
    method(COLLECTIONS, "map").executes(Operation::Visits(Visit::Map)),
    method(COLLECTIONS, "filter").executes(Operation::Visits(Visit::Filter)),
    method(COLLECTIONS, "all").executes(Operation::Visits(Visit::All)),
    method(COLLECTIONS, "forEach collect").executes(Operation::Visits(Visit::Each)),
    method(COLLECTIONS, "none").executes(Operation::Not(&Operation::Sequence(Sequence::Any))),
    method(COLLECTIONS, "toList toMutableList asSequence asFlow asIterable toTypedArray asList")
        .executes(Operation::Copy),
    method(&[Map], "getKeys").executes(Operation::Keys),
    method(&[Map], "getValues").executes(Operation::Values),
    on_collection("any", Sequence::Any),
    on_collection("count", Sequence::Count),
    on_collection("mapNotNull filterNotNull", Sequence::PresentKeys),
    on_collection("flatMap flatten", Sequence::Flatten),
    on_collection("mapIndexed forEachIndexed", Sequence::MapIndexed),
    on_collection("onEach", Sequence::OnEach),
    method(&[List], "filterNot").executes(Operation::Sequence(Sequence::Reject)),
    on_collection("partition", Sequence::Partition),
    on_collection("distinct distinctBy", Sequence::Distinct),
    on_collection("reversed asReversed", Sequence::Reverse),
    on_collection("take", Sequence::Take),
    on_collection("drop", Sequence::Drop),
    pick("first", First, true),
    pick("find firstOrNull", First, false),
    pick("last", Last, true),
    pick("findLast lastOrNull", Last, false),
    pick("single", Only, true),
    pick("singleOrNull", Only, false),
    on_collection("sum sumOf sumBy", Sequence::Sum),
    on_collection("sorted sortedBy sortedWith", Sequence::SortBy { is_descending: false }),
    on_collection("sortedDescending sortedByDescending", Sequence::SortBy { is_descending: true }),
    extreme("max maxBy", true, false, true),
    extreme("maxOrNull maxByOrNull", true, false, false),
    extreme("maxOf", true, true, true),
    extreme("maxOfOrNull", true, true, false),
    extreme("min minBy", false, false, true),
    extreme("minOrNull minByOrNull", false, false, false),
    extreme("minOf", false, true, true),
    extreme("minOfOrNull", false, true, false),
    on_collection("joinToString", Sequence::Join),
    on_collection("toSet toMutableSet toHashSet", Sequence::ToSet),
    on_collection("toMap toMutableMap associate", Sequence::ToMap),
    on_collection("associateBy", Sequence::IndexBy),
    on_collection("associateWith", Sequence::KeysByElement),
    on_collection("groupBy", Sequence::GroupBy),
    on_collection("mapValues", Sequence::MapValues),
    method(&[Map], "getValue").executes(Operation::Sequence(Sequence::Value)),
    on_collection("plus", Sequence::Plus),
    on_collection("minus", Sequence::Minus),
    on_collection("addAll", Sequence::InPlace(&Sequence::Plus)),
    on_collection("removeIf", Sequence::InPlace(&Sequence::Reject)),
    on_collection("clear", Sequence::InPlace(&Sequence::Nothing)),
    method(&[List], "remove").executes(Operation::Sequence(Sequence::InPlace(&Sequence::Minus))),
];
