//! The disk: which files make up a workspace, and reading and writing them.

mod read;

pub use read::{is_relevant, load, read_all, scan};
