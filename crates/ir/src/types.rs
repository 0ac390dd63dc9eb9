//! Types as they are written in the source. The resolver works out what they refer to.

use serde::{Deserialize, Serialize};

use super::{Literal, Sym, TypeId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Hash)]
pub enum TypeRef {
    /// `int`, `List<A>`, `pkg.Name`. Built-in types are named too: see [`Primitive`].
    Named {
        path: Box<[Sym]>,
        args: Box<[TypeRef]>,
    },
    /// An array, a slice, or the type of a variadic parameter.
    List(Box<TypeRef>),
    /// Go's `[n]T`, with the length as it is written.
    Array {
        element: Box<TypeRef>,
        length: Sym,
    },
    Map {
        key: Box<TypeRef>,
        value: Box<TypeRef>,
    },
    Pointer(Box<TypeRef>),
    Channel(Box<TypeRef>),
    /// A tuple, or the results of a Go function that has several.
    Tuple(Box<[TypeRef]>),
    /// A union, the types of a multi-catch, the terms of a Go constraint, or a nullable type together with `null`.
    Union(Box<[TypeRef]>),
    Intersection(Box<[TypeRef]>),
    Literal(Literal),
    Function {
        params: Box<[TypeRef]>,
        returns: Option<Box<TypeRef>>,
    },
    /// The type of a function with a receiver, as in `A.() -> B`: the receiver's type and the function's.
    WithReceiver(Box<[TypeRef; 2]>),
    /// A struct, interface or object type that is declared in place.
    Inline(TypeId),
    /// `typeof a.b`.
    TypeOf(Box<[Sym]>),
    /// `Owner['key']`: the owner's type and the key's.
    Indexed(Box<[TypeRef; 2]>),
    /// A type that is computed, or did not parse.
    Unknown,
}

impl TypeRef {
    pub fn named(name: Sym) -> Self {
        TypeRef::Named { path: Box::new([name]), args: Box::default() }
    }

    /// The type's own name, without its qualifier, arguments or pointer.
    pub fn last_name(&self) -> Option<Sym> {
        match self {
            TypeRef::Named { path, .. } => path.last().copied(),
            TypeRef::Pointer(target) => target.last_name(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Hash)]
pub struct TypeParam {
    pub name: Sym,
    pub bound: Option<TypeRef>,
}

/// A type that the language itself provides. This includes Java's `String` and boxed numbers.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Primitive {
    pub name: &'static str,
    pub kind: PrimitiveKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PrimitiveKind {
    Bool,
    Int {
        bits: u8,
        signed: bool,
    },
    Float {
        bits: u8,
    },
    /// JavaScript's one number type.
    Number,
    BigInt,
    Char,
    Text,
    /// `void` and `never`.
    Void,
    /// `null` and `undefined`.
    Null,
    /// `Object`, `any`, `unknown`.
    Any,
    /// Go's `error`.
    Error,
}

impl PrimitiveKind {
    /// The integers that a type of this kind represents exactly.
    pub fn exact_integers(self) -> Option<std::ops::RangeInclusive<i128>> {
        Some(match self {
            PrimitiveKind::Int { bits, signed: true } => -(1 << (bits - 1))..=(1 << (bits - 1)) - 1,
            PrimitiveKind::Int { bits, signed: false } => 0..=(1 << bits) - 1,
            PrimitiveKind::Char => 0..=u16::MAX.into(),
            PrimitiveKind::Number => -(1 << 53)..=1 << 53,
            PrimitiveKind::BigInt => i128::MIN..=i128::MAX,
            _ => return None,
        })
    }
}
