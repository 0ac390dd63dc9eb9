//! Parses Go cover profiles.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use itertools::Itertools;
use lacuna_ir::{FileReport, MAX_FILE_BYTES, Measurement, Share, ToolQuirks};

use super::line;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Block<'t> {
    file: &'t str,
    range: &'t str,
    lines: (u32, u32),
    statements: u32,
}

pub fn parse(text: &str) -> Result<Measurement> {
    if !text.starts_with("mode:") {
        return Ok(Measurement::default());
    }
    let records = (1..).zip(text.lines()).filter(|(_, it)| !it.trim().is_empty() && !it.starts_with("mode:"));
    let mut blocks = BTreeMap::new();
    let mut has_repeats = false;
    for (number, record) in records {
        let (block, ran) = block(record).with_context(|| format!("line {number} is not part of a cover profile"))?;
        has_repeats |= blocks.contains_key(&block);
        *blocks.entry(block).or_default() |= ran;
    }
    let by_file = blocks.into_iter().chunk_by(|(block, _)| block.file);
    let files = by_file.into_iter().map(|(name, blocks)| file(name, blocks)).collect();
    // With `-coverpkg`, the tests of each package list the blocks of all packages, so blocks repeat.
    let quirks = ToolQuirks { sees_own_folder_only: !has_repeats, ..ToolQuirks::default() };
    Ok(Measurement { tool: "Go", files, quirks, ..Measurement::default() })
}

/// Parses a `name:line.column,line.column statements count` record into its block and whether the block ran.
fn block(record: &str) -> Option<(Block<'_>, bool)> {
    let (file, rest) = record.rsplit_once(':')?;
    let (range, statements, count) = rest.split_whitespace().collect_tuple()?;
    let number = |point: &str| point.split_once('.')?.0.parse().ok().filter(|&it| it as usize <= MAX_FILE_BYTES);
    let (first, last) = range.split(',').map(number).collect_tuple()?;
    let block = Block { file, range, lines: (line(first?), line(last?)), statements: statements.parse().ok()? };
    Some((block, count.parse::<u64>().ok()? > 0))
}

fn file<'t>(name: &str, blocks: impl Iterator<Item = (Block<'t>, bool)>) -> FileReport {
    let mut report = FileReport { name: name.into(), ..FileReport::default() };
    let mut all = Share::default();
    for (Block { lines: (first, last), statements, .. }, ran) in blocks {
        (first..=last).for_each(|at| report.lines.entry(at).or_default().ran |= ran);
        all = all + Share { covered: if ran { statements } else { 0 }, total: statements };
    }
    FileReport { statements: Some(all), ..report }
}
