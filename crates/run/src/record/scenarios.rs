//! Runs the probes that the planner asks for, and plans again with what they show. A crash makes the planner try other
//! inputs, so this takes a few rounds, with one build for each.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::{Pending, Plans, Recording, Recordings};
use lacuna_ir::{GenerationRequest, Verdict};

use super::environment::decoy_variables;
use super::probes::{VARIES, observation};
use crate::session::RunSession;
use crate::session::suite::headline;
use crate::verify::trial::{Kind, run_plans};

const MAX_ROUNDS: usize = 3;

/// Replaces those of `plans` that runs can improve. They have been made for `request`, with no recordings yet.
pub fn record(session: &mut RunSession, request: &GenerationRequest, plans: &mut Plans) -> Result<()> {
    let mut recordings = Recordings::default();
    let mut succeeded = Vec::new();
    for round in 1..=MAX_ROUNDS {
        let probes = std::mem::take(&mut plans.probes).into_iter().unique_by(Pending::recording_key).collect_vec();
        if probes.is_empty() {
            break;
        }
        let purpose = if round == 1 { "Recording" } else { "Trying other inputs in" };
        let outcomes = run(session, &probes, &format!("{purpose} {} calls", probes.len()))?;
        let files = sources(&probes);
        for (probe, outcome) in probes.into_iter().zip(outcomes) {
            let has_succeeded = outcome.is_ok();
            recordings.by_key.insert(probe.recording_key(), outcome);
            succeeded.extend(has_succeeded.then_some(probe));
        }
        recordings.is_final = round == MAX_ROUNDS;
        plan_again(session, request, &recordings, &files, plans)?;
        session.scratch_build.runs_left += usize::from(!plans.probes.is_empty());
    }
    if succeeded.is_empty() {
        return Ok(());
    }
    let purpose = format!("Recording {} calls again", succeeded.len());
    let outcomes = session.with_variables(decoy_variables(session), |session| run(session, &succeeded, &purpose))?;
    let mut varying = Vec::new();
    for (probe, second) in succeeded.into_iter().zip(outcomes) {
        let Some(first) = recordings.by_key.get_mut(&probe.recording_key()) else { continue };
        let agreed = match (&*first, second) {
            (Ok(Recording::Observed(first)), Ok(Recording::Observed(second))) if *first != second => {
                first.agreed_with(&second).map(Recording::Observed)
            }
            (_, Ok(_)) => continue,
            (_, Err(_)) => None,
        };
        *first = agreed.ok_or(VARIES.into());
        varying.push(probe);
    }
    recordings.is_final = true;
    plan_again(session, request, &recordings, &sources(&varying), plans)
}

fn sources(probes: &[Pending]) -> HashSet<PathBuf> {
    probes.iter().map(|probe| probe.source().to_owned()).collect()
}

fn run(session: &mut RunSession, probes: &[Pending], purpose: &str) -> Result<Vec<Result<Recording, String>>> {
    let numbered = probes.iter().cloned().enumerate().map(|(number, mut probe)| {
        probe.plan.rows[0].label = format!("probe {number} of a run");
        probe
    });
    let outcomes = run_plans(session, &numbered.collect_vec(), Kind::Probes, purpose)?;
    let recording = |(probe, outcome): (&Pending, Result<Vec<_>, String>)| {
        let results = outcome?;
        if probe.plan.scenario().is_some_and(|scenario| scenario.watched().is_some()) {
            return observation(session, &results, 0).map(Recording::Observed);
        }
        let failure = results.iter().find(|result| result.verdict != Verdict::Passed);
        failure.map_or(Ok(Recording::Passed), |it| Err(format!("its test fails: {}", headline(&it.message))))
    };
    Ok(probes.iter().zip(outcomes).map(recording).collect())
}

fn plan_again(
    session: &RunSession,
    request: &GenerationRequest,
    recordings: &Recordings,
    files: &HashSet<PathBuf>,
    plans: &mut Plans,
) -> Result<()> {
    let targets = request.targets.iter().filter(|target| files.contains(&target.path)).cloned().collect();
    plans.pending.retain(|plan| !files.contains(plan.source()));
    plans.left_out.retain(|left| !files.contains(&left.site.path));
    plans.append(session.now.plan(&GenerationRequest { targets, ..request.clone() }, Some(recordings))?);
    Ok(())
}
