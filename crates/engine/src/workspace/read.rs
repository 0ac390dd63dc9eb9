//! Finds and reads a workspace's files.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lacuna_analysis::rules;
use lacuna_ir::{MAX_FILE_BYTES, SourceFile};
use lacuna_language::syntax::Parser;
use lacuna_semantic::config::{self, SettingsFile};

use super::lowered::parse_with_cache;
use super::{Cache, Root};
use crate::Change;

/// A file's text, without a byte order mark.
#[derive(Hash)]
pub struct Contents {
    pub text: Arc<str>,
    /// Whether the file is valid UTF-8. If not, writing `text` back would change its bytes.
    pub is_utf8: bool,
}

/// Whether a file's name marks it as a source file, a manifest or a settings file.
pub fn is_relevant(path: &Path) -> bool {
    lacuna_language::language_of(path).is_some() || lacuna_language::is_manifest(path) || config::is_settings_file(path)
}

/// The relevant files of the workspace at `root`, in the order of their paths.
pub fn scan(root: &Path) -> Vec<PathBuf> {
    Root::tree(root).list(None).files.into_iter().collect()
}

pub fn is_document(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md") || it.eq_ignore_ascii_case("markdown"))
}

/// The Markdown files of the workspace at `root`, in the order of their paths.
pub fn documents(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    Root::tree(root).list_matching(is_document, None).files.into_iter()
}

/// A file as it was found on disk, not yet parsed.
#[derive(Hash)]
pub struct DiskFile {
    path: PathBuf,
    contents: Result<Option<Contents>, String>,
}

impl DiskFile {
    pub fn at(path: &Path) -> DiskFile {
        DiskFile { path: path.into(), contents: read(path).map_err(|error| error.to_string()) }
    }

    /// Parses the file, and returns the changes that tell the engine about it.
    pub fn interpret(self, cache: Option<&Cache>) -> Vec<Change> {
        let path = &self.path;
        match self.contents {
            Ok(Some(contents)) => changes(path, contents, |text| parse_with_cache(path, text, cache)),
            Ok(None) => vec![Change::Remove(self.path)],
            Err(error) if config::is_settings_file(path) => vec![settings(SettingsFile::unreadable(path, &error))],
            Err(error) => {
                lacuna_language::skipped(path, format!("cannot be read: {error}")).map(source).into_iter().collect()
            }
        }
    }
}

/// Reads a file, or returns `None` if it does not exist. A file over the size limit is cut off just past the limit.
pub fn read(path: &Path) -> io::Result<Option<Contents>> {
    let mut bytes = Vec::new();
    // Four bytes past the limit are enough to show that a file is too large, even if three are a byte order mark.
    let limit = MAX_FILE_BYTES as u64 + 4;
    let read_all = |file: fs::File| {
        bytes.reserve_exact(file.metadata()?.len().min(limit) as usize + 1);
        file.take(limit).read_to_end(&mut bytes)
    };
    match fs::File::open(path).and_then(read_all) {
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

/// Parses the given contents of a file, and returns the changes that tell the engine about it.
pub fn interpret(parser: &mut Parser, path: &Path, contents: Contents) -> Vec<Change> {
    changes(path, contents, |text| lacuna_language::parse(parser, path, text))
}

/// The changes for a file's contents. There may be two, since a file can be both a source file and a manifest.
fn changes(path: &Path, contents: Contents, parse: impl FnOnce(Arc<str>) -> Option<SourceFile>) -> Vec<Change> {
    let Contents { text, is_utf8 } = contents;
    if config::is_settings_file(path) {
        return vec![settings(SettingsFile::read(path, text, &rules::catalogue()))];
    }
    let manifest =
        lacuna_language::is_manifest(path).then(|| Change::Manifest { path: path.into(), text: text.clone() });
    let file = parse(text).map(|file| source(SourceFile { is_utf8, ..file }));
    manifest.into_iter().chain(file).collect()
}

fn settings(file: SettingsFile) -> Change {
    Change::Settings(Arc::new(file))
}

fn source(file: SourceFile) -> Change {
    Change::Source(Arc::new(file))
}
