//! Picks the few paths through a function that together cover all that the search has found, and plans their tests.

use std::collections::VecDeque;
use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::scenario::{Check, EachVariable};
use lacuna_ir::{Obstacle, Reason, Term};
use rustc_hash::FxHashSet;

use super::attempt::{Attempt, Subject};
use super::checks::is_telling;
use super::contrast;
use super::fallbacks::merge_fallbacks;
use super::naming::{Kind, unusual_inputs};
use super::planned_test::PlannedTest;
use super::recording::Completion;
use super::search::{Candidate, search};
use crate::executor::Point;
use crate::inputs::Choices;

/// The greatest number of scenarios for one function, without runs and with them.
const MAX_TESTS: usize = 14;
const MAX_RECORDED_TESTS: usize = 24;
const MAX_STUBS: usize = 20;
/// A second successful test that spells out more values than this hides the one in which it differs from the first.
const MAX_VARIANT_SIZE: usize = 80;
/// How many changed inputs are run for one function.
const MAX_VARIANTS: usize = 16;

/// A path that has a finished test.
pub struct Path {
    pub test: PlannedTest,
    /// The points of the function that no earlier path covers.
    pub new_points: Vec<Point>,
    /// All points of the function that the path covers.
    pub points: Vec<Point>,
    pub succeeds: bool,
    /// Only a run has shown that the inputs take this path.
    pub was_guessed: bool,
}

pub struct Paths {
    /// The main successful path comes first.
    pub found: Vec<Path>,
    /// Why no successful path has a test. `None` if one has, or if the function always fails.
    pub obstacle: Option<Reason>,
}

pub fn of(subject: &Subject) -> Paths {
    if let Some(paths) = subject.hash_code_paths() {
        return paths;
    }
    let (mut candidates, mut obstacle) = search(subject);
    let has_failure = |it: &Candidate| has_failed_call(&it.points);
    // The main path is the successful one that does the most.
    let work = |it: &Candidate| {
        let entered = it.points.iter().filter(|point| matches!(point, Point::Entered(_))).count();
        std::cmp::Reverse((it.succeeds, !has_failure(it), it.mock_calls, it.has_result, it.choices.is_empty(), entered))
    };
    if let Some(main) = candidates.iter().map(work).position_min() {
        candidates[..=main].rotate_right(1);
    }
    merge_fallbacks(subject, &mut candidates);
    let can_fail = candidates.iter().any(|candidate| !candidate.succeeds);
    let is_main_lost = obstacle.is_some() && candidates.iter().all(|it| !it.succeeds || has_failure(it));
    let is_main_unsure = candidates.first().is_some_and(|main| !main.is_certain);
    let mut pending: VecDeque<_> = candidates.into_iter().filter(|it| !(is_main_lost && it.succeeds)).collect();
    let mut found: Vec<Path> = Vec::new();
    let mut covered = FxHashSet::default();
    let mut variants = Vec::new();
    let most = if subject.recorder.is_some() { MAX_RECORDED_TESTS } else { MAX_TESTS };
    while let Some(candidate) = pending.pop_front().filter(|_| found.len() < most) {
        if !candidate.is_variant && candidate.points.iter().all(|point| covered.contains(point)) {
            continue;
        }
        let (base, is_variant) = (candidate.clone(), candidate.is_variant);
        let Completion { attempt, was_guessed, variants: changes } = settle(subject, candidate);
        for change in changes.into_iter().filter(|_| !is_variant) {
            if variants.len() < MAX_VARIANTS && !variants.contains(&change) {
                let choices = base.choices.clone().into_iter().chain([change.clone()]).collect();
                pending.push_back(Candidate { choices, is_variant: true, ..base.clone() });
                variants.push(change);
            }
        }
        match finish(subject, attempt, found.first().filter(|main| main.succeeds), can_fail) {
            Ok(mut path) => {
                path.was_guessed = was_guessed;
                let is_main = path.succeeds && !has_failed_call(&path.points) && found.iter().all(|it| !it.succeeds);
                path.new_points.retain(|&point| covered.insert(point) || is_main);
                found.extend((!path.new_points.is_empty()).then_some(path));
                found.rotate_right(usize::from(is_main));
            }
            Err(_) if is_variant => {}
            Err((reason, true)) => obstacle = Some(reason),
            Err((reason, false)) if is_main_unsure && found.is_empty() && base.choices.is_empty() => {
                obstacle = Some(reason)
            }
            Err((reason, false)) => drop(obstacle.get_or_insert(reason)),
        }
    }
    // A fallback after a failed call would look like the function's normal result, and close its gap. So would the
    // rejection of an input that was only made up.
    if is_main_unsure && found.iter().all(|path| !path.succeeds || has_failed_call(&path.points)) {
        found.retain(|path| !path.succeeds && !path.was_guessed);
    }
    // With runs, the user asks for coverage, so even a long test is wanted.
    let is_readable = |path: &Path| {
        !path.succeeds
            || std::ptr::eq(path, &found[0])
            || subject.recorder.is_some()
            || path.test.size() <= MAX_VARIANT_SIZE
    };
    let is_shown = found.iter().map(|path| shows_its_branch(path, &found) && is_readable(path));
    let mut is_shown = is_shown.collect_vec().into_iter();
    found.retain(|_| is_shown.next() == Some(true));
    let succeeds = found.iter().any(|path| path.succeeds);
    Paths { found, obstacle: obstacle.filter(|_| !succeeds) }
}

fn has_failed_call(points: &[Point]) -> bool {
    points.iter().any(|point| matches!(point, Point::Failed(_)))
}

/// Whether a path's test can tell that the code took its branch. It cannot if the nearest path that takes the other
/// branch has the same checks. Surviving an absent value is worth a test even so.
fn shows_its_branch(path: &Path, all: &[Path]) -> bool {
    let distance = |other: &&Path| {
        let shared = other.points.iter().filter(|point| path.points.contains(point)).count();
        other.points.len() + path.points.len() - 2 * shared
    };
    let is_shown = |point: &Point| match *point {
        Point::Decision(node, outcome) => {
            let opposite = all.iter().filter(|other| other.points.contains(&Point::Decision(node, !outcome)));
            let nearest = opposite.filter(|other| !std::ptr::eq(*other, path)).min_set_by_key(distance);
            let differs = |other: &&Path| {
                let calls = |path: &Path| path.test.stubs.iter().map(|stub| stub.0.clone()).collect_vec();
                other.test.checks != path.test.checks || calls(other) != calls(path)
            };
            nearest.is_empty() || nearest.iter().any(differs)
        }
        Point::Entered(_) => !path.new_points.iter().any(|point| matches!(point, Point::Decision(..))),
        // One failure that the code swallows stands for the others that end alike.
        Point::Failed(_) => {
            let has_failure = |other: &&Path| has_failed_call(&other.points);
            let mut earlier = all.iter().take_while(|other| !std::ptr::eq(*other, path)).filter(has_failure);
            earlier.all(|other| !other.succeeds || outline(&other.test) != outline(&path.test))
        }
        Point::Limit(_) | Point::Responded(..) => true,
    };
    // An empty string or list is no danger to the code, so its test has to check something else than the main one.
    let unusual = unusual_inputs(path, &all[0]);
    let survives_unusual_input = unusual.iter().any(|&kind| kind != Kind::Empty)
        || !unusual.is_empty() && outline(&path.test) != outline(&all[0].test);
    std::ptr::eq(path, &all[0])
        || !path.succeeds
        || (survives_unusual_input && !path.new_points.iter().all(|it| matches!(it, Point::Failed(_))))
        || path.new_points.iter().any(is_shown)
}

/// A test's checks without their variables, whose numbers differ from test to test.
fn outline(test: &PlannedTest) -> Vec<Check> {
    let mut checks = test.checks.clone();
    checks.iter_mut().for_each(|check| check.visit(&mut EachVariable(|position: &mut usize| *position = 0)));
    checks
}

/// Plans the test of a candidate with the fewest unusual inputs, and completes it from its run if there is a recorder.
fn settle(subject: &Subject, candidate: Candidate) -> Completion {
    let is_alike = |attempt: &Attempt| {
        attempt.succeeds == Ok(candidate.succeeds) && subject.own_points(&attempt.points) == candidate.points
    };
    // A reader assumes that every unusual input matters, so drop each choice that the path does not depend on.
    let mut choices = candidate.choices.clone();
    for slot in candidate.choices.keys().filter(|_| !candidate.is_variant) {
        let mut fewer = choices.clone();
        fewer.remove(slot);
        if !fewer.is_empty() && is_alike(&subject.attempt(&fewer, candidate.fills.clone(), false)) {
            choices = fewer;
        }
    }
    // The search has used up the best-reading values on inputs that this test lacks. Start afresh, unless a choice has
    // copied one of those values.
    let mut planner = Subject { samples: Rc::default(), ..subject.clone() };
    let mut attempt = planner.attempt(&choices, Choices::new(), true);
    if !is_alike(&attempt) && !candidate.is_variant {
        planner = subject.clone();
        attempt = planner.attempt(&choices, Choices::new(), true);
    }
    // An id that was only added for the reader changes the path of code that compares whole objects.
    if attempt.succeeds == Ok(!candidate.succeeds) && !candidate.is_variant {
        attempt = planner.attempt_exactly(&choices, candidate.fills.clone(), true);
    }
    // A body was filled in for a request that cannot be sent. The direct call needs only the fields that the code reads.
    if subject.route.is_some() && attempt.test.as_ref().is_some_and(|test| !matches!(test.act, Term::Request(_))) {
        let caller = Subject { samples: Rc::default(), route: None, ..subject.clone() };
        let direct = caller.attempt(&choices, Choices::new(), true);
        if direct.succeeds == attempt.succeeds && direct.points == attempt.points {
            (planner, attempt) = (caller, direct);
        }
    }
    match subject.recorder.filter(|_| attempt.succeeds.is_ok()) {
        Some(recorder) => {
            planner.completed(recorder, &attempt.fills.clone().into_iter().chain(choices).collect(), attempt)
        }
        None => Completion { attempt, was_guessed: false, variants: Vec::new() },
    }
}

/// Turns a settled attempt into a path. The error says why it has no test, and whether the call succeeds nonetheless.
fn finish(subject: &Subject, attempt: Attempt, main: Option<&Path>, can_fail: bool) -> Result<Path, (Reason, bool)> {
    let new_points = subject.own_points(&attempt.points);
    let succeeds = attempt.succeeds.map_err(|reason| (reason, false))?;
    let mut test = attempt
        .test
        .ok_or((Obstacle::Unwritable.because("a test cannot name one of its mocks, or spell its request"), succeeds))?;
    if test.stubs.len() > MAX_STUBS {
        let reason = format!("its test would need {} stubs, which is too many to read", test.stubs.len());
        return Err((Obstacle::Unwritable.because(reason), succeeds));
    }
    main.inspect(|main| contrast::check_differences(subject.names, &main.test, &mut test));
    let has_result = !subject.signature.results.is_empty();
    // A getter has no effects to check, and reading it without using the value is an error to linters.
    let has_outcome = matches!(test.checks.first(), Some(Check::Returns(_) | Check::Fails(_)));
    if !test.checks.iter().any(is_telling) || (matches!(test.act, Term::Property { .. }) && !has_outcome) {
        // Where a function does nothing but reject some inputs, not failing is its result.
        if !succeeds || has_result || !can_fail {
            let reason = match has_result || !succeeds {
                true => Obstacle::UnknownResult.because("its result cannot be known without running the code"),
                false => {
                    Obstacle::NothingToCheck.because("it returns nothing, and changes nothing that a test can see")
                }
            };
            return Err((reason, succeeds));
        }
        test.checks.insert(0, Check::Returns(Vec::new()));
    }
    Ok(Path { test, points: new_points.clone(), new_points, succeeds, was_guessed: false })
}
