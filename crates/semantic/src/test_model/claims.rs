//! Normalises what an assertion claims, however it is written.

use lacuna_ir::{BinaryOp, Binding, Literal, Node, NodeKey, PrimitiveKind, Sym, TypeKind, UnaryOp};
use lacuna_language::rules::Truthiness;
use lacuna_language::testing::{Check, Link};

use super::{look_up, testing};
use crate::resolve::{Callee, Resolver, Ty, alternatives};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub check: Check,
    pub actual: Option<NodeKey>,
    pub expected: Option<NodeKey>,
}

impl Claim {
    pub const fn bare(check: Check) -> Claim {
        Claim { check, actual: None, expected: None }
    }

    pub fn operands(self) -> impl Iterator<Item = NodeKey> {
        self.actual.into_iter().chain(self.expected)
    }
}

/// Reduces a claim to its simplest form: `assertTrue(a == b)` claims equality, and a nil error claims success.
pub fn simplify(resolver: &Resolver, claim: Claim) -> Vec<Claim> {
    let literal = |node: Option<NodeKey>| match node.map(|node| &resolver[node]) {
        Some(Node::Literal(literal)) => Some(literal),
        _ => None,
    };
    let about = |check, actual| simplify(resolver, Claim { check, actual, expected: None });
    match (claim.check, claim.actual) {
        (Check::True | Check::False, Some(condition)) => of_condition(resolver, condition, claim.check == Check::True),
        (Check::Equal | Check::Same | Check::Different, _) => {
            let sides = [(claim.actual, claim.expected), (claim.expected, claim.actual)];
            let simpler = sides.into_iter().filter(|side| literal(side.0).is_none()).find_map(|(subject, other)| {
                let check = match literal(other)? {
                    Literal::Null | Literal::Undefined => Check::Absent,
                    Literal::Bool(holds) if subject.is_some_and(|subject| is_condition(&resolver[subject])) => {
                        if *holds { Check::True } else { Check::False }
                    }
                    _ => return None,
                };
                Some(about(if claim.check == Check::Different { check.negated() } else { check }, subject))
            });
            simpler.unwrap_or_else(|| vec![claim])
        }
        (Check::Present, Some(actual)) if is_error(resolver, actual) => vec![Claim { check: Check::Fails, ..claim }],
        (Check::Present, Some(actual)) if is_search(resolver, actual) => vec![Claim { check: Check::Other, ..claim }],
        (Check::Absent, Some(actual)) if is_error(resolver, actual) => vec![Claim { check: Check::Succeeds, ..claim }],
        _ => vec![claim],
    }
}

/// Whether a node is a search like `list.find(predicate)`. Asserting that it finds something checks the predicate.
fn is_search(resolver: &Resolver, node: NodeKey) -> bool {
    let code = resolver.code(node.file);
    let name = code.callee(node.id).and_then(|callee| code[callee].last_name()).unwrap_or_default();
    resolver.semantics(node.file).visitors.contains(&name.as_str())
        && ["find", "first", "single", "last"].iter().any(|start| name.starts_with(start))
        && code.receiver(node.id).is_some()
        && code.arguments(node.id).iter().any(|&arg| matches!(code[arg], Node::Function(_)))
}

fn is_condition(node: &Node) -> bool {
    match node {
        Node::Binary { op, .. } => op.is_equality(),
        Node::Unary { op, .. } => *op == UnaryOp::Not,
        _ => false,
    }
}

/// The claims that are true when a condition evaluates to `holds`.
pub fn of_condition(resolver: &Resolver, condition: NodeKey, holds: bool) -> Vec<Claim> {
    let at = |node| condition.to(node);
    let compare = |is_equal: bool, actual, expected| {
        let check = if is_equal == holds { Check::Equal } else { Check::Different };
        simplify(resolver, Claim { check, actual: Some(actual), expected: Some(expected) })
    };
    let testing = testing(resolver, condition.file);
    match &resolver[condition] {
        &Node::Unary { op: UnaryOp::Not, operand } => of_condition(resolver, at(operand), !holds),
        &Node::Binary { op, left, right } if op == if holds { BinaryOp::And } else { BinaryOp::Or } => {
            [left, right].into_iter().flat_map(|side| of_condition(resolver, at(side), holds)).collect()
        }
        &Node::Binary { op, left, right } if op.is_equality() => {
            let (left, right) = differing(resolver, at(left)).unwrap_or((at(left), at(right)));
            compare(op == BinaryOp::Equal, left, right)
        }
        Node::Call { callee, args }
            if resolver[at(*callee)]
                .last_name()
                .is_some_and(|name| testing.equality_functions.contains(&name.as_str())) =>
        {
            match (&resolver[at(*callee)], &args[..]) {
                (_, &[first, second]) if matches!(resolver.callee(condition), Callee::Library(_)) => {
                    compare(true, at(first), at(second))
                }
                (&Node::Member { object, .. }, &[other]) => compare(true, at(object), at(other)),
                _ => vec![Claim { check: Check::Other, actual: Some(condition), expected: None }],
            }
        }
        // The condition is in a lambda, as in `assertTrue { … }`.
        &Node::Function(block)
            if resolver.semantics(condition.file).operators.truthiness == Truthiness::BooleansOnly =>
        {
            match resolver.code(condition.file).statements(block) {
                &[only] if let Node::Return(Some(value)) = resolver[at(only)] => {
                    of_condition(resolver, at(value), holds)
                }
                _ => vec![Claim::bare(Check::Other)],
            }
        }
        // The call inspects an error, as in `errors.Is(err, target)`.
        Node::Call { args, .. } if holds && args.first().is_some_and(|&first| is_error(resolver, at(first))) => {
            vec![Claim { check: Check::Fails, actual: Some(at(args[0])), expected: None }]
        }
        node => {
            let check = match resolver.ty(condition).core() {
                _ if matches!(node, Node::Binary { .. } | Node::Is { .. }) => Check::Other,
                // An object is truthy whatever it holds.
                ty if holds && is_object(resolver, &ty) => Check::Present,
                _ if holds => Check::True,
                _ => Check::False,
            };
            vec![Claim { check, actual: Some(condition), expected: None }]
        }
    }
}

fn is_object(resolver: &Resolver, ty: &Ty) -> bool {
    match ty {
        Ty::Instance(ty, _) => !matches!(resolver[*ty].kind, TypeKind::Enum | TypeKind::Defined),
        Ty::Union(members) => members.iter().all(|member| is_object(resolver, member)),
        _ => matches!(ty, Ty::Object(_) | Ty::List(_) | Ty::Function(_) | Ty::Class(_)),
    }
}

/// The two values that are compared by a call like `cmp.Diff(want, got)`.
fn differing(resolver: &Resolver, node: NodeKey) -> Option<(NodeKey, NodeKey)> {
    let call = resolver.follow_aliases(node);
    let Node::Call { callee, args } = &resolver[call] else { return None };
    let name = resolver[call.to(*callee)].last_name()?;
    let is_difference = testing(resolver, call.file).difference_functions.contains(&name.as_str());
    (is_difference && args.len() >= 2).then(|| (call.to(args[1]), call.to(args[0])))
}

/// Whether a value is an error that was returned or caught.
pub fn is_error(resolver: &Resolver, node: NodeKey) -> bool {
    let ty = resolver.ty(node).core();
    let is_named_so =
        |name: Sym| ["err", "Err", "error", "Error", "exception", "Exception"].iter().any(|word| name.ends_with(word));
    let is_recovered =
        || matches!(resolver.callee(resolver.follow_aliases(node)), Callee::Library(path) if path == "recover");
    let code = resolver.code(node.file);
    let is_caught = matches!(code[node.id], Node::Name { binding: Some(Binding::Var(caught)), .. }
        if code.ancestors(node.id).any(|outer| matches!(code[outer], Node::Catch { var, .. } if var == Some(caught))));
    is_caught
        || ty.kind() == Some(PrimitiveKind::Error)
        || resolver[node].last_name().is_some_and(is_named_so)
        || is_recovered()
}

/// What a matcher object claims about `actual`. A plain value in place of a matcher is the expected value. `next` is
/// the argument after the matcher, which holds the operand of a matcher that is not called.
pub fn of_matcher(resolver: &Resolver, actual: Option<NodeKey>, matcher: NodeKey, next: Option<NodeKey>) -> Claim {
    let table = testing(resolver, matcher.file).matcher;
    let (link, argument) = match (&resolver[matcher], resolver.ty(matcher)) {
        (Node::Call { args, .. }, _) => (look_up(resolver, matcher, table), args.first().map(|&arg| matcher.to(arg))),
        // A checker that is not called is followed by its operand, as in `c.Assert(a, qt.Equals, b)`.
        (_, Ty::Library(path)) => (alternatives(path).iter().find_map(|path| table(path)), next),
        (_, Ty::Primitive(_)) => return Claim { check: Check::Equal, actual, expected: Some(matcher) },
        _ => (None, None),
    };
    match (link, argument) {
        (Some(Link::Checks(check)), expected) => Claim { check, actual, expected },
        (Some(Link::Matches), Some(inner)) => of_matcher(resolver, actual, inner, next),
        (Some(Link::MatchesNot), Some(inner)) => {
            let claim = of_matcher(resolver, actual, inner, next);
            Claim { check: claim.check.negated(), ..claim }
        }
        _ => Claim { check: Check::Other, actual, expected: Some(matcher) },
    }
}
