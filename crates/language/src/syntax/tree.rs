//! A syntax tree stored as one flat array. Lowering looks up a node's fields many times, and tree-sitter searches for
//! each lookup. Copying the tree in one cursor walk is faster, and also checks the nesting depth.

use lacuna_ir::text::Span;
use lacuna_ir::{Sym, sym};

const MAX_DEPTH: usize = 2000;

/// A grammar's node kinds and field names, by id.
pub(super) struct Names {
    kinds: Vec<(&'static str, bool)>,
    fields: Vec<&'static str>,
}

impl Names {
    pub fn of(language: &tree_sitter::Language) -> Self {
        let keep = |name: Option<&str>| sym(name.unwrap_or_default()).as_str();
        let kind = |id| (keep(language.node_kind_for_id(id)), language.node_kind_is_named(id));
        Names {
            kinds: (0..language.node_kind_count() as u16).map(kind).collect(),
            fields: (0..=language.field_count() as u16).map(|id| keep(language.field_name_for_id(id))).collect(),
        }
    }

    fn kind(&self, id: u16) -> (&'static str, bool) {
        self.kinds.get(id as usize).copied().unwrap_or(("ERROR", true))
    }
}

/// A node's span, cut off before the line end that the parser may have appended to `text`.
pub(super) fn span_of(node: tree_sitter::Node, text: &str) -> Span {
    Span::new(node.start_byte().min(text.len()), node.end_byte().min(text.len()))
}

struct Entry {
    kind: u16,
    field: u16,
    span: Span,
    /// The index after this node's last descendant.
    end: u32,
}

/// The syntax tree of one file. Comments are not nodes; their spans are listed separately.
pub struct Tree<'t> {
    entries: Vec<Entry>,
    names: &'static Names,
    text: &'t str,
    pub has_error: bool,
    pub comments: Vec<Span>,
}

impl<'t> Tree<'t> {
    pub(super) fn flatten(tree: &tree_sitter::Tree, names: &'static Names, text: &'t str) -> Result<Self, String> {
        let mut entries: Vec<Entry> = Vec::with_capacity(tree.root_node().descendant_count());
        let mut open = Vec::new();
        let mut comments = Vec::new();
        let mut cursor = tree.walk();
        'nodes: loop {
            let node = cursor.node();
            if !node.is_extra() || node.is_error() {
                let index = entries.len();
                let field = cursor.field_id().map_or(0, |id| id.get());
                let span = span_of(node, text);
                entries.push(Entry { kind: node.kind_id(), field, span, end: index as u32 + 1 });
                if cursor.goto_first_child() {
                    open.push(index);
                    if open.len() > MAX_DEPTH {
                        return Err(format!("nested deeper than {MAX_DEPTH} levels"));
                    }
                    continue;
                }
            } else {
                comments.push(span_of(node, text));
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else { break 'nodes };
                cursor.goto_parent();
                entries[parent].end = entries.len() as u32;
            }
        }
        Ok(Tree { entries, names, text, has_error: tree.root_node().has_error(), comments })
    }

    pub fn root(&self) -> Syntax<'_> {
        Syntax { tree: self, index: 0 }
    }

    /// The file's text, without masks.
    pub fn text(&self) -> &'t str {
        self.text
    }
}

/// A node of a [`Tree`].
#[derive(Clone, Copy)]
pub struct Syntax<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

impl<'t> Syntax<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.index as usize]
    }

    /// The grammar's name for the node. A keyword or punctuation is its own name, and text that did not parse is
    /// `ERROR`.
    pub fn kind(self) -> &'static str {
        self.tree.names.kind(self.entry().kind).0
    }

    pub fn is_named(self) -> bool {
        self.tree.names.kind(self.entry().kind).1
    }

    /// The name of the parent's field that holds this node, or an empty string.
    pub fn field_name(self) -> &'static str {
        self.tree.names.fields[self.entry().field as usize]
    }

    pub fn span(self) -> Span {
        self.entry().span
    }

    pub fn text(self) -> &'t str {
        self.tree.text.get(self.span().range()).unwrap_or_default()
    }

    pub fn sym(self) -> Sym {
        sym(self.text())
    }

    /// All children, with keywords and punctuation.
    pub fn tokens(self) -> impl Iterator<Item = Syntax<'t>> + Clone {
        let within = move |index: u32| (index < self.entry().end).then_some(Syntax { index, ..self });
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().end))
    }

    /// The named children.
    pub fn children(self) -> impl Iterator<Item = Syntax<'t>> + Clone {
        self.tokens().filter(|child| child.is_named())
    }

    pub fn fields(self, name: &str) -> impl Iterator<Item = Syntax<'t>> + Clone {
        self.tokens().filter(move |child| child.field_name() == name)
    }

    pub fn field(self, name: &str) -> Option<Syntax<'t>> {
        self.fields(name).next()
    }

    /// The first child of a kind, named or not.
    pub fn child(self, kind: &str) -> Option<Syntax<'t>> {
        self.tokens().find(|child| child.kind() == kind)
    }

    /// This node and all its descendants, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Syntax<'t>> {
        (self.index..self.entry().end).map(move |index| Syntax { index, ..self })
    }
}
