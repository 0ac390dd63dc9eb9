//! Resolves imports of the workspace's own packages. The layout has no `node_modules` links to them, and their
//! manifests mostly point at build output, which is mapped back to its sources.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lacuna_language::Layout;
use oxc_resolver::PathUtil;
use serde_json::Value;

use super::{is_tsconfig, roles};

/// The conditions of `exports` and `imports`, ordered by how likely each is to lead to the code that tests run.
const CONDITIONS: [&str; 6] = ["source", "node", "import", "default", "require", "types"];
/// The folders in which builds put their output for each module format, as in `dist/esm` and `dist/cjs`.
const FORMATS: [&str; 11] = ["cjs", "commonjs", "es", "es6", "esm", "lib", "mjs", "module", "types", "typings", "umd"];

pub struct Packages(BTreeMap<PathBuf, Package>);

pub struct Package {
    pub folder: PathBuf,
    manifest: Value,
    /// The `outDir` of each of the package's tsconfig files. `source_folders` holds each `rootDir`.
    output_folders: Vec<PathBuf>,
    source_folders: Vec<PathBuf>,
}

/// Parses a JSON object, which may have comments and trailing commas.
pub fn json(text: &str) -> Option<Value> {
    let mut text = text.trim_start_matches('\u{feff}').to_owned();
    json_strip_comments::strip(&mut text).ok()?;
    serde_json::from_str(&text).ok().filter(Value::is_object)
}

/// The part of `name` that the `*` in a pattern of `exports`, `imports` or `paths` matches. Empty if the pattern has no
/// `*` and equals `name`, and `None` if the pattern does not match.
pub fn wildcard<'n>(pattern: &str, name: &'n str) -> Option<&'n str> {
    match pattern.split_once('*') {
        Some((before, after)) => name.strip_prefix(before)?.strip_suffix(after),
        None => (pattern == name).then_some(""),
    }
}

impl Packages {
    pub fn read(layout: &Layout) -> Self {
        let named = |accept: fn(&str) -> bool| {
            layout.manifests.iter().filter_map(move |(path, text)| {
                path.file_name()?.to_str().filter(|name| accept(name))?;
                Some((path.parent()?, json(text).unwrap_or_default()))
            })
        };
        let mut packages = BTreeMap::new();
        // A member of a Deno workspace has its name and exports in deno.json, unless it has a package.json too.
        let members = named(|name| name.starts_with("deno.json")).filter(|(_, manifest)| manifest["name"].is_string());
        for (folder, manifest) in members.chain(named(|name| name == "package.json")) {
            let package = Package { folder: folder.into(), manifest, output_folders: vec![], source_folders: vec![] };
            packages.insert(folder.to_owned(), package);
        }
        for (folder, tsconfig) in named(is_tsconfig) {
            let Some(package) = packages.get_mut(folder) else { continue };
            let option = |name: &str| Some(folder.normalize_with(tsconfig["compilerOptions"][name].as_str()?));
            let outputs = ["outDir", "declarationDir"].into_iter().filter_map(option);
            package.output_folders.extend(outputs.filter(|output| output != folder));
            package.source_folders.extend(option("rootDir"));
        }
        Packages(packages)
    }

    pub fn at(&self, folder: &Path) -> Option<&Package> {
        self.0.get(folder)
    }

    pub fn around(&self, path: &Path) -> Option<&Package> {
        path.ancestors().skip(1).find_map(|folder| self.at(folder))
    }

    /// The candidate paths for `#name`, or for a specifier that starts with the name of a workspace package.
    pub fn places(&self, from: &Path, specifier: &str) -> Vec<PathBuf> {
        if specifier.starts_with('#') {
            return self.around(from).map(|own| own.mapped(&own.manifest["imports"], specifier)).unwrap_or_default();
        }
        let nearness = |package: &Package| package.folder.iter().zip(from).take_while(|(a, b)| a == b).count();
        let named = self.0.values().filter_map(|package| {
            let subpath = specifier.strip_prefix(package.manifest["name"].as_str().filter(|name| !name.is_empty())?)?;
            // A package among the test fixtures may have the name of the library that it imitates, so it is skipped.
            let is_fixture = package.folder.iter().skip(nearness(package)).any(roles::holds_fixtures);
            (!is_fixture && (subpath.is_empty() || subpath.starts_with('/'))).then_some((package, subpath))
        });
        let nearest = named.max_by_key(|(package, _)| nearness(package));
        nearest.map(|(package, subpath)| package.entries(subpath)).unwrap_or_default()
    }
}

impl Package {
    pub fn depends_on(&self, library: &str) -> bool {
        ["dependencies", "devDependencies"].iter().any(|kind| self.manifest[kind].get(library).is_some())
    }

    /// The candidate paths for the package's name followed by `subpath`, which is empty or starts with a slash.
    pub fn entries(&self, subpath: &str) -> Vec<PathBuf> {
        let exports = &self.manifest["exports"];
        let mut places = self.mapped(exports, &format!(".{subpath}"));
        let mut guesses = vec![format!(".{subpath}"), format!("src{subpath}")];
        if subpath.is_empty() {
            let fields = ["source", "module", "main", "types", "typings"].map(|field| &self.manifest[field]);
            let mut written = Vec::new();
            std::iter::once(exports).chain(fields).for_each(|target| targets(target, &mut written));
            guesses = written.into_iter().chain(["src/index", "index"]).map(String::from).collect();
        }
        places.extend(guesses.iter().map(|guess| self.folder.normalize_with(guess)));
        places
    }

    /// The paths that the most specific pattern of an `exports` or `imports` map yields for `name`.
    fn mapped(&self, map: &Value, name: &str) -> Vec<PathBuf> {
        let matches = map.as_object().into_iter().flatten().filter_map(|(key, to)| Some((wildcard(key, name)?, to)));
        let Some((star, target)) = matches.min_by_key(|(star, _)| star.len()) else { return Vec::new() };
        let mut written = Vec::new();
        targets(target, &mut written);
        written.iter().map(|target| self.folder.normalize_with(target.replace('*', star))).collect()
    }

    /// The candidate sources of a generated file, without extensions. Empty unless the file is build output.
    pub fn sources_of(&self, output: &Path) -> Vec<PathBuf> {
        let usual = roles::OUTPUT_FOLDERS.iter().chain(&FORMATS).map(|name| self.folder.join(name));
        let mut outputs = self.output_folders.iter().cloned().chain(usual);
        let Some(within) = outputs.find_map(|folder| output.strip_prefix(folder).ok()) else { return Vec::new() };
        let Some(within) = without_output_extension(within) else { return Vec::new() };
        let without_format = FORMATS.iter().find_map(|format| within.strip_prefix(format).ok());
        let mut sources = Vec::new();
        for rest in std::iter::once(within).chain(without_format) {
            sources.extend(self.source_folders.iter().map(|folder| folder.join(rest)));
            sources.push(self.folder.join("src").join(rest));
            // A folder such as `lib` often holds sources itself, so `lib/a.js` is not taken for the output of a
            // top-level `a.js`.
            if rest.starts_with("src") || !FORMATS.iter().any(|name| output.starts_with(self.folder.join(name))) {
                sources.extend([self.folder.join(rest), self.folder.join("lib").join(rest)]);
            }
        }
        sources
    }
}

/// Strips the extension of a compiled file. Returns `None` for a TypeScript source, which no build generates.
fn without_output_extension(path: &Path) -> Option<&Path> {
    let text = path.to_str()?;
    match [".d.ts", ".d.mts", ".d.cts", ".js", ".jsx", ".mjs", ".cjs"].iter().find_map(|end| text.strip_suffix(end)) {
        Some(stem) => Some(Path::new(stem)),
        None => (![".ts", ".tsx", ".mts", ".cts"].iter().any(|end| text.ends_with(end))).then_some(path),
    }
}

/// Collects the paths in an `exports` target, under any condition.
fn targets<'v>(target: &'v Value, out: &mut Vec<&'v str>) {
    match target {
        Value::String(path) => out.push(path),
        Value::Array(fallbacks) => fallbacks.iter().for_each(|fallback| targets(fallback, out)),
        Value::Object(conditions) => {
            let mut conditions: Vec<_> = conditions.iter().filter(|(key, _)| !key.starts_with('.')).collect();
            conditions.sort_by_key(|(key, _)| CONDITIONS.iter().position(|known| known == key).unwrap_or(usize::MAX));
            conditions.into_iter().for_each(|(_, target)| targets(target, out));
        }
        _ => {}
    }
}
