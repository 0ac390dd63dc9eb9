//! The vocabulary of the library tables: what a call does, and what kind of value it is made on.

use super::{Exchange, Print};
use super::{Scope, Sequence};

use super::{Aggregate, DecimalOperation, Member, Publishing, Structure, TimeOperation};

/// The rough kind of a value, which is enough to tell which library methods it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// A number or a boolean.
    Scalar,
    Text,
    List,
    /// A map or a set.
    Map,
    /// A value whose content is not tracked and whose methods are mostly assumed not to fail, such as a date or a
    /// logger.
    Harmless,
    /// A tracer, a span or a metric. None of its methods fails, or matters to a test.
    Telemetry,
    /// A string builder.
    Buffer,
    /// A Go context that is never cancelled.
    Context,
    /// A regular expression.
    Pattern,
    /// A wrapper around one value or none, such as Java's `Optional`.
    Optional,
    /// A reactive publisher, whose operators run only when it is subscribed to.
    Publisher,
    Other,
}

/// What a library call computes, and how it can fail.
///
/// The operands of a call are its receiver, if it has one, and then its arguments. Unless a variant says otherwise, a
/// call fails on a null operand in a language that neither converts null nor treats it as empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Returns some value of this family, which is not computed.
    Returns(Family),
    /// Returns some value of this family, and does not fail even on null.
    AlwaysReturns(Family),
    /// Returns some value that may be null.
    ReturnsNullable,
    ReturnsNull,
    /// Returns some value of this family together with a nil error.
    Succeeds(Family),
    /// Works like `Succeeds` if its last operand is at most this number. Above that it may take too long for a test, as
    /// hashing a password does.
    SucceedsUpTo(i128),
    /// Leaves its receiver unchanged. Nothing is known about the result.
    Reads,
    /// Returns its first operand unchanged.
    Same,
    /// Returns the negation of another operation's boolean result, as `isNotEmpty` does for `isEmpty`.
    Not(&'static Operation),
    /// Returns true for a null receiver, and otherwise the other operation's result, as `isNullOrEmpty` does.
    AbsentOr(&'static Operation),
    /// Fails for a null operand, and otherwise works like the other operation.
    OnPresent(&'static Operation),
    /// Works like the first operation for a call with this number of operands, and otherwise like the second.
    WithOperands(usize, &'static Operation, &'static Operation),
    /// A scope function such as Kotlin's `let` or `apply`, which passes its receiver to a lambda. With `as_this` the
    /// lambda gets the receiver as `this`, and otherwise as its argument. With `gives_result` the call returns the
    /// lambda's result, and otherwise the receiver.
    Passes {
        as_this: bool,
        gives_result: bool,
    },
    Scope(Scope),

    /// Throws the exception at this path unless its first operand is true.
    Requires(&'static str),
    /// Throws the exception at this path if its first operand is null, and otherwise returns that operand.
    RequiresPresent(&'static str),
    /// Throws the exception at this path if its first operand is null or empty.
    RequiresFilled(&'static str),
    /// Returns a promise that is rejected with its operand.
    Rejects,
    /// Creates an error, which may wrap an error among its operands.
    Error,
    /// Wraps or inspects errors that are returned as values.
    OnErrors(ErrorOperation),
    /// Reads a handler's request or writes its response.
    Exchange(Exchange),
    Prints(Print),
    Concurrency(Concurrency),
    /// Parses a value of the type at this path, and returns it with an error or null. The type's samples are valid.
    ParsesSample(&'static str),
    /// Returns the message of an error.
    Message,
    /// Creates an immutable value that equals any other which is created from equal operands, so that a test can
    /// expect it by repeating the call.
    ValueObject,
    /// Replaces every occurrence of a string, or with `is_pattern` every match of a regular expression.
    ReplacesAll {
        is_pattern: bool,
    },
    /// Passes the only member of a completed future to a function, and gives a future of its result. With `is_flat`
    /// the function returns that future itself.
    Continues {
        is_flat: bool,
    },
    /// Derives a value object from another, so that a test can expect it by calling this method too.
    Derives(&'static str),
    /// Reads what a thread's context holds, or with an argument replaces it.
    InAmbient(&'static super::Ambient),
    /// Creates a value object from a string that has to match the regular expression `pattern`, as `example` does.
    Validated {
        pattern: &'static str,
        example: &'static str,
    },
    /// Creates a value object from a page's number, which must not be negative, and its size, which must be positive.
    PageRequest,
    /// Returns an operand of the call that created its receiver, if that was a call of the function at this path.
    Operand(&'static str, usize),
    /// Creates an object with the first list of members for which the call has enough arguments.
    Assembles(&'static Structure, &'static [&'static [Member]]),
    Time(TimeOperation),
    Aggregates(Aggregate),
    Publishes(Publishing),
    /// Creates a collector or a comparator, which keeps its operands until it is applied.
    Collector(Aggregate),
    /// A constant that is this boolean, or a call that returns it.
    Truth(bool),
    /// Returns the first of its operands that is not null.
    FirstPresent,
    /// Converts a string, an integer or a boolean to a string.
    ToText,
    EqualsIgnoringCase,
    /// Returns a function that returns its argument.
    Identity,

    Equals,
    /// Returns a negative number, zero or a positive number, as `compareTo` does. The second operand defaults to zero.
    Compares,
    /// Returns the class of its operand.
    ClassOf,
    /// Returns the name of an enum constant, or the simple name of a class.
    Name,
    IsList,
    /// Tests for a kind of function, class or generator. It is false for plain data, and otherwise not known.
    IsCode,
    /// Returns a map from the names of an object's fields to their values, as long as those are no objects or collections.
    FieldsAsMap,

    Min,
    Max,
    Abs,
    Floor,
    Ceil,
    IsNaN,
    IsFinite,
    IsInteger,
    IsNegative,
    IsZero,
    /// Converts an integer to another integer type that can hold it.
    ToInteger,
    /// Parses an integer. For any other string it fails with the error at this path, or returns NaN in a language that
    /// has no such error.
    Parses(&'static str),
    /// Converts a number or a string to a float. For a string that spells none it fails with the error at this path.
    ParsesFloat(&'static str),
    /// Creates an exact decimal from a number or from its digits.
    Decimal,
    /// A constant that is the exact decimal with these digits.
    Digits(&'static str),
    Decimals(DecimalOperation),
    /// Creates a duration from a number of units. The value is the length of a unit in nanoseconds.
    DurationOf(i64),
    /// Counts the whole units in a duration. The value is the length of a unit in nanoseconds.
    DurationIn(i64),

    Length,
    /// Returns the length of a string in code points.
    CharacterCount,
    IsEmpty,
    IsBlank,
    Trim,
    LowerCase,
    UpperCase,
    /// Tests whether a string has a substring, or a collection an element.
    Contains,
    StartsWith,
    EndsWith,
    IndexOf,
    Split,
    /// Fills the other operands into the format that is its first, as `printf` does.
    Format,
    /// Joins a list of strings. The separator is the first operand.
    Join,
    /// Replaces or removes a substring, and returns the string unchanged if it has none.
    Replaces,
    /// Repeats a string or a list a number of times.
    Repeats,
    /// Appends a string to another.
    Concatenates,
    /// Creates a string builder, which starts with its operand if that is a string.
    NewBuffer,
    /// Compiles a regular expression.
    Compiles,
    /// Binds a regular expression to a string, as Java's `Pattern.matcher` does.
    Matcher,
    /// Tests whether a regular expression matches the whole of a string, or any part of it.
    Matches {
        is_whole: bool,
    },

    /// Returns a list of its operands. A single array stands for its elements, as in Java's varargs.
    ListOf,
    /// Returns a list of its operands, even if the only one is an array.
    ListOfOperands,
    /// Returns a list of all operands but the first, which is the label of a row of test arguments.
    LabelledRow,
    /// Returns a new list with the elements of its operand, or an empty one if that is no collection.
    Copy,
    /// Returns a list of a number of copies of one element.
    Copies,
    /// Returns a list whose length is its first operand.
    NewListOfLength,
    /// Works like `Array.from`: takes a list or an object with a `length`, and an optional function to map it with.
    ListFrom,
    /// Returns the integers from the first operand up to the second, which is left out.
    Range,
    RangeClosed,
    /// Returns a new list of the first operand's elements and then the other operands.
    Append,
    /// Adds its arguments to the receiver.
    Push,
    /// Puts one value into every place of the receiver.
    Fill,
    /// Changes the elements of its first operand but not their number, as sorting does.
    Rearranges,
    /// Returns the element at a position, and fails if there is none.
    At,
    /// Returns the part between two positions, and fails if they are out of range.
    Part,
    /// Returns the part between two positions, which may be negative or out of range.
    Slice,
    /// Calls the function among its arguments with each element of its first operand.
    Visits(Visit),
    Sequence(Sequence),
    /// Works like Go's `make`: creates a list or a map of the type that its first argument names.
    Make,
    /// Works like Go's `new`: returns a pointer to the zero value of the type that its argument names.
    PointerToZero,

    /// Returns an immutable map. The operands are keys and values in turn.
    MapOf,
    /// Returns an immutable set of its operands.
    SetOf,
    /// Returns a mutable map that starts with the entries of its operand.
    NewMap,
    /// Returns a mutable set that starts with the elements of its operand.
    NewSet,
    /// Returns a mutable map. Each operand is a pair of a key and a value.
    MapOfPairs,
    /// Returns a mutable set of its operands.
    MutableSetOf,
    Converts(Converting),
    /// Returns the position of the first element that equals its argument, or that a function accepts, or else -1.
    FindsPosition,
    /// Works like JavaScript's `splice`.
    Splices,
    /// Copies the fields of the other operands into the first, and returns that.
    AssignsFields,
    /// Passes what each getter of the first operand returns to the setter of that name in the second. Further operands
    /// name properties that are left out.
    CopiesProperties,
    /// Creates an object of the class that is its first operand, with the fields of the second.
    ConvertsToClass(&'static Conversion),
    /// Returns its operand as a promise, or as one promise if it is a list of them.
    Resolves,
    /// Returns an object without fields.
    NewRecord,
    /// Puts an entry into a map, or an element into a set.
    Stores,
    Removes,
    /// Returns a map's value for a key. For a missing key it returns the next operand, or else null.
    Lookup,
    /// Returns the keys of a map or an object, or the names of an enum's constants.
    Keys,
    /// Returns the values of a map or an object, or an enum's constants.
    Values,
    Entries,
    /// Returns a map's entries as objects whose first two checked members are the key and the value.
    EntriesAs(&'static Structure),
    /// Returns a map's value for a key. For a missing key it first stores what its function returns for that key.
    LookupOrStore,

    /// Wraps its operand in an optional, which is empty for null.
    Wraps,
    /// Returns an optional with the first element of a list.
    First,
    IsPresent,
    /// Returns the value in an optional. For an empty one it throws the error that its argument creates.
    Unwraps,
    /// Returns the value in an optional. For an empty one it returns its argument, or the result of calling that.
    OrElse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorOperation {
    /// Tests whether its first operand is or wraps its second.
    Is,
    /// Looks for a cause of its first operand that has the type of the variable to which its second points.
    As,
    /// Wraps its first operand, or returns null for null. In the message, `{first}` stands for that error's message and
    /// `{rest}` for the other operands, formatted. Unless `{first}` comes last, it is the name of a status code.
    Wraps(&'static str),
    /// Combines the operands that are not null.
    Joins,
}

/// What a conversion makes of its first operand, in a language whose numbers are all doubles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Converting {
    /// The nearest integer, and the greater one of two that are equally near.
    Round,
    Floor,
    Ceil,
    Text,
    /// The elements of a list as one string. The separator defaults to a comma.
    Joined,
    /// A date, which is the current one if there is no operand.
    Date,
    /// Changes a date in place.
    ChangedDate,
    /// A date in ISO 8601, with milliseconds.
    IsoText,
}

/// The names by which a library lets a class say how plain objects are converted to it.
#[derive(Debug, PartialEq, Eq)]
pub struct Conversion {
    /// The option with which only the marked fields are copied.
    pub only_marked_option: &'static str,
    /// The annotation that marks a field.
    pub mark: &'static str,
    /// The annotation that names the class of a nested object.
    pub nesting_mark: &'static str,
    /// The annotations that change a field's value or leave it out.
    pub other_marks: &'static [&'static str],
}

/// An operation on a group of goroutines, or on a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concurrency {
    /// Returns a group and a context.
    NewGroup,
    /// Starts its function in the group that is its receiver.
    Starts,
    /// Waits for a group, and returns the error of a function that has failed.
    Waits,
    Closes,
}

/// What a method that takes a callback does with the callback's results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    Each,
    Map,
    Filter,
    Find,
    Any,
    All,
    /// Accumulates a value, starting from the call's other argument.
    Fold,
}

impl Operation {
    /// Whether an operation that the constant evaluator folds changes the list that it is called on.
    pub fn changes_receiver(self) -> bool {
        matches!(self, Operation::Push | Operation::Fill)
    }
}
