//! Replaces a file atomically where possible, and keeps its owner, group and permissions.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::Path;

use tempfile::TempPath;

/// New contents that are ready to replace a file. No file handle stays open, so any number of files can be staged.
pub struct StagedFile<'a> {
    destination: &'a Path,
    contents: &'a [u8],
    method: Method,
}

enum Method {
    Create(TempPath),
    Replace(TempPath),
    /// Writes in place, because the file belongs to another user and a rename would change its owner.
    Overwrite,
}

impl<'a> StagedFile<'a> {
    /// Writes the contents to a temporary file beside the destination.
    pub fn new(destination: &'a Path, contents: &'a [u8]) -> io::Result<Self> {
        let folder = destination.parent().ok_or(ErrorKind::InvalidInput)?;
        create_folders(folder)?;
        let old = match fs::metadata(destination) {
            Ok(old) => Some(old),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        // Create the file with the usual permissions. By default, `tempfile` would let only the owner read it.
        let mut file = tempfile::Builder::new().prefix(".lacuna-").make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = &old {
            if copy_owner(old, file.path()).is_err() {
                File::options().write(true).open(destination)?;
                return Ok(Self { destination, contents, method: Method::Overwrite });
            }
            file.as_file().set_permissions(old.permissions())?;
        } else {
            inherit_owner(file.path(), folder)?;
        }
        file.as_file_mut().write_all(contents)?;
        file.as_file().sync_all()?;
        let path = file.into_temp_path();
        let method = if old.is_some() { Method::Replace(path) } else { Method::Create(path) };
        Ok(Self { destination, contents, method })
    }

    pub fn commit(self) -> io::Result<()> {
        match self.method {
            Method::Create(path) => Ok(path.persist_noclobber(self.destination)?),
            Method::Replace(path) => Ok(path.persist(self.destination)?),
            Method::Overwrite => overwrite(self.destination, self.contents),
        }
    }
}

/// Overwrites a file in place. The file is extended first, so that a full disk is noticed before any old byte changes.
fn overwrite(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let old_length = file.seek(SeekFrom::End(0))?;
    let (head, tail) = contents.split_at(contents.len().min(old_length as usize));
    if let Err(error) = file.write_all(tail) {
        file.set_len(old_length)?;
        return Err(error);
    }
    file.rewind()?;
    file.write_all(head)?;
    file.set_len(contents.len() as u64)?;
    file.sync_all()
}

fn create_folders(folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent().filter(|_| !folder.is_dir()) else { return Ok(()) };
    create_folders(parent)?;
    fs::create_dir(folder)?;
    inherit_owner(folder, parent)
}

#[cfg(unix)]
fn copy_owner(from: &Metadata, to: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, lchown};

    let present = fs::symlink_metadata(to)?;
    if (present.uid(), present.gid()) == (from.uid(), from.gid()) {
        return Ok(());
    }
    lchown(to, Some(from.uid()), Some(from.gid()))
}

/// If the user root created `new`, gives it to the owner of its folder `parent`, so that it stays editable after a run
/// in a container or under `sudo`.
#[cfg(unix)]
fn inherit_owner(new: &Path, parent: &Path) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;

    if fs::symlink_metadata(new)?.uid() == 0 {
        // Root in a user namespace may be unable to change the owner. The file is still worth writing.
        copy_owner(&fs::metadata(parent)?, new).ok();
    }
    Ok(())
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &Path) -> io::Result<()> {
    Ok(())
}

#[cfg(not(unix))]
fn inherit_owner(_: &Path, _: &Path) -> io::Result<()> {
    Ok(())
}
