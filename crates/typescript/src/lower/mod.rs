//! Lowers TypeScript, TSX and JavaScript to the language-neutral IR, in one pass. Each submodule adds the methods for
//! one kind of syntax to `Lowerer`.
//!
//! ```text
//! async function f(id: string) { const user = await load(id)!; return user.name }
//! → (Let user (Await (Call load $id))) (Return (Member name $user))
//! ```

mod calls;
mod classes;
mod declarations;
mod expressions;
mod functions;
mod jsx;
mod literals;
mod modules;
mod patterns;
mod recovery;
mod statements;
#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeMap;

use lacuna_ir::text::Span;
use lacuna_ir::{
    BinaryOp, Binding, Builder, DeclSpan, Export, FileFacts, FileIr, FuncId, Function, FunctionKind, Import,
    ImportKind, Jump, Literal, Modifiers, Node, NodeId, Nodes, Origin, Parent, Shape, Step, Sym, TypeDecl, TypeId,
    TypeKind, TypeParam, TypeRef, UnaryOp, Var, VarId, Visibility, sym,
};
use lacuna_language::syntax::{Syntax, Tree, first_part, parts};

pub fn lower(tree: &Tree) -> FileFacts {
    let root = tree.root();
    let mut lowerer = Lowerer {
        builder: Builder::new(true, root.span()),
        var_depth: 0,
        namespace: None,
        bound: Vec::new(),
        ambient: Vec::new(),
        errors: recovery::errors(tree),
    };
    let mut statements = Vec::new();
    if root.kind() == "ERROR" {
        lowerer.recover(root, &mut statements);
    } else {
        lowerer.statements(root.children(), &mut statements);
    }
    lowerer.publish_exports();
    let mut facts = lowerer.builder.finish(statements);
    facts.code.generated = has_generated_header(tree) || is_minified(tree.text(), &facts.code);
    facts
}

struct Lowerer<'t> {
    builder: Builder,
    /// The depth of the scope in which `var` binds.
    var_depth: usize,
    /// The innermost namespace, and the depth of the scope of its members.
    namespace: Option<(TypeId, usize)>,
    /// Every declaration bound so far, with the depth of its scope. `export` finds the names that it covers here.
    bound: Vec<(usize, Sym, Binding)>,
    /// What the file declares with `declare`, at its top level.
    ambient: Vec<Binding>,
    /// The `ERROR` nodes that have not been lowered yet, by their start.
    errors: BTreeMap<u32, Syntax<'t>>,
}

/// A name, and where it is written.
#[derive(Clone, Copy)]
struct Label {
    name: Sym,
    span: Span,
}

impl Label {
    fn of(identifier: Syntax) -> Self {
        Label { name: identifier.sym(), span: identifier.span() }
    }

    /// A label for a declaration that has no written name. The label points at the declaration's first token.
    fn implied(name: &str, declaration: Syntax) -> Self {
        let first = declaration.descendants().find(|part| part.tokens().next().is_none());
        Label { name: sym(name), span: first.unwrap_or(declaration).span() }
    }

    fn declares(self, whole: Syntax) -> DeclSpan {
        DeclSpan { name: self.span, whole: self.span.cover(whole.span()) }
    }
}

impl<'t> Lowerer<'t> {
    fn add(&mut self, node: Node, syntax: Syntax) -> NodeId {
        self.builder.add(node, syntax.span())
    }

    fn text(&mut self, text: &str, span: Span) -> NodeId {
        self.builder.add(Node::Literal(Literal::Text(text.into())), span)
    }

    /// Binds a declaration in the open scope at `depth`.
    fn bind(&mut self, depth: usize, name: Sym, binding: Binding) {
        if !name.is_empty() {
            self.builder.bind_outside(self.builder.depth().saturating_sub(depth), name, binding);
            self.bound.push((depth, name, binding));
        }
    }

    /// Runs `lower` with the innermost scope as the one in which `var` declarations bind, as in the body of a function
    /// or a namespace.
    fn with_own_vars<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.var_depth, self.builder.depth());
        let lowered = lower(self);
        self.var_depth = outer;
        lowered
    }

    fn in_scope<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.builder.open_scope();
        let lowered = lower(self);
        self.builder.close_scope();
        lowered
    }

    /// Adds a statement that was lowered directly in a type to that type's static initialiser.
    fn add_to_static_initializer(&mut self, ty: TypeId, statement: NodeId) {
        self.builder.open_initializer(ty, true);
        self.builder.close_initializer(statement);
    }

    /// Runs `lower` on an expression that may stand directly in a type. There it is lowered inside the static
    /// initialiser, so that the functions in it do not become members of the type.
    fn outside_members<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let Parent::Type(ty) = self.builder.parent() else { return lower(self) };
        self.builder.open_initializer(ty, true);
        let lowered = lower(self);
        self.builder.close();
        lowered
    }
}

fn has_generated_header(tree: &Tree) -> bool {
    const MARKS: [&str; 8] = [
        "@generated",
        "code generated by",
        "do not edit",
        "file is auto-generated",
        "file was auto-generated",
        "autogenerated",
        "auto generated by",
        "automatically generated",
    ];
    let first = tree.root().children().find(|child| child.kind() != "hash_bang_line");
    let end = first.map_or(0, |first| first.span().range().start);
    let header = tree.text().get(..end).unwrap_or_default();
    // A `/**` comment directly above code documents that code. A word such as "generated" in it therefore does not mark
    // the file as generated.
    let documented = header.rfind("/**").filter(|&start| {
        let gap = header[start..].split_once("*/").map_or("", |(_, gap)| gap);
        gap.matches('\n').count() < 2 && first.is_some_and(|first| first.kind() != "import_statement")
    });
    let prose = header[..documented.unwrap_or(end)].to_ascii_lowercase();
    header.contains("@generated") || MARKS.iter().any(|mark| prose.contains(mark))
}

/// Whether a file is minified: its lines are long and dense with code, unlike a line with one long string.
fn is_minified(text: &str, code: &FileIr) -> bool {
    text.len() > 2000 && text.len() / text.lines().count().max(1) > 400 && code.nodes().len() > text.len() / 30
}
