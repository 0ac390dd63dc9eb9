//! The number of tests above each reached function, and a way to run each test.
//! Listing searches nothing: a lens is counted when it is resolved.

use anyhow::Result;
use lacuna_engine::Snapshot;
use lacuna_ir::TestId;
use tower_lsp::lsp_types::request::CodeLensRefresh;
use tower_lsp::lsp_types::{CodeLens, Command, Url};

use super::editor::Editor;
use super::last_good_analysis::Steady;
use super::navigation::{self, Origin};
use super::runs::{Place, RUN_TEST};
use super::view::View;

pub fn list(view: &View, uri: &Url) -> Result<Vec<CodeLens>> {
    let Some(buffer) = view.indexed_buffer(uri) else { return Ok(Vec::new()) };
    let positions = view.positions(&buffer.text);
    let steady = Steady::of(view, buffer);
    let reached = steady.view.snapshot.functions(&buffer.path)?.into_iter().filter(|(_, is_reached)| *is_reached);
    let lenses =
        reached.filter_map(|(function, _)| Some((steady.now(function.span)?, function))).map(|(span, function)| {
            let range = positions.range(span);
            let origin = Origin { uri: uri.clone(), position: range.start, symbol: Some(function.name), show: None };
            Ok(CodeLens { range, command: None, data: Some(serde_json::to_value(origin)?) })
        });
    let tests = TestId::outermost(steady.view.snapshot.tests_in(&buffer.path)?);
    let runners =
        tests.into_iter().filter_map(|test| Some((steady.now(test.name_span)?, test.name))).map(|(span, name)| {
            let range = positions.range(span);
            let place = serde_json::to_value(Place { uri: uri.clone(), position: range.start, name: Some(name) })?;
            Ok(CodeLens {
                range,
                command: Some(Command::new("Run".into(), RUN_TEST.into(), Some(vec![place]))),
                data: None,
            })
        });
    lenses.chain(runners).collect()
}

/// None if the function is gone.
pub fn command(view: &View, origin: &Origin) -> Result<Option<Command>> {
    let view = view.buffer(&origin.uri).map_or(view, |buffer| Steady::of(view, buffer).view);
    let Some(tested) = navigation::tested_function(view, origin)? else { return Ok(None) };
    let title = match tested.tests.len() {
        0 if tested.is_reached => "reached indirectly".into(),
        1 => "1 test".into(),
        count => format!("{count} tests"),
    };
    Ok(Some(Command::new(title, navigation::GO_TO_TESTS.into(), Some(vec![serde_json::to_value(origin)?]))))
}

/// Tells the client when to ask for its lenses again.
#[derive(Default)]
pub struct Refresher {
    /// What the client's lenses are from. None while the index is not whole.
    known: Option<Snapshot>,
}

impl Refresher {
    pub fn withhold(&mut self) {
        self.known = None;
    }

    pub fn update(&mut self, editor: &Editor, view: &View) {
        if view.held.is_typing() {
            return;
        }
        let known = self.known.replace(view.snapshot.clone());
        let is_current = known.is_some_and(|known| known.has_same_reach(&view.snapshot));
        if !is_current && editor.capabilities.refreshes_lenses && !view.buffers.is_empty() {
            editor.request::<CodeLensRefresh>((), drop);
        }
    }
}
