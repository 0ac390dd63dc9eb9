//! The graph in which reach is found: what one file contributes to it.

use lacuna_ir::{Anchor, FileId, FuncId, FuncKey, Key, LanguageId, NodeId, Sym, TypeKey};

use super::web::WebLinks;
use crate::resolve::Reads;
use crate::test_model::Suite;

/// Something that may come true while tests run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Vertex {
    /// It runs. A file's top-level code runs when the file is loaded.
    Function(FuncKey),
    /// An expression that holds functions is used: a table of handlers, or another name for a function.
    Value(Key<Anchor>),
    /// The type's static part is initialised.
    Used(TypeKey),
    /// An instance of exactly this type exists.
    Made(TypeKey),
    /// The annotations in the type count: it or a subtype has an instance, or it is itself an annotation in use.
    Annotated(TypeKey),
    /// A framework is asked for the type, or one of its subtypes.
    Provided(TypeKey),
    /// A framework creates exactly this type.
    Built(TypeKey),
    /// A value of this static type is given to a library that may call its methods.
    Inspected(TypeKey),
    /// A method is called on a value of this static type.
    Dispatch { receiver: TypeKey, method: FuncKey },
    /// A member of this name is used on a value of unknown type: with this many arguments, where that picks overloads.
    Member(LanguageId, Sym, Option<u16>),
    /// An extension of this name is used, which may be a member of a receiver of unknown type.
    Extension(Sym),
    /// The name stands in code that did not parse or resolve, so it may mean anything of that name.
    Mention(LanguageId, Sym),
    /// All that a module exports is used.
    Exports(FileId),
    /// A dependency-injection container starts.
    Container,
    /// A test sends this request of its file.
    Request(Key<u32>),
}

impl Vertex {
    /// The file that holds the edges out of this vertex, unless those are worked out from the types.
    pub fn home(self) -> Option<FileId> {
        match self {
            Vertex::Function(Key { file, .. }) | Vertex::Value(Key { file, .. }) | Vertex::Exports(file) => Some(file),
            Vertex::Used(ty) | Vertex::Annotated(ty) | Vertex::Made(ty) | Vertex::Built(ty) | Vertex::Inspected(ty) => {
                Some(ty.file)
            }
            _ => None,
        }
    }

    pub fn loaded(file: FileId) -> Vertex {
        Vertex::Function(file.at(FuncId::TOP_LEVEL))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: Vertex,
    pub to: Vertex,
    /// The `Call` or `New` node, when the edge is a call whose arguments are written there.
    pub call: Option<NodeId>,
}

/// What a mock keeps from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cut {
    /// Every function of a module, for callers in other files.
    Module(FileId),
    /// One function of a module, for callers in other files.
    Export(FuncKey),
    /// One method, for all callers.
    Method(FuncKey),
    /// The instances of a type and its subtypes, unless real code makes its own.
    Type(TypeKey),
}

/// Where reach starts: a test or a fixture, with the mocks that are in force there.
#[derive(Clone, Debug, PartialEq)]
pub struct Root {
    pub function: FuncId,
    pub cuts: Vec<Cut>,
}

#[derive(Debug, Default, PartialEq)]
pub struct TypeLinks {
    /// The type itself, and all that it inherits from in the workspace.
    pub ancestors: Vec<TypeKey>,
    /// The instance methods that it has, its own and inherited ones, sorted by name.
    pub methods: Vec<(Sym, FuncKey)>,
    /// A container creates it without being asked.
    pub is_component: bool,
    /// It inherits from a type that is not in the workspace.
    pub has_foreign_base: bool,
}

impl TypeLinks {
    pub fn methods_named(&self, name: Sym) -> impl ExactSizeIterator<Item = FuncKey> {
        let from_first = &self.methods[self.methods.partition_point(|method| method.0 < name)..];
        from_first[..from_first.partition_point(|method| method.0 == name)].iter().map(|method| method.1)
    }
}

#[derive(Debug, Default)]
pub struct FileLinks {
    /// Sorted.
    pub edges: Vec<Edge>,
    /// The calls in unfinished drafts.
    pub draft_edges: Vec<Edge>,
    /// By [`TypeId`].
    pub types: Vec<TypeLinks>,
    pub web: WebLinks,
    pub suite: Suite,
    /// Sorted.
    pub roots: Vec<Root>,
    /// The tests that expect a failure, and their hooks. Sorted.
    pub failing: Vec<FuncId>,
    /// The types whose constructor is called here, unless the file has tests.
    pub constructs: Vec<TypeKey>,
    /// Linking panicked, and the edges are a guess.
    pub has_failed: bool,
    /// These links hold until one of these changes.
    pub reads: Reads,
}

impl FileLinks {
    pub fn edges_between(&self, from: Vertex, to: Vertex) -> impl Iterator<Item = &Edge> {
        let first = self.edges.partition_point(|edge| (edge.from, edge.to) < (from, to));
        self.edges[first..].iter().take_while(move |edge| (edge.from, edge.to) == (from, to))
    }

    pub fn edges_from(&self, from: Vertex) -> impl Iterator<Item = &Edge> {
        let first = self.edges.partition_point(|edge| edge.from < from);
        self.edges[first..].iter().take_while(move |edge| edge.from == from)
    }
}
