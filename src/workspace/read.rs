//! Finds and reads a workspace's files.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use rayon::prelude::*;

use crate::engine::Change;
use crate::lang;
use crate::model::{MAX_FILE_BYTES, SourceFile};
use crate::syntax::Parser;

/// Whether a file is a source file or a manifest, by its name.
pub fn is_relevant(path: &Path) -> bool {
    lang::language_of(path).is_some() || lang::is_manifest(path)
}

/// The relevant files at or below `root`, less those that are hidden, ignored by git, or installed dependencies.
pub fn scan(root: &Path) -> Vec<PathBuf> {
    let walk =
        WalkBuilder::new(root).require_git(false).filter_entry(|entry| entry.file_name() != "node_modules").build();
    let entries = walk.filter_map(|entry| entry.inspect_err(|error| tracing::warn!("{error}")).ok());
    entries.map(|entry| entry.into_path()).filter(|path| is_relevant(path) && path.is_file()).collect()
}

/// Reads and parses files on all cores, and calls `progress` after each.
pub fn read_all(paths: &[PathBuf], progress: impl Fn() + Sync) -> Vec<Change> {
    paths.par_iter().flat_map_iter(|path| load(path)).inspect(|_| progress()).collect()
}

/// What the engine must be told of a file as it is on disk now. A file may be both source and manifest.
pub fn load(path: &Path) -> Vec<Change> {
    let source = |file: Option<SourceFile>| file.map(|file| Change::Source(Arc::new(file)));
    let mut bytes = Vec::new();
    // Enough to know that a file is over the limit, with or without a byte order mark.
    let limit = MAX_FILE_BYTES as u64 + 4;
    match fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)) {
        Ok(_) => {}
        Err(error) if error.kind() == ErrorKind::NotFound => return vec![Change::Remove(path.into())],
        Err(error) => return source(lang::skipped(path, format!("cannot be read: {error}"))).into_iter().collect(),
    }
    let (text, encoding, had_errors) = encoding_rs::UTF_8.decode(&bytes);
    let (text, is_utf8): (Arc<str>, _) = (text.into(), encoding == encoding_rs::UTF_8 && !had_errors);
    let manifest = lang::is_manifest(path).then(|| Change::Manifest { path: path.into(), text: text.clone() });
    let file = lang::parse(&mut Parser::default(), path, text).map(|file| SourceFile { is_utf8, ..file });
    manifest.into_iter().chain(source(file)).collect()
}
