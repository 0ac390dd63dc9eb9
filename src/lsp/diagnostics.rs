//! Findings as diagnostics, and keeping the client's up to date.

use lacuna_ir::{Finding, Severity};
use lacuna_semantic::config;
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::request::WorkspaceDiagnosticRefresh;
use tower_lsp::lsp_types::{Diagnostic, DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams};

use super::documents::Document;
use super::editor::Editor;
use super::last_good_analysis;
use super::positions::Positions;
use super::view::View;

pub fn convert(finding: &Finding, positions: &Positions) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Hint => DiagnosticSeverity::HINT,
        Severity::Info => DiagnosticSeverity::INFORMATION,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Error => DiagnosticSeverity::ERROR,
    };
    Diagnostic {
        range: positions.range(finding.span),
        severity: Some(severity),
        code: Some(NumberOrString::String(finding.code.into())),
        source: Some("lacuna".into()),
        message: finding.message.clone(),
        ..Default::default()
    }
}

/// Sends diagnostics to a client that does not ask for them, and tells one that does when to ask again.
pub struct Publisher {
    editor: Editor,
    refresh_is_due: bool,
}

impl Publisher {
    pub fn new(editor: Editor) -> Self {
        Publisher { editor, refresh_is_due: false }
    }

    /// An edited document is sent its diagnostics even if they read the same, since the client has moved its marks
    /// with the text. Any other hears only of a difference.
    pub fn update(&mut self, view: &View, document: &mut Document) {
        let current = document.shown.as_ref().filter(|(version, _)| *version == document.version);
        if self.editor.capabilities.pulls_diagnostics {
            // It asks by itself after it has opened or edited a document.
            self.refresh_is_due |= current.is_some_and(|(_, shown)| *shown != of_document(view, document));
            return;
        }
        let diagnostics = of_document(view, document);
        if current.is_none_or(|(_, shown)| *shown != diagnostics) {
            document.shown = Some((document.version, diagnostics.clone()));
            self.push(document, diagnostics, Some(document.version));
        }
    }

    /// Call it when every document has had its `update`.
    pub fn finish(&mut self) {
        if std::mem::take(&mut self.refresh_is_due) {
            self.editor.request::<WorkspaceDiagnosticRefresh>((), drop);
        }
    }

    pub fn pull(&self, view: &View, document: &mut Document) -> Vec<Diagnostic> {
        let diagnostics = of_document(view, document);
        if self.editor.capabilities.pulls_diagnostics {
            document.shown = Some((document.version, diagnostics.clone()));
        }
        diagnostics
    }

    pub fn clear(&self, document: &Document) {
        if !self.editor.capabilities.pulls_diagnostics {
            self.push(document, Vec::new(), None);
        }
    }

    fn push(&self, document: &Document, diagnostics: Vec<Diagnostic>, version: Option<i32>) {
        // Those have a publisher of their own.
        if config::is_settings_file(&document.path) {
            return;
        }
        let params = PublishDiagnosticsParams::new(document.uri.clone(), diagnostics, version);
        self.editor.notify::<PublishDiagnostics>(params);
    }
}

fn of_document(view: &View, document: &Document) -> Vec<Diagnostic> {
    let Some(buffer) = view.buffer(&document.uri) else { return Vec::new() };
    let positions = view.positions(&buffer.text);
    last_good_analysis::marks(view, buffer).iter().map(|finding| convert(finding, &positions)).collect()
}
