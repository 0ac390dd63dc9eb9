//! Normalises what an assertion claims, however it is written.

use lacuna_ir::{BinaryOp, Literal, Mark, Node, NodeKey, PrimitiveKind, TypeKind, UnaryOp};
use lacuna_language::rules::Truthiness;
use lacuna_language::testing::{Check, Link};

use super::operands::{is_error, is_error_class, is_verdict, measured};
use super::{look_up, testing};
use crate::resolve::{Callee, Resolver, Symbol, Ty, alternatives};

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

    const fn about(check: Check, actual: NodeKey) -> Claim {
        Claim { check, actual: Some(actual), expected: None }
    }

    pub fn operands(self) -> impl Iterator<Item = NodeKey> {
        self.actual.into_iter().chain(self.expected)
    }

    pub(super) fn negated(self, resolver: &Resolver) -> Claim {
        match self.check {
            Check::Length if whole_number(resolver, self.expected) == Some(0) => {
                Claim { check: Check::NotEmpty, expected: None, ..self }
            }
            check => Claim { check: check.negated(), ..self },
        }
    }
}

/// Whether a claim says only that something is there: it is not null, not empty, not negative, or of the type that it
/// could be expected to have anyway.
pub fn is_existence(resolver: &Resolver, claim: &Claim) -> bool {
    let Some(actual) = claim.actual else { return claim.check == Check::Present };
    match (claim.check, claim.expected) {
        (Check::Present | Check::NotEmpty, _) | (Check::OfType, None) => true,
        (Check::AtLeast, bound) => whole_number(resolver, bound) == Some(0) && !is_verdict(resolver, actual),
        (Check::OfType, Some(class)) => {
            let tested = resolver.named_ty(class);
            // Which of its subtypes a value has is a real check. A built-in type of JavaScript says little.
            let is_built_in = resolver.semantics(class.file).typing.erased
                && matches!(resolver.symbol(class), Some(Symbol::Library(name)) if !name.contains('.'));
            let is_declared = match (&tested, resolver.ty(actual).core()) {
                (Ty::Instance(tested, _), Ty::Instance(declared, _)) => *tested == declared,
                (Ty::Foreign(tested, _), Ty::Foreign(declared, _)) => *tested == declared,
                (tested, declared) => tested.kind().is_some() && *tested == declared,
            };
            resolver[class].as_text().is_some() || ((is_built_in || is_declared) && !is_error_class(resolver, class))
        }
        _ => false,
    }
}

fn literal<'r>(resolver: &'r Resolver, node: Option<NodeKey>) -> Option<&'r Literal> {
    match &resolver[node?] {
        Node::Literal(literal) => Some(literal),
        _ => None,
    }
}

/// The value of a numeric literal without a fraction, also inside a conversion such as `int64(0)`.
pub fn whole_number(resolver: &Resolver, node: Option<NodeKey>) -> Option<i64> {
    let node = node?;
    match resolver[node] {
        Node::Literal(Literal::Int { value, .. }) => Some(value),
        Node::Literal(Literal::Float { value, .. }) if value.fract() == 0.0 => Some(value as i64),
        Node::Call { ref args, .. } if matches!(resolver.callee(node), Callee::Convert(_)) => {
            whole_number(resolver, args.first().map(|&arg| node.to(arg)))
        }
        _ => None,
    }
}

/// Reduces a claim to its simplest form: `assertTrue(a == b)` claims equality, a nil error claims success, and a length
/// above zero claims that something is not empty.
pub fn simplify(resolver: &Resolver, claim: Claim) -> Vec<Claim> {
    let Some(actual) = claim.actual else { return vec![claim] };
    let is_constant = |node| literal(resolver, node).is_some() || whole_number(resolver, node).is_some();
    let instead = |check| vec![Claim { check, ..claim }];
    match claim.check {
        Check::True | Check::False => of_condition(resolver, actual, claim.check == Check::True),
        Check::Equal if let Some(matcher) = claim.expected.filter(|&it| is_type_matcher(resolver, it)) => {
            simplify(resolver, of_matcher(resolver, claim.actual, matcher, None))
        }
        Check::Equal
        | Check::Same
        | Check::Different
        | Check::Greater
        | Check::AtLeast
        | Check::Less
        | Check::AtMost => {
            let has_constant_first = is_constant(claim.actual) && !is_constant(claim.expected);
            let turned = Claim { check: claim.check.mirrored(), actual: claim.expected, expected: claim.actual };
            let comparison = if has_constant_first { turned } else { claim };
            against_constant(resolver, comparison).unwrap_or_else(|| vec![claim])
        }
        Check::MinimumLength if whole_number(resolver, claim.expected) == Some(1) => {
            simplify(resolver, Claim::about(Check::NotEmpty, actual))
        }
        Check::Present | Check::OfType if is_error(resolver, actual) => instead(Check::Fails),
        Check::Present | Check::NotEmpty if is_verdict(resolver, actual) => instead(Check::Other),
        Check::Absent if is_error(resolver, actual) => instead(Check::Succeeds),
        _ => vec![claim],
    }
}

fn is_type_matcher(resolver: &Resolver, node: NodeKey) -> bool {
    let link = look_up(resolver, node, testing(resolver, node.file).matcher);
    matches!(link, Some(Link::Checks(Check::OfType | Check::Present)))
}

/// The simpler claims that a comparison with a constant stands for. The constant is the expected value.
fn against_constant(resolver: &Resolver, comparison: Claim) -> Option<Vec<Claim>> {
    let subject = comparison.actual.filter(|_| literal(resolver, comparison.actual).is_none())?;
    let about = |check, subject| Some(simplify(resolver, Claim::about(check, subject)));
    let is_equality = matches!(comparison.check, Check::Equal | Check::Same | Check::Different);
    let holds = comparison.check != Check::Different;
    let signed = |check: Check| if holds { check } else { check.negated() };
    match (comparison.check, whole_number(resolver, comparison.expected)) {
        (Check::Greater | Check::Different, Some(0)) => return about(Check::NotEmpty, subject),
        (Check::AtLeast, Some(1)) if measured(resolver, subject).is_some() => return about(Check::NotEmpty, subject),
        (Check::AtLeast, Some(0)) => return Some(vec![comparison]),
        _ => {}
    }
    match (literal(resolver, comparison.expected).filter(|_| is_equality)?, &resolver[subject]) {
        (Literal::Null | Literal::Undefined, _) => about(signed(Check::Absent), subject),
        (Literal::Text(name), &Node::Unary { op: UnaryOp::TypeOf, operand }) => match &**name {
            "undefined" => about(signed(Check::Absent), subject.to(operand)),
            _ => Some(vec![Claim { check: signed(Check::OfType), actual: Some(subject.to(operand)), ..comparison }]),
        },
        (Literal::Text(text), _) if text.is_empty() && !holds => about(Check::NotEmpty, subject),
        (&Literal::Bool(value), _) if is_condition(resolver, subject) => {
            Some(of_condition(resolver, subject, value == holds))
        }
        _ => None,
    }
}

/// Whether a node is a boolean expression that says more than its value does, such as `a < b` or `list.isEmpty()`.
fn is_condition(resolver: &Resolver, node: NodeKey) -> bool {
    match resolver[node] {
        Node::Binary { op, .. } => {
            op.is_equality()
                || op.is_ordering()
                || matches!(op, BinaryOp::And | BinaryOp::Or)
                || resolver.has_mark(node, Mark::KeyTest)
        }
        Node::Unary { op, .. } => op == UnaryOp::Not,
        Node::Is { .. } => true,
        _ => of_predicate(resolver, node).is_some(),
    }
}

/// What a call of a library's predicate claims if it returns true, as `Array.isArray(a)` and `a.isEmpty()` do.
fn of_predicate(resolver: &Resolver, call: NodeKey) -> Option<Claim> {
    let code = resolver.code(call.file);
    let check = (testing(resolver, call.file).predicate)(&code[code.callee(call.id)?].last_name()?)?;
    let subject = match (check, code.arguments(call.id)) {
        (Check::OfType, &[only]) => only,
        _ => code.receiver(call.id)?,
    };
    let is_own = matches!(resolver.callee(call), Callee::Functions { .. });
    (!is_own).then_some(Claim::about(check, call.to(subject)))
}

/// The claims that are true when a condition evaluates to `holds`.
pub fn of_condition(resolver: &Resolver, condition: NodeKey, holds: bool) -> Vec<Claim> {
    let at = |node| condition.to(node);
    let signed = |claim: Claim| simplify(resolver, if holds { claim } else { claim.negated(resolver) });
    let compare = |check, actual, expected| signed(Claim { check, actual: Some(actual), expected: Some(expected) });
    let testing = testing(resolver, condition.file);
    match &resolver[condition] {
        &Node::Unary { op: UnaryOp::Not, operand } => of_condition(resolver, at(operand), !holds),
        &Node::Binary { op, left, right } if op == if holds { BinaryOp::And } else { BinaryOp::Or } => {
            [left, right].into_iter().flat_map(|side| of_condition(resolver, at(side), holds)).collect()
        }
        &Node::Binary { op, left, right } if let Some(check) = comparison(op) => {
            let (left, right) = differing(resolver, at(left)).unwrap_or((at(left), at(right)));
            compare(check, left, right)
        }
        &Node::Binary { right, .. } if holds && resolver.has_mark(condition, Mark::KeyTest) => {
            vec![Claim::about(Check::Present, at(right))]
        }
        &Node::Is { value, class } => compare(Check::OfType, at(value), at(class)),
        Node::Call { callee, args }
            if resolver[at(*callee)]
                .last_name()
                .is_some_and(|name| testing.equality_functions.contains(&name.as_str())) =>
        {
            match (&resolver[at(*callee)], &args[..]) {
                (_, &[first, second]) if matches!(resolver.callee(condition), Callee::Library(_)) => {
                    compare(Check::Equal, at(first), at(second))
                }
                (&Node::Member { object, .. }, &[other]) => compare(Check::Equal, at(object), at(other)),
                _ => vec![Claim::about(Check::Other, condition)],
            }
        }
        Node::Call { .. } if let Some(claim) = of_predicate(resolver, condition) => signed(claim),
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
            vec![Claim::about(Check::Fails, at(args[0]))]
        }
        node => {
            let has_truthiness = resolver.semantics(condition.file).operators.truthiness != Truthiness::BooleansOnly;
            let check = match if has_truthiness { resolver.ty(condition).core() } else { Ty::Unknown } {
                // A claim that `a && b` is false has the same operand, and so must not look like the opposite claim.
                _ if matches!(node, Node::Binary { .. }) && !holds => return vec![Claim::bare(Check::Other)],
                _ if matches!(node, Node::Binary { .. }) => Check::Other,
                // An object is truthy whatever it holds.
                ty if holds && is_object(resolver, &ty) => {
                    return simplify(resolver, Claim::about(Check::Present, condition));
                }
                // So are a string that is not empty, and a number other than zero.
                ty if holds
                    && ty.kind().is_some_and(|kind| !matches!(kind, PrimitiveKind::Bool | PrimitiveKind::Any)) =>
                {
                    return simplify(resolver, Claim::about(Check::NotEmpty, condition));
                }
                _ if holds => Check::True,
                _ => Check::False,
            };
            vec![Claim::about(check, condition)]
        }
    }
}

fn comparison(op: BinaryOp) -> Option<Check> {
    Some(match op {
        BinaryOp::Equal => Check::Equal,
        BinaryOp::NotEqual => Check::Different,
        BinaryOp::Greater => Check::Greater,
        BinaryOp::GreaterOrEqual => Check::AtLeast,
        BinaryOp::Less => Check::Less,
        BinaryOp::LessOrEqual => Check::AtMost,
        _ => return None,
    })
}

fn is_object(resolver: &Resolver, ty: &Ty) -> bool {
    match ty {
        Ty::Instance(ty, _) => !matches!(resolver[*ty].kind, TypeKind::Enum | TypeKind::Defined),
        Ty::Union(members) => members.iter().all(|member| is_object(resolver, member)),
        // What a library renders or mounts is an object, as is its container.
        Ty::Library(path) => ["render()", "mount()", "Mount()", ".container", ".firstChild", ".componentInstance"]
            .iter()
            .any(|end| path.ends_with(end)),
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
        (Some(Link::MatchesNot), Some(inner)) => of_matcher(resolver, actual, inner, next).negated(resolver),
        _ => Claim { check: Check::Other, actual, expected: Some(matcher) },
    }
}
