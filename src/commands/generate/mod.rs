//! Writes generated tests, and says what was written and what was left out.

pub mod from_spec;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use itertools::Itertools;
use lacuna_engine::workspace::{self, PendingWrite};
use lacuna_ir::text::{LineIndex, insert_all};
use lacuna_ir::{GenerationRequest, LeftOut, TestFileEdit, TestKind, TestSite, WrittenTest};
use lacuna_run::runner::{Control, Overlay};
use lacuna_run::{CoverageGain, RunOptions, RunOutcome};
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
    /// The drafts that test files had before the run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    drafts: Vec<OldDraft>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    coverage: Vec<CoverageGain>,
    skipped: Vec<Skipped>,
}

#[derive(Serialize)]
struct OldDraft {
    path: String,
    name: String,
    /// Why the test is still a draft, or `None` if it has been finished.
    reason: Option<String>,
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
) -> Result<RunOutcome> {
    let outcome = lacuna_run::generate(&project.snapshot, request, run_options, control)?;
    let files = outcome.drafts.files.clone().into_iter().chain(lacuna_run::edited(&outcome.generated.edits)).collect();
    lacuna_run::ensure_current(&project.snapshot, &files, lacuna_run::differs_on_disk)?;
    Ok(outcome)
}

pub fn finish(
    project: &Project,
    outcome: impl Into<RunOutcome>,
    skipped: Vec<Skipped>,
    dry_run: bool,
) -> Result<Report> {
    let RunOutcome { generated, drafts, coverage, was_recorded } = outcome.into();
    let files = write(project, generated.edits, drafts.files, dry_run)?;
    let finished = drafts.finished.into_iter().map(|test| (test, None));
    let all = finished.chain(drafts.unfinished.into_iter().map(|(test, reason)| (test, Some(reason))));
    let drafts =
        all.map(|(test, reason)| OldDraft { path: project.show(&test.path), name: test.name, reason }).collect();
    let mut locator = Locator { project, lines: HashMap::new() };
    let sites = generated.served.into_iter().map(|site| locator.locate(site)).sorted().dedup().collect();
    let omission = |LeftOut { site, reason, needs_draft }| Omission {
        site: locator.locate(site),
        code: reason.obstacle.code(),
        reason: reason.message,
        next_step: reason.obstacle.next_step(was_recorded),
        needs_draft,
    };
    let left_out = generated.left_out.into_iter().map(omission).sorted().collect();
    Ok(Report { dry_run, files, sites, left_out, drafts, coverage, skipped })
}

/// Writes all edits, or none if any is refused. `filled` holds the files whose drafts were finished before the edits.
fn write(project: &Project, mut edits: Vec<TestFileEdit>, filled: Overlay, dry_run: bool) -> Result<Vec<TestFile>> {
    for (path, text) in &filled {
        if edits.iter().all(|edit| edit.path != *path) {
            let (path, before) = (path.clone(), Some(text.clone()));
            edits.push(TestFileEdit { path, before, insertions: Vec::new(), reveal: 0, tests: Vec::new() });
        }
    }
    let (mut writes, mut files) = (Vec::new(), Vec::new());
    for edit in edits {
        let path = project.show(&edit.path);
        let write = match filled.get(&edit.path).zip(project.snapshot.file(&edit.path)) {
            Some((text, old)) => PendingWrite::replacing(
                &edit.path,
                Some(&old.text),
                &insert_all(text, &edit.insertions),
                &project.roots,
            ),
            None => PendingWrite::check(&edit, &project.roots),
        };
        let write = write.with_context(|| format!("no tests were written, because of {path}"))?;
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
        let coverage = self.coverage.iter().map(|gain| format!("{gain}\n")).join("");
        self.old_drafts()
            + &self.written()
            + &self.omitted()
            + &coverage
            + &self.skipped.iter().map(Skipped::line).join("")
    }

    fn old_drafts(&self) -> String {
        let verb = if self.dry_run { "Would finish" } else { "Finished" };
        let line = |OldDraft { path, name, reason }: &OldDraft| match reason {
            Some(reason) => format!("Left the draft {name} in {path}: {reason}\n"),
            None => format!("{verb} the draft {name} in {path}\n"),
        };
        self.drafts.iter().map(line).collect()
    }

    fn written(&self) -> String {
        let files = self.files.iter().filter(|file| !file.tests.is_empty()).collect_vec();
        if files.is_empty() {
            return "No tests to write.\n".into();
        }
        let tests = || self.files.iter().flat_map(|file| &file.tests);
        let verb = if self.dry_run { "Would write" } else { "Wrote" };
        let mut text = format!("{verb} {} in {}:\n", count(tests().count(), "test"), count(files.len(), "file"));
        for TestFile { path, created, tests, .. } in files {
            let symbols = tests.iter().map(|test| &test.symbol).unique().join(", ");
            let new = if *created { " (new)" } else { "" };
            text += &format!("  {path}{new}: {} for {symbols}\n", count(tests.len(), "test"));
        }
        if tests().any(|test| test.kind == TestKind::Snapshot.name()) {
            let snapshots = self
                .files
                .iter()
                .filter(|file| file.tests.is_empty() && self.drafts.iter().all(|it| it.path != file.path));
            text += &format!(
                "Read the snapshots before you commit them:\n{}",
                snapshots.map(|file| format!("  {}\n", file.path)).join("")
            );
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
