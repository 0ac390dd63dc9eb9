//! Go's rules for names and types, and what its built-in functions return.

use lacuna_ir::Literal;
use lacuna_ir::PrimitiveKind::{Any, Bool, Error, Float, Null, Text};
use lacuna_language::rules::{
    CallRules, CollectionRules, Division, Equality, Keywords, MemberLookup, MissingArguments, ModuleRules, ModuleUnit,
    Numbers, ObjectRules, OperatorRules, OutOfRange, Truthiness, TypeRules, Uninitialized,
};
use lacuna_language::{Semantics, primitive, signed, unsigned};

pub static SEMANTICS: Semantics = Semantics {
    primitives: &[
        primitive("int", signed(64)),
        primitive("int8", signed(8)),
        primitive("int16", signed(16)),
        primitive("int32", signed(32)),
        primitive("int64", signed(64)),
        primitive("rune", signed(32)),
        primitive("uint", unsigned(64)),
        primitive("uint8", unsigned(8)),
        primitive("uint16", unsigned(16)),
        primitive("uint32", unsigned(32)),
        primitive("uint64", unsigned(64)),
        primitive("uintptr", unsigned(64)),
        primitive("byte", unsigned(8)),
        primitive("float64", Float { bits: 64 }),
        primitive("float32", Float { bits: 32 }),
        primitive("bool", Bool),
        primitive("string", Text),
        primitive("error", Error),
        primitive("any", Any),
        primitive("comparable", Any),
        primitive("nil", Null),
    ],
    literal_type,
    keywords: Keywords::USUAL,
    typing: TypeRules {
        erased: false,
        classes_are_values: false,
        interfaces_are_shapes: false,
        constraints_are_type_sets: true,
        exact_type_tests: true,
    },
    operators: OperatorRules {
        truthiness: Truthiness::BooleansOnly,
        numbers: Numbers::FixedWidth,
        division: Division::Truncating,
        equality: Equality::Fields,
        coerces_operands: false,
        empty_is_false: false,
        applies_to_sequences: false,
    },
    calls: CallRules {
        missing_arguments: MissingArguments::Rejected,
        multiple_results: true,
        destructures_by_iteration: false,
        binds_this_at_call: false,
        inherits_constructors: false,
        calls_base_constructor: true,
        constructs_by_call: false,
        named_arguments: false,
        decorates_functions: false,
    },
    objects: ObjectRules {
        member_lookup: MemberLookup::Declared,
        index_reads_members: false,
        enforces_visibility: true,
        multiple_inheritance: false,
        uninitialized: Uninitialized::ZeroValue,
        copies_structs: true,
        struct_literals: true,
        allows_null_receiver: true,
    },
    collections: CollectionRules {
        null_is_empty: true,
        out_of_range: OutOfRange::Fails,
        counts_from_end: false,
        missing_key_fails: false,
        iterates_keys: false,
        characters_are_strings: false,
        iterates_entries: false,
        callbacks_get_index: false,
        push_is_variadic: false,
    },
    modules: ModuleRules {
        unit: ModuleUnit::Directory,
        runs_on_import: false,
        open_globals: false,
        are_namespaces: false,
    },
    implicit_this: false,
    overloads: false,
    structural: true,
    overriding: false,
    dotted_packages: false,
    properties: false,
    smart_casts: false,
    literals_adapt: false,
    hides_protected: false,
    extensions: None,
    own_exports: &[],
    builtin,
    containers: &[],
    reducers: &[],
    visitors: &[],
    primitive_supertypes: &[],
};

fn literal_type(literal: &Literal) -> &'static str {
    match literal {
        Literal::Null | Literal::Undefined => "nil",
        Literal::Bool(_) => "bool",
        Literal::Int { .. } => "int",
        Literal::Float { .. } => "float64",
        Literal::Char(_) => "rune",
        Literal::Text(_) => "string",
    }
}

fn builtin(name: &str) -> Option<&'static str> {
    const FUNCTIONS: &[&str] = &[
        "append",
        "cap",
        "clear",
        "close",
        "complex",
        "complex64",
        "complex128",
        "copy",
        "delete",
        "imag",
        "len",
        "make",
        "max",
        "min",
        "new",
        "panic",
        "print",
        "println",
        "real",
        "recover",
    ];
    let types = SEMANTICS.primitives.iter().map(|primitive| primitive.name);
    FUNCTIONS.iter().copied().chain(types).find(|&known| known == name)
}
