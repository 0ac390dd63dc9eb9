//! Finds the workspace that a path belongs to.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The nearest folder at or above an absolute path that is the top of a git work tree, unless that is a home folder.
pub fn git_root(path: &Path) -> Option<PathBuf> {
    // In a submodule or a linked work tree, `.git` is a file.
    path.ancestors()
        .find(|folder| folder.join(".git").exists())
        .filter(|root| may_be_project(root))
        .map(Path::to_path_buf)
}

/// Whether a folder may be a project's root. The home folder and those above it never are, even with a dotfiles
/// repository or a stray `package.json`.
pub fn may_be_project(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    folder.parent().is_some() && !home.is_some_and(|home| home.starts_with(folder))
}

/// The workspace of a [`located`] path: its git root, or else the current folder. A path outside both belongs to the
/// nearest folder with a build file, or else to its own folder.
pub fn root_of(path: &Path, current_folder: &Path) -> PathBuf {
    let own_folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    git_root(own_folder).unwrap_or_else(|| {
        if path.starts_with(current_folder) && may_be_project(current_folder) {
            return current_folder.into();
        }
        own_folder
            .ancestors()
            .take_while(|folder| may_be_project(folder))
            .find(|folder| holds_manifest(folder))
            .unwrap_or(own_folder)
            .into()
    })
}

/// Normalizes an existing path to the form that a scan produces: absolute, without `..` and with links to folders
/// resolved. A link to a file keeps its own name.
pub fn located(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (fs::metadata(&path)?.is_dir(), path.parent(), path.file_name()) {
        (false, Some(folder), Some(name)) => Ok(dunce::canonicalize(folder)?.join(name)),
        _ => dunce::canonicalize(path),
    }
}

fn holds_manifest(folder: &Path) -> bool {
    // A hidden manifest holds a tool's settings and may be in any folder, so it does not mark a project.
    let is_build_file = |entry: fs::DirEntry| {
        !entry.file_name().as_encoded_bytes().starts_with(b".") && lacuna_language::is_manifest(&entry.path())
    };
    fs::read_dir(folder).is_ok_and(|entries| entries.flatten().any(is_build_file))
}
