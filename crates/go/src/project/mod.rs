//! Go's modules and packages: which package a file is in, and where an import path leads.

mod manifest;
mod role;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::{FileIr, Role, Sym, sym};
use lacuna_language::{ImportTarget, Layout, Project};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::manifest::Manifest;

/// The files that configure golangci-lint.
pub const LINTER_CONFIGS: [&str; 2] = [".golangci.yml", ".golangci.yaml"];

pub fn is_manifest(name: &str) -> bool {
    LINTER_CONFIGS.contains(&name) || matches!(name, "go.mod" | "go.work")
}

pub fn read(layout: &Layout) -> Box<dyn Project> {
    let manifests = |name: &'static str| {
        let named = layout.manifests.iter().filter(move |(path, _)| path.ends_with(name));
        named.map(|(path, text)| (folder_of(path).to_owned(), Manifest::read(folder_of(path), text)))
    };
    let mut project = GoProject {
        roots: layout.roots.clone(),
        modules: manifests("go.mod").collect(),
        workspaces: manifests("go.work").collect(),
        ..GoProject::default()
    };
    for (root, module) in project.modules.iter().sorted_by_key(|(root, _)| root.components().count()) {
        if let Some(path) = &module.module {
            project.roots_by_module_path.entry(path.clone()).or_default().push(root.clone());
        }
    }
    let sources = layout.sources.iter().filter(|path| path.extension().is_some_and(|extension| extension == "go"));
    project.folders = sources.map(|path| folder_of(path).to_owned()).collect();
    for folder in project.folders.iter().filter(|folder| project.module_of(folder).is_none()).sorted() {
        let Some(outside) = project.root_of(folder).and_then(Path::parent) else { continue };
        project.folders_without_module.entry(relative_import_path(folder, outside)).or_insert_with(|| folder.clone());
    }
    Box::new(project)
}

#[derive(Default)]
struct GoProject {
    roots: Vec<PathBuf>,
    /// Each go.mod, by its folder.
    modules: BTreeMap<PathBuf, Manifest>,
    /// Each go.work, by its folder.
    workspaces: BTreeMap<PathBuf, Manifest>,
    /// For each module path, the folders of the modules that declare it, outermost first.
    roots_by_module_path: FxHashMap<String, Vec<PathBuf>>,
    /// The folders that hold Go files.
    folders: FxHashSet<PathBuf>,
    /// The folders outside any module, keyed by their path from the workspace root's name onwards. Such a folder has no
    /// import path, so an import can only be matched to it by the import's last segments.
    folders_without_module: FxHashMap<String, PathBuf>,
}

impl GoProject {
    fn module_of(&self, folder: &Path) -> Option<(&PathBuf, &Manifest)> {
        nearest(&self.modules, folder)
    }

    fn root_of(&self, path: &Path) -> Option<&Path> {
        path.ancestors().find_map(|folder| self.roots.iter().find(|root| *root == folder)).map(PathBuf::as_path)
    }

    /// A unique key for a folder's package. The key is the import path, unless that is missing or shared with another
    /// module, in which case the key includes the folder.
    fn key(&self, folder: &Path) -> String {
        let Some((root, Manifest { module: Some(module), .. })) = self.module_of(folder) else {
            return folder.to_string_lossy().into_owned();
        };
        let path =
            if folder == root { module.clone() } else { format!("{module}/{}", relative_import_path(folder, root)) };
        let is_first_root = self.roots_by_module_path.get(module).and_then(|roots| roots.first()) == Some(root);
        if is_first_root { path } else { format!("{}:{path}", root.display()) }
    }

    /// Whether a module is only another module's test data or vendored copy.
    fn is_foreign(&self, root: &Path) -> bool {
        let outer = root.ancestors().skip(1).filter(|folder| self.modules.contains_key(*folder)).last();
        outer.is_some_and(|outer| relative_import_path(root, outer).split('/').any(role::holds_foreign_code))
    }

    fn imported_folder(&self, from: &Path, specifier: &str) -> Option<PathBuf> {
        if specifier.starts_with('.') {
            return Some(manifest::join(from, specifier)).filter(|folder| self.folders.contains(folder));
        }
        let Some((own_root, own)) = self.module_of(from) else {
            let endings = specifier.match_indices('/').map(|(at, _)| &specifier[at + 1..]);
            let whole = Some(specifier).filter(|specifier| specifier.contains('/'));
            let folders_without_module =
                whole.into_iter().chain(endings).find_map(|ending| self.folders_without_module.get(ending));
            return folders_without_module.cloned().or_else(|| self.in_any_module(specifier, &[]));
        };
        let workspace = nearest(&self.workspaces, own_root).map(|(_, workspace)| workspace);
        let mut replacements = workspace.into_iter().chain([own]).flat_map(|manifest| &manifest.replacements);
        (own.module.as_ref())
            .and_then(|module| self.in_module(specifier, module, own_root))
            .or_else(|| replacements.find_map(|(module, root)| self.in_module(specifier, module, root)))
            .or_else(|| self.in_any_module(specifier, workspace.map_or(&[], |workspace| &workspace.uses)))
    }

    /// Resolves an import in any module of the workspace. The longest matching module path wins. If several modules
    /// declare that path, the `preferred` ones are tried first.
    fn in_any_module(&self, specifier: &str, preferred: &[PathBuf]) -> Option<PathBuf> {
        let mut prefixes = std::iter::successors(Some(specifier), |path| Some(path.rsplit_once('/')?.0));
        prefixes.find_map(|module| {
            // A workspace module named `errors` or `log` must not hide the standard package of that name from other
            // modules.
            let is_unmistakable = module.contains('.') || module != specifier;
            let roots = self.roots_by_module_path.get(module)?.iter();
            let others = roots.clone().filter(|root| is_unmistakable && !self.is_foreign(root));
            let mut candidates = roots.filter(|root| preferred.contains(root)).chain(others);
            candidates.find_map(|root| self.in_module(specifier, module, root))
        })
    }

    fn in_module(&self, specifier: &str, module: &str, root: &Path) -> Option<PathBuf> {
        let folder = manifest::join(root, below(specifier, module)?);
        let is_in_nested_module =
            || self.module_of(&folder).is_some_and(|(owner, _)| owner != root && owner.starts_with(root));
        (self.folders.contains(&folder) && !is_in_nested_module()).then_some(folder)
    }
}

impl Project for GoProject {
    fn role(&self, path: &Path, code: &FileIr) -> Role {
        let root = self.module_root(path);
        if self.is_foreign(&root) { Role::Background } else { role::of(path.strip_prefix(&root).unwrap_or(path), code) }
    }

    fn package(&self, path: &Path, code: &FileIr) -> Option<Sym> {
        let key = self.key(folder_of(path));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Some(if role::is_left_out_of_builds(path, code) {
            sym(&format!("{key}/{name}"))
        } else if name.ends_with("_test.go") && code.package.is_some_and(|package| package.ends_with("_test")) {
            sym(&format!("{key}_test"))
        } else {
            sym(&key)
        })
    }

    fn resolve(&self, from: &Path, specifier: Sym) -> ImportTarget {
        match self.imported_folder(folder_of(from), &specifier) {
            Some(folder) => ImportTarget::Package(sym(&self.key(&folder))),
            None => ImportTarget::Library(specifier),
        }
    }

    fn module_root(&self, path: &Path) -> PathBuf {
        let module = self.module_of(path).map(|(root, _)| root.as_path());
        module.or_else(|| self.root_of(path)).unwrap_or(folder_of(path)).to_owned()
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn nearest<'m>(manifests: &'m BTreeMap<PathBuf, Manifest>, path: &Path) -> Option<(&'m PathBuf, &'m Manifest)> {
    path.ancestors().find_map(|folder| manifests.get_key_value(folder))
}

/// The relative path from `base` to `folder`, with `/` as in an import path.
fn relative_import_path(folder: &Path, base: &Path) -> String {
    folder.strip_prefix(base).unwrap_or(folder).iter().map(|name| name.to_string_lossy()).join("/")
}

/// The rest of an import path after `prefix`, or `None` if the path is not `prefix` or below it.
fn below<'p>(path: &'p str, prefix: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(prefix)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}
