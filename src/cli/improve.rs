//! `lacuna improve`: generates, verifies and measures in a loop.

use std::io;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::RangedU64ValueParser;
use itertools::Itertools;
use lacuna_run::ImproveOptions;

use super::output::{self, Format};
use super::progress::{self, SandboxArgument};
use super::targets::Selection;
use super::validate::MutationArguments;
use crate::commands::improve;

const USUAL_LOOPS: usize = 3;
const MAX_LOOPS_TO_TARGET: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder, a file, FILE::symbol, or a symbol whose name is unique [default: the files that differ from HEAD]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Do at most so many loops [default: 3, or 5 with a coverage target]
    #[arg(long, value_name = "N")]
    loops: Option<usize>,
    /// Stop at this per cent of both lines and branches; at most 5 loops
    #[arg(long, value_name = "P", value_parser = percent)]
    coverage_target: Option<f64>,
    /// Take only the riskiest files
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    top: Option<usize>,
    #[command(flatten)]
    mutation: MutationArguments,
    /// Keep what is verified by then, as in `90s` or `20m`; a bare number is seconds
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    /// After the loops, run this command in a scratch copy, with the remaining gaps on its standard input
    #[arg(long, value_name = "COMMAND")]
    fixer: Option<String>,
    /// Print a unified diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    sandbox: SandboxArgument,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Arguments { coverage_target, mutation: MutationArguments { tier, faults }, dry_run, .. } = *arguments;
    let control = progress::control(arguments.sandbox.confinement())?.within(arguments.timeout);
    let words = |line: &str| {
        shlex::split(line).filter(|words| !words.is_empty()).context("--fixer needs a command, with its quotes closed")
    };
    let fixer = arguments.fixer.as_deref().map(words).transpose()?;
    let loops = match coverage_target {
        Some(_) => arguments.loops.unwrap_or(MAX_LOOPS_TO_TARGET).min(MAX_LOOPS_TO_TARGET),
        None => arguments.loops.unwrap_or(USUAL_LOOPS),
    };

    let here = [".".to_owned()];
    let Selection { project, targets, .. } =
        Selection::load(if arguments.targets.is_empty() { &here } else { &arguments.targets })?;
    let targets = match arguments.top {
        Some(most) => improve::riskiest(&project, targets, most)?,
        None if arguments.targets.is_empty() => improve::changed(&project, targets)?,
        None => targets,
    };
    let report = improve::run(
        &project,
        &targets,
        &ImproveOptions { loops, coverage_target, tier, sample_size: faults, fixer },
        dry_run,
        &control,
    )?;
    match arguments.format {
        Format::Json => output::print(io::stdout(), &output::json(&report)?)?,
        Format::Text if dry_run => {
            output::print(io::stdout(), &report.files.iter().map(|file| &file.diff).join(""))?;
            output::print(io::stderr(), &report.text())?;
        }
        Format::Text => output::print(io::stdout(), &report.text())?,
    }
    let is_met = |target: f64| report.improvement.builds.iter().all(|build| build.after.meets(target));
    Ok(ExitCode::from(u8::from(!coverage_target.is_none_or(is_met))))
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|it| (0.0..=100.0).contains(it))
        .ok_or("it takes a number from 0 to 100")
}

fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}
