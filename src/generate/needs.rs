//! What the tests of a function lack. Nothing is planned here, so it is quick enough for listing actions.

use super::entries;
use super::existing::Existing;
use super::names::Names;
use super::walk::Goal;
use crate::index::Index;
use crate::model::*;
use crate::sites::limits::Limit;
use crate::sites::{self, Case, Coverage, Gap, Root, Site};
use crate::values::Evaluator;

pub enum Need {
    Site {
        site: Site,
        gap: Gap,
    },
    /// An error of the function's own that no test brings about.
    Error {
        function: FuncKey,
        at: NodeKey,
    },
    /// No test calls the function at all.
    Call {
        function: FuncKey,
        body: NodeKey,
    },
}

pub struct Needs<'a> {
    pub evaluator: &'a Evaluator<'a>,
    index: &'a Index,
    coverage: Coverage<'a>,
    existing: &'a Existing<'a>,
    kinds: &'a [TestKind],
}

impl Need {
    pub fn kind(&self) -> TestKind {
        match self {
            Need::Site { site, .. } => site.kind,
            Need::Error { .. } => TestKind::Error,
            Need::Call { .. } => TestKind::Basic,
        }
    }

    pub fn goal(&self) -> Goal<'_> {
        match *self {
            Need::Site { ref site, .. } => Goal { input: Some(&site.input), ..Goal::new(site.function, site.at) },
            Need::Error { function, at } => Goal { is_failure: true, ..Goal::new(function, at) },
            Need::Call { function, body } => Goal::new(function, body),
        }
    }

    /// Whether a test that calls `entry` may meet it already, in a way that could not be evaluated.
    pub fn may_be_met(&self, entry: FuncKey) -> bool {
        let Need::Site { site, gap } = self else { return true };
        gap.in_doubt || entry != site.function || site.input.root == Root::Receiver || !site.input.path.is_empty()
    }
}

impl<'a> Needs<'a> {
    pub fn new(
        evaluator: &'a Evaluator<'a>,
        index: &'a Index,
        existing: &'a Existing<'a>,
        kinds: &'a [TestKind],
    ) -> Self {
        Needs { evaluator, index, coverage: Coverage::new(evaluator, index), existing, kinds }
    }

    pub fn of(&self, function: FuncKey) -> Vec<Need> {
        self.kinds.iter().flat_map(|&kind| self.of_kind(function, kind)).collect()
    }

    pub fn of_kind(&self, function: FuncKey, kind: TestKind) -> Box<dyn Iterator<Item = Need> + '_> {
        let resolver = self.evaluator.resolver;
        let names = Names { resolver, file: function.file };
        let lacking = |site: Site| {
            let gap = self.coverage.of(&site);
            (!gap.missing.is_empty()).then_some(Need::Site { site, gap })
        };
        match kind {
            TestKind::Boundary | TestKind::Enum | TestKind::Subtype => {
                let sites = sites::of(self.evaluator, function).into_iter();
                Box::new(sites.filter(move |site| site.kind == kind).filter_map(lacking))
            }
            TestKind::Null => Box::new(sites::absence::of(self.evaluator, function).into_iter().filter_map(lacking)),
            TestKind::Error => {
                let is_new = move |&at: &NodeKey| {
                    let goal = Goal { is_failure: true, ..Goal::new(function, at) };
                    !entries::of(names, function)
                        .signatures
                        .iter()
                        .any(|entry| self.existing.brings_about(entry.function, goal))
                };
                Box::new(
                    sites::errors::own(resolver, function)
                        .into_iter()
                        .filter(is_new)
                        .map(move |at| Need::Error { function, at }),
                )
            }
            TestKind::Basic => {
                let is_new = !self.index.is_reached(function)
                    && self.index.draft_calls(function).is_empty()
                    && crate::rules::deserves_test(resolver.code(function.file), function.id);
                let body = resolver[function].body.filter(|_| is_new);
                Box::new(body.map(|body| Need::Call { function, body: function.to(body) }).into_iter())
            }
        }
    }

    pub fn of_limit(&self, limit: &Limit) -> Vec<Case> {
        if self.kinds.contains(&TestKind::Boundary) { self.coverage.of_limit(limit).missing } else { Vec::new() }
    }
}
