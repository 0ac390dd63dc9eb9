//! Reads the resources in which a class or a method may be named.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use ignore::{DirEntry, WalkBuilder};
use lacuna_analysis::affected::Resource;
use lacuna_engine::workspace::{INSTALLED_PACKAGES, is_build_output};
use lacuna_ir::MAX_FILE_BYTES;

const FOLDERS: [&str; 4] = ["resources", "webapp", "templates", "META-INF"];
const EXTENSIONS: [&str; 5] = ["properties", "fxml", "tmpl", "tpl", "gohtml"];

pub fn read(root: &Path) -> Vec<Resource> {
    let is_own = |entry: &DirEntry| entry.file_name() != INSTALLED_PACKAGES && !is_build_output(entry.path());
    let entries = WalkBuilder::new(root).filter_entry(is_own).sort_by_file_name(OsStr::cmp).build().flatten();
    let read = |entry: DirEntry| {
        entry.metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_FILE_BYTES as u64)?;
        let bytes = fs::read(entry.path()).ok().filter(|bytes| !bytes.contains(&0))?;
        Some(Resource { path: entry.into_path(), text: String::from_utf8_lossy(&bytes).into_owned() })
    };
    entries.filter(|entry| entry.path().strip_prefix(root).is_ok_and(is_resource)).filter_map(read).collect()
}

fn is_resource(path: &Path) -> bool {
    let is_in_folder = path.iter().any(|part| FOLDERS.iter().any(|folder| part == *folder));
    let has_extension = path.extension().is_some_and(|own| EXTENSIONS.iter().any(|extension| own == *extension));
    (is_in_folder || has_extension) && lacuna_language::language_of(path).is_none()
}
