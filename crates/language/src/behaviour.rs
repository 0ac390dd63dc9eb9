//! How a language and its standard library behave when code runs, as data for planning tests.
//!
//! A call that is not listed may fail, so a test that makes it is only a draft.

pub struct Behaviour {
    /// A function fails by returning an error as its last result.
    pub returns_errors: bool,
    /// A struct is copied when it is passed or assigned, and an absent list or map acts as an empty one.
    pub has_zero_values: bool,
    /// An enum's constant is an instance of it, and not a number or a text.
    pub enums_are_objects: bool,
    /// A function is passed as an instance of an interface with one open method.
    pub functional_interfaces: bool,
    /// A test can write a small class that stands in for an interface.
    pub fakes: bool,
    /// The library whose mocks answer every call. None where a test writes a stand-in itself, which has only the
    /// members that it is given.
    pub mock_library: Option<&'static str>,
    /// The class of a list that can be added to, where the usual one of a test cannot.
    pub growing_list: Option<&'static str>,
    /// A text's length counts UTF-8 bytes, and not UTF-16 units.
    pub counts_bytes: bool,
    /// The names of annotations that forbid null for a parameter. A code generator may enforce them unseen.
    pub non_null_marks: &'static [&'static str],
    /// The names of annotations that mark another as one whose use a caller has to consent to.
    pub opt_in_marks: &'static [&'static str],
    /// What a library's function or constructor does, by its path.
    pub function: fn(&str) -> Option<Effect>,
    pub method: fn(Family, &str) -> Option<Effect>,
    /// How a test makes a value of a library's type, by its path.
    pub sample: fn(&str) -> Option<Sample>,
    /// A method with one parameter that an interface has from a library's, by that one's simple name and its own.
    pub inherited: fn(&str, &str) -> Option<Inherited>,
}

/// What such a method gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inherited {
    /// The first type argument of the library's interface, in the box at this path if there is one.
    Entity(Option<&'static str>),
    Truth,
}

/// What is known of a library's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// A number or a truth value.
    Scalar,
    Text,
    List,
    /// A map or a set.
    Map,
    /// What a harmless call gave, of any type: a date, a logger, a truth value.
    Tool,
    /// A text that is being built.
    Buffer,
    /// A context that is never cancelled.
    Context,
    /// A regular expression.
    Pattern,
    /// A box that holds one value or none.
    Optional,
    Other,
}

/// "The operands" are a method's receiver, and then the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It cannot fail while its operands are present.
    Gives(Family),
    /// It cannot fail, whatever its operands.
    AlwaysGives(Family),
    /// It cannot fail, and its result may be absent.
    Looks,
    GivesNull,
    /// It gives something and no error.
    Succeeds(Family),
    /// Puts something into a map or a set.
    Stores,
    Removes,
    /// What a map has for a key, or else the next operand or nothing.
    Lookup,
    /// A map of its operands, which are keys and values in turn.
    MapOf,
    SetOf,
    /// A map or a set that can be filled, and starts with what its operand holds.
    NewMap,
    NewSet,
    /// A map that can be filled, of its operands, which are lists of a key and a value.
    Pairs,
    /// A set that can be filled, of its operands.
    Members,
    /// An object without fields.
    NewRecord,
    /// A text to build, which starts as its operand if that is one.
    NewBuffer,
    Keys,
    Values,
    Entries,
    /// Calls the function among its arguments with the elements of its first operand.
    Visits(Visit),
    /// Calls its argument with its receiver, or on it, and gives the result or else the receiver.
    Passes {
        as_this: bool,
        gives_result: bool,
    },
    /// The opposite of a test.
    Not(&'static Effect),
    /// A test that also holds for an absent receiver.
    AbsentOr(&'static Effect),
    /// Changes the elements of its first operand, and not their number.
    Rearranges,
    /// A box with its operand, or with the first element of a list.
    Boxes,
    First,
    IsPresent,
    /// What a box holds. For an empty one it throws what its argument makes.
    Opens,
    /// What a box holds, or else its argument or what that makes.
    OrElse,
    /// Its first operand, which must be present.
    Same,
    /// Throws the exception at this path unless its first operand is true.
    Requires(&'static str),
    /// Throws the exception at this path if its first operand is absent, and else gives that.
    RequiresPresent(&'static str),
    /// The same, and it throws for an empty text or collection too.
    RequiresFilled(&'static str),
    /// A promise that is rejected with its operand.
    Rejects,
    /// Divides and rounds, which fails only for zero.
    Divides,
    /// Makes an error, which wraps an operand that is one.
    Error,
    Length,
    IsEmpty,
    IsBlank,
    Equals,
    Trim,
    Lower,
    Upper,
    Contains,
    StartsWith,
    EndsWith,
    IndexOf,
    Split,
    /// A text with a part of it replaced or cut off, if it has that part.
    Replaces,
    Repeats,
    /// The whole number that a text spells. If it spells none, the error at this path, or no number if that is empty.
    Parses(&'static str),
    /// A regular expression.
    Compiles,
    /// A regular expression that is bound to a text.
    Matcher,
    Matches {
        is_whole: bool,
    },
    /// Below, at or above zero, as its first operand is to its second, or else to zero.
    Compares,
    IsNegative,
    IsZero,
    /// An exact number with the value of its operand.
    Decimal,
    /// A constant that is the exact number with these digits.
    Digits(&'static str),
    /// A duration of so many units, each of these nanoseconds.
    Lasts(i64),
    /// How many whole units of these nanoseconds a duration has.
    Counts(i64),
    /// The class of its operand.
    ClassOf,
    Min,
    Max,
    Abs,
    IsNaN,
    IsFinite,
    IsWhole,
    IsList,
    /// A list of its operands.
    ListOf,
    /// A new list with the elements of its operand if that is one, and else an empty one.
    Copy,
    /// Adds its arguments to the receiver.
    Push,
    /// A new list: the first operand and then the others.
    Append,
    /// The element at a position, which must exist.
    At,
    /// A part between positions, which must exist.
    Part,
    /// A part between positions, which may lie outside.
    Slice,
    /// A list or a map of the type that its first argument names.
    Make,
    /// A pointer to the zero value of the type that its argument names.
    Allocate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    Each,
    Map,
    Filter,
    Find,
    Any,
    All,
    /// Its other argument is the value to start from.
    Fold,
}

/// Among the texts of a [`Sample`], this stands for null.
pub const NOTHING: &str = "<nothing>";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sample {
    /// A collection of its type argument, in order.
    List,
    Set,
    Map,
    /// An object literal without entries.
    EmptyRecord,
    /// A value of its type argument will do.
    Argument,
    /// What the function at this path makes of a value of its type argument.
    Promised(&'static str),
    /// A box for its type argument: the paths of the functions that make it empty and full.
    Optional(&'static str, &'static str),
    /// A text will do.
    Text,
    /// A text to build, whose constructor takes its start.
    Buffer,
    /// A named whole number.
    Whole,
    /// An exact number, whose constructor takes its digits.
    Decimal,
    /// A whole number of nanoseconds.
    Duration,
    /// What the function at this path gives for these texts.
    Call(&'static str, &'static [&'static str], Family),
    /// What the type's constructor gives for these texts.
    New(&'static [&'static str], Family),
    /// The same for the class at this path, which implements the type.
    Implementation(&'static str, &'static [&'static str], Family),
    /// The constant at this path.
    Constant(&'static str),
    /// A composite literal without items.
    Empty(Family),
    /// Only null.
    Absent,
    /// A function with so many parameters. A result of any kind has the type of the last type argument.
    Function(usize, Option<lacuna_ir::PrimitiveKind>),
}

/// Whether a library's path is, by the usual way of naming them, that of an exception class.
pub fn names_an_error(path: &str) -> bool {
    let name = path.rsplit('.').next().unwrap_or(path);
    name.starts_with(char::is_uppercase) && (name.ends_with("Error") || name.ends_with("Exception"))
}
