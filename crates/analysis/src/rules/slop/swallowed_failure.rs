//! A `try` keeps the test green.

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
            let attempt = Attempt { context, test, body: *body, catches, assertions: &assertions };
            let message = if assertions.iter().any(|assertion| assertion.effect == Effect::Counts) {
                continue;
            } else if attempt.eats_assertion() {
                "This `catch` also takes a failed assertion, so the test stays green. Remove the `try`, or assert that the call throws."
            } else if attempt.only_checks_if_thrown() {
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
struct Attempt<'c, 'a> {
    context: &'c Context<'a>,
    test: &'c TestCase,
    body: NodeId,
    catches: Vec<NodeId>,
    /// All of the test's.
    assertions: &'c [Assertion],
}

impl Attempt<'_, '_> {
    fn assertions_in(&self, block: NodeId) -> impl Iterator<Item = &Assertion> {
        let spans = self.context.spans;
        self.assertions.iter().filter(move |assertion| {
            let at = spans[assertion.through.unwrap_or(assertion.at).id];
            spans[block].start <= at.start && at.end <= spans[block].end
        })
    }

    fn eats_assertion(&self) -> bool {
        let code = self.context.code;
        let throws_here = |assertion: &&Assertion| {
            let at = assertion.through.unwrap_or(assertion.at).id;
            // A `throw` with nothing before it only sets the scene.
            let is_scene =
                matches!(code[at], Node::Throw(_)) && matches!(&code[self.body], Node::Block(all) if all[0] == at);
            let nearest_try = code.ancestors(at).find_map(|outer| match code[outer] {
                Node::Try { body, .. } => Some(body),
                _ => None,
            });
            matches!(assertion.effect, Effect::Complete | Effect::Unconditional)
                && !matches!(test_model::meaning(self.context.resolver, assertion.at), Some(Meaning::AssertsSoftly(..)))
                && nearest_try == Some(self.body)
                && !is_scene
        };
        let Some(last) = self.assertions_in(self.body).filter(throws_here).last() else { return false };
        // Code that notes something or leaves after the assertion tells whether it held, as a retry does.
        let after = self.context.spans[last.through.unwrap_or(last.at).id].end;
        let notes_success = code.descendants(self.body).any(|node| {
            self.context.spans[node].start >= after
                && matches!(code[node], Node::Return(_) | Node::Jump(_) | Node::Assign { .. })
        });
        let handler = self.catches.iter().find(|&&handler| self.takes_failures(handler));
        !notes_success && handler.is_some_and(|&handler| self.lets_pass(handler))
    }

    fn takes_failures(&self, handler: NodeId) -> bool {
        let code = self.context.code;
        let names = test_model::testing(self.context.resolver, self.context.file).failure_types;
        let is_one = |ty: &TypeRef| ty.last_name().is_some_and(|name| names.contains(&name.as_str()));
        match self.caught(handler).and_then(|var| code[var].ty.as_ref()) {
            Some(TypeRef::Union(types)) => types.iter().any(is_one),
            ty => ty.is_none_or(is_one),
        }
    }

    fn caught(&self, handler: NodeId) -> Option<VarId> {
        if let Node::Catch { var, .. } = self.context.code[handler] { var } else { None }
    }

    /// Whether a handler ends well whatever it has caught.
    fn lets_pass(&self, handler: NodeId) -> bool {
        let (context, code) = (self.context, self.context.code);
        let checks = self.assertions_in(handler).collect_vec();
        let is_in_check = |node: NodeId| {
            code.ancestors(node).chain([node]).any(|outer| checks.iter().any(|check| check.at.id == outer))
        };
        let goes_on = |node: NodeId| match code[node] {
            _ if is_in_check(node) => false,
            Node::Throw(_) | Node::Assign { .. } | Node::Return(Some(_)) => true,
            // Whoever is told, other than a log, may fail the test.
            Node::Call { .. } => !is_logging(context, node),
            _ => false,
        };
        let claims = checks.iter().flat_map(|assertion| &assertion.claims);
        !code.descendants(handler).any(goes_on) && { claims }.all(|claim| self.holds_of_any_error(claim, handler))
    }

    /// `expect(error).toBeDefined()` and `expect(error).toBeInstanceOf(Error)`.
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

    fn only_checks_if_thrown(&self) -> bool {
        let (context, code) = (self.context, self.context.code);
        let inside = self.catches.iter().flat_map(|&handler| self.assertions_in(handler)).collect_vec();
        // To fail in the handler is to expect that nothing is thrown.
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
        // A test that must call `done` fails by running out of time.
        let is_parameter = |call: NodeId| matches!(code[call], Node::Call { callee, .. } if matches!(code[callee], Node::Name { binding: Some(Binding::Var(var)), .. } if matches!(code[var].origin, Origin::Argument(_))));
        inside.len() == self.assertions.len()
            && inside.iter().any(is_about_error)
            && !inside.iter().any(|assertion| assertion.claims.iter().any(|claim| claim.check == Check::Succeeds))
            && !context.nodes_of(self.test.body).any(is_parameter)
    }
}

fn is_logging(context: &Context, call: NodeId) -> bool {
    let text = context.text(context.spans[call]).to_lowercase();
    let start = text.split('(').next().unwrap_or_default();
    let is_inner = !context.code.parent(call).is_some_and(|parent| matches!(context.code[parent], Node::Block(_)));
    is_inner || ["log", "print", "console."].iter().any(|word| start.contains(word))
}
