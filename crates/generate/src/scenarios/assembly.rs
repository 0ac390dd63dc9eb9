//! Turns a planned test into a scenario: splits off the fixture, drops the variables that nothing uses, writes small
//! objects in place, and names the rest.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use itertools::Itertools;
use lacuna_ir::scenario::{Arrangement, EachVariable, Fixture, Scenario, Variable, Visitor};
use lacuna_ir::{PlanType, Term};
use lacuna_language::behaviour::ErrorStyle;
use lacuna_language::behaviour::MockStyle;

use super::planned_test::PlannedTest;
use super::set_up::{SetUp, Supplied};
use crate::inputs::{Given, Slot};
use crate::names::Names;
use crate::verbs::{Verb, is_query};
use crate::words::{participle, singular, verb_and_object};

/// An object that is used once is written in place if its term has at most this many parts.
const MAX_INLINE_PARTS: usize = 3;

/// Replaces the variables that have a term here by that term.
struct Inlining(Vec<Option<Term>>);

impl Visitor for Inlining {
    fn term(&mut self, term: &mut Term) {
        if let Term::Variable(position) = term
            && let Some(value) = &self.0[*position]
        {
            *term = value.clone();
        }
        term.each_part_mut(&mut |part| self.term(part));
    }
}

pub fn scenario(names: Names, test: PlannedTest, set_up: Option<&SetUp>) -> Scenario {
    let PlannedTest {
        wiring_stubs,
        wired_mocks,
        givens,
        clean_up,
        stubs,
        incoming,
        act,
        checks,
        is_pinned,
        technique,
        ..
    } = test;
    let mut stubs = stubs.into_iter().map(|(call, answer)| Arrangement::Stub(call, answer)).collect_vec();
    let wiring = stubs.drain(..wiring_stubs).collect_vec();
    let (clean_up, context) = clean_up.unzip();
    let mut scenario = Scenario {
        variables: Vec::new(),
        fixture: None,
        arrange: stubs,
        incoming,
        act,
        checks,
        is_pinned,
        clean_up,
        technique,
    };
    let receiver = givens.iter().position(|given| given.slot == Slot::RECEIVER);
    let mut steps = givens.iter().enumerate().map(|(position, given)| steps_of(position, given)).collect_vec();
    let is_mock = |position: usize| givens[position].mocked.is_some();

    // The fixture creates the receiver and injects its mocks. Whatever else prepares it belongs to the test.
    let mut is_shared = vec![false; givens.len()];
    let mut own_steps = Vec::new();
    if let Some(receiver) = receiver {
        let is_wiring = |step: &Arrangement| match step {
            Arrangement::Inject(_, _, Term::Variable(value)) => is_mock(*value),
            step => matches!(step, Arrangement::Let(..)),
        };
        let all = steps[receiver].clone();
        (steps[receiver], own_steps) = all.iter().cloned().partition(is_wiring);
        steps[receiver].splice(0..0, wiring);
        let settings = split_off_properties(&givens, &mut steps, receiver, &wired_mocks);
        own_steps.splice(0..0, settings);
        is_shared = mention_counts(&mut steps, vec![receiver]).into_iter().map(|count| count > 0).collect();
        let has_mocks = (0..givens.len()).any(|position| is_shared[position] && is_mock(position));
        // The address of a mock server is known only inside the test.
        if set_up.is_none() && !has_mocks || scenario.interaction().is_some() {
            (steps[receiver], own_steps) = (all, Vec::new());
            is_shared.fill(false);
        }
    }
    scenario.arrange.splice(0..0, own_steps);

    let mut roots = Vec::from_iter(context.flatten());
    // A mocked module is needed even if the test names only the mocks inside it.
    roots.extend(givens.iter().positions(|given| given.import.is_some()));
    scenario.visit(&mut EachVariable(|position: &mut usize| roots.push(*position)));
    let mut is_checked = vec![false; givens.len()];
    scenario
        .checks
        .iter_mut()
        .for_each(|check| check.visit(&mut EachVariable(|position: &mut usize| is_checked[*position] = true)));
    // An assertion that expects an exception must not pass because building an argument threw it.
    if scenario.failure().is_some()
        && names.behaviour().error_style == ErrorStyle::Exception
        && !names.semantics().typing.erased
    {
        EachVariable(|position: &mut usize| is_checked[*position] = true).term(&mut scenario.act);
    }
    let counts = mention_counts(&mut steps, roots);
    let inline = |position: usize| match &steps[position][..] {
        [Arrangement::Let(_, term)]
            if counts[position] == 1 && !is_checked[position] && Some(position) != receiver && !is_mock(position) =>
        {
            // A handler's arguments take several statements to build.
            let is_harness =
                matches!(term, Term::Mock { .. }) && names.behaviour().mock_style == MockStyle::EmbeddingStruct;
            (parts(term) <= MAX_INLINE_PARTS && !is_harness && !matches!(term, Term::Checked(_))).then(|| term.clone())
        }
        _ => None,
    };
    let mut inlining = Inlining((0..givens.len()).map(inline).collect());
    let kept = (0..givens.len()).filter(|&position| counts[position] > 0 && inlining.0[position].is_none());
    let (shared, own): (Vec<_>, Vec<_>) = kept.partition(|&position| is_shared[position]);
    scenario.arrange.splice(0..0, own.iter().flat_map(|&position| steps[position].clone()));
    if let Some(subject) = receiver.filter(|&receiver| is_shared[receiver]) {
        let mocks = shared.iter().copied().filter(|&position| is_mock(position)).collect();
        let is_created =
            |position: usize, step: &Arrangement| is_mock(position) && matches!(step, Arrangement::Let(..));
        let steps =
            shared.iter().flat_map(|&position| steps[position].iter().filter(move |step| !is_created(position, step)));
        let steps = steps.cloned().collect();
        scenario.fixture = Some(Fixture { subject, mocks, steps, existing: set_up.map(|set_up| set_up.scope) });
    }
    scenario.visit(&mut inlining);

    let order = shared.into_iter().chain(own).collect_vec();
    scenario
        .visit(&mut EachVariable(|old: &mut usize| *old = order.iter().position(|own| own == old).unwrap_or_default()));
    for &position in &order {
        let variable = variable(&givens[position], set_up.filter(|_| is_shared[position]), &scenario.variables);
        let given = &givens[position];
        let mocked = given.mocked.as_ref().filter(|_| names.behaviour().mock_style == MockStyle::EmbeddingStruct);
        let interface = mocked.and_then(|ty| super::interfaces::of(names, ty, given.role));
        scenario.variables.push(Variable { interface, import: given.import.clone(), ..variable });
    }
    scenario
}

/// Turns the properties of the mocks that `owner` is built from into steps. Returns those that belong to the test, and
/// leaves in `steps` the nested mocks, and the properties of `wired` mocks, which the constructor reads.
fn split_off_properties(
    givens: &[Given],
    steps: &mut [Vec<Arrangement>],
    owner: usize,
    wired: &[Slot],
) -> Vec<Arrangement> {
    let mut mocks = Vec::new();
    let mut note = EachVariable(|other: &mut usize| {
        mocks.extend((*other != owner && givens[*other].mocked.is_some()).then_some(*other))
    });
    steps[owner].iter_mut().for_each(|step| step.visit(&mut note));
    let mut own_steps = Vec::new();
    for mock in mocks.into_iter().unique() {
        let Some(Arrangement::Let(_, Term::Mock { members, .. })) = steps[mock].first_mut() else { continue };
        for (name, value) in std::mem::take(members) {
            let is_nested = matches!(value, Term::Variable(inner) if givens[inner].mocked.is_some());
            let step = Arrangement::Prepare(mock, lacuna_ir::Preparation::Set(name, value));
            if is_nested || wired.contains(&givens[mock].slot) { steps[mock].push(step) } else { own_steps.push(step) }
        }
        own_steps.extend(split_off_properties(givens, steps, mock, wired));
    }
    own_steps
}

/// The steps that declare and prepare the variable at `position`.
fn steps_of(position: usize, given: &Given) -> Vec<Arrangement> {
    let (value, steps) = match &given.term {
        Term::Local { value, steps, .. } => (&**value, &steps[..]),
        value => (value, &[][..]),
    };
    let injections = given.injections.iter().map(|(field, value)| Arrangement::Inject(position, *field, value.clone()));
    let steps = steps.iter().map(|step| Arrangement::Prepare(position, step.clone()));
    itertools::chain!([Arrangement::Let(position, value.clone())], injections, steps).collect()
}

/// How often each variable is mentioned: in `roots`, and in the steps of the other variables that are mentioned.
fn mention_counts(steps: &mut [Vec<Arrangement>], mut roots: Vec<usize>) -> Vec<usize> {
    let mut counts = vec![0; steps.len()];
    while let Some(position) = roots.pop() {
        counts[position] += 1;
        if counts[position] == 1 {
            let mut note = EachVariable(|other: &mut usize| roots.extend((*other != position).then_some(*other)));
            steps[position].iter_mut().for_each(|step| step.visit(&mut note));
        }
    }
    counts
}

pub fn parts(term: &Term) -> usize {
    let mut count = 1;
    term.clone().each_part_mut(&mut |part| count += parts(part));
    count
}

/// Names a variable after its role or its type. `set_up` is given if the variable belongs to the file's own fixture.
fn variable(given: &Given, set_up: Option<&SetUp>, earlier: &[Variable]) -> Variable {
    let ty = given.ty.clone();
    let declared = set_up.and_then(|set_up| match set_up.supplied(given.role) {
        _ if given.slot == Slot::RECEIVER => Some(set_up.subject),
        Some(Supplied::Mock(name)) => Some(name),
        _ => None,
    });
    if let Some(name) = declared {
        return Variable { name: name.to_string(), ty, is_declared: true, interface: None, import: None };
    }
    let role = given.role.to_lower_camel_case();
    let class = class_name(&ty).map(|name| name.strip_suffix("Impl").unwrap_or(&name).to_lower_camel_case());
    let class = class.or(given.model.map(|model| model.to_lower_camel_case()));
    let base = class.clone().unwrap_or_else(|| untyped_noun(given));
    let prefixed = |prefix: &str| format!("{prefix}{}", base.to_upper_camel_case());
    // The role of an answer is its method, and that of an element is its collection.
    let is_noun = given.is_named && (role.len() > 2 || role.len() == 2 && class.is_none());
    let origin = match given.is_named {
        true => prefixed("other"),
        false if given.mocked.is_some() => prefixed("other"),
        false if ["to", "map", "convert"].contains(&verb_and_object(&role).0.as_str()) => prefixed("mapped"),
        false if is_query(&role) => prefixed("stored"),
        false if Verb::of(&role).has_effect() => prefixed(&participle(&verb_and_object(&role).0)),
        false => prefixed("other"),
    };
    let candidates =
        itertools::chain!(is_noun.then_some(role), [base.clone(), origin], ["other", "third", "fourth"].map(prefixed));
    let mut candidates = candidates.chain((5..).map(|number| format!("{base}{number}")));
    let name = candidates.find(|name| earlier.iter().all(|other| other.name != *name)).unwrap_or_default();
    Variable { name, ty, is_declared: false, interface: None, import: None }
}

/// A word for an object whose type has no name.
fn untyped_noun(given: &Given) -> String {
    let role = heck::AsSnakeCase(given.role.as_str()).to_string();
    // `getUserByEmail` returns a user, and `switchToHttp` something for HTTP.
    let words = role.split('_').take_while(|word| *word != "by").skip(1);
    let noun = words.filter(|word| !["to", "one", "first", "unique", "many", "all", "async"].contains(word)).join("_");
    let is_query_builder = (!given.is_named && !role.contains('_')) || role.contains("query");
    match (&given.mocked, &given.term) {
        _ if role == "new" => "instance".into(),
        (Some(_), _) if is_query_builder => "query".into(),
        _ if !given.is_named && role.starts_with("for_") => format!("{}Scope", noun.to_lower_camel_case()),
        _ if !given.is_named && !noun.is_empty() && !noun.contains("or_") && !noun.contains("and_") => {
            noun.to_lower_camel_case()
        }
        // An element is named after its collection.
        _ if !given.is_named && singular(&role) != role => singular(&role).to_lower_camel_case(),
        (_, Term::Mock { .. } | Term::Record { .. }) => "record".into(),
        _ => "value".into(),
    }
}

fn class_name(ty: &PlanType) -> Option<String> {
    match ty {
        PlanType::Named { name, args, .. }
            if matches!(name.last().as_str(), "List" | "Set" | "Collection" | "ArrayList") =>
        {
            Some(args.first().and_then(class_name).map_or("items".into(), |item| item + "s"))
        }
        PlanType::Named { name, .. } => Some(name.last().to_string()),
        PlanType::Pointer(inner) | PlanType::Nullable(inner) => class_name(inner),
        _ => None,
    }
}
