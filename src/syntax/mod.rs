//! Parsing within limits. Only `lang` looks at the trees.

mod parser;
mod tree;

pub use parser::{Grammar, Mask, MaskStage, Parser};
pub use tree::{Syntax, Tree};
