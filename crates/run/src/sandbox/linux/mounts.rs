//! Builds a root file system that holds only what a policy allows. Every path keeps its name.

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use nix::errno::Errno;
use nix::mount::{MntFlags, MsFlags, mount, umount2};
use nix::sys::statvfs::{FsFlags, statvfs};
use nix::unistd::{chdir, pivot_root};

use super::DEVICES;
use crate::sandbox::policy::Access;
use crate::sandbox::{Cache, Policy, caches};

const NONE: Option<&str> = None;

/// The future root, while it is still a folder of the host's file system.
struct NewRoot {
    folder: PathBuf,
    /// The mount points that stay writable.
    writable: Vec<PathBuf>,
}

pub fn enter_new_root(policy: &Policy) -> Result<()> {
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE).context("cannot change mounts")?;
    let mut root = NewRoot { folder: policy.private_folder.join("root"), writable: Vec::new() };
    root.mount_new("tmpfs", Path::new("/"), "")?;
    root.add_kernel_folders()?;
    // Some programs, such as the JVM, use `/tmp` whatever TMPDIR says.
    for folder in ["/tmp", "/var/tmp"] {
        root.bind_writable(&policy.temporary_folder(), Path::new(folder))?;
    }
    for (path, access) in &policy.rules {
        root.apply(path, *access).with_context(|| format!("cannot mount {}", path.display()))?;
    }
    for (number, cache) in policy.caches.iter().enumerate() {
        // An overlay mount needs Linux 5.11, and cannot store its changes on another overlay. If it fails, the cache is
        // mirrored with links.
        root.overlay(cache, &policy.private_folder.join(format!("cache-{number}")))
            .or_else(|_| caches::mirror(cache))?;
    }
    root.make_the_rest_read_only()?;

    // With the same folder twice, the old root ends up on top of the new one: see pivot_root(2).
    chdir(&root.folder)?;
    pivot_root(".", ".").context("cannot change the root folder")?;
    umount2(".", MntFlags::MNT_DETACH)?;
    Ok(chdir("/")?)
}

impl NewRoot {
    fn at(&self, path: &Path) -> PathBuf {
        self.folder.iter().chain(path.iter().skip(1)).collect()
    }

    fn apply(&mut self, path: &Path, access: Access) -> Result<()> {
        match access {
            Access::Write => self.bind_writable(path, path),
            // Only the link is created here. The policy has a separate rule for the link's target.
            Access::Read if path.is_symlink() => {
                let link = self.at(path);
                fs::create_dir_all(link.parent().context("a link has no folder")?)?;
                Ok(symlink(dunce::canonicalize(path)?, link)?)
            }
            Access::Read => self.bind(path, path),
            Access::Hidden if path.is_dir() => self.mount_new("tmpfs", path, ""),
            Access::Hidden => self.bind(Path::new("/dev/null"), path),
        }
    }

    fn add_kernel_folders(&mut self) -> Result<()> {
        self.mount_new("proc", Path::new("/proc"), "")?;
        for device in DEVICES.map(Path::new) {
            self.bind_writable(device, device)?;
        }
        self.mount_new("tmpfs", Path::new("/dev/shm"), "")?;
        self.mount_new("devpts", Path::new("/dev/pts"), "newinstance,ptmxmode=0666")?;
        self.writable.extend(["/dev/shm", "/dev/pts"].map(|path| self.at(Path::new(path))));
        let streams = [("stdin", "fd/0"), ("stdout", "fd/1"), ("stderr", "fd/2")];
        for (name, target) in [("fd", "/proc/self/fd"), ("ptmx", "pts/ptmx")].into_iter().chain(streams) {
            symlink(target, self.folder.join("dev").join(name))?;
        }
        Ok(())
    }

    fn mount_new(&self, kind: &str, path: &Path, options: &str) -> Result<()> {
        let target = self.at(path);
        fs::create_dir_all(&target)?;
        mount(Some(kind), &target, Some(kind), MsFlags::MS_NOSUID, Some(options))
            .with_context(|| format!("cannot mount {kind} at {}", path.display()))
    }

    fn bind(&self, source: &Path, path: &Path) -> Result<()> {
        let target = self.at(path);
        if source.is_dir() {
            fs::create_dir_all(&target)?;
        } else if !target.exists() {
            fs::create_dir_all(target.parent().context("a file has no folder")?)?;
            File::create_new(&target)?;
        }
        Ok(mount(Some(source), &target, NONE, MsFlags::MS_BIND | MsFlags::MS_REC, NONE)?)
    }

    fn bind_writable(&mut self, source: &Path, path: &Path) -> Result<()> {
        self.writable.push(self.at(path));
        self.bind(source, path)
    }

    /// Mounts a cache at its target path, so that every change goes to the folder `storage` and the user's cache stays
    /// as it is.
    fn overlay(&mut self, cache: &Cache, storage: &Path) -> Result<()> {
        let [changes, work] = ["changes", "work"].map(|name| storage.join(name));
        fs::create_dir_all(&changes)?;
        fs::create_dir_all(&work)?;
        let escaped = |path: &Path| path.to_string_lossy().replace('\\', r"\\").replace(',', r"\,").replace(':', r"\:");
        let [lower, upper, work] = [&cache.source, &changes, &work].map(|path| escaped(path));
        // `volatile` spares syncing the whole disk for changes that are thrown away.
        let options = format!("lowerdir={lower},upperdir={upper},workdir={work},userxattr,volatile");
        self.mount_new("overlay", &cache.target, &options)?;
        self.writable.push(self.at(&cache.target));
        Ok(())
    }

    /// Remounts everything in the new root as read-only, except the `writable` mount points. This is needed because a
    /// bind mount starts as writable as its source, and so does each mount below it.
    fn make_the_rest_read_only(&self) -> Result<()> {
        let table = fs::read("/proc/self/mountinfo")?;
        let lines = table.split(|&byte| byte == b'\n');
        let mount_points = lines.filter_map(|line| line.split(|&byte| byte == b' ').nth(4)).map(unescaped).unique();
        for point in mount_points.filter(|point| point.starts_with(&self.folder) && !self.writable.contains(point)) {
            match remount_read_only(&point) {
                // Another mount covers this one, or the user cannot get to it.
                Ok(()) | Err(Errno::ENOENT | Errno::EINVAL | Errno::EACCES) => {}
                Err(error) => return Err(error).with_context(|| format!("cannot protect {}", point.display())),
            }
        }
        Ok(())
    }
}

/// Makes one mount read-only. In a user namespace, a remount must repeat the restrictions that the mount already has.
fn remount_read_only(point: &Path) -> nix::Result<()> {
    let restrictions = [
        (FsFlags::ST_NOSUID, MsFlags::MS_NOSUID),
        (FsFlags::ST_NODEV, MsFlags::MS_NODEV),
        (FsFlags::ST_NOEXEC, MsFlags::MS_NOEXEC),
    ];
    let present = statvfs(point)?.flags();
    let kept: MsFlags =
        restrictions.into_iter().filter(|(old, _)| present.contains(*old)).map(|(_, new)| new).collect();
    mount(NONE, point, NONE, kept | MsFlags::MS_REMOUNT | MsFlags::MS_BIND | MsFlags::MS_RDONLY, NONE)
}

/// Decodes a path from the mount table, which writes a space, a tab, a line break and a backslash as octal escapes such
/// as `\040`.
fn unescaped(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|&byte| byte == b'\\');
    let mut bytes = pieces.next().unwrap_or_default().to_vec();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(3)) {
        bytes.push(digits.iter().fold(0, |code, digit| code * 8 + (digit - b'0')));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}
