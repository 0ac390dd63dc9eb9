//! Awaits an assertion that returns a promise.
//!
//! ```text
//! test("pays", () => { expect(pay()).resolves.toBe(1); });
//! // becomes
//! test("pays", async () => { await expect(pay()).resolves.toBe(1); });
//! ```

use lacuna_ir::{Node, NodeId, NodeKey, Parent};
use lacuna_language::fixes::{Patch, UnawaitedAssertion};
use lacuna_language::testing::Ambient;
use lacuna_semantic::resolve::{Callee, Ty};
use lacuna_semantic::test_model::{self, Effect};

use super::FixContext;

pub fn fix(context: &FixContext, patch: &mut Patch) -> Option<String> {
    let code = context.code;
    let marked = code.node_ids().find(|&node| context.spans[node].start == context.at.start)?;
    // Under a fake clock, a promise may settle only when the test moves the clock on.
    let fakes_clock =
        |node: NodeId| test_model::ambient(context.resolver, context.file.at(node)) == Some(Ambient::Fakes);
    let own = code.scopes(Parent::Function(code.owner(marked))).find_map(|scope| match scope {
        Parent::Function(function) => context.suite.test(function),
        Parent::Type(_) => None,
    });
    let is_own_or_shared =
        |node: NodeId| context.suite.test(code.owner(node)).is_none_or(|test| Some(test.body) == own.map(|it| it.body));
    if code.node_ids().any(|node| fakes_clock(node) && is_own_or_shared(node)) {
        return None;
    }
    let direct = context.marked_assertion(Effect::NotAwaited).filter(|it| test_model::is_dropped(code, it.at.id));
    let Some(assertion) = direct else { return await_last_statement(context, patch) };
    let statement = assertion.at.id;
    let function = code.owner(assertion.at.id);
    let assertions = context.assertions.of(context.file.at(function));
    let own = || assertions.iter().filter(|assertion| assertion.through.is_none());

    let asserts = |later: NodeId| own().any(|it| it.at.id == later || code[later] == Node::Await(it.at.id));
    let mut later = context.statements(code.parent(statement)?)?.iter().skip_while(|&&other| other != statement);
    let is_followed_by_code = later.any(|&later| !asserts(later));
    // If the promise was created earlier, the code that follows may be what settles it. Awaiting would then hang.
    let is_created_earlier = |subject: NodeKey| {
        !matches!(code[subject.id], Node::Call { .. } | Node::Function(_))
            && !matches!(context.resolver.ty(subject), Ty::Library(_))
    };
    if is_followed_by_code && assertion.claims.iter().filter_map(|claim| claim.actual).any(is_created_earlier) {
        return None;
    }
    let is_hook = context.suite.fixtures.iter().any(|fixture| fixture.function == function);
    let is_run_by_runner = is_hook || context.suite.test(function).is_some();
    context.fixes?.wait_for(patch, &UnawaitedAssertion { statement, is_run_by_runner, is_followed_by_code })
}

/// Awaits the chain or the `Promise.all` that holds the assertion, if the test ends with it.
fn await_last_statement(context: &FixContext, patch: &mut Patch) -> Option<String> {
    let code = context.code;
    let last_statements = context.suite.tests.iter().filter_map(|test| code.statements(test.body).last().copied());
    let statement = last_statements
        .filter(|&it| context.spans[it].contains(context.at))
        .max_by_key(|&it| context.spans[it].start)?;
    let promises = &test_model::testing(context.resolver, context.file).promises;
    let is_promise = promises.continuations.contains(&code[code.callee(statement)?].last_name()?.as_str())
        || matches!(context.resolver.callee(context.file.at(statement)), Callee::Library(path) if promises.combinators.contains(&path.as_str()));
    // Awaiting the statement repairs only an assertion that is part of it, or of one of its own callbacks.
    let is_repaired = match context.marked_assertion(Effect::Complete) {
        Some(assertion) => {
            code.site(code.owner(assertion.at.id)).is_some_and(|site| code.owner(site) == code.owner(statement))
        }
        None => context.marked_assertion(Effect::NotAwaited).is_some_and(|it| !test_model::is_dropped(code, it.at.id)),
    };
    let unawaited = UnawaitedAssertion { statement, is_run_by_runner: true, is_followed_by_code: false };
    context.fixes.filter(|_| is_promise && is_repaired)?.wait_for(patch, &unawaited)
}
