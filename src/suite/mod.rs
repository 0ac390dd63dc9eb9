//! Recognises tests, their set-up and their assertions by what they resolve to.

use crate::model::FuncId;

/// The tests of one file.
#[derive(Debug, Default)]
pub struct Suite {
    pub tests: Vec<TestCase>,
    /// Other functions that the runner calls: set-up and tear-down, parameter sources, `TestMain`, examples.
    pub fixtures: Vec<FuncId>,
    /// Functions that look reachable and reach nothing: the bodies of skipped tests and suites, and unfinished drafts.
    pub dormant: Vec<FuncId>,
}

#[derive(Debug)]
pub struct TestCase {
    pub body: FuncId,
    pub name: String,
}
