//! Python's rules for names, types and operators.

use lacuna_ir::Literal;
use lacuna_ir::PrimitiveKind::{Any, Bool, Float, Null, Text, Void};
use lacuna_language::rules::{
    CallRules, CollectionRules, Division, Equality, Keywords, MemberLookup, MissingArguments, ModuleRules, ModuleUnit,
    Numbers, ObjectRules, OperatorRules, OutOfRange, Truthiness, TypeRules, Uninitialized,
};
use lacuna_language::{Semantics, primitive, signed};

use crate::lower::{FILTER, FLAT_MAP, MAP};

pub static SEMANTICS: Semantics = Semantics {
    primitives: &[
        primitive("int", signed(64)),
        primitive("float", Float { bits: 64 }),
        primitive("bool", Bool),
        primitive("str", Text),
        primitive("void", Void),
        primitive("None", Null),
        primitive("object", Any),
    ],
    literal_type: |literal| match literal {
        Literal::Null | Literal::Undefined => "None",
        Literal::Bool(_) => "bool",
        Literal::Int { .. } => "int",
        Literal::Float { .. } => "float",
        Literal::Char(_) | Literal::Text(_) => "str",
    },
    keywords: Keywords { truth: "True", falsehood: "False", not: "not ", throw: "raise", empty_statement: "pass" },
    typing: TypeRules {
        erased: true,
        classes_are_values: true,
        interfaces_are_shapes: false,
        constraints_are_type_sets: false,
        exact_type_tests: false,
    },
    operators: OperatorRules {
        truthiness: Truthiness::AnyValue,
        empty_is_false: true,
        numbers: Numbers::Unbounded,
        division: Division::Real,
        equality: Equality::Method,
        coerces_operands: false,
        applies_to_sequences: true,
    },
    calls: CallRules {
        missing_arguments: MissingArguments::Rejected,
        multiple_results: false,
        destructures_by_iteration: true,
        binds_this_at_call: true,
        inherits_constructors: true,
        calls_base_constructor: false,
        constructs_by_call: true,
        named_arguments: true,
        decorates_functions: true,
    },
    objects: ObjectRules {
        member_lookup: MemberLookup::ByName,
        index_reads_members: false,
        enforces_visibility: false,
        multiple_inheritance: true,
        uninitialized: Uninitialized::ZeroOrNull,
        copies_structs: false,
        struct_literals: false,
        allows_null_receiver: false,
    },
    collections: CollectionRules {
        null_is_empty: false,
        out_of_range: OutOfRange::Fails,
        counts_from_end: true,
        missing_key_fails: true,
        characters_are_strings: true,
        iterates_entries: true,
        iterates_keys: true,
        callbacks_get_index: false,
        push_is_variadic: false,
    },
    modules: ModuleRules { unit: ModuleUnit::File, runs_on_import: true, open_globals: false, are_namespaces: true },
    implicit_this: false,
    overloads: false,
    structural: true,
    overriding: true,
    dotted_packages: false,
    properties: false,
    smart_casts: false,
    literals_adapt: false,
    hides_protected: true,
    extensions: None,
    own_exports: &[],
    builtin: crate::built_ins::built_in,
    containers: &["set", "frozenset", "tuple", "iter", "deque", "defaultdict", "OrderedDict", "Promise"],
    visitors: &[MAP, FILTER, FLAT_MAP],
    reducers: &[],
    primitive_supertypes: &[],
};
