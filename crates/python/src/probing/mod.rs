//! The Python code for probes and mutants, and the library calls that are unsafe to run.

use lacuna_language::probing::{Probe, Probing, SideEffect};
use lacuna_language::web::last_step;

use crate::{is_among, root_of};

pub static PROBING: Probing = Probing {
    support: |test_file, _| (test_file.into(), format!("\n\n{}", include_str!("probe.py"))),
    statement: |Probe { number, call, subject, watched }, _| {
        probe(number, &if subject.is_async { format!("await {call}") } else { call.into() }, watched)
    },
    crash_guard: |_| None,
    schemata: None,
    outside_world: &[
        "open",
        "input",
        "os.",
        "sys.",
        "shutil.",
        "glob.",
        "tempfile.",
        "socket.",
        "subprocess.",
        "platform.",
        "getpass.",
        "pathlib.Path.",
        "sqlite3.",
        "smtplib.",
        "urllib.request.",
        "requests.",
        "httpx.",
        "boto3.",
    ],
    side_effect,
    accidental_errors: &[
        "TypeError",
        "AttributeError",
        "NameError",
        "IndexError",
        "ImportError",
        "ModuleNotFoundError",
    ],
    absent: Some("None"),
    other_error: |_| "SyntaxError()".into(),
};

/// The statements that make a call, which may be awaited, and fail with its outcome.
pub fn probe(number: usize, call: &str, watched: &str) -> String {
    format!("with LacunaProbe({number}, [{watched}]) as lacuna_results:\n\tlacuna_results.append({call})\n")
}

fn side_effect(path: &str) -> Option<SideEffect> {
    let name = last_step(path).trim_end_matches("()");
    let destructive = "remove unlink rmdir removedirs rename renames replace truncate chmod chown kill system popen \
                       write_text write_bytes";
    match root_of(path) {
        "subprocess" | "shutil" => Some(SideEffect::Destructive),
        "os" | "pathlib" if is_among(destructive, name) => Some(SideEffect::Destructive),
        "requests" | "httpx" | "aiohttp" | "smtplib" | "ftplib" | "boto3" => Some(SideEffect::Network),
        _ => is_among("urlopen create_connection", name).then_some(SideEffect::Network),
    }
}
