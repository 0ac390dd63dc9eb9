//! Plans error tests, whose inputs cause one of the errors that the function itself raises.
//!
//! ```text
//! if (name.isEmpty()) throw new IllegalArgumentException("name is empty");
//!     greet("") throws IllegalArgumentException
//! ```

use itertools::Itertools;
use lacuna_ir::{Expectation, FileIr, Node, NodeId, NodeKey, PlanType, Rejection};
use lacuna_semantic::resolve::{Callee, Resolver};

use super::Planned;
use super::outcome::Outcome;
use super::search::{BEST, Search, Trial};

/// The greatest number of words from an error's message that go into its test's name.
const MAX_WORDS: usize = 9;
/// Names that say only that something is an error, and so are useless in a test's name.
const NAMELESS: [&str; 4] = ["Error", "New", "Errorf", "Sprintf"];
/// Words that a shortened test name must not end in.
const FILLERS: [&str; 14] = ["a", "an", "the", "is", "be", "to", "of", "for", "in", "on", "with", "when", "and", "or"];

pub fn plan(search: &Search) -> Planned {
    let trial = search.arrive(None, score);
    let expects = match trial.as_ref().map(|trial| &trial.outcome) {
        Ok(Outcome::Rejects(how)) => Some(Expectation::Rejects(how.clone())),
        Ok(Outcome::Succeeds | Outcome::Gives(_)) => return Planned::Declined("a caller deals with the error".into()),
        _ => None,
    };
    let at = search.goal.at;
    Planned::new(label(search.names.resolver.code(at.file), at.id), trial, expects)
}

/// Replaces the expectation of a plain `Error` by that of its message, since any other guard or a crash would throw an
/// `Error` too. Returns `None` for another error type, or if the message is not one fixed string.
pub fn told_by_message(resolver: &Resolver, failures: &[NodeKey], expects: &Expectation) -> Option<Expectation> {
    let Expectation::Rejects(Rejection::Throws(Some(PlanType::Named { name, .. }))) = expects else { return None };
    let message = |failure: &NodeKey| {
        let code = resolver.code(failure.file);
        let is_plain =
            |&node: &NodeId| matches!(resolver.callee(failure.to(node)), Callee::Library(path) if path == "Error");
        let made = code.descendants(failure.id).filter(is_plain).exactly_one().ok()?;
        code[*code.arguments(made).first()?].as_text().filter(|text| !text.is_empty())
    };
    let message = failures.iter().map(message).all_equal_value().ok()??;
    (name.path[..] == ["Error"]).then(|| Expectation::Rejects(Rejection::Says(message.into())))
}

/// The words that name the test of an error: the start of the error's message, or else the error's name.
fn label(code: &FileIr, failure: NodeId) -> String {
    // A precondition's first argument is the value that it checks, so only the later arguments can hold a message.
    let parts = match &code[failure] {
        Node::Call { args, .. } if !matches!(args[..], [only] if matches!(code[only], Node::Function(_))) => {
            args.get(1..).unwrap_or_default().to_vec()
        }
        Node::Return(Some(value)) if let Node::Tuple(results) = &code[*value] => {
            Vec::from_iter(results.last().copied())
        }
        Node::Call { args, .. } => args.to_vec(),
        _ => vec![failure],
    };
    let nodes = || parts.iter().flat_map(|&part| code.deep_descendants(part)).map(|node| &code[node]);
    let name = |node: &Node| if let Node::Type(ty) = node { ty.last_name() } else { node.last_name() };
    let name = nodes().find_map(name).filter(|name| !NAMELESS.contains(&name.as_str()));
    let texts = nodes().filter_map(Node::as_text).filter(|text| text.contains(' ') || name.is_none());
    match (first_words(texts.flat_map(str::split_whitespace).collect()), name) {
        (message, _) if !message.is_empty() => message,
        (_, Some(name)) => name.to_string(),
        _ => "an error".into(),
    }
}

/// The first clause of a message, without a prefix that names the message's origin, such as `chi/middleware:`.
fn first_words(words: Vec<&str>) -> String {
    let start = usize::from(words.len() > 2 && words[0].ends_with(':'));
    let clause = words.into_iter().skip(start).take_while_inclusive(|word| !word.ends_with([':', '.', ',', ';']));
    let bare = clause.map(|word| word.trim_matches(|letter: char| letter.is_ascii_punctuation() && letter != '%'));
    let mut kept =
        bare.filter(|word| word.contains(char::is_alphanumeric) && !word.contains('%')).take(MAX_WORDS).collect_vec();
    // A message like `%s is empty` starts with a placeholder, which was removed above. Remove its verb too.
    if kept.first() == Some(&"is") {
        kept.remove(0);
    }
    while kept.pop_if(|last| FILLERS.contains(&&**last)).is_some() {}
    kept.join(" ")
}

fn score(trials: &[&Trial]) -> u32 {
    let points = |trial: &&Trial| match trial.outcome {
        Outcome::Rejects(_) => BEST,
        Outcome::Unsure(_) => trial.doubtful_points(),
        _ => 0,
    };
    trials.iter().map(points).min().unwrap_or_default()
}
