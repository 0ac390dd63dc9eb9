//! Tree-sitter queries from `queries/`, each compiled on its first use.

use std::sync::OnceLock;

use lacuna_ir::text::Span;
use tree_sitter::{QueryCursor, StreamingIterator};

use super::tree::span_of;
use super::{Grammar, Mask, Parser};

pub struct Query {
    grammar: &'static Grammar,
    source: &'static str,
    compiled: OnceLock<Result<tree_sitter::Query, String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Capture<'q> {
    pub span: Span,
    pub name: &'q str,
}

impl Query {
    pub const fn new(grammar: &'static Grammar, source: &'static str) -> Self {
        Query { grammar, source, compiled: OnceLock::new() }
    }

    /// Parses a text, and returns each capture once, in source order.
    pub fn captures(&self, mask: Mask, text: &str) -> Result<Vec<Capture<'_>>, String> {
        let compile = || tree_sitter::Query::new(&self.grammar.language(), self.source).map_err(|e| e.to_string());
        let query = self.compiled.get_or_init(compile).as_ref()?;
        let tree = Parser::default().raw_tree(self.grammar, mask, text)?;
        let mut cursor = QueryCursor::new();
        let mut matches = cursor.matches(query, tree.root_node(), text.as_bytes());
        let mut captures = Vec::new();
        while let Some(found) = matches.next() {
            captures.extend(found.captures().iter().map(|capture| Capture {
                span: span_of(capture.node, text),
                name: query.capture_names()[capture.index as usize],
            }));
        }
        captures.sort();
        captures.dedup();
        Ok(captures)
    }
}
