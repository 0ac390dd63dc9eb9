//! Writes generated tests without losing anything that is on disk.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

use crate::model::TestFileEdit;
use crate::text::insert_all;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// An edit that has been checked against the disk.
#[derive(Debug)]
pub struct PendingWrite {
    /// Where the bytes go once links are followed.
    destination: PathBuf,
    /// As on disk, with any byte order mark. None for a new file.
    pub before: Option<String>,
    pub after: String,
}

impl PendingWrite {
    /// Fails if the file lies outside `roots`, is read-only, or is not what the edit was made for.
    pub fn check(edit: &TestFileEdit, roots: &[PathBuf]) -> Result<Self> {
        let destination = follow_links(&edit.path)?;
        let is_inside = |root| dunce::canonicalize(root).is_ok_and(|root| destination.starts_with(root));
        ensure!(roots.iter().any(is_inside), "it leads outside the workspace, to {}", destination.display());
        let before = read_writable(&destination)?;
        let (mark, text) = match (before.as_deref(), edit.before.as_deref()) {
            (None, None) => ("", ""),
            (Some(on_disk), Some(text)) if on_disk == text => ("", text),
            (Some(on_disk), Some(text)) if on_disk.strip_prefix(BYTE_ORDER_MARK) == Some(text) => {
                (BYTE_ORDER_MARK, text)
            }
            (Some(_), None) => bail!("it exists, but is not among the files that were read; is it ignored by git?"),
            (_, Some(_)) => bail!("it changed while its tests were being made; run the command again"),
        };
        let after = mark.to_owned() + &insert_all(text, &edit.insertions);
        Ok(Self { destination, before, after })
    }

    /// Puts the new text in a file beside the destination, so that a rename is all that is left to do.
    fn stage(&self) -> Result<NamedTempFile> {
        let folder = self.destination.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        // Opened like any other file, since `tempfile` by itself would let only the owner read a new test.
        let mut file =
            tempfile::Builder::new().prefix(".lacuna-").make_in(folder, |path| fs::File::create_new(path))?;
        if self.before.is_some() {
            file.as_file().set_permissions(fs::metadata(&self.destination)?.permissions())?;
        }
        file.write_all(self.after.as_bytes())?;
        file.as_file().sync_all()?;
        Ok(file)
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.destination.display())
    }
}

/// Replaces each file atomically, and none until the new text of all is on disk.
pub fn write_all(writes: &[PendingWrite]) -> Result<()> {
    let staged: Result<Vec<_>> = writes.iter().map(|write| write.stage().with_context(|| write.failure())).collect();
    for (write, file) in writes.iter().zip(staged?) {
        let moved = match write.before {
            Some(_) => file.persist(&write.destination),
            None => file.persist_noclobber(&write.destination),
        };
        moved.map_err(|failure| failure.error).with_context(|| write.failure())?;
    }
    Ok(())
}

/// The real place of a path whose last parts may not exist yet.
fn follow_links(path: &Path) -> Result<PathBuf> {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok()).context("it has no folder")?;
    let missing = path.strip_prefix(existing)?;
    ensure!(!missing.components().any(|part| part == Component::ParentDir), "it leads out of a missing folder");
    let mut real = dunce::canonicalize(existing).context("a link on its way is broken")?;
    real.extend(missing);
    Ok(real)
}

fn read_writable(path: &Path) -> Result<Option<String>> {
    match fs::read(path) {
        Ok(bytes) => {
            // A rename would replace it all the same.
            ensure!(!fs::metadata(path)?.permissions().readonly(), "it is read-only");
            Ok(Some(String::from_utf8(bytes).ok().context("it is not UTF-8")?))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}
