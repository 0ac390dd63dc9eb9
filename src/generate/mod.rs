//! Plans the tests that functions lack.

use crate::index::Index;
use crate::model::{FileId, Generated, GenerationRequest, Offer};
use crate::resolve::Program;
use crate::text::Span;

/// What could be generated for the function and the type at a place, innermost first. It plans nothing.
pub fn offers(_program: &Program, _index: &Index, _file: FileId, _at: Span) -> Vec<Offer> {
    Vec::new()
}

pub fn generate(_program: &Program, _index: &Index, _request: &GenerationRequest) -> Generated {
    Generated::default()
}
