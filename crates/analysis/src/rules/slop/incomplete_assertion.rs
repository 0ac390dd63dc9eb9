//! Reports an assertion that never takes effect, such as `expect(total)` with no matcher.

use itertools::Itertools;
use lacuna_ir::{FuncId, Node, NodeId, Parent, Severity};
use lacuna_language::testing::Meaning;
use lacuna_semantic::resolve::{Callee, Symbol, Ty};
use lacuna_semantic::test_model::{self, Assertion, Effect, TestCase};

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
            Effect::NotRun => {
                "This check is built, but nothing runs it or looks at its result. Add the step that does."
            }
            Effect::AlwaysTrue => {
                "A tuple or a generator counts as true whatever it holds. Drop the brackets, or use `all`."
            }
            Effect::Invented => {
                "A mock invents this method, so it checks nothing. Use the one that starts with `assert_`."
            }
            Effect::NotAsserted => "Nothing looks at the result of this comparison. Assert it.",
            Effect::ExpectedAsMessage => {
                "The second argument is only the message. Assert that the two values are equal."
            }
            Effect::EnclosesNothing => {
                "This expects an error of no code. Put the code that must fail in a `with` block."
            }
            Effect::Complete if follows_expected_error(context, &assertion) => {
                "This assertion follows the line that raises, so it never runs. Move it below the block."
            }
            Effect::Complete if runs_after_test(context, assertion.at.id) => {
                "This assertion is in the callback of a promise that nothing waits for. Await or return the promise."
            }
            _ => return None,
        };
        Some(context.at_node(assertion.at.id, &context.symbol_around(assertion.at.id), message))
    };
    written.unique_by(|assertion| assertion.at).filter_map(report).collect()
}

/// Whether an assertion ends a block that must throw, and cannot be what throws.
fn follows_expected_error(context: &Context, assertion: &Assertion) -> bool {
    let (code, resolver, at) = (context.code, context.resolver, assertion.at.id);
    let block = code.owner(at);
    let Some(call) = code.site(block).and_then(|site| code.parent(site)) else { return false };
    let is_assertion = |node| context.assertions.of(context.file.at(block)).iter().any(|it| it.at.id == node);
    let statements = code.statements(block);
    let last_step =
        statements.iter().rposition(|&statement| matches!(code[statement], Node::Throw(_)) || !is_assertion(statement));
    let expected = code.arguments(call).first().map_or("", |&class| context.text(context.spans[class]));
    let method = code.callee(at).and_then(|callee| code[callee].last_name());
    let is_method_of_mock =
        method.and_then(|name| (test_model::testing(resolver, context.file).method_meaning)(&name)).is_some();
    let may_throw = |node: NodeId| match &code[node] {
        _ if node == at || code.callee(at) == Some(node) => false,
        _ if is_method_of_mock && code.callee(at).is_some_and(|callee| context.is_within(node, callee)) => false,
        Node::Call { .. } | Node::New { .. } => {
            !matches!(resolver.callee(context.file.at(node)), Callee::Library(path) if !path.contains('.') && ["str", "repr"].contains(&path.as_str()))
                && code
                    .callee(node)
                    .is_some_and(|callee| code[callee].last_name().is_none_or(|name| name != "__contains__"))
        }
        // A property may run code, unless it is one of what the block has caught.
        Node::Member { object, .. } => {
            let root = code.descendants(*object).last().map(|root| context.variables.source(root));
            !code.is_callee(node)
                && root != Some(call)
                && !matches!(resolver.symbol(context.file.at(node)), Some(Symbol::Var(_)))
        }
        Node::Index { .. } | Node::Await(_) => true,
        &Node::Binary { op, left, right } => {
            !op.is_equality() || ![left, right].iter().any(|&side| matches!(code[side], Node::Literal(_)))
        }
        _ => false,
    };
    matches!(test_model::meaning(resolver, context.file.at(call)), Some(Meaning::ExpectsError))
        && !["Assertion", "Attribute"].iter().any(|it| expected.contains(it))
        && !matches!(test_model::meaning(resolver, assertion.at), Some(Meaning::ExpectsError))
        // A plain failure marks the line that must not be reached.
        && code.descendants(at).any(|node| matches!(code[node], Node::Name { binding: Some(_), .. } | Node::Member { .. }) && !code.is_callee(node) && code.ancestors(node).all(|outer| !matches!(code[outer], Node::Template(_))))
        && last_step.is_some_and(|step| statements[step + 1..].contains(&at))
        && !code.descendants(at).any(may_throw)
}

/// Whether an assertion is in an asynchronous callback that its test does not wait for.
fn runs_after_test(context: &Context, assertion: NodeId) -> bool {
    let code = context.code;
    let promises = &test_model::testing(context.resolver, context.file).promises;
    let Some(test) = context.test_around(assertion).filter(|_| !promises.continuations.is_empty()) else {
        return false;
    };
    let callbacks = code.scopes(Parent::Function(code.owner(assertion))).map_while(|scope| match scope {
        Parent::Function(function) if function != test.body => Some(function),
        _ => None,
    });
    let is_abandoned = |callback: FuncId| {
        test_model::passed_to(code, callback).is_some_and(|(call, method)| {
            let waits_first = || {
                let mut nodes = code[callback].body.into_iter().flat_map(|body| code.descendants(body));
                nodes.any(|it| {
                    matches!(code[it], Node::Await(_)) && context.spans[it].start < context.spans[assertion].end
                })
            };
            (promises.continuations.contains(&method.as_str())
                && test_model::is_floating(context.resolver, context.file.at(call))
                && !is_awaited_indirectly(context, test, call, callback))
                || (promises.dropping_visitors.contains(&method.as_str()) && waits_first())
        })
    };
    let is_queued =
        |node: &Node| matches!(node, Node::Name { name, .. } if promises.command_queues.contains(&name.as_str()));
    // Any other kind of callback may belong to a promise that the test builds, which waits for it in its own way.
    let is_continuation = |&callback: &FuncId| {
        test_model::passed_to(code, callback)
            .is_some_and(|(_, method)| promises.continuations.contains(&method.as_str()))
    };
    let mut from_outside = callbacks.collect_vec().into_iter().rev().take_while_inclusive(is_continuation);
    from_outside.any(is_abandoned) && !waits_otherwise(context, test) && !code.nodes().iter().any(is_queued)
}

/// Whether a test waits for a callback without holding its promise: the runner queues the chain, the test awaits the
/// promise that the chain starts from, or it waits and the callback sets a flag or resolves a promise of the test's.
fn is_awaited_indirectly(context: &Context, test: &TestCase, call: NodeId, callback: FuncId) -> bool {
    let code = context.code;
    let Some(source) = code.receiver(call) else { return false };
    let queues = test_model::testing(context.resolver, context.file).promises.command_queues;
    let is_queued = matches!(context.resolver.ty(context.file.at(source)), Ty::Library(path)
        if path.split('.').next().is_some_and(|root| queues.contains(&root)));
    let is_tests_own = |node: NodeId| {
        context.variables.at(node).is_some_and(|var| context.resolver[var].parent == Parent::Function(test.body))
    };
    let signals = context.nodes_of(callback).any(|node| match code[node] {
        Node::Assign { target, .. } | Node::Call { callee: target, .. } => is_tests_own(target),
        _ => false,
    });
    let is_later = |&node: &NodeId| context.spans[node].start >= context.spans[call].end;
    is_queued
        || context.nodes_of(test.body).filter(is_later).any(|node| {
            matches!(code[node], Node::Await(awaited)
                if signals || (is_tests_own(source) && context.variables.at(awaited) == context.variables.at(source)))
        })
}

/// Whether a test ends only when a callback says so, or fails unless all its assertions have run.
fn waits_otherwise(context: &Context, test: &TestCase) -> bool {
    let code = context.code;
    let is_passed_on =
        |used: NodeId| code.parent(used).is_some_and(|outer| !matches!(code[outer], Node::Member { .. }));
    let takes_callback = code[test.body].params.iter().any(|&param| code.uses(param).any(is_passed_on));
    let ends_itself = |node: NodeId| {
        let name = code.callee(node).and_then(|callee| code[callee].last_name());
        name.is_some_and(|name| name == "end")
            && matches!(test_model::meaning(context.resolver, context.file.at(node)), Some(Meaning::Harmless))
    };
    takes_callback
        || context.nodes_of(test.body).any(ends_itself)
        || context.assertions_of(test).iter().any(|assertion| assertion.effect == Effect::Counts)
}
