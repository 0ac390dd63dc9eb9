//! `generate --record` and `--verify`: plans tests, and then runs them to fill in values and to prove them.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use itertools::Itertools;
use lacuna_engine::{Pending, Plans, Recordings, Snapshot};
use lacuna_ir::{DRAFT_MARKER, Generated, GenerationRequest, LeftOut, Role, Target, TestFileEdit, TestId, TestKind};
use serde::Serialize;

use crate::record::drafts::{self, FinishedDrafts};
use crate::record::{rows, scenarios, snapshots};
use crate::runner::{self, Control, Unrunnable};
use crate::session::RunSession;
use crate::session::scope::Scope;
use crate::session::suite::Suite;
use crate::validate::Coverage;
use crate::verify::trial::WrittenPlans;
use crate::verify::{passing, verify};

/// Which runs the user has asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunOptions {
    pub records: bool,
    pub verifies: bool,
    /// Before adding tests, run only the existing tests of the files that will get new ones, and not the whole suite.
    /// Leave their drafts alone. Editors use this.
    pub is_quick: bool,
}

#[derive(Default)]
pub struct RunOutcome {
    /// The new tests. Their edits apply to the files of `drafts`, where it has them.
    pub generated: Generated,
    pub drafts: FinishedDrafts,
    /// One entry for each build that got tests and can measure coverage.
    pub coverage: Vec<CoverageGain>,
    pub was_recorded: bool,
}

/// The coverage of the targets, by the tests that have run without and with the new ones.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CoverageGain {
    /// `None` if no test has run any of the targets.
    pub before: Option<Coverage>,
    pub after: Coverage,
    /// Otherwise only the test files that get new tests have run.
    pub is_of_whole_suite: bool,
}

impl From<Generated> for RunOutcome {
    fn from(generated: Generated) -> Self {
        RunOutcome { generated, ..RunOutcome::default() }
    }
}

impl std::fmt::Display for CoverageGain {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let by = if self.is_of_whole_suite { "the whole suite" } else { "these test files" };
        let before = self.before.map_or("none".into(), |before| before.to_string());
        write!(formatter, "Coverage by {by}: {before} before, {} after.", self.after)
    }
}

/// A target may also be a test file, whose drafts are then finished.
pub fn generate(
    snapshot: &Snapshot,
    request: &GenerationRequest,
    run_options: RunOptions,
    control: &Control,
) -> Result<RunOutcome> {
    anyhow::ensure!(
        !request.kinds.iter().any(|kind| kind.is_for_module()),
        "architecture and page tests have no values to record, and no mutants to catch; generate them without a run"
    );
    // A snapshot is stored under its test's name, so no later step may drop or rename a test of its file.
    anyhow::ensure!(
        !request.kinds.contains(&TestKind::Snapshot) || request.kinds.len() == 1 && !run_options.verifies,
        "snapshots are taken in a run of their own; use --record without --verify, and with no other kind"
    );
    control.confinement.mechanism()?;
    let finishes_drafts = run_options.records && !run_options.is_quick;
    let old_drafts = if finishes_drafts { drafts_for(snapshot, &request.targets)? } else { Vec::new() };
    let keeps_drafts = request.drafts && !run_options.verifies;
    let targets = request.targets.iter().filter(|it| snapshot.role(&it.path) == Some(Role::Production));
    let files = targets.clone().map(|it| it.path.clone()).chain(old_drafts.iter().map(|test| test.path.clone()));
    let mut outcome = RunOutcome { was_recorded: run_options.records, ..RunOutcome::default() };
    let (mut kept, mut left_out, mut now) = (Vec::new(), Vec::new(), snapshot.clone());
    let mut snapshot_edits = Vec::new();
    for build in runner::builds(snapshot, files.unique().collect_vec()) {
        let files: &[PathBuf] = build.as_ref().map_or_else(|unrunnable| &unrunnable.files, |build| &build.files);
        let own_drafts = old_drafts.iter().filter(|test| files.contains(&test.path)).cloned().collect_vec();
        let targets = targets.clone().filter(|target| files.contains(&target.path)).cloned().collect();
        let request = &GenerationRequest { targets, kinds: request.kinds.clone(), drafts: run_options.records };
        let plan = |snapshot: &Snapshot| snapshot.plan(request, run_options.records.then(Recordings::default).as_ref());
        control.tell("Planning tests");
        let mut plans = plan(&now)?;
        let is_open = |plan: &Pending| plan.drafts().next().is_some() || plan.plan.kind == TestKind::Snapshot;
        let has_open_values = !plans.probes.is_empty() || plans.pending.iter().any(is_open);
        if own_drafts.is_empty() && !has_open_values && (plans.pending.is_empty() || !run_options.verifies) {
            kept.append(&mut plans.pending);
            left_out.append(&mut plans.left_out);
            continue;
        }
        let build = build.map_err(|Unrunnable { folder, reason, .. }| {
            anyhow!("the tests in {} cannot be run: {reason}", folder.display())
        })?;
        let mut session = RunSession::open(&now, &build, control)?;
        session.check_types_first()?;
        let touched = WrittenPlans::of(&session, plans.pending.iter().chain(&plans.probes).cloned().collect())?.files;
        let neighbours: Vec<TestId> = touched.keys().map(|path| now.tests_in(path)).flatten_ok().try_collect()?;
        let is_of_whole_suite = run_options.verifies && !run_options.is_quick;
        let scope = Scope::of(&now, &build.files, &request.targets);
        let before = run_existing(&mut session, &scope, (!is_of_whole_suite).then_some(&neighbours))?;
        if !own_drafts.is_empty() {
            outcome.drafts.append(drafts::finish(&mut session, &own_drafts)?);
            now = crate::with_files(&now, &session.kept);
            plans = plan(&session.now)?;
        }
        record(&mut session, request, &mut plans, run_options.into())?;
        snapshot_edits.extend(take_snapshots(&mut session, &mut plans)?);
        let (finished, drafts) = prove(&mut session, plans, run_options.into(), &mut left_out)?;
        let after = coverage_with(&mut session, &scope, &finished, is_of_whole_suite)?;
        outcome.coverage.extend(after.map(|after| CoverageGain { before, after, is_of_whole_suite }));
        kept.extend(finished.into_iter().chain(drafts.into_iter().filter(|_| keeps_drafts)));
    }
    left_out.retain(|left| !(keeps_drafts && left.needs_draft));
    kept.sort_by_key(Pending::order);
    outcome.generated = now.write(kept)?;
    outcome.generated.left_out.extend(left_out);
    outcome.generated.edits.extend(snapshot_edits);
    Ok(outcome)
}

/// The drafts in the targets that are test files, and those in the test files that use the other targets.
fn drafts_for(snapshot: &Snapshot, targets: &[Target]) -> Result<Vec<TestId>> {
    let mut tests = Vec::new();
    for target in targets {
        let symbol = snapshot.file(&target.path).zip(target.symbol).map_or("", |(file, name)| file.slice(name));
        let paths = snapshot.users(&target.path)?.into_iter().chain([target.path.clone()]);
        for file in paths.filter_map(|path| snapshot.file(&path)).filter(|file| file.text.contains(DRAFT_MARKER)) {
            let drafts = snapshot.drafts_in(&file.path)?.into_iter().map(|draft| draft.test);
            tests.extend(drafts.filter(|test| file.slice(test.extent).contains(symbol)));
        }
    }
    Ok(tests.into_iter().unique().collect())
}

/// Runs `tests`, or the whole suite, which have to pass. Returns their coverage of the scope.
fn run_existing(session: &mut RunSession, scope: &Scope, tests: Option<&[TestId]>) -> Result<Option<Coverage>> {
    if tests.is_some_and(<[TestId]>::is_empty) {
        return Ok(None);
    }
    // The plans were made with the work tree's reports, and have to stay the same.
    let planned_with = session.now.clone();
    session.learn(Vec::new(), true);
    let suite = Suite::run(session, tests, true)?;
    suite.require_green()?;
    session.expect_runs_like(suite.run.finished.time);
    Coverage::of(&std::mem::replace(&mut session.now, planned_with), scope)
}

/// The coverage of the scope once `plans` are written, if it can be measured.
fn coverage_with(
    session: &mut RunSession,
    scope: &Scope,
    plans: &[Pending],
    is_whole: bool,
) -> Result<Option<Coverage>> {
    if plans.is_empty() || session.build.toolchain.coverage_tool().is_err() {
        return Ok(None);
    }
    let files = WrittenPlans::of(session, plans.to_vec())?.files;
    session.keep(&files);
    let tests: Vec<TestId> = files.keys().map(|path| session.now.tests_in(path)).flatten_ok().try_collect()?;
    session.learn(Vec::new(), true);
    Suite::run(session, (!is_whole).then_some(&tests), true)?;
    Coverage::of(&session.now, scope)
}

/// What a test has to show to be kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Proof {
    Passes,
    Kills,
    /// It kills a mutant, unless its code has none.
    KillsIfPossible,
}

impl From<RunOptions> for Proof {
    fn from(run_options: RunOptions) -> Proof {
        if run_options.verifies { Proof::Kills } else { Proof::Passes }
    }
}

fn record(session: &mut RunSession, request: &GenerationRequest, plans: &mut Plans, proof: Proof) -> Result<()> {
    let recording_runs = if plans.probes.is_empty() { 0 } else { 2 };
    session.scratch_build.runs_left = recording_runs + if proof == Proof::Passes { 2 } else { 4 };
    scenarios::record(session, request, plans)
}

/// Takes the snapshots for the plans that need one, and drops those that get none. Returns the edits that add them.
fn take_snapshots(session: &mut RunSession, plans: &mut Plans) -> Result<Vec<TestFileEdit>> {
    let wanting = plans.pending.extract_if(.., |it| it.plan.kind == TestKind::Snapshot).collect();
    let (approved, edits) = snapshots::approve(session, wanting, &mut plans.left_out)?;
    plans.pending.extend(approved);
    Ok(edits)
}

/// Proves plans whose scenarios are recorded. Returns the finished plans that are proven, and the plans that are still
/// drafts. The sites that get no finished test are added to `left`, each with the reason.
pub(crate) fn prove(
    session: &mut RunSession,
    mut plans: Plans,
    proof: Proof,
    left: &mut Vec<LeftOut>,
) -> Result<(Vec<Pending>, Vec<Pending>)> {
    left.append(&mut plans.left_out);
    left.extend(rows::record(session, &mut plans.pending)?);
    let (finished, drafts): (Vec<_>, Vec<_>) = plans.pending.iter().map(Pending::without_drafts).unzip();
    let (finished, drafts) = (finished.into_iter().flatten().collect_vec(), drafts.into_iter().flatten().collect());
    let proven = match proof {
        // A recorded literal may not equal the value that it was made from.
        Proof::Passes => passing(session, finished.iter().flat_map(Pending::split).collect(), "", left)?,
        _ => verify(session, finished, proof == Proof::KillsIfPossible, left)?,
    };
    Ok((proven, drafts))
}
