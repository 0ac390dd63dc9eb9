//! `lacuna affected`: prints the tests that a change needs.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use super::output::{self, Format};
use super::project::{Project, locate};
use crate::jobs::affected;

#[derive(clap::Args)]
pub struct Arguments {
    /// Compare the files on disk with the merge base of this git revision and HEAD
    #[arg(long, value_name = "REF")]
    base: String,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let project = Project::load(&[locate(Path::new("."))?])?;
    let report = affected::select(&project, &arguments.base)?;
    let text = if arguments.format == Format::Json { output::json(&report)? } else { report.text() };
    output::print(io::stdout(), &text)?;
    Ok(ExitCode::SUCCESS)
}
