//! Finds and reads a workspace's files.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::Root;
use crate::config::{self, SettingsFile};
use crate::engine::Change;
use crate::model::{MAX_FILE_BYTES, SourceFile};
use crate::syntax::Parser;
use crate::{lang, rules};

/// A file's text, without a byte order mark.
pub struct Contents {
    pub text: Arc<str>,
    /// False if writing `text` back would change the file's bytes.
    pub is_utf8: bool,
}

/// Whether a file is a source file, a manifest or holds settings, by its name.
pub fn is_relevant(path: &Path) -> bool {
    lang::language_of(path).is_some() || lang::is_manifest(path) || config::is_settings_file(path)
}

/// The relevant files of the workspace at `root`, in the order of their paths.
pub fn scan(root: &Path) -> Vec<PathBuf> {
    Root::tree(root).list(None).files.into_iter().collect()
}

/// Reads and parses files on all cores, and calls `progress` after each.
pub fn read_all(paths: &[PathBuf], progress: impl Fn() + Sync) -> Vec<Change> {
    paths.par_iter().map(|path| load(path)).inspect(|_| progress()).flatten_iter().collect()
}

/// What the engine must be told of a file as it is on disk now.
pub fn load(path: &Path) -> Vec<Change> {
    match read(path) {
        Ok(Some(contents)) => interpret(&mut Parser::default(), path, contents),
        Ok(None) => vec![Change::Remove(path.into())],
        Err(error) if config::is_settings_file(path) => {
            vec![settings(SettingsFile::unreadable(path, &error.to_string()))]
        }
        Err(error) => lang::skipped(path, format!("cannot be read: {error}")).map(source).into_iter().collect(),
    }
}

/// None if there is no such file. One that is over the size limit is cut off just past it.
pub fn read(path: &Path) -> io::Result<Option<Contents>> {
    let mut bytes = Vec::new();
    // Enough to know that a file is over the limit, with or without a byte order mark.
    let limit = MAX_FILE_BYTES as u64 + 4;
    match fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)) {
        Ok(_) => {}
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        Err(error) => return Err(error),
    }
    Ok(Some(decode(&bytes)))
}

pub fn decode(bytes: &[u8]) -> Contents {
    let (text, encoding, had_errors) = encoding_rs::UTF_8.decode(bytes);
    Contents { text: text.into(), is_utf8: encoding == encoding_rs::UTF_8 && !had_errors }
}

/// What the engine must be told of a file with these contents. A file may be both source and manifest.
pub fn interpret(parser: &mut Parser, path: &Path, Contents { text, is_utf8 }: Contents) -> Vec<Change> {
    if config::is_settings_file(path) {
        return vec![settings(SettingsFile::read(path, text, &rules::catalogue()))];
    }
    let manifest = lang::is_manifest(path).then(|| Change::Manifest { path: path.into(), text: text.clone() });
    let file = lang::parse(parser, path, text).map(|file| source(SourceFile { is_utf8, ..file }));
    manifest.into_iter().chain(file).collect()
}

fn settings(file: SettingsFile) -> Change {
    Change::Settings(Arc::new(file))
}

fn source(file: SourceFile) -> Change {
    Change::Source(Arc::new(file))
}
