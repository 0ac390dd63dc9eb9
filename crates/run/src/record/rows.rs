//! Finishes the draft rows of plans by running their calls twice, and pinning the value if both runs agree.

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::Pending;
use lacuna_ir::{Expectation, LeftOut, Obstacle, ProbeResult, TestKind};

use super::environment::decoy_variables;
use super::probes::{VARIES, whole_outcome};
use crate::session::RunSession;
use crate::verify::trial::{Kind, run_plans};

/// Fills in the draft rows of `plans` with recorded values. Returns the sites of the rows that stay drafts, each with
/// the reason.
pub fn record(session: &mut RunSession, plans: &mut [Pending]) -> Result<Vec<LeftOut>> {
    // A plain call is a draft only because its scenario could not be recorded.
    let rows = plans
        .iter()
        .enumerate()
        .filter(|(_, it)| it.plan.kind != TestKind::Basic)
        .flat_map(|(plan, it)| it.drafts().map(move |row| (plan, row)))
        .collect_vec();
    let mut observations: Vec<Result<Option<ProbeResult>, String>> = Vec::new();
    for &(plan, row) in &rows {
        observations.push(session.now.obstacle_to_recording(&plans[plan], row)?.map_or(Ok(None), Err));
    }
    let decoys = if rows.is_empty() { Vec::new() } else { decoy_variables(session) };
    for (round, variables) in [("Recording values", Vec::new()), ("Recording values again", decoys)] {
        let open = observations.iter().positions(Result::is_ok).collect_vec();
        let probes = open.iter().map(|&number| plans[rows[number].0].probe(rows[number].1, number)).collect_vec();
        let round = &format!("{round} for {} rows", probes.len());
        let outcomes = session.with_variables(variables, |session| run_plans(session, &probes, Kind::Probes, round))?;
        for (number, tried) in open.into_iter().zip(outcomes) {
            let (plan, row) = rows[number];
            observations[number] =
                match (tried.and_then(|results| whole_outcome(session, &results, number)), &observations[number]) {
                    (Ok(second), Ok(Some(first))) if second != *first => Err(VARIES.into()),
                    // A value that has no literal form is dropped now, to spare its second run.
                    (Ok(seen), _) => session.now.recorded(&plans[plan], row, &seen)?.map(|_| Some(seen)),
                    (Err(reason), _) => Err(reason),
                };
        }
    }

    let mut left = Vec::new();
    for ((plan, row), observed) in rows.into_iter().zip(observations) {
        let pending = &mut plans[plan];
        match observed.map(|observed| observed.map(|observed| session.now.recorded(pending, row, &observed))) {
            Ok(Some(expects)) => pending.plan.rows[row].expects = expects?.unwrap_or(Expectation::Draft),
            Ok(None) => {}
            Err(reason) => left.push(LeftOut {
                site: pending.row_sites[row].clone(),
                reason: Obstacle::UnknownResult.because(reason),
                needs_draft: true,
            }),
        }
    }
    for pending in plans {
        let reason = "it gives nothing that a test could check";
        left.extend(pending.undo_idle_rows().into_iter().map(|site| LeftOut {
            site,
            reason: Obstacle::NothingToCheck.because(reason),
            needs_draft: true,
        }));
    }
    Ok(left)
}
