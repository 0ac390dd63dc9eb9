//! `lacuna audit`: prints the test debt, and where to start on it.

use std::path::PathBuf;
use std::process::ExitCode;
use std::{io, slice};

use anyhow::Result;
use clap::ValueEnum;

use super::output;
use super::project::{Project, locate};
use crate::commands::audit;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder or file to report on. Its whole workspace is read either way
    #[arg(default_value = ".")]
    path: PathBuf,
    /// How to print the report
    #[arg(long, default_value = "text")]
    format: Format,
    /// How many entries of each list the text shows
    #[arg(long, value_name = "N", default_value = "10")]
    top: usize,
    /// Add the totals to .lacuna/history.jsonl, for the trend
    #[arg(long)]
    save: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    /// With a checklist
    Markdown,
    /// One page that needs no network
    Html,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let path = locate(&arguments.path)?;
    let commands = if matches!(arguments.format, Format::Text) { arguments.top } else { usize::MAX };
    let report = audit::run(&Project::load(slice::from_ref(&path))?, &path, commands, arguments.save)?;
    let text = match arguments.format {
        Format::Text => report.text(arguments.top),
        Format::Json => output::json(&report)?,
        Format::Markdown => report.markdown()?,
        Format::Html => report.html()?,
    };
    output::print(io::stdout(), &text)?;
    Ok(ExitCode::SUCCESS)
}
