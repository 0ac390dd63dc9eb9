//! Reports an equality assertion that depends on the wall clock or on a random value.

use lacuna_ir::{Literal, Node, NodeId, Parent, Severity, UnaryOp};
use lacuna_language::testing::{Ambient, Check, Meaning};
use lacuna_semantic::resolve::Callee;
use lacuna_semantic::test_model::{self, Assertion, Claim};
use rustc_hash::FxHashSet;

use super::ambient;
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "nondeterminism", severity: Severity::Info, page: include_str!("nondeterminism.md"), check };

/// Members whose value does not depend on the time or on the random draw, such as the `length` of a UUID.
const DETERMINISTIC_MEMBERS: &[&str] = &[
    "length",
    "size",
    "len",
    "version",
    "variant",
    "getClass",
    "constructor",
    "Location",
    "getZone",
    "getTimezoneOffset",
    "Version",
];

/// Words in the names of assertions that allow a margin.
const TOLERANCE_WORDS: &[&str] = &["CloseTo", "closeTo", "InDelta", "InEpsilon"];

fn check(context: &Context) -> Vec<Report> {
    let sources =
        ambient::calls(context, |kind| matches!(kind, Ambient::Clock | Ambient::RandomNumber | Ambient::RandomId));
    if sources.is_empty() {
        return Vec::new();
    }
    let exact = context.own_assertions().into_iter().map(|own| own.1).filter(|assertion| is_exact(context, assertion));
    let claims: Vec<_> =
        exact.flat_map(|assertion| assertion.claims).filter(|claim| claim.check == Check::Equal).collect();
    let report = |(source, kind): (NodeId, Ambient)| {
        let mut flow = ValueFlow { context, carriers: FxHashSet::default(), inputs: Vec::new() };
        flow.follow(source);
        let decides = claims.iter().any(|claim| flow.decides(claim, source, kind));
        let (what, advice) = match kind {
            Ambient::Clock => ("the wall clock", "Give the code a fixed time"),
            _ => ("chance", "Use a fixed value or a seed"),
        };
        let message = format!("An equality depends on {what}, so the test may pass now and fail later. {advice}.");
        (decides && !ambient::is_faked(context.resolver, context.suite, context.file.at(source)))
            .then(|| context.at_node(source, &context.symbol_around(source), message))
    };
    sources.into_iter().filter_map(report).collect()
}

/// Whether an assertion demands exact equality, with no tolerance.
fn is_exact(context: &Context, assertion: &Assertion) -> bool {
    let Node::Call { callee, args } = &context.code[assertion.at.id] else { return true };
    let name = context.code[*callee].last_name().unwrap_or_default();
    // JUnit takes the tolerance as a third, numeric argument.
    let has_delta = args.len() > 2
        && args.last().is_some_and(|&last| {
            !assertion.claims.iter().flat_map(|claim| claim.operands()).any(|operand| operand.id == last)
                && context.resolver.semantics(context.file).overloads
                && context.evaluator.constant(context.file.at(last)).as_float().is_some()
        });
    !has_delta && !TOLERANCE_WORDS.iter().any(|word| name.contains(word))
}

/// Tracks where one time or random value flows within the test file.
struct ValueFlow<'c, 'a> {
    context: &'c Context<'a>,
    /// The expressions that are computed from the value without passing through the code under test.
    carriers: FxHashSet<NodeId>,
    /// The calls, assignments and other nodes that receive the value, and past which it is not tracked.
    inputs: Vec<NodeId>,
}

impl ValueFlow<'_, '_> {
    /// Records that a node carries the value, and follows the value to the places that use it.
    fn follow(&mut self, node: NodeId) {
        let context = self.context;
        let code = self.context.code;
        let Some(parent) = code.parent(node).filter(|_| self.carriers.insert(node)) else { return };
        let vars: Vec<_> = match &code[parent] {
            Node::Let { vars, .. } => vars.iter().map(|&var| context.file.at(var)).collect(),
            &Node::Assign { target, value, .. } if value == node => match context.variables.at(target) {
                Some(var) => vec![var],
                None => return self.inputs.push(parent),
            },
            Node::Member { name, .. } if DETERMINISTIC_MEMBERS.contains(&name.as_str()) => return,
            Node::Binary { op, .. } if op.is_equality() || op.is_ordering() => return,
            Node::Unary { op: UnaryOp::TypeOf, .. } | Node::Is { .. } | Node::Block(_) | Node::Assign { .. } => return,
            &Node::Call { callee, .. } | &Node::New { class: callee, .. } => {
                return self.follow_call(parent, callee, node);
            }
            Node::Return(_) | Node::Index { .. } | Node::Each { .. } | Node::If { .. } => {
                return self.inputs.push(parent);
            }
            _ => return self.follow(parent),
        };
        // A variable that other files can see may be read by the code under test, so it counts as an input.
        for var in vars {
            let is_shared = var.file != context.file || context.code[var.id].parent == Parent::TOP_LEVEL;
            self.inputs.extend(is_shared.then_some(parent));
            let reads = context.variables.mentions(var).iter().filter(|&&name| code.assignment_to(name).is_none());
            reads.for_each(|&name| self.follow(name));
        }
    }

    /// Follows the value into a call. `part` is the callee or the argument that carries the value.
    fn follow_call(&mut self, call: NodeId, callee: NodeId, part: NodeId) {
        let context = self.context;
        let code = self.context.code;
        let key = context.file.at(call);
        let is_on_object = code.receiver(call).is_some_and(|object| {
            !self.carriers.contains(&object)
                && (context.variables.at(object).is_some()
                    || !matches!(code[object], Node::Name { .. } | Node::Member { .. }))
        });
        let meaning = test_model::meaning(context.resolver, key);
        let is_unused = self.is_result_unused(call);
        let is_deterministic =
            code[callee].last_name().is_some_and(|name| DETERMINISTIC_MEMBERS.contains(&name.as_str()));
        if is_deterministic || (is_unused && matches!(meaning, Some(Meaning::Asserts(..)))) {
            return;
        }
        if part == callee {
            // A statement such as `date.setHours(0)` changes the value in a way that is not followed.
            return if is_unused { self.inputs.push(call) } else { self.follow(call) };
        }
        if context.stubs().role(call).is_some() {
            return self.inputs.push(call);
        }
        let is_assertion = meaning.is_some() && (is_on_object || is_unused);
        match context.resolver.callee(key) {
            Callee::Library(path)
                if is_assertion && !context.resolver.program.language(context.file).runtime.is_standard(&path) => {}
            Callee::Library(_) | Callee::Convert(_) if !is_on_object && !is_unused => self.follow(call),
            Callee::Construct { .. } if self.is_expectation(call) => self.follow(call),
            _ => self.inputs.push(call),
        }
    }

    /// Whether a call's result is unused: the call is a statement, or the test returns it.
    fn is_result_unused(&self, call: NodeId) -> bool {
        let code = self.context.code;
        code.parent(call).is_some_and(|parent| match code[parent] {
            Node::Return(_) => self.context.suite.test(code.owner(call)).is_some(),
            ref other => matches!(other, Node::Block(_)),
        })
    }

    /// Whether an object is built directly as an argument of an assertion.
    fn is_expectation(&self, made: NodeId) -> bool {
        let outer = self.context.code.parent(made).map(|outer| self.context.file.at(outer));
        outer.is_some_and(|outer| test_model::meaning(self.context.resolver, outer).is_some())
    }

    /// Whether the tracked value decides if a claim holds. `source` is the call that produced the value, and `kind`
    /// says whether that call reads the clock or is random.
    fn decides(&self, claim: &Claim, source: NodeId, kind: Ambient) -> bool {
        let Some((a, b)) = claim.actual.zip(claim.expected) else { return false };
        [(a.id, b.id), (b.id, a.id)].into_iter().any(|(side, other)| match self.inputs[..] {
            _ if self.carriers.contains(&other) => false,
            [] => self.carriers.contains(&side) && !matches!(self.context.code[other], Node::Literal(Literal::Bool(_))),
            [call] => {
                self.context.variables.source(side) == call && self.expects_fixed_result(call, other, source, kind)
            }
            _ => false,
        })
    }

    /// Whether the test expects a fixed literal from a production call whose only argument is the tracked value. Most
    /// results do not depend on a random id or on how long ago something was, so those cases are not reported.
    fn expects_fixed_result(&self, call: NodeId, expected: NodeId, source: NodeId, kind: Ambient) -> bool {
        let context = self.context;
        let code = self.context.code;
        let &[argument] = code.arguments(call) else { return false };
        match (kind, &code[context.variables.source(expected)]) {
            _ if context.production_callee(call).is_none() => false,
            (Ambient::RandomNumber, Node::Literal(Literal::Int { .. } | Literal::Float { .. })) => true,
            (Ambient::Clock, Node::Literal(Literal::Text(text))) => {
                context.variables.source(argument) == source && text.chars().filter(char::is_ascii_digit).count() >= 4
            }
            _ => false,
        }
    }
}
