//! `lacuna generate --from-spec`: writes a failing draft for each requirement that no test names.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::generate::TestFile;
use super::output::{self, Format, count};
use super::project::{Project, locate};
use super::targets::Selection;
use crate::model::{Drafted, MAX_FILE_BYTES, SpecRequest};
use crate::workspace::{self, PendingWrite};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    dry_run: bool,
    files: Vec<TestFile>,
    requirements: Vec<Entry>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: String,
    title: String,
    line: u32,
    /// A test named it before, so it got no draft.
    already_named: bool,
}

pub fn run(document: &Path, targets: &[String], dry_run: bool, format: Format) -> Result<ExitCode> {
    let (path, shown) = (locate(document)?, document.display());
    ensure!(!path.is_dir(), "{shown} is a folder; name a Markdown file");
    let contents = workspace::read(&path).with_context(|| format!("cannot read {shown}"))?;
    let text = contents.with_context(|| format!("no such file: {shown}"))?.text;
    ensure!(text.len() <= MAX_FILE_BYTES, "{shown} is larger than 4 MiB");
    let (project, targets) = match targets {
        [] => (Project::load(&[locate(Path::new("."))?])?, Vec::new()),
        _ => {
            let Selection { project, targets: chosen, .. } = Selection::load(targets)?;
            ensure!(!chosen.is_empty(), "there is no production code in {}", targets.join(", "));
            (project, chosen.into_iter().map(|target| target.path).collect())
        }
    };
    let drafted = project.snapshot.generate_from_spec(&SpecRequest { path, text, targets });
    let Drafted { edit, requirements } = drafted.with_context(|| format!("no tests were written for {shown}"))?;

    let mut files = Vec::new();
    if let Some(edit) = edit {
        let path = project.show(&edit.path);
        let write = PendingWrite::check(&edit, &project.roots)
            .with_context(|| format!("no tests were written, because of {path}"))?;
        files.push(TestFile::new(path, edit, &write));
        if !dry_run {
            workspace::write_all(&[write])?;
        }
    }
    let requirements = requirements.into_iter();
    let requirements =
        requirements.map(|(it, already_named)| Entry { id: it.id, title: it.title, line: it.line, already_named });
    let report = Report { dry_run, files, requirements: requirements.collect() };
    match format {
        Format::Json => output::print(io::stdout(), &output::json(&report)?)?,
        Format::Text if dry_run => {
            output::print(io::stdout(), &report.files.iter().map(|file| &file.diff).join(""))?;
            output::print(io::stderr(), &report.text())?;
        }
        Format::Text => output::print(io::stdout(), &report.text())?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Report {
    fn text(&self) -> String {
        let (named, open): (Vec<_>, Vec<_>) = self.requirements.iter().partition(|entry| entry.already_named);
        let Some(TestFile { path, created, tests, .. }) = self.files.first() else {
            return format!("No tests to write: tests name {} already.\n", count(named.len(), "requirement"));
        };
        let (verb, new) = (if self.dry_run { "Would write" } else { "Wrote" }, if *created { " (new)" } else { "" });
        let mut text =
            format!("{verb} {} in {path}{new}, to fail until you finish them:\n", count(tests.len(), "draft"));
        text.extend(open.iter().map(|entry| format!("  {} {}", entry.id, entry.title).trim_end().to_owned() + "\n"));
        if !named.is_empty() {
            text += &format!("Tests name {} already.\n", count(named.len(), "other requirement"));
        }
        text
    }
}
