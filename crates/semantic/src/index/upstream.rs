//! Searches backwards from a function, heeding neither mocks nor gates. So it may find too much, never too little.

use lacuna_ir::{FileId, FuncKey};
use rustc_hash::FxHashSet;

use super::Index;
use super::graph::Vertex;

/// What earlier searches for the same tests have passed in vain.
#[derive(Default)]
pub struct Searched(FxHashSet<Vertex>);

impl Index {
    /// Whether a test or a fixture in one of the wanted files leads to a function.
    pub fn is_reached_from(&self, function: FuncKey, is_wanted: impl Fn(FileId) -> bool, vain: &mut Searched) -> bool {
        let is_start = |vertex: &Vertex| matches!(*vertex, Vertex::Function(it) if !self.links[it.file.index()].roots.is_empty() && is_wanted(it.file));
        let mut seen = FxHashSet::from_iter([Vertex::Function(function)]);
        let mut pending = vec![Vertex::Function(function)];
        while let Some(vertex) = pending.pop() {
            if is_start(&vertex) {
                return true;
            }
            let sources = self.reach.predecessors(vertex).iter().copied();
            pending.extend(sources.filter(|from| !vain.0.contains(from) && seen.insert(*from)));
        }
        vain.0.extend(seen);
        false
    }

    /// The tests, hooks and top levels of test files that may lead to a function. The search goes only as far as the
    /// iterator is followed.
    pub fn starts_leading_to(&self, function: FuncKey) -> impl Iterator<Item = FuncKey> {
        let is_start = |it: FuncKey| self.links[it.file.index()].roots.iter().any(|root| root.function == it.id);
        let mut seen = FxHashSet::from_iter([Vertex::Function(function)]);
        let mut pending = vec![Vertex::Function(function)];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Vertex::Function(start) if is_start(start) => return Some(start),
                    vertex => pending.extend(self.reach.predecessors(vertex).iter().filter(|&&from| seen.insert(from))),
                }
            }
        })
    }
}
