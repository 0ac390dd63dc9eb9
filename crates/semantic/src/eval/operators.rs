//! Applies operators to values that may be known only in part. The arithmetic itself is in [`super::scalar`].

use lacuna_ir::{BinaryOp, FileId, Mark, NodeKey, UnaryOp};
use lacuna_language::library::Operation;
use lacuna_language::rules::Truthiness;

use super::scalar::{Arithmetic, Scalar, wrapped};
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
            (UnaryOp::TypeOf, _) if let Some(scalar) = operand.scalar() => Value::text(scalar.type_name()),
            (UnaryOp::TypeOf, Value::TextOfLength(_)) => Value::text("string"),
            (UnaryOp::TypeOf, Value::List(_) | Value::ListOfLength(_) | Value::Record(_)) => Value::text("object"),
            _ => Value::pending([&operand]),
        }
    }

    /// Evaluates `&&`, `||` or `??`. The right operand is evaluated only if it is needed.
    pub(super) fn short_circuit(&self, file: FileId, op: BinaryOp, left: Value, right: impl Fn() -> Value) -> Value {
        let decisive = op == BinaryOp::Or;
        match left.truth() {
            Some(_) if op == BinaryOp::Coalesce && left.is_absent() => right(),
            Some(holds) if op == BinaryOp::Coalesce || holds == decisive => left,
            Some(_) => right(),
            // With boolean operands, `unknown || true` is true and `unknown && false` is false.
            None if self.resolver.semantics(file).operators.truthiness != Truthiness::AnyValue
                && right() == Value::Bool(decisive) =>
            {
                Value::Bool(decisive)
            }
            None => Value::pending([&left]),
        }
    }

    /// Evaluates a binary operator that needs both operands. `node` has the type of the result.
    pub(super) fn binary(&self, node: NodeKey, op: BinaryOp, [left, right]: [Value; 2], env: &Env) -> Value {
        let is_text = |value: &Value| matches!(value.plain(), Value::Text(_) | Value::TextOfLength(_));
        let result = if op.is_equality() {
            self.are_equal(node, &left, &right).map(|equal| Value::Bool(equal == (op == BinaryOp::Equal)))
        } else if op.is_ordering() {
            left.scalar().zip(right.scalar()).and_then(|(left, right)| left.is_ordered(op, &right)).map(Value::Bool)
        } else if let Some(sequence) = self.on_sequences(node.file, op, &left, &right) {
            Some(sequence)
        } else if op == BinaryOp::Add && (is_text(&left) || is_text(&right)) {
            Some(self.concatenate(&left, &right, node.file))
        } else {
            self.arithmetic(node, op, &left, &right, env).map(Value::from)
        };
        result.unwrap_or_else(|| Value::pending([&left, &right]))
    }

    /// Joins two lists, or repeats a list or a string, in a language whose operators do that.
    fn on_sequences(&self, file: FileId, op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
        self.resolver.semantics(file).operators.applies_to_sequences.then_some(())?;
        match op {
            BinaryOp::Add => Some(Value::list(left.as_list()?.iter().chain(right.as_list()?).cloned())),
            BinaryOp::Multiply => {
                let operands = if left.as_int().is_some() { [right, left] } else { [left, right] };
                self.on_collections(Operation::Repeats, &operands.map(Value::clone), file)
            }
            _ => None,
        }
    }

    fn are_equal(&self, node: NodeKey, left: &Value, right: &Value) -> Option<bool> {
        // The result of `&x` is never nil, even if `x` is.
        let is_pointer = |value: &Value| matches!(value, Value::Typed(Ty::Pointer(_), target) if !target.is_unknown());
        if (is_pointer(left) && *right == Value::Null) || (is_pointer(right) && *left == Value::Null) {
            return Some(false);
        }
        if !(left.is_absent() && right.is_absent()) || left.plain() == right.plain() {
            return left.equals(right);
        }
        // Null and undefined are equal unless the comparison is strict.
        Some(!self.resolver.has_mark(node, Mark::StrictEquality))
    }

    fn arithmetic(&self, node: NodeKey, op: BinaryOp, left: &Value, right: &Value, env: &Env) -> Option<Scalar> {
        let left = left.scalar().filter(|left| left.as_float().is_some())?;
        let right = right.scalar().filter(|right| right.as_float().is_some())?;
        let rules = &self.resolver.semantics(node.file).operators;
        let arithmetic = Arithmetic { rules, kind: self.kind(&self.resolver.ty(node)) };
        let is_exact_constant = self.library(node.file).exact_constants && env.is_empty();
        if is_exact_constant && let exact @ Scalar::Int(_) = arithmetic.exact(op, &left, &right)? {
            return Some(exact);
        }
        arithmetic.at_run_time(op, &left, &right)
    }

    /// Joins two values as strings. A long result is represented by its length alone.
    pub(super) fn concatenate(&self, left: &Value, right: &Value, file: FileId) -> Value {
        let spelled = |value: &Value| match value.plain() {
            Value::Text(_) | Value::TextOfLength(_) => Some(value.plain().clone()),
            Value::Int(number) if number.abs() < 1 << 53 => Some(Value::text(&number.to_string())),
            Value::Char(character) => Some(Value::text(&character.to_string())),
            Value::Bool(holds) => Some(Value::text(self.resolver.semantics(file).keywords.boolean(*holds))),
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
