//! `lacuna generate`: writes the tests that the targets lack.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use itertools::Itertools;
use lacuna_ir::{GenerationRequest, TestKind};
use lacuna_run::RunOptions;
use serde::Serialize;

use super::names::one_of;
use super::output::{self, Format};
use super::progress::{self, SandboxArgument};
use super::project::Project;
use super::targets::Selection;
use crate::commands::generate::{self, TestFile, from_spec};

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder, a file, FILE::symbol, or a symbol whose name is unique
    #[arg(value_name = "TARGET", required_unless_present = "from_spec")]
    targets: Vec<String>,
    /// Write a failing draft for each requirement of this Markdown file that no test names, beside the tests of TARGET
    #[arg(long, value_name = "FILE", conflicts_with = "kinds")]
    from_spec: Option<PathBuf>,
    /// Write only these kinds of test, separated by commas [default: scenario,boundary,enum,subtype]
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', value_parser = one_of(&TestKind::ALL, TestKind::name))]
    kinds: Vec<TestKind>,
    /// Print a unified diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also write tests that fail until you fill in the expected value
    #[arg(long)]
    drafts: bool,
    /// Take the values that the code does not show from two runs in a scratch copy, and finish existing drafts
    #[arg(long, conflicts_with = "from_spec")]
    record: bool,
    /// Keep only tests that compile, pass twice and fail under a fault, in a scratch copy
    #[arg(long, conflicts_with_all = ["from_spec", "drafts"])]
    verify: bool,
    #[command(flatten)]
    sandbox: SandboxArgument,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    // If another writer changes a test file meanwhile, generation is normally repeated. Recording and verifying take
    // too long for that, so they are tried once.
    if arguments.record || arguments.verify {
        return run_once(arguments);
    }
    lacuna_engine::workspace::retry_on_conflict(|| run_once(arguments))
}

fn run_once(arguments: &Arguments) -> Result<ExitCode> {
    if let Some(document) = &arguments.from_spec {
        let report = from_spec::run(&Project::load, document, &arguments.targets, arguments.dry_run)?;
        return print(arguments, &report, &report.files, &report.text());
    }
    let Selection { project, targets, skipped } = if arguments.record {
        Selection::load_with_tests(&arguments.targets)
    } else {
        Selection::load(&arguments.targets)
    }?;
    let kinds = if arguments.kinds.is_empty() { TestKind::DEFAULT.into() } else { arguments.kinds.clone() };
    let request = GenerationRequest { targets, kinds, drafts: arguments.drafts };
    let run_options = RunOptions { records: arguments.record, verifies: arguments.verify, is_quick: false };
    let generated = match arguments.record || arguments.verify {
        true => {
            generate::with_runs(&project, &request, run_options, &progress::control(arguments.sandbox.confinement())?)
        }
        false => project.snapshot.generate(&request).map(Into::into),
    };
    let generated = generated.context("no tests were written")?;
    let report = generate::finish(&project, generated, skipped, arguments.dry_run)?;
    print(arguments, &report, &report.files, &report.text())
}

fn print(arguments: &Arguments, report: &impl Serialize, files: &[TestFile], summary: &str) -> Result<ExitCode> {
    match arguments.format {
        Format::Json => output::print(io::stdout(), &output::json(report)?)?,
        // The diff has stdout to itself, so that it can be piped to `git apply`.
        Format::Text if arguments.dry_run => {
            output::print(io::stdout(), &files.iter().map(|file| &file.diff).join(""))?;
            output::print(io::stderr(), summary)?;
        }
        Format::Text => output::print(io::stdout(), summary)?,
    }
    Ok(ExitCode::SUCCESS)
}
