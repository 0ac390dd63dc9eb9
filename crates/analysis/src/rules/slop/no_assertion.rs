//! Reports a test that has no assertion, either in its body or in a helper that it calls.

use lacuna_ir::{FuncKey, Mark, Node, NodeId, Parent, PrimitiveKind, Severity, TypeKey, TypeKind};
use lacuna_language::testing::{Hook, Marker, Mode};
use lacuna_semantic::test_model::{self, TestCase};

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "no-assertion", severity: Severity::Warning, page: include_str!("no_assertion.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let checks_nothing = |test: &&TestCase| {
        test.mode != Mode::ExpectsFailure
            && context.assertions.of(context.file.at(test.body)).is_empty()
            && !context.may_call_asserting_helper(test)
            && !test_model::may_call_helper_in_broken_file(context.resolver, context.file.at(test.body))
            && !is_checked_from_outside(context, test)
            && !is_checked_by_compiler(context, test)
    };
    let message = "This test checks nothing, so it passes with any wrong result. Assert on the result or on an effect.";
    context.leaf_tests().filter(checks_nothing).map(|test| context.at_name(test, message)).collect()
}

/// Whether something outside the test's body checks it: the framework, or an after-each hook with assertions.
fn is_checked_from_outside(context: &Context, test: &TestCase) -> bool {
    let resolver = context.resolver;
    let body = context.file.at(test.body);
    let function = &context.code[test.body];
    let mut classes = resolver.owner(body).into_iter().flat_map(|ty| resolver.ancestors(ty));
    let boots = |class: TypeKey| {
        test_model::markers(resolver, class.file, &resolver[class].annotations)
            .iter()
            .any(|marker| marker.0 == Marker::Boots)
    };
    // A property test that returns a boolean is checked by its framework.
    let returns_verdict = function.returns.is_some() && resolver.result(body).kind() == Some(PrimitiveKind::Bool);
    let benchmark = test_model::testing(resolver, context.file).benchmark_parameter;
    returns_verdict
        || function.params.iter().any(|&param| benchmark == Some(&context.code[param].name))
        || (context.code.statements(test.body).is_empty() && classes.any(boots))
        || context.hooks(test, Hook::AfterEach).into_iter().any(|hook| !context.assertions.of(hook).is_empty())
        || resolver.fixtures_of(body).0.into_iter().any(|fixture| checks_on_tear_down(context, fixture))
}

/// Whether a fixture has an assertion after it has handed over its value, or in a function that it leaves behind.
fn checks_on_tear_down(context: &Context, fixture: FuncKey) -> bool {
    let (code, spans) = (context.resolver.code(fixture.file), context.resolver.program.spans(fixture.file));
    let nodes = code[fixture.id].body.into_iter().flat_map(|body| code.descendants(body));
    let handover = nodes.filter(|&node| code.has_mark(node, Mark::Yield)).map(|node| spans[node].start).min();
    context.assertions.of(fixture).iter().map(|assertion| assertion.written_at()).any(|at| {
        code.owner(at) != fixture.id
            || handover.is_some_and(|handover| spans[at].end > handover || code.has_mark(at, Mark::ContextManager))
    })
}

/// Whether this is a test of types, which fails by not compiling. Such a test uses a compile-time check, declares a
/// type alias, or annotates a variable that it never uses.
pub fn is_checked_by_compiler(context: &Context, test: &TestCase) -> bool {
    let code = context.code;
    let inside = Parent::Function(test.body);
    let text = context.text(context.spans[test.body].whole);
    let only_has_type = |node: NodeId| {
        let Node::Let { vars, value: Some(_) } = &code[node] else { return false };
        vars.iter().any(|&var| code[var].ty.is_some() && code.uses(var).next().is_none())
    };
    test_model::testing(context.resolver, context.file).compile_time_checks.iter().any(|check| text.contains(check))
        || (context.resolver.semantics(context.file).typing.erased
            && (code
                .types
                .iter()
                .any(|ty| ty.kind == TypeKind::Alias && code.scopes(ty.parent).any(|scope| scope == inside))
                || context.nodes_of(test.body).any(only_has_type)))
}
