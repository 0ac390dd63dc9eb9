//! The rules of a language that matter for generating tests: how code fails, how a test mocks a collaborator, and how
//! a test creates a value of a library type.
//!
//! The rules that resolution depends on too are in [`crate::rules`], and library calls are in [`crate::library`].

use lacuna_ir::PrimitiveKind;

use crate::library::Family;

pub struct Behaviour {
    pub error_style: ErrorStyle,
    /// Code may throw a value of any type, so a test often has only the message to tell errors apart.
    pub throws_any_value: bool,
    /// A function may name its results, and a bare `return` then returns their current values.
    pub named_results: bool,
    /// Parsing a malformed number results in NaN instead of an error.
    pub parsing_returns_nan: bool,
    pub nullability: Nullability,
    pub cast_syntax: CastSyntax,
    /// Methods that sort a list or store into a map return the collection, and the one that removes returns a boolean.
    pub mutators_return_receiver: bool,
    /// The library table lists a library type's methods as functions, as in `strings.Builder.String`.
    pub methods_by_path: bool,
    /// An enum constant is an instance of its enum, and not a number or a string.
    pub enums_are_objects: bool,
    /// A function is passed as an instance of an interface with one abstract method.
    pub functional_interfaces: bool,
    /// A nested class that is not static needs an instance of the class around it.
    pub inner_classes: bool,
    /// Classes are final unless they say otherwise, so the mock library is built to mock final classes.
    pub classes_are_final: bool,
    /// A primitive type whose name starts with a capital is a box, which overload resolution tells from the primitive.
    pub boxed_primitives: bool,
    /// A tuple type such as `[string, number]` is the type of one value, which a test writes as a list.
    pub tuple_types: bool,
    /// Only leaving an argument out selects its default. Passing the type's empty value does not.
    pub defaults_by_omission: bool,
    /// A test can write a small class that implements an interface.
    pub fakes: bool,
    pub mock_style: MockStyle,
    /// The name of the library whose mocks accept every call. `None` where a test writes a mock itself, which then has
    /// only the members that it is given.
    pub mock_library: Option<&'static str>,
    /// The path of a mutable list class, in a language where the lists that tests usually write are immutable.
    pub growing_list: Option<&'static str>,
    /// The names of annotations that forbid null for a parameter. A code generator may enforce them unseen.
    pub non_null_marks: &'static [&'static str],
    /// The names of annotations that make callers opt in to an API, such as Kotlin's `RequiresOptIn`.
    pub opt_in_marks: &'static [&'static str],
    /// How a test creates a value of a library type, by the type's path.
    pub sample: fn(&str) -> Option<Sample>,
    /// The result of a one-parameter method that an interface inherits from a library, by the simple name of the
    /// library's interface and the name of the method.
    pub inherited: fn(&str, &str) -> Option<Inherited>,
}

/// How a function reports that it failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorStyle {
    Exception,
    /// The last result is an error, as in `func parse(s string) (int, error)`.
    ReturnedValue,
}

/// Whether a type says if its values can be null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nullability {
    /// At run time, any reference may be null.
    Unchecked,
    /// Only a type that says so, such as `String?`, allows null. The compiler and `!!` check that.
    Enforced,
}

/// The kinds of cast that a language has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastSyntax {
    /// One form converts numbers and checks references, as in `(int) x` and `(Dog) x`. Null passes any cast.
    Single,
    /// `x as T` fails for another type, and `x as? T` results in null. Neither converts.
    CheckedOrSafe,
    /// `T(x)` converts, and `x.(T)` fails for another type and for nil.
    ConversionOrAssertion,
}

/// How a test writes a mock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MockStyle {
    /// A library creates the mock from a class or an interface.
    Library,
    /// A struct, declared outside the test, embeds the interface and overrides some of its methods.
    EmbeddingStruct,
    /// An object literal with the members that are used is cast to the type, whatever that is.
    ObjectLiteral,
}

/// The result of a method that is inherited from a library's repository interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inherited {
    /// The first type argument of the library's interface, inside the wrapper at this path if there is one.
    Entity(Option<&'static str>),
    Boolean,
}

/// Stands for null among the string arguments of a [`Sample`].
pub const NOTHING: &str = "<nothing>";

/// How a test creates a value of a library type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sample {
    /// A list of values of the type argument.
    List,
    Set,
    Map,
    /// An object literal without entries.
    EmptyRecord,
    /// A value of the type argument itself, as for `Readonly<T>`.
    Argument,
    /// A promise, which the function at this path creates from a value of the type argument.
    Promised(&'static str),
    /// An optional. The paths are those of the functions that create an empty one and a full one.
    Optional(&'static str, &'static str),
    /// A string, for a type such as `CharSequence`.
    Text,
    /// A string builder, whose constructor takes its initial content.
    Buffer,
    /// An integer, for a named integer type such as `os.FileMode`.
    Integer,
    /// An exact decimal, whose constructor takes its digits.
    Decimal,
    /// A duration, which is held as a number of nanoseconds.
    Duration,
    /// A call of the function at this path with these string arguments.
    Call(&'static str, &'static [&'static str], Family),
    /// A call of the type's constructor with these string arguments.
    New(&'static [&'static str], Family),
    /// A call of the constructor of the class at this path, which implements the type.
    Implementation(&'static str, &'static [&'static str], Family),
    /// The constant at this path.
    Constant(&'static str),
    /// A composite literal without items.
    Empty(Family),
    /// Null, as no other value is easy to create.
    Absent,
    /// A lambda with this number of parameters and this kind of result. `Any` stands for the last type argument.
    Function(usize, Option<PrimitiveKind>),
}
