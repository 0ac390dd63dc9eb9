//! Puts the paths that each lack one optional value into a single test that lacks them all.
//!
//! ```text
//! { host: env.HOST || 'localhost', port: env.PORT || 3000, … }    one test with all values, and one with none
//! ```

use itertools::Itertools;

use super::attempt::Subject;
use super::search::Candidate;
use crate::executor::Point;
use crate::inputs::{Choices, Picked};

/// Fewer fallbacks than this are told apart by a test each.
pub const MIN_FALLBACKS: usize = 3;

/// Adds a candidate that lacks all the optional values at once. The first of `candidates` has to be the main path.
pub fn merge_fallbacks(subject: &Subject, candidates: &mut Vec<Candidate>) {
    let Some(main) = candidates.first().filter(|main| main.succeeds).cloned() else { return };
    let is_fallback = |other: &Candidate| {
        let Ok((slot, _)) = other.choices.iter().filter(|&(slot, it)| main.choices.get(slot) != Some(it)).exactly_one()
        else {
            return false;
        };
        let is_alike = other.succeeds && other.mock_calls == main.mock_calls && other.is_certain == main.is_certain;
        let lacks_value = || {
            let all = other.fills.clone().into_iter().chain(other.choices.clone()).collect();
            let picked = subject.with_run(&all, Vec::new(), |_, inputs, _| inputs.values().picks.get(slot).cloned());
            picked.ok().flatten().is_some_and(|pick| matches!(pick.picked, Picked::Absent | Picked::Empty))
        };
        is_alike && lacks_value()
    };
    let positions = candidates.iter().positions(is_fallback).collect_vec();
    if positions.len() < MIN_FALLBACKS {
        return;
    }
    let choices: Choices = positions.iter().flat_map(|&at| candidates[at].choices.clone()).collect();
    let attempt = subject.attempt(&choices, main.fills.clone(), false);
    let points = subject.own_points(&attempt.points);
    let is_covered = |point: &Point| main.points.contains(point) || points.contains(point);
    let merged = positions.into_iter().filter(|&at| candidates[at].points.iter().all(is_covered)).collect_vec();
    if attempt.succeeds == Ok(true) && merged.len() >= MIN_FALLBACKS {
        let all = Candidate { choices, fills: attempt.fills, points, ..candidates[merged[0]].clone() };
        // The single ones come later, where they are dropped for covering nothing new.
        candidates.insert(merged[0], all);
    }
}
