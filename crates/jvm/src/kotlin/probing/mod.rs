//! The Kotlin code for probes and mutants.

use std::path::{Path, PathBuf};

use lacuna_language::probing::{Probe, Probing};

use super::imports::escaped;
use crate::java;

pub static PROBING: Probing = Probing {
    support,
    statement: |probe, _| statement(probe) + "\n",
    absent: None,
    other_error: |_| "LinkageError()".into(),
    ..java::probing::PROBING
};

/// The probe's helper file. Kotlin has its own, because a Kotlin build may not compile Java sources.
fn support(test_file: &Path, package: &str) -> (PathBuf, String) {
    let clause = if package.is_empty() { String::new() } else { format!("package {}\n\n", escaped(package)) };
    (test_file.with_file_name("LacunaProbing.kt"), clause + include_str!("probe.kt.txt"))
}

/// Renders a probe. `runCatching` is inlined, so the call may suspend.
pub fn statement(Probe { number, call, watched, .. }: Probe) -> String {
    format!("lacunaProbe({number}, kotlin.runCatching {{ {call} }}, kotlin.collections.listOf<Any?>({watched}))")
}
