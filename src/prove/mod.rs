//! Evidence from real runs, in a scratch copy. Nothing here writes to the work tree.
//!
//! A [`bench::Bench`] holds one build's copy and the tests that were kept so far. [`validate`] measures it. [`record`]
//! and [`verify`] put planned tests through [`trial`], and [`improve`] does all of that in a loop.

mod bench;
mod blame;
mod environment;
mod exclusions;
mod fixer;
mod gaps;
mod generate;
mod grafting;
mod improve;
mod merit;
mod mutation;
mod outdated;
mod record;
mod scope;
mod strengthen;
mod suite;
mod trial;
mod validate;
mod verify;

pub use bench::{added_tests, edited, with_files};
pub use gaps::{Gap, Gaps};
pub use generate::{Proof, generate};
pub use improve::{Figures, Improvement, Wishes, improve};
pub use mutation::Tier;
pub use outdated::{differs_on_disk, ensure_current};
pub use strengthen::{run_test, strengthen};
pub use validate::{Receipt, Validation, validate};

/// How a front end prints a path.
pub type Show<'a> = &'a dyn Fn(&std::path::Path) -> String;
