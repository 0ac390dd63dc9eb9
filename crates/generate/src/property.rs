//! Plans property tests, which check that every value of a range is accepted, or that every one is rejected.
//!
//! A range is found by trying values on both sides of each limit, and far from all limits. It counts only if each end
//! lies between two neighbours with different outcomes, or at the end of the type.
//!
//! ```text
//! if (age < 18) throw …    becomes    any age below 18 is rejected
//! ```

use std::collections::BTreeSet;

use itertools::Itertools;
use lacuna_ir::{Expectation, FileId, FuncKey, Literal, Node, NodeId, Primitive, PrimitiveKind, Range, Term, TestKind};
use lacuna_language::rules::Numbers;
use lacuna_semantic::cases::{self, Case, Site};
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::resolve::Ty;

use super::Planned;
use super::inputs::Choice;
use super::outcome::Outcome;
use super::search::{BEST, Search, Trial};

/// How often the values are tried again with the further limits that the last executions found.
const MAX_ROUNDS: usize = 4;
/// How far the tried lengths of a string go beyond its last limit.
const EXTRA_LENGTH: i128 = 100;
/// The fewest values that a range must have. Boundary tests already cover all the values of a shorter one.
const MIN_VALUES: i128 = 3;

pub const NO_RANGE: &str = "no range was found in which every value is sure to fare alike";

/// The integers, or the string lengths, that an input can have.
#[derive(Clone, Copy)]
pub struct Scale {
    primitive: &'static Primitive,
    is_length: bool,
    /// Integer literals of the ordinary number type and of `bigint` cannot be mixed.
    separates_bigint: bool,
}

/// What a test expects of all values of a range.
pub struct Property {
    pub label: String,
    pub cell: Term,
    pub expects: Expectation,
    /// The position of the range's least value among the values that were tried.
    pub sample: usize,
    is_open: bool,
}

impl Scale {
    pub fn of(evaluator: &Evaluator, file: FileId, ty: &Ty, is_length: bool) -> Option<Scale> {
        let semantics = evaluator.resolver.semantics(file);
        let natural = semantics.primitive((semantics.literal_type)(&Literal::int(0)))?;
        let primitive = match evaluator.representation(&ty.core()) {
            Ty::Unknown if semantics.typing.erased => natural,
            Ty::Primitive(own) => match own.kind {
                PrimitiveKind::Text if is_length => natural,
                PrimitiveKind::Int { .. } | PrimitiveKind::Number | PrimitiveKind::BigInt if !is_length => own,
                _ => return None,
            },
            _ => return None,
        };
        Some(Scale { primitive, is_length, separates_bigint: semantics.operators.numbers == Numbers::Doubles })
    }

    /// The values to try, ascending: `at_limits`, the least and greatest values of the scale, and the middle of each
    /// gap between these.
    pub fn samples(self, at_limits: &BTreeSet<i128>) -> Vec<i128> {
        let whole = self.primitive.kind.exact_integers().unwrap_or(0..=0);
        let (least, greatest) = match self.is_length {
            true => (0, at_limits.last().map_or(0, |last| last + EXTRA_LENGTH)),
            false => (*whole.start().max(&i64::MIN.into()), *whole.end().min(&i64::MAX.into())),
        };
        let marks = at_limits.iter().copied().filter(|value| (least..=greatest).contains(value));
        let marks = itertools::chain!([least], marks, [greatest]).tuple_windows();
        marks.flat_map(|(below, above)| [below, below + (above - below) / 2, above]).dedup().collect()
    }

    pub fn choice(self, value: i128) -> Choice {
        if self.is_length { Choice::Length(value as usize) } else { Choice::Integer(value) }
    }

    /// Whether a value from a property-testing library can replace this cell.
    pub fn fits(self, cell: &Term) -> bool {
        match cell {
            Term::TextOfLength(_) => self.is_length,
            Term::Literal { value: Literal::Int { long, .. }, .. } => {
                !self.is_length && (!self.separates_bigint || *long == (self.primitive.kind == PrimitiveKind::BigInt))
            }
            _ => false,
        }
    }

    /// Finds the ranges in which all values have one outcome. `verdicts` says for each of `samples` what a test could
    /// expect of it, with `None` for an unknown outcome. `topic` is the input's name in the tests' labels.
    pub fn properties(self, topic: &str, samples: &[i128], verdicts: &[Option<Expectation>]) -> Vec<Property> {
        let mut properties = Vec::new();
        let mut start = 0;
        for run in verdicts.chunk_by(|one, next| one == next) {
            let sample = start;
            let last = start + run.len() - 1;
            start = last + 1;
            let least = samples[sample];
            let greatest = samples[last];
            let below = sample.checked_sub(1).map(|below| samples[below]);
            let above = samples.get(last + 1);
            let has_ends = below.is_none_or(|it| it + 1 == least) && above.is_none_or(|&it| it - 1 == greatest);
            let is_worth_it = has_ends && run.len() < verdicts.len() && greatest - least + 1 >= MIN_VALUES;
            let Some(expects) = run[0].clone().filter(|_| is_worth_it) else { continue };
            let values = match (below, above, self.is_length) {
                (Some(below), None, true) => format!("longer than {below}"),
                (.., true) => format!("of length {least} to {greatest}"),
                (None, Some(above), _) => format!("below {above}"),
                (Some(below), None, _) => format!("above {below}"),
                _ => format!("from {least} to {greatest}"),
            };
            let range = Range {
                least: (below.is_some() || self.is_length).then_some(least as i64),
                greatest: (above.is_some() || self.is_length).then_some(greatest as i64),
                primitive: self.primitive,
                is_length: self.is_length,
            };
            let is_open = range.least.is_none() || range.greatest.is_none();
            properties.push(Property {
                label: format!("any {topic} {values}"),
                cell: Term::Any(range),
                expects,
                sample,
                is_open,
            });
        }
        properties
    }
}

pub fn integer_values(cases: &[Case]) -> impl Iterator<Item = i128> {
    cases.iter().filter_map(|case| if let Case::Number(number) = case { number.as_int() } else { None })
}

/// For each input that a guard of the function limits, its first comparison and its scale.
pub fn guarded_inputs(evaluator: &Evaluator, function: FuncKey) -> Vec<(Site, Scale)> {
    let code = evaluator.resolver.code(function.file);
    let errors = cases::errors::own(evaluator.resolver, function);
    let rejects = |site: &Site| {
        let is_guard = |&node: &NodeId| matches!(code[node], Node::If { .. }) || errors.contains(&function.to(node));
        let guard = code.ancestors(site.at.id).find(is_guard);
        errors.iter().any(|error| Some(error.id) == guard || code.ancestors(error.id).any(|outer| Some(outer) == guard))
    };
    let mut found: Vec<(Site, Scale)> = Vec::new();
    for site in cases::of(evaluator, function).into_iter().filter(|site| site.kind == TestKind::Boundary) {
        let is_new = !found.iter().any(|known| known.0.input.is_same(&site.input));
        if is_new && integer_values(&site.cases).next().is_some() && rejects(&site) {
            let scale = Scale::of(evaluator, function.file, &site.input.ty, site.input.is_length);
            found.extend(scale.map(|scale| (site, scale)));
        }
    }
    found
}

pub fn plan(search: &Search, site: &Site, scale: Scale) -> Vec<Planned> {
    let mut at_limits: BTreeSet<_> = integer_values(&site.cases).collect();
    for _ in 0..MAX_ROUNDS {
        let samples = scale.samples(&at_limits);
        let trials = search.run(&samples.iter().map(|&value| scale.choice(value)).collect_vec(), score);
        let known = at_limits.len();
        let compared = trials.iter().flatten().flat_map(|trial| trial.compared_with.iter().flatten());
        at_limits.extend(compared.filter_map(|choice| match (choice, scale.is_length) {
            (&Choice::Integer(value), false) => Some(value),
            (&Choice::Float(value), false) => Some(value.round() as i128),
            (&Choice::Length(length), true) => Some(length as i128),
            _ => None,
        }));
        if at_limits.len() == known {
            return rows(search, site, scale, &samples, trials);
        }
    }
    vec![Planned::Declined(NO_RANGE.into())]
}

fn rows(
    search: &Search,
    site: &Site,
    scale: Scale,
    samples: &[i128],
    mut trials: Vec<Result<Trial, String>>,
) -> Vec<Planned> {
    let Some(Trial { call: first, .. }) = trials.iter().flatten().next() else {
        return trials.into_iter().take(1).map(|trial| Planned::new(String::new(), trial, None)).collect();
    };
    let topic = first.topic(search.names.resolver, search.signature, site.function, &site.input);
    let is_alike =
        |trial: &&Trial| trial.call.term == first.term && trial.call.cell.iter().any(|cell| scale.fits(&cell.0));
    let verdicts = trials.iter().map(|trial| trial.as_ref().ok().filter(is_alike).and_then(verdict)).collect_vec();
    let mut properties = scale.properties(&topic, samples, &verdicts);
    // An accepted number without a bound may be used as a size, so a test with huge values could run out of memory.
    properties.retain(|property| !(property.is_open && property.expects == Expectation::Accepted));
    if properties.is_empty() {
        return vec![Planned::Declined(NO_RANGE.into())];
    }
    let row = |Property { label, cell, expects, sample, .. }| {
        let mut trial = std::mem::replace(&mut trials[sample], Err(String::new()));
        if let Ok(Some(own)) = trial.as_mut().map(|trial| &mut trial.call.cell) {
            own.0 = cell;
        }
        Planned::new(label, trial, Some(expects))
    };
    properties.into_iter().map(row).collect()
}

/// What a test can expect of a trial's value, and of its neighbours up to the next limit. Returns `None` if the outcome
/// is unknown, or if a branch depended on something computed from the value.
fn verdict(trial: &Trial) -> Option<Expectation> {
    match trial.compared_with.as_ref().map(|_| &trial.outcome)? {
        Outcome::Rejects(how) => Some(Expectation::Rejects(how.clone())),
        Outcome::Succeeds | Outcome::Gives(_) => Some(Expectation::Accepted),
        Outcome::Misses(_) | Outcome::Unsure(_) => None,
    }
}

fn score(trials: &[&Trial]) -> u32 {
    let verdicts = trials.iter().filter_map(|trial| verdict(trial)).collect_vec();
    // If nothing is accepted, another guard is in the way.
    let most = if verdicts.contains(&Expectation::Accepted) { BEST } else { BEST / 4 };
    most * verdicts.len() as u32 / trials.len() as u32
}
