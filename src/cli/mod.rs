//! The command line.

use std::process::ExitCode;

/// Runs the `lacuna` command with the arguments of this process.
pub fn run() -> ExitCode {
    if crate::engine::start_pool().is_err() {
        return ExitCode::from(2);
    }
    crate::lsp::serve().unwrap_or(ExitCode::from(2))
}
