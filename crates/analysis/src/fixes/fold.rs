//! Folds tests that differ only in their literals into one table.

use std::sync::LazyLock;

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::text::{Replacement, Span, replace_within};
use lacuna_ir::{Binding, Node, NodeId, VarId};
use lacuna_language::fixes::{Patch, Row, Table};
use lacuna_language::testing::{Marker, Mode};
use lacuna_semantic::test_model::{self, TestCase};
use regex::Regex;

use super::{Scene, columns};

/// What a formatter may add: space beside punctuation, and a comma at the end of a list.
static LAYOUT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)(?:, ?([)\]}])| ?([[:punct:]])) ?").expect("a valid pattern"));
/// A comment that a tool reads, and which so means something only where it stands.
static DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("@ts-|lint|ignore|go:|noinspection|NOSONAR").expect("a valid pattern"));

/// A test as a candidate for a row.
struct Copy<'a> {
    test: &'a TestCase,
    whole: Span,
    /// The text literal that names it, if one does.
    title: Option<NodeId>,
    holes: Vec<NodeId>,
    /// The comments in its body that could stand elsewhere.
    notes: Vec<Span>,
    /// All else that is written. The rule may overlook a difference, and a table must not lose one.
    rest: String,
}

pub fn mend(scene: &Scene, patch: &mut Patch) -> Option<String> {
    let (code, tests) = (scene.code, &scene.suite.tests);
    let marked = tests.iter().find(|test| test.name_span(code, scene.spans).start == scene.at.start)?;
    let first = read(scene, patch, marked)?;
    let scope = |test: &TestCase| (code[test.body].parent, test.call.and_then(|call| code.parent(call)));
    // Counting is far cheaper than reading, and rules out most. A sign may be part of a literal.
    let size = |test: &TestCase| {
        let nodes = code[test.body].body.into_iter().flat_map(|body| code.deep_descendants(body));
        nodes.filter(|&node| !matches!(code[node], Node::Unary { .. })).count()
    };
    let wanted = (scope(marked), size(marked));
    let siblings = tests.iter().filter(|test| (scope(test), size(test)) == wanted);
    let siblings = siblings.filter_map(|test| read(scene, patch, test));
    let copies = siblings.filter(|copy| copy.rest == first.rest).sorted_by_key(|copy| copy.whole).collect_vec();
    let [first, _, ..] = &copies[..] else { return None };
    if is_interrupted(scene, &copies) {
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
        let says =
            |copy: &Copy, note: Span| copy.notes.iter().any(|&it| patch.file.slice(it) == patch.file.slice(note));
        comments.extend(copy.notes.iter().filter(|&&note| !copies.iter().all(|other| says(other, note))));
        comments.sort();
        let words = || format!("\"{}\"", code[copy.test.body].name[common.len()..].to_snake_case().replace('_', " "));
        rows.push(Row { title: copy.title.map_or_else(words, |title| patch.text(title).into()), comments });
    }
    let function = first.test.body;
    let name = common.trim_end_matches('_');
    let is_telling = name.to_snake_case().split('_').any(|word| !["", "test", "should"].contains(&word));
    let table = Table {
        function,
        call: first.test.call,
        marker: scene.marker_of(function),
        place: place?,
        rows,
        columns: columns::of(scene, patch, function, &copies.iter().map(|copy| &copy.holes[..]).collect_vec())?,
        name: if is_telling && !scene.is_declared(name) { name } else { &code[function].name }.into(),
    };
    scene.fixes?.fold(patch, &table)
}

fn read<'a>(scene: &Scene, patch: &Patch, test: &'a TestCase) -> Option<Copy<'a>> {
    let (code, spans, function) = (scene.code, scene.spans, &scene.code[test.body]);
    let (whole, title, naming) = match test.call {
        Some(call) => {
            scene.statements(code.parent(call)?)?;
            let title = code.arguments(call).first().copied().filter(|&title| code[title].as_text().is_some())?;
            spans[call].contains(spans[test.body].whole).then_some(())?;
            (patch.statement(call), Some(title), vec![spans[title]])
        }
        None if scene.is_mentioned(test.body) => return None,
        None => {
            let markers = test_model::markers(scene.resolver, scene.file, &function.annotations);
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
    let blanks = holes.iter().map(|&hole| Replacement::new(spans[hole], columns::blank(code, hole)));
    let is_note = |it: &Span| !DIRECTIVE.is_match(patch.file.slice(*it)) && patch.verbatim_around(it.start).is_none();
    let notes = patch.comments_in(spans[function.body?]).filter(is_note).collect_vec();
    let left_out = naming.iter().chain(&notes).map(|&span| Replacement::new(span, ""));
    let rest =
        replace_within(&patch.file.text, whole, blanks.chain(left_out).chain(numbered_locals(patch, &nodes)).collect());
    let rest = rest.split_whitespace().join(" ");
    // White space counts in the texts that stay.
    let fixed_texts = nodes.iter().filter(|node| !holes.contains(node)).filter_map(|&node| code[node].as_text());
    let rest = [&*LAYOUT.replace_all(&rest, "$1$2")].into_iter().chain(fixed_texts).join("\0");
    Some(Copy { test, whole, title, holes, notes, rest })
}

/// A number in the place of each variable that the nodes declare, since its name makes no difference.
fn numbered_locals(patch: &Patch, nodes: &[NodeId]) -> Vec<Replacement> {
    let (code, spans) = (patch.code, patch.spans);
    let declared = |&node: &NodeId| match &code[node] {
        // In a pattern, the name is that of a field too.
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

/// Subtests run where they stand, so none may be moved across other code.
fn is_interrupted(scene: &Scene, copies: &[Copy]) -> bool {
    let Some(call) = copies[0].test.call else { return false };
    let (range, around) = (copies[0].whole.cover(copies[copies.len() - 1].whole), scene.code.owner(call));
    let statements = scene.code.parent(call).and_then(|block| scene.statements(block)).unwrap_or_default();
    scene.suite.test(around).is_some()
        && statements.iter().filter(|&&statement| range.contains(scene.spans[statement])).count() > copies.len()
}

/// The whole words with which the names of all the functions start, short of any whole name.
fn common_start<'a>(copies: &[Copy<'a>]) -> &'a str {
    let names = || copies.iter().map(|copy| copy.test.name.as_str());
    let first = copies[0].test.name.as_str();
    if copies.iter().any(|copy| copy.title.is_some()) {
        return "";
    }
    let is_word_start = |start: &str, name: &str| {
        let next = name.strip_prefix(start).and_then(|rest| rest.chars().next());
        next.is_some_and(|next| !(next.is_lowercase() || (next.is_numeric() && start.ends_with(char::is_numeric))))
    };
    let starts = first.char_indices().rev().map(|(end, _)| &first[..end]);
    starts.into_iter().find(|start| names().all(|name| is_word_start(start, name))).unwrap_or_default()
}

/// Those straight above a test, and one after it on its last line.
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
