//! Links each file's references, and keeps the fixed point of what tests reach.

mod evidence;
mod failing;
mod graph;
mod link;
mod reach;
mod successors;
mod web;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub use evidence::{Evidence, Trail};
use graph::{Cut, Edge, FileLinks, Root, Vertex};
use rayon::prelude::*;
use reach::Reach;
use rustc_hash::FxHashSet;
use successors::Graph;

use crate::model::*;
use crate::resolve::{Outdated, Program};
use crate::suite::Suite;

/// Cheap to clone, so that a snapshot can hold its own.
#[derive(Clone, Default)]
pub struct Index {
    /// By [`FileId`].
    links: Vec<Arc<FileLinks>>,
    reach: Arc<Reach>,
    failing: Arc<FxHashSet<Vertex>>,
}

/// Reached code that may run a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Caller {
    pub function: FuncKey,
    /// The `Call` or `New` node. None when the function is used as a value, or a library calls it.
    pub call: Option<NodeKey>,
}

impl Index {
    /// Relinks the files that read an outdated one, and finds reach again if that changed the graph.
    pub fn update(&mut self, program: &Program, outdated: &Outdated) {
        let stale: Vec<FileId> = match outdated {
            Outdated::Everything => {
                self.links = program.file_ids().map(|_| Arc::default()).collect();
                program.file_ids().collect()
            }
            Outdated::Files(changed) => {
                let is_stale =
                    |file: &FileId| changed.iter().any(|changed| self.links[file.index()].reads.contains(changed));
                program.file_ids().filter(is_stale).collect()
            }
        };
        let relinked: Vec<FileLinks> = stale.par_iter().map(|&file| link_or_mention_all(program, file)).collect();
        let mut same_graph = *outdated != Outdated::Everything;
        for (file, links) in stale.into_iter().zip(relinked) {
            same_graph &= links.same_graph(&self.links[file.index()]);
            self.links[file.index()] = Arc::new(links);
        }
        if !same_graph {
            let graph = Graph::new(program, &self.links);
            self.reach = Arc::new(Reach::find(&graph));
            self.failing = Arc::new(failing::find(&graph, &self.reach));
        }
    }

    pub fn is_reached(&self, function: FuncKey) -> bool {
        self.reach.contains(Vertex::Function(function))
    }

    /// Whether a test that expects a failure reaches the function.
    pub fn is_expected_to_fail(&self, function: FuncKey) -> bool {
        self.failing.contains(&Vertex::Function(function))
    }

    /// Whether reflection or a container creates the type while tests run.
    pub fn is_built_by_framework(&self, ty: TypeKey) -> bool {
        self.reach.contains(Vertex::Built(ty))
    }

    /// The files whose references lead into this one, itself among them.
    pub fn users(&self, used: FileId) -> impl Iterator<Item = FileId> {
        (0..).map(FileId).zip(&self.links).filter(move |(_, links)| links.reads.contains(&used)).map(|(file, _)| file)
    }

    pub fn suite(&self, file: FileId) -> &Suite {
        &self.links[file.index()].suite
    }

    /// Whether a module mock is in force for a test, in the place of the function.
    pub fn is_replaced(&self, test: FuncKey, function: FuncKey) -> bool {
        let roots = self.links[test.file.index()].roots.iter().filter(|root| root.function == test.id);
        roots.flat_map(|root| &root.cuts).any(|&cut| cut == Cut::Module(function.file) || cut == Cut::Export(function))
    }

    pub fn callers(&self, function: FuncKey) -> Vec<Caller> {
        let mut callers = Vec::new();
        let mut pending = vec![Vertex::Function(function)];
        while let Some(to) = pending.pop() {
            for &from in self.reach.predecessors(to) {
                match from {
                    Vertex::Function(caller) => {
                        let edges = self.links[caller.file.index()].edges_from(from).filter(|edge| edge.to == to);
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
        let files = (0..).map(FileId).zip(&self.links).filter(|(_, links)| !links.draft_edges.is_empty());
        let edges = files.flat_map(|(file, links)| links.draft_edges.iter().map(move |edge| (file, edge)));
        edges.filter(|(_, edge)| calls(edge.to)).filter_map(|(file, edge)| Some(file.at(edge.call?))).collect()
    }
}

/// A file on which linking fails may mean anything that it names, so that the failure raises no false alarm.
fn link_or_mention_all(program: &Program, file: FileId) -> FileLinks {
    catch_unwind(AssertUnwindSafe(|| link::link(program, file))).unwrap_or_else(|_| {
        tracing::error!("Lacuna failed on {}; please report this", program.source(file).path.display());
        let mention =
            |name| Edge { from: Vertex::loaded(file), to: Vertex::Mention(program.platform(file), name), call: None };
        let edges = program.code(file).nodes.iter().filter_map(Node::last_name).map(mention).collect();
        let roots = vec![Root { function: FuncId::TOP_LEVEL, cuts: Vec::new() }];
        FileLinks { edges, roots, reads: [file].into_iter().collect(), ..FileLinks::default() }
    })
}
