//! Runs a project's own tools, always in a scratch copy. Nothing else in Lacuna runs project code.

mod build;
mod confined;
mod control;
mod process;
mod scratch;
mod scratch_build;
mod secrets;

pub use build::{Build, Unrunnable, builds, task_of};
pub use control::{Control, Stopped};
pub use process::{Ending, shown};
pub use scratch::Scratch;
pub use scratch_build::{Overlay, ScratchBuild, Step, TestRun};
