//! What the commands that run the project's code share: progress messages, Ctrl-C and the `--no-sandbox` flag.

use std::io::{self, Write};

use anyhow::Result;
use lacuna_run::runner::Control;
use lacuna_run::sandbox::Confinement;

#[derive(clap::Args)]
pub struct SandboxArgument {
    /// Run generated tests and mutants with full access to your files, environment and network
    #[arg(long)]
    no_sandbox: bool,
}

impl SandboxArgument {
    pub fn confinement(&self) -> Confinement {
        Confinement::off_if(self.no_sandbox)
    }
}

/// Creates a [`Control`] that prints each step on stderr. Ctrl-C cancels it instead of ending the process, so that no
/// child process or scratch copy is left behind.
pub fn control(confinement: Confinement) -> Result<Control> {
    let control = Control::new(confinement, |step| drop(writeln!(io::stderr(), "{step}")));
    let interrupted = control.clone();
    ctrlc::set_handler(move || interrupted.cancel())?;
    Ok(control)
}
