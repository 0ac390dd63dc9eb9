//! Resolves the specifiers that a configuration maps to paths: Jest's `moduleNameMapper`, Vite's `alias` and Deno's
//! `imports`. A configuration that is code is read but never run, so only its literal values count.

use std::path::{Path, PathBuf};

use lacuna_ir::{Binding, FileIr, Node, NodeId, Origin};
use lacuna_language::Layout;
use lacuna_language::syntax::Parser;
use oxc_resolver::{PathUtil, TsConfig};
use regex::Regex;

use super::is_runner_config;
use super::packages::{Packages, wildcard};

/// The aliases of a workspace, with those of inner folders first.
pub struct Aliases(Vec<Alias>);

struct Alias {
    /// The folder whose files the alias applies to.
    scope: PathBuf,
    pattern: Regex,
    /// The target as a path relative to `base`, in which `${1}` stands for what the pattern captured.
    replacement: String,
    base: PathBuf,
}

impl Aliases {
    pub fn read(layout: &Layout, packages: &Packages) -> Self {
        let mut aliases = Vec::new();
        for (path, text) in &layout.manifests {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name().and_then(|name| name.to_str())) else {
                continue;
            };
            let setting = match name {
                "deno.json" | "deno.jsonc" => "imports",
                "package.json" => "moduleNameMapper",
                _ if !is_runner_config(name) => continue,
                _ if name.starts_with("jest") => "moduleNameMapper",
                _ => "alias",
            };
            let Some(code) = text.contains(setting).then(|| lower(name, text)).flatten() else { continue };
            let scope = packages.around(path).map_or(folder, |package| &package.folder);
            let root = values(&code, "rootDir").find_map(|root| code[root].as_text());
            let base = root.map_or_else(|| folder.into(), |root| folder.normalize_with(root));
            for (key, target) in values(&code, setting).flat_map(|map| pairs(&code, map)) {
                let Some((pattern, replacement)) = rule(setting, key, &code, target) else { continue };
                aliases.push(Alias { scope: scope.into(), pattern, replacement, base: base.clone() });
            }
        }
        aliases.sort_by_key(|alias| std::cmp::Reverse(alias.scope.as_os_str().len()));
        Aliases(aliases)
    }

    pub fn places(&self, from: &Path, specifier: &str) -> Vec<PathBuf> {
        let place = |alias: &Alias| {
            let mut path = String::new();
            alias.pattern.captures(specifier)?.expand(&alias.replacement, &mut path);
            Some(alias.base.normalize_with(path))
        };
        self.0.iter().filter(|alias| from.starts_with(&alias.scope)).filter_map(place).collect()
    }
}

/// The paths that `paths` in a tsconfig maps a specifier to. A catch-all pattern is ignored, because it also matches
/// libraries.
pub fn tsconfig_places(tsconfig: &TsConfig, specifier: &str) -> Vec<PathBuf> {
    let mut patterns = tsconfig.compiler_options.paths.iter().flat_map(|paths| paths.keys());
    let is_mapped =
        patterns.any(|pattern| !matches!(pattern.as_str(), "*" | "@*") && wildcard(pattern, specifier).is_some());
    if is_mapped { tsconfig.resolve_path_alias_or_base_url(specifier) } else { Vec::new() }
}

/// Lowers a configuration file. JSON is lowered as a JavaScript expression.
fn lower(name: &str, text: &str) -> Option<FileIr> {
    let text = if name.contains(".json") { format!("({text}\n)") } else { text.to_owned() };
    Some(lacuna_language::parse(&mut Parser::default(), Path::new("config.ts"), text.into())?.facts.code)
}

fn entry(code: &FileIr, node: NodeId) -> Option<(&str, NodeId)> {
    let Node::Entry { key, value } = code[node] else { return None };
    Some((code[key].as_text()?, value))
}

/// The values of all properties with this name.
fn values<'c>(code: &'c FileIr, name: &'c str) -> impl Iterator<Item = NodeId> + 'c {
    let entries = code.node_ids().filter_map(|node| entry(code, node));
    entries.filter(move |&(key, _)| key == name).map(|(_, value)| initial_value(code, value))
}

fn initial_value(code: &FileIr, node: NodeId) -> NodeId {
    match code[node] {
        Node::Name { binding: Some(Binding::Var(var)), .. } if let Origin::Value(value) = code[var].origin => value,
        _ => node,
    }
}

/// The entries of `{ key: target }` and of `[{ find: key, replacement: target }]`.
fn pairs(code: &FileIr, map: NodeId) -> Vec<(&str, NodeId)> {
    let listed = |item: NodeId| {
        let property = |name| code.descendants(item).filter_map(|node| entry(code, node)).find(|&(key, _)| key == name);
        Some((code[property("find")?.1].as_text()?, property("replacement")?.1))
    };
    let Node::Composite { items, .. } = &code[map] else { return Vec::new() };
    items.iter().filter_map(|&item| entry(code, item).or_else(|| listed(item))).collect()
}

/// The pattern and replacement of one alias, which maps `key` to `target`. `setting` names the option that holds it:
/// the keys of `moduleNameMapper` are regular expressions, and all others are prefixes. `None` if the alias maps to
/// another package and not to a path.
fn rule(setting: &str, key: &str, code: &FileIr, target: NodeId) -> Option<(Regex, String)> {
    let mut target = initial_value(code, target);
    if let Node::Composite { items, .. } = &code[target] {
        target = *items.first()?;
    }
    // The strings in `resolve(__dirname, "src", "lib")` or `new URL("./src", import.meta.url)` spell the path.
    let texts: Vec<_> = code.descendants(target).filter_map(|node| code[node].as_text()).collect();
    let is_path = code[target].as_text().is_none_or(|text| text.starts_with(['.', '/', '<']));
    if texts.is_empty() || !is_path {
        return None;
    }
    let path = format!("./{}", texts.join("/").replace("<rootDir>", ""));
    if setting == "moduleNameMapper" {
        let braced = (1..=9).fold(path, |path, group| path.replace(&format!("${group}"), &format!("${{{group}}}")));
        return Some((Regex::new(key).ok()?, braced));
    }
    let pattern = format!("^{}(/.*)?$", regex::escape(key.trim_end_matches('/')));
    Some((Regex::new(&pattern).ok()?, format!("{}${{1}}", path.replace('$', "$$"))))
}
