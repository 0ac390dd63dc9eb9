//! Resolves the imports of a Node project, and decides whether each file is production code, a test or neither.

mod aliases;
mod files;
mod packages;
mod pages;
mod prisma;
mod roles;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use dashmap::DashMap;
use lacuna_ir::{FileIr, Role, Sym, sym};
use lacuna_language::data_schema::DataSchema;
use lacuna_language::web::FrontEnd;
use lacuna_language::{ImportTarget, Layout, Project};
use oxc_resolver::{PathUtil, ResolveError, TsConfig};
use regex::Regex;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::aliases::Aliases;
use self::files::Files;
use self::packages::Packages;

/// The extensions of the non-code files that bundlers can import.
const ASSETS: &[&str] = &[
    "astro", "avif", "bmp", "css", "csv", "eot", "gif", "gql", "graphql", "hbs", "html", "ico", "jpeg", "jpg", "json",
    "json5", "less", "md", "mdx", "mp3", "mp4", "node", "otf", "pdf", "png", "sass", "scss", "sql", "styl", "svelte",
    "svg", "toml", "ttf", "txt", "vue", "wasm", "wav", "webm", "webp", "woff", "woff2", "xml", "yaml", "yml",
];

pub fn is_manifest(name: &str) -> bool {
    matches!(name, "package.json" | "jsconfig.json" | "pnpm-workspace.yaml" | "deno.json" | "deno.jsonc")
        || matches!(name, "pnpm-lock.yaml" | "yarn.lock")
        || [".mocharc", ".prettierrc", "prettier.config.", "biome.json"].iter().any(|start| name.starts_with(start))
        || name.ends_with(prisma::EXTENSION)
        || is_tsconfig(name)
        || is_runner_config(name)
        || is_bundler_config(name)
}

/// Whether a file configures a tool that compiles the sources, and may map specifiers to paths.
fn is_bundler_config(name: &str) -> bool {
    let tools = ["babel", "webpack", "svelte", "craco", "vue", "nuxt", "metro"];
    name.starts_with(".babelrc") || name.split_once(".config.").is_some_and(|(tool, _)| tools.contains(&tool))
}

fn is_tsconfig(name: &str) -> bool {
    name.starts_with("tsconfig") && name.ends_with(".json")
}

/// Whether a file configures a runner, like `jest.config.js`, `vitest.e2e.config.mts` or `jest-e2e.json`.
fn is_runner_config(name: &str) -> bool {
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    let mut words = stem.split(['.', '-']);
    matches!(words.next(), Some("jest" | "vitest" | "vite"))
        && match extension {
            "json" => true,
            "js" | "cjs" | "mjs" | "ts" | "cts" | "mts" => words.any(|word| matches!(word, "config" | "workspace")),
            _ => false,
        }
}

/// The name of a library without what Deno's specifiers add to it: `@std/assert` for `jsr:@std/assert@1` and for
/// `https://deno.land/std@0.224.0/assert/mod.ts`.
fn library_name(specifier: &str) -> Cow<'_, str> {
    static REGISTRY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?:jsr|npm):/?(@?[^@]+)(?:@[^/]*)?").expect("a valid pattern"));
    static STANDARD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^https://deno\.land/std(?:@[^/]*)?/(.*?)(?:/mod)?\.ts$").expect("a valid pattern")
    });
    if specifier.starts_with("https:") {
        STANDARD.replace(specifier, "@std/$1")
    } else {
        REGISTRY.replace(specifier, "$1")
    }
}

pub fn read(layout: &Layout) -> Box<dyn Project> {
    let packages = Packages::read(layout);
    let aliases = Aliases::read(layout, &packages);
    let roots = layout.roots.clone();
    let files = Files::of(layout);
    let package_of = |path: &Path| packages.around(path).map(|package| package.folder.clone()).unwrap_or_default();
    let schemas = prisma::Schemas::read(layout, package_of);
    Box::new(NodeProject { roots, files, packages, aliases, schemas, resolved: DashMap::default() })
}

struct NodeProject {
    roots: Vec<PathBuf>,
    files: Files,
    packages: Packages,
    aliases: Aliases,
    schemas: prisma::Schemas,
    /// A cache of resolved imports for each importing file, since two files in one folder may have different tsconfigs.
    resolved: DashMap<PathBuf, FxHashMap<Sym, ImportTarget>, FxBuildHasher>,
}

impl Project for NodeProject {
    fn role(&self, path: &Path, code: &FileIr) -> Role {
        let package = self.module_root(path);
        let has_own_test = || {
            ["test.ts", "spec.ts", "test.js", "spec.js"]
                .iter()
                .any(|end| self.files.module_at(&path.with_extension(end)).is_some())
        };
        roles::role(path, self.workspace_root(path).unwrap_or(&package), &package, code, has_own_test)
    }

    fn package(&self, _path: &Path, _code: &FileIr) -> Option<Sym> {
        None
    }

    fn resolve(&self, from: &Path, specifier: Sym) -> ImportTarget {
        if let Some(known) = self.resolved.get(from).and_then(|targets| targets.get(&specifier).cloned()) {
            return known;
        }
        let target = self.target(from, &specifier);
        self.resolved.entry(from.into()).or_default().insert(specifier, target.clone());
        target
    }

    fn module_root(&self, path: &Path) -> PathBuf {
        let root = self.packages.around(path).map(|package| package.folder.as_path());
        root.or_else(|| self.workspace_root(path)).or(path.parent()).unwrap_or(path).into()
    }

    fn front_end(&self, path: &Path) -> Option<FrontEnd> {
        pages::front_end(self.packages.around(path)?, path)
    }

    fn data_schema(&self, path: &Path) -> Option<&DataSchema> {
        self.schemas.of(&self.module_root(path))
    }
}

impl NodeProject {
    fn workspace_root(&self, path: &Path) -> Option<&Path> {
        let around = self.roots.iter().filter(|root| path.starts_with(root));
        around.max_by_key(|root| root.as_os_str().len()).map(PathBuf::as_path)
    }

    fn target(&self, from: &Path, specifier: &str) -> ImportTarget {
        let library = || ImportTarget::Library(sym(&library_name(specifier)));
        // With a query such as `?raw` or `?worker`, a bundler imports something other than the module.
        if specifier.contains('?') {
            return library();
        }
        let folder = from.parent().unwrap_or(from);
        let tsconfig = self.files.tsconfig(from);
        match self.files.resolve(folder, specifier, tsconfig.as_deref()) {
            Ok(Some(path)) => return ImportTarget::Module(self.source_of(&path, from).unwrap_or(path)),
            Ok(None) => return library(),
            Err(ResolveError::Builtin { resolved, .. }) => return ImportTarget::Library(sym(&resolved)),
            Err(_) => {}
        }
        let places = self.places(from, specifier, tsconfig.as_deref());
        let is_asset = specifier.rsplit_once('.').is_some_and(|(_, extension)| ASSETS.contains(&extension));
        // No package on a registry can start with these prefixes, so such a specifier must point into the workspace.
        let is_own = ["@/", "~/", "#"].iter().any(|prefix| specifier.starts_with(prefix));
        // A specifier that is in none of the folders for bare names is still a library's.
        let searched = self.aliases.searched_places(from, specifier);
        match places
            .iter()
            .chain(&searched)
            .find_map(|place| self.source_of(place, from).or_else(|| self.files.module_at(place)))
        {
            Some(path) => ImportTarget::Module(path),
            None if is_asset || (places.is_empty() && !is_own) => library(),
            None => ImportTarget::Missing,
        }
    }

    /// The paths in the workspace that a specifier points at, best first, whether or not anything is there.
    fn places(&self, from: &Path, specifier: &str, tsconfig: Option<&TsConfig>) -> Vec<PathBuf> {
        if specifier.starts_with(['.', '/']) {
            let place = from.parent().unwrap_or(from).normalize_with(specifier);
            let package = self.packages.at(&place);
            return package.map_or_else(|| vec![place], |package| package.entries(""));
        }
        let mut places = self.aliases.places(from, specifier);
        places.extend(tsconfig.map(|tsconfig| aliases::tsconfig_places(tsconfig, specifier)).unwrap_or_default());
        places.extend(self.packages.places(from, specifier));
        places.retain(|place| !place.iter().any(|part| part == "node_modules"));
        places
    }

    /// The source file from which a build generates the file at `path`, or `None` if none is found. If `importer` is in
    /// the same top-level folder as `path`, such as `lib` or `build`, the import means the file itself, and the result
    /// is `None` too.
    fn source_of(&self, path: &Path, importer: &Path) -> Option<PathBuf> {
        let package = self.packages.around(path)?;
        let top_folder = package.folder.join(path.strip_prefix(&package.folder).ok()?.iter().next()?);
        if importer.starts_with(top_folder) {
            return None;
        }
        package.sources_of(path).iter().find_map(|source| self.files.module_at(source))
    }
}
