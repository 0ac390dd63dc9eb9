//! Nothing in a test, or in a helper that it calls, can fail it on purpose.

use crate::lang::testing::{Hook, Marker, Mode};
use crate::model::*;
use crate::rules::{Context, Report, Rule};
use crate::suite::{self, TestCase};

pub const RULE: Rule =
    Rule { code: "no-assertion", severity: Severity::Warning, page: include_str!("no_assertion.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let checks_nothing = |test: &&TestCase| {
        test.mode != Mode::ExpectsFailure
            && context.assertions.of(context.file.at(test.body)).is_empty()
            && !context.may_call_asserting_helper(test)
            && !is_checked_from_outside(context, test)
            && !is_checked_by_compiler(context, test)
    };
    let message = "This test checks nothing, so it passes with any wrong result. Assert on the result or on an effect.";
    context.leaf_tests().filter(checks_nothing).map(|test| context.at_name(test, message)).collect()
}

fn is_checked_from_outside(context: &Context, test: &TestCase) -> bool {
    let (resolver, body) = (context.resolver, context.file.at(test.body));
    let function = &context.code[test.body];
    let classes = resolver.owner(body).into_iter().flat_map(|ty| resolver.ancestors(ty));
    let boots = |class: TypeKey| {
        suite::markers(resolver, class.file, &resolver[class].annotations)
            .iter()
            .any(|marker| marker.0 == Marker::Boots)
    };
    // A property holds if it returns true.
    let returns_verdict = function.returns.is_some() && resolver.result(body).kind() == Some(PrimitiveKind::Bool);
    returns_verdict
        || (context.code.statements(test.body).is_empty() && { classes }.any(boots))
        || context.hooks(test, Hook::AfterEach).into_iter().any(|hook| !context.assertions.of(hook).is_empty())
}

/// A test of types declares some, or gives a type to a variable that it never uses.
fn is_checked_by_compiler(context: &Context, test: &TestCase) -> bool {
    let (code, inside) = (context.code, Parent::Function(test.body));
    let text = context.text(context.spans[test.body].whole);
    let only_has_type = |node: NodeId| matches!(&code[node], Node::Let { vars, value: Some(_) } if vars.iter().any(|&var| code[var].ty.is_some() && code.uses(var).next().is_none()));
    suite::testing(context.resolver, context.file).compile_time_checks.iter().any(|check| text.contains(check))
        || (context.resolver.semantics(context.file).dynamic
            && (code
                .types
                .iter()
                .any(|ty| ty.kind == TypeKind::Alias && code.scopes(ty.parent).any(|scope| scope == inside))
                || context.nodes_of(test.body).any(only_has_type)))
}
