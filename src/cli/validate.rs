//! `lacuna validate`: compiles, runs, measures and mutates, in a scratch copy.

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;
use lacuna_run::Tier;

use super::progress::{self, SandboxArgument};
use super::targets::Selection;
use super::{COULD_NOT_RUN, output};
use crate::commands::validate;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder, a file, FILE::symbol, or a symbol whose name is unique
    #[arg(value_name = "TARGET", default_value = ".")]
    targets: Vec<String>,
    #[command(flatten)]
    mutation: MutationArguments,
    #[command(flatten)]
    sandbox: SandboxArgument,
    /// How to print the gap report
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(clap::Args)]
pub struct MutationArguments {
    /// How much mutation to do
    #[arg(long, default_value = "standard")]
    pub tier: Tier,
    /// How many faults to put into a build that has neither PIT nor Stryker [default: 30, or 100 if thorough]
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    pub faults: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Selection { project, targets, .. } = Selection::load(&arguments.targets)?;
    let MutationArguments { tier, faults } = arguments.mutation;
    let validation =
        validate::run(&project, &targets, tier, faults, &progress::control(arguments.sandbox.confinement())?)?;
    let text = match arguments.format {
        Format::Text => validate::text(&validation),
        Format::Markdown => validate::markdown(&validation),
        Format::Json => output::json(&validation)?,
    };
    output::print(io::stdout(), &text)?;
    Ok(ExitCode::from(match () {
        _ if validation.has_failed() => 1,
        _ if validation.has_run_tests() => 0,
        _ => COULD_NOT_RUN,
    }))
}
