//! Reports a function that can succeed, when every test that calls it expects that call to fail.

use lacuna_ir::{FuncKey, Node, NodeId, NodeKey, Severity};
use lacuna_language::testing::{Check, Mode};
use lacuna_semantic::cases::{deserves_test, errors};
use lacuna_semantic::resolve::Symbol;
use lacuna_semantic::test_model::Effect;

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule = Rule {
    code: "untested-success-path",
    severity: Severity::Info,
    page: include_str!("untested_success_path.md"),
    check,
};

fn check(context: &Context) -> Vec<Report> {
    let only_fails = |&function: &FuncKey| {
        if !deserves_test(context.code, function.id) || !can_succeed_unseen(context, function) {
            return false;
        }
        let callers = context.index.callers(function);
        !callers.is_empty()
            && callers.iter().all(|caller| context.resolver.program.role(caller.function.file).is_test_code())
            && callers.iter().all(|caller| caller.call.is_some_and(|call| is_expected_to_fail(context, call)))
    };
    let report = |function: FuncKey| {
        let name = context.code.qualified_name(function.id);
        let message =
            format!("Every test of `{name}` expects it to fail. Add one in which it succeeds, and check the result.");
        Report::new(context.spans[function.id].name, &name, message)
    };
    context.tested_functions().filter(only_fails).map(report).collect()
}

/// Whether a function has a way to end without an error, which no coverage report shows to have run.
fn can_succeed_unseen(context: &Context, function: FuncKey) -> bool {
    let code = context.code;
    let Some(&last) = code.statements(function.id).last() else { return false };
    let raised = errors::own(context.resolver, function);
    let fails = |node: NodeId| {
        raised.contains(&function.to(node))
            || matches!(code[node], Node::Throw(_))
            || matches!(code[node], Node::Return(Some(value)) if matches!(code[value], Node::Throw(_)))
    };
    let returns =
        |node: NodeId| matches!(code[node], Node::Return(_)) && code.owner(node) == function.id && !fails(node);
    // A function without a guard of its own may exist only to fail, through a callee.
    let has_guard = !raised.is_empty() || !errors::of_empty_optionals(context.resolver, function).is_empty();
    (has_guard || code.statements(function.id).len() > 1)
        && (!fails(last) || context.nodes_of(function.id).any(returns))
        && !context.measured.has_run_all_of(last)
}

/// Whether a test passes only if this call of it fails.
fn is_expected_to_fail(context: &Context, call: NodeKey) -> bool {
    let code = context.resolver.code(call.file);
    let suite = context.index.suite(call.file);
    let mut functions = std::iter::successors(Some(code.owner(call.id)), |&inner| Some(code.owner(code.site(inner)?)));
    let Some(test) = functions.find_map(|function| suite.test(function)) else { return false };
    if test.mode == Mode::ExpectsFailure {
        return test.call.is_none() && is_last_step(context, call, code[test.body].body);
    }
    let assertions = context.assertions.of(call.to(test.body));
    // In a table or behind a condition, another row may succeed.
    let sites = std::iter::successors(Some(call.id), |&node| code.site(code.owner(node)));
    let is_repeated =
        sites.flat_map(|node| code.ancestors(node)).any(|it| matches!(code[it], Node::Loop { .. } | Node::Each { .. }));
    let branches = |node: NodeId| {
        matches!(code[node], Node::If { .. } | Node::Match { .. }) && assertions.iter().all(|it| it.at.id != node)
    };
    if is_repeated || code[test.body].body.is_some_and(|body| code.deep_descendants(body).any(branches)) {
        return false;
    }
    assertions.iter().filter(|assertion| assertion.through.is_none()).any(|assertion| {
        assertion.claims.iter().filter(|claim| claim.check == Check::Fails).any(|claim| match claim.actual {
            Some(subject) => is_subject(context, call, subject),
            // A `fail()` after the call, in a `try`.
            None if assertion.effect == Effect::Unconditional => {
                let Some(Node::Block(steps)) = code.parent(assertion.at.id).map(|block| &code[block]) else { return false };
                matches!(steps[..], [.., step, last] if last == assertion.at.id && is_last_step(context, call, Some(step)))
            }
            None => code.arguments(assertion.at.id).iter().any(|&block| is_last_step(context, call, Some(block))),
        })
    })
}

/// Whether what an assertion expects to fail is a call: the call itself, a lambda that ends in it, or its error.
fn is_subject(context: &Context, call: NodeKey, subject: NodeKey) -> bool {
    let code = context.resolver.code(call.file);
    match context.resolver.symbol(subject) {
        Some(Symbol::Var(var)) if var.file == call.file => {
            let declares = |node: NodeId| matches!(&code[node], Node::Let { vars, value } if vars.contains(&var.id) && is_last_step(context, call, *value));
            let around = code.site(code.owner(call.id)).into_iter().chain([call.id]);
            code.assignments(var.id).next().is_none() && around.filter_map(|node| code.parent(node)).any(declares)
        }
        _ => is_last_step(context, call, Some(subject.id)),
    }
}

/// Whether a call is the last thing that some code does.
fn is_last_step(context: &Context, call: NodeKey, code_around: Option<NodeId>) -> bool {
    let code = context.resolver.code(call.file);
    let inner = |&node: &NodeId| match &code[node] {
        Node::Function(lambda) => code[*lambda].body,
        Node::Block(statements) => statements.last().copied(),
        Node::Return(value) | Node::Let { value, .. } => *value,
        Node::Await(value) => Some(*value),
        _ => None,
    };
    std::iter::successors(code_around, inner).last() == Some(call.id)
}
