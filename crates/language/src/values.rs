//! What a language's standard library does with values, as data for the evaluator.

pub struct Values {
    /// A library's constant, by its path.
    pub constant: fn(&str) -> Option<Constant>,
    /// A library's function or constructor, by its path.
    pub function: fn(&str) -> Option<Operation>,
    /// A method of a built-in or library value, by its name. The receiver is its first operand.
    pub method: fn(&str) -> Option<Operation>,
    /// The properties that hold a length.
    pub length_properties: &'static [&'static str],
    /// The length of a text, in the units that the language counts.
    pub text_length: fn(&str) -> usize,
    /// Constant expressions have no limit on their size.
    pub exact_constants: bool,
    /// A struct or variable that is given no value holds zeros throughout.
    pub zero_values: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Int(i128),
    Float(f64),
}

/// What a library call does with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Length,
    /// The length of a text in code points.
    CharacterCount,
    IsEmpty,
    IsBlank,
    Equals,
    /// Of a text or a list.
    Contains,
    StartsWith,
    EndsWith,
    Trim,
    UpperCase,
    LowerCase,
    /// A variant's name.
    Name,
    /// The first operand itself.
    Same,
    /// A number of the wide integer type.
    Whole,
    /// The number that its one operand is or spells.
    Exact,
    /// A duration of so many units, each of these nanoseconds.
    Lasts(i64),
    Min,
    Max,
    Abs,
    Floor,
    Ceil,
    /// A text or list, some number of times over.
    Repeat,
    /// The texts of a list, with a separator that comes first.
    Join,
    /// A list of the operands, or of the items of a lone array.
    ListOf,
    /// A list of the operands as they are.
    Row,
    /// A row that has a label before its items.
    LabelledRow,
    /// A new collection: empty, or with the items of another.
    Collect,
    /// A list of a number of copies of an item.
    Copies,
    /// A list with as many places as its first number says.
    Allocate,
    /// An empty value of a type, or a list of that type with a length.
    Make,
    /// A pointer to the zero value of a type.
    PointerToZero,
    /// The list with one item in every place.
    Fill,
    /// A longer copy of a list.
    Append,
    /// Adds to the receiver.
    Push,
    /// The item at a position, or the value of a key.
    Get,
    /// What a callback makes of each item.
    Map,
    /// The items of a list, or as many as a `length` field says, after an optional callback.
    From,
    /// The numbers from the first operand up to the second, which is left out.
    Range,
    RangeClosed,
    /// A map of keys and values in turn.
    MapOf,
    /// Of an enum, a map or an object.
    Values,
    Keys,
    Entries,
    /// Leaves its receiver as it is, and gives something that is not worked out.
    Reads,
}

impl Operation {
    pub fn changes_receiver(self) -> bool {
        matches!(self, Operation::Push | Operation::Fill)
    }
}

pub fn utf16_length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// The least and the greatest integer of a width.
pub fn integer_range(bits: u8, signed: bool) -> (i128, i128) {
    if signed { (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
}
