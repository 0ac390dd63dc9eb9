//! `lacuna check`: prints findings.

mod text;

use std::io;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use annotate_snippets::Renderer;
use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::workspace::{Cache, retry_on_conflict};
use lacuna_ir::Severity;
use serde::{Deserialize, Serialize};

use super::names::one_of;
use super::output::{self, FindingsFormat as Format};
use super::project::{Project, Reading, locate};
use super::{github, sarif};
use crate::commands::check::Report;
use crate::commands::check::fix::Fixes;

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
    /// Apply the fixes that are certain, and report what is left
    #[arg(long)]
    fix: bool,
    /// Print what --fix would change as a diff, write nothing, and exit with 1 if there is any
    #[arg(long, conflicts_with = "format")]
    diff: bool,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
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
    let cache = Cache::open().filter(|_| !arguments.no_cache);
    if arguments.diff {
        let fixes = find_fixes(&paths, arguments, cache.as_ref())?;
        output::print(io::stdout(), &fixes.diff())?;
        output::print(io::stderr(), &format!("Would fix {}.\n", fixes.extent()))?;
        return Ok(ExitCode::from(u8::from(!fixes.is_empty() || !fixes.refused.is_empty())));
    }
    if arguments.fix {
        let extent = retry_on_conflict(|| {
            let fixes = find_fixes(&paths, arguments, cache.as_ref())?;
            let extent = fixes.extent();
            fixes.write().map(|()| extent)
        })?;
        output::print(io::stderr(), &format!("Fixed {extent}.\n"))?;
    }
    let reading = Reading::of(&paths)?;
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

fn find_fixes(paths: &[PathBuf], arguments: &Arguments, cache: Option<&Cache>) -> Result<Fixes> {
    let project = Reading::of(paths)?.analyse(cache)?;
    let fixes = Fixes::of(&project, &Report::new(&project, paths, true, arguments.base.as_deref())?);
    for file in &fixes.refused {
        output::print(io::stderr(), &format!("Cannot fix {}: {}\n", file.path, file.reason))?;
    }
    Ok(fixes)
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
