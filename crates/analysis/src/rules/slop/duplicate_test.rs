//! Reports a test that has the same body and the same set-up as an earlier one.

use itertools::Itertools;
use lacuna_ir::{FuncId, FuncKey, Modifiers, Node, NodeId, Origin, Parent, Severity};
use lacuna_language::testing::{Hook, Marker, Part};
use lacuna_semantic::resolve::Callee;
use lacuna_semantic::test_model::{self, TestCase};

use super::shapes::TestShapes;
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "duplicate-test", severity: Severity::Info, page: include_str!("duplicate_test.md"), check };

/// Text by which a test finds out its own name, for example to pick a golden file.
const OWN_NAME: &[&str] = &[".Name()", "TestName", "TestInfo", "testInfo", "getMethodName", "task.name", "test.title"];

fn check(context: &Context) -> Vec<Report> {
    let report = |(test, original): (&TestCase, &TestCase)| {
        let message = format!(
            "This test has the same body as `{}`. Make it check what its name says, or remove it.",
            original.name
        );
        context.at_name(test, message)
    };
    duplicates(context).into_iter().map(report).collect()
}

/// Each test that repeats an earlier one, with that one.
pub fn duplicates<'a>(context: &Context<'a>) -> Vec<(&'a TestCase, &'a TestCase)> {
    let code = context.code;
    let tests = context.leaf_tests().filter(|test| !code.statements(test.body).is_empty());
    let tests = tests.sorted_by_key(|test| context.spans[test.body].whole.start).collect_vec();
    // Comparing text is cheap, and rules out nearly all tests.
    let by_text = tests.iter().copied().enumerate().into_group_map_by(|(_, test)| body_text(context, test.body));
    let mut alike = by_text.into_values().filter(|group| group.len() > 1).peekable();
    if alike.peek().is_none() || reads_test_names(context) {
        return Vec::new();
    }
    let shapes = TestShapes::new(context);
    let key = |(_, test): &(usize, &TestCase)| {
        let literals = context.nodes_of(test.body).filter(|&node| matches!(code[node], Node::Literal(_)));
        let literals = literals.map(|node| context.text(context.spans[node])).collect_vec();
        (shapes.of(test), literals, surroundings(context, test))
    };
    let groups = alike.flat_map(|group| group.into_iter().into_group_map_by(key).into_values());
    let pairs = groups.flat_map(|group| group.into_iter().tuple_windows().collect_vec());
    let repeats = |((before, _), (position, test)): &((usize, &TestCase), (usize, &TestCase))| {
        // The tests in between may change a shared object, which the same code then finds in another state.
        !is_ordered(context, test) && (before + 1 == *position || !uses_lasting_object(context, test))
    };
    pairs.filter(repeats).map(|((_, original), (_, test))| (test, original)).collect()
}

pub(super) fn reads_test_names(context: &Context) -> bool {
    let source = &context.resolver.program.source(context.file).text;
    OWN_NAME.iter().any(|sign| source.contains(sign))
}

pub(super) fn is_ordered(context: &Context, test: &TestCase) -> bool {
    let mut scopes = context.code.scopes(context.code[test.body].parent);
    scopes.any(|scope| test_model::is_ordered(context.resolver, scope, context.file))
}

/// A function's body without comments and white space.
fn body_text(context: &Context, function: FuncId) -> String {
    let Some(body) = context.code[function].body.map(|body| context.spans[body]) else { return String::new() };
    let comments = &context.spans.comments;
    let comments =
        comments[comments.partition_point(|it| it.start < body.start)..].iter().take_while(|it| it.end <= body.end);
    let edges = [body.start].into_iter().chain(comments.flat_map(|it| [it.start, it.end])).chain([body.end]);
    let source = &context.resolver.program.source(context.file).text;
    edges.tuples().flat_map(|(start, end)| source[start as usize..end as usize].split_whitespace()).collect()
}

/// The text of a test's annotations and options, its place in each scope around it, and its hooks.
pub(super) type Surroundings<'a> = (Vec<&'a str>, Vec<(Parent, usize)>, Vec<Vec<FuncKey>>);

/// What else decides how a body runs: its annotations, rows and options, its class, and the statements of its suites.
pub(super) fn surroundings<'a>(context: &Context<'a>, test: &TestCase) -> Surroundings<'a> {
    let code = context.code;
    let text = |node: NodeId| context.text(context.spans[node]);
    let markers = test_model::markers(context.resolver, context.file, &code[test.body].annotations);
    let is_title = |annotation: NodeId| markers.contains(&(Marker::DisplayName, annotation));
    let mut written = code[test.body].annotations.iter().filter(|&&it| !is_title(it)).map(|&it| text(it)).collect_vec();
    // A source of arguments that names no function means the one that is named like the test.
    let has_own_source = markers.iter().any(|&(marker, at)| marker == Marker::Source && code.arguments(at).is_empty());
    written.extend(has_own_source.then(|| code[test.body].name.as_str()));
    written.extend(code[test.body].params.iter().map(|&param| context.text(context.spans[param].whole)));
    written.extend(code.receiver_type(test.body).map(|suite| suite.as_str()));

    let mut scopes = Vec::new();
    for scope in code.scopes(Parent::Function(test.body)) {
        let Parent::Function(function) = scope else {
            scopes.push((scope, 0));
            continue;
        };
        let declaration = code.site(function).and_then(|site| code.parent(site));
        if let Some((call, (_, rest))) = declaration.and_then(|call| Some((call, test_model::title(code, call)?))) {
            let options = rest.iter().copied().filter(|&arg| !matches!(code[arg], Node::Function(_)));
            written.extend(code.callee(call).into_iter().chain(options).map(text));
        }
        let steps = code.statements(function).iter().filter(|&&it| function != test.body && is_step(context, it));
        let steps = steps.map(|&step| context.spans[step].start).collect_vec();
        if !steps.is_empty() {
            scopes.push((scope, steps.partition_point(|&start| start < context.spans[test.body].whole.start)));
        }
    }
    (written, scopes, [Hook::AfterEach, Hook::Once].map(|hook| context.hooks(test, hook)).into())
}

/// Whether a statement of a suite does something other than declare a test, a hook or a name.
fn is_step(context: &Context, statement: NodeId) -> bool {
    let table = test_model::testing(context.resolver, context.file).declaration;
    let declared = test_model::look_up(context.resolver, context.file.at(statement), table);
    !matches!(declared, Some((Part::Test | Part::Suite | Part::Hook(_), _)))
        && !matches!(context.code[statement], Node::Function(_) | Node::Class(_))
        && (!matches!(context.code[statement], Node::Let { .. }) || context.variables.test_around(statement).is_some())
}

/// Whether a test, or a helper that it calls, uses an object that is not made again for each test.
pub(super) fn uses_lasting_object(context: &Context, test: &TestCase) -> bool {
    let code = context.code;
    let is_lasting = |node: NodeId| {
        let Some(var) = context.variables.at(node).filter(|var| var.file == context.file) else { return false };
        let is_set_up = |&mention: &NodeId| {
            code.assignment_to(mention).is_some() && context.suite.hook(code.owner(mention)) == Some(Hook::BeforeEach)
        };
        let is_constant = matches!(code[var.id].origin, Origin::Value(value) if matches!(code[value], Node::Literal(_) | Node::Function(_)));
        let is_outer = match code[var.id].parent {
            Parent::Type(_) => code[var.id].modifiers.contains(Modifiers::STATIC),
            scope => !code.scopes(scope).any(|outer| outer == Parent::Function(test.body)),
        };
        is_outer && !is_constant && !context.variables.mentions(var).iter().any(is_set_up)
    };
    let helper = |node: NodeId| match context.resolver.callee(context.file.at(node)) {
        Callee::Functions { candidates, .. } => candidates.into_iter().find(|function| function.file == context.file),
        _ => None,
    };
    let functions = context.nodes_of(test.body).filter_map(helper).map(|helper| helper.id).chain([test.body]);
    context.hooks(test, Hook::BeforeEach).is_empty() && functions.flat_map(|it| context.nodes_of(it)).any(is_lasting)
}
