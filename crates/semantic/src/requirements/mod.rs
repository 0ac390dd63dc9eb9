//! Reads the requirements of a Markdown document, and finds the tests that name them.
//!
//! [`lines`] flattens the Markdown, [`reader`] finds ids and [`clauses`] in those lines, and [`naming`] looks for the ids
//! in tests.

mod clauses;
mod ids;
mod lines;
mod naming;
mod reader;

pub use naming::tests_naming;
pub use reader::parse;
