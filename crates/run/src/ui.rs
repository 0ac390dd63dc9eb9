//! Checks the pages of a running application in a browser, with the project's own Playwright.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Options<'a> {
    pub url: &'a str,
    /// The folder for the screenshots. The baseline is in its folder `baseline`.
    pub folder: &'a Path,
    /// A Chromium to start in place of Playwright's own.
    pub browser: Option<&'a Path>,
    pub max_pages: usize,
    pub submits_forms: bool,
    pub saves_baseline: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub pages: Vec<Page>,
    pub findings: Vec<PageFinding>,
    /// What was not checked, and why.
    pub remarks: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Page {
    pub path: String,
    pub screenshots: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct PageFinding {
    pub code: String,
    /// The page's path and query.
    pub path: String,
    pub url: String,
    pub message: String,
}

/// Runs the checks. Playwright is looked for from the current folder.
pub fn check(options: &Options) -> Result<Report> {
    ensure!(
        ["http://", "https://"].iter().any(|it| options.url.starts_with(it)),
        "the URL must start with http:// or https://"
    );
    let scratch = tempfile::tempdir()?;
    let script = scratch.path().join("ui.mjs");
    fs::write(&script, include_str!("ui.mjs"))?;
    let mut node = Command::new("node");
    node.arg(script).arg(serde_json::to_string(options)?).stdin(Stdio::null());
    let output = node.output().context("`node` cannot be started")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(serde_json::from_slice(&output.stdout)?)
}
