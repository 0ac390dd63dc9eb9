//! The code that Go and its standard library call implicitly, such as `init` functions and `String` methods.

use lacuna_ir::Visibility;
use lacuna_language::{Indirect, Mocks, Runtime};

pub static RUNTIME: Runtime = Runtime {
    standard_prefixes: &[],
    // The method sets of the standard library's interfaces. The library looks for them in the values that it is passed.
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
    is_special_method: |_| false,
    inspects_interface_values: true,
    instantiates_class_values: false,
    // Go has no overriding, so an embedded library type cannot call the methods of the type that embeds it.
    passive_bases: |_| true,
    only_called_by_name: &[],
    returns_only_library_types: |_| false,
    implied_calls: |_| &[],
    in_source_tests: None,
    inspects_arguments,
    is_inspected: |function| function.visibility == Visibility::Public,
    is_inert: |name| INERT_ANNOTATIONS.contains(&name),
    container_annotations: &[],
    listing_annotations: &[],
    scanning_annotations: &[],
    container_hooks: &[],
    cascaded_annotations: &[],
    framework_methods: &[],
    reflects_by_name: &["MethodByName", "Lookup"],
    implementing_annotations: &[],
    loads_by_name: &[],
    decoders: &["Unmarshal", "UnmarshalStrict", "Decode", "DecodeElement"],
    injects_by_type: false,
    only_names_class: |_| false,
    only_examines: |_, _| false,
    // There is no table of mocks: a Go mock is a type in the test code, so a call on it never reaches the real type.
    indirect: &Indirect {
        starts_process: r"exec\.(Command|Cmd\{)|\bos\.StartProcess\(|\bsyscall\.(Fork)?Exec\(|\b(testscript|icmd|gexec)\.[A-Z]",
        names_own_program: r#"\bos\.Executable\(|Command\w*\(.*os\.Args\[0\]|"go""#,
        loads_by_name: r"\bplugin\.Open\(",
        scans_code: r"\bparser\.ParseDir\(|\bpackages\.Load\(|\bbuild\.Import(Dir)?\(|\b(archtest|archgo)\.[A-Z]",
        lists_folder: r"\.(Walk|WalkDir|ReadDir|Readdir|Readdirnames|Glob|DirFS)\(",
        changes_process: r"\bos\.(Setenv|Unsetenv|Clearenv|Chdir)\(|\b(time\.Local|http\.Default\w+) = ",
        drives_browser: None,
    },
    mocks: Mocks::NONE,
};

/// Whether the library function may call methods of its arguments. The interfaces of third-party modules are unknown,
/// so any value passed to one may implement them.
fn inspects_arguments(path: &str) -> bool {
    const REFLECTIVE: &[&str] = &["text/template.", "html/template.", "net/rpc.", "reflect.ValueOf", "database/sql"];
    const PASSIVE: &[&str] = &["testify", "go-cmp", "gomega", "gotest.tools", "quicktest", "gomock", "/errors."];
    // A logger only formats what it logs, but calls the sinks and hooks that it is set up with.
    const LOGGING: &[&str] = &["Debug", "Info", "Warn", "Error", "Fatal", "Panic", "Print", "Trace", "Log", "With"];
    let name = path.rsplit('.').next().unwrap_or(path);
    let is_logging = path.contains("/log") && LOGGING.iter().any(|start| name.starts_with(start));
    let is_outside_std = path.split_once('/').is_some_and(|(host, _)| host.contains('.'));
    REFLECTIVE.iter().any(|prefix| path.starts_with(prefix))
        || (is_outside_std && !is_logging && !PASSIVE.iter().any(|library| path.contains(library)))
}

const INERT_ANNOTATIONS: &[&str] = &["Output"];
