//! Plans the tests that functions lack, and has each language's writer put them into test files.
//!
//! [`needs`] lists what a function lacks. For each need, [`search`] looks for inputs that get there: [`inputs`] builds
//! them, [`walk`] follows the call, and [`outcome`] says how it ends. The kind's own file decides what a test may
//! expect of that, and [`plan_set`] gathers the rows into plans. [`limits`] needs no walk, as it asks a validator.
//! [`layered`] plans the tests of services, routes and repositories, and [`from_spec`] drafts a document's requirements.

mod arms;
mod basic;
mod boundary;
mod branches;
mod entries;
mod errors;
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
mod search;
mod side_effects;
mod targets;
mod walk;

use existing::Existing;
pub use from_spec::from_spec;
use inputs::{Call, Catalog, Signature};
use itertools::Itertools;
use lacuna_ir::{Expectation, FileId, Generated, GenerationRequest, NodeKey, Subject, TestKind, TestSite};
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
use search::{Search, Trial};
use targets::Chosen;
pub use targets::offers;

pub fn generate(program: &Program, index: &Index, request: &GenerationRequest) -> Generated {
    write(program, index, plan(program, index, request))
}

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
        let (names, plan_set) = (Names { resolver: &resolver, file }, PlanSet::new(file, request.drafts));
        let mut plan_set =
            Planner { names, catalog, existing: &existing, plan_set, failures: Vec::new() }.plan(&needs, &chosen);
        Layered::new(names, index).plan(&shared, &request.kinds, &symbols, &mut plan_set);
        plan_set
    };
    let plan_sets: Vec<PlanSet> = files.into_par_iter().with_max_len(1).map(plan).collect();
    let (plans, left_out): (Vec<_>, Vec<_>) = plan_sets.into_iter().map(PlanSet::finish).unzip();
    let mut plans =
        Plans { pending: plans.into_iter().flatten().collect(), left_out: left_out.into_iter().flatten().collect() };
    side_effects::drop_destructive_drafts(&Resolver::new(program), &mut plans);
    plans
}

/// What became of one value of a site.
enum Planned {
    Finished { label: String, call: Call, expects: Expectation, failures: Vec<NodeKey> },
    Draft { label: String, call: Call, reason: String },
    Declined(String),
}

impl Planned {
    /// `expects` is what a finished test would check, if there can be one.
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

    fn worth(&self) -> usize {
        match self {
            Planned::Finished { .. } => 3,
            Planned::Draft { .. } => 1,
            Planned::Declined(_) => 0,
        }
    }
}

struct Planner<'a> {
    names: Names<'a>,
    catalog: &'a Catalog,
    existing: &'a Existing<'a>,
    plan_set: PlanSet,
    /// The errors that the rows so far expect.
    failures: Vec<NodeKey>,
}

impl Planner<'_> {
    fn plan(mut self, needs: &Needs, chosen: &Chosen) -> PlanSet {
        let all = chosen.functions.iter().flat_map(|&function| needs.of(self.names.file.at(function)));
        // An error needs no test of its own once a boundary's test brings it about, and a plain call is the last resort.
        for need in all.sorted_by_key(|need| need.kind().max(TestKind::Null)) {
            self.meet(&need);
        }
        for limit in &chosen.limits {
            limits::plan(&mut self, needs, limit);
        }
        for (limits, scale) in needs.of_ranges(&chosen.limits) {
            limits::plan_ranges(&mut self, needs, limits, scale);
        }
        self.plan_set
    }

    fn meet(&mut self, need: &Need) {
        let (resolver, goal) = (self.names.resolver, need.goal());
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
        for row in rows {
            let (label, call, expects, doubt) = match row {
                Planned::Finished { label, call, expects, failures } => {
                    let expects = errors::told_by_message(resolver, &failures, &expects).unwrap_or(expects);
                    self.failures.extend(failures);
                    (label, call, expects, None)
                }
                Planned::Draft { label, call, reason } => (label, call, Expectation::Draft, Some(reason)),
                Planned::Declined(reason) => {
                    self.plan_set.leave_out(&origin, reason, false);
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

    /// The rows of the function itself, or those of the caller through which most can be tested.
    fn best_rows(&self, need: &Need) -> Result<(Signature, Vec<Planned>), String> {
        let goal = need.goal();
        if self.names.resolver.code(goal.function.file).has_syntax_error {
            return Err("its file has a syntax error".into());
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
            (Some(_), Some(obstacle)) => Err(format!("{obstacle}, and no caller was found that leads there")),
            (_, obstacle) => Err(obstacle.unwrap_or_default()),
        }
    }
}
