//! No test reaches a function, directly or through other code.

use crate::model::*;
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "untested-method", severity: Severity::Info, page: include_str!("untested_method.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let code = context.code;
    let measured = &context.measured;
    let is_untested = |id: FuncId| measured.is_untested(id);
    // What is written inside an untested function is untested for that reason.
    let is_inside_untested = |id: FuncId| {
        code.scopes(code[id].parent).any(|scope| {
            matches!(scope, Parent::Function(outer) if code[outer].kind != FunctionKind::Initializer && is_untested(outer) && is_reportable(code, outer))
        })
    };
    let report = |id: FuncId| {
        let name = code.qualified_name(id);
        // Without overriding there are no subclasses either, and what a package keeps to itself is all that is private.
        let private =
            if context.resolver.semantics(context.file).overriding { Visibility::Private } else { Visibility::Package };
        let is_minor = code[id].visibility <= private;
        let advice = if is_minor {
            "Test it through a caller, or delete it if it has none"
        } else {
            "Write a test that calls it"
        };
        let message = match measured.never_ran(id) {
            Some(tool) => format!("No test ran `{name}`, by {tool}'s report. {advice}."),
            None => format!("No test reaches `{name}`. {advice}."),
        };
        Report { is_minor, ..Report::new(context.spans[id].name, &name, message) }
    };
    code.function_ids()
        .filter(|&id| is_reportable(code, id) && is_untested(id) && !is_inside_untested(id))
        .map(report)
        .collect()
}

pub fn is_reportable(code: &Code, id: FuncId) -> bool {
    let function = &code[id];
    let is_entry_point = function.name == "main"
        && function.receiver.is_none()
        && (function.parent == Parent::TOP_LEVEL || function.modifiers.contains(Modifiers::STATIC));
    match function.kind {
        FunctionKind::Lambda | FunctionKind::Initializer => false,
        FunctionKind::Constructor => {
            function.body.is_some_and(|body| code.descendants(body).any(|node| decides(&code[node])))
        }
        _ => !is_entry_point && !function.modifiers.contains(Modifiers::SYNTHETIC) && !is_trivial(code, id),
    }
}

fn decides(node: &Node) -> bool {
    matches!(node, Node::If { .. } | Node::Match { .. } | Node::Throw(_) | Node::Loop { .. } | Node::Each { .. })
}

/// It has no statements, or only hands out or stores a value.
fn is_trivial(code: &Code, id: FuncId) -> bool {
    let is_accessor_step = |&statement: &NodeId| match code[statement] {
        Node::Return(value) => value.is_none_or(|value| is_plain(code, value)),
        Node::Assign { target, op: None, value } => is_plain(code, target) && is_plain(code, value),
        Node::Let { value: None, .. } => true,
        _ => false,
    };
    let statements = code.statements(id);
    statements.len() <= 2 && statements.iter().all(is_accessor_step)
}

fn is_plain(code: &Code, node: NodeId) -> bool {
    match code[node] {
        Node::Literal(_) | Node::Name { .. } | Node::This => true,
        Node::Member { object: inner, .. } | Node::Cast { value: inner, .. } => is_plain(code, inner),
        Node::Unary { op: UnaryOp::AddressOf | UnaryOp::Dereference, operand } => is_plain(code, operand),
        _ => false,
    }
}
