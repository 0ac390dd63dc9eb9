//! How a language's files are arranged into packages and modules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lacuna_ir::{FileIr, Role, Sym};

/// The workspace's files. All paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub roots: Vec<PathBuf>,
    /// Build and tool configurations, with their texts.
    pub manifests: BTreeMap<PathBuf, Arc<str>>,
    /// Source files, in all languages.
    pub sources: BTreeSet<PathBuf>,
}

/// One language's reading of a [`Layout`]. It is made anew when that changes, and never looks at the disk.
pub trait Project: Send + Sync {
    fn role(&self, path: &Path, code: &FileIr) -> Role;

    /// The name under which files share their top-level declarations. None where each file is a module of its own.
    fn package(&self, path: &Path, code: &FileIr) -> Option<Sym>;

    /// The class by which other languages name a file's top-level functions.
    fn facade(&self, _path: &Path, _code: &FileIr) -> Option<Sym> {
        None
    }

    /// What an import in the file at `from` leads to.
    fn resolve(&self, from: &Path, specifier: Sym) -> ImportTarget;

    /// The folder of the build file that a source file belongs to, or else of its workspace.
    fn module_root(&self, path: &Path) -> PathBuf;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ImportTarget {
    Module(PathBuf),
    /// A name as [`Project::package`] gives them. It is a library's if no file of the workspace has it.
    Package(Sym),
    /// By its usual name: `node:assert` for `assert` too.
    Library(Sym),
    /// It points into the workspace, and no file was found there.
    Missing,
}
