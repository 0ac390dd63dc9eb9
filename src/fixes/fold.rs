//! Folds tests that differ only in their literals into one table.

use heck::ToSnakeCase;
use itertools::Itertools;

use super::{Scene, columns};
use crate::lang::mends::{Patch, Row, Table};
use crate::lang::testing::{Marker, Mode};
use crate::model::*;
use crate::suite::{self, TestCase};
use crate::text::{Replacement, Span, replace_within};

/// A test as a candidate for a row.
struct Copy<'a> {
    test: &'a TestCase,
    whole: Span,
    /// The text literal that names it, if one does.
    title: Option<NodeId>,
    holes: Vec<NodeId>,
    /// All else that is written, comments too. The rule may overlook a difference, and a table must not lose one.
    rest: String,
}

pub fn mend(scene: &Scene, patch: &mut Patch) -> Option<String> {
    let (code, tests) = (scene.code, &scene.suite.tests);
    let marked = tests.iter().find(|test| test.name_span(code, scene.spans).start == scene.at.start)?;
    let first = read(scene, patch, marked)?;
    let scope = |test: &TestCase| (code[test.body].parent, test.call.and_then(|call| code.parent(call)));
    let siblings = tests.iter().filter(|test| scope(test) == scope(marked)).filter_map(|test| read(scene, patch, test));
    let copies = siblings.filter(|copy| copy.rest == first.rest).sorted_by_key(|copy| copy.whole).collect_vec();
    let [first, _, ..] = &copies[..] else { return None };
    if is_interrupted(scene, &copies) {
        return None;
    }

    let common = common_start(&copies);
    let mut rows = Vec::new();
    let mut place = None;
    for copy in &copies {
        let comments = comments_about(patch, copy.whole);
        let whole = comments.iter().copied().fold(copy.whole, Span::cover);
        if place.is_some() {
            let start = patch.file.text[..whole.start as usize].trim_end().len() as u32;
            patch.replace(Span { start, ..whole }, "");
        }
        place.get_or_insert(whole);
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
    scene.mends.fold(patch, &table)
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
            let markers = suite::markers(scene.resolver, scene.file, &function.annotations);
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
    let blanks = blanks.chain(naming.into_iter().map(|span| Replacement::new(span, ""))).collect();
    let rest = replace_within(&patch.file.text, whole, blanks);
    // White space counts in the texts that stay.
    let fixed_texts = nodes.iter().filter(|node| !holes.contains(node)).filter_map(|&node| code[node].as_text());
    let rest = rest.split_whitespace().chain(fixed_texts).join(" ");
    Some(Copy { test, whole, title, holes, rest })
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
        next.is_some_and(|next| !next.is_lowercase() && !(next.is_numeric() && start.ends_with(char::is_numeric)))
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
