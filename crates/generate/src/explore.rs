//! The order in which sets of inputs are tried: best first, within a budget.

use std::cell::RefCell;

use lacuna_ir::{FuncKey, Sym};
use lacuna_semantic::cases::Root;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inputs::{Choice, Choices, Slot};
use super::outcome::Outcome;
use super::search::{BEST, Score, Trials};

/// How many sets of inputs are tried for one site.
const MAX_TRIES: usize = 64;
/// How many of them in a row may bring nothing better, once the site has been reached.
const MAX_IDLE_TRIES: usize = 24;
/// How many steps they may take in all.
const MAX_STEPS: u32 = 80_000;

/// The function that a test calls, and the one in which the site is.
type Way = (FuncKey, FuncKey);

/// What earlier searches in a file have shown.
#[derive(Default)]
pub struct Findings {
    /// Choices that came far, and may get past the same guards again.
    farthest: RefCell<FxHashMap<Way, Choices>>,
    /// No inputs were found that lead from the one function to the other.
    closed: RefCell<FxHashSet<Way>>,
    /// Inputs that no single value of the call decides.
    pub unsettable: RefCell<FxHashSet<(Way, Root, Vec<Sym>)>>,
}

#[derive(Default)]
pub struct Attempt {
    pub trials: Trials,
    /// Changes to the other inputs, the most promising first.
    pub changes: Vec<(Slot, Choice)>,
    /// How far the walks came, to tell attempts of equal score apart.
    pub progress: usize,
    pub is_entered: bool,
    pub steps: u32,
}

struct Best {
    points: u32,
    round: usize,
    choices: Choices,
    trials: Trials,
}

/// By their slots, as a choice has no hash.
#[derive(Default)]
struct Seen(FxHashMap<Vec<Slot>, Vec<Choices>>);

impl Seen {
    /// Whether they are new.
    fn insert(&mut self, choices: &Choices) -> bool {
        let alike = self.0.entry(choices.keys().copied().collect()).or_default();
        let is_new = !alike.contains(choices);
        alike.extend(is_new.then(|| choices.clone()));
        is_new
    }
}

pub fn explore(findings: &Findings, way: Way, score: Score, attempt: impl Fn(&Choices) -> Attempt) -> Trials {
    let points = |trials: &Trials| match trials.iter().flatten().collect::<Vec<_>>() {
        made if made.is_empty() => 0,
        made => score(&made),
    };
    let mut seen = Seen::default();
    let first = std::iter::once(Choices::new()).chain(findings.farthest.borrow().get(&way).cloned());
    let mut pending: Vec<_> = first.filter(|it| seen.insert(it)).map(|choices| ((BEST, 0), choices)).collect();
    let tries = if findings.closed.borrow().contains(&way) { 1 } else { MAX_TRIES };
    let (mut best, mut spent, mut is_open) = (None::<Best>, 0, false);
    for round in 0..tries {
        let Some(next) = (0..pending.len()).rev().max_by_key(|&at| pending[at].0) else { break };
        let (_, choices) = pending.remove(next);
        let Attempt { trials, changes, progress, is_entered, steps } = attempt(&choices);
        let points = points(&trials);
        (spent, is_open) = (spent + steps, is_open || is_entered);
        if best.as_ref().is_none_or(|best| points > best.points) {
            best = Some(Best { points, round, choices: choices.clone(), trials });
        }
        let is_enough =
            |best: &Best| best.points == BEST || (best.points >= BEST / 3 && round >= best.round + MAX_IDLE_TRIES);
        if spent > MAX_STEPS || best.as_ref().is_some_and(is_enough) {
            break;
        }
        for (slot, choice) in changes {
            let mut changed = choices.clone();
            changed.insert(slot, choice);
            if seen.insert(&changed) {
                pending.push(((points, progress), changed));
            }
        }
    }
    if !is_open && way.0 != way.1 {
        findings.closed.borrow_mut().insert(way);
    }
    let Some(mut best) = best else { return Vec::new() };
    // A reader takes each unusual input to matter.
    let needless = if best.points > 0 && best.choices.len() > 1 { best.choices.clone() } else { Choices::new() };
    for slot in needless.keys() {
        let mut fewer = best.choices.clone();
        fewer.remove(slot);
        let trials = attempt(&fewer).trials;
        if points(&trials) >= best.points && trials.iter().flatten().count() >= best.trials.iter().flatten().count() {
            best = Best { choices: fewer, trials, ..best };
        }
    }
    let passes = |outcome: &Outcome| matches!(outcome, Outcome::Succeeds | Outcome::Gives(_));
    if best.trials.iter().flatten().any(|trial| passes(&trial.outcome)) && !best.choices.is_empty() {
        findings.farthest.borrow_mut().insert(way, best.choices);
    }
    best.trials
}
