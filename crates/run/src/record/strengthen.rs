//! Works on one existing test: runs it, or adds assertions on recorded values where it has no real check.

use anyhow::{Context, Result, anyhow, bail};
use itertools::Itertools;
use lacuna_engine::Snapshot;
use lacuna_ir::{ProbeResult, TestFileEdit, TestId, TestResult, Verdict};
use lacuna_language::toolchain::Run;

use super::environment::decoy_variables;
use super::probes::observation;
use crate::runner::{self, Build, Control, Overlay};
use crate::session::suite::headline;
use crate::session::{RunSession, edited};
use crate::verify::trial::with_probes;

/// How many of a test's values are tried.
const MAX_TRIED: usize = 3;

/// Runs one test. A parameterized test has one result for each row.
pub fn run_test(snapshot: &Snapshot, test: &TestId, control: &Control) -> Result<Vec<TestResult>> {
    let build = build_of(snapshot, test)?;
    run(&mut RunSession::open(snapshot, &build, control)?, test, &Overlay::new(), "Running the test")
}

/// Returns an edit that adds assertions on a value of the test, for the parts of it on which two runs agree.
pub fn strengthen(snapshot: &Snapshot, test: &TestId, control: &Control) -> Result<TestFileEdit> {
    let build = build_of(snapshot, test)?;
    let mut session = RunSession::open(snapshot, &build, control)?;
    session.check_types_first()?;
    let mut reason = "no statement of its body has a value that could be checked".to_owned();
    for value in snapshot.unchecked_values(test)?.into_iter().take(MAX_TRIED) {
        let probe = edited(&[snapshot.probe_of(&value)?.map_err(|reason| anyhow!(reason))?]);
        let probe = with_probes(snapshot, &probe);
        let decoys = decoy_variables(&session);
        let mut see = |purpose, variables| -> Result<ProbeResult> {
            let results = session.with_variables(variables, |session| run(session, test, &probe, purpose))?;
            observation(&session, &results, 0).map(|seen| seen.outcome).map_err(|reason| anyhow!(reason))
        };
        let observations = [see("Recording the value", Vec::new())?, see("Recording the value again", decoys)?];
        match snapshot.pins_of(&value, &observations)? {
            Ok(edit) => return confirm(&mut session, test, edit),
            Err(why) => reason = why,
        }
    }
    bail!(reason)
}

fn confirm(session: &mut RunSession, test: &TestId, edit: TestFileEdit) -> Result<TestFileEdit> {
    let files = edited(std::slice::from_ref(&edit));
    let results = run(session, test, &files, "Running the stronger test")?;
    if let Some(failed) = results.iter().find(|result| result.verdict != Verdict::Passed) {
        bail!("it does not pass with the recorded values: {}", headline(&failed.message));
    }
    if let Some(command) = session.build.compile_command().ok().filter(|_| session.type_check_passes == Some(true))
        && let Some(errors) = session.scratch_build.compile("Checking types", command)?.complaint()
    {
        bail!("it does not compile with the recorded values: {}", headline(&errors));
    }
    Ok(edit)
}

fn run(session: &mut RunSession, test: &TestId, files: &Overlay, purpose: &str) -> Result<Vec<TestResult>> {
    session.lay(files)?;
    let run = session
        .scratch_build
        .test(purpose, Run { tests: Some(std::slice::from_ref(test)), is_exact: true, ..Run::default() })?;
    let results = run.results_of(session.build, test).cloned().collect_vec();
    match run.breakdown() {
        _ if !results.is_empty() => Ok(results),
        Some(trouble) => bail!("it could not be run: {trouble}"),
        None => bail!("its runner did not pick it up"),
    }
}

fn build_of(snapshot: &Snapshot, test: &TestId) -> Result<Build> {
    let build = runner::builds(snapshot, [test.path.clone()]).pop().context("its file is not in the workspace")?;
    build.map_err(|unrunnable| anyhow!("it cannot be run: {}", unrunnable.reason))
}
