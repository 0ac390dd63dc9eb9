//! What is known of a value while a body is walked, and which input it came from.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Frame;
use crate::generate::inputs::Slot;
use crate::lang::behaviour::Family;
use crate::model::*;

#[derive(Clone, Default)]
pub struct Value {
    pub data: Data,
    pub source: Source,
}

#[derive(Clone, Default)]
pub enum Data {
    /// Anything, null included.
    #[default]
    Unknown,
    /// Something that is present.
    Opaque(Family),
    Null,
    Undefined,
    Bool(bool),
    /// A character too.
    Int(i128),
    Float(f64),
    Text(Rc<str>),
    List(Rc<List>),
    Object(Rc<Object>),
    /// Only an object's address is followed.
    Pointer(Rc<Object>),
    Tuple(Rc<[Value]>),
    /// A library's box that holds one value or none.
    Optional(Option<Rc<Value>>),
    /// A function, with the frame in which it was written.
    Closure(FuncKey, Option<Rc<Frame>>),
    /// A function that returns this and does nothing else.
    Stub(Rc<Value>),
    /// A library's error: its type's path, and the variable that it is or wraps.
    Error {
        path: Sym,
        sentinel: Option<VarKey>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// It is written in the code, as this variable's value if it was read from one.
    Constant(Option<VarKey>),
    Input(Slot),
    LengthOf(Slot),
    /// It is worked out, from this input among others.
    Computed(Option<Slot>),
}

pub struct List {
    pub items: RefCell<Vec<Value>>,
    /// Nothing may be added to it.
    pub is_frozen: bool,
}

#[derive(Default)]
pub struct Object {
    pub ty: Option<TypeKey>,
    pub fields: RefCell<FxHashMap<Sym, Value>>,
    /// The instance that an inner class belongs to.
    pub outer: Option<Value>,
    /// The frame in which an anonymous class was written.
    pub scope: Option<Rc<Frame>>,
    /// It outlives the test, and others may have changed it.
    pub is_shared: std::cell::Cell<bool>,
    /// It may have fields that are not listed.
    pub is_open: std::cell::Cell<bool>,
}

impl Default for Source {
    fn default() -> Self {
        Source::Computed(None)
    }
}

impl Source {
    pub fn slot(self) -> Option<Slot> {
        match self {
            Source::Input(slot) | Source::LengthOf(slot) => Some(slot),
            Source::Computed(slot) => slot,
            Source::Constant(_) => None,
        }
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Source::Constant(_))
    }

    /// The source of what is worked out from these values.
    pub fn of(operands: &[Value]) -> Source {
        if operands.iter().all(|operand| operand.source.is_constant()) {
            Source::Constant(None)
        } else {
            Source::Computed(operands.iter().find_map(|operand| operand.source.slot()))
        }
    }
}

impl Data {
    pub fn constant(self) -> Value {
        self.from(Source::Constant(None))
    }

    pub fn from(self, source: Source) -> Value {
        Value { data: self, source }
    }

    pub fn computed(self) -> Value {
        self.from(Source::default())
    }

    pub fn list(items: Vec<Value>) -> Data {
        Data::List(Rc::new(List { items: items.into(), is_frozen: false }))
    }

    pub fn record(ty: Option<TypeKey>, fields: impl IntoIterator<Item = (Sym, Value)>) -> Data {
        Data::Object(Rc::new(Object { ty, fields: RefCell::new(fields.into_iter().collect()), ..Object::default() }))
    }

    pub fn of(literal: &Literal) -> Data {
        match *literal {
            Literal::Null => Data::Null,
            Literal::Undefined => Data::Undefined,
            Literal::Bool(value) => Data::Bool(value),
            Literal::Int { value, .. } => Data::Int(value.into()),
            Literal::Float { value, single: true } => Data::Float(f64::from(value as f32)),
            Literal::Float { value, .. } => Data::Float(value),
            Literal::Char(value) => Data::Int(u32::from(value).into()),
            Literal::Text(ref text) => Data::Text((**text).into()),
        }
    }

    pub fn truth(known: Option<bool>) -> Data {
        known.map_or(Data::Opaque(Family::Scalar), Data::Bool)
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Data::Int(value) => Some(value as f64),
            Data::Float(value) => Some(value),
            _ => None,
        }
    }

    pub fn object(&self) -> Option<&Rc<Object>> {
        match self {
            Data::Object(object) | Data::Pointer(object) => Some(object),
            _ => None,
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Data::Null | Data::Undefined)
    }

    pub fn family(&self) -> Option<Family> {
        Some(match self {
            Data::Unknown | Data::Null | Data::Undefined => return None,
            Data::Opaque(family) => *family,
            Data::Bool(_) | Data::Int(_) | Data::Float(_) => Family::Scalar,
            Data::Text(_) => Family::Text,
            Data::List(_) => Family::List,
            _ => Family::Other,
        })
    }

    /// Whether it counts as true in a condition.
    pub fn is_truthy(&self) -> Option<bool> {
        Some(match self {
            Data::Unknown | Data::Opaque(Family::Scalar | Family::Text) => return None,
            Data::Null | Data::Undefined => false,
            Data::Bool(value) => *value,
            Data::Int(value) => *value != 0,
            Data::Float(value) => *value != 0.0 && !value.is_nan(),
            Data::Text(text) => !text.is_empty(),
            _ => true,
        })
    }
}

impl Value {
    /// None where that cannot be told, as for two objects that may be equal by their contents.
    pub fn equals(&self, other: &Value) -> Option<bool> {
        Some(match (&self.data, &other.data) {
            (Data::Unknown, _) | (_, Data::Unknown) => return None,
            (a, b) if a.is_absent() || b.is_absent() => a.is_absent() && b.is_absent(),
            (Data::Bool(a), Data::Bool(b)) => a == b,
            (Data::Int(a), Data::Int(b)) => a == b,
            (Data::Text(a), Data::Text(b)) => a == b,
            (Data::Pointer(a), Data::Pointer(b)) => Rc::ptr_eq(a, b),
            (Data::Object(a), Data::Object(b)) if Rc::ptr_eq(a, b) => true,
            (Data::Object(a), Data::Object(b)) if a.is_variant() && b.is_variant() => false,
            (a, b) => a.number()? == b.number()?,
        })
    }

    /// What an assignment stores, in a language that copies structs.
    pub fn copied(&self) -> Value {
        let Data::Object(object) = &self.data else { return self.clone() };
        let fields = object.fields.borrow().iter().map(|(name, field)| (*name, field.copied())).collect::<Vec<_>>();
        let copy = Data::record(object.ty, fields);
        copy.object().inspect(|copy| copy.is_open.set(object.is_open.get()));
        copy.from(self.source)
    }
}

impl Object {
    /// The field that marks an enum's constant. No program can spell its name.
    pub const VARIANT: &str = "<variant>";

    pub fn is_variant(&self) -> bool {
        self.field(sym(Self::VARIANT)).is_some()
    }

    pub fn field(&self, name: Sym) -> Option<Value> {
        self.fields.borrow().get(&name).cloned()
    }

    pub fn set(&self, name: Sym, value: Value) {
        self.fields.borrow_mut().insert(name, value);
    }
}
