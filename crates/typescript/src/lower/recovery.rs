//! Recovers from syntax errors. The identifiers in unparsed text are kept, so that nothing that the text may call is
//! reported as untested.

use super::{BTreeMap, Lowerer, Node, NodeId, Syntax, Tree, TypeId, sym};

pub fn errors<'t>(tree: &'t Tree<'t>) -> BTreeMap<u32, Syntax<'t>> {
    let mut errors = BTreeMap::new();
    if tree.has_error {
        for error in tree.root().descendants().filter(|syntax| syntax.kind() == "ERROR") {
            errors.entry(error.span().start).or_insert(error);
        }
    }
    errors
}

impl<'t> Lowerer<'t> {
    pub(super) fn unparsed(&mut self, syntax: Syntax<'t>) -> NodeId {
        let span = syntax.span();
        self.errors.extract_if(span.start..=span.end, |_, error| span.contains(error.span())).for_each(drop);
        // Recovery may skip text without making tokens of it, so the words are taken from the text.
        let words = syntax.text().split(|c: char| !(c.is_alphanumeric() || matches!(c, '_' | '$' | '#')));
        let names = words.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit())).map(sym);
        self.add(Node::Unparsed(itertools::Itertools::unique(names).collect()), syntax)
    }

    /// Lowers an `ERROR` node among statements. The complete declarations inside it are still declared.
    pub(super) fn recover(&mut self, error: Syntax<'t>, out: &mut Vec<NodeId>) {
        out.push(self.unparsed(error));
        let is_declaration = |child: &Syntax| {
            child.kind().ends_with("_declaration") || matches!(child.kind(), "import_statement" | "export_statement")
        };
        self.statements(error.children().filter(is_declaration), out);
    }

    /// Adds nodes for the errors in `syntax` that its lowering skipped.
    pub(super) fn leftover_errors(&mut self, syntax: Syntax<'t>, out: &mut Vec<NodeId>) {
        let span = syntax.span();
        while let Some((&start, &error)) = self.errors.range(span.start..span.end).next() {
            self.errors.remove(&start);
            out.push(self.unparsed(error));
        }
    }

    /// Adds nodes for the skipped errors in a type's body to that type's static initialiser.
    pub(super) fn leftover_member_errors(&mut self, ty: TypeId, body: Syntax<'t>) {
        let mut errors = Vec::new();
        self.leftover_errors(body, &mut errors);
        errors.into_iter().for_each(|error| self.add_to_static_initializer(ty, error));
    }
}
