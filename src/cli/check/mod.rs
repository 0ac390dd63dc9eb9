//! `lacuna check`: prints findings.

mod github;
mod sarif;
mod text;

use std::io;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use annotate_snippets::Renderer;
use anyhow::Result;
use clap::ValueEnum;
use itertools::Itertools;
use lacuna_engine::workspace::Cache;
use lacuna_ir::Severity;
use serde::{Deserialize, Serialize};

use super::names::one_of;
use super::output;
use super::project::{Project, Reading, locate};
use crate::commands::check::Report;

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
    /// Report on test code alone
    #[arg(long)]
    tests_only: bool,
    /// Exit with 1 if a finding is at least this severe
    #[arg(long, value_name = "LEVEL", default_value = "warning", value_parser = one_of(&Severity::ALL, Severity::name))]
    fail_on: Severity,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
}

#[derive(Clone, Copy, PartialEq, Hash, ValueEnum)]
enum Format {
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// What `check` prints, and whether it exits with a failure. The whole outcome is cached.
#[derive(Serialize, Deserialize)]
struct Outcome {
    text: String,
    fails: bool,
    /// False if a file was skipped, perhaps for taking too long. Such an outcome is not cached, as the next run may
    /// read the file.
    is_repeatable: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let paths: Vec<_> = arguments.paths.iter().map(|path| locate(path)).try_collect()?;
    let (reading, cache) = (Reading::of(&paths)?, Cache::open().filter(|_| !arguments.no_cache));
    let is_styled = arguments.format == Format::Text && output::stdout_takes_colour();

    // The same arguments and files always give the same outcome, so it can come from the cache. With `--base` the
    // outcome also depends on git's history, and is not cached.
    let checkout = github::checkout().filter(|_| arguments.format == Format::Github);
    let question = (&paths, arguments.tests_only, arguments.format, arguments.fail_on.name(), is_styled, &checkout);
    let answers = cache.as_ref().filter(|_| arguments.base.is_none()).map(|cache| (cache, reading.digest()));
    let outcome = match answers.and_then(|(cache, files)| cache.get(question, files)) {
        Some(known) => known,
        None => {
            // The project is never freed, since that would only delay the exit.
            let project = ManuallyDrop::new(reading.analyse(cache.as_ref())?);
            let outcome = examine(&project, &paths, arguments, is_styled)?;
            if let Some((cache, files)) = answers.filter(|_| outcome.is_repeatable) {
                cache.put(question, files, &outcome);
            }
            outcome
        }
    };
    match is_styled {
        true => output::print(anstream::stdout(), &outcome.text)?,
        false => output::print(io::stdout(), &outcome.text)?,
    }
    Ok(ExitCode::from(u8::from(outcome.fails)))
}

fn examine(project: &Project, paths: &[PathBuf], arguments: &Arguments, is_styled: bool) -> Result<Outcome> {
    let report = Report::new(project, paths, arguments.tests_only, arguments.base.as_deref())?;
    let text = match arguments.format {
        Format::Text => text::render(&report, &if is_styled { Renderer::styled() } else { Renderer::plain() }),
        Format::Json => output::json(&report)?,
        Format::Sarif => output::json(&sarif::log(&report))?,
        Format::Github => github::render(&report),
    };
    let fails = report.findings.iter().any(|finding| finding.severity >= arguments.fail_on);
    Ok(Outcome { text, fails, is_repeatable: report.skipped.is_empty() })
}
