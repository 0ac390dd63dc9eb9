//! What the tests that expect a failure reach. Their mocks are not heeded, so it may be too much, never too little.

use rustc_hash::FxHashSet;

use super::graph::Vertex;
use super::reach::Reach;
use super::successors::Graph;

pub fn find(graph: &Graph, reach: &Reach) -> FxHashSet<Vertex> {
    let files = graph.program.file_ids().zip(graph.links);
    let mut pending: Vec<_> = files
        .flat_map(|(file, links)| links.failing.iter().map(move |&test| Vertex::Function(file.at(test))))
        .collect();
    let mut found: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(from) = pending.pop() {
        let steps = graph.successors(from).into_iter().map(|step| step.to);
        pending.extend(steps.filter(|&to| reach.contains(to) && found.insert(to)));
    }
    found
}
