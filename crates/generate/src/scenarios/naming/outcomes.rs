//! Puts into words what a function does on a path, from the checks of its test.
//!
//! ```text
//! verify(members).save(member)      saves the member
//! assertThrows(MemberMissing)       fails with member missing
//! ```

use itertools::Itertools;
use lacuna_ir::scenario::{Access, Answer, Check, Expected, ExpectedValue, Failure, MockCall};
use lacuna_ir::{Literal, PlanType, Term};
use lacuna_language::serving::status_words;

use crate::scenarios::planned_test::PlannedTest;
use crate::verbs::{Verb, is_query};
use crate::words::{class_noun, participle, plural, singular, stored_noun, third_person, verb_and_object, words};

/// An error's name says what went wrong if it has one of these words. Others only name a layer or the application.
const PROBLEM_WORDS: &str = "not no invalid missing insufficient expired exists already denied exceeded duplicate \
    unauthorized forbidden conflict bad unknown unsupported empty too out taken locked closed wrong mismatch unavailable \
    failed required disabled unprocessable incorrect timeout full limit";

/// Errors that name a kind of problem, and leave open what has it.
const BROAD_ERRORS: &str = "not found, resource not found, entity not found, no such element, bad request, unauthorized, \
    forbidden, conflict, unprocessable entity, access denied, invalid input, bad param input, invalid argument";

const QUERY_RANK: u8 = 10;

pub struct Outcome {
    pub phrase: String,
    /// The phrase says little without the circumstances, as `returns true` does.
    pub needs_reason: bool,
}

/// What a test checks, most telling first. `function` is the name of the function under test.
/// That a collaborator was asked counts only if there is nothing else to say.
pub fn outcomes(function: &str, test: &PlannedTest) -> Vec<Outcome> {
    let subject = words(function);
    let mut ranked = test.checks.iter().filter_map(|check| ranked(&subject, test, check)).collect_vec();
    // What a validator asks of its helpers matters less than that it lets the input through.
    let is_validator = ["validate", "check", "assert", "ensure"].contains(&verb_and_object(function).0.as_str());
    ranked.extend(is_validator.then(|| (8, Outcome { phrase: "passes".into(), needs_reason: true })));
    ranked.sort_by_key(|outcome| outcome.0);
    let ranked = ranked.into_iter().enumerate().filter(|(position, outcome)| *position == 0 || outcome.0 < QUERY_RANK);
    ranked.map(|(_, outcome)| outcome.1).collect()
}

/// The words for a check, with a rank. A test is named after its check of the lowest rank.
fn ranked(subject: &str, test: &PlannedTest, check: &Check) -> Option<(u8, Outcome)> {
    let (rank, phrase) = match check {
        Check::Fails(failure) => return Some((0, failing(test, failure))),
        Check::Probe(_) => return None,
        Check::Replies(reply) => (0, responding(reply.status.into())),
        Check::Called(call, _) if let Some(status) = status_of(call) => (0, status),
        Check::Called(call, _) if Verb::of(&call.method).has_effect() => command(subject, test, call),
        Check::Called(call, _) => {
            let (verb, object) = verb_and_object(&call.method);
            let role = words(&test.givens[call.mock].role);
            match verb.is_empty() {
                true => (9, format!("calls {role}")),
                false if subject.starts_with(&words(&call.method)) => (9, format!("delegates to the {role}")),
                false if is_query(&call.method) => (QUERY_RANK, format!("asks the {role}")),
                false if object.is_empty() || verb == "do" => (9, format!("calls the {role}")),
                false => (9, format!("{} the {object}", third_person(&verb))),
            }
        }
        Check::State(_, Expected { value: ExpectedValue::Object { members, .. }, .. })
            if let [(Access::Field(name) | Access::Getter(name), only)] = &members[..]
                && matches!(only.term(), Some(Term::Literal { value: Literal::Null, .. })) =>
        {
            (5, format!("leaves no {}", without_verb(name)))
        }
        Check::State(variable, Expected { value: ExpectedValue::Object { members, .. }, .. })
            if let [(access @ (Access::Field(name) | Access::Getter(name)), _)] = &members[..]
                && test.unchanged_lists.iter().any(|(own, kept, _)| (own, kept) == (variable, access)) =>
        {
            (5, format!("keeps the {}", without_verb(name)))
        }
        Check::State(_, Expected { value: ExpectedValue::Object { members, .. }, .. }) => {
            let names = members.iter().map(|(Access::Field(name) | Access::Getter(name), _)| without_verb(name));
            (
                5,
                if members.len() > 2 {
                    "updates the fields".into()
                } else {
                    format!("updates the {}", names.format(" and "))
                },
            )
        }
        Check::State(variable, _) => (6, format!("fills the {}", words(&test.givens[*variable].role))),
        Check::Returns(results) => {
            let Some(result) = results.iter().find(|it| it.is_known()) else {
                return Some((7, Outcome { phrase: "succeeds".into(), needs_reason: true }));
            };
            return Some(match status(result) {
                // That a call has succeeded says less than what it has done.
                Some(phrase) if !matches!(test.act, Term::Request(_)) && phrase == responding(200) => {
                    let body = body(result).filter(|_| is_query(subject));
                    let of_body = body.and_then(|body| noun(test, body)).map(|noun| format!("returns the {noun}"));
                    (7, Outcome { phrase: of_body.unwrap_or(phrase), needs_reason: false })
                }
                Some(phrase) => (0, Outcome { phrase, needs_reason: false }),
                None if matches!(test.act, Term::Request(_)) => (0, returning(subject, test, result)),
                None if is_query(subject) || is_boolean(result) => (1, returning(subject, test, result)),
                None => (7, returning(subject, test, result)),
            });
        }
        Check::NotCalled(call) => {
            let (verb, object) = verb_and_object(&call.method);
            match (Verb::of(&call.method).has_effect(), object.is_empty()) {
                (true, true) => (8, format!("{} nothing", third_person(&verb))),
                (true, false) => (8, format!("{} no {object}", third_person(&verb))),
                (false, _) => (8, format!("skips the {}", words(&test.givens[call.mock].role))),
            }
        }
    };
    Some((rank, Outcome { phrase, needs_reason: false }))
}

fn is_boolean(result: &Expected) -> bool {
    matches!(result.term(), Some(Term::Literal { value: Literal::Bool(_), .. }))
}

fn responding(status: i64) -> String {
    format!("responds with {}", status_words(status).map_or(status.to_string(), String::from))
}

/// The phrase for a term that is an HTTP status.
fn status_phrase(status: &Term) -> Option<String> {
    match status {
        Term::Literal { value: Literal::Int { value, .. }, .. } => status_words(*value).map(|_| responding(*value)),
        Term::Constant(status) => {
            let name = words(&status.last());
            Some(format!("responds with {}", name.trim_start_matches("sc ").trim_start_matches("status ")))
        }
        _ => None,
    }
}

/// The phrase for a call such as `response.status(404)`.
fn status_of(call: &MockCall) -> Option<String> {
    let sets_status = ["status", "sendStatus", "code", "setStatus", "sendError"].contains(&call.method.as_str());
    status_phrase(&call.args.first().filter(|_| sets_status)?.expected.term()?)
}

/// The phrase for a result that is an HTTP response.
fn status(result: &Expected) -> Option<String> {
    let ExpectedValue::Object { members, .. } = &result.value else { return None };
    let (Access::Field(name) | Access::Getter(name), first) = members.first()?;
    let is_response = type_words(&result.ty).is_none_or(|ty| ty.starts_with("response"));
    status_phrase(&first.term().filter(|_| is_response && without_verb(name).starts_with("status"))?)
}

/// What a response carries.
fn body(response: &Expected) -> Option<&Expected> {
    let ExpectedValue::Object { members, .. } = &response.value else { return None };
    let is_body = |(Access::Field(name) | Access::Getter(name), _): &&(Access, Expected)| {
        ["body", "data", "entity"].contains(&without_verb(name).as_str())
    };
    members.iter().find(is_body).map(|member| &member.1)
}

fn failing(test: &PlannedTest, failure: &Failure) -> Outcome {
    let fails_with_it = |(_, answer): &&(MockCall, Answer)| match answer {
        Answer::Throws(error) => Some(error) == failure.cause.as_ref(),
        Answer::Returns(results) => results.last() == failure.cause.as_ref(),
        _ => false,
    };
    let is_from_stub = matches!(failure.cause, Some(Term::Variable(_)));
    if let Some((call, _)) = test.stubs.iter().find(fails_with_it).filter(|_| is_from_stub) {
        let shares = |is_same_mock: bool, is_same_method: bool| {
            let mut others = test.stubs.iter().map(|stub| &stub.0);
            others.any(|other| (other.mock == call.mock, other.method == call.method) == (is_same_mock, is_same_method))
        };
        let (verb, object) = verb_and_object(&call.method);
        let source = match () {
            _ if shares(true, false) && is_query(&call.method) => words(&call.method),
            _ if shares(false, true) || is_query(&call.method) => words(&test.givens[call.mock].role),
            _ => format!("{verb} {object}").trim_end().to_owned(),
        };
        let phrase = format!("{} the {source} error", if failure.wraps { "wraps" } else { "passes on" });
        return Outcome { phrase, needs_reason: false };
    }
    let name = match (&failure.cause, &failure.ty) {
        (Some(Term::Constant(sentinel)), _) => words(&sentinel.last()),
        (_, Some(ty)) => type_words(ty).unwrap_or_default(),
        _ => String::new(),
    };
    let name = name.split(' ').filter(|word| !["err", "error", "exception"].contains(word)).join(" ");
    if !name.split(' ').any(|own| PROBLEM_WORDS.split_whitespace().any(|word| word == own)) {
        return Outcome { phrase: "fails".into(), needs_reason: true };
    }
    Outcome { needs_reason: BROAD_ERRORS.split(", ").any(|it| it == name), phrase: format!("fails with {name}") }
}

/// A command as a phrase, with its rank: `save(member)` becomes `saves the member`. The command on the thing that the
/// function is named after ranks best.
fn command(subject: &str, test: &PlannedTest, call: &MockCall) -> (u8, String) {
    let (verb, object) = verb_and_object(&call.method);
    let (own_verb, own_object) = verb_and_object(subject);
    let given = &test.givens[call.mock];
    let role = words(&given.role);
    let kind = Verb::of(&call.method);
    if ["post", "put"].contains(&call.method.as_str()) && ["axios", "http"].iter().any(|it| role.contains(it)) {
        return (3, "sends the request".into());
    }
    let is_store = stored_noun(&role).is_some();
    let passed = call.args.iter().rev().find_map(|arg| noun(test, &arg.expected));
    // The argument of `deleteByUser` is not what it deletes.
    let is_vague = |noun: &String| ["params", "options", "payload", "data", "args"].contains(&noun.as_str());
    let passed = passed.filter(|noun| !words(&call.method).contains(" by ") && !is_vague(noun));
    let is_untyped = given.is_named && given.mocked.as_ref().is_some_and(|ty| ty.declaration().is_none());
    // A query builder, or a mock that is only called `repository` or `manager`, is not named after what it works on.
    let is_builder = role.contains("query") || ["repository", "repo", "entity manager", "manager"].contains(&&*role);
    let own = Some(own_object.clone()).filter(|it| !it.is_empty()).unwrap_or("row".into());
    let stored = if is_builder { Some(own) } else { stored_noun(&role).or(is_untyped.then(|| singular(&role))) };
    let object = Some(object)
        .filter(|it| !it.is_empty())
        .or(passed)
        .or(stored.filter(|_| kind != Verb::Command || verb == "create" || is_builder));
    let is_about_it = object.as_ref().is_some_and(|it| singular(it) == singular(&own_object));
    let is_main_effect = Verb::of(subject) == kind && (kind != Verb::Command || verb == own_verb);
    let rank = if is_about_it || is_main_effect {
        3 - u8::from(is_about_it && is_main_effect)
    } else {
        4 + u8::from(kind == Verb::Command)
    };
    // `deleteUser deletes the user` would say nothing.
    let verb = match verb.as_str() {
        other if other != own_verb => other,
        _ if test.stubs.len() == 1 && (role.ends_with("service") || words(&call.method) == subject && !is_store) => {
            return (rank, format!("delegates to the {role}"));
        }
        "delete" => "remove",
        "remove" => "delete",
        "save" | "create" | "insert" => "store",
        "store" | "update" => "save",
        other => other,
    };
    match object {
        Some(object) => (rank, format!("{} the {object}", third_person(verb))),
        None => {
            let argument = call.args.iter().map(|arg| words(&arg.name)).find(|name| name.len() > 2 && !is_vague(name));
            (
                rank,
                format!(
                    "{} the {}",
                    third_person(verb),
                    argument.map_or(role, |name| name.trim_end_matches(" id").into())
                ),
            )
        }
    }
}

fn returning(subject: &str, test: &PlannedTest, result: &Expected) -> Outcome {
    let bare = |what: &str| Outcome { phrase: format!("returns {what}"), needs_reason: true };
    let noun = match &result.value {
        ExpectedValue::Equal(Term::Literal { value, .. }) => match value {
            Literal::Null | Literal::Undefined => return bare("nothing"),
            Literal::Bool(value) => return bare(&value.to_string()),
            Literal::Int { value: 0, .. } | Literal::Float { value: 0.0, .. } => return bare("zero"),
            Literal::Text(text) if text.is_empty() => return bare("an empty string"),
            _ => None,
        },
        // The only instance of an object is named after its class.
        ExpectedValue::Equal(Term::Constant(name)) => {
            return bare(&words(name.path.iter().rfind(|part| **part != "INSTANCE").unwrap_or(&name.last())));
        }
        ExpectedValue::Equal(Term::Method { name, .. }) if words(name) == subject => {
            return Outcome { phrase: "is the same for equal values".into(), needs_reason: false };
        }
        ExpectedValue::Wrapped(None) => return bare("nothing"),
        ExpectedValue::List { items, .. } if items.is_empty() => return bare("an empty list"),
        ExpectedValue::Map(entries) if entries.is_empty() => return bare("an empty map"),
        _ => noun(test, result),
    };
    let is_built = matches!(&result.value, ExpectedValue::Object { members, .. } if members.len() > 1);
    let (verb, object) = verb_and_object(subject);
    let is_conversion = ["to", "from", "of", "map", "convert", "constructor"].contains(&verb.as_str());
    let phrase = match (noun, Verb::of(subject)) {
        _ if matches!((&test.act, &result.value), (Term::New { .. }, ExpectedValue::Object { .. })) => {
            "sets the fields".into()
        }
        (None, _) if subject == "to string" => "describes the object".into(),
        _ if is_built && is_conversion => "maps the fields".into(),
        (Some(noun), _) => format!("returns the {noun}"),
        (None, kind) => {
            let named = Some(object.clone()).filter(|it| !it.is_empty() && kind == Verb::Query && verb != "map");
            let noun = match test.result.name.clone().or(named) {
                Some(noun) => noun,
                None if let (true, [first, rest @ ..]) =
                    (test.is_pinned && test.stubs.is_empty(), &test.result.operands[..]) =>
                {
                    let is_sentence = matches!(result.term(), Some(Term::Literal { value: Literal::Text(text), .. })
                        if text.split(' ').count() > 3);
                    let phrase = match rest {
                        [] if is_sentence => format!("builds the text from the {first}"),
                        [] => format!("converts the {first}"),
                        [second] => format!("combines {first} and {second}"),
                        [second, third, ..] => format!("combines {first}, {second} and {third}"),
                    };
                    return Outcome { phrase, needs_reason: false };
                }
                None if let ExpectedValue::List { items, .. } = &result.value
                    && items.iter().all(|item| item.term().is_some())
                    && let [first, ..] = &test.result.operands[..] =>
                {
                    format!("selected {}", plural(first))
                }
                None if let (Some(Term::Literal { value: Literal::Int { value, .. }, .. }), false) =
                    (result.term(), test.is_pinned || test.stubs.iter().any(|stub| answers_with(&stub.1, result))) =>
                {
                    return bare(&value.to_string().replace('-', "minus "));
                }
                None if let [(only, _)] = &test.stubs[..]
                    && !test.is_pinned =>
                {
                    answer_noun(test, only)
                }
                None if let ExpectedValue::Map(entries) = &result.value
                    && let [(Term::Literal { value: Literal::Text(key), .. }, _)] = &entries[..] =>
                {
                    words(key)
                }
                None if kind == Verb::Unknown && (test.is_pinned || subject.ends_with('s')) => subject.to_owned(),
                None if kind != Verb::Query => "result".into(),
                None if ["count", "hash", "sum"].contains(&verb.as_str()) => verb,
                None if is_conversion || verb == "get" || verb == "find" => "result".into(),
                None => format!("{} value", participle(&verb)),
            };
            format!("{} the {noun}", if test.is_pinned { "computes" } else { "returns" })
        }
    };
    Outcome { phrase, needs_reason: false }
}

/// The words for what a stub returns, by its method or else by its mock.
fn answer_noun(test: &PlannedTest, call: &MockCall) -> String {
    let role = &test.givens[call.mock].role;
    let is_many = |ty: &PlanType| match ty {
        PlanType::Named { name, .. } => ["List", "Set", "Page", "Slice", "Collection"].contains(&name.last().as_str()),
        ty => matches!(ty, PlanType::List(_)),
    };
    let has_many = call.results.first().is_some_and(is_many) || words(&call.method).split(' ').any(|it| it == "all");
    let stored = stored_noun(role).map(|noun| if has_many { plural(&noun) } else { noun });
    let object = Some(verb_and_object(&call.method).1).filter(|object| !object.is_empty());
    let is_lookup =
        ["get", "find", "list", "load", "fetch", "search"].contains(&verb_and_object(&call.method).0.as_str());
    object.or(stored).filter(|_| is_lookup).unwrap_or_else(|| format!("result of the {}", words(role)))
}

fn answers_with(answer: &Answer, result: &Expected) -> bool {
    matches!(answer, Answer::Returns(terms) if terms.first() == result.term().as_ref())
}

fn noun(test: &PlannedTest, expected: &Expected) -> Option<String> {
    let class = |ty: &PlanType| type_words(ty).map(|name| class_noun(&name));
    match &expected.value {
        ExpectedValue::Same(variable) => {
            class(&test.givens[*variable].ty).or(test.givens[*variable].model.map(|model| words(&model)))
        }
        ExpectedValue::Object { members, .. } if type_words(&expected.ty).is_some_and(|it| it.ends_with("future")) => {
            noun(test, &members.first()?.1)
        }
        ExpectedValue::Object { class: own, .. } => class(own.as_ref().unwrap_or(&expected.ty)),
        ExpectedValue::Wrapped(inner) => noun(test, inner.as_ref()?),
        ExpectedValue::List { items, .. } => noun(test, items.first()?).map(|item| plural(&item)),
        _ => matches!(expected.ty, PlanType::Named { kind: Some(_), .. }).then(|| class(&expected.ty))?,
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
