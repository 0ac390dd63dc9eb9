//! Finishes drafts by running their calls twice, and pinning the value if both runs agree.
//!
//! A call is run by a probe: a test that always fails, with the call's result as JSON in its message. So recording
//! needs nothing from a test runner but its usual report.

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::Pending;
use lacuna_ir::{Expectation, LeftOut, Obstacle, ProbeResult, TestResult};

use crate::session::RunSession;
use crate::session::suite::headline;
use crate::verify::environment::decoy_variables;
use crate::verify::trial::{Kind, PlanOutcome, run_plans};

const VARIES: &str = "its result differs between runs, or comes from the environment";

/// Fills in the draft rows of `plans` with recorded values. Returns the sites of the rows that stay drafts, each with
/// the reason.
pub fn record(session: &mut RunSession, plans: &mut [Pending]) -> Result<Vec<LeftOut>> {
    let rows = plans.iter().enumerate().flat_map(|(plan, it)| it.drafts().map(move |row| (plan, row))).collect_vec();
    let mut observations: Vec<Result<Option<ProbeResult>, String>> = Vec::new();
    for &(plan, row) in &rows {
        observations.push(session.now.obstacle_to_recording(&plans[plan], row)?.map_or(Ok(None), Err));
    }
    let decoys = if rows.is_empty() { Vec::new() } else { decoy_variables(session) };
    for (round, variables) in [("Recording values", Vec::new()), ("Recording values again", decoys)] {
        let open = observations.iter().positions(Result::is_ok).collect_vec();
        let probes = open.iter().map(|&number| plans[rows[number].0].probe(rows[number].1, number)).collect_vec();
        let outcomes = session.with_variables(variables, |session| run_plans(session, &probes, Kind::Probes, round))?;
        for (number, tried) in open.into_iter().zip(outcomes) {
            let (plan, row) = rows[number];
            observations[number] = match (observed(session, tried, number), &observations[number]) {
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

fn observed(session: &RunSession, tried: PlanOutcome, probe: usize) -> Result<ProbeResult, String> {
    find_probe_result(session, &tried?, probe)
}

pub fn find_probe_result(session: &RunSession, results: &[TestResult], probe: usize) -> Result<ProbeResult, String> {
    let found = results.iter().find_map(|result| ProbeResult::find(&result.message, probe));
    let failure =
        || results.iter().find(|result| result.is_red()).map_or("it was skipped".into(), |it| headline(&it.message));
    let observed = found.ok_or_else(|| format!("its call could not be made: {}", failure()))?;
    let has_text = |is_such: &dyn Fn(&str) -> bool| match &observed {
        ProbeResult::Gives(values) => values.iter().any(|value| value.has_text(is_such)),
        ProbeResult::Fails(message) | ProbeResult::Throws { message, .. } => message.0.as_deref().is_some_and(is_such),
    };
    if matches!(observed, ProbeResult::Gives(_)) && has_text(&|text| session.scratch_build.is_named_in(text)) {
        return Err("its result depends on where the project lies".into());
    }
    if has_text(&|text| quotes_ignored_file(session, text)) {
        return Err("its result comes from a file that git ignores, and may be a secret".into());
    }
    Ok(observed)
}

/// Whether `text` contains a string that is in an ignored file and in none of the workspace's source files. Such a
/// string may be a secret.
fn quotes_ignored_file(session: &RunSession, text: &str) -> bool {
    let mut quoted = session.scratch_build.secrets().strings.iter().filter(|string| text.contains(string.as_str()));
    quoted.any(|string| !session.now.files().any(|file| file.text.contains(string.as_str())))
}
