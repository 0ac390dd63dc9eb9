//! Lowers Python to the language-neutral IR, in one pass. Each submodule adds the methods for one kind of syntax to
//! `Lowerer`.
//!
//! ```text
//! def total(self, lines): return sum(line.price for line in lines)
//! → (Return (Call sum (Call (Member [map] $lines) (Function (Return (Member price $line))))))
//! ```

mod calls;
mod classes;
mod comprehensions;
mod data_classes;
mod expressions;
mod functions;
mod imports;
mod literals;
mod patterns;
mod recovery;
mod statements;
#[cfg(test)]
mod tests;
mod types;
mod variables;

use std::collections::BTreeMap;

pub use comprehensions::{FILTER, FLAT_MAP, MAP};
use lacuna_ir::text::Span;
use lacuna_ir::{
    BinaryOp, Binding, Builder, DeclSpan, FileFacts, FuncId, Function, FunctionKind, Jump, Literal, Mark, Modifiers,
    Node, NodeId, Nodes, Origin, Parent, Shape, Step, Sym, TypeDecl, TypeId, TypeKind, TypeRef, UnaryOp, Var, VarId,
    Visibility, sym,
};
use lacuna_language::syntax::{Syntax, Tree, first_part, parts};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn lower(tree: &Tree) -> FileFacts {
    let root = tree.root();
    let mut lowerer = Lowerer {
        builder: Builder::new(true, root.span()),
        scopes: vec![Scope::new(Parent::TOP_LEVEL, 0)],
        imported: FxHashSet::default(),
        is_type_checking: false,
        classes: Vec::new(),
        data_fields: FxHashMap::default(),
        caught: Vec::new(),
        errors: recovery::errors(tree),
    };
    lowerer.add_implied_imports();
    let mut statements = Vec::new();
    if root.kind() == "ERROR" {
        lowerer.recover(root, &mut statements);
    } else {
        lowerer.statements(root, &mut statements);
    }
    lowerer.publish_exports();
    let mut facts = lowerer.builder.finish(statements);
    facts.code.generated = has_generated_header(tree);
    facts
}

struct Lowerer<'t> {
    builder: Builder,
    /// The open module, classes and functions, innermost last.
    scopes: Vec<Scope>,
    /// The names that imports bind. `import a.b` binds both `a` and `a.b`.
    imported: FxHashSet<Sym>,
    /// The code is under `if TYPE_CHECKING`.
    is_type_checking: bool,
    /// The open classes, innermost last.
    classes: Vec<classes::OpenClass<'t>>,
    /// The fields of the file's data classes, which their subclasses inherit.
    data_fields: FxHashMap<Sym, data_classes::DataClass<'t>>,
    /// The variables of the open `except` clauses, innermost last. A bare `raise` throws the last one.
    caught: Vec<VarId>,
    /// The `ERROR` nodes that have not been lowered yet, by their start.
    errors: BTreeMap<u32, Syntax<'t>>,
}

/// A module, class or function. An assignment anywhere in it declares a name for all of it.
struct Scope {
    owner: Parent,
    /// The depth of the builder's scope in which its names are bound.
    depth: usize,
    names: FxHashMap<Sym, Binding>,
    /// The names of `global` and `nonlocal` statements.
    outer_names: FxHashSet<Sym>,
    /// The first parameter of a method, such as `self`.
    receiver: Option<Sym>,
    /// The last function of each name, with the start of the block that it stands in.
    definitions: FxHashMap<Sym, (FuncId, u32)>,
}

impl Scope {
    fn new(owner: Parent, depth: usize) -> Self {
        Scope {
            owner,
            depth,
            names: FxHashMap::default(),
            outer_names: FxHashSet::default(),
            receiver: None,
            definitions: FxHashMap::default(),
        }
    }
}

impl Lowerer<'_> {
    fn add(&mut self, node: Node, syntax: Syntax) -> NodeId {
        self.builder.add(node, syntax.span())
    }

    fn text(&mut self, text: &str, syntax: Syntax) -> NodeId {
        self.add(Node::Literal(Literal::Text(text.into())), syntax)
    }

    /// Adds a call of a built-in function that the syntax implies. No variable can hide that function.
    fn call_built_in(&mut self, name: &str, args: impl Into<Nodes>, syntax: Syntax) -> NodeId {
        let callee = self.add(Node::Name { name: sym(name), binding: None }, syntax);
        self.add(Node::Call { callee, args: args.into() }, syntax)
    }

    fn call_method(&mut self, object: NodeId, name: &str, args: impl Into<Nodes>, syntax: Syntax) -> NodeId {
        let callee = self.add(Node::Member { object, name: sym(name) }, syntax);
        self.add(Node::Call { callee, args: args.into() }, syntax)
    }

    fn read(&mut self, var: VarId, syntax: Syntax) -> NodeId {
        let name = self.builder.var(var).name;
        self.add(Node::Name { name, binding: Some(Binding::Var(var)) }, syntax)
    }

    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the module's scope stays open")
    }

    /// Binds a name for the whole of the innermost module or function.
    fn bind(&mut self, name: Sym, binding: Binding) {
        let depth = self.scope().depth;
        self.scope().names.insert(name, binding);
        if self.scope().owner.as_type().is_none() {
            self.builder.bind_outside(self.builder.depth() - depth, name, binding);
        }
    }

    fn in_scope<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.builder.open_scope();
        let lowered = lower(self);
        self.builder.close_scope();
        lowered
    }

    /// Runs `lower` on code that may stand directly in a class. There it is lowered inside the static initialiser, so
    /// that its lambdas do not become members.
    fn outside_members<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let Parent::Type(ty) = self.builder.parent() else { return lower(self) };
        self.builder.open_initializer(ty, true);
        let lowered = lower(self);
        self.builder.close();
        lowered
    }
}

/// An expression without the parentheses and the `type` node around it.
fn bare(syntax: Syntax) -> Syntax {
    match first_part(syntax) {
        Some(inner) if matches!(syntax.kind(), "parenthesized_expression" | "type") => bare(inner),
        _ => syntax,
    }
}

/// The last identifier of `a`, `x.a`, or of a call or subscript of those. Empty for any other expression.
fn last_name<'t>(syntax: Syntax<'t>) -> &'t str {
    match syntax.kind() {
        "identifier" => syntax.text(),
        "attribute" => syntax.field("attribute").map_or("", Syntax::text),
        "call" | "subscript" | "generic_type" | "decorator" | "type" => first_part(syntax).map_or("", last_name),
        _ => "",
    }
}

/// The identifiers of a dotted name.
fn dotted(syntax: Syntax) -> Option<Vec<Sym>> {
    match syntax.kind() {
        "identifier" => Some(vec![syntax.sym()]),
        "dotted_name" => Some(parts(syntax).map(Syntax::sym).collect()),
        "attribute" => {
            let mut path = dotted(syntax.field("object")?)?;
            path.push(syntax.field("attribute")?.sym());
            Some(path)
        }
        _ => None,
    }
}

/// The value of a call's keyword argument.
fn keyword<'t>(call: Syntax<'t>, name: &str) -> Option<Syntax<'t>> {
    let is_it = |arg: &Syntax| arg.kind() == "keyword_argument" && first_part(*arg).is_some_and(|it| it.text() == name);
    parts(call.field("arguments")?).find(is_it)?.field("value")
}

/// Whether a name is spelled as classes are by convention.
fn is_class_name(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}

/// A leading underscore marks a name as private, except in a special name such as `__len__`.
fn visibility(name: &str) -> Visibility {
    if name.starts_with('_') && !name.ends_with("__") { Visibility::Private } else { Visibility::Public }
}

fn declares(name: Syntax, whole: Syntax) -> DeclSpan {
    DeclSpan { name: name.span(), whole: name.span().cover(whole.span()) }
}

fn has_generated_header(tree: &Tree) -> bool {
    const MARKS: [&str; 5] =
        ["@generated", "do not edit", "autogenerated", "auto-generated", "automatically generated"];
    let end = tree.root().children().next().map_or(0, |first| first.span().range().start);
    let header = tree.text().get(..end).unwrap_or_default().to_ascii_lowercase();
    MARKS.iter().any(|mark| header.contains(mark))
}
