//! Writes a failing draft for each requirement that no test names.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use lacuna_engine::workspace;
use lacuna_ir::{Drafted, MAX_FILE_BYTES, SpecRequest};
use serde::Serialize;

use super::TestFile;
use crate::commands::project::{Load, locate};
use crate::commands::targets::Selection;
use crate::commands::wording::count;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    dry_run: bool,
    pub files: Vec<TestFile>,
    requirements: Vec<Entry>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: String,
    title: String,
    line: u32,
    /// Whether an existing test names the requirement, so that it got no draft.
    already_named: bool,
}

pub fn run(load: Load, document: &Path, targets: &[String], dry_run: bool) -> Result<Report> {
    let (path, shown) = (locate(document)?, document.display());
    ensure!(!path.is_dir(), "{shown} is a folder; name a Markdown file");
    let contents = workspace::read(&path).with_context(|| format!("cannot read {shown}"))?;
    let text = contents.with_context(|| format!("no such file: {shown}"))?.text;
    ensure!(text.len() <= MAX_FILE_BYTES, "{shown} is larger than 4 MiB");
    let (project, targets) = match targets {
        [] => (load(&[locate(Path::new("."))?])?, Vec::new()),
        _ => {
            let Selection { project, targets: chosen, .. } = Selection::load_with(load, targets)?;
            ensure!(!chosen.is_empty(), "there is no production code in {}", targets.join(", "));
            (project, chosen.into_iter().map(|target| target.path).collect())
        }
    };
    let drafted = project.snapshot.generate_from_spec(&SpecRequest { path, text, targets });
    let Drafted { edit, requirements } = drafted.with_context(|| format!("no tests were written for {shown}"))?;

    let files = super::write(&project, Vec::from_iter(edit), Default::default(), dry_run)?;
    let requirements = requirements.into_iter();
    let requirements =
        requirements.map(|(it, already_named)| Entry { id: it.id, title: it.title, line: it.line, already_named });
    Ok(Report { dry_run, files, requirements: requirements.collect() })
}

impl Report {
    pub fn text(&self) -> String {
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
