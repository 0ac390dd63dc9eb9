//! Looks for the other inputs that bring a site's values to the site, and let their effect be seen.
//!
//! It starts from the simplest call. Each walk tells which inputs steered it and what they were compared with, and
//! the most promising change to one of those is tried next.

use std::fmt;

use itertools::Itertools;
use lacuna_ir::{FuncKey, NodeKey};
use lacuna_language::behaviour::MockStyle;

use super::explore::{Attempt, Findings, explore};
use super::inputs::{self, Addition, Call, Catalog, Choice, Choices, MAX_SPELLED_LENGTH, Signature, Slot};
use super::names::Names;
use super::outcome::Outcome;
use super::walk::{self, End, Goal, Ground, MockCall, Value, Walk};

/// How many ways of making one value are tried.
const MAX_WAYS: usize = 10;
/// How many of a walk's last leads are followed.
const MAX_LEADS: usize = 8;
/// How many of the last fields that it read a test tries to change, and how often it calls one method for that.
const MAX_FIELDS: usize = 3;
const MAX_TURNS: usize = 5;

pub struct Search<'a> {
    pub names: Names<'a>,
    pub catalog: &'a Catalog,
    pub signature: &'a Signature,
    pub goal: Goal<'a>,
}

/// The call with one of the site's values.
pub struct Trial {
    pub call: Call,
    pub outcome: Outcome,
    /// After the site, no input that was made up was looked at.
    pub is_direct: bool,
    /// After the site, no input was looked at.
    pub is_last: bool,
    /// The code would fail on these inputs by accident.
    pub crashes: bool,
    /// On some way it throws or crashes.
    may_fail: bool,
    pub choices: Choices,
    /// Where it throws or returns an error.
    pub failures: Vec<NodeKey>,
    /// The values around each limit that the site's value met. None if something worked out from it decided too.
    pub compared_with: Option<Vec<Choice>>,
    /// One for each walk.
    pub traces: Vec<Trace>,
}

pub struct Trace {
    pub calls: Vec<MockCall>,
    pub result: Option<Value>,
}

/// Why a value could not be passed to the function under test.
#[derive(Clone)]
pub enum Decline {
    /// No argument or field of the call decides the site's input, which has this name.
    InputNotSettable(String),
    /// The receiver or an argument could not be built, for this reason.
    CannotBuild(String),
}

impl fmt::Display for Decline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Decline::InputNotSettable(input) => write!(f, "no way was found to give `{input}` a chosen value"),
            Decline::CannotBuild(reason) => f.write_str(reason),
        }
    }
}

/// One trial for each of a site's values, or the reason why that value could not be passed.
pub type Trials = Vec<Result<Trial, Decline>>;

/// How well trials serve, from 0 to [`BEST`].
pub type Score = fn(&[&Trial]) -> u32;
pub const BEST: u32 = 100;

impl Trial {
    /// The score of one whose outcome is not sure. A draft should at least get to its placeholder.
    pub fn doubtful_points(&self) -> u32 {
        if self.crashes { BEST / 8 } else { BEST / 3 }
    }
}

/// Choices with which a constructor or a factory succeeds, or may. None if it rejects all that were tried.
pub fn accepted(names: Names, catalog: &Catalog, maker: FuncKey) -> Option<Choices> {
    let (Ok(signature), Some(body)) = (Signature::of(names, maker), names.resolver[maker].body) else {
        return Some(Choices::new());
    };
    let score: Score = |trials| match trials[0] {
        Trial { outcome: Outcome::Rejects(_), .. } | Trial { crashes: true, .. } => 0,
        Trial { may_fail: true, .. } => BEST / 3,
        _ => BEST,
    };
    match (Search { names, catalog, signature: &signature, goal: Goal::new(maker, maker.to(body)) }).arrive(None, score)
    {
        Ok(trial) => (score(&[&trial]) > 0).then_some(trial.choices),
        Err(_) => Some(Choices::new()),
    }
}

impl Search<'_> {
    fn ground(&self) -> Ground<'_> {
        Ground { resolver: self.names.resolver, memory: &self.catalog.memory }
    }

    /// The best trials that were found. They share their other inputs, unless the site's input is state that no single
    /// value of the call decides.
    pub fn run(&self, values: &[Choice], score: Score) -> Vec<Result<Trial, String>> {
        let input = self.goal.input.map(|input| (self.way(), input.root, input.path.clone()));
        let mut trials = if input.as_ref().is_some_and(|input| self.findings().unsettable.borrow().contains(input)) {
            values.iter().map(|_| Err(self.cannot_set())).collect()
        } else {
            self.explore(score, |choices| self.vary(choices, values))
        };
        if trials.iter().all(|trial| matches!(trial, Err(Decline::InputNotSettable(_)))) {
            self.findings().unsettable.borrow_mut().extend(input);
        }
        // A guard often rejects before the state is read that the other side needs.
        for (value, trial) in values.iter().zip(&mut trials) {
            let Ok(Trial { outcome: outcome @ Outcome::Rejects(_), choices, failures, .. }) = trial else { continue };
            if choices.values().any(|choice| matches!(choice, Choice::Adds(_, Addition::Call(..) | Addition::Set(_))))
                && let Some(Ok(plain)) = self.vary(&Choices::new(), std::slice::from_ref(value)).trials.pop()
                && (&plain.outcome, &plain.failures, plain.is_last) == (outcome, failures, true)
            {
                *trial = Ok(plain);
            }
        }
        let is_argument = self.goal.parameter().is_some() && self.goal.function == self.signature.function;
        for (value, trial) in values.iter().zip(&mut trials).filter(|(_, trial)| trial.is_err() && !is_argument) {
            match self.arrive(Some(value), arrival_score) {
                Ok(Trial { outcome: Outcome::Misses(_), .. }) | Err(_) => {}
                Ok(found) => *trial = Ok(found),
            }
        }
        trials.into_iter().map(|trial| trial.map_err(|decline| decline.to_string())).collect()
    }

    /// A call that comes to the goal, with its input as wanted.
    pub fn arrive(&self, wanted: Option<&Choice>, score: Score) -> Result<Trial, String> {
        only_trial(self.explore(score, |choices| self.once(wanted, choices)))
    }

    /// The trial with just these choices.
    pub fn with(&self, choices: &Choices) -> Result<Trial, String> {
        only_trial(self.once(None, choices).trials)
    }

    fn once(&self, wanted: Option<&Choice>, choices: &Choices) -> Attempt {
        let mut attempt = Attempt::default();
        let trial = self.call(choices, None).map(|call| {
            let mut walks = walk::walks(self.ground(), &call.recipe, Goal { wanted, ..self.goal });
            for walk in walks.iter_mut().filter(|walk| wanted.is_some() && walk.is_as_wanted != Some(true)) {
                walk.visit = None;
                walk.blame_holders();
            }
            self.trial(call, &walks, choices, None, &mut attempt)
        });
        Attempt { trials: vec![trial], ..attempt }
    }

    fn findings(&self) -> &Findings {
        &self.catalog.findings
    }

    fn way(&self) -> (FuncKey, FuncKey) {
        (self.signature.function, self.goal.function)
    }

    fn explore(&self, score: Score, attempt: impl Fn(&Choices) -> Attempt) -> Trials {
        explore(self.findings(), self.way(), score, attempt)
    }

    fn cannot_set(&self) -> Decline {
        let name = self.goal.input.map(|input| input.name(self.names.resolver, self.goal.function));
        Decline::InputNotSettable(name.unwrap_or_default())
    }

    fn call(&self, choices: &Choices, column: Option<Slot>) -> Result<Call, Decline> {
        inputs::call(self.names, self.catalog, self.signature, choices, column).map_err(Decline::CannotBuild)
    }

    /// Puts each value into the slot from which the goal's input comes.
    fn vary(&self, choices: &Choices, values: &[Choice]) -> Attempt {
        let failed = |reason: Decline| Attempt {
            trials: values.iter().map(|_| Err(reason.clone())).collect(),
            ..Attempt::default()
        };
        let plain = match self.call(choices, None) {
            Ok(call) => call,
            Err(reason) => return failed(reason),
        };
        let slot = match walk::find_input(self.ground(), &plain.recipe, self.signature.function, self.goal) {
            Ok(slot) => slot,
            Err(walk) => {
                let changes = self.changes(&plain, choices, &walk, None);
                let Walk { progress, steps, is_entered, .. } = *walk;
                return Attempt {
                    changes,
                    progress,
                    steps: steps + plain.cost(),
                    is_entered,
                    ..failed(self.cannot_set())
                };
            }
        };
        let walked = values.iter().map(|value| {
            let mut choices = choices.clone();
            choices.insert(slot, refined(value, choices.get(&slot)));
            let call = self.call(&choices, Some(slot))?;
            let walks = walk::walks(self.ground(), &call.recipe, Goal { wanted: Some(value), ..self.goal });
            Ok((call, walks, choices))
        });
        let mut walked: Vec<Result<_, Decline>> = walked.collect();
        let is_reached = walked.iter().flatten().flat_map(|it| &it.1).any(|walk| walk.visit.is_some());
        for walk in walked.iter_mut().flatten().flat_map(|it| &mut it.1) {
            // All else is equal, so it is the value itself that an earlier branch takes away, as in a chain of ranges.
            let turns_off = is_reached && matches!(walk.end, End::Returns(_) | End::Throws(_));
            match walk.is_as_wanted {
                Some(false) => walk.visit = None,
                Some(true) if turns_off => drop(walk.visit.get_or_insert(0)),
                _ => {}
            }
        }
        // Having found the slot counts for more than any way that a walk has come without it.
        let mut attempt = Attempt { progress: usize::MAX / 2, is_entered: true, ..Attempt::default() };
        for walked in walked {
            let trial =
                walked.map(|(call, walks, choices)| self.trial(call, &walks, &choices, Some(slot), &mut attempt));
            attempt.trials.push(trial);
        }
        attempt
    }

    fn trial(&self, call: Call, walks: &[Walk], choices: &Choices, slot: Option<Slot>, attempt: &mut Attempt) -> Trial {
        let later = || walks.iter().flat_map(|walk| &walk.leads[walk.visit.unwrap_or(0).min(walk.leads.len())..]);
        let is_own = |read| Some(read) == slot || call.slots.get(&read).is_some_and(|info| info.is_fixed);
        let (is_direct, is_last) = (later().all(|lead| is_own(lead.slot)), later().next().is_none());
        for walk in walks.iter().take(2) {
            attempt.changes.extend(self.changes(&call, choices, walk, slot));
        }
        attempt.is_entered |= walks.iter().any(|walk| walk.is_entered);
        attempt.steps += call.cost() + walks.iter().map(|walk| walk.steps).sum::<u32>();
        attempt.progress += walks.first().map_or(0, |walk| walk.progress);
        let crashes = walks.iter().all(|walk| matches!(walk.end, End::Fails(_)));
        let failures = walks.iter().flat_map(|walk| walk.failures.iter().copied()).unique().collect();
        let own = || walks.iter().flat_map(|walk| &walk.leads).filter(|lead| Some(lead.slot) == slot);
        let compared_with =
            own().all(|lead| !lead.is_derived).then(|| own().flat_map(|lead| lead.tries.clone()).collect());
        let may_fail = walks.iter().any(|walk| matches!(walk.end, End::Fails(_) | End::Throws(_)));
        let outcome = Outcome::of(self.names, self.signature, walks);
        // A strict runner fails a test for an answer that nothing asks for. A fake that is declared apart keeps them
        // all, so that it serves more tests.
        let mut choices = choices.clone();
        let given = choices.len();
        choices.retain(|slot, choice| {
            !matches!(choice, Choice::Adds(_, Addition::Answer { .. }))
                || matches!(outcome, Outcome::Unsure(_) | Outcome::Misses(_))
                || self.names.behaviour().mock_style == MockStyle::EmbeddingStruct
                || walks.iter().any(|walk| walk.answers.contains(slot))
        });
        let call = if choices.len() < given { self.call(&choices, slot).unwrap_or(call) } else { call };
        let trace = |walk: &Walk| Trace {
            calls: walk.calls.clone(),
            result: if let End::Returns(result) = &walk.end { Some(result.clone()) } else { None },
        };
        let traces = walks.iter().map(trace).collect();
        Trial { outcome, call, is_direct, is_last, crashes, may_fail, choices, failures, compared_with, traces }
    }

    /// What to try for the inputs that steered a walk, the last first, then for the receiver, and then for the state that it
    /// read. `fixed` keeps its value.
    fn changes(&self, call: &Call, choices: &Choices, walk: &Walk, fixed: Option<Slot>) -> Vec<(Slot, Choice)> {
        let around = |slot: Slot| std::iter::successors(Some(slot), |slot| call.slots.get(slot)?.parent);
        let ways = |slot: Slot| {
            let count = call.slots.get(&slot).map_or(0, |info| info.ways.min(MAX_WAYS));
            (0..count).filter(move |_| count > 1).filter_map(move |way| match choices.get(&slot) {
                Some(Choice::Subtype(ty, _)) => Some((slot, Choice::Subtype(ty.clone(), Some(way)))),
                Some(Choice::Present(_)) => Some((slot, Choice::Present(Some(way)))),
                _ => (Some(slot) != fixed).then_some((slot, Choice::Way(way))),
            })
        };
        let leads = || walk.leads.iter().rev().take(MAX_LEADS);
        let is_free = |slot: Slot| matches!(choices.get(&slot), Some(Choice::Present(_)));
        let own = leads().flat_map(|lead| {
            let tries = lead
                .tries
                .iter()
                .filter(|choice| Some(lead.slot) != fixed || is_free(lead.slot) || matches!(choice, Choice::Text(_)))
                .map(|choice| (lead.slot, choice.clone()));
            tries.chain(ways(lead.slot))
        });
        let outer = leads().flat_map(|lead| around(lead.slot).skip(1)).chain([Slot::RECEIVER]).flat_map(ways);
        let prepared = walk.state.iter().rev().take(MAX_FIELDS).flat_map(|&(object, ty, field)| {
            let next = |&addition: &Addition| {
                let turns = (0..MAX_TURNS).map(|turn| {
                    if let Addition::Call(method, _) = addition { Addition::Call(method, turn) } else { addition }
                });
                turns.map(|addition| addition.to(object)).find(|added| !choices.contains_key(&added.0))
            };
            self.catalog.changers(self.names, ty, field).iter().filter_map(next).collect::<Vec<_>>()
        });
        own.chain(outer).chain(prepared).collect()
    }
}

/// The result of a search for a single value, with a failure as the sentence that users see.
fn only_trial(mut trials: Trials) -> Result<Trial, String> {
    trials.pop().ok_or_else(String::new)?.map_err(|decline| decline.to_string())
}

fn arrival_score(trials: &[&Trial]) -> u32 {
    let points = |trial: &&Trial| match trial.outcome {
        Outcome::Misses(_) => 0,
        Outcome::Unsure(_) => trial.doubtful_points(),
        Outcome::Rejects(_) if !trial.is_direct => BEST / 4,
        _ => BEST,
    };
    trials.iter().map(points).min().unwrap_or_default()
}

/// A site's value, with what the search has settled beside it: how a subtype is made, or how a text starts.
fn refined(value: &Choice, settled: Option<&Choice>) -> Choice {
    match (value, settled) {
        (Choice::Subtype(..), Some(made @ Choice::Subtype(..))) => made.clone(),
        (Choice::Present(_), Some(made)) if !matches!(made, Choice::Way(_)) => made.clone(),
        (&Choice::Length(length), Some(Choice::Text(start)))
            if start.is_ascii() && (start.len()..=MAX_SPELLED_LENGTH).contains(&length) =>
        {
            Choice::Text(format!("{start:a<length$}").into())
        }
        _ => value.clone(),
    }
}
