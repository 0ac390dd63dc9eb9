//! The operations on library values that the path executor computes exactly: times, decimals, aggregates of
//! collections, and objects with readable members.

use super::Sequence;

/// An operation on a date or a time.
///
/// A known time is the result of a parser for ISO 8601 text, as in `Instant.parse("2020-03-14T10:00:00Z")`. A test
/// expects it by repeating that call. All times are in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeOperation {
    /// Parses ISO 8601 text of this form.
    Parses(TimeForm),
    /// Reads the fixed clock among its operands, or else the real clock. The path is that of the result's parser.
    Now(&'static str, TimeForm),
    /// Converts its only operand to the type that the parser at this path returns.
    Converts(&'static str, TimeForm),
    /// Creates a time from its year, month and day, and perhaps its hour, minute and second. The path is that of the
    /// result's parser.
    OfFields(&'static str, TimeForm),
    IsBefore,
    IsAfter,
    IsEqual,
    /// Tests for the zero value of the type, which is no time at all.
    IsZero,
    /// Returns the duration from the real clock to its operand, multiplied by this sign.
    FromNow(i8),
    /// Adds a number of years, of months and of days.
    AddsDate,
    /// Rounds down, or to the nearest, multiple of a duration that divides a day.
    Truncates {
        rounds: bool,
    },
    /// Returns the hour of the day.
    Hour,
    /// Adds a number of units, whose length in nanoseconds is negative for a subtraction. With a length of 1 the amount
    /// is a duration, or a number that is followed by a constant such as `DAYS`.
    Adds(i64),
    /// Adds a number of periods of this many months.
    AddsMonths(i64),
    /// Counts the whole units from the first operand to the second. The value is a unit's length in nanoseconds.
    Between(i64),
    /// Counts the whole units since 1970. The value is a unit's length in nanoseconds.
    SinceEpoch(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeForm {
    /// `2020-03-14`
    Date,
    /// `2020-03-14T10:00:00`
    Local,
    /// `2020-03-14T10:00:00Z`
    Utc,
}

/// The time at which a test's fixed clock stands.
pub const FIXED_NOW: &str = "2024-05-15T10:00:00Z";

/// An operation on exact decimals, with the scales that Java's `BigDecimal` gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalOperation {
    Add,
    Subtract,
    Multiply,
    /// The divisor may be followed by a scale and a rounding mode.
    Divide,
    Negate,
    Abs,
    Min,
    Max,
    /// Takes a scale, and a rounding mode unless the result is exact.
    Rescale,
    /// Drops the fraction, and returns an integer.
    Truncate,
}

/// An operation of a stream, which is its first operand. It is also the operation that a collector stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    /// Applies the collector that is its argument.
    Collect,
    /// Works like this function, and has an unknown result for a stream of unknown elements.
    Applies(Sequence),
    ToList,
    /// Takes a function for the keys and one for the values.
    ToMap,
    /// Returns a map from each key to the list of its elements, or to what a further collector makes of that list.
    Group,
    /// Joins strings. Takes a separator, a prefix and a suffix, all optional.
    Join,
    /// Returns the elements in order, given no comparator or one from [`Aggregate::Order`].
    Sorted,
    /// Sorts a list in place.
    Sort,
    /// Only as a collector: a comparator that orders by a key function, or by the elements themselves.
    Order {
        is_descending: bool,
    },
    /// Returns the opposite of a comparator.
    Reversed,
    /// Returns an optional with the least or the greatest element.
    Extreme {
        is_greatest: bool,
    },
    /// Concatenates the streams that a function returns. For an optional, it returns the function's result.
    FlatMap,
}

/// A library's immutable class whose objects only hold values, such as a pair, a page or an HTTP response.
#[derive(Debug, PartialEq, Eq)]
pub struct Structure {
    /// The class's simple name, by which the table of collaborators gives the types of its members.
    pub name: &'static str,
    /// The members that a test checks.
    pub checked: &'static [&'static str],
    /// The members are properties, and not methods.
    pub has_properties: bool,
    /// The methods that return a copy with some members replaced. Names are separated by spaces.
    pub builders: &'static [(&'static str, &'static [Member])],
    /// The member with the list to which the object passes on the methods of a collection. Only `map` returns an object
    /// of this class again.
    pub elements: Option<&'static str>,
}

/// The name of a [`Structure`]'s member, and the value that a call gives it.
pub type Member = (&'static str, Filling);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filling {
    Argument(usize),
    /// The library's constant at this path.
    Constant(&'static str),
    Null,
    Int(i64),
    /// The number of the HTTP status that the argument at this position is or names.
    Status(usize),
    /// A fact about the page whose elements, page request and total are the call's arguments.
    Page(PageFact),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageFact {
    Number,
    Size,
    Length,
    Total,
    PageCount,
    HasElements,
    HasPrevious,
    HasNext,
    IsFirst,
    IsLast,
}

/// An expression by which a test creates a value of a library type. The library table says what its calls do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expression {
    Int(i64),
    Text(&'static str),
    Constant(&'static str),
    Call(&'static str, &'static [Expression]),
    /// A constructor call. The class has type arguments if the wanted type has.
    New(&'static str, &'static [Expression]),
    /// The usual value of the library type at this path.
    Sample(&'static str),
    /// A value of the wanted type's first type argument.
    Element,
    /// A value of its last type argument.
    LastElement,
    /// A list of such values, whose type is at this path.
    Elements(&'static str),
    /// The number and the size of the page that a mock is asked for, or else typical ones.
    PageNumber,
    PageSize,
    /// The total with which that page is the last one. The call's first argument is the page's content.
    PageTotal,
}

/// What a reactive publisher emits once it is subscribed to. An operator's first operand is its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Publishing {
    /// The publisher emits the operands of the call that creates it.
    Just,
    /// The elements of a collection or an optional.
    Elements,
    /// The error that its operand is or returns.
    Fails,
    /// What the publisher emits that a function returns.
    Defers,
    Map,
    FlatMap,
    Filter,
    /// The source's values, after passing each to a function.
    Each,
    /// The source's values. If there are none, its other operand or what that emits.
    OrElse,
    /// None of the source's values, and then its other operand, if any, or what that emits.
    Then,
    /// One list of the source's values.
    Collects,
    HasAny,
    /// Its operand, or what that returns if it is a function. Nothing for null.
    JustPresent,
    /// The results of a function that are not null.
    MapPresent,
    /// The first of the source's values.
    First,
    /// Tuples of the values of its operands, or what a last operand that is a function makes of those values.
    Zip,
    /// Subscribes at once, and returns the only value. With `true`, it returns null if there is none.
    Awaits(bool),
    /// Subscribes at once, and returns a list of the values.
    AwaitsAll,
}

/// A context that a library keeps for the current thread, and that holds one value. Paths are those of the library.
#[derive(Debug, PartialEq, Eq)]
pub struct Ambient {
    /// The path of the function that returns the context.
    pub lookup: &'static str,
    /// The path of the function that empties it.
    pub clear: &'static str,
    /// The path of the context's type.
    pub ty: &'static str,
    pub getter: &'static str,
    pub setter: &'static str,
    /// The path of the type of the value that it holds.
    pub content: &'static str,
    /// A name for that value.
    pub name: &'static str,
}
