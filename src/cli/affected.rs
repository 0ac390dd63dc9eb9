//! `lacuna affected`: prints the tests that a change needs.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use lacuna_run::sandbox::Confinement;

use super::output::{self, Format};
use super::project::{Project, locate};
use super::{COULD_NOT_RUN, progress};
use crate::commands::affected;

#[derive(clap::Args)]
pub struct Arguments {
    /// Compare the files on disk with the merge base of this git revision and HEAD
    #[arg(long, value_name = "REF")]
    base: String,
    /// Compile what changed and run the tests, in a scratch copy
    #[arg(long)]
    run: bool,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let project = Project::load(&[locate(Path::new("."))?])?;
    let control = arguments.run.then(|| progress::control(Confinement::default())).transpose()?;
    let report = affected::select(&project, &arguments.base, control.as_ref())?;
    let text = if arguments.format == Format::Json { output::json(&report)? } else { report.text() };
    output::print(io::stdout(), &text)?;
    let outcomes = || report.commands.iter().flat_map(|command| &command.outcome);
    if outcomes().any(|outcome| !outcome.is_green()) {
        return Ok(ExitCode::FAILURE);
    }
    let has_problem = arguments.run && report.commands.iter().any(|command| command.problem.is_some());
    let is_complete = !has_problem && outcomes().all(|outcome| outcome.is_complete());
    Ok(if is_complete { ExitCode::SUCCESS } else { ExitCode::from(COULD_NOT_RUN) })
}
