//! Plans the tests of one source file, and decides which kind of test closes each gap.
//!
//! A boundary or a switch in code without mocks gets rows, if all of them can be finished. Scenarios then cover the
//! remaining paths. Whatever is still open after that gets the rows that there are, a draft, or a reason.

use itertools::Itertools;
use lacuna_ir::{
    Expectation, FuncId, FuncKey, GenerationRequest, NodeKey, Obstacle, Reason, Subject, Term, TestKind, TestSite,
};
use lacuna_semantic::cases::deserves_test;

use crate::existing::Existing;
use crate::inputs::{Call, Catalog, Signature};
use crate::names::Names;
use crate::needs::{Need, Needs};
use crate::outcome::Outcome;
use crate::plan_set::{Entry, PlanSet};
use crate::scenarios::{self, Covered, Scenarios, Wanted};
use crate::search::{Search, Trial};
use crate::targets::Chosen;
use crate::{arms, basic, boundary, branches, entries, errors, limits, property};

/// A row builds its inputs inside its call, which nobody can read with more values than this.
const MAX_ROW_VALUES: usize = 24;
/// With more values than this, a scenario reads better, as it keeps them in variables.
const MAX_SHORT_ROW_VALUES: usize = 9;

/// The result of planning one row of a test.
pub enum Planned {
    Finished { label: String, call: Call, expects: Expectation, failures: Vec<NodeKey> },
    Draft { label: String, call: Call, reason: String },
    Declined(String),
}

impl Planned {
    /// Turns a trial into a row. `expects` is what a finished test would check, or `None` if there can only be a draft.
    pub fn new(label: String, trial: Result<Trial, String>, expects: Option<Expectation>) -> Planned {
        let Trial { call, outcome, failures, .. } = match trial {
            Ok(trial) => trial,
            Err(reason) => return Planned::Declined(reason),
        };
        let reason = match (outcome, expects) {
            (Outcome::Misses(reason), _) => return Planned::Declined(reason),
            (_, Some(expects)) => return Planned::Finished { label, call, expects, failures },
            (Outcome::Unsure(reason), _) => format!("the result cannot be known without running the code: {reason}"),
            (Outcome::Succeeds, _) => "the result cannot be known without running the code".into(),
            _ => "no inputs were found for which this condition decides the result".into(),
        };
        Planned::Draft { label, call, reason }
    }

    /// Whether a scenario has the same value rejected by the same statement.
    fn repeats_rejection(&self, covered: &Covered) -> bool {
        let Planned::Finished { call: Call { cell: Some((Term::Literal { value, .. }, _)), .. }, failures, .. } = self
        else {
            return false;
        };
        failures.iter().any(|&at| covered.rejected.contains(&(at, value.clone())))
    }

    /// Scores a row, for choosing the caller through which a function is tested. One finished test is worth three
    /// drafts.
    fn worth(&self) -> usize {
        match self {
            Planned::Finished { .. } => 3,
            Planned::Draft { .. } => 1,
            Planned::Declined(_) => 0,
        }
    }
}

/// The rows for one need, with the function that they call.
type Rows = Result<(Signature, Vec<Planned>), Reason>;

pub struct Planner<'a> {
    pub names: Names<'a>,
    pub catalog: &'a Catalog,
    pub existing: &'a Existing<'a>,
    kinds: &'a [TestKind],
    pub plan_set: PlanSet,
    /// The `throw` and error `return` statements that the tests planned so far already reach.
    failures: Vec<NodeKey>,
}

impl<'a> Planner<'a> {
    pub fn new(
        names: Names<'a>,
        catalog: &'a Catalog,
        existing: &'a Existing<'a>,
        request: &'a GenerationRequest,
    ) -> Self {
        let plan_set = PlanSet::new(names.file, request.drafts);
        Planner { names, catalog, existing, kinds: &request.kinds, plan_set, failures: Vec::new() }
    }

    pub fn plan(mut self, needs: &Needs, scenarios: &Scenarios, chosen: &Chosen) -> PlanSet {
        let file = self.names.file;
        let mut all = chosen.functions.iter().flat_map(|&function| needs.of(file.at(function))).collect_vec();
        // The order matters. An error needs no test of its own once a boundary test causes it, and a plain call is the
        // last resort.
        all.sort_by_key(|need| need.kind().max(TestKind::Null));
        if self.kinds.contains(&TestKind::Scenario) {
            self.plan_with_scenarios(all, needs, scenarios, chosen);
        } else {
            let (calls, cases): (Vec<_>, Vec<_>) = all.into_iter().partition(|need| matches!(need, Need::Call { .. }));
            cases.iter().for_each(|need| self.meet(need, None));
            for &kind in [TestKind::Request, TestKind::Interaction].iter().filter(|kind| self.kinds.contains(kind)) {
                let wanted = Wanted { kind, gaps: &[], served: &[] };
                self.add_scenarios(needs, scenarios, chosen, &wanted);
            }
            // A row has no stubs, so its run would pin what mocks answer by default.
            if scenarios.is_recording() && self.kinds.contains(&TestKind::Basic) {
                self.add_scenarios(needs, scenarios, chosen, &Wanted { kind: TestKind::Basic, gaps: &[], served: &[] });
            } else {
                calls.iter().for_each(|need| self.meet(need, None));
            }
        }
        for limit in &chosen.limits {
            limits::plan(&mut self, needs, limit);
        }
        for (limits, scale) in needs.of_ranges(&chosen.limits) {
            limits::plan_ranges(&mut self, needs, limits, scale);
        }
        self.plan_set
    }

    fn plan_with_scenarios(&mut self, all: Vec<Need>, needs: &Needs, scenarios: &Scenarios, chosen: &Chosen) {
        let mut served = Vec::new();
        let mut open = Vec::new();
        for need in all {
            let goal = need.goal();
            let suits_rows = matches!(need, Need::Site { .. })
                && need.kind() != TestKind::Null
                && !scenarios.has_fixture(goal.function);
            match suits_rows.then(|| self.best_rows(&need)) {
                Some(Ok(rows))
                    if rows.1.iter().all(
                        |row| matches!(row, Planned::Finished { call, .. } if call.slots.len() <= MAX_SHORT_ROW_VALUES),
                    ) =>
                {
                    served.push(goal.at);
                    self.meet(&need, Some(Ok(rows)));
                }
                rows => open.push((need, rows)),
            }
        }
        if !self.kinds.contains(&TestKind::Error) {
            let errors = chosen.functions.iter().flat_map(|&id| needs.of_kind(self.names.file.at(id), TestKind::Error));
            open.extend(errors.map(|need| (need, None)));
        }
        let gaps = open.iter().filter(|(need, _)| matches!(need, Need::Site { .. } | Need::Branch { .. }));
        let gaps = gaps.map(|(need, _)| need.goal().at).collect_vec();
        let covered = self.add_scenarios(
            needs,
            scenarios,
            chosen,
            &Wanted { kind: TestKind::Scenario, gaps: &gaps, served: &served },
        );
        self.failures.extend(&covered.failures);
        for (need, rows) in open {
            let goal = need.goal();
            let is_covered = match need {
                // Only a report can tell which branches the new scenarios still miss.
                Need::Branch { .. }
                    if needs.is_untested(goal.function) && covered.enters(self.names.resolver, goal.function) =>
                {
                    true
                }
                Need::Site { .. } | Need::Branch { .. } => covered.has(self.names.resolver, goal.at, need.kind()),
                Need::Error { at, .. } => covered.failures.contains(&at),
                Need::Range { .. } | Need::Call { .. } => false,
            };
            let needs_fixture = !matches!(need, Need::Range { .. }) && scenarios.has_fixture(goal.function);
            // A function that no scenario calls has its reason, and its draft, already.
            if matches!(need, Need::Call { .. }) {
                continue;
            }
            match (is_covered, needs_fixture) {
                (true, _) => {}
                (false, false) => {
                    let mut rows = rows;
                    if let Some(Ok((_, rows))) = &mut rows {
                        rows.retain(|row| !row.repeats_rejection(&covered));
                    }
                    self.meet(&need, rows)
                }
                // An untested function has the reason of its successful path already.
                (false, true)
                    if needs.is_untested(goal.function) && !self.plan_set.has_rows_for(&self.site(&need).symbol) => {}
                (false, true) => {
                    let reason = Obstacle::NoInputs.because("no inputs were found that get there and show in a check");
                    self.plan_set.leave_out(&self.site(&need), reason, false);
                }
            }
        }
    }

    /// Adds the scenarios that the chosen functions lack, or the reason why a function's successful path gets none.
    fn add_scenarios(&mut self, needs: &Needs, scenarios: &Scenarios, chosen: &Chosen, wanted: &Wanted) -> Covered {
        let Names { resolver, file } = self.names;
        let code = resolver.code(file);
        let mut covered = Covered::default();
        // A helper comes last, as it needs tests of its own only if its callers' tests do not run it.
        let is_entry = |id: FuncId| scenarios::is_entry(self.names, file.at(id));
        let functions = chosen.functions.iter().map(|&id| (id, is_entry(id))).sorted_by_key(|(_, is_entry)| !is_entry);
        for (id, is_entry) in functions {
            let function = file.at(id);
            let is_called = !self.existing.calls_of(function).is_empty();
            let is_untested = !is_called && (needs.is_untested(function) || chosen.is_named(id));
            let has_gap = wanted.gaps.iter().any(|gap| code.enclosing_written_function(gap.id) == Some(id));
            let is_lacking = match is_entry {
                _ if wanted.kind == TestKind::Interaction && !scenarios.has_fixture(function) => false,
                true => is_untested || is_called || has_gap,
                false => is_untested && !covered.enters(resolver, function),
            };
            let is_meant = match wanted.kind {
                TestKind::Request => scenarios.has_open_route(function),
                _ => {
                    chosen.is_named(id)
                        || is_lacking && deserves_test(code, id)
                        || scenarios.has_open_inner_route(function)
                }
            };
            if !is_meant {
                continue;
            }
            let site = TestSite {
                path: resolver.program.source(file).path.clone(),
                kind: wanted.kind,
                symbol: code.qualified_name(id),
                span: resolver.program.spans(file)[id].name,
            };
            let is_done = match wanted.kind {
                TestKind::Interaction => self.plan_set.sends_request_to(&site.symbol),
                TestKind::Basic => self.plan_set.has_rows_for(&site.symbol),
                _ => false,
            };
            if is_done {
                continue;
            }
            let planned = scenarios.plan(function, &site, is_untested, wanted, &mut self.plan_set, &mut covered);
            if let Some(reason) = planned.err().filter(|_| is_untested && wanted.kind != TestKind::Request) {
                if scenarios.is_recording() && self.plan_set.takes_drafts {
                    self.plan_set.leave_out(&site, reason.clone(), true);
                }
                self.draft_or_decline(function, &site, reason);
            }
        }
        covered
    }

    /// Adds a draft for a function whose successful path has no finished test, or else the reason.
    fn draft_or_decline(&mut self, function: FuncKey, site: &TestSite, reason: Reason) {
        let may_draft =
            !matches!(reason.obstacle, Obstacle::SideEffect | Obstacle::SyntaxError | Obstacle::NotCallable);
        let draft =
            self.names.resolver[function].body.filter(|_| may_draft && self.plan_set.takes_drafts).and_then(|body| {
                let need = Need::Call { function, body: function.to(body) };
                let rows = self.best_rows(&need).ok().filter(|rows| !matches!(rows.1[..], [Planned::Declined(_)]))?;
                Some((need, rows))
            });
        match draft {
            Some((need, rows)) => self.add_rows(&need, Ok(rows)),
            None => {
                let needs_draft = matches!(reason.obstacle, Obstacle::UnknownResult | Obstacle::UnknownPath);
                self.plan_set.leave_out(site, reason, needs_draft && !self.plan_set.takes_drafts);
            }
        }
    }

    fn site(&self, need: &Need) -> TestSite {
        let resolver = self.names.resolver;
        let goal = need.goal();
        TestSite {
            path: resolver.program.source(goal.at.file).path.clone(),
            kind: need.kind(),
            symbol: resolver.code(goal.function.file).qualified_name(goal.function.id),
            span: resolver.program.spans(goal.at.file)[goal.at.id],
        }
    }

    /// Adds the rows for a need unless an earlier test meets it. `rows` are those rows, if they are planned already.
    fn meet(&mut self, need: &Need, rows: Option<Rows>) {
        let is_met = match need {
            Need::Error { at, .. } => self.failures.contains(at),
            Need::Branch { at, .. } => {
                self.failures.iter().any(|&failure| branches::ends_in(self.names.resolver, *at, failure))
            }
            Need::Call { .. } => self.plan_set.has_rows_for(&self.site(need).symbol),
            Need::Site { .. } | Need::Range { .. } => false,
        };
        if !is_met {
            let rows = rows.unwrap_or_else(|| self.best_rows(need));
            self.add_rows(need, rows);
        }
    }

    /// Adds rows to the plan set, or the reason why there are none.
    fn add_rows(&mut self, need: &Need, rows: Rows) {
        let resolver = self.names.resolver;
        let goal = need.goal();
        let origin = self.site(need);
        let (signature, rows) = match rows {
            Ok(rows) => rows,
            Err(reason) => return self.plan_set.leave_out(&origin, reason, false),
        };
        for row in rows {
            let (label, call, expects, doubt) = match row {
                Planned::Finished { call, .. } if call.slots.len() > MAX_ROW_VALUES => {
                    let reason = Obstacle::NoInputs.because("its inputs take too much to build in one statement");
                    self.plan_set.leave_out(&origin, reason, false);
                    continue;
                }
                Planned::Finished { label, call, expects, failures } => {
                    let expects = errors::told_by_message(resolver, &failures, &expects).unwrap_or(expects);
                    self.failures.extend(failures);
                    (label, call, expects, None)
                }
                Planned::Draft { label, call, reason } => (label, call, Expectation::Draft, Some(reason)),
                Planned::Declined(reason) => {
                    self.plan_set.leave_out(&origin, Obstacle::NoInputs.because(reason), false);
                    continue;
                }
            };
            let topic =
                goal.input.map(|input| call.topic(resolver, &signature, goal.function, input)).unwrap_or_default();
            let subject = Subject { declares_exceptions: call.declares_exceptions, ..signature.subject.clone() };
            let mut entry = Entry { subject, topic, label, call: call.term, cell: call.cell, expects, doubt };
            if let Need::Branch { at, .. } = need {
                branches::vary_label(resolver, *at, signature.function, &mut entry);
            }
            if !(need.may_be_met(signature.function) && self.existing.holds(&entry.filled())) {
                self.plan_set.add(&origin, entry);
            }
        }
    }

    /// Plans the rows for a need. If a test cannot call the function itself, this picks the caller with the best rows.
    fn best_rows(&self, need: &Need) -> Rows {
        let goal = need.goal();
        if self.names.resolver.code(goal.function.file).has_syntax_error {
            return Err(Obstacle::SyntaxError.because("its file has a syntax error"));
        }
        let entries = entries::of(self.names, goal.function);
        let mut best: Option<(Signature, Vec<Planned>)> = None;
        let worth = |rows: &[Planned]| rows.iter().map(Planned::worth).sum::<usize>();
        for signature in entries.signatures {
            let search = Search { names: self.names, catalog: self.catalog, signature: &signature, goal };
            let rows = match need {
                Need::Site { site, gap } if matches!(site.kind, TestKind::Enum | TestKind::Subtype) => {
                    arms::plan(&search, &gap.missing)
                }
                Need::Site { site, gap } => boundary::plan(&search, site, &gap.missing),
                Need::Range { site, scale } => property::plan(&search, site, *scale),
                Need::Error { .. } => vec![errors::plan(&search)],
                Need::Branch { label, .. } => vec![branches::plan(&search, label)],
                Need::Call { .. } => vec![basic::plan(&search)],
            };
            let is_done = rows.iter().all(|row| matches!(row, Planned::Finished { .. }));
            if best.as_ref().is_none_or(|best| worth(&rows) > worth(&best.1)) {
                best = Some((signature, rows));
            }
            if is_done {
                break;
            }
        }
        match (best, entries.obstacle) {
            (Some(best), obstacle) if obstacle.is_none() || worth(&best.1) > 0 => Ok(best),
            (Some(_), Some(obstacle)) => {
                Err(Obstacle::NotCallable.because(format!("{obstacle}, and no caller was found that leads there")))
            }
            (_, obstacle) => Err(Obstacle::NotCallable.because(obstacle.unwrap_or_default())),
        }
    }
}
