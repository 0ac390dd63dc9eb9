//! Tells a plugin what the server is doing, and when what it has listed may be out of date.

use std::sync::{Arc, Weak};

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::notification::Notification;

use super::editor::Editor;
use super::view::View;

/// The key under a client's `experimental` capabilities with which it asks for the notification.
pub const CAPABILITY: &str = "lacunaStatus";

#[derive(Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum Status {
    Indexing,
    Ready { files: usize, tests: usize },
    Failed,
}

impl Notification for Status {
    type Params = Status;
    const METHOD: &'static str = "lacuna/status";
}

pub struct Reporter {
    editor: Editor,
    /// The view of the last `Ready`.
    reported: Weak<View>,
    /// Only a restart mends that, so it is the last word.
    has_failed: bool,
}

impl Reporter {
    pub fn new(editor: Editor) -> Self {
        Reporter { editor, reported: Weak::new(), has_failed: false }
    }

    /// Says nothing of half-typed text, so that lists stay as still as the marks.
    pub fn ready(&mut self, view: &Arc<View>) {
        let known = std::mem::replace(&mut self.reported, Arc::downgrade(view));
        if !known.ptr_eq(&self.reported) && !view.held.is_typing() {
            self.send(Status::Ready { files: view.snapshot.files().count(), tests: view.snapshot.test_count() });
        }
    }

    pub fn send(&mut self, status: Status) {
        if self.editor.capabilities.takes_status && !self.has_failed {
            self.has_failed = matches!(status, Status::Failed);
            self.editor.notify::<Status>(status);
        }
    }
}
