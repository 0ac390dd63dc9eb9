//! Finds changes to state that one test can leave behind for the next when tests share a process.

use lacuna_ir::{FileId, FuncKey, Modifiers, Node, NodeId, Parent, SourceFile};
use lacuna_semantic::resolve::{Program, Resolver, Symbol};
use regex::Regex;

/// The files that declare the package-level and static variables which a function assigns.
pub fn files_written_by(program: &Program, function: FuncKey) -> Vec<FileId> {
    let code = program.code(function.file);
    let resolver = Resolver::new(program);
    let shared_home = |place: NodeId| {
        let Symbol::Var(var) = resolver.symbol(function.to(place))? else { return None };
        let is_shared = program[var].parent == Parent::TOP_LEVEL || program[var].modifiers.contains(Modifiers::STATIC);
        is_shared.then_some(var.file)
    };
    let holder = |&place: &NodeId| match code[place] {
        Node::Member { object, .. } | Node::Index { object, .. } => Some(object),
        _ => None,
    };
    let written = |node: NodeId| match code[node] {
        Node::Assign { target, .. } => std::iter::successors(Some(target), holder).find_map(shared_home),
        _ => None,
    };
    code[function.id].body.into_iter().flat_map(|body| code.deep_descendants(body)).filter_map(written).collect()
}

/// Whether an edit adds, removes or alters a line that changes process-wide state, such as an environment variable.
/// `pattern` matches such lines. `before` is `None` for a new file.
pub fn changes_process(before: Option<&SourceFile>, after: &SourceFile, pattern: &Regex) -> bool {
    let lines = |text: &str| {
        text.lines().filter(|line| pattern.is_match(line)).map(|line| line.trim().to_owned()).collect::<Vec<_>>()
    };
    lines(before.map_or("", |file| &file.text)) != lines(&after.text)
}
