//! Keeps the reports on disk together with those of the server's own runs, since the engine takes all of them at once.

use std::sync::Arc;

use lacuna_engine::Change;
use lacuna_ir::Report;

#[derive(Default)]
pub struct Reports {
    on_disk: Vec<Arc<Report>>,
    own: Vec<Arc<Report>>,
}

impl Reports {
    /// Takes the reports of a run, in place of those of the same modules' last run.
    pub fn with_own(&mut self, reports: Vec<Arc<Report>>) -> Change {
        self.own.retain(|old| reports.iter().all(|new| new.path != old.path));
        self.own.extend(reports);
        self.all()
    }

    /// Adds the server's own reports to a change that has those on disk.
    pub fn complete(&mut self, change: &mut Change) {
        if let Change::Reports(on_disk) = change {
            self.on_disk = std::mem::take(on_disk);
            *change = self.all();
        }
    }

    fn all(&self) -> Change {
        Change::Reports([&self.on_disk[..], &self.own].concat())
    }
}
