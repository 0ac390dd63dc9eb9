//! `lacuna completions`.

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::output;

#[derive(clap::Args)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    // The script goes into a buffer first, because clap would panic if it wrote to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::Arguments::command(), "lacuna", &mut script);
    output::print(io::stdout(), &String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
