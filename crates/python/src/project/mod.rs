//! Arranges Python files into projects, and resolves their imports as the interpreter would under pytest.

mod django;
mod roles;
mod settings;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use itertools::Itertools;
use lacuna_ir::{FileIr, Role, Sym};
use lacuna_language::testing::Collected;
use lacuna_language::{ImportTarget, Layout, Project};
use rustc_hash::{FxHashMap, FxHashSet};
pub use settings::Settings;

use crate::built_ins::is_standard;

/// The specifier for the `__init__.py` that is loaded before a module.
pub const ENCLOSING_PACKAGE: &str = "<package>";
/// The specifier for the nearest `conftest.py` above a test or another `conftest.py`.
pub const NEAREST_CONFTEST: &str = "<conftest>";

const INIT: &str = "__init__.py";
/// The files that make their folder a project.
const PROJECT_FILES: [&str; 5] = ["pyproject.toml", "setup.cfg", "setup.py", "Pipfile", "manage.py"];

pub fn is_manifest(name: &str) -> bool {
    matches!(name, "pyproject.toml" | "setup.cfg" | "pytest.ini" | ".pytest.ini" | "tox.ini" | "Pipfile")
        || matches!(name, "ruff.toml" | ".ruff.toml")
        || name.contains("requirements") && name.ends_with(".txt")
}

pub fn read(layout: &Layout) -> Box<dyn Project> {
    Box::new(Workspace::of(layout))
}

pub struct Workspace {
    sources: FxHashSet<PathBuf>,
    /// The folders that have a source file below them.
    folders: FxHashSet<PathBuf>,
    /// The folders that have a file below them which is named like a test.
    test_folders: FxHashSet<PathBuf>,
    /// The settings of each project, by its folder. Each root of the workspace is one.
    projects: BTreeMap<PathBuf, Settings>,
    /// For the name of each top-level module or package, the import roots of all projects that have one. Built on first use.
    roots_by_name: OnceLock<FxHashMap<OsString, Vec<PathBuf>>>,
}

impl Workspace {
    pub fn of(layout: &Layout) -> Workspace {
        let sources = layout.sources.iter().filter(|path| path.extension().is_some_and(|extension| extension == "py"));
        let sources: FxHashSet<_> = sources.cloned().collect();
        let is_marker = |path: &&PathBuf| PROJECT_FILES.iter().any(|name| path.ends_with(name));
        // A `setup.py` or a `manage.py` inside a package is one of its modules.
        let marked = layout.manifests.keys().chain(&sources).filter(is_marker).filter_map(|path| path.parent());
        let marked = marked.filter(|folder| !sources.contains(&folder.join(INIT)));
        let roots = marked.chain(layout.roots.iter().map(PathBuf::as_path)).filter(|_| !sources.is_empty());
        Workspace {
            projects: roots.unique().map(|root| (root.into(), Settings::read(layout, root))).collect(),
            folders: folders_above(sources.iter()),
            test_folders: folders_above(sources.iter().filter(|path| roles::is_named_like_test(path))),
            sources,
            roots_by_name: OnceLock::new(),
        }
    }

    /// The folder and the settings of the project that a file or folder belongs to.
    pub fn project_of(&self, path: &Path) -> Option<(&PathBuf, &Settings)> {
        path.ancestors().find_map(|folder| self.projects.get_key_value(folder))
    }

    /// The folders from which a project's own packages are imported.
    pub fn import_roots(&self, project: &Path) -> Vec<PathBuf> {
        let configured = self.projects.get(project).into_iter().flat_map(|settings| settings.import_roots.clone());
        let src =
            ["src", "python", "lib"].map(|name| project.join(name)).into_iter().filter(|src| !self.is_package(src));
        configured.chain(src).chain([project.into()]).filter(|root| self.folders.contains(root)).unique().collect()
    }

    /// The import roots of all projects, which are installed together in a uv or Poetry workspace.
    pub fn all_import_roots(&self) -> impl Iterator<Item = PathBuf> {
        self.projects.keys().flat_map(|project| self.import_roots(project))
    }

    /// The dotted name under which a test imports a file. `None` if a part of it is not an identifier.
    pub fn module_name(&self, file: &Path) -> Option<String> {
        let roots = self.import_roots(self.project_of(file)?.0).into_iter().filter(|root| file.starts_with(root));
        let root = roots.max_by_key(|root| root.iter().count())?;
        let module = file.strip_prefix(root).ok()?.with_extension("");
        let steps: Option<Vec<_>> =
            module.iter().map(|step| step.to_str()).filter(|step| *step != Some("__init__")).collect();
        let is_identifier = |step: &&str| {
            step.starts_with(|first: char| !first.is_numeric())
                && step.chars().all(|it| it.is_alphanumeric() || it == '_')
        };
        steps.filter(|steps| !steps.is_empty() && steps.iter().all(is_identifier)).map(|steps| steps.join("."))
    }

    /// Whether a top-level module or package of this name is one of the workspace.
    pub fn has_top_level(&self, name: &str) -> bool {
        !self.roots_with(name.as_ref()).is_empty()
    }

    /// The import roots that have a top-level module or folder of this name.
    fn roots_with(&self, name: &OsStr) -> &[PathBuf] {
        let by_name = self.roots_by_name.get_or_init(|| {
            let ranks: FxHashMap<_, _> = self.all_import_roots().unique().zip(0..).collect();
            let folders = self.folders.iter().map(|folder| (folder, folder.file_name()));
            let entries = folders.chain(self.sources.iter().map(|file| (file, file.file_stem())));
            let placed = entries.filter_map(|(path, name)| Some((ranks.get_key_value(path.parent()?)?, name?)));
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            for ((root, _), name) in placed.sorted_by_key(|((_, rank), _)| **rank) {
                by_name.entry(name.to_owned()).or_default().push(root.clone());
            }
            by_name
        });
        by_name.get(name).map_or(&[], Vec::as_slice)
    }

    fn is_package(&self, folder: &Path) -> bool {
        self.sources.contains(&folder.join(INIT))
    }

    /// The module at a path without its extension.
    fn module_at(&self, path: &Path) -> Option<PathBuf> {
        [path.join(INIT), path.with_added_extension("py")].into_iter().find(|file| self.sources.contains(file))
    }

    fn absolute(&self, from: &Path, name: &str) -> Option<ImportTarget> {
        let relative: PathBuf = name.split('.').collect();
        let top = relative.iter().next()?;
        let own = self.project_of(from).map(|(root, _)| self.import_roots(root)).unwrap_or_default();
        // pytest puts a test's own folder on the path, or the one above its package, and so does a script.
        let around = from.ancestors().skip(1).filter(|folder| !self.is_package(folder)).map(Path::to_owned);
        let roots = own.into_iter().chain(around).chain(self.roots_with(top).iter().cloned());
        let mut is_namespace = false;
        for root in roots.filter(|root| self.folders.contains(root)) {
            match self.module_at(&root.join(&relative)) {
                Some(module) if module != from || self.is_package(&root.join(top)) => {
                    return Some(ImportTarget::Module(module));
                }
                _ => is_namespace |= self.is_package(&root.join(top)) || self.folders.contains(&root.join(&relative)),
            }
        }
        is_namespace.then_some(ImportTarget::Missing)
    }

    fn nearest(&self, name: &str, from: &Path) -> Option<PathBuf> {
        from.ancestors()
            .skip(1)
            .map(|folder| folder.join(name))
            .find(|file| file != from && self.sources.contains(file))
    }
}

impl Project for Workspace {
    fn role(&self, path: &Path, code: &FileIr) -> Role {
        self.role_of(path, code)
    }

    fn package(&self, _: &Path, _: &FileIr) -> Option<Sym> {
        None
    }

    fn resolve(&self, from: &Path, specifier: Sym) -> ImportTarget {
        let name = specifier.trim_start_matches('.');
        let found = match specifier.as_str() {
            ENCLOSING_PACKAGE => self.nearest(INIT, from),
            NEAREST_CONFTEST => self.nearest("conftest.py", from).filter(|_| self.may_be_test_code(from)),
            _ if name.len() < specifier.len() => {
                let package = from.ancestors().nth(specifier.len() - name.len());
                package.and_then(|package| {
                    self.module_at(&name.split('.').fold(package.to_owned(), |path, part| path.join(part)))
                })
            }
            _ if is_standard(name) => return ImportTarget::Library(specifier),
            _ => return self.absolute(from, name).unwrap_or(ImportTarget::Library(specifier)),
        };
        found.map_or(ImportTarget::Missing, ImportTarget::Module)
    }

    fn module_root(&self, path: &Path) -> PathBuf {
        self.project_of(path).map_or(path.parent().unwrap_or(path), |(root, _)| root).into()
    }

    fn collects(&self, path: &Path, what: Collected) -> bool {
        self.project_of(path).is_none_or(|(_, settings)| roles::collects(settings, what))
    }

    fn framework_files(&self, path: &Path, code: &FileIr) -> Option<Vec<PathBuf>> {
        self.django_files(path, code)
    }

    fn command_files(&self, function: &str, name: &str) -> Option<Vec<PathBuf>> {
        (function == "call_command").then(|| self.commands_named(name))
    }
}

fn folders_above<'p>(files: impl Iterator<Item = &'p PathBuf>) -> FxHashSet<PathBuf> {
    files.filter_map(|file| file.parent()).unique().flat_map(Path::ancestors).map(Path::to_owned).collect()
}
