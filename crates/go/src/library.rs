//! The types, values and failures of the calls in Go's standard library.

use lacuna_ir::PrimitiveKind;
use lacuna_language::Yields;
use lacuna_language::library::Family::{Context, Harmless, List, Other, Pattern, Scalar, Telemetry, Text};
use lacuna_language::library::{
    Authentication, Concurrency, Constant, ErrorOperation, Exchange, Library, Operation, Print, Row, Table, TimeForm,
    TimeOperation, Visit, function, integer_range, method,
};

use crate::handlers::{EXCHANGES, STATUSES};

pub static LIBRARY: Library = Library {
    functions: Table::new(&[EXCHANGES, VALUES, TELEMETRY, FUNCTIONS]),
    methods: Table::new(&[METHODS]),
    constant,
    short_paths: None,
    length_properties: &[],
    text_length: str::len,
    exact_constants: true,
};

const TEXT: Yields = Yields::Primitive(PrimitiveKind::Text);
const LONG: Yields = Yields::Primitive(PrimitiveKind::Int { bits: 64, signed: true });
const ERROR: Yields = Yields::Primitive(PrimitiveKind::Error);

const fn wraps(message: &'static str) -> Operation {
    Operation::OnErrors(ErrorOperation::Wraps(message))
}

/// The path of the call that stands for a known time. The writer spells out its ISO 8601 text as numbers.
pub const INSTANT: &str = "time.Date";
pub const TIMESTAMP: &str = "google.golang.org/protobuf/types/known/timestamppb.New";
pub const UUID: &str = "github.com/google/uuid.MustParse";
pub const OBJECT_ID: &str = "go.mongodb.org/mongo-driver/bson/primitive.ObjectID";
/// The path of the call that stands for a known MongoDB id. The writer spells out its hexadecimal text as bytes.
pub const KNOWN_OBJECT_ID: &str = "go.mongodb.org/mongo-driver/bson/primitive.ObjectIDOf";

/// Times and ids.
const VALUES: &[Row] = &[
    function("time.Now").executes(Operation::Time(TimeOperation::Now(INSTANT, TimeForm::Utc))),
    function("time.Until").executes(Operation::Time(TimeOperation::FromNow(1))),
    function("time.Since").executes(Operation::Time(TimeOperation::FromNow(-1))),
    // The zero values of these types are known.
    function("time.Time github.com/google/uuid.UUID").executes(Operation::ValueObject),
    function(OBJECT_ID).executes(Operation::ValueObject),
    function("go.mongodb.org/mongo-driver/bson/primitive.ObjectID.Hex")
        .executes(Operation::Operand(KNOWN_OBJECT_ID, 0)),
    function(TIMESTAMP).executes(Operation::ValueObject),
    function("github.com/google/uuid.{Parse,MustParse}")
        .executes(Operation::ParsesSample("github.com/google/uuid.UUID")),
    function("github.com/google/uuid.{NewRandom,NewUUID,NewV7}").executes(Operation::Succeeds(Harmless)),
    function("go.mongodb.org/mongo-driver/bson/primitive.ObjectIDFromHex").executes(Operation::ParsesSample(OBJECT_ID)),
    function("go.mongodb.org/mongo-driver/bson/primitive.NewObjectID").executes(Operation::AlwaysReturns(Harmless)),
    function("github.com/google/uuid.{New,NewString}").executes(Operation::AlwaysReturns(Harmless)),
];

/// Tracing and metrics. Without a provider, their calls do nothing.
const TELEMETRY: &[Row] = &[
    function("github.com/opentracing/opentracing-go.StartSpanFromContext")
        .executes(Operation::Exchange(Exchange::StartsSpan([Telemetry, Context]))),
    function("go.opencensus.io/trace.StartSpan").executes(STARTS_SPAN),
    function(
        "go.opentelemetry.io/otel.{Tracer,GetTracerProvider} go.opentelemetry.io/otel/attribute.* \
        go.opentelemetry.io/otel/trace.{With*,SpanFromContext} go.opencensus.io/trace.*Attribute \
        github.com/opentracing/opentracing-go.{StartSpan,GlobalTracer} github.com/opentracing/opentracing-go/log.* \
        github.com/prometheus/client_golang/prometheus{,/promauto}.New{Counter,Gauge,Histogram,Summary}{,Vec}",
    )
    .executes(Operation::AlwaysReturns(Telemetry)),
];

const STARTS_SPAN: Operation = Operation::Exchange(Exchange::StartsSpan([Context, Telemetry]));

const FUNCTIONS: &[Row] = &[
    function("len").returns(LONG).computes(Operation::Length),
    function("cap").returns(LONG).executes(Operation::AlwaysReturns(Scalar)),
    function("copy").returns(LONG).executes(Operation::Rearranges),
    function("append").returns(Yields::FirstArgument).computes(Operation::Append),
    function("make").returns(Yields::NamedType).computes(Operation::Make),
    function("new").returns(Yields::PointerToNamedType).computes(Operation::PointerToZero),
    function("delete").executes(Operation::Removes),
    function("min").returns(Yields::FirstArgument).computes(Operation::Min),
    function("max").returns(Yields::FirstArgument).computes(Operation::Max),
    function("math.Min").computes(Operation::Min),
    function("math.Max").computes(Operation::Max),
    function("math.Abs").computes(Operation::Abs),
    function("math.Floor").executes(Operation::AlwaysReturns(Scalar)).folds(Operation::Floor),
    function("math.Ceil").executes(Operation::AlwaysReturns(Scalar)).folds(Operation::Ceil),
    function("math.IsNaN").executes(Operation::IsNaN),
    function("errors.New fmt.Errorf").returns(ERROR).executes(Operation::Error),
    function("{github.com/pkg,emperror.dev}/errors.{New,Errorf}").executes(Operation::Error),
    function("{errors,github.com/pkg/errors,emperror.dev/errors}.Is").executes(Operation::OnErrors(ErrorOperation::Is)),
    function("{errors,github.com/pkg/errors,emperror.dev/errors}.As").executes(Operation::OnErrors(ErrorOperation::As)),
    function("errors.Join go.uber.org/multierr.{Append,Combine}").executes(Operation::OnErrors(ErrorOperation::Joins)),
    function("{github.com/pkg,emperror.dev}/errors.WithStack").executes(wraps("{first}")),
    function("{github.com/pkg,emperror.dev}/errors.{Wrap,Wrapf,WithMessage,WithMessagef}")
        .executes(wraps("{rest}: {first}")),
    function("google.golang.org/grpc/status.{Error,Errorf}").executes(wraps("rpc error: code = {first} desc = {rest}")),
    // Nothing panics while a scenario runs its deferred calls.
    function("recover").executes(Operation::ReturnsNull),
    function("unicode/utf8.RuneCountInString").executes(Operation::Length).folds(Operation::CharacterCount),
    function("strings.TrimSpace").returns(TEXT).computes(Operation::Trim),
    function("strings.ToLower").computes(Operation::LowerCase),
    function("strings.ToUpper").computes(Operation::UpperCase),
    function("{strings,slices}.Contains").computes(Operation::Contains),
    function("strings.EqualFold").executes(Operation::EqualsIgnoringCase),
    function("strings.ContainsRune").executes(Operation::Contains),
    function("strings.HasPrefix").computes(Operation::StartsWith),
    function("strings.HasSuffix").computes(Operation::EndsWith),
    function("strings.{Index,IndexByte,IndexRune}").executes(Operation::IndexOf),
    function("strings.{Split,SplitN,Fields}").executes(Operation::Split),
    function("strings.{Replace,ReplaceAll,TrimPrefix,TrimSuffix}").executes(Operation::Replaces),
    function("strings.Repeat").returns(TEXT).computes(Operation::Repeats),
    function("bytes.Repeat").computes(Operation::Repeats),
    function("strconv.{Atoi,ParseInt,ParseUint}").executes(Operation::Parses("strconv.NumError")),
    function("slices.Repeat").folds(Operation::Repeats),
    function("slices.Clone").returns(Yields::FirstArgument).executes(Operation::Copy).folds(Operation::Same),
    function("maps.Clone").returns(Yields::FirstArgument).folds(Operation::Same),
    function("slices.ContainsFunc").executes(Operation::Visits(Visit::Any)),
    function("sort.{Ints,Strings,Float64s,Slice} slices.{Sort,Reverse}").executes(Operation::Rearranges),
    // Calling a named integer type is a conversion.
    function("time.Duration").computes(Operation::Same),
    function("time.{Month,Weekday} {io/fs,os}.FileMode").folds(Operation::Same),
    function("regexp.MustCompile").executes(Operation::Compiles),
    function("context.{Background,TODO}").executes(Operation::Returns(Context)),
    function("fmt.Sprintf").returns(TEXT).executes(Operation::Format),
    function("fmt.Sprint strings.Join").returns(TEXT).executes(Operation::AlwaysReturns(Text)),
    function("fmt.Sprintln strconv.Quote strconv.Format{Bool,Int,Uint,Float} strings.Trim{,Left,Right}")
        .executes(Operation::AlwaysReturns(Text)),
    function("{path,path/filepath}.{Join,Base,Dir,Ext,Clean} net/url.{Query,Path}Escape")
        .executes(Operation::AlwaysReturns(Text)),
    function("net/http.{StatusText,CanonicalHeaderKey} encoding/hex.EncodeToString")
        .executes(Operation::AlwaysReturns(Text)),
    function("time.Duration.String").executes(Operation::AlwaysReturns(Text)),
    function("fmt.Print{,f,ln}").executes(Operation::Succeeds(Scalar)),
    function("fmt.Fprint io.WriteString {strings.Builder,bytes.Buffer}.WriteString")
        .executes(Operation::Prints(Print::Plain)),
    function("{strings.Builder,bytes.Buffer}.Write{,Rune,Byte} io.Writer.Write")
        .executes(Operation::Prints(Print::Bytes)),
    function("fmt.Fprintln").executes(Operation::Prints(Print::Line)),
    function("fmt.Fprintf").executes(Operation::Prints(Print::Formatted)),
    function("{strings.Builder,bytes.Buffer}.String").executes(Operation::Prints(Print::Content)),
    function("{strings.Builder,bytes.Buffer}.Reset").executes(Operation::Prints(Print::Unknown)),
    function("strconv.Itoa").executes(Operation::ToText),
    function("github.com/labstack/echo{,/v4}.NewHTTPError").executes(wraps("code={first}, message={rest}")),
    function("github.com/gofiber/fiber/v2.NewError").executes(wraps("{rest}")),
    function("net.JoinHostPort encoding/base64.{Std,URL,RawStd,RawURL}Encoding.EncodeToString")
        .executes(Operation::AlwaysReturns(Text)),
    function("github.com/go-playground/validator{,/v10}.New gopkg.in/go-playground/validator.v9.New")
        .executes(Operation::AlwaysReturns(Harmless)),
    function("encoding/json.Marshal").executes(Operation::Exchange(Exchange::Encodes)),
    function("encoding/json.MarshalIndent").executes(Operation::Succeeds(List)),
    function("golang.org/x/crypto/bcrypt.GenerateFromPassword").executes(Operation::SucceedsUpTo(10)),
    function("golang.org/x/sync/errgroup.WithContext").executes(Operation::Concurrency(Concurrency::NewGroup)),
    function("{golang.org/x/sync/errgroup.Group,sync.WaitGroup}.Go")
        .executes(Operation::Concurrency(Concurrency::Starts)),
    function("{golang.org/x/sync/errgroup.Group,sync.WaitGroup}.Wait")
        .executes(Operation::Concurrency(Concurrency::Waits)),
    function("close").executes(Operation::Concurrency(Concurrency::Closes)),
    function("sync.WaitGroup.{Add,Done}").executes(Operation::AlwaysReturns(Harmless)),
    function("github.com/{golang-jwt/jwt,golang-jwt/jwt/v4,golang-jwt/jwt/v5,dgrijalva/jwt-go}.NewWithClaims")
        .executes(Operation::AlwaysReturns(Harmless)),
    function("crypto/rand.Read").executes(Operation::Succeeds(Scalar)),
    function(
        "{github.com/sirupsen/logrus,github.com/rs/zerolog/log}.{Trace,Debug,Info,Print,Warn,Warning,Error,Err}{,f,ln} \
        github.com/sirupsen/logrus.{WithField,WithFields,WithError,WithContext,New,NewEntry,StandardLogger} \
        go.uber.org/zap.*",
    )
    .executes(Operation::AlwaysReturns(Harmless)),
    function("strconv.* time.{Parse,ParseDuration} net/url.Parse").executes(Operation::ReturnsNullable),
    function("{math,math/bits,unicode}.*").executes(Operation::AlwaysReturns(Scalar)),
    function(
        "{strings,bytes,unicode/utf8,strings.Builder,time.Duration,log/slog}.* \
        bytes.Buffer.{Len,Bytes} time.{Unix,Date} log.Print{,f,ln} \
        {net/http.Header,net/url.Values}.{Get,Set,Add,Del,Encode} net/http.ResponseWriter.Header \
        sync/atomic.{Int32,Int64,Uint64,Bool}.* sync.{Mutex,RWMutex}.{Lock,Unlock,RLock,RUnlock}",
    )
    .executes(Operation::AlwaysReturns(Harmless)),
];

const METHODS: &[Row] = &[
    // A slice expression is lowered to a call of this method.
    method(&[Text], "[:]").returns(TEXT).executes(Operation::Part),
    method(&[List], "[:]").returns(Yields::Elements).executes(Operation::Part),
    method(&[Telemetry], "Start").executes(STARTS_SPAN),
    method(&[Telemetry], "*").executes(Operation::AlwaysReturns(Telemetry)),
    method(&[Harmless], "String").executes(Operation::Operand(UUID, 0)),
    method(&[Harmless], "SignedString").executes(Operation::Exchange(Exchange::Authenticates(Authentication::Signs))),
    method(&[Context], "Err").executes(Operation::ReturnsNull),
    method(&[Context], "Value").executes(Operation::Exchange(Exchange::Value)),
    method(&[Harmless], "Struct StructCtx").executes(Operation::Exchange(Exchange::Validates("validate"))),
    method(&[Harmless], "Go").executes(Operation::Concurrency(Concurrency::Starts)),
    method(&[Harmless], "Wait").executes(Operation::Concurrency(Concurrency::Waits)),
    method(&[Harmless], "Before").executes(Operation::Time(TimeOperation::IsBefore)),
    method(&[Harmless], "After").executes(Operation::Time(TimeOperation::IsAfter)),
    method(&[Harmless], "Equal").executes(Operation::Time(TimeOperation::IsEqual)),
    method(&[Harmless], "IsZero").executes(Operation::Time(TimeOperation::IsZero)),
    method(&[Harmless], "Add").executes(Operation::Time(TimeOperation::Adds(1))),
    method(&[Harmless], "AddDate").executes(Operation::Time(TimeOperation::AddsDate)),
    method(&[Harmless], "Sub").executes(Operation::Time(TimeOperation::Between(-1))),
    method(&[Harmless], "Unix").executes(Operation::Time(TimeOperation::SinceEpoch(1_000_000_000))),
    method(&[Harmless], "UTC").executes(Operation::Time(TimeOperation::Converts(INSTANT, TimeForm::Utc))),
    method(&[Harmless], "Truncate").executes(Operation::Time(TimeOperation::Truncates { rounds: false })),
    method(&[Harmless], "Round").executes(Operation::Time(TimeOperation::Truncates { rounds: true })),
    method(&[Harmless], "Hour").executes(Operation::Time(TimeOperation::Hour)),
    method(&[Harmless], "AsTime").executes(Operation::Operand(TIMESTAMP, 0)),
    method(&[Pattern], "MatchString Match").executes(Operation::Matches { is_whole: false }),
    method(&[Pattern], "ReplaceAllString").executes(Operation::AlwaysReturns(Text)),
    method(&[Other], "Error").executes(Operation::Message),
    method(
        &[Harmless],
        "Format Get Set Year Month Day Weekday Minute UnixNano UnixMilli In Local Hours Minutes Seconds \
        Milliseconds Replace Trace Debug Debugf Debugw Info Infof Infow Print Printf Println Warn Warnf Warnw Error Errorf \
        Errorw Log DebugContext InfoContext WarnContext ErrorContext With WithField WithFields WithError WithContext Named Sugar Str Int Uint Err Interface Msg Msgf Send",
    )
    .executes(Operation::AlwaysReturns(Harmless)),
];

fn constant(path: &str) -> Option<Constant> {
    const SECOND: i128 = 1_000_000_000;
    Some(Constant::Int(match path {
        "time.Nanosecond" => 1,
        "time.Microsecond" => 1_000,
        "time.Millisecond" => 1_000_000,
        "time.Second" => SECOND,
        "time.Minute" => 60 * SECOND,
        "time.Hour" => 3_600 * SECOND,
        "golang.org/x/crypto/bcrypt.MinCost" => 4,
        "golang.org/x/crypto/bcrypt.DefaultCost" => 10,
        "unicode.MaxASCII" => 0x7f,
        "unicode.MaxLatin1" => 0xff,
        "unicode.MaxRune" | "unicode/utf8.MaxRune" => 0x10_ffff,
        "unicode/utf8.RuneSelf" => 0x80,
        "unicode/utf8.UTFMax" => 4,
        _ if let Some(name) =
            path.strip_prefix("net/http.Status").or(path.strip_prefix("github.com/gofiber/fiber/v2.Status")) =>
        {
            STATUSES.iter().find(|(_, known)| *known == name)?.0.into()
        }
        "math.Pi" => return Some(Constant::Float(std::f64::consts::PI)),
        "math.MaxFloat64" => return Some(Constant::Float(f64::MAX)),
        _ => integer_end(path.strip_prefix("math.")?)?,
    }))
}

/// The value of a constant of package `math` such as `MaxInt`, `MinInt8` or `MaxUint32`.
fn integer_end(name: &str) -> Option<i128> {
    let (end, ty) = name.split_at_checked(3)?;
    let (bits, signed) =
        ty.strip_prefix("Int").map(|bits| (bits, true)).or_else(|| Some((ty.strip_prefix("Uint")?, false)))?;
    let bits = if bits.is_empty() { 64 } else { bits.parse().ok().filter(|bits| (8..=64).contains(bits))? };
    let (least, greatest) = integer_range(bits, signed);
    match end {
        "Min" => Some(least),
        "Max" => Some(greatest),
        _ => None,
    }
}
