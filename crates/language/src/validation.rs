//! What validation libraries let a type or a schema declare, and how a test asks them.

use lacuna_ir::{BinaryOp, Home, Literal, Named, PlanType, Profile, Sym, Term, Visibility, sym};

pub struct Validation {
    /// What the annotation or the schema's method at this library path allows.
    pub bounds: fn(&str) -> &'static [Bound],
    /// What the library function at this path does to a schema.
    pub schema: fn(&str) -> Option<SchemaCall>,
    /// The keys of struct tags that hold rules such as `min=2,max=30`.
    pub tags: &'static [&'static str],
    /// What else an annotation or a schema's method demands, by its path, or a tag's rule, by its name. None for what
    /// has nothing to do with validation.
    pub rule: fn(&str) -> Option<Rule>,
    /// Fails, with the reason, if the module cannot run the validator.
    pub ask: fn(Question, &Profile) -> Result<Query, String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// A plain value of the right type meets it.
    Harmless,
    /// The value may be left out.
    Optional,
    /// The value may be null, or is changed on its way. A schema's fields can no longer be reached.
    Wraps,
    /// It is checked even when missing values are not.
    Required,
    /// An empty text or collection, or in a tag the zero value, is rejected.
    NotEmpty,
    Whole,
    /// A text with this start and end, and one or more of this letter between.
    Format(&'static str, char, &'static str),
    /// This text meets it.
    Example(&'static str),
    /// A regular expression, under this key or as the first argument, that must match all of the text or a part.
    Pattern {
        key: &'static str,
        is_whole: bool,
    },
    /// One of the values that its argument is or lists.
    OneOf,
    /// A check of the project's own, around a schema whose fields can still be reached.
    Refines,
    /// What it demands is not known.
    Unknown,
    /// A schema starts with one of the following.
    Text,
    Number,
    Flag,
    List,
    /// It has the fields that its argument has.
    Object,
    /// It takes what any of the schemas in its argument does.
    AnyOf,
    /// Each field of its receiver may be left out.
    Partial,
}

pub const EMAIL: Rule = Rule::Format("", 'a', "@example.com");
pub const URL: Rule = Rule::Format("https://example.com/", 'a', "");
pub const UUID: Rule = Rule::Example("123e4567-e89b-42d3-a456-426614174000");
pub const DIGITS: Rule = Rule::Format("", '1', "");
pub const INSTANT: Rule = Rule::Example("2020-01-01T00:00:00Z");

/// A value, and what declares the limits that it is held against.
pub enum Question {
    /// One field of a class, whose annotation has the path `library`. `values` has that field's value first, and then
    /// those of the fields that cannot be left alone.
    Field { library: Sym, owner: Named, instance: Result<Term, String>, values: Vec<(Sym, Term)> },
    /// A whole struct, whose rules are in the tags with this key.
    Tagged { key: Sym, value: Term },
    /// A schema or a part of one: `fields` lead there, each after so many refinements.
    Schema { library: Sym, schema: Named, fields: Vec<(usize, Sym)>, value: Term },
}

pub struct Query {
    pub call: Term,
    /// What the call gives for an invalid value and for a valid one. None if it returns an error or none.
    pub verdicts: Option<[Literal; 2]>,
}

pub const YES_OR_NO: Option<[Literal; 2]> = Some([Literal::Bool(false), Literal::Bool(true)]);

/// `Validation.byDefaultProvider` of a package.
pub fn library_name(home: &str, path: &str) -> Named {
    let home = if home.is_empty() { Home::Global } else { Home::Library(sym(home)) };
    Named { home, path: path.split('.').map(sym).collect(), visibility: Visibility::Public }
}

pub fn library_type(home: &str, name: &str) -> PlanType {
    PlanType::Named { name: library_name(home, name), kind: None, args: Vec::new() }
}

pub fn library_call(home: &str, path: &str, args: Vec<Term>) -> Term {
    Term::Call { function: library_name(home, path), type_args: Vec::new(), args }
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
