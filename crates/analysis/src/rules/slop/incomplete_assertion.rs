//! Reports an assertion that never takes effect, such as `expect(total)` with no matcher.

use itertools::Itertools;
use lacuna_ir::Severity;
use lacuna_semantic::test_model::{Assertion, Effect};

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule = Rule {
    code: "incomplete-assertion",
    severity: Severity::Warning,
    page: include_str!("incomplete_assertion.md"),
    check,
};

fn check(context: &Context) -> Vec<Report> {
    let code = context.code;
    // Lambdas are skipped, since their assertions are already listed under the enclosing function.
    let outermost = code.function_ids().filter(|&function| code.site(function).is_none());
    let assertions = outermost.flat_map(|function| context.assertions.of(context.file.at(function)).to_vec());
    let written = assertions.filter(|assertion| assertion.through.is_none() && context.is_live(assertion.at.id));
    let report = |assertion: Assertion| {
        let message = match assertion.effect {
            Effect::NoMatcher => "This assertion has no matcher, so it checks nothing. Say what the value should be.",
            Effect::Uncalled => "This matcher is named and never called, so it checks nothing. Call it.",
            Effect::NotAwaited => "This assertion gives a promise that nothing waits for. Add `await`.",
            Effect::NeverCollected => {
                "This soft assertion is never collected, so it cannot fail. Call `assertAll()` at the end."
            }
            _ => return None,
        };
        Some(context.at_node(assertion.at.id, &context.symbol_around(assertion.at.id), message))
    };
    written.unique_by(|assertion| assertion.at).filter_map(report).collect()
}
