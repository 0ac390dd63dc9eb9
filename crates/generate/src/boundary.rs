//! Plans tests of both sides of a check: the last value before a limit and the first past it, or an absent and a
//! present input.
//!
//! ```text
//! if (age < 18) throw new IllegalArgumentException();
//!     register(17) throws IllegalArgumentException
//!     register(18) is accepted
//! ```

use lacuna_ir::{Expectation, Term, TestKind};
use lacuna_language::render::{round_duration, whole_units};
use lacuna_semantic::cases::{Case, Site};
use lacuna_semantic::eval::Value;

use super::Planned;
use super::inputs::Choice;
use super::outcome::Outcome;
use super::search::{BEST, Search, Trial};

/// Plans one row for each of the `missing` cases.
pub fn plan(search: &Search, site: &Site, missing: &[Case]) -> Vec<Planned> {
    // A side that a test already covers is executed too, because a new test must expect an outcome that differs from
    // that side's.
    let values: Vec<_> = site.cases.iter().map(|case| choice(case, site.input.is_length)).collect();
    let is_absence = site.kind == TestKind::Null;
    let trials = search.run(&values, if is_absence { absence_score } else { score });
    let made: Vec<_> = trials.iter().flatten().collect();
    let expectations: Vec<_> = trials
        .iter()
        .map(|trial| {
            trial
                .as_ref()
                .ok()
                .filter(|trial| !(is_absence && is_beside_the_point(trial, &made)))
                .and_then(|trial| expectation(trial, &made))
        })
        .collect();
    let rows = site.cases.iter().zip(trials).zip(expectations).filter(|((case, _), _)| missing.contains(case));
    let resolver = search.names.resolver;
    rows.map(|((case, trial), expects)| {
        let label = trial.as_ref().map(|Trial { call, .. }| {
            let topic = call.topic(resolver, search.signature, site.function, &site.input);
            match (case, &call.cell) {
                (Case::Absent { .. } | Case::Present, _) => format!("{} {topic}", case.name(resolver)),
                (_, Some((Term::Duration { nanoseconds }, _))) => {
                    format!("{topic} {}", duration_in_words(*nanoseconds))
                }
                _ => label(&topic, &case.name(resolver), site.input.is_length),
            }
        });
        Planned::new(label.unwrap_or_default(), trial, expects)
    })
    .collect()
}

pub fn label(topic: &str, value: &str, is_length: bool) -> String {
    if is_length { format!("{topic} of length {value}") } else { format!("{topic} {value}") }
}

/// Spells a duration for a test's name, such as `90 seconds`, or `just over 90 seconds` for a nanosecond more.
fn duration_in_words(nanoseconds: i64) -> String {
    let (round, step) = round_duration(nanoseconds);
    let side = ["just under ", "", "just over "][(step + 1) as usize];
    match whole_units(round, ["hour", "minute", "second", "millisecond", "nanosecond"]) {
        (0, _) => "0".into(),
        (count, unit) => format!("{side}{count} {unit}{}", if count == 1 { "" } else { "s" }),
    }
}

pub fn choice(case: &Case, is_length: bool) -> Choice {
    match case {
        Case::Number(Value::Float(real)) | Case::Near { value: real, .. } => Choice::Float(*real),
        Case::Number(number) if let Some(whole) = number.as_int() => match usize::try_from(whole) {
            Ok(length) if is_length => Choice::Length(length),
            _ => Choice::Integer(whole),
        },
        &Case::Absent { is_null } => Choice::Absent { is_null },
        Case::Present => Choice::Present(None),
        _ => Choice::Float(f64::NAN),
    }
}

/// What a finished test of `trial` expects, or `None` if it can only be a draft. `sides` holds the trials for all sides
/// of the check. The test must fail if the limit moves, so the outcomes of the sides have to differ.
fn expectation(trial: &Trial, sides: &[&Trial]) -> Option<Expectation> {
    let mut others = sides.iter().map(|side| &side.outcome).filter(|&other| *other != trial.outcome);
    match &trial.outcome {
        // The rejection must be due to the tested value: either no later branch depended on an input, or another side
        // ends differently. If that side's outcome is unknown, no made-up input may have decided a later branch.
        Outcome::Rejects(how)
            if trial.is_last
                || others.any(|other| trial.is_direct || !matches!(other, Outcome::Unsure(_) | Outcome::Misses(_))) =>
        {
            Some(Expectation::Rejects(how.clone()))
        }
        Outcome::Gives(values) if others.next().is_some() => Some(Expectation::Pinned(values.clone())),
        Outcome::Succeeds if others.any(|other| matches!(other, Outcome::Rejects(_))) => Some(Expectation::Accepted),
        _ => None,
    }
}

fn score(sides: &[&Trial]) -> u32 {
    let points = |trial: &&Trial| match (&trial.outcome, expectation(trial, sides)) {
        (Outcome::Misses(_), _) => 0,
        // Another guard is in the way, which other inputs may get past.
        (Outcome::Rejects(_), None) => BEST / 4,
        (Outcome::Rejects(_), _)
            if !trial.is_last && sides.iter().all(|side| matches!(side.outcome, Outcome::Rejects(_))) =>
        {
            BEST / 4
        }
        (_, Some(_)) => BEST,
        (Outcome::Unsure(_), _) => trial.doubtful_points(),
        _ => BEST / 2,
    };
    sides.iter().map(points).sum::<u32>() / sides.len() as u32
}

/// Whether a trial of a null check says nothing about that check. `sides` holds the absent and then the present value.
/// If the present value is rejected, another guard did that, so neither that rejection nor a plain success of the
/// absent value is worth expecting.
fn is_beside_the_point(trial: &Trial, sides: &[&Trial]) -> bool {
    let [_, present] = sides else { return false };
    matches!(present.outcome, Outcome::Rejects(_))
        && (std::ptr::eq(trial, *present) || trial.outcome == Outcome::Succeeds)
}

fn absence_score(sides: &[&Trial]) -> u32 {
    let is_refused = sides.last().is_some_and(|present| matches!(present.outcome, Outcome::Rejects(_)));
    score(sides).min(if is_refused { BEST / 4 } else { BEST })
}
