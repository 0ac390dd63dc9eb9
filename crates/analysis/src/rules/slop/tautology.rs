//! Reports an assertion that holds whatever the code under test does, such as `assertEquals(x, x)`.

use itertools::Itertools;
use lacuna_ir::{
    BinaryOp, Binding, Literal, Modifiers, Node, NodeId, NodeKey, PrimitiveKind, Severity, TypeKind, UnaryOp, sym,
};
use lacuna_language::behaviour::Nullability;
use lacuna_language::testing::Check;
use lacuna_semantic::resolve::{Symbol, Ty};
use lacuna_semantic::test_model::{self, Assertion, Claim, Effect};

use super::written_values::{is_generated_accessor, stored_in_field, written_length, written_node, written_value};
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "tautology", severity: Severity::Warning, page: include_str!("tautology.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let reports = context.own_assertions().into_iter().filter_map(|(test, assertion)| {
        let reason = reason(context, &assertion)?;
        let message = format!("This assertion cannot fail: {reason}. Assert on what the code under test gives.");
        Some(context.at_node(assertion.at.id, &test.name, message))
    });
    reports.collect()
}

/// Explains why an assertion of the file always holds, or returns `None` if it can fail.
pub fn reason(context: &Context, assertion: &Assertion) -> Option<String> {
    let claims = assertion.claims.iter().take_while(|_| assertion.effect == Effect::Complete);
    let reasons: Option<Vec<_>> = claims.map(|&claim| why_it_holds(context, claim, assertion.at.id)).collect();
    reasons?.into_iter().next()
}

/// Explains why a claim always holds, or returns `None` if it can fail. `at` is the assertion.
fn why_it_holds(context: &Context, claim: Claim, at: NodeId) -> Option<String> {
    let resolver = context.resolver;
    let Some(actual) = claim.actual else {
        let is_undefined = matches!(claim.check, Check::Absent | Check::False) && lacks_subject(context, at);
        return is_undefined.then(|| "it is given no value".to_owned());
    };
    let known = |node: NodeKey| written_value(context, node, at);
    // A constant assertion inside a branch marks that branch as the expected one, so it is not reported.
    let is_conditional = || {
        context
            .code
            .ancestors(at)
            .any(|outer| matches!(context.code[outer], Node::If { .. } | Node::Arm { .. } | Node::Catch { .. }))
    };
    match (claim.check, claim.expected) {
        (Check::Equal | Check::Same, Some(expected)) if is_same_place(context, actual, expected) => {
            let has_own_equals = claim.check == Check::Equal && may_define_equality(context, actual);
            (!has_own_equals).then(|| format!("it compares {} with itself", context.quote(actual)))
        }
        (Check::Equal | Check::Same, Some(expected)) => {
            let holds = known(actual).is_some_and(|value| Some(value) == known(expected))
                || reads_back(context, actual, expected, at)
                || reads_back(context, expected, actual, at)
                || are_equal_constants(context, actual, expected);
            (holds && !is_conditional()).then(|| describe(context, [actual, expected]))
        }
        (Check::Different, Some(expected)) => {
            (known(actual)? != known(expected)?).then(|| describe(context, [actual, expected]))
        }
        (Check::Absent, _) if stored_in_field(context, actual, at).is_some() => {
            matches!(known(actual)?, Literal::Null | Literal::Undefined).then(|| describe(context, [actual, actual]))
        }
        (Check::Length, Some(_)) => {
            let holds =
                Some(written_length(context, actual, at)?) == test_model::whole_number(resolver, claim.expected);
            holds.then(|| describe(context, [actual, actual]))
        }
        (Check::AtLeast | Check::MinimumLength, _) if test_model::whole_number(resolver, claim.expected) == Some(0) => {
            let value = actual.to(context.variables.source(actual.id));
            let is_length = claim.check == Check::MinimumLength || test_model::measured(resolver, value).is_some();
            is_length.then(|| "a length is never negative".to_owned())
        }
        (Check::OfType, Some(class)) => has_type_for_certain(context, actual, class, at)
            .then(|| format!("{} always has this type", context.quote(actual))),
        (Check::True | Check::False, _) if known(actual) == Some(Literal::Bool(claim.check == Check::True)) => {
            (!is_conditional()).then(|| describe(context, [actual, actual]))
        }
        (Check::True | Check::Other, None) => {
            let is_whole_claim = claim.check == Check::True || matches!(resolver[actual], Node::Binary { .. });
            (is_whole_claim && is_always_true(context, actual))
                .then(|| format!("{} is always true", context.quote(actual)))
        }
        _ => None,
    }
}

/// Whether a chain of assertions starts with no argument, as in `expect().toBeUndefined()`.
fn lacks_subject(context: &Context, end: NodeId) -> bool {
    let code = context.code;
    let before = |&node: &NodeId| match code[node] {
        Node::Member { object, .. } => Some(object),
        _ => code.callee(node),
    };
    let starts = |&node: &NodeId| {
        test_model::meaning(context.resolver, context.file.at(node)).is_some_and(|meaning| meaning.starts_chain())
    };
    std::iter::successors(Some(end), before).find(starts).is_some_and(|start| code.arguments(start).is_empty())
}

/// Whether `field` reads a field into which the test has just put `value`, or a literal that is written like it.
fn reads_back(context: &Context, field: NodeKey, value: NodeKey, at: NodeId) -> bool {
    let Some(stored) = stored_in_field(context, field, at) else { return false };
    let resolver = context.resolver;
    let is_unchanged = |node: NodeKey| match resolver.symbol(node) {
        Some(Symbol::Var(var)) => {
            context.variables.at(node.id).is_some()
                && context.variables.mentions(var).iter().all(|&it| context.code.assignment_to(it).is_none())
        }
        _ => false,
    };
    let is_data = |node: NodeId| {
        matches!(context.code[node], Node::Literal(_) | Node::Composite { .. } | Node::Entry { .. } | Node::Type(_))
    };
    let text = |node: NodeKey| resolver.program.text(node).split_whitespace().join("");
    (is_same_place(context, stored, value) && is_unchanged(stored))
        || (context.code.descendants(stored.id).all(is_data) && text(stored) == text(value))
}

/// Whether two expressions consist of literals and operators alone, and have the same value, as `1 + 1` and `2` do.
fn are_equal_constants(context: &Context, a: NodeKey, b: NodeKey) -> bool {
    let is_constant = |root: NodeKey| {
        let mut parts = context.code.descendants(root.id).map(|node| &context.code[node]);
        parts.all(|part| matches!(part, Node::Literal(_) | Node::Binary { .. } | Node::Unary { .. }))
    };
    is_constant(a)
        && is_constant(b)
        && context.evaluator.constant(a).equals(&context.evaluator.constant(b)) == Some(true)
}

/// Whether one of the alternatives of a condition is always true, or two of them cover all cases.
fn is_always_true(context: &Context, condition: NodeKey) -> bool {
    let resolver = context.resolver;
    let mut alternatives = Vec::new();
    let mut pending = vec![condition.to(context.variables.source(condition.id))];
    while let Some(node) = pending.pop() {
        match resolver[node] {
            Node::Binary { op: BinaryOp::Or, left, right } => pending.extend([node.to(left), node.to(right)]),
            _ => alternatives.push(node),
        }
    }
    let text = |node: NodeId| resolver.program.text(condition.to(node));
    let is_true = |&node: &NodeKey| match resolver[node] {
        Node::Binary { op: BinaryOp::GreaterOrEqual, left, right } => {
            test_model::measured(resolver, node.to(left)).is_some()
                && test_model::whole_number(resolver, Some(node.to(right))) == Some(0)
        }
        ref other => *other == Node::Literal(Literal::Bool(true)),
    };
    let negates = |a: NodeKey, b: NodeKey| match (&resolver[a], &resolver[b]) {
        (&Node::Unary { op: UnaryOp::Not, operand }, _) => text(operand) == text(b.id),
        (&Node::Binary { op: BinaryOp::Equal, left, right }, &Node::Binary { op, left: other, right: bound }) => {
            let are_both_booleans = (text(right), text(bound)) == ("true", "false")
                && resolver.ty(a.to(left)).kind() == Some(PrimitiveKind::Bool);
            text(left) == text(other)
                && ((op == BinaryOp::NotEqual && text(right) == text(bound))
                    || (op == BinaryOp::Equal && are_both_booleans))
        }
        _ => false,
    };
    alternatives.len() > 1
        && (alternatives.iter().any(is_true)
            || alternatives.iter().array_combinations().any(|[&a, &b]| negates(a, b) || negates(b, a)))
}

/// Whether a value has the type that `class` names because the test has created it so, or the compiler says so.
fn has_type_for_certain(context: &Context, value: NodeKey, class: NodeKey, at: NodeId) -> bool {
    let resolver = context.resolver;
    let ty = resolver.ty(value);
    let created = written_node(context, value, at).unwrap_or_else(|| context.variables.source(value.id));
    let is_created = matches!(context.code[created], Node::New { .. }) && resolver.ty(context.file.at(created)) == ty;
    let cannot_be_null =
        resolver.program.language(context.file).behaviour.nullability == Nullability::Enforced && ty.kind().is_some();
    match (&resolver[class], &ty) {
        (Node::Literal(Literal::Text(name)), Ty::Primitive(primitive)) => {
            primitive.name == &**name && is_declared_and_proven(context, context.variables.source(value.id), &ty)
        }
        // Go names a type by a value of it, and only an interface can hold values of several types.
        (Node::Composite { .. }, &Ty::Instance(declaration, _)) => {
            resolver[declaration].kind == TypeKind::Struct && resolver.ty(class) == ty
        }
        // A class that extends an error may lose its prototype when it is compiled for old engines.
        _ if resolver.semantics(context.file).typing.erased && test_model::is_error_class(resolver, class) => false,
        _ => (is_created || cannot_be_null) && ty != Ty::Unknown && resolver.named_ty(class) == ty,
    }
}

/// Whether a value is a literal, or comes from a function that declares the type `ty` and returns only expressions of
/// that type. An erased type alone proves nothing, since `any` and casts get past it.
fn is_declared_and_proven(context: &Context, value: NodeId, ty: &Ty) -> bool {
    let resolver = context.resolver;
    let Some(function) = context.production_callee(value) else {
        return matches!(context.code[value], Node::Literal(_));
    };
    let code = resolver.code(function.file);
    let nodes = code[function.id].body.into_iter().flat_map(|body| code.descendants(body));
    let returned =
        nodes.filter_map(|node| if let Node::Return(value) = code[node] { value } else { None }).collect_vec();
    let is_computed = |&node: &NodeId| {
        matches!(code[node], Node::Literal(_) | Node::Template(_) | Node::Unary { .. })
            || matches!(code[node], Node::Binary { op, .. } if op.is_arithmetic() || op.is_ordering() || op.is_equality())
    };
    code[function.id].returns.is_some()
        && !returned.is_empty()
        && returned.iter().all(|node| is_computed(node) && resolver.ty(function.to(*node)) == *ty)
}

fn describe(context: &Context, operands: [NodeKey; 2]) -> String {
    let has_name =
        |operand: &NodeKey| context.code.descendants(operand.id).any(|it| context.code[it].last_name().is_some());
    match operands.into_iter().find(has_name) {
        Some(operand) => format!("{} holds what the test has just put there", context.quote(operand)),
        None => "it only compares literals".to_owned(),
    }
}

/// Whether two expressions read the same variable or field, with no call that could make them differ.
fn is_same_place(context: &Context, a: NodeKey, b: NodeKey) -> bool {
    let resolver = context.resolver;
    let (a, b) = (resolve_aliases(context, a), resolve_aliases(context, b));
    // Where a decorator can turn any method into a property, only a known field is sure to run no code.
    let is_getter = match resolver.symbol(a) {
        Some(Symbol::Function(_)) => true,
        Some(Symbol::Var(_)) => false,
        _ => resolver.semantics(a.file).calls.decorates_functions,
    };
    match (&resolver[a], &resolver[b]) {
        (Node::Name { .. }, Node::Name { .. }) => {
            matches!(resolver.symbol(a), Some(Symbol::Var(_))) && resolver.symbol(a) == resolver.symbol(b)
        }
        (Node::This, Node::This) => true,
        (&Node::Member { object: x, name: first }, &Node::Member { object: y, name: second }) => {
            first == second && !is_getter && is_same_place(context, a.to(x), b.to(y))
        }
        (&Node::Call { callee: x, .. }, &Node::Call { callee: y, .. }) if is_generated_accessor(context, a) => {
            let receiver = |call: NodeKey| Some(call.to(context.code.receiver(call.id)?));
            resolver[a.to(x)].last_name() == resolver[b.to(y)].last_name()
                && receiver(a).zip(receiver(b)).is_some_and(|(x, y)| is_same_place(context, x, y))
        }
        (&Node::Index { object: x, index: i }, &Node::Index { object: y, index: j }) => {
            matches!(resolver[a.to(i)], Node::Literal(_))
                && resolver[a.to(i)] == resolver[b.to(j)]
                && is_same_place(context, a.to(x), b.to(y))
        }
        _ => false,
    }
}

/// Follows aliases such as `expected = result` to the original variable, if neither is reassigned. Assigning a struct
/// copies it, so that does not make an alias.
fn resolve_aliases(context: &Context, node: NodeKey) -> NodeKey {
    let resolver = context.resolver;
    let local_value = |node: NodeKey| match resolver[node] {
        Node::Name { binding: Some(Binding::Var(var)), .. } => resolver.fixed_value(node.to(var)),
        _ => None,
    };
    let is_copied =
        |node| resolver.semantics(context.file).objects.copies_structs && resolver.ty(node).kind().is_none();
    let steps = std::iter::successors(Some(node), |&name| {
        local_value(name).filter(|&value| local_value(value).is_some() && !is_copied(value))
    });
    steps.take(16).last().unwrap_or(node)
}

/// Whether the value's type may define its own `equals`, which comparing a value with itself would test.
fn may_define_equality(context: &Context, value: NodeKey) -> bool {
    let resolver = context.resolver;
    let names = test_model::testing(resolver, context.file).equality_functions;
    let calls_method =
        context.code.ancestors(value.id).nth(1).is_some_and(|call| context.code.receiver(call) == Some(value.id));
    let assertions_call_it = resolver.semantics(context.file).overloads;
    match resolver.ty(value).core() {
        _ if !calls_method && !assertions_call_it => false,
        Ty::Instance(ty, _) => {
            resolver[ty].kind == TypeKind::Interface
                || resolver[ty].modifiers.contains(Modifiers::ABSTRACT)
                || names.iter().any(|&name| {
                    resolver.declared_member(ty, sym(name), lacuna_semantic::resolve::Space::Callable).is_some()
                })
        }
        ty => ty.kind().is_none_or(|kind| kind == PrimitiveKind::Any) && !matches!(ty, Ty::List(_) | Ty::Foreign(..)),
    }
}
