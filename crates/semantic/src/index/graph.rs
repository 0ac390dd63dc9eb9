//! The vertices and edges of the call graph, and the part of it that one file contributes.

use lacuna_ir::{Anchor, FileId, FuncId, FuncKey, Key, LanguageId, NodeId, Sym, TypeKey};
use serde::{Deserialize, Serialize};

use super::web::WebLinks;
use crate::resolve::Reads;
use crate::test_model::Suite;

/// An event that may happen while tests run. An edge says that one event leads to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Vertex {
    /// The function runs. A file's top-level function runs when the file is loaded.
    Function(FuncKey),
    /// An expression that contains functions is used, such as a table of handlers or an alias of a function.
    Value(Key<Anchor>),
    /// The type's static part is initialised.
    Used(TypeKey),
    /// An instance of exactly this type exists.
    Made(TypeKey),
    /// The type's annotations take effect: it or a subtype has an instance, or it is itself an annotation in use.
    Annotated(TypeKey),
    /// A framework is asked for the type, or one of its subtypes.
    Provided(TypeKey),
    /// A framework creates exactly this type.
    Built(TypeKey),
    /// A value of this static type is given to a library that may call its methods.
    Inspected(TypeKey),
    /// A method is called on a value of this static type.
    Dispatch { receiver: TypeKey, method: FuncKey },
    /// A member of this name is used on a value of unknown type. The number of arguments is set if it selects
    /// overloads.
    Member(LanguageId, Sym, Option<u16>),
    /// An extension of this name is used, which may be a member of a receiver of unknown type.
    Extension(Sym),
    /// The name occurs in code that did not parse or resolve, so it may refer to any declaration of that name.
    Mention(LanguageId, Sym),
    /// All that a module exports is used.
    Exports(FileId),
    /// A dependency-injection container starts.
    Container,
    /// A test sends the HTTP request with this index in its file.
    Request(Key<u32>),
    /// A browser may open the URL with this index in its file, at a test's command or through a link.
    Visit(Key<u32>),
    /// A test opens a page in a browser, or `interacts` with one in a way that may leave it.
    Browser { interacts: bool },
}

impl Vertex {
    /// The file that stores the edges out of this vertex. `None` if they are computed from the type hierarchy.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edge {
    pub from: Vertex,
    pub to: Vertex,
    /// The `Call` or `New` node, when the edge is a call whose arguments are written there.
    pub call: Option<NodeId>,
}

/// The code that a mock keeps from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Cut {
    /// Every function of a module, for callers in other files.
    Module(FileId),
    /// One function of a module, for callers in other files.
    Export(FuncKey),
    /// One method, for all callers.
    Method(FuncKey),
    /// The instances of a type and its subtypes, except for a type that code shared by all tests constructs itself.
    Type(TypeKey),
}

/// A starting point of reach: a test or a fixture, with the mocks that are active in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Root {
    pub function: FuncId,
    pub cuts: Vec<Cut>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TypeLinks {
    /// The type itself, and all that it inherits from in the workspace.
    pub ancestors: Vec<TypeKey>,
    /// The type's own and inherited instance methods, sorted by name.
    pub methods: Vec<(Sym, FuncKey)>,
    /// A dependency injection container creates the type without being asked for it.
    pub is_component: bool,
    /// The type inherits from a type outside the workspace.
    pub has_foreign_base: bool,
}

impl TypeLinks {
    pub fn methods_named(&self, name: Sym) -> impl ExactSizeIterator<Item = FuncKey> {
        let from_first = &self.methods[self.methods.partition_point(|method| method.0 < name)..];
        from_first[..from_first.partition_point(|method| method.0 == name)].iter().map(|method| method.1)
    }
}

/// The part of the call graph that one file contributes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FileLinks {
    /// The edges, sorted.
    pub edges: Vec<Edge>,
    /// The calls in unfinished drafts.
    pub draft_edges: Vec<Edge>,
    /// The links of each type, indexed by [`TypeId`].
    pub types: Vec<TypeLinks>,
    pub web: WebLinks,
    pub suite: Suite,
    /// The tests and fixtures, sorted.
    pub roots: Vec<Root>,
    /// The tests that expect a failure and their hooks, sorted.
    pub failing: Vec<FuncId>,
    /// The types whose constructor the file calls. Empty if the file has tests.
    pub constructs: Vec<TypeKey>,
    /// Linking panicked, and the edges are a guess.
    pub has_failed: bool,
    /// The parts of other files that were read. The links are valid until one of these changes.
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
