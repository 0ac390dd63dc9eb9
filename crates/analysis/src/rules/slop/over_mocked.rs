//! Reports a test that stubs many return values, makes fewer checks than it has stubs, and compares nothing exactly.

use lacuna_ir::{Literal, Node, NodeId, Severity};
use lacuna_language::testing::{Check, Hook, Mode};
use lacuna_semantic::test_model::{self, Answer, Assertion, Claim, Effect, TestCase};

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "over-mocked", severity: Severity::Hint, page: include_str!("over_mocked.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let code = context.code;
    // A stub that returns nothing only silences a collaborator or records its calls, so it is not counted.
    let gives_value = |answer: &&Answer| match answer.value.map(|value| &code[value]) {
        Some(&Node::Function(function)) if answer.is_computed => {
            context.nodes_of(function).any(|node| match code[node] {
                Node::Return(Some(value)) => {
                    !["Promise.resolve()", "undefined"].contains(&context.text(context.spans[value]))
                }
                ref other => matches!(other, Node::Throw(_)),
            })
        }
        Some(Node::Literal(Literal::Undefined)) => false,
        _ => true,
    };
    let report = |test: &TestCase| {
        let own = context.stubbings().get(&Some(test.body)).into_iter().flatten();
        let answers = own.flat_map(|stub| &stub.answers).filter(gives_value).count();
        if answers < context.settings.thresholds.over_mocked {
            return None;
        }
        let checkers = context.hooks(test, Hook::AfterEach).into_iter().chain([context.file.at(test.body)]);
        let assertions = checkers.flat_map(|function| context.assertions.of(function).to_vec());
        let counted: Vec<_> = assertions.filter(|assertion| assertion.effect != Effect::Counts).collect();
        let checks: usize = counted.iter().map(|assertion| assertion.claims.len()).sum();
        let is_vague = counted.iter().all(|it| it.claims.iter().all(|claim| !may_be_exact(context, it, claim)));
        let message = format!(
            "This test sets {answers} stub answers, and compares no result, state or argument exactly. Check what the stubs lead to."
        );
        // A test that makes a collaborator fail is about carrying on, which needs no exact value.
        let own = context.stubbings().get(&Some(test.body)).into_iter().flatten();
        let is_error = |value: NodeId| match code[value] {
            Node::New { class, .. } => test_model::is_error_class(context.resolver, context.file.at(class)),
            _ => test_model::is_error(context.resolver, context.file.at(value)),
        };
        let injects_failure = own.flat_map(|stub| &stub.answers).filter_map(|answer| answer.value).any(is_error);
        (answers > checks && is_vague && !injects_failure && test.mode != Mode::ExpectsFailure)
            .then(|| context.at_name(test, message))
    };
    context.leaf_tests().filter_map(report).collect()
}

/// Whether a verification says that a call never happens, which is exact whatever its arguments.
fn is_forbidden(context: &Context, assertion: &Assertion) -> bool {
    let code = context.resolver.code(assertion.at.file);
    code.descendants(assertion.at.id).any(|node| code[node].last_name().is_some_and(|name| name == "never"))
}

/// Whether a claim may pin a result, a state or an argument. An expected error is a result.
fn may_be_exact(context: &Context, assertion: &Assertion, claim: &Claim) -> bool {
    match claim.check {
        Check::Called if is_forbidden(context, assertion) => true,
        Check::Called => {
            let code = context.resolver.code(assertion.at.file);
            // MockK's verified call is inside a lambda, and the claim is about its callee.
            let in_lambda = claim.actual.filter(|it| code.is_callee(it.id)).and_then(|callee| code.parent(callee.id));
            let call = in_lambda.unwrap_or(assertion.at.id);
            let name = code.callee(call).and_then(|callee| code[callee].last_name()).unwrap_or_default();
            let is_wildcard = |&argument: &NodeId| {
                let text = context.resolver.program.text(assertion.at.to(argument)).to_lowercase();
                text.split(['(', '<'])
                    .next()
                    .is_some_and(|name| name.rsplit('.').next().is_some_and(|it| it.starts_with("any")))
            };
            !name.contains("Times") && !name.contains("NumberOf") && !code.arguments(call).iter().all(is_wildcard)
        }
        Check::Different | Check::Succeeds => false,
        _ => !test_model::is_existence(context.resolver, claim),
    }
}
