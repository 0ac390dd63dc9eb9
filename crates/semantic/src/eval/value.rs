//! The values that the constant evaluator computes, which may be known only in part.

use std::cmp::Ordering;
use std::rc::Rc;

use lacuna_ir::{Literal, Sym, TypeKey, VarKey};

use super::Open;
use super::scalar::Scalar;
use crate::resolve::Ty;

/// The result of evaluating an expression. A list, map or record may be known while some of its parts are not.
///
/// Rust's `==` compares the representation. Use [`Value::equals`] for what the analysed code would find.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An unknown value, with the question whose answer might make it known.
    Unknown(Option<Open>),
    Null,
    Undefined,
    Bool(bool),
    /// An integer. This includes a TypeScript number without a fraction, and a duration in nanoseconds.
    Int(i128),
    Float(f64),
    Char(char),
    Text(Rc<str>),
    /// A string of which only the length is known.
    TextOfLength(usize),
    /// An array, slice, set or stream, or the several results of a function.
    List(Rc<[Value]>),
    /// A collection of which only the length is known.
    ListOfLength(usize),
    Map(Rc<[(Value, Value)]>),
    Record(Rc<Record>),
    /// An enum constant or a Go typed constant, with its underlying number or string if it has one.
    Variant(VarKey, Option<Rc<Value>>),
    /// A workspace type that is used as a value, as `Color` is in `Color.values()`.
    Class(TypeKey),
    /// A value together with a type that cannot be told from the value: the result of a Go conversion, a pointer, or
    /// the result of an unknown call.
    Typed(Ty, Rc<Value>),
}

/// An instance, a struct or an object literal.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub ty: Option<TypeKey>,
    pub fields: Vec<(Sym, Value)>,
    /// The value of every field that is not listed: `Undefined` if the list is complete, and otherwise unknown.
    pub rest: Value,
}

impl From<Scalar> for Value {
    fn from(scalar: Scalar) -> Value {
        match scalar {
            Scalar::Null => Value::Null,
            Scalar::Undefined => Value::Undefined,
            Scalar::Bool(value) => Value::Bool(value),
            Scalar::Int(value) => Value::Int(value),
            Scalar::Float(value) => Value::Float(value),
            Scalar::Char(value) => Value::Char(value),
            Scalar::Text(text) => Value::Text(text),
        }
    }
}

impl Value {
    pub const UNKNOWN: Value = Value::Unknown(None);

    pub fn text(text: &str) -> Value {
        Value::Text(text.into())
    }

    pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
        Value::List(items.into_iter().collect())
    }

    /// A record whose other fields are unknown.
    pub fn record(ty: Option<TypeKey>, fields: Vec<(Sym, Value)>) -> Value {
        Value::Record(Rc::new(Record { ty, fields, rest: Value::UNKNOWN }))
    }

    pub fn typed(ty: Ty, value: Value) -> Value {
        Value::Typed(ty, Rc::new(value))
    }

    /// A number of a language in which all numbers are doubles. One without a fraction becomes an `Int`.
    pub fn number(number: f64) -> Value {
        Scalar::double(number).into()
    }

    pub fn of(literal: &Literal) -> Value {
        Scalar::of(literal).into()
    }

    /// The primitive value, if this is one and is known exactly.
    pub fn scalar(&self) -> Option<Scalar> {
        Some(match self.plain() {
            Value::Null => Scalar::Null,
            Value::Undefined => Scalar::Undefined,
            Value::Bool(value) => Scalar::Bool(*value),
            Value::Int(value) => Scalar::Int(*value),
            Value::Float(value) => Scalar::Float(*value),
            Value::Char(value) => Scalar::Char(*value),
            Value::Text(text) => Scalar::Text(text.clone()),
            _ => return None,
        })
    }

    /// The value without a `Typed` wrapper. For a variant, this is its underlying number or string.
    pub fn plain(&self) -> &Value {
        match self {
            Value::Typed(_, inner) | Value::Variant(_, Some(inner)) => inner.plain(),
            _ => self,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.plain(), Value::Unknown(_))
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.plain(), Value::Null | Value::Undefined)
    }

    /// The question whose answer might make this value known.
    pub fn open(&self) -> Option<Open> {
        match self.plain() {
            Value::Unknown(open) => *open,
            _ => None,
        }
    }

    /// The unknown result of an operation. It carries the first open question among the operands, so that an
    /// exploration can still make the result known.
    pub fn pending<'v>(operands: impl IntoIterator<Item = &'v Value>) -> Value {
        Value::Unknown(operands.into_iter().find_map(Value::open))
    }

    pub fn as_int(&self) -> Option<i128> {
        self.scalar()?.as_int()
    }

    pub fn as_float(&self) -> Option<f64> {
        self.scalar()?.as_float()
    }

    pub fn as_text(&self) -> Option<&str> {
        match self.plain() {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        match self.plain() {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_record(&self) -> Option<&Record> {
        match self.plain() {
            Value::Record(record) => Some(record),
            _ => None,
        }
    }

    /// Whether the value counts as true in a condition, if that is known.
    pub fn truth(&self) -> Option<bool> {
        match self.plain() {
            Value::Unknown(_) => None,
            Value::TextOfLength(length) => Some(*length > 0),
            // Whether an empty collection counts as true depends on the language.
            Value::List(items) if items.is_empty() => None,
            Value::Map(entries) if entries.is_empty() => None,
            Value::ListOfLength(0) => None,
            value => Some(value.scalar().is_none_or(|scalar| scalar.is_truthy())),
        }
    }

    /// Whether the code would find two values equal. Returns `None` for unknown values, and for two objects, which may
    /// or may not be the same one.
    pub fn equals(&self, other: &Value) -> Option<bool> {
        let left = self.plain();
        let right = other.plain();
        if let Some((left, right)) = left.scalar().zip(right.scalar())
            && let Some(is_equal) = left.equals(&right)
        {
            return Some(is_equal);
        }
        let is_atom = |value: &Value| value.scalar().is_some() || matches!(value, Value::Variant(..) | Value::Class(_));
        match (left, right) {
            (Value::Unknown(_), _) | (_, Value::Unknown(_)) => None,
            // These are equal for JavaScript's `==`, and different for its `===`.
            (Value::Null, Value::Undefined) | (Value::Undefined, Value::Null) => None,
            (Value::TextOfLength(length), Value::Text(text)) | (Value::Text(text), Value::TextOfLength(length)) => {
                (text.is_ascii() && text.len() != *length).then_some(false)
            }
            _ => (is_atom(left) || is_atom(right)).then(|| left == right),
        }
    }

    /// The order of two numbers.
    pub fn compare(&self, other: &Value) -> Option<Ordering> {
        self.scalar()?.compare(&other.scalar()?)
    }

    /// A copy of this record, or of this pointer to a record, with one field changed. Any other value becomes unknown.
    pub fn with_field(&self, name: Sym, value: Value) -> Value {
        self.with_record(|record| record.set(name, value))
    }

    pub(super) fn with_record(&self, change: impl FnOnce(&mut Record)) -> Value {
        match self {
            Value::Typed(ty, inner) => Value::typed(ty.clone(), inner.with_record(change)),
            Value::Record(record) => {
                let mut record = Record::clone(record);
                change(&mut record);
                Value::Record(Rc::new(record))
            }
            // Even an unknown object has the fields that were assigned to it.
            Value::Unknown(None) => Value::record(None, Vec::new()).with_record(change),
            _ => Value::pending([self]),
        }
    }
}

impl Record {
    pub fn get(&self, name: Sym) -> Option<&Value> {
        self.fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    pub fn set(&mut self, name: Sym, value: Value) {
        match self.fields.iter_mut().find(|field| field.0 == name) {
            Some(field) => field.1 = value,
            None => self.fields.push((name, value)),
        }
    }
}
