//! Generates the tests that a project lacks. This crate decides what each test calls and expects, without running any
//! code and without knowing any language. A language's writer then turns the plans into source text.
//!
//! For each function in a request:
//!
//! ```text
//! needs      lists what its tests miss        `age < 18` is never tested with 17
//! search     looks for inputs that get there
//!   inputs     builds a call from its types     new Registry().add("a", 17)
//!   executor   executes that call on the IR     throws IllegalArgumentException
//!   outcome    says what a test may expect      Rejects
//! plan_set   groups the rows into plans
//! placing    hands the plans to the writer
//! ```
//!
//! Each kind of test has a planner that drives the search: [`boundary`], [`arms`], [`errors`], [`branches`],
//! [`property`] and [`basic`]. [`limits`] tests declared limits through the project's validator, [`layered`] tests
//! services, routes and repositories, and [`from_spec`] drafts tests for a document's requirements. A test whose result
//! cannot be known is a draft, which [`recorded`] can finish from a real run. [`mutants`] makes the small code changes
//! that show whether a test can fail.

mod arms;
mod basic;
mod boundary;
mod branches;
mod entries;
mod errors;
mod executor;
mod existing;
mod explore;
mod fixtures;
mod from_spec;
mod inputs;
mod layered;
mod limits;
pub mod mutants;
mod names;
mod needs;
mod outcome;
mod patterns;
mod pending;
mod placing;
mod plan_set;
mod property;
pub mod recorded;
mod scenarios;
mod search;
mod side_effects;
mod targets;

use existing::Existing;
pub use from_spec::from_spec;
use inputs::{Call, Catalog, Signature};
use itertools::Itertools;
use lacuna_ir::{
    Expectation, FileId, FuncKey, Generated, GenerationRequest, NodeKey, Obstacle, Reason, Subject, TestKind, TestSite,
};
use lacuna_semantic::cases::deserves_test;
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver};
use layered::Layered;
use names::Names;
use needs::{Need, Needs};
use outcome::Outcome;
pub use pending::{Pending, Plans};
pub use placing::write;
use plan_set::{Entry, PlanSet};
use rayon::prelude::*;
use scenarios::{Scenarios, Wanted};
use search::{Search, Trial};
use targets::Chosen;
pub use targets::offers;

/// Plans the requested tests, and returns the edits that add them to test files.
pub fn generate(program: &Program, index: &Index, request: &GenerationRequest) -> Generated {
    write(program, index, plan(program, index, request))
}

/// Plans the requested tests, in parallel by source file, without writing them.
pub fn plan(program: &Program, index: &Index, request: &GenerationRequest) -> Plans {
    let files = targets::by_file(program, &request.targets);
    let shared = std::sync::Arc::<inputs::Shared>::default();
    let plan = |(file, symbols): (FileId, Vec<_>)| {
        let catalog = &Catalog::new(&shared);
        let resolver = Resolver::new(program);
        let evaluator = Evaluator::new(&resolver);
        let chosen = targets::chosen(&evaluator, file, &symbols);
        let existing = Existing::new(&resolver, index, file);
        let needs = Needs::new(&evaluator, index, &existing, &request.kinds);
        let names = Names { resolver: &resolver, file };
        let plan_set = PlanSet::new(file, request.drafts);
        let scenarios = &Scenarios::new(names, index, &existing, &shared);
        let planner = Planner {
            names,
            catalog,
            existing: &existing,
            scenarios,
            kinds: &request.kinds,
            plan_set,
            failures: Vec::new(),
            served: Vec::new(),
        };
        let mut plan_set = planner.plan(&needs, &chosen);
        Layered::new(names, index).plan(&shared, &request.kinds, &symbols, &mut plan_set);
        plan_set
    };
    let plan_sets: Vec<PlanSet> = files.into_par_iter().with_max_len(1).map(plan).collect();
    let (plans, left_out): (Vec<_>, Vec<_>) = plan_sets.into_iter().map(PlanSet::finish).unzip();
    let mut plans =
        Plans { pending: plans.into_iter().flatten().collect(), left_out: left_out.into_iter().flatten().collect() };
    side_effects::drop_destructive_tests(&Resolver::new(program), index, &mut plans);
    plans
}

/// The result of planning one row of a test.
enum Planned {
    Finished { label: String, call: Call, expects: Expectation, failures: Vec<NodeKey> },
    Draft { label: String, call: Call, reason: String },
    Declined(String),
}

impl Planned {
    /// Turns a trial into a row. `expects` is what a finished test would check, or `None` if there can only be a draft.
    fn new(label: String, trial: Result<Trial, String>, expects: Option<Expectation>) -> Planned {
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

/// Plans the tests of one source file.
struct Planner<'a> {
    names: Names<'a>,
    catalog: &'a Catalog,
    existing: &'a Existing<'a>,
    scenarios: &'a Scenarios<'a>,
    kinds: &'a [TestKind],
    plan_set: PlanSet,
    /// The comparisons and switches whose missing cases have all got finished rows.
    served: Vec<NodeKey>,
    /// The `throw` and error `return` statements that the rows planned so far already reach.
    failures: Vec<NodeKey>,
}

impl Planner<'_> {
    fn plan(mut self, needs: &Needs, chosen: &Chosen) -> PlanSet {
        let all = chosen.functions.iter().flat_map(|&function| needs.of(self.names.file.at(function)));
        // The order matters. An error needs no test of its own once a boundary test causes it, and a plain call is the
        // last resort.
        let (calls, mut all): (Vec<_>, Vec<_>) = all.partition(|need| matches!(need, Need::Call { .. }));
        all.sort_by_key(|need| need.kind().max(TestKind::Null));
        let kind = [TestKind::Scenario, TestKind::Interaction].into_iter().find(|kind| self.kinds.contains(kind));
        let (in_scenarios, own): (Vec<_>, Vec<_>) = all.into_iter().partition(|need| {
            kind == Some(TestKind::Scenario)
                && matches!(need, Need::Site { .. })
                && self.scenarios.has_fixture(need.goal().function)
        });
        own.iter().for_each(|need| self.meet(need));
        if let Some(kind) = kind {
            let gaps = in_scenarios.iter().chain(&own).map(|need| need.goal().at).collect_vec();
            for &function in &chosen.functions {
                self.add_scenarios(needs, self.names.file.at(function), kind, chosen.is_named(function), &gaps);
            }
        }
        calls.iter().for_each(|need| self.meet(need));
        for limit in &chosen.limits {
            limits::plan(&mut self, needs, limit);
        }
        for (limits, scale) in needs.of_ranges(&chosen.limits) {
            limits::plan_ranges(&mut self, needs, limits, scale);
        }
        self.plan_set
    }

    /// Adds the scenarios that a function lacks, or the reason why its successful path gets none.
    fn add_scenarios(&mut self, needs: &Needs, function: FuncKey, kind: TestKind, is_named: bool, gaps: &[NodeKey]) {
        let resolver = self.names.resolver;
        let code = resolver.code(function.file);
        let is_called = !self.existing.calls_of(function).is_empty();
        let is_untested = !is_called && (needs.is_untested(function) || is_named);
        let has_gap = gaps.iter().any(|gap| code.enclosing_written_function(gap.id) == Some(function.id));
        let is_entry = scenarios::is_entry(self.names, function) && deserves_test(code, function.id);
        if !(is_named || is_entry && (is_untested || is_called || has_gap)) {
            return;
        }
        let site = TestSite {
            path: resolver.program.source(function.file).path.clone(),
            kind,
            symbol: code.qualified_name(function.id),
            span: resolver.program.spans(function.file)[function.id].name,
        };
        let wanted = Wanted { kind, is_untested, gaps, served: &self.served };
        match self.scenarios.plan(function, &site, &wanted, &mut self.plan_set) {
            Err(_) if !is_untested => {}
            Err(reason) if self.plan_set.takes_drafts && reason.obstacle != Obstacle::SideEffect => {
                resolver[function].body.inspect(|&body| self.meet(&Need::Call { function, body: function.to(body) }));
                if !self.plan_set.has_rows_for(&site.symbol) {
                    self.plan_set.leave_out(&site, reason, false);
                }
            }
            Err(reason) => {
                let needs_draft = matches!(reason.obstacle, Obstacle::UnknownResult | Obstacle::UnknownPath);
                self.plan_set.leave_out(&site, reason, needs_draft);
            }
            Ok(()) => {}
        }
    }

    /// Adds the rows for one need to the plan set, or the reason why there are none.
    fn meet(&mut self, need: &Need) {
        let resolver = self.names.resolver;
        let goal = need.goal();
        let origin = TestSite {
            path: resolver.program.source(goal.at.file).path.clone(),
            kind: need.kind(),
            symbol: resolver.code(goal.function.file).qualified_name(goal.function.id),
            span: resolver.program.spans(goal.at.file)[goal.at.id],
        };
        match need {
            Need::Error { at, .. } if self.failures.contains(at) => return,
            Need::Branch { at, .. }
                if self.failures.iter().any(|&failure| branches::ends_in(resolver, *at, failure)) =>
            {
                return;
            }
            Need::Call { .. } if self.plan_set.has_rows_for(&origin.symbol) => return,
            _ => {}
        }
        let (signature, rows) = match self.best_rows(need) {
            Ok(best) => best,
            Err(reason) => return self.plan_set.leave_out(&origin, reason, false),
        };
        if rows.iter().all(|row| matches!(row, Planned::Finished { .. })) {
            self.served.push(goal.at);
        }
        for row in rows {
            let (label, call, expects, doubt) = match row {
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
            let entry = Entry { subject, topic, label, call: call.term, cell: call.cell, expects, doubt };
            if !(need.may_be_met(signature.function) && self.existing.holds(&entry.filled())) {
                self.plan_set.add(&origin, entry);
            }
        }
    }

    /// Plans the rows for a need. If a test cannot call the function itself, this picks the caller with the best rows.
    fn best_rows(&self, need: &Need) -> Result<(Signature, Vec<Planned>), Reason> {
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
