//! The rules of a language that matter for generating tests: how code fails, how a test mocks a collaborator, and how
//! a test creates a value of a library type.
//!
//! The rules that resolution depends on too are in [`crate::rules`], and library calls are in [`crate::library`].

use lacuna_ir::PrimitiveKind;

use crate::collaborators::Collaborators;
use crate::library::{Expression, Family};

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
    /// A method that sorts a list or stores into a map returns the collection itself. A method that removes an entry
    /// returns whether the entry was there. If false, storing into a map and removing from it return the old value.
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
    /// A test can implement an interface with a small hand-written class, which is called a fake.
    pub fakes: bool,
    pub mock_style: MockStyle,
    /// The name of the language's mock library, such as Mockito, whose mocks accept every call. `None` if tests write
    /// their mocks by hand, so that a mock has only the members that the test gives it.
    pub mock_library: Option<&'static str>,
    /// The path of a mutable list class, such as `java.util.ArrayList`, for a language in which the lists that tests
    /// usually write (`List.of(…)`) are immutable. `None` if no such class is needed.
    pub growing_list: Option<&'static str>,
    /// The simple names of annotations that forbid null for a parameter, such as `NonNull`. A code generator such as
    /// Lombok may add a null check for them, which the source does not show.
    pub non_null_marks: &'static [&'static str],
    /// The names of annotations that make callers opt in to an API, such as Kotlin's `RequiresOptIn`.
    pub opt_in_marks: &'static [&'static str],
    /// How a test creates a value of the library type at this path, or `None` if no way is known.
    pub sample: fn(&str) -> Option<Sample>,
    pub collaborators: &'static Collaborators,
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
    /// The mock is an object literal that has only the members that the code uses, and is cast to the mocked type.
    ObjectLiteral,
}

/// The kind of the handler that a middleware wraps.
pub const NEXT_HANDLER: &str = "next";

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
    /// The class literal of the type argument, as for `Class<T>`.
    ClassLiteral,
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
    /// A call of the function at this path with one of these strings. Different strings give values that are not equal.
    Parsed(&'static str, &'static [&'static str]),
    /// A call of the type's constructor with these string arguments.
    New(&'static [&'static str], Family),
    /// A call of the constructor of the class at this path, which implements the type.
    Implementation(&'static str, &'static [&'static str], Family),
    /// As an argument of a scenario's function, the part of a handler's request or response that has this kind.
    /// Anywhere else, the other sample.
    Exchange(&'static str, &'static Sample),
    /// A handler, which is called through this method, or directly if that is empty. It takes arguments of the types at
    /// these paths, and with `true` it returns an error. As an argument it is the part of the kind [`NEXT_HANDLER`].
    Handler(&'static str, &'static [&'static str], bool),
    /// A function that wraps a handler of the type at this path in another.
    Middleware(&'static str),
    /// The constant at this path.
    Constant(&'static str),
    Composed(&'static Expression),
    /// A class whose constructor takes one value of each type argument, such as a pair.
    Parts,
    /// A composite literal without items.
    Empty(Family),
    /// Null, as no other value is easy to create.
    Absent,
    /// A lambda with this number of parameters and this kind of result. With `None` the lambda returns nothing, and
    /// with `Some(Any)` it returns a value of the last type argument, such as `R` in `Function<T, R>`.
    Function(usize, Option<PrimitiveKind>),
}
