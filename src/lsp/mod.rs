//! The language server.

use std::process::ExitCode;

/// Serves one client on stdio, until it exits.
pub fn serve() -> anyhow::Result<ExitCode> {
    anyhow::bail!("the server is not built yet")
}
