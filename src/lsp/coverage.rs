//! The request for the lines that a fresh report shows as covered or not, which plugins mark.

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

/// Lines count from 0.
#[derive(Default, Serialize)]
pub struct Lines {
    tool: &'static str,
    covered: Vec<u32>,
    /// They ran, and one of their branches did not.
    partial: Vec<u32>,
    uncovered: Vec<u32>,
}

/// None unless a fresh report covers the document.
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
