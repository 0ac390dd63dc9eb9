//! Writes generated tests, and says what was written and what was left out.

pub mod from_spec;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use itertools::Itertools;
use lacuna_engine::workspace::{self, PendingWrite};
use lacuna_ir::text::LineIndex;
use lacuna_ir::{Generated, GenerationRequest, LeftOut, TestFileEdit, TestSite, WrittenTest};
use lacuna_run::RunOptions;
use lacuna_run::runner::Control;
use serde::Serialize;

use super::project::Project;
use super::wording::{Skipped, count, line_and_column};

/// How many functions the text report names under "Left out". JSON has all.
const LEFT_OUT_SHOWN: usize = 20;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    dry_run: bool,
    pub files: Vec<TestFile>,
    /// The places in production code that got a test.
    sites: Vec<Site>,
    left_out: Vec<Omission>,
    skipped: Vec<Skipped>,
}

#[derive(Serialize)]
pub struct TestFile {
    pub path: String,
    pub created: bool,
    pub tests: Vec<Test>,
    pub diff: String,
}

#[derive(Serialize)]
pub struct Test {
    name: String,
    symbol: String,
    kind: &'static str,
    draft: bool,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Site {
    path: String,
    line: u32,
    column: u32,
    symbol: String,
    kind: &'static str,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "camelCase")]
struct Omission {
    #[serde(flatten)]
    site: Site,
    code: &'static str,
    reason: String,
    next_step: &'static str,
    needs_draft: bool,
}

/// Plans tests, and records or verifies them. It fails if the code under test has been edited meanwhile.
pub fn with_runs(
    project: &Project,
    request: &GenerationRequest,
    run_options: RunOptions,
    control: &Control,
) -> Result<Generated> {
    let generated = lacuna_run::generate(&project.snapshot, request, run_options, control)?;
    lacuna_run::ensure_current(&project.snapshot, &lacuna_run::edited(&generated.edits), lacuna_run::differs_on_disk)?;
    Ok(generated)
}

pub fn finish(project: &Project, generated: Generated, skipped: Vec<Skipped>, dry_run: bool) -> Result<Report> {
    let files = write(project, generated.edits, dry_run)?;
    let mut locator = Locator { project, lines: HashMap::new() };
    let sites = generated.served.into_iter().map(|site| locator.locate(site)).sorted().dedup().collect();
    let omission = |LeftOut { site, reason, needs_draft }| Omission {
        site: locator.locate(site),
        code: reason.obstacle.code(),
        reason: reason.message,
        next_step: reason.obstacle.next_step(),
        needs_draft,
    };
    let left_out = generated.left_out.into_iter().map(omission).sorted().collect();
    Ok(Report { dry_run, files, sites, left_out, skipped })
}

/// Writes all edits, or none if any is refused.
fn write(project: &Project, edits: Vec<TestFileEdit>, dry_run: bool) -> Result<Vec<TestFile>> {
    let (mut writes, mut files) = (Vec::new(), Vec::new());
    for edit in edits {
        let path = project.show(&edit.path);
        let write = PendingWrite::check(&edit, &project.roots)
            .with_context(|| format!("no tests were written, because of {path}"))?;
        files.push(TestFile::new(path, edit, &write));
        writes.push(write);
    }
    if !dry_run {
        workspace::write_all(&writes)?;
    }

    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

impl TestFile {
    fn new(path: String, edit: TestFileEdit, write: &PendingWrite) -> Self {
        let created = write.before.is_none();
        let diff = write.diff(&path);
        let test = |test: WrittenTest| Test {
            name: test.name,
            symbol: test.symbol,
            kind: test.kind.name(),
            draft: test.is_draft,
        };
        Self { path, created, tests: edit.tests.into_iter().map(test).collect(), diff }
    }
}

struct Locator<'p> {
    project: &'p Project,
    lines: HashMap<PathBuf, LineIndex<'p>>,
}

impl Locator<'_> {
    fn locate(&mut self, TestSite { path, span, symbol, kind }: TestSite) -> Site {
        let (shown, text) = (self.project.show(&path), self.project.snapshot.file(&path).map_or("", |file| &file.text));
        let (line, column) =
            line_and_column(self.lines.entry(path).or_insert_with(|| LineIndex::new(text)), span.start);
        Site { path: shown, line, column, symbol, kind: kind.name() }
    }
}

impl Report {
    pub fn text(&self) -> String {
        self.written() + &self.omitted() + &self.skipped.iter().map(Skipped::line).join("")
    }

    fn written(&self) -> String {
        if self.files.is_empty() {
            return "No tests to write.\n".into();
        }
        let tests = || self.files.iter().flat_map(|file| &file.tests);
        let verb = if self.dry_run { "Would write" } else { "Wrote" };
        let mut text = format!("{verb} {} in {}:\n", count(tests().count(), "test"), count(self.files.len(), "file"));
        for TestFile { path, created, tests, .. } in &self.files {
            let symbols = tests.iter().map(|test| &test.symbol).unique().join(", ");
            let new = if *created { " (new)" } else { "" };
            text += &format!("  {path}{new}: {} for {symbols}\n", count(tests.len(), "test"));
        }
        match tests().filter(|test| test.draft).count() {
            0 => text,
            drafts => text + &format!("{} will fail until you fill in the expected value.\n", count(drafts, "draft")),
        }
    }

    fn omitted(&self) -> String {
        if self.left_out.is_empty() {
            return String::new();
        }
        let mut text = format!("Left out {}:\n", count(self.left_out.len(), "case"));
        let distinct = self.left_out.iter().unique_by(|it| (&it.site.path, &it.site.symbol, &it.reason)).collect_vec();
        for Omission { site: Site { path, line, symbol, .. }, code, reason, .. } in distinct.iter().take(LEFT_OUT_SHOWN)
        {
            text += &format!("  {path}:{line} {symbol}: {reason} [{code}]\n");
        }
        if distinct.len() > LEFT_OUT_SHOWN {
            text += "  and more, which --format json lists\n";
        }
        let next_steps = self.left_out.iter().map(|it| (it.code, it.next_step)).unique().sorted();
        text + "What to do:\n" + &next_steps.map(|(code, step)| format!("  [{code}] {step}\n")).join("")
    }
}
