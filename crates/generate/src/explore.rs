//! The search loop: tries sets of inputs best first, within a budget, and then removes the choices that were not
//! needed.

use std::cell::RefCell;

use lacuna_ir::{FuncKey, Sym};
use lacuna_semantic::cases::Root;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inputs::{Choice, Choices, Slot};
use super::outcome::Outcome;
use super::search::{BEST, Score, Trials};

/// How many sets of inputs are tried for one site.
const MAX_TRIES: usize = 64;
/// Once the site has been reached, how many tries in a row may bring no improvement.
const MAX_IDLE_TRIES: usize = 24;
/// How many executor steps all the tries for one site may take together.
const MAX_STEPS: u32 = 80_000;

/// The function that a test calls, and the function that contains the site.
type Route = (FuncKey, FuncKey);

/// What earlier searches in a file have shown.
#[derive(Default)]
pub struct SearchHistory {
    /// The choices of an earlier successful call, which may get past the same guards again.
    successful_choices: RefCell<FxHashMap<Route, Choices>>,
    /// The pairs of functions for which no inputs were found that lead from the first into the second.
    unreachable: RefCell<FxHashSet<Route>>,
    /// The inputs of sites that no single argument or field of the call decides, each as its route, its root and its
    /// field path.
    pub unsettable: RefCell<FxHashSet<(Route, Root, Vec<Sym>)>>,
}

/// The result of trying one set of choices.
#[derive(Default)]
pub struct Attempt {
    pub trials: Trials,
    /// The changes to try next, the most promising first. They concern the inputs other than the site's own.
    pub changes: Vec<(Slot, Choice)>,
    /// How far the executions got. This breaks ties between attempts with the same score.
    pub progress: usize,
    /// Some execution entered the function that contains the site.
    pub is_entered: bool,
    pub steps: u32,
}

struct Best {
    points: u32,
    round: usize,
    choices: Choices,
    trials: Trials,
}

/// The sets of choices that were already queued. They are grouped by their slots, since a `Choice` has no hash.
#[derive(Default)]
struct QueuedChoices(FxHashMap<Vec<Slot>, Vec<Choices>>);

impl QueuedChoices {
    /// Adds a set of choices, and returns whether it is new.
    fn insert(&mut self, choices: &Choices) -> bool {
        let alike = self.0.entry(choices.keys().copied().collect()).or_default();
        let is_new = !alike.contains(choices);
        alike.extend(is_new.then(|| choices.clone()));
        is_new
    }
}

/// Calls `attempt` with one set of choices after another, and returns the trials with the best score.
pub fn explore(history: &SearchHistory, route: Route, score: Score, attempt: impl Fn(&Choices) -> Attempt) -> Trials {
    let points = |trials: &Trials| match trials.iter().flatten().collect::<Vec<_>>() {
        made if made.is_empty() => 0,
        made => score(&made),
    };
    let mut seen = QueuedChoices::default();
    let first = std::iter::once(Choices::new()).chain(history.successful_choices.borrow().get(&route).cloned());
    let mut pending: Vec<_> = first.filter(|it| seen.insert(it)).map(|choices| ((BEST, 0), choices)).collect();
    let tries = if history.unreachable.borrow().contains(&route) { 1 } else { MAX_TRIES };
    let mut best = None::<Best>;
    let mut spent = 0;
    let mut was_entered = false;
    for round in 0..tries {
        let Some(next) = (0..pending.len()).rev().max_by_key(|&at| pending[at].0) else { break };
        let (_, choices) = pending.remove(next);
        let Attempt { trials, changes, progress, is_entered, steps } = attempt(&choices);
        let points = points(&trials);
        spent += steps;
        was_entered |= is_entered;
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
    if !was_entered && route.0 != route.1 {
        history.unreachable.borrow_mut().insert(route);
    }
    let Some(mut best) = best else { return Vec::new() };
    // A reader assumes that every unusual input matters, so drop each choice that the score does not depend on.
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
        history.successful_choices.borrow_mut().insert(route, best.choices);
    }
    best.trials
}
