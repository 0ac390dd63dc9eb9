//! Null checks of a parameter, or of a field of one. Lacuna generates tests for them, but reports no findings.

use lacuna_ir::{
    BinaryOp, Binding, FuncKey, Literal, Mark, Modifiers, Node, NodeId, NodeKey, PrimitiveKind, TestKind, UnaryOp,
};
use lacuna_language::behaviour::{Nullability, Sample};
use lacuna_language::library::{Family, Operation};
use lacuna_language::rules::{MissingArguments, Truthiness};

use super::inputs::Inputs;
use super::{Case, Input, Root, Site};
use crate::eval::Evaluator;
use crate::resolve::{Callee, Space, Symbol, Ty, alternatives};
use crate::test_model::look_up;

/// The first null check or default value of each input, in source order.
pub fn of(evaluator: &Evaluator, function: FuncKey) -> Vec<Site> {
    // An `equals` method checks for null because the language's contract requires it.
    let is_own = evaluator.resolver[function].name != "equals";
    let Some(inputs) = Inputs::of(evaluator, function).filter(|_| is_own) else { return Vec::new() };
    let defaults = inputs.code[function.id].params.iter().enumerate().filter_map(|(position, &param)| {
        let (default, ty) = (inputs.code[param].default?, inputs.resolver.var_ty(function.to(param)));
        let input = Input::whole(Root::Parameter(position), ty);
        Some((input, default, false))
    });
    let checks = inputs.nodes().filter_map(|node| {
        let (operand, at, is_null) = checked(&inputs, node)?;
        let input = inputs.at(operand).filter(|input| may_be_absent(&inputs, input))?;
        Some((input, at, is_null))
    });
    let mut sites: Vec<Site> = Vec::new();
    for (input, at, is_null) in defaults.chain(checks) {
        if !sites.iter().any(|site| site.input.is_same(&input)) {
            let (at, cases) = (function.to(at), vec![Case::Absent { is_null }, Case::Present]);
            sites.push(Site { function, kind: TestKind::Null, at, branch: None, is_default: false, input, cases });
        }
    }
    sites
}

/// If `node` is a null check, returns the checked operand, a node that is evaluated whatever the outcome, and whether
/// the comparison is with `null` itself.
fn checked(inputs: &Inputs, node: NodeId) -> Option<(NodeId, NodeId, bool)> {
    let (code, resolver, key) = (inputs.code, inputs.resolver, inputs.key(node));
    let has_truthiness = resolver.semantics(key.file).operators.truthiness == Truthiness::AnyValue;
    let operand = match &code[node] {
        &Node::Binary { op, left, right } if op.is_equality() => {
            return [(left, right), (right, left)].into_iter().find_map(|(operand, other)| match code[other] {
                Node::Literal(Literal::Null) => Some((operand, node, true)),
                Node::Literal(Literal::Undefined) => Some((operand, node, false)),
                _ => None,
            });
        }
        &(Node::Binary { op: BinaryOp::Coalesce | BinaryOp::Or | BinaryOp::And, left: operand, .. }
        | Node::Unary { op: UnaryOp::Not, operand }
        | Node::If { condition: operand, .. })
            if has_truthiness =>
        {
            operand
        }
        &Node::Binary { op: BinaryOp::Coalesce, left, .. } => left,
        &Node::Member { object, name } => {
            let unwraps_optional = || {
                is_optional_type(inputs, &resolver.ty(inputs.key(object)))
                    && resolver.program.language(key.file).library.method(Family::Optional, &name).is_some()
            };
            (code.has_mark(node, Mark::OptionalAccess) || (!has_truthiness && unwraps_optional())).then_some(object)?
        }
        Node::Call { args, .. } if !args.is_empty() && requires_first_argument(inputs, key) => args[0],
        _ => return None,
    };
    Some((operand, operand, false))
}

/// Whether a call is `requireNonNull` or the like, or a workspace helper that only makes such a check.
fn requires_first_argument(inputs: &Inputs, call: NodeKey) -> bool {
    let resolver = inputs.resolver;
    let Callee::Functions { candidates, .. } = resolver.callee(call) else {
        let operation = look_up(resolver, call, |path| resolver.program.language(call.file).library.function(path));
        return matches!(operation, Some(Operation::RequiresPresent(_)));
    };
    let [helper] = candidates[..] else { return false };
    let code = resolver.code(helper.file);
    let (&[check] | &[check, _]) = code.statements(helper.id) else { return false };
    let Node::If { condition, then, .. } = code[check] else { return false };
    let is_first = |node: NodeId| match code[node] {
        Node::Name { binding: Some(Binding::Var(var)), .. } => code[helper.id].params.first() == Some(&var),
        _ => false,
    };
    let compares = |node: NodeId| match code[node] {
        Node::Binary { op: BinaryOp::Equal, left, right } => {
            is_first(left) && code[right] == Node::Literal(Literal::Null)
        }
        _ => false,
    };
    code.descendants(condition).any(compares) && code.descendants(then).any(|node| matches!(code[node], Node::Throw(_)))
}

/// Whether a type is a library's optional type, such as `java.util.Optional`.
fn is_optional_type(inputs: &Inputs, ty: &Ty) -> bool {
    let sample = inputs.resolver.program.language(inputs.function.file).behaviour.sample;
    let Ty::Foreign(path, _) = ty else { return false };
    alternatives(*path).iter().any(|path| matches!(sample(path), Some(Sample::Optional(..))))
}

fn may_be_absent(inputs: &Inputs, input: &Input) -> bool {
    let (resolver, function) = (inputs.resolver, inputs.function);
    let Root::Parameter(position) = input.root else { return false };
    if input.is_length || input.default.is_some() || input.path.len() > 1 {
        return false;
    }
    let param = &inputs.code[inputs.code[function.id].params[position]];
    if resolver.program.language(function.file).behaviour.nullability == Nullability::Enforced {
        return input.ty.members().iter().any(|member| member.kind() == Some(PrimitiveKind::Null));
    }
    if resolver.semantics(function.file).calls.missing_arguments == MissingArguments::Rejected {
        return !param.modifiers.contains(Modifiers::VARIADIC);
    }
    let is_optional = match inputs.holder(input) {
        Some((holder, name)) => matches!(resolver.member(&holder.ty, name, Space::Value),
            Some(Symbol::Var(field)) if resolver[field].modifiers.contains(Modifiers::OPTIONAL)),
        None => param.modifiers.contains(Modifiers::OPTIONAL) || (param.ty.is_none() && input.ty == Ty::Unknown),
    };
    let is_flag = input.ty.core().kind() == Some(PrimitiveKind::Bool);
    !is_flag
        && (is_optional
            || input
                .ty
                .members()
                .iter()
                .any(|member| matches!(member.kind(), Some(PrimitiveKind::Null | PrimitiveKind::Any))))
}
