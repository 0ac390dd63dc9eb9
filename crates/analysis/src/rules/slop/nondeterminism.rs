//! Reports an equality assertion that depends on the wall clock or on a random value.

use itertools::Itertools;
use lacuna_ir::{Literal, Node, NodeId, Parent, Severity, Sym, UnaryOp, sym};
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

/// How many production calls a value is followed through.
const MAX_CALLS: usize = 4;
/// How deeply nested in objects a value is followed.
const MAX_FIELDS: usize = 4;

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
        let mut flow =
            ValueFlow { context, carriers: FxHashSet::default(), followed: FxHashSet::default(), inputs: Vec::new() };
        flow.follow(source, &[]);
        let decides = claims.iter().any(|claim| flow.decides(claim, kind));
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
    /// Each carrier with the fields in which it was found to hold the value.
    followed: FxHashSet<(NodeId, Vec<Sym>)>,
    /// The calls, assignments and other nodes that receive the value, and past which it is not tracked.
    inputs: Vec<NodeId>,
}

impl ValueFlow<'_, '_> {
    /// Records that a node carries the value, and follows the value to the places that use it. If the node is an object
    /// that holds the value, `fields` lead from the value out to that object.
    fn follow(&mut self, node: NodeId, fields: &[Sym]) {
        let context = self.context;
        let code = self.context.code;
        self.carriers.insert(node);
        let is_new = fields.len() <= MAX_FIELDS && self.followed.insert((node, fields.to_vec()));
        let Some(parent) = code.parent(node).filter(|_| is_new) else { return };
        let vars: Vec<_> = match &code[parent] {
            Node::Let { vars, .. } => vars.iter().map(|&var| context.file.at(var)).collect(),
            &Node::Assign { target, value, .. } if value == node => match context.variables.at(target) {
                Some(var) => vec![var],
                None => return self.inputs.push(parent),
            },
            Node::Member { name, .. } if DETERMINISTIC_MEMBERS.contains(&name.as_str()) => return,
            &Node::Entry { key, .. }
                if matches!(code.parent(parent).map(|it| &code[it]), Some(Node::Composite { .. })) =>
            {
                let name = code[key].as_text().map(sym).or(code[key].last_name()).unwrap_or_default();
                return self.follow(parent, &[fields, &[name]].concat());
            }
            Node::Member { name, .. } if let Some((outermost, inner)) = fields.split_last() => {
                match name == outermost {
                    true => self.follow(parent, inner),
                    false => self.inputs.extend(code.is_callee(parent).then_some(parent)),
                }
                return;
            }
            Node::Binary { op, .. } if op.is_equality() || op.is_ordering() => return,
            Node::Unary { op: UnaryOp::TypeOf, .. } | Node::Is { .. } | Node::Block(_) | Node::Assign { .. } => return,
            &Node::Call { callee, .. } | &Node::New { class: callee, .. } => {
                return self.follow_call(parent, callee, node, !fields.is_empty());
            }
            // `Other` is, for example, a send on a channel.
            Node::Return(_) | Node::Index { .. } | Node::Each { .. } | Node::If { .. } | Node::Other(_) => {
                return self.inputs.push(parent);
            }
            _ => return self.follow(parent, fields),
        };
        // A variable that other files can see may be read by the code under test, so it counts as an input.
        for var in vars {
            let is_shared = var.file != context.file || context.code[var.id].parent == Parent::TOP_LEVEL;
            self.inputs.extend(is_shared.then_some(parent));
            let reads = context.variables.mentions(var).iter().filter(|&&name| code.assignment_to(name).is_none());
            reads.for_each(|&name| self.follow(name, fields));
        }
    }

    /// Follows the value into a call. `part` is the callee or the argument that carries the value, and `is_in_field` says
    /// that it does so in one of its fields, which the call need not read.
    fn follow_call(&mut self, call: NodeId, callee: NodeId, part: NodeId, is_in_field: bool) {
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
        let is_operand =
            meaning.is_some_and(|it| it.starts_chain() || (is_unused && matches!(it, Meaning::Asserts(..))));
        if is_deterministic || is_operand {
            return;
        }
        if part == callee {
            // A statement such as `date.setHours(0)` changes the value in a way that is not followed.
            return if is_unused { self.inputs.push(call) } else { self.follow(call, &[]) };
        }
        if context.stubs().role(call).is_some() {
            return self.inputs.push(call);
        }
        let is_assertion = meaning.is_some() && (is_on_object || is_unused);
        match context.resolver.callee(key) {
            Callee::Library(path)
                if is_assertion && !context.resolver.program.language(context.file).runtime.is_standard(&path) => {}
            Callee::Library(_) | Callee::Convert(_) if !is_on_object && !is_unused && !is_in_field => {
                self.follow(call, &[])
            }
            Callee::Construct { .. } if self.is_expectation(call) => self.follow(call, &[]),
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

    /// Whether the tracked value decides if a claim holds. `kind` says whether the value is a time or is random.
    fn decides(&self, claim: &Claim, kind: Ambient) -> bool {
        let Some((a, b)) = claim.actual.zip(claim.expected) else { return false };
        [(a.id, b.id), (b.id, a.id)].into_iter().any(|(side, other)| match self.inputs[..] {
            _ if self.carriers.contains(&other) => false,
            [] => self.carriers.contains(&side) && !matches!(self.context.code[other], Node::Literal(Literal::Bool(_))),
            [call] => self.is_computed_from(side, call, MAX_CALLS) && is_fixed_result(self.context, other, kind),
            _ => false,
        })
    }

    /// Whether production code computes a value from literals and from `input`, the call that takes the tracked value.
    fn is_computed_from(&self, value: NodeId, input: NodeId, calls: usize) -> bool {
        let context = self.context;
        let call = context.variables.source(value);
        let is_varying =
            |&&argument: &&NodeId| !matches!(context.code[context.variables.source(argument)], Node::Literal(_));
        let Ok(&argument) = context.code.arguments(call).iter().filter(is_varying).exactly_one() else { return false };
        context.production_callee(call).is_some()
            && (call == input || (calls > 0 && self.is_computed_from(argument, input, calls - 1)))
    }
}

/// Whether an expected value cannot be right for every draw or on every day. Most results do not depend on a random id
/// or on how long ago something was, so only a number counts for a random number, and only a year for the clock.
fn is_fixed_result(context: &Context, expected: NodeId, kind: Ambient) -> bool {
    let is_year = |number: i64| (1990..2100).contains(&number);
    match (kind, &context.code[context.variables.source(expected)]) {
        (Ambient::RandomNumber, Node::Literal(Literal::Int { .. } | Literal::Float { .. })) => true,
        (Ambient::Clock, &Node::Literal(Literal::Int { value, .. })) => is_year(value) && value % 100 != 0,
        (Ambient::Clock, Node::Literal(Literal::Text(text))) => {
            let numbers = text.split(|letter: char| !letter.is_ascii_digit());
            numbers.filter_map(|digits| digits.get(..4)?.parse().ok()).any(is_year)
        }
        _ => false,
    }
}
