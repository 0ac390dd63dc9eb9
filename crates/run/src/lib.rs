//! Runs a project's own tools, to learn what reading its code cannot tell.
//!
//! [`runner`] makes a scratch copy of a build and starts its commands, inside the [`sandbox`] once the copy holds a
//! generated test or a mutant. A session keeps one build's copy together with the analysis of it. On top of that,
//! [`validate`] measures a suite, [`generate()`] records and verifies new tests, and [`improve`] does both in a loop.
//! [`cover()`] measures coverage for an editor, [`optimize()`] times a suite, and [`ui`] checks a running application in a browser. Only its screenshots are written
//! to the work tree.

mod cover;
mod generate;
mod improve;
mod optimize;
mod record;
pub mod runner;
pub mod sandbox;
mod session;
pub mod ui;
mod validate;
mod verify;

pub use cover::{Covered, cover};
pub use generate::{CoverageGain, RunOptions, RunOutcome, generate};
pub use improve::{Figures, ImproveOptions, Improvement, improve};
pub use optimize::{Advice, Optimization, optimize};
pub use record::drafts::{FinishedDrafts, finish_drafts};
pub use record::strengthen::{run_test, strengthen};
pub use session::gaps::{Gap, Gaps};
pub use session::mutation::Tier;
pub use session::{added_tests, edited, with_files};
pub use validate::{Receipt, Validation, validate};
pub use verify::outdated::{differs_on_disk, ensure_current};

/// A function that formats a path for display to the user.
pub type Show<'a> = &'a dyn Fn(&std::path::Path) -> String;
