//! The findings. Each rule is written once, for all languages, in a file of its own.

use crate::index::Index;
use crate::model::{FileId, Finding};
use crate::resolve::Program;

/// Unsorted.
pub fn check(_program: &Program, _index: &Index, _file: FileId) -> Vec<Finding> {
    Vec::new()
}
