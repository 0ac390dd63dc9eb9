//! The call graph of the workspace, and the set of code that tests reach in it.
//!
//! `link` turns each file into edges between the vertices of `graph`, and `successors` adds the edges of dynamic
//! dispatch. `reach` follows them from every test to a fixed point, stopping at mocks. After an edit, `update` relinks
//! only the files that read what changed, and repairs the fixed point. `stored` does the same for links from the cache.
//! [`Evidence`] finds the tests that reach one
//! function, and [`Impact`] finds the tests that a change affects.

mod compare;
mod directory;
mod evidence;
mod explanation;
mod failing;
mod fan_in;
mod graph;
mod impact;
mod link;
mod queries;
mod reach;
mod refine;
mod shared_map;
mod stored;
mod successors;
mod update;
mod upstream;
mod users;
mod web;

use std::sync::Arc;

use directory::Directory;
pub use evidence::{CallPath, Evidence};
pub use explanation::Reason;
use graph::{Cut, FileLinks, Vertex};
pub use impact::{Entry, Hit, Impact, Touch};
use lacuna_ir::{FileId, FuncKey, NodeKey, TypeKey};
pub use queries::ExpectedFailures;
use queries::{Query, QueryRecorder};
use reach::Reach;
pub use refine::RefinedReach;
pub use stored::{ReachSummary, StoredIndex};
use successors::Graph;
pub use upstream::DeadEnds;
pub use web::{Declared, Endpoint};

use crate::resolve::Program;
use crate::test_model::Suite;

/// The call graph and its reached part. Cloning is cheap, so each snapshot holds its own index.
#[derive(Clone, Default)]
pub struct Index {
    /// The links of each file, indexed by [`FileId`].
    links: Arc<Vec<Arc<FileLinks>>>,
    directory: Arc<Directory>,
    reach: Arc<Reach>,
    failing: Arc<failing::Known>,
    users: Arc<users::Users>,
    recorder: Option<Arc<QueryRecorder>>,
}

/// Reached code that may run a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Caller {
    pub function: FuncKey,
    /// The `Call` or `New` node. `None` when the function is used as a value, or a library calls it.
    pub call: Option<NodeKey>,
}

impl Index {
    fn graph<'a>(&'a self, program: &'a Program) -> Graph<'a> {
        debug_assert!(self.recorder.is_none(), "what is read through the graph is not recorded");
        Graph::new(program, &self.links, &self.directory)
    }

    /// The links at each file id. They are empty where the id is not in use.
    fn all_links(&self) -> impl Iterator<Item = (FileId, &Arc<FileLinks>)> {
        (0..).map(FileId).zip(self.links.iter())
    }

    pub fn is_reached(&self, function: FuncKey) -> bool {
        self.contains(Vertex::Function(function))
    }

    /// Whether reflection or a container creates the type while tests run.
    pub fn is_built_by_framework(&self, ty: TypeKey) -> bool {
        self.contains(Vertex::Built(ty))
    }

    /// Whether a function registers a route, or is a handler by its annotation.
    pub fn declares_route(&self, function: FuncKey) -> bool {
        self.links_of(function.file).web.routes.iter().any(|route| {
            route.registered == Some(Vertex::Function(function))
                || matches!(route.handler, Vertex::Dispatch { method, .. } if method == function)
        })
    }

    pub fn has_failed(&self, file: FileId) -> bool {
        self.links_of(file).has_failed
    }

    pub fn suite(&self, file: FileId) -> &Suite {
        &self.links_of(file).suite
    }

    /// Whether a module mock replaces the function during this test.
    pub fn is_replaced(&self, test: FuncKey, function: FuncKey) -> bool {
        let roots = self.links_of(test.file).roots.iter().filter(|root| root.function == test.id);
        roots.flat_map(|root| &root.cuts).any(|&cut| cut == Cut::Module(function.file) || cut == Cut::Export(function))
    }

    pub fn callers(&self, function: FuncKey) -> Vec<Caller> {
        let mut callers = Vec::new();
        let mut pending = vec![Vertex::Function(function)];
        while let Some(to) = pending.pop() {
            for &from in self.predecessors(to) {
                match from {
                    Vertex::Function(caller) => {
                        let edges = self.links_of(caller.file).edges_between(from, to);
                        callers.extend(
                            edges.map(|edge| Caller { function: caller, call: edge.call.map(|call| caller.to(call)) }),
                        );
                    }
                    Vertex::Dispatch { .. } | Vertex::Member(..) => pending.push(from),
                    _ => callers.push(Caller { function, call: None }),
                }
            }
        }
        callers.sort_unstable();
        callers.dedup();
        callers
    }

    /// A function's direct calls in unfinished drafts.
    pub fn draft_calls(&self, function: FuncKey) -> Vec<NodeKey> {
        let calls = |to: Vertex| {
            to == Vertex::Function(function) || matches!(to, Vertex::Dispatch { method, .. } if method == function)
        };
        self.note(Query::Drafts);
        let files = self.all_links().filter(|(_, links)| !links.draft_edges.is_empty());
        let edges = files.flat_map(|(file, links)| links.draft_edges.iter().map(move |edge| (file, edge)));
        edges.filter(|(_, edge)| calls(edge.to)).filter_map(|(file, edge)| Some(file.at(edge.call?))).collect()
    }
}
