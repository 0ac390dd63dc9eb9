//! What is certain of an error from the place that raises it: its classes or sentinels, and the pieces of its message.

use lacuna_ir::{Modifiers, Node, NodeKey, Parent, Sym, TypeKey, sym};
use lacuna_language::library::Operation;
use lacuna_semantic::resolve::{Callee, Resolver, Symbol, Ty, simple_name};
use lacuna_semantic::test_model::{self, look_up};

/// The shortest piece of a message that identifies it.
const MIN_TEXT: usize = 4;
/// Through how many sentinels that wrap one another an error is followed.
const MAX_WRAPPING: usize = 4;

#[derive(Default)]
pub struct RaisedError {
    /// Its class and then its base classes, or the sentinels that it wraps. Empty if they are not known.
    pub names: Vec<Sym>,
    /// The result of [`texts_at`] for all that goes into its message. Empty if the message is not known.
    pub texts: Vec<String>,
}

impl RaisedError {
    /// Describes the error of a `throw`, a `return` or a precondition.
    pub fn at(resolver: &Resolver, site: NodeKey) -> RaisedError {
        let code = resolver.code(site.file);
        let value = match code[site.id] {
            Node::Throw(value) | Node::Return(Some(value)) => match &code[value] {
                Node::Tuple(values) => values.last().copied().unwrap_or(value),
                _ => value,
            },
            _ => site.id,
        };
        let mut error = RaisedError::default();
        if error.add(resolver, site.to(value), MAX_WRAPPING) { error } else { RaisedError::default() }
    }

    pub fn has_text(&self, text: &str) -> bool {
        self.texts.iter().any(|own| own.contains(text) || text.contains(own.as_str()))
    }

    /// Adds what an expression puts into the error. Returns false if code out of sight has a hand in it.
    fn add(&mut self, resolver: &Resolver, value: NodeKey, wrapping: usize) -> bool {
        let library = resolver.program.language(value.file).library;
        for node in parts(resolver, value) {
            self.texts.extend(texts_at(resolver, node));
            match (&resolver[node], resolver.callee(node)) {
                (_, Callee::Construct { ty, .. }) if self.names.is_empty() => self.add_class(resolver, ty),
                (&Node::New { class, .. }, _) if self.names.is_empty() => {
                    self.names.extend(class_name(resolver, node.to(class)))
                }
                (Node::Call { .. }, Callee::Library(path)) => {
                    match look_up(resolver, node, |path| library.function(path)) {
                        Some(Operation::Requires(class)) => self.names.push(sym(simple_name(sym(class)))),
                        // Kotlin creates an object without `new`.
                        _ if self.names.is_empty() && simple_name(path).ends_with("Exception") => {
                            self.names.push(sym(simple_name(path)))
                        }
                        _ => {}
                    }
                }
                // A factory builds the error, or a struct may say for itself which errors it equals.
                (Node::Call { .. }, _) if node == value => return false,
                (Node::Composite { ty: Some(_), .. }, _) => return false,
                _ => {}
            }
            if let Some((name, source)) = sentinel(resolver, node) {
                self.names.push(name);
                if wrapping == 0 || source.is_some_and(|source| !self.add(resolver, source, wrapping - 1)) {
                    return false;
                }
            }
        }
        true
    }

    /// Adds a class of the workspace, whose constructors may add to the message.
    fn add_class(&mut self, resolver: &Resolver, ty: TypeKey) {
        for base in resolver.lineage(ty).iter() {
            match *base {
                Ty::Instance(base, _) => {
                    self.names.push(resolver[base].name);
                    let bodies =
                        resolver.constructors(base).into_iter().filter_map(|it| Some(it.to(resolver[it].body?)));
                    self.texts.extend(
                        bodies.flat_map(|body| parts(resolver, body)).flat_map(|node| texts_at(resolver, node)),
                    );
                }
                Ty::Foreign(path, _) => self.names.push(sym(simple_name(path))),
                _ => {}
            }
        }
    }
}

pub fn parts<'r>(resolver: &'r Resolver, root: NodeKey) -> impl Iterator<Item = NodeKey> + 'r {
    resolver.code(root.file).deep_descendants(root.id).map(move |node| root.to(node))
}

pub fn class_name(resolver: &Resolver, class: NodeKey) -> Option<Sym> {
    match &resolver[class] {
        Node::Type(ty) => ty.last_name(),
        other => other.last_name(),
    }
}

/// The name and the initial value of the shared error variable that a node names.
pub fn sentinel(resolver: &Resolver, node: NodeKey) -> Option<(Sym, Option<NodeKey>)> {
    let Symbol::Var(var) = resolver.symbol(node)? else { return None };
    let name = resolver[var].name;
    let is_error = test_model::is_error(resolver, node) || name.to_lowercase().starts_with("err");
    let source = resolver.fixed_value(var);
    (resolver[var].parent == Parent::TOP_LEVEL && is_error && source.is_none_or(|it| resolver[it].as_text().is_none()))
        .then_some((name, source))
}

/// The fixed pieces of a string or a pattern, in lower case. An enum's constant is an error code, and counts as a piece.
pub fn texts_at(resolver: &Resolver, node: NodeKey) -> Vec<String> {
    if let Some(Symbol::Var(var)) = resolver.symbol(node)
        && resolver[var].modifiers.contains(Modifiers::VARIANT)
    {
        return vec![format!("\0{}\0", resolver[var].name)];
    }
    let source = resolver.follow_aliases(node);
    let written = resolver.program.text(source);
    let is_pattern = matches!(resolver[source], Node::Literal(_)) && written.starts_with('/');
    let Some(text) = resolver[source].as_text().or(is_pattern.then_some(written)) else { return Vec::new() };
    // The letter after `%` or a backslash belongs to a format's verb or to a pattern's class.
    let pieces =
        text.split(['%', '\\']).enumerate().map(|(at, piece)| piece.get(usize::from(at > 0)..).unwrap_or(piece));
    let pieces = pieces.flat_map(|piece| piece.split(['|', '*', '+', '(', ')', '[', ']', '{', '}', '/']));
    let pieces = pieces.map(|piece| piece.trim_matches(|it: char| !it.is_alphanumeric()).to_lowercase());
    pieces.filter(|piece| piece.len() >= MIN_TEXT).collect()
}
