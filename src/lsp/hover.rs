//! Builds hovers: the tests that reach a function, and links to the manual pages of the findings under the pointer.

use anyhow::Result;
use itertools::Itertools;
use lacuna_analysis::rules;
use lacuna_ir::ReachingTest;
use lacuna_ir::text::Span;
use lacuna_semantic::coverage::{Freshness, ReportVerdict};
use tower_lsp::lsp_types::{Hover, HoverContents, TextDocumentPositionParams};

use super::markup::Markup;
use super::view::{Buffer, View};
use super::{last_good_analysis, locations, rule_pages};

const MAX_TESTS: usize = 8;
/// The most calls shown for one test. A longer call chain is shortened in the middle.
const MAX_CALLS: usize = 6;

/// One part of a hover, and the source range that it describes.
struct Section {
    span: Span,
    text: String,
}

type Source = fn(&View, &Buffer, Span) -> Result<Option<Section>>;

/// The functions that may each add a section to a hover, in order.
const SOURCES: &[Source] = &[tests_of_function, pages_of_findings];

pub fn at(view: &View, params: &TextDocumentPositionParams) -> Result<Option<Hover>> {
    let Some(buffer) = view.buffer(&params.text_document.uri).filter(|buffer| view.is_analysed(buffer)) else {
        return Ok(None);
    };
    let positions = view.positions(&buffer.text);
    let at = positions.point(params.position);
    let sections: Vec<_> = SOURCES.iter().map(|source| source(view, buffer, at)).flatten_ok().try_collect()?;
    let Some(span) = sections.first().map(|section| section.span) else { return Ok(None) };
    let texts: Vec<_> = sections.into_iter().map(|section| section.text).collect();
    let contents = HoverContents::Markup(view.capabilities.hover_markup.join(&texts));
    Ok(Some(Hover { contents, range: Some(positions.range(span)) }))
}

fn tests_of_function(view: &View, buffer: &Buffer, at: Span) -> Result<Option<Section>> {
    if !view.is_indexed {
        return Ok(None);
    }
    let functions = view.snapshot.functions(&buffer.path)?;
    let Some(span) = functions.iter().map(|(function, _)| function.span).find(|name| name.touches(at)) else {
        return Ok(None);
    };
    let Some(tested) = view.snapshot.tests_of(&buffer.path, span)? else { return Ok(None) };
    let markup = view.capabilities.hover_markup;
    let name = markup.name(&tested.function.name);
    let basis = view.snapshot.basis(&buffer.path, span)?;
    let mut text = match basis {
        Some(ReportVerdict { has_run: Some(true), .. }) if !tested.is_reached => {
            format!("Tests run {name}, though none can be named.")
        }
        _ => tested.summary(&name),
    };
    let shown = &tested.tests[..tested.tests.len().min(MAX_TESTS)];
    if !shown.is_empty() {
        text += "\n";
    }
    for (test, place) in shown.iter().zip(locations::of(view, shown.iter().map(|it| &it.test), &buffer.uri)) {
        text += &format!("\n- {} → {}", markup.link(&place), path(markup, test));
    }
    if tested.tests.len() > shown.len() {
        text += &format!("\n- and {} more", tested.tests.len() - shown.len());
    }
    Ok(Some(Section { span, text: format!("{text}\n\n{}", evidence_note(basis)) }))
}

/// The sentence that says whether the hover's claim about a function comes from a coverage report or from static
/// analysis. `basis` is `None` if no report covers the file.
fn evidence_note(basis: Option<ReportVerdict>) -> String {
    let Some(ReportVerdict { tool, freshness, has_run }) = basis else { return "By static analysis.".into() };
    let flaw = match freshness {
        Freshness::Stale => "is older than the code",
        Freshness::Partial => "is of only some tests",
        Freshness::Fresh => "does not settle this",
    };
    match (has_run, freshness) {
        (Some(true), Freshness::Fresh) => format!("Measured: {tool}'s report shows that it ran."),
        (Some(true), _) => format!("Measured: {tool}'s report, which {flaw}, shows that it ran."),
        (Some(false), _) => format!("Measured: {tool}'s report shows that it never ran."),
        (None, _) => format!("By static analysis: {tool}'s report {flaw}."),
    }
}

/// Links to the manual pages of the findings at a position. Their messages are left out, since the editor already shows them.
fn pages_of_findings(view: &View, buffer: &Buffer, at: Span) -> Result<Option<Section>> {
    let markup = view.capabilities.hover_markup;
    let here = last_good_analysis::displayed_findings(view, buffer)
        .into_iter()
        .filter(|finding| finding.span.touches(at))
        .collect_vec();
    let rules = here.iter().map(|finding| finding.code).unique().filter_map(rules::find);
    let pages = rules.map(|rule| markup.page_link(rule.code, rule_pages::address(rule.code))).collect_vec();
    Ok((!pages.is_empty()).then(|| Section { span: here[0].span, text: pages.join("\n\n") }))
}

fn path(markup: Markup, test: &ReachingTest) -> String {
    let mut calls: Vec<_> = test.calls.iter().map(|name| markup.name(name)).collect();
    if calls.len() > MAX_CALLS {
        calls.splice(MAX_CALLS / 2..=calls.len() - MAX_CALLS / 2, ["…".to_owned()]);
    }
    test.through_set_up.then(|| "set-up".to_owned()).into_iter().chain(calls).join(" → ")
}
