//! The types, values and failures of the calls of Python's built-ins and standard library.

use lacuna_ir::PrimitiveKind;
use lacuna_language::library::Family::{Harmless, List, Map, Other, Scalar, Text};
use lacuna_language::library::{
    Constant, Exchange, Field, Library, Operation, Row, Scope, Sequence, Table, TextEdit, Visit, function,
    functions_where, method, names_an_error,
};
use lacuna_language::{Yields, signed};

use crate::lower::{FILTER, FLAT_MAP, MAP};

pub static LIBRARY: Library = Library {
    functions: Table::new(&[FUNCTIONS]),
    methods: Table::new(&[METHODS]),
    constant,
    short_paths: None,
    length_properties: &[],
    text_length: |text| text.chars().count(),
    exact_constants: false,
};

const TEXT: Yields = Yields::Primitive(PrimitiveKind::Text);
const BOOL: Yields = Yields::Primitive(PrimitiveKind::Bool);
const INTEGER: Yields = Yields::Primitive(signed(64));
const FLOAT: Yields = Yields::Primitive(PrimitiveKind::Float { bits: 64 });

/// The form of a call that takes this many operands. With more or fewer, the result is a value of the family.
macro_rules! with_operands {
    ($count:literal, $operation:expr, $family:expr) => {
        Operation::WithOperands($count, &$operation, &Operation::Returns($family))
    };
}

const FUNCTIONS: &[Row] = &[
    functions_where(names_an_error).executes(Operation::Error),
    function("len").returns(INTEGER).computes(Operation::Length),
    function("min").executes(with_operands!(2, Operation::Min, Scalar)),
    function("max").executes(with_operands!(2, Operation::Max, Scalar)),
    function("abs").returns(Yields::FirstArgument).computes(Operation::Abs),
    function("int").returns(INTEGER).executes(Operation::Parses("ValueError")).folds(Operation::ToInteger),
    function("float").returns(FLOAT).executes(Operation::ParsesFloat("ValueError")),
    function("math.isfinite").returns(BOOL).executes(Operation::IsFinite),
    function("math.isnan").returns(BOOL).executes(Operation::IsNaN),
    function("bool").returns(BOOL).executes(Operation::Not(&Operation::Not(&Operation::Same))),
    function("str").returns(TEXT).executes(Operation::ToText),
    function("repr").returns(TEXT).executes(Operation::AlwaysReturns(Text)),
    function("format json.dumps").returns(TEXT),
    function("round math.{floor,ceil,trunc}").executes(Operation::Returns(Scalar)),
    function("hash id").returns(INTEGER).executes(Operation::AlwaysReturns(Scalar)),
    function("callable inspect.{isclass,isfunction,ismethod,isgenerator,isgeneratorfunction,iscoroutine,iscoroutinefunction}").returns(BOOL).executes(Operation::IsCode),
    function("hasattr issubclass").returns(BOOL).executes(Operation::AlwaysReturns(Scalar)),
    function("list").returns(Yields::FirstArgumentsElements).computes(Operation::Copy),
    function("tuple").returns(Yields::FirstArgumentsElements).executes(Operation::Sequence(Sequence::ToTuple)).folds(Operation::Copy),
    function("sorted").returns(Yields::FirstArgumentsElements),
    function("sorted").executes(with_operands!(
        1,
        Operation::Sequence(Sequence::SortBy { is_descending: false }),
        List
    )),
    function("reversed").returns(Yields::FirstArgumentsElements),
    function("sum").executes(with_operands!(1, Operation::Sequence(Sequence::Sum), Scalar)),
    function("any").returns(BOOL).executes(Operation::Sequence(Sequence::AnyTrue)),
    function("all").returns(BOOL).executes(Operation::Sequence(Sequence::AllTrue)),
    function("range").computes(Operation::Range),
    function("enumerate").executes(with_operands!(1, Operation::Sequence(Sequence::Enumerate), List)),
    function("next").executes(Operation::WithOperands(1, &Operation::Sequence(Sequence::Next("StopIteration")), &Operation::ReturnsNullable)),
    function("os.getenv os.environ.get").returns(TEXT).executes(Operation::Exchange(Exchange::Reads(Field::Environment))),
    function("threading.{Lock,RLock} asyncio.Lock").executes(Operation::AlwaysReturns(Harmless)),
    function("set").executes(Operation::NewSet).folds(Operation::Copy),
    function("dict").executes(Operation::WithOperands(0, &Operation::NewMap, &Operation::Sequence(Sequence::ToMap))),
    function("dataclasses.asdict").executes(Operation::FieldsAsMap),
    function("decimal.Decimal").computes(Operation::Decimal),
    function("re.compile").executes(Operation::Compiles),
    function("datetime.{date,datetime,time}.{now,today,utcnow} time.{time,monotonic} uuid.uuid4")
        .executes(Operation::AlwaysReturns(Harmless)),
    function("datetime.{date,datetime}.fromisoformat").executes(Operation::Validated {
        pattern: r"^[12]\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])$",
        example: "2020-01-01",
    }),
    function("uuid.UUID").executes(Operation::Validated {
        pattern: r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$",
        example: "123e4567-e89b-42d3-a456-426614174000",
    }),
    function("print logging.* warnings.warn structlog.get_logger").executes(Operation::AlwaysReturns(Harmless)),
    function("object enum.auto functools.partial").executes(Operation::AlwaysReturns(Other)),
    function("copy.{copy,deepcopy} dataclasses.replace").returns(Yields::FirstArgument),
];

const METHODS: &[Row] = &[
    method(&[Text], "strip").returns(TEXT).executes(with_operands!(1, Operation::Trim, Text)).folds(Operation::Trim),
    method(&[Text], "lower").returns(TEXT).computes(Operation::LowerCase),
    method(&[Text], "upper").returns(TEXT).computes(Operation::UpperCase),
    method(&[Text, List, Map], "__contains__").returns(BOOL).computes(Operation::Contains),
    method(&[Text], "startswith").returns(BOOL).computes(Operation::StartsWith),
    method(&[Text], "endswith").returns(BOOL).computes(Operation::EndsWith),
    method(&[Text], "find").returns(INTEGER).executes(with_operands!(2, Operation::IndexOf, Scalar)),
    method(&[Text], "split").returns(Yields::Texts).executes(with_operands!(2, Operation::Split, List)),
    method(&[Text], "splitlines rsplit").returns(Yields::Texts).executes(Operation::Returns(List)),
    method(&[Text], "replace").returns(TEXT).executes(with_operands!(
        3,
        Operation::ReplacesAll { is_pattern: false },
        Text
    )),
    method(&[Text], "join").returns(TEXT).computes(Operation::Join),
    method(&[Text], "removeprefix").returns(TEXT).executes(Operation::Scope(Scope::Edits(TextEdit::Strip(true)))),
    method(&[Text], "removesuffix").returns(TEXT).executes(Operation::Scope(Scope::Edits(TextEdit::Strip(false)))),
    method(&[Text], "lstrip rstrip title capitalize casefold zfill ljust rjust center")
        .returns(TEXT)
        .executes(Operation::Returns(Text)),
    method(&[Text], "format").returns(TEXT).executes(Operation::AlwaysReturns(Text)),
    method(&[Text], "isdigit isalpha isalnum isspace islower isupper isnumeric isidentifier")
        .returns(BOOL)
        .executes(Operation::Returns(Scalar)),
    method(&[Text], "encode").executes(Operation::WithOperands(1, &Operation::Returns(Other), &Operation::Reads)),
    method(&[Text, List], "count").returns(INTEGER).executes(Operation::Returns(Scalar)),
    method(&[Text, List], "[:]").returns(Yields::Receiver).executes(Operation::Slice),
    method(&[List], "append").computes(Operation::Push),
    method(&[List], "sort reverse").executes(Operation::Rearranges),
    method(&[List], "copy").returns(Yields::Elements).executes(Operation::Copy).folds(Operation::Reads),
    method(&[List, Map], "pop").returns(Yields::Element).executes(Operation::Sequence(Sequence::Pop)),
    method(&[List], "extend").executes(Operation::Sequence(Sequence::InPlace(&Sequence::Plus))),
    method(&[List, Map], MAP).returns(Yields::Mapped).computes(Operation::Visits(Visit::Map)),
    method(&[List, Map], FILTER)
        .returns(Yields::Elements)
        .executes(Operation::Visits(Visit::Filter))
        .folds(Operation::Reads),
    method(&[List, Map], FLAT_MAP).executes(Operation::Sequence(Sequence::Flatten)).folds(Operation::Reads),
    method(&[Map], "get").returns(Yields::Element).executes(Operation::Lookup).folds(Operation::Reads),
    method(&[Map], "add").executes(Operation::Stores),
    method(&[Map], "discard").executes(Operation::Removes),
    method(&[Map], "keys").returns(Yields::Keys).computes(Operation::Keys),
    method(&[Map], "values").returns(Yields::Elements).computes(Operation::Values),
    method(&[Map], "items").computes(Operation::Entries),
    method(&[Harmless], "isoformat strftime").executes(Operation::AlwaysReturns(Text)),
    method(&[Harmless], "*").executes(Operation::AlwaysReturns(Harmless)),
];

fn constant(path: &str) -> Option<Constant> {
    Some(match path {
        "sys.maxsize" => Constant::Int(i64::MAX.into()),
        "math.inf" => Constant::Float(f64::INFINITY),
        "math.pi" => Constant::Float(std::f64::consts::PI),
        // The frameworks name each status after its number, as in `status.HTTP_404_NOT_FOUND`.
        _ => Constant::Int(path.rsplit_once(".status.HTTP_")?.1.get(..3)?.parse().ok()?),
    })
}
