//! Keeps tests from being written when the code that they were run against has been edited since.

use std::path::Path;

use anyhow::{Result, bail};
use lacuna_engine::Snapshot;
use lacuna_ir::SourceFile;

use crate::runner::Overlay;
use crate::session::with_files;

/// Fails if a source that the new `test_files` use, directly or not, has changed. Other files may be edited during a
/// run. `tested` is the snapshot with which the tests ran, and `has_changed` says whether one of its files differs now.
pub fn ensure_current(
    tested: &Snapshot,
    test_files: &Overlay,
    has_changed: impl Fn(&SourceFile) -> bool,
) -> Result<()> {
    let changed = tested.files().filter(|file| !test_files.contains_key(&file.path) && has_changed(file));
    let changed: Vec<&Path> = changed.map(|file| file.path.as_path()).collect();
    if changed.is_empty() {
        return Ok(());
    }
    let with_tests = with_files(tested, test_files);
    for path in changed {
        if with_tests.dependents(path)?.iter().any(|dependent| test_files.contains_key(dependent)) {
            bail!("{} changed while the new tests were being run; run the command again", path.display());
        }
    }
    Ok(())
}

/// Whether a file on disk is no longer what was read.
pub fn differs_on_disk(file: &SourceFile) -> bool {
    let on_disk = lacuna_engine::workspace::read(&file.path).ok().flatten();
    file.skipped.is_none() && on_disk.is_none_or(|contents| contents.text != file.text)
}
