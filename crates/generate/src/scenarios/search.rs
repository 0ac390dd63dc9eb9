//! Searches for the inputs that take each path through a function.
//!
//! The search starts from typical inputs. Each input that decided a branch is then changed, one at a time, and an
//! attempt that gets somewhere new is searched from in turn.
//!
//! ```text
//! typical inputs                   succeeds
//! findById returns nothing         throws MemberMissing
//! age 18, then 17                  succeeds at the limit, and then throws
//! ```
//!
//! That misses a branch which needs several inputs to fit at once, since no single change gets anywhere new. Where the
//! user has asked for runs, and so has time, a second search follows the attempts that execute the most code.

use std::collections::BTreeSet;

use lacuna_ir::{NodeKey, Obstacle, Reason};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attempt::{Attempt, Subject};
use super::changes::Change;
use crate::executor::Point;
use crate::inputs::{Choice, Choices};

/// How many sets of choices are tried for one function, and how many executor steps they may take together.
const MAX_ATTEMPTS: usize = 64;
const MAX_STEPS: u32 = 120_000;
/// How many sets of choices `combine_changes` tries for one function, and how many executor steps they may take together.
const MAX_DEEP_ATTEMPTS: usize = 1_000;
const MAX_DEEP_STEPS: u32 = 4_000_000;

/// An attempt that is understood to its end, and the choices that lead to it.
#[derive(Clone)]
pub struct Candidate {
    pub choices: Choices,
    pub fills: Choices,
    pub points: Vec<Point>,
    pub succeeds: bool,
    pub mock_calls: usize,
    pub has_result: bool,
    pub is_certain: bool,
    /// One input was changed in the hope that a run takes another path. The points are those before the change.
    pub is_variant: bool,
}

/// Inputs that are yet to be tried. Those of the highest priority come first.
struct Pending<P> {
    priority: P,
    choices: Choices,
    fills: Choices,
}

struct Search<'s> {
    subject: &'s Subject<'s>,
    candidates: Vec<Candidate>,
    /// Whether a point is covered for certain. An attempt that needs a run must not displace one that does not.
    covered: FxHashMap<Point, bool>,
    /// The reason that stopped the attempt which got furthest, with the number of its points.
    obstacle: Option<(usize, Reason)>,
    /// The sets of points that attempts have passed, also in other functions.
    point_sets: FxHashSet<BTreeSet<Point>>,
    /// What `combine_changes` has yet to try, by the number of points in the attempt that suggested it.
    deeper: Vec<Pending<usize>>,
}

/// Returns the attempts that cover something new, and the reason that stopped the attempt which got furthest.
pub fn search(subject: &Subject) -> (Vec<Candidate>, Option<Reason>) {
    let (candidates, covered, obstacle, point_sets, deeper) = Default::default();
    let mut search = Search { subject, candidates, covered, obstacle, point_sets, deeper };
    search.change_single_inputs();
    search.combine_changes();
    search.move_failure_to_limit();
    (search.candidates, search.obstacle.map(|(_, reason)| reason))
}

/// Removes the earliest of the entries that have the highest priority.
fn take_next<P: Ord + Copy>(pending: &mut Vec<Pending<P>>) -> Option<Pending<P>> {
    (0..pending.len()).rev().max_by_key(|&at| pending[at].priority).map(|next| pending.remove(next))
}

/// The choices after a change, unless the input has that value already.
fn changed(choices: &Choices, attempt: &Attempt, Change { slot, choice, .. }: &Change) -> Option<Choices> {
    let is_new = choices.get(slot).or(attempt.fills.get(slot)) != Some(choice);
    is_new.then(|| choices.clone().into_iter().chain([(*slot, choice.clone())]).collect())
}

/// Whether a change builds a rejected input in the next way. What one constructor refuses may be meant for another.
fn switches_constructor(attempt: &Attempt, change: &Change) -> bool {
    attempt.rejected_input == Some(change.slot) && change.choice == Choice::Construction(1)
}

impl Search<'_> {
    fn change_single_inputs(&mut self) {
        let mut reasons = Vec::new();
        let mut seen = FxHashSet::default();
        let mut tried: FxHashMap<_, Vec<Choice>> = FxHashMap::default();
        let mut pending = vec![Pending { priority: (true, 0), choices: Choices::new(), fills: Choices::new() }];
        let mut steps = 0;
        for _ in 0..MAX_ATTEMPTS {
            let Some(Pending { choices, fills, priority }) = take_next(&mut pending).filter(|_| steps < MAX_STEPS)
            else {
                break;
            };
            let attempt = self.subject.attempt(&choices, fills, false);
            steps += attempt.steps;
            let points = self.subject.own_points(&attempt.points);
            let has_success = self.has_success();
            // Until the call has succeeded once, getting further in other code is progress too.
            let counted = if has_success { &points } else { &attempt.points };
            let mut is_progress = counted.iter().filter(|&&point| seen.insert(point)).count() > 0;
            if let Err(reason) = &attempt.succeeds {
                if (!has_success || self.is_uncovered(&points, attempt.is_certain)) && !reasons.contains(reason) {
                    is_progress = true;
                    reasons.push(reason.clone());
                }
                let is_telling = choices.is_empty() || reason.obstacle != Obstacle::NoInputs;
                if self.obstacle.as_ref().is_none_or(|known| is_telling && points.len() > known.0) {
                    self.obstacle = Some((points.len(), reason.clone()));
                }
            }
            is_progress |= self.note(&choices, &attempt);
            for change in attempt.changes.iter().filter(|it| is_progress || switches_constructor(&attempt, it)) {
                let known = tried.entry((change.slot, change.at)).or_default();
                let Some(choices) = changed(&choices, &attempt, change).filter(|_| !known.contains(&change.choice))
                else {
                    continue;
                };
                known.push(change.choice.clone());
                if pending.iter().all(|other| other.choices != choices) {
                    let own = (change.at.is_some_and(|at| self.subject.owns(at)), points.len());
                    let priority = if is_progress { own } else { priority };
                    pending.push(Pending { priority, choices, fills: attempt.fills.clone() });
                }
            }
        }
    }

    fn combine_changes(&mut self) {
        let (mut tried, mut refusals, mut steps) = (Vec::new(), FxHashSet::default(), 0);
        while tried.len() < MAX_DEEP_ATTEMPTS && steps < MAX_DEEP_STEPS && self.has_one_sided_condition() {
            let Some(Pending { choices, fills, priority }) = take_next(&mut self.deeper) else { break };
            if !tried.contains(&choices) {
                let attempt = self.subject.attempt(&choices, fills, false);
                steps += attempt.steps;
                self.note(&choices, &attempt);
                if attempt.rejected_input.is_some_and(|slot| refusals.insert((priority, slot))) {
                    let switches = attempt.changes.iter().filter(|it| switches_constructor(&attempt, it));
                    self.deepen(&choices, &attempt, switches, priority);
                }
                tried.push(choices);
            }
        }
    }

    /// If the typical inputs are past a limit and fail, uses the first value past it. Only that value shows where the
    /// limit is.
    fn move_failure_to_limit(&mut self) {
        let subject = self.subject;
        let is_typical_failure = |it: &&mut Candidate| it.choices.is_empty() && !it.succeeds;
        let Some(failure) = self.candidates.first_mut().filter(is_typical_failure) else { return };
        let decision = |point: &Point| if let Point::Decision(node, _) = *point { Some(node) } else { None };
        let last = failure.points.iter().rev().find_map(decision);
        let Some(guard) = last.filter(|&guard| self.covered.contains_key(&Point::Limit(guard))) else { return };
        let is_in_guard = |operand: NodeKey| {
            subject.names.resolver.code(operand.file).ancestors(operand.id).any(|node| operand.to(node) == guard)
        };
        let typical = subject.attempt(&failure.choices, failure.fills.clone(), false);
        let beside = typical
            .changes
            .iter()
            .filter(|it| it.at.is_some_and(is_in_guard) && matches!(it.choice, Choice::Integer(_)));
        let fails_alike = |choices: &Choices| {
            let attempt = subject.attempt(choices, failure.fills.clone(), false);
            attempt.succeeds == Ok(false) && subject.own_points(&attempt.points) == failure.points
        };
        if let Some(choices) = beside.filter_map(|it| changed(&Choices::new(), &typical, it)).find(fails_alike) {
            failure.choices = choices;
        }
    }

    fn deepen<'c>(
        &mut self,
        choices: &Choices,
        attempt: &Attempt,
        changes: impl Iterator<Item = &'c Change>,
        priority: usize,
    ) {
        let next = changes.filter_map(|change| changed(choices, attempt, change));
        self.deeper.extend(next.map(|choices| Pending { priority, choices, fills: attempt.fills.clone() }));
    }

    /// Takes in an attempt. Returns whether it has become a candidate.
    fn note(&mut self, choices: &Choices, attempt: &Attempt) -> bool {
        tracing::trace!(
            function = %self.subject.names.resolver[self.subject.signature.function].name,
            choices = ?choices.values(),
            outcome = ?attempt.succeeds.as_ref().map_err(|reason| &reason.message),
            points = attempt.points.len(),
            "an attempt"
        );
        let Ok(succeeds) = attempt.succeeds else { return false };
        let Attempt { mock_calls, has_result, is_certain, .. } = *attempt;
        if self.subject.recorder.is_some() {
            let passed: BTreeSet<Point> = attempt.points.iter().copied().collect();
            let priority = passed.len();
            if self.point_sets.insert(passed) {
                self.deepen(choices, attempt, attempt.changes.iter().filter(|change| change.is_aimed), priority);
            }
        }
        let points = self.subject.own_points(&attempt.points);
        let is_candidate = self.is_uncovered(&points, is_certain) || (succeeds && !self.has_success());
        if is_candidate {
            points.iter().for_each(|&point| *self.covered.entry(point).or_default() |= is_certain);
            let (choices, fills) = (choices.clone(), attempt.fills.clone());
            let is_variant = false;
            self.candidates.push(Candidate {
                choices,
                fills,
                points,
                succeeds,
                mock_calls,
                has_result,
                is_certain,
                is_variant,
            });
        }
        is_candidate
    }

    fn has_success(&self) -> bool {
        self.candidates.iter().any(|candidate| candidate.succeeds)
    }

    fn is_uncovered(&self, points: &[Point], is_certain: bool) -> bool {
        points.iter().any(|point| self.covered.get(point).is_none_or(|&certain| is_certain && !certain))
    }

    fn has_one_sided_condition(&self) -> bool {
        self.covered.keys().any(|point| match *point {
            Point::Decision(node, outcome) => !self.covered.contains_key(&Point::Decision(node, !outcome)),
            _ => false,
        })
    }
}
