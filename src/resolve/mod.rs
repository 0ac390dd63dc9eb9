//! Resolves names, types and calls across the workspace, on the neutral form alone.

mod meaning;
mod program;

pub use meaning::*;
pub use program::{Change, Outdated, Program};
