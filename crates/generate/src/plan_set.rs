//! Groups the rows for one source file into plans, and collects the reasons for the sites that get no test.
//!
//! ```text
//! register(17) is rejected, register(18) is accepted
//!     one plan with the call register(column 0), and two rows
//! ```

use heck::ToLowerCamelCase;
use lacuna_ir::{
    Column, Expectation, FileId, LeftOut, Obstacle, PlanType, Reason, Row, Subject, Term, TestPlan, TestSite,
};

use super::{Pending, Plans};

/// One row of a test, with the subject, topic and call that it shares with the other rows of its plan.
pub struct Entry {
    pub subject: Subject,
    pub topic: String,
    pub label: String,
    pub call: Term,
    /// The value and type of the call's column, if it has one.
    pub cell: Option<(Term, PlanType)>,
    pub expects: Expectation,
    /// The reason why the row is a draft, if it is one.
    pub doubt: Option<String>,
}

pub struct PlanSet {
    file: FileId,
    pub takes_drafts: bool,
    plans: Vec<Pending>,
    probes: Vec<Pending>,
    left_out: Vec<LeftOut>,
}

impl Entry {
    pub fn filled(&self) -> Term {
        self.call.filled(&Vec::from_iter(self.cell.iter().map(|cell| cell.0.clone())))
    }
}

impl PlanSet {
    pub fn new(file: FileId, takes_drafts: bool) -> Self {
        PlanSet { file, takes_drafts, plans: Vec::new(), probes: Vec::new(), left_out: Vec::new() }
    }

    /// Returns the plans and the sites that got no test. The plans are ordered by the first site of their subject, so
    /// that the tests of one subject stand together.
    pub fn finish(mut self) -> Plans {
        self.plans.retain(|pending| !pending.plan.rows.is_empty());
        let start = |pending: &Pending| {
            let siblings = self.plans.iter().filter(|other| other.plan.subject.name == pending.plan.subject.name);
            siblings.map(|other| other.origins[0].span.start).min()
        };
        let starts: Vec<_> = self.plans.iter().map(start).collect();
        let mut plans: Vec<_> = starts.into_iter().zip(self.plans).collect();
        plans.sort_by_key(|plan| plan.0);
        Plans { pending: plans.into_iter().map(|plan| plan.1).collect(), probes: self.probes, left_out: self.left_out }
    }

    pub fn has_rows_for(&self, symbol: &str) -> bool {
        self.plans.iter().flat_map(|pending| &pending.origins).any(|origin| origin.symbol == symbol)
    }

    /// Whether a scenario sends a request to the handler with this name, or to the route with this method and path.
    pub fn sends_request_to(&self, symbol: &str) -> bool {
        let sends = |pending: &&Pending| pending.plan.scenario().is_some_and(|it| matches!(it.act, Term::Request(_)));
        let start = format!("{symbol} ");
        self.plans.iter().filter(sends).any(|pending| {
            pending.origins.iter().any(|origin| origin.symbol == symbol)
                || pending.plan.rows.iter().any(|row| row.label.starts_with(&start))
        })
    }

    /// Adds a row to the plan with the same call, or starts a plan. A finished row replaces a draft of the same call.
    pub fn add(&mut self, origin: &TestSite, entry: Entry) {
        let filled = entry.filled();
        let Entry { subject, topic, label, call, cell, expects, doubt } = entry;
        for Pending { plan, origins, row_sites, .. } in
            self.plans.iter_mut().filter(|it| it.plan.subject.name == subject.name && it.plan.scenario().is_none())
        {
            let Some(twin) = plan.rows.iter().position(|row| plan.call.filled(&row.cells) == filled) else { continue };
            if doubt.is_some() || plan.rows[twin].expects != Expectation::Draft {
                return origins.push(origin.clone());
            }
            plan.rows.remove(twin);
            row_sites.remove(twin);
        }
        if let Some(reason) = doubt.filter(|_| !self.takes_drafts) {
            return self.leave_out(origin, Obstacle::UnknownResult.because(reason), true);
        }
        let (cells, columns) = cell
            .into_iter()
            .map(|(cell, ty)| {
                (cell, Column { name: topic.rsplit('.').next().unwrap_or_default().to_lower_camel_case(), ty })
            })
            .unzip();
        let row = Row { label, cells, expects };
        match self.plans.iter_mut().find(|pending| pending.plan.kind == origin.kind && pending.plan.call == call) {
            Some(Pending { plan, origins, row_sites, .. }) => {
                row_sites.push(origin.clone());
                origins.push(origin.clone());
                plan.subject.declares_exceptions |= subject.declares_exceptions;
                plan.rows.push(row);
            }
            None => {
                let plan = TestPlan { kind: origin.kind, subject, topic, call, columns, rows: vec![row] };
                self.plans.push(Pending::new(self.file, origin, plan));
            }
        }
    }

    /// Adds a complete plan. `doubt` says why it is a draft, and is `None` for a finished test.
    pub fn add_plan(&mut self, origin: &TestSite, plan: TestPlan, doubt: Option<String>) {
        match doubt.filter(|_| !self.takes_drafts) {
            Some(reason) => self.leave_out(origin, Obstacle::UnknownResult.because(reason), true),
            None => self.plans.push(Pending::new(self.file, origin, plan)),
        }
    }

    pub fn add_probe(&mut self, origin: &TestSite, probe: TestPlan) {
        self.probes.push(Pending::new(self.file, origin, probe));
    }

    pub fn leave_out(&mut self, origin: &TestSite, reason: Reason, needs_draft: bool) {
        if !self.left_out.iter().rev().take(2).any(|told| told.site == *origin && told.needs_draft == needs_draft) {
            self.left_out.push(LeftOut { site: origin.clone(), reason, needs_draft });
        }
    }
}
