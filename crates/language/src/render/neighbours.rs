//! Helpers for learning a project's test style from the files near a source file.

use std::cmp::Reverse;
use std::hash::Hash;
use std::path::Path;

use itertools::Itertools;
use lacuna_ir::{Habit, SourceFile};

use crate::syntax::CommentSyntax;
use crate::writer::Files;

/// How many of the nearest test files are sampled to detect a convention.
pub const MAX_SAMPLED_TESTS: usize = 12;

/// The most frequent item. A tie goes to the item that comes first.
pub fn most_frequent<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let items = items.into_iter().collect_vec();
    let counts = items.iter().counts();
    items.iter().min_by_key(|item| Reverse(counts[item])).cloned()
}

/// Describes, for the profile report, where a source file's tests go and whether a new file gets a licence header.
/// `test` is the test file for `source`, and `header` is its licence header, or empty if it gets none.
pub fn file_habits(files: &dyn Files, source: &SourceFile, test: &Path, header: &str) -> [Habit; 2] {
    let root = files.project(source).module_root(&source.path);
    let show = |path: &Path| path.strip_prefix(&root).unwrap_or(path).iter().map(|it| it.to_string_lossy()).join("/");
    let place = format!("{} for {}", show(test), show(&source.path));
    [("test file", place), ("licence header", if header.is_empty() { "no" } else { "yes" }.into())]
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub fn file_stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// The test files of the module and language of `source`. Those that share the most leading folders with the path
/// `place` come first.
pub fn nearest_tests<'f>(files: &'f dyn Files, source: &SourceFile, place: &Path) -> Vec<&'f SourceFile> {
    let profile = files.profile(source);
    let mut tests: Vec<&SourceFile> = profile.tests.iter().filter_map(|path| Some(&**files.source(path)?)).collect();
    tests.sort_by_cached_key(|file| {
        let shared = file.path.iter().zip(folder_of(place)).take_while(|(a, b)| a == b).count();
        (Reverse(shared), file.path.iter().count())
    });
    tests
}

/// Whether a file holds only white space, as when an editor has just created it. Such a file is treated as new.
pub fn is_blank(file: &SourceFile) -> bool {
    file.skipped.is_none() && file.text.trim().is_empty()
}

/// Fails, with the reason, for a test file that cannot safely be added to.
pub fn check_writable(file: &SourceFile) -> Result<(), String> {
    let name = file.path.file_name().unwrap_or_default().to_string_lossy();
    match &file.skipped {
        Some(reason) => Err(format!("{name} was skipped: {reason}")),
        None if !file.is_utf8 => Err(format!("{name} is not UTF-8")),
        None if file.facts.code.has_syntax_error => Err(format!("{name} has a syntax error")),
        None => Ok(()),
    }
}

/// The licence comment that opens a file, with the blank line after it if there is one. Empty if the file does not open
/// with a licence.
pub fn licence_header(text: &str, comments: &CommentSyntax) -> String {
    let text = text.trim_start();
    let block = comments.block.filter(|block| text.starts_with(block.open));
    let block_end = block.and_then(|block| Some(text.find(block.close)? + block.close.len()));
    let is_header_line = |line: &&str| {
        line.starts_with(comments.line) && !comments.after_licence.iter().any(|prefix| line.starts_with(prefix))
    };
    let lines: Vec<&str> = match block_end {
        Some(end) => text[..end].lines().collect(),
        None => text.lines().take_while(is_header_line).collect(),
    };
    let comment = lines.join("\n");
    let lower = comment.to_lowercase();
    let is_licence = ["copyright", "spdx-", "licensed "].iter().any(|mark| lower.contains(mark));
    let is_set_off = text.lines().nth(lines.len()).is_none_or(|next| next.trim().is_empty());
    if is_licence { comment + if is_set_off { "\n\n" } else { "\n" } } else { String::new() }
}
