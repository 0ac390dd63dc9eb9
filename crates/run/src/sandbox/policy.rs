//! Which files a confined run may read and write. Everything that a policy does not name is out of reach.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use serde::{Deserialize, Serialize};

/// The folders of the system's programs, libraries and settings. Homes, mounted disks and services' data lie elsewhere.
const SYSTEM_FOLDERS: &[&str] = if cfg!(target_os = "macos") {
    &[
        "/usr",
        "/bin",
        "/sbin",
        "/opt",
        "/nix",
        "/System/Library",
        "/System/Cryptexes",
        "/System/Volumes/Preboot",
        "/Library/Apple",
        "/Library/Java",
        "/Library/Developer",
        "/Library/Frameworks",
        "/Library/Preferences",
        "/Applications",
        "/private/etc",
        "/private/var/db/timezone",
        "/private/var/db/dyld",
        "/private/var/select",
    ]
} else {
    &["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/etc", "/sys", "/snap", "/nix/store", "/gnu/store"]
};

/// Files in which build tools keep a registry's token, at the top of their installation or in its settings folder.
const TOOL_CREDENTIALS: [&str; 6] =
    ["credentials", "credentials.toml", "credentials.json", ".npmrc", "etc/npmrc", "gradle.properties"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Hidden,
    Read,
    Write,
}

#[derive(Serialize, Deserialize)]
pub struct Policy {
    /// Holds the sandbox's home and temporary folders, and the changes to its caches.
    pub private_folder: PathBuf,
    /// A rule holds for everything below its path, down to the next rule. Sorted, so a folder comes before its contents.
    pub rules: BTreeMap<PathBuf, Access>,
    pub caches: Vec<Cache>,
}

/// A tool's cache that a run can read and add to, while the user's own stays as it is.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cache {
    pub source: PathBuf,
    /// Where the run finds the cache.
    pub target: PathBuf,
}

impl Policy {
    /// A policy that lets the system's programs run, and write to a new home and temporary folder in `private_folder`.
    pub fn new(private_folder: &Path) -> Result<Policy> {
        let mut policy = Policy { private_folder: private_folder.into(), rules: BTreeMap::new(), caches: Vec::new() };
        for folder in SYSTEM_FOLDERS {
            policy.allow_reading(Path::new(folder));
        }
        policy.hide_private_settings();
        if let Some(home) = env::home_dir() {
            policy.hide(&home);
        }
        for folder in [policy.home_folder(), policy.temporary_folder()] {
            fs::create_dir_all(&folder)?;
            policy.allow_writing(&folder);
        }
        Ok(policy)
    }

    #[cfg(target_os = "linux")]
    pub fn read(file: &Path) -> Result<Policy> {
        Ok(serde_json::from_slice(&fs::read(file)?)?)
    }

    pub fn home_folder(&self) -> PathBuf {
        self.private_folder.join("home")
    }

    pub fn temporary_folder(&self) -> PathBuf {
        self.private_folder.join("tmp")
    }

    /// Allows reading a path, both as it is written and with its links resolved. Nothing is allowed if the path does
    /// not exist, or if it contains the user's home folder and is not a system folder.
    pub fn allow_reading(&mut self, path: &Path) {
        let Ok(real) = dunce::canonicalize(path) else { return };
        let home = env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        let holds_home = home.is_some_and(|home| home.starts_with(&real));
        if real.parent().is_none() || (holds_home && !SYSTEM_FOLDERS.iter().any(|folder| real == Path::new(folder))) {
            return;
        }
        let is_plain = path.is_absolute() && !path.components().any(|part| part.as_os_str() == "..");
        for spelling in is_plain.then(|| path.to_owned()).into_iter().chain([real]) {
            if self.access_to(&spelling) == Access::Hidden {
                self.rules.entry(spelling).or_insert(Access::Read);
            }
        }
    }

    /// Allows reading the folder in which a tool is installed, except for the files in which the tool may keep tokens.
    pub fn allow_installation(&mut self, folder: &Path) {
        self.allow_reading(folder);
        for name in TOOL_CREDENTIALS {
            self.hide(&folder.join(name));
        }
    }

    pub fn allow_writing(&mut self, folder: &Path) {
        self.rules.insert(folder.into(), Access::Write);
    }

    /// Hides a path that lies in a readable folder, such as a project in `/usr/src`.
    pub fn hide(&mut self, path: &Path) {
        if let Some(real) = dunce::canonicalize(path).ok().filter(|real| self.access_to(real) == Access::Read) {
            self.rules.insert(real, Access::Hidden);
        }
    }

    pub fn add_cache(&mut self, cache: Cache) {
        if cache.source.is_dir() {
            self.allow_reading(&cache.source);
            self.caches.push(cache);
        }
    }

    /// The paths that have a rule for reading.
    pub fn readable(&self) -> impl Iterator<Item = &Path> {
        self.rules.iter().filter(|(_, access)| **access == Access::Read).map(|(path, _)| path.as_path())
    }

    pub fn access_to(&self, path: &Path) -> Access {
        path.ancestors().find_map(|folder| self.rules.get(folder).copied()).unwrap_or(Access::Hidden)
    }

    /// Hides the entries of `/etc` that not every user may read. Root owns them, so a run as root could read them.
    fn hide_private_settings(&mut self) {
        #[cfg(unix)]
        for entry in ignore::WalkBuilder::new("/etc").standard_filters(false).build().flatten() {
            use std::os::unix::fs::PermissionsExt;
            const READABLE_BY_OTHERS: u32 = 0o004;
            if entry.metadata().is_ok_and(|metadata| metadata.permissions().mode() & READABLE_BY_OTHERS == 0) {
                self.hide(entry.path());
            }
        }
    }
}

/// Linux follows no longer chain of links, and a cycle has no end.
const MAX_LINKS: usize = 40;

/// The folders that a program needs in order to start: for `/x/node-22/bin/node`, all of `/x/node-22`.
pub fn installation_of(program: &Path) -> Vec<PathBuf> {
    // Each link on the way to the program has to be there too.
    let followed = |link: &PathBuf| Some(dunce::canonicalize(link.parent()?).ok()?.join(fs::read_link(link).ok()?));
    let links = std::iter::successors(Some(program.to_owned()), followed).take_while(|link| link.is_symlink());
    let spellings = [program.to_owned()].into_iter().chain(links.skip(1).take(MAX_LINKS));
    let spellings = spellings.chain(dunce::canonicalize(program));
    let installation = |program: PathBuf| {
        let folder = program.parent()?;
        let is_program_folder = folder.ends_with("bin") || folder.ends_with("shims");
        let prefix = folder.parent().filter(|_| is_program_folder).unwrap_or(folder);
        // Many programs keep their data in `~/.local`, passwords included, so only its `lib` folder is returned.
        Some(if prefix.ends_with(".local") { prefix.join("lib") } else { prefix.to_owned() })
    };
    spellings.filter_map(installation).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_program_needs_each_link_that_leads_to_it() {
        let folder = tempfile::tempdir().unwrap();
        let top = dunce::canonicalize(folder.path()).unwrap();
        let [first, middle, real] = ["first", "middle", "real"].map(|name| top.join(name).join("bin/tool"));
        [&first, &middle, &real].iter().for_each(|path| fs::create_dir_all(path.parent().unwrap()).unwrap());
        fs::write(&real, "").unwrap();
        std::os::unix::fs::symlink(&real, &middle).unwrap();
        std::os::unix::fs::symlink(&middle, &first).unwrap();

        assert_eq!(installation_of(&first), ["first", "middle", "real"].map(|name| top.join(name)));
    }
}
