//! How a language's files are arranged into packages and modules.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use lacuna_ir::{FileIr, Role, Sym};

use crate::data_schema::DataSchema;
use crate::testing::Collected;
use crate::web::FrontEnd;

/// The workspace's files. All paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub roots: Vec<PathBuf>,
    /// Build and tool configurations, and tests in a language that has no front end here, with their texts.
    pub manifests: BTreeMap<PathBuf, Arc<str>>,
    /// Source files, in all languages.
    pub sources: BTreeSet<PathBuf>,
    /// Built from `sources` on first use.
    pub tables: OnceLock<SourceTables>,
}

/// The source files by the parts of their paths, so that work on one file need not go through all others.
#[derive(Clone, Debug)]
pub struct SourceTables {
    by_folder: HashMap<PathBuf, Vec<PathBuf>>,
    by_stem: HashMap<OsString, Vec<PathBuf>>,
    folders_by_name: HashMap<OsString, Vec<PathBuf>>,
}

impl Layout {
    /// The source files in a folder and its sub-folders.
    pub fn sources_below<'a>(&'a self, folder: &Path) -> impl Iterator<Item = &'a PathBuf> + Clone + use<'a> {
        let folder = folder.to_owned();
        self.sources.range(folder.clone()..).take_while(move |path| path.starts_with(&folder))
    }

    /// The source files directly in a folder.
    pub fn sources_in(&self, folder: &Path) -> &[PathBuf] {
        self.tables().by_folder.get(folder).map_or(&[], Vec::as_slice)
    }

    /// The source files that have this name without their extension.
    pub fn sources_named(&self, stem: &str) -> &[PathBuf] {
        self.tables().by_stem.get(OsStr::new(stem)).map_or(&[], Vec::as_slice)
    }

    /// The folders of this name that hold source files.
    pub fn folders_named(&self, name: &OsStr) -> &[PathBuf] {
        self.tables().folders_by_name.get(name).map_or(&[], Vec::as_slice)
    }

    fn tables(&self) -> &SourceTables {
        self.tables.get_or_init(|| {
            let paths = || self.sources.iter().cloned();
            let by_folder = paths().into_group_map_by(|path| path.parent().unwrap_or(path).to_owned());
            let by_stem = paths().into_group_map_by(|path| path.file_stem().unwrap_or_default().to_owned());
            let folders = by_folder.keys().cloned().sorted();
            let folders_by_name = folders.into_group_map_by(|folder| folder.file_name().unwrap_or_default().to_owned());
            SourceTables { by_folder, by_stem, folders_by_name }
        })
    }
}

/// One language's view of a [`Layout`]. A project never reads the disk. It is rebuilt when a manifest changes, or a
/// source file of its platform is added or removed.
pub trait Project: Send + Sync {
    /// Whether a file is production code, a test, a test helper, or background such as generated code.
    fn role(&self, path: &Path, code: &FileIr) -> Role;

    /// The package whose files share their top-level declarations, or `None` if each file is a module of its own.
    fn package(&self, path: &Path, code: &FileIr) -> Option<Sym>;

    /// The class through which other languages call a file's top-level functions, such as Kotlin's `UtilsKt`.
    fn facade(&self, _path: &Path, _code: &FileIr) -> Option<Sym> {
        None
    }

    /// Resolves an import in the file at `from`.
    fn resolve(&self, from: &Path, specifier: Sym) -> ImportTarget;

    /// The folder of the build file that a source file belongs to, or its workspace root if there is no build file.
    fn module_root(&self, path: &Path) -> PathBuf;

    /// What a source file is to the front end that it belongs to, if a browser runs its package.
    fn front_end(&self, _path: &Path) -> Option<FrontEnd> {
        None
    }

    /// Whether a name occurs in the tests that are written in a language which Lacuna cannot read, such as Groovy.
    fn is_in_unread_tests(&self, _name: &str) -> bool {
        false
    }

    /// Whether the runner's settings for a file let it collect something.
    fn collects(&self, _path: &Path, _what: Collected) -> bool {
        true
    }

    /// The files that a framework loads by convention before it runs a test file. `None` if there is no such framework.
    fn framework_files(&self, _test: &Path, _code: &FileIr) -> Option<Vec<PathBuf>> {
        None
    }

    /// The files of the command `name`, if the library function with this simple name runs commands by their names.
    fn command_files(&self, _function: &str, _name: &str) -> Option<Vec<PathBuf>> {
        None
    }

    /// The database schema whose generated client a source file may use.
    fn data_schema(&self, _path: &Path) -> Option<&DataSchema> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ImportTarget {
    Module(PathBuf),
    /// A package, named as by [`Project::package`]. The package belongs to a library if no workspace file is in it.
    Package(Sym),
    /// A library module under its canonical name, so `assert` and `node:assert` are both `node:assert`.
    Library(Sym),
    /// The import points into the workspace, but no file exists there.
    Missing,
}
