//! Follows one test through all the code that it may run.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, Hit, Impact};
use crate::index::evidence::as_function;
use crate::index::graph::Vertex;

/// An index into `vertices` of the explored graph.
type VertexIndex = usize;

/// How to treat a step that needs an instance of some type to exist first.
#[derive(Clone, Copy, PartialEq)]
pub enum Gates {
    OpenedByTheTest,
    Open,
}

/// The part of the graph that any test may reach, in tables that threads can share.
#[derive(Default)]
pub struct ExploredGraph {
    vertices: Vec<Vertex>,
    indexes: FxHashMap<Vertex, VertexIndex>,
    /// The steps out of each vertex: the target, and the gate that must be reached first.
    steps: Vec<Vec<(VertexIndex, Option<VertexIndex>)>>,
}

impl ExploredGraph {
    pub fn explore(impact: &Impact, entries: &[Entry]) -> ExploredGraph {
        let graph = impact.index.graph(impact.program);
        let into_tests = impact.steps_into_tests().into_iter().into_group_map();
        let mut map = ExploredGraph::default();
        for &start in entries.iter().flat_map(|entry| entry.own.iter().chain(&entry.set_up)) {
            map.place(Vertex::Function(start));
        }
        while let Some(&from) = map.vertices.get(map.steps.len()) {
            let successors = graph.successors(from);
            let tests = into_tests.get(&from).into_iter().flatten().map(|&to| (to, None));
            let fragments = impact.steps_into_fragments(from).into_iter().map(|to| (to, None));
            let steps = successors.iter().map(|step| (step.to, step.gate)).chain(tests).chain(fragments);
            let steps = steps.map(|(to, gate)| (map.place(to), gate.map(|gate| map.place(gate)))).collect();
            map.steps.push(steps);
        }
        map
    }

    fn place(&mut self, vertex: Vertex) -> VertexIndex {
        *self.indexes.entry(vertex).or_insert_with(|| {
            self.vertices.push(vertex);
            self.vertices.len() - 1
        })
    }

    /// Prepares a search for these goals, each paired with the index of its touch.
    pub fn towards(&self, goals: impl Iterator<Item = (Vertex, usize)>, gates: Gates) -> Search<'_> {
        let mut touches = vec![Vec::new(); self.vertices.len()];
        for (vertex, touch) in goals {
            self.indexes.get(&vertex).into_iter().for_each(|&place| touches[place].push(touch));
        }
        let mut needs = vec![Vec::new(); self.vertices.len()];
        for (from, steps) in self.steps.iter().enumerate() {
            steps.iter().for_each(|&(to, gate)| needs[to].extend([from].into_iter().chain(gate)));
        }
        let mut matters = touches.iter().map(|touches| !touches.is_empty()).collect_vec();
        let mut pending = matters.iter().positions(|&is_goal| is_goal).collect_vec();
        while let Some(place) = pending.pop() {
            pending.extend(needs[place].iter().filter(|&&need| !std::mem::replace(&mut matters[need], true)));
        }
        Search { map: self, touches, matters, gates }
    }
}

pub struct Search<'m> {
    map: &'m ExploredGraph,
    touches: Vec<Vec<usize>>,
    /// For each vertex, whether it leads to a goal, or to a gate on the way to one. The search skips the others.
    matters: Vec<bool>,
    gates: Gates,
}

impl Search<'_> {
    /// Returns the entry's nearest hit, and the indexes of all touches that it reaches.
    pub fn from(&self, entry: &Entry) -> (Option<Hit>, FxHashSet<usize>) {
        let map = self.map;
        // A starting vertex is recorded as its own predecessor.
        let mut came_from: Vec<Option<VertexIndex>> = vec![None; map.vertices.len()];
        let mut waiting: FxHashMap<VertexIndex, Vec<(VertexIndex, VertexIndex)>> = FxHashMap::default();
        let mut goals = Vec::new();
        // Search from the test's body first, because those paths explain more than paths from its set-up.
        for starts in [&entry.own, &entry.set_up] {
            let starts = starts.iter().map(|&start| map.indexes[&Vertex::Function(start)]);
            let mut pending: VecDeque<_> = starts.filter(|&start| self.matters[start]).map(|it| (it, it)).collect();
            while let Some((from, at)) = pending.pop_front() {
                if came_from[at].is_some() {
                    continue;
                }
                came_from[at] = Some(from);
                goals.extend((!self.touches[at].is_empty()).then_some(at));
                pending.extend(waiting.remove(&at).unwrap_or_default());
                for &(to, gate) in
                    map.steps[at].iter().filter(|step| self.matters[step.0] && came_from[step.0].is_none())
                {
                    match gate.filter(|&gate| self.gates != Gates::Open && came_from[gate].is_none()) {
                        Some(gate) => waiting.entry(gate).or_default().push((at, to)),
                        None => pending.push_back((at, to)),
                    }
                }
            }
        }
        let hit = goals.first().map(|&goal| {
            let way = std::iter::successors(Some(goal), |&at| came_from[at].filter(|&from| from != at));
            let mut functions = way.filter_map(|at| as_function(map.vertices[at])).collect_vec();
            functions.reverse();
            Hit { touch: self.touches[goal][0], through_set_up: !entry.own.contains(&functions[0]), functions }
        });
        (hit, goals.into_iter().flat_map(|goal| self.touches[goal].iter().copied()).collect())
    }
}
