//! Recognises tests, their set-up and their assertions by what they resolve to.

use crate::model::{FileId, FuncId};
use crate::resolve::Resolver;

/// The tests of one file.
#[derive(Debug, Default)]
pub struct Suite {
    pub tests: Vec<TestCase>,
    /// Other functions that the runner calls: set-up and tear-down, parameter sources, `TestMain`, examples.
    pub fixtures: Vec<FuncId>,
    /// Functions that look reachable and reach nothing: the bodies of skipped tests and suites, and the drafts.
    pub dormant: Vec<FuncId>,
    /// The bodies of generated tests whose expected value is still to be filled in.
    pub drafts: Vec<FuncId>,
}

#[derive(Debug)]
pub struct TestCase {
    pub body: FuncId,
    pub name: String,
}

pub fn discover(_resolver: &Resolver, _file: FileId) -> Suite {
    Suite::default()
}
