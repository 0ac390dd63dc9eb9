//! Says in words what a function does on a path, and what sets the path apart from the main one.
//!
//! ```text
//! saves the member
//! throws member missing when the member is missing
//! passes on the charge error
//! returns false when stock is below amount
//! ```

use std::cmp::Ordering;

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::scenario::{Access, Answer, Check, Expected, ExpectedValue, Failure, MockCall};
use lacuna_ir::{Literal, PlanType, Term};

use super::attempt::PlannedTest;
use super::checks::is_query;
use super::paths::Path;
use crate::executor::PathRun;
use crate::inputs::{Picked, ScenarioInputs, Slot};
use crate::names::Names;

/// The longest string that is quoted in a name.
const MAX_QUOTED: usize = 16;

/// Errors whose names do not say what went wrong.
const GENERAL_ERRORS: [&str; 7] = ["", "runtime", "illegal argument", "illegal state", "null pointer", "range", "type"];

/// A fact about an input that decided a branch.
#[derive(Clone, PartialEq)]
pub struct Circumstance {
    slot: Slot,
    /// The fact as a clause, such as `the member is missing`.
    clause: String,
}

/// The facts about the inputs that decided branches, the last branch first.
pub fn circumstances(names: Names, run: &PathRun, inputs: &ScenarioInputs) -> Vec<Circumstance> {
    let (values, slots) = (inputs.values(), inputs.slots());
    let is_answer =
        |slot: Slot| run.trace.calls.iter().any(|call| (0..3).any(|position| call.answer.part(position) == slot));
    let noun = |slot: Slot| {
        let inner = slots.values().find(|info| info.parent == Some(slot)).and_then(|info| info.ty);
        let info = slots.get(&slot)?;
        let ty = info.ty.or(inner).filter(|_| is_answer(slot) || info.name.len() < 3);
        Some(words(ty.map_or(info.name, |ty| names.resolver[ty].name).as_str()))
    };
    let clause = |slot: Slot| {
        let picked = &values.picks.get(&slot)?.picked;
        if let Picked::Failure(method) = picked {
            return Some(format!("{} fails", words(method)));
        }
        let own = noun(slot)?;
        if let Some(comparison) = run.trace.comparisons.iter().rfind(|it| it.slots.contains(&slot)) {
            let (first, second) = (noun(comparison.slots[0])?, noun(comparison.slots[1])?);
            return Some(match comparison.order {
                None if first == second => format!("{first} differs"),
                Some(Ordering::Equal) if first == second => format!("{first} matches"),
                None => format!("{first} differs from {second}"),
                Some(Ordering::Less) => format!("{first} is below {second}"),
                Some(Ordering::Equal) => format!("{first} equals {second}"),
                Some(Ordering::Greater) => format!("{first} exceeds {second}"),
            });
        }
        let is_lookup = is_answer(slot) && is_query(&own);
        Some(match picked {
            Picked::Absent | Picked::Empty if is_lookup => "nothing is found".into(),
            Picked::Absent if is_answer(slot) => format!("the {own} is missing"),
            Picked::Absent => format!("{own} is missing"),
            Picked::Empty => format!("{own} is empty"),
            Picked::Bool(holds) => truth(&own, *holds),
            Picked::Named(value) if value.len() <= MAX_QUOTED => {
                format!(
                    "{own} is {}",
                    if value.starts_with(char::is_alphabetic) { words(value) } else { value.clone() }
                )
            }
            Picked::Length(length) => format!("{own} has length {length}"),
            _ => format!("{own} is set"),
        })
    };
    let deciding = run.branch_inputs.iter().rev().map(|input| input.slot).unique();
    deciding.filter_map(|slot| Some(Circumstance { slot, clause: clause(slot)? })).collect()
}

fn truth(name: &str, holds: bool) -> String {
    let not = if holds { "" } else { "not " };
    match name.split_once(' ') {
        Some(("is", rest)) => format!("{not}{rest}"),
        Some(("has", rest)) => format!("it has {}{rest}", if holds { "" } else { "no " }),
        Some(("can", rest)) => format!("it {} {rest}", if holds { "can" } else { "cannot" }),
        _ if name.starts_with("exists") => format!("it {}", if holds { "exists" } else { "does not exist" }),
        _ => format!("{name} is {holds}"),
    }
}

/// One phrase for each path. They differ wherever the paths' inputs can say how.
pub fn behaviours(paths: &[Path]) -> Vec<String> {
    let main = paths.first().filter(|main| main.succeeds).map_or(&[][..], |main| &main.test.circumstances);
    let mut phrases: Vec<String> = Vec::new();
    for (position, path) in paths.iter().enumerate() {
        let (mut phrase, needs_reason) = outcome(&path.test);
        let differing = path.test.circumstances.iter().filter(|own| !main.contains(own));
        // An input that the main path reads too has certainly been changed. Another may merely lie further on the path.
        let differing = differing.sorted_by_key(|own| main.iter().all(|other| other.slot != own.slot));
        let mut clauses = differing.map(|it| it.clause.as_str()).unique();
        let mut link = "when";
        let is_main = position == 0 && path.succeeds;
        let mut is_needed = needs_reason && !is_main;
        while (is_needed || phrases.contains(&phrase))
            && let Some(clause) = clauses.next()
        {
            phrase = format!("{phrase} {link} {clause}");
            (link, is_needed) = ("and", false);
        }
        phrases.push(phrase);
    }
    phrases
}

/// What the function does, and whether that leaves open when it does so.
fn outcome(test: &PlannedTest) -> (String, bool) {
    let mut phrases = test.checks.iter().filter_map(|check| match check {
        Check::Fails(failure) => Some((0, failing(test, failure))),
        Check::Called(call, _) if !is_query(&call.method) => Some((1, (command(test, call), true))),
        Check::State(_, Expected { value: ExpectedValue::Object { members, .. }, .. }) => {
            let names =
                members.iter().take(2).map(|(Access::Field(name) | Access::Getter(name), _)| without_verb(name));
            Some((2, (format!("updates the {}", names.format(" and ")), true)))
        }
        Check::Returns(results) => Some((
            3,
            (results.iter().find(|it| it.is_known()).map_or("succeeds".into(), |it| returning(test, it)), true),
        )),
        Check::NotCalled(call) => Some((4, (format!("skips {}", words(&call.method)), true))),
        Check::Called(call, _) => Some((5, (format!("calls {}", words(&call.method)), true))),
        Check::State(..) => None,
    });
    phrases.by_ref().min_by_key(|phrase| phrase.0).map(|phrase| phrase.1).unwrap_or_default()
}

fn failing(test: &PlannedTest, failure: &Failure) -> (String, bool) {
    let fails_with_it = |(_, answer): &&(MockCall, Answer)| match answer {
        Answer::Throws(error) => Some(error) == failure.cause.as_ref(),
        Answer::Returns(results) => results.last() == failure.cause.as_ref(),
        _ => false,
    };
    if let Some((call, _)) =
        test.stubs.iter().find(fails_with_it).filter(|_| matches!(failure.cause, Some(Term::Variable(_))))
    {
        let verb = if failure.wraps { "wraps" } else { "passes on" };
        let is_ambiguous = test.stubs.iter().any(|(other, _)| other.method == call.method && other.mock != call.mock);
        let source = if is_ambiguous || is_query(&call.method) { test.givens[call.mock].role } else { call.method };
        return (format!("{verb} the {} error", words(&source)), false);
    }
    let name = match (&failure.cause, &failure.ty) {
        (Some(Term::Constant(sentinel)), _) => words(&sentinel.last()),
        (_, Some(ty)) => type_words(ty).unwrap_or_default(),
        _ => String::new(),
    };
    let name = name.split(' ').filter(|word| !["err", "error", "exception"].contains(word)).join(" ");
    if GENERAL_ERRORS.contains(&name.as_str()) { ("fails".into(), true) } else { (format!("fails with {name}"), true) }
}

/// A command as a phrase: `save(member)` becomes `saves the member`.
fn command(test: &PlannedTest, call: &MockCall) -> String {
    let name = words(&call.method);
    let (verb, rest) = name.split_once(' ').unwrap_or((&name, ""));
    let verb = match verb {
        _ if ["s", "sh", "ch", "x", "o"].iter().any(|ending| verb.ends_with(ending)) => format!("{verb}es"),
        _ if let Some(stem) = verb.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) => {
            format!("{stem}ies")
        }
        _ => format!("{verb}s"),
    };
    let object = call.args.iter().rev().find_map(|arg| noun(test, &arg.expected));
    match (rest, object) {
        ("", Some(object)) => format!("{verb} the {object}"),
        ("", None) => format!("calls {name}"),
        _ => format!("{verb} {rest}"),
    }
}

fn returning(test: &PlannedTest, result: &Expected) -> String {
    let what = match &result.value {
        ExpectedValue::Equal(Term::Literal { value, .. }) => match value {
            Literal::Null | Literal::Undefined => "nothing".into(),
            Literal::Bool(value) => value.to_string(),
            Literal::Int { value: 0, .. } => "zero".into(),
            Literal::Text(text) if text.is_empty() => "an empty string".into(),
            Literal::Text(_) => "the text".into(),
            _ => "the value".into(),
        },
        ExpectedValue::Equal(Term::Constant(name)) => words(&name.last()),
        ExpectedValue::Wrapped(None) => "nothing".into(),
        ExpectedValue::List { items, .. } if items.is_empty() => "an empty list".into(),
        _ => format!("the {}", noun(test, result).unwrap_or("result".into())),
    };
    format!("returns {what}")
}

fn noun(test: &PlannedTest, expected: &Expected) -> Option<String> {
    match &expected.value {
        ExpectedValue::Same(variable) => type_words(&test.givens[*variable].ty),
        ExpectedValue::Object { class, .. } => type_words(class.as_ref().unwrap_or(&expected.ty)),
        ExpectedValue::Wrapped(inner) => noun(test, inner.as_ref()?),
        ExpectedValue::List { items, .. } => noun(test, items.first()?).map(|item| plural(&item)),
        _ => matches!(expected.ty, PlanType::Named { kind: Some(_), .. }).then(|| type_words(&expected.ty))?,
    }
}

fn plural(noun: &str) -> String {
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        Some(stem) => format!("{stem}ies"),
        None if noun.ends_with('s') => noun.into(),
        None => format!("{noun}s"),
    }
}

fn type_words(ty: &PlanType) -> Option<String> {
    match ty {
        PlanType::Named { name, .. } => Some(words(&name.last())),
        PlanType::Pointer(inner) | PlanType::Nullable(inner) => type_words(inner),
        _ => None,
    }
}

fn without_verb(getter: &str) -> String {
    let name = words(getter);
    name.strip_prefix("get ").or(name.strip_prefix("is ")).unwrap_or(&name).to_owned()
}

fn words(name: &str) -> String {
    name.to_snake_case().replace('_', " ")
}
