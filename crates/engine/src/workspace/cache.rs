//! A cache in the user's cache folder. It holds each file's lowered code, so that only changed files are parsed, and each
//! workspace's links and findings.
//!
//! An entry is used only if it is intact and the same build of Lacuna made it from the same input. Anything else is a
//! cache miss, and so is any failure to read or write.

use std::hash::Hash;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use etcetera::BaseStrategy;
use lacuna_ir::sym;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3Default;

use crate::{KnownFindings, Snapshot, StoredLinks};

/// Entries older than this are deleted. They are rebuilt if they are still needed.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3600);
const SWEEP_INTERVAL: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone)]
pub struct Cache {
    folder: Arc<Path>,
    /// Identifies this build of Lacuna.
    program: u128,
    /// Creates the folder and deletes old entries, before the first write.
    prepared: Arc<Once>,
}

impl Cache {
    /// Opens the cache, or returns `None` if the user has no cache folder.
    pub fn open() -> Option<Cache> {
        let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("lacuna"));
        let folder = env::var_os("LACUNA_CACHE_DIR").filter(|it| !it.is_empty()).map(PathBuf::from).or_else(usual)?;
        let binary = env::current_exe().and_then(fs::metadata).ok()?;
        // Stored results hold the hashes of names, so they are of no use if those are seeded differently.
        let program = digest((env!("CARGO_PKG_VERSION"), binary.len(), binary.modified().ok()?, sym("lacuna")));
        Some(Cache { folder: folder.join("entries").into(), program, prepared: Arc::new(Once::new()) })
    }

    /// Keeps a text in a file that other programs can open, and returns its path.
    pub fn publish(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let folder = self.folder.with_file_name("pages");
        let path = folder.join(name);
        if fs::read_to_string(&path).ok().as_deref() != Some(text) {
            fs::create_dir_all(&folder)?;
            fs::write(&path, text)?;
        }
        Ok(path)
    }

    /// The value last stored under `key`, or `None` unless it was computed from this same `input`.
    pub fn get<T: DeserializeOwned>(&self, key: impl Hash, input: impl Hash) -> Option<T> {
        self.get_parts(key, input)?.part(0)
    }

    pub fn put(&self, key: impl Hash, input: impl Hash, value: &impl Serialize) {
        self.put_parts(key, input, Parts::default().with(value));
    }

    /// As [`Cache::get`], for an entry of several values, of which a reader may need only some.
    pub(super) fn get_parts(&self, key: impl Hash, input: impl Hash) -> Option<Parts> {
        let mut payload = fs::read(self.entry(&key)).ok()?;
        let checksum = payload.split_off(payload.len().checked_sub(size_of::<u128>())?);
        (checksum == self.checksum(key, input, &payload)).then_some(Parts(payload))
    }

    pub(super) fn put_parts(&self, key: impl Hash, input: impl Hash, Parts(mut payload): Parts) {
        self.prepared.call_once(|| drop(fs::create_dir_all(&self.folder).and_then(|()| self.delete_old_entries())));
        let write = || -> anyhow::Result<()> {
            let entry = self.entry(&key);
            payload.extend(self.checksum(key, input, &payload));
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&payload)?;
            file.persist(entry)?;
            Ok(())
        };
        if let Err(error) = write() {
            tracing::debug!("cannot write to the cache: {error}");
        }
    }

    /// The links that were last stored for the workspace with these roots.
    pub fn links(&self, roots: &[PathBuf]) -> Option<StoredLinks> {
        self.get_parts(("analysis", roots), ())?.part(0)
    }

    /// The links and the findings that were last stored together for the workspace with these roots.
    pub fn analysis(&self, roots: &[PathBuf]) -> Option<(StoredLinks, KnownFindings)> {
        let parts = self.get_parts(("analysis", roots), ())?;
        parts.part(0).zip(parts.part(1))
    }

    pub fn put_analysis(&self, roots: &[PathBuf], snapshot: &Snapshot, findings: &KnownFindings) {
        self.put_parts(("analysis", roots), (), Parts::default().with(&snapshot.stored_links()).with(findings));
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

/// Serialized values, each after its length.
#[derive(Default)]
pub(super) struct Parts(Vec<u8>);

impl Parts {
    /// Adds a value. One that cannot be serialized, such as a path that is not Unicode, is left empty, and is a miss.
    pub fn with(mut self, value: &impl Serialize) -> Self {
        let bytes = postcard::to_stdvec(value).unwrap_or_default();
        self.0.extend((bytes.len() as u64).to_le_bytes());
        self.0.extend(bytes);
        self
    }

    pub fn part<T: DeserializeOwned>(&self, position: usize) -> Option<T> {
        let mut rest = &self.0[..];
        let mut parts = std::iter::from_fn(|| {
            let (length, after) = rest.split_first_chunk()?;
            let part;
            (part, rest) = after.split_at_checked(u64::from_le_bytes(*length) as usize)?;
            Some(part)
        });
        postcard::from_bytes(parts.nth(position)?).ok()
    }
}

pub fn digest(value: impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}
