//! Code lenses: the number of tests above each reached function, and "Run" above each test.
//!
//! Listing lenses is cheap, since a function's tests are counted only when its lens is resolved.

use anyhow::Result;
use lacuna_engine::Snapshot;
use lacuna_ir::TestId;
use tower_lsp::lsp_types::request::CodeLensRefresh;
use tower_lsp::lsp_types::{CodeLens, Command, Url};

use super::editor::Editor;
use super::last_good_analysis::DisplayedView;
use super::navigation::{self, Origin};
use super::runs::{Place, RUN_TEST};
use super::view::View;

pub fn list(view: &View, uri: &Url) -> Result<Vec<CodeLens>> {
    let Some(buffer) = view.indexed_buffer(uri) else { return Ok(Vec::new()) };
    let positions = view.positions(&buffer.text);
    let displayed = DisplayedView::of(view, buffer);
    let reached = displayed.view.snapshot.functions(&buffer.path)?.into_iter().filter(|(_, is_reached)| *is_reached);
    let lenses =
        reached.filter_map(|(function, _)| Some((displayed.now(function.span)?, function))).map(|(span, function)| {
            let range = positions.range(span);
            let origin = Origin { uri: uri.clone(), position: range.start, symbol: Some(function.name), show: None };
            Ok(CodeLens { range, command: None, data: Some(serde_json::to_value(origin)?) })
        });
    let tests = TestId::outermost(displayed.view.snapshot.tests_in(&buffer.path)?);
    let runners =
        tests.into_iter().filter_map(|test| Some((displayed.now(test.name_span)?, test.name))).map(|(span, name)| {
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

/// Resolves a lens by counting its function's tests. Returns `None` if the function no longer exists.
pub fn command(view: &View, origin: &Origin) -> Result<Option<Command>> {
    let view = view.buffer(&origin.uri).map_or(view, |buffer| DisplayedView::of(view, buffer).view);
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
pub struct LensRefresher {
    /// The snapshot that the client's lenses come from, or `None` while the workspace is being indexed.
    known: Option<Snapshot>,
}

impl LensRefresher {
    pub fn withhold(&mut self) {
        self.known = None;
    }

    pub fn update(&mut self, editor: &Editor, view: &View) {
        if view.last_good.is_typing() {
            return;
        }
        let known = self.known.replace(view.snapshot.clone());
        let is_current = known.is_some_and(|known| known.has_same_reach(&view.snapshot));
        if !is_current && editor.capabilities.refreshes_lenses && !view.buffers.is_empty() {
            editor.request::<CodeLensRefresh>((), drop);
        }
    }
}
