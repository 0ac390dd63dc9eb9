//! Recovers from syntax errors. The identifiers in unparsed text are kept, so that nothing that the text may call is
//! reported as untested.

use itertools::Itertools;

use super::{BTreeMap, Lowerer, Node, NodeId, Syntax, Tree, sym};

pub fn errors<'t>(tree: &'t Tree<'t>) -> BTreeMap<u32, Syntax<'t>> {
    let all = tree.root().descendants().take_while(|_| tree.has_error).filter(|syntax| syntax.kind() == "ERROR");
    all.map(|error| (error.span().start, error)).unique_by(|entry| entry.0).collect()
}

impl<'t> Lowerer<'t> {
    pub(super) fn unparsed(&mut self, syntax: Syntax<'t>) -> NodeId {
        let span = syntax.span();
        self.errors.extract_if(span.start..=span.end, |_, error| span.contains(error.span())).for_each(drop);
        let words = syntax.text().split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let names = words.filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()));
        self.add(Node::Unparsed(names.map(sym).unique().collect()), syntax)
    }

    /// Lowers an `ERROR` node among statements. The complete definitions and imports inside it are still declared.
    pub(super) fn recover(&mut self, error: Syntax<'t>, out: &mut Vec<NodeId>) {
        out.push(self.unparsed(error));
        for child in error.children().filter(|it| it.kind().ends_with("_definition") || it.kind().starts_with("import"))
        {
            self.statement(child, error, out);
        }
    }

    /// Adds nodes for the errors in `syntax` that its lowering skipped.
    pub(super) fn leftover_errors(&mut self, syntax: Syntax<'t>, out: &mut Vec<NodeId>) {
        while let Some((_, &error)) = self.errors.range(syntax.span().start..syntax.span().end).next() {
            self.errors.remove(&error.span().start);
            out.push(self.unparsed(error));
        }
    }
}
