//! `lacuna check`: prints findings.

mod base;
mod github;
mod report;
mod sarif;
mod text;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use annotate_snippets::Renderer;
use anyhow::Result;
use clap::ValueEnum;
use clap::builder::PossibleValue;
use itertools::Itertools;

use self::report::Report;
use super::output;
use super::project::{Project, locate};
use crate::model::Severity;

#[derive(clap::Args)]
pub struct Arguments {
    /// The files and folders to report on. Their whole workspace is read either way
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, default_value = "text")]
    format: Format,
    /// Report only what is absent at the merge base of this git revision and HEAD
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Exit with 1 if a finding is at least this severe
    #[arg(long, value_name = "LEVEL", default_value = "warning")]
    fail_on: Severity,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

impl ValueEnum for Severity {
    fn value_variants<'a>() -> &'a [Self] {
        &[Severity::Error, Severity::Warning, Severity::Info, Severity::Hint]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let paths: Vec<_> = arguments.paths.iter().map(|path| locate(path)).try_collect()?;
    let project = Project::load(&paths)?;
    let mut report = Report::new(&project, &paths);
    if let Some(revision) = &arguments.base {
        base::keep_new(&mut report, &project, revision)?;
    }
    match arguments.format {
        Format::Text if output::stdout_takes_colour() => {
            output::print(anstream::stdout(), &text::render(&report, &Renderer::styled()))?
        }
        Format::Text => output::print(io::stdout(), &text::render(&report, &Renderer::plain()))?,
        Format::Json => output::print(io::stdout(), &output::json(&report)?)?,
        Format::Sarif => output::print(io::stdout(), &output::json(&sarif::log(&report))?)?,
        Format::Github => output::print(io::stdout(), &github::render(&report))?,
    }
    let fails = report.findings.iter().any(|finding| finding.severity >= arguments.fail_on);
    Ok(ExitCode::from(u8::from(fails)))
}
