//! How Go and its standard library behave when code runs.

use crate::lang::behaviour::{Behaviour, Effect, Family, Sample};

pub static BEHAVIOUR: Behaviour = Behaviour {
    returns_errors: true,
    has_zero_values: true,
    enums_are_objects: false,
    functional_interfaces: false,
    fakes: false,
    counts_bytes: true,
    non_null_marks: &[],
    function,
    method,
    sample,
};

fn function(path: &str) -> Option<Effect> {
    Some(match path.rsplit_once('.').unwrap_or(("", path)) {
        ("", "len") | ("unicode/utf8", "RuneCountInString") => Effect::Length,
        ("", "append") => Effect::Append,
        ("", "make") => Effect::Make,
        ("", "new") => Effect::Allocate,
        ("", "min") | ("math", "Min") => Effect::Min,
        ("", "max") | ("math", "Max") => Effect::Max,
        ("math", "Abs") => Effect::Abs,
        ("math", "IsNaN") => Effect::IsNaN,
        ("errors" | "github.com/pkg/errors", "New") | ("fmt" | "github.com/pkg/errors", "Errorf") => Effect::Error,
        ("strings", "TrimSpace") => Effect::Trim,
        ("strings", "ToLower") => Effect::Lower,
        ("strings", "ToUpper") => Effect::Upper,
        ("strings", "Contains") => Effect::Contains,
        ("strings", "HasPrefix") => Effect::StartsWith,
        ("strings", "HasSuffix") => Effect::EndsWith,
        ("slices", "Clone") => Effect::Copy,
        ("fmt", "Sprint" | "Sprintf" | "Sprintln")
        | ("strconv", "Itoa" | "Quote" | "FormatBool")
        | ("strings", "Join" | "Replace" | "ReplaceAll" | "Trim" | "TrimLeft" | "TrimRight")
        | ("strings", "TrimPrefix" | "TrimSuffix") => Effect::AlwaysGives(Family::Text),
        ("strings", "Split" | "SplitN" | "Fields") => Effect::AlwaysGives(Family::List),
        ("strings", "Cut" | "CutPrefix" | "CutSuffix") | ("strconv", "Atoi" | "ParseInt" | "ParseFloat") => {
            Effect::Looks
        }
        ("", "cap" | "copy" | "delete")
        | ("math" | "math/bits" | "unicode", _)
        | ("errors", "Is")
        | ("bytes" | "strings", "Equal" | "EqualFold" | "Count" | "Index" | "IndexByte" | "LastIndex")
        | ("time.Duration", "Hours" | "Minutes" | "Seconds" | "Milliseconds")
        | ("time.Time", "After" | "Before" | "Equal" | "IsZero" | "Sub" | "Unix")
        | ("time", "Since")
        | ("sync.Mutex" | "sync.RWMutex", "Lock" | "Unlock" | "RLock" | "RUnlock")
        | ("strings.Builder" | "bytes.Buffer", "WriteString" | "WriteByte" | "WriteRune" | "Len") => {
            Effect::AlwaysGives(Family::Scalar)
        }
        ("strings.Builder" | "bytes.Buffer" | "time.Duration", "String") => Effect::AlwaysGives(Family::Text),
        ("time", "Now") | ("time.Time", "Add" | "UTC") => Effect::AlwaysGives(Family::Other),
        ("context", "Background" | "TODO") => Effect::Gives(Family::Context),
        ("regexp", "MustCompile") => Effect::Gives(Family::Pattern),
        _ => return None,
    })
}

fn method(family: Family, name: &str) -> Option<Effect> {
    Some(match (family, name) {
        (Family::Text | Family::List, "[:]") => Effect::Part,
        (Family::Context, "Err") => Effect::GivesNull,
        (Family::Pattern, "MatchString" | "Match") => Effect::AlwaysGives(Family::Scalar),
        _ => return None,
    })
}

fn sample(path: &str) -> Option<Sample> {
    Some(match path {
        "time.Duration" => Sample::Duration,
        "io/fs.FileMode" | "os.FileMode" | "time.Month" | "time.Weekday" => Sample::Whole,
        "cmp.Ordered" => Sample::Text,
        "context.Context" => Sample::Call("context.Background", &[], Family::Context),
        "io.Reader" => Sample::Call("strings.NewReader", &["a"], Family::Other),
        "io.Writer" => Sample::Constant("io.Discard"),
        "net/http.ResponseWriter" => Sample::Call("net/http/httptest.NewRecorder", &[], Family::Other),
        "net/http.Handler" => Sample::Call("net/http.NotFoundHandler", &[], Family::Other),
        _ => return None,
    })
}
