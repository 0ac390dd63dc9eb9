//! Follows variables and fields back to the value that a test has itself written there.

use lacuna_ir::{
    FileIr, Literal, Modifiers, Node, NodeId, NodeKey, Parent, PrimitiveKind, Sym, TypeKey, UnaryOp, VarId, Visibility,
};
use lacuna_language::testing::{Hook, Meaning};
use lacuna_semantic::resolve::{Callee, Ty};
use lacuna_semantic::test_model;

use crate::rules::Context;

/// The literal that `node` certainly evaluates to: it is written in place, or the test or its set-up stored it in the
/// variable or field that `node` reads. `at` is the assertion.
pub fn written_value(context: &Context, node: NodeKey, at: NodeId) -> Option<Literal> {
    if let Some(collection) = test_model::measured(context.resolver, node) {
        return written_length(context, collection, at).map(Literal::int);
    }
    match &context.code[written_node(context, node, at)?] {
        Node::Literal(literal) => Some(literal.clone()),
        _ => None,
    }
}

/// The length of the list that `node` certainly evaluates to.
pub fn written_length(context: &Context, node: NodeKey, at: NodeId) -> Option<i64> {
    let list = written_node(context, node, at)?;
    let Node::Composite { items, .. } = &context.code[list] else { return None };
    let is_element = |&item: &NodeId| !matches!(context.code[item], Node::Spread(_) | Node::Entry { .. });
    let is_list = matches!(context.resolver.ty(context.file.at(list)), Ty::List(_));
    (is_list && !items.is_empty() && items.iter().all(is_element)).then_some(items.len() as i64)
}

/// The literal or object creation that `node` certainly evaluates to.
pub fn written_node(context: &Context, node: NodeKey, at: NodeId) -> Option<NodeId> {
    follow(context, node, at, 0)
}

/// The expression that the test has put into the field which `node` reads, if nothing can have changed the field since.
pub fn stored_in_field(context: &Context, node: NodeKey, at: NodeId) -> Option<NodeKey> {
    field_value(context, node, at, 0)
}

fn field_value(context: &Context, node: NodeKey, at: NodeId, depth: u32) -> Option<NodeKey> {
    let code = context.code;
    let (object, name) = match &code[node.id] {
        &Node::Member { object, name } => (object, name),
        Node::Call { callee, args } if args.is_empty() && is_generated_accessor(context, node) => {
            (code.receiver(node.id)?, code[*callee].last_name()?)
        }
        _ => return None,
    };
    let whole = node.to(follow(context, node.to(object), at, depth + 1)?);
    context.resolver.entry(whole, name).or_else(|| component(context, whole, name))
}

/// Follows variables and fields to a literal or an object creation. `depth` limits the recursion, and starts at 0.
fn follow(context: &Context, node: NodeKey, at: NodeId, depth: u32) -> Option<NodeId> {
    let code = context.code;
    let behind = |inner: NodeKey| follow(context, inner, at, depth + 1);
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
        _ => behind(field_value(context, node, at, depth)?),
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

/// Whether a base class, a decorator or a hook may validate or convert what a generated constructor stores.
fn may_convert_fields(context: &Context, ty: TypeKey) -> bool {
    let resolver = context.resolver;
    let is_plain =
        |&mark: &NodeId| resolver.library_annotations(ty.to(mark)).iter().any(|path| path.starts_with("dataclasses."));
    let is_special = resolver.program.language(ty.file).runtime.is_special_method;
    resolver.semantics(ty.file).calls.decorates_functions
        && (!resolver[ty].supertypes.is_empty()
            || !resolver[ty].annotations.iter().all(is_plain)
            || resolver[ty].functions.iter().any(|&method| is_special(&resolver[ty.to(method)].name)))
}

/// The argument that a record's generated constructor stores in the component `name`.
fn component(context: &Context, creation: NodeKey, name: Sym) -> Option<NodeKey> {
    let resolver = context.resolver;
    let (Node::New { args, .. }, Callee::Construct { ty, constructors }) =
        (&resolver[creation], resolver.callee(creation))
    else {
        return None;
    };
    let [constructor] = constructors[..] else { return None };
    let position =
        resolver[constructor].params.iter().position(|&param| resolver[constructor.to(param)].name == name)?;
    let is_implied = resolver[constructor].modifiers.contains(Modifiers::SYNTHETIC) && !may_convert_fields(context, ty);
    is_implied.then_some(creation.to(resolver.argument_for(constructor, creation.file, args, position)?))
}

/// Whether a call is to a generated getter, such as a record's accessor.
pub fn is_generated_accessor(context: &Context, call: NodeKey) -> bool {
    matches!(context.resolver.callee(call), Callee::Functions { candidates, .. }
        if candidates.iter().all(|&method| context.resolver[method].modifiers.contains(Modifiers::SYNTHETIC) && context.resolver[method].params.is_empty()))
}

fn is_addressed(code: &FileIr, node: NodeId) -> bool {
    code.parent(node).is_some_and(|parent| matches!(code[parent], Node::Unary { op: UnaryOp::AddressOf, .. }))
}

/// Whether the use `used` of an object cannot change the object: it reads a primitive value, calls a generated getter,
/// or hands the object to an assertion or to the formatting of a failure.
fn is_only_read(context: &Context, used: NodeId) -> bool {
    let code = context.code;
    let only_looks = |outer: NodeId| match code[outer] {
        Node::Binary { op, .. } => op.is_equality(),
        _ if test_model::measured(context.resolver, context.file.at(outer)).is_some() => {
            code.assignment_to(outer).is_none()
        }
        Node::Call { callee, .. } if callee != used => matches!(
            test_model::meaning(context.resolver, context.file.at(outer)),
            Some(Meaning::Asserts(..) | Meaning::Starts(_) | Meaning::Fails)
        ),
        _ => false,
    };
    if code.parent(used).is_some_and(only_looks) {
        return true;
    }
    let Some(member) = code.parent(used).filter(|&parent| matches!(code[parent], Node::Member { .. })) else {
        return false;
    };
    if code.is_callee(member) {
        return code.parent(member).is_some_and(|call| is_generated_accessor(context, context.file.at(call)));
    }
    let is_plain = context.resolver.ty(context.file.at(member)).kind().is_some_and(|kind| kind != PrimitiveKind::Any);
    code.assignment_to(member).is_none() && !is_addressed(code, member) && (is_plain || is_only_read(context, member))
}
