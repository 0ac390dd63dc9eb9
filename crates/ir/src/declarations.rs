//! What a file declares, imports and exports.

use serde::{Deserialize, Serialize};

use super::{FuncId, NodeId, Nodes, Sym, TypeId, TypeParam, TypeRef, VarId};

/// What a name in a scope of the file stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binding {
    Var(VarId),
    Function(FuncId),
    Type(TypeId),
}

/// What directly holds a declaration: a function (or the file's top level), or a type of which it is a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Parent {
    Function(FuncId),
    Type(TypeId),
}

impl Parent {
    pub const TOP_LEVEL: Parent = Parent::Function(FuncId::TOP_LEVEL);

    pub fn as_type(self) -> Option<TypeId> {
        match self {
            Parent::Type(id) => Some(id),
            Parent::Function(_) => None,
        }
    }
}

impl Default for Parent {
    fn default() -> Self {
        Parent::TOP_LEVEL
    }
}

/// Who may name a declaration. Implied visibility is spelled out: an interface's method is public, and a module's
/// function that is not exported is private.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Visibility {
    Private,
    Package,
    Protected,
    #[default]
    Public,
}

/// Implied modifiers are spelled out too: a Java interface's field is static and final.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modifiers(u32);

bitflags::bitflags! {
    impl Modifiers: u32 {
        /// Also on a nested type that needs no outer instance.
        const STATIC = 1;
        /// Also on a property that a subtype may replace.
        const ABSTRACT = 1 << 1;
        /// `final`, `const` and `readonly`.
        const FINAL = 1 << 2;
        const SEALED = 1 << 3;
        const ASYNC = 1 << 4;
        const GENERATOR = 1 << 5;
        /// `override` or `@Override`.
        const OVERRIDE = 1 << 6;
        const VARIADIC = 1 << 7;
        /// A parameter or field that may be left out.
        const OPTIONAL = 1 << 8;
        /// A Go field without a name of its own. It is named after its type. Also what a class delegates to.
        const EMBEDDED = 1 << 9;
        /// A constant of an enum.
        const VARIANT = 1 << 10;
        /// A resource that is closed at the end of its block.
        const RESOURCE = 1 << 11;
        /// Implied by the language or by a code generator such as Lombok, and not written in the file.
        const SYNTHETIC = 1 << 12;
        /// A function that declares what its `this` must be.
        const NEEDS_THIS = 1 << 13;
        /// A function that is called on its `receiver`, and is no member of the receiver's type.
        const EXTENSION = 1 << 14;
        /// A type whose name is also its one instance.
        const SINGLETON = 1 << 15;
        /// A function that only a coroutine can call. Its callers get the plain result.
        const SUSPENDS = 1 << 16;
        /// A function that knows a type argument when it runs.
        const REIFIED = 1 << 17;
        /// A variable with a setter, which may be hidden or do more than to store.
        const GUARDED = 1 << 18;
        /// A function whose body the compiler copies into its callers.
        const INLINE = 1 << 19;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// Empty for a lambda. A function that initialises a variable or property takes its name, a constructor its
    /// type's, and a nameless default export is `default`.
    pub name: Sym,
    /// The name by which other languages of the platform call it, as `getSize` for a getter.
    pub other_name: Option<Sym>,
    pub kind: FunctionKind,
    pub parent: Parent,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub annotations: Nodes,
    pub type_params: Box<[TypeParam]>,
    /// A Go method's receiver. The method's parent is the top level, as its type may be in another file.
    /// Also an extension's, which is `This` in its body.
    pub receiver: Option<VarId>,
    pub params: Box<[VarId]>,
    pub returns: Option<TypeRef>,
    pub throws: Box<[TypeRef]>,
    /// Always a `Block`. An expression body is a block with one `Return`.
    pub body: Option<NodeId>,
}

impl Function {
    /// Whether it stands in its file with a name and a body.
    pub fn is_written(&self) -> bool {
        self.body.is_some()
            && !matches!(self.kind, FunctionKind::Initializer | FunctionKind::Lambda)
            && !self.modifiers.contains(Modifiers::SYNTHETIC)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FunctionKind {
    /// A function or a method.
    #[default]
    Named,
    Lambda,
    Constructor,
    Getter,
    Setter,
    /// A file's top-level code, or what a type runs once (`STATIC`) or for each instance: initialiser blocks, and the
    /// `Let` of each field that has a value.
    Initializer,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TypeDecl {
    /// Empty for an anonymous class, or a type that is declared in place.
    pub name: Sym,
    pub kind: TypeKind,
    pub parent: Parent,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub annotations: Nodes,
    pub type_params: Box<[TypeParam]>,
    /// What it extends, and then what it implements or, as a Go interface, embeds.
    pub supertypes: Box<[TypeRef]>,
    pub permits: Box<[TypeRef]>,
    /// What an alias, or a Go type such as `type Speed int`, stands for.
    pub underlying: Option<TypeRef>,
    /// Members, in source order. The builder fills these in.
    pub functions: Vec<FuncId>,
    pub fields: Vec<VarId>,
    pub types: Vec<TypeId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TypeKind {
    #[default]
    Class,
    /// Also a TypeScript object type.
    Interface,
    Enum,
    Record,
    Struct,
    Annotation,
    /// Another name for `underlying`.
    Alias,
    /// A new type with the values of `underlying`.
    Defined,
    /// Its members are static.
    Namespace,
}

/// A local, a parameter, a field, a top-level variable or an enum's constant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Var {
    /// Empty for a parameter that is blank, nameless or destructured.
    pub name: Sym,
    pub parent: Parent,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub annotations: Nodes,
    pub ty: Option<TypeRef>,
    pub origin: Origin,
    /// The way from the origin to this variable's own value, when that is destructured.
    pub path: Box<[Step]>,
    /// The value when the origin gives none.
    pub default: Option<NodeId>,
}

/// Where a variable's first value comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    #[default]
    None,
    Value(NodeId),
    /// The argument at this position of the function that is its parent.
    Argument(u16),
    /// Another variable: the parameter that it destructures, or the constructor's parameter that declares this field.
    Var(VarId),
    /// Each element or map value of a collection.
    Element(NodeId),
    /// Each index or key of a collection. Go's one-variable `range` is this too, whatever it ranges over.
    Key(NodeId),
    /// The subject of a type test or type switch, narrowed to the variable's type.
    Narrowed(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    Field(Sym),
    Position(u16),
    /// `...rest`, or a key that is computed.
    Rest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// A module's specifier, a Go import path, or in Java all that stands before the last dot.
    pub from: Sym,
    pub kind: ImportKind,
    /// Java's `import static`.
    pub is_static: bool,
    /// It is erased, and loads nothing.
    pub type_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImportKind {
    /// One name. A default import takes the name `default`.
    Name { name: Sym, local: Sym },
    /// The module or package as a whole. A Go import without an alias has no `local`.
    Whole { local: Option<Sym> },
    /// Every name: a star or dot import.
    All,
    /// For its effects alone.
    Effects,
}

/// A name that a module offers. Languages with packages have visibility instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Export {
    /// A top-level declaration or an import, by its local name.
    Local { name: Sym, local: Sym },
    /// `export default expression` and `exports.name = expression`.
    Value { name: Sym, value: NodeId },
    /// `module.exports = expression` and `export = expression`.
    Whole(NodeId),
    /// `export { original as name } from`, or `export * as name from` without an `original`.
    From { name: Sym, original: Option<Sym>, from: Sym },
    /// `export * from`.
    AllFrom(Sym),
}
