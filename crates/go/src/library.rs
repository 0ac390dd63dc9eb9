//! The types, values and failures of the calls in Go's standard library.

use lacuna_ir::PrimitiveKind;
use lacuna_language::Yields;
use lacuna_language::library::Family::{Context, Harmless, List, Other, Pattern, Scalar, Text};
use lacuna_language::library::{
    Constant, ErrorOperation, Library, Operation, Row, Table, Visit, function, integer_range, method,
};

pub static LIBRARY: Library = Library {
    functions: Table::new(&[FUNCTIONS]),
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
    function("github.com/pkg/errors.{New,Errorf}").executes(Operation::Error),
    function("{errors,github.com/pkg/errors}.Is").executes(Operation::OnErrors(ErrorOperation::Is)),
    function("{errors,github.com/pkg/errors}.As").executes(Operation::OnErrors(ErrorOperation::As)),
    function("errors.Join go.uber.org/multierr.{Append,Combine}").executes(Operation::OnErrors(ErrorOperation::Joins)),
    function("github.com/pkg/errors.WithStack").executes(wraps("{first}")),
    function("github.com/pkg/errors.{Wrap,Wrapf,WithMessage,WithMessagef}").executes(wraps("{rest}: {first}")),
    function("google.golang.org/grpc/status.{Error,Errorf}").executes(wraps("rpc error: code = {first} desc = {rest}")),
    // Nothing panics while a scenario runs its deferred calls.
    function("recover").executes(Operation::ReturnsNull),
    function("unicode/utf8.RuneCountInString").executes(Operation::Length).folds(Operation::CharacterCount),
    function("strings.TrimSpace").returns(TEXT).computes(Operation::Trim),
    function("strings.ToLower").computes(Operation::LowerCase),
    function("strings.ToUpper").computes(Operation::UpperCase),
    function("{strings,slices}.Contains").computes(Operation::Contains),
    function("strings.ContainsRune").executes(Operation::Contains),
    function("strings.HasPrefix").computes(Operation::StartsWith),
    function("strings.HasSuffix").computes(Operation::EndsWith),
    function("strings.{Index,IndexByte,IndexRune}").executes(Operation::IndexOf),
    function("strings.{Split,SplitN}").executes(Operation::Split),
    function("strings.{Replace,ReplaceAll,TrimPrefix,TrimSuffix}").executes(Operation::Replaces),
    function("strings.Repeat").returns(TEXT).computes(Operation::Repeats),
    function("bytes.Repeat").computes(Operation::Repeats),
    function("strings.Fields").executes(Operation::AlwaysReturns(List)),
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
    function("context.{Background,TODO,WithValue}").executes(Operation::Returns(Context)),
    function("fmt.Sprintf").returns(TEXT).executes(Operation::Format),
    function("fmt.Sprint strings.Join").returns(TEXT).executes(Operation::AlwaysReturns(Text)),
    function("fmt.Sprintln strconv.{Itoa,Quote} strconv.Format{Bool,Int,Uint,Float} strings.Trim{,Left,Right}")
        .executes(Operation::AlwaysReturns(Text)),
    function("{path,path/filepath}.{Join,Base,Dir,Ext,Clean} net/url.{Query,Path}Escape")
        .executes(Operation::AlwaysReturns(Text)),
    function("net/http.{StatusText,CanonicalHeaderKey} encoding/hex.EncodeToString")
        .executes(Operation::AlwaysReturns(Text)),
    function("{strings.Builder,bytes.Buffer,time.Duration}.String").executes(Operation::AlwaysReturns(Text)),
    function("fmt.{Print,Fprint}{,f,ln} {strings.Builder,bytes.Buffer}.Write{,String,Rune}")
        .executes(Operation::Succeeds(Scalar)),
    function("encoding/json.{Marshal,MarshalIndent}").executes(Operation::Succeeds(List)),
    function("golang.org/x/crypto/bcrypt.GenerateFromPassword").executes(Operation::SucceedsUpTo(6)),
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
        "{strings,bytes,unicode/utf8,strings.Builder,time.Time,time.Duration,log/slog}.* \
        bytes.Buffer.{WriteByte,Len,Bytes,Reset} time.{Now,Since,Until,Unix,Date} log.Print{,f,ln} \
        {net/http.Header,net/url.Values}.{Get,Set,Add,Del} net/http.ResponseWriter.Header \
        sync/atomic.{Int32,Int64,Uint64,Bool}.* sync.{Mutex,RWMutex}.{Lock,Unlock,RLock,RUnlock}",
    )
    .executes(Operation::AlwaysReturns(Harmless)),
];

const METHODS: &[Row] = &[
    // A slice expression is lowered to a call of this method.
    method(&[Text], "[:]").returns(TEXT).executes(Operation::Part),
    method(&[List], "[:]").returns(Yields::Elements).executes(Operation::Part),
    method(&[Context], "Err Value").executes(Operation::ReturnsNull),
    method(&[Pattern], "MatchString Match").executes(Operation::Matches { is_whole: false }),
    method(&[Pattern], "ReplaceAllString").executes(Operation::AlwaysReturns(Text)),
    method(&[Other], "Error").executes(Operation::Message),
    method(
        &[Harmless],
        "Add Sub UTC After Before Format Unix Get Set String Truncate Round Hours Minutes Seconds \
        Milliseconds Replace Trace Debug Debugf Debugw Info Infof Infow Print Printf Println Warn Warnf Warnw Error Errorf \
        Errorw With WithField WithFields WithError WithContext Named Sugar Str Int Uint Err Interface Msg Msgf Send",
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
        "unicode.MaxASCII" => 0x7f,
        "unicode.MaxLatin1" => 0xff,
        "unicode.MaxRune" | "unicode/utf8.MaxRune" => 0x10_ffff,
        "unicode/utf8.RuneSelf" => 0x80,
        "unicode/utf8.UTFMax" => 4,
        "net/http.StatusContinue" => 100,
        "net/http.StatusOK" => 200,
        "net/http.StatusMultipleChoices" => 300,
        "net/http.StatusBadRequest" => 400,
        "net/http.StatusInternalServerError" => 500,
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
