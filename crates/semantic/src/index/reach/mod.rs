//! The fixed point of what tests reach.
//!
//! A "world" is a set of active mocks, shared by all tests that have the same ones. The search runs once for each
//! world. It skips vertices that the world without mocks has reached, so each other world adds only what lies beyond
//! those.

mod repair;
mod search;

use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;
use std::sync::Arc;

use lacuna_ir::{Sym, TypeKey};
pub use repair::GraphChanges;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use search::Search;
use xxhash_rust::xxh3::xxh3_64;

use super::graph::{Cut, Vertex};
use super::shared_map::SharedMap;
use super::successors::Graph;

/// An index into [`Worlds::cuts`].
type World = u32;

const UNMOCKED: World = 0;

/// The reached vertices. A clone shares most of its memory with the original, even after a repair.
#[derive(Clone, Default)]
pub struct Reach {
    vertices: SharedMap<Vertex, Reached>,
    /// The gated steps out of reached vertices, as pairs of source and target. They are keyed by their gate, the vertex
    /// that must be reached before they can be taken, whether or not it is reached yet.
    gated: SharedMap<Vertex, Vec<(Vertex, Vertex)>>,
    /// For each name, the reached vertices whose steps depend on the declarations with that name.
    name_users: SharedMap<Sym, Vec<Vertex>>,
    worlds: Arc<Worlds>,
    last_rank: u32,
}

#[derive(Clone, Default)]
struct Reached {
    /// The vertices that lead here. The list is sorted unless `is_unsorted` is set, which happens only during a search.
    predecessors: Vec<Vertex>,
    /// The worlds with mocks that reach this vertex, sorted. Empty once the world without mocks has reached it.
    mocked_worlds: Box<[World]>,
    /// The order in which the vertex was found. The vertices that led to it have lower ranks. This is `None` if a world
    /// with mocks found the vertex first.
    rank: Option<NonZeroU32>,
    is_unsorted: bool,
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

    /// Sorts the reached vertices into groups, and hashes each group's vertices with their predecessors.
    pub fn hashes_by<Group: Eq + Hash>(&self, group_of: impl Fn(Vertex) -> Group) -> FxHashMap<Group, u64> {
        let mut hashes = FxHashMap::default();
        for (&vertex, reached) in self.vertices.iter() {
            let hash = FxBuildHasher.hash_one((vertex, &reached.predecessors));
            // The sum does not depend on the order. Its terms are mixed first, since sums of Fx hashes cancel out easily.
            let sum: &mut u64 = hashes.entry(group_of(vertex)).or_default();
            *sum = sum.wrapping_add(xxh3_64(&hash.to_le_bytes()));
        }
        hashes
    }

    pub fn name_users(&self, name: Sym) -> &[Vertex] {
        self.name_users.list(name)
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
            let world = worlds.cuts.len() as World;
            let cuts = Arc::<[Cut]>::from(cuts);
            worlds.cuts.push(cuts.clone());
            worlds.numbers.insert(cuts, world);
            world
        })
    }
}
