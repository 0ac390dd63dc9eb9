//! Finishes the drafts that test files have already: records the value for each placeholder, and keeps it if the test
//! then gets past that assertion.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;
use lacuna_engine::{Draft, Snapshot};
use lacuna_ir::text::insert_all;
use lacuna_ir::{DRAFT_MARKER, ProbeResult, TestId, TestResult, Verdict};
use lacuna_language::toolchain::Run;

use super::environment::decoy_variables;
use super::probes::{VARIES, whole_outcome};
use crate::runner::{self, Control, Overlay};
use crate::session::RunSession;
use crate::session::suite::headline;
use crate::verify::trial::with_probes;

/// How many placeholders of one test are filled.
const MAX_ROUNDS: usize = 4;

#[derive(Default)]
pub struct FinishedDrafts {
    /// The test files with their new values.
    pub files: Overlay,
    /// The tests that have got a value.
    pub finished: Vec<TestId>,
    /// The tests that are still drafts, each with the reason.
    pub unfinished: Vec<(TestId, String)>,
}

impl FinishedDrafts {
    pub fn append(&mut self, mut other: FinishedDrafts) {
        self.files.append(&mut other.files);
        self.finished.append(&mut other.finished);
        self.unfinished.append(&mut other.unfinished);
    }
}

/// Finishes some drafts of one file.
pub fn finish_drafts(snapshot: &Snapshot, tests: &[TestId], control: &Control) -> Result<FinishedDrafts> {
    control.confinement.mechanism()?;
    let build = runner::builds(snapshot, tests.first().map(|test| test.path.clone()))
        .pop()
        .context("there is no draft here")?;
    let build = build.map_err(|unrunnable| anyhow!("it cannot be run: {}", unrunnable.reason))?;
    let mut session = RunSession::open(snapshot, &build, control)?;
    session.check_types_first()?;
    finish(&mut session, tests)
}

/// Finishes the drafts among `tests`, and keeps their files in the session.
pub fn finish(session: &mut RunSession, tests: &[TestId]) -> Result<FinishedDrafts> {
    let mut result = FinishedDrafts::default();
    let paths: Vec<PathBuf> = tests.iter().map(|test| test.path.clone()).unique().collect();
    let is_among =
        |test: &TestId, others: &[TestId]| others.iter().any(|it| (&it.path, &it.name) == (&test.path, &test.name));
    for _ in 0..MAX_ROUNDS {
        let given_up = result.unfinished.iter().map(|(test, _)| test.clone()).collect_vec();
        let mut drafts: Vec<Draft> = paths.iter().map(|path| session.now.drafts_in(path)).flatten_ok().try_collect()?;
        drafts.retain(|draft| is_among(&draft.test, tests) && !is_among(&draft.test, &given_up));
        if drafts.is_empty() {
            break;
        }
        session.scratch_build.runs_left += 3;
        let mut outcomes = record(session, &drafts)?;
        // Without a value that fails or does not compile, the others are tried again.
        let files = loop {
            let files = fill(session, &drafts, &mut outcomes)?;
            if !reject_failing(session, &files, &drafts, &mut outcomes)? {
                break files;
            }
        };
        session.keep(&files);
        result.files.extend(files);
        for (draft, outcome) in drafts.into_iter().zip(outcomes) {
            match outcome {
                Ok(_) if is_among(&draft.test, &result.finished) => {}
                Ok(_) => result.finished.push(draft.test),
                Err(reason) => result.unfinished.push((draft.test, reason)),
            }
        }
    }
    Ok(result)
}

/// For each draft, the outcome on which two runs agree.
fn record(session: &mut RunSession, drafts: &[Draft]) -> Result<Vec<Result<ProbeResult, String>>> {
    let mut files = Overlay::new();
    for (path, probes) in drafts.iter().filter_map(|it| Some((&it.test.path, it.probe.clone().ok()?))).into_group_map()
    {
        files.extend(session.now.file(path).map(|file| (path.clone(), insert_all(&file.text, &probes).into())));
    }
    let files = with_probes(&session.now, &files);
    let probed = drafts.iter().filter(|draft| draft.probe.is_ok()).collect_vec();
    let see = |session: &mut RunSession, purpose: &str| -> Result<Vec<_>> {
        let results = run(session, &files, &probed, &format!("{purpose} {} drafts", probed.len()))?;
        Ok(results.into_iter().map(|results| whole_outcome(session, &results?, 0)).collect())
    };
    let first = see(session, "Recording")?;
    let second = session.with_variables(decoy_variables(session), |session| see(session, "Once more recording"))?;
    let mut agreed = first.into_iter().zip(second).map(|(first, second)| match first {
        Ok(_) if first != second => Err(VARIES.into()),
        first => first,
    });
    Ok(drafts
        .iter()
        .filter_map(|draft| draft.probe.clone().map_or_else(|it| Some(Err(it)), |_| agreed.next()))
        .collect())
}

/// The files with the values of `outcomes` in them. An outcome that cannot be written becomes an error.
fn fill(session: &RunSession, drafts: &[Draft], outcomes: &mut [Result<ProbeResult, String>]) -> Result<Overlay> {
    let mut files = Overlay::new();
    for (path, positions) in outcomes.iter().positions(Result::is_ok).into_group_map_by(|&it| &drafts[it].test.path) {
        let own = positions.iter().filter_map(|&it| Some((&drafts[it], outcomes[it].as_ref().ok()?))).collect_vec();
        let (text, results) = session.now.filled(path, &own)?;
        if results.iter().any(Result::is_ok) {
            files.insert(path.clone(), text.into());
        }
        for (position, result) in positions.into_iter().zip(results) {
            result.unwrap_or_else(|reason| outcomes[position] = Err(reason));
        }
    }
    Ok(files)
}

/// Runs the tests with their values, and turns the outcomes of those that do not pass into errors. Returns whether there
/// were any. A test may still fail on its next placeholder.
fn reject_failing(
    session: &mut RunSession,
    files: &Overlay,
    drafts: &[Draft],
    outcomes: &mut [Result<ProbeResult, String>],
) -> Result<bool> {
    let positions = outcomes.iter().positions(Result::is_ok).collect_vec();
    let filled = positions.iter().map(|&position| &drafts[position]).collect_vec();
    let mut results = run(session, files, &filled, "Running the finished drafts")?;
    if let Some(command) = session.build.compile_command().ok().filter(|_| session.type_check_passes == Some(true))
        && !filled.is_empty()
        && let Some(errors) = session.scratch_build.compile("Checking types", command)?.complaint()
    {
        results.fill(Err(format!("it does not compile with the recorded value: {}", headline(&errors))));
    }
    let is_wrong = |result: &&TestResult| result.verdict != Verdict::Passed && !result.message.contains(DRAFT_MARKER);
    let rejection = |results: Result<Vec<TestResult>, String>| match results {
        Ok(results) => results
            .iter()
            .find(is_wrong)
            .map(|it| format!("it fails with the recorded value: {}", headline(&it.message))),
        Err(reason) => Some(reason),
    };
    let rejections = positions.into_iter().zip(results).filter_map(|(at, results)| Some((at, rejection(results)?)));
    Ok(rejections.map(|(position, reason)| outcomes[position] = Err(reason)).count() > 0)
}

/// The results of each draft's test, with `files` in the copy.
fn run(
    session: &mut RunSession,
    files: &Overlay,
    drafts: &[&Draft],
    purpose: &str,
) -> Result<Vec<Result<Vec<TestResult>, String>>> {
    if drafts.is_empty() {
        return Ok(Vec::new());
    }
    session.lay(files)?;
    let tests = drafts.iter().map(|draft| draft.test.clone()).collect_vec();
    let run = session.scratch_build.test(purpose, Run { tests: Some(&tests), is_exact: true, ..Run::default() })?;
    let trouble = run
        .breakdown()
        .map_or("its runner did not pick it up".into(), |it| format!("it cannot be run: {}", headline(&it)));
    let results = |test| Some(run.results_of(session.build, test).cloned().collect_vec()).filter(|it| !it.is_empty());
    Ok(tests.iter().map(|test| results(test).ok_or(trouble.clone())).collect())
}
