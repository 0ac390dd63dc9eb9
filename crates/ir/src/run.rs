//! Tests as their runners identify them, and their results.

use std::path::PathBuf;

use super::MutationKind;
use crate::text::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TestId {
    pub path: PathBuf,
    /// The name to show to a user, including the enclosing classes and suites.
    pub name: String,
    pub name_span: Span,
    /// The span of the whole test, including its annotations.
    pub extent: Span,
    /// The package of the test's file, if the language has packages.
    pub package: Option<String>,
    /// The enclosing classes, outermost first. Empty if the test runs only in subclasses that inherit it.
    pub classes: Vec<String>,
    /// The name of the outermost named function that is or contains the test. `None` if there is no such function, or
    /// if it is a method that is declared outside its type, as in Go.
    pub function: Option<String>,
    /// The titles of the enclosing suites, outermost first, followed by the test's own title. If a suite's title is not
    /// written in the source, that suite and those around it are left out.
    pub titles: Vec<String>,
}

impl TestId {
    /// The tests of one file that are not subtests of another, in source order.
    pub fn outermost(mut tests: Vec<TestId>) -> Vec<TestId> {
        tests.sort_by_key(|test| (test.extent.start, std::cmp::Reverse(test.extent.end)));
        tests.dedup_by(|inner, outer| outer.extent.contains(inner.extent));
        tests
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TestResult {
    /// The test's class, package or file. Empty if the runner does not report it.
    pub unit: String,
    pub name: String,
    pub verdict: Verdict,
    pub seconds: f64,
    /// The output of a failed test.
    pub message: String,
    /// The runner retried the test after a failure.
    pub was_retried: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Skipped,
    Passed,
    /// The test timed out, or its process ended while it ran.
    Unfinished,
    Failed,
}

impl TestResult {
    pub fn title(&self) -> String {
        format!("{} › {}", self.unit, self.name).trim_start_matches(" › ").into()
    }

    pub fn is_red(&self) -> bool {
        self.verdict > Verdict::Passed
    }
}

/// A mutant as a text edit: a deliberately wrong version of one piece of production code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MutantEdit {
    pub path: PathBuf,
    pub span: Span,
    pub replacement: String,
    pub kind: MutationKind,
}
