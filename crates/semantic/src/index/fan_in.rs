//! The callers of each function, whether or not a test reaches it.

use lacuna_ir::{FuncKey, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Index;
use super::graph::Vertex;
use crate::resolve::Program;

impl Index {
    /// For each function, the production functions of other files that call it, or a method that it overrides.
    pub fn outside_callers(&self, program: &Program) -> FxHashMap<FuncKey, FxHashSet<FuncKey>> {
        let graph = self.graph(program);
        let mut callers: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
        let files = program.file_ids().filter(|&file| program.role(file) == Role::Production);
        for edge in files.flat_map(|file| &self.links[file.index()].edges) {
            let Vertex::Function(caller) = edge.from else { continue };
            let mut note = |to: Vertex| {
                if let Vertex::Function(callee) = to
                    && callee.file != caller.file
                {
                    callers.entry(callee).or_default().insert(caller);
                }
            };
            match edge.to {
                Vertex::Dispatch { .. } => graph.successors(edge.to).iter().for_each(|step| note(step.to)),
                to => note(to),
            }
        }
        callers
    }
}
