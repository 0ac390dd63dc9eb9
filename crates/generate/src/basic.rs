//! Plans a draft for a function that has nothing else to test. The draft calls it with inputs that it accepts.
//!
//! ```text
//! String describe(Item item)
//!     describe(new Item("a")), with the expected result left for a person to fill in
//! ```

use super::Planned;
use super::outcome::Outcome;
use super::search::{BEST, Search, Trial};

pub fn plan(search: &Search) -> Planned {
    match Planned::new("a typical call".into(), search.arrive(None, score), None) {
        Planned::Draft { label, call, .. } => {
            Planned::Draft { label, call, reason: "what it should give is for a person to say".into() }
        }
        other => other,
    }
}

pub fn score(trials: &[&Trial]) -> u32 {
    let points = |trial: &&Trial| match trial.outcome {
        Outcome::Misses(_) => 0,
        Outcome::Rejects(_) => BEST / 4,
        Outcome::Unsure(_) => trial.doubtful_points(),
        Outcome::Succeeds | Outcome::Gives(_) => BEST,
    };
    trials.iter().map(points).min().unwrap_or_default()
}
