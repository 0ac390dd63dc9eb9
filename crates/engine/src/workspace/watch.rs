//! Watches the disk for changes, using the operating system's notifications.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notify::event::ModifyKind;
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::scope::is_ignore_file;
use super::{Root, is_relevant};

/// Whether the system can watch a whole tree as cheaply as one folder. Elsewhere each folder needs its own watch, so
/// ignored folders are not watched.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

/// Whether a "modified" event for this path needs handling. Such events must be filtered, because a folder is reported
/// as modified whenever anything in it changes. Creations, moves and deletions always need handling.
pub fn write_matters(path: &Path) -> bool {
    is_relevant(path) || is_ignore_file(path)
}

pub struct Watcher {
    system: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
}

impl Watcher {
    /// `changed` is called with the paths to look at again, or with `None` when the system has dropped events.
    pub fn new(changed: impl Fn(Option<Vec<PathBuf>>) + Send + 'static) -> notify::Result<Self> {
        let handle = move |event: notify::Result<Event>| match event {
            Ok(event) if event.need_rescan() => changed(None),
            Ok(Event { kind, mut paths, .. }) => {
                if matches!(kind, EventKind::Modify(how) if !matches!(how, ModifyKind::Name(_))) {
                    paths.retain(|path| write_matters(path));
                }
                changed(Some(paths));
            }
            Err(error) => tracing::warn!("watching the disk: {error}"),
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        Ok(Watcher { system: RecommendedWatcher::new(handle, config)?, folders: BTreeSet::new() })
    }

    /// Watches these folders of a root, and returns whether any of them was not watched before.
    pub fn add(&mut self, root: &Root, folders: &BTreeSet<PathBuf>) -> notify::Result<bool> {
        let mode = if WATCHES_TREES && !root.is_flat { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        let mut any_new = false;
        for folder in folders.iter().filter(|&folder| !WATCHES_TREES || *folder == root.path) {
            if self.folders.insert(folder.clone()) {
                any_new = true;
                match self.system.watch(folder, mode) {
                    Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => return Err(error),
                    // The folder is unreadable or already gone, so no change in it can be missed.
                    Err(error) => tracing::debug!("watching {}: {error}", folder.display()),
                    Ok(()) => {}
                }
            }
        }
        Ok(any_new)
    }

    pub fn remove(&mut self, is_unwanted: impl Fn(&Path) -> bool) {
        for folder in self.folders.extract_if(.., |folder| is_unwanted(folder)) {
            // The watch on a deleted folder has ended by itself.
            self.system.unwatch(&folder).ok();
        }
    }
}
