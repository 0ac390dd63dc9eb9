//! `lacuna optimize`: says what makes the suite slow or redundant.

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::workspace::PendingWrite;
use lacuna_run::{Advice, Optimization};
use serde::Serialize;

use super::output::{self, Format};
use super::progress::{self, SandboxArgument};
use super::targets::Selection;
use crate::commands::wording::{count, printable};

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder or a file, whose builds are run
    #[arg(value_name = "TARGET", default_value = ".")]
    targets: Vec<String>,
    /// Print only the diff that retires the redundant tests, for `git apply`
    #[arg(long, conflicts_with = "format")]
    diff: bool,
    #[command(flatten)]
    sandbox: SandboxArgument,
    /// How to print the report
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    optimization: Optimization,
    diff: String,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Selection { project, targets, .. } = Selection::load(&arguments.targets)?;
    let control = progress::control(arguments.sandbox.confinement())?;
    let optimization = lacuna_run::optimize(&project.snapshot, &targets, &control, &|path| project.show_folder(path))?;
    let mut diff = String::new();
    for (path, text) in &optimization.files {
        let old = project.snapshot.file(path).map(|file| &*file.text);
        diff += &PendingWrite::replacing(path, old, text, &project.roots)?.diff(&project.show(path));
    }
    let text = match arguments.format {
        _ if arguments.diff => diff,
        Format::Json => output::json(&Report { optimization, diff })?,
        Format::Text => text(&optimization) + &diff,
    };
    output::print(io::stdout(), &text)?;
    Ok(ExitCode::SUCCESS)
}

fn text(report: &Optimization) -> String {
    let line = |Advice { path, line, name, seconds, message }: &Advice| {
        let time = if *seconds > 0.0 { format!(" ({seconds:.2} s)") } else { String::new() };
        format!("  {}\n", printable(format!("{path}:{line} {name}{time} {message}").trim_end()))
    };
    let sections = [
        ("The slowest tests", &report.slowest),
        ("Tests that could be one table", &report.tables),
        ("Containers that are not needed", &report.containers),
        ("Candidates for retirement", &report.retirements),
    ];
    let sections = sections.into_iter().filter(|(_, all)| !all.is_empty());
    let mut text = format!("Ran {} in {:.2} s of their own time.\n", count(report.tests, "test"), report.seconds);
    text.extend(sections.map(|(title, all)| format!("\n{title}:\n{}", all.iter().map(line).join(""))));
    text.extend(report.remarks.iter().map(|remark| format!("\n{}\n", printable(remark))));
    match report.retirements.len() {
        0 => text + "\nNo test is a candidate for retirement.\n",
        _ => {
            text + &format!(
                "\nThe suite passes without the candidates, which saves {:.2} s. Nothing was deleted.\n\n",
                report.seconds_saved
            )
        }
    }
}
