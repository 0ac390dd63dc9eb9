//! Plans enum and subtype tests: one row for each constant or subtype that leads into an arm.
//!
//! ```text
//! switch (size) { case SMALL: return 1; case LARGE: return 3; }
//!     price(SMALL) returns 1
//!     price(LARGE) returns 3
//! ```

use lacuna_ir::Expectation;
use lacuna_semantic::cases::Case;

use super::Planned;
use super::inputs::Choice;
use super::outcome::Outcome;
use super::search::{BEST, Search, Trial};

/// Plans one row for each of the `missing` cases.
pub fn plan(search: &Search, missing: &[Case]) -> Vec<Planned> {
    let row = |case: &Case| {
        let value = match case {
            Case::Variant(variant) => Choice::Variant(variant.clone()),
            Case::Subtype(subtype) => Choice::Subtype(subtype.ty.clone(), None),
            _ => return None,
        };
        let trial = search.run(&[value], score).pop()?;
        let expects = trial.as_ref().ok().and_then(expectation);
        Some(Planned::new(case.name(search.names.resolver), trial, expects))
    };
    missing.iter().filter_map(row).collect()
}

/// What a finished test of the trial expects, or `None` if it can only be a draft. A rejection counts only if the
/// tested constant or subtype causes it, and not another input that the search made up.
pub fn expectation(trial: &Trial) -> Option<Expectation> {
    match &trial.outcome {
        Outcome::Rejects(how) if trial.is_direct => Some(Expectation::Rejects(how.clone())),
        Outcome::Gives(values) => Some(Expectation::Pinned(values.clone())),
        _ => None,
    }
}

pub fn score(trials: &[&Trial]) -> u32 {
    let points = |trial: &&Trial| match trial.outcome {
        Outcome::Misses(_) => 0,
        // An arm that computes its result has no constant result for other inputs either. Searching on could only
        // find an edge case, which would say less about the arm.
        Outcome::Succeeds => BEST,
        _ if expectation(trial).is_some() => BEST,
        Outcome::Rejects(_) => BEST / 4,
        Outcome::Unsure(_) => trial.doubtful_points(),
        Outcome::Gives(_) => BEST,
    };
    trials.iter().map(points).min().unwrap_or_default()
}
