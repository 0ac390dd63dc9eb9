//! Reports a `try` that keeps a test green: it catches a failed assertion, or all checks are in its `catch`.

use itertools::Itertools;
use lacuna_ir::{Binding, Node, NodeId, NodeKey, Origin, Severity, TypeRef, VarId};
use lacuna_language::testing::{Check, Meaning, Mode};
use lacuna_semantic::test_model::{self, Assertion, Claim, Effect, TestCase};

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "swallowed-failure", severity: Severity::Warning, page: include_str!("swallowed_failure.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let mut reports = Vec::new();
    for test in context.leaf_tests().filter(|test| test.mode != Mode::ExpectsFailure) {
        for node in context.nodes_of(test.body) {
            let Node::Try { body, handlers } = &context.code[node] else { continue };
            let assertions = context.assertions.of(context.file.at(test.body));
            let is_catch = |&handler: &NodeId| matches!(context.code[handler], Node::Catch { .. });
            let catches = handlers.iter().copied().filter(is_catch).collect();
            let statement = TryStatement { context, test, body: *body, catches, assertions: &assertions };
            let message = if assertions.iter().any(|assertion| assertion.effect == Effect::Counts) {
                continue;
            } else if statement.swallows_assertion() {
                "This `catch` also takes a failed assertion, so the test stays green. Remove the `try`, or assert that the call throws."
            } else if statement.only_checks_if_thrown() {
                "If nothing is thrown, this test checks nothing and passes. Assert that the call throws."
            } else {
                continue;
            };
            reports.push(context.at_node(node, &test.name, message));
        }
    }
    reports
}

/// One `try` in a test.
struct TryStatement<'c, 'a> {
    context: &'c Context<'a>,
    test: &'c TestCase,
    body: NodeId,
    catches: Vec<NodeId>,
    /// All assertions of the test, inside the `try` or not.
    assertions: &'c [Assertion],
}

impl TryStatement<'_, '_> {
    fn assertions_in(&self, block: NodeId) -> impl Iterator<Item = &Assertion> {
        let spans = self.context.spans;
        self.assertions.iter().filter(move |assertion| {
            let at = spans[assertion.through.unwrap_or(assertion.at).id];
            spans[block].start <= at.start && at.end <= spans[block].end
        })
    }

    /// Whether the `try` body has an assertion whose failure a `catch` would discard.
    fn swallows_assertion(&self) -> bool {
        let code = self.context.code;
        let throws_here = |assertion: &&Assertion| {
            let at = assertion.through.unwrap_or(assertion.at).id;
            // A `throw` as the first statement sets up an error on purpose, and is not a check.
            let is_deliberate_throw =
                matches!(code[at], Node::Throw(_)) && matches!(&code[self.body], Node::Block(all) if all[0] == at);
            let nearest_try = code.ancestors(at).find_map(|outer| match code[outer] {
                Node::Try { body, .. } => Some(body),
                _ => None,
            });
            matches!(assertion.effect, Effect::Complete | Effect::Unconditional)
                && !matches!(test_model::meaning(self.context.resolver, assertion.at), Some(Meaning::AssertsSoftly(..)))
                && nearest_try == Some(self.body)
                && !is_deliberate_throw
        };
        let Some(last) = self.assertions_in(self.body).filter(throws_here).last() else { return false };
        // An assignment, return or jump after the assertion lets later code know that the assertion passed, as in a
        // retry loop. The failure is then not lost.
        let after = self.context.spans[last.through.unwrap_or(last.at).id].end;
        let notes_success = code.descendants(self.body).any(|node| {
            self.context.spans[node].start >= after
                && matches!(code[node], Node::Return(_) | Node::Jump(_) | Node::Assign { .. })
        });
        let handler = self.catches.iter().find(|&&handler| self.catches_assertion_errors(handler));
        !notes_success && handler.is_some_and(|&handler| self.lets_pass(handler))
    }

    /// Whether a `catch` accepts the type of error that a failed assertion throws.
    fn catches_assertion_errors(&self, handler: NodeId) -> bool {
        let code = self.context.code;
        let names = test_model::testing(self.context.resolver, self.context.file).failure_types;
        let is_failure_type = |ty: &TypeRef| ty.last_name().is_some_and(|name| names.contains(&name.as_str()));
        match self.caught(handler).and_then(|var| code[var].ty.as_ref()) {
            Some(TypeRef::Union(types)) => types.iter().any(is_failure_type),
            ty => ty.is_none_or(is_failure_type),
        }
    }

    fn caught(&self, handler: NodeId) -> Option<VarId> {
        if let Node::Catch { var, .. } = self.context.code[handler] { var } else { None }
    }

    /// Whether a handler lets the test pass, whatever it has caught.
    fn lets_pass(&self, handler: NodeId) -> bool {
        let context = self.context;
        let code = self.context.code;
        let checks = self.assertions_in(handler).collect_vec();
        let is_in_check = |node: NodeId| {
            code.ancestors(node).chain([node]).any(|outer| checks.iter().any(|check| check.at.id == outer))
        };
        let may_report_failure = |node: NodeId| match code[node] {
            _ if is_in_check(node) => false,
            Node::Throw(_) | Node::Assign { .. } | Node::Return(Some(_)) => true,
            // Any call other than logging may fail the test.
            Node::Call { .. } => !is_logging(context, node),
            _ => false,
        };
        let mut claims = checks.iter().flat_map(|assertion| &assertion.claims);
        !code.descendants(handler).any(may_report_failure)
            && claims.all(|claim| self.holds_of_any_error(claim, handler))
    }

    /// Whether a claim holds for any caught error, as `expect(error).toBeDefined()` and
    /// `expect(error).toBeInstanceOf(Error)` do.
    fn holds_of_any_error(&self, claim: &Claim, handler: NodeId) -> bool {
        let code = self.context.code;
        let is_caught =
            |node: NodeKey| self.context.variables.at(node.id).is_some_and(|var| Some(var.id) == self.caught(handler));
        let is_any_error =
            |class: NodeKey| matches!(code[class.id], Node::Name { name, binding: None } if name == "Error");
        claim.actual.is_some_and(|actual| actual.file == self.context.file && is_caught(actual))
            && match claim.expected {
                Some(expected) => claim.check == Check::Other && is_any_error(expected),
                None => matches!(claim.check, Check::Present | Check::True | Check::Fails),
            }
    }

    /// Whether all of the test's assertions are in a `catch`, so that nothing is checked if nothing is thrown.
    fn only_checks_if_thrown(&self) -> bool {
        let context = self.context;
        let code = self.context.code;
        let inside = self.catches.iter().flat_map(|&handler| self.assertions_in(handler)).collect_vec();
        // A handler that just fails means that the test expects no error, which is a real check.
        let is_about_error = |assertion: &&Assertion| {
            let reads_something =
                |claim: &Claim| claim.operands().any(|node| !matches!(context.resolver[node], Node::Literal(_)));
            assertion.effect == Effect::Complete
                && !matches!(context.resolver[assertion.at], Node::If { .. })
                && assertion
                    .claims
                    .iter()
                    .any(|claim| !matches!(claim.check, Check::Succeeds | Check::Absent) && reads_something(claim))
        };
        // A test that must call `done` times out if the handler never runs.
        let calls_parameter = |call: NodeId| {
            let Node::Call { callee, .. } = code[call] else { return false };
            let Node::Name { binding: Some(Binding::Var(var)), .. } = code[callee] else { return false };
            matches!(code[var].origin, Origin::Argument(_))
        };
        inside.len() == self.assertions.len()
            && inside.iter().any(is_about_error)
            && !inside.iter().any(|assertion| assertion.claims.iter().any(|claim| claim.check == Check::Succeeds))
            && !context.nodes_of(self.test.body).any(calls_parameter)
    }
}

fn is_logging(context: &Context, call: NodeId) -> bool {
    let text = context.text(context.spans[call]).to_lowercase();
    let start = text.split('(').next().unwrap_or_default();
    let is_inner = !context.code.parent(call).is_some_and(|parent| matches!(context.code[parent], Node::Block(_)));
    is_inner || ["log", "print", "console."].iter().any(|word| start.contains(word))
}
