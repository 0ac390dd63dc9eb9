//! The types, values and failures of the calls of JavaScript's built-in objects.

use lacuna_ir::PrimitiveKind;
use lacuna_language::Yields;
use lacuna_language::library::Family::{Harmless, List, Map, Other, Pattern, Scalar, Text};
use lacuna_language::library::{
    ANY_FAMILY, Constant, Conversion, Converting, Library, Operation, Row, Table, TimeForm, TimeOperation, Visit,
    function, functions_where, method, names_an_error, utf16_length,
};

pub static LIBRARY: Library = Library {
    functions: Table::new(&[FUNCTIONS]),
    methods: Table::new(&[METHODS]),
    constant,
    short_paths: None,
    length_properties: &["length", "size", "byteLength"],
    text_length: utf16_length,
    exact_constants: false,
};

const TEXT: Yields = Yields::Primitive(PrimitiveKind::Text);
const BOOL: Yields = Yields::Primitive(PrimitiveKind::Bool);
const NUMBER: Yields = Yields::Primitive(PrimitiveKind::Number);

const CLASS_TRANSFORMER: Conversion = Conversion {
    only_marked_option: "excludeExtraneousValues",
    mark: "Expose",
    nesting_mark: "Type",
    other_marks: &["Exclude", "Transform"],
};

const FUNCTIONS: &[Row] = &[
    functions_where(names_an_error).executes(Operation::Error),
    function("Math.min").computes(Operation::Min),
    function("Math.max").computes(Operation::Max),
    function("Math.abs").computes(Operation::Abs),
    function("Math.floor").executes(Operation::Converts(Converting::Floor)).folds(Operation::Floor),
    function("Math.round").executes(Operation::Converts(Converting::Round)),
    function("Math.ceil").executes(Operation::Converts(Converting::Ceil)).folds(Operation::Ceil),
    function("isNaN Number.isNaN").executes(Operation::IsNaN),
    function("isFinite Number.isFinite").executes(Operation::IsFinite),
    function("Number.{isInteger,isSafeInteger}").executes(Operation::IsInteger),
    function("Number parseInt parseFloat").returns(NUMBER).executes(Operation::Parses("")),
    function("Number.{parseInt,parseFloat}").executes(Operation::Parses("")),
    function("BigInt").executes(Operation::AlwaysReturns(Scalar)).folds(Operation::ToInteger),
    function("Array").executes(Operation::Returns(List)).folds(Operation::NewListOfLength),
    function("Array.from").executes(Operation::Returns(List)).folds(Operation::ListFrom),
    function("Array.of").folds(Operation::ListOfOperands),
    function("Array.isArray").executes(Operation::IsList),
    function("Uint8Array").executes(Operation::AlwaysReturns(Harmless)).folds(Operation::NewListOfLength),
    function("ArrayBuffer Buffer.alloc").folds(Operation::NewListOfLength),
    function("Object.freeze").returns(Yields::FirstArgument).computes(Operation::Same),
    function("Object.setPrototypeOf").executes(Operation::Same),
    function("Object.create").executes(Operation::NewRecord),
    function("Object.keys").returns(Yields::Texts).computes(Operation::Keys),
    function("Object.values").computes(Operation::Values),
    function("Object.entries").computes(Operation::Entries),
    function("structuredClone").executes(Operation::AlwaysReturns(Other)).folds(Operation::Same),
    function("Promise.{resolve,all}").executes(Operation::Resolves),
    function("Object.assign").executes(Operation::AssignsFields),
    function("class-transformer.{plainToClass,plainToInstance}")
        .executes(Operation::ConvertsToClass(&CLASS_TRANSFORMER)),
    function("typeorm.{In,Not,IsNull,Like,ILike,Equal,Between,LessThan,LessThanOrEqual,MoreThan,MoreThanOrEqual}")
        .executes(Operation::ValueObject),
    function("{bcrypt,bcryptjs}.{hash,hashSync,genSalt,genSaltSync}").executes(Operation::AlwaysReturns(Text)),
    function("passport-jwt.ExtractJwt.* jwks-rsa.passportJwtSecret").executes(Operation::AlwaysReturns(Other)),
    function("mongoose.Types.ObjectId {mongodb,bson}.ObjectId")
        .executes(Operation::Validated { pattern: "[0-9a-f]{24}", example: "65a1b2c3d4e5f6a7b8c9d0e1" }),
    function("Promise.reject").executes(Operation::Rejects),
    function("Map WeakMap").executes(Operation::NewMap),
    function("Set").executes(Operation::NewSet).folds(Operation::Copy),
    function("WeakSet").executes(Operation::NewSet),
    function("RegExp").executes(Operation::Compiles),
    function("String").returns(TEXT).executes(Operation::Converts(Converting::Text)),
    function("JSON.stringify encodeURIComponent").returns(TEXT).executes(Operation::AlwaysReturns(Text)),
    function("decodeURIComponent").returns(TEXT),
    function("Date.now").returns(NUMBER).executes(Operation::Time(TimeOperation::Now("Date", TimeForm::Utc))),
    function("Date").executes(Operation::Converts(Converting::Date)),
    function("Boolean").executes(Operation::Not(&Operation::Not(&Operation::Same))),
    function("Date.{parse,UTC} performance.now Error.captureStackTrace {Math,console}.**")
        .executes(Operation::AlwaysReturns(Scalar)),
    function("encodeURI String.fromCharCode **crypto.randomUUID").executes(Operation::AlwaysReturns(Text)),
    function("Symbol Symbol.for Object.fromEntries").executes(Operation::AlwaysReturns(Other)),
    function(
        "TextEncoder TextDecoder Headers URLSearchParams AbortController Buffer.from \
        Intl.{NumberFormat,DateTimeFormat} @nestjs/common.Logger",
    )
    .executes(Operation::AlwaysReturns(Harmless)),
];

const METHODS: &[Row] = &[
    method(&[Text], "trim").returns(TEXT).computes(Operation::Trim),
    method(&[Text], "toLowerCase").returns(TEXT).computes(Operation::LowerCase),
    method(&[Text], "toUpperCase").returns(TEXT).computes(Operation::UpperCase),
    method(&[Text, List], "includes").returns(BOOL).computes(Operation::Contains),
    method(&[Text], "startsWith").returns(BOOL).computes(Operation::StartsWith),
    method(&[Text], "endsWith").returns(BOOL).computes(Operation::EndsWith),
    method(&[Text], "indexOf").returns(NUMBER).executes(Operation::IndexOf),
    method(&[Text], "split").returns(Yields::Texts).executes(Operation::Split),
    method(&[Text], "replace replaceAll").returns(TEXT).executes(Operation::Replaces),
    method(&[Text], "repeat").returns(TEXT).computes(Operation::Repeats),
    method(&[Text], "slice").returns(TEXT).executes(Operation::Slice),
    method(&[Text], "match at").executes(Operation::ReturnsNullable),
    method(&[Text], "lastIndexOf charCodeAt").returns(NUMBER).executes(Operation::AlwaysReturns(Scalar)),
    method(&[Text], "codePointAt localeCompare search").executes(Operation::AlwaysReturns(Scalar)),
    method(&[Text], "substring substr charAt padStart padEnd concat trimStart trimEnd")
        .returns(TEXT)
        .executes(Operation::AlwaysReturns(Text)),
    method(&[Text], "normalize").executes(Operation::AlwaysReturns(Text)),
    method(&[List], "at").returns(Yields::Element).executes(Operation::ReturnsNullable),
    method(&[List], "findLast pop shift").returns(Yields::Element),
    method(&[List], "findIndex").returns(NUMBER).executes(Operation::FindsPosition),
    method(&[List], "splice").returns(Yields::Elements).executes(Operation::Splices),
    method(&[List], "slice").returns(Yields::Elements).executes(Operation::Slice).folds(Operation::Reads),
    method(&[List], "push").computes(Operation::Push),
    method(&[List], "sort reverse").returns(Yields::Elements).executes(Operation::Rearranges),
    method(&[List], "fill").executes(Operation::Rearranges).folds(Operation::Fill),
    method(&[List, Map], "forEach").executes(Operation::Visits(Visit::Each)).folds(Operation::Reads),
    method(&[List], "map").returns(Yields::Mapped).computes(Operation::Visits(Visit::Map)),
    method(&[List], "filter")
        .returns(Yields::Elements)
        .executes(Operation::Visits(Visit::Filter))
        .folds(Operation::Reads),
    method(&[List], "find").returns(Yields::Element).executes(Operation::Visits(Visit::Find)).folds(Operation::Reads),
    method(&[List], "some").returns(BOOL).executes(Operation::Visits(Visit::Any)).folds(Operation::Reads),
    method(&[List], "every").returns(BOOL).executes(Operation::Visits(Visit::All)).folds(Operation::Reads),
    method(&[List], "reduce").executes(Operation::Visits(Visit::Fold)).folds(Operation::Reads),
    method(&[List], "flatMap").folds(Operation::Reads),
    method(&[List], "concat").executes(Operation::AlwaysReturns(List)).folds(Operation::Reads),
    method(&[List], "flat").executes(Operation::AlwaysReturns(List)),
    method(&[List], "toSorted toReversed").returns(Yields::Elements).executes(Operation::AlwaysReturns(List)),
    method(&[List], "indexOf").returns(NUMBER).executes(Operation::AlwaysReturns(Scalar)).folds(Operation::Reads),
    method(&[List], "join").returns(TEXT).executes(Operation::Converts(Converting::Joined)).folds(Operation::Reads),
    method(&[Map], "has").returns(BOOL).computes(Operation::Contains),
    method(&[Map], "set add").executes(Operation::Stores),
    method(&[Map], "delete").executes(Operation::Removes),
    method(&[Map], "get").returns(Yields::Element).executes(Operation::Lookup),
    method(&[Map], "keys").executes(Operation::Keys),
    method(&[Map], "values").returns(Yields::Elements).executes(Operation::Values),
    method(&[Map], "entries").executes(Operation::Entries),
    method(&[Pattern], "test").executes(Operation::Matches { is_whole: false }),
    method(&[Pattern], "exec").executes(Operation::ReturnsNullable),
    method(&[Scalar], "toFixed toPrecision toLocaleString").executes(Operation::AlwaysReturns(Text)),
    method(ANY_FAMILY, "toString").executes(Operation::Converts(Converting::Text)),
    method(&[Harmless], "toISOString").executes(Operation::Converts(Converting::IsoText)),
    method(&[Harmless], "getTime").executes(Operation::Time(TimeOperation::SinceEpoch(1_000_000))),
    // A setter changes a date in a way that is not followed.
    method(&[Harmless], "set{Time,Date,Month,FullYear,Hours,Minutes,Seconds,Milliseconds,UTCDate,UTCHours}")
        .executes(Operation::Converts(Converting::ChangedDate)),
    method(&[Harmless], "get").executes(Operation::ReturnsNullable),
    method(&[Harmless], "*").executes(Operation::AlwaysReturns(Harmless)),
];

fn constant(path: &str) -> Option<Constant> {
    const MAX_SAFE_INTEGER: i128 = (1 << 53) - 1;
    Some(match path {
        "Number.MAX_SAFE_INTEGER" => Constant::Int(MAX_SAFE_INTEGER),
        "Number.MIN_SAFE_INTEGER" => Constant::Int(-MAX_SAFE_INTEGER),
        "Number.MAX_VALUE" => Constant::Float(f64::MAX),
        "Number.EPSILON" => Constant::Float(f64::EPSILON),
        "Infinity" | "Number.POSITIVE_INFINITY" => Constant::Float(f64::INFINITY),
        "Number.NEGATIVE_INFINITY" => Constant::Float(f64::NEG_INFINITY),
        "NaN" | "Number.NaN" => Constant::Float(f64::NAN),
        "Math.PI" => Constant::Float(std::f64::consts::PI),
        _ => return None,
    })
}
