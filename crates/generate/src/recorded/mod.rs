//! Finishes drafts from real runs: decides which drafts are safe to run, and turns a recorded result into an
//! expectation.
//!
//! ```text
//! draft       price(2)            the result is unknown
//! recorded    Gives(Int("40"))
//! finished    assertEquals(40, price(2))
//! ```

mod drafts;
mod literals;
mod strengthening;

pub use drafts::{Draft, drafts_in, filled};
use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{
    Expectation, FuncKey, Home, Literal, Named, Node, NodeId, PlanType, ProbeResult, Rejection, Sym, Term, TestKind,
    TestPlan, TestSite, Visibility, sym,
};
use lacuna_language::behaviour::ErrorStyle;
use lacuna_language::probing::SideEffect;
use lacuna_language::testing::Ambient;
use lacuna_semantic::cases::errors;
use lacuna_semantic::resolve::{Callee, Resolver, alternatives};
use lacuna_semantic::test_model;
pub use strengthening::{UncheckedValue, pins_of, probe_of, unchecked_values};

use super::names::Names;
use super::{Pending, side_effects};
use crate::mutants::function_around;

/// How many calls deep a function is searched for uses of the clock, of randomness and of the outside world.
const MAX_DEPTH: usize = 3;

/// The reason not to record a draft, if there is one: its call is unsafe to run, or its result may not repeat.
pub fn obstacle(resolver: &Resolver, pending: &Pending, row: usize) -> Option<String> {
    let TestPlan { subject, kind, rows, .. } = &pending.plan;
    if rows[row].expects != Expectation::Draft || *kind == TestKind::Integration {
        return Some("what it should check is for a person to say".into());
    }
    if has_placeholder_input(&pending.plan.call.filled(&rows[row].cells), false) {
        return Some("its inputs hold a mock without stubs, or null for an object, which a run would pin".into());
    }
    let gives_nothing = subject.results.is_empty() && !subject.returns_error;
    if gives_nothing && matches!(kind, TestKind::Basic | TestKind::Branch | TestKind::Mutant) {
        return Some("it gives nothing that a test could check".into());
    }
    if let Some(call) = side_effects::of_row(resolver, pending, row, SideEffect::Network) {
        return Some(format!("a test with made-up inputs might send a request, through `{call}`"));
    }
    let code = resolver.code(pending.file);
    let site = pending.row_sites[row].span;
    let entries = code.function_ids().filter(|&id| code[id].name == subject.name.last());
    let own = function_around(code, resolver.program.spans(pending.file), site);
    let mut functions = own.into_iter().chain(entries).unique().map(|id| pending.file.at(id));
    functions.find_map(|function| instability(resolver, function, Some(site)))
}

/// Whether a call has an input that only stands in for a real one. A null counts if it goes into another object.
fn has_placeholder_input(term: &Term, is_in_object: bool) -> bool {
    let mut is_found = match term {
        Term::Mock { .. } | Term::Fake { .. } => true,
        Term::Literal { value: Literal::Null, ty: PlanType::Named { .. } } => is_in_object,
        _ => false,
    };
    let is_object = matches!(term, Term::New { .. });
    term.clone().each_part_mut(&mut |part| is_found |= has_placeholder_input(part, is_object));
    is_found
}

/// Why the result of a function may not repeat, on any of its paths or on the one that leads to `site`.
pub(crate) fn instability(resolver: &Resolver, function: FuncKey, site: Option<Span>) -> Option<String> {
    let path = outside_call(resolver, function, site, MAX_DEPTH)?;
    Some(format!("its result may differ between runs, as it uses `{path}`"))
}

/// The name of a use of the clock, of randomness or of the outside world that runs on every path of `function`, or on
/// the way to `site`. Uses in other branches are ignored, as they may never run. `depth` is how many more levels of
/// calls are followed.
fn outside_call(resolver: &Resolver, function: FuncKey, site: Option<Span>, depth: usize) -> Option<String> {
    let code = resolver.code(function.file);
    let spans = resolver.program.spans(function.file);
    let is_on_the_way = |node: NodeId| {
        let is_aside = |(inner, outer): (NodeId, NodeId)| match code[outer] {
            Node::If { condition, .. } if inner == condition => false,
            Node::If { .. } | Node::Arm { .. } | Node::Catch { .. } => !site.is_some_and(|it| spans[outer].touches(it)),
            _ => false,
        };
        !std::iter::once(node).chain(code.ancestors(node)).tuple_windows().any(is_aside)
    };
    let body = code[function.id].body.into_iter().flat_map(|body| code.descendants(body));
    let nodes = body.filter(|&node| is_on_the_way(node));
    let source = resolver.program.source(function.file);
    let (calls, others): (Vec<_>, Vec<_>) = nodes.partition(|&node| code.callee(node).is_some());
    let probing = resolver.program.language(function.file).probing();
    let world = probing.map_or(&[][..], |probing| probing.outside_world);
    // Some state, such as `process.env`, is read without a call.
    let members = others.into_iter().filter(|&node| matches!(code[node], Node::Member { .. }));
    if let Some(read) = members.map(|node| source.slice(spans[node])).find(|text| world.contains(text)) {
        return Some(read.into());
    }
    let mut calls = calls.into_iter().map(|node| function.to(node));
    calls.find_map(|call| match resolver.callee(call) {
        Callee::Library(path) => {
            let is_nondeterministic = matches!(
                test_model::ambient(resolver, call),
                Some(Ambient::Clock | Ambient::RandomNumber | Ambient::RandomId)
            );
            let is_outside = |path: &Sym| probing.is_some_and(|it| it.reads_outside_world(path));
            alternatives(path)
                .into_iter()
                .find(|path| is_nondeterministic || is_outside(path))
                .map(|path| path.to_string())
        }
        Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. } if depth > 0 => {
            candidates.into_iter().find_map(|callee| outside_call(resolver, callee, None, depth - 1))
        }
        _ => None,
    })
}

/// The expectation for a recorded result. A call without a result is pinned to an empty list of values. The error says
/// why the row stays a draft.
pub fn expectation(
    resolver: &Resolver,
    pending: &Pending,
    row: usize,
    observed: &ProbeResult,
) -> Result<Expectation, String> {
    let (names, TestPlan { subject, kind, .. }) = (Names { resolver, file: pending.file }, &pending.plan);
    match observed {
        ProbeResult::Gives(_) if *kind == TestKind::Error => Err("the call did not fail".into()),
        ProbeResult::Gives(values) => {
            let terms = values.iter().zip(&subject.results).map(|(value, ty)| literals::literal(names, value, ty));
            terms.collect::<Option<_>>().map(Expectation::Pinned).ok_or("its result has no literal form".into())
        }
        ProbeResult::Fails(_) => Ok(Expectation::Rejects(Rejection::ReturnsError(None))),
        ProbeResult::Throws { class, message } => {
            let class = class.0.as_deref().unwrap_or_default();
            let message = message.0.as_deref().unwrap_or_default();
            let crash =
                || format!("the call fails with these inputs: {class}: {}", message.lines().next().unwrap_or_default());
            rejection(names, pending, &pending.row_sites[row], class, message)
                .map(Expectation::Rejects)
                .ok_or_else(crash)
        }
    }
}

/// How a test expects a recorded exception. Returns `None` for an accidental crash, which a test must not expect.
fn rejection(names: Names, pending: &Pending, site: &TestSite, class: &str, message: &str) -> Option<Rejection> {
    let resolver = names.resolver;
    let file = pending.file;
    let code = resolver.code(file);
    let simple = class.rsplit(['.', '$']).next()?;
    let function = function_around(code, resolver.program.spans(file), site.span);
    let own = function.map(|function| errors::own(resolver, file.at(function))).unwrap_or_default();
    let nodes = || own.iter().flat_map(|error| code.descendants(error.id));
    let says_it = |node: NodeId| code[node].as_text().is_some_and(|text| text.len() > 3 && message.contains(text));
    let accidental_errors =
        resolver.program.language(file).probing().map_or(&[][..], |probing| probing.accidental_errors);
    let is_accident = accidental_errors.contains(&simple) && !nodes().any(says_it);
    let made = nodes().filter(|&node| matches!(code[node], Node::New { .. }));
    let mut types = made.filter_map(|node| names.spelled(&resolver.ty(file.at(node))).ok());
    let named = types.find(|ty| matches!(ty, PlanType::Named { name, .. } if name.last() == simple));
    let of_library = || {
        let name = Named {
            home: Home::Library(sym(class.rsplit_once('.')?.0)),
            path: vec![sym(simple)],
            visibility: Visibility::Public,
        };
        resolver.program.language(file).runtime.is_standard(class).then_some(PlanType::Named {
            name,
            kind: None,
            args: Vec::new(),
        })
    };
    // Building an object may have thrown the exception, unless the function has a `throw` that fits.
    let mut builds_objects = false;
    pending.plan.call.clone().each_part_mut(&mut |part| {
        builds_objects |= matches!(part, Term::New { args, .. } | Term::Call { args, .. } if !args.is_empty());
    });
    if is_accident || simple.is_empty() || (builds_objects && named.is_none() && !nodes().any(says_it)) {
        return None;
    }
    if names.behaviour().error_style == ErrorStyle::ReturnedValue {
        return Some(Rejection::Throws(None));
    }
    if names.behaviour().throws_any_value && (named.is_none() || simple == "Error") {
        return (!message.is_empty()).then(|| Rejection::Says(message.into()));
    }
    named.or_else(of_library).map(|ty| Rejection::Throws(Some(ty)))
}
