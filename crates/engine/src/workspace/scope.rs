//! Decides where a workspace begins, and which files below that folder belong to it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use lacuna_language::Language;

use super::is_relevant;
use super::root::{git_root, may_be_project};
use super::tracked::tracked_files;

pub const INSTALLED_PACKAGES: &str = "node_modules";

/// Pairs of a folder name and build files. A folder of that name is build output only if one of the build files lies
/// next to it.
const BUILD_OUTPUTS: [(&str, &[&str]); 2] =
    [("target", &["pom.xml", "Cargo.toml"]), ("build", &["build.gradle", "build.gradle.kts"])];

/// A folder whose files are analysed. Hidden files, installed packages, build output and untracked ignored files are
/// left out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Root {
    pub path: PathBuf,
    /// Whether sub-folders are left out.
    pub is_flat: bool,
}

/// The files and folders that a walk found.
#[derive(Default)]
pub struct Listing {
    pub files: BTreeSet<PathBuf>,
    pub folders: BTreeSet<PathBuf>,
}

impl Root {
    pub fn tree(path: &Path) -> Root {
        Root { path: path.into(), is_flat: false }
    }

    /// The root for a folder: its git root, or the folder itself if there is no repository or the repository ignores
    /// it.
    pub fn of_folder(folder: &Path) -> Root {
        let repository = git_root(folder).map(|root| Root::tree(&root));
        repository.filter(|root| root.admits(folder, true)).unwrap_or_else(|| Root::tree(folder))
    }

    /// The root for a source file outside any workspace: its git root, else the folder of its build file, else its own
    /// folder without sub-folders.
    pub fn of_lone_file(file: &Path) -> Option<Root> {
        let language = Language::get(lacuna_language::language_of(file)?);
        let folder = file.parent()?;
        if folder.iter().any(|name| name == INSTALLED_PACKAGES) {
            return None;
        }
        let is_build_file = |name: &str| !name.starts_with('.') && (language.is_manifest)(name);
        let has_build_file = |folder: &&Path| {
            let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
            entries.any(|entry| entry.file_name().to_str().is_some_and(is_build_file))
        };
        let repository = git_root(folder);
        let mut above = folder.ancestors().take_while(|above| may_be_project(above));
        let project = repository.as_deref().or_else(|| above.find(has_build_file));
        let root = project.map_or_else(|| Root { path: folder.into(), is_flat: true }, Root::tree);
        root.admits(file, false).then_some(root)
    }

    /// Whether a walk of this root would include the path, if the path existed.
    pub fn admits(&self, path: &Path, is_folder: bool) -> bool {
        if !self.has_place_for(path, is_folder) {
            return false;
        }
        if !self.ignores(&self.walk(), path, is_folder) {
            return true;
        }
        below(&tracked_files(&self.path), path).next().is_some() && self.admits_tracked(path, is_folder)
    }

    /// Like [`Root::admits`], for a path that git tracks. Only `.ignore` files apply to such a path.
    pub fn admits_tracked(&self, path: &Path, is_folder: bool) -> bool {
        let mut walk = self.walk();
        walk.git_ignore(false).git_exclude(false).git_global(false);
        self.has_place_for(path, is_folder) && !self.ignores(&walk, path, is_folder)
    }

    fn has_place_for(&self, path: &Path, is_folder: bool) -> bool {
        let Ok(relative) = path.strip_prefix(&self.path) else { return false };
        let depth = relative.iter().count();
        let mut steps = path.ancestors().take(depth).enumerate();
        let is_too_deep = self.is_flat && depth + usize::from(is_folder) > 1;
        !is_too_deep && !steps.any(|(up, step)| is_left_out(step, is_folder || up > 0))
    }

    fn ignores(&self, walk: &WalkBuilder, path: &Path, is_folder: bool) -> bool {
        let Ok(relative) = path.strip_prefix(&self.path) else { return true };
        walk.build_matchers().iter_mut().any(|rules| rules.matched(relative, is_folder).is_ignore())
    }

    /// Lists the relevant files of the whole root, or only those at or below the paths in `part`.
    pub fn list(&self, part: Option<Arc<BTreeSet<PathBuf>>>) -> Listing {
        self.list_matching(is_relevant, part)
    }

    pub fn list_matching(&self, is_wanted: fn(&Path) -> bool, part: Option<Arc<BTreeSet<PathBuf>>>) -> Listing {
        let mut listing = self.list_unignored(is_wanted, part.clone());
        let tracked = tracked_files(&self.path);
        let tops = part.unwrap_or_else(|| Arc::new(BTreeSet::from([self.path.clone()])));
        for path in tops.iter().flat_map(|top| below(&tracked, top)) {
            if listing.files.contains(path) || !is_wanted(path) || !self.admits_tracked(path, false) {
                continue;
            }
            // The folders are watched even while the file is missing, since a checkout may bring it back.
            let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.path));
            listing.folders.extend(folders.filter(|folder| folder.is_dir()).map(Path::to_owned));
            if path.is_file() {
                listing.files.insert(path.clone());
            }
        }
        listing
    }

    fn list_unignored(&self, is_wanted: fn(&Path) -> bool, part: Option<Arc<BTreeSet<PathBuf>>>) -> Listing {
        let is_flat = self.is_flat;
        let is_folder = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
        let mut walk = self.walk();
        walk.filter_entry(move |entry| {
            let path = entry.path();
            part.as_ref().is_none_or(|part| is_within(path, part) || below(part, path).next().is_some())
                && !(is_flat && is_folder(entry))
                && !is_left_out(path, is_folder(entry))
        });
        let mut listing = Listing::default();
        for entry in walk.build().filter_map(|entry| entry.inspect_err(|error| tracing::warn!("{error}")).ok()) {
            if is_folder(&entry) || (entry.depth() == 0 && entry.path().is_dir()) {
                listing.folders.insert(entry.into_path());
            } else if is_wanted(entry.path()) && entry.path().is_file() {
                listing.files.insert(entry.into_path());
            }
        }
        listing
    }

    fn walk(&self) -> WalkBuilder {
        let mut walk = WalkBuilder::new(&self.path);
        // Ignore files above the root are not read. They belong to another repository, such as one in the home folder
        // that ignores everything.
        walk.require_git(false).parents(false).hidden(false).current_dir(&self.path);
        walk
    }
}

/// Whether a path is a `.gitignore` or `.ignore` file.
pub fn is_ignore_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == ".gitignore" || name == ".ignore")
}

/// Whether `path` is one of `paths`, or below one.
pub fn is_within(path: &Path, paths: &BTreeSet<PathBuf>) -> bool {
    path.ancestors().any(|ancestor| paths.contains(ancestor))
}

/// The members of `paths` that are at or below `top`.
pub fn below<'a>(paths: &'a BTreeSet<PathBuf>, top: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
    paths.range(top.to_owned()..).take_while(move |path| path.starts_with(top))
}

fn is_left_out(path: &Path, is_folder: bool) -> bool {
    let name = path.file_name().unwrap_or_default();
    let is_hidden = name.as_encoded_bytes().starts_with(b".");
    if !is_folder {
        return is_hidden && !lacuna_language::is_manifest(path);
    }
    is_hidden || name == INSTALLED_PACKAGES || is_build_output(path) || is_virtual_environment(path)
}

/// Whether a folder holds an interpreter's installed packages, whatever its name.
pub fn is_virtual_environment(folder: &Path) -> bool {
    folder.ends_with("site-packages") || ["pyvenv.cfg", "conda-meta"].iter().any(|mark| folder.join(mark).exists())
}

pub fn is_build_output(folder: &Path) -> bool {
    BUILD_OUTPUTS.iter().any(|(output, build_files)| {
        folder.ends_with(output) && build_files.iter().any(|file| folder.with_file_name(file).exists())
    })
}
