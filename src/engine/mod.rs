//! Takes changes and hands out immutable snapshots. It does no I/O and knows no protocol.

mod evidence;
mod snapshot;
#[cfg(test)]
mod tests;
mod threads;
#[cfg(any(test, fuzzing))]
pub mod workout;

pub use evidence::Certainty;
pub use snapshot::Snapshot;
pub use threads::{spawn, start_pool};

pub use crate::generate::{Pending, Plans};
pub use crate::resolve::Change;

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
