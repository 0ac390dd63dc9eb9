//! The JavaScript code for probes and mutants, and the library calls that are unsafe to run.

mod schemata;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_language::probing::{Probe, Probing, SideEffect};

pub static PROBING: Probing = Probing {
    support,
    statement: |probe, _| statement(probe),
    crash_guard: |_| None,
    schemata: Some(&schemata::SCHEMATA),
    outside_world: &[
        "node:fs",
        "fs.",
        "fs/",
        "node:child_process",
        "child_process",
        "node:net",
        "node:http",
        "node:dns",
        "node:os",
        "os.",
        "fetch",
        "axios",
        "process.env",
        "import.meta.env",
        "process.exit",
        "process.kill",
        "process.cwd",
        "process.chdir",
        "Deno.",
        "Bun.",
    ],
    side_effect,
    accidental_errors: &["TypeError", "ReferenceError", "SyntaxError", "RangeError", "URIError"],
    // This `null` has the type `any`, so it fits every TypeScript type, and is also valid JavaScript.
    absent: Some("JSON.parse(\"null\")"),
    other_error: |_| "new SyntaxError()".into(),
};

/// The probe's helper code. The code is appended to the test file itself, so it needs no import in any module system.
/// The code is on one line, so that a single `@ts-ignore` covers it.
fn support(test_file: &Path, _: &str) -> (PathBuf, String) {
    let code = include_str!("probe.js.txt").lines().map(str::trim).join(" ");
    (test_file.into(), format!("\n// @ts-ignore\n{code}\n"))
}

fn side_effect(path: &str) -> Option<SideEffect> {
    let path = path.strip_prefix("node:").unwrap_or(path);
    let module = path.split(['.', '(', '/']).next()?;
    let name = path.trim_end_matches("()").rsplit('.').next()?.trim_end_matches("Sync");
    let changes_files =
        ["rm", "rmdir", "unlink", "remove", "emptyDir", "rename", "move", "truncate", "cp", "copy", "copyFile"]
            .contains(&name)
            || ["write", "append", "output", "createWriteStream", "chmod", "chown"]
                .iter()
                .any(|start| name.starts_with(start));
    match module {
        "fs" | "fs-extra" | "graceful-fs" | "Deno" | "Bun" if changes_files => Some(SideEffect::Destructive),
        "child_process" | "execa" | "shelljs" | "cross-spawn" | "zx" | "rimraf" | "del" => {
            Some(SideEffect::Destructive)
        }
        "process" | "Deno" | "Bun" if matches!(name, "kill" | "spawn" | "Command") => Some(SideEffect::Destructive),
        "fetch" | "node-fetch" | "axios" | "got" | "ky" | "undici" | "superagent" => Some(SideEffect::Network),
        "http" | "https" | "net" if matches!(name, "request" | "get" | "connect") => Some(SideEffect::Network),
        _ => None,
    }
}

pub fn statement(Probe { number, call, subject, watched }: Probe) -> String {
    match subject.is_async {
        false => format!(";lacunaProbe({number}, () => {call}, [{watched}]);\n"),
        true => format!(
            ";await (async () => {call})().then((value) => lacunaProbe({number}, () => value, [{watched}]), \
             (error) => lacunaProbe({number}, () => {{ throw error }}, [{watched}]));\n"
        ),
    }
}
