//! Recovers from syntax errors. An `ERROR` node can appear among the children of any node, so errors are collected up
//! front and lowered with the statement that contains them.

use std::collections::BTreeMap;

use lacuna_ir::text::Span;
use lacuna_ir::{Node, NodeId, Sym};
use lacuna_language::syntax::{Syntax, Tree};

use super::Lowerer;

pub fn find<'t>(tree: &'t Tree) -> BTreeMap<Span, Syntax<'t>> {
    if !tree.has_error {
        return BTreeMap::new();
    }
    tree.root().descendants().filter(|syntax| syntax.kind() == "ERROR").map(|error| (error.span(), error)).collect()
}

impl<'t> Lowerer<'t> {
    /// Lowers the errors within a statement that no nested statement has lowered yet.
    pub(super) fn errors_within(&mut self, statement: Syntax<'t>, out: &mut Vec<NodeId>) {
        let Span { start, end } = statement.span();
        while let Some((_, &error)) = self.errors.range(Span { start, end: start }..Span { start: end, end }).next() {
            self.error(error, out);
        }
    }

    pub(super) fn error(&mut self, error: Syntax<'t>, out: &mut Vec<NodeId>) {
        let mut identifiers = Vec::new();
        self.recover_declarations(error, &mut identifiers, out);
        out.push(self.add(Node::Unparsed(identifiers.into()), error));
    }

    fn recover_declarations(&mut self, syntax: Syntax<'t>, identifiers: &mut Vec<Sym>, out: &mut Vec<NodeId>) {
        // An indented declaration is more likely a local of a function that failed to parse.
        let starts_line = || self.text.get(..syntax.span().start as usize).is_some_and(|text| text.ends_with('\n'));
        let is_declaration = match syntax.kind() {
            "package_clause" | "import_declaration" | "function_declaration" | "method_declaration" => true,
            "type_declaration" | "var_declaration" | "const_declaration" => starts_line(),
            _ => false,
        };
        if is_declaration {
            return self.statement(syntax, out);
        }
        match syntax.kind() {
            "ERROR" => _ = self.errors.remove(&syntax.span()),
            kind if kind.ends_with("identifier") || kind == "label_name" => identifiers.push(syntax.sym()),
            _ => {}
        }
        syntax.children().for_each(|child| self.recover_declarations(child, identifiers, out));
    }

    /// Adds a placeholder node for a part that is missing from the syntax tree.
    pub(super) fn missing(&mut self, parent: Syntax) -> NodeId {
        self.add(Node::Unparsed(Box::default()), parent)
    }
}
