//! The rules of Go that matter for generating tests, and how a test creates values of its library types.

use lacuna_language::behaviour::{Behaviour, CastSyntax, ErrorStyle, MockStyle, NOTHING, Nullability, Sample};
use lacuna_language::library::Family;

use crate::collaborators::COLLABORATORS;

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
        "io.Writer" => Sample::Constant("io.Discard"),
        "net/http.ResponseWriter" => Sample::Call("net/http/httptest.NewRecorder", &[], Other),
        "net/http.Handler" => Sample::Call("net/http.NotFoundHandler", &[], Other),
        "*net/http.Request" => Sample::Call("net/http/httptest.NewRequest", &["GET", "/", NOTHING], Other),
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
        "time.Time" | "net/http.Header" | "net/url.Values" | "*bytes.Buffer" | "*strings.Builder" => {
            Sample::Empty(Harmless)
        }
        "reflect.Value"
        | "reflect.StructField"
        | "net/url.URL"
        | "*net/url.URL"
        | "*net/http.Client"
        | "*net/http.Cookie"
        | "*mime/multipart.FileHeader" => Sample::Empty(Other),
        "net/http.HandlerFunc"
        | "net/http.FileSystem"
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
