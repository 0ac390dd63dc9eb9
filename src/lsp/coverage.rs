//! The `lacuna/coverage` request, which returns the covered and uncovered lines that editor plugins mark.

use anyhow::Result;
use lacuna_ir::LineCount;
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::Url;

use super::view::View;

pub const METHOD: &str = "lacuna/coverage";

#[derive(Deserialize)]
pub struct Params {
    uri: Url,
}

/// The coverage of one file, as zero-based line numbers.
#[derive(Default, Serialize)]
pub struct Lines {
    tool: &'static str,
    covered: Vec<u32>,
    /// The lines that ran but have a branch that was not taken.
    partial: Vec<u32>,
    uncovered: Vec<u32>,
}

/// A document's coverage, or `None` unless a fresh report covers it.
pub fn lines(view: &View, params: &Params) -> Result<Option<Lines>> {
    let Some(buffer) = view.indexed_buffer(&params.uri) else { return Ok(None) };
    let Some(coverage) = view.snapshot.coverage(&buffer.path)? else { return Ok(None) };
    let mut lines = Lines { tool: coverage.tool, ..Lines::default() };
    for (line, LineCount { ran, branches }) in coverage.by_line {
        match (ran, branches.missed()) {
            (false, _) => lines.uncovered.push(line),
            (true, 0) => lines.covered.push(line),
            (true, _) => lines.partial.push(line),
        }
    }
    Ok(Some(lines))
}
