//! What a file declares, imports and exports.

use serde::{Deserialize, Serialize};

use super::{FuncId, NodeId, Nodes, Sym, TypeId, TypeParam, TypeRef, VarId};

/// The declaration that a name is bound to in a lexical scope.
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Hash)]
pub enum Visibility {
    Private,
    Package,
    Protected,
    #[default]
    Public,
}

/// The modifiers of a declaration, including implied ones: a field of a Java interface is static and final.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Hash)]
pub struct Modifiers(u32);

bitflags::bitflags! {
    impl Modifiers: u32 {
        /// A static member, or a nested type that needs no outer instance.
        const STATIC = 1;
        /// An abstract declaration, or a property that a subtype may override.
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
        /// An embedded Go field, which is named after its type, or the delegate of a Kotlin class.
        const EMBEDDED = 1 << 9;
        /// A constant of an enum.
        const VARIANT = 1 << 10;
        /// A resource that is closed at the end of its block.
        const RESOURCE = 1 << 11;
        /// Implied by the language or by a code generator such as Lombok, and not written in the file.
        const SYNTHETIC = 1 << 12;
        /// A function that declares the type of its `this`, as in `function f(this: T)`.
        const NEEDS_THIS = 1 << 13;
        /// An extension function: it is called on its `receiver`, but is not a member of the receiver's type.
        const EXTENSION = 1 << 14;
        /// A type whose name also refers to its only instance, as with Kotlin's `object`.
        const SINGLETON = 1 << 15;
        /// A function that only a coroutine can call. Its callers get the plain result.
        const SUSPENDS = 1 << 16;
        /// A function with a type argument that is available at run time.
        const REIFIED = 1 << 17;
        /// A property with a custom setter, which may be less visible than the property or do more than store.
        const GUARDED = 1 << 18;
        /// A function whose body the compiler copies into its callers, or a class that it replaces by its only field.
        const INLINE = 1 << 19;
        /// A property that can be assigned although it is `ABSTRACT`, as an `open var` can.
        const ASSIGNABLE = 1 << 20;
        /// A parameter that is passed by its name. With `VARIADIC`, it takes the named arguments that no other does.
        const NAMED = 1 << 21;
        /// A function that shares its name with another in the same scope. Which of them stands is decided at run time.
        const REDEFINED = 1 << 22;
        /// A function that a later one of its name always replaces.
        const SHADOWED = 1 << 23;
        /// A method that looks up other members of its object by a computed name.
        const REFLECTIVE = 1 << 24;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// The name, which is empty for a lambda that has none of its own. A function that initialises a variable or property is named after it, a
    /// constructor after its type, and a nameless default export is `default`.
    pub name: Sym,
    /// The name by which other languages of the platform call the function, such as `getSize` for a Kotlin getter.
    pub other_name: Option<Sym>,
    pub kind: FunctionKind,
    pub parent: Parent,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub annotations: Nodes,
    pub type_params: Box<[TypeParam]>,
    /// The receiver of a Go method or of an extension function, whose body refers to it as `This`. A Go method's parent
    /// is the top level, because its type may be in another file.
    pub receiver: Option<VarId>,
    pub params: Box<[VarId]>,
    pub returns: Option<TypeRef>,
    pub throws: Box<[TypeRef]>,
    /// The body, which is always a `Block`, or `None` if the function has none. An expression body becomes a block with
    /// one `Return`.
    pub body: Option<NodeId>,
}

impl Function {
    /// Whether the function is written in the source with a name and a body.
    pub fn is_written(&self) -> bool {
        self.body.is_some()
            && !matches!(self.kind, FunctionKind::Initializer | FunctionKind::Lambda)
            && !self.modifiers.contains(Modifiers::SYNTHETIC)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Hash)]
pub enum FunctionKind {
    /// A function or a method.
    #[default]
    Named,
    Lambda,
    Constructor,
    Getter,
    Setter,
    /// A file's top-level code, or the code that a type runs once (`STATIC`) or for each instance: initialiser blocks,
    /// and the `Let` of each field that has a value.
    Initializer,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TypeDecl {
    /// The name, which is empty for an anonymous class or an inline type.
    pub name: Sym,
    pub kind: TypeKind,
    pub parent: Parent,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub annotations: Nodes,
    pub type_params: Box<[TypeParam]>,
    /// The base class first, and then the implemented interfaces. For a Go interface, the embedded interfaces.
    pub supertypes: Box<[TypeRef]>,
    pub permits: Box<[TypeRef]>,
    /// The type on the right of an alias, or of a Go definition such as `type Speed int`.
    pub underlying: Option<TypeRef>,
    /// Members, in source order. The builder fills these in.
    pub functions: Vec<FuncId>,
    pub fields: Vec<VarId>,
    pub types: Vec<TypeId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Hash)]
pub enum TypeKind {
    #[default]
    Class,
    /// An interface, or a TypeScript object type.
    Interface,
    Enum,
    Record,
    Struct,
    Annotation,
    /// Another name for `underlying`.
    Alias,
    /// A new type with the values of `underlying`.
    Defined,
    /// A TypeScript namespace, all of whose members are static.
    Namespace,
}

/// A local, a parameter, a field, a top-level variable or an enum's constant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Var {
    /// The name, which is empty for a blank, nameless or destructured parameter.
    pub name: Sym,
    pub parent: Parent,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub annotations: Nodes,
    pub ty: Option<TypeRef>,
    pub origin: Origin,
    /// The steps from the origin to the variable's value: `[Field("a"), Position(0)]` for `const { a: [x] } = o`. Empty
    /// if the variable is not destructured.
    pub path: Box<[Step]>,
    /// The default value, used when the origin provides none.
    pub default: Option<NodeId>,
}

/// Where a variable's first value comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    #[default]
    None,
    Value(NodeId),
    /// The argument at this position of the enclosing function.
    Argument(u16),
    /// Another variable: the parameter from which this variable is destructured, or the constructor parameter that
    /// declares this field.
    Var(VarId),
    /// Each element or map value of a collection.
    Element(NodeId),
    /// Each index or key of a collection. The single variable of a Go `range` is always lowered as a key.
    Key(NodeId),
    /// The subject of a type test or type switch, narrowed to the variable's type.
    Narrowed(NodeId),
}

/// One step of destructuring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Hash)]
pub enum Step {
    Field(Sym),
    Position(u16),
    /// `...rest`, or a key that is computed.
    Rest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Hash)]
pub struct Import {
    /// A module specifier, a Go import path, or the part of a Java import before the last dot.
    pub from: Sym,
    pub kind: ImportKind,
    /// Java's `import static`.
    pub is_static: bool,
    /// The import is erased at compile time and loads nothing, as with `import type`.
    pub type_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Hash)]
pub enum ImportKind {
    /// Imports `name`, which the importing file then calls `local`. For a default import, `name` is `default`.
    Name { name: Sym, local: Sym },
    /// The module or package as a whole. A Go import without an alias has no `local`.
    Whole { local: Option<Sym> },
    /// Every name: a star or dot import.
    All,
    /// An import for side effects only, which binds no name.
    Effects,
}

/// A name that a module exports. Languages with packages use [`Visibility`] instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Hash)]
pub enum Export {
    /// Exports as `name` the top-level declaration or import that the file itself calls `local`.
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
