//! Boundary tests: the last value on one side of a limit, and the first on the other.

use super::Planned;
use super::inputs::Choice;
use super::outcome::Outcome;
use super::search::{BEST, Search, Trial};
use crate::lang::render::whole_units;
use crate::model::{Expectation, Term};
use crate::sites::Case;
use crate::values::Value;

/// One for each of `missing`.
pub fn plan(search: &Search, missing: &[Case]) -> Vec<Planned> {
    // The side that a test covers already is walked too: what it gives decides what the other side has to show.
    let cases = &search.site.cases;
    let values: Vec<_> = cases.iter().map(|case| choice(case, search.site.input.is_length)).collect();
    let trials = search.run(&values, score);
    let made: Vec<_> = trials.iter().flatten().collect();
    let expectations: Vec<_> =
        trials.iter().map(|trial| trial.as_ref().ok().and_then(|trial| expectation(trial, &made))).collect();
    let topic = search.site.input.name(search.names.resolver, search.site.function);
    let rows = cases.iter().zip(trials).zip(expectations).filter(|((case, _), _)| missing.contains(case));
    rows.map(|((case, trial), expects)| {
        let value = match trial.as_ref().map(|trial| &trial.call.cell) {
            Ok(&Some((Term::Duration { nanoseconds }, _))) => duration_in_words(nanoseconds),
            _ => case.name(search.names.resolver),
        };
        let label =
            if search.site.input.is_length { format!("{topic} of length {value}") } else { format!("{topic} {value}") };
        Planned::new(label, trial, expects)
    })
    .collect()
}

/// `90 seconds`, and `just over 90 seconds` for a nanosecond more.
fn duration_in_words(nanoseconds: i64) -> String {
    let (side, round) = match nanoseconds % 1_000_000 {
        1 if nanoseconds > 1 => ("just over ", nanoseconds - 1),
        999_999 => ("just under ", nanoseconds + 1),
        _ => ("", nanoseconds),
    };
    match whole_units(round, ["hour", "minute", "second", "millisecond", "nanosecond"]) {
        (0, _) => "0".into(),
        (count, unit) => format!("{side}{count} {unit}{}", if count == 1 { "" } else { "s" }),
    }
}

fn choice(case: &Case, is_length: bool) -> Choice {
    match case {
        Case::Number(Value::Float(real)) | Case::Near { value: real, .. } => Choice::Real(*real),
        Case::Number(number) if let Some(whole) = number.as_int() => match usize::try_from(whole) {
            Ok(length) if is_length => Choice::Length(length),
            _ => Choice::Whole(whole),
        },
        _ => Choice::Real(f64::NAN),
    }
}

/// What a finished test of one side expects. It must fail if the limit moves, so the sides have to differ.
fn expectation(trial: &Trial, sides: &[&Trial]) -> Option<Expectation> {
    let mut others = sides.iter().map(|side| &side.outcome).filter(|&other| *other != trial.outcome);
    match &trial.outcome {
        Outcome::Rejects(how) if trial.is_last || others.next().is_some() => Some(Expectation::Rejects(how.clone())),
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
        (Outcome::Unsure(_), _) => BEST / 3,
        _ => BEST / 2,
    };
    sides.iter().map(points).sum::<u32>() / sides.len() as u32
}
