//! Long work in a terminal.

use std::io::{self, Write};

use anyhow::Result;

use crate::runner::Control;

/// Names each step on stderr, and is cancelled by Ctrl-C, so that no child process or scratch copy is left behind.
pub fn control() -> Result<Control> {
    let control = Control::new(|step| drop(writeln!(io::stderr(), "{step}")));
    let interrupted = control.clone();
    ctrlc::set_handler(move || interrupted.cancel())?;
    Ok(control)
}
