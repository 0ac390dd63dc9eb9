//! Probes and faults in TypeScript and JavaScript.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::lang::probing::{Probe, Probing};

pub static PROBING: Probing = Probing {
    support,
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
    accidents: &["TypeError", "ReferenceError", "SyntaxError", "RangeError", "URIError"],
    // It has the type `any`, and is JavaScript too.
    absent: Some("JSON.parse(\"null\")"),
    other_error: |_| "new SyntaxError()".into(),
};

/// In the test file itself, which needs no import in any system of modules. On one line, it needs no types either.
fn support(test_file: &Path, _: &str) -> (PathBuf, String) {
    let code = include_str!("probe.js.txt").lines().map(str::trim).join(" ");
    (test_file.into(), format!("\n// @ts-ignore\n{code}\n"))
}

pub fn statement(Probe { number, call, subject }: Probe) -> String {
    match subject.is_async {
        false => format!(";lacunaProbe({number}, () => {call});\n"),
        true => format!(
            ";await (async () => {call})().then((value) => lacunaProbe({number}, () => value), \
             (error) => lacunaProbe({number}, () => {{ throw error }}));\n"
        ),
    }
}
