//! How Go and its standard library behave when code runs.

use lacuna_language::behaviour::{Behaviour, Effect, Family, NOTHING, Sample, Visit};

pub static BEHAVIOUR: Behaviour = Behaviour {
    returns_errors: true,
    has_zero_values: true,
    enums_are_objects: false,
    functional_interfaces: false,
    fakes: false,
    mock_library: None,
    growing_list: None,
    counts_bytes: true,
    non_null_marks: &[],
    opt_in_marks: &[],
    function,
    method,
    sample,
    inherited: |_, _| None,
};

fn function(path: &str) -> Option<Effect> {
    use Family::{Context, List, Scalar, Text, Tool};
    Some(match path.rsplit_once('.').unwrap_or(("", path)) {
        ("", "len") | ("unicode/utf8", "RuneCountInString") => Effect::Length,
        ("", "append") => Effect::Append,
        ("", "make") => Effect::Make,
        ("", "new") => Effect::Allocate,
        ("", "delete") => Effect::Removes,
        ("", "copy") | ("sort", "Ints" | "Strings" | "Float64s" | "Slice") | ("slices", "Sort" | "Reverse") => {
            Effect::Rearranges
        }
        ("", "min") | ("math", "Min") => Effect::Min,
        ("", "max") | ("math", "Max") => Effect::Max,
        ("math", "Abs") => Effect::Abs,
        ("math", "IsNaN") => Effect::IsNaN,
        ("errors" | "github.com/pkg/errors", "New")
        | ("fmt" | "github.com/pkg/errors", "Errorf")
        | ("google.golang.org/grpc/status", "Error" | "Errorf") => Effect::Error,
        ("strings", "TrimSpace") => Effect::Trim,
        ("strings", "ToLower") => Effect::Lower,
        ("strings", "ToUpper") => Effect::Upper,
        ("strings" | "slices", "Contains" | "ContainsRune") => Effect::Contains,
        ("strings", "HasPrefix") => Effect::StartsWith,
        ("strings", "HasSuffix") => Effect::EndsWith,
        ("strings", "Index" | "IndexByte" | "IndexRune") => Effect::IndexOf,
        ("strings", "Split" | "SplitN") => Effect::Split,
        ("strings", "Replace" | "ReplaceAll" | "TrimPrefix" | "TrimSuffix") => Effect::Replaces,
        ("strings" | "bytes", "Repeat") => Effect::Repeats,
        ("strconv", "Atoi" | "ParseInt" | "ParseUint") => Effect::Parses("strconv.NumError"),
        ("time", "Duration") => Effect::Same,
        ("slices", "Clone") => Effect::Copy,
        ("slices", "ContainsFunc") => Effect::Visits(Visit::Any),
        ("regexp", "MustCompile") => Effect::Compiles,
        ("context", "Background" | "TODO" | "WithValue") => Effect::Gives(Context),
        ("fmt", "Sprint" | "Sprintf" | "Sprintln")
        | ("strconv", "Itoa" | "Quote" | "FormatBool" | "FormatInt" | "FormatUint" | "FormatFloat")
        | ("strings", "Join" | "Trim" | "TrimLeft" | "TrimRight")
        | ("path" | "path/filepath", "Join" | "Base" | "Dir" | "Ext" | "Clean")
        | ("net/url", "QueryEscape" | "PathEscape")
        | ("net/http", "StatusText" | "CanonicalHeaderKey")
        | ("encoding/hex", "EncodeToString")
        | ("strings.Builder" | "bytes.Buffer" | "time.Duration", "String") => Effect::AlwaysGives(Text),
        ("strings", "Fields") => Effect::AlwaysGives(List),
        ("fmt", "Print" | "Printf" | "Println" | "Fprint" | "Fprintf" | "Fprintln")
        | ("strings.Builder" | "bytes.Buffer", "Write" | "WriteString" | "WriteRune") => Effect::Succeeds(Scalar),
        ("encoding/json", "Marshal" | "MarshalIndent") => Effect::Succeeds(List),
        ("strconv", _) | ("time", "Parse" | "ParseDuration") | ("net/url", "Parse") => Effect::Looks,
        ("", "cap") | ("math" | "math/bits" | "unicode", _) | ("errors", "Is") => Effect::AlwaysGives(Scalar),
        ("strings" | "bytes" | "unicode/utf8" | "strings.Builder" | "time.Time" | "time.Duration" | "log/slog", _)
        | ("bytes.Buffer", "WriteByte" | "Len" | "Bytes" | "Reset")
        | ("time", "Now" | "Since" | "Until" | "Unix" | "Date")
        | ("log", "Print" | "Printf" | "Println")
        | ("net/http.Header" | "net/url.Values", "Get" | "Set" | "Add" | "Del")
        | ("net/http.ResponseWriter", "Header")
        | ("sync/atomic.Int32" | "sync/atomic.Int64" | "sync/atomic.Uint64" | "sync/atomic.Bool", _)
        | ("sync.Mutex" | "sync.RWMutex", "Lock" | "Unlock" | "RLock" | "RUnlock") => Effect::AlwaysGives(Tool),
        _ => return None,
    })
}

fn method(family: Family, name: &str) -> Option<Effect> {
    Some(match (family, name) {
        (Family::Text | Family::List, "[:]") => Effect::Part,
        (Family::Context, "Err" | "Value") => Effect::GivesNull,
        (Family::Pattern, "MatchString" | "Match") => Effect::Matches { is_whole: false },
        (Family::Pattern, "ReplaceAllString") | (Family::Other, "Error") => Effect::AlwaysGives(Family::Text),
        (Family::Tool, "Add" | "Sub" | "UTC" | "After" | "Before" | "Format" | "Unix" | "Get" | "Set" | "String")
        | (Family::Tool, "Truncate" | "Round" | "Hours" | "Minutes" | "Seconds" | "Milliseconds" | "Replace") => {
            Effect::AlwaysGives(Family::Tool)
        }
        _ => return None,
    })
}

/// A pointer's path starts with `*`.
fn sample(path: &str) -> Option<Sample> {
    use Family::{Other, Tool};
    Some(match path {
        "time.Duration" => Sample::Duration,
        "io/fs.FileMode" | "os.FileMode" | "time.Month" | "time.Weekday" => Sample::Whole,
        "cmp.Ordered" => Sample::Text,
        "error" => Sample::Call("errors.New", &["a"], Other),
        "context.Context" => Sample::Call("context.Background", &[], Family::Context),
        "io.Reader" => Sample::Call("strings.NewReader", &["a"], Other),
        "io.Writer" => Sample::Constant("io.Discard"),
        "net/http.ResponseWriter" => Sample::Call("net/http/httptest.NewRecorder", &[], Other),
        "net/http.Handler" => Sample::Call("net/http.NotFoundHandler", &[], Other),
        "*net/http.Request" => Sample::Call("net/http/httptest.NewRequest", &["GET", "/", NOTHING], Other),
        "*regexp.Regexp" => Sample::Call("regexp.MustCompile", &["a"], Family::Pattern),
        "*log/slog.Logger" => Sample::Call("log/slog.Default", &[], Other),
        "*log.Logger" => Sample::Call("log.Default", &[], Other),
        "*time.Location" => Sample::Constant("time.UTC"),
        "time.Time" | "net/http.Header" | "net/url.Values" | "*bytes.Buffer" | "*strings.Builder" => {
            Sample::Empty(Tool)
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
