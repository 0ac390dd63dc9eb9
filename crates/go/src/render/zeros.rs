//! Spells the zero value of a named type.

use lacuna_ir::{Home, Named, Parent, TypeRef};
use lacuna_language::writer::Files;

/// The standard library types that tests meet most often, grouped by their zero values.
const STANDARD: [(&str, &str); 2] = [
    (
        "nil",
        "context.Context context.CancelFunc fmt.Stringer hash.Hash io.Reader io.Writer io.Closer io.ReadCloser \
         io.WriteCloser io.ReadWriter io.ReadSeeker io/fs.FS io/fs.File io/fs.FileInfo net.Addr net.Conn net.IP \
         net.Listener net/http.Handler net/http.HandlerFunc net/http.Header net/http.ResponseWriter \
         net/http.RoundTripper net/http.FileSystem net/url.Values reflect.Type encoding/json.RawMessage",
    ),
    (
        "{}",
        "github.com/google/uuid.UUID bytes.Buffer strings.Builder time.Time net/url.URL net/http.Request net/http.Cookie reflect.Value",
    ),
];

/// The zero value of the type `name`: a constant such as `0` or `nil`, or `{}`, which the caller appends to the type's
/// name. `None` if the zero value is unknown.
pub fn of(files: &dyn Files, name: &Named) -> Option<&'static str> {
    match &name.home {
        Home::Workspace { file, .. } => {
            let mut types = files.source(file)?.facts.code.types.iter();
            let declared = types.find(|ty| ty.name == name.last() && ty.parent == Parent::TOP_LEVEL)?;
            match declared.underlying.as_ref()? {
                TypeRef::List(_) | TypeRef::Map { .. } | TypeRef::Function { .. } | TypeRef::Channel(_) => Some("nil"),
                TypeRef::Array { .. } => Some("{}"),
                TypeRef::Named { path, .. } if let [only] = path[..] => match only.trim_end_matches(char::is_numeric) {
                    "int" | "uint" | "float" | "byte" | "rune" => Some("0"),
                    "string" => Some("\"\""),
                    _ => None,
                },
                _ => None,
            }
        }
        Home::Library(package) => {
            let path = format!("{package}.{}", name.last());
            STANDARD.iter().find(|(_, types)| types.split(' ').any(|ty| ty == path)).map(|(zero, _)| *zero)
        }
        Home::Global => None,
    }
}
