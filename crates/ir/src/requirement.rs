//! What a document says that a program must do.

use std::path::PathBuf;
use std::sync::Arc;

use super::TestFileEdit;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Requirement {
    /// As in `PRICE-REQ-1.3`.
    pub id: String,
    /// Empty if the document gives none.
    pub title: String,
    /// It counts from 1.
    pub line: u32,
    /// The id without its last number, and the title that the document gives to that, if any.
    pub group: (String, String),
    /// The prose that is no clause, a paragraph each.
    pub description: Vec<String>,
    pub examples: Vec<Example>,
}

/// One scenario of a requirement.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Example {
    /// Empty if the document gives none.
    pub title: String,
    /// Never empty.
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    /// `Given`, `When`, `Then`, `And` or `But`. Empty for a line of a table or a text that belongs to the clause before.
    pub keyword: &'static str,
    pub text: String,
}

/// Asks for a draft for each requirement of a document that no test names.
#[derive(Clone, Debug)]
pub struct SpecRequest {
    /// Absolute. The test file is named after it.
    pub path: PathBuf,
    pub text: Arc<str>,
    /// The production files, beside the tests of one of which the drafts go. All of the workspace, if it is empty.
    pub targets: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct Drafted {
    /// None if tests name all the requirements.
    pub edit: Option<TestFileEdit>,
    /// Each with whether a test named it already.
    pub requirements: Vec<(Requirement, bool)>,
}
