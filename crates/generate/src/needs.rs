//! Lists what the tests of a function lack. Nothing is planned here, so this is fast enough for an editor's menu.

use std::cell::OnceCell;

use itertools::Itertools;
use lacuna_ir::{FileId, FuncId, FuncKey, Literal, Node, NodeId, NodeKey, TestKind};
use lacuna_semantic::cases::limits::{Holder, Limit, Part};
use lacuna_semantic::cases::{self, Case, Coverage, Gap, Root, Site};
use lacuna_semantic::coverage::{Branch, MeasuredFile, all_branches};
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::Ty;

use super::executor::Goal;
use super::existing::Existing;
use super::inputs::Signature;
use super::names::Names;
use super::property::{self, Scale};
use super::{branches, entries};

pub enum Need {
    /// No test supplies some of the cases of a boundary, an enum, a subtype or a null check.
    Site { site: Site, gap: Gap },
    /// No property test calls the function, whose guards limit an input.
    Range { site: Site, scale: Scale },
    /// No test causes this error, which the function itself raises.
    Error { function: FuncKey, at: NodeKey },
    /// No test gets to a place, or none notices a change there.
    Branch { function: FuncKey, at: NodeKey, kind: TestKind, label: String },
    /// No test calls the function at all.
    Call { function: FuncKey, body: NodeKey },
}

pub struct Needs<'a> {
    pub evaluator: &'a Evaluator<'a>,
    index: &'a Index,
    coverage: Coverage<'a>,
    existing: &'a Existing<'a>,
    kinds: &'a [TestKind],
    is_glance: bool,
    reported: OnceCell<Reported>,
}

/// What the coverage and mutation reports say about the file.
struct Reported {
    unrun: Vec<FuncId>,
    uncovered: Vec<Branch>,
    survivors: Vec<NodeId>,
}

impl Need {
    pub fn kind(&self) -> TestKind {
        match self {
            Need::Site { site, .. } => site.kind,
            Need::Range { .. } => TestKind::Property,
            Need::Error { .. } => TestKind::Error,
            Need::Branch { kind, .. } => *kind,
            Need::Call { .. } => TestKind::Basic,
        }
    }

    pub fn goal(&self) -> Goal<'_> {
        match *self {
            Need::Site { ref site, .. } | Need::Range { ref site, .. } => {
                Goal { input: Some(&site.input), ..Goal::new(site.function, site.at) }
            }
            Need::Error { function, at } => Goal { is_failure: true, ..Goal::new(function, at) },
            Need::Branch { function, at, .. } => Goal { is_start: true, ..Goal::new(function, at) },
            Need::Call { function, body } => Goal::new(function, body),
        }
    }

    /// Whether a test that calls `entry` may already meet this need with values that could not be evaluated.
    pub fn may_be_met(&self, entry: FuncKey) -> bool {
        let Need::Site { site, gap } = self else { return self.kind() != TestKind::Property };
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
        Needs {
            evaluator,
            index,
            coverage: Coverage::new(evaluator, index),
            existing,
            kinds,
            is_glance: false,
            reported: OnceCell::new(),
        }
    }

    /// Trades accuracy for speed. The result may then include a need that a test already meets.
    pub fn at_a_glance(self) -> Self {
        Needs { coverage: self.coverage.at_a_glance(), is_glance: true, ..self }
    }

    pub fn of(&self, function: FuncKey) -> Vec<Need> {
        self.kinds.iter().flat_map(|&kind| self.of_kind(function, kind)).collect()
    }

    pub fn of_kind(&self, function: FuncKey, kind: TestKind) -> Box<dyn Iterator<Item = Need> + '_> {
        let resolver = self.evaluator.resolver;
        let names = Names { resolver, file: function.file };
        let lacking = move |site: Site| {
            let mut gap = self.coverage.of(&site);
            // An input that cannot be evaluated counts as present. In a function that no test runs, that would hide a
            // missing case.
            if site.kind == TestKind::Null
                && !self.index.is_reached(site.function)
                && self.index.draft_calls(site.function).is_empty()
            {
                gap.missing.clone_from(&site.cases);
            }
            if site.kind == TestKind::Null && self.is_left_out(&site) {
                gap.missing.retain(|case| *case == Case::Present);
            }
            (!gap.missing.is_empty()).then_some(Need::Site { site, gap })
        };
        match kind {
            TestKind::Boundary | TestKind::Enum | TestKind::Subtype => {
                let sites = cases::of(self.evaluator, function).into_iter();
                Box::new(sites.filter(move |site| site.kind == kind).filter_map(lacking))
            }
            TestKind::Null => Box::new(cases::absence::of(self.evaluator, function).into_iter().filter_map(lacking)),
            TestKind::Error => {
                let is_new = move |&at: &NodeKey| {
                    let goal = Goal { is_failure: true, ..Goal::new(function, at) };
                    !entries::of(names, function)
                        .signatures
                        .iter()
                        .any(|entry| self.existing.brings_about(entry.function, goal))
                };
                Box::new(
                    cases::errors::own(resolver, function)
                        .into_iter()
                        .chain(cases::errors::of_empty_optionals(resolver, function))
                        .filter(is_new)
                        .map(move |at| Need::Error { function, at }),
                )
            }
            TestKind::Property => {
                let inputs = property::guarded_inputs(self.evaluator, function);
                let is_tested = |entry: &Signature| self.existing.has_property(&[entry.subject.name.last()]);
                let is_new = !inputs.is_empty() && !entries::of(names, function).signatures.iter().any(is_tested);
                Box::new(inputs.into_iter().filter(move |_| is_new).map(|(site, scale)| Need::Range { site, scale }))
            }
            // These kinds have planners of their own, which do not start from needs.
            TestKind::Scenario
            | TestKind::Interaction
            | TestKind::Request
            | TestKind::Integration
            | TestKind::Contract
            | TestKind::Broker
            | TestKind::Snapshot
            | TestKind::Architecture
            | TestKind::Page
            | TestKind::Requirement => Box::new(std::iter::empty()),
            TestKind::Branch => {
                // An untested function has enough other actions in a menu, so its branches are not listed there.
                let takes_all = !self.is_glance && self.is_untested(function);
                let code = resolver.code(function.file);
                let all = if takes_all { all_branches(code) } else { self.reported(function.file).uncovered.clone() };
                let own = all.into_iter().filter(move |branch| branch.function == function.id);
                Box::new(own.flat_map(move |branch| branches::of_branch(resolver, function.file, branch)))
            }
            TestKind::Mutant => {
                let survivors = self.reported(function.file).survivors.iter();
                let own = survivors.filter(move |&&node| resolver.code(function.file).owner(node) == function.id);
                let need = move |&node: &NodeId| {
                    // Only a value at the limit can detect that the limit has moved.
                    let mut limits = cases::of(self.evaluator, function).into_iter();
                    let limit = limits.find(|site| site.kind == TestKind::Boundary && site.at.id == node);
                    limit.and_then(lacking).unwrap_or_else(|| branches::of_mutant(resolver, function, node))
                };
                Box::new(own.map(need))
            }
            TestKind::Basic => {
                let is_new = self.is_untested(function)
                    && self.index.draft_calls(function).is_empty()
                    && lacuna_semantic::cases::deserves_test(resolver.code(function.file), function.id);
                let body = resolver[function].body.filter(|_| is_new);
                Box::new(body.map(|body| Need::Call { function, body: function.to(body) }).into_iter())
            }
        }
    }

    pub fn is_untested(&self, function: FuncKey) -> bool {
        !self.index.is_reached(function) || self.reported(function.file).unrun.contains(&function.id)
    }

    /// The reports' findings for `file`. They are cached, as one [`Needs`] is only ever asked about one file.
    fn reported(&self, file: FileId) -> &Reported {
        self.reported.get_or_init(|| {
            let measured = MeasuredFile::of(self.evaluator.resolver, self.index, file);
            let uncovered = measured.uncovered_branches().into_iter().map(|(branch, _)| branch).collect();
            let survivors = measured.survivors().into_iter().filter_map(|(_, node)| node).unique().collect();
            let functions = self.evaluator.resolver.code(file).function_ids();
            let is_unrun = |&id: &_| measured.never_ran(id).is_some() || !measured.is_reached(id);
            Reported { unrun: functions.filter(is_unrun).collect(), uncovered, survivors }
        })
    }

    /// For each value that no property test varies yet, its limits and its scale.
    pub fn of_ranges<'l>(&self, limits: &'l [Limit]) -> Vec<(&'l [Limit], Scale)> {
        let resolver = self.evaluator.resolver;
        let range = |limits: &'l [Limit]| {
            let Limit { holder, path, is_length, .. } = &limits[0];
            let (Holder::Field(var) | Holder::Schema(var)) = *holder else { return None };
            let owner = resolver[var].parent.as_type().map(|ty| resolver[var.to(ty)].name);
            let fields = path.iter().filter_map(|part| if let Part::Field(name) = part { Some(*name) } else { None });
            let names: Vec<_> = itertools::chain!(owner, [resolver[var].name], fields).collect();
            let ty = if owner.is_some() && path.is_empty() { resolver.var_ty(var) } else { Ty::Unknown };
            let scale = Scale::of(self.evaluator, var.file, &ty, *is_length)?;
            (!self.existing.has_property(&names)).then_some((limits, scale))
        };
        let by_value = limits.chunk_by(|a, b| (a.holder, &a.path, a.is_length) == (b.holder, &b.path, b.is_length));
        by_value.filter(|_| self.kinds.contains(&TestKind::Property)).filter_map(range).collect()
    }

    /// Whether a call that tests run omits the site's parameter. The parameter's value cannot show that if it has a
    /// default.
    fn is_left_out(&self, site: &Site) -> bool {
        let Some(position) = (Goal { input: Some(&site.input), ..Goal::new(site.function, site.at) }).parameter()
        else {
            return false;
        };
        let calls = self.index.callers(site.function).into_iter().filter_map(|caller| caller.call);
        calls.chain(self.index.draft_calls(site.function)).any(|call| {
            let code = self.evaluator.resolver.code(call.file);
            code.arguments(call.id).get(position).is_none_or(|&given| code[given] == Node::Literal(Literal::Undefined))
        })
    }

    pub fn of_limit(&self, limit: &Limit) -> Vec<Case> {
        if self.kinds.contains(&TestKind::Boundary) { self.coverage.of_limit(limit).missing } else { Vec::new() }
    }
}
