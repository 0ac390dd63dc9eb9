//! Searches for the inputs that bring a chosen value to a site and make its effect visible.
//!
//! The search starts from the simplest call. Each execution reports which inputs decided its branches and what they
//! were compared with. The most promising change to one of those inputs is tried next.
//!
//! ```text
//! if (!user.active) throw …; if (age < 18) …       goal: reach `age < 18`
//! add(new User(false), 17)                         throws early, and `active` decided that
//! add(new User(true), 17)                          reaches the goal
//! ```

use std::fmt;

use itertools::Itertools;
use lacuna_ir::{FuncKey, NodeKey};
use lacuna_language::behaviour::MockStyle;

use super::executor::{self, Execution, ExecutionContext, Goal, PathEnd};
use super::explore::{Attempt, SearchHistory, explore};
use super::inputs::{self, Addition, Call, Catalog, Choice, Choices, MAX_SPELLED_LENGTH, Signature, Slot};
use super::names::Names;
use super::outcome::Outcome;

/// How many constructions of one value are tried.
const MAX_CONSTRUCTIONS: usize = 10;
/// How many of an execution's branch inputs are varied, counted from the last.
const MAX_BRANCH_INPUTS: usize = 8;
/// How many of the fields that an execution read are changed, counted from the last.
const MAX_FIELDS: usize = 3;
/// How often a test may call the same method to change a field.
const MAX_REPEATED_CALLS: usize = 5;

/// A search for calls of the function `signature` that reach `goal`, which may lie in a function that it calls.
pub struct Search<'a> {
    pub names: Names<'a>,
    pub catalog: &'a Catalog,
    pub signature: &'a Signature,
    pub goal: Goal<'a>,
}

/// A call with one of the site's values, and what executing it showed.
pub struct Trial {
    pub call: Call,
    pub outcome: Outcome,
    /// After the site, no branch depended on an input that the search made up. So the outcome is due to the site's
    /// value.
    pub is_direct: bool,
    /// After the site, no branch depended on any input.
    pub is_last: bool,
    /// The code would crash on these inputs, for example on a null that it does not check for.
    pub crashes: bool,
    /// At least one path throws or crashes.
    may_fail: bool,
    pub choices: Choices,
    /// The statements at which the call throws or returns an error.
    pub failures: Vec<NodeKey>,
    /// The values around each limit that the site's value was compared with. `None` if a branch also depended on
    /// something computed from that value.
    pub compared_with: Option<Vec<Choice>>,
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

/// Rates a set of trials, from 0 to [`BEST`].
pub type Score = fn(&[&Trial]) -> u32;
pub const BEST: u32 = 100;

impl Trial {
    /// The score of a trial whose outcome is unsure. A crash scores lower, as a draft should at least reach its
    /// placeholder.
    pub fn doubtful_points(&self) -> u32 {
        if self.crashes { BEST / 8 } else { BEST / 3 }
    }
}

/// Finds arguments with which a constructor or a factory may succeed. Returns `None` if it rejects all that were tried,
/// or with `must_be_sure` if it cannot be followed to its end.
pub fn accepted(names: Names, catalog: &Catalog, maker: FuncKey, must_be_sure: bool) -> Option<Choices> {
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
        Ok(Trial { outcome: Outcome::Unsure(_), .. }) | Err(_) if must_be_sure => None,
        Ok(trial) => (score(&[&trial]) > 0).then_some(trial.choices),
        Err(_) => Some(Choices::new()),
    }
}

impl Search<'_> {
    fn context(&self) -> ExecutionContext<'_> {
        ExecutionContext { resolver: self.names.resolver, cache: &self.catalog.cache }
    }

    /// Finds the best trial for each of `values`. The trials share all their other inputs, unless the site's input is
    /// state that no single argument decides.
    pub fn run(&self, values: &[Choice], score: Score) -> Vec<Result<Trial, String>> {
        let input = self.goal.input.map(|input| (self.route(), input.root, input.path.clone()));
        let mut trials = if input.as_ref().is_some_and(|input| self.history().unsettable.borrow().contains(input)) {
            values.iter().map(|_| Err(self.cannot_set())).collect()
        } else {
            self.explore(score, |choices| self.vary(choices, values))
        };
        if trials.iter().all(|trial| matches!(trial, Err(Decline::InputNotSettable(_)))) {
            self.history().unsettable.borrow_mut().extend(input);
        }
        // A guard often rejects a value before reading the state that an accepted value needs. Leave that set-up out of
        // the rejected call if it ends the same way without it.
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

    /// Finds a call that reaches the goal, with the goal's input equal to `wanted` if that is given.
    pub fn arrive(&self, wanted: Option<&Choice>, score: Score) -> Result<Trial, String> {
        only_trial(self.explore(score, |choices| self.once(wanted, choices)))
    }

    fn once(&self, wanted: Option<&Choice>, choices: &Choices) -> Attempt {
        let mut attempt = Attempt::default();
        let trial = self.call(choices, None).map(|call| {
            let mut executions = executor::execute(self.context(), &call.recipe, Goal { wanted, ..self.goal });
            for execution in
                executions.iter_mut().filter(|execution| wanted.is_some() && execution.is_as_wanted != Some(true))
            {
                execution.visit = None;
                execution.vary_holders_of_input();
            }
            self.trial(call, &executions, choices, None, &mut attempt)
        });
        Attempt { trials: vec![trial], ..attempt }
    }

    fn history(&self) -> &SearchHistory {
        &self.catalog.history
    }

    fn route(&self) -> (FuncKey, FuncKey) {
        (self.signature.function, self.goal.function)
    }

    fn explore(&self, score: Score, attempt: impl Fn(&Choices) -> Attempt) -> Trials {
        explore(self.history(), self.route(), score, attempt)
    }

    fn cannot_set(&self) -> Decline {
        let name = self.goal.input.map(|input| input.name(self.names.resolver, self.goal.function));
        Decline::InputNotSettable(name.unwrap_or_default())
    }

    fn call(&self, choices: &Choices, column: Option<Slot>) -> Result<Call, Decline> {
        inputs::call(self.names, self.catalog, self.signature, choices, column).map_err(Decline::CannotBuild)
    }

    /// Makes one trial for each of `values`, by putting it in the slot that the goal's input comes from. `choices` sets
    /// the other slots.
    fn vary(&self, choices: &Choices, values: &[Choice]) -> Attempt {
        let failed = |reason: Decline| Attempt {
            trials: values.iter().map(|_| Err(reason.clone())).collect(),
            ..Attempt::default()
        };
        let plain = match self.call(choices, None) {
            Ok(call) => call,
            Err(reason) => return failed(reason),
        };
        let slot = match executor::find_input(self.context(), &plain.recipe, self.signature.function, self.goal) {
            Ok(slot) => slot,
            Err(execution) => {
                let changes = self.changes(&plain, choices, &execution, None);
                let Execution { progress, steps, is_entered, .. } = *execution;
                return Attempt {
                    changes,
                    progress,
                    steps: steps + plain.cost(),
                    is_entered,
                    ..failed(self.cannot_set())
                };
            }
        };
        let executed = values.iter().map(|value| {
            let mut choices = choices.clone();
            choices.insert(slot, refined(value, choices.get(&slot)));
            let call = self.call(&choices, Some(slot))?;
            let executions = executor::execute(self.context(), &call.recipe, Goal { wanted: Some(value), ..self.goal });
            Ok((call, executions, choices))
        });
        let mut executed: Vec<Result<_, Decline>> = executed.collect();
        let is_reached = executed.iter().flatten().flat_map(|it| &it.1).any(|execution| execution.visit.is_some());
        for execution in executed.iter_mut().flatten().flat_map(|it| &mut it.1) {
            // Another value reached the site, and the calls differ only in this value. So an earlier branch on the
            // value itself kept this call from the site, as in a chain of range checks. That counts as reaching the
            // site.
            let turns_off = is_reached && matches!(execution.end, PathEnd::Returns(_) | PathEnd::Throws(_));
            match execution.is_as_wanted {
                Some(false) => execution.visit = None,
                Some(true) if turns_off => drop(execution.visit.get_or_insert(0)),
                _ => {}
            }
        }
        // An attempt that found the slot ranks above every attempt that did not.
        let mut attempt = Attempt { progress: usize::MAX / 2, is_entered: true, ..Attempt::default() };
        for executed in executed {
            let trial = executed
                .map(|(call, executions, choices)| self.trial(call, &executions, &choices, Some(slot), &mut attempt));
            attempt.trials.push(trial);
        }
        attempt
    }

    fn trial(
        &self,
        call: Call,
        executions: &[Execution],
        choices: &Choices,
        slot: Option<Slot>,
        attempt: &mut Attempt,
    ) -> Trial {
        let later = || {
            executions.iter().flat_map(|execution| {
                &execution.branch_inputs[execution.visit.unwrap_or(0).min(execution.branch_inputs.len())..]
            })
        };
        let is_own = |read| Some(read) == slot || call.slots.get(&read).is_some_and(|info| info.is_fixed);
        let is_direct = later().all(|branch_input| is_own(branch_input.slot));
        let is_last = later().next().is_none();
        for execution in executions.iter().take(2) {
            attempt.changes.extend(self.changes(&call, choices, execution, slot));
        }
        attempt.is_entered |= executions.iter().any(|execution| execution.is_entered);
        attempt.steps += call.cost() + executions.iter().map(|execution| execution.steps).sum::<u32>();
        attempt.progress += executions.first().map_or(0, |execution| execution.progress);
        let crashes = executions.iter().all(|execution| matches!(execution.end, PathEnd::Fails(_)));
        let failures = executions.iter().flat_map(|execution| execution.failures.iter().copied()).unique().collect();
        let own = || {
            executions
                .iter()
                .flat_map(|execution| &execution.branch_inputs)
                .filter(|branch_input| Some(branch_input.slot) == slot)
        };
        let compared_with = own()
            .all(|branch_input| !branch_input.is_derived)
            .then(|| own().flat_map(|branch_input| branch_input.tries.clone()).collect());
        let may_fail =
            executions.iter().any(|execution| matches!(execution.end, PathEnd::Fails(_) | PathEnd::Throws(_)));
        let outcome = Outcome::of(self.names, self.signature, executions);
        // Strict stubbing fails a test with an unused stub, so drop those. A mock struct that is declared outside the
        // test keeps all its methods, so that more tests can share it.
        let mut choices = choices.clone();
        let given = choices.len();
        choices.retain(|slot, choice| {
            !matches!(choice, Choice::Adds(_, Addition::Stub { .. }))
                || matches!(outcome, Outcome::Unsure(_) | Outcome::Misses(_))
                || self.names.behaviour().mock_style == MockStyle::EmbeddingStruct
                || executions.iter().any(|execution| execution.used_stubs.contains(slot))
        });
        let call = if choices.len() < given { self.call(&choices, slot).unwrap_or(call) } else { call };
        Trial { outcome, call, is_direct, is_last, crashes, may_fail, choices, failures, compared_with }
    }

    /// The changes to try next, best first: to the inputs that decided branches (the last one first), to the objects
    /// around them and the receiver, and to the fields that were read. The slot `fixed` keeps its value.
    fn changes(
        &self,
        call: &Call,
        choices: &Choices,
        execution: &Execution,
        fixed: Option<Slot>,
    ) -> Vec<(Slot, Choice)> {
        let around = |slot: Slot| std::iter::successors(Some(slot), |slot| call.slots.get(slot)?.parent);
        let constructions = |slot: Slot| {
            let count = call.slots.get(&slot).map_or(0, |info| info.constructions.min(MAX_CONSTRUCTIONS));
            (0..count).filter(move |_| count > 1).filter_map(move |construction| match choices.get(&slot) {
                Some(Choice::Subtype(ty, _)) => Some((slot, Choice::Subtype(ty.clone(), Some(construction)))),
                Some(Choice::Present(_)) => Some((slot, Choice::Present(Some(construction)))),
                _ => (Some(slot) != fixed).then_some((slot, Choice::Construction(construction))),
            })
        };
        let branch_inputs = || execution.branch_inputs.iter().rev().take(MAX_BRANCH_INPUTS);
        let is_free = |slot: Slot| matches!(choices.get(&slot), Some(Choice::Present(_)));
        let own = branch_inputs().flat_map(|branch_input| {
            let tries = branch_input
                .tries
                .iter()
                .filter(|choice| {
                    Some(branch_input.slot) != fixed || is_free(branch_input.slot) || matches!(choice, Choice::Text(_))
                })
                .map(|choice| (branch_input.slot, choice.clone()));
            tries.chain(constructions(branch_input.slot))
        });
        let outer = branch_inputs()
            .flat_map(|branch_input| around(branch_input.slot).skip(1))
            .chain([Slot::RECEIVER])
            .flat_map(constructions);
        let prepared = execution.state.iter().rev().take(MAX_FIELDS).flat_map(|&(object, ty, field)| {
            let next = |&addition: &Addition| {
                let turns = (0..MAX_REPEATED_CALLS).map(|turn| {
                    if let Addition::Call(method, _) = addition { Addition::Call(method, turn) } else { addition }
                });
                turns.map(|addition| addition.to(object)).find(|added| !choices.contains_key(&added.0))
            };
            self.catalog.mutators(self.names, ty, field).iter().filter_map(next).collect::<Vec<_>>()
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

/// Combines a site's value with what the search has already chosen for its slot: how a subtype is constructed, or how a
/// string starts.
fn refined(value: &Choice, settled: Option<&Choice>) -> Choice {
    match (value, settled) {
        (Choice::Subtype(..), Some(made @ Choice::Subtype(..))) => made.clone(),
        (Choice::Present(_), Some(made)) if !matches!(made, Choice::Construction(_)) => made.clone(),
        (&Choice::Length(length), Some(Choice::Text(start)))
            if start.is_ascii() && (start.len()..=MAX_SPELLED_LENGTH).contains(&length) =>
        {
            Choice::Text(format!("{start:a<length$}").into())
        }
        _ => value.clone(),
    }
}
