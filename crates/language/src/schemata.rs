//! What a language provides for mutant schemata: all mutants are compiled at once, each behind a switch, and one run of
//! the tests tries them in turn.
//!
//! A mutant is a copy of its function's body, in front of the original:
//!
//! ```text
//! int fee(int age) {
//!     if (mutant 7 is on) { return age <= 18 ? 0 : 5; } else { return age < 18 ? 0 : 5; }
//! }
//! ```

use std::path::{Path, PathBuf};

use lacuna_ir::{Profile, SourceFile, TestId, TestResult};

/// Starts the list of [`Reading`]s in the message with which a driver fails.
pub const READINGS_MARKER: &str = "lacuna-mutants:";

/// Says whether a runner's result belongs to a test.
pub type IsResultOf<'a> = &'a dyn Fn(&TestResult, &TestId) -> bool;

pub struct Schemata {
    /// The code that runs a mutant's copy of a body if that mutant is on. It goes in front of the original body.
    pub branch: fn(&MutatedBody) -> String,
    /// A branch ends with `else`, so the original statements need braces.
    pub ends_with_else: bool,
    /// A driver can stop a test that loops for ever, and go on with the next.
    pub stops_endless_loops: bool,
    /// The line that a file with mutants has to start with.
    pub header: &'static str,
    /// The environment variables of a run of mutants, each with its value. One that the user has set stays as it is.
    pub variables: &'static [(&'static str, &'static str)],
    /// The file that the switches in a production file need, with its text.
    pub switches: fn(&SourceFile) -> Option<(PathBuf, String)>,
    /// The path of the driver for the tests of a file. A driver is a test file that runs other tests with one mutant
    /// after the other.
    pub driver_path: fn(&Path, &Profile) -> PathBuf,
    /// The text of a driver, or `None` if the module's test runner cannot be driven.
    pub driver: fn(&Schedule) -> Option<String>,
    /// Reads the results of a driver's run. The function says whether a result belongs to a test.
    pub read: fn(&Schedule, &[&TestResult], IsResultOf) -> Vec<Reading>,
}

pub struct MutatedBody<'a> {
    pub mutant: usize,
    /// The number under which a run notes that it has entered the function, whichever mutant is on.
    pub function: usize,
    /// The source text from the start of the function to its body.
    pub head: &'a str,
    /// The statements without their braces, or the expression.
    pub code: &'a str,
    pub is_expression: bool,
}

/// What one driver has to run.
pub struct Schedule<'a> {
    pub profile: &'a Profile,
    pub tests: Vec<(&'a TestId, &'a SourceFile)>,
    pub mutants: Vec<ScheduledMutant>,
    /// A mutant needs no further test once one has killed it.
    pub stops_at_first_kill: bool,
}

pub struct ScheduledMutant {
    /// The mutant's number, which is not zero.
    pub number: usize,
    pub function: usize,
    /// The tests that may reach it, as positions in [`Schedule::tests`].
    pub tests: Vec<usize>,
}

/// What one test has done with one mutant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub mutant: usize,
    pub test: usize,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Killed,
    /// The test has passed, or does not run the function at all.
    Survived,
    TimedOut,
    /// The test fails, or skips itself, even with no mutant on.
    FailsAlone,
    /// Only a build with this mutant alone can tell: the test cannot be repeated, or the function has run before the
    /// mutant was on.
    Unknown,
}

impl Schedule<'_> {
    /// One line for each mutant, for a driver to parse: its number, that of its function, and the positions of its tests.
    pub fn mutant_lines(&self) -> impl Iterator<Item = String> {
        self.mutants.iter().map(|mutant| {
            let numbers = [mutant.number, mutant.function].into_iter().chain(mutant.tests.iter().copied());
            numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
        })
    }
}

/// Reads a driver that fails with words such as `7/2/K` after [`READINGS_MARKER`]: the mutant, the test, and the first
/// letter of the effect.
pub fn read_message(_: &Schedule, results: &[&TestResult], _: &dyn Fn(&TestResult, &TestId) -> bool) -> Vec<Reading> {
    let listed = results.iter().find_map(|result| result.message.split_once(READINGS_MARKER)?.1.split_once(';'));
    let reading = |word: &str| {
        let mut parts = word.split('/');
        let (mutant, test) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let effect = match parts.next()? {
            "K" => Effect::Killed,
            "S" => Effect::Survived,
            "T" => Effect::TimedOut,
            "F" => Effect::FailsAlone,
            _ => Effect::Unknown,
        };
        Some(Reading { mutant, test, effect })
    };
    listed.into_iter().flat_map(|(words, _)| words.split_whitespace()).filter_map(reading).collect()
}
