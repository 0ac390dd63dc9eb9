//! The disk: which files make up a workspace, and reading and writing them.

mod cache;
mod history;
mod loader;
mod read;
pub mod reports;
mod root;
mod scope;
mod watch;
mod write;

pub use cache::{Cache, digest};
pub use history::{back_to_merge_base, changes_since, head, recent_activity};
pub use loader::{Assignment, Loader, Report};
pub use read::{Contents, Found, documents, interpret, is_relevant, read, scan};
pub use root::{located, root_of};
pub use scope::{INSTALLED_PACKAGES, Root, is_build_output};
pub use watch::write_matters;
pub use write::{PendingWrite, write_all};
