//! Tests as their runners know them, and how they fared.

use std::path::PathBuf;

use super::MutationKind;
use crate::text::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TestId {
    pub path: PathBuf,
    /// With the classes and suites around it, for people.
    pub name: String,
    pub name_span: Span,
    /// All of it, with its annotations.
    pub extent: Span,
    /// The package of its file, if the language has those.
    pub package: Option<String>,
    /// The classes around it, outermost first. Empty if it runs as part of others that inherit it.
    pub classes: Vec<String>,
    /// The outermost named function around it, or its own, unless that is a method written apart from its type.
    pub function: Option<String>,
    /// The titles of the suites around it as far out as they are written as texts, and its own.
    pub titles: Vec<String>,
}

impl TestId {
    /// Those of one file's tests that are no subtest of another. They are in source order.
    pub fn outermost(mut tests: Vec<TestId>) -> Vec<TestId> {
        tests.sort_by_key(|test| (test.extent.start, std::cmp::Reverse(test.extent.end)));
        tests.dedup_by(|inner, outer| outer.extent.contains(inner.extent));
        tests
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TestResult {
    /// Its class, package or file. Empty if the runner does not say.
    pub unit: String,
    pub name: String,
    pub verdict: Verdict,
    pub seconds: f64,
    /// What it printed when it failed.
    pub message: String,
    /// The runner tried it again after a failure.
    pub was_retried: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Skipped,
    Passed,
    /// It ran out of time, or its process ended under it.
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

/// A wrong version of one piece of production code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MutantEdit {
    pub path: PathBuf,
    pub span: Span,
    pub replacement: String,
    pub kind: MutationKind,
}
