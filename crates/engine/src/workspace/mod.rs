//! All access to a workspace on disk.
//!
//! `root` and `scope` decide which files belong to a workspace. `read`, `lowered` and `cache` load them, and `loader` and `watch`
//! keep them current for the language server. `history` and `tracked` ask git, [`reports`] finds coverage and mutation
//! reports, and `write`, `staged` and `lock` write generated tests safely.

mod cache;
mod history;
mod loader;
mod lock;
mod lowered;
mod read;
mod removals;
pub mod reports;
mod root;
mod scope;
mod staged;
mod tracked;
mod watch;
mod write;

pub use cache::{Cache, digest};
pub use history::{back_to_merge_base, changes_since, head, listed_paths, recent_activity};
pub use loader::{Assignment, Loader, LoaderMessage, Start};
pub use lock::WriteLock;
pub use read::{Contents, DiskFile, documents, interpret, is_relevant, read, scan};
pub use root::{located, may_be_project, root_of};
pub use scope::{INSTALLED_PACKAGES, Root, is_build_output, is_virtual_environment};
pub use staged::StagedFile;
pub use watch::write_matters;
pub use write::{PendingWrite, retry_on_conflict, write_all};
