//! Tells a finding that has moved to another file from a new one with the same name.

use std::collections::HashMap;

use itertools::Itertools;
use lacuna_engine::Snapshot;
use lacuna_ir::text::Span;
use lacuna_ir::{Node, SourceFile};

use super::Reported;

/// Two pieces of code count as versions of the same code if they share at least this fraction of their words.
const MIN_SIMILARITY: f64 = 0.75;

pub struct Moves<'a> {
    pub then: &'a Snapshot,
    pub now: &'a Snapshot,
}

impl Moves<'_> {
    /// Whether the function or test of the old finding `before` has left its file, and is now the one that the current
    /// finding `after` is about.
    pub fn has_moved(&self, before: &Reported, after: &Reported) -> bool {
        let has_stayed = self.now.file(&before.file.path).is_some_and(|file| declares(file, before));
        let was_there = self.then.file(&after.file.path).is_some_and(|file| declares(file, after));
        !has_stayed && !was_there && self.is_same_code(before, after)
    }

    /// Whether two findings are in the same file, which may have been renamed.
    pub fn is_same_file(&self, before: &Reported, after: &Reported) -> bool {
        before.path == after.path || (self.is_replaced(before, after) && self.is_same_code(before, after))
    }

    fn is_replaced(&self, before: &Reported, after: &Reported) -> bool {
        self.now.file(&before.file.path).is_none() && self.then.file(&after.file.path).is_none()
    }

    /// Whether two findings are about the same code. A function may be rewritten while its file is renamed, so the rest
    /// of the file counts too.
    fn is_same_code(&self, before: &Reported, after: &Reported) -> bool {
        if is_similar(before.file.slice(body(before)), after.file.slice(body(after))) {
            return true;
        }
        let rest = |finding: &Reported| {
            let declaration = function_around(finding).map_or(body(finding), |(whole, _)| whole);
            let text = &finding.file.text;
            [&text[..declaration.start as usize], &text[declaration.end as usize..]].concat()
        };
        let code = &before.file.facts.code;
        let has_other_functions = code.function_ids().filter(|&id| code[id].is_written()).count() > 1;
        self.is_replaced(before, after) && has_other_functions && is_similar(&rest(before), &rest(after))
    }
}

/// Whether a file has the function or the test that a finding is about.
fn declares(file: &SourceFile, finding: &Reported) -> bool {
    if function_around(finding).is_none() {
        return file.text.contains(&finding.symbol);
    }
    let code = &file.facts.code;
    code.function_ids().any(|id| code[id].is_written() && code.qualified_name(id) == finding.symbol)
}

/// The spans of the innermost named function around a finding: the whole function, and its body.
fn function_around(finding: &Reported) -> Option<(Span, Span)> {
    let code = &finding.file.facts.code;
    let spans = &finding.file.facts.spans;
    let functions = code.function_ids().filter(|&id| code[id].is_written());
    let extents = functions.filter_map(|id| Some((spans[id].whole.cover(spans[id].name), spans[code[id].body?])));
    extents.filter(|(whole, _)| whole.contains(finding.span)).max_by_key(|(whole, _)| whole.start)
}

/// The code that a finding is about. For a test that is a callback, that is the call which declares it.
fn body(finding: &Reported) -> Span {
    if let Some((_, body)) = function_around(finding) {
        return body;
    }
    let code = &finding.file.facts.code;
    let calls = code.node_ids().filter(|&node| matches!(code[node], Node::Call { .. }));
    let around = calls.map(|node| finding.file.facts.spans[node]).filter(|call| call.contains(finding.span));
    around.min_by_key(|call| call.end - call.start).unwrap_or(finding.first_line)
}

/// Compares two pieces of code by Dice's coefficient over their words, which takes linear time and ignores formatting.
fn is_similar(before: &str, after: &str) -> bool {
    let before = word_counts(before);
    let after = word_counts(after);
    let shared: usize = before.iter().map(|(word, count)| *count.min(after.get(word).unwrap_or(&0))).sum();
    let total: usize = before.values().chain(after.values()).sum();
    2.0 * shared as f64 >= MIN_SIMILARITY * total as f64
}

fn word_counts(code: &str) -> HashMap<&str, usize> {
    code.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).counts()
}
