//! Parsing within limits. Syntax trees are only read by the language crates.

mod comments;
mod parser;
mod query;
mod tokens;
mod tree;

pub use comments::{BlockComment, CommentSyntax};
pub use parser::{Grammar, Mask, MaskStage, Parser};
pub use query::{Capture, Query};
pub use tokens::{Token, Tokens, quoted_length, tokens};
pub use tree::{Syntax, Tree};
