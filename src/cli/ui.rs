//! `lacuna ui`: checks the pages of a running application.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use lacuna_run::ui::{self, Options, PageFinding};

use super::output::{self, FindingsFormat as Format};
use super::{github, sarif};
use crate::commands::wording::{count, printable};

#[derive(clap::Args)]
pub struct Arguments {
    /// The first page of an application that you have started. Its links on the same origin are followed
    url: String,
    /// The most pages to open
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
    max_pages: u16,
    /// Also submit each form with its required fields empty. What it sends does not reach the application
    #[arg(long)]
    submit_forms: bool,
    /// Keep the screenshots as the baseline that later runs are compared with
    #[arg(long)]
    save_baseline: bool,
    /// The folder for the screenshots
    #[arg(long, value_name = "FOLDER", default_value = ".lacuna/ui")]
    screenshots: PathBuf,
    /// The path of a Chromium to start in place of Playwright's own
    #[arg(long, value_name = "FILE")]
    browser: Option<PathBuf>,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let report = ui::check(&Options {
        url: &arguments.url,
        folder: &arguments.screenshots,
        browser: arguments.browser.as_deref(),
        max_pages: arguments.max_pages.into(),
        submits_forms: arguments.submit_forms,
        saves_baseline: arguments.save_baseline,
    })?;
    let line = |PageFinding { code, path, message, .. }: &PageFinding| {
        format!("warning[{code}]: {}: {}\n", printable(path), printable(message))
    };
    let text = match arguments.format {
        Format::Json => output::json(&report)?,
        Format::Sarif => output::json(&sarif::log_of_pages(&report))?,
        Format::Github => github::render_pages(&report),
        Format::Text => format!(
            "{}{}Checked {}: {}. The screenshots are in {}.\n",
            report.findings.iter().map(line).join(""),
            report.remarks.iter().map(|remark| format!("{}\n", printable(remark))).join(""),
            count(report.pages.len(), "page"),
            count(report.findings.len(), "finding"),
            arguments.screenshots.display(),
        ),
    };
    output::print(io::stdout(), &text)?;
    Ok(ExitCode::from(u8::from(!report.findings.is_empty())))
}
