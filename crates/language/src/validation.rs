//! Tables of the constraints that validation libraries let a type or a schema declare, and of how a test calls each
//! library's validator.

use lacuna_ir::{BinaryOp, Home, Literal, Named, PlanType, Profile, Rejection, Sym, Term, Visibility, sym};

pub struct Validation {
    /// The bounds that the annotation or schema method at this library path sets.
    pub bounds: fn(&str) -> &'static [Bound],
    /// What the library function at this path does to a schema.
    pub schema: fn(&str) -> Option<SchemaCall>,
    /// The keys of struct tags that hold rules such as `min=2,max=30`.
    pub tags: &'static [&'static str],
    /// What a validation rule demands apart from bounds. The argument is the library path of an annotation or a schema
    /// method, or the name of a rule in a struct tag. `None` for anything unrelated to validation.
    pub rule: fn(&str) -> Option<Rule>,
    /// Builds the call that asks the validator about a value. Fails with a reason if the module cannot run the
    /// validator.
    pub ask: fn(Question, &Profile) -> Result<Query, String>,
}

/// What a constraint, other than a bound, demands of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// Any ordinary value of the right type satisfies the rule.
    Harmless,
    /// The value may be left out.
    Optional,
    /// The rule wraps a schema in another one, which allows null or transforms the value. A test can then no longer get
    /// at the schemas of the wrapped schema's fields.
    Wraps,
    /// The value must be present, even when the validator is told to skip missing values.
    Required,
    /// An empty string or collection is rejected, or in a struct tag the zero value.
    NotEmpty,
    Whole,
    /// The value must be a string with this prefix, one or more of this letter, and this suffix.
    Format(&'static str, char, &'static str),
    /// The rule demands a format that this example string satisfies.
    Example(&'static str),
    /// The string must match a regular expression, given under `key` or as the first argument. `is_whole` says whether
    /// all of the string must match.
    Pattern {
        key: &'static str,
        is_whole: bool,
    },
    /// The value must be the rule's argument, or one of the values that the argument lists.
    OneOf,
    /// The rule adds a custom check around a schema. Unlike with `Wraps`, a test can still get at the schemas of the
    /// fields.
    Refines,
    /// The rule's demands are unknown.
    Unknown,
    /// A string schema. This variant and the following ones start a schema.
    Text,
    Number,
    Flag,
    List,
    /// An object schema, whose argument lists its fields.
    Object,
    /// A union, which accepts whatever any schema in its argument accepts.
    AnyOf,
    /// The receiver's object schema with every field made optional.
    Partial,
}

pub const EMAIL: Rule = Rule::Format("", 'a', "@example.com");
pub const URL: Rule = Rule::Format("https://example.com/", 'a', "");
pub const UUID: Rule = Rule::Example("123e4567-e89b-42d3-a456-426614174000");
pub const DIGITS: Rule = Rule::Format("", '1', "");
pub const INSTANT: Rule = Rule::Example("2020-01-01T00:00:00Z");

/// A value to validate, and the declaration whose constraints apply to it.
pub enum Question {
    /// One field of the class `owner`. `library` is the path of the field's annotation. `instance` creates an object of
    /// the class, or holds the reason why none can be created. `values` starts with the field's own name and value,
    /// followed by those of the other fields that must be set.
    Field { library: Sym, owner: Named, instance: Result<Term, String>, values: Vec<(Sym, Term)> },
    /// A whole struct, whose rules are in the tags with this key.
    Tagged { key: Sym, value: Term },
    /// A schema, or the schema of one of its nested fields. `fields` lists the field names that lead there from
    /// `schema`, each with the number of [`Rule::Refines`] wrappers to unwrap first. It is empty for the whole schema.
    Schema { library: Sym, schema: Named, fields: Vec<(usize, Sym)>, value: Term },
}

/// A call that asks a validator about a value.
pub struct Query {
    pub call: Term,
    /// What the call returns for an invalid value and for a valid one, in that order. For a call that fails for an
    /// invalid value, it is how the call fails.
    pub verdicts: Result<[Literal; 2], Rejection>,
}

pub const YES_OR_NO: Result<[Literal; 2], Rejection> = Ok([Literal::Bool(false), Literal::Bool(true)]);

/// Names a library's declaration by its package `home` and its dotted `path`, such as `Validation.byDefaultProvider`.
/// An empty `home` means that the name is a global.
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

/// A limit on a value. The value is valid if the comparison `measure <accepts> limit` holds, as in `length >= 2`.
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

/// What a call of a schema library, such as zod, does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaCall {
    /// Creates an object schema. The argument holds a schema for each field.
    Object,
    /// Creates a schema for lists of the argument, or of the receiver if there is no argument.
    List,
    /// Returns a schema that accepts what the receiver or the argument accepts, and perhaps also a missing value.
    Keeps,
    /// Validates the call's first argument.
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
