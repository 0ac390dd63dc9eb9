//! The limits that validation libraries let a type or a schema declare, as data.

use crate::model::BinaryOp;

pub struct Validation {
    /// What the annotation or the schema's method at this library path allows.
    pub bounds: fn(&str) -> &'static [Bound],
    /// What the library function at this path does to a schema.
    pub schema: fn(&str) -> Option<SchemaCall>,
    /// The keys of struct tags that hold rules such as `min=2,max=30`.
    pub tags: &'static [&'static str],
}

/// A value is valid if `measure accepts limit`.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub measure: Measure,
    pub accepts: BinaryOp,
    pub limit: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Number,
    Length,
}

/// Where a bound's limit is written. A bound whose limit is left out does not apply.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    Zero,
    One,
    Position(usize),
    Key(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaCall {
    /// Its argument has a schema for each field.
    Object,
    /// It describes lists of its argument, or without one of its receiver.
    List,
    /// It accepts what its receiver or its argument does, and perhaps nothing at all.
    Keeps,
    /// It validates its first argument.
    Parses,
}

pub const fn at_least(measure: Measure, limit: Source) -> Bound {
    Bound { measure, accepts: BinaryOp::GreaterOrEqual, limit }
}

pub const fn at_most(measure: Measure, limit: Source) -> Bound {
    Bound { measure, accepts: BinaryOp::LessOrEqual, limit }
}

pub const fn above(limit: Source) -> Bound {
    Bound { measure: Measure::Number, accepts: BinaryOp::Greater, limit }
}

pub const fn below(limit: Source) -> Bound {
    Bound { measure: Measure::Number, accepts: BinaryOp::Less, limit }
}
