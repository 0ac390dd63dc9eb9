//! The rules of Go that matter for generating tests, and how a test creates values of its library types.

use lacuna_language::behaviour::{Behaviour, CastSyntax, ErrorStyle, MockStyle, NOTHING, Nullability, Sample};
use lacuna_language::library::{Expression, Family};

use crate::collaborators::COLLABORATORS;
use crate::handlers::{ECHO, FIBER, GIN, REQUEST, WRITER};
use crate::library::{INSTANT, KNOWN_OBJECT_ID, OBJECT_ID, TIMESTAMP, UUID};

pub static BEHAVIOUR: Behaviour = Behaviour {
    error_style: ErrorStyle::ReturnedValue,
    nullability: Nullability::Unchecked,
    cast_syntax: CastSyntax::ConversionOrAssertion,
    mock_style: MockStyle::EmbeddingStruct,
    throws_any_value: false,
    named_results: true,
    parsing_returns_nan: false,
    mutators_return_receiver: false,
    methods_by_path: true,
    inner_classes: false,
    classes_are_final: false,
    boxed_primitives: false,
    tuple_types: false,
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

/// Full hours, since code often rejects or truncates other times.
const INSTANTS: &[&str] = &["2020-03-14T10:00:00Z", "2020-06-30T15:00:00Z", "2020-09-01T08:00:00Z"];
const UUIDS: &[&str] = &[
    "11111111-1111-4111-8111-111111111111",
    "22222222-2222-4222-8222-222222222222",
    "33333333-3333-4333-8333-333333333333",
];
/// Only the first byte is set, so that a literal is short.
const OBJECT_IDS: &[&str] =
    &["010000000000000000000000", "020000000000000000000000", "030000000000000000000000", "040000000000000000000000"];

/// How a test creates a value of the library type at `path`, or `None` if no way is known. The path of a pointer type
/// starts with `*`.
fn sample(path: &str) -> Option<Sample> {
    use Family::{Harmless, Other};
    Some(match path {
        "time.Duration" => Sample::Duration,
        "io/fs.FileMode" | "os.FileMode" | "time.Month" | "time.Weekday" => Sample::Integer,
        "cmp.Ordered" => Sample::Text,
        "error" => Sample::Call("errors.New", &["a"], Other),
        "context.Context" => Sample::Call("context.Background", &[], Family::Context),
        "io.Reader" => Sample::Call("strings.NewReader", &["a"], Other),
        "io.Writer" => Sample::Call("bytes.NewBuffer", &[NOTHING], Family::Buffer),
        "net/http.ResponseWriter" => {
            Sample::Exchange(WRITER, &Sample::Call("net/http/httptest.NewRecorder", &[], Other))
        }
        "net/http.Handler" | "net/http.HandlerFunc" => {
            Sample::Handler("ServeHTTP", &["net/http.ResponseWriter", "*net/http.Request"], false)
        }
        "github.com/gin-gonic/gin.HandlerFunc" => Sample::Handler("", &["*github.com/gin-gonic/gin.Context"], false),
        "github.com/labstack/echo/v4.HandlerFunc" => {
            Sample::Handler("", &["github.com/labstack/echo/v4.Context"], true)
        }
        "github.com/gofiber/fiber/v2.Handler" => Sample::Handler("", &["*github.com/gofiber/fiber/v2.Ctx"], true),
        "github.com/labstack/echo/v4.MiddlewareFunc" => Sample::Middleware("github.com/labstack/echo/v4.HandlerFunc"),
        "github.com/gorilla/mux.MiddlewareFunc" => Sample::Middleware("net/http.Handler"),
        "*github.com/gofiber/fiber/v2.Ctx" => Sample::Exchange(FIBER, &Sample::Absent),
        "go.opentelemetry.io/otel/trace.Tracer" => {
            Sample::Call("go.opentelemetry.io/otel.Tracer", &["test"], Family::Telemetry)
        }
        "github.com/go-kit/log.Logger" => Sample::Call("github.com/go-kit/log.NewNopLogger", &[], Harmless),
        "github.com/go-kit/kit/log.Logger" => Sample::Call("github.com/go-kit/kit/log.NewNopLogger", &[], Harmless),
        "*net/http.Request" => {
            Sample::Exchange(REQUEST, &Sample::Call("net/http/httptest.NewRequest", &["GET", "/", NOTHING], Other))
        }
        "*github.com/gin-gonic/gin.Context" => Sample::Exchange(GIN, &Sample::Absent),
        "github.com/labstack/echo.Context" | "github.com/labstack/echo/v4.Context" => {
            Sample::Exchange(ECHO, &Sample::Absent)
        }
        "*github.com/go-playground/validator/v10.Validate" => {
            Sample::Call("github.com/go-playground/validator/v10.New", &[], Harmless)
        }
        OBJECT_ID => Sample::Parsed(KNOWN_OBJECT_ID, OBJECT_IDS),
        "time.Time" => Sample::Parsed(INSTANT, INSTANTS),
        "github.com/google/uuid.UUID" => Sample::Parsed(UUID, UUIDS),
        "*google.golang.org/protobuf/types/known/timestamppb.Timestamp"
        | "*github.com/golang/protobuf/ptypes/timestamp.Timestamp" => {
            Sample::Composed(&Expression::Call(TIMESTAMP, &[Expression::Sample("time.Time")]))
        }
        "bytes.Buffer" | "strings.Builder" | "*bytes.Buffer" | "*strings.Builder" => Sample::Empty(Family::Buffer),
        "*regexp.Regexp" => Sample::Call("regexp.MustCompile", &["a"], Family::Pattern),
        "*log/slog.Logger" => Sample::Call("log/slog.Default", &[], Harmless),
        "*log.Logger" => Sample::Call("log.Default", &[], Harmless),
        "*github.com/sirupsen/logrus.Logger" | "github.com/sirupsen/logrus.FieldLogger" => {
            Sample::Call("github.com/sirupsen/logrus.New", &[], Harmless)
        }
        "*github.com/sirupsen/logrus.Entry" => {
            Sample::Call("github.com/sirupsen/logrus.WithField", &["source", "test"], Harmless)
        }
        "*go.uber.org/zap.Logger" => Sample::Call("go.uber.org/zap.NewNop", &[], Harmless),
        "*go.uber.org/zap.SugaredLogger" => Sample::Call("go.uber.org/zap.S", &[], Harmless),
        "*time.Location" => Sample::Constant("time.UTC"),
        "net/http.Header" | "net/url.Values" | "*sync.Mutex" | "*sync.RWMutex" => Sample::Empty(Harmless),
        "reflect.Value"
        | "reflect.StructField"
        | "net/url.URL"
        | "*net/url.URL"
        | "*net/http.Client"
        | "*net/http.Cookie"
        | "*mime/multipart.FileHeader" => Sample::Empty(Other),
        "net/http.FileSystem"
        | "net/http.RoundTripper"
        | "io.ReadCloser"
        | "io.WriteCloser"
        | "io.Closer"
        | "io/fs.FS"
        | "net.Conn"
        | "net.Listener"
        | "net.IP"
        | "reflect.Type"
        | "fmt.Stringer" => Sample::Absent,
        _ => return None,
    })
}
