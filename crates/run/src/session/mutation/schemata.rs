//! Tries many mutants with one build and one start of the test runner: see [`lacuna_language::schemata`]. Whatever that
//! cannot tell is left to a build with the mutant alone.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::Snapshot;
use lacuna_ir::text::Span;
use lacuna_ir::{MutantEdit, TestId, TestResult};
use lacuna_language::schemata::{Effect, Schedule, ScheduledMutant, Schemata};
use lacuna_language::toolchain::Run;

use super::instrument::{Body, body_around, instrument};
use crate::runner::Overlay;
use crate::session::blame::blamed_lines;
use crate::session::{RunSession, with_files};

/// How often the build is repeated without the mutants that did not compile. Go names no errors for the packages that
/// use a broken one.
const MAX_BUILDS: usize = 16;

/// A mutant, and the tests to run against it.
pub struct Trial<'a> {
    pub mutant: &'a MutantEdit,
    pub tests: Vec<&'a TestId>,
}

#[derive(Clone)]
pub enum TrialOutcome {
    /// The effect on each of the trial's tests. A test that was not run after a kill or a time-out has `None`.
    Ran(Vec<Option<Effect>>),
    DoesNotCompile,
    NeedsOwnBuild,
}

/// The tests that a run of mutants uses: the test files to lay over the copy, and a snapshot that includes them.
pub struct Tests<'a> {
    pub files: &'a Overlay,
    pub snapshot: &'a Snapshot,
    pub stops_at_first_kill: bool,
}

/// A trial that is in the build, by its position. Its number is one more.
type Switched = (usize, Body);

/// A driver's file, with the schedule that it runs.
struct Driver<'a> {
    path: PathBuf,
    schedule: Schedule<'a>,
}

/// Returns one outcome for each trial.
pub fn run(session: &mut RunSession, tests: &Tests, trials: &[Trial]) -> Result<Vec<TrialOutcome>> {
    let snapshot = tests.snapshot;
    let mut outcomes = vec![TrialOutcome::NeedsOwnBuild; trials.len()];
    let probing = trials.first().and_then(|trial| snapshot.language(&trial.mutant.path)?.probing());
    let Some(schemata) = probing.and_then(|probing| probing.schemata) else { return Ok(outcomes) };
    let body = |(position, trial): (usize, &Trial)| {
        Some((position, body_around(snapshot.file(&trial.mutant.path)?, trial.mutant, schemata)?))
    };
    let mut switched = trials.iter().enumerate().filter(|it| !it.1.tests.is_empty()).filter_map(body).collect_vec();
    let profiles = trials.iter().flat_map(|trial| &trial.tests).map(|test| &test.path).unique();
    let profiles: HashMap<_, _> = profiles.filter_map(|path| Some((path, snapshot.profile(path)?))).collect();
    for _ in 0..MAX_BUILDS {
        let functions = function_numbers(trials, &switched);
        let (mut files, copies) = production_files(snapshot, schemata, trials, &switched, &functions);
        let mut drivers: BTreeMap<PathBuf, Schedule> = BTreeMap::new();
        for (&(position, _), &function) in switched.iter().zip(&functions) {
            for &test in &trials[position].tests {
                let Some((profile, file)) = profiles.get(&test.path).zip(snapshot.file(&test.path)) else { continue };
                let schedule = drivers.entry((schemata.driver_path)(&test.path, profile)).or_insert_with(|| Schedule {
                    profile,
                    tests: Vec::new(),
                    mutants: Vec::new(),
                    stops_at_first_kill: tests.stops_at_first_kill,
                });
                add_to_schedule(schedule, position + 1, function, (test, file));
            }
        }
        let drivers = drivers.into_iter().filter_map(|(path, schedule)| {
            files.insert(path.clone(), (schemata.driver)(&schedule)?.into());
            Some(Driver { path, schedule })
        });
        let drivers = drivers.collect_vec();
        if drivers.is_empty() {
            break;
        }
        let entry_points = entry_points(snapshot, &drivers, &files)?;
        session.lay(&tests.files.clone().into_iter().chain(files.clone()).collect())?;
        let usual_limit = std::mem::replace(&mut session.scratch_build.time_limit, session.build.time_limit);
        let purpose = format!("Trying {} faults in one run", switched.len());
        let unset = schemata.variables.iter().filter(|(name, _)| std::env::var_os(name).is_none());
        let run = session.with_variables(unset.map(|(name, value)| format!("{name}={value}")).collect(), |session| {
            session.scratch_build.test(&purpose, Run { tests: Some(&entry_points), ..Run::default() })
        });
        session.scratch_build.time_limit = usual_limit;
        let run = run?;

        let toolchain = &session.build.toolchain;
        let mut effects = HashMap::new();
        for Driver { path, schedule } in &drivers {
            let is_own = |result: &&TestResult| {
                entry_points.iter().any(|it| it.path == *path && toolchain.is_beside(result, it))
            };
            let results = run.tests.iter().filter(is_own).collect_vec();
            let readings = (schemata.read)(schedule, &results, &|result, test| toolchain.is_of(result, test));
            let known =
                readings.into_iter().filter_map(|it| Some(((it.mutant, schedule.tests.get(it.test)?.0), it.effect)));
            effects.extend(known);
        }
        let complaints = run.breakdown().map(|_| run.complaints()).unwrap_or_default();
        let (mut has_culprit, mut unswitchable) = (false, Vec::new());
        for (path, copies) in &copies {
            let lines = blamed_lines(&complaints, &session.build.folder, path, &files[path]);
            let is_blamed = |copy: &Span| lines.iter().any(|(line, _)| (copy.start..copy.end).contains(&line.start));
            let blamed = copies.iter().filter(|(_, copy)| is_blamed(copy)).collect_vec();
            blamed.iter().for_each(|(number, _)| outcomes[number - 1] = TrialOutcome::DoesNotCompile);
            // An error outside the copies comes from the switches themselves.
            unswitchable.extend((blamed.is_empty() && !lines.is_empty()).then_some(path));
            has_culprit |= !lines.is_empty();
        }
        for &(position, _) in &switched {
            let own =
                trials[position].tests.iter().map(|&test| effects.get(&(position + 1, test)).copied()).collect_vec();
            let was_cut_short = own.iter().flatten().any(|effect| matches!(effect, Effect::Killed | Effect::TimedOut));
            let is_whole =
                own.iter().all(Option::is_some) || was_cut_short && (tests.stops_at_first_kill || !has_culprit);
            if is_whole {
                outcomes[position] = TrialOutcome::Ran(own);
            }
        }
        switched.retain(|&(position, _)| {
            matches!(outcomes[position], TrialOutcome::NeedsOwnBuild)
                && !unswitchable.contains(&&trials[position].mutant.path)
        });
        if !has_culprit || switched.is_empty() {
            break;
        }
    }
    Ok(outcomes)
}

/// For each switched mutant, a number that it shares with the other mutants of its function.
fn function_numbers(trials: &[Trial], switched: &[Switched]) -> Vec<usize> {
    let mut numbers = HashMap::new();
    switched.iter().map(|&(at, body)| *numbers.entry((&trials[at].mutant.path, body)).or_insert(at + 1)).collect()
}

/// The production files with the mutants in them, and for each file the places of its mutants' copies.
fn production_files(
    snapshot: &Snapshot,
    schemata: &Schemata,
    trials: &[Trial],
    switched: &[Switched],
    functions: &[usize],
) -> (Overlay, BTreeMap<PathBuf, Vec<(usize, Span)>>) {
    let (mut files, mut copies) = (Overlay::new(), BTreeMap::new());
    let mutants =
        switched.iter().zip(functions).map(|(&(at, body), &function)| (at + 1, trials[at].mutant, body, function));
    for (path, mutants) in mutants.into_group_map_by(|mutant| &mutant.1.path) {
        let Some(file) = snapshot.file(path) else { continue };
        let instrumented = instrument(file, &mutants, schemata);
        files.extend((schemata.switches)(file).map(|(path, text)| (path, text.into())));
        files.insert(path.clone(), instrumented.text.into());
        copies.insert(path.clone(), instrumented.copies);
    }
    (files, copies)
}

fn add_to_schedule<'a>(
    schedule: &mut Schedule<'a>,
    number: usize,
    function: usize,
    test: (&'a TestId, &'a lacuna_ir::SourceFile),
) {
    let position = schedule.tests.iter().position(|known| known.0 == test.0).unwrap_or_else(|| {
        schedule.tests.push(test);
        schedule.tests.len() - 1
    });
    match schedule.mutants.last_mut().filter(|last| last.number == number) {
        Some(mutant) => mutant.tests.push(position),
        None => schedule.mutants.push(ScheduledMutant { number, function, tests: vec![position] }),
    }
}

/// A test of each driver, by which the runner is told to run its file.
fn entry_points(snapshot: &Snapshot, drivers: &[Driver], files: &Overlay) -> Result<Vec<TestId>> {
    let is_new = |driver: &&Driver| snapshot.file(&driver.path).is_none();
    let new_files = drivers.iter().filter(is_new).map(|it| (it.path.clone(), files[&it.path].clone())).collect();
    let with_drivers = with_files(snapshot, &new_files);
    drivers.iter().map(|driver| Ok(with_drivers.tests_in(&driver.path)?.into_iter().next())).flatten_ok().collect()
}
