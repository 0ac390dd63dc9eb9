//! Converts between the client's URIs and the engine's paths.
//!
//! The engine's paths are *real*: links to folders are resolved. The client may use another path for the same file,
//! which is called its *spelled* path here.

use std::path::{Path, PathBuf};

use tower_lsp::lsp_types::Url;

/// The unescaped path of a `file:` URI, or `None` for `git:`, `untitled:` and other schemes.
pub fn spelled_path(uri: &Url) -> Option<PathBuf> {
    (uri.scheme() == "file").then(|| uri.to_file_path().ok())?
}

/// The engine's path for a file, which need not exist. A link to a file keeps its own name, as it does in a scan.
pub fn real_file(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => real_folder(folder).join(name),
        _ => path.into(),
    }
}

pub fn real_folder(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| real_file(path))
}

/// The URI of `path`, written with the same links and escapes as `neighbour`, the URI of a nearby file. The client then
/// sees both files in the same workspace.
pub fn spell_like(path: &Path, neighbour: &Url) -> Option<Url> {
    let mut uri = neighbour.clone();
    for folder in spelled_path(neighbour)?.ancestors().skip(1) {
        uri.path_segments_mut().ok()?.pop();
        if let Ok(rest) = path.strip_prefix(real_folder(folder)) {
            let names: Option<Vec<_>> = rest.iter().map(|name| name.to_str()).collect();
            uri.path_segments_mut().ok()?.pop_if_empty().extend(names?);
            return Some(uri);
        }
    }
    Url::from_file_path(path).ok()
}
