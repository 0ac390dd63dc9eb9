//! What is marked in a buffer, where that is not simply what the engine finds now.
//!
//! Text that is half typed says little, and findings made from it come and go with each key. So while an edit does not
//! parse, marks are taken from the last view in which it did. The engine gets such an edit only when a request needs
//! it: actions and generated tests must fit the text as it is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lacuna_ir::text::Span;
use lacuna_ir::{Finding, Severity};

use super::positions::without_bom;
use super::shift::Shift;
use super::view::{Buffer, View};

/// How many gaps of a file are marked in a project that has no tests, where every function is one.
const MAX_GAPS_WITHOUT_TESTS: usize = 3;

/// The views that stand in for the present one.
#[derive(Clone, Default)]
pub struct Held {
    /// For each document that an edit has broken, the last view in which it parsed.
    by_document: BTreeMap<PathBuf, Arc<View>>,
    /// The broken document whose edit is the latest change. The other documents use its view too, since half a test
    /// would open and close their gaps.
    typing_in: Option<PathBuf>,
}

impl Held {
    pub fn is_typing(&self) -> bool {
        self.typing_in.is_some()
    }
}

/// Follows the worker's views, and gives each its [`Held`].
#[derive(Default)]
pub struct Keeper {
    held: Held,
    previous: Option<Arc<View>>,
}

impl Keeper {
    pub fn complete(&mut self, mut view: View) -> Arc<View> {
        let previous = self.previous.take().filter(|previous| previous.is_whole && view.is_whole);
        let held = &mut self.held;
        let is_still_broken = |key: &PathBuf| view.buffers.get(key).is_some_and(|buffer| buffer.is_broken);
        held.by_document.retain(|key, _| previous.is_some() && is_still_broken(key));
        for (key, buffer) in &view.buffers {
            let Some(previous) = &previous else { break };
            let Some(before) = previous.buffers.get(key).filter(|before| before.version != buffer.version) else {
                continue;
            };
            if buffer.is_broken && !before.is_broken {
                // Without its own `held`, so that views form no chain.
                held.by_document.insert(key.clone(), Arc::new(View { held: Held::default(), ..(**previous).clone() }));
            }
            held.typing_in = Some(key.clone());
        }
        held.typing_in.take_if(|key| !held.by_document.contains_key(key));
        view.held = held.clone();
        self.previous.insert(Arc::new(view)).clone()
    }

    /// Whether all marks will be those of an earlier view, given that the latest change is an edit to this buffer.
    pub fn will_hold(&self, key: &Path, buffer: &Buffer) -> bool {
        let previous = self.previous.as_ref().filter(|previous| previous.is_whole);
        let before = previous.and_then(|previous| previous.buffers.get(key)).filter(|it| it.version != buffer.version);
        buffer.is_broken && before.is_some_and(|before| !before.is_broken || self.held.by_document.contains_key(key))
    }

    /// After a change on disk, the documents that parse must show what holds now.
    pub fn release_others(&mut self) {
        self.held.typing_in = None;
    }

    /// The grammars reject a little valid code, and what a user saves on purpose is no longer half typed. False if
    /// the document was not held.
    pub fn release(&mut self, key: &Path) -> bool {
        self.held.by_document.remove(key).is_some()
    }
}

/// The view from which a buffer's marks and lenses come, and the buffer as it is there.
pub struct Steady<'a> {
    pub view: &'a View,
    pub buffer: &'a Buffer,
    shift: Option<Shift>,
}

impl<'a> Steady<'a> {
    pub fn of(view: &'a View, buffer: &'a Buffer) -> Self {
        let Held { by_document, typing_in } = &view.held;
        let own =
            view.buffers.iter().find(|(_, open)| open.uri == buffer.uri).and_then(|(key, _)| by_document.get(key));
        let earlier = own.or_else(|| by_document.get(typing_in.as_ref()?));
        let Some((view, before)) = earlier.and_then(|earlier| Some((earlier, earlier.buffer(&buffer.uri)?))) else {
            return Steady { view, buffer, shift: None };
        };
        let shift =
            (before.text != buffer.text).then(|| Shift::between(without_bom(&before.text), without_bom(&buffer.text)));
        Steady { view, buffer: before, shift }
    }

    /// Where a span of [`Steady::buffer`] is now. None if its text was changed.
    pub fn now(&self, span: Span) -> Option<Span> {
        self.shift.as_ref().map_or(Some(span), |shift| shift.span(span))
    }
}

/// The findings to mark in a buffer, none of them longer than a line.
pub fn marks(view: &View, buffer: &Buffer) -> Vec<Finding> {
    let steady = Steady::of(view, buffer);
    let mut findings = steady.view.findings(steady.buffer).to_vec();
    let gaps = findings.iter().filter(|finding| is_gap(finding)).count();
    if gaps > MAX_GAPS_WITHOUT_TESTS && steady.view.snapshot.is_in_untested_project(&buffer.path) {
        thin_out(&mut findings, gaps - MAX_GAPS_WITHOUT_TESTS);
    }
    let text = without_bom(&steady.buffer.text);
    let place = |finding: Finding| Some(Finding { span: steady.now(first_line(text, finding.span))?, ..finding });
    findings.into_iter().filter_map(place).collect()
}

pub fn is_gap(finding: &Finding) -> bool {
    lacuna_analysis::rules::is_gap(finding.code)
}

/// Drops `surplus` gaps, the hints first and then from the end, and has the others say so.
fn thin_out(findings: &mut Vec<Finding>, surplus: usize) {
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
