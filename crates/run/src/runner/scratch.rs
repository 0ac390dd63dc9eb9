//! A temporary copy of a work tree, uncommitted files included. No link in the copy leads back to the original.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, io};

use anyhow::{Context, Result, ensure};
use lacuna_engine::workspace::{INSTALLED_PACKAGES, is_build_output, may_be_project};
use oxc_resolver::PathUtil;
use rayon::prelude::*;
use tempfile::TempDir;

use super::Control;

const PREFIX: &str = "lacuna-scratch-";
/// This file stays locked while a copy is in use, so that [`sweep`] can tell an abandoned copy from a live one.
const LOCK: &str = ".lock";
/// Folders that are not copied. A `.git` file or folder could let a test change the real repository.
const LEFT_OUT: [&str; 4] = [".git", ".gradle", ".lacuna", ".stryker-tmp"];

pub struct Scratch {
    pub original: PathBuf,
    pub root: PathBuf,
    /// Each link of the copy that leads out of the work tree, with its target.
    outward_links: Mutex<Vec<(PathBuf, PathBuf)>>,
    // Fields drop in order, so the lock is closed before its folder is deleted.
    _lock: File,
    holder: TempDir,
}

impl Scratch {
    /// Copies the work tree at `original`. Files that git ignores are copied too, since builds need them.
    /// `node_modules` is included only if `with_packages` is set. It is copied and not linked, because test runners
    /// write there.
    pub fn of(original: &Path, with_packages: bool, control: &Control) -> Result<Scratch> {
        ensure!(
            may_be_project(original),
            "{} holds your home folder, which Lacuna does not copy; run it in the project's own folder",
            original.display()
        );
        control.tell("Copying the work tree");
        sweep();
        let mut builder = tempfile::Builder::new();
        // Only the user may read the copy, since the project may be private and its ignored files are copied too.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let holder = builder.prefix(PREFIX).tempdir()?;
        let lock = tempfile::NamedTempFile::new_in(&holder)?;
        lock.as_file().lock()?;
        let lock = lock.persist(holder.path().join(LOCK))?;
        // The copy keeps the original folder's name, because Gradle names a project after its folder.
        let root = dunce::canonicalize(holder.path())?.join(original.file_name().unwrap_or("project".as_ref()));
        let scratch = Scratch { original: original.into(), root, outward_links: Mutex::default(), _lock: lock, holder };
        scratch.copy(original, with_packages, control).context("cannot make a scratch copy")?;
        Ok(scratch)
    }

    /// The path in the copy that corresponds to a path of the work tree.
    pub fn inside(&self, path: &Path) -> PathBuf {
        self.root.join(path.strip_prefix(&self.original).unwrap_or(path))
    }

    pub fn outside(&self, path: &Path) -> PathBuf {
        self.original.join(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// Rewrites each path below the work tree in a command's argument to the same path in the copy.
    pub fn redirect(&self, word: &str) -> String {
        let [original, copy] = [&self.original, &self.root].map(|root| root.join("").to_string_lossy().into_owned());
        let mut redirected = String::new();
        let mut rest = word;
        while let Some((before, after)) = rest.split_once(&original) {
            // The match must start a path: with a work tree at `/app`, the text `src/app/` must stay as it is.
            let is_mid_path = before.ends_with(|last: char| last.is_alphanumeric() || "._-*".contains(last));
            redirected.extend([before, if is_mid_path { &original } else { &copy }]);
            rest = after;
        }
        redirected + rest
    }

    /// A path beside the copy, for a file that is no part of the project.
    pub fn aside(&self, name: &str) -> PathBuf {
        self.holder_path().join(format!(".{name}"))
    }

    /// The private folder around the copy, with no link in its path.
    pub fn holder_path(&self) -> &Path {
        self.root.parent().unwrap_or(self.holder.path())
    }

    pub fn outward_links(&self) -> Vec<(PathBuf, PathBuf)> {
        self.outward_links.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Writes a file into the copy, or deletes it if `contents` is None. `path` is in the work tree. No link is
    /// followed.
    pub fn put(&self, path: &Path, contents: Option<&[u8]>) -> Result<()> {
        let copy_path = self.inside(path);
        let folder = copy_path.ancestors().skip(1).find_map(|folder| dunce::canonicalize(folder).ok());
        ensure!(folder.is_some_and(|it| it.starts_with(&self.root)), "{} leads out of the workspace", path.display());
        match copy_path.symlink_metadata() {
            Ok(old) if old.is_dir() => fs::remove_dir_all(&copy_path)?,
            Ok(_) => fs::remove_file(&copy_path)?,
            Err(_) => {}
        }
        if let Some((contents, folder)) = contents.zip(copy_path.parent()) {
            fs::create_dir_all(folder).and_then(|()| fs::write(&copy_path, contents))?;
        }
        Ok(())
    }

    fn copy(&self, folder: &Path, with_packages: bool, control: &Control) -> Result<()> {
        control.check()?;
        fs::create_dir(self.inside(folder))?;
        // An unreadable folder, such as a database's, is skipped: a build could not read it either.
        let Ok(entries) = fs::read_dir(folder) else { return Ok(()) };
        entries.flatten().par_bridge().try_for_each(|entry| {
            let (path, name, kind) = (entry.path(), entry.file_name(), entry.file_type()?);
            let is_left_out = LEFT_OUT.iter().any(|it| name == *it)
                || (name == INSTALLED_PACKAGES && !with_packages)
                || name.to_string_lossy().starts_with(PREFIX)
                || (is_build_output(&path) && !path.iter().any(|part| part == INSTALLED_PACKAGES));
            let copied = match () {
                _ if is_left_out => Ok(()),
                _ if kind.is_dir() => return self.copy(&path, with_packages, control),
                _ if kind.is_symlink() => self.link(&path),
                // An interpreter trusts its compiled files only while the sources keep their times.
                _ if kind.is_file() && path.iter().any(|part| part == "site-packages") => self.copy_with_time(&path),
                _ if kind.is_file() => fs::copy(&path, self.inside(&path)).map(drop),
                _ => Ok(()),
            };
            match copied {
                Err(error) if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::NotFound) => {
                    Ok(())
                }
                copied => copied.with_context(|| path.display().to_string()),
            }
        })
    }

    fn copy_with_time(&self, file: &Path) -> io::Result<()> {
        fs::copy(file, self.inside(file))?;
        File::options().append(true).open(self.inside(file))?.set_modified(file.metadata()?.modified()?)
    }

    /// Copies a link. A target in the work tree becomes the same path in the copy. A link to a folder above the work
    /// tree is dropped.
    fn link(&self, link: &Path) -> io::Result<()> {
        let written = link.parent().unwrap_or(link).join(fs::read_link(link)?).normalize();
        // The target may not exist, so only its longest existing prefix is resolved.
        let real = written.ancestors().find_map(|part| Some((part, dunce::canonicalize(part).ok()?)));
        let target = real.map_or(written.clone(), |(part, real)| {
            real.iter().chain(written.iter().skip(part.iter().count())).collect()
        });
        match (target.starts_with(&self.original), self.original.starts_with(&target)) {
            (true, _) => make_link(&self.inside(&target), &self.inside(link), target.is_dir()),
            (false, true) => Ok(()),
            (false, false) => {
                let mut outward = self.outward_links.lock().unwrap_or_else(PoisonError::into_inner);
                outward.push((self.inside(link), target.clone()));
                make_link(&target, &self.inside(link), target.is_dir())
            }
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove_tree(self.holder.path());
    }
}

/// Deletes a folder and its contents. This includes folders without write permission, which overlay mounts and Go's
/// module cache leave behind.
fn remove_tree(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() {
        return;
    }
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700)).ok();
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())) {
        remove_tree(&entry.path());
    }
    fs::remove_dir_all(folder).ok();
}

/// Deletes the scratch copies of Lacuna processes that were killed before they could clean up.
fn sweep() {
    let entries = fs::read_dir(env::temp_dir()).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        if File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            remove_tree(&entry.path());
        }
    }
}

#[cfg(unix)]
pub(super) fn make_link(target: &Path, link: &Path, _: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub(super) fn make_link(target: &Path, link: &Path, is_folder: bool) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) }
}
