//! Parsing within limits. Only `lang` looks at the trees.

mod parser;
mod query;
mod tree;

pub use parser::{Grammar, Mask, MaskStage, Parser};
pub use query::{Capture, Query};
pub use tree::{Syntax, Tree};
