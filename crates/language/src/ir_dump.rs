//! Prints the IR as compact text, for the unit tests of each language's lowering.

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::{FileIr, Literal, Mark, Node, NodeId};

use crate::syntax::Parser;

/// Lowers valid source text, and asserts the invariants that the IR of every file must satisfy.
pub fn lower(path: &str, text: &str) -> FileIr {
    let file = super::parse(&mut Parser::default(), Path::new(path), text.into()).expect("a known language");
    assert_eq!(file.skipped, None);
    let code = file.facts.code;
    assert!(!code.has_syntax_error, "the text has a syntax error");
    for id in code.node_ids() {
        code[id].each_child(|child| {
            assert_eq!(code.parent(child), Some(id), "{:?} has two parents", code[child]);
            assert_eq!(code.owner(child), code.owner(id), "{:?} is in another function than its parent", code[child]);
        });
    }
    code
}

/// Prints the statements of the function with this name.
pub fn body(code: &FileIr, name: &str) -> String {
    let function = code.function_ids().find(|&id| code[id].name == name).expect("a function of that name");
    code.statements(function).iter().map(|&statement| show(code, statement)).join(" ")
}

/// Prints a node as `(Kind detail children…)`. A name that is bound to a declaration is printed as `$name`.
pub fn show(code: &FileIr, id: NodeId) -> String {
    let node = &code[id];
    let debug = format!("{node:?}");
    let mut parts = vec![debug.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_owned()];
    match node {
        Node::Name { name, binding } => return format!("{}{name}", if binding.is_some() { "$" } else { "" }),
        Node::Literal(Literal::Text(text)) => return format!("{text:?}"),
        Node::Literal(Literal::Int { value, long: false }) => return value.to_string(),
        Node::Literal(literal) => return format!("{literal:?}"),
        Node::Member { name, .. } | Node::MethodReference { name, .. } | Node::Load { specifier: name, .. } => {
            parts.push(name.to_string());
        }
        Node::Unary { op, .. } => parts[0] = format!("{op:?}"),
        Node::Binary { op, .. } => parts[0] = format!("{op:?}"),
        Node::Assign { op: Some(op), .. } => parts.push(format!("{op:?}")),
        Node::Jump(jump) => parts[0] = format!("{jump:?}"),
        Node::Type(ty) | Node::Cast { ty, .. } => parts.extend(ty.last_name().map(|name| name.to_string())),
        Node::Let { vars, .. } => parts.extend(vars.iter().map(|&var| code[var].name.to_string())),
        Node::Function(function) => parts.extend(code.statements(*function).iter().map(|&id| show(code, id))),
        _ => {}
    }
    node.each_child(|child| parts.push(show(code, child)));
    format!("({})", parts.join(" "))
}

/// The nodes that have a mark, each as [`show`] prints it.
pub fn marked(code: &FileIr, mark: Mark) -> String {
    code.node_ids().filter(|&node| code.has_mark(node, mark)).map(|node| show(code, node)).join(" ")
}
