//! Parses source text with tree-sitter, within limits on time and depth. Only the language crates read syntax trees;
//! all other code works on the lowered IR.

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

/// A node's named children, without `ERROR` nodes.
pub fn parts<'t>(syntax: Syntax<'t>) -> impl Iterator<Item = Syntax<'t>> + Clone {
    syntax.children().filter(|child| child.kind() != "ERROR")
}

/// The first of a node's [`parts`].
pub fn first_part(syntax: Syntax) -> Option<Syntax> {
    parts(syntax).next()
}
