//! Plans that are not written yet, and the operations by which a verifying run drops or changes their rows.

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::{Expectation, FileId, LeftOut, Reason, Row, TestPlan, TestSite};

use crate::scenarios::recording_key;

/// A plan, with the sites that it is for.
#[derive(Clone)]
pub struct Pending {
    pub file: FileId,
    /// The sites that the plan is for. There is at least one, and one row may serve several.
    pub origins: Vec<TestSite>,
    /// The site for which each row was made.
    pub row_sites: Vec<TestSite>,
    pub plan: TestPlan,
}

#[derive(Default)]
pub struct Plans {
    pub pending: Vec<Pending>,
    /// The scenarios whose runs would let the planner do better. There are none unless it is given recordings.
    pub probes: Vec<Pending>,
    pub left_out: Vec<LeftOut>,
}

impl Plans {
    pub fn append(&mut self, mut other: Plans) {
        self.pending.append(&mut other.pending);
        self.probes.append(&mut other.probes);
        self.left_out.append(&mut other.left_out);
    }
}

impl Pending {
    pub fn new(file: FileId, origin: &TestSite, plan: TestPlan) -> Self {
        Pending { file, origins: vec![origin.clone()], row_sites: vec![origin.clone(); plan.rows.len()], plan }
    }

    pub fn source(&self) -> &Path {
        &self.origins[0].path
    }

    /// A sort key that puts plans in the order of their functions.
    pub fn order(&self) -> (FileId, u32) {
        (self.file, self.origins[0].span.start)
    }

    pub fn drafts(&self) -> impl Iterator<Item = usize> {
        self.plan.rows.iter().positions(|row| row.expects.is_draft())
    }

    /// Two rows with the same key make the same call.
    pub fn row_key(&self, row: usize) -> String {
        match self.plan.scenario() {
            Some(scenario) => format!("{:?}", (&self.plan.subject.name, &scenario.arrange, &scenario.act)),
            None => format!("{:?}", self.plan.call.filled(&self.plan.rows[row].cells)),
        }
    }

    /// The key under which the planner looks up the run of this scenario.
    pub fn recording_key(&self) -> String {
        self.plan.scenario().map(|scenario| recording_key(&self.plan.subject.name, scenario)).unwrap_or_default()
    }

    /// A copy with only the wanted rows, or `None` if there are none.
    pub fn with_rows(&self, mut is_wanted: impl FnMut(usize) -> bool) -> Option<Pending> {
        let wanted = (0..self.plan.rows.len()).filter(|&row| is_wanted(row)).collect_vec();
        let row_sites = wanted.iter().map(|&row| self.row_sites[row].clone()).collect_vec();
        let is_served = |origin: &&TestSite| row_sites.contains(origin) || !self.row_sites.contains(origin);
        let plan =
            TestPlan { rows: wanted.iter().map(|&row| self.plan.rows[row].clone()).collect(), ..self.plan.clone() };
        let origins = self.origins.iter().filter(is_served).cloned().collect();
        (!wanted.is_empty()).then_some(Pending { file: self.file, origins, row_sites, plan })
    }

    /// Splits the plan into its finished rows and its drafts.
    pub fn without_drafts(&self) -> (Option<Pending>, Option<Pending>) {
        [false, true].map(|is_draft| self.with_rows(|row| self.plan.rows[row].expects.is_draft() == is_draft)).into()
    }

    /// Splits the plan into parts that can be kept or dropped separately. Accepted and rejected values stay together.
    pub fn split(&self) -> Vec<Pending> {
        let part = |row: usize| matches!(self.plan.rows[row].expects, Expectation::Rejects(_) | Expectation::Accepted);
        [true, false].into_iter().filter_map(|wanted| self.with_rows(|row| part(row) == wanted)).collect()
    }

    /// A probe for one row: a test that fails with the result of the row's call in its message. `number` tells the
    /// probes of one run apart.
    pub fn probe(&self, row: usize, number: usize) -> Pending {
        let Row { label, cells, .. } = self.plan.rows[row].clone();
        let rows = vec![Row { label: format!("{label} probe {number}"), cells, expects: Expectation::Probe(number) }];
        Pending::new(self.file, &self.row_sites[row], TestPlan { rows, ..self.plan.clone() })
    }

    /// Fixes the rows whose recorded call returned no value. If the call can fail, such a row now expects success.
    /// Otherwise it would check nothing, so it becomes a draft again, and its site is among those returned.
    pub fn undo_idle_rows(&mut self) -> Vec<TestSite> {
        let TestPlan { subject, rows, .. } = &mut self.plan;
        let may_fail = subject.returns_error || rows.iter().any(|row| matches!(row.expects, Expectation::Rejects(_)));
        let idle =
            rows.iter_mut().zip(&self.row_sites).filter(|(row, _)| row.expects == Expectation::Pinned(Vec::new()));
        let settle = |(row, site): (&mut Row, &TestSite)| {
            row.expects = if may_fail { Expectation::Accepted } else { Expectation::Draft };
            (!may_fail).then(|| site.clone())
        };
        idle.filter_map(settle).collect()
    }

    pub fn left_out(&self, reason: Reason) -> Vec<LeftOut> {
        let entry = |site: &TestSite| LeftOut { site: site.clone(), reason: reason.clone(), needs_draft: false };
        self.origins.iter().dedup().map(entry).collect()
    }
}
