//! Recovers from syntax errors. Every `ERROR` node becomes an `Unparsed` node, so that no name in it is overlooked.

use std::collections::BTreeMap;

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{Node, NodeId, sym};
use lacuna_language::syntax::Syntax;

use super::Lowerer;

pub fn errors(root: Syntax<'_>) -> BTreeMap<Span, Syntax<'_>> {
    root.descendants().filter(|node| node.kind() == "ERROR").map(|error| (error.span(), error)).collect()
}

/// The children of a file or of a type's body, with each error replaced by the whole declarations inside it.
pub fn items(holder: Syntax<'_>) -> Vec<Syntax<'_>> {
    let is_whole = |kind: &str| kind.ends_with("_declaration") && kind != "local_variable_declaration";
    let mut found = Vec::new();
    for child in holder.children() {
        match child.kind() {
            "ERROR" | "enum_body_declarations" => found.extend(items(child)),
            kind if holder.kind() != "ERROR" || is_whole(kind) => found.push(child),
            _ => {}
        }
    }
    found
}

impl<'t> Lowerer<'t> {
    pub(super) fn unparsed(&mut self, error: Syntax<'t>) -> NodeId {
        while self.take_error(error.span()).is_some() {}
        let leaves = error.descendants().filter(|node| node.is_named() && node.tokens().next().is_none());
        let is_word_part = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
        let names = leaves
            .filter(|leaf| matches!(leaf.kind(), "identifier" | "type_identifier" | "ERROR"))
            .flat_map(|leaf| leaf.text().split(|character| !is_word_part(character)))
            .filter(|word| !word.is_empty());
        self.add(Node::Unparsed(names.map(sym).unique().collect()), error)
    }

    /// Adds a placeholder node for a part that is missing from `holder`.
    pub(super) fn missing(&mut self, holder: Syntax) -> NodeId {
        let end = holder.span().end;
        self.builder.add(Node::Unparsed(Box::default()), Span { start: end, end })
    }

    /// Lowers the errors in `span` that have not been lowered as an expression or a statement, and appends them to
    /// `statements`.
    pub(super) fn unparsed_within(&mut self, span: Span, statements: &mut Vec<NodeId>) {
        while let Some(error) = self.take_error(span) {
            statements.push(self.unparsed(error));
        }
    }

    /// Removes and returns the first error within a span. Of errors with the same start, the outermost is taken.
    fn take_error(&mut self, within: Span) -> Option<Syntax<'t>> {
        let starts = Span { start: within.start, end: 0 }..=Span { start: within.end, end: within.end };
        let mut inside = self.errors.range(starts).map(|(&span, _)| span).filter(|&span| within.contains(span));
        let first = inside.next()?;
        let outermost = inside.take_while(|span| span.start == first.start).last().unwrap_or(first);
        self.errors.remove(&outermost)
    }
}
