//! The rules of a language that resolution depends on, as data.

use lacuna_ir::{FunctionKind, Literal, Node, Primitive, PrimitiveKind, Sym, sym};

use crate::rules::{CallRules, CollectionRules, ModuleRules, ObjectRules, OperatorRules, TypeRules};

pub struct Semantics {
    /// The first of each kind is the type of an operator's or a library's result of that kind.
    pub primitives: &'static [Primitive],
    /// The name of a literal's primitive type.
    pub literal_type: fn(&Literal) -> &'static str,
    pub typing: TypeRules,
    pub operators: OperatorRules,
    pub calls: CallRules,
    pub objects: ObjectRules,
    pub collections: CollectionRules,
    pub modules: ModuleRules,
    /// A type's members can be named inside it without a receiver.
    pub implicit_this: bool,
    /// Functions may share a name, and fields have a namespace of their own.
    pub overloads: bool,
    /// A type implements an interface by having its members.
    pub structural: bool,
    /// A subtype's method replaces the one that it inherits, also for calls made through the supertype.
    pub overriding: bool,
    /// Types are erased or absent, so a variable without one holds whatever is assigned to it.
    pub dynamic: bool,
    /// A package can be named in code by its dotted name.
    pub dotted_packages: bool,
    /// Reading or writing what looks like a field may run an accessor, also a `getX` or `setX` of another language.
    pub properties: bool,
    /// After a test of its type, a value has that type's members without a cast.
    pub smart_casts: bool,
    /// The compiler lets only those types have null that say so.
    pub declares_null: bool,
    /// A whole number that is written out is of the type that its place wants, also beside a generic argument.
    pub literals_adapt: bool,
    /// A protected member is hidden from the rest of its package.
    pub hides_protected: bool,
    pub extensions: Option<&'static Extensions>,
    /// The library paths by which a module names its own exports.
    pub own_exports: &'static [&'static str],
    /// The library path of a name that needs no import.
    pub builtin: fn(&str) -> Option<&'static str>,
    /// What a library's function returns, by its path.
    pub function_result: fn(&str) -> Option<Yields>,
    /// What a method of a built-in or library container returns, by its name.
    pub container_result: fn(&str) -> Option<Yields>,
    /// What a method of a string returns, by its name.
    pub text_result: fn(&str) -> Option<Yields>,
    /// The library types that hold values of their last type argument, by their simple names.
    pub containers: &'static [&'static str],
    /// The methods of containers whose callback gets an element first.
    pub visitors: &'static [&'static str],
    /// The library types that a primitive can be passed as.
    pub primitive_supertypes: &'static [&'static str],
}

/// For a language in which functions may be declared apart from their receiver, and lambdas may have one.
pub struct Extensions {
    /// What a library's function does with a lambda, by its simple name. Any other may give it a receiver.
    pub callback: fn(&str) -> Option<Callback>,
    /// Whether the library function at this path is an extension that a value of any type may have.
    pub is_universal: fn(&str) -> bool,
    /// The methods that a node may call on its first operand.
    pub operators: fn(&Node) -> &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callback {
    /// The lambda has no receiver.
    Plain,
    /// Nor has this one, and its parameter is the function's receiver.
    GivenReceiver,
    /// It is called on the function's receiver, if that has one.
    OnReceiver,
    /// The same, and what it throws becomes the function's result.
    Catches,
    OnArgument,
    /// It is called on a value of the function's type argument.
    OnTypeArgument,
}

/// `getSize` or `setSize` for `size`, and `isOpen` or `setOpen` for `isOpen`.
pub fn accessor_name(property: Sym, kind: FunctionKind) -> Sym {
    let flag = property.strip_prefix("is").filter(|rest| rest.starts_with(char::is_uppercase));
    let mut letters = flag.unwrap_or(&property).chars();
    let (first, rest) = (letters.next().unwrap_or_default().to_ascii_uppercase(), letters.as_str());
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
    /// A pointer to such a value, or to the argument itself.
    PointerToNamedType,
}

impl Semantics {
    pub fn primitive(&self, name: &str) -> Option<&'static Primitive> {
        self.primitives.iter().find(|primitive| primitive.name == name)
    }

    /// Any whole number will do for an integer kind, whatever its width.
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
