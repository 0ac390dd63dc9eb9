//! The command line. Each command has a file with its arguments and its `run`.

mod affected;
mod audit;
mod check;
mod completions;
mod explain;
mod generate;
mod github;
mod improve;
mod log;
mod mcp;
mod names;
mod optimize;
mod output;
mod profile;
mod progress;
mod sarif;
mod ui;
mod validate;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{Parser, Subcommand};

use crate::commands::{project, targets};
use crate::lsp;

/// The exit status when the job could not be done. Clap gives the same for wrong arguments.
const COULD_NOT_RUN: u8 = 2;

/// Shows what your tests miss, and writes the missing test.
#[derive(Parser)]
#[command(name = "lacuna", version)]
struct Arguments {
    /// Print a debug log to standard error; LACUNA_LOG chooses other levels
    #[arg(long, short, global = true)]
    verbose: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the code that no test reaches, and the tests that check nothing
    Check(check::Arguments),
    /// Print a rule's manual page, or why a function counts as reached
    Explain(explain::Arguments),
    /// Write the tests that the targets lack
    Generate(generate::Arguments),
    /// Compile, run, measure coverage, mutate and check quality, in a scratch copy
    Validate(validate::Arguments),
    /// Generate, verify and measure in a loop, and keep the tests that hold
    Improve(improve::Arguments),
    /// Print the test debt, and where to start on it
    Audit(audit::Arguments),
    /// Print the tests that a change needs, or run them
    Affected(affected::Arguments),
    /// Run the suite, and print what makes it slow or redundant
    Optimize(optimize::Arguments),
    /// Check the pages of a running application in a browser
    Ui(ui::Arguments),
    /// Print the test set-up that was detected, per module
    Profile(profile::Arguments),
    /// Run the language server on standard input and output
    Server {
        /// Accepted because editors pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
        /// Accepted because editors pass it; the server ends when its input does
        #[arg(long = "clientProcessId", value_name = "PID")]
        client_process_id: Option<u32>,
    },
    /// Serve these commands to a coding agent, as MCP tools on standard input and output
    Mcp(mcp::Arguments),
    /// Print the script that completes this command in a shell
    Completions(completions::Arguments),
}

/// Runs the `lacuna` command with the arguments of this process.
pub fn run() -> ExitCode {
    if let Some(status) = lacuna_run::sandbox::run_if_requested() {
        return status;
    }
    crate::register_languages();
    let Arguments { verbose, command } = Arguments::parse();
    log::start(verbose).and_then(|()| run_on_large_stack(command)).unwrap_or_else(|error| {
        // If stderr is closed too, only the exit status can report the error.
        let _ = writeln!(io::stderr(), "error: {error:#}");
        ExitCode::from(COULD_NOT_RUN)
    })
}

fn run_on_large_stack(command: Command) -> Result<ExitCode> {
    // SIGXFSZ, sent when a file exceeds the size limit, would end the process in the middle of a write. With a handler,
    // the write fails and is cleaned up.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default())?;
    lacuna_engine::start_pool()?;
    let thread = lacuna_engine::spawn("command", || match command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Generate(arguments) => generate::run(&arguments),
        Command::Validate(arguments) => validate::run(&arguments),
        Command::Improve(arguments) => improve::run(&arguments),
        Command::Audit(arguments) => audit::run(&arguments),
        Command::Affected(arguments) => affected::run(&arguments),
        Command::Optimize(arguments) => optimize::run(&arguments),
        Command::Ui(arguments) => ui::run(&arguments),
        Command::Profile(arguments) => profile::run(&arguments),
        Command::Server { .. } => lsp::serve(),
        Command::Mcp(arguments) => mcp::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments),
    })?;
    thread.join().map_err(|_| anyhow!("Lacuna failed; please report this"))?
}
