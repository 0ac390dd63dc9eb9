//! The fixed point of what tests reach.
//!
//! Tests with the same mocks share a world. What the world without mocks reaches is not visited again in the others,
//! so each of those adds only what lies beyond it.

mod repair;
mod search;

use std::num::NonZeroU32;
use std::sync::Arc;

use lacuna_ir::{Sym, TypeKey};
pub use repair::Damage;
use rustc_hash::{FxHashMap, FxHashSet};
use search::Search;

use super::graph::{Cut, Vertex};
use super::shared_map::SharedMap;
use super::successors::Graph;

/// A position in [`Worlds::cuts`].
type World = u32;

const UNMOCKED: World = 0;

/// A clone shares most of its memory, also after a repair.
#[derive(Clone, Default)]
pub struct Reach {
    vertices: SharedMap<Vertex, Reached>,
    /// The steps out of reached vertices that have a gate, open or shut, by that gate.
    gated: SharedMap<Vertex, Vec<(Vertex, Vertex)>>,
    /// The reached vertices whose steps depend on what has a certain name.
    askers: SharedMap<Sym, Vec<Vertex>>,
    worlds: Arc<Worlds>,
    last_rank: u32,
}

#[derive(Clone, Default)]
struct Reached {
    /// Sorted, unless a search is under way and `is_untidy`.
    predecessors: Vec<Vertex>,
    /// Sorted. It is empty once the world without mocks has come here.
    mocked_worlds: Box<[World]>,
    /// When it was found, if the world without mocks was the first to. What it rests on has a lower rank.
    rank: Option<NonZeroU32>,
    is_untidy: bool,
}

impl Reached {
    fn worlds(&self) -> &[World] {
        if self.mocked_worlds.is_empty() { &[UNMOCKED] } else { &self.mocked_worlds }
    }
}

#[derive(Clone)]
struct Worlds {
    cuts: Vec<Arc<[Cut]>>,
    numbers: FxHashMap<Arc<[Cut]>, World>,
}

impl Default for Worlds {
    fn default() -> Self {
        Worlds { cuts: vec![Arc::default()], numbers: FxHashMap::from_iter([(Arc::default(), UNMOCKED)]) }
    }
}

impl Reach {
    pub fn find(graph: &Graph) -> Reach {
        let mut search = Search::new(graph, Reach::default());
        graph.program.file_ids().for_each(|file| search.start_from_roots(file));
        search.finish()
    }

    pub fn contains(&self, vertex: Vertex) -> bool {
        self.vertices.get(vertex).is_some()
    }

    /// The vertices from which some world steps to this one.
    pub fn predecessors(&self, vertex: Vertex) -> &[Vertex] {
        self.vertices.get(vertex).map_or(&[], |reached| &reached.predecessors)
    }

    pub fn askers(&self, name: Sym) -> &[Vertex] {
        self.askers.list(name)
    }

    pub fn mocked_types(&self) -> FxHashSet<TypeKey> {
        let cuts = self.worlds.cuts.iter().flat_map(|cuts| cuts.iter());
        cuts.filter_map(|&cut| if let Cut::Type(ty) = cut { Some(ty) } else { None }).collect()
    }

    /// Each reached vertex with its predecessors.
    pub fn listing(&self) -> std::collections::BTreeMap<Vertex, &[Vertex]> {
        self.vertices.iter().map(|(&vertex, reached)| (vertex, &reached.predecessors[..])).collect()
    }

    fn world_of(&mut self, cuts: &[Cut]) -> World {
        self.worlds.numbers.get(cuts).copied().unwrap_or_else(|| {
            let worlds = Arc::make_mut(&mut self.worlds);
            let (world, cuts) = (worlds.cuts.len() as World, Arc::<[Cut]>::from(cuts));
            worlds.cuts.push(cuts.clone());
            worlds.numbers.insert(cuts, world);
            world
        })
    }
}
