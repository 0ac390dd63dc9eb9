//! Lists the files in git's index. Git never ignores a tracked file, whatever `.gitignore` says.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use super::history::listed_paths;
use super::is_relevant;
use super::read::is_document;
use super::root::git_root;

pub type TrackedFiles = Arc<BTreeSet<PathBuf>>;

/// The modification time and the size of git's index file.
type IndexStamp = (SystemTime, u64);

/// The cached listing of each repository. The server asks after every change on disk, and must not start git each time.
static KNOWN: Mutex<BTreeMap<PathBuf, (IndexStamp, TrackedFiles)>> = Mutex::new(BTreeMap::new());

/// The tracked sources, manifests, settings and documents of the repository around a folder. Empty outside git.
pub fn tracked_files(folder: &Path) -> TrackedFiles {
    let Some(repository) = git_root(folder) else { return TrackedFiles::default() };
    let Some(stamp) = index_stamp(&repository) else { return TrackedFiles::default() };
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, files)) = known().get(&repository).filter(|(known_stamp, _)| *known_stamp == stamp) {
        return files.clone();
    }
    let listed = listed_paths(&repository, &["ls-files", "-z", "--cached", "--recurse-submodules"]);
    let files: TrackedFiles = Arc::new(listed.into_iter().filter(|it| is_relevant(it) || is_document(it)).collect());
    known().insert(repository, (stamp, files.clone()));
    files
}

/// The patterns in `.git/info/exclude` of the repository around a folder. No watcher reports a change to them.
pub fn local_excludes(folder: &Path) -> Option<Vec<u8>> {
    let own = git_folder(&git_root(folder)?)?;
    // Linked work trees share the file with the main one.
    let common = fs::read_to_string(own.join("commondir")).map_or(own.clone(), |common| own.join(common.trim()));
    fs::read(common.join("info/exclude")).ok()
}

fn git_folder(repository: &Path) -> Option<PathBuf> {
    let folder = repository.join(".git");
    // In a submodule or a linked work tree, `.git` is a file that names the folder.
    if !folder.is_file() {
        return Some(folder);
    }
    Some(repository.join(fs::read_to_string(&folder).ok()?.strip_prefix("gitdir:")?.trim()))
}

fn index_stamp(repository: &Path) -> Option<IndexStamp> {
    let index = fs::metadata(git_folder(repository)?.join("index")).ok()?;
    Some((index.modified().ok()?, index.len()))
}
