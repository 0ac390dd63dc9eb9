//! Puts into words the facts about the inputs that decided a path.
//!
//! ```text
//! members.findById(7) returns nothing       the member is missing
//! encoder.matches(pin, hash) is false       the pin does not match
//! cart.items is an empty list               the cart has no items
//! ```

use std::cmp::Ordering;

use itertools::Itertools;
use lacuna_ir::{FuncKey, Modifiers, PrimitiveKind};
use lacuna_language::library::{FIXED_NOW, Operation};
use lacuna_semantic::resolve::Ty;
use rustc_hash::FxHashMap;

use crate::calendar::Time;
use crate::executor::{Data, Fact, PathEnd, PathRun, StubbedCall, Trace};
use crate::inputs::{Picked, ScenarioInputs, ScenarioValues, Slot, SlotInfo};
use crate::names::Names;
use crate::verbs::{Verb, is_query};
use crate::words::{class_noun, plural, singular, stored_noun, verb_and_object, words};

/// The longest string that is quoted in a name.
const MAX_QUOTED: usize = 16;

/// A fact about an input that decided a branch.
#[derive(Clone, PartialEq)]
pub struct Circumstance {
    pub slot: Slot,
    /// The words for the input.
    pub noun: String,
    /// The fact as a clause, such as `the member is missing`.
    pub clause: String,
    /// A better clause for a path that fails, such as `amount is too large`.
    pub fault: Option<String>,
    pub kind: Kind,
    pub is_text: bool,
    /// The input is what a stub returns.
    pub is_answer: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Absent,
    Empty,
    /// A stub fails.
    Failing,
    Specific,
    /// The input has a value that the search chose, but it may not be what decided the path.
    Incidental,
    /// The input has a typical value, which says nothing by itself.
    Typical,
}

impl Kind {
    pub fn is_unusual(self) -> bool {
        matches!(self, Kind::Absent | Kind::Empty | Kind::Failing)
    }
}

struct Describer<'d> {
    names: Names<'d>,
    trace: &'d Trace,
    values: &'d ScenarioValues,
    slots: &'d FxHashMap<Slot, SlotInfo>,
    deciding: Vec<Slot>,
}

/// The facts about the inputs that decided branches, the last branch first.
pub fn circumstances(names: Names, function: FuncKey, run: &PathRun, inputs: &ScenarioInputs) -> Vec<Circumstance> {
    let slot = Slot::argument(0);
    let deciding = run.branch_inputs.iter().rev().map(|input| input.slot).unique().collect();
    let describer = Describer { names, trace: &run.trace, values: &inputs.values(), slots: &inputs.slots(), deciding };
    let mut all = describer.deciding.iter().filter_map(|&slot| describer.about(slot)).flatten().collect_vec();
    // Two objects with the same values may still differ for a reason of their own, as when neither has an id.
    let has_own_reason = all.iter().any(|it| it.kind.is_unusual() && it.slot != slot);
    if let Some(clause) = counterpart(names, function, run, inputs).filter(|_| !has_own_reason) {
        let (noun, clause) = ("other".into(), clause.into());
        let (kind, is_text, is_answer) = (Kind::Absent, false, false);
        return vec![Circumstance { slot, noun, clause, fault: None, kind, is_text, is_answer }];
    }
    if run.trace.ends_without_input && matches!(run.end, PathEnd::Throws(_)) {
        all.iter_mut().filter(|it| it.kind != Kind::Typical).for_each(|it| it.kind = Kind::Incidental);
    }
    all
}

/// The clause for the argument of a method that compares its object with another.
fn counterpart(names: Names, function: FuncKey, run: &PathRun, inputs: &ScenarioInputs) -> Option<&'static str> {
    let (slot, values) = (Slot::argument(0), inputs.values());
    let is_object = |slot| run.trace.inputs.get(&slot).is_some_and(|input| input.data.object().is_some());
    match values.picks.get(&slot)?.picked {
        Picked::Receiver { is_copy: true } => Some("the values are the same"),
        Picked::Receiver { is_copy: false } => Some("given itself"),
        _ if names.resolver[function].name != "equals"
            || !names.semantics().overloads
            || !is_object(Slot::RECEIVER) =>
        {
            None
        }
        Picked::Absent => Some("given null"),
        _ => Some(if is_object(slot) { "the values differ" } else { "given another type" }),
    }
}

impl Describer<'_> {
    fn about(&self, slot: Slot) -> Option<Vec<Circumstance>> {
        let picked = &self.values.picks.get(&slot)?.picked;
        let call = self.call_of(slot);
        let cannot_be_built = self.slots.get(&slot).is_some_and(|info| info.constructions == 1);
        if *picked == Picked::Absent && cannot_be_built || call.is_some() && self.sentinel_in(slot).is_some() {
            return None;
        }
        let noun = self.noun(slot)?;
        let is_text = self.trace.inputs.get(&slot).is_some_and(|input| input.data.text().is_some());
        let is_answer = call.is_some();
        let said =
            |clause, kind| Circumstance { slot, noun: noun.clone(), clause, fault: None, kind, is_text, is_answer };
        let facts = self.trace.facts.iter().rev().filter(|fact| fact.0 == slot).map(|fact| &fact.1);
        let lack = match picked {
            Picked::Absent => Some(Kind::Absent),
            Picked::Empty => Some(Kind::Empty),
            Picked::Failure(_) => Some(Kind::Failing),
            _ => None,
        };
        if let Some(kind) = lack {
            return Some(vec![said(self.lack(slot, picked, &noun), kind)]);
        }
        let stated = facts.clone().filter_map(|fact| self.fact(fact, &noun)).unique();
        let mut all = stated.map(|clause| said(clause, Kind::Specific)).collect_vec();
        let mut own = match self.value(slot, picked, &noun) {
            Some(clause) if matches!(picked, Picked::Length(_)) => said(clause, Kind::Incidental),
            Some(clause) => said(clause, Kind::Specific),
            None if call.is_some_and(|_| self.is_object(slot)) => said(format!("the {noun} exists"), Kind::Typical),
            None => said(format!("{noun} is set"), Kind::Typical),
        };
        let is_plain = [" is zero", " is negative", "no row matches"].iter().any(|end| own.clause.ends_with(end));
        if let Some(&Fact::Limited(order)) = facts.clone().next().filter(|_| !is_plain) {
            let is_length = self.trace.inputs.get(&slot).is_none_or(|input| input.data.number().is_none());
            let words = if is_length {
                ["too short", "at the limit", "too long"]
            } else {
                ["too small", "at the limit", "too large"]
            };
            own.kind = match own.kind {
                Kind::Typical => Kind::Typical,
                _ if order == Ordering::Equal => Kind::Incidental,
                _ => Kind::Specific,
            };
            own.fault = Some(format!("{noun} is {}", by_order(words, order)));
        }
        all.insert(if own.fault.is_some() || is_plain { 0 } else { all.len() }, own);
        Some(all)
    }

    /// The call whose answer is in a slot.
    fn call_of(&self, slot: Slot) -> Option<&StubbedCall> {
        let answers = |call: &&StubbedCall| call.answer == slot || (0..3).any(|at| call.answer.part(at) == slot);
        // The content of a page or an optional has the name of the value around it.
        let around = || {
            let info = self.slots.get(&slot)?;
            info.parent
                .filter(|parent| self.slots.get(parent).is_some_and(|it| it.name == info.name && it.ty.is_none()))
        };
        self.trace.calls.iter().find(answers).or_else(|| self.call_of(around()?))
    }

    fn is_list(&self, slot: Slot) -> bool {
        self.trace.inputs.get(&slot).is_some_and(|input| input.data.items().is_some())
    }

    fn is_object(&self, slot: Slot) -> bool {
        self.trace
            .inputs
            .get(&slot)
            .is_some_and(|input| input.data.object().is_some() || matches!(input.data, Data::Optional(_)))
    }

    /// The words of the sentinel error in a slot: `not found` for `ErrNotFound`.
    fn sentinel_in(&self, slot: Slot) -> Option<String> {
        match &self.values.picks.get(&slot)?.picked {
            Picked::Named(name) => words(name).strip_prefix("err ").map(String::from),
            _ => None,
        }
    }

    /// The words for an input. A field is named with its object if another input has the same name.
    fn noun(&self, slot: Slot) -> Option<String> {
        if let Some(call) = self.call_of(slot) {
            return Some(self.answer_noun(slot, call));
        }
        let info = self.slots.get(&slot)?;
        if let Some(wrapper) = info.parent.filter(|&parent| self.only_wraps(parent, slot)) {
            return self.noun(wrapper);
        }
        let is_time =
            self.trace.inputs.get(&slot).is_some_and(|input| input.data.parsed_text().and_then(Time::parse).is_some());
        let own = if is_time && info.name.len() < 3 { "the time".into() } else { self.bare_noun(info) };
        let is_namesake = |other: &Slot| {
            *other != slot && self.slots.get(other).is_some_and(|it| it.name == info.name && it.parent != Some(slot))
        };
        let arguments = (0..8).map(Slot::argument);
        let is_ambiguous = own == "id" || self.deciding.iter().copied().chain(arguments).any(|it| is_namesake(&it));
        Some(match self.owner(slot).filter(|owner| is_ambiguous && !own.starts_with(owner) && !owner.ends_with(&own)) {
            Some(owner) => format!("{owner} {own}"),
            None => own,
        })
    }

    /// Whether the object in `outer` is a class such as `AccountId`, which has only the plain value in `inner`.
    fn only_wraps(&self, outer: Slot, inner: Slot) -> bool {
        let resolver = self.names.resolver;
        let class = self.slots.get(&outer).and_then(|info| info.ty).filter(|_| outer != Slot::RECEIVER);
        let fields = class.into_iter().flat_map(|class| resolver[class].fields.iter().map(move |&id| class.to(id)));
        let own = fields.filter(|&field| !resolver[field].modifiers.contains(Modifiers::STATIC));
        own.count() == 1
            && !outer.is_argument()
            && self.call_of(outer).is_none()
            && self.trace.inputs.get(&inner).is_some_and(|input| input.data.text().is_some())
    }

    fn bare_noun(&self, info: &SlotInfo) -> String {
        match info.ty.filter(|_| info.name.len() < 3) {
            Some(ty) => class_noun(&self.names.resolver[ty].name),
            None if info.name.len() < 2 => "the argument".into(),
            None => words(&info.name),
        }
    }

    /// The words for the object that has the input in a slot as a field, unless that is the receiver.
    fn owner(&self, slot: Slot) -> Option<String> {
        let parent = self.slots.get(&slot)?.parent.filter(|&parent| parent != Slot::RECEIVER)?;
        let info = self.slots.get(&parent)?;
        let is_field = info.name != self.slots.get(&slot)?.name;
        let of_answer = || Some(self.answer_noun(parent, self.call_of(parent)?)).filter(|noun| noun != "result");
        let class = info.ty.map(|ty| self.names.resolver[ty].name).or(self.values.models.get(&parent).copied());
        class.map(|name| class_noun(&name)).or_else(of_answer).filter(|_| is_field)
    }

    /// The words for the two objects that a slot relates, if it is an id such as `album.user.id` or `album.userId`.
    fn relation(&self, slot: Slot) -> Option<(String, String)> {
        let info = self.slots.get(&slot)?;
        let (holder, related) = match words(&info.name).strip_suffix(" id") {
            Some(related) => (slot, related.to_owned()),
            None if info.name == "id" => (info.parent?, words(&self.slots.get(&info.parent?)?.name)),
            None => return None,
        };
        // The `userId` of a user is its own id, and only what a stub has returned is known to be stored.
        let is_stored = self.call_of(self.slots.get(&holder)?.parent?).is_some();
        self.owner(holder).filter(|owner| *owner != related && is_stored).map(|owner| (owner, related))
    }

    fn collaborator(&self, call: &StubbedCall) -> Option<String> {
        self.values.givens.iter().find(|given| given.slot == call.mock).map(|given| given.role.to_string())
    }

    /// The words for what a stub returns: its class, or else what its method or its mock is named after.
    fn answer_noun(&self, slot: Slot, call: &StubbedCall) -> String {
        if let Some(model) = self.values.models.get(&slot) {
            return words(model);
        }
        if let Some(class) = content_class(&call.method.result) {
            return class_noun(&self.names.resolver[class].name);
        }
        let (verb, object) = verb_and_object(&call.method.name);
        let own = self.slots.get(&slot).map(|info| info.name).filter(|&name| name != call.method.name);
        let is_scalar = call.method.result.core().kind().is_some_and(|kind| kind != PrimitiveKind::Any);
        let stored = self.collaborator(call).and_then(|name| stored_noun(&name)).filter(|_| !is_scalar);
        let object = Some(singular(&object)).filter(|object| !object.is_empty());
        // The `getName()` of an argument that is mocked is the name of that argument.
        let is_of_argument = call.args.is_empty() && self.slots.get(&call.mock).is_some_and(|it| it.parent.is_none());
        let holder = self.collaborator(call).filter(|_| is_of_argument && is_scalar).map(|name| words(&name));
        let object = object.map(|object| holder.map_or(object.clone(), |holder| format!("{holder} {object}")));
        let usual =
            if verb == "count" || is_scalar && Verb::of(&verb) == Verb::Unknown { verb } else { "result".into() };
        let variable = call.variable.map(|name| words(&name)).filter(|name| !is_vague(name));
        own.map(|name| words(name.strip_prefix(call.method.name.as_str()).unwrap_or(&name)))
            .or(object)
            .or(variable)
            .or(stored)
            .unwrap_or(usual)
    }

    /// The words for the first argument of a call that is an input.
    fn argument_noun(&self, call: &StubbedCall) -> Option<String> {
        call.args.iter().find_map(|arg| self.slots.get(&arg.source.slot()?)).map(|info| self.bare_noun(info))
    }

    /// The clause for an input that is absent or empty, or for a stub that fails.
    fn lack(&self, slot: Slot, picked: &Picked, noun: &str) -> String {
        let is_text = self.trace.inputs.get(&slot).is_some_and(|input| input.data.text().is_some());
        let field = self.slots.get(&slot).map(|info| self.bare_noun(info)).unwrap_or_default();
        match (picked, self.call_of(slot), self.owner(slot)) {
            (Picked::Failure(method), call, _) => {
                let sentinel = (0..3).find_map(|position| self.sentinel_in(slot.part(position)));
                let (verb, object) = verb_and_object(method);
                if let Some(checked) = call.and_then(|call| self.argument_noun(call))
                    && ["verify", "validate", "parse", "decode"].contains(&verb.as_str())
                {
                    return format!("the {} is invalid", checked.trim_start_matches("the "));
                }
                let action = match call {
                    Some(_) if is_lookup(method) && noun != "result" && !is_text => format!("the {noun} lookup"),
                    _ => format!("{verb} {object}").trim_end().to_owned(),
                };
                format!("{action} fails{}", sentinel.map(|it| format!(" with {it}")).unwrap_or_default())
            }
            (Picked::Empty, ..) if is_text => format!("{noun} is empty"),
            (_, Some(_), _) if noun == "result" => "nothing is found".into(),
            (Picked::Empty, Some(_), _) => format!("there are no {}", plural(noun)),
            (_, Some(call), _) => format!("the {noun} is missing{}", self.criterion(call, noun)),
            (_, None, Some(owner)) => format!("the {owner} has no {}", field.trim_start_matches(&format!("{owner} "))),
            (Picked::Empty, ..) => format!("{noun} is empty"),
            _ => format!("{noun} is missing"),
        }
    }

    /// The words that tell an answer from an earlier one of the same kind, such as ` for target id`.
    fn criterion(&self, call: &StubbedCall, noun: &str) -> String {
        let mut earlier = self.trace.calls.iter().take_while(|other| other.answer != call.answer);
        let gives_same = |other: &StubbedCall| self.answer_noun(other.answer.part(0), other) == noun;
        let has_rival = earlier.any(|other| other.is_used && gives_same(other) && is_query(&other.method.name));
        self.argument_noun(call).filter(|_| has_rival).map(|it| format!(" for {it}")).unwrap_or_default()
    }

    fn fact(&self, fact: &Fact, noun: &str) -> Option<String> {
        Some(match fact {
            Fact::Compared(slots, order @ (None | Some(Ordering::Equal)))
                if let Some((owner, related)) = slots.iter().find_map(|&slot| self.relation(slot)) =>
            {
                format!("the {owner} belongs to {} {related}", if order.is_some() { "the" } else { "another" })
            }
            Fact::Compared([first, second], order) => {
                let (first, second) = (self.noun(*first)?, self.noun(*second)?);
                match order {
                    None if first == second => format!("{first} differs"),
                    None => format!("{first} differs from {second}"),
                    Some(Ordering::Equal) if first == second => format!("{first} matches"),
                    Some(order) => {
                        let other = if first == second { "the other" } else { &second };
                        format!("{first} {} {other}", by_order(["is below", "equals", "exceeds"], *order))
                    }
                }
            }
            Fact::HasPart(operation, part, holds) => {
                let (yes, no) = match operation {
                    Operation::StartsWith => ("starts with", "does not start with"),
                    Operation::EndsWith => ("ends with", "does not end with"),
                    Operation::Lookup => ("include", "do not include"),
                    _ => ("contains", "does not contain"),
                };
                format!("{noun} {} {}", if *holds { yes } else { no }, part_words(part))
            }
            Fact::IsWellFormed(holds) => format!("{noun} is {}", if *holds { "well formed" } else { "malformed" }),
            Fact::IsMultiple(2, holds) => format!("{noun} is {}", if *holds { "even" } else { "odd" }),
            Fact::IsMultiple(factor, holds) => format!("{noun} is {}a multiple of {factor}", not(*holds)),
            Fact::Limited(_) => return None,
        })
    }

    /// The clause that gives an input's value, unless that is a typical one.
    fn value(&self, slot: Slot, picked: &Picked, noun: &str) -> Option<String> {
        let state = match picked {
            Picked::Named(count) if noun.ends_with("affected") && count == "0" => return Some("no row matches".into()),
            Picked::Bool(holds) => return Some(self.truth(slot, noun, *holds)),
            // A list has one or two elements, or a few for paging, unless the code asks for its length.
            Picked::Length(_) if !self.trace.facts.iter().any(|fact| fact.0 == slot) && self.is_list(slot) => {
                return None;
            }
            Picked::Length(length) => return Some(format!("{noun} has length {length}")),
            Picked::Named(value) => match value.parse::<f64>().ok().filter(|_| !value.starts_with(char::is_alphabetic))
            {
                _ if let Some(order) = order_to_now(value) => when(order).into(),
                Some(0.0) => "zero".into(),
                Some(..0.0) => "negative".into(),
                Some(_) => value.clone(),
                None if value.trim().is_empty() => "blank".into(),
                None if value.len() > 2 * MAX_QUOTED => return None,
                None => Some(words(value)).filter(|words| !words.is_empty())?,
            },
            _ => when(order_to_now(self.trace.inputs.get(&slot)?.data.parsed_text()?)?).into(),
        };
        Some(format!("{noun} is {}", state.trim_start_matches(&format!("{noun} "))))
    }

    /// The clause for a boolean, which is a flag or the answer of a predicate.
    fn truth(&self, slot: Slot, noun: &str, holds: bool) -> String {
        let call = self.call_of(slot);
        // `isBlocked = cache.get(key)` says more by its variable than by its method.
        let says_state = |name: &String| {
            ["is ", "has ", "can "].iter().any(|start| name.starts_with(start))
                || name.rsplit(' ').next().is_some_and(is_adjective)
        };
        let variable = call.filter(|it| is_lookup(&it.method.name)).and_then(|it| it.variable);
        let variable = variable.map(|name| words(&name)).filter(says_state);
        let call = call.filter(|_| variable.is_none());
        let name = variable.unwrap_or_else(|| match call {
            Some(call) => words(&call.method.name),
            None => self.slots.get(&slot).map_or(noun.into(), |it| words(&it.name)),
        });
        let subject = call.map_or_else(|| self.owner(slot), |call| self.argument_noun(call));
        let subject = subject.map_or("it".into(), |noun| format!("the {}", noun.trim_start_matches("the ")));
        let (verb, rest) = name.split_once(' ').unwrap_or((&name, ""));
        let does = |verb: &str| if holds { crate::words::third_person(verb) } else { format!("does not {verb}") };
        let is = |state: &str| match state.rsplit_once(' ') {
            Some((thing, adjective)) if is_adjective(adjective) => format!("the {thing} is {}{adjective}", not(holds)),
            _ => format!("{subject} is {}{state}", not(holds)),
        };
        match verb {
            _ if name.split(' ').any(|word| word.starts_with("exist")) => {
                let is_filler =
                    |word: &&str| ["does", "is", "by", "if", "check"].contains(word) || word.starts_with("exist");
                let thing = name.split(' ').filter(|word| !is_filler(word)).join(" ");
                let is_key = thing.is_empty() || thing == "id" || thing.contains(" and ");
                let stored = call.and_then(|call| stored_noun(&self.collaborator(call)?)).filter(|_| is_key);
                let thing = stored.or((!is_key).then_some(thing)).map_or("it".into(), |it| format!("the {it}"));
                format!("{thing} {}", does("exist"))
            }
            "is" if !rest.is_empty() => is(rest),
            "has" if !rest.is_empty() => format!("{subject} has {}{rest}", if holds { "" } else { "no " }),
            "can" if !rest.is_empty() => format!("{subject} {} {rest}", if holds { "can" } else { "cannot" }),
            "matches" | "compare" | "equals" => format!("{subject} {}", does("match")),
            "contains" | "has" | "includes" => format!("{subject} is {}", if holds { "known" } else { "unknown" }),
            "validate" | "verify" | "check" if call.is_some() => {
                let thing = if rest.is_empty() { subject.clone() } else { format!("the {rest}") };
                format!("{thing} is {}", if holds { "valid" } else { "invalid" })
            }
            _ if call.is_some() && Verb::of(verb).has_effect() => {
                format!("{name} {}", if holds { "succeeds" } else { "is refused" })
            }
            _ if call.is_some() => format!("{name} returns {holds}"),
            _ if is_adjective(name.rsplit(' ').next().unwrap_or_default()) => is(&name),
            _ => format!("{name} is {holds}"),
        }
    }
}

fn is_lookup(method: &str) -> bool {
    let verbs = ["get", "find", "fetch", "load", "read", "list", "search", "query", "select", "lookup", "retrieve"];
    verbs.contains(&verb_and_object(method).0.as_str())
}

/// Whether the words of a variable's name could stand for any value.
fn is_vague(name: &str) -> bool {
    let vague = ["result", "results", "response", "data", "value", "found", "existing", "entity", "record", "item"];
    name.len() < 4 || vague.contains(&name) || name.starts_with("is ") || name.starts_with("has ")
}

fn not(holds: bool) -> &'static str {
    if holds { "" } else { "not " }
}

fn by_order(words: [&'static str; 3], order: Ordering) -> &'static str {
    words[(order as isize + 1) as usize]
}

fn when(order_to_now: Ordering) -> &'static str {
    by_order(["in the past", "now", "in the future"], order_to_now)
}

fn is_adjective(word: &str) -> bool {
    ["valid", "empty", "active", "present", "taken", "open", "public"].contains(&word)
        || word.len() > 4 && (word.ends_with("ed") || word.ends_with("able"))
}

/// Words for a part of a string, which may be only punctuation.
fn part_words(part: &str) -> String {
    match part {
        " " => "a space".into(),
        "/" => "a slash".into(),
        "." => "a dot".into(),
        "," => "a comma".into(),
        "@" => "an at sign".into(),
        _ => Some(words(part)).filter(|it| (1..=MAX_QUOTED).contains(&it.len())).unwrap_or("the marker".into()),
    }
}

/// The workspace's class that a type is or holds, as `Optional<Member>` holds a member.
fn content_class(ty: &Ty) -> Option<lacuna_ir::TypeKey> {
    match ty.core() {
        Ty::Instance(class, _) => Some(class),
        Ty::Foreign(_, args) => content_class(args.last()?),
        Ty::Tuple(parts) => content_class(parts.first()?),
        Ty::List(inner) | Ty::Pointer(inner) => content_class(&inner),
        _ => None,
    }
}

/// How a time compares with the fixed clock. `None` for any other text.
fn order_to_now(text: &str) -> Option<Ordering> {
    let time = Time::parse(text)?;
    Some(time.nanoseconds.cmp(&Time::parse(FIXED_NOW)?.in_form(time.form).nanoseconds))
}
