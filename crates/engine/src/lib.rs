//! Holds the state of a workspace, and answers every question about it.
//!
//! An [`Engine`] takes [`Change`]s and hands out immutable [`Snapshot`]s. A snapshot's methods are the one way into the
//! crates below, and turn a panic there into an error. The engine itself does no I/O: [`workspace`] finds, reads, watches
//! and writes files, and [`report_formats`] parses what coverage and mutation tools have written.

mod evidence;
pub mod report_formats;
mod snapshot;
mod threads;
pub mod workspace;

pub use evidence::Certainty;
pub use lacuna_generate::{Pending, Plans};
pub use lacuna_semantic::resolve::Change;
pub use snapshot::Snapshot;
pub use threads::{spawn, start_pool};

#[derive(Default)]
pub struct Engine {
    current: Snapshot,
}

impl Engine {
    pub fn apply(&mut self, changes: Vec<Change>) -> Snapshot {
        self.current.apply(changes);
        self.current.clone()
    }
}
