//! `lacuna affected`: prints the tests that a change needs.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use super::output::{self, Format};
use super::project::{Project, locate};
use super::{COULD_NOT_RUN, progress};
use crate::jobs::affected;

#[derive(clap::Args)]
pub struct Arguments {
    /// Compare the files on disk with the merge base of this git revision and HEAD
    #[arg(long, value_name = "REF")]
    base: String,
    /// Run them, in a scratch copy
    #[arg(long)]
    run: bool,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let project = Project::load(&[locate(Path::new("."))?])?;
    let control = arguments.run.then(progress::control).transpose()?;
    let report = affected::select(&project, &arguments.base, control.as_ref())?;
    let text = if arguments.format == Format::Json { output::json(&report)? } else { report.text() };
    output::print(io::stdout(), &text)?;
    let could_not_run = arguments.run && report.commands.iter().any(|command| command.problem.is_some());
    let is_green = report.commands.iter().flat_map(|command| &command.outcome).all(|outcome| outcome.is_green());
    Ok(ExitCode::from(if could_not_run { COULD_NOT_RUN } else { u8::from(!is_green) }))
}
