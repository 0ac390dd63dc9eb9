//! The rules of Java that matter for generating tests.

use lacuna_language::behaviour::{Behaviour, CastSyntax, ErrorStyle, MockStyle, Nullability};

use super::collaborators::COLLABORATORS;
use super::samples::sample;

pub static BEHAVIOUR: Behaviour = Behaviour {
    error_style: ErrorStyle::Exception,
    nullability: Nullability::Unchecked,
    cast_syntax: CastSyntax::Single,
    mock_style: MockStyle::Library,
    throws_any_value: false,
    named_results: false,
    parsing_returns_nan: false,
    mutators_return_receiver: false,
    methods_by_path: false,
    inner_classes: true,
    classes_are_final: false,
    boxed_primitives: true,
    tuple_types: false,
    defaults_by_omission: false,
    enums_are_objects: true,
    functional_interfaces: true,
    fakes: true,
    mock_library: Some("Mockito"),
    growing_list: Some("java.util.ArrayList"),
    non_null_marks: &["NonNull", "Nonnull"],
    opt_in_marks: &[],
    sample,
    collaborators: &COLLABORATORS,
};
