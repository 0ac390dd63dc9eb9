//! The rules of a language that resolution depends on, as data.

use crate::model::{Literal, Primitive, PrimitiveKind};

pub struct Semantics {
    /// The first of each kind is the type of an operator's or a library's result of that kind.
    pub primitives: &'static [Primitive],
    /// The name of a literal's primitive type.
    pub literal_type: fn(&Literal) -> &'static str,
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
