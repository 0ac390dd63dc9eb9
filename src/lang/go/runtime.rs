//! What Go and its standard library run by themselves.

use crate::lang::{Mocks, Runtime};
use crate::model::Visibility;

pub static RUNTIME: Runtime = Runtime {
    // The standard library's interfaces, as it looks for them in the values that it is given.
    protocols: &[
        &["String"],
        &["GoString"],
        &["Format"],
        &["Error"],
        &["Error", "Unwrap"],
        &["Error", "Is"],
        &["Error", "As"],
        &["Error", "Timeout"],
        &["Error", "Temporary"],
        &["Error", "GRPCStatus"],
        &["Equal"],
        &["MarshalJSON"],
        &["UnmarshalJSON"],
        &["MarshalText"],
        &["UnmarshalText"],
        &["MarshalBinary"],
        &["UnmarshalBinary"],
        &["MarshalXML"],
        &["UnmarshalXML"],
        &["MarshalXMLAttr"],
        &["UnmarshalXMLAttr"],
        &["MarshalYAML"],
        &["UnmarshalYAML"],
        &["UnmarshalTOML"],
        &["GobEncode"],
        &["GobDecode"],
        &["AppendText"],
        &["IsZero", "MarshalJSON"],
        &["IsZero", "MarshalYAML"],
        &["LogValue"],
        &["Generate"],
        &["Read"],
        &["Write"],
        &["Read", "Close"],
        &["Write", "Close"],
        &["Read", "Seek"],
        &["ReadAt"],
        &["WriteAt"],
        &["Write", "ReadFrom"],
        &["Read", "WriteTo"],
        &["Write", "WriteString"],
        &["ReadByte"],
        &["ReadRune"],
        &["ReadRune", "UnreadRune"],
        &["Len", "Less", "Swap"],
        &["Len", "Less", "Swap", "Push", "Pop"],
        &["ServeHTTP"],
        &["RoundTrip"],
        &["Write", "WriteHeader"],
        &["Write", "Header"],
        &["Write", "Header", "Unwrap"],
        &["SetCookies", "Cookies"],
        &["Accept", "Close", "Addr"],
        &["Network", "String"],
        &["Read", "Write", "LocalAddr", "RemoteAddr", "SetDeadline", "SetReadDeadline", "SetWriteDeadline"],
        &["Scan"],
        &["Scan", "Value"],
        &["String", "Set"],
        &["String", "Set", "IsBoolFlag"],
        &["Deadline", "Done", "Err", "Value"],
        &["Enabled", "Handle", "WithAttrs", "WithGroup"],
        &["Open"],
        &["Open", "ReadDir"],
        &["Open", "ReadFile"],
        &["Open", "Stat"],
        &["Read", "Stat", "Close"],
        &["Name", "Size", "Mode", "ModTime", "IsDir", "Sys"],
        &["Name", "IsDir", "Type", "Info"],
        &["Int63", "Seed"],
        &["Lock", "Unlock"],
        &["Write", "Sum", "Reset", "Size", "BlockSize"],
        &["ColorModel", "Bounds", "At"],
        &["Public", "Sign"],
    ],
    initializers: &["init"],
    zero_values: true,
    // Embedding gives a library no way to call the outer type.
    passive_bases: |_| true,
    only_called_by_name: &[],
    gives_own_types: |_| false,
    implied_calls: |_| &[],
    in_source_tests: None,
    inspects_arguments,
    is_inspected: |function| function.visibility == Visibility::Public,
    is_inert: |name| INERT_ANNOTATIONS.contains(&name),
    container_annotations: &[],
    listing_annotations: &[],
    scanning_annotations: &[],
    container_hooks: &[],
    framework_methods: &[],
    reflects_by_name: &["MethodByName"],
    implementing_annotations: &[],
    decoders: &["Unmarshal", "UnmarshalStrict", "Decode", "DecodeElement"],
    injects_by_type: false,
    only_names_class: |_| false,
    // A mock is a type of the tests' own, so a call through an interface already misses the real one.
    mocks: Mocks::NONE,
};

/// The interfaces of other modules are not known, so whatever they are given may implement one.
fn inspects_arguments(path: &str) -> bool {
    const REFLECTIVE: &[&str] = &["text/template.", "html/template.", "net/rpc.", "reflect.ValueOf", "database/sql"];
    const PASSIVE: &[&str] =
        &["testify", "go-cmp", "gomega", "gotest.tools", "quicktest", "gomock", "/errors.", "/log"];
    let is_outside_std = path.split_once('/').is_some_and(|(host, _)| host.contains('.'));
    REFLECTIVE.iter().any(|prefix| path.starts_with(prefix))
        || (is_outside_std && !PASSIVE.iter().any(|library| path.contains(library)))
}

const INERT_ANNOTATIONS: &[&str] = &["Output"];
