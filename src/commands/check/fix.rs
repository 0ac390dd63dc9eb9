//! `check --fix` and `check --diff`: the certain fixes for a report's findings.

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::workspace::{self, PendingWrite};
use rayon::prelude::*;

use super::{Report, Reported};
use crate::commands::project::Project;
use crate::commands::wording::{Skipped, count};

pub struct Fixes {
    /// The files that change, each with the path under which it is shown.
    writes: Vec<(String, PendingWrite)>,
    findings: usize,
    /// The files that have fixes, but may not be written.
    pub refused: Vec<Skipped>,
}

impl Fixes {
    pub fn of(project: &Project, report: &Report) -> Fixes {
        let by_file = report.findings.chunk_by(|a, b| a.path == b.path).collect_vec();
        let fix = |findings: &&[Reported]| {
            let shown = findings[0].path.clone();
            match fix_file(project, findings) {
                Ok(fixed) => fixed.map(|(write, count)| Ok(((shown, write), count))),
                Err(error) => Some(Err(Skipped { path: shown, reason: format!("{error:#}") })),
            }
        };
        let results: Vec<_> = by_file.par_iter().filter_map(fix).collect();
        let (fixed, refused): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
        let (writes, counts): (Vec<_>, Vec<usize>) = fixed.into_iter().unzip();
        Fixes { writes, findings: counts.into_iter().sum(), refused }
    }

    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    pub fn diff(&self) -> String {
        self.writes.iter().map(|(path, write)| write.diff(path)).collect()
    }

    /// For example, "3 findings in 2 files".
    pub fn extent(&self) -> String {
        format!("{} in {}", count(self.findings, "finding"), count(self.writes.len(), "file"))
    }

    pub fn write(self) -> Result<()> {
        workspace::write_all(&self.writes.into_iter().map(|(_, write)| write).collect_vec())
    }
}

fn fix_file(project: &Project, findings: &[Reported]) -> Result<Option<(PendingWrite, usize)>> {
    let file = findings[0].file;
    // A fix moves the findings after it, so they are recognised by their code and their test.
    let is_reported = |code: &str, symbol: &str| findings.iter().any(|it| it.code == code && it.symbol == symbol);
    let Some(fixed) = project.snapshot.fix_all(&file.path, |it| is_reported(it.code, &it.symbol))? else {
        return Ok(None);
    };
    Ok(Some((PendingWrite::replacing(&file.path, Some(&file.text), &fixed.text, &project.roots)?, fixed.count)))
}
