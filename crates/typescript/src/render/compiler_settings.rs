//! Collects the text of a `tsconfig.json` and of the files that it extends.

use std::path::Path;
use std::sync::LazyLock;

use lacuna_language::profile::manifests_above;
use lacuna_language::render::folder_of;
use lacuna_language::writer::Files;
use oxc_resolver::PathUtil;
use regex::Regex;

/// How many files of a chain are read. The chain may be a cycle.
const MAX_FILES: usize = 6;

static BASE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""extends"\s*:\s*\[?\s*"(\.[^"]*?)(?:\.json)?""#).expect("a valid pattern"));

/// The settings in the file at `path` and in its bases, in lower case.
pub fn compiler_settings(files: &dyn Files, path: &Path) -> String {
    let read = |path: &Path| manifests_above(files.layout(), path).into_iter().find(|(own, _)| *own == path);
    let base_of = |&(path, text): &(&Path, &str)| {
        read(&folder_of(path).normalize_with(format!("{}.json", &BASE.captures(text)?[1])))
    };
    std::iter::successors(read(path), base_of).take(MAX_FILES).map(|(_, text)| text.to_lowercase()).collect()
}
