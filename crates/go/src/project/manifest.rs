//! Reads go.mod and go.work, which share one syntax.

use std::path::{Component, Path, PathBuf};

#[derive(Debug, Default)]
pub struct Manifest {
    /// The path in the `module` line.
    pub module: Option<String>,
    pub go_version: Option<String>,
    /// The required module paths with their versions. Indirect requirements are left out, because go.sum may lack what
    /// is needed to build them.
    pub requirements: Vec<(String, String)>,
    /// The folders in `use` lines.
    pub uses: Vec<PathBuf>,
    /// Module paths, with the folders that replace them.
    pub replacements: Vec<(String, PathBuf)>,
}

impl Manifest {
    /// Parses a manifest in `folder`, and ignores the lines that it does not understand.
    pub fn read(folder: &Path, text: &str) -> Self {
        let mut manifest = Manifest::default();
        let mut block = None;
        for line in text.trim_start_matches('\u{feff}').lines() {
            let words: Vec<_> = block.into_iter().chain(words(line)).collect();
            match words[..] {
                [verb, "("] => block = Some(verb),
                [.., ")"] => block = None,
                ["module", path] => manifest.module = Some(path.to_owned()),
                ["go", version] => manifest.go_version = Some(version.to_owned()),
                ["require", path, version]
                    if !line.split("//").skip(1).any(|note| note.trim().starts_with("indirect")) =>
                {
                    manifest.requirements.push((path.into(), version.into()));
                }
                ["use", used] => manifest.uses.push(join(folder, used)),
                // A replacement by another module has a version after it, and one by a folder has none.
                ["replace", path, .., "=>", target] => manifest.replacements.push((path.into(), join(folder, target))),
                _ => {}
            }
        }
        manifest
    }
}

fn words(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let (word, rest) = match line.chars().next()? {
            '/' if line.starts_with("//") => return None,
            quote @ ('"' | '`') => line[1..].split_once(quote)?,
            '(' | ')' => line.split_at(1),
            _ => {
                let end = line.find(|next: char| next.is_whitespace() || next == '(' || next == ')');
                line.split_at(end.into_iter().chain(line.find("//")).min().unwrap_or(line.len()))
            }
        };
        line = rest;
        Some(word)
    })
}

/// Follows a relative path without looking at the disk.
pub fn join(folder: &Path, relative: &str) -> PathBuf {
    let mut joined = PathBuf::new();
    for component in folder.join(relative.replace('\\', "/")).components() {
        match component {
            Component::ParentDir => _ = joined.pop(),
            other => joined.push(other),
        }
    }
    joined
}
