//! The results of resolution: symbols, types and callees.

use std::rc::Rc;

use lacuna_ir::{FileId, FuncKey, Literal, NodeKey, Primitive, PrimitiveKind, Sym, TypeKey, VarKey};
use serde::{Deserialize, Serialize};

/// What a name or a member access refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Symbol {
    /// A function, or the first of several overloads.
    Function(FuncKey),
    Type(TypeKey),
    Var(VarKey),
    /// An expression that has no variable: a default export, or an entry of an object literal.
    Value(NodeKey),
    Module(FileId),
    Package(Sym),
    /// A declaration outside the workspace, by its path. See [`Ty::Library`].
    Library(Sym),
}

pub type Tys = Rc<[Ty]>;

/// The static type of an expression, or the meaning of a written type. Aliases are looked through.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ty {
    #[default]
    Unknown,
    Primitive(&'static Primitive),
    /// A literal type. A literal expression has a primitive type.
    Literal(Literal),
    /// A value of a type of the workspace, with its type arguments.
    Instance(TypeKey, Tys),
    /// A workspace type itself, as the receiver of a static call.
    Class(TypeKey),
    /// A value of a library's named type, such as `java.util.List`, `time.Duration` or `Promise`.
    Foreign(Sym, Tys),
    /// Anything else from a library, identified by the path that leads to it: the module or qualified name, then
    /// `.name` for each member and `()` for each call. Examples are `vitest.expect().not.toBe`,
    /// `org.junit.Assert.assertEquals` and `testing.T.Errorf`.
    ///
    /// A global has no module (`Math.random`), and a default import is its module (`supertest()`). The first argument
    /// that a library passes to a callback is `(callback)`, as in `node:test(callback).assert`. If several star imports
    /// or base classes may provide a name, the path starts with all of them in braces, which [`super::alternatives`]
    /// expands.
    Library(Sym),
    /// An array or slice, or a library's view of one, such as a stream or an iterator.
    List(Rc<Ty>),
    Map(Rc<Ty>, Rc<Ty>),
    Pointer(Rc<Ty>),
    Channel(Rc<Ty>),
    Tuple(Tys),
    Union(Tys),
    Intersection(Tys),
    /// One known function, as a value.
    Function(FuncKey),
    /// An unknown function with these parameter and result types.
    Signature(Tys, Rc<Ty>),
    /// The value of an object literal.
    Object(NodeKey),
    Module(FileId),
    Package(Sym),
    /// A type parameter without a known argument, and its bound.
    Param(Sym, Rc<Ty>),
}

/// What a `Call`, `New` or `MethodReference` runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Callee {
    /// Functions of the workspace: one, unless overloads or the members of a union cannot be told apart. For a call
    /// on an instance, `receiver` is its static type, and an override may run in their place.
    Functions { candidates: Vec<FuncKey>, receiver: Option<TypeKey> },
    /// A constructor call. `constructors` is empty if the type declares none.
    Construct { ty: TypeKey, constructors: Vec<FuncKey> },
    /// A Go conversion such as `Speed(3)` or `int64(n)`.
    Convert(Ty),
    /// A library function, by its path. See [`Ty::Library`].
    Library(Sym),
    /// A function value of unknown origin, or a member of a receiver of unknown type.
    #[default]
    Unknown,
}

impl Ty {
    pub fn instance(ty: TypeKey) -> Ty {
        Ty::Instance(ty, Tys::default())
    }

    pub fn list(element: Ty) -> Ty {
        Ty::List(Rc::new(element))
    }

    /// A value of any of these types.
    pub fn any_of(options: impl IntoIterator<Item = Ty>) -> Ty {
        let mut members: Vec<Ty> = Vec::new();
        for option in options {
            for member in option.members() {
                if !members.contains(member) {
                    members.push(member.clone());
                }
            }
        }
        if members.len() > 1 { Ty::Union(members.into()) } else { members.pop().unwrap_or_default() }
    }

    /// The members of a union, or else the type alone.
    pub fn members(&self) -> &[Ty] {
        match self {
            Ty::Union(members) => members,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn kind(&self) -> Option<PrimitiveKind> {
        match self {
            Ty::Primitive(primitive) => Some(primitive.kind),
            _ => None,
        }
    }

    /// The type in which members are looked up: this one without pointers and `null`, or a type parameter's bound.
    pub fn core(&self) -> Ty {
        match self {
            Ty::Pointer(inner) | Ty::Param(_, inner) => inner.core(),
            Ty::Union(members) => {
                let is_absent = |ty: &&Ty| matches!(ty.kind(), Some(PrimitiveKind::Null | PrimitiveKind::Void));
                Ty::any_of(members.iter().filter(|member| !is_absent(member)).map(Ty::core))
            }
            _ => self.clone(),
        }
    }

    /// The declaration of a workspace type, looking through pointers and `null`.
    pub fn declaration(&self) -> Option<TypeKey> {
        match self.core() {
            Ty::Instance(ty, _) => Some(ty),
            _ => None,
        }
    }
}
