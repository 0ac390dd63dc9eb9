//! The requirements that a specification document states.

use std::path::PathBuf;
use std::sync::Arc;

use super::TestFileEdit;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Requirement {
    /// The identifier, such as `PRICE-REQ-1.3`.
    pub id: String,
    /// The title, which is empty if the document has none.
    pub title: String,
    /// The line in the document, counted from 1.
    pub line: u32,
    /// The group that the requirement belongs to: the id without its last number, and the group's title if it has one.
    pub group: (String, String),
    /// The paragraphs of prose that are not part of a scenario.
    pub description: Vec<String>,
    pub examples: Vec<Example>,
}

/// One scenario of a requirement.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Example {
    /// The title, which is empty if the document has none.
    pub title: String,
    /// The steps of the scenario. There is at least one.
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    /// `Given`, `When`, `Then`, `And` or `But`. Empty for a table row or a line of text that continues the previous
    /// clause.
    pub keyword: &'static str,
    pub text: String,
}

/// A request to draft a test for each requirement of a document that no test mentions.
#[derive(Clone, Debug)]
pub struct SpecRequest {
    /// The absolute path of the document, after which the test file is named.
    pub path: PathBuf,
    pub text: Arc<str>,
    /// The production files that decide where the drafts go: beside the tests of one of them. Empty means all files.
    pub targets: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct Drafted {
    /// The edit that adds the drafts, or `None` if tests already mention every requirement.
    pub edit: Option<TestFileEdit>,
    /// Each requirement, and whether a test already mentioned it.
    pub requirements: Vec<(Requirement, bool)>,
}
