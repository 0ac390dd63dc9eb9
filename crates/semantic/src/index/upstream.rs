//! Backward searches from a function. They ignore mocks and gates, so they may find too much but never too little.

use lacuna_ir::{FileId, FuncKey};
use rustc_hash::FxHashSet;

use super::Index;
use super::graph::Vertex;

/// The vertices from which earlier searches for the same tests found no test, so later searches can skip them.
#[derive(Default)]
pub struct DeadEnds(FxHashSet<Vertex>);

impl Index {
    /// Whether a test or a fixture in one of the wanted files leads to a function.
    pub fn is_reached_from(
        &self,
        function: FuncKey,
        is_wanted: impl Fn(FileId) -> bool,
        dead_ends: &mut DeadEnds,
    ) -> bool {
        let is_start = |vertex: &Vertex| {
            let Vertex::Function(start) = *vertex else { return false };
            !self.links_of(start.file).roots.is_empty() && is_wanted(start.file)
        };
        let mut seen = FxHashSet::from_iter([Vertex::Function(function)]);
        let mut pending = vec![Vertex::Function(function)];
        while let Some(vertex) = pending.pop() {
            if is_start(&vertex) {
                return true;
            }
            let sources = self.predecessors(vertex).iter().copied();
            pending.extend(sources.filter(|from| !dead_ends.0.contains(from) && seen.insert(*from)));
        }
        dead_ends.0.extend(seen);
        false
    }

    /// The tests, hooks and top levels of test files that may lead to a function. The search is lazy.
    pub fn starts_leading_to(&self, function: FuncKey) -> impl Iterator<Item = FuncKey> {
        let is_start = |it: FuncKey| self.links_of(it.file).roots.iter().any(|root| root.function == it.id);
        let mut seen = FxHashSet::from_iter([Vertex::Function(function)]);
        let mut pending = vec![Vertex::Function(function)];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Vertex::Function(start) if is_start(start) => return Some(start),
                    vertex => pending.extend(self.predecessors(vertex).iter().filter(|&&from| seen.insert(from))),
                }
            }
        })
    }
}
