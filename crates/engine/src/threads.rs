//! Threads for analysis, which recurses as deep as a file nests.

use std::io;
use std::thread::{Builder, JoinHandle};

/// Enough for the deepest file within the limits. Only the part that is used takes memory.
const STACK_BYTES: usize = 64 << 20;

/// Gives rayon's threads large stacks. Call it once, before any analysis.
pub fn start_pool() -> Result<(), rayon::ThreadPoolBuildError> {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global()
}

/// A thread on which files can be parsed and snapshots queried.
pub fn spawn<T: Send + 'static>(name: &str, work: impl FnOnce() -> T + Send + 'static) -> io::Result<JoinHandle<T>> {
    Builder::new().name(name.to_owned()).stack_size(STACK_BYTES).spawn(work)
}
