//! Kotlin's rules for names and types, and what its standard library returns.

use lacuna_ir::PrimitiveKind::{Any, Bool, Char, Float, Null, Text, Void};
use lacuna_ir::{BinaryOp, Literal, Node, UnaryOp, sym};
use lacuna_language::rules::{CallRules, Equality, OperatorRules};
use lacuna_language::{Extensions, Semantics, primitive, signed, unsigned};

use super::callbacks::{VISITORS, callback};
use super::collaborators::FLOW;
use crate::java::{BAD_STATE, JAVA};

pub static SEMANTICS: Semantics = Semantics {
    primitives: &[
        primitive("Int", signed(32)),
        primitive("Long", signed(64)),
        primitive("Short", signed(16)),
        primitive("Byte", signed(8)),
        primitive("UInt", unsigned(32)),
        primitive("ULong", unsigned(64)),
        primitive("UShort", unsigned(16)),
        primitive("UByte", unsigned(8)),
        primitive("Double", Float { bits: 64 }),
        primitive("Float", Float { bits: 32 }),
        primitive("Boolean", Bool),
        primitive("Char", Char),
        primitive("Unit", Void),
        primitive("Nothing", Void),
        primitive("null", Null),
        primitive("String", Text),
        primitive("Any", Any),
    ],
    literal_type,
    calls: CallRules { named_arguments: true, ..JAVA.semantics.calls },
    operators: OperatorRules { equality: Equality::Method, ..JAVA.semantics.operators },
    properties: true,
    smart_casts: true,
    literals_adapt: true,
    hides_protected: true,
    extensions: Some(&Extensions { callback, collection_type, may_return_null, is_universal, operators }),
    builtin,
    containers: &[
        "ArrayDeque",
        "ArrayList",
        "Collection",
        "ConcurrentHashMap",
        "Flow",
        "HashMap",
        "HashSet",
        "Iterable",
        "Iterator",
        "LinkedHashMap",
        "LinkedHashSet",
        "LinkedList",
        "List",
        "Map",
        "MutableCollection",
        "MutableList",
        "MutableMap",
        "MutableSet",
        "Sequence",
        "Set",
        "TreeMap",
    ],
    reducers: &[("fold", 1)],
    visitors: VISITORS,
    ..*JAVA.semantics
};

fn literal_type(literal: &Literal) -> &'static str {
    match literal {
        Literal::Null | Literal::Undefined => "null",
        Literal::Bool(_) => "Boolean",
        Literal::Int { long: true, .. } => "Long",
        Literal::Int { .. } => "Int",
        Literal::Float { single: true, .. } => "Float",
        Literal::Float { .. } => "Double",
        Literal::Char(_) => "Char",
        Literal::Text(_) => "String",
    }
}

/// The names that every file imports implicitly, apart from the primitives and [`UNIVERSAL`].
const STANDARD: &str = "Annotation Array ArrayDeque ArrayList BooleanArray ByteArray CharArray CharRange CharSequence \
    ClosedRange Collection Comparable Comparator ConcurrentModificationException Deprecated DeprecationLevel \
    DoubleArray DslMarker FloatArray HashMap HashSet IntArray IntRange Iterable Iterator JvmField JvmInline JvmName \
    JvmOverloads JvmStatic JvmSynthetic Lazy LinkedHashMap LinkedHashSet List LongArray LongRange Map \
    MutableCollection MutableList MutableMap MutableSet NoSuchElementException NotImplementedError Number OptIn Pair \
    PublishedApi Regex ReplaceWith Result Sequence Set ShortArray Suppress Synchronized TODO Throws Transient Triple \
    Volatile arrayListOf arrayOf arrayOfNulls assert booleanArrayOf buildList buildMap buildSet buildString \
    byteArrayOf charArrayOf charset check checkNotNull compareBy compareByDescending compareValues compareValuesBy \
    createTempDir createTempFile readlnOrNull ulongArrayOf ushortArrayOf \
    doubleArrayOf emptyArray emptyList emptyMap emptySequence emptySet enumValueOf enumValues floatArrayOf \
    generateSequence hashMapOf hashSetOf intArrayOf iterator lazy lazyOf linkedMapOf linkedSetOf listOf listOfNotNull \
    longArrayOf mapOf maxOf minOf mutableListOf mutableMapOf mutableSetOf naturalOrder nullsFirst nullsLast print \
    println readLine readln repeat require requireNotNull reverseOrder sequence sequenceOf setOf setOfNotNull \
    shortArrayOf sortedMapOf sortedSetOf suspend synchronized ubyteArrayOf uintArrayOf with";

/// The extension functions that can be called on any value.
const UNIVERSAL: [&str; 9] = ["also", "apply", "let", "run", "runCatching", "takeIf", "takeUnless", "to", "use"];

/// The library path of an implicitly imported name. All packages of the standard library are called `kotlin` here.
fn builtin(name: &str) -> Option<&'static str> {
    static NAMES: std::sync::LazyLock<rustc_hash::FxHashMap<&str, &str>> = std::sync::LazyLock::new(|| {
        let primitives = SEMANTICS.primitives.iter().map(|primitive| primitive.name);
        let names = STANDARD.split(' ').chain(UNIVERSAL).chain(primitives);
        let roots = ["java", "javax", "kotlin", "kotlinx"].map(|root| (root, root));
        // `error("…")` only throws this exception, and the lowering turns the call into a `Throw`.
        let error = ("error", BAD_STATE);
        names.map(|name| (name, sym(&format!("kotlin.{name}")).as_str())).chain(roots).chain([error]).collect()
    });
    NAMES.get(name).copied().or_else(|| (JAVA.semantics.builtin)(name))
}

fn collection_type(function: &str, receiver: &str) -> Option<&'static str> {
    Some(match function {
        "arrayOf" | "toTypedArray" | "toArray" | "iterator" | "listIterator" | "stream" | "parallelStream" => {
            return None;
        }
        "setOf" | "toSet" | "keySet" => "kotlin.Set",
        "mutableSetOf" => "kotlin.MutableSet",
        "mutableListOf" | "arrayListOf" | "toMutableList" => "kotlin.MutableList",
        "sequenceOf" | "asSequence" => "kotlin.Sequence",
        _ if receiver == "Flow" && function != "toList" => FLOW,
        _ if receiver == "Sequence" && function != "toList" => "kotlin.Sequence",
        _ => "kotlin.List",
    })
}

fn may_return_null(function: &str) -> bool {
    function.ends_with("OrNull") || ["find", "findLast", "takeIf", "takeUnless", "poll", "peek"].contains(&function)
}

fn is_universal(path: &str) -> bool {
    let (package, name) = path.rsplit_once('.').unwrap_or_default();
    (package == "kotlin" && UNIVERSAL.contains(&name))
        || (package.starts_with("io.kotest") && name.starts_with("should"))
}

fn operators(node: &Node) -> &'static [&'static str] {
    match node {
        Node::Binary { op, .. } | Node::Assign { op: Some(op), .. } => match op {
            BinaryOp::Add => &["plus", "plusAssign", "inc"],
            BinaryOp::Subtract => &["minus", "minusAssign", "dec"],
            BinaryOp::Multiply => &["times", "timesAssign"],
            BinaryOp::Divide => &["div", "divAssign"],
            BinaryOp::Remainder => &["rem", "remAssign"],
            BinaryOp::ShiftLeft => &["shl"],
            BinaryOp::ShiftRight => &["shr"],
            BinaryOp::BitAnd => &["and"],
            BinaryOp::BitOr => &["or"],
            _ if op.is_ordering() => &["compareTo"],
            _ => &[],
        },
        Node::Unary { op: UnaryOp::Not, .. } => &["not"],
        Node::Unary { op: UnaryOp::Negate, .. } => &["unaryMinus"],
        Node::Unary { op: UnaryOp::Plus, .. } => &["unaryPlus"],
        Node::Index { .. } => &["get", "set"],
        Node::Each { .. } => &["iterator"],
        Node::Call { .. } | Node::New { .. } => &["invoke"],
        // A delegated property is lowered to a call of `getValue`, which stands for the delegate's other methods too.
        Node::Member { name, .. } if *name == "getValue" => &["setValue", "provideDelegate"],
        _ => &[],
    }
}
