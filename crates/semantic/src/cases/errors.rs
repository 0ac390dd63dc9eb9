//! The places where a function raises an error of its own, as opposed to passing on a callee's error.

use heck::ToSnakeCase;
use lacuna_ir::{
    BinaryOp, Binding, FileIr, FuncKey, Literal, Mark, Modifiers, Node, NodeId, NodeKey, Parent, PrimitiveKind,
    TypeKind, UnaryOp,
};
use lacuna_language::behaviour::ErrorStyle;
use lacuna_language::library::{Family, Operation};

use crate::index::Index;
use crate::resolve::{Callee, Resolver, Symbol, Ty, simple_name};
use crate::test_model::look_up;

/// How many levels of callers are searched for one that handles an error.
const MAX_CALLER_DEPTH: usize = 3;

/// Words, in snake case, that mark an error as one that no input can cause.
const IMPOSSIBLE: &[&str] = &[
    "_bug_",
    "unreachable",
    "impossible",
    "never_happen",
    "not_happen",
    "assertion_error",
    "exhaustive",
    "assert_never",
];

/// Each `throw`, error `return` or precondition by which a function raises its own error, in source order.
pub fn own(resolver: &Resolver, function: FuncKey) -> Vec<NodeKey> {
    let code = resolver.code(function.file);
    let library = resolver.program.language(function.file).library;
    let is_own = |&node: &NodeKey| match code[node.id] {
        Node::Throw(_) if code.has_mark(node.id, Mark::WithCause) => false,
        Node::Throw(error) => is_new(resolver, node.to(error), true) && !is_caught(code, node.id),
        Node::Return(Some(value)) if returns_error(resolver, function) => match &code[value] {
            Node::Tuple(values) => values.last().is_some_and(|&error| is_new(resolver, node.to(error), false)),
            _ => is_new(resolver, node.to(value), false),
        },
        Node::Return(Some(value)) => {
            matches!(resolver.callee(node.to(value)), Callee::Library(path) if path == "Promise.reject")
                && code.arguments(value).iter().any(|&error| is_new(resolver, node.to(error), true))
        }
        Node::Call { .. } => {
            matches!(look_up(resolver, node, |path| library.function(path)), Some(Operation::Requires(_)))
        }
        _ => false,
    };
    let nodes = code[function.id].body.into_iter().flat_map(|body| code.descendants(body));
    // A function that can only return an error builds one for its caller, and does not fail itself.
    let nodes = nodes.filter(|_| !(returns_error(resolver, function) && only_makes_error(resolver, function)));
    nodes.map(|node| function.to(node)).filter(is_own).filter(|&node| !is_impossible(resolver, node)).collect()
}

/// Whether a function fails by returning rejected promises, and never by throwing.
pub fn only_rejects(resolver: &Resolver, function: FuncKey) -> bool {
    let code = resolver.code(function.file);
    let mut nodes =
        code[function.id].body.into_iter().flat_map(|body| code.descendants(body)).collect::<Vec<_>>().into_iter();
    nodes.clone().all(|node| !matches!(code[node], Node::Throw(_)))
        && nodes.any(|node| {
            let Node::Return(Some(value)) = code[node] else { return false };
            is_rejection(resolver, function.to(value))
        })
}

/// Whether a node makes a rejected promise.
pub fn is_rejection(resolver: &Resolver, node: NodeKey) -> bool {
    look_up(resolver, node, |path| resolver.program.language(node.file).library.function(path))
        == Some(Operation::Rejects)
}

/// Each call like `optional.orElseThrow(() -> …)`, which throws the function's own error if the optional is empty.
pub fn of_empty_optionals(resolver: &Resolver, function: FuncKey) -> Vec<NodeKey> {
    let (code, library) = (resolver.code(function.file), resolver.program.language(function.file).library);
    let opens = |&node: &NodeId| {
        let Node::Call { callee, args } = &code[node] else { return false };
        let [supplier] = args[..] else { return false };
        matches!(code[supplier], Node::Function(_))
            && code[*callee]
                .last_name()
                .is_some_and(|name| library.method(Family::Optional, &name) == Some(Operation::Unwraps))
    };
    let nodes = code[function.id].body.into_iter().flat_map(|body| code.descendants(body));
    nodes.filter(opens).map(|node| function.to(node)).collect()
}

/// Whether reached production code handles the function's error, so that a test can cause it without expecting one.
pub fn is_handled_by_caller(resolver: &Resolver, index: &Index, function: FuncKey) -> bool {
    let mut level = vec![function];
    for _ in 0..MAX_CALLER_DEPTH {
        let mut next = Vec::new();
        for callee in level {
            for caller in index.callers(callee) {
                let code = resolver.code(caller.function.file);
                let is_production = !resolver.program.role(caller.function.file).is_test_code();
                let Some(call) = caller.call.filter(|_| is_production) else { continue };
                let catcher = resolver.passed_to(caller.function).and_then(|(outer, _)| resolver.callback(outer));
                if is_caught(code, call.id)
                    || catcher == Some(lacuna_language::Callback::Catches)
                    || (returns_error(resolver, callee) && !returns_error(resolver, caller.function))
                {
                    return true;
                }
                next.push(caller.function);
            }
        }
        next.sort_unstable();
        next.dedup();
        level = next;
    }
    false
}

pub fn returns_error(resolver: &Resolver, function: FuncKey) -> bool {
    let is_error = |ty: &Ty| ty.kind() == Some(PrimitiveKind::Error);
    resolver.program.language(function.file).behaviour.error_style == ErrorStyle::ReturnedValue
        && match resolver.result(function) {
            Ty::Tuple(results) => results.last().is_some_and(is_error),
            result => is_error(&result),
        }
}

/// Whether an enclosing `catch` catches what is thrown at a node, and does not throw again.
fn is_caught(code: &FileIr, node: NodeId) -> bool {
    let takes = |&handler: &NodeId| {
        matches!(code[handler], Node::Catch { .. })
            && !code.descendants(handler).any(|inner| matches!(code[inner], Node::Throw(_)))
    };
    let mut outwards = std::iter::once(node).chain(code.ancestors(node)).zip(code.ancestors(node));
    outwards.any(|(inner, outer)| match &code[outer] {
        Node::Try { body, handlers } => *body == inner && handlers.iter().any(takes),
        _ => false,
    })
}

/// Whether an error is created here or is a sentinel of the package (a shared error variable such as `ErrNotFound`),
/// and does not wrap an error from elsewhere. `is_thrown` says whether the error is thrown or returned.
fn is_new(resolver: &Resolver, error: NodeKey, is_thrown: bool) -> bool {
    let code = resolver.code(error.file);
    let error = match code[error.id] {
        Node::Name { binding: Some(Binding::Var(var)), .. } if code[var].parent != Parent::TOP_LEVEL => {
            match resolver.fixed_value(error.to(var)) {
                Some(value) => value,
                None => return false,
            }
        }
        _ => error,
    };
    let is_made = match (&code[error.id], resolver.callee(error)) {
        (Node::New { .. } | Node::Composite { .. } | Node::Unary { op: UnaryOp::AddressOf, .. }, _) => true,
        (Node::Literal(Literal::Text(_)) | Node::Template(_) | Node::Binary { .. }, _) | (_, Callee::Convert(_)) => {
            true
        }
        (Node::Call { .. }, _) if is_thrown => true,
        (_, Callee::Library(path)) => {
            look_up(resolver, error, |path| resolver.program.language(error.file).library.function(path))
                == Some(Operation::Error)
                || (matches!(simple_name(path), "New" | "Error" | "Errorf")
                    && ["errors.", "status."].iter().any(|part| path.contains(part)))
        }
        (_, Callee::Functions { candidates, .. }) => {
            candidates.iter().all(|&function| only_makes_error(resolver, function))
        }
        _ => is_sentinel(resolver, error),
    };
    is_made && !code.descendants(error.id).any(|part| is_received(resolver, error.to(part)))
}

/// Whether a function is a helper like `func notFound(id string) error { return &NotFound{id} }`.
fn only_makes_error(resolver: &Resolver, function: FuncKey) -> bool {
    let code = resolver.code(function.file);
    let &[only] = code.statements(function.id) else { return false };
    let Node::Return(Some(error)) = code[only] else { return false };
    !matches!(resolver.callee(function.to(error)), Callee::Functions { .. })
        && !matches!(code[error], Node::Tuple(_))
        && is_new(resolver, function.to(error), false)
}

fn is_sentinel(resolver: &Resolver, error: NodeKey) -> bool {
    let program = resolver.program;
    matches!(resolver.symbol(error), Some(Symbol::Var(var))
        if (resolver[var].parent == Parent::TOP_LEVEL || resolver[var].modifiers.contains(Modifiers::STATIC))
            && program.package_of(var.file) == program.package_of(error.file))
}

/// Whether a node is an error that the function caught, or got from a callee or a caller.
fn is_received(resolver: &Resolver, node: NodeKey) -> bool {
    let code = resolver.code(node.file);
    let is_caught = |caught| {
        code.ancestors(node.id).any(|outer| matches!(code[outer], Node::Catch { var, .. } if var == Some(caught)))
    };
    match (&code[node.id], resolver.symbol(node)) {
        (Node::Name { .. } | Node::Member { .. }, Some(Symbol::Var(var))) if !is_sentinel(resolver, node) => {
            is_caught(var.id) || crate::test_model::is_error(resolver, node)
        }
        _ => false,
    }
}

/// The number of combinations of subtypes for a condition that only tests sealed types, such as `a is X && b is Y`.
/// Returns `None` for any other condition.
fn combinations(resolver: &Resolver, condition: NodeKey) -> Option<usize> {
    match resolver[condition] {
        Node::Binary { op: BinaryOp::And, left, right } => {
            combinations(resolver, condition.to(left))?.checked_mul(combinations(resolver, condition.to(right))?)
        }
        Node::Is { value, .. } => Some(resolver.subtypes(&resolver.ty(condition.to(value)))?.len()),
        _ => None,
    }
}

/// Whether no input can cause an error: its text says so, it follows arms that cover every value, or it is the whole
/// body of an unimplemented override.
fn is_impossible(resolver: &Resolver, failure: NodeKey) -> bool {
    let code = resolver.code(failure.file);
    let words =
        format!("{} {}", code[code.owner(failure.id)].name, resolver.program.text(failure)).to_snake_case() + "_";
    let has_all_arms = |switch: NodeId| {
        let Node::Match { subject, arms } = &code[switch] else { return false };
        let labels = arms.iter().flat_map(|&arm| match &code[arm] {
            Node::Arm { labels, .. } => &labels[..],
            _ => &[],
        });
        let labels = labels.filter(|&&label| code[label] != Node::Default);
        let named = labels.clone().count();
        let Some(subject) = subject else {
            let mut each = labels.map(|&label| combinations(resolver, failure.to(label)));
            return named > 0 && each.all(|count| count.is_some_and(|count| named >= count));
        };
        let ty = resolver.ty(failure.to(*subject));
        let cases = resolver.variants(&ty).map(|all| all.len()).or_else(|| Some(resolver.subtypes(&ty)?.len()));
        // A Go type with named constants can have other values too.
        let is_closed = ty.declaration().is_none_or(|ty| resolver[ty].kind != TypeKind::Defined);
        is_closed && cases.is_some_and(|cases| named >= cases)
    };
    let is_default = |arm: NodeId| match &code[arm] {
        Node::Arm { labels, .. } => labels.iter().all(|&label| code[label] == Node::Default),
        _ => false,
    };
    let in_default = code.ancestors(failure.id).filter(|&arm| is_default(arm)).filter_map(|arm| code.parent(arm));
    let before = code.parent(failure.id).and_then(|block| match &code[block] {
        Node::Block(statements) => statements.iter().copied().take_while(|&statement| statement != failure.id).last(),
        _ => None,
    });
    // An override that only throws has no path to test.
    let owner = code.owner(failure.id);
    let is_stub = code.statements(owner) == [failure.id]
        && code[owner].modifiers.contains(Modifiers::OVERRIDE)
        && matches!(code[failure.id], Node::Throw(_));
    is_stub || IMPOSSIBLE.iter().any(|word| words.contains(word)) || in_default.chain(before).any(has_all_arms)
}
