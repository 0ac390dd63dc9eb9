//! A lock that keeps two Lacuna processes from writing to one workspace at the same time.
//!
//! The lock is taken on the workspace's folder itself. It therefore leaves no file behind, works across users and
//! containers, and is released when the process ends.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

const TIMEOUT: Duration = Duration::from_secs(60);
const RETRY_INTERVAL: Duration = Duration::from_millis(5);

/// The right to write to some workspaces, held until it is dropped.
pub struct WriteLock {
    _folders: Vec<File>,
}

#[derive(Clone, Copy)]
enum Access {
    Shared,
    Exclusive,
}

impl WriteLock {
    /// Waits for an exclusive lock on each root. The folders above a root get a shared lock, since outside git one
    /// workspace may lie inside another.
    pub fn acquire(roots: &[PathBuf]) -> Result<WriteLock> {
        let above = roots.iter().flat_map(|root| root.ancestors().skip(1)).map(|folder| (folder, Access::Shared));
        let own = roots.iter().map(|root| (root.as_path(), Access::Exclusive));
        // Every run takes its locks in path order, so that two runs cannot deadlock.
        let wanted: BTreeMap<&Path, Access> = above.chain(own).collect();
        let mut folders = Vec::new();
        for (folder, access) in wanted {
            folders.extend(lock(folder, access)?);
        }
        Ok(WriteLock { _folders: folders })
    }
}

/// Waits for a lock on a folder. Returns `None` if the system cannot lock it.
fn lock(folder: &Path, access: Access) -> Result<Option<File>> {
    let Ok(handle) = File::open(folder) else { return Ok(None) };
    let start = Instant::now();
    loop {
        let attempt = match access {
            Access::Shared => handle.try_lock_shared(),
            Access::Exclusive => handle.try_lock(),
        };
        match attempt {
            Ok(()) => return Ok(Some(handle)),
            Err(TryLockError::Error(_)) => return Ok(None),
            Err(TryLockError::WouldBlock) => thread::sleep(RETRY_INTERVAL),
        }
        ensure!(start.elapsed() < TIMEOUT, "another program has kept {} locked for a minute", folder.display());
    }
}
