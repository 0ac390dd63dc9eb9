//! Counts what became of the mutants, and decides whether they are enough for a kill rate.

use anyhow::Result;
use lacuna_engine::Snapshot;
use lacuna_ir::text::LineIndex;
use lacuna_ir::{MutantStatus, Share};
use serde::Serialize;

use crate::session::scope::Scope;

/// The smallest sample that gets a kill rate. With fewer mutants, each one moves the rate by more than ten points.
const MIN_SAMPLE: u32 = 10;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MutationScore {
    pub tool: &'static str,
    pub killed: u32,
    pub survived: u32,
    pub uncovered: u32,
    /// The mutants that did not build, ran out of time or need an excluded test. They do not count either way.
    pub inconclusive: u32,
    /// The mutants that were not in the sample, or for which the time ran out.
    pub untried: u32,
    /// The percentage of the counted mutants that were killed. `None` if the sample is too small for a rate to mean
    /// anything.
    pub kill_rate: Option<f64>,
}

impl MutationScore {
    /// The number of mutants from which the kill rate is computed.
    pub fn counted(&self) -> u32 {
        self.killed + self.survived + self.uncovered
    }

    /// Describes which mutants were counted, such as "a sample of 30 of 212 mutants" or "all 12 mutants".
    pub fn sample(&self) -> String {
        match self.inconclusive + self.untried {
            0 => format!("all {} mutants", self.counted()),
            others => format!("a sample of {} of {} mutants", self.counted(), self.counted() + others),
        }
    }
}

/// Scores the mutants that the snapshot's report has in the scope. `untried` is the number of further mutants that were
/// not run. The inner error says why there is no score.
pub fn count(
    snapshot: &Snapshot,
    scope: &Scope,
    tool: &'static str,
    untried: usize,
) -> Result<Result<MutationScore, String>> {
    let mut statuses = Vec::new();
    for file in scope.files().filter_map(|path| snapshot.file(path)) {
        let lines = LineIndex::new(&file.text);
        let own = snapshot.mutants(&file.path)?.into_iter().filter(|it| scope.holds(&file.path, lines.line(it.line)));
        statuses.extend(own.map(|mutant| mutant.status));
    }
    let [killed, survived, uncovered, inconclusive] =
        [MutantStatus::Killed, MutantStatus::Survived, MutantStatus::Uncovered, MutantStatus::Inconclusive]
            .map(|wanted| statuses.iter().filter(|&&status| status == wanted).count() as u32);
    let mut kills =
        MutationScore { tool, killed, survived, uncovered, inconclusive, untried: untried as u32, kill_rate: None };
    let counted = kills.counted();
    if counted >= MIN_SAMPLE || (untried == 0 && inconclusive <= counted) {
        kills.kill_rate = Share { covered: killed, total: counted }.percent();
    }
    Ok(match (counted, inconclusive, untried) {
        (0, 0, 0) => Err("there is nothing to mutate".into()),
        (0, 1.., _) => Err(format!(
            "all {inconclusive} mutants were inconclusive: they did not build, ran out of time, or need a test that was \
             left out"
        )),
        _ => Ok(kills),
    })
}
