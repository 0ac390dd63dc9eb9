//! Tells what kind of value an assertion is about: an error, a length, or the verdict of a search.

use heck::ToSnakeCase;
use lacuna_ir::{BinaryOp, Binding, Node, NodeKey, PrimitiveKind, Sym, UnaryOp};
use lacuna_language::testing::Meaning;

use super::{meaning, testing};
use crate::resolve::{Callee, Resolver, Symbol, Ty};

/// Words in the names of values for which "there is one" or "above zero" is the whole answer: the result of a search or
/// a comparison, an exit code, and the complaints of a validator.
const VERDICT_WORDS: &[&str] = &[
    "compare",
    "cmp",
    "comparison",
    "index",
    "match",
    "matches",
    "exec",
    "search",
    "selector",
    "sign",
    "exit",
    "diff",
    "errors",
    "errs",
    "error",
    "violations",
    "warnings",
    "issues",
    "problems",
    "failures",
    "validate",
    "validation",
];

/// Whether a value is an error that was returned or caught.
pub fn is_error(resolver: &Resolver, node: NodeKey) -> bool {
    let ty = resolver.ty(node).core();
    let is_named_so =
        |name: Sym| ["err", "Err", "error", "Error", "exception", "Exception"].iter().any(|word| name.ends_with(word));
    let is_recovered = || matches!(meaning(resolver, resolver.follow_aliases(node)), Some(Meaning::Catches));
    let code = resolver.code(node.file);
    let is_caught = matches!(code[node.id], Node::Name { binding: Some(Binding::Var(caught)), .. }
        if code.ancestors(node.id).any(|outer| matches!(code[outer], Node::Catch { var, .. } if var == Some(caught))));
    is_caught
        || ty.kind() == Some(PrimitiveKind::Error)
        || resolver[node].last_name().is_some_and(is_named_so)
        || is_recovered()
}

/// Whether a node names the class of an error.
pub fn is_error_class(resolver: &Resolver, class: NodeKey) -> bool {
    let name = match &resolver[class] {
        Node::Type(ty) => ty.last_name(),
        other => other.last_name(),
    };
    name.is_some_and(|name| name.ends_with("Error") || name.ends_with("Exception"))
}

/// The collection or string whose length a node is: `a` for `a.length`, `a.size()` and `len(a)`. A length that the
/// workspace's own code computes does not count, since it can be anything.
pub fn measured(resolver: &Resolver, node: NodeKey) -> Option<NodeKey> {
    let code = resolver.code(node.file);
    let named = code.callee(node.id).unwrap_or(node.id);
    let name = code[named].last_name().filter(|name| testing(resolver, node.file).lengths.contains(&name.as_str()))?;
    let subject = match (&code[named], code.arguments(node.id)) {
        (&Node::Member { object, .. }, []) => node.to(object),
        (Node::Name { binding: None, .. }, &[only]) => node.to(only),
        _ => return None,
    };
    let is_own = matches!(resolver.callee(node), Callee::Functions { .. })
        || matches!(resolver.symbol(node), Some(Symbol::Var(_) | Symbol::Function(_) | Symbol::Value(_)));
    // Any record may have a field called `size`, such as that of a file or a font.
    let is_any_field = name == "size" && named == node.id && resolver.ty(subject).core() == Ty::Unknown;
    (!is_own && !is_any_field).then_some(subject)
}

/// Whether it already says much that a value is there or is above zero, as with `list.find(predicate)`,
/// `a.compareTo(b)` and `result.errors.length`.
pub fn is_verdict(resolver: &Resolver, node: NodeKey) -> bool {
    let is_named_so = |node: NodeKey| {
        let code = resolver.code_at(node);
        let name = code[code.callee(node.id).unwrap_or(node.id)].last_name().unwrap_or_default();
        name.to_snake_case().split('_').any(|word| VERDICT_WORDS.contains(&word))
    };
    let is_search = |node: NodeKey| {
        let code = resolver.code_at(node);
        let name = code.callee(node.id).and_then(|callee| code[callee].last_name()).unwrap_or_default();
        ["find", "first", "single", "last", "filter", "count"].iter().any(|start| name.starts_with(start))
            && code.receiver(node.id).is_some()
            && code.arguments(node.id).iter().any(|&arg| matches!(code[arg], Node::Function(_)))
    };
    // The steps from `errors.stream().findFirst()` or `found.length` back to the value that they start from.
    let behind = |&node: &NodeKey| match resolver[node] {
        Node::Name { .. } => Some(resolver.follow_aliases(node)).filter(|&value| value != node),
        Node::Await(inner) | Node::Cast { value: inner, .. } | Node::Unary { op: UnaryOp::Not, operand: inner } => {
            Some(node.to(inner))
        }
        _ if let Some(collection) = measured(resolver, node) => Some(collection),
        _ if matches!(resolver.callee(node), Callee::Functions { .. }) => None,
        _ => resolver.code_at(node).receiver(node.id).map(|receiver| node.to(receiver)),
    };
    std::iter::successors(Some(node), behind).take(8).any(|step| {
        let is_bit_test = matches!(resolver[step], Node::Binary { op: BinaryOp::BitAnd, .. });
        is_bit_test || is_named_so(step) || is_search(step)
    })
}
