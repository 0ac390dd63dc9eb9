//! Lowers a Go syntax tree to the language-neutral IR, in one pass. Each submodule adds the methods for one kind of
//! syntax to `Lowerer`.
//!
//! ```text
//! if err := save(x); err != nil { panic(err) }
//! → (Block (Let err (Call save $x)) (If (NotEqual $err Null) (Block (Throw $err))))
//! ```

mod ambiguous;
mod comments;
mod control;
mod declarations;
mod errors;
mod expressions;
mod functions;
mod literals;
mod statements;
#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeMap;

use lacuna_ir::text::Span;
use lacuna_ir::{Builder, DeclSpan, FileFacts, Node, NodeId, Nodes, Spans, VarId, Visibility, sym};
use lacuna_language::syntax::{Syntax, Tree};
use rustc_hash::FxHashSet;

pub fn lower(tree: &Tree) -> FileFacts {
    let text = tree.text();
    let mut lowering = Lowerer {
        builder: Builder::new(false, Span::new(0, text.len())),
        text,
        linked_names: comments::linked_names(text),
        errors: errors::find(tree),
        tags: Vec::new(),
        iota: None,
        break_leaves_select: false,
    };
    comments::read_header(text, lowering.builder.code());
    let mut statements = Vec::new();
    lowering.statement(tree.root(), &mut statements);
    let mut facts = lowering.builder.finish(statements);
    if tree.root().span().end as usize > text.len() {
        keep_within(&mut facts.spans, text.len() as u32);
    }
    facts
}

/// Clamps all spans to the text's length. An unclosed construct can include the line end that the parser appends.
fn keep_within(Spans { nodes, functions, types, vars, .. }: &mut Spans, length: u32) {
    let declarations = [functions, types, vars].into_iter().flatten();
    for span in declarations.flat_map(|DeclSpan { name, whole }| [name, whole]).chain(nodes) {
        *span = Span { start: span.start.min(length), end: span.end.min(length) };
    }
}

struct Lowerer<'t> {
    builder: Builder,
    text: &'t str,
    /// The functions that directives such as `//export` make callable from outside Go.
    linked_names: FxHashSet<&'t str>,
    /// The `ERROR` nodes that have yet to be lowered.
    errors: BTreeMap<Span, Syntax<'t>>,
    /// The tagged fields of the structs that are being lowered, each with its tag.
    tags: Vec<(VarId, Syntax<'t>)>,
    /// While a constant's value is lowered: the constant's position in its group, and the span of its name.
    iota: Option<(i64, Span)>,
    break_leaves_select: bool,
}

impl<'t> Lowerer<'t> {
    fn add(&mut self, node: Node, syntax: Syntax) -> NodeId {
        self.builder.add(node, syntax.span())
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.builder.open_scope();
        let lowered = lower(self);
        self.builder.close_scope();
        lowered
    }

    /// The visibility of a name that is declared in the innermost scope.
    fn visibility(&self, name: &str) -> Visibility {
        if self.builder.depth() == 0 { visibility_by_case(name) } else { Visibility::Private }
    }

    fn annotation(&mut self, name: &str, args: Nodes, span: Span) -> NodeId {
        let target = self.builder.add(Node::Name { name: sym(name), binding: None }, span);
        self.builder.add(Node::Annotation { target, args }, span)
    }
}

fn visibility_by_case(name: &str) -> Visibility {
    if name.starts_with(char::is_uppercase) { Visibility::Public } else { Visibility::Package }
}

/// The named children, without `ERROR` nodes.
fn parsed_children<'t>(syntax: Syntax<'t>) -> impl Iterator<Item = Syntax<'t>> + Clone {
    syntax.children().filter(|child| child.kind() != "ERROR")
}

/// The items of the list in a field, or none if the field is absent.
fn listed<'t>(syntax: Syntax<'t>, field: &str) -> Vec<Syntax<'t>> {
    syntax.field(field).into_iter().flat_map(parsed_children).collect()
}

/// The names that a declaration introduces, without the commas that the grammar puts in the same field.
fn names<'t>(declaration: Syntax<'t>) -> impl Iterator<Item = Syntax<'t>> + Clone {
    parsed_children(declaration).filter(|child| child.field_name() == "name")
}

fn is_blank(name: Syntax) -> bool {
    matches!(name.text(), "_" | "")
}

fn without_parentheses(mut syntax: Syntax) -> Syntax {
    while matches!(syntax.kind(), "parenthesized_expression" | "parenthesized_type" | "literal_element" | "type_elem") {
        let mut inner = parsed_children(syntax);
        let (Some(only), None) = (inner.next(), inner.next()) else { break };
        syntax = only;
    }
    syntax
}
