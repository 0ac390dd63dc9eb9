//! The `lacuna/coverage` request, which returns the covered and uncovered lines that editor plugins mark, and the
//! `lacuna/coverageResult` notification, which has those of a whole run.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use dashmap::DashMap;
use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{FileCoverage, LineCount, SourceFile};
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{Position, Url};

use super::shift::Shift;
use super::uris;
use super::view::View;

pub const METHOD: &str = "lacuna/coverage";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    uri: Url,
    /// Once the report is stale, answer with the last fresh lines, moved with the edits since.
    #[serde(default)]
    keep_stale: bool,
}

/// The coverage of one file, as zero-based line numbers.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lines {
    tool: String,
    covered: Vec<u32>,
    /// The lines that ran but have a branch that was not taken.
    partial: Vec<u32>,
    uncovered: Vec<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_stale: bool,
}

impl From<FileCoverage> for Lines {
    fn from(coverage: FileCoverage) -> Lines {
        let mut lines = Lines { tool: coverage.tool.into(), ..Lines::default() };
        for (line, LineCount { ran, branches }) in coverage.by_line {
            match (ran, branches.missed()) {
                (false, _) => lines.uncovered.push(line),
                (true, 0) => lines.covered.push(line),
                (true, _) => lines.partial.push(line),
            }
        }
        lines
    }
}

/// The lines of each file that a run has measured.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    files: BTreeMap<Url, Lines>,
}

impl Notification for Outcome {
    type Params = Outcome;
    const METHOD: &'static str = "lacuna/coverageResult";
}

impl Outcome {
    /// `asked` is the URI for which the run was started.
    pub fn of(files: Vec<(PathBuf, FileCoverage)>, asked: &Url) -> Outcome {
        let located = files.into_iter().filter_map(|(path, it)| Some((uris::spell_like(&path, asked)?, it.into())));
        Outcome { files: located.collect() }
    }
}

/// The lines that each open file last had by a fresh report, with the file as it was then.
#[derive(Default)]
pub struct LastMarks(DashMap<PathBuf, (Arc<SourceFile>, Lines)>);

impl LastMarks {
    /// A document's coverage, or `None` if no report covers it.
    pub fn lines(&self, view: &View, params: &Params) -> Result<Option<Lines>> {
        let Some(buffer) = view.indexed_buffer(&params.uri) else { return Ok(None) };
        let Some(file) = view.snapshot.file(&buffer.path) else { return Ok(None) };
        self.0.retain(|path, _| view.buffer_at(path).is_some());
        let Some(coverage) = view.snapshot.coverage(&buffer.path)? else {
            let last = self.0.get(&buffer.path).filter(|_| params.keep_stale);
            return Ok(last.map(|last| moved(view, &last.1, &last.0, file)));
        };
        let lines = Lines::from(coverage);
        self.0.insert(buffer.path.clone(), (file.clone(), lines.clone()));
        Ok(Some(lines))
    }
}

/// The lines of `old` at their places in `new`, without those of the functions that have changed.
fn moved(view: &View, lines: &Lines, old: &SourceFile, new: &SourceFile) -> Lines {
    let bodies = |file: &SourceFile| {
        let code = &file.facts.code;
        let written = code.function_ids().filter(|&id| code[id].is_written());
        let body = |id: lacuna_ir::FuncId| code.fingerprint().functions[id.index()].body;
        written.map(|id| ((code.qualified_name(id), body(id)), file.facts.spans[id].whole)).collect_vec()
    };
    let now: HashSet<_> = bodies(new).into_iter().map(|function| function.0).collect();
    let changed = bodies(old).into_iter().filter(|function| !now.contains(&function.0)).map(|it| it.1).collect_vec();
    let (before, after, shift) =
        (view.positions(&old.text), view.positions(&new.text), Shift::between(&old.text, &new.text));
    let moved = |&line: &u32| {
        let start = before.point(Position::new(line, 0)).start as usize;
        let rest = &old.text[start..];
        let (offset, letter) = rest.char_indices().find(|(_, letter)| !letter.is_whitespace())?;
        let first = Span::new(start + offset, start + offset + letter.len_utf8());
        let kept = shift.span(first).filter(|_| !changed.iter().any(|function| function.contains(first)))?;
        Some(after.position(kept.start).line)
    };
    let all = |lines: &[u32]| lines.iter().filter_map(moved).collect();
    Lines {
        tool: lines.tool.clone(),
        covered: all(&lines.covered),
        partial: all(&lines.partial),
        uncovered: all(&lines.uncovered),
        is_stale: true,
    }
}
