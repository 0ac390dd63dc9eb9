//! Completes a scenario with what a real run has shown. The planner runs nothing itself: it lists the probes that it
//! needs, and plans again once their recordings are there.
//!
//! ```text
//! executed    returns new Post(id: unknown, slug: unknown), and `Slugs.of(title)` may fail
//! recorded    gives Post(id: differs between runs, slug: "a-short-text")
//! planned     assertEquals("a-short-text", result.slug())
//! ```
//!
//! Where a condition is unknown, each of its outcomes is executed, and the one that agrees with its run is taken.

mod observed;
mod variants;

use std::cell::RefCell;
use std::collections::HashMap;

use itertools::Itertools;
use lacuna_ir::scenario::{Check, Scenario};
use lacuna_ir::{Named, Observation, ObservedValue, Obstacle, ProbeResult, Reason, Term};
use lacuna_language::probing::SideEffect;
use lacuna_semantic::resolve::simple_name;

use self::observed::{Reconciler, has_unknown_part};
use super::assembly;
use super::attempt::{Attempt, Subject, other_guesses};
use super::checks::{Ending, is_telling};
use super::planned_test::PlannedTest;
use crate::executor::{BranchInput, Data, PathEnd, PathRun, Point, Unknowns, Value};
use crate::inputs::{Choice, Choices, ScenarioInputs, Slot};
use crate::side_effects;

/// How many outcomes of unknown conditions are compared with their runs.
const MAX_GUESSED_PATHS: usize = 6;
const MAX_WATCHED: usize = 24;

/// What the runs so far have shown, by [`recording_key`].
#[derive(Default)]
pub struct Recordings {
    /// The error says why a run has shown nothing.
    pub by_key: HashMap<String, Result<Recording, String>>,
    /// No further probe will be run.
    pub is_final: bool,
}

#[derive(Clone)]
pub enum Recording {
    Observed(Observation),
    /// A finished test has passed. A handler's response cannot be watched, so its whole test stands in for a probe.
    Passed,
}

/// The same text for any two scenarios that would be the same test.
pub fn recording_key(function: &Named, scenario: &Scenario) -> String {
    format!("{function:?} {scenario:?}")
}

/// Looks recordings up, and collects the probes that have none yet.
pub struct Recorder<'r> {
    recordings: &'r Recordings,
    pub missing: RefCell<Vec<PlannedTest>>,
}

/// An attempt after its run, and the inputs that may lead elsewhere.
pub struct Completion {
    pub attempt: Attempt,
    /// The run, and not the code alone, has decided which way the call goes.
    pub was_guessed: bool,
    pub variants: Vec<(Slot, Choice)>,
}

/// An executed path that fits its run.
struct Agreement {
    test: PlannedTest,
    points: Vec<Point>,
    succeeds: bool,
    /// The number of values that the executor had got wrong.
    mismatches: usize,
}

/// Why an executed path has no test.
enum Setback {
    NotRunYet,
    /// The run has crashed, or has taken another path.
    Differs(String),
    Unrecordable(Reason),
}

impl<'r> Recorder<'r> {
    pub fn new(recordings: &'r Recordings) -> Self {
        Recorder { recordings, missing: RefCell::default() }
    }

    fn look_up(&self, subject: &Subject, probe: &PlannedTest) -> Result<&'r Recording, Setback> {
        let scenario = assembly::scenario(subject.names, probe.clone(), subject.catalog.set_up.borrow().as_deref());
        match self.recordings.by_key.get(&recording_key(&subject.signature.subject.name, &scenario)) {
            Some(recording) => recording.as_ref().map_err(|reason| Setback::Differs(reason.clone())),
            None => {
                self.missing.borrow_mut().extend((!self.recordings.is_final).then(|| probe.clone()));
                Err(Setback::NotRunYet)
            }
        }
    }
}

impl Subject<'_> {
    /// Improves on `planned`, the attempt with these settled choices, if a run can tell more than the code.
    pub(super) fn completed(&self, recorder: &Recorder, choices: &Choices, planned: Attempt) -> Completion {
        let mut completion = Completion { attempt: planned, was_guessed: false, variants: Vec::new() };
        let (mut agreements, mut setbacks, mut pending) = (Vec::new(), Vec::new(), vec![Vec::new()]);
        let mut is_predicate = false;
        for _ in 0..MAX_GUESSED_PATHS {
            let Some(given) = pending.pop() else { break };
            let is_certain = completion.attempt.is_certain;
            let outcome = self.with_run(choices, given.clone(), |run, inputs, act| {
                pending.extend(other_guesses(&run.guesses, given.len()));
                completion.was_guessed |= !run.guesses.is_empty();
                completion.variants.extend(self.variants(&run.trace));
                is_predicate |= self.returns_unknown_truth(run);
                let is_worth_a_run = !is_certain || completion.was_guessed || has_unknown_values(run);
                is_worth_a_run.then(|| self.agreement(recorder, run, inputs, act))
            });
            match outcome {
                Ok(Some(Ok(agreement))) => agreements.push(agreement),
                Ok(Some(Err(setback))) => setbacks.push(setback),
                Ok(None) | Err(_) => {}
            }
        }
        let is_waiting = setbacks.iter().any(|setback| matches!(setback, Setback::NotRunYet));
        let is_refused = setbacks.iter().any(|setback| matches!(setback, Setback::Unrecordable(_)));
        let has_crashed = agreements.is_empty() && !is_waiting && !setbacks.is_empty();
        if is_refused && agreements.is_empty() || !(completion.was_guessed || is_predicate || has_crashed) {
            completion.variants.clear();
        }
        let attempt = &mut completion.attempt;
        let has_telling_check = attempt.test.iter().flat_map(|test| &test.checks).any(is_telling);
        let mut best = agreements.into_iter().min_set_by_key(|agreement| agreement.mismatches).into_iter();
        if let Some(Agreement { test, mut points, succeeds, .. }) = best.next() {
            // A run cannot tell these paths apart, so only what they share is known to be covered.
            best.for_each(|other| points.retain(|point| other.points.contains(point)));
            (attempt.test, attempt.points, attempt.succeeds) = (Some(test), points, Ok(succeeds));
        } else if !attempt.is_certain || is_refused && !has_telling_check {
            attempt.succeeds = Err(reason_for(setbacks));
        }
        completion
    }

    /// Has a finished test run, whose outcome the executor cannot foresee. The error says why it is not known to pass.
    pub(super) fn require_passing_run(&self, test: &PlannedTest) -> Result<(), Reason> {
        let recording = self.recorder.ok_or(Setback::NotRunYet).and_then(|recorder| recorder.look_up(self, test));
        recording.map(drop).map_err(|setback| reason_for(vec![setback]))
    }

    /// Compares one executed path with its run, and plans its test from both.
    fn agreement(
        &self,
        recorder: &Recorder,
        run: &mut PathRun,
        inputs: &ScenarioInputs,
        act: Term,
    ) -> Result<Agreement, Setback> {
        let ending = self.ending(run).map_err(|reason| Setback::Differs(reason.message))?;
        if let Some(reason) = self.obstacle_to_recording(run) {
            return Err(Setback::Unrecordable(reason));
        }
        // The names of the tests should mention the inputs that the unknown parts depend on.
        let deciding = run.trace.unknowns.inputs.iter().filter(|_| !run.guesses.is_empty() || self.is_predicate());
        let deciding =
            deciding.map(|&slot| BranchInput { slot, tries: Vec::new(), is_derived: true, at: None, in_subject: true });
        run.branch_inputs.extend(deciding.collect_vec());
        let unwritable = || Setback::Unrecordable(Obstacle::Unwritable.because("a test cannot name one of its mocks"));
        let mut points = run.trace.points.clone();
        let (ending, mismatches, has_recorded_values) = if self.is_only_reached_by_request(run) {
            recorder.look_up(self, &self.test(run, inputs, act.clone(), &ending).ok_or_else(unwritable)?)?;
            (ending, 0, false)
        } else {
            let direct = Subject { route: None, ..self.clone() };
            let mut probe =
                direct.test(run, inputs, act.clone(), &Ending::Returns(Vec::new())).ok_or_else(unwritable)?;
            let is_object = |position: &usize| run.trace.object(probe.givens[*position].slot).is_some();
            let watched = (0..probe.givens.len()).filter(is_object).take(MAX_WATCHED).collect_vec();
            let slots = watched.iter().map(|&position| probe.givens[position].slot).collect_vec();
            (probe.checks, probe.is_pinned) = (vec![Check::Probe(watched)], false);
            let Recording::Observed(observation) = recorder.look_up(self, &probe)? else {
                return Err(Setback::NotRunYet);
            };
            let observation = without_unstable_values(observation, &run.trace.unknowns);
            let is_open_question = self.returns_unknown_truth(run);
            let has_unknown_error = self.has_unknown_error(run);
            let mut reconciler = Reconciler::new(self.names, run, &slots);
            reconciler.variables(&observation.watched).map_err(Setback::Differs)?;
            let ending = self.observed_ending(&mut reconciler, ending, &observation.outcome, has_unknown_error)?;
            if is_open_question && let Ending::Returns(results) = &ending {
                points.extend(results[0].data.is_truthy().map(|holds| Point::Decision(self.body, holds)));
            }
            let is_unexplained = has_unknown_error && matches!(ending, Ending::Returns(_));
            (ending, reconciler.mismatches + usize::from(is_unexplained), reconciler.has_changed)
        };
        match &ending {
            Ending::Returns(results) if let [result] = &results[..] => run.end = PathEnd::Returns(result.clone()),
            _ => {}
        }
        let mut test = self.test(run, inputs, act, &ending).ok_or_else(unwritable)?;
        if !test.checks.iter().any(is_telling) && !self.signature.results.is_empty() {
            let reason = match &run.trace.unknowns {
                Unknowns { uses_random_numbers: true, .. } => "its result comes from random numbers",
                Unknowns { reads_clock: true, .. } => "its result comes from the clock",
                _ => {
                    "its result differs between runs, comes from the environment or an ignored file, or has no literal form"
                }
            };
            return Err(Setback::Unrecordable(Obstacle::UnknownResult.because(reason)));
        }
        test.is_pinned |= has_recorded_values && !matches!(ending, Ending::Fails(_));
        let succeeds = matches!(ending, Ending::Returns(_)) && !run.trace.rejects_request();
        Ok(Agreement { test, points, succeeds, mismatches })
    }

    fn obstacle_to_recording(&self, run: &PathRun) -> Option<Reason> {
        let resolver = self.names.resolver;
        let function = self.signature.function;
        let Unknowns { uses_clock, uses_random_numbers, instability, .. } = &run.trace.unknowns;
        // The executor has not seen all that the run would do.
        let is_incomplete = run.doubt.is_some() || matches!(run.end, PathEnd::Lost(_));
        let effects = [SideEffect::Destructive, SideEffect::Network].into_iter().filter(|_| is_incomplete);
        if let Some(call) = effects.filter_map(|effect| side_effects::of_functions(resolver, [function], effect)).next()
        {
            let reason = format!("a test with made-up inputs might reach `{call}`; write it with that call mocked");
            return Some(Obstacle::SideEffect.because(reason));
        }
        let unseen =
            matches!(run.end, PathEnd::Lost(_)).then(|| crate::recorded::instability(resolver, function, None));
        let reason = match instability.clone().or(unseen.flatten()) {
            None if (*uses_clock || *uses_random_numbers) && !run.guesses.is_empty() => {
                "which path it takes may depend on the time or on a random number".into()
            }
            reason => reason?,
        };
        Some(Obstacle::UnknownResult.because(reason))
    }

    fn is_only_reached_by_request(&self, run: &PathRun) -> bool {
        self.signature.route.is_some()
            || self.route.is_some_and(|route| route.inner_handler().is_some())
            || run.trace.inputs.values().any(|input| input.data.exchange_part().is_some())
    }

    pub(super) fn is_predicate(&self) -> bool {
        matches!(&self.signature.results[..], [only] if only.kind() == Some(lacuna_ir::PrimitiveKind::Bool))
    }

    fn returns_unknown_truth(&self, run: &PathRun) -> bool {
        self.is_predicate() && matches!(&run.end, PathEnd::Returns(result) if has_unknown_part(result, 0))
    }

    /// How the call has really ended. A failure counts only if the code itself may raise it: anything else is a crash
    /// on inputs that were made up.
    fn observed_ending(
        &self,
        reconciler: &mut Reconciler,
        executed: Ending,
        outcome: &ProbeResult,
        has_unknown_error: bool,
    ) -> Result<Ending, Setback> {
        let first_line = |message: &str| message.lines().next().unwrap_or_default().to_owned();
        match (outcome, executed) {
            (ProbeResult::Gives(seen), Ending::Returns(results)) => {
                let results = results.into_iter().chain(std::iter::repeat(Value::default()));
                let all = itertools::izip!(results, seen, &self.signature.results);
                Ok(Ending::Returns(all.map(|(result, seen, ty)| reconciler.value(&result, seen, ty)).collect()))
            }
            (ProbeResult::Gives(_), Ending::Fails(_)) => Err(Setback::Differs("the call did not fail".into())),
            (ProbeResult::Fails(message), Ending::Fails(error)) => Ok(Ending::Fails(with_message(error, &message.0))),
            (ProbeResult::Fails(message), _) if has_unknown_error => {
                let error = Data::error(self.names.behaviour().collaborators.general_error.into(), None).computed();
                Ok(Ending::Fails(with_message(error, &message.0)))
            }
            (ProbeResult::Throws { class, message }, Ending::Fails(error))
                if self.is_of_class(&error, class.as_str()) =>
            {
                Ok(Ending::Fails(with_message(error, &message.0)))
            }
            (ProbeResult::Fails(message), _) => {
                Err(Setback::Differs(format!("the call fails with these inputs: {}", first_line(message.as_str()))))
            }
            (ProbeResult::Throws { class, message }, _) => Err(Setback::Differs(format!(
                "the call fails with these inputs: {}: {}",
                class.as_str(),
                first_line(message.as_str())
            ))),
        }
    }

    fn is_of_class(&self, error: &Value, class: &str) -> bool {
        let own = match &error.data {
            Data::Error { path, .. } => Some(simple_name(*path)),
            data => data.object().and_then(|object| object.ty).map(|ty| self.names.resolver[ty].name.as_str()),
        };
        class == "panic" || own == class.rsplit(['.', '$']).next()
    }
}

/// Gives a library's error the message that a run has shown, if nothing else tells that error from others.
fn with_message(error: Value, message: &Option<String>) -> Value {
    match (&error.data, message) {
        (Data::Error { path, sentinel: None, details }, Some(message))
            if details.message.is_none()
                && details.cause.is_none()
                && details.status.is_none()
                && message != "null" =>
        {
            Data::error(*path, Some(message.as_str().into())).computed()
        }
        _ => error,
    }
}

/// Whether the result, a mock's argument or a changed field is unknown in part.
fn has_unknown_values(run: &PathRun) -> bool {
    let trace = &run.trace;
    let result = if let PathEnd::Returns(result) = &run.end { Some(result) } else { None };
    let args = trace.calls.iter().filter(|call| call.is_by_subject).flat_map(|call| &call.args);
    let is_changed_to_unknown = |&(slot, _): &(Slot, _)| {
        trace.object(slot).is_some_and(|object| {
            let mut fields = object.entries().into_iter();
            object.is_open.get() || fields.any(|(name, now)| trace.has_changed(slot, name) && has_unknown_part(&now, 0))
        })
    };
    result.into_iter().chain(args).any(|value| has_unknown_part(value, 0))
        || trace.before.iter().any(is_changed_to_unknown)
}

/// Hides what two runs on one day may agree on by chance: a date, an age, the throw of a die.
fn without_unstable_values(observation: &Observation, unknowns: &Unknowns) -> Observation {
    let mut observation = observation.clone();
    observation.hide(&|value| match value {
        ObservedValue::Text(text) => {
            unknowns.uses_random_numbers
                || unknowns.uses_clock && text.as_str().contains(|it: char| it.is_ascii_digit())
        }
        ObservedValue::Bool(_)
        | ObservedValue::Int(_)
        | ObservedValue::Big(_)
        | ObservedValue::Float(_)
        | ObservedValue::Decimal(_)
        | ObservedValue::Char(_)
        | ObservedValue::Constant(_) => unknowns.uses_random_numbers || unknowns.uses_clock,
        ObservedValue::Printed(_) => unknowns.uses_random_numbers || unknowns.reads_clock,
        _ => false,
    });
    observation
}

fn reason_for(setbacks: Vec<Setback>) -> Reason {
    let rank = |setback: &Setback| match setback {
        Setback::Unrecordable(_) => 0,
        Setback::Differs(_) => 1,
        Setback::NotRunYet => 2,
    };
    match setbacks.into_iter().min_by_key(rank) {
        Some(Setback::Unrecordable(reason)) => reason,
        Some(Setback::Differs(reason)) => Obstacle::NoInputs.because(reason),
        _ => Obstacle::UnknownResult.because("no run has shown its result"),
    }
}
