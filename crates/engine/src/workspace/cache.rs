//! A cache in the user's cache folder. It mainly holds each file's lowered code, so that only changed files are parsed.
//!
//! An entry is used only if it is intact and the same build of Lacuna made it from the same input. Anything else is a
//! cache miss, and so is any failure to read or write.

use std::hash::Hash;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::{Duration, SystemTime};
use std::{env, fs};

use etcetera::BaseStrategy;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3Default;

/// Entries older than this are deleted. They are rebuilt if they are still needed.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3600);
const SWEEP_INTERVAL: Duration = Duration::from_secs(24 * 3600);

pub struct Cache {
    folder: PathBuf,
    /// Identifies this build of Lacuna.
    program: String,
    /// Creates the folder and deletes old entries, before the first write.
    prepared: Once,
}

impl Cache {
    /// Opens the cache, or returns `None` if the user has no cache folder.
    pub fn open() -> Option<Cache> {
        let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("lacuna"));
        let folder = env::var_os("LACUNA_CACHE_DIR").filter(|it| !it.is_empty()).map(PathBuf::from).or_else(usual)?;
        let binary = env::current_exe().and_then(fs::metadata).ok()?;
        let program = format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), binary.len(), binary.modified().ok()?);
        Some(Cache { folder: folder.join("entries"), program, prepared: Once::new() })
    }

    /// The value last stored under `key`, or `None` unless it was computed from this same `input`. For lowered code,
    /// the key is the file's path and the input is its text.
    pub fn get<T: DeserializeOwned>(&self, key: impl Hash, input: impl Hash) -> Option<T> {
        let entry = fs::read(self.entry(&key)).ok()?;
        let (checksum, payload) = entry.split_first_chunk()?;
        (*checksum == self.checksum(key, input, payload)).then(|| postcard::from_bytes(payload).ok())?
    }

    pub fn put(&self, key: impl Hash, input: impl Hash, value: &impl Serialize) {
        self.prepared.call_once(|| drop(fs::create_dir_all(&self.folder).and_then(|()| self.delete_old_entries())));
        let write = || -> anyhow::Result<()> {
            let payload = postcard::to_stdvec(value)?;
            let entry = self.entry(&key);
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&self.checksum(key, input, &payload))?;
            file.write_all(&payload)?;
            file.persist(entry)?;
            Ok(())
        };
        if let Err(error) = write() {
            tracing::debug!("cannot write to the cache: {error}");
        }
    }

    /// The path of a key's entry. There is one entry for each key, so editing a file does not make the cache grow.
    fn entry(&self, key: impl Hash) -> PathBuf {
        self.folder.join(format!("{:032x}", digest(key)))
    }

    /// The checksum that ties an entry's payload to its key, its input and this build.
    fn checksum(&self, key: impl Hash, input: impl Hash, payload: &[u8]) -> [u8; 16] {
        digest((&self.program, key, input, payload)).to_le_bytes()
    }

    /// Deletes old entries, at most once a day.
    fn delete_old_entries(&self) -> io::Result<()> {
        let age = |path: &Path| SystemTime::now().duration_since(path.metadata().ok()?.modified().ok()?).ok();
        let mark = self.folder.join("swept");
        if age(&mark).is_some_and(|age| age < SWEEP_INTERVAL) {
            return Ok(());
        }
        fs::write(&mark, "Entries older than a month are deleted once a day.\n")?;
        let is_entry = |path: &PathBuf| path.file_name().is_some_and(|name| name.len() == 32);
        let entries = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path()).filter(is_entry);
        entries.filter(|path| age(path).is_some_and(|age| age > MAX_AGE)).try_for_each(fs::remove_file)
    }
}

pub fn digest(value: impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}
