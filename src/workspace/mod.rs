//! The disk: which files make up a workspace, and reading and writing them.

mod read;
mod root;
mod write;

pub use read::{is_relevant, load, read_all, scan};
pub use root::{git_root, located, root_of};
pub use write::{PendingWrite, write_all};
