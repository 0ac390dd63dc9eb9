//! Gives a run a cache that it can add to, where no overlay file system can be mounted.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::Cache;

/// The extensions of lock and index files. Go and Gradle change these in place, so they are copied and not linked.
const CHANGED_IN_PLACE: [&str; 5] = ["lock", "lck", "bin", "txt", "properties"];

/// Rebuilds the cache's folders at its target, with a link for each file. The links lead to files that are read-only.
pub fn mirror(cache: &Cache) -> Result<()> {
    if cache.source == cache.target {
        return Ok(());
    }
    mirror_folder(&cache.source, &cache.target).with_context(|| format!("cannot share {}", cache.source.display()))
}

fn mirror_folder(source: &Path, target: &Path) -> Result<()> {
    fs::create_dir_all(target)?;
    let entries = fs::read_dir(source).into_iter().flatten().flatten();
    entries.par_bridge().try_for_each(|entry| {
        let original = entry.path();
        let copy_path = target.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            return mirror_folder(&original, &copy_path);
        }
        if original.extension().is_some_and(|extension| CHANGED_IN_PLACE.iter().any(|known| extension == *known)) {
            // Another build may have just evicted the file, which only causes a cache miss.
            fs::copy(&original, &copy_path).ok();
            return Ok(());
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(original, copy_path)?;
        Ok(())
    })
}
