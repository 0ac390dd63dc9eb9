//! Starts threads with large stacks, since analysis recurses as deeply as a file's code is nested.

use std::io;
use std::thread::{Builder, JoinHandle};

/// A stack size that is enough for the most deeply nested file that is accepted. Only the used part takes memory.
const STACK_BYTES: usize = 64 << 20;

/// Gives rayon's threads large stacks. Call it once, before any analysis.
pub fn start_pool() -> Result<(), rayon::ThreadPoolBuildError> {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global()
}

/// Starts a thread whose stack is large enough to parse files and query snapshots.
pub fn spawn<T: Send + 'static>(name: &str, work: impl FnOnce() -> T + Send + 'static) -> io::Result<JoinHandle<T>> {
    Builder::new().name(name.to_owned()).stack_size(STACK_BYTES).spawn(work)
}
