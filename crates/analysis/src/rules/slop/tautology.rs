//! Reports an assertion that holds whatever the code under test does, such as `assertEquals(x, x)`.

use lacuna_ir::{
    Binding, FileIr, Literal, Modifiers, Node, NodeId, NodeKey, Parent, PrimitiveKind, Severity, Sym, TypeKind,
    UnaryOp, VarId, Visibility, sym,
};
use lacuna_language::testing::{Check, Hook};
use lacuna_semantic::resolve::{Callee, Symbol, Ty};
use lacuna_semantic::test_model::{Claim, Effect};

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "tautology", severity: Severity::Warning, page: include_str!("tautology.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let complete = context.own_assertions().into_iter().filter(|(_, assertion)| assertion.effect == Effect::Complete);
    let reports = complete.filter_map(|(test, assertion)| {
        let reasons: Option<Vec<_>> =
            assertion.claims.iter().map(|&claim| why_it_holds(context, claim, assertion.at.id)).collect();
        let message =
            format!("This assertion cannot fail: {}. Assert on what the code under test gives.", reasons?.first()?);
        Some(context.at_node(assertion.at.id, &test.name, message))
    });
    reports.collect()
}

/// Explains why a claim always holds, or returns `None` if it can fail. `at` is the assertion.
fn why_it_holds(context: &Context, claim: Claim, at: NodeId) -> Option<String> {
    let actual = claim.actual?;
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
            (known(actual)? == known(expected)? && !is_conditional()).then(|| describe(context, [actual, expected]))
        }
        (Check::Different, Some(expected)) => {
            (known(actual)? != known(expected)?).then(|| describe(context, [actual, expected]))
        }
        (Check::True | Check::False, _) => {
            let holds = *known(actual)? == Literal::Bool(claim.check == Check::True);
            (holds && !is_conditional()).then(|| describe(context, [actual, actual]))
        }
        _ => None,
    }
}

fn describe(context: &Context, operands: [NodeKey; 2]) -> String {
    match operands.into_iter().find(|&operand| !matches!(context.resolver[operand], Node::Literal(_))) {
        Some(operand) => format!("{} holds what the test has just put there", context.quote(operand)),
        None => "it only compares literals".to_owned(),
    }
}

/// Whether two expressions read the same variable or field, with no call that could make them differ.
fn is_same_place(context: &Context, a: NodeKey, b: NodeKey) -> bool {
    let resolver = context.resolver;
    let (a, b) = (resolve_aliases(context, a), resolve_aliases(context, b));
    let is_getter = matches!(resolver.symbol(a), Some(Symbol::Function(_)));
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
    let names = lacuna_semantic::test_model::testing(resolver, context.file).equality_functions;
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

/// The literal that `node` certainly evaluates to: it is written in place, or the test or its set-up stored it in the
/// variable or field that `node` reads. `at` is the assertion.
fn written_value<'a>(context: &Context<'a>, node: NodeKey, at: NodeId) -> Option<&'a Literal> {
    match &context.code[written_node(context, node, at, 0)?] {
        Node::Literal(literal) => Some(literal),
        _ => None,
    }
}

/// Follows variables and fields to the literal or object creation that `node` certainly evaluates to. `at` is the
/// assertion. `depth` limits the recursion, and starts at 0.
fn written_node(context: &Context, node: NodeKey, at: NodeId, depth: u32) -> Option<NodeId> {
    let code = context.code;
    let resolver = context.resolver;
    let behind = |inner: NodeKey| written_node(context, inner, at, depth + 1);
    let field = |object: NodeId, name: Sym| {
        let whole = node.to(behind(node.to(object))?);
        behind(resolver.entry(whole, name).or_else(|| component(context, whole, name))?)
    };
    match &code[node.id] {
        _ if node.file != context.file || depth > 16 => None,
        Node::Literal(_) | Node::Composite { .. } | Node::New { .. } => Some(node.id),
        &Node::Unary { op: UnaryOp::AddressOf, operand } => behind(node.to(operand)),
        _ if let Some(var) = context.variables.at(node.id) => {
            let test = context.test_around(at)?;
            let held = context.variables.held(node.id)?;
            let value = behind(node.to(held))?;
            // A value that is created again for each test cannot be changed by the other tests.
            let is_fresh = context.suite.hook(code.owner(held)) == Some(Hook::BeforeEach)
                || (code[var.id].parent.as_type().is_some() && !code[var.id].modifiers.contains(Modifiers::STATIC));
            let is_elsewhere =
                |used| is_fresh && context.variables.test_around(used).is_some_and(|other| other != test.body);
            // An object that was passed to other code may have changed.
            let is_kept = |&used: &NodeId| {
                is_elsewhere(used) || code.assignment_to(used).is_some() || is_only_read(context, used)
            };
            // Other files can assign to a variable that they can see, and a framework can inject an annotated one.
            let is_own = code[var.id].annotations.is_empty()
                && (code[var.id].modifiers.contains(Modifiers::FINAL) || !is_visible_outside(context, var.id));
            (is_own && (matches!(code[value], Node::Literal(_)) || context.variables.mentions(var).iter().all(is_kept)))
                .then_some(value)
        }
        &Node::Member { object, name } => field(object, name),
        Node::Call { callee, args } if args.is_empty() && is_generated_accessor(context, node) => {
            field(code.receiver(node.id)?, code[*callee].last_name()?)
        }
        _ => None,
    }
}

fn is_visible_outside(context: &Context, var: VarId) -> bool {
    let declaration = &context.code[var];
    match declaration.parent {
        Parent::TOP_LEVEL => context.resolver.program.package_of(context.file).is_some(),
        Parent::Type(class) => {
            let is_base = context.code[class].modifiers.contains(Modifiers::ABSTRACT);
            declaration.visibility != Visibility::Private
                && (is_base || declaration.modifiers.contains(Modifiers::STATIC))
        }
        Parent::Function(_) => false,
    }
}

/// The argument that a record's generated constructor stores in the component `name`.
fn component(context: &Context, creation: NodeKey, name: Sym) -> Option<NodeKey> {
    let resolver = context.resolver;
    let (Node::New { args, .. }, Callee::Construct { constructors, .. }) =
        (&resolver[creation], resolver.callee(creation))
    else {
        return None;
    };
    let [constructor] = constructors[..] else { return None };
    let position =
        resolver[constructor].params.iter().position(|&param| resolver[constructor.to(param)].name == name)?;
    let is_implied = resolver[constructor].modifiers.contains(Modifiers::SYNTHETIC);
    is_implied.then_some(creation.to(resolver.argument_for(constructor, creation.file, args, position)?))
}

/// Whether a call is to a generated getter, such as a record's accessor.
fn is_generated_accessor(context: &Context, call: NodeKey) -> bool {
    matches!(context.resolver.callee(call), Callee::Functions { candidates, .. }
        if candidates.iter().all(|&method| context.resolver[method].modifiers.contains(Modifiers::SYNTHETIC) && context.resolver[method].params.is_empty()))
}

fn is_addressed(code: &FileIr, node: NodeId) -> bool {
    code.parent(node).is_some_and(|parent| matches!(code[parent], Node::Unary { op: UnaryOp::AddressOf, .. }))
}

/// Whether the use `used` of an object only reads a primitive value or calls a generated getter, and so cannot change
/// the object.
fn is_only_read(context: &Context, used: NodeId) -> bool {
    let code = context.code;
    let Some(member) = code.parent(used).filter(|&parent| matches!(code[parent], Node::Member { .. })) else {
        return false;
    };
    if code.is_callee(member) {
        return code.parent(member).is_some_and(|call| is_generated_accessor(context, context.file.at(call)));
    }
    let is_plain = context.resolver.ty(context.file.at(member)).kind().is_some_and(|kind| kind != PrimitiveKind::Any);
    code.assignment_to(member).is_none() && !is_addressed(code, member) && (is_plain || is_only_read(context, member))
}
