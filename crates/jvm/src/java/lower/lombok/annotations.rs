//! Finds Lombok's annotations on a declaration, and reads their arguments.

use lacuna_ir::{FileIr, ImportKind, Literal, Node, NodeId, Sym, Visibility, sym};

/// The Lombok annotations of one declaration, by their paths below the package `lombok`.
#[derive(Clone)]
pub struct Annotations(Vec<(String, Arguments)>);

/// An annotation's arguments by name, each a literal or the name of a constant. A list has an entry for each item.
#[derive(Clone, Default)]
pub struct Arguments(Vec<(Sym, Literal)>);

impl Annotations {
    pub fn of(code: &FileIr, nodes: &[NodeId]) -> Self {
        let mut found = Vec::new();
        for &node in nodes {
            let Node::Annotation { target, args } = &code[node] else { continue };
            let paths = lombok_paths(code, &written_name(code, *target));
            found.extend(paths.into_iter().map(|path| (path, Arguments::of(code, args))));
        }
        Annotations(found)
    }

    pub fn get(&self, path: &str) -> Option<&Arguments> {
        self.0.iter().find(|(found, _)| found == path).map(|(_, arguments)| arguments)
    }

    pub fn has(&self, path: &str) -> bool {
        self.get(path).is_some()
    }
}

fn written_name(code: &FileIr, name: NodeId) -> String {
    match code[name] {
        Node::Member { object, name } => format!("{}.{name}", written_name(code, object)),
        ref other => other.last_name().unwrap_or_default().to_string(),
    }
}

/// The paths below the package `lombok` that the annotation name `written` may refer to, given the file's imports. An
/// import by name hides all star imports.
fn lombok_paths(code: &FileIr, written: &str) -> Vec<String> {
    if let Some(path) = written.strip_prefix("lombok.") {
        return vec![path.to_owned()];
    }
    let first = written.split('.').next().unwrap_or_default();
    let by_name = code.imports.iter().find(|it| matches!(it.kind, ImportKind::Name { local, .. } if local == first));
    let stars = code.imports.iter().filter(|import| by_name.is_none() && import.kind == ImportKind::All);
    let imports = by_name.into_iter().chain(stars).filter(|import| import.from.starts_with("lombok"));
    imports.filter_map(|import| Some(format!("{}.{written}", import.from).strip_prefix("lombok.")?.into())).collect()
}

impl Arguments {
    fn of(code: &FileIr, args: &[NodeId]) -> Self {
        let mut found = Vec::new();
        for &arg in args {
            let (key, value) = match code[arg] {
                Node::Entry { key, value } => (code[key].as_text().unwrap_or_default(), value),
                _ => ("value", arg),
            };
            let items = if let Node::Composite { items, .. } = &code[value] { &**items } else { &[value] };
            found.extend(items.iter().filter_map(|&item| match &code[item] {
                Node::Literal(literal) => Some((sym(key), literal.clone())),
                constant => Some((sym(key), Literal::Text(constant.last_name()?.as_str().into()))),
            }));
        }
        Arguments(found)
    }

    pub fn texts(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(move |(name, value)| match value {
            Literal::Text(text) if *name == key => Some(&**text),
            _ => None,
        })
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.texts(key).next()
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.0.iter().find(|(name, _)| *name == key).map(|(_, value)| *value == Literal::Bool(true))
    }

    /// The visibility that the `AccessLevel` argument named `key` sets, or `None` for `AccessLevel.NONE`. Returns
    /// `default` if there is no such argument.
    pub fn access(&self, key: &str, default: Option<Visibility>) -> Option<Visibility> {
        match self.text(key) {
            Some("PUBLIC") => Some(Visibility::Public),
            Some("PROTECTED") => Some(Visibility::Protected),
            Some("PACKAGE" | "MODULE") => Some(Visibility::Package),
            Some("PRIVATE") => Some(Visibility::Private),
            Some("NONE") => None,
            _ => default,
        }
    }

    /// Like [`Arguments::access`], with public as the default.
    pub fn visibility(&self, key: &str) -> Option<Visibility> {
        self.access(key, Some(Visibility::Public))
    }
}
