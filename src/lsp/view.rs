//! Everything that a query may read: a snapshot, and the open documents as they were when it was taken.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use lacuna_engine::Snapshot;
use lacuna_ir::Finding;
use tower_lsp::lsp_types::Url;

use super::capabilities::Capabilities;
use super::last_good_analysis::LastGoodViews;
use super::positions::{Positions, without_bom};
use super::uris;

#[derive(Clone)]
pub struct View {
    pub snapshot: Snapshot,
    /// The open documents, by their path as the client writes it.
    pub buffers: BTreeMap<PathBuf, Buffer>,
    /// Whether every root has been loaded. Until then, a test that seems to be missing may just not be loaded yet.
    pub is_indexed: bool,
    pub capabilities: Capabilities,
    pub last_good: LastGoodViews,
}

/// An immutable copy of an open document.
#[derive(Clone)]
pub struct Buffer {
    pub uri: Url,
    pub version: i32,
    pub path: PathBuf,
    /// The client's text, including any byte order mark.
    pub text: Arc<str>,
    /// Whether the text has a syntax error.
    pub has_syntax_error: bool,
    findings: OnceLock<Vec<Finding>>,
}

impl Buffer {
    pub fn new(uri: Url, version: i32, path: PathBuf, text: Arc<str>, has_syntax_error: bool) -> Self {
        Buffer { uri, version, path, text, has_syntax_error, findings: OnceLock::new() }
    }
}

impl View {
    pub fn buffer(&self, uri: &Url) -> Option<&Buffer> {
        self.buffers.get(&uris::spelled_path(uri)?)
    }

    /// The buffer for a URI, if the workspace is fully indexed and the snapshot has the buffer's current text.
    pub fn indexed_buffer(&self, uri: &Url) -> Option<&Buffer> {
        self.buffer(uri).filter(|buffer| self.is_indexed && self.is_analysed(buffer))
    }

    /// The buffer for one of the engine's paths, if that file is open.
    pub fn buffer_at(&self, path: &Path) -> Option<&Buffer> {
        self.buffers.values().filter(|buffer| buffer.path == path).max_by_key(|buffer| self.is_analysed(buffer))
    }

    /// Whether the snapshot has this buffer's text, so that its offsets apply. That is not so for an ignored file, or
    /// for a file that is also open through a symbolic link and was last edited there.
    pub fn is_analysed(&self, buffer: &Buffer) -> bool {
        self.snapshot.file(&buffer.path).is_some_and(|file| *file.text == *without_bom(&buffer.text))
    }

    pub fn positions<'a>(&self, text: &'a str) -> Positions<'a> {
        Positions::new(text, self.capabilities.unit)
    }

    /// A buffer's findings in this view, computed on first use.
    pub fn findings<'a>(&self, buffer: &'a Buffer) -> &'a [Finding] {
        buffer.findings.get_or_init(|| {
            if self.snapshot.is_excluded(&buffer.path) {
                return Vec::new();
            }
            if let Some(reason) = self.snapshot.file(&buffer.path).and_then(|file| file.skipped.as_ref()) {
                return vec![skipped(reason)];
            }
            if !self.is_analysed(buffer) {
                return Vec::new();
            }
            let mut findings = self.snapshot.findings(&buffer.path).unwrap_or_else(|error| vec![skipped(error)]);
            findings.retain(|finding| self.is_indexed || !needs_whole_index(finding.code));
            findings
        })
    }
}

/// Whether a rule reports that something is missing from the whole workspace, which only a complete index can show.
fn needs_whole_index(code: &str) -> bool {
    lacuna_analysis::rules::is_gap(code) || matches!(code, "happy-path-only" | "undefined-variable")
}

fn skipped(reason: impl std::fmt::Display) -> Finding {
    Finding::skipped(format!("This file is not analysed: {reason}."))
}
