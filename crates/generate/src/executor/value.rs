//! The values of the path executor, each with the input that it came from. Objects and collections are shared and
//! mutable, as in the running program.

use std::cell::RefCell;
use std::rc::Rc;

use lacuna_ir::{FuncKey, Literal, NodeKey, Sym, TypeKey, VarKey, sym};
use lacuna_language::library::{Aggregate, Family, Publishing, Structure};
use lacuna_semantic::eval::scalar::Scalar;
use lacuna_semantic::resolve::Ty;
use rustc_hash::FxHashMap;

use super::Frame;
use super::equality::Comparison;
use crate::inputs::Slot;

#[derive(Clone, Default)]
pub struct Value {
    pub data: Data,
    pub source: Source,
}

#[derive(Clone, Default)]
pub enum Data {
    /// Any value, including null.
    #[default]
    Unknown,
    /// An unknown value of this family that is not null.
    Opaque(Family),
    Null,
    Undefined,
    Bool(bool),
    /// An integer, or the code of a character.
    Int(i128),
    Float(f64),
    /// An exact decimal such as a `BigDecimal`, as the nearest float and as its digits.
    Decimal(f64, Rc<str>),
    Text(Rc<str>),
    /// A regular expression, and for a Java `Matcher` the string that it is bound to.
    Pattern(Rc<str>, Option<Rc<Value>>),
    /// A string builder, with its content as long as that is known.
    Buffer(Rc<RefCell<Option<String>>>),
    List(Rc<List>),
    Map(Rc<Table>),
    Object(Rc<Object>),
    Pointer(Rc<Object>),
    /// A pointer to a number or a string. The executor only reads through it.
    Cell(Rc<Value>),
    Tuple(Rc<[Value]>),
    /// An optional, which holds one value or none.
    Optional(Option<Rc<Value>>),
    /// A function, with the frame in which it was written.
    Closure(FuncKey, Option<Rc<Frame>>),
    /// A method reference, with the receiver that it is bound to.
    Reference(NodeKey, Option<Rc<Value>>),
    /// A reactive publisher, with the call that created it and that call's operands.
    Publisher(NodeKey, Publishing, Rc<[Value]>),
    /// A function that returns its argument.
    Identity,
    /// A stub function, which returns this value and does nothing else.
    Stub(Rc<Value>),
    /// An error of a library type: the path of that type, and the sentinel variable that the error is or wraps.
    Error {
        path: Sym,
        sentinel: Option<VarKey>,
        details: Rc<ErrorDetails>,
    },
    /// A value of a library type whose origin is known, so that a test can refer to it. Only scenarios have these.
    Foreign(Rc<Foreign>),
}

/// What an error says and wraps. Two errors are the same error if they share their details.
#[derive(Default)]
pub struct ErrorDetails {
    pub message: Option<Rc<str>>,
    pub cause: Option<Value>,
    /// The HTTP status that a framework's general exception was given.
    pub status: Option<Value>,
}

pub struct Foreign {
    pub family: Family,
    pub origin: ForeignOrigin,
}

pub enum ForeignOrigin {
    /// The test passed the value in.
    Input,
    /// The library's constant at this path, such as `HttpStatus.CREATED`.
    Constant(Sym),
    /// A reading of the real clock, plus this many nanoseconds.
    Now(i128),
    /// A collector or a comparator, with the operands that it was created from.
    Collector(Aggregate, Vec<Value>),
    /// An object that only holds these members.
    Structure(&'static Structure, super::structures::Members),
    /// The part of this kind of the request or the response that a handler gets.
    Exchange(&'static str),
    /// An HTTP client, its request or its response.
    Client(super::client::ClientPart),
    /// The JSON at this place in a response, before anything has shown its type.
    Undecoded(Slot),
    /// A duration in nanoseconds that depends on the real clock, and lies in this range.
    Span(std::ops::Range<i128>),
    /// A class literal.
    Class(Ty),
    /// The result of the function or constructor at this path. It equals any result for equal operands.
    Call { path: Sym, is_new: bool, operands: Vec<Value> },
    /// The result of this method of a value object, which is the first operand.
    Derived(&'static str, Vec<Value>),
}

/// Where a value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The value is a constant in the code, read from this variable if there is one.
    Constant(Option<VarKey>),
    Input(Slot),
    LengthOf(Slot),
    /// The value is computed. If inputs went into it, this is the first of them.
    Computed(Option<Slot>),
}

pub struct List {
    pub items: RefCell<Vec<Value>>,
    /// The list is immutable.
    pub is_frozen: bool,
    /// The built-in type of a sequence that does not equal a list of the same elements: [`TUPLE`] or [`ITERABLE`].
    pub library_type: Option<&'static str>,
}

pub const TUPLE: &str = "tuple";
/// A sequence that can only be iterated, such as a generator.
pub const ITERABLE: &str = "iter";

/// A map, or a set whose elements are both its keys and its values.
pub struct Table {
    /// The keys and values, or `None` once they are no longer known.
    pub entries: RefCell<Option<Vec<(Value, Value)>>>,
    pub is_set: bool,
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
    /// The object outlives the test, so other tests may have changed it.
    pub is_shared: std::cell::Cell<bool>,
    /// The object may have fields that are not listed.
    pub is_open: std::cell::Cell<bool>,
    /// The object is a mock, and its fields are its stubs.
    pub is_mock: bool,
    /// The type that a mock stands in for, with its type arguments.
    pub mocked: Ty,
    /// The slot of the input that the object is, or that it is a copy of.
    pub input: std::cell::Cell<Option<Slot>>,
    /// The enum constant or singleton that the object is, or the global struct that it started out as a copy of.
    pub constant: std::cell::Cell<Option<VarKey>>,
    pub comparison: Comparison,
    /// The names of the fields, in the order in which they were first set.
    pub order: RefCell<Vec<Sym>>,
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

    /// The source of a value that is computed from these operands. It is a constant only if all of them are.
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
        Data::List(Rc::new(List { items: items.into(), is_frozen: false, library_type: None }))
    }

    pub fn frozen_list(items: Vec<Value>) -> Data {
        Data::List(Rc::new(List { items: items.into(), is_frozen: true, library_type: None }))
    }

    /// An immutable sequence of the built-in type [`TUPLE`] or [`ITERABLE`].
    pub fn sequence(items: Vec<Value>, library_type: &'static str) -> Data {
        Data::List(Rc::new(List { items: items.into(), is_frozen: true, library_type: Some(library_type) }))
    }

    pub fn table(entries: Vec<(Value, Value)>, is_set: bool, is_frozen: bool) -> Data {
        Data::Map(Rc::new(Table { entries: Some(entries).into(), is_set, is_frozen }))
    }

    pub fn record(ty: Option<TypeKey>, fields: impl IntoIterator<Item = (Sym, Value)>) -> Data {
        let object = Object { ty, ..Object::default() };
        fields.into_iter().for_each(|(name, value)| object.set(name, value));
        Data::Object(Rc::new(object))
    }

    /// An error of the library type at `path` that wraps nothing.
    pub fn error(path: Sym, message: Option<Rc<str>>) -> Data {
        Data::Error { path, sentinel: None, details: Rc::new(ErrorDetails { message, ..ErrorDetails::default() }) }
    }

    pub fn foreign(family: Family, origin: ForeignOrigin) -> Data {
        Data::Foreign(Rc::new(Foreign { family, origin }))
    }

    /// The message and the cause of an error, whether its type is a library's or the workspace's.
    pub fn error_details(&self) -> Option<Rc<ErrorDetails>> {
        match self {
            Data::Error { details, .. } => Some(details.clone()),
            _ => self.object()?.field(sym(Object::BASE_ERROR))?.data.error_details(),
        }
    }

    /// Whether two values are one and the same, or are equal scalars. Collections are compared by their elements.
    pub fn is_same(&self, other: &Data) -> bool {
        let all_same = |ours: &[Value], theirs: &[Value]| {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a.data.is_same(&b.data))
        };
        match (self, other) {
            (Data::Object(a), Data::Object(b)) | (Data::Pointer(a), Data::Pointer(b)) => Rc::ptr_eq(a, b),
            (Data::Foreign(a), Data::Foreign(b)) => Rc::ptr_eq(a, b) || self.is_empty() && other.is_empty(),
            (Data::Error { details: a, .. }, Data::Error { details: b, .. }) => Rc::ptr_eq(a, b),
            (Data::Cell(a), Data::Cell(b)) | (Data::Stub(a), Data::Stub(b)) => Rc::ptr_eq(a, b),
            (Data::List(a), Data::List(b)) => {
                Rc::ptr_eq(a, b) || a.library_type == b.library_type && all_same(&a.items.borrow(), &b.items.borrow())
            }
            (Data::Map(a), Data::Map(b)) => {
                let flat = |table: &Table| {
                    let entries = table.entries.borrow().clone()?;
                    Some(entries.into_iter().flat_map(|(key, value)| [key, value]).collect::<Vec<_>>())
                };
                flat(a).zip(flat(b)).is_some_and(|(a, b)| all_same(&a, &b))
            }
            (Data::Optional(a), Data::Optional(b)) => match (a, b) {
                (Some(a), Some(b)) => a.data.is_same(&b.data),
                _ => a.is_none() && b.is_none(),
            },
            (Data::Decimal(_, a), Data::Decimal(_, b)) => a == b,
            (a, b) => a.scalar().is_some() && a.scalar() == b.scalar(),
        }
    }

    /// Whether one struct is an unchanged copy of the other. Any other values have to be the same.
    pub fn is_copy(&self, other: &Data) -> bool {
        match (self, other) {
            (Data::Object(a), Data::Object(b)) => {
                let same = |(name, ours): (Sym, Value)| match b.field(name) {
                    Some(theirs) => ours.data.is_copy(&theirs.data),
                    None => ours.data.is_empty(),
                };
                a.is_open.get() == b.is_open.get() && a.entries().into_iter().all(same)
            }
            // A library's struct that neither has set.
            (Data::Unknown, Data::Unknown) => true,
            _ => self.is_same(other),
        }
    }

    /// Whether the value is what a field holds before anything is put in it: null, zero, false or nothing.
    pub fn is_empty(&self) -> bool {
        match self {
            Data::List(_) | Data::Map(_) => self.items().is_some_and(|items| items.is_empty()),
            Data::Foreign(foreign) => {
                matches!(&foreign.origin, ForeignOrigin::Call { is_new: true, operands, .. } if operands.is_empty())
            }
            _ => self.scalar().is_some_and(|scalar| !scalar.is_truthy()),
        }
    }

    pub fn of(literal: &Literal) -> Data {
        match *literal {
            Literal::Float { value, single: true } => Data::Float(f64::from(value as f32)),
            _ => Data::of_scalar(Scalar::of(literal)),
        }
    }

    /// Converts a [`Scalar`], as the operators return it, to the executor's form, which holds a character as its code.
    pub fn of_scalar(scalar: Scalar) -> Data {
        match scalar {
            Scalar::Null => Data::Null,
            Scalar::Undefined => Data::Undefined,
            Scalar::Bool(value) => Data::Bool(value),
            Scalar::Int(value) => Data::Int(value),
            Scalar::Float(value) => Data::Float(value),
            Scalar::Char(value) => Data::Int(u32::from(value).into()),
            Scalar::Text(text) => Data::Text(text),
        }
    }

    /// The primitive value, if this is one and is known exactly. A decimal counts as the nearest float.
    pub fn scalar(&self) -> Option<Scalar> {
        Some(match self {
            Data::Null => Scalar::Null,
            Data::Undefined => Scalar::Undefined,
            Data::Bool(value) => Scalar::Bool(*value),
            Data::Int(value) => Scalar::Int(*value),
            Data::Float(value) | Data::Decimal(value, _) => Scalar::Float(*value),
            Data::Text(text) => Scalar::Text(text.clone()),
            _ => return None,
        })
    }

    pub fn truth(known: Option<bool>) -> Data {
        known.map_or(Data::Opaque(Family::Scalar), Data::Bool)
    }

    pub fn number(&self) -> Option<f64> {
        self.scalar()?.as_float()
    }

    pub fn object(&self) -> Option<&Rc<Object>> {
        match self {
            Data::Object(object) | Data::Pointer(object) => Some(object),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Data::Text(text) = self { Some(text) } else { None }
    }

    /// The string that a library's value, such as a time, was parsed from.
    pub fn parsed_text(&self) -> Option<&str> {
        let Data::Foreign(foreign) = self else { return None };
        let ForeignOrigin::Call { operands, .. } = &foreign.origin else { return None };
        if let [only] = &operands[..] { only.data.text() } else { None }
    }

    pub fn is_function(&self) -> bool {
        matches!(self, Data::Closure(..) | Data::Reference(..) | Data::Identity | Data::Stub(_))
    }

    pub fn is_mock(&self) -> bool {
        self.object().is_some_and(|object| object.is_mock)
    }

    /// The elements of a list, a set or an optional, if they are known.
    pub fn items(&self) -> Option<Vec<Value>> {
        match self {
            Data::List(list) => Some(list.items.borrow().clone()),
            Data::Map(table) => {
                let entries = table.entries.borrow();
                let entries = entries.as_ref().filter(|entries| table.is_set || entries.is_empty())?;
                Some(entries.iter().map(|entry| entry.0.clone()).collect())
            }
            Data::Foreign(_) => self.structure_member(self.structure()?.0.elements?)?.data.items(),
            Data::Optional(inner) => Some(inner.iter().map(|inner| (**inner).clone()).collect()),
            _ => None,
        }
    }

    /// An unknown value of the same family.
    pub fn opaque(&self) -> Data {
        self.family().map_or(Data::Unknown, Data::Opaque)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Data::Null | Data::Undefined)
    }

    pub fn family(&self) -> Option<Family> {
        Some(match self {
            Data::Unknown | Data::Null | Data::Undefined => return None,
            Data::Opaque(family) => *family,
            Data::Foreign(foreign) => foreign.family,
            Data::Bool(_) | Data::Int(_) | Data::Float(_) | Data::Decimal(..) => Family::Scalar,
            Data::Text(_) => Family::Text,
            Data::List(_) => Family::List,
            Data::Map(_) => Family::Map,
            Data::Buffer(_) => Family::Buffer,
            Data::Pattern(..) => Family::Pattern,
            Data::Optional(_) => Family::Optional,
            Data::Publisher(..) => Family::Publisher,
            _ => Family::Other,
        })
    }

    /// Whether the value counts as true in a condition, if that is known.
    pub fn is_truthy(&self) -> Option<bool> {
        match self {
            Data::Unknown | Data::Opaque(Family::Scalar | Family::Text | Family::Harmless) => None,
            Data::Decimal(..) => Some(true),
            _ => Some(self.scalar().is_none_or(|scalar| scalar.is_truthy())),
        }
    }
}

impl Value {
    /// Whether two values are equal. Returns `None` if that is unknown, as for two objects that may be equal by
    /// content.
    pub fn equals(&self, other: &Value) -> Option<bool> {
        Some(match (&self.data, &other.data) {
            (Data::Unknown, _) | (_, Data::Unknown) => return None,
            (a, b) if a.is_absent() || b.is_absent() => a.is_absent() && b.is_absent(),
            (Data::Pointer(a), Data::Pointer(b)) => Rc::ptr_eq(a, b),
            (Data::Error { details: a, .. }, Data::Error { details: b, .. }) => Rc::ptr_eq(a, b),
            (Data::Foreign(a), Data::Foreign(b)) => Rc::ptr_eq(a, b) || a.origin.equals(&b.origin)?,
            (Data::Object(a), Data::Object(b)) if Rc::ptr_eq(a, b) => true,
            (Data::Object(a), Data::Object(b)) if a.is_variant() || b.is_variant() => false,
            (Data::Object(a), Data::Object(b)) => a.equals(b)?,
            (Data::Text(_), Data::Bool(_) | Data::Object(_)) | (Data::Bool(_) | Data::Object(_), Data::Text(_)) => {
                false
            }
            (a, b) => a.scalar()?.equals(&b.scalar()?)?,
        })
    }

    /// A copy of a struct, as an assignment makes in Go. Any other value is returned unchanged.
    pub fn copied(&self) -> Value {
        let Some(object) = self.data.object().filter(|object| matches!(self.data, Data::Object(_)) && !object.is_mock)
        else {
            return self.clone();
        };
        let copy = Data::record(object.ty, object.entries().into_iter().map(|(name, field)| (name, field.copied())));
        if let Some(copy) = copy.object() {
            copy.is_open.set(object.is_open.get());
            copy.input.set(object.input.get());
            copy.constant.set(object.constant.get());
        }
        copy.from(self.source)
    }
}

impl ForeignOrigin {
    fn equals(&self, other: &ForeignOrigin) -> Option<bool> {
        let owner = |path: &Sym| path.as_str().rsplit_once('.').map(|(owner, _)| owner);
        match (self, other) {
            (ForeignOrigin::Constant(a), ForeignOrigin::Constant(b)) if owner(a) == owner(b) => Some(a == b),
            // The zero value of a type, and one that was made from something.
            (
                ForeignOrigin::Call { is_new: true, operands, .. },
                ForeignOrigin::Call { is_new: false, .. } | ForeignOrigin::Now(_),
            )
            | (
                ForeignOrigin::Call { is_new: false, .. } | ForeignOrigin::Now(_),
                ForeignOrigin::Call { is_new: true, operands, .. },
            ) if operands.is_empty() => Some(false),
            (ForeignOrigin::Class(a), ForeignOrigin::Class(b)) => Some(a == b),
            (
                ForeignOrigin::Call { path: a, operands: ours, .. },
                ForeignOrigin::Call { path: b, operands: theirs, .. },
            ) if a == b && ours.len() == theirs.len() => {
                ours.iter().zip(theirs).try_fold(true, |all, (a, b)| Some(all && a.equals(b)?))
            }
            _ => None,
        }
    }
}

impl Object {
    /// The name of a hidden field that holds the library's error which the object's class extends.
    pub const BASE_ERROR: &str = "<error>";

    /// The name of a hidden field that marks an enum constant. No program can spell it.
    pub const VARIANT: &str = "<variant>";

    pub fn is_variant(&self) -> bool {
        self.field(sym(Self::VARIANT)).is_some()
    }

    pub fn field(&self, name: Sym) -> Option<Value> {
        self.fields.borrow().get(&name).cloned()
    }

    pub fn set(&self, name: Sym, value: Value) {
        if self.fields.borrow_mut().insert(name, value).is_none() {
            self.order.borrow_mut().push(name);
        }
    }

    /// The fields that are set, in the order in which they were first set.
    pub fn entries(&self) -> Vec<(Sym, Value)> {
        self.order.borrow().iter().filter_map(|&name| Some((name, self.field(name)?))).collect()
    }

    /// Makes all fields unknown, after code that is not followed may have changed them.
    pub fn forget(&self) {
        self.fields.borrow_mut().clear();
        self.order.borrow_mut().clear();
        self.is_open.set(true);
    }
}
