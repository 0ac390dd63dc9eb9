//! Follows steps forwards until nothing new is found.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::num::NonZeroU32;

use lacuna_ir::{FileId, trim};

use super::{Reach, Reached, UNMOCKED, World};
use crate::index::graph::Vertex;
use crate::index::successors::{Graph, Step};

pub struct Search<'a, 'g> {
    graph: &'a Graph<'g>,
    reach: Reach,
    /// Vertices that no world had reached, whose gates are yet to be seen to.
    fresh: Vec<Vertex>,
    /// Breadth first, so that little rests on any one vertex, and a repair has little to take back.
    unmocked: VecDeque<Vertex>,
    mocked: Vec<(World, Vertex)>,
    untidy: Vec<Vertex>,
}

impl<'a, 'g> Search<'a, 'g> {
    pub fn new(graph: &'a Graph<'g>, reach: Reach) -> Self {
        Search { graph, reach, fresh: Vec::new(), unmocked: VecDeque::new(), mocked: Vec::new(), untidy: Vec::new() }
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

    /// Notes what the steps out of a reached vertex depend on.
    pub fn register(&mut self, from: Vertex) {
        if from.home().is_some() {
            return;
        }
        self.graph.name_asked_by(from).into_iter().for_each(|name| self.reach.askers.push(name, from));
        for step in self.graph.successors(from).iter() {
            step.gate.into_iter().for_each(|gate| self.reach.gated.push(gate, (from, step.to)));
        }
    }

    pub fn finish(mut self) -> Reach {
        loop {
            if let Some(vertex) = self.fresh.pop() {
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
        for vertex in self.untidy {
            let Some(reached) = self.reach.vertices.get_mut(vertex) else { continue };
            tidy(&mut reached.predecessors);
            trim(&mut reached.predecessors);
            reached.is_untidy = false;
        }
        self.reach
    }

    fn leave(&mut self, world: World, from: Vertex) {
        if world != UNMOCKED && self.reach.vertices.get(from).is_some_and(|it| it.mocked_worlds.is_empty()) {
            return;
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
                self.fresh.push(to);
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
            self.untidy.push(to);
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
    /// False if the world need not go on from here.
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

    /// True if that has made it untidy.
    fn add_predecessor(&mut self, from: Vertex) -> bool {
        let list = &mut self.predecessors;
        if list.last() == Some(&from) || (!self.is_untidy && list.binary_search(&from).is_ok()) {
            return false;
        }
        // Each world brings the same ones again.
        if list.len() == list.capacity() {
            tidy(list);
            list.reserve_exact(list.len().max(1));
        }
        list.push(from);
        list.len() > 1 && !std::mem::replace(&mut self.is_untidy, true)
    }
}

/// The stable sort is the fast one where most is in order.
fn tidy(vertices: &mut Vec<Vertex>) {
    vertices.sort();
    vertices.dedup();
}
