//! Lowers a Kotlin syntax tree to the language-neutral IR. Each submodule adds the methods for one kind of syntax to
//! `Lowerer`.
//!
//! Only local names are bound here. The meaning of any other name depends on the implicit receivers around it, which
//! only the resolver knows.
//!
//! ```text
//! val user = find(id) ?: return
//! → (Let user (Call find $id)) (If (Equal $user Null) (Block (Return)))
//! ```

mod annotations;
mod calls;
mod classes;
mod control;
mod expressions;
mod functions;
mod header;
mod implied;
mod literals;
mod operators;
mod properties;
mod statements;
#[cfg(test)]
mod tests;
mod types;

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{Binding, Builder, DeclSpan, FileFacts, FuncId, Node, NodeId, Parent, Sym, sym};
use lacuna_language::syntax::{Syntax, Tree, parts};

struct Lowerer<'t> {
    builder: Builder,
    /// The `ERROR` nodes that have not been lowered yet, in source order.
    errors: Vec<Syntax<'t>>,
    /// The open functions, each with the label by which `return@` and `this@` name it.
    frames: Vec<(FuncId, Sym)>,
    /// The variable that `field` refers to in the accessor that is being lowered.
    backing_field: Option<Sym>,
    /// Whether a `when` lies between the current node and the nearest loop.
    is_in_when: bool,
    /// Whether the file declares or imports its own `error`, which, unlike the standard one, may not throw.
    has_own_error: bool,
}

pub fn lower(tree: &Tree) -> FileFacts {
    let root = tree.root();
    let errors = tree.has_error.then(|| root.descendants().filter(|node| node.kind() == "ERROR").collect());
    let mut lowerer = Lowerer {
        builder: Builder::new(false, root.span()),
        errors: errors.unwrap_or_default(),
        frames: Vec::new(),
        backing_field: None,
        is_in_when: false,
        has_own_error: [" error(", ".error\n", ".error\r"].iter().any(|end| declares(tree.text(), end)),
    };
    header::read(root, lowerer.builder.code());
    let mut statements = lowerer.top_level(&items(root));
    statements.extend(lowerer.unparsed_within(root.span()));
    let mut facts = lowerer.builder.finish(statements);
    facts.code.generated = crate::java::is_generated(tree, &facts.code);
    facts
}

/// Whether a file's text has `wanted`, such as ` error(`, directly after `fun` or in an import line.
fn declares(text: &str, wanted: &str) -> bool {
    text.match_indices(wanted).any(|(at, _)| {
        let line = text[..at].rsplit('\n').next().unwrap_or_default();
        line.ends_with("fun") || line.starts_with("import ")
    })
}

/// The children of a file or of a class's body, with each error replaced by the whole declarations inside it.
fn items(holder: Syntax<'_>) -> Vec<Syntax<'_>> {
    let is_whole = |kind| matches!(kind, "class_declaration" | "object_declaration" | "function_declaration");
    let mut found = Vec::new();
    for child in holder.children() {
        match child.kind() {
            "ERROR" | "statements" => found.extend(items(child)),
            "package_header" | "import_list" | "file_annotation" | "shebang_line" => {}
            kind if holder.kind() != "ERROR" || is_whole(kind) => found.push(child),
            _ => {}
        }
    }
    found
}

/// The first named child after a token such as `=`.
fn after<'t>(holder: Syntax<'t>, token: &str) -> Option<Syntax<'t>> {
    holder.tokens().skip_while(|child| child.kind() != token).find(|child| child.is_named() && child.kind() != "ERROR")
}

/// An identifier's name without backticks.
fn identifier(syntax: Syntax) -> Sym {
    sym(syntax.text().trim_matches('`'))
}

/// The name and span of a declaration. The name is empty for `_`.
fn declared(declaration: Syntax) -> (Sym, DeclSpan) {
    let name = declaration.children().find(|child| matches!(child.kind(), "simple_identifier" | "type_identifier"));
    let first = declaration.tokens().find(|token| token.kind() != "modifiers");
    let span = DeclSpan { name: name.or(first).unwrap_or(declaration).span(), whole: declaration.span() };
    (name.filter(|name| name.text() != "_").map(identifier).unwrap_or_default(), span)
}

impl<'t> Lowerer<'t> {
    fn add(&mut self, node: Node, syntax: Syntax) -> NodeId {
        self.builder.add(node, syntax.span())
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.builder.open_scope();
        let result = lower(self);
        self.builder.close_scope();
        result
    }

    /// Makes a declaration known by its name: to the package at the top level, and in its scope inside a function.
    fn publish(&mut self, parent: Parent, name: Sym, binding: Binding) {
        match parent {
            Parent::TOP_LEVEL if self.builder.depth() <= 1 => self.builder.code().globals.push((name, binding)),
            Parent::Function(_) => self.builder.bind_outside(1, name, binding),
            Parent::Type(_) => {}
        }
    }

    /// Lowers the remaining errors in `span` to one `Unparsed` node, so that no name in them is overlooked.
    fn unparsed_within(&mut self, span: Span) -> Option<NodeId> {
        let errors = self.errors.extract_if(.., |error| span.contains(error.span())).collect_vec();
        let whole = errors.iter().map(|error| error.span()).reduce(Span::cover)?;
        let leaves = errors.iter().flat_map(|error| error.descendants()).filter(|node| node.tokens().next().is_none());
        let words = leaves.flat_map(|leaf| leaf.text().split(|it: char| !it.is_alphanumeric() && it != '_'));
        let names = words.filter(|word| !word.is_empty()).map(sym).unique().collect();
        Some(self.builder.add(Node::Unparsed(names), whole))
    }

    /// Adds a placeholder node for a part that is missing after `span`.
    fn missing(&mut self, span: Span) -> NodeId {
        self.builder.add(Node::Unparsed(Box::default()), Span { start: span.end, ..span })
    }
}
