//! Looks for the other inputs that bring a site's values to the site, and let their effect be seen.
//!
//! It starts from the simplest call. Each walk tells which inputs steered it and what they were compared with, and
//! the most promising change to one of those is tried next.

use super::inputs::{self, Call, Catalog, Choice, Choices, MAX_SPELLED_LENGTH, Signature, Slot};
use super::names::Names;
use super::outcome::Outcome;
use super::walk::{self, Lead};
use crate::sites::Site;

/// How many sets of inputs are tried for one site.
const MAX_TRIES: usize = 48;
/// How many ways of making one value are tried.
const MAX_WAYS: usize = 10;
/// How many of a walk's last leads are followed.
const MAX_LEADS: usize = 8;

pub struct Search<'a> {
    pub names: Names<'a>,
    pub catalog: &'a Catalog,
    pub signature: &'a Signature,
    pub site: &'a Site,
}

/// The call with one of the site's values.
pub struct Trial {
    pub call: Call,
    pub outcome: Outcome,
    /// After the site, no input that was made up was looked at.
    pub is_direct: bool,
    /// After the site, no input was looked at.
    pub is_last: bool,
}

/// One trial for each value, or why it could not be passed.
pub type Trials = Vec<Result<Trial, String>>;

/// How well trials serve, from 0 to [`BEST`].
pub type Score = fn(&[&Trial]) -> u32;
pub const BEST: u32 = 100;

struct Attempt {
    trials: Trials,
    /// Changes to the other inputs, the most promising first.
    changes: Vec<(Slot, Choice)>,
    /// How far the walks came, to tell attempts of equal score apart.
    progress: usize,
}

impl Search<'_> {
    /// The best trials that were found. All share their other inputs.
    pub fn run(&self, values: &[Choice], score: Score) -> Trials {
        let mut best: Option<(u32, Trials)> = None;
        let mut seen = vec![Choices::new()];
        let mut pending = vec![((0, 0), Choices::new())];
        for _ in 0..MAX_TRIES {
            let Some(next) = (0..pending.len()).rev().max_by_key(|&at| pending[at].0) else { break };
            let (_, choices) = pending.remove(next);
            let Attempt { trials, changes, progress } = self.attempt(&choices, values);
            let made: Vec<_> = trials.iter().flatten().collect();
            let points = if made.is_empty() { 0 } else { score(&made) };
            if best.as_ref().is_none_or(|best| points > best.0) {
                best = Some((points, trials));
            }
            if points == BEST {
                break;
            }
            for (slot, choice) in changes {
                let mut changed = choices.clone();
                changed.insert(slot, choice);
                if !seen.contains(&changed) {
                    seen.push(changed.clone());
                    pending.push(((points, progress), changed));
                }
            }
        }
        best.map(|best| best.1).unwrap_or_default()
    }

    fn attempt(&self, choices: &Choices, values: &[Choice]) -> Attempt {
        let failed = |reason: String, changes| Attempt {
            trials: values.iter().map(|_| Err(reason.clone())).collect(),
            changes,
            progress: 0,
        };
        let plain = match inputs::call(self.names, self.catalog, self.signature, choices, None) {
            Ok(call) => call,
            Err(reason) => return failed(reason, Vec::new()),
        };
        let slot = match walk::find_input(self.names.resolver, &plain.recipe, self.site) {
            Ok(slot) => slot,
            Err(leads) => {
                let name = self.site.input.name(self.names.resolver, self.site.function);
                return failed(
                    format!("no way was found to give `{name}` a chosen value"),
                    changes(&plain, choices, &leads, None),
                );
            }
        };
        let mut attempt = Attempt { trials: Vec::new(), changes: Vec::new(), progress: 0 };
        for value in values {
            let mut choices = choices.clone();
            choices.insert(slot, refined(value, choices.get(&slot)));
            let trial = inputs::call(self.names, self.catalog, self.signature, &choices, Some(slot)).map(|call| {
                let walks = walk::walks(self.names.resolver, &call.recipe, self.site);
                let later =
                    || walks.iter().flat_map(|walk| &walk.leads[walk.visit.unwrap_or(0).min(walk.leads.len())..]);
                let is_own = |read| read == slot || call.slots.get(&read).is_some_and(|info| info.is_fixed);
                let (is_direct, is_last) = (later().all(|lead| is_own(lead.slot)), later().next().is_none());
                for walk in walks.iter().take(2) {
                    attempt.changes.extend(changes(&call, &choices, &walk.leads, Some(slot)));
                }
                attempt.progress += walks.first().map_or(0, |walk| walk.progress);
                Trial { outcome: Outcome::of(self.names, self.signature, &walks), call, is_direct, is_last }
            });
            attempt.trials.push(trial);
        }
        attempt
    }
}

/// A site's value, with what the search has settled beside it: how a subtype is made, or how a text starts.
fn refined(value: &Choice, settled: Option<&Choice>) -> Choice {
    match (value, settled) {
        (Choice::Subtype(..), Some(made @ Choice::Subtype(..))) => made.clone(),
        (&Choice::Length(length), Some(Choice::Text(start)))
            if start.is_ascii() && (start.len()..=MAX_SPELLED_LENGTH).contains(&length) =>
        {
            Choice::Text(format!("{start:a<length$}").into())
        }
        _ => value.clone(),
    }
}

/// What to try for the inputs that steered a walk, the last first, and then for the receiver. `fixed` keeps its value.
fn changes(call: &Call, choices: &Choices, leads: &[Lead], fixed: Option<Slot>) -> Vec<(Slot, Choice)> {
    let around = |slot: Slot| std::iter::successors(Some(slot), |slot| call.slots.get(slot)?.parent);
    let ways = |slot: Slot| {
        let count = call.slots.get(&slot).map_or(0, |info| info.ways.min(MAX_WAYS));
        (0..count).filter(move |_| count > 1).filter_map(move |way| match choices.get(&slot) {
            Some(Choice::Subtype(ty, _)) => Some((slot, Choice::Subtype(ty.clone(), Some(way)))),
            _ => (Some(slot) != fixed).then_some((slot, Choice::Way(way))),
        })
    };
    let leads = || leads.iter().rev().take(MAX_LEADS);
    let own = leads().flat_map(|lead| {
        let tries = lead
            .tries
            .iter()
            .filter(|choice| Some(lead.slot) != fixed || matches!(choice, Choice::Text(_)))
            .map(|choice| (lead.slot, choice.clone()));
        tries.chain(ways(lead.slot))
    });
    let outer = leads().flat_map(|lead| around(lead.slot).skip(1)).chain([Slot::RECEIVER]).flat_map(ways);
    own.chain(outer).collect()
}
