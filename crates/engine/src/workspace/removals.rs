//! Finds the files that were deleted after a report was written. Deleting a test makes a report stale, but leaves no
//! file whose modification time would show it.
//!
//! Git knows which files are gone, and their folder's modification time says whether that may have happened after the
//! report. For a file that git never tracked, the folder's time is the only evidence.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use lacuna_ir::Removals;

use super::history::deleted_since;
use super::root::git_root;

/// How far apart the timestamps of a new file and of its folder may be.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// The deletions in a workspace since its oldest report.
pub struct RemovalLog {
    /// The deleted source files, each with the latest time at which it can have been deleted.
    files: Vec<(PathBuf, SystemTime)>,
    /// The folders whose last change created no entry, and so may have been a deletion, each with the time of that
    /// change.
    folders: Vec<(PathBuf, SystemTime)>,
}

impl RemovalLog {
    /// Finds the deletions after the time `since`. `homes` are the folders of the builds that have reports, and
    /// `sources` are the source files that exist now.
    pub fn read(homes: &BTreeSet<&Path>, sources: &[&Path], since: SystemTime) -> RemovalLog {
        let repositories: BTreeSet<PathBuf> = homes.iter().filter_map(|home| git_root(home)).collect();
        let is_top = |folder: &Path| homes.contains(folder) || repositories.contains(folder);
        let folders: BTreeSet<&Path> = sources.iter().flat_map(|source| source.ancestors().skip(1)).collect();
        let changed: BTreeMap<&Path, SystemTime> = folders
            .into_iter()
            .filter(|folder| folder.ancestors().any(is_top))
            .filter_map(|folder| Some((folder, fs::metadata(folder).ok()?.modified().ok()?)))
            .filter(|&(_, modified)| modified > since)
            .collect();

        let folders = changed.iter().filter(|&(folder, &modified)| !gained_an_entry(folder, modified));
        let folders = folders.map(|(&folder, &modified)| (folder.to_owned(), modified)).collect();
        let deleted = repositories.iter().flat_map(|repository| deleted_since(repository, since));
        let deleted = deleted.filter(|path| lacuna_language::language_of(path).is_some() && !path.exists());
        let with_time = |path: PathBuf| {
            let folder = path.ancestors().find_map(|folder| fs::metadata(folder).ok())?;
            Some((path, folder.modified().ok()?))
        };
        RemovalLog { files: deleted.filter_map(with_time).collect(), folders }
    }

    pub fn after(&self, time: SystemTime) -> Removals {
        let later = |entries: &[(PathBuf, SystemTime)]| {
            entries.iter().filter(|(_, removed)| *removed > time).map(|(path, _)| path.clone()).collect()
        };
        Removals { files: later(&self.files), folders: later(&self.folders) }
    }
}

/// Whether a newly created entry explains the folder's modification time.
fn gained_an_entry(folder: &Path, modified: SystemTime) -> bool {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| entry.metadata().ok());
    let mut births = entries.filter_map(|entry| entry.created().or_else(|_| entry.modified()).ok());
    births.any(|born| born + CLOCK_TICK >= modified)
}
