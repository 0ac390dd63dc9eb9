//! Names the paths of a function by what it does on each, and by what sets the path apart from the main one.
//!
//! ```text
//! saves the member
//! fails with not found when the member is missing
//! passes on the charge error
//! returns false when stock is below amount
//! ```

mod circumstances;
mod outcomes;
mod results;

pub use circumstances::{Circumstance, Kind, circumstances};
use itertools::Itertools;
use lacuna_ir::scenario::Check;
use lacuna_ir::{FuncId, FuncKey};
use outcomes::{Outcome, outcomes};
pub use results::ResultWords;

use super::fallbacks::MIN_FALLBACKS;
use super::paths::Path;
use crate::names::Names;
use crate::words::words;

/// How many words of an error's message may stand in a name.
const MAX_MESSAGE_WORDS: usize = 9;
const MAX_CLAUSES: usize = 3;

/// One phrase for each path of a function. It is `None` for a path that no words tell from an earlier one.
pub fn behaviours(names: Names, function: FuncKey, paths: &[Path]) -> Vec<Option<String>> {
    let main = paths.first().filter(|main| main.succeeds);
    let name = names.resolver[function].name;
    let of_main = main.map(|main| outcomes(&name, &main.test)).unwrap_or_default();
    // Another path is named after what it does differently.
    let outcome = |(position, path): (usize, &Path)| {
        let mut own = outcomes(&name, &path.test);
        let is_new = |own: &Outcome| of_main.iter().all(|other| other.phrase != own.phrase);
        let at = own.iter().position(|own| position > 0 && is_new(own)).unwrap_or_default();
        (!own.is_empty()).then(|| own.swap_remove(at))
    };
    let chosen = paths.iter().enumerate().map(outcome).collect_vec();
    let overload = overload(names, function);
    let mut phrases: Vec<Option<String>> = Vec::new();
    for (position, (path, outcome)) in paths.iter().zip(&chosen).enumerate() {
        let phrase = outcome.as_ref().and_then(|outcome| {
            let start = format!("{}{overload}", outcome.phrase);
            if position == 0 && path.succeeds {
                let reason = outcome.needs_reason.then(|| main_reason(paths)).flatten();
                return Some(start + &reason.unwrap_or_default());
            }
            let is_shared = chosen.iter().flatten().filter(|other| other.phrase == outcome.phrase).count() > 1;
            let needs_reason = outcome.needs_reason || is_shared || !is_failure(path);
            let mut candidates = variants(&start, needs_reason, path, main);
            candidates.retain(|candidate| !phrases.iter().flatten().contains(candidate));
            candidates.into_iter().next()
        });
        phrases.push(phrase);
    }
    phrases
}

fn is_failure(path: &Path) -> bool {
    path.test.checks.iter().any(|check| matches!(check, Check::Fails(_)))
}

/// The names that a path other than the main one could have, best first.
fn variants(start: &str, needs_reason: bool, path: &Path, main: Option<&Path>) -> Vec<String> {
    let reasons = reasons(path, main);
    let clauses = reasons.iter().map(|reason| reason.1.as_str()).unique().take(MAX_CLAUSES).collect_vec();
    let lacks = reasons.iter().filter(|reason| matches!(reason.0.kind, Kind::Absent | Kind::Empty));
    if path.succeeds && lacks.count() >= MIN_FALLBACKS {
        return vec![format!("{start} when the optional values are missing")];
    }
    let mut reasoned = (1..=clauses.len()).map(|count| format!("{start} when {}", clauses[..count].join(" and ")));
    let by_message = message_words(path).map(|message| format!("fails with {message}"));
    let says_little = |it: &Circumstance| it.kind == Kind::Typical && it.fault.is_none() && !it.is_answer;
    let is_unsure = reasons.first().is_some_and(|reason| reason.0.kind == Kind::Incidental || says_little(reason.0));
    // `fails with not found when the cart is missing` says the same thing twice.
    let is_implied = ["not found", "invalid", "no such"].iter().any(|words| start.contains(words));
    let short = clauses.first().filter(|_| is_implied && is_failure(path)).map(|clause| format!("fails when {clause}"));
    let bare = start.to_owned();
    let first =
        [(!needs_reason).then(|| bare.clone()), by_message.clone().filter(|_| is_unsure), short, reasoned.next()];
    let unusual = reasons.iter().filter(|reason| reason.0.kind.is_unusual()).map(|it| format!("{start} when {}", it.1));
    first.into_iter().flatten().chain(by_message).chain(unusual).chain(reasoned).chain([bare]).collect()
}

/// The circumstances in which a path differs from the main one, the decisive one first, each with its clause.
fn reasons<'p>(path: &'p Path, main: Option<&Path>) -> Vec<(&'p Circumstance, String)> {
    let usual = main.map_or(&[][..], |main| &main.test.circumstances);
    let counterpart = |own: &Circumstance| usual.iter().rfind(|other| other.slot == own.slot);
    let is_usual = |own: &Circumstance| usual.iter().any(|it| it.slot == own.slot && it.clause == own.clause);
    // A typical value only matters in contrast with what the main path has there.
    let is_cause = |own: &Circumstance| !path.succeeds && own.is_answer && path.test.circumstances.first() == Some(own);
    let matters = |own: &&Circumstance| {
        own.kind != Kind::Typical || own.fault.is_some() || counterpart(own).is_some() || is_cause(own)
    };
    let mut differing = path.test.circumstances.iter().filter(|own| !is_usual(own)).filter(matters).collect_vec();
    if path.succeeds {
        // An input that the main path reads too has certainly been changed. Another may merely lie further on the path.
        // A stub that fails says most of all.
        differing.sort_by_key(|own| (own.kind != Kind::Failing, counterpart(own).is_none(), !own.kind.is_unusual()));
    }
    let clause = |own: &Circumstance| match (&own.fault, counterpart(own)) {
        (Some(fault), _) if !path.succeeds => fault.clone(),
        (_, Some(other)) if own.kind == Kind::Typical && other.kind == Kind::Specific => {
            let is_plural = own.noun.ends_with('s') && crate::words::singular(&own.noun) != own.noun;
            let was_number = other.clause.rsplit(' ').next().is_some_and(|last| last.parse::<f64>().is_ok());
            let state = match () {
                () if was_number && own.is_text => "is not a number",
                () if is_plural => "do not match",
                () => "does not match",
            };
            format!("{} {state}", own.noun)
        }
        _ => own.clause.clone(),
    };
    differing.into_iter().map(|own| (own, clause(own))).collect()
}

/// Why the main path ends as it does, by the input that decided last.
fn main_reason(paths: &[Path]) -> Option<String> {
    let (main, others) = paths.split_first()?;
    if others.len() > 1 && others.iter().all(|other| !other.succeeds) {
        return Some(" for valid input".into());
    }
    let all = &main.test.circumstances;
    let last = all.iter().take(2).find(|it| it.kind != Kind::Typical).or(all.first())?;
    let of_others = || others.iter().flat_map(|other| &other.test.circumstances).filter(|it| it.slot == last.slot);
    let is_about_presence =
        last.fault.is_none() && of_others().all(|it| it.kind.is_unusual() || it.clause == last.clause);
    Some(match last.kind {
        Kind::Typical if !last.is_answer && (!is_about_presence || of_others().next().is_none()) => {
            let noun = last.noun.trim_start_matches("the ");
            format!(" for {}typical {noun}", if crate::words::singular(noun) == noun { "a " } else { "" })
        }
        _ => format!(" when {}", last.clause),
    })
}

/// The kinds of the absent or empty inputs and failing stubs that a path has, where the main path has none.
pub fn unusual_inputs(path: &Path, main: &Path) -> Vec<Kind> {
    reasons(path, Some(main)).iter().map(|reason| reason.0.kind).filter(|kind| kind.is_unusual()).collect()
}

/// The first words of the message that a path fails with, up to the values in it.
fn message_words(path: &Path) -> Option<String> {
    let message = path.test.checks.iter().find_map(|check| match check {
        Check::Fails(failure) => failure.message.as_ref(),
        _ => None,
    })?;
    let start = words(message.split(|letter: char| !letter.is_alphanumeric() && !" _'".contains(letter)).next()?);
    let mut kept = start.split(' ').take(MAX_MESSAGE_WORDS).collect_vec();
    let is_dangling = |word: &mut &str| {
        !word.contains(char::is_alphabetic) || "with for the a of to by than at id".split(' ').any(|own| own == *word)
    };
    while kept.pop_if(is_dangling).is_some() {}
    (kept.len() > 1).then(|| kept.join(" "))
}

/// The words that tell a function from an earlier overload, such as ` for a cluster id`. Empty for the first overload.
fn overload(names: Names, function: FuncKey) -> String {
    let code = names.resolver.code(function.file);
    let own = &code[function.id];
    let is_namesake =
        |&id: &FuncId| (code[id].name, code[id].parent, code[id].receiver.is_some()) == (own.name, own.parent, false);
    let earlier =
        code.function_ids().filter(|&id| code[id].is_written()).filter(is_namesake).take_while(|&id| id != function.id);
    let Some(other) = earlier.last().filter(|_| names.semantics().overloads) else { return String::new() };
    let params = |id: FuncId| code[id].params.iter().map(|&param| code[param].name).collect_vec();
    let (ours, theirs) = (params(function.id), params(other));
    // A name such as `e` says less than its type.
    let added = ours.iter().find(|it| !theirs.contains(it) && (it.len() > 3 || *it == "id"));
    match (added, theirs.iter().find(|it| !ours.contains(it) && it.len() > 3), own.params.last()) {
        (Some(added), ..) => format!(" given {}", words(added)),
        (None, Some(dropped), _) => format!(" without {}", words(dropped)),
        (None, None, None) => " without arguments".into(),
        (None, None, last) => {
            let ty = last.map(|&param| names.describe(&names.resolver.var_ty(function.to(param))));
            format!(" given {}", words(&ty.unwrap_or_default()))
        }
    }
}
