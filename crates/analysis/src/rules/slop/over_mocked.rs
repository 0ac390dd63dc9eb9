//! Reports a test that stubs many return values and makes fewer checks than it has stubs.

use lacuna_ir::{Node, Severity};
use lacuna_language::testing::Hook;
use lacuna_semantic::test_model::{Answer, Effect, TestCase};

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
        let counted = assertions.filter(|assertion| assertion.effect != Effect::Counts);
        let checks: usize = counted.map(|assertion| assertion.claims.len()).sum();
        let noun = if checks == 1 { "thing" } else { "things" };
        let message = format!(
            "This test sets {answers} stub answers and checks {checks} {noun}. Use real collaborators, or check more."
        );
        (answers > checks).then(|| context.at_name(test, message))
    };
    context.leaf_tests().filter_map(report).collect()
}
