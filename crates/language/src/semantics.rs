//! A language's rules for names, types and evaluation, and the result types of its standard library.
//!
//! The resolver and the evaluators are the same for all languages, and read these tables wherever languages differ. The
//! rules about running code are grouped in [`crate::rules`].

use lacuna_ir::{FunctionKind, Literal, Node, Primitive, PrimitiveKind, Sym, sym};

use crate::rules::{CallRules, CollectionRules, Keywords, ModuleRules, ObjectRules, OperatorRules, TypeRules};

pub struct Semantics {
    /// The built-in types. Order matters: if an operator or a library call is only known to return some kind, such as
    /// an integer, its type is the first one of that kind in this list.
    pub primitives: &'static [Primitive],
    /// The name of a literal's primitive type.
    pub literal_type: fn(&Literal) -> &'static str,
    pub keywords: Keywords,
    pub typing: TypeRules,
    pub operators: OperatorRules,
    pub calls: CallRules,
    pub objects: ObjectRules,
    pub collections: CollectionRules,
    pub modules: ModuleRules,
    /// A type's members can be named inside it without a receiver.
    pub implicit_this: bool,
    /// Functions may be overloaded, and a field may share its name with a method.
    pub overloads: bool,
    /// A type implements an interface by having its members.
    pub structural: bool,
    /// A subtype's method overrides the inherited one, even for calls made through the supertype.
    pub overriding: bool,
    /// A package can be named in code by its dotted name.
    pub dotted_packages: bool,
    /// Reading or writing what looks like a field may run an accessor, including a `getX` or `setX` written in Java.
    pub properties: bool,
    /// After a type test, a value has the tested type's members without a cast.
    pub smart_casts: bool,
    /// An integer literal takes the integer type that its context expects. That also holds in a generic call such as
    /// Kotlin's `assertEquals(1, total)`, where `1` is a `Long` if `total` is.
    pub literals_adapt: bool,
    /// A protected member is hidden from the rest of its package.
    pub hides_protected: bool,
    pub extensions: Option<&'static Extensions>,
    /// The library paths through which a module refers to its own exports, such as `module.exports`.
    pub own_exports: &'static [&'static str],
    /// The library path of a name that needs no import, such as Java's `String`. `None` for any other name.
    pub builtin: fn(&str) -> Option<&'static str>,
    /// The library types that hold values of their last type argument, by their simple names.
    pub containers: &'static [&'static str],
    /// The methods of containers that pass each element to a callback, as its first argument.
    pub visitors: &'static [&'static str],
    /// Methods of collections that call a function with the result so far and each element. Each has the position of
    /// that function among its arguments.
    pub reducers: &'static [(&'static str, usize)],
    /// The library types that a primitive can be passed as.
    pub primitive_supertypes: &'static [&'static str],
}

/// The rules of a language with extension functions and lambdas with receivers, such as Kotlin.
pub struct Extensions {
    /// How the library function with this simple name calls its lambda. `None` means that the function is unknown, so
    /// its lambda may have any receiver.
    pub callback: fn(&str) -> Option<Callback>,
    /// The path of the collection type that a library function returns. The arguments are the function's simple name
    /// and that of its receiver's type, which may be empty. `None` for an array.
    pub collection_type: fn(&str, &str) -> Option<&'static str>,
    /// Whether the library function with this simple name returns null if it has no result.
    pub may_return_null: fn(&str) -> bool,
    /// Whether the library function at this path is an extension that a value of any type may have.
    pub is_universal: fn(&str) -> bool,
    /// The operator methods that a node may call on its first operand, such as `plus` for `a + b`.
    pub operators: fn(&Node) -> &'static [&'static str],
}

/// How a library function calls the lambda that it is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callback {
    /// The lambda has no receiver.
    Plain,
    /// The lambda gets the function's receiver as its argument, as in `x.let { it.size }`.
    ReceiverAsArgument,
    /// The lambda runs on the function's receiver, if there is one, as in `x.apply { size }`.
    OnReceiver,
    /// Like `OnReceiver`, and an exception of the lambda becomes the function's result, as in `runCatching { … }`.
    Catches,
    /// The lambda runs on the function's first argument, as in `with(x) { size }`.
    OnArgument,
    /// The lambda runs on a value of the function's type argument, as in `mockk<A> { … }`.
    OnTypeArgument,
}

/// The JVM name of a property's accessor: `getSize` or `setSize` for `size`, and `isOpen` or `setOpen` for `isOpen`.
pub fn accessor_name(property: Sym, kind: FunctionKind) -> Sym {
    let flag = property.strip_prefix("is").filter(|rest| rest.starts_with(char::is_uppercase));
    let mut letters = flag.unwrap_or(&property).chars();
    let first = letters.next().unwrap_or_default().to_ascii_uppercase();
    let rest = letters.as_str();
    match kind {
        FunctionKind::Setter => sym(&format!("set{first}{rest}")),
        _ if flag.is_some() => property,
        _ => sym(&format!("get{first}{rest}")),
    }
}

/// How the type of a library call follows from its receiver and arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yields {
    Primitive(PrimitiveKind),
    /// A list of strings.
    Texts,
    /// One of the receiver's elements.
    Element,
    /// A container of the receiver's elements.
    Elements,
    /// A container of the receiver's keys.
    Keys,
    /// A container of what the callback returns.
    Mapped,
    /// The receiver's own type.
    Receiver,
    /// What the last argument returns.
    CallbackResult,
    TypeArgument,
    /// The first argument's own type.
    FirstArgument,
    /// A container of the arguments.
    Arguments,
    /// A container of the first argument's elements.
    FirstArgumentsElements,
    /// A value of the type that the first argument names.
    NamedType,
    /// A pointer to a value of the type that the first argument names, or to the argument if that is a value.
    PointerToNamedType,
}

impl Semantics {
    pub fn primitive(&self, name: &str) -> Option<&'static Primitive> {
        self.primitives.iter().find(|primitive| primitive.name == name)
    }

    /// The first primitive of a kind. All integer kinds match each other, whatever their width.
    pub fn primitive_of(&self, kind: PrimitiveKind) -> Option<&'static Primitive> {
        let is_whole = |kind| matches!(kind, PrimitiveKind::Int { .. } | PrimitiveKind::Number);
        self.primitives.iter().find(|primitive| primitive.kind == kind || (is_whole(kind) && is_whole(primitive.kind)))
    }
}

pub const fn primitive(name: &'static str, kind: PrimitiveKind) -> Primitive {
    Primitive { name, kind }
}

pub const fn signed(bits: u8) -> PrimitiveKind {
    PrimitiveKind::Int { bits, signed: true }
}

pub const fn unsigned(bits: u8) -> PrimitiveKind {
    PrimitiveKind::Int { bits, signed: false }
}
