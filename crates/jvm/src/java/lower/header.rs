//! Reads what precedes a file's types: its opening comments, its package and its imports.

use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_ir::{FileIr, Import, ImportKind, Parent, Sym, sym};
use lacuna_language::syntax::{Syntax, Tree};
use regex::Regex;

use super::annotations::annotation_name;

/// The packages of the module `java.base` that programs commonly use.
const BASE_PACKAGES: [&str; 14] = [
    "java.io",
    "java.math",
    "java.net",
    "java.nio.charset",
    "java.nio.file",
    "java.text",
    "java.time",
    "java.time.format",
    "java.util",
    "java.util.concurrent",
    "java.util.concurrent.atomic",
    "java.util.function",
    "java.util.regex",
    "java.util.stream",
];

static GENERATED_NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    let warning = r"do not (?:edit|modify)|will be (?:lost|overwritten)";
    let opening = r"^[\s/*]*(?:(?:code )?generated (?:by|from)|auto-?generated)[^a-z]";
    let statement = r"this (?:file|class|code) (?:is|was|has been) (?:auto(?:matically)?[- ]?)?generated[^a-z]";
    let pattern = format!(r"(?ims)generated.*(?:{warning})|(?:{warning}).*generated|{opening}|{statement}");
    Regex::new(&pattern).expect("a valid pattern")
});

pub fn is_generated(tree: &Tree, code: &FileIr) -> bool {
    let mut annotations = code.types.iter().filter(|ty| ty.parent == Parent::TOP_LEVEL).flat_map(|ty| &ty.annotations);
    let first_code = tree.root().tokens().next().map_or(0, |first| first.span().range().start);
    annotations.any(|&annotation| annotation_name(code, annotation) == "Generated")
        || GENERATED_NOTICE.is_match(tree.text().get(..first_code).unwrap_or_default())
}

pub fn package(declaration: Syntax) -> Option<Sym> {
    Some(sym(&name_parts(declaration)?.join(".")))
}

pub fn imports(declaration: Syntax) -> Vec<Import> {
    let Some(parts) = name_parts(declaration) else { return Vec::new() };
    let is_static = declaration.child("static").is_some();
    let import = |from: &str, kind| Import { from: sym(from), kind, is_static, type_only: false };
    // The mask hides the keyword `module` from the grammar, so it is read from the text.
    let is_module = declaration.text().split_whitespace().nth(1) == Some("module");
    match parts.as_slice() {
        ["java", "base" | "se"] if is_module => BASE_PACKAGES.map(|from| import(from, ImportKind::All)).into(),
        _ if is_module || declaration.child("asterisk").is_some() => vec![import(&parts.join("."), ImportKind::All)],
        [from @ .., name] => vec![import(&from.join("."), ImportKind::Name { name: sym(name), local: sym(name) })],
        [] => Vec::new(),
    }
}

fn name_parts(declaration: Syntax<'_>) -> Option<Vec<&str>> {
    let name = declaration.children().find(|child| matches!(child.kind(), "identifier" | "scoped_identifier"))?;
    Some(name.descendants().filter(|part| part.kind() == "identifier").map(Syntax::text).collect_vec())
}
