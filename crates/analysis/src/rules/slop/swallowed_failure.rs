//! Reports a `try` or a promise's `catch` that keeps a test green: it catches a failed assertion, or it checks an error
//! and nothing fails the test if there is none.

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{Mark, Node, NodeId, NodeKey, Severity, TypeRef, VarId};
use lacuna_language::testing::{Check, Meaning, Mode};
use lacuna_semantic::cases::errors;
use lacuna_semantic::test_model::{self, Assertion, Claim, Effect, TestCase};

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "swallowed-failure", severity: Severity::Warning, page: include_str!("swallowed_failure.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let mut reports = Vec::new();
    for test in context.leaf_tests().filter(|test| test.mode != Mode::ExpectsFailure) {
        let assertions = context.assertions_of(test);
        if assertions.iter().any(|assertion| assertion.effect == Effect::Counts) {
            continue;
        }
        for node in context.nodes_of(test.body) {
            let Some((at, body, handlers)) = parts(context, node) else { continue };
            let attempt = Attempt { context, test, whole: node, body, handlers, assertions: &assertions };
            let message = if attempt.swallows_assertion() {
                "This `catch` also takes a failed assertion, so the test stays green. Remove it, or assert that the call throws."
            } else if attempt.only_checks_if_thrown() {
                "If nothing is thrown, the checks of the error do not run and the test passes. Assert that the call throws."
            } else {
                continue;
            };
            reports.push(context.at_span(at, &test.name, message));
        }
    }
    reports
}

/// A `catch` clause, or the callback of a promise's `catch`.
#[derive(Clone, Copy)]
struct Handler {
    error: Option<VarId>,
    body: NodeId,
}

/// The place to mark, the guarded code and the handlers of a `try` or of a `promise.catch(…)`.
fn parts(context: &Context, node: NodeId) -> Option<(Span, NodeId, Vec<Handler>)> {
    let code = context.code;
    match &code[node] {
        Node::Try { body, handlers } => {
            let handlers = handlers.iter().filter_map(|&handler| match code[handler] {
                Node::Catch { var, body } => Some(Handler { error: var, body }),
                _ => None,
            });
            Some((context.spans[node], *body, handlers.collect()))
        }
        Node::Call { callee, args } => {
            let (&Node::Member { object, name }, &[callback]) = (&code[*callee], &args[..]) else { return None };
            let Node::Function(callback) = code[callback] else { return None };
            let handler = Handler { error: code[callback].params.first().copied(), body: code[callback].body? };
            let start = context.spans[*callee].end.saturating_sub(name.len() as u32 + 1);
            let is_handler = name == test_model::testing(context.resolver, context.file).promises.failure_handler;
            // An assertion in a chain that nothing waits for is incomplete, which is another rule's finding.
            (is_handler && !test_model::is_floating(context.resolver, context.file.at(node)))
                .then(|| (Span { start, ..context.spans[node] }, object, vec![handler]))
        }
        _ => None,
    }
}

/// Code in a test whose errors are caught.
struct Attempt<'c, 'a> {
    context: &'c Context<'a>,
    test: &'c TestCase,
    /// The `try`, or the call of `catch`.
    whole: NodeId,
    body: NodeId,
    handlers: Vec<Handler>,
    /// All assertions of the test, inside the attempt or not.
    assertions: &'c [Assertion],
}

impl Attempt<'_, '_> {
    fn assertions_in(&self, block: NodeId) -> impl Iterator<Item = &Assertion> {
        self.assertions.iter().filter(move |assertion| self.context.is_within(assertion.written_at(), block))
    }

    fn is_promise(&self) -> bool {
        matches!(self.context.code[self.whole], Node::Call { .. })
    }

    /// Whether the `try` body has an assertion whose failure a `catch` would discard.
    fn swallows_assertion(&self) -> bool {
        let code = self.context.code;
        let throws_here = |assertion: &&Assertion| {
            let at = assertion.written_at();
            // A `throw` as the first statement sets up an error on purpose. One in a helper or a fake is that code's own
            // way to fail, which a test may well want to ignore.
            let is_deliberate_throw = match assertion.through {
                Some(_) => is_plain_throw(self.context, assertion),
                None => {
                    matches!(code[at], Node::Throw(_)) && matches!(&code[self.body], Node::Block(all) if all[0] == at)
                }
            };
            let nearest_try = code.ancestors(at).find_map(|outer| match code[outer] {
                Node::Try { body, .. } => Some(body),
                _ => None,
            });
            matches!(assertion.effect, Effect::Complete | Effect::Unconditional)
                && !matches!(test_model::meaning(self.context.resolver, assertion.at), Some(Meaning::AssertsSoftly(..)))
                && nearest_try.map_or(self.is_promise(), |body| body == self.body)
                && !is_deliberate_throw
        };
        let Some(last) = self.assertions_in(self.body).filter(throws_here).last() else { return false };
        // An assignment, return or jump after the assertion lets later code know that the assertion passed, as in a
        // retry loop. The failure is then not lost.
        let after = self.context.spans[last.written_at()].end;
        let notes_success = code.descendants(self.body).any(|node| {
            self.context.spans[node].start >= after
                && matches!(code[node], Node::Return(_) | Node::Jump(_) | Node::Assign { .. })
        });
        let handler = self.handlers.iter().find(|&&handler| self.catches_assertion_errors(handler));
        !notes_success && handler.is_some_and(|&handler| self.lets_pass(handler))
    }

    /// Whether a `catch` accepts the type of error that a failed assertion throws.
    fn catches_assertion_errors(&self, handler: Handler) -> bool {
        let code = self.context.code;
        let names = test_model::testing(self.context.resolver, self.context.file).failure_types;
        let is_failure_type = |ty: &TypeRef| ty.last_name().is_some_and(|name| names.contains(&name.as_str()));
        match handler.error.and_then(|var| code[var].ty.as_ref()) {
            Some(TypeRef::Union(types)) => types.iter().any(is_failure_type),
            ty => ty.is_none_or(is_failure_type),
        }
    }

    /// Whether a handler lets the test pass, whatever it has caught.
    fn lets_pass(&self, handler: Handler) -> bool {
        let mut claims = self.assertions_in(handler.body).flat_map(|assertion| &assertion.claims);
        !self.leaves_trace(handler) && claims.all(|claim| self.holds_of_any_error(claim, handler))
    }

    /// Whether a handler does anything besides asserting and logging, from which later code may tell that it ran.
    fn leaves_trace(&self, handler: Handler) -> bool {
        let context = self.context;
        let code = self.context.code;
        let checks = self.assertions_in(handler.body).collect_vec();
        let is_in_check = |node: NodeId| checks.iter().any(|check| context.is_within(node, check.written_at()));
        code.descendants(handler.body).any(|node| match code[node] {
            _ if is_in_check(node) => false,
            Node::Return(Some(value)) if self.is_promise() => !is_in_check(value) && !is_logging(context, value),
            Node::Throw(_) | Node::Assign { .. } | Node::Return(Some(_)) => true,
            Node::Call { .. } => test_model::is_dropped(code, node) && !is_logging(context, node),
            _ => false,
        })
    }

    /// Whether a claim holds for any caught error, as `expect(error).toBeDefined()` and
    /// `expect(error).toBeInstanceOf(Error)` do.
    fn holds_of_any_error(&self, claim: &Claim, handler: Handler) -> bool {
        let code = self.context.code;
        let is_caught =
            |node: NodeKey| self.context.variables.at(node.id).is_some_and(|var| Some(var.id) == handler.error);
        let is_any_error =
            |class: NodeKey| matches!(code[class.id], Node::Name { name, binding: None } if name == "Error");
        let text = |node: Option<NodeKey>| node.map(|node| self.context.resolver.program.text(node));
        let is_always_true = text(claim.actual) == Some("true")
            && matches!(
                (claim.check, text(claim.expected)),
                (Check::Equal | Check::Same, Some("true")) | (Check::True | Check::Present, None)
            );
        is_always_true
            || claim.actual.is_some_and(|actual| actual.file == self.context.file && is_caught(actual))
                && match claim.expected {
                    Some(expected) => matches!(claim.check, Check::Fails | Check::OfType) && is_any_error(expected),
                    None => matches!(claim.check, Check::Present | Check::True | Check::Fails),
                }
    }

    /// Whether a handler checks an error that the test expects, while nothing fails the test if there is no error.
    fn only_checks_if_thrown(&self) -> bool {
        let context = self.context;
        let code = self.context.code;
        let inside = self.handlers.iter().flat_map(|handler| self.assertions_in(handler.body)).collect_vec();
        // A handler that just fails means that the test expects no error, which is a real check.
        let is_about_error = |assertion: &&Assertion| {
            let reads_something =
                |claim: &Claim| claim.operands().any(|node| !matches!(context.resolver[node], Node::Literal(_)));
            assertion.effect == Effect::Complete
                && !matches!(context.resolver[assertion.at], Node::If { .. })
                && assertion.claims.iter().any(|claim| !only_rules_out(claim) && reads_something(claim))
        };
        // The guarded code may raise an error of its own when the expected one stays away.
        let raises = |node: NodeId| {
            code.owner(node) != code.owner(self.whole)
                && (matches!(code[node], Node::Throw(_))
                    || errors::is_rejection(context.resolver, context.file.at(node)))
        };
        // Among generated inputs, some are rejected and some are not.
        let decorator = test_model::testing(context.resolver, context.file).property_decorator;
        let generates_inputs = |&mark: &NodeId| matches!(code[mark], Node::Annotation { target, .. } if code[target].last_name().is_some_and(|name| decorator == Some(&name)));
        !code[self.test.body].annotations.iter().any(generates_inputs)
            && (inside.len() == self.assertions.len() || self.is_unnoticed_by_other_assertions(&inside))
            && inside.iter().any(is_about_error)
            && !inside.iter().any(|assertion| assertion.claims.iter().any(|claim| claim.check == Check::Succeeds))
            && !(self.is_promise() && code.deep_descendants(self.body).any(raises))
            && !self
                .assertions
                .iter()
                .any(|it| code.ancestors(it.written_at()).any(|outer| code.has_mark(outer, Mark::OnSuccess)))
            && !context.must_assert(self.test)
    }

    /// Whether the assertions `inside` the handlers examine the error, and the test's other assertions have no way to
    /// tell whether it was thrown: the guarded code asserts nothing, and neither side sets a flag or leaves.
    fn is_unnoticed_by_other_assertions(&self, inside: &[&Assertion]) -> bool {
        let context = self.context;
        let code = context.code;
        let errors = self.handlers.iter().filter_map(|handler| handler.error);
        let is_examined = errors
            .flat_map(|it| code.uses(it))
            .any(|used| inside.iter().any(|it| context.is_within(used, it.written_at())));
        let signals = |node: NodeId| matches!(code[node], Node::Assign { .. } | Node::Return(_) | Node::Jump(_));
        // A handler that throws some errors on only tolerates the others.
        let leaves = |handler: &Handler| {
            code.descendants(handler.body)
                .any(|it| matches!(code[it], Node::Throw(_)) || (!self.is_promise() && signals(it)))
        };
        // The result of the guarded code may be checked later.
        let user = code.ancestors(self.whole).find(|&outer| !matches!(code[outer], Node::Await(_)));
        let is_statement = user.is_some_and(|user| Some(user) == code[self.test.body].body);
        // A later assertion may see what the guarded code has changed, unless it is in a handler too. An earlier one may
        // have shown that the same call fails.
        let is_in_handler =
            |it: &Assertion| code.ancestors(it.written_at()).any(|outer| matches!(code[outer], Node::Catch { .. }));
        let repeats_call = |it: &Assertion| {
            let text = context.text(context.spans[it.written_at()]);
            let mut calls = code.descendants(self.body).filter(|&node| code.callee(node).is_some());
            calls.any(|call| text.contains(context.text(context.spans[call])))
        };
        let used = code.deep_descendants(self.body).filter_map(|node| context.variables.at(node)).collect_vec();
        let reads_its_state = |it: &Assertion| {
            let operands = it.claims.iter().flat_map(|claim| claim.operands()).filter(|node| node.file == context.file);
            let mut parts = operands.flat_map(|operand| code.descendants(operand.id));
            it.claims.iter().all(|claim| claim.check != Check::Called)
                && parts.any(|part| context.variables.at(part).is_some_and(|var| used.contains(&var)))
        };
        let may_notice = |it: &&Assertion| match context.spans[it.written_at()].start >= context.spans[self.whole].end {
            true => !is_in_handler(it) && reads_its_state(it),
            false => !context.is_within(it.written_at(), self.whole) && repeats_call(it),
        };
        let is_expected_elsewhere = self.assertions.iter().any(|it| may_notice(&it));
        is_examined
            && !is_expected_elsewhere
            && is_statement
            && self.assertions_in(self.body).next().is_none()
            && !code.descendants(self.body).any(signals)
            && !self.handlers.iter().any(|handler| self.leaves_trace(*handler) || leaves(handler))
    }
}

/// Whether an assertion is a `throw` statement, with or without an `if` around it.
fn is_plain_throw(context: &Context, assertion: &Assertion) -> bool {
    let code = context.resolver.code(assertion.at.file);
    matches!(code[assertion.at.id], Node::Throw(_) | Node::If { .. })
        && code.descendants(assertion.at.id).any(|node| matches!(code[node], Node::Throw(_)))
}

/// Whether a claim in a handler says which error must not happen. The test then does not expect any.
fn only_rules_out(claim: &Claim) -> bool {
    matches!(claim.check, Check::Succeeds | Check::Absent | Check::False | Check::Different)
}

fn is_logging(context: &Context, call: NodeId) -> bool {
    let text = context.text(context.spans[call]).to_lowercase();
    let start = text.split('(').next().unwrap_or_default();
    ["log", "print", "console."].iter().any(|word| start.contains(word))
}
