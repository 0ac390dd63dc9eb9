//! Estimates how likely a bug in some code is, and how much harm it would do.

use std::path::PathBuf;

use itertools::Itertools;
use lacuna_ir::{BinaryOp, FileId, FileIr, FuncId, FuncKey, Node, NodeId, Parent, Role};
use lacuna_semantic::cases::deserves_test;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::Program;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

/// How many recent commits changed each file.
pub type Activity = FxHashMap<PathBuf, usize>;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Risk {
    pub complexity: usize,
    /// The number of production functions in other files that call the code.
    pub callers: usize,
    pub commits: usize,
}

impl Risk {
    /// The risk as one number. Callers and commits count logarithmically, since a tenth caller or commit adds less risk
    /// than the first.
    pub fn value(self) -> f64 {
        let factor = |count: usize| 1.0 + (1.0 + count as f64).log2();
        self.complexity as f64 * factor(self.callers) * factor(self.commits)
    }
}

pub struct Risks<'a> {
    program: &'a Program,
    activity: &'a Activity,
    callers: FxHashMap<FuncKey, FxHashSet<FuncKey>>,
}

impl<'a> Risks<'a> {
    pub fn new(program: &'a Program, index: &Index, activity: &'a Activity) -> Self {
        Risks { program, activity, callers: index.outside_callers(program) }
    }

    /// The combined risk of some of a file's [`outermost_functions`].
    pub fn of(&self, file: FileId, functions: &[FuncId]) -> Risk {
        let code = self.program.code(file);
        Risk {
            complexity: functions.iter().filter(|&&id| deserves_test(code, id)).map(|&id| complexity(code, id)).sum(),
            callers: functions.iter().filter_map(|&id| self.callers.get(&file.at(id))).flatten().unique().count(),
            commits: self.activity.get(&self.program.source(file).path).copied().unwrap_or_default(),
        }
    }
}

/// The production files that have something to test, the riskiest first.
pub fn riskiest_files(program: &Program, index: &Index, activity: &Activity) -> Vec<PathBuf> {
    let risks = Risks::new(program, index, activity);
    let files = program.file_ids().filter(|&file| program.role(file) == Role::Production);
    let rated = files.map(|file| (file, risks.of(file, &outermost_functions(program.code(file))).value()));
    let ranked = rated.filter(|&(_, risk)| risk > 0.0).sorted_by(|a, b| b.1.total_cmp(&a.1));
    ranked.map(|(file, _)| program.source(file).path.clone()).collect()
}

/// The named functions and methods that are not nested in another named function.
pub fn outermost_functions(code: &FileIr) -> Vec<FuncId> {
    let is_named = |scope: Parent| matches!(scope, Parent::Function(id) if code[id].is_written());
    code.function_ids().filter(|&id| code[id].is_written() && !code.scopes(code[id].parent).any(is_named)).collect()
}

/// The cyclomatic complexity of a function: one, plus one for each decision in it or in its nested functions.
pub fn complexity(code: &FileIr, function: FuncId) -> usize {
    let decides = |node: &NodeId| match &code[*node] {
        Node::If { .. } | Node::Loop { .. } | Node::Each { .. } | Node::Catch { .. } => true,
        Node::Arm { labels, .. } => labels.iter().any(|&label| code[label] != Node::Default),
        Node::Binary { op, .. } => matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Coalesce),
        _ => false,
    };
    1 + code[function].body.map_or(0, |body| code.deep_descendants(body).filter(decides).count())
}
