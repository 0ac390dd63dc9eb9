//! Lowers the annotations and modifiers before a declaration.

use lacuna_ir::{Modifiers, Node, NodeId, Nodes, Shape, Sym, Visibility};
use lacuna_language::syntax::Syntax;

use super::{Lowerer, identifier, parts};

/// The keywords and annotations before a declaration.
#[derive(Clone, Copy)]
pub struct Prefix<'t>(pub Option<Syntax<'t>>);

impl<'t> Prefix<'t> {
    pub fn of(declaration: Syntax<'t>) -> Self {
        Prefix(declaration.tokens().next().filter(|first| first.kind().ends_with("modifiers")))
    }

    fn items(self) -> impl Iterator<Item = Syntax<'t>> {
        self.0.into_iter().flat_map(Syntax::children)
    }

    pub fn has(self, keyword: &str) -> bool {
        self.items().any(|item| item.text() == keyword)
    }

    /// The declaration's visibility. `internal` counts as public, because a module's tests can see it.
    pub fn visibility(self) -> Visibility {
        match (self.has("private"), self.has("protected")) {
            (true, _) => Visibility::Private,
            (_, true) => Visibility::Protected,
            _ => Visibility::Public,
        }
    }

    pub fn modifiers(self) -> Modifiers {
        let modifier = |item: Syntax| match item.text() {
            "abstract" => Modifiers::ABSTRACT,
            "sealed" => Modifiers::SEALED | Modifiers::ABSTRACT,
            "override" => Modifiers::OVERRIDE,
            "suspend" => Modifiers::SUSPENDS,
            "vararg" => Modifiers::VARIADIC,
            _ => Modifiers::empty(),
        };
        self.items().map(modifier).collect()
    }

    pub fn annotations(self) -> impl Iterator<Item = Syntax<'t>> {
        self.items().filter(|item| item.kind() == "annotation")
    }

    /// The name that a `@JvmName` with this use-site target sets.
    pub fn jvm_name(self, target: Option<&str>) -> Option<Sym> {
        self.annotations().filter(|&annotation| use_site(annotation) == target).find_map(jvm_name)
    }
}

/// An annotation's use-site target, such as `field` in `@field:Size`.
pub fn use_site(annotation: Syntax) -> Option<&'static str> {
    Some(annotation.child("use_site_target")?.tokens().next()?.kind())
}

pub fn jvm_name(annotation: Syntax) -> Option<Sym> {
    let call = annotation.child("constructor_invocation")?;
    call.child("user_type").filter(|name| name.text().ends_with("JvmName"))?;
    call.descendants().find(|part| part.kind() == "string_content").map(Syntax::sym)
}

impl<'t> Lowerer<'t> {
    pub(super) fn annotations(&mut self, written: impl Iterator<Item = Syntax<'t>>) -> Nodes {
        let each = written.flat_map(|whole| parts(whole).map(move |one| (whole, one)));
        each.filter_map(|(whole, one)| self.annotation(whole, one)).collect()
    }

    fn annotation(&mut self, whole: Syntax<'t>, one: Syntax<'t>) -> Option<NodeId> {
        let name = if one.kind() == "user_type" { one } else { one.child("user_type")? };
        let mut path = name.children().filter(|part| part.kind() == "type_identifier");
        let first = path.next()?;
        let start = self.add(Node::Name { name: identifier(first), binding: None }, first);
        let target = path.fold(start, |object, part| {
            self.builder.add(Node::Member { object, name: identifier(part) }, first.span().cover(part.span()))
        });
        let mut args = self.arguments(one);
        // Several values without a name are the items of `value`.
        let values = args.iter().take_while(|&&arg| !matches!(self.builder.node(arg), Node::Entry { .. })).count();
        if values > 1 {
            let items = args.drain(..values).collect();
            args.insert(0, self.add(Node::Composite { shape: Shape::List, ty: None, items }, one));
        }
        Some(self.add(Node::Annotation { target, args: args.into() }, whole))
    }
}
