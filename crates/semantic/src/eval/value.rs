//! What an expression comes to, as far as that is known without running it.

use std::cmp::Ordering;
use std::rc::Rc;

use lacuna_ir::{Literal, Sym, TypeKey, VarKey};

use super::Open;
use crate::resolve::Ty;

/// Parts of a list, map or record may be unknown while the whole is known. `==` compares the representation:
/// [`Value::equals`] is what the code would find.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// With the question on which it hangs, if an answer to that might tell.
    Unknown(Option<Open>),
    Null,
    Undefined,
    Bool(bool),
    /// Also a whole TypeScript number, and a Go duration in nanoseconds.
    Int(i128),
    Float(f64),
    Char(char),
    Text(Rc<str>),
    /// A text of which only the length is known.
    TextOfLength(usize),
    /// An array, slice, set or stream, or the several results of a function.
    List(Rc<[Value]>),
    /// A collection of which only the length is known.
    ListOfLength(usize),
    Map(Rc<[(Value, Value)]>),
    Record(Rc<Record>),
    /// A constant of an enum or a Go typed constant, with the number or text that it stands for if it has one.
    Variant(VarKey, Option<Rc<Value>>),
    /// A type of the workspace itself.
    Class(TypeKey),
    /// A value with a type that it does not show by itself: a Go conversion or pointer, or an unknown call's result.
    Typed(Ty, Rc<Value>),
}

/// An instance, a struct or an object literal.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub ty: Option<TypeKey>,
    pub fields: Vec<(Sym, Value)>,
    /// What any other field holds.
    pub rest: Value,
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

    /// A number of a language that has one type for all of them.
    pub fn number(number: f64) -> Value {
        let is_whole = number.fract() == 0.0 && number.abs() < 2f64.powi(64);
        if is_whole { Value::Int(number as i128) } else { Value::Float(number) }
    }

    pub fn of(literal: &Literal) -> Value {
        match *literal {
            Literal::Null => Value::Null,
            Literal::Undefined => Value::Undefined,
            Literal::Bool(value) => Value::Bool(value),
            Literal::Int { value, .. } => Value::Int(value.into()),
            Literal::Float { value, .. } => Value::Float(value),
            Literal::Char(value) => Value::Char(value),
            Literal::Text(ref text) => Value::text(text),
        }
    }

    /// Without a `Typed` around it, and a variant as the number or text that it stands for.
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

    /// The question on which an unknown value hangs.
    pub fn open(&self) -> Option<Open> {
        match self.plain() {
            Value::Unknown(open) => *open,
            _ => None,
        }
    }

    /// The result of something that cannot be worked out from these operands, unless they become known.
    pub fn pending<'v>(operands: impl IntoIterator<Item = &'v Value>) -> Value {
        Value::Unknown(operands.into_iter().find_map(Value::open))
    }

    pub fn as_int(&self) -> Option<i128> {
        match *self.plain() {
            Value::Int(value) => Some(value),
            Value::Char(value) => Some(u32::from(value).into()),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        match *self.plain() {
            Value::Float(value) => Some(value),
            _ => self.as_int().map(|value| value as f64),
        }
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

    /// Whether a condition of this value holds. Other values than booleans count as they do in JavaScript.
    pub fn truth(&self) -> Option<bool> {
        Some(match self.plain() {
            Value::Unknown(_) => return None,
            Value::Null | Value::Undefined => false,
            Value::Bool(value) => *value,
            Value::Int(value) => *value != 0,
            Value::Float(value) => *value != 0.0 && !value.is_nan(),
            Value::Text(text) => !text.is_empty(),
            Value::TextOfLength(length) => *length > 0,
            _ => true,
        })
    }

    /// None where that cannot be told: for unknown values, and for two objects, which may or may not be the same one.
    pub fn equals(&self, other: &Value) -> Option<bool> {
        use Value::*;
        match (self.plain(), other.plain()) {
            (Unknown(_), _) | (_, Unknown(_)) => None,
            // The model does not tell JavaScript's `==` from its `===`.
            (Null, Undefined) | (Undefined, Null) => None,
            (Int(_) | Float(_) | Char(_), Int(_) | Float(_) | Char(_)) => {
                Some(self.compare(other) == Some(Ordering::Equal))
            }
            (TextOfLength(length), Text(text)) | (Text(text), TextOfLength(length)) => {
                (text.is_ascii() && text.len() != *length).then_some(false)
            }
            (Null | Undefined | Bool(_) | Int(_) | Float(_) | Char(_) | Text(_) | Variant(..) | Class(_), _)
            | (_, Null | Undefined | Bool(_) | Int(_) | Float(_) | Char(_) | Text(_) | Variant(..) | Class(_)) => {
                Some(self.plain() == other.plain())
            }
            _ => None,
        }
    }

    /// The order of two numbers.
    pub fn compare(&self, other: &Value) -> Option<Ordering> {
        match self.as_int().zip(other.as_int()) {
            Some((left, right)) => Some(left.cmp(&right)),
            None => self.as_float()?.partial_cmp(&other.as_float()?),
        }
    }

    /// The same record, or pointer to one, with another value in a field. Anything else becomes unknown.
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
            // An object of unknown make still holds what was put into it.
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
