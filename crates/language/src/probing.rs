//! What a language provides so that Lacuna can record the results of calls, and write mutants.
//!
//! A probe is a temporary test that makes one call and prints its result, which then becomes an expected value.

use std::path::{Path, PathBuf};

use lacuna_ir::Subject;

use crate::schemata::Schemata;

pub struct Probing {
    /// Given a test file's path and package, returns the path of the file that gets the probe's helper code, and the
    /// code to append there. That file may be a new one, or the test file itself.
    pub support: fn(&Path, &str) -> (PathBuf, String),
    /// Renders a probe as a statement of an existing test. The string is the name of that test's first parameter.
    pub statement: fn(Probe, &str) -> String,
    /// For a runner that one crashing test ends: given a test's source, returns an offset in it and the code to insert
    /// there, which turns a crash into a failure. The code has no line break, so that errors keep their lines.
    pub crash_guard: fn(&str) -> Option<(usize, String)>,
    /// How many mutants share one build. `None` for a language without a build, in which each gets a run of its own.
    pub schemata: Option<&'static Schemata>,
    /// The prefixes of library paths that read or change the world outside the process, or whose results differ from
    /// run to run.
    pub outside_world: &'static [&'static str],
    /// The side effect that the library function at a path may have outside the process.
    pub side_effect: fn(&str) -> Option<SideEffect>,
    /// The simple names of errors that usually signal a bug and not a deliberate rejection, such as
    /// `NullPointerException`.
    pub accidental_errors: &'static [&'static str],
    /// An expression that a mutant can return in place of any object, such as `null`, if the language has one.
    pub absent: Option<&'static str>,
    /// Given the source of an error expression, returns what a mutant throws or returns in its place.
    pub other_error: fn(&str) -> String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SideEffect {
    /// Deletes, moves or overwrites files, or starts or ends programs.
    Destructive,
    /// Sends something over the network.
    Network,
}

/// A call whose outcome is to be printed as a [`lacuna_ir::Observation`].
pub struct Probe<'a> {
    pub number: usize,
    pub call: &'a str,
    pub subject: &'a Subject,
    /// The expressions whose values are printed after the call, separated by commas.
    pub watched: &'a str,
}

impl Probing {
    /// Whether the library's function at `path` reads the outside world. Creating an error never does, although
    /// `RuntimeException` starts like `Runtime`.
    pub fn reads_outside_world(&self, path: &str) -> bool {
        self.outside_world.iter().any(|start| path.starts_with(start)) && !crate::library::names_an_error(path)
    }
}
