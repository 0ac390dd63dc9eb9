//! Holds the state of a workspace, and answers every query about it.
//!
//! An [`Engine`] takes [`Change`]s and returns immutable [`Snapshot`]s. The front ends reach the analyses and the
//! generator through a snapshot's methods, which turn a panic into an error. The engine itself does no I/O:
//! [`workspace`] finds, reads, watches and writes files, and [`report_formats`] parses the reports of coverage and
//! mutation tools.

mod evidence;
mod fix_all;
pub mod report_formats;
mod snapshot;
mod stored;
mod threads;
pub mod workspace;

pub use evidence::Certainty;
pub use lacuna_generate::recorded::Draft;
pub use lacuna_generate::{Pending, Plans, Recording, Recordings};
pub use lacuna_semantic::resolve::Change;
pub use snapshot::Snapshot;
pub use stored::{KnownFindings, Resumption, StoredLinks};
pub use threads::{spawn, start_pool};

/// Owns the current snapshot, and updates it incrementally.
#[derive(Default)]
pub struct Engine {
    current: Snapshot,
}

impl Engine {
    pub fn current(&self) -> &Snapshot {
        &self.current
    }

    /// Applies the changes and returns the new snapshot. Earlier snapshots are not affected.
    pub fn apply(&mut self, changes: Vec<Change>) -> Snapshot {
        self.current.apply(changes);
        self.current.clone()
    }

    /// Applies the changes as [`Snapshot::resumed`] does.
    pub fn resume(&mut self, changes: Vec<Change>, stored: Option<StoredLinks>) -> (Snapshot, Resumption) {
        let (snapshot, resumption) = self.current.resumed(changes, stored);
        self.current = snapshot.clone();
        (snapshot, resumption)
    }
}
