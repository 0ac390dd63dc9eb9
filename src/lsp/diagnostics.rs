//! Converts findings to diagnostics, and keeps the client's diagnostics up to date.

use lacuna_ir::{Finding, Severity};
use lacuna_semantic::config;
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::request::WorkspaceDiagnosticRefresh;
use tower_lsp::lsp_types::{CodeDescription, Diagnostic, DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams};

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
        code_description: super::rule_pages::address(finding.code).map(|href| CodeDescription { href: href.clone() }),
        source: Some("lacuna".into()),
        message: finding.message.clone(),
        ..Default::default()
    }
}

/// Pushes diagnostics to a client that does not pull them, and tells a client that does when to pull again.
pub struct Publisher {
    editor: Editor,
    refresh_is_due: bool,
}

impl Publisher {
    pub fn new(editor: Editor) -> Self {
        Publisher { editor, refresh_is_due: false }
    }

    /// Brings one document's diagnostics up to date. An edited document gets them even if they are unchanged, since the
    /// client has moved its markers with the text. Other documents get them only if they differ.
    pub fn update(&mut self, view: &View, document: &mut Document) {
        let current = document.shown.as_ref().filter(|(version, _)| *version == document.version);
        if self.editor.capabilities.pulls_diagnostics {
            // The client pulls by itself after opening or editing a document, so only other changes need a refresh.
            self.refresh_is_due |= current.is_some_and(|(_, shown)| *shown != of_document(view, document));
            return;
        }
        let diagnostics = of_document(view, document);
        if current.is_none_or(|(_, shown)| *shown != diagnostics) {
            document.shown = Some((document.version, diagnostics.clone()));
            self.push(document, diagnostics, Some(document.version));
        }
    }

    /// Asks the client to pull again if needed. Call this after `update` has run for every document.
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
        // Settings files have their own publisher, in `settings`.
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
    last_good_analysis::displayed_findings(view, buffer).iter().map(|finding| convert(finding, &positions)).collect()
}
