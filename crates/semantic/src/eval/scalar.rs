//! Primitive values, and the one implementation of the operators on them.
//!
//! The constant evaluator of this crate and the path executor of the test generator both compute with [`Scalar`] and
//! [`Arithmetic`]. They differ only in how they hold objects and collections: the evaluator copies them, while the
//! executor shares and changes them, and records which input each value came from.

use std::cmp::Ordering;
use std::rc::Rc;

use lacuna_ir::{BinaryOp, Literal, PrimitiveKind};
use lacuna_language::library::{Operation, integer_range};
use lacuna_language::rules::{Division, Numbers, OperatorRules};

/// A primitive value that is known exactly.
#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    Null,
    Undefined,
    Bool(bool),
    /// An integer of any width. The type of the expression says how wide it is.
    Int(i128),
    Float(f64),
    Char(char),
    Text(Rc<str>),
}

impl Scalar {
    pub fn of(literal: &Literal) -> Scalar {
        match *literal {
            Literal::Null => Scalar::Null,
            Literal::Undefined => Scalar::Undefined,
            Literal::Bool(value) => Scalar::Bool(value),
            Literal::Int { value, .. } => Scalar::Int(value.into()),
            Literal::Float { value, .. } => Scalar::Float(value),
            Literal::Char(value) => Scalar::Char(value),
            Literal::Text(ref text) => Scalar::Text((**text).into()),
        }
    }

    /// The value of an unboxed variable of this kind before anything is assigned to it.
    pub fn zero(kind: PrimitiveKind) -> Scalar {
        match kind {
            PrimitiveKind::Bool => Scalar::Bool(false),
            PrimitiveKind::Int { .. } => Scalar::Int(0),
            PrimitiveKind::Float { .. } => Scalar::Float(0.0),
            PrimitiveKind::Char => Scalar::Char('\0'),
            PrimitiveKind::Text => Scalar::Text("".into()),
            _ => Scalar::Null,
        }
    }

    /// A number of a language in which all numbers are doubles. One without a fraction becomes an `Int`.
    pub fn double(number: f64) -> Scalar {
        let is_integer = number.fract() == 0.0 && number.abs() < 2f64.powi(64);
        if is_integer { Scalar::Int(number as i128) } else { Scalar::Float(number) }
    }

    /// The value of an integer, or the code of a character.
    pub fn as_int(&self) -> Option<i128> {
        match *self {
            Scalar::Int(value) => Some(value),
            Scalar::Char(value) => Some(u32::from(value).into()),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        match *self {
            Scalar::Float(value) => Some(value),
            _ => self.as_int().map(|value| value as f64),
        }
    }

    /// Whether the value counts as true in a condition. Only a language with `Truthiness::AnyValue` allows conditions
    /// that are not booleans.
    pub fn is_truthy(&self) -> bool {
        match self {
            Scalar::Null | Scalar::Undefined => false,
            Scalar::Bool(value) => *value,
            Scalar::Int(value) => *value != 0,
            Scalar::Float(value) => *value != 0.0 && !value.is_nan(),
            Scalar::Char(_) => true,
            Scalar::Text(text) => !text.is_empty(),
        }
    }

    /// Whether two values of the same kind are equal, where all numbers are of one kind. Returns `None` for values of
    /// different kinds, as the result then depends on whether the operator converts them.
    pub fn equals(&self, other: &Scalar) -> Option<bool> {
        if self.as_float().is_some() && other.as_float().is_some() {
            return Some(self.compare(other) == Some(Ordering::Equal));
        }
        (std::mem::discriminant(self) == std::mem::discriminant(other)).then(|| self == other)
    }

    /// The order of two numbers. Returns `None` for NaN and for anything that is not a number.
    pub fn compare(&self, other: &Scalar) -> Option<Ordering> {
        match self.as_int().zip(other.as_int()) {
            Some((left, right)) => Some(left.cmp(&right)),
            None => self.as_float()?.partial_cmp(&other.as_float()?),
        }
    }

    /// The result of `<`, `<=`, `>` or `>=` on two numbers.
    pub fn is_ordered(&self, op: BinaryOp, other: &Scalar) -> Option<bool> {
        let order = self.compare(other)?;
        match op {
            BinaryOp::Less => Some(order.is_lt()),
            BinaryOp::LessOrEqual => Some(order.is_le()),
            BinaryOp::Greater => Some(order.is_gt()),
            BinaryOp::GreaterOrEqual => Some(order.is_ge()),
            _ => None,
        }
    }

    /// The result of the `typeof` operator.
    pub fn type_name(&self) -> &'static str {
        match self {
            Scalar::Null => "object",
            Scalar::Undefined => "undefined",
            Scalar::Bool(_) => "boolean",
            Scalar::Int(_) | Scalar::Float(_) => "number",
            Scalar::Char(_) | Scalar::Text(_) => "string",
        }
    }
}

/// The arithmetic of one expression: the rules of its language, and the kind of its type if that is known.
#[derive(Clone, Copy)]
pub struct Arithmetic<'a> {
    pub rules: &'a OperatorRules,
    pub kind: Option<PrimitiveKind>,
}

impl Arithmetic<'_> {
    /// Whether `op` fails when its right operand is zero.
    pub fn fails_on_zero(self, op: BinaryOp) -> bool {
        matches!(op, BinaryOp::Divide | BinaryOp::FloorDivide | BinaryOp::Remainder)
            && match self.rules.division {
                Division::Truncating => !self.is_floating_point(),
                Division::FloatingPoint => false,
                Division::Real => true,
            }
    }

    /// The result of `op` before it overflows or is rounded to the expression's type. Returns `None` if an operand is
    /// not a number, if an integer is divided by zero, or if the result does not fit in 128 bits.
    pub fn exact(self, op: BinaryOp, left: &Scalar, right: &Scalar) -> Option<Scalar> {
        let keeps_fraction = op == BinaryOp::Divide
            && self.rules.division != Division::Truncating
            && self.kind != Some(PrimitiveKind::BigInt);
        let rounds_down =
            self.rules.division == Division::Real && matches!(op, BinaryOp::FloorDivide | BinaryOp::Remainder);
        match left.as_int().zip(right.as_int()) {
            Some((left, right)) if rounds_down => {
                let remainder = (left.checked_rem(right)? + right) % right;
                Some(Scalar::Int(if op == BinaryOp::Remainder { remainder } else { (left - remainder) / right }))
            }
            None if rounds_down => None,
            // Where numbers keep the kind of their literal, a type hint does not convert an integer.
            Some((left, right)) if !keeps_fraction && self.rules.numbers == Numbers::Unbounded => {
                integer_result(op, left, right).map(Scalar::Int)
            }
            Some((left, right)) if !keeps_fraction && !self.is_floating_point() => {
                integer_result(op, left, right).map(Scalar::Int)
            }
            _ => float_result(op, left.as_float()?, right.as_float()?).map(Scalar::Float),
        }
    }

    /// The result of `op` as the running program has it, after overflow and rounding.
    pub fn at_run_time(self, op: BinaryOp, left: &Scalar, right: &Scalar) -> Option<Scalar> {
        let has_doubles = self.rules.numbers == Numbers::Doubles;
        match self.exact(op, left, right)? {
            Scalar::Int(exact) if has_doubles && self.kind != Some(PrimitiveKind::BigInt) => {
                if !is_bitwise(op) {
                    return Some(Scalar::double(exact as f64));
                }
                // Bitwise operators cut doubles down to 32 bits, which changes nothing if all the values fit.
                let values = [left.as_int()?, right.as_int()?, exact];
                values.iter().all(|&value| i32::try_from(value).is_ok()).then_some(Scalar::Int(exact))
            }
            exact if self.rules.numbers == Numbers::Unbounded => Some(exact),
            Scalar::Int(exact) => Some(Scalar::Int(wrapped(exact, self.kind))),
            Scalar::Float(result) if has_doubles => Some(Scalar::double(result)),
            // A 32-bit float is rounded at each step, but the operands here are not. So the result is trusted only if
            // it needs no rounding.
            Scalar::Float(result) if self.kind == Some(PrimitiveKind::Float { bits: 32 }) => {
                fits_single_precision(result).then_some(Scalar::Float(result))
            }
            result => Some(result),
        }
    }

    fn is_floating_point(self) -> bool {
        matches!(self.kind, Some(PrimitiveKind::Float { .. }))
    }
}

fn is_bitwise(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor)
}

fn integer_result(op: BinaryOp, left: i128, right: i128) -> Option<i128> {
    let exponent = u32::try_from(right).ok().filter(|&exponent| exponent < i128::BITS - 1);
    match op {
        BinaryOp::Add => left.checked_add(right),
        BinaryOp::Subtract => left.checked_sub(right),
        BinaryOp::Multiply => left.checked_mul(right),
        BinaryOp::Divide => left.checked_div(right),
        BinaryOp::Remainder => left.checked_rem(right),
        BinaryOp::Power => left.checked_pow(exponent?),
        BinaryOp::ShiftLeft => left.checked_mul(1 << exponent?),
        BinaryOp::ShiftRight => Some(left >> exponent?),
        BinaryOp::BitAnd => Some(left & right),
        BinaryOp::BitOr => Some(left | right),
        BinaryOp::BitXor => Some(left ^ right),
        _ => None,
    }
}

fn float_result(op: BinaryOp, left: f64, right: f64) -> Option<f64> {
    match op {
        BinaryOp::Add => Some(left + right),
        BinaryOp::Subtract => Some(left - right),
        BinaryOp::Multiply => Some(left * right),
        BinaryOp::Divide => Some(left / right),
        BinaryOp::Remainder => Some(left % right),
        BinaryOp::Power => Some(left.powf(right)),
        _ => None,
    }
}

/// Whether a 32-bit float holds this number without rounding.
pub fn fits_single_precision(number: f64) -> bool {
    f64::from(number as f32) == number
}

/// Wraps `value` around into the range of a fixed-width integer kind. Any other kind leaves it unchanged.
pub fn wrapped(value: i128, kind: Option<PrimitiveKind>) -> i128 {
    let Some(PrimitiveKind::Int { bits, signed }) = kind else { return value };
    let (least, greatest) = integer_range(bits, signed);
    value.wrapping_sub(least).rem_euclid(greatest - least + 1) + least
}

/// The result of a library operation on known strings, the receiver first. Returns `None` for any other operation, and
/// for positions, case and white space beyond ASCII, on which the languages disagree.
pub fn string_operation(operation: Operation, operands: &[&str]) -> Option<Scalar> {
    Some(match (operation, operands) {
        (Operation::CharacterCount, [text]) => Scalar::Int(text.chars().count() as i128),
        (Operation::Contains, [text, part]) => Scalar::Bool(text.contains(part)),
        (Operation::StartsWith, [text, part]) => Scalar::Bool(text.starts_with(part)),
        (Operation::EndsWith, [text, part]) => Scalar::Bool(text.ends_with(part)),
        (_, [text, ..]) if !text.is_ascii() => return None,
        (Operation::IndexOf, [text, part]) => Scalar::Int(text.find(part).map_or(-1, |at| at as i128)),
        (Operation::IsBlank, [text]) => Scalar::Bool(text.trim().is_empty()),
        (Operation::Trim, [text]) => Scalar::Text(text.trim().into()),
        (Operation::UpperCase, [text]) => Scalar::Text(text.to_ascii_uppercase().into()),
        (Operation::LowerCase, [text]) => Scalar::Text(text.to_ascii_lowercase().into()),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use lacuna_language::rules::{Equality, Truthiness};

    use super::*;

    const FIXED_WIDTH: OperatorRules = OperatorRules {
        truthiness: Truthiness::BooleansOnly,
        numbers: Numbers::FixedWidth,
        division: Division::Truncating,
        equality: Equality::Identity,
        coerces_operands: false,
        empty_is_false: false,
        applies_to_sequences: false,
    };
    const DOUBLES: OperatorRules =
        OperatorRules { numbers: Numbers::Doubles, division: Division::FloatingPoint, ..FIXED_WIDTH };

    #[test]
    fn division_follows_the_rules_of_the_language() {
        let seven_halves =
            |rules, kind| Arithmetic { rules, kind }.at_run_time(BinaryOp::Divide, &Scalar::Int(7), &Scalar::Int(2));
        assert_eq!(seven_halves(&FIXED_WIDTH, None), Some(Scalar::Int(3)));
        assert_eq!(seven_halves(&DOUBLES, None), Some(Scalar::Float(3.5)));
        assert_eq!(seven_halves(&DOUBLES, Some(PrimitiveKind::BigInt)), Some(Scalar::Int(3)));
    }

    #[test]
    fn real_division_rounds_quotients_and_remainders_down() {
        let rules = &OperatorRules { numbers: Numbers::Unbounded, division: Division::Real, ..FIXED_WIDTH };
        let result = |op| Arithmetic { rules, kind: None }.at_run_time(op, &Scalar::Int(-7), &Scalar::Int(2));
        let results = [BinaryOp::Divide, BinaryOp::FloorDivide, BinaryOp::Remainder].map(result);
        assert_eq!(results, [Scalar::Float(-3.5), Scalar::Int(-4), Scalar::Int(1)].map(Some));
    }

    #[test]
    fn only_the_run_time_result_overflows() {
        let bytes = Arithmetic { rules: &FIXED_WIDTH, kind: Some(PrimitiveKind::Int { bits: 8, signed: true }) };
        assert_eq!(bytes.exact(BinaryOp::Add, &Scalar::Int(127), &Scalar::Int(1)), Some(Scalar::Int(128)));
        assert_eq!(bytes.at_run_time(BinaryOp::Add, &Scalar::Int(127), &Scalar::Int(1)), Some(Scalar::Int(-128)));
    }
}
