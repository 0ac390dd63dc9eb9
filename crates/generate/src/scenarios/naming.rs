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
use lacuna_ir::{FuncId, FuncKey, Literal, PlanType, Term};
use lacuna_language::library::FIXED_NOW;
use lacuna_language::serving::status_words;

use super::attempt::PlannedTest;
use super::checks::is_query;
use super::paths::Path;
use crate::calendar::Time;
use crate::executor::PathRun;
use crate::inputs::{Picked, ScenarioInputs, Slot};
use crate::names::Names;
use lacuna_semantic::resolve::Ty;

/// The longest string that is quoted in a name.
const MAX_QUOTED: usize = 16;

/// Errors whose names do not say what went wrong.
const GENERAL_ERRORS: [&str; 9] =
    ["api", "app", "", "runtime", "illegal argument", "illegal state", "null pointer", "range", "type"];

const STATUS_ERRORS: [&str; 8] = [
    "bad request",
    "unauthorized",
    "forbidden",
    "conflict",
    "http",
    "service",
    "unprocessable entity",
    "response status",
];

/// First words of functions whose remaining words name their result.
const RESULT_VERBS: [&str; 8] = ["get", "calculate", "compute", "build", "format", "generate", "extract", "resolve"];

/// The verbs of calls that can name a test, since they say what it is about.
const COMMAND_VERBS: &str = "activate add apply approve archive assign audit block book cancel charge clear close commit \
    confirm create deactivate delete disable dispatch emit enable enqueue evict execute follow grant increment insert \
    invalidate lock mark merge move notify persist post publish push put record refund register reject release remove \
    rename replace reserve reset restore revoke rollback save schedule send set store submit subscribe unlock update \
    upload upsert write";

/// The last words in the name of a collaborator that stores what the other words name.
const STORE_WORDS: [&str; 4] = [" repository", " repo", " model", " service"];
const STORING_VERBS: [&str; 7] = ["create", "save", "insert", "update", "upsert", "delete", "remove"];

/// A fact about an input that decided a branch.
#[derive(Clone, PartialEq)]
pub struct Circumstance {
    slot: Slot,
    /// The fact as a clause, such as `the member is missing`.
    clause: String,
    /// The input is missing or empty, or a stub fails.
    is_unusual: bool,
    /// The input has a typical value, which says nothing by itself.
    is_typical: bool,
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
    let sentinel_in = |slot: Slot| match &values.picks.get(&slot)?.picked {
        Picked::Named(name) => words(name).strip_prefix("err ").map(String::from),
        _ => None,
    };
    let clause = |slot: Slot| {
        let picked = &values.picks.get(&slot)?.picked;
        if let Picked::Failure(method) = picked {
            let sentinel = (0..3).find_map(|position| sentinel_in(slot.part(position)));
            return Some(format!(
                "{} fails{}",
                words(method),
                sentinel.map(|it| format!(" with {it}")).unwrap_or_default()
            ));
        }
        if is_answer(slot) && sentinel_in(slot).is_some() {
            return None;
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
            Picked::Absent if is_answer(slot) && own == words(&slots.get(&slot)?.name) => {
                format!("{own} returns nothing")
            }
            Picked::Absent if is_answer(slot) => format!("the {own} is missing"),
            Picked::Absent => format!("{own} is missing"),
            Picked::Empty => format!("{own} is empty"),
            Picked::Bool(holds) => truth(&own, *holds),
            Picked::Named(value) if let Some(order) = order_to_now(value) => {
                format!("{own} is {}", ["in the past", "now", "in the future"][(order as isize + 1) as usize])
            }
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
    let circumstance = |slot: Slot| {
        let picked = &values.picks.get(&slot)?.picked;
        if *picked == Picked::Absent && slots.get(&slot).is_some_and(|info| info.constructions == 1) {
            return None;
        }
        let is_unusual = matches!(picked, Picked::Absent | Picked::Empty | Picked::Failure(_));
        let clause = clause(slot)?;
        Some(Circumstance { slot, is_unusual, is_typical: clause.ends_with(" is set"), clause })
    };
    let mut all = deciding.filter_map(circumstance).collect_vec();
    // Two answers of one type are told apart by their methods.
    let is_ambiguous = |own: &Circumstance| {
        slots.get(&own.slot).is_some_and(|info| {
            let is_rival = |other: &Circumstance| {
                other.slot != own.slot
                    && is_answer(other.slot)
                    && noun(other.slot) == noun(own.slot)
                    && slots.get(&other.slot).is_some_and(|other| other.name != info.name)
            };
            own.is_unusual && is_answer(own.slot) && all.iter().any(is_rival)
        })
    };
    for position in all.iter().positions(is_ambiguous).collect_vec() {
        all[position].clause = format!("{} returns nothing", words(&slots[&all[position].slot].name));
    }
    all
}

/// How a time compares with the fixed clock. `None` for any other text.
fn order_to_now(text: &str) -> Option<Ordering> {
    let time = Time::parse(text)?;
    Some(time.nanoseconds.cmp(&Time::parse(FIXED_NOW)?.in_form(time.form).nanoseconds))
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

/// One phrase for each path of a function. They differ wherever the paths' inputs can say how.
pub fn behaviours(names: Names, function: FuncKey, paths: &[Path]) -> Vec<String> {
    let main = paths.first().filter(|main| main.succeeds).map_or(&[][..], |main| &main.test.circumstances);
    let subject = words(&names.resolver[function].name);
    let outcomes = paths.iter().map(|path| outcome(&subject, &path.test)).collect_vec();
    let overload = overload(names, function);
    let mut phrases: Vec<String> = Vec::new();
    for (position, (path, (outcome, needs_reason))) in paths.iter().zip(&outcomes).enumerate() {
        let is_main = position == 0 && path.succeeds;
        let differing =
            path.test.circumstances.iter().filter(|own| if is_main { own.is_unusual } else { !main.contains(own) });
        // An input that the main path reads too has certainly been changed. Another may merely lie further on the path.
        let counterpart = |own: &Circumstance| main.iter().find(|other| other.slot == own.slot && !is_main);
        let differing = differing.sorted_by_key(|own| (counterpart(own).is_none(), !own.is_unusual));
        let clause = |own: &Circumstance| match counterpart(own) {
            Some(other) if own.is_typical && !other.is_typical && !other.is_unusual => {
                own.clause.replace(" is set", " has another value")
            }
            _ => own.clause.clone(),
        };
        let mut clauses = differing.map(clause).unique();
        let mut phrase = format!("{outcome}{overload}");
        let mut link = "when";
        let mut is_needed = *needs_reason || outcomes.iter().filter(|other| other.0 == *outcome).count() > 1;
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
    match (ours.iter().find(|it| !theirs.contains(it)), theirs.iter().find(|it| !ours.contains(it)), own.params.last())
    {
        (Some(added), ..) => format!(" given {}", words(added)),
        (None, Some(dropped), _) => format!(" without {}", words(dropped)),
        (None, None, last) => {
            let ty = last.map(|&param| names.describe(&names.resolver.var_ty(function.to(param))));
            format!(" given {}", words(&ty.unwrap_or_default()))
        }
    }
}

/// What the function does, and whether that leaves open when it does so. `subject` is the function's name in words.
fn outcome(subject: &str, test: &PlannedTest) -> (String, bool) {
    let ranked = test.checks.iter().filter_map(|check| {
        Some(match check {
            Check::Replies(reply) => {
                let status = status_words(reply.status.into()).map_or(reply.status.to_string(), String::from);
                (0, format!("responds with {status}"))
            }
            Check::Fails(failure) => return Some((0, failing(test, failure))),
            Check::Called(call, _) if let Some(status) = status_of(call) => (0, format!("responds with {status}")),
            Check::Called(call, _) if words(&call.method).is_empty() => {
                (5, format!("calls {}", words(&test.givens[call.mock].role)))
            }
            Check::Called(call, _) if test.stubs.len() == 1 && subject.starts_with(&words(&call.method)) => {
                let rank = if is_query(&call.method) { 5 } else { 1 };
                (rank, format!("delegates to the {}", words(&test.givens[call.mock].role)))
            }
            Check::Called(call, _) if is_command(&call.method) => (1, command(test, call)),
            Check::State(_, Expected { value: ExpectedValue::Object { members, .. }, .. }) => {
                let names =
                    members.iter().take(2).map(|(Access::Field(name) | Access::Getter(name), _)| without_verb(name));
                (2, format!("updates the {}", names.format(" and ")))
            }
            Check::Returns(results) => match results.iter().find(|it| it.is_known()) {
                Some(result) if matches!(test.act, Term::Request(_)) => (0, returning(subject, test, result)),
                Some(result) => (3, returning(subject, test, result)),
                None => (3, "succeeds".into()),
            },
            Check::NotCalled(call) => (4, format!("skips {}", words(&call.method))),
            Check::Called(call, _) if !is_query(&call.method) => (4, format!("calls {}", words(&call.method))),
            Check::Called(call, _) => (5, format!("calls {}", words(&call.method))),
            Check::State(..) => return None,
        })
        .map(|(rank, phrase)| (rank, (phrase, true)))
    });
    ranked.min_by_key(|phrase| phrase.0).map(|phrase| phrase.1).unwrap_or_default()
}

/// Whether a method's name is that of an action on the application's data. A `createQueryBuilder` is only a step.
fn is_command(method: &str) -> bool {
    let name = words(method);
    let is_step = name.ends_with("builder") || name.ends_with("query");
    !is_step && COMMAND_VERBS.split_whitespace().any(|verb| name.split(' ').next() == Some(verb))
}

/// The status that a call such as `response.status(404)` sets.
fn status_of(call: &MockCall) -> Option<String> {
    match call
        .args
        .first()
        .filter(|_| ["status", "sendStatus", "code"].contains(&call.method.as_str()))?
        .expected
        .term()?
    {
        Term::Literal { value: Literal::Int { value, .. }, .. } => Some(value.to_string()),
        Term::Constant(status) => Some(words(&status.last())),
        _ => None,
    }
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
    if GENERAL_ERRORS.contains(&name.as_str()) {
        return ("fails".into(), true);
    }
    // A status such as `bad request` does not say what was wrong either.
    (format!("fails with {name}"), STATUS_ERRORS.contains(&name.as_str()))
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
    // `invites.create({ … })` creates the invite, although its argument has no type with a name.
    let store = words(&test.givens[call.mock].role);
    let stored = STORE_WORDS.iter().find_map(|word| store.strip_suffix(word)).or(test.givens[call.mock]
        .mocked
        .as_ref()
        .filter(|ty| **ty == Ty::Unknown && test.givens[call.mock].is_named)
        .map(|_| store.as_str()));
    let is_storing = STORING_VERBS.iter().any(|verb| name.split(' ').next() == Some(verb));
    let object = object.or(stored
        .filter(|stored| is_storing && !stored.is_empty())
        .map(|stored| stored.trim_end_matches('s').to_owned()));
    match (rest, object) {
        ("" | "all" | "one" | "and flush", Some(object)) => format!("{verb} the {object}"),
        ("", None) => format!("calls {name}"),
        _ => format!("{verb} {rest}"),
    }
}

fn returning(subject: &str, test: &PlannedTest, result: &Expected) -> String {
    // `getTotalPrice` returns the total price.
    let own = subject
        .split_once(' ')
        .filter(|(verb, _)| RESULT_VERBS.contains(verb))
        .map(|(_, rest)| rest.split(" by ").next().unwrap_or(rest));
    let named = |general: &str| {
        format!("the {}", own.filter(|own| !own.starts_with("by ") && own.len() < 24).unwrap_or(general))
    };
    if let Some(status) = status(result) {
        return format!("responds with {status}");
    }
    let what = match &result.value {
        ExpectedValue::Equal(Term::Literal { value, .. }) => match value {
            Literal::Null | Literal::Undefined => "nothing".into(),
            Literal::Bool(value) => value.to_string(),
            Literal::Int { value: 0, .. } => "zero".into(),
            Literal::Text(text) if text.is_empty() => "an empty string".into(),
            Literal::Text(_) => named("text"),
            _ => named("value"),
        },
        // The only instance of an object is named after its class.
        ExpectedValue::Equal(Term::Constant(name)) => {
            words(name.path.iter().rfind(|part| **part != "INSTANCE").unwrap_or(&name.last()))
        }
        ExpectedValue::Wrapped(None) => "nothing".into(),
        ExpectedValue::List { items, .. } if items.is_empty() => "an empty list".into(),
        _ => noun(test, result).map_or_else(|| named("result"), |noun| format!("the {noun}")),
    };
    format!("returns {what}")
}

/// The HTTP status of a response, in words.
fn status(result: &Expected) -> Option<String> {
    let ExpectedValue::Object { members, .. } = &result.value else { return None };
    let (Access::Field(name) | Access::Getter(name), first) = members.first()?;
    let is_response = type_words(&result.ty).is_none_or(|ty| ty.starts_with("response"));
    match first.term().filter(|_| is_response && without_verb(name).starts_with("status"))? {
        Term::Literal { value: Literal::Int { value, .. }, .. } => status_words(value).map(String::from),
        Term::Constant(constant) => Some(words(&constant.last())),
        _ => None,
    }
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
