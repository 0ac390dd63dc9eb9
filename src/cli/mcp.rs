//! `lacuna mcp`: offers Lacuna's commands to a coding agent, as MCP tools.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use lacuna_engine::workspace;

use super::progress::SandboxArgument;
use crate::commands::project::locate;
use crate::mcp::{self, Policy, Role};

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of the workspace to serve
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// What the agent may see
    #[arg(long, default_value = "developer")]
    role: Role,
    /// Let tools write tests and the audit's history
    #[arg(long)]
    allow_write: bool,
    /// Let tools run the project's build and tests
    #[arg(long)]
    allow_run: bool,
    #[command(flatten)]
    sandbox: SandboxArgument,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let folder = locate(&arguments.folder)?;
    ensure!(folder.is_dir(), "{} is not a folder", arguments.folder.display());
    let root = workspace::root_of(&folder, &folder);
    env::set_current_dir(&root)?;
    mcp::serve(Policy {
        root,
        role: arguments.role,
        may_write: arguments.allow_write,
        may_run: arguments.allow_run,
        confinement: arguments.sandbox.confinement(),
    })?;
    Ok(ExitCode::SUCCESS)
}
