//! `lacuna explain`: prints a rule's page, lists the rules, or says why a function counts as reached or not.

use std::io;
use std::process::ExitCode;

use anyhow::{Context, Result};
use itertools::Itertools;
use lacuna_analysis::rules::{self, Rule};
use lacuna_semantic::config;
use serde::Serialize;
use serde_json::json;

use super::output::{self, Format};
use crate::commands;

#[derive(clap::Args)]
pub struct Arguments {
    /// A finding's code, such as no-assertion, or a function as FILE::symbol. Without either, all rules are listed
    #[arg(value_name = "CODE | FILE::symbol")]
    code: Option<String>,
    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Serialize)]
struct Explained {
    code: &'static str,
    severity: &'static str,
    summary: String,
    page: &'static str,
}

impl From<&Rule> for Explained {
    fn from(rule: &Rule) -> Self {
        Explained { code: rule.code, severity: rule.severity.name(), summary: rule.summary(), page: rule.page }
    }
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let text = match &arguments.code {
        Some(target) if target.contains("::") => {
            let explained = commands::explain::Explained::of(target)?;
            if arguments.format == Format::Json { output::json(&explained)? } else { explained.text() }
        }
        Some(code) => page(code, arguments.format)?,
        None => list(arguments.format)?,
    };
    output::print(io::stdout(), &text)?;
    Ok(ExitCode::SUCCESS)
}

fn page(code: &str, format: Format) -> Result<String> {
    let unknown = || config::unknown("rule", code, rules::all().map(|rule| rule.code));
    let rule = Explained::from(rules::find(code).with_context(unknown)?);
    match format {
        Format::Text => Ok(format!("## {code} ({} by default)\n\n{}", rule.severity, rule.page)),
        Format::Json => output::json(&rule),
    }
}

fn list(format: Format) -> Result<String> {
    let rules = rules::all().sorted_by_key(|rule| rule.code).map(Explained::from).collect_vec();
    let width = rules.iter().map(|rule| rule.code.len()).max().unwrap_or_default();
    let line = |rule: &Explained| format!("{:width$}  {:7}  {}\n", rule.code, rule.severity, rule.summary);
    match format {
        Format::Text => Ok(rules.iter().map(line).collect()),
        Format::Json => output::json(&json!({ "rules": rules })),
    }
}
