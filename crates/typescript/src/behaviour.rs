//! The rules of JavaScript that matter for generating tests, and how a test creates values of its library types.

use lacuna_language::behaviour::{Behaviour, CastSyntax, ErrorStyle, MockStyle, Nullability, Sample};
use lacuna_language::library::Family;

use crate::collaborators::COLLABORATORS;

pub static BEHAVIOUR: Behaviour = Behaviour {
    error_style: ErrorStyle::Exception,
    nullability: Nullability::Unchecked,
    cast_syntax: CastSyntax::Single,
    mock_style: MockStyle::ObjectLiteral,
    throws_any_value: true,
    named_results: false,
    parsing_returns_nan: true,
    mutators_return_receiver: true,
    methods_by_path: false,
    inner_classes: false,
    classes_are_final: false,
    boxed_primitives: false,
    tuple_types: true,
    defaults_by_omission: false,
    enums_are_objects: false,
    functional_interfaces: false,
    fakes: false,
    mock_library: None,
    growing_list: None,
    non_null_marks: &[],
    opt_in_marks: &[],
    sample,
    collaborators: &COLLABORATORS,
};

fn sample(path: &str) -> Option<Sample> {
    Some(match path {
        "Array" | "ReadonlyArray" | "Iterable" => Sample::List,
        "Set" | "ReadonlySet" => Sample::Set,
        "Map" | "ReadonlyMap" => Sample::Map,
        "Record" | "Partial" => Sample::EmptyRecord,
        "Promise" => Sample::Promised("Promise.resolve"),
        "Readonly" => Sample::Argument,
        "Function" => Sample::Function(0, None),
        "Date" => Sample::Parsed(
            "Date",
            &["2020-01-01T00:00:00Z", "2020-03-14T10:00:00Z", "2020-06-30T16:30:00Z", "2020-09-01T08:15:00Z"],
        ),
        "Buffer" => Sample::Call("Buffer.from", &["content"], Family::Harmless),
        "RegExp" => Sample::New(&["a"], Family::Pattern),
        "URL" | "Request" => Sample::New(&["https://example.com/"], Family::Other),
        "Headers" | "URLSearchParams" | "FormData" => Sample::New(&[], Family::Harmless),
        "Error" | "Response" | "WritableStream" | "ReadableStream" => Sample::New(&[], Family::Other),
        _ => return None,
    })
}
