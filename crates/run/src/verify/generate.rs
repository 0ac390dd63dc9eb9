//! `generate --record` and `--verify`: plans tests, and then runs them to fill in values and to prove them.

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::{Pending, Plans, Snapshot};
use lacuna_ir::{Generated, GenerationRequest, LeftOut, TestId};

use crate::runner::{self, Control, Unrunnable};
use crate::session::RunSession;
use crate::session::suite::Suite;
use crate::verify::record::record;
use crate::verify::trial::WrittenPlans;
use crate::verify::{passing, verify};

/// Which runs the user has asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunOptions {
    pub records: bool,
    pub verifies: bool,
    /// Before adding tests, run only the existing tests of the files that will get new ones, and not the whole suite.
    /// Editors use this.
    pub is_quick: bool,
}

pub fn generate(
    snapshot: &Snapshot,
    request: &GenerationRequest,
    run_options: RunOptions,
    control: &Control,
) -> Result<Generated> {
    control.confinement.mechanism()?;
    control.tell("Planning tests");
    let keeps_drafts = request.drafts && !run_options.verifies;
    let Plans { mut pending, mut left_out } =
        snapshot.plan(&GenerationRequest { drafts: run_options.records, ..request.clone() })?;
    let mut kept = Vec::new();
    for build in runner::builds(snapshot, pending.iter().map(|plan| plan.source().to_owned()).unique().collect_vec()) {
        let build = build.map_err(|Unrunnable { folder, reason, .. }| {
            anyhow::anyhow!("the tests in {} cannot be run: {reason}", folder.display())
        })?;
        let plans = pending.extract_if(.., |plan| build.files.iter().any(|file| file == plan.source())).collect_vec();
        if !run_options.verifies && plans.iter().all(|plan| plan.drafts().next().is_none()) {
            kept.extend(plans);
            continue;
        }
        let mut session = RunSession::open(snapshot, &build, control)?;
        session.check_types_first()?;
        let touched = WrittenPlans::of(&session, plans.clone())?.files;
        let neighbours: Vec<TestId> = touched.keys().map(|path| snapshot.tests_in(path)).flatten_ok().try_collect()?;
        let is_whole = run_options.verifies && !run_options.is_quick;
        if is_whole || !neighbours.is_empty() {
            let suite = Suite::run(&mut session, (!is_whole).then_some(&neighbours), false)?;
            suite.require_green()?;
            session.expect_runs_like(suite.run.finished.time);
        }
        let (finished, drafts) = record_and_verify(&mut session, plans, run_options, &mut left_out)?;
        kept.extend(finished.into_iter().chain(drafts.into_iter().filter(|_| keeps_drafts)));
    }
    left_out.retain(|left| !(keeps_drafts && left.needs_draft));
    kept.sort_by_key(Pending::order);
    let mut generated = snapshot.write(kept)?;
    generated.left_out.extend(left_out);
    Ok(generated)
}

/// Records and verifies plans. Returns the finished plans that pass, and the plans that are still drafts. The sites
/// that get no finished test are added to `left`, each with the reason.
pub(crate) fn record_and_verify(
    session: &mut RunSession,
    mut plans: Vec<Pending>,
    run_options: RunOptions,
    left: &mut Vec<LeftOut>,
) -> Result<(Vec<Pending>, Vec<Pending>)> {
    let had_drafts = plans.iter().map(|plan| plan.drafts().next().is_some()).collect_vec();
    left.extend(record(session, &mut plans)?);
    let (mut known, mut recorded, mut drafts) = (Vec::new(), Vec::new(), Vec::new());
    for (plan, had_drafts) in plans.into_iter().zip(had_drafts) {
        let (finished, unfinished) = plan.without_drafts();
        if had_drafts && !run_options.verifies { &mut recorded } else { &mut known }.extend(finished);
        drafts.extend(unfinished);
    }
    if run_options.verifies {
        return Ok((verify(session, known, left)?, drafts));
    }
    // Recorded tests are run once even without `--verify`, since a literal may not equal the value that it was made
    // from.
    known.extend(passing(
        session,
        recorded.iter().flat_map(Pending::split).collect(),
        "Running the recorded tests",
        left,
    )?);
    Ok((known, drafts))
}
