//! Lowers a Java syntax tree to the language-neutral IR. Each submodule adds the methods for one kind of syntax to
//! `Lowerer`.
//!
//! ```text
//! int half(int n) { if (n < 0) throw new Bad(); return n / 2; }
//! → (If (Less $n 0) (Throw (New (Type Bad)))) (Return (Divide $n 2))
//! ```

mod annotations;
mod declarations;
mod expressions;
mod functions;
mod header;
mod literals;
mod lombok;
mod patterns;
mod records;
mod recovery;
mod statements;
mod switches;
#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeMap;

pub use header::is_generated;
use lacuna_ir::text::Span;
use lacuna_ir::{Builder, DeclSpan, FileFacts, Node, NodeId, Sym, VarId};
use lacuna_language::syntax::{Syntax, Tree};
pub use literals::unescape;
use rustc_hash::FxHashMap;

struct Lowerer<'t> {
    builder: Builder,
    /// The `ERROR` nodes that have not been lowered yet.
    errors: BTreeMap<Span, Syntax<'t>>,
    /// The variables that each `Is` node declares when it matches.
    pattern_vars: FxHashMap<NodeId, Vec<VarId>>,
    /// For each open local or anonymous class: the id of the first variable declared in it, and the names of its
    /// fields. Those fields shadow the locals with a smaller id, which were declared outside the class.
    local_classes: Vec<(VarId, Vec<Sym>)>,
    /// The span of the record component that each implied field comes from.
    component_spans: FxHashMap<VarId, DeclSpan>,
}

pub fn lower(tree: &Tree) -> FileFacts {
    let root = tree.root();
    let mut lowerer = Lowerer {
        builder: Builder::new(false, root.span()),
        errors: if tree.has_error { recovery::errors(root) } else { BTreeMap::new() },
        pattern_vars: FxHashMap::default(),
        local_classes: Vec::new(),
        component_spans: FxHashMap::default(),
    };
    let statements = lowerer.file(root);
    let mut facts = lowerer.builder.finish(statements);
    facts.code.generated = is_generated(tree, &facts.code);
    facts
}

impl<'t> Lowerer<'t> {
    fn file(&mut self, root: Syntax<'t>) -> Vec<NodeId> {
        let mut loose_members = Vec::new();
        for item in recovery::items(root) {
            match item.kind() {
                "package_declaration" => self.builder.code().package = header::package(item),
                "import_declaration" => self.builder.code().imports.extend(header::imports(item)),
                "module_declaration" => {}
                kind if declarations::type_kind(kind).is_some() => {
                    self.type_declaration(item);
                }
                _ => loose_members.push(item),
            }
        }
        self.implicit_class(&loose_members);
        let mut statements = Vec::new();
        self.unparsed_within(root.span(), &mut statements);
        statements
    }

    fn add(&mut self, node: Node, syntax: Syntax) -> NodeId {
        self.builder.add(node, syntax.span())
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.builder.open_scope();
        let result = lower(self);
        self.builder.close_scope();
        result
    }
}

/// The name that a declaration introduces, which is empty for `_`.
fn declared_name(name: Option<Syntax>) -> Sym {
    name.filter(|name| name.text() != "_").map(Syntax::sym).unwrap_or_default()
}

fn decl_span(name: Option<Syntax>, whole: Syntax) -> DeclSpan {
    DeclSpan { name: name.or_else(|| whole.tokens().next()).unwrap_or(whole).span(), whole: whole.span() }
}
