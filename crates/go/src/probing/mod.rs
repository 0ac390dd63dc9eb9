//! The Go code for probes and mutants, and the library calls that are unsafe to run.

mod schemata;

use std::path::{Path, PathBuf};

use lacuna_language::probing::{Probe, Probing, SideEffect};

pub static PROBING: Probing = Probing {
    support,
    statement,
    crash_guard,
    schemata: Some(&schemata::SCHEMATA),
    outside_world: &[
        "os.",
        "os/exec.",
        "os/user.",
        "os/signal.",
        "syscall.",
        "io/ioutil.ReadFile",
        "io/ioutil.WriteFile",
        "io/ioutil.ReadDir",
        "net.Dial",
        "net.Listen",
        "net.Lookup",
        "net.Interface",
        "net/http.Get",
        "net/http.Post",
        "net/http.ListenAndServe",
        "net/http.Client.",
        "net/http.DefaultClient",
        "database/sql.Open",
        "runtime.",
        "log.Fatal",
        "time.Since",
        "time.Until",
        "path/filepath.Abs",
    ],
    side_effect,
    accidental_errors: &["panic"],
    absent: Some("nil"),
    // The error expression is kept, because otherwise its package might become an unused import.
    other_error: |error| format!("func(interface{{}}) error {{ return nil }}({error})"),
};

/// The probe's helper file. A folder may hold both a package and its external test package, so each gets its own file.
fn support(test_file: &Path, package: &str) -> (PathBuf, String) {
    let path = test_file.with_file_name(format!("lacuna_probe_{package}_test.go"));
    (path, format!("package {package}\n\n{}", include_str!("probe.go.txt")))
}

/// A panic ends the run of a whole package, so each test recovers from its own.
fn crash_guard(test: &str) -> Option<(usize, String)> {
    const HEAD_END: &str = " *testing.T) {";
    let (head, _) = test.split_once(HEAD_END)?;
    let (_, t) = head.rsplit_once('(')?;
    Some((head.len() + HEAD_END.len(), format!(" defer lacunaRecover({t});")))
}

fn side_effect(path: &str) -> Option<SideEffect> {
    match path.rsplit_once('.')? {
        (
            "os",
            "Remove" | "RemoveAll" | "Rename" | "Truncate" | "WriteFile" | "Create" | "OpenFile" | "Chmod" | "Chown",
        )
        | ("os", "StartProcess" | "FindProcess")
        | ("io/ioutil", "WriteFile")
        | ("os/exec", "Command" | "CommandContext")
        | ("syscall", "Kill" | "Exec" | "Unlink" | "Rmdir") => Some(SideEffect::Destructive),
        ("net/http" | "net/http.Client" | "net/http.DefaultClient", "Get" | "Head" | "Post" | "PostForm" | "Do")
        | ("net", "Dial" | "DialTimeout")
        | ("net/smtp", "SendMail" | "Dial")
        | ("database/sql", "Open") => Some(SideEffect::Network),
        _ => None,
    }
}

pub fn statement(Probe { number, call, subject, watched }: Probe, t: &str) -> String {
    let gives_nothing = subject.results.is_empty() && !subject.returns_error;
    let seen = if gives_nothing { format!("{call}; lacunaSee()") } else { format!("lacunaSee({call})") };
    format!(
        "lacunaProbe({t}, {number}, {}, func(lacunaSee func(...interface{{}})) {{ {seen} }}, []interface{{}}{{{watched}}})\n",
        subject.returns_error
    )
}
