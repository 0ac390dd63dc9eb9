//! Generation with evidence: recorded values, and verified tests.

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::{Pending, Plans, Snapshot};
use lacuna_ir::{Generated, GenerationRequest, LeftOut, TestId};

use crate::runner::{self, Control, Unrunnable};
use crate::session::RunSession;
use crate::session::suite::Suite;
use crate::verify::record::record;
use crate::verify::trial::Draft;
use crate::verify::{passing, verify};

/// What is to be done by running the project's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Proof {
    pub records: bool,
    pub verifies: bool,
    /// Only the test files that are added to must be green first, and not the whole suite.
    pub is_quick: bool,
}

pub fn generate(
    snapshot: &Snapshot,
    request: &GenerationRequest,
    proof: Proof,
    control: &Control,
) -> Result<Generated> {
    control.confinement.mechanism()?;
    control.tell("Planning tests");
    let keeps_drafts = request.drafts && !proof.verifies;
    let Plans { mut pending, mut left_out } =
        snapshot.plan(&GenerationRequest { drafts: proof.records, ..request.clone() })?;
    let mut kept = Vec::new();
    for build in runner::builds(snapshot, pending.iter().map(|plan| plan.source().to_owned()).unique().collect_vec()) {
        let build = build.map_err(|Unrunnable { folder, reason, .. }| {
            anyhow::anyhow!("the tests in {} cannot be run: {reason}", folder.display())
        })?;
        let plans = pending.extract_if(.., |plan| build.files.iter().any(|file| file == plan.source())).collect_vec();
        if !proof.verifies && plans.iter().all(|plan| plan.drafts().next().is_none()) {
            kept.extend(plans);
            continue;
        }
        let mut session = RunSession::open(snapshot, &build, control)?;
        session.check_types_first()?;
        let touched = Draft::of(&session, plans.clone())?.files;
        let neighbours: Vec<TestId> = touched.keys().map(|path| snapshot.tests_in(path)).flatten_ok().try_collect()?;
        let is_whole = proof.verifies && !proof.is_quick;
        if is_whole || !neighbours.is_empty() {
            let suite = Suite::run(&mut session, (!is_whole).then_some(&neighbours), false)?;
            suite.require_green()?;
            session.expect_runs_like(suite.run.finished.time);
        }
        let (finished, drafts) = prove(&mut session, plans, proof, &mut left_out)?;
        kept.extend(finished.into_iter().chain(drafts.into_iter().filter(|_| keeps_drafts)));
    }
    left_out.retain(|left| !(keeps_drafts && left.needs_draft));
    kept.sort_by_key(Pending::order);
    let mut generated = snapshot.write(kept)?;
    generated.left_out.extend(left_out);
    Ok(generated)
}

/// The finished plans that hold, and the drafts that are left.
pub(crate) fn prove(
    session: &mut RunSession,
    mut plans: Vec<Pending>,
    proof: Proof,
    left: &mut Vec<LeftOut>,
) -> Result<(Vec<Pending>, Vec<Pending>)> {
    let had_drafts = plans.iter().map(|plan| plan.drafts().next().is_some()).collect_vec();
    left.extend(record(session, &mut plans)?);
    let (mut known, mut recorded, mut drafts) = (Vec::new(), Vec::new(), Vec::new());
    for (plan, had_drafts) in plans.into_iter().zip(had_drafts) {
        let (finished, unfinished) = plan.without_drafts();
        if had_drafts && !proof.verifies { &mut recorded } else { &mut known }.extend(finished);
        drafts.extend(unfinished);
    }
    if proof.verifies {
        return Ok((verify(session, known, left)?, drafts));
    }
    // A literal may not equal what it was made from.
    known.extend(passing(
        session,
        recorded.iter().flat_map(Pending::split).collect(),
        "Running the recorded tests",
        left,
    )?);
    Ok((known, drafts))
}
