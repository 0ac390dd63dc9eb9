//! Finishes drafts with the values that their calls give, if two runs agree.

use anyhow::Result;
use itertools::Itertools;

use super::bench::Bench;
use super::environment::decoy_variables;
use super::suite::gist;
use super::trial::{Kind, Tried, try_out};
use crate::engine::Pending;
use crate::model::{Expectation, LeftOut, Sight, TestResult};

const VARIES: &str = "its result differs between runs, or comes from the environment";

/// Gives the drafts that stay drafts, each with the reason.
pub fn record(bench: &mut Bench, plans: &mut [Pending]) -> Result<Vec<LeftOut>> {
    let rows = plans.iter().enumerate().flat_map(|(plan, it)| it.drafts().map(move |row| (plan, row))).collect_vec();
    let mut sights: Vec<Result<Option<Sight>, String>> = Vec::new();
    for &(plan, row) in &rows {
        sights.push(bench.now.obstacle_to_recording(&plans[plan], row)?.map_or(Ok(None), Err));
    }
    let decoys = if rows.is_empty() { Vec::new() } else { decoy_variables(&bench.now, bench.build) };
    for (round, variables) in [("Recording values", Vec::new()), ("Recording values again", decoys)] {
        let open = sights.iter().positions(Result::is_ok).collect_vec();
        let probes = open.iter().map(|&number| plans[rows[number].0].probe(rows[number].1, number)).collect_vec();
        let outcomes = bench.with_variables(variables, |bench| try_out(bench, &probes, Kind::Probes, round))?;
        for (number, tried) in open.into_iter().zip(outcomes) {
            let (plan, row) = rows[number];
            sights[number] = match (sight(bench, tried, number), &sights[number]) {
                (Ok(second), Ok(Some(first))) if second != *first => Err(VARIES.into()),
                // What cannot be written need not be run again.
                (Ok(seen), _) => bench.now.recorded(&plans[plan], row, &seen)?.map(|_| Some(seen)),
                (Err(reason), _) => Err(reason),
            };
        }
    }

    let mut left = Vec::new();
    for ((plan, row), sight) in rows.into_iter().zip(sights) {
        let pending = &mut plans[plan];
        match sight.map(|sight| sight.map(|sight| bench.now.recorded(pending, row, &sight))) {
            Ok(Some(expects)) => pending.plan.rows[row].expects = expects?.unwrap_or(Expectation::Draft),
            Ok(None) => {}
            Err(reason) => left.push(LeftOut { site: pending.row_sites[row].clone(), reason, needs_draft: true }),
        }
    }
    for pending in plans {
        let reason = "it gives nothing that a test could check";
        left.extend(pending.undo_idle_rows().into_iter().map(|site| LeftOut {
            site,
            reason: reason.into(),
            needs_draft: true,
        }));
    }
    Ok(left)
}

fn sight(bench: &Bench, tried: Tried, probe: usize) -> Result<Sight, String> {
    find_sight(bench, &tried?, probe)
}

pub fn find_sight(bench: &Bench, results: &[TestResult], probe: usize) -> Result<Sight, String> {
    let found = results.iter().find_map(|result| Sight::find(&result.message, probe));
    let failure =
        || results.iter().find(|result| result.is_red()).map_or("it was skipped".into(), |it| gist(&it.message));
    match found.ok_or_else(|| format!("its call could not be made: {}", failure()))? {
        Sight::Gives(values) if values.iter().any(|value| value.has_text(&|text| bench.lab.is_named_in(text))) => {
            Err("its result depends on where the project lies".into())
        }
        sight => Ok(sight),
    }
}
