//! Finds the code that is reached by tests which expect a failure. Mocks are ignored, so the result may be too large
//! but is never too small.

use std::collections::VecDeque;

use dashmap::DashMap;
use lacuna_ir::FuncKey;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Index;
use super::graph::Vertex;

/// How many vertices are searched for the tests of one function.
const MAX_SEARCHED: usize = 300;

/// For each vertex checked so far, whether a test that expects a failure reaches it. Threads share this cache.
pub type Known = DashMap<Vertex, bool, FxBuildHasher>;

impl Index {
    /// Whether a function is a test that expects a failure, or a hook of such a test.
    pub fn expects_failure(&self, test: FuncKey) -> bool {
        self.links_of(test.file).failing.binary_search(&test.id).is_ok()
    }

    /// The tests that expect a failure and reach the function, nearest first. A `None` says that the search has given up,
    /// since the function has too many indirect callers.
    pub fn failing_tests(&self, function: FuncKey) -> impl Iterator<Item = Option<FuncKey>> {
        let mut seen = FxHashSet::from_iter([Vertex::Function(function)]);
        let mut pending = VecDeque::from([Vertex::Function(function)]);
        std::iter::from_fn(move || {
            while let Some(vertex) = pending.pop_front() {
                let callers = self.predecessors(vertex);
                if seen.len() + callers.len() > MAX_SEARCHED {
                    pending.clear();
                    return Some(None);
                }
                pending.extend(callers.iter().filter(|&&from| seen.insert(from)));
                if let Vertex::Function(test) = vertex
                    && self.expects_failure(test)
                {
                    return Some(Some(test));
                }
            }
            None
        })
    }

    /// Whether a test that expects a failure reaches the function.
    pub fn is_expected_to_fail(&self, function: FuncKey) -> bool {
        let is_expected = self.has_failing_test(function);
        self.note_failure(function, is_expected);
        is_expected
    }

    fn has_failing_test(&self, function: FuncKey) -> bool {
        let goal = Vertex::Function(function);
        let is_failing_test = |vertex: Vertex| matches!(vertex, Vertex::Function(test) if self.links[test.file.index()].failing.binary_search(&test.id).is_ok());
        let mut leads_to = FxHashMap::from_iter([(goal, None)]);
        let mut found = vec![goal];
        let mut next = 0;
        while let Some(&vertex) = found.get(next) {
            next += 1;
            let known = self.failing.get(&vertex).map(|known| *known);
            if known == Some(true) || is_failing_test(vertex) {
                for on_the_way in std::iter::successors(Some(vertex), |vertex| leads_to[vertex]) {
                    self.failing.insert(on_the_way, true);
                }
                return true;
            }
            for &from in self.reach.predecessors(vertex).iter().filter(|_| known.is_none()) {
                leads_to.entry(from).or_insert_with(|| {
                    found.push(from);
                    Some(vertex)
                });
            }
        }
        for vertex in found {
            self.failing.insert(vertex, false);
        }
        false
    }
}
