//! Parsing within limits. Only `lang` looks at the trees.

mod parser;
mod query;
mod tokens;
mod tree;

pub use parser::{Grammar, Mask, MaskStage, Parser};
pub use query::{Capture, Query};
pub use tokens::{Token, Tokens, quoted_length, tokens};
pub use tree::{Syntax, Tree};
