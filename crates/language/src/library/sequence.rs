//! The functions on collections that take a selector or a predicate, and the functions that run a block.

/// A function whose first operand is a collection. The elements of a map are its entries. Unless a variant says
/// otherwise, a *key* is what the call's function returns for an element, or the element itself if there is no function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequence {
    /// The keys that are not null.
    PresentKeys,
    /// The elements of all keys.
    Flatten,
    /// The results of a function that gets each position and element.
    MapIndexed,
    /// Calls the function with each element, and returns the collection.
    OnEach,
    /// The elements whose key is false.
    Reject,
    /// A pair of the elements whose key is true and of the others.
    Partition,
    /// The first element for each key.
    Distinct,
    Reverse,
    /// Removes and returns a map's value for a key, or a list's last element or that at a position.
    Pop,
    /// A pair of each position and element.
    Enumerate,
    Take,
    Drop,
    /// One of the elements that the predicate accepts, or of all if there is none. If no such element exists, the call
    /// returns null or, with `must_exist`, fails.
    Pick {
        which: Position,
        must_exist: bool,
    },
    /// The number of elements that the predicate accepts.
    Count,
    /// Whether the predicate accepts any element.
    Any,
    /// Whether any element counts as true.
    AnyTrue,
    AllTrue,
    Sum,
    SortBy {
        is_descending: bool,
    },
    /// The first element with the least or the greatest key, or with `gives_key` that key. `must_exist` is as for `Pick`.
    Extreme {
        is_greatest: bool,
        gives_key: bool,
        must_exist: bool,
    },
    /// The keys as one string. The other operand is the separator, and defaults to a comma and a space.
    Join,
    ToSet,
    ToTuple,
    /// The first element of a new iterator. Without one, the call throws the error at this path.
    Next(&'static str),
    /// A map whose entries are the keys, which are pairs.
    ToMap,
    /// A map from each key to its element, or to what a second function returns for the element.
    IndexBy,
    /// A map from each element to its key.
    KeysByElement,
    /// Like `IndexBy`, with a list for each key.
    GroupBy,
    /// A map with the same keys, whose values are the function's results.
    MapValues,
    /// A map's value for the second operand. The call fails if there is none.
    Value,
    /// A new list with the second operand, or with its elements if that is a collection.
    Plus,
    /// A new list without the second operand, or without its elements if that is a collection.
    Minus,
    /// Changes the receiver so that it holds what another function would return.
    InPlace(&'static Sequence),
    /// An empty list.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    First,
    Last,
    Only,
}

/// A function that works on any value, or that decides whether and how a block runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Runs the block that is its last operand, and returns the block's result.
    Runs,
    /// Returns its receiver if the predicate has this result for it, and otherwise null.
    KeepsIf(bool),
    /// Returns its receiver, or for null an empty value of the call's type.
    OrEmpty,
    /// Converts a number to an integer of at least 32 bits.
    ToInteger,
    /// Returns the integer that a string spells, or null.
    IntegerOrNull,
    /// Converts a number to a float of 64 bits.
    ToFloat,
    /// Returns the value in an optional, or null.
    OrNull,
    /// Returns a part of a string, or the string with padding.
    Edits(TextEdit),
    /// Returns a delegate that runs a block when its value is first read.
    Defers,
    /// Returns the value of such a delegate.
    DeferredValue,
    /// Runs a block as a coroutine for which the scope around the call waits. Its job stands for the block's result.
    Launches,
    /// Returns the result of such a job.
    Joins,
    /// Returns a pair of its two operands.
    Pair,
    /// Returns the part of a pair or an entry at this position.
    Part(usize),
    /// Returns the closed range between its two operands.
    Range,
    /// Returns the range from its first operand up to the integer before its second.
    OpenRange,
    /// Runs a block on the value that this operation creates, and returns that value, or a string builder's text.
    Builds(&'static super::Operation),
    /// Returns its receiver, or the result of its block if the receiver passes this test.
    Unless(&'static super::Operation),
    /// Calls this method of its receiver with the other operands.
    Calls(&'static str),
    /// Calls this method of its receiver, and returns the value in the resulting optional, or null.
    UnwrapsCall(&'static str),
    /// Runs a block, and returns an outcome that holds its result or the error that it throws.
    Catches,
    /// Whether an outcome is a success, or with `false` a failure.
    Succeeded(bool),
    /// Passes an outcome's value, or with `false` its error, to a block. Returns the outcome.
    OnOutcome(bool),
    /// Returns an outcome's value. For a failure it returns its argument, the result of calling that with the error, or
    /// null if there is no argument.
    ValueOrElse,
    /// Returns an outcome's value, or throws its error.
    ValueOrThrow,
}

/// What a function does to a string. `true` stands for the string's start, and `false` for its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextEdit {
    /// Fills it up to a length with a character.
    Pad(bool),
    /// Keeps a number of characters.
    Take(bool),
    Drop(bool),
    /// Removes a text if it stands there.
    Strip(bool),
    /// Keeps what lies on that side of a delimiter, which is its first occurrence or with `is_last` its last.
    Side {
        is_start: bool,
        is_last: bool,
    },
}
