//! What a language needs to have values recorded, and faults put in.

use std::path::{Path, PathBuf};

use lacuna_ir::Subject;

pub struct Probing {
    /// The file that probes in this test file need, given its package, and what to add to the end of that.
    pub support: fn(&Path, &str) -> (PathBuf, String),
    /// The starts of library paths that read or change the world outside the process, or differ from run to run.
    pub outside_world: &'static [&'static str],
    /// What the library function at a path may do outside the process.
    pub side_effect: fn(&str) -> Option<SideEffect>,
    /// The errors that are thrown by accident, by their simple names.
    pub accidents: &'static [&'static str],
    /// A value that fits the place of any object and equals none, if the language has one.
    pub absent: Option<&'static str>,
    /// What a faulty function fails with, in the place of this error.
    pub other_error: fn(&str) -> String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SideEffect {
    /// Deletes, moves or overwrites files, or starts or ends programs.
    Destructive,
    /// Sends something over the network.
    Network,
}

/// A call whose outcome is to be printed as a [`lacuna_ir::ProbeResult`].
pub struct Probe<'a> {
    pub number: usize,
    pub call: &'a str,
    pub subject: &'a Subject,
}
