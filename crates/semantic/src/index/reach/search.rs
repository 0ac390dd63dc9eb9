//! Follows steps forwards until nothing new is found.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::num::NonZeroU32;

use itertools::Itertools;
use lacuna_ir::{FileId, trim};

use super::{Reach, Reached, UNMOCKED, World};
use crate::index::graph::Vertex;
use crate::index::successors::{Graph, Step};

pub struct Search<'a, 'g> {
    graph: &'a Graph<'g>,
    reach: Reach,
    /// The newly reached vertices that still have to be registered, and whose waiting gated steps have yet to be taken.
    newly_reached: Vec<Vertex>,
    /// The queue of the world without mocks. Breadth-first order keeps dependency chains short, which keeps repairs
    /// small.
    unmocked: VecDeque<Vertex>,
    mocked: Vec<(World, Vertex)>,
    unsorted: Vec<Vertex>,
}

impl<'a, 'g> Search<'a, 'g> {
    pub fn new(graph: &'a Graph<'g>, reach: Reach) -> Self {
        Search {
            graph,
            reach,
            newly_reached: Vec::new(),
            unmocked: VecDeque::new(),
            mocked: Vec::new(),
            unsorted: Vec::new(),
        }
    }

    pub fn start_from_roots(&mut self, file: FileId) {
        for root in &self.graph.links[file.index()].roots {
            let world = self.reach.world_of(&root.cuts);
            self.arrive(world, None, Vertex::Function(file.at(root.function)));
        }
    }

    /// Takes the steps out of a reached vertex again.
    pub fn revisit(&mut self, vertex: Vertex) {
        for world in self.reach.vertices.get(vertex).map_or(&[][..], Reached::worlds).to_vec() {
            self.queue(world, vertex);
        }
    }

    /// Records the names and gates on which the steps out of a reached vertex depend.
    pub fn register(&mut self, from: Vertex) {
        if from.home().is_some() {
            return;
        }
        self.graph.name_looked_up_by(from).into_iter().for_each(|name| self.reach.name_users.push(name, from));
        for step in self.graph.successors(from).iter() {
            step.gate.into_iter().for_each(|gate| self.reach.gated.push(gate, (from, step.to)));
        }
    }

    pub fn finish(mut self) -> Reach {
        loop {
            if let Some(vertex) = self.newly_reached.pop() {
                self.register(vertex);
                self.open(vertex);
            } else if let Some(vertex) = self.unmocked.pop_front() {
                self.leave(UNMOCKED, vertex);
            } else if let Some((world, vertex)) = self.mocked.pop() {
                self.leave(world, vertex);
            } else {
                break;
            }
        }
        for vertex in self.unsorted {
            let Some(reached) = self.reach.vertices.get_mut(vertex) else { continue };
            sort_and_dedup(&mut reached.predecessors);
            trim(&mut reached.predecessors);
            reached.is_unsorted = false;
        }
        self.reach
    }

    fn leave(&mut self, world: World, from: Vertex) {
        if world != UNMOCKED && self.reach.vertices.get(from).is_some_and(|it| it.mocked_worlds.is_empty()) {
            return;
        }
        // Most vertices have stored edges, which need not be collected first.
        if let Some(file) = from.home() {
            let ends = self.graph.links[file.index()].edges_from(from).map(|edge| edge.to).dedup();
            return ends.for_each(|to| self.take(world, from, Step { to, gate: None }));
        }
        for &step in self.graph.successors(from).iter() {
            if step.gate.is_none_or(|gate| self.reach.contains(gate)) {
                self.take(world, from, step);
            }
        }
    }

    fn open(&mut self, gate: Vertex) {
        for (from, to) in self.reach.gated.list(gate).to_vec() {
            for world in self.reach.vertices.get(from).map_or(&[][..], Reached::worlds).to_vec() {
                self.take(world, from, Step { to, gate: Some(gate) });
            }
        }
    }

    fn take(&mut self, world: World, from: Vertex, step: Step) {
        if !self.reach.worlds.cuts[world as usize].iter().any(|&cut| self.graph.blocks(cut, from, step)) {
            self.arrive(world, Some(from), step.to);
        }
    }

    fn arrive(&mut self, world: World, from: Option<Vertex>, to: Vertex) {
        let (reached, is_new_here) = match self.reach.vertices.entry(to) {
            Entry::Vacant(entry) => {
                self.newly_reached.push(to);
                self.reach.last_rank += 1;
                let reached = match world {
                    UNMOCKED => Reached { rank: NonZeroU32::new(self.reach.last_rank), ..Reached::default() },
                    _ => Reached { mocked_worlds: Box::new([world]), ..Reached::default() },
                };
                (entry.insert(reached), true)
            }
            Entry::Occupied(entry) => {
                let reached = entry.into_mut();
                let is_new_here = reached.admit(world);
                (reached, is_new_here)
            }
        };
        if let Some(from) = from
            && reached.add_predecessor(from)
        {
            self.unsorted.push(to);
        }
        if is_new_here {
            self.queue(world, to);
        }
    }

    fn queue(&mut self, world: World, vertex: Vertex) {
        if world == UNMOCKED { self.unmocked.push_back(vertex) } else { self.mocked.push((world, vertex)) }
    }
}

impl Reached {
    /// Records that a world has reached this vertex, and returns whether the search must continue from here.
    fn admit(&mut self, world: World) -> bool {
        let known = &self.mocked_worlds;
        match known.binary_search(&world) {
            Ok(_) => return false,
            _ if known.is_empty() => return false,
            _ if world == UNMOCKED => self.mocked_worlds = Box::default(),
            Err(place) => self.mocked_worlds = [&known[..place], &[world], &known[place..]].concat().into(),
        }
        true
    }

    /// Adds a predecessor, and returns whether that has newly made the list unsorted.
    fn add_predecessor(&mut self, from: Vertex) -> bool {
        let list = &mut self.predecessors;
        if list.last() == Some(&from) || (!self.is_unsorted && list.binary_search(&from).is_ok()) {
            return false;
        }
        // Each world adds the same predecessors again, so remove duplicates before growing the list.
        if list.len() == list.capacity() {
            sort_and_dedup(list);
            list.reserve_exact(list.len().max(1));
        }
        list.push(from);
        list.len() > 1 && !std::mem::replace(&mut self.is_unsorted, true)
    }
}

/// Sorts and deduplicates. The stable sort is used because it is faster on nearly sorted input.
fn sort_and_dedup(vertices: &mut Vec<Vertex>) {
    vertices.sort();
    vertices.dedup();
}
