//! Folds tests that differ only in their literals into one parameterized test.
//!
//! ```text
//! it('adds the slow fee', () => { expect(charge(1, 'slow')).toBe(31); });
//! it('adds the fast fee', () => { expect(charge(1, 'fast')).toBe(91); });
//! // becomes
//! it.each([
//!   ['adds the slow fee', 'slow', 31],
//!   ['adds the fast fee', 'fast', 91],
//! ] as const)('%s', (_title, speed, expected) => { expect(charge(1, speed)).toBe(expected); });
//! ```

use std::sync::LazyLock;

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::text::{Replacement, Span, replace_within};
use lacuna_ir::{Binding, Node, NodeId, VarId};
use lacuna_language::fixes::{Patch, Row, Table};
use lacuna_language::testing::{Marker, Mode};
use lacuna_semantic::test_model::{self, TestCase};
use regex::Regex;

use super::{FixContext, columns};

/// Matches what a formatter may add: spaces around punctuation, and a trailing comma in a list.
static LAYOUT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)(?:, ?([)\]}])| ?([[:punct:]])) ?").expect("a valid pattern"));
/// Matches a comment that a tool reads, such as `// @ts-ignore`. Moving such a comment would change its meaning.
static DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("@ts-|lint|ignore|go:|noinspection|NOSONAR").expect("a valid pattern"));

/// A test that may become a row of the table.
struct Candidate<'a> {
    test: &'a TestCase,
    /// The span of the whole test, which the fix removes or replaces.
    whole: Span,
    /// The string literal that holds the test's title, if the test has one.
    title: Option<NodeId>,
    holes: Vec<NodeId>,
    /// The comments in the test's body that can safely move to its row.
    body_comments: Vec<Span>,
    /// The test's source without its name, holes, movable comments and layout. Tests are folded only if these strings
    /// are equal. The `copy-paste` rule compares more loosely, but a fix must not lose any difference.
    normalized_source: String,
}

pub fn fix(context: &FixContext, patch: &mut Patch) -> Option<String> {
    let code = context.code;
    let tests = &context.suite.tests;
    let marked = tests.iter().find(|test| test.name_span(code, context.spans).start == context.at.start)?;
    let first = read_candidate(context, patch, marked)?;
    let scope = |test: &TestCase| (code[test.body].parent, test.call.and_then(|call| code.parent(call)));
    // Counting nodes is much cheaper than normalizing source, and rules out most tests. Unary operators are not
    // counted, since a minus sign may be part of a literal.
    let size = |test: &TestCase| {
        let nodes = code[test.body].body.into_iter().flat_map(|body| code.deep_descendants(body));
        nodes.filter(|&node| !matches!(code[node], Node::Unary { .. })).count()
    };
    let wanted = (scope(marked), size(marked));
    let siblings = tests.iter().filter(|test| (scope(test), size(test)) == wanted);
    let siblings = siblings.filter_map(|test| read_candidate(context, patch, test));
    let copies = siblings
        .filter(|copy| copy.normalized_source == first.normalized_source)
        .sorted_by_key(|copy| copy.whole)
        .collect_vec();
    let [first, _, ..] = &copies[..] else { return None };
    if is_interrupted(context, &copies) {
        return None;
    }

    let common = common_start(&copies);
    let mut rows = Vec::new();
    let mut place = None;
    for copy in &copies {
        let mut comments = comments_about(patch, copy.whole);
        let whole = comments.iter().copied().fold(copy.whole, Span::cover);
        if place.is_some() {
            let start = patch.file.text[..whole.start as usize].trim_end().len() as u32;
            patch.replace(Span { start, ..whole }, "");
        }
        place.get_or_insert(whole);
        let has_comment = |copy: &Candidate, note: Span| {
            copy.body_comments.iter().any(|&it| patch.file.slice(it) == patch.file.slice(note))
        };
        comments
            .extend(copy.body_comments.iter().filter(|&&note| !copies.iter().all(|other| has_comment(other, note))));
        comments.sort();
        let words = || format!("\"{}\"", code[copy.test.body].name[common.len()..].to_snake_case().replace('_', " "));
        rows.push(Row { title: copy.title.map_or_else(words, |title| patch.text(title).into()), comments });
    }
    let function = first.test.body;
    let name = common.trim_end_matches('_');
    let is_descriptive = name.to_snake_case().split('_').any(|word| !["", "test", "should"].contains(&word));
    let table = Table {
        function,
        call: first.test.call,
        marker: context.marker_of(function),
        place: place?,
        rows,
        columns: columns::of(context, patch, function, &copies.iter().map(|copy| &copy.holes[..]).collect_vec())?,
        name: if is_descriptive && !context.declared_names().any(|other| other.as_str() == name) {
            name
        } else {
            &code[function].name
        }
        .into(),
    };
    context.fixes?.fold(patch, &table)
}

/// Splits a test into its title, holes, comments and remaining source. Returns `None` if it cannot become a row.
fn read_candidate<'a>(context: &FixContext, patch: &Patch, test: &'a TestCase) -> Option<Candidate<'a>> {
    let code = context.code;
    let spans = context.spans;
    let function = &context.code[test.body];
    let (whole, title, naming) = match test.call {
        Some(call) => {
            context.statements(code.parent(call)?)?;
            let title = code.arguments(call).first().copied().filter(|&title| code[title].as_text().is_some())?;
            if !spans[call].contains(spans[test.body].whole) {
                return None;
            }
            (patch.statement(call), Some(title), vec![spans[title]])
        }
        None if context.is_mentioned(test.body) => return None,
        None => {
            let markers = test_model::markers(context.resolver, context.file, &function.annotations);
            let label = markers.iter().find(|marker| marker.0 == Marker::DisplayName).map(|marker| marker.1);
            let naming = label.map(|label| spans[label]).into_iter().chain([spans[test.body].name]).collect();
            (spans[test.body].whole, label.and_then(|label| code.named_argument(label, "value")), naming)
        }
    };
    if test.mode != Mode::Runs || test.is_group || test.defect.is_some() || !patch.starts_line(whole.start) {
        return None;
    }
    let nodes = code.deep_descendants(function.body?).collect_vec();
    let holes = nodes.iter().copied().filter(|&node| columns::is_hole(patch, node)).sorted_by_key(|&it| spans[it]);
    let holes = holes.collect_vec();
    let blanks = holes.iter().map(|&hole| Replacement::new(spans[hole], columns::placeholder(code, hole)));
    let is_note = |it: &Span| !DIRECTIVE.is_match(patch.file.slice(*it)) && patch.verbatim_around(it.start).is_none();
    let body_comments = patch.comments_in(spans[function.body?]).filter(is_note).collect_vec();
    let left_out = naming.iter().chain(&body_comments).map(|&span| Replacement::new(span, ""));
    let normalized_source =
        replace_within(&patch.file.text, whole, blanks.chain(left_out).chain(numbered_locals(patch, &nodes)).collect());
    let normalized_source = normalized_source.split_whitespace().join(" ");
    // Whitespace matters inside the strings that are not holes, so those strings are appended unchanged.
    let fixed_strings = nodes.iter().filter(|node| !holes.contains(node)).filter_map(|&node| code[node].as_text());
    let normalized_source =
        [&*LAYOUT.replace_all(&normalized_source, "$1$2")].into_iter().chain(fixed_strings).join("\0");
    Some(Candidate { test, whole, title, holes, body_comments, normalized_source })
}

/// Replaces each local variable with a number, so that tests which differ only in variable names compare equal.
fn numbered_locals(patch: &Patch, nodes: &[NodeId]) -> Vec<Replacement> {
    let code = patch.code;
    let spans = patch.spans;
    let declared = |&node: &NodeId| match &code[node] {
        // In a destructuring pattern such as `{ total }`, the name also selects a field, so it must be kept.
        Node::Let { vars, .. } if !patch.text(node).split('=').next()?.contains('{') => Some(vars),
        _ => None,
    };
    let locals = nodes.iter().filter_map(declared).flatten().copied().collect_vec();
    let uses = nodes.iter().filter_map(|&node| match code[node] {
        Node::Name { binding: Some(Binding::Var(var)), .. } => Some((var, spans[node])),
        _ => None,
    });
    let numbered = |(var, span): (VarId, Span)| {
        let number = locals.iter().position(|&local| local == var)?;
        (code[var].name == patch.file.slice(span)).then(|| Replacement::new(span, format!("\0{number}")))
    };
    locals.iter().map(|&var| (var, spans[var].name)).chain(uses).filter_map(numbered).collect()
}

/// Whether the copies are subtests with other statements between them. A subtest runs where it is written, so folding
/// must not move it past other code.
fn is_interrupted(context: &FixContext, copies: &[Candidate]) -> bool {
    let Some(call) = copies[0].test.call else { return false };
    let range = copies[0].whole.cover(copies[copies.len() - 1].whole);
    let around = context.code.owner(call);
    let statements = context.code.parent(call).and_then(|block| context.statements(block)).unwrap_or_default();
    context.suite.test(around).is_some()
        && statements.iter().filter(|&&statement| range.contains(context.spans[statement])).count() > copies.len()
}

/// The longest prefix of whole words that the tests' names share, leaving at least one word of each name. Empty if any
/// of the tests has a title, since the rows then keep their titles.
fn common_start<'a>(copies: &[Candidate<'a>]) -> &'a str {
    let names = || copies.iter().map(|copy| copy.test.name.as_str());
    let first = copies[0].test.name.as_str();
    if copies.iter().any(|copy| copy.title.is_some()) {
        return "";
    }
    let is_word_start = |start: &str, name: &str| {
        let next = name.strip_prefix(start).and_then(|normalized_source| normalized_source.chars().next());
        next.is_some_and(|next| !(next.is_lowercase() || (next.is_numeric() && start.ends_with(char::is_numeric))))
    };
    let starts = first.char_indices().rev().map(|(end, _)| &first[..end]);
    starts.into_iter().find(|start| names().all(|name| is_word_start(start, name))).unwrap_or_default()
}

/// The comments directly above a test, and a trailing comment on its last line.
fn comments_about(patch: &Patch, test: Span) -> Vec<Span> {
    let breaks = |start: u32, end: u32| {
        let between = patch.file.slice(Span { start, end });
        between.trim().is_empty().then(|| between.matches('\n').count())
    };
    let (before, after) =
        patch.spans.comments.split_at(patch.spans.comments.partition_point(|it| it.end <= test.start));
    let mut next = test.start;
    let is_attached = |comment: &Span| {
        let end = std::mem::replace(&mut next, comment.start);
        patch.starts_line(comment.start) && breaks(comment.end, end).is_some_and(|breaks| breaks < 2)
    };
    let beside =
        after.iter().copied().find(|it| it.start >= test.end).filter(|it| breaks(test.end, it.start) == Some(0));
    before.iter().copied().rev().take_while(is_attached).chain(beside).sorted().collect()
}
