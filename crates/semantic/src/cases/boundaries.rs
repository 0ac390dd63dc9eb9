//! Comparisons of an input with a constant, and the values on either side of them.

use lacuna_ir::{BinaryOp, FileId, FileIr, Node, NodeId, PrimitiveKind, TestKind};
use lacuna_language::behaviour::Sample;
use lacuna_language::library::{Family, Operation, integer_range};

use super::inputs::Inputs;
use super::{Case, Input, Site};
use crate::eval::{Evaluator, Value};
use crate::resolve::{Ty, alternatives};

/// Above this value, a 64-bit float cannot represent every integer.
const MAX_SAFE_INTEGER: i128 = (1 << 53) - 1;

/// The values that an input can take.
#[derive(Clone, Copy)]
enum Scale {
    Whole { least: i128, greatest: i128 },
    Characters,
    Decimal,
}

pub(super) fn find(inputs: &Inputs) -> Vec<Site> {
    inputs.nodes().filter_map(|node| boundary(inputs, node)).collect()
}

fn boundary(inputs: &Inputs, node: NodeId) -> Option<Site> {
    let constant = |node: NodeId| inputs.evaluator.constant(inputs.key(node));
    let sides = match inputs.code[node] {
        Node::Binary { op, left, right } if op.is_ordering() || op.is_equality() => {
            vec![(left, Some(right), op), (right, Some(left), mirrored(op))]
        }
        _ if let (Operation::IsNegative, receiver) = number_method(inputs, node)? => {
            vec![(receiver, None, BinaryOp::Less)]
        }
        _ => return None,
    };
    let (input, limit, op, unit) = sides.into_iter().find_map(|(side, other, op)| {
        let other = || other.map_or(Value::Int(0), constant);
        let (input, limit, unit) = match number_method(inputs, side) {
            // The comparison is written like `amount.compareTo(LIMIT) < 0` or `amount.signum() < 0`.
            Some((Operation::Compares, receiver)) if other().as_int() == Some(0) => {
                (receiver, inputs.code.arguments(side).first().map_or(Value::Int(0), |&limit| constant(limit)), 1)
            }
            Some((Operation::DurationIn(unit), receiver)) if inputs.at(side).is_none() => (receiver, other(), unit),
            _ => (side, inputs.at(side).map(|_| other())?, 1),
        };
        let given = inputs.at(input).filter(|given| given.is_length || op.is_ordering())?;
        // A field that always has the same value is not an input.
        (limit.as_float().is_some() && constant(input).is_unknown()).then_some((given, limit, op, unit))
    })?;
    if is_in_loop_condition(inputs.code, node) {
        return None;
    }
    let mut cases = cases_around(inputs.evaluator, &input, op, &limit, inputs.function.file)?;
    for case in &mut cases {
        if let Case::Number(Value::Int(count)) = case {
            *count = count.checked_mul(unit.into())?;
        }
    }
    let function = inputs.function;
    let at = inputs.key(node);
    // The evaluator measures a test's string with its white space, so it cannot tell which trimmed lengths are
    // supplied. Such a site therefore gets generated tests but no findings.
    let is_default = input.is_trimmed;
    Some(Site { function, kind: TestKind::Boundary, at, branch: None, is_default, input, cases })
}

/// The operation and the receiver of a call, if it is a method of a library's decimal or duration type.
fn number_method(inputs: &Inputs, call: NodeId) -> Option<(Operation, NodeId)> {
    let (Node::Call { callee, .. }, Some(receiver)) = (&inputs.code[call], inputs.code.receiver(call)) else {
        return None;
    };
    let library = inputs.resolver.program.language(inputs.function.file).library;
    let operation = library.method(Family::Scalar, &inputs.code[*callee].last_name()?)?;
    let is_number =
        || sample(inputs.evaluator, &inputs.resolver.ty(inputs.key(receiver)), inputs.function.file).is_some();
    (matches!(operation, Operation::Compares | Operation::DurationIn(_) | Operation::IsNegative) && is_number())
        .then_some((operation, receiver))
}

/// The kind of a type, if it is a library's decimal or duration type.
pub(super) fn sample(evaluator: &Evaluator, ty: &Ty, file: FileId) -> Option<Sample> {
    let (Ty::Foreign(path, _), table) = (ty, evaluator.resolver.program.language(file).behaviour.sample) else {
        return None;
    };
    alternatives(*path)
        .iter()
        .find_map(|path| table(path))
        .filter(|sample| matches!(sample, Sample::Decimal | Sample::Duration))
}

fn is_in_loop_condition(code: &FileIr, node: NodeId) -> bool {
    let mut outwards = std::iter::once(node).chain(code.ancestors(node)).zip(code.ancestors(node));
    outwards.any(|(inner, outer)| matches!(code[outer], Node::Loop { condition, .. } if condition == Some(inner)))
}

/// The operator that says the same with its operands swapped.
fn mirrored(op: BinaryOp) -> BinaryOp {
    match op {
        BinaryOp::Less => BinaryOp::Greater,
        BinaryOp::LessOrEqual => BinaryOp::GreaterOrEqual,
        BinaryOp::Greater => BinaryOp::Less,
        BinaryOp::GreaterOrEqual => BinaryOp::LessOrEqual,
        other => other,
    }
}

/// The boundary values for the comparison `input op limit`, which may come from code or from a declared limit. Returns
/// `None` if the comparison cannot be both true and false.
///
/// ```text
/// qty > 10   →  10, 11
/// qty >= 10  →  9, 10
/// qty == 10  →  9, 10, 11
/// ```
pub fn cases_around(
    evaluator: &Evaluator,
    input: &Input,
    op: BinaryOp,
    limit: &Value,
    file: FileId,
) -> Option<Vec<Case>> {
    let decimal = limit.as_float().filter(|limit| limit.is_finite())?;
    let whole = limit.as_int().or_else(|| Value::number(decimal).as_int());
    // Whether the limit itself is on the side of the values below it.
    let ends_lower_side = matches!(op, BinaryOp::Greater | BinaryOp::LessOrEqual);
    let scale = scale(evaluator, input, whole.is_some(), file)?;
    let (least, greatest) = match scale {
        Scale::Whole { least, greatest } => (least, greatest),
        Scale::Characters => integer_range(16, false),
        Scale::Decimal => return decimals(decimal, ends_lower_side),
    };
    let numbers = match whole {
        Some(exact) if op.is_equality() => exact.checked_sub(1)?..=exact.checked_add(1)?,
        None if op.is_equality() => return None,
        Some(last) if ends_lower_side => last..=last.checked_add(1)?,
        Some(first) => first.checked_sub(1)?..=first,
        None => decimal.floor() as i128..=decimal.ceil() as i128,
    };
    let cases: Vec<_> = (numbers.filter(|number| (least..=greatest).contains(number)))
        .filter_map(|number| match scale {
            Scale::Characters => char::from_u32(number as u32).map(Value::Char),
            _ => Some(Value::Int(number)),
        })
        .map(Case::Number)
        .collect();
    (cases.len() >= 2).then_some(cases)
}

fn scale(evaluator: &Evaluator, input: &Input, has_whole_limit: bool, file: FileId) -> Option<Scale> {
    let between = |(least, greatest)| Scale::Whole { least, greatest };
    if input.is_length {
        return Some(between((0, i32::MAX.into())));
    }
    let ty = evaluator.representation(&input.ty.core());
    let types_are_erased = evaluator.resolver.semantics(file).typing.erased;
    let is_number = |ty: &Ty| match ty.kind() {
        Some(kind) => kind == PrimitiveKind::Number || (types_are_erased && kind == PrimitiveKind::Any),
        // JavaScript's parameters have no types.
        None => types_are_erased && input.ty == Ty::Unknown,
    };
    Some(match (&ty, ty.kind()) {
        (_, Some(PrimitiveKind::Int { bits, signed })) => between(integer_range(bits, signed)),
        (_, Some(PrimitiveKind::BigInt)) => between(integer_range(64, true)),
        (_, Some(PrimitiveKind::Char)) => Scale::Characters,
        (_, Some(PrimitiveKind::Float { .. })) => Scale::Decimal,
        _ if sample(evaluator, &ty, file) == Some(Sample::Decimal) => Scale::Decimal,
        _ if sample(evaluator, &ty, file) == Some(Sample::Duration) => between(integer_range(64, true)),
        (Ty::Foreign(path, _), _) if evaluator.is_numeric_library_type(*path, file) => between(integer_range(64, true)),
        _ if !ty.members().iter().any(is_number) => return None,
        _ if has_whole_limit => between((-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER)),
        _ => Scale::Decimal,
    })
}

/// The two cases for a decimal limit, ascending: the limit, and a round value just past it that still differs from it
/// in single precision. That value is above the limit if `ends_lower_side` is set, and otherwise below. Returns `None`
/// for a limit of extreme magnitude.
fn decimals(limit: f64, ends_lower_side: bool) -> Option<Vec<Case>> {
    let magnitude = if limit == 0.0 { 0 } else { limit.abs().log10().floor() as i32 };
    if magnitude.abs() > 15 {
        return None;
    }
    // Step by 0.01, or by less for a small limit, but never beyond the sixth significant digit.
    let exponent = (magnitude - 1).min(-2).max(magnitude - 5);
    let step = 10f64.powi(exponent);
    let past = if ends_lower_side { limit + step } else { limit - step };
    let digits = usize::try_from(-exponent).unwrap_or(0);
    let near = Case::Near { limit, value: format!("{past:.digits$}").parse().ok()? };
    let exact = Case::Number(Value::Float(limit));
    Some(if ends_lower_side { vec![exact, near] } else { vec![near, exact] })
}
