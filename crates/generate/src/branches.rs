//! Plans tests whose inputs lead to one place: a branch that no test takes, or the code of a mutant that survived.
//!
//! ```text
//! if (express) return 10;    where no test takes the branch
//!     shipping(true) returns 10
//! ```

use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_ir::{BinaryOp, FileId, FuncKey, Node, NodeId, NodeKey, Term, TestKind, UnaryOp};
use lacuna_semantic::coverage::{Branch, BranchKind};
use lacuna_semantic::resolve::Resolver;
use regex::Regex;

use super::needs::Need;
use super::plan_set::Entry;
use super::search::Search;
use super::{Planned, arms};

/// The greatest number of words from the source code that go into a test's name.
const MAX_WORDS: usize = 8;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|[=!<>&|]+").expect("a valid pattern"));

/// The needs for tests of this branch: one, or one for each value of an arm that lists several. A branch in a lambda, or
/// without code of its own, has none.
pub fn of_branch(resolver: &Resolver, file: FileId, branch: Branch) -> Vec<Need> {
    let code = resolver.code(file);
    let Some(at) = branch.code.filter(|&it| code.owner(it) == branch.function) else { return Vec::new() };
    let need = |at: NodeId, label: String| Need::Branch {
        function: file.at(branch.function),
        at: file.at(at),
        kind: TestKind::Branch,
        label,
    };
    if let Some(Node::Arm { labels, .. }) = code.parent(at).map(|arm| &code[arm])
        && labels.len() > 1
        && labels.iter().all(|&label| matches!(code[label], Node::Literal(_)))
    {
        return labels.iter().map(|&label| need(label, words(resolver, file.at(label)))).collect();
    }
    let subject = if let Node::If { condition, .. } = code[branch.fork] { condition } else { branch.at };
    let label = match (branch.kind, words(resolver, file.at(subject))) {
        (BranchKind::False | BranchKind::Either, words) => opposite(&words, &code[subject]),
        (BranchKind::Loop, _) => "a loop that runs".into(),
        (BranchKind::Catch, _) => "a caught error".into(),
        (BranchKind::True | BranchKind::Arm, words) => words,
    };
    vec![need(at, label)]
}

pub fn of_mutant(resolver: &Resolver, function: FuncKey, node: NodeId) -> Need {
    let at = function.to(node);
    Need::Branch { function, at, kind: TestKind::Mutant, label: words(resolver, at) }
}

pub fn plan(search: &Search, label: &str) -> Planned {
    let trial = search.arrive(None, arms::score);
    let expects = trial.as_ref().ok().and_then(arms::expectation);
    Planned::new(label.into(), trial, expects)
}

/// If `branch` is one of the values that an arm lists and the call of `function` passes it, makes that argument a
/// column, so that the arm's values share one table.
pub fn vary_label(resolver: &Resolver, branch: NodeKey, function: FuncKey, entry: &mut Entry) {
    let (Node::Literal(label), Term::Call { args, .. } | Term::Method { args, .. }) =
        (&resolver[branch], &mut entry.call)
    else {
        return;
    };
    let code = resolver.code(branch.file);
    let is_listed = code
        .parent(branch.id)
        .is_some_and(|arm| matches!(&code[arm], Node::Arm { labels, .. } if labels.contains(&branch.id)));
    let passed = args.iter().positions(|arg| matches!(arg, Term::Literal { value, .. } if value == label));
    let Some(position) = passed.exactly_one().ok().filter(|_| is_listed && entry.cell.is_none()) else { return };
    let (Term::Literal { ty, .. }, Some(&param)) = (&args[position], resolver[function].params.get(position)) else {
        return;
    };
    let ty = ty.clone();
    entry.topic = resolver[function.to(param)].name.to_string();
    entry.cell = Some((std::mem::replace(&mut args[position], Term::Variable(0)), ty));
}

/// Whether `failure`, a statement that throws or returns an error, is the branch itself or a direct child of it.
pub fn ends_in(resolver: &Resolver, branch: NodeKey, failure: NodeKey) -> bool {
    failure == branch
        || (failure.file == branch.file && resolver.code(branch.file).parent(failure.id) == Some(branch.id))
}

fn words(resolver: &Resolver, node: NodeKey) -> String {
    let tokens = TOKEN.find_iter(resolver.program.text(node));
    let words = tokens.filter_map(|token| word(token.as_str())).take(MAX_WORDS).join(" ");
    if words.is_empty() { "another case".into() } else { words }
}

fn opposite(words: &str, condition: &Node) -> String {
    let (said, other) = match condition {
        Node::Unary { op: UnaryOp::Not, .. } => ("not ", ""),
        Node::Binary { op: BinaryOp::Equal, .. } => (" is ", " is not "),
        Node::Binary { op: BinaryOp::NotEqual, .. } => (" is not ", " is "),
        Node::Binary { op: BinaryOp::Less, .. } => (" below ", " from "),
        Node::Binary { op: BinaryOp::GreaterOrEqual, .. } => (" from ", " below "),
        Node::Binary { op: BinaryOp::Greater, .. } => (" above ", " up to "),
        Node::Binary { op: BinaryOp::LessOrEqual, .. } => (" up to ", " above "),
        _ => return format!("not {words}"),
    };
    if words.contains(said) { words.replacen(said, other, 1) } else { format!("not {words}") }
}

fn word(token: &str) -> Option<&str> {
    Some(match token {
        "===" | "==" => "is",
        "!==" | "!=" => "is not",
        "<=" => "up to",
        ">=" => "from",
        "<" => "below",
        ">" => "above",
        "&&" => "and",
        "||" => "or",
        "!" => "not",
        "this" | "case" | "return" => return None,
        _ => return token.contains(char::is_alphanumeric).then_some(token),
    })
}
