//! Finds out whether a function may change the world outside its process.
//!
//! The sandbox protects Lacuna's own runs, but a generated test runs on the user's machine with the next `npm test`.
//! The planner has followed every step of a finished test. Where it lost track, the test is safe only if no branch of
//! the function, and nothing that the function calls, has such an effect.

use lacuna_ir::{FuncKey, LeftOut, NodeKey, Sym, TestSite};
use lacuna_language::probing::SideEffect;
use lacuna_semantic::resolve::{Callee, Resolver, Symbol, alternatives};
use rustc_hash::FxHashSet;

use super::{Pending, Plans};
use crate::mutants::function_around;

/// The first library call with a side effect that is `wanted`, in what a row of a plan may run.
pub fn of_row(resolver: &Resolver, pending: &Pending, row: usize, wanted: &[SideEffect]) -> Option<Sym> {
    let code = resolver.code(pending.file);
    let at_site = function_around(code, resolver.program.spans(pending.file), pending.row_sites[row].span);
    let subjects = code.function_ids().filter(|&id| code[id].name == pending.plan.subject.name.last());
    find(resolver, at_site.into_iter().chain(subjects).map(|id| pending.file.at(id)).collect(), wanted)
}

/// Leaves out the drafts that may delete files or start programs: a draft makes its call before it fails.
pub fn drop_destructive_drafts(resolver: &Resolver, plans: &mut Plans) {
    let refusal = |site: &TestSite, call: Sym| LeftOut {
        site: site.clone(),
        reason: format!("a test with made-up inputs might reach `{call}`; write it with that call mocked"),
        needs_draft: false,
    };
    for pending in std::mem::take(&mut plans.pending) {
        let kept = pending.with_rows(|row| {
            let is_draft = pending.plan.rows[row].expects.is_draft();
            let call = is_draft.then(|| of_row(resolver, &pending, row, &[SideEffect::Destructive])).flatten();
            plans.left_out.extend(call.map(|call| refusal(&pending.row_sites[row], call)));
            call.is_none()
        });
        plans.pending.extend(kept);
    }
}

fn find(resolver: &Resolver, mut unvisited: Vec<FuncKey>, wanted: &[SideEffect]) -> Option<Sym> {
    let mut seen: FxHashSet<_> = unvisited.iter().copied().collect();
    while let Some(function) = unvisited.pop() {
        let code = resolver.code(function.file);
        let side_effect = resolver.program.language(function.file).probing()?.side_effect;
        let nodes = code[function.id].body.into_iter().flat_map(|body| code.deep_descendants(body));
        for node in nodes.map(|node| function.to(node)) {
            let (path, functions) = targets(resolver, node);
            let mut paths = path.into_iter().flat_map(alternatives);
            if let Some(path) = paths.find(|path| side_effect(path).is_some_and(|effect| wanted.contains(&effect))) {
                return Some(path);
            }
            unvisited.extend(functions.into_iter().filter(|&callee| seen.insert(callee)));
        }
    }
    None
}

/// What a node calls or passes as a callback: a library function by its path, or functions of the workspace.
fn targets(resolver: &Resolver, node: NodeKey) -> (Option<Sym>, Vec<FuncKey>) {
    if resolver.code(node.file).callee(node.id).is_none() {
        return match resolver.symbol(node) {
            Some(Symbol::Library(path)) => (Some(path), Vec::new()),
            Some(Symbol::Function(function)) => (None, vec![function]),
            _ => (None, Vec::new()),
        };
    }
    match resolver.callee(node) {
        Callee::Library(path) => (Some(path), Vec::new()),
        Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. } => (None, candidates),
        Callee::Convert(_) | Callee::Unknown => (None, Vec::new()),
    }
}
