//! All that a query may look at: a snapshot, and the open documents as they were when it was taken.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use lacuna_engine::Snapshot;
use lacuna_ir::Finding;
use tower_lsp::lsp_types::Url;

use super::capabilities::Capabilities;
use super::last_good_analysis::Held;
use super::positions::{Positions, without_bom};
use super::uris;

#[derive(Clone)]
pub struct View {
    pub snapshot: Snapshot,
    /// By the path that the client spells.
    pub buffers: BTreeMap<PathBuf, Buffer>,
    /// Until every root has been read, a test that seems to be missing may only be unread.
    pub is_whole: bool,
    pub capabilities: Capabilities,
    pub held: Held,
}

#[derive(Clone)]
pub struct Buffer {
    pub uri: Url,
    pub version: i32,
    pub path: PathBuf,
    /// As the client has it, with any byte order mark.
    pub text: Arc<str>,
    /// It has a syntax error.
    pub is_broken: bool,
    findings: OnceLock<Vec<Finding>>,
}

impl Buffer {
    pub fn new(uri: Url, version: i32, path: PathBuf, text: Arc<str>, is_broken: bool) -> Self {
        Buffer { uri, version, path, text, is_broken, findings: OnceLock::new() }
    }
}

impl View {
    pub fn buffer(&self, uri: &Url) -> Option<&Buffer> {
        self.buffers.get(&uris::spelled_path(uri)?)
    }

    /// A buffer of which it can be said what tests reach in it.
    pub fn indexed_buffer(&self, uri: &Url) -> Option<&Buffer> {
        self.buffer(uri).filter(|buffer| self.is_whole && self.is_analysed(buffer))
    }

    /// The buffer of one of the engine's files, if that is open.
    pub fn buffer_at(&self, path: &Path) -> Option<&Buffer> {
        self.buffers.values().filter(|buffer| buffer.path == path).max_by_key(|buffer| self.is_analysed(buffer))
    }

    /// Whether the snapshot's offsets hold for this buffer. They do not for an ignored file, or when a file is also
    /// open through a symbolic link and was last edited there.
    pub fn is_analysed(&self, buffer: &Buffer) -> bool {
        self.snapshot.file(&buffer.path).is_some_and(|file| *file.text == *without_bom(&buffer.text))
    }

    pub fn positions<'a>(&self, text: &'a str) -> Positions<'a> {
        Positions::new(text, self.capabilities.unit)
    }

    /// What to show in a buffer.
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
            findings.retain(|finding| self.is_whole || !needs_whole_index(finding.code));
            findings
        })
    }
}

/// Whether a finding says that something is nowhere in the workspace.
fn needs_whole_index(code: &str) -> bool {
    lacuna_analysis::rules::is_gap(code) || matches!(code, "happy-path-only" | "undefined-variable")
}

fn skipped(reason: impl std::fmt::Display) -> Finding {
    Finding::skipped(format!("This file is not analysed: {reason}."))
}
