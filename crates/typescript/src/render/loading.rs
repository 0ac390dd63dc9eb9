//! Finds the imports that the compiler resolves and Jest does not. A test of such a file would fail before it starts.

use std::collections::HashSet;
use std::path::Path;

use lacuna_ir::{ImportKind, Node, SourceFile, Sym};
use lacuna_language::ImportTarget;
use lacuna_language::profile::manifests_above;
use lacuna_language::writer::Files;

use super::runner::json;

/// Jest's settings that may lead from a specifier to a file of the project.
const RESOLVING_SETTINGS: [&str; 5] = ["moduleNameMapper", "modulePaths", "moduleDirectories", "resolver", "projects"];
/// How many files are followed from the one under test.
const MAX_FILES: usize = 200;

/// A specifier such as `src/users` that `source` loads, directly or not, and that only `baseUrl` resolves.
pub fn unresolved_import(files: &dyn Files, source: &SourceFile) -> Option<Sym> {
    if !has_plain_jest(files, &source.path) {
        return None;
    }
    let (mut pending, mut seen) = (vec![source], HashSet::new());
    while let Some(file) = pending.pop().filter(|_| seen.len() < MAX_FILES) {
        for import in file.facts.code.imports.iter().filter(|import| !import.type_only && is_loaded(file, import.kind))
        {
            let ImportTarget::Module(path) = files.project(file).resolve(&file.path, import.from) else { continue };
            if import.from.starts_with("src/") {
                return Some(import.from);
            }
            pending.extend(files.source(&path).filter(|_| seen.insert(path.clone())).map(|next| &**next));
        }
    }
    None
}

/// Whether the package runs ts-jest with the settings in its `package.json`, and those have no way to resolve more.
fn has_plain_jest(files: &dyn Files, source: &Path) -> bool {
    let manifests = manifests_above(files.layout(), source);
    let Some((_, text)) = manifests.iter().find(|(path, _)| path.ends_with("package.json")) else { return false };
    let package = json(text);
    let Some(settings) = package["jest"].as_object() else { return false };
    let script = package["scripts"]["test"].as_str().unwrap_or_default();
    RESOLVING_SETTINGS.iter().all(|&name| !settings.contains_key(name) && !script.contains(name))
        && !["NODE_PATH", "--config", "-c "].iter().any(|word| script.contains(word))
        && settings.get("preset").is_none_or(|preset| preset == "ts-jest")
        && package["jest"].to_string().contains("ts-jest")
        && !text.contains("typescript-transform-paths")
}

/// Whether an import stays in the compiled code. The compiler drops one whose name only types use.
fn is_loaded(file: &SourceFile, kind: ImportKind) -> bool {
    let ImportKind::Name { local, .. } = kind else { return true };
    file.facts.code.nodes().iter().any(|node| matches!(node, Node::Name { .. }) && node.last_name() == Some(local))
}
