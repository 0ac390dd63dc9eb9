//! Creates mutants: small wrong versions of production code that show whether tests notice a bug.
//!
//! ```text
//! if (age < 18) return 0;
//!     age <= 18           moved boundary
//!     !(age < 18)         negated condition
//!     return 0 + 1        changed result
//! ```

mod edits;

use edits::MutantEditor;
use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{FileId, FileIr, FuncId, MutantEdit, Node, NodeId, Spans, TestKind, TestSite};
use lacuna_semantic::cases::deserves_test;
use lacuna_semantic::resolve::Resolver;

/// How many mutants a row is run against for its site.
const MAX_FOR_SITE: usize = 3;
/// How many mutants a test of a whole path is run against.
const MAX_FOR_PATH: usize = 16;

/// Every moved boundary, negated condition and changed result in a file, in source order.
pub fn targeted(resolver: &Resolver, file: FileId) -> Vec<MutantEdit> {
    let editor = MutantEditor::new(resolver, file);
    let code = resolver.code(file);
    let matters =
        |&node: &NodeId| code.enclosing_written_function(node).is_some_and(|function| deserves_test(code, function));
    let of = |node: NodeId| {
        let results = editor.results(node).into_iter().filter_map(|value| editor.changed_value(value));
        editor.moved_boundary(node).into_iter().chain(editor.negated_fork(node)).chain(results)
    };
    let nodes = code.node_ids().filter(|_| editor.is_editable());
    nodes.filter(matters).flat_map(of).sorted_by_key(|mutant| mutant.span).dedup().collect()
}

/// The mutants that a test written for `site` should kill, the most telling first.
pub fn at_site(resolver: &Resolver, file: FileId, site: &TestSite) -> Vec<MutantEdit> {
    // Any hash code is right as long as equal objects share it, and no small change breaks that.
    if site.symbol.ends_with(".hashCode") {
        return Vec::new();
    }
    let own = right_at(resolver, file, site);
    let is_whole_path =
        matches!(site.kind, TestKind::Scenario | TestKind::Interaction | TestKind::Request | TestKind::Basic);
    let editor = MutantEditor::new(resolver, file);
    if !is_whole_path || !editor.is_editable() {
        return own;
    }
    // The path may lead anywhere in its function, or into a helper or a handler that the function names.
    let (code, spans) = (resolver.code(file), resolver.program.spans(file));
    let named = code.function_ids().find(|&id| spans[id].name == site.span);
    let root = named.or(function_around(code, spans, site.span)).and_then(|function| code[function].body);
    let root = root.or_else(|| {
        code.node_ids().filter(|&node| spans[node].contains(site.span)).min_by_key(|&it| spans[it].range().len())
    });
    let names = root.into_iter().flat_map(|root| code.deep_descendants(root)).filter_map(|node| code[node].last_name());
    let names: Vec<_> = names.collect();
    let helpers = code.function_ids().filter(|&id| code[id].is_written() && names.contains(&code[id].name));
    let roots = root.into_iter().chain(helpers.filter_map(|id| code[id].body));
    let others = roots.map(|root| within(&editor, code, root).into_iter().enumerate()).kmerge_by(|a, b| a.0 < b.0);
    own.into_iter().chain(others.map(|other| other.1)).unique().take(MAX_FOR_PATH).collect()
}

fn right_at(resolver: &Resolver, file: FileId, site: &TestSite) -> Vec<MutantEdit> {
    let editor = MutantEditor::new(resolver, file);
    let code = resolver.code(file);
    let spans = resolver.program.spans(file);
    if !editor.is_editable() {
        return Vec::new();
    }
    let is_in_body = |&node: &NodeId| code.enclosing_written_function(node).is_some() && !is_in_annotation(code, node);
    let Some(node) = code.node_ids().filter(|&node| spans[node] == site.span).filter(is_in_body).last() else {
        let named = code.function_ids().filter(|&id| spans[id].name == site.span).find_map(|id| code[id].body);
        let mutants = named.map_or_else(|| editor.moved_limit(site.span), |body| within(&editor, code, body));
        return mutants.into_iter().take(MAX_FOR_SITE).collect();
    };
    let around = || [node].into_iter().chain(code.ancestors(node));
    let fork = around().find(|&outer| matches!(code[outer], Node::If { .. } | Node::Arm { .. }));
    let negation = fork.and_then(|fork| editor.negated_fork(fork));
    let body = code.enclosing_written_function(node).and_then(|function| code[function].body);
    let later = || {
        let all = body.map(|body| within(&editor, code, body)).unwrap_or_default();
        all.into_iter().filter(|mutant| mutant.span.start >= site.span.start)
    };
    let mutants: Vec<_> = match site.kind {
        // For a test at the limit, moving the limit past the test's value has the same effect as negating the
        // comparison. So the negation is used where there is a comparison, and otherwise the declared limit is moved.
        TestKind::Boundary | TestKind::Property => match editor.negated_test(node) {
            Some(mutant) => vec![mutant],
            None => editor.moved_limit(site.span),
        },
        TestKind::Error => negation.into_iter().chain(within(&editor, code, node)).collect(),
        TestKind::Null => editor.negated_test(node).into_iter().chain(negation).chain(later()).collect(),
        // Only a mutant inside the branch shows that the test takes it.
        TestKind::Branch => within(&editor, code, node),
        TestKind::Mutant => {
            let own = [editor.moved_boundary(node), editor.other_operator(node), editor.removed_call(node)];
            let general = || editor.negated_test(node).or_else(|| editor.changed_value(node));
            own.into_iter().flatten().next().or_else(general).map_or_else(|| within(&editor, code, node), |it| vec![it])
        }
        _ => {
            let branch = match fork.map(|fork| &code[fork]) {
                Some(&Node::If { condition, then, .. }) if around().contains(&condition) => then,
                Some(Node::Arm { body, .. }) => *body,
                _ => node,
            };
            let inside = within(&editor, code, branch).into_iter().take(MAX_FOR_SITE - 1);
            inside.chain(negation.filter(|_| Some(node) != body)).chain(later()).collect()
        }
    };
    mutants.into_iter().unique().take(MAX_FOR_SITE).collect()
}

/// The mutants of every kind under `root`, starting with those that change a result.
fn within(editor: &MutantEditor, code: &FileIr, root: NodeId) -> Vec<MutantEdit> {
    let nodes = || code.deep_descendants(root);
    // The body of an arm of a switch expression is itself a result.
    let own = editor.is_value(root).then(|| editor.leaves(root)).into_iter().flatten();
    let results = own.chain(nodes().flat_map(|node| editor.results(node)));
    let changed = results.filter_map(|value| editor.changed_value(value).or_else(|| editor.lost_value(value)));
    let stored = nodes().filter_map(|node| match code[node] {
        Node::Assign { value, .. } | Node::Let { value: Some(value), .. } => editor.changed_value(value),
        _ => None,
    });
    let steps = nodes().flat_map(|node| {
        [editor.other_error(node), editor.negated_fork(node), editor.other_operator(node), editor.removed_call(node)]
    });
    let arguments =
        nodes().flat_map(|node| code.arguments(node)).filter(|&&arg| !matches!(code[arg], Node::Literal(_)));
    let passed = arguments.filter_map(|&arg| editor.changed_value(code.unnamed(arg)));
    changed.chain(steps.flatten()).chain(stored).chain(passed).collect()
}

fn is_in_annotation(code: &FileIr, node: NodeId) -> bool {
    [node].into_iter().chain(code.ancestors(node)).any(|outer| matches!(code[outer], Node::Annotation { .. }))
}

/// The innermost named function whose body contains a span.
pub fn function_around(code: &FileIr, spans: &Spans, at: Span) -> Option<FuncId> {
    let holds = |&id: &FuncId| code[id].is_written() && code[id].body.is_some_and(|body| spans[body].contains(at));
    code.function_ids().filter(holds).max_by_key(|&id| spans[id].whole.start)
}
