//! Updates the fixed point after some files were relinked, in time proportional to the change.
//!
//! This is the delete-and-rederive algorithm. First, every vertex that may have depended on a removed step is
//! retracted. Then the search continues from what is left, and finds again whatever has another path. Ranks keep the
//! first phase short: a vertex stays if it has a step from an older vertex, which cannot depend on it in turn.

use lacuna_ir::FileId;
use rustc_hash::FxHashSet;

use super::Reach;
use super::search::Search;
use crate::index::graph::Vertex;
use crate::index::successors::{Graph, Step};

/// The places in which two versions of the graph may differ.
#[derive(Default)]
pub struct GraphChanges {
    /// The vertices whose steps may have changed.
    pub vertices: FxHashSet<Vertex>,
    /// The files whose roots may have changed.
    pub rooted_files: FxHashSet<FileId>,
}

impl Reach {
    pub fn repaired(&self, before: &Graph, now: &Graph, changes: GraphChanges) -> Reach {
        let GraphChanges { mut vertices, rooted_files } = changes;
        let steps = |graph: &Graph, from: Vertex| graph.successors(from).iter().copied().collect::<FxHashSet<_>>();
        let differs = |from| {
            before.name_looked_up_by(from) != now.name_looked_up_by(from) || steps(before, from) != steps(now, from)
        };
        vertices.retain(|&vertex| self.contains(vertex) && differs(vertex));
        let mut retraction = Retraction {
            reach: self.clone(),
            before,
            now,
            suspects: Vec::new(),
            to_revisit: vertices.clone(),
            rooted_files,
        };
        for &file in &retraction.rooted_files {
            let roots = &before.links[file.index()].roots;
            retraction.suspects.extend(roots.iter().map(|root| Vertex::Function(file.at(root.function))));
        }
        for &vertex in &vertices {
            retraction.drop_steps(vertex, &steps(now, vertex));
        }
        retraction.finish();
        // Unregister only after retracting. Retraction needs the gate table to drop the steps whose gate is no longer
        // reached.
        vertices.retain(|&vertex| retraction.reach.contains(vertex));
        retraction.unregister(&vertices);

        let Retraction { reach, to_revisit, rooted_files, .. } = retraction;
        let mut search = Search::new(now, reach);
        vertices.into_iter().for_each(|vertex| search.register(vertex));
        to_revisit.into_iter().for_each(|vertex| search.revisit(vertex));
        rooted_files.into_iter().for_each(|file| search.start_from_roots(file));
        search.finish()
    }
}

struct Retraction<'a, 'b, 'n> {
    reach: Reach,
    before: &'a Graph<'b>,
    now: &'a Graph<'n>,
    /// The vertices that have lost an incoming step.
    suspects: Vec<Vertex>,
    /// The vertices with an outgoing step that may be valid but is not recorded.
    to_revisit: FxHashSet<Vertex>,
    rooted_files: FxHashSet<FileId>,
}

impl Retraction<'_, '_, '_> {
    fn finish(&mut self) {
        while let Some(vertex) = self.suspects.pop() {
            if self.is_supported(vertex) {
                continue;
            }
            let Some(reached) = self.reach.vertices.remove(vertex) else { continue };
            self.to_revisit.extend(reached.predecessors);
            if let Vertex::Function(function) = vertex
                && self.now.root(function).is_some()
            {
                self.rooted_files.insert(function.file);
            }
            self.drop_steps(vertex, &FxHashSet::default());
            self.unregister(&FxHashSet::from_iter([vertex]));
            for (from, to) in self.reach.gated.list(vertex).to_vec() {
                self.drop_edge(from, to);
            }
        }
    }

    /// Removes the old steps out of a vertex, except those in `kept`.
    fn drop_steps(&mut self, from: Vertex, kept: &FxHashSet<Step>) {
        let steps = self.before.successors(from);
        steps.iter().filter(|step| !kept.contains(step)).for_each(|step| self.drop_edge(from, step.to));
    }

    /// Removes vertices from the `name_users` and `gated` tables. It takes many vertices at once, so that the long list
    /// of a gate that they share is scanned only once.
    fn unregister(&mut self, vertices: &FxHashSet<Vertex>) {
        let mut gates = FxHashSet::default();
        for &from in vertices {
            if let Some(name) = self.before.name_looked_up_by(from) {
                self.reach.name_users.remove_where(name, |&user| user == from);
            }
            gates.extend(self.before.successors(from).iter().filter_map(|step| step.gate));
        }
        gates.into_iter().for_each(|gate| self.reach.gated.remove_where(gate, |edge| vertices.contains(&edge.0)));
    }

    fn drop_edge(&mut self, from: Vertex, to: Vertex) {
        let Ok(position) = self.reach.predecessors(to).binary_search(&from) else { return };
        if let Some(reached) = self.reach.vertices.get_mut(to) {
            reached.predecessors.remove(position);
        }
        self.suspects.push(to);
        // Another step, with another gate, may connect the same two vertices.
        self.to_revisit.insert(from);
    }

    fn is_supported(&self, vertex: Vertex) -> bool {
        let rank_of = |vertex| self.reach.vertices.get(vertex).and_then(|reached| reached.rank);
        let Some(rank) = rank_of(vertex) else { return false };
        let is_older = |other: Vertex| rank_of(other).is_some_and(|other| other < rank);
        let leads_here = |from: Vertex| {
            let is_open = |step: &Step| step.to == vertex && step.gate.is_none_or(is_older);
            from.home().is_some() || self.before.successors(from).iter().any(is_open)
        };
        matches!(vertex, Vertex::Function(function) if self.now.root(function).is_some_and(|root| root.cuts.is_empty()))
            || self.reach.predecessors(vertex).iter().any(|&from| is_older(from) && leads_here(from))
    }
}
