//! The rules of Python that matter for generating tests, and how a test creates values of its library types.

use lacuna_language::behaviour::{Behaviour, CastSyntax, ErrorStyle, MockStyle, Nullability, Sample};
use lacuna_language::collaborators::{Collaborators, NO_COLLABORATORS};
use lacuna_language::library::Family;
use lacuna_language::web::last_step;

use crate::{is_among, root_of};

pub static BEHAVIOUR: Behaviour = Behaviour {
    error_style: ErrorStyle::Exception,
    nullability: Nullability::Unchecked,
    cast_syntax: CastSyntax::Single,
    mock_style: MockStyle::ObjectLiteral,
    throws_any_value: false,
    named_results: false,
    parsing_returns_nan: false,
    mutators_return_receiver: false,
    methods_by_path: false,
    inner_classes: false,
    classes_are_final: false,
    boxed_primitives: false,
    tuple_types: true,
    defaults_by_omission: true,
    enums_are_objects: true,
    functional_interfaces: false,
    fakes: false,
    mock_library: None,
    growing_list: None,
    non_null_marks: &[],
    opt_in_marks: &[],
    sample,
    collaborators: &COLLABORATORS,
};

static COLLABORATORS: Collaborators = Collaborators {
    mock_makers: &["Mock", "MagicMock", "AsyncMock", "create_autospec"],
    is_mocked: |path| {
        is_among("Session AsyncSession Connection Engine Redis Client AsyncClient Callable", last_step(path))
    },
    plain_bases: &["BaseModel", "SQLModel"],
    transparent_bases: &["BaseModel", "SQLModel"],
    general_error: "Exception",
    time_type: "datetime.datetime",
    direct_errors: &["ValueError", "TypeError", "RuntimeError", "AttributeError", "LookupError", "OSError"],
    // The message of a `KeyError` is its key in quotes.
    keeps_message: |path| path != "KeyError" && !path.contains('.'),
    builder_methods: &["filter", "filter_by", "where", "order_by", "limit", "offset", "join", "options", "exclude"],
    wraps_function: |path| !leaves_function_as_it_is(path),
    ..NO_COLLABORATORS
};

/// Whether a function behaves the same under the decorator at this path when a test calls it.
fn leaves_function_as_it_is(path: &str) -> bool {
    let registers = matches!(root_of(path), "fastapi" | "flask" | "pydantic" | "typing" | "typing_extensions");
    registers || is_among("wraps lru_cache cache total_ordering receiver filter simple_tag register", last_step(path))
}

fn sample(path: &str) -> Option<Sample> {
    Some(match path {
        "tuple" => Sample::List,
        "set" | "frozenset" => Sample::Set,
        "decimal.Decimal" => Sample::Decimal,
        "datetime.timedelta" => Sample::Duration,
        "datetime.date" => {
            Sample::Parsed("datetime.date.fromisoformat", &["2020-01-01", "2020-03-14", "2020-06-30", "2020-09-01"])
        }
        "datetime.datetime" => Sample::Parsed(
            "datetime.datetime.fromisoformat",
            &["2020-01-01T00:00:00", "2020-03-14T10:00:00", "2020-06-30T16:30:00", "2020-09-01T08:15:00"],
        ),
        "uuid.UUID" => Sample::Parsed(
            "uuid.UUID",
            &["123e4567-e89b-42d3-a456-426614174000", "9b2f1c3e-5d4a-4e6f-8a7b-0c1d2e3f4a5b"],
        ),
        "pathlib.Path" => Sample::New(&["notes.txt"], Family::Other),
        "Exception" | "BaseException" => Sample::New(&["failed"], Family::Other),
        _ => return None,
    })
}
