//! Keeps a buffer's diagnostics steady while the user types.
//!
//! Findings computed from half-typed code would flicker with each key. So while a document has a syntax error, its
//! diagnostics come from the last view in which it parsed, shifted to their new positions. The engine gets the broken
//! text only when a request needs it, since actions and generated tests must fit the current text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lacuna_ir::text::Span;
use lacuna_ir::{Finding, Severity};

use super::positions::without_bom;
use super::shift::Shift;
use super::view::{Buffer, View};

/// How many gaps are shown per file in a project without tests, where every function is a gap.
const MAX_GAPS_WITHOUT_TESTS: usize = 3;

/// The earlier views that are used in place of the current one.
#[derive(Clone, Default)]
pub struct LastGoodViews {
    /// For each document that an edit has broken, the last view in which it parsed.
    by_document: BTreeMap<PathBuf, Arc<View>>,
    /// The document with a syntax error that the user is typing in, or `None` if the latest change was anything else.
    /// All other documents use its last good view too, since a half-typed test would make their gaps flicker.
    typing_in: Option<PathBuf>,
}

impl LastGoodViews {
    pub fn is_typing(&self) -> bool {
        self.typing_in.is_some()
    }
}

/// Sees each view that the worker makes, and fills in its [`LastGoodViews`].
#[derive(Default)]
pub struct LastGoodTracker {
    last_good: LastGoodViews,
    previous: Option<Arc<View>>,
}

impl LastGoodTracker {
    /// Attaches the last good views to a new view, and remembers it as the previous one.
    pub fn complete(&mut self, mut view: View) -> Arc<View> {
        let previous = self.previous.take().filter(|previous| previous.is_indexed && view.is_indexed);
        let last_good = &mut self.last_good;
        let is_still_broken = |key: &PathBuf| view.buffers.get(key).is_some_and(|buffer| buffer.has_syntax_error);
        last_good.by_document.retain(|key, _| previous.is_some() && is_still_broken(key));
        for (key, buffer) in &view.buffers {
            let Some(previous) = &previous else { break };
            let Some(before) = previous.buffers.get(key).filter(|before| before.version != buffer.version) else {
                continue;
            };
            if buffer.has_syntax_error && !before.has_syntax_error {
                // The stored view is stripped of its own last good views, so that views do not form an ever longer
                // chain.
                last_good.by_document.insert(
                    key.clone(),
                    Arc::new(View { last_good: LastGoodViews::default(), ..(**previous).clone() }),
                );
            }
            last_good.typing_in = Some(key.clone());
        }
        last_good.typing_in.take_if(|key| !last_good.by_document.contains_key(key));
        view.last_good = last_good.clone();
        self.previous.insert(Arc::new(view)).clone()
    }

    /// Whether all diagnostics will come from an earlier view, assuming that the latest change is an edit to `buffer`.
    /// `key` is the buffer's path as the client writes it.
    pub fn will_use_last_good(&self, key: &Path, buffer: &Buffer) -> bool {
        let previous = self.previous.as_ref().filter(|previous| previous.is_indexed);
        let before = previous.and_then(|previous| previous.buffers.get(key)).filter(|it| it.version != buffer.version);
        buffer.has_syntax_error
            && before.is_some_and(|before| !before.has_syntax_error || self.last_good.by_document.contains_key(key))
    }

    /// Makes the documents that parse use the current view again. Call this after a change on disk.
    pub fn release_others(&mut self) {
        self.last_good.typing_in = None;
    }

    /// Makes a broken document use the current view again, and returns whether it was using an earlier one.
    ///
    /// Call this when the user saves by hand. The text is then no longer half typed, and may be valid code that the
    /// grammar rejects.
    pub fn release(&mut self, key: &Path) -> bool {
        self.last_good.by_document.remove(key).is_some()
    }
}

/// The view that a buffer's diagnostics and lenses come from, and the buffer as it was in that view.
pub struct DisplayedView<'a> {
    pub view: &'a View,
    pub buffer: &'a Buffer,
    shift: Option<Shift>,
}

impl<'a> DisplayedView<'a> {
    pub fn of(view: &'a View, buffer: &'a Buffer) -> Self {
        let LastGoodViews { by_document, typing_in } = &view.last_good;
        let own =
            view.buffers.iter().find(|(_, open)| open.uri == buffer.uri).and_then(|(key, _)| by_document.get(key));
        let earlier = own.or_else(|| by_document.get(typing_in.as_ref()?));
        let Some((view, before)) = earlier.and_then(|earlier| Some((earlier, earlier.buffer(&buffer.uri)?))) else {
            return DisplayedView { view, buffer, shift: None };
        };
        let shift =
            (before.text != buffer.text).then(|| Shift::between(without_bom(&before.text), without_bom(&buffer.text)));
        DisplayedView { view, buffer: before, shift }
    }

    /// The current position of a span of [`DisplayedView::buffer`], or `None` if the span's text was edited.
    pub fn now(&self, span: Span) -> Option<Span> {
        self.shift.as_ref().map_or(Some(span), |shift| shift.span(span))
    }
}

/// The findings to show in a buffer, each cut to its first line.
pub fn displayed_findings(view: &View, buffer: &Buffer) -> Vec<Finding> {
    let displayed = DisplayedView::of(view, buffer);
    let mut findings = displayed.view.findings(displayed.buffer).to_vec();
    let gaps = findings.iter().filter(|finding| is_gap(finding)).count();
    if gaps > MAX_GAPS_WITHOUT_TESTS && displayed.view.snapshot.is_in_untested_project(&buffer.path) {
        drop_surplus_gaps(&mut findings, gaps - MAX_GAPS_WITHOUT_TESTS);
    }
    let text = without_bom(&displayed.buffer.text);
    let place = |finding: Finding| Some(Finding { span: displayed.now(first_line(text, finding.span))?, ..finding });
    findings.into_iter().filter_map(place).collect()
}

pub fn is_gap(finding: &Finding) -> bool {
    lacuna_analysis::rules::is_gap(finding.code)
}

/// Drops `surplus` gaps, first the hints and then from the end of the file. The message of each remaining gap says how
/// many were dropped.
fn drop_surplus_gaps(findings: &mut Vec<Finding>, surplus: usize) {
    findings.sort_by_key(|finding| (is_gap(finding), finding.severity == Severity::Hint));
    findings.truncate(findings.len() - surplus);
    findings.sort_by_key(|finding| finding.span.start);
    let rest = if surplus == 1 {
        "1 more gap in this file is".into()
    } else {
        format!("{surplus} more gaps in this file are")
    };
    for gap in findings.iter_mut().filter(|finding| is_gap(finding)) {
        gap.message += &format!(" This project has no tests yet, so {rest} not marked.");
    }
}

fn first_line(text: &str, span: Span) -> Span {
    let line = text.get(span.range()).and_then(|marked| marked.lines().next());
    line.map_or(span, |line| Span { end: span.start + line.trim_end().len() as u32, ..span })
}
