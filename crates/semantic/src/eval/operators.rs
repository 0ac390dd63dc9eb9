//! Arithmetic, comparison and logic.

use lacuna_ir::{BinaryOp, FileId, NodeId, NodeKey, PrimitiveKind, UnaryOp};
use lacuna_language::values::integer_range;

use super::{Env, Evaluator, MAX_ITEMS, Value};
use crate::resolve::Ty;

impl Evaluator<'_> {
    pub(super) fn unary(&self, node: NodeKey, op: UnaryOp, operand: Value) -> Value {
        match (op, operand.plain()) {
            (UnaryOp::AddressOf, _) => Value::typed(self.resolver.ty(node), operand),
            (UnaryOp::Not, _) if let Some(holds) = operand.truth() => Value::Bool(!holds),
            (UnaryOp::Dereference, _) if let Value::Typed(Ty::Pointer(_), target) = &operand => Value::clone(target),
            (UnaryOp::Dereference, _) | (UnaryOp::Plus, Value::Int(_) | Value::Float(_)) => operand,
            (UnaryOp::Negate, Value::Int(value)) => value.checked_neg().map_or(Value::UNKNOWN, Value::Int),
            (UnaryOp::Negate, Value::Float(value)) => Value::Float(-value),
            (UnaryOp::Complement, Value::Int(value)) => Value::Int(wrapped(!value, self.kind(&self.resolver.ty(node)))),
            (UnaryOp::TypeOf, Value::Undefined) => Value::text("undefined"),
            (UnaryOp::TypeOf, Value::Bool(_)) => Value::text("boolean"),
            (UnaryOp::TypeOf, Value::Int(_) | Value::Float(_)) => Value::text("number"),
            (UnaryOp::TypeOf, Value::Text(_) | Value::TextOfLength(_)) => Value::text("string"),
            (UnaryOp::TypeOf, Value::Null | Value::List(_) | Value::ListOfLength(_) | Value::Record(_)) => {
                Value::text("object")
            }
            _ => Value::pending([&operand]),
        }
    }

    pub(super) fn short_circuit(&self, file: FileId, op: BinaryOp, left: Value, right: impl Fn() -> Value) -> Value {
        let decisive = op == BinaryOp::Or;
        match left.truth() {
            Some(_) if op == BinaryOp::Coalesce && left.is_absent() => right(),
            Some(holds) if op == BinaryOp::Coalesce || holds == decisive => left,
            Some(_) => right(),
            // Where only booleans are operands, the second may decide alone.
            None if !self.is_dynamic(file) && right() == Value::Bool(decisive) => Value::Bool(decisive),
            None => Value::pending([&left]),
        }
    }

    /// `node` has the result's type, and `operands` are where the values came from.
    pub(super) fn binary(
        &self,
        node: NodeKey,
        op: BinaryOp,
        operands: [NodeId; 2],
        [left, right]: [Value; 2],
        env: &Env,
    ) -> Value {
        let is_text = |value: &Value| matches!(value.plain(), Value::Text(_) | Value::TextOfLength(_));
        let result = if op.is_equality() {
            self.are_equal(node, operands, &left, &right).map(|equal| Value::Bool(equal == (op == BinaryOp::Equal)))
        } else if op.is_ordering() {
            left.compare(&right).map(|order| Value::Bool(holds(op, order)))
        } else if op == BinaryOp::Add && (is_text(&left) || is_text(&right)) {
            Some(self.concatenate(&left, &right, node.file))
        } else if let Some((left, right)) = left.as_int().zip(right.as_int()) {
            self.whole_arithmetic(node, op, left, right, env)
        } else {
            left.as_float().zip(right.as_float()).and_then(|(left, right)| self.decimal(node, op, left, right))
        };
        result.unwrap_or_else(|| Value::pending([&left, &right]))
    }

    fn are_equal(&self, node: NodeKey, operands: [NodeId; 2], left: &Value, right: &Value) -> Option<bool> {
        // A pointer that was just taken is not nil, whatever it points at.
        let is_pointer = |value: &Value| matches!(value, Value::Typed(Ty::Pointer(_), target) if !target.is_unknown());
        if (is_pointer(left) && *right == Value::Null) || (is_pointer(right) && *left == Value::Null) {
            return Some(false);
        }
        if !(left.is_absent() && right.is_absent()) || left.plain() == right.plain() {
            return left.equals(right);
        }
        // Null beside undefined: only the spelling tells whether the comparison is strict.
        let [before, after] = operands.map(|operand| self.resolver.program.spans(node.file)[operand]);
        let between = self.resolver.program.source(node.file).text.get(before.end as usize..after.start as usize)?;
        Some(!between.contains("===") && !between.contains("!=="))
    }

    fn whole_arithmetic(&self, node: NodeKey, op: BinaryOp, left: i128, right: i128, env: &Env) -> Option<Value> {
        let kind = self.kind(&self.resolver.ty(node));
        let is_number = self.is_dynamic(node.file) && kind != Some(PrimitiveKind::BigInt);
        if matches!(kind, Some(PrimitiveKind::Float { .. })) || (is_number && op == BinaryOp::Divide) {
            return self.decimal(node, op, left as f64, right as f64);
        }
        let small = u32::try_from(right).ok().filter(|&small| small < 127);
        let exact = match op {
            BinaryOp::Add => left.checked_add(right)?,
            BinaryOp::Subtract => left.checked_sub(right)?,
            BinaryOp::Multiply => left.checked_mul(right)?,
            BinaryOp::Divide => left.checked_div(right)?,
            BinaryOp::Remainder => left.checked_rem(right)?,
            BinaryOp::Power => left.checked_pow(small?)?,
            BinaryOp::ShiftLeft => left.checked_mul(1 << small?)?,
            BinaryOp::ShiftRight => left >> small?,
            BinaryOp::BitAnd => left & right,
            BinaryOp::BitOr => left | right,
            BinaryOp::BitXor => left ^ right,
            _ => return None,
        };
        let works_on_bits = matches!(
            op,
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor
        );
        Some(if is_number && works_on_bits {
            [left, right, exact].iter().all(|&value| i32::try_from(value).is_ok()).then_some(Value::Int(exact))?
        } else if is_number {
            Value::number(exact as f64)
        } else if self.library(node.file).exact_constants && env.is_empty() {
            Value::Int(exact)
        } else {
            Value::Int(wrapped(exact, kind))
        })
    }

    fn decimal(&self, node: NodeKey, op: BinaryOp, left: f64, right: f64) -> Option<Value> {
        let result = match op {
            BinaryOp::Add => left + right,
            BinaryOp::Subtract => left - right,
            BinaryOp::Multiply => left * right,
            BinaryOp::Divide => left / right,
            BinaryOp::Remainder => left % right,
            BinaryOp::Power => left.powf(right),
            _ => return None,
        };
        if self.is_dynamic(node.file) {
            return Some(Value::number(result));
        }
        // Single precision rounds at each step, and values here are as they were written.
        let is_single = self.kind(&self.resolver.ty(node)) == Some(PrimitiveKind::Float { bits: 32 });
        (!is_single || f64::from(result as f32) == result).then_some(Value::Float(result))
    }

    pub(super) fn concatenate(&self, left: &Value, right: &Value, file: FileId) -> Value {
        let spelled = |value: &Value| match value.plain() {
            Value::Text(_) | Value::TextOfLength(_) => Some(value.plain().clone()),
            Value::Int(number) if number.abs() < 1 << 53 => Some(Value::text(&number.to_string())),
            Value::Char(character) => Some(Value::text(&character.to_string())),
            Value::Bool(holds) => Some(Value::text(&holds.to_string())),
            _ => None,
        };
        match spelled(left).zip(spelled(right)) {
            Some((Value::Text(left), Value::Text(right))) if left.len() + right.len() <= MAX_ITEMS => {
                Value::text(&format!("{left}{right}"))
            }
            Some((left, right)) => {
                let lengths = self.length(&left, file).as_int().zip(self.length(&right, file).as_int());
                let length = lengths.and_then(|(left, right)| usize::try_from(left + right).ok());
                length.map_or(Value::UNKNOWN, Value::TextOfLength)
            }
            None => Value::pending([left, right]),
        }
    }
}

fn holds(op: BinaryOp, order: std::cmp::Ordering) -> bool {
    match op {
        BinaryOp::Less => order.is_lt(),
        BinaryOp::LessOrEqual => order.is_le(),
        BinaryOp::Greater => order.is_gt(),
        _ => order.is_ge(),
    }
}

/// A number as an integer type of a fixed width holds it.
pub(super) fn wrapped(value: i128, kind: Option<PrimitiveKind>) -> i128 {
    let Some(PrimitiveKind::Int { bits, signed }) = kind else { return value };
    let (least, greatest) = integer_range(bits, signed);
    value.wrapping_sub(least).rem_euclid(greatest - least + 1) + least
}
