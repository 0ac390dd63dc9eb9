//! What a document says that a program must do.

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
