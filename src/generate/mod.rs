//! Plans the tests that functions lack, and has each language's writer put them into test files.
//!
//! For each site that tests miss, [`search`] looks for inputs that get there. [`inputs`] builds them, [`walk`] follows
//! the call, [`outcome`] says how it ends, and the kind's own file decides what a test may expect of that.

mod arms;
mod boundary;
mod inputs;
mod names;
mod outcome;
mod placing;
mod search;
mod targets;
mod walk;

use inputs::{Call, Catalog, Signature};
use names::Names;
use outcome::Outcome;
use placing::Pending;
use search::{Search, Trial};
pub use targets::offers;

use crate::index::Index;
use crate::model::*;
use crate::resolve::{Program, Resolver};
use crate::sites::{self, Case, Coverage, Site};
use crate::values::Evaluator;

pub fn generate(program: &Program, index: &Index, request: &GenerationRequest) -> Generated {
    let (plans, mut left_out) = plan(program, index, request);
    let edits = placing::write(program, plans, &mut left_out);
    left_out.sort_by(|a, b| (&a.path, a.span.start).cmp(&(&b.path, b.span.start)));
    Generated { edits, left_out }
}

fn plan(program: &Program, index: &Index, request: &GenerationRequest) -> (Vec<Pending>, Vec<LeftOut>) {
    let (catalog, mut plans, mut left_out) = (Catalog::default(), Vec::new(), Vec::new());
    for (file, functions) in targets::functions(program, &request.targets) {
        let resolver = Resolver::new(program);
        let evaluator = Evaluator::new(&resolver);
        let coverage = Coverage::new(&evaluator, index);
        let mut planner = Planner {
            names: Names { resolver: &resolver, file },
            catalog: &catalog,
            request,
            plans: &mut plans,
            left_out: &mut left_out,
        };
        for function in functions {
            let sites =
                sites::of(&evaluator, file.at(function)).into_iter().filter(|site| request.kinds.contains(&site.kind));
            for site in sites {
                planner.plan(&site, &coverage.of(&site).missing);
            }
        }
    }
    (plans, left_out)
}

/// What became of one value of a site.
enum Planned {
    Finished { label: String, call: Call, expects: Expectation },
    Draft { label: String, call: Call, reason: String },
    Declined(String),
}

impl Planned {
    /// `expects` is what a finished test would check, if there can be one.
    fn new(label: String, trial: Result<Trial, String>, expects: Option<Expectation>) -> Planned {
        let Trial { call, outcome, .. } = match trial {
            Ok(trial) => trial,
            Err(reason) => return Planned::Declined(reason),
        };
        let reason = match (outcome, expects) {
            (Outcome::Misses(reason), _) => return Planned::Declined(reason),
            (_, Some(expects)) => return Planned::Finished { label, call, expects },
            (Outcome::Unsure(reason), _) => format!("the result cannot be known without running the code: {reason}"),
            (Outcome::Succeeds, _) => "the result cannot be known without running the code".into(),
            _ => "no inputs were found for which this condition decides the result".into(),
        };
        Planned::Draft { label, call, reason }
    }
}

struct Planner<'a> {
    names: Names<'a>,
    catalog: &'a Catalog,
    request: &'a GenerationRequest,
    plans: &'a mut Vec<Pending>,
    left_out: &'a mut Vec<LeftOut>,
}

impl Planner<'_> {
    fn plan(&mut self, site: &Site, missing: &[Case]) {
        if missing.is_empty() {
            return;
        }
        let program = self.names.resolver.program;
        let signature = match Signature::of(self.names, site.function) {
            Ok(_) if program.code(site.function.file).has_syntax_error => Err("its file has a syntax error".into()),
            signature => signature,
        };
        let signature = match signature {
            Ok(signature) => signature,
            Err(reason) => return self.leave_out(site, reason, false),
        };
        let search = Search { names: self.names, catalog: self.catalog, signature: &signature, site };
        let rows = match site.kind {
            TestKind::Boundary => boundary::plan(&search, missing),
            _ => arms::plan(&search, missing),
        };
        for row in rows {
            match row {
                Planned::Finished { label, call, expects } => self.add(site, &signature, label, call, expects),
                Planned::Draft { label, call, .. } if self.request.drafts => {
                    self.add(site, &signature, label, call, Expectation::Draft)
                }
                Planned::Draft { reason, .. } => self.leave_out(site, reason, true),
                Planned::Declined(reason) => self.leave_out(site, reason, false),
            }
        }
    }

    /// Adds a row to the function's plan with the same call, or starts one.
    fn add(&mut self, site: &Site, signature: &Signature, label: String, call: Call, expects: Expectation) {
        let topic = site.input.name(self.names.resolver, site.function);
        let (cells, columns) =
            call.cell.into_iter().map(|(cell, ty)| (cell, Column { name: topic.clone(), ty })).unzip();
        let row = Row { label, cells, expects };
        let own = self.plans.iter_mut().rev().take_while(|pending| pending.function == site.function);
        match own.into_iter().find(|pending| pending.plan.kind == site.kind && pending.plan.call == call.term) {
            Some(Pending { plan, sites, .. }) => {
                sites.push(site.at);
                plan.subject.declares_exceptions |= call.declares_exceptions;
                match plan.rows.iter_mut().find(|known| known.cells == row.cells) {
                    Some(known) if known.expects == Expectation::Draft => *known = row,
                    Some(_) => {}
                    None => plan.rows.push(row),
                }
            }
            None => {
                let subject = Subject { declares_exceptions: call.declares_exceptions, ..signature.subject.clone() };
                let plan = TestPlan { kind: site.kind, subject, topic, call: call.term, columns, rows: vec![row] };
                self.plans.push(Pending { function: site.function, sites: vec![site.at], plan });
            }
        }
    }

    fn leave_out(&mut self, site: &Site, reason: String, needs_draft: bool) {
        let entry = LeftOut {
            needs_draft,
            ..placing::left_out(self.names.resolver.program, site.function, site.at, site.kind, reason)
        };
        let is_told =
            |told: &LeftOut| (&told.path, told.span, told.needs_draft) == (&entry.path, entry.span, needs_draft);
        if !self.left_out.iter().rev().take(2).any(is_told) {
            self.left_out.push(entry);
        }
    }
}
