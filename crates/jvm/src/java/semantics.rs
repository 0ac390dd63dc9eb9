//! Java's rules for names and types, and what its standard library returns.

use lacuna_ir::PrimitiveKind::{Any, Bool, Char, Float, Null, Text, Void};
use lacuna_ir::{Literal, sym};
use lacuna_language::rules::{
    CallRules, CollectionRules, Division, Equality, MemberLookup, MissingArguments, ModuleRules, ModuleUnit, Numbers,
    ObjectRules, OperatorRules, OutOfRange, Truthiness, TypeRules, Uninitialized,
};
use lacuna_language::{Semantics, Yields, primitive, signed};

pub static SEMANTICS: Semantics = Semantics {
    primitives: &[
        primitive("int", signed(32)),
        primitive("long", signed(64)),
        primitive("short", signed(16)),
        primitive("byte", signed(8)),
        primitive("double", Float { bits: 64 }),
        primitive("float", Float { bits: 32 }),
        primitive("boolean", Bool),
        primitive("char", Char),
        primitive("void", Void),
        primitive("null", Null),
        primitive("String", Text),
        primitive("Object", Any),
        primitive("Integer", signed(32)),
        primitive("Long", signed(64)),
        primitive("Short", signed(16)),
        primitive("Byte", signed(8)),
        primitive("Double", Float { bits: 64 }),
        primitive("Float", Float { bits: 32 }),
        primitive("Boolean", Bool),
        primitive("Character", Char),
    ],
    literal_type,
    typing: TypeRules {
        erased: false,
        classes_are_values: false,
        interfaces_are_shapes: false,
        constraints_are_type_sets: false,
        exact_type_tests: false,
    },
    operators: OperatorRules {
        truthiness: Truthiness::BooleansOnly,
        numbers: Numbers::FixedWidth,
        division: Division::Truncating,
        equality: Equality::Identity,
        coerces_operands: false,
    },
    calls: CallRules {
        missing_arguments: MissingArguments::Rejected,
        multiple_results: false,
        destructures_by_iteration: false,
        binds_this_at_call: false,
        inherits_constructors: false,
    },
    objects: ObjectRules {
        member_lookup: MemberLookup::Declared,
        uninitialized: Uninitialized::ZeroOrNull,
        copies_structs: false,
        struct_literals: false,
        allows_null_receiver: false,
    },
    collections: CollectionRules {
        null_is_empty: false,
        out_of_range: OutOfRange::Fails,
        characters_are_strings: false,
        iterates_entries: false,
        callbacks_get_index: false,
        push_is_variadic: false,
    },
    modules: ModuleRules { unit: ModuleUnit::Package, runs_on_import: false, open_globals: false },
    implicit_this: true,
    overloads: true,
    structural: false,
    overriding: true,
    dynamic: false,
    dotted_packages: true,
    properties: false,
    smart_casts: false,
    declares_null: false,
    literals_adapt: false,
    hides_protected: false,
    extensions: None,
    own_exports: &[],
    builtin,
    function_result,
    container_result,
    text_result,
    containers: &[
        "ArrayDeque",
        "ArrayList",
        "AtomicReference",
        "Collection",
        "ConcurrentHashMap",
        "Deque",
        "EnumMap",
        "EnumSet",
        "HashMap",
        "HashSet",
        "IdentityHashMap",
        "Iterable",
        "Iterator",
        "LinkedHashMap",
        "LinkedHashSet",
        "LinkedList",
        "List",
        "ListIterator",
        "Map",
        "Optional",
        "Queue",
        "Set",
        "SortedMap",
        "SortedSet",
        "Stack",
        "Stream",
        "Supplier",
        "ThreadLocal",
        "TreeMap",
        "TreeSet",
        "WeakReference",
    ],
    visitors: &[
        "allMatch",
        "anyMatch",
        "dropWhile",
        "filter",
        "flatMap",
        "ifPresent",
        "map",
        "mapToDouble",
        "mapToInt",
        "mapToLong",
        "noneMatch",
        "peek",
        "removeIf",
        "takeWhile",
        "forEach",
    ],
    primitive_supertypes: &["CharSequence", "Comparable", "Number", "Serializable"],
};

fn literal_type(literal: &Literal) -> &'static str {
    match literal {
        Literal::Null | Literal::Undefined => "null",
        Literal::Bool(_) => "boolean",
        Literal::Int { long: true, .. } => "long",
        Literal::Int { .. } => "int",
        Literal::Float { single: true, .. } => "float",
        Literal::Float { .. } => "double",
        Literal::Char(_) => "char",
        Literal::Text(_) => "String",
    }
}

const JAVA_LANG: &[&str] = &[
    "AbstractMethodError",
    "Appendable",
    "ArithmeticException",
    "ArrayIndexOutOfBoundsException",
    "ArrayStoreException",
    "AssertionError",
    "AutoCloseable",
    "Boolean",
    "Byte",
    "CharSequence",
    "Character",
    "Class",
    "ClassCastException",
    "ClassLoader",
    "ClassNotFoundException",
    "CloneNotSupportedException",
    "Cloneable",
    "Comparable",
    "Deprecated",
    "Double",
    "Enum",
    "Error",
    "Exception",
    "ExceptionInInitializerError",
    "Float",
    "FunctionalInterface",
    "IllegalAccessException",
    "IllegalArgumentException",
    "IllegalCallerException",
    "IllegalMonitorStateException",
    "IllegalStateException",
    "IndexOutOfBoundsException",
    "InheritableThreadLocal",
    "InstantiationException",
    "Integer",
    "InternalError",
    "InterruptedException",
    "Iterable",
    "LinkageError",
    "Long",
    "Math",
    "NegativeArraySizeException",
    "NoClassDefFoundError",
    "NoSuchFieldException",
    "NoSuchMethodError",
    "NoSuchMethodException",
    "NullPointerException",
    "Number",
    "NumberFormatException",
    "Object",
    "OutOfMemoryError",
    "Override",
    "Package",
    "Process",
    "ProcessBuilder",
    "Readable",
    "Record",
    "ReflectiveOperationException",
    "Runnable",
    "Runtime",
    "RuntimeException",
    "SafeVarargs",
    "SecurityException",
    "Short",
    "StackOverflowError",
    "StackTraceElement",
    "StrictMath",
    "String",
    "StringBuffer",
    "StringBuilder",
    "StringIndexOutOfBoundsException",
    "SuppressWarnings",
    "System",
    "Thread",
    "ThreadGroup",
    "ThreadLocal",
    "Throwable",
    "UnsupportedOperationException",
    "Void",
];

fn builtin(name: &str) -> Option<&'static str> {
    JAVA_LANG.contains(&name).then(|| sym(&format!("java.lang.{name}")).as_str())
}

fn function_result(path: &str) -> Option<Yields> {
    if path.ends_with(".toString") {
        return Some(Yields::Primitive(Text));
    }
    Some(match path.strip_prefix("java.")? {
        "util.List.of"
        | "util.Set.of"
        | "util.Optional.of"
        | "util.Optional.ofNullable"
        | "util.EnumSet.of"
        | "util.Arrays.asList"
        | "util.stream.Stream.of"
        | "util.Collections.singletonList"
        | "util.Collections.singleton" => Yields::Arguments,
        "util.List.copyOf"
        | "util.Set.copyOf"
        | "util.Arrays.stream"
        | "util.Collections.unmodifiableList"
        | "util.Collections.unmodifiableSet" => Yields::FirstArgumentsElements,
        "util.Objects.requireNonNull" | "util.Arrays.copyOf" => Yields::FirstArgument,
        "lang.String.format"
        | "lang.String.valueOf"
        | "lang.String.join"
        | "lang.StringBuilder.substring"
        | "lang.System.getProperty"
        | "lang.System.lineSeparator"
        | "util.regex.Matcher.group"
        | "io.BufferedReader.readLine"
        | "nio.file.Files.readString" => Yields::Primitive(Text),
        "lang.Long.parseLong" | "lang.System.currentTimeMillis" | "lang.System.nanoTime" => {
            Yields::Primitive(signed(64))
        }
        "lang.Double.parseDouble" => Yields::Primitive(Float { bits: 64 }),
        "lang.Boolean.parseBoolean" | "util.Objects.equals" => Yields::Primitive(Bool),
        "lang.StringBuilder.charAt" | "lang.CharSequence.charAt" => Yields::Primitive(Char),
        "lang.CharSequence.length" | "lang.Integer.parseInt" | "lang.StringBuilder.length" => {
            Yields::Primitive(signed(32))
        }
        _ => return None,
    })
}

fn container_result(method: &str) -> Option<Yields> {
    Some(match method {
        "get" | "getFirst" | "getLast" | "getOrDefault" | "computeIfAbsent" | "next" | "previous" | "pop" | "poll"
        | "orElse" | "orElseGet" | "orElseThrow" | "removeFirst" | "removeLast" => Yields::Element,
        "iterator" | "listIterator" | "stream" | "parallelStream" | "filter" | "sorted" | "distinct" | "limit"
        | "skip" | "toList" | "subList" | "findFirst" | "findAny" | "values" | "reversed" => Yields::Elements,
        "keySet" => Yields::Keys,
        "map" => Yields::Mapped,
        "size" | "indexOf" => Yields::Primitive(signed(32)),
        "isEmpty" | "isPresent" | "contains" | "containsKey" | "hasNext" => Yields::Primitive(Bool),
        _ => return None,
    })
}

fn text_result(method: &str) -> Option<Yields> {
    Some(match method {
        "trim" | "strip" | "substring" | "toLowerCase" | "toUpperCase" | "replace" | "replaceAll" | "replaceFirst"
        | "repeat" | "concat" | "formatted" | "intern" | "toString" => Yields::Primitive(Text),
        "length" | "indexOf" | "lastIndexOf" | "compareTo" | "codePointAt" => Yields::Primitive(signed(32)),
        "isEmpty" | "isBlank" | "equals" | "equalsIgnoreCase" | "contains" | "startsWith" | "endsWith" | "matches" => {
            Yields::Primitive(Bool)
        }
        "charAt" => Yields::Primitive(Char),
        "split" => Yields::Texts,
        _ => return None,
    })
}
