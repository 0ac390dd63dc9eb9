//! TypeScript's rules for names and types, and what its built-in objects return.

use lacuna_ir::Literal;
use lacuna_ir::PrimitiveKind::{Any, BigInt, Bool, Null, Number, Text, Void};
use lacuna_language::rules::{
    CallRules, CollectionRules, Division, Equality, MemberLookup, MissingArguments, ModuleRules, ModuleUnit, Numbers,
    ObjectRules, OperatorRules, OutOfRange, Truthiness, TypeRules, Uninitialized,
};
use lacuna_language::{Semantics, primitive};

pub static SEMANTICS: Semantics = Semantics {
    primitives: &[
        primitive("number", Number),
        primitive("bigint", BigInt),
        primitive("boolean", Bool),
        primitive("string", Text),
        primitive("void", Void),
        primitive("never", Void),
        primitive("undefined", Null),
        primitive("null", Null),
        primitive("any", Any),
        primitive("unknown", Any),
        primitive("object", Any),
    ],
    literal_type,
    typing: TypeRules {
        erased: true,
        classes_are_values: true,
        interfaces_are_shapes: true,
        constraints_are_type_sets: false,
        exact_type_tests: false,
    },
    operators: OperatorRules {
        truthiness: Truthiness::AnyValue,
        numbers: Numbers::Doubles,
        division: Division::FloatingPoint,
        equality: Equality::Identity,
        coerces_operands: true,
    },
    calls: CallRules {
        missing_arguments: MissingArguments::Undefined,
        multiple_results: false,
        destructures_by_iteration: true,
        binds_this_at_call: true,
        inherits_constructors: true,
    },
    objects: ObjectRules {
        member_lookup: MemberLookup::ByName,
        uninitialized: Uninitialized::Undefined,
        copies_structs: false,
        struct_literals: false,
        allows_null_receiver: false,
    },
    collections: CollectionRules {
        null_is_empty: false,
        out_of_range: OutOfRange::Undefined,
        characters_are_strings: true,
        iterates_entries: true,
        callbacks_get_index: true,
        push_is_variadic: true,
    },
    modules: ModuleRules { unit: ModuleUnit::File, runs_on_import: true, open_globals: true },
    implicit_this: false,
    overloads: false,
    structural: true,
    overriding: true,
    dotted_packages: false,
    properties: false,
    smart_casts: false,
    literals_adapt: false,
    hides_protected: false,
    extensions: None,
    own_exports: &["exports", "module.exports"],
    builtin: |_| None,
    containers: &[
        "Array",
        "Iterable",
        "Map",
        "Promise",
        "PromiseLike",
        "ReadonlyArray",
        "ReadonlyMap",
        "ReadonlySet",
        "Record",
        "Set",
        "WeakMap",
        "WeakSet",
    ],
    reducers: &[("reduce", 0), ("reduceRight", 0)],
    visitors: &["every", "filter", "find", "findIndex", "findLast", "flatMap", "forEach", "map", "some", "then"],
    primitive_supertypes: &[],
};

fn literal_type(literal: &Literal) -> &'static str {
    match literal {
        Literal::Null => "null",
        Literal::Undefined => "undefined",
        Literal::Bool(_) => "boolean",
        Literal::Int { long: true, .. } => "bigint",
        Literal::Int { .. } | Literal::Float { .. } => "number",
        Literal::Char(_) | Literal::Text(_) => "string",
    }
}
