//! The fixed point of what tests reach.
//!
//! Tests with the same mocks share a world. What the world without mocks reaches is not visited again in the others,
//! so each of those adds only what lies beyond it.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Cut, Vertex};
use super::successors::{Graph, Step};
use crate::model::{FuncId, FuncKey, Key, TypeKey};

#[derive(Default)]
pub struct Reach {
    /// Each reached vertex, with those that lead to it.
    predecessors: FxHashMap<Vertex, Vec<Vertex>>,
}

impl Reach {
    pub fn contains(&self, vertex: Vertex) -> bool {
        self.predecessors.contains_key(&vertex)
    }

    pub fn predecessors(&self, vertex: Vertex) -> &[Vertex] {
        self.predecessors.get(&vertex).map_or(&[], Vec::as_slice)
    }

    pub fn find(graph: &Graph) -> Reach {
        let mut worlds: BTreeMap<&[Cut], Vec<Vertex>> = BTreeMap::from([(&[][..], Vec::new())]);
        for (file, links) in graph.program.file_ids().zip(graph.links) {
            for root in &links.roots {
                worlds.entry(&root.cuts).or_default().push(Vertex::Function(file.at(root.function)));
            }
        }
        let mut search = Search {
            graph,
            cuts: worlds.keys().copied().collect(),
            reach: Reach::default(),
            visited: FxHashSet::default(),
            pending: Vec::new(),
            waiting: FxHashMap::default(),
        };
        for (world, roots) in worlds.into_values().enumerate() {
            roots.into_iter().for_each(|root| search.arrive(world, None, root));
            search.run();
        }
        let mut reach = search.reach;
        for predecessors in reach.predecessors.values_mut() {
            predecessors.sort_unstable();
            predecessors.dedup();
        }
        reach
    }
}

/// A position in [`Search::cuts`].
type World = usize;

const UNMOCKED: World = 0;

struct Search<'a> {
    graph: &'a Graph<'a>,
    cuts: Vec<&'a [Cut]>,
    reach: Reach,
    visited: FxHashSet<(World, Vertex)>,
    pending: Vec<(World, Vertex)>,
    /// Edges by the gate that they wait for.
    waiting: FxHashMap<Vertex, Vec<(World, Vertex, Vertex)>>,
}

impl Search<'_> {
    fn run(&mut self) {
        while let Some((world, from)) = self.pending.pop() {
            for (world, from, to) in self.waiting.remove(&from).unwrap_or_default() {
                self.arrive(world, Some(from), to);
            }
            for step in self.graph.successors(from) {
                match step.gate {
                    _ if self.cuts[world].iter().any(|&cut| self.graph.blocks(cut, from, step)) => {}
                    Some(gate) if !self.reach.contains(gate) => {
                        self.waiting.entry(gate).or_default().push((world, from, step.to))
                    }
                    _ => self.arrive(world, Some(from), step.to),
                }
            }
        }
    }

    fn arrive(&mut self, world: World, from: Option<Vertex>, to: Vertex) {
        let predecessors = self.reach.predecessors.entry(to).or_default();
        predecessors.extend(from);
        if !self.visited.contains(&(UNMOCKED, to)) && self.visited.insert((world, to)) {
            self.pending.push((world, to));
        }
    }
}

impl Graph<'_> {
    /// Whether a mock keeps a step from being taken.
    pub fn blocks(&self, cut: Cut, from: Vertex, step: Step) -> bool {
        let comes_from_outside = |function: FuncKey| from.home() != Some(function.file);
        let is_replaced =
            |ty: TypeKey, mocked| self.type_links(ty).ancestors.contains(&mocked) && !self.is_constructed(ty);
        match (cut, step.to, step.gate) {
            (Cut::Module(module), Vertex::Function(function), _) => {
                function.file == module && comes_from_outside(function) && function.id != FuncId::TOP_LEVEL
            }
            (Cut::Module(module), Vertex::Made(Key { file, .. }) | Vertex::Built(Key { file, .. }), _) => {
                file == module && from.home() != Some(module)
            }
            (Cut::Export(replaced), Vertex::Function(function), _) => {
                function == replaced && comes_from_outside(function)
            }
            (Cut::Method(replaced), Vertex::Function(function), _) => function == replaced,
            (Cut::Type(mocked), _, Some(Vertex::Made(ty))) | (Cut::Type(mocked), Vertex::Built(ty), _) => {
                is_replaced(ty, mocked)
            }
            _ => false,
        }
    }
}
