//! Executes a function with one set of choices. Inputs start out bare, and get the fields that the code turns out to
//! read: the call is executed again until it reads nothing that is unset.
//!
//! ```text
//! rename(7, "Grace")    findById(7) returns new Member()              reads `email`, which is unset
//! rename(7, "Grace")    findById(7) returns a member with an email    settled
//! ```

use std::rc::Rc;

use lacuna_ir::scenario::Check;
use lacuna_ir::{NodeKey, Obstacle, Parent, Reason, Term, Visibility};
use lacuna_language::behaviour::ErrorStyle;
use lacuna_language::collaborators::Mocking;

use super::changes::Change;
use super::checks::Ending;
use super::paging::paging_choices;
use super::planned_test::PlannedTest;
use super::recording::Recorder;
use super::requests::Route;
use super::techniques::Aim;
use crate::executor::{self, Data, ExecutionContext, Goal, PathEnd, PathRun, Point, StubbedCall, Trace, Value};
use crate::inputs::{Catalog, Choice, Choices, Samples, ScenarioInputs, Signature, Slot};
use crate::names::Names;

/// How often a call is executed again with more fields set.
const MAX_ROUNDS: usize = 24;
/// How many outcomes of unknown conditions are followed.
const MAX_GUESSED_PATHS: usize = 4;

/// Everything that is the same for all attempts at one function.
#[derive(Clone)]
pub struct Subject<'a> {
    pub names: Names<'a>,
    pub catalog: &'a Catalog,
    pub signature: &'a Signature,
    pub body: NodeKey,
    pub mocking: Mocking,
    pub samples: Rc<Samples>,
    /// The function's route, if its tests should send requests.
    pub route: Option<&'a Route>,
    /// The technique that the tests should use.
    pub aim: Option<&'a Aim>,
    /// With a recorder, a path that cannot be followed for sure is taken to work until its run says otherwise.
    pub recorder: Option<&'a Recorder<'a>>,
}

pub struct Attempt {
    /// The choices that give inputs the fields which the code reads.
    pub fills: Choices,
    pub points: Vec<Point>,
    /// Whether the call succeeds, or why no test can be written for it.
    pub succeeds: Result<bool, Reason>,
    /// The call ends this way whatever a run would show.
    pub is_certain: bool,
    /// The changes that may lead to another path, the last branch first.
    pub changes: Vec<Change>,
    /// The input that could not be built.
    pub rejected_input: Option<Slot>,
    pub mock_calls: usize,
    /// The call returns something, and not false, null, zero or an empty collection.
    pub has_result: bool,
    pub steps: u32,
    /// The test, if it was asked for and the call is understood.
    pub test: Option<PlannedTest>,
}

impl Attempt {
    fn without_inputs(reason: String) -> Attempt {
        let succeeds = Err(Obstacle::NoInputs.because(reason));
        let (fills, points, changes) = Default::default();
        Attempt {
            fills,
            points,
            succeeds,
            is_certain: true,
            changes,
            rejected_input: None,
            mock_calls: 0,
            has_result: false,
            steps: 0,
            test: None,
        }
    }
}

/// The lists of guesses that differ from `guesses` in one outcome from the position `from` on, and end there.
pub fn other_guesses(guesses: &[bool], from: usize) -> Vec<Vec<bool>> {
    (from..guesses.len()).map(|at| [&guesses[..at], &[true]].concat()).collect()
}

fn is_error(value: &Value) -> bool {
    matches!(value.data, Data::Error { .. } | Data::Object(_) | Data::Pointer(_) | Data::Foreign(_))
}

impl Subject<'_> {
    /// Whether the function's own tests should cover a place: it is in the function, or in a helper of the same file that
    /// only its callers can test.
    pub fn owns(&self, node: NodeKey) -> bool {
        let function = self.signature.function;
        let code = self.names.resolver.code(node.file);
        let mut scopes = code.scopes(Parent::Function(code.owner(node.id)));
        node.file == function.file
            && scopes.any(|scope| {
                matches!(scope, Parent::Function(id) if id == function.id || code[id].is_written() && code[id].visibility < Visibility::Protected)
            })
    }

    pub fn own_points(&self, points: &[Point]) -> Vec<Point> {
        points.iter().copied().filter(|point| self.owns(point.node())).collect()
    }

    /// Executes the call until its inputs are settled. `fills` is a head start, from an attempt with similar choices.
    pub fn attempt(&self, choices: &Choices, mut fills: Choices, wants_test: bool) -> Attempt {
        let mut steps = 0;
        let mut round = 0;
        let (mut last_built, mut with_short_lists) = (None, None);
        loop {
            round += 1;
            let all: Choices = fills.clone().into_iter().chain(choices.clone()).collect();
            let mut attempt = self.execute_each_guess(&all, wants_test, round >= MAX_ROUNDS);
            steps += attempt.steps;
            if attempt.fills.is_empty() {
                // The call is better off without a field whose value cannot be built, and without a second element that
                // makes its path unknown.
                let is_unsure = attempt.succeeds.is_err() || !attempt.is_certain;
                if let Some(earlier) =
                    last_built.filter(|_| attempt.rejected_input.is_some()).or(with_short_lists.filter(|_| is_unsure))
                {
                    return Attempt { steps, ..self.attempt_exactly(choices, earlier, wants_test) };
                }
                return Attempt { fills, steps, ..attempt };
            }
            if attempt.succeeds.is_ok() {
                last_built = Some(fills.clone());
                if attempt.is_certain && attempt.fills.values().all(|fill| matches!(fill, Choice::Length(_))) {
                    with_short_lists = Some(fills.clone());
                }
            }
            // A repair cannot undo what the search has chosen.
            if attempt.fills.keys().all(|slot| choices.contains_key(slot)) {
                round = MAX_ROUNDS;
            }
            fills.append(&mut attempt.fills);
        }
    }

    /// Executes the call with inputs that are settled, without giving them any more fields.
    pub fn attempt_exactly(&self, choices: &Choices, fills: Choices, wants_test: bool) -> Attempt {
        let all = fills.clone().into_iter().chain(choices.clone()).collect();
        let attempt = self.execute_each_guess(&all, wants_test, true);
        Attempt { fills, ..attempt }
    }

    /// Executes each outcome of the conditions that are not known. The test may check only what all of them share.
    fn execute_each_guess(&self, choices: &Choices, wants_test: bool, is_last: bool) -> Attempt {
        let (mut merged, guesses) = self.execute(choices, Vec::new(), wants_test, is_last);
        let mut pending = other_guesses(&guesses, 0);
        let unknown = || Obstacle::UnknownPath.because("which path it takes depends on a value that is not known");
        for count in 1.. {
            let Some(given) = pending.pop().filter(|_| merged.succeeds.is_ok() && merged.fills.is_empty()) else {
                break;
            };
            let (other, guesses) = self.execute(choices, given.clone(), wants_test, is_last);
            pending.extend(other_guesses(&guesses, given.len()));
            merged.fills = other.fills;
            merged.steps += other.steps;
            merged.is_certain &= other.is_certain;
            merged.points.retain(|point| other.points.contains(point));
            if count == MAX_GUESSED_PATHS || other.succeeds != merged.succeeds || other.mock_calls != merged.mock_calls
            {
                merged.succeeds = Err(unknown());
            }
            if let Some((ours, theirs)) = merged.test.as_mut().zip(other.test) {
                let failed = |test: &PlannedTest| test.checks.iter().any(|check| matches!(check, Check::Fails(_)));
                ours.checks.retain(|check| theirs.checks.contains(check));
                if (&ours.givens, &ours.stubs, &ours.incoming, failed(ours))
                    != (&theirs.givens, &theirs.stubs, &theirs.incoming, failed(&theirs))
                {
                    merged.succeeds = Err(unknown());
                }
            }
        }
        let is_undecided = merged.succeeds.is_err() && merged.fills.is_empty() && !guesses.is_empty();
        if is_undecided && self.recorder.is_some() {
            self.execute_best_guess(choices, wants_test, is_last)
        } else {
            merged
        }
    }

    /// The outcome of the unknown conditions with which the call gets furthest. Its run shows whether that is the real one.
    fn execute_best_guess(&self, choices: &Choices, wants_test: bool, is_last: bool) -> Attempt {
        let (mut best, guesses) = self.execute(choices, Vec::new(), wants_test, is_last);
        let mut pending = other_guesses(&guesses, 0);
        let progress = |it: &Attempt| (it.succeeds == Ok(true), it.succeeds.is_ok(), it.mock_calls, it.points.len());
        for _ in 0..MAX_GUESSED_PATHS {
            let Some(given) = pending.pop().filter(|_| best.fills.is_empty()) else { break };
            let (mut other, guesses) = self.execute(choices, given.clone(), wants_test, is_last);
            pending.extend(other_guesses(&guesses, given.len()));
            if !other.fills.is_empty() || progress(&other) > progress(&best) {
                std::mem::swap(&mut best, &mut other);
            }
            best.steps += other.steps;
            best.changes.append(&mut other.changes);
        }
        Attempt { is_certain: false, ..best }
    }

    /// Builds the inputs, executes one path, and hands `work` the execution, the inputs and the call. The error says why
    /// the inputs cannot be built.
    pub(super) fn with_run<T>(
        &self,
        choices: &Choices,
        guesses: Vec<bool>,
        work: impl FnOnce(&mut PathRun, &ScenarioInputs, Term) -> T,
    ) -> Result<T, String> {
        let inputs =
            ScenarioInputs::new(self.names, self.catalog, choices, &self.samples, self.mocking.stubs_every_call);
        let (act, recipe) = inputs.call(self.signature)?;
        let context = ExecutionContext { resolver: self.names.resolver, cache: &self.catalog.cache };
        let returned = self.signature.returned.map(|returned| returned.function);
        let goal = Goal { returned, ..Goal::new(self.signature.function, self.body) };
        Ok(work(&mut executor::run_path(context, &inputs, &recipe, goal, guesses), &inputs, act))
    }

    /// Executes one path. Returns the attempt, whose `fills` are those that it still needs, and the path's guesses.
    fn execute(&self, choices: &Choices, guesses: Vec<bool>, wants_test: bool, is_last: bool) -> (Attempt, Vec<bool>) {
        let executed = self.with_run(choices, guesses.clone(), |run, inputs, act| {
            (self.attempt_of(run, inputs, choices, wants_test.then_some(act), is_last), run.guesses.clone())
        });
        executed.unwrap_or_else(|reason| (Attempt::without_inputs(reason), guesses))
    }

    /// The attempt that an execution amounts to. `act` is the call, if its test is wanted.
    fn attempt_of(
        &self,
        run: &mut PathRun,
        inputs: &ScenarioInputs,
        choices: &Choices,
        act: Option<Term>,
        is_last: bool,
    ) -> Attempt {
        let wants_test = act.is_some();
        let ending = self.ending(run);
        if let Some(route) = self.route.filter(|_| wants_test)
            && let Ok(Ending::Returns(results)) = &ending
        {
            let unset = route.unset_fields(self.names, &run.trace, results);
            run.trace.unset_reads.extend(unset);
        }
        let mut fills = if is_last {
            Choices::new()
        } else if let Some(repair) = self.repair(run, choices).or_else(|| self.other_constant(run, inputs, choices)) {
            Choices::from([repair])
        } else {
            let mut paging = paging_choices(&run.trace, &inputs.slots());
            paging.retain(|slot, _| !choices.contains_key(slot));
            let missing = self.missing_fields(&run.trace, &inputs.values(), ending.is_err(), choices);
            let returns_null = matches!(&ending, Ok(Ending::Returns(results)) if results.iter().any(|it| matches!(it.data, Data::Null)));
            let passes_null = run.trace.calls.iter().flat_map(|call| &call.args).any(|it| it.data.is_absent());
            let saved = run
                .trace
                .echoes_without_id()
                .filter(|slot| (returns_null || passes_null) && !choices.contains_key(slot));
            let valid = self.valid_numbers(&run.trace).into_iter().filter(|(slot, _)| !choices.contains_key(slot));
            let saved = saved.map(|slot| (slot, Choice::Present(None)));
            itertools::chain!(missing, paging, valid, saved).collect()
        };
        if let Some(route) = self.route.filter(|_| fills.is_empty() && wants_test && !is_last) {
            let corrections = route.corrections(self.names, &run.trace).into_iter();
            fills.extend(corrections.filter(|(slot, _)| !choices.contains_key(slot)));
        }
        if fills.is_empty() && wants_test && !is_last {
            fills = self.telling_fields(&run.trace, &inputs.values(), choices);
        }
        let is_settled = fills.is_empty();
        let test =
            ending.as_ref().ok().zip(act).filter(|_| is_settled).and_then(|(it, act)| self.test(run, inputs, act, it));
        Attempt {
            is_certain: run.doubt.is_none() && !matches!(run.end, PathEnd::Lost(_)) && !self.has_unknown_error(run),
            changes: if is_settled && !wants_test {
                self.changes(run, inputs, choices, ending.is_err())
            } else {
                Vec::new()
            },
            fills,
            has_result: matches!(&ending, Ok(Ending::Returns(results)) if results.iter().any(|it| !it.data.is_empty() && !matches!(it.data, Data::Optional(None)))),
            succeeds: ending.map(|ending| matches!(ending, Ending::Returns(_)) && !run.trace.rejects_request()),
            rejected_input: run.trace.rejected_input,
            mock_calls: run.trace.calls.len() + usize::from(run.trace.client.interaction.is_some()),
            steps: run.steps + 10 * inputs.slots().len() as u32,
            points: std::mem::take(&mut run.trace.points),
            test,
        }
    }

    /// Whether the function under test has a `panic` of its own, which is part of its contract.
    fn panics_itself(&self) -> bool {
        let code = self.names.resolver.code(self.body.file);
        code.descendants(self.body.id).any(|node| matches!(code[node], lacuna_ir::Node::Throw(_)))
    }

    /// How many of the first calls of mocks the fixture stubs before it creates the object under test.
    pub(super) fn wiring_stubs(&self, trace: &Trace) -> usize {
        if self.names.semantics().typing.erased { trace.wiring_calls } else { 0 }
    }

    /// Whether it is not known if the function has returned an error.
    pub(super) fn has_unknown_error(&self, run: &PathRun) -> bool {
        let last = match &run.end {
            PathEnd::Returns(Value { data: Data::Tuple(several), .. }) => several.last(),
            PathEnd::Returns(value) => Some(value),
            _ => None,
        };
        self.signature.subject.returns_error && last.is_none_or(|it| !it.data.is_absent() && !is_error(it))
    }

    pub(super) fn ending(&self, run: &PathRun) -> Result<Ending, Reason> {
        let unknown = |reason: &str| Err(Obstacle::UnknownPath.because(reason));
        let needs_stub = |call: &StubbedCall| call.is_used || self.mocking.stubs_every_call;
        if run.trace.calls[self.wiring_stubs(&run.trace)..].iter().any(|call| !call.is_by_subject && needs_stub(call)) {
            return Err(Obstacle::NoInputs.because("what builds its inputs calls a mock before that has its stubs"));
        }
        let value = match (&run.end, run.side_effect, &run.doubt) {
            (_, Some(path), _) => {
                return Err(Obstacle::SideEffect.because(format!("it calls `{path}`, which reaches outside the test")));
            }
            (_, _, Some(reason)) | (PathEnd::Lost(reason), ..) if self.recorder.is_none() => return unknown(reason),
            (PathEnd::Lost(_), ..) => &Value::default(),
            (PathEnd::Fails(reason), ..) => return Err(Obstacle::NoInputs.because(reason)),
            // A writer takes the failure of a function without an error result for a panic.
            (PathEnd::Throws(_), ..)
                if self.names.behaviour().error_style == ErrorStyle::ReturnedValue
                    && (self.signature.subject.returns_error || !self.panics_itself()) =>
            {
                return unknown("it panics");
            }
            (PathEnd::Throws(error), ..) => return Ok(Ending::Fails(error.clone())),
            (PathEnd::Returns(value), ..) => value,
        };
        let mut results = if let Data::Tuple(several) = &value.data { several.to_vec() } else { vec![value.clone()] };
        if self.signature.subject.returns_error {
            let error = results.pop().unwrap_or_default();
            if is_error(&error) {
                return Ok(Ending::Fails(error));
            }
            if !error.data.is_absent() && self.recorder.is_none() {
                return unknown("whether it returns an error is not known");
            }
        }
        Ok(Ending::Returns(results))
    }
}
