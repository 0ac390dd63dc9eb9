//! The baseline: the least work that any tool built on tree-sitter must do, which is to read and parse each file.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rayon::prelude::*;
use tree_sitter::{Language, Parser};

pub struct Source {
    pub path: PathBuf,
    pub lines: usize,
}

impl Source {
    pub fn all(folder: &Path) -> Result<Vec<Source>> {
        let count =
            |path: PathBuf| Ok(Source { lines: fs::read(&path)?.split_inclusive(|&it| it == b'\n').count(), path });
        paths(folder).into_iter().map(count).collect()
    }

    /// The shortest time to parse the file, out of several tries.
    pub fn parse_time(&self) -> Result<Duration> {
        let text = fs::read(&self.path)?;
        let time = |_| {
            let start = Instant::now();
            parse(&self.path, &text).map(|()| start.elapsed())
        };
        itertools::process_results((0..9).map(time), |times| times.min().unwrap_or_default())
    }
}

pub fn run(folder: &Path) -> Result<()> {
    paths(folder).par_iter().try_for_each(|path| parse(path, &fs::read(path)?))
}

fn parse(path: &Path, text: &[u8]) -> Result<()> {
    let mut parser = Parser::new();
    parser.set_language(&grammar(path).context("no grammar")?)?;
    black_box(parser.parse(text, None));
    Ok(())
}

fn paths(folder: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.require_git(false).parents(false).sort_by_file_path(Path::cmp);
    let entries = walk.filter_entry(|entry| entry.file_name() != "node_modules").build().flatten();
    entries.map(ignore::DirEntry::into_path).filter(|path| grammar(path).is_some() && path.is_file()).collect()
}

fn grammar(path: &Path) -> Option<Language> {
    Some(match path.extension()?.to_str()? {
        "go" => tree_sitter_go::LANGUAGE.into(),
        "kt" => tree_sitter_kotlin_sg::LANGUAGE.into(),
        "py" => tree_sitter_python::LANGUAGE.into(),
        "java" => tree_sitter_java::LANGUAGE.into(),
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        "tsx" | "js" | "jsx" | "mjs" | "cjs" => tree_sitter_typescript::LANGUAGE_TSX.into(),
        _ => return None,
    })
}
