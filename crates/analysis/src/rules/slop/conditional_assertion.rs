//! Reports a test whose assertions all depend on a condition about the result, so that it passes when none of them runs.
//!
//! ```text
//! const tea = menu().find(isTea);
//! if (tea) expect(tea.cents).toBe(250);
//! ```

use itertools::Itertools;
use lacuna_ir::{BinaryOp, FuncId, Mark, Node, NodeId, Origin, Parent, Severity, VarKey};
use lacuna_language::testing::{Hook, Meaning, Mode};
use lacuna_semantic::cases::errors;
use lacuna_semantic::resolve::{Callee, alternatives};
use lacuna_semantic::test_model::{self, Assertion, Effect, TestCase};

use super::no_assertion::is_checked_by_compiler;
use super::sound_guards::{self, Guard};
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule = Rule {
    code: "conditional-assertion",
    severity: Severity::Warning,
    page: include_str!("conditional_assertion.md"),
    check,
};

/// How many variables a condition is followed through.
const MAX_VARIABLES: usize = 16;

/// What running some code means for a test's assertions.
enum Outcome {
    /// An assertion runs on every path, or that cannot be ruled out.
    Asserts,
    /// On some path, the code ends normally without an assertion.
    GoesOn,
    /// On some path, the code leaves the test without an assertion.
    Leaves,
}

struct Paths<'c, 'a> {
    context: &'c Context<'a>,
    assertions: &'c [Assertion],
    guards: Vec<Guard>,
}

fn check(context: &Context) -> Vec<Report> {
    let report = |test: &TestCase| {
        let assertions = context.assertions_of(test);
        let mut paths = Paths { context, assertions: &assertions, guards: Vec::new() };
        if assertions.is_empty() || matches!(paths.of_function(test.body), Outcome::Asserts) {
            return None;
        }
        let is_checked_later =
            context.hooks(test, Hook::AfterEach).into_iter().any(|it| !context.assertions.of(it).is_empty());
        let first = paths.guards.iter().min_by_key(|guard| context.spans[guard.at].start)?;
        let message = "Every assertion of this test depends on this condition, so it passes when none of them runs. Assert the condition, too.";
        (!is_checked_later
            && !context.must_assert(test)
            && !sound_guards::fails_otherwise(context, test, &assertions, &paths.guards)
            && !is_checked_by_compiler(context, test)
            && paths.guards.iter().all(|guard| is_about_result(context, test, *guard)))
        .then(|| context.at_node(first.at, &test.name, message))
    };
    context.leaf_tests().filter(|test| test.mode != Mode::ExpectsFailure).filter_map(report).collect()
}

impl Paths<'_, '_> {
    fn has_assertion(&self, node: NodeId) -> bool {
        self.assertions.iter().any(|assertion| self.context.is_within(assertion.written_at(), node))
    }

    fn visitors(&self) -> &'static [&'static str] {
        test_model::testing(self.context.resolver, self.context.file).conditional_visitors
    }

    fn of_function(&mut self, function: FuncId) -> Outcome {
        self.context.code[function].body.map_or(Outcome::GoesOn, |body| self.of(body))
    }

    fn of(&mut self, node: NodeId) -> Outcome {
        let context = self.context;
        let code = context.code;
        let is_assertion = |it: &Assertion| it.written_at() == node && it.effect != Effect::Unconditional;
        match code[node] {
            _ if self.assertions.iter().any(is_assertion) => Outcome::Asserts,
            Node::Block(ref statements) => {
                let mut outcomes = statements.iter().map(|&statement| self.of(statement));
                outcomes.find(|outcome| !matches!(outcome, Outcome::GoesOn)).unwrap_or(Outcome::GoesOn)
            }
            Node::If { condition, .. } if self.has_assertion(condition) => Outcome::Asserts,
            Node::If { condition, then, otherwise } => {
                let arms = [self.of(then), otherwise.map_or(Outcome::GoesOn, |arm| self.of(arm))];
                let leaves = arms.iter().any(|arm| matches!(arm, Outcome::Leaves));
                if arms.iter().all(|arm| matches!(arm, Outcome::Asserts)) {
                    return Outcome::Asserts;
                }
                self.guards.extend((leaves || self.has_assertion(node)).then_some(Guard { at: node, condition }));
                if leaves { Outcome::Leaves } else { Outcome::GoesOn }
            }
            Node::Return(Some(value)) if errors::is_rejection(context.resolver, context.file.at(value)) => {
                Outcome::Asserts
            }
            Node::Return(value) => match value.map(|value| self.of(value)) {
                Some(Outcome::Asserts) => Outcome::Asserts,
                _ => Outcome::Leaves,
            },
            Node::Await(inner) => self.of(inner),
            // A test that skips itself says so in its report.
            _ if self.skips(node) => Outcome::Asserts,
            _ if !self.has_assertion(node) => Outcome::GoesOn,
            Node::Binary { op: BinaryOp::And, left, .. } if !self.has_assertion(left) => self.guarded(node, left),
            Node::Call { callee, ref args } => match (&code[callee], args.last().map(|&last| &code[last])) {
                (&Node::Member { object, name }, Some(Node::Function(_)))
                    if (code.has_mark(callee, Mark::OptionalAccess) || self.visitors().contains(&name.as_str()))
                        && !self.has_assertion(object)
                        && !self.is_chained_on(object) =>
                {
                    self.guarded(node, object)
                }
                // The whole test is in a block such as `runTest { … }`.
                (Node::Name { .. }, Some(&Node::Function(block))) if self.is_whole_test(node) => {
                    self.of_function(block)
                }
                _ => Outcome::Asserts,
            },
            // A condition in a loop picks the items that a rule applies to, and a `try` has a rule of its own.
            _ => Outcome::Asserts,
        }
    }

    fn guarded(&mut self, at: NodeId, condition: NodeId) -> Outcome {
        self.guards.push(Guard { at, condition });
        Outcome::GoesOn
    }

    /// Whether a receiver takes a lambda itself, which may handle the other case, as in `a.onFailure { … }.onSuccess`.
    fn is_chained_on(&self, receiver: NodeId) -> bool {
        let code = self.context.code;
        let name = code.callee(receiver).and_then(|callee| code[callee].last_name());
        name.is_some_and(|name| self.visitors().contains(&name.as_str()))
    }

    fn is_whole_test(&self, call: NodeId) -> bool {
        let context = self.context;
        let owner = context.code.owner(call);
        context.suite.test(owner).is_some()
            && context.code.statements(owner).len() == 1
            && test_model::ambient(context.resolver, context.file.at(call)).is_some()
    }

    fn skips(&self, node: NodeId) -> bool {
        let code = self.context.code;
        let name = code.callee(node).and_then(|callee| code[callee].last_name()).unwrap_or_default().to_lowercase();
        matches!(test_model::meaning(self.context.resolver, self.context.file.at(node)), Some(Meaning::Skips))
            || name.starts_with("skip")
            || name.starts_with("assume")
    }
}

/// Whether a guard examines what the test has got from the code that it exercises, and not the platform or a table's
/// row. Such a condition comes from a call, and shares a variable with the code that it guards.
fn is_about_result(context: &Context, test: &TestCase, guard: Guard) -> bool {
    let code = context.code;
    let is_own = |var: &VarKey| {
        var.file == context.file && code.scopes(code[var.id].parent).any(|scope| scope == Parent::Function(test.body))
    };
    let mut sources = vec![guard.condition];
    let mut variables = Vec::new();
    let mut has_call = false;
    while let Some(source) = sources.pop().filter(|_| variables.len() < MAX_VARIABLES) {
        for node in code.descendants(source) {
            has_call |= exercises_code(context, node);
            let Some(var) = context.variables.at(node).filter(|var| is_own(var) && !variables.contains(var)) else {
                continue;
            };
            variables.push(var);
            if let Origin::Value(value) = code[var.id].origin {
                sources.push(value);
            }
            sources.extend(code.assignments(var.id));
        }
    }
    // The variables that are declared together, as in `got, err := f()`, are parts of one result.
    let siblings = variables.iter().filter_map(|var| match code[var.id].origin {
        Origin::Value(value) => code.parent(value),
        _ => None,
    });
    let siblings = siblings.flat_map(|statement| match &code[statement] {
        Node::Let { vars, .. } => vars.iter().map(|&var| context.file.at(var)).collect_vec(),
        _ => Vec::new(),
    });
    let is_used_later = |var: VarKey| {
        context
            .variables
            .mentions(var)
            .iter()
            .any(|&used| context.spans[used].start >= context.spans[guard.condition].end)
    };
    let passes_value_on = !matches!(code[guard.at], Node::If { .. } | Node::Binary { .. });
    has_call && (passes_value_on || siblings.chain(variables.iter().copied()).any(is_used_later))
}

/// Whether a node is a call that may run the code under test, or look at what that has done.
fn exercises_code(context: &Context, node: NodeId) -> bool {
    let resolver = context.resolver;
    let language = resolver.program.language(context.file);
    matches!(context.code[node], Node::Call { .. })
        && match resolver.callee(context.file.at(node)) {
            Callee::Library(path) => alternatives(path).iter().any(|path| (language.testing.is_observer)(path)),
            Callee::Functions { candidates, .. } => {
                candidates.iter().any(|function| !resolver.program.role(function.file).is_test_code())
            }
            Callee::Unknown => context.code.receiver(node).is_some_and(|object| context.variables.at(object).is_some()),
            _ => false,
        }
}
