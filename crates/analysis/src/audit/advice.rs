//! Recommends how to test a class: the technique, and the `lacuna generate` command to start with.

use std::cmp::Reverse;

use itertools::Itertools;
use lacuna_ir::{FileFacts, FuncId, GenerationRequest, Layer, Modifiers, Node, Target, TestKind, TestSite};
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver};
use lacuna_semantic::{cases, layers};
use rustc_hash::FxHashSet;

use super::classes::{Class, ClassMembers};
use super::risk::{complexity, outermost_functions};

/// For how many functions of each class tests are planned, to see which command to suggest. Planning for all functions
/// would take ten times as long as the rest of the audit.
const FUNCTIONS_TRIED: usize = 3;

pub fn layer(resolver: &Resolver, index: &Index, members: &ClassMembers) -> Layer {
    match members.ty {
        Some(ty) => layers::of_type(resolver, index, ty),
        None => layers::of_file(resolver, index, members.file),
    }
}

pub fn technique(resolver: &Resolver, layer: Layer, members: &ClassMembers) -> &'static str {
    let has_cases = || {
        let evaluator = Evaluator::new(resolver);
        let file = members.file;
        members.functions.iter().any(|&id| !cases::of(&evaluator, file.at(id)).is_empty())
    };
    let computes = |&id: &FuncId| {
        let code = resolver.code(members.file);
        let function = &resolver[members.file.at(id)];
        let mut nodes = function.body.into_iter().flat_map(|body| code.descendants(body));
        let gives_value =
            |node| matches!(code[node], Node::Return(Some(value)) if !matches!(code[value], Node::Function(_)));
        !function.params.is_empty() && !function.modifiers.contains(Modifiers::ASYNC) && nodes.any(gives_value)
    };
    match layer {
        Layer::Domain if has_cases() => "boundary",
        // Without a limit or a case to aim at, properties that hold for all inputs are the best thing to test.
        Layer::Domain if 2 * members.functions.iter().filter(|id| computes(id)).count() > members.functions.len() => {
            "property"
        }
        Layer::Domain | Layer::Service | Layer::EventHandler => "unit with mocks",
        Layer::Repository => "integration",
        Layer::Controller => "contract",
    }
}

/// Sets the suggested `lacuna generate` command of the first `limit` classes that need tests. The tests are really
/// planned, so that no command is suggested that would write nothing.
pub fn add_commands(program: &Program, index: &Index, classes: &mut [Class], limit: usize) {
    let in_need = classes.iter_mut().filter(|class| class.estimated_tests > 0).take(limit);
    for (fitting, classes) in in_need.into_group_map_by(|class| class.layer.test_kind()) {
        let kinds = TestKind::DEFAULT.into_iter().chain([fitting]).unique().collect();
        let targets = classes.iter().flat_map(|class| targets(program, class)).collect();
        let generated =
            lacuna_generate::generate(program, index, &GenerationRequest { targets, kinds, drafts: true }, &[]);
        let tests = generated.edits.iter().flat_map(|edit| &edit.tests);
        let finished: FxHashSet<_> = tests.filter(|it| !it.is_draft).map(|it| (&it.symbol, it.kind)).collect();
        let served = generated.served.iter().into_group_map_by(|site| &site.path);
        for class in classes {
            let file = class.members.file;
            let spans = program.spans(class.members.file);
            let is_own =
                |site: &&&TestSite| class.members.functions.iter().any(|&id| spans[id].whole.touches(site.span));
            let own = served.get(&program.source(file).path).into_iter().flatten().filter(is_own);
            let (ready, drafts): (Vec<&TestSite>, _) = own.partition(|it| finished.contains(&(&it.symbol, it.kind)));
            // The kind of test that suits the layer is suggested even if it yields only drafts.
            let wants_drafts =
                ready.is_empty() || drafts.iter().any(|it| it.kind == fitting && !TestKind::DEFAULT.contains(&fitting));
            let kinds = ready.iter().chain(drafts.iter().filter(|_| wants_drafts)).map(|site| site.kind);
            class.command = command(program, class, &kinds.sorted().dedup().collect_vec(), wants_drafts);
        }
    }
}

/// The functions of a class for which a test is most likely to be generated.
fn targets(program: &Program, class: &Class) -> impl Iterator<Item = Target> {
    let source = program.source(class.members.file);
    let FileFacts { code, spans } = &source.facts;
    let best = class.lacking.iter().sorted_by_key(|&&id| Reverse((code[id].visibility, complexity(code, id))));
    best.take(FUNCTIONS_TRIED).map(|&id| Target { path: source.path.clone(), symbol: Some(spans[id].name) })
}

fn command(program: &Program, class: &Class, kinds: &[TestKind], with_drafts: bool) -> Option<String> {
    let ClassMembers { file, ty, functions } = &class.members;
    let is_all_of_file = outermost_functions(program.code(*file)).len() == functions.len();
    let target = match ty.filter(|ty| ty.file == *file && !is_all_of_file) {
        Some(ty) => format!("{}::{}", class.path, program[ty].name),
        None => class.path.clone(),
    };
    let mut command = format!("lacuna generate {}", quoted(&target)?);
    if !kinds.iter().all(|kind| kind.is_covered_by_default()) {
        command += &format!(" --kind {}", kinds.iter().map(|kind| kind.name()).join(","));
    }
    (!kinds.is_empty()).then(|| command + if with_drafts { " --drafts" } else { "" })
}

/// A target as one argument for a POSIX shell.
pub fn quoted(target: &str) -> Option<String> {
    // A path that starts with a dash would be taken for an option.
    let target = if target.starts_with('-') { format!("./{target}") } else { target.into() };
    shlex::try_quote(&target).ok().map(String::from)
}
