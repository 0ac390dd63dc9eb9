//! Decides how new code names a class or a function: by an existing import, by a new one, or in full.

use std::collections::BTreeSet;

use itertools::Itertools;
use lacuna_ir::{FileIr, ImportKind};
use lacuna_language::render::Landmarks;
use lacuna_language::syntax::Query;

use super::GRAMMAR;
use super::mask::mask;

static LAYOUT: Query = Query::new(&GRAMMAR, lacuna_queries::KOTLIN_LAYOUT);

const KEYWORDS: &str = "as break class continue do else false for fun if in interface is null object package return \
    super this throw true try typealias typeof val var when while";

/// Spells a name or a dotted path, with backticks where they are needed.
pub fn escaped(path: &str) -> String {
    let is_plain = |name: &str| {
        !name.starts_with(char::is_numeric)
            && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
            && !KEYWORDS.split(' ').contains(&name)
    };
    path.split('.').map(|name| if is_plain(name) { name.to_owned() } else { format!("`{name}`") }).join(".")
}

/// The rank of an import in the order of IntelliJ and ktlint, which put the platform's packages last.
fn import_group(path: &str) -> Option<usize> {
    ["java.", "javax.", "kotlin."].iter().position(|root| path.starts_with(root))
}

#[derive(Clone)]
pub struct Imports<'a> {
    /// The file's code, or `None` for a new file.
    code: Option<&'a FileIr>,
    package: &'a str,
    /// The names that the package declares, which an import would shadow.
    of_package: BTreeSet<&'a str>,
    /// The new imports, each as a name and its package.
    added: BTreeSet<(String, String)>,
}

impl<'a> Imports<'a> {
    /// Starts tracking a file's imports. `neighbours` are the other files of its package.
    pub fn new(code: Option<&'a FileIr>, package: &'a str, neighbours: &[&'a FileIr]) -> Self {
        let of_package = neighbours.iter().flat_map(|code| &code.globals).map(|global| global.0.as_str()).collect();
        Imports { code, package, of_package, added: BTreeSet::new() }
    }

    /// Returns the name by which the file can refer to a top-level class or function, and imports it if possible.
    pub fn name(&mut self, package: &str, name: &str) -> String {
        escaped(&if package.is_empty() || self.bind(package, name) { name.into() } else { format!("{package}.{name}") })
    }

    /// Imports an extension function. An extension cannot be called by its full name, so a clash is an error.
    pub fn extension(&mut self, package: &str, name: &str) -> Result<String, String> {
        self.bind(package, name).then(|| name.into()).ok_or(format!("the test file means something else by `{name}`"))
    }

    /// Imports `name` from `package` if necessary. Returns false if the file already means something else by that name.
    fn bind(&mut self, package: &str, name: &str) -> bool {
        let imports = || self.code.iter().flat_map(|code| &code.imports);
        let imported = imports().find(|it| matches!(it.kind, ImportKind::Name { local, .. } if local == name));
        let added = self.added.iter().find(|added| added.0 == name);
        if let Some(home) = imported.map(|import| import.from.as_str()).or(added.map(|added| added.1.as_str())) {
            return home == package;
        }
        let is_declared = self.code.is_some_and(|code| {
            code.types.iter().map(|ty| ty.name).chain(code.functions.iter().map(|it| it.name)).any(|own| own == name)
        });
        if is_declared || (package != self.package && self.of_package.contains(name)) {
            return false;
        }
        let has_star = imports().any(|import| import.kind == ImportKind::All && import.from == package);
        if has_star || [self.package, "kotlin", "java.lang"].contains(&package) {
            return true;
        }
        // A new import must not change what a name of the file means.
        let is_used =
            self.code.is_some_and(|code| code.nodes().iter().any(|node| node.last_name().is_some_and(|it| it == name)));
        !is_used && self.added.insert((name.into(), package.into()))
    }

    /// The new import lines with their offsets in the file's text. Each follows the last import that sorts before it.
    pub fn insertions(&self, text: &str) -> Vec<(u32, String)> {
        let paths = self
            .added
            .iter()
            .map(|(name, package)| escaped(&format!("{package}.{name}")))
            .sorted_by_key(|path| (import_group(path), path.clone()))
            .collect_vec();
        let (Ok(Landmarks { package, imports, .. }), [_, ..]) = (Landmarks::find(&LAYOUT, mask, text), &paths[..])
        else {
            return Vec::new();
        };
        let line_end = |at: u32| at + text[at as usize..].find(['\r', '\n']).unwrap_or(text.len() - at as usize) as u32;
        let Some(first) = imports.first() else {
            let lines = paths.iter().map(|path| format!("import {path}")).join("\n");
            return vec![package.map_or((0, format!("{lines}\n\n")), |at| (line_end(at.end), format!("\n\n{lines}")))];
        };
        let is_grouped = imports.is_sorted_by_key(|import| import_group(&import.source));
        let precedes = |old: &str, new: &str| match is_grouped {
            true => (import_group(old), old) < (import_group(new), new),
            false => old < new,
        };
        let place = |path: &String| match imports.iter().rfind(|import| precedes(&import.source, path)) {
            Some(before) => (line_end(before.span.start), format!("\nimport {path}")),
            None => (first.span.start, format!("import {path}\n")),
        };
        paths.iter().map(place).collect()
    }
}
