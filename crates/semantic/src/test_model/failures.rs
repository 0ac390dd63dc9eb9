//! Finds the tests that expect an error. A test that only might expect one is included.

use std::sync::LazyLock;

use heck::ToSnakeCase;
use lacuna_ir::{BinaryOp, FileId, FuncId, Literal, Node, NodeId, NodeKey, Sym};
use lacuna_language::testing::{Check, Hook, Meaning, Mode};
use regex::Regex;

use super::operands::is_error;
use super::{Assertion, Assertions, Suite, TestCase, claims, testing};
use crate::resolve::{Resolver, Ty};

/// Matches the names that libraries use for HTTP error statuses, and for expecting a failure.
static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    any_case(
        "bad_?request|unauthorized|forbidden|not_?found|not_?allowed|conflict|unprocessable|too_?many\
         |(client|server|expect|await)_?error|has_?errors|is_?failure|exception_?or_?null",
    )
});
static STATUS: LazyLock<Regex> = LazyLock::new(|| any_case("status"));

fn any_case(pattern: &str) -> Regex {
    Regex::new(&format!("(?i-u){pattern}")).expect("a valid pattern")
}

/// The bodies of the tests that expect an error, and of the hooks and top-level code that run for them.
pub fn expecting_failure(resolver: &Resolver, file: FileId, suite: &Suite) -> Vec<FuncId> {
    let code = resolver.code(file);
    let assertions = Assertions::new(resolver);
    let expects = |test: &&TestCase| {
        let own = assertions.of(file.at(test.body));
        test.mode == Mode::ExpectsFailure
            || own.iter().any(|assertion| is_about_failure(resolver, assertion))
            || (!own.is_empty() && has_signs_of_failure(resolver, file, test))
    };
    let tests = suite.tests.iter().filter(|test| test.mode != Mode::Skipped).filter(expects);
    let mut bodies: Vec<_> = tests.map(|test| test.body).collect();
    let stands_alone = suite.fixtures.iter().filter(|fixture| fixture.hook == Hook::Standalone).map(|it| it.function);
    bodies.extend(stands_alone.filter(|&body| {
        assertions.of(file.at(body)).iter().any(|it| it.claims.iter().any(|claim| claim.check == Check::Fails))
    }));
    let scopes: rustc_hash::FxHashSet<_> = bodies.iter().flat_map(|&test| code.scopes(code[test].parent)).collect();
    bodies.extend(
        suite.fixtures.iter().map(|fixture| fixture.function).filter(|&hook| scopes.contains(&code[hook].parent)),
    );
    // Top-level code counts too, because every test shares what it sets up: handlers, closures and registered types.
    bodies.extend((!bodies.is_empty()).then_some(FuncId::TOP_LEVEL));
    bodies
}

fn is_about_failure(resolver: &Resolver, assertion: &Assertion) -> bool {
    let at = assertion.at;
    let code = resolver.code(at.file);
    let is_in_handler = code.ancestors(at.id).any(|outer| matches!(code[outer], Node::Catch { .. }));
    let mentions_error = |node: NodeKey| {
        let is_one = |part: NodeId| {
            (code[part].last_name().is_some() || code.callee(part).is_some()) && is_error(resolver, node.to(part))
        };
        let is_about_one = |node: NodeKey| node.file == at.file && code.descendants(node.id).any(is_one);
        let is_message = |text: NodeKey| {
            text.file == at.file && code.receiver(text.id).is_some_and(|error| is_error(resolver, text.to(error)))
        };
        is_about_one(node) || is_message(resolver.follow_aliases(node))
    };
    // The assertion may be inside a helper of the project, such as `shouldThrow`.
    let helper =
        assertion.through.and_then(|call| resolver[call.to(resolver.code(call.file).callee(call.id)?)].last_name());
    let is_named_so = helper
        .is_some_and(|name| name.to_snake_case().split('_').any(|word| matches!(word, "throw" | "throws" | "fails")));
    is_named_so
        || assertion.claims.iter().any(|claim| match claim.check {
            Check::Fails => true,
            Check::Succeeds => false,
            // A mock verification, a call whose code is not visible and a compound condition have no operands.
            _ if claim.actual.is_none() => {
                is_in_handler
                    || match code[at.id] {
                        Node::If { condition, .. } => demands_error(resolver, at.to(condition)),
                        _ => mentions_error(at),
                    }
            }
            _ => is_in_handler || claim.operands().any(mentions_error),
        })
}

/// Whether a condition that fails a test does so for want of an error, as `row.wantErr && err == nil` does.
fn demands_error(resolver: &Resolver, condition: NodeKey) -> bool {
    match resolver[condition] {
        Node::Binary { op: BinaryOp::And, left, right } => {
            [left, right].into_iter().any(|side| demands_error(resolver, condition.to(side)))
        }
        _ => claims::of_condition(resolver, condition, false).iter().any(|claim| claim.check == Check::Fails),
    }
}

/// Whether a test shows indirect signs of expecting an error: an HTTP error status, a rejection handler, or an error
/// check in a table's row.
fn has_signs_of_failure(resolver: &Resolver, file: FileId, test: &TestCase) -> bool {
    let code = resolver.code(file);
    // A table's rows are written beside the test, or in a variable.
    let written = test.call.or(code[test.body].body).into_iter().flat_map(|root| code.deep_descendants(root));
    let nodes = written.flat_map(|node| {
        let table = Some(resolver.follow_aliases(file.at(node))).filter(|table| table.file == file && table.id != node);
        table.into_iter().flat_map(|table| code.descendants(table.id)).chain([node])
    });
    let mut has_status = false;
    let mut has_number = false;
    for node in nodes {
        let takes_rejection = |name: Sym| {
            let handlers = code.parent(node).map_or(0, |call| code.arguments(call).len());
            code.is_callee(node) && (name == "catch" || name == "allSettled" || (name == "then" && handlers == 2))
        };
        let is_failure_check = || {
            let is_in_row =
                code.parent(node).is_some_and(|row| matches!(code[row], Node::Entry { .. } | Node::Composite { .. }));
            is_in_row
                && matches!(resolver.ty(file.at(node)), Ty::Library(path)
                    if matches!((testing(resolver, file).meaning)(&path), Some(Meaning::Asserts(Check::Fails, _))))
        };
        match code[node] {
            Node::Member { name, .. } if takes_rejection(name) || is_failure_check() => return true,
            Node::Literal(Literal::Int { value: 400..=431 | 451 | 500..=511, .. }) => has_number = true,
            Node::Name { name, binding: None } | Node::Member { name, .. } if name.len() > 3 => {
                if FAILURE.is_match(&name) {
                    return true;
                }
                let is_method = matches!(code[node], Node::Member { .. });
                has_status |=
                    STATUS.is_match(&name) || (is_method && matches!(&*name, "code" | "Code" | "expect" | "Expect"));
            }
            _ => {}
        }
    }
    has_status && has_number
}
