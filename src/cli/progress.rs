//! Long work in a terminal.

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

/// Names each step on stderr, and is cancelled by Ctrl-C, so that no child process or scratch copy is left behind.
pub fn control(confinement: Confinement) -> Result<Control> {
    let control = Control::new(confinement, |step| drop(writeln!(io::stderr(), "{step}")));
    let interrupted = control.clone();
    ctrlc::set_handler(move || interrupted.cancel())?;
    Ok(control)
}
