//! Resolves the specifiers that a configuration maps to paths: Jest's `moduleNameMapper`, the `alias` of Vite, Babel,
//! webpack and SvelteKit, Deno's `imports`, and the folders that are searched for bare names. A configuration that is
//! code is read but never run, so only its literal values count.

use std::path::{Path, PathBuf};

use lacuna_ir::{Binding, FileIr, Node, NodeId, Origin};
use lacuna_language::Layout;
use lacuna_language::syntax::Parser;
use oxc_resolver::{PathUtil, TsConfig};
use regex::Regex;

use super::packages::{Packages, wildcard};
use super::{is_bundler_config, is_runner_config};

/// The aliases that a framework has without any configuration: the framework's package, a prefix and its folder.
const BUILT_IN: &[(&str, &str, &str)] = &[
    ("@sveltejs/kit", "$lib", "src/lib"),
    ("nuxt", "~~", "."),
    ("nuxt", "~", "."),
    ("nuxt", "~", "app"),
    ("nuxt", "@", "."),
    ("nuxt", "@", "app"),
    ("@vue/cli-service", "@", "src"),
];

pub struct Aliases {
    /// The aliases of the workspace, with those of inner folders first.
    aliases: Vec<Alias>,
    /// The folders that are searched for a bare name, each after the folder whose files search it.
    searched: Vec<(PathBuf, PathBuf)>,
}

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
        let (mut aliases, mut searched) = (Vec::new(), Vec::new());
        for (path, text) in &layout.manifests {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name().and_then(|name| name.to_str())) else {
                continue;
            };
            // The settings that map specifiers, and those that list folders.
            let (maps, lists): (&[&str], &[&str]) = match name {
                "deno.json" | "deno.jsonc" => (&["imports"], &[]),
                "package.json" => {
                    (&["moduleNameMapper", "_moduleAliases", "alias"], &["moduleDirectories", "modulePaths", "root"])
                }
                _ if is_bundler_config(name) => (&["alias"], &["root", "modules"]),
                _ if !is_runner_config(name) => continue,
                _ if name.starts_with("jest") => (&["moduleNameMapper"], &["moduleDirectories", "modulePaths"]),
                _ => (&["alias"], &[]),
            };
            let package = packages.around(path);
            let scope = package.map_or(folder, |package| &package.folder);
            let built_in =
                BUILT_IN.iter().filter(|it| name == "package.json" && package.is_some_and(|own| own.depends_on(it.0)));
            for (pattern, replacement) in built_in.filter_map(|(_, prefix, target)| prefix_rule(prefix, target)) {
                aliases.push(Alias { scope: scope.into(), pattern, replacement, base: folder.into() });
            }
            let has_setting = maps.iter().chain(lists).any(|setting| text.contains(setting));
            let Some(code) = has_setting.then(|| lower(name, text)).flatten() else { continue };
            let root = values(&code, "rootDir").find_map(|root| code[root].as_text());
            let base = root.map_or_else(|| folder.into(), |root| folder.normalize_with(root));
            for &setting in maps {
                for (key, target) in values(&code, setting).flat_map(|map| pairs(&code, map)) {
                    // Only these two tools take a bare target for a path.
                    let is_always_path = setting == "_moduleAliases" || name.starts_with("svelte");
                    let Some(path) = target_path(&code, target, is_always_path) else { continue };
                    let rule = match setting == "moduleNameMapper" || key.starts_with('^') {
                        true => pattern_rule(key, &path),
                        false => prefix_rule(key, &path),
                    };
                    let Some((pattern, replacement)) = rule else { continue };
                    aliases.push(Alias { scope: scope.into(), pattern, replacement, base: base.clone() });
                }
            }
            let listed = lists.iter().flat_map(|setting| values(&code, setting)).flat_map(|list| items(&code, list));
            let folders =
                listed.filter_map(|item| target_path(&code, item, true)).filter(|it| !it.contains("node_modules"));
            searched.extend(folders.map(|relative| (scope.into(), base.normalize_with(relative))));
        }
        aliases.sort_by_key(|alias| std::cmp::Reverse(alias.scope.as_os_str().len()));
        Aliases { aliases, searched }
    }

    /// The paths at which a bare name is looked for, before it is taken for a library's.
    pub fn searched_places(&self, from: &Path, specifier: &str) -> Vec<PathBuf> {
        let applies = |(scope, _): &&(PathBuf, PathBuf)| from.starts_with(scope) && !specifier.starts_with(['.', '/']);
        self.searched.iter().filter(applies).map(|(_, folder)| folder.normalize_with(specifier)).collect()
    }

    pub fn places(&self, from: &Path, specifier: &str) -> Vec<PathBuf> {
        let place = |alias: &Alias| {
            let mut path = String::new();
            alias.pattern.captures(specifier)?.expand(&alias.replacement, &mut path);
            Some(alias.base.normalize_with(path))
        };
        self.aliases.iter().filter(|alias| from.starts_with(&alias.scope)).filter_map(place).collect()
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
    let text = if name.contains(".json") || name == ".babelrc" { format!("({text}\n)") } else { text.to_owned() };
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

/// The items of a list, or a single value as the only one.
fn items(code: &FileIr, list: NodeId) -> Vec<NodeId> {
    if let Node::Composite { items, .. } = &code[list] { items.to_vec() } else { vec![list] }
}

/// The path that an alias leads to, relative to its configuration. `None` if the target is another package, which a
/// bare name is taken for unless the setting `is_always_path`.
fn target_path(code: &FileIr, target: NodeId, is_always_path: bool) -> Option<String> {
    let target = *items(code, initial_value(code, target)).first()?;
    // The strings in `resolve(__dirname, "src", "lib")` or `new URL("./src", import.meta.url)` spell the path.
    let texts: Vec<_> = code.descendants(target).filter_map(|node| code[node].as_text()).collect();
    let is_path = is_always_path || code[target].as_text().is_none_or(|text| text.starts_with(['.', '/', '<']));
    let is_own_folder = code[target].last_name().is_some_and(|name| name == "__dirname");
    (is_own_folder || (is_path && !texts.is_empty())).then(|| format!("./{}", texts.join("/").replace("<rootDir>", "")))
}

/// The pattern and replacement of an alias whose key is a regular expression. Jest refers to a group as `$1`, and Babel
/// as `\1`.
fn pattern_rule(key: &str, path: &str) -> Option<(Regex, String)> {
    let path = path.replace('\\', "$");
    let braced = (1..=9).fold(path, |path, group| path.replace(&format!("${group}"), &format!("${{{group}}}")));
    Some((Regex::new(key).ok()?, braced))
}

/// The pattern and replacement of an alias whose key is a prefix.
fn prefix_rule(key: &str, path: &str) -> Option<(Regex, String)> {
    let pattern = format!("^{}(/.*)?$", regex::escape(key.trim_end_matches(['/', '*', '$'])));
    Some((Regex::new(&pattern).ok()?, format!("{}${{1}}", path.trim_end_matches("/*").replace('$', "$$"))))
}
