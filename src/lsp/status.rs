//! The `lacuna/status` notification, which tells a plugin what the server is doing and when to refresh its lists.

use std::sync::{Arc, Weak};

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::notification::Notification;

use super::editor::Editor;
use super::view::View;

/// The key in a client's `experimental` capabilities that asks for the notification.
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

pub struct StatusReporter {
    editor: Editor,
    /// The view for which `Ready` was last sent.
    reported: Weak<View>,
    /// Whether `Failed` was sent. Only a restart helps then, so no further status follows.
    has_failed: bool,
}

impl StatusReporter {
    pub fn new(editor: Editor) -> Self {
        StatusReporter { editor, reported: Weak::new(), has_failed: false }
    }

    /// Sends `Ready` for a new view, except while the user is typing broken code, so that lists do not flicker.
    pub fn ready(&mut self, view: &Arc<View>) {
        let known = std::mem::replace(&mut self.reported, Arc::downgrade(view));
        if !known.ptr_eq(&self.reported) && !view.last_good.is_typing() {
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
