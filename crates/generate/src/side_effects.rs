//! Finds out whether a test may change the world outside its process.
//!
//! The sandbox protects Lacuna's own runs, but a generated test runs on the user's machine with the next `npm test`.
//! The planner has followed every step of a finished test's call. Where it lost track, the test is safe only if no branch
//! of the function, and nothing that the function calls, has such an effect. Every test also loads the function's file.

use lacuna_ir::{FileId, FuncId, FuncKey, FunctionKind, LeftOut, Node, NodeKey, Obstacle, Sym, TestSite};
use lacuna_language::probing::SideEffect;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Callee, Resolver, Symbol, alternatives};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Pending, Plans};
use crate::mutants::function_around;

/// The first library call with this kind of effect, in what a row of a plan may run.
pub fn of_row(resolver: &Resolver, pending: &Pending, row: usize, effect: SideEffect) -> Option<Sym> {
    let code = resolver.code(pending.file);
    let at_site = function_around(code, resolver.program.spans(pending.file), pending.row_sites[row].span);
    let subjects = code.function_ids().filter(|&id| code[id].name == pending.plan.subject.name.last());
    of_functions(resolver, at_site.into_iter().chain(subjects).map(|id| pending.file.at(id)), effect)
}

/// The first library call with this kind of effect, in what a test of the `tested` functions may run.
pub fn of_functions(resolver: &Resolver, tested: impl IntoIterator<Item = FuncKey>, effect: SideEffect) -> Option<Sym> {
    let mut functions = Vec::new();
    for function in tested {
        functions.push(function);
        // The test builds the receiver and the arguments before it makes the call.
        let parameters = resolver[function].params.iter().map(|&parameter| resolver.var_ty(function.to(parameter)));
        for ty in parameters.filter_map(|ty| ty.declaration()).chain(resolver.owner(function)) {
            functions.extend(resolver.constructors(ty));
            let code = resolver.code(ty.file);
            let is_initializer =
                |&id: &FuncId| code[id].kind == FunctionKind::Initializer && code.enclosing_type(id) == Some(ty.id);
            functions.extend(code.function_ids().filter(is_initializer).map(|id| ty.to(id)));
        }
    }
    find(resolver, functions.into_iter().filter_map(|function| body_of(resolver, function)).collect(), effect)
}

/// Leaves out the tests that may delete files or start programs. Drafts are checked too, because a draft makes its call
/// before it fails.
pub fn drop_destructive_tests(resolver: &Resolver, index: &Index, plans: &mut Plans) {
    let mut loading = Loading { resolver, index, own_effects: FxHashMap::default() };
    let mut by_file = FxHashMap::default();
    let refusal = |site: &TestSite, reason: String| LeftOut {
        site: site.clone(),
        reason: Obstacle::SideEffect.because(reason),
        needs_draft: false,
    };
    plans.probes.retain(|probe| by_file.entry(probe.file).or_insert_with(|| loading.effect_of(probe.file)).is_none());
    for pending in std::mem::take(&mut plans.pending) {
        if let Some(call) = *by_file.entry(pending.file).or_insert_with(|| loading.effect_of(pending.file)) {
            let reason = format!("merely loading its file calls `{call}`; move the function to a file that does not");
            plans.left_out.extend(pending.left_out(Obstacle::SideEffect.because(reason)));
            continue;
        }
        let kept = pending.with_rows(|row| {
            let is_draft = pending.plan.rows[row].expects.is_draft();
            let call = is_draft.then(|| of_row(resolver, &pending, row, SideEffect::Destructive)).flatten();
            let reason =
                |call| format!("a test with made-up inputs might reach `{call}`; write it with that call mocked");
            plans.left_out.extend(call.map(|call| refusal(&pending.row_sites[row], reason(call))));
            call.is_none()
        });
        plans.pending.extend(kept);
    }
}

/// Finds the destructive calls that loading a file always makes, as in a build script.
struct Loading<'a> {
    resolver: &'a Resolver<'a>,
    index: &'a Index,
    /// For each file, the library path of a destructive call that its own top-level code makes, or `None` if it makes
    /// none.
    own_effects: FxHashMap<FileId, Option<Sym>>,
}

impl Loading<'_> {
    fn effect_of(&mut self, file: FileId) -> Option<Sym> {
        let resolver = self.resolver;
        let mut seen = FxHashSet::from_iter([file]);
        let mut unvisited = vec![file];
        while let Some(file) = unvisited.pop() {
            // If existing tests already load the file, a new test adds no risk by loading it too.
            if self.index.is_reached(file.at(FuncId::TOP_LEVEL)) {
                continue;
            }
            if let Some(call) = *self.own_effects.entry(file).or_insert_with(|| top_level_effect(resolver, file)) {
                return Some(call);
            }
            for import in resolver.code(file).imports.iter().filter(|import| !import.type_only) {
                if let Some(Symbol::Module(imported)) = resolver.module(file, import.from) {
                    unvisited.extend(seen.insert(imported).then_some(imported));
                }
            }
        }
        None
    }
}

/// The library path of a destructive call that a file's top-level code makes. Calls under a condition do not count,
/// since `if (require.main === module) main()` is how a script stays importable.
fn top_level_effect(resolver: &Resolver, file: FileId) -> Option<Sym> {
    let code = resolver.code(file);
    let calls = code.descendants(code[FuncId::TOP_LEVEL].body?).filter(|&node| code.callee(node).is_some());
    let mut called = Vec::new();
    for call in calls.filter(|&call| !code.ancestors(call).any(|outer| matches!(code[outer], Node::If { .. }))) {
        let (path, bodies) = targets(resolver, file.at(call));
        if let Some(path) = with_effect(resolver, file, path, SideEffect::Destructive) {
            return Some(path);
        }
        called.extend(bodies);
    }
    find(resolver, called, SideEffect::Destructive)
}

/// Searches pieces of code, and all that they call or refer to, for a library call with an effect.
fn find(resolver: &Resolver, mut unvisited: Vec<NodeKey>, effect: SideEffect) -> Option<Sym> {
    let mut seen: FxHashSet<_> = unvisited.iter().copied().collect();
    while let Some(root) = unvisited.pop() {
        for node in resolver.code(root.file).deep_descendants(root.id) {
            let (path, more) = targets(resolver, root.to(node));
            if let Some(path) = with_effect(resolver, root.file, path, effect) {
                return Some(path);
            }
            unvisited.extend(more.into_iter().filter(|&code| seen.insert(code)));
        }
    }
    None
}

fn with_effect(resolver: &Resolver, file: FileId, path: Option<Sym>, effect: SideEffect) -> Option<Sym> {
    let side_effect = resolver.program.language(file).probing()?.side_effect;
    alternatives(path?).into_iter().find(|path| side_effect(path) == Some(effect))
}

/// What a node calls or refers to: a library function by its path, or code in the workspace. The value of a variable is
/// such code, since it may be a table of functions.
fn targets(resolver: &Resolver, node: NodeKey) -> (Option<Sym>, Vec<NodeKey>) {
    if resolver.code(node.file).callee(node.id).is_none() {
        return match resolver.symbol(node) {
            Some(Symbol::Library(path)) => (Some(path), Vec::new()),
            Some(Symbol::Function(function)) => (None, Vec::from_iter(body_of(resolver, function))),
            Some(Symbol::Var(variable)) => (None, Vec::from_iter(resolver.fixed_value(variable))),
            Some(Symbol::Value(value)) => (None, vec![value]),
            _ => (None, Vec::new()),
        };
    }
    match resolver.callee(node) {
        Callee::Library(path) => (Some(path), Vec::new()),
        Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. } => {
            (None, candidates.into_iter().filter_map(|function| body_of(resolver, function)).collect())
        }
        Callee::Convert(_) | Callee::Unknown => (None, Vec::new()),
    }
}

fn body_of(resolver: &Resolver, function: FuncKey) -> Option<NodeKey> {
    Some(function.to(resolver[function].body?))
}
