//! What the resolver answers with.

use std::rc::Rc;

use crate::model::*;

/// What a name or a member access refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// Of several overloads, the first.
    Function(FuncKey),
    Type(TypeKey),
    Var(VarKey),
    /// An expression that has no variable: a default export, or an entry of an object literal.
    Value(NodeKey),
    Module(FileId),
    Package(Sym),
    /// Something outside the workspace, by its path: see [`Ty::Library`].
    Library(Sym),
}

pub type Tys = Rc<[Ty]>;

/// The static type of an expression, or the meaning of a written type. Aliases are looked through.
#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Unknown,
    Primitive(&'static Primitive),
    /// A literal type. A literal expression has a primitive type.
    Literal(Literal),
    /// A value of a type of the workspace, with its type arguments.
    Instance(TypeKey, Tys),
    /// Such a type itself, as in a static call.
    Class(TypeKey),
    /// A value of a library's named type, such as `java.util.List`, `time.Duration` or `Promise`.
    Foreign(Sym, Tys),
    /// Anything else from a library, by the way that led to it: its module or qualified name, then `.name` for each
    /// member and `()` for each call. So `vitest.expect().not.toBe`, `org.junit.Assert.assertEquals` and
    /// `testing.T.Errorf`. A global has no module (`Math.random`), and a default import is its module (`supertest()`).
    Library(Sym),
    /// An array or slice.
    List(Rc<Ty>),
    Map(Rc<Ty>, Rc<Ty>),
    Pointer(Rc<Ty>),
    Channel(Rc<Ty>),
    Tuple(Tys),
    Union(Tys),
    Intersection(Tys),
    /// One known function, as a value.
    Function(FuncKey),
    /// Some function, with its parameters and result.
    Signature(Tys, Rc<Ty>),
    /// The value of an object literal.
    Object(NodeKey),
    Module(FileId),
    Package(Sym),
    /// A type parameter that nothing has filled in, with its bound.
    Param(Sym, Rc<Ty>),
}

/// What a `Call`, `New` or `MethodReference` runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Callee {
    /// Functions of the workspace: one, unless overloads or the members of a union cannot be told apart. For a call
    /// on an instance, `receiver` is its static type, and an override may run in their place.
    Functions { candidates: Vec<FuncKey>, receiver: Option<TypeKey> },
    /// Makes an instance. `constructors` is empty if the type declares none.
    Construct { ty: TypeKey, constructors: Vec<FuncKey> },
    /// A Go conversion such as `Speed(3)` or `int64(n)`.
    Convert(Ty),
    /// By its path: see [`Ty::Library`].
    Library(Sym),
    /// A function value of unknown origin, or a member of a receiver of unknown type.
    Unknown,
}
