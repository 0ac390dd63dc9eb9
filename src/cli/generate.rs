//! `lacuna generate`: writes the tests that the targets lack.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::ValueEnum;
use clap::builder::PossibleValue;
use itertools::Itertools;
use serde::Serialize;

use super::output::{self, Format, Skipped, count, line_and_column};
use super::project::Project;
use super::targets::Selection;
use crate::model::{GenerationRequest, LeftOut, TestFileEdit, TestKind, TestSite, WrittenTest};
use crate::prove::{self, Proof};
use crate::text::LineIndex;
use crate::workspace::{self, PendingWrite};

/// How many functions the text report names under "Left out". JSON has all.
const LEFT_OUT_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder, a file, FILE::symbol, or a symbol whose name is unique
    #[arg(value_name = "TARGET", required_unless_present = "from_spec")]
    targets: Vec<String>,
    /// Write a failing draft for each requirement of this Markdown file that no test names, beside the tests of TARGET
    #[arg(long, value_name = "FILE", conflicts_with = "kinds")]
    from_spec: Option<PathBuf>,
    /// Write only these kinds of test, separated by commas [default: boundary,enum,subtype,null,error]
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',')]
    kinds: Vec<TestKind>,
    /// Print a unified diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also write tests that fail until you fill in the expected value
    #[arg(long)]
    drafts: bool,
    /// Run the drafts' calls twice in a scratch copy, and pin what they give
    #[arg(long, conflicts_with = "from_spec")]
    record: bool,
    /// Keep only tests that compile, pass twice and fail under a fault, in a scratch copy
    #[arg(long, conflicts_with_all = ["from_spec", "drafts"])]
    verify: bool,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,
}

impl ValueEnum for TestKind {
    fn value_variants<'a>() -> &'a [Self] {
        &TestKind::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    dry_run: bool,
    files: Vec<TestFile>,
    /// Those that got a test.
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
    reason: String,
    needs_draft: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    if let Some(document) = &arguments.from_spec {
        return super::from_spec::run(document, &arguments.targets, arguments.dry_run, arguments.format);
    }
    let Selection { project, targets, skipped } = Selection::load(&arguments.targets)?;
    let kinds = if arguments.kinds.is_empty() { TestKind::DEFAULT.into() } else { arguments.kinds.clone() };
    let request = GenerationRequest { targets, kinds, drafts: arguments.drafts };
    let proof = Proof { records: arguments.record, verifies: arguments.verify, is_quick: false };
    let generated = match arguments.record || arguments.verify {
        true => prove::generate(&project.snapshot, &request, proof, &super::progress::control()?),
        false => project.snapshot.generate(&request),
    };
    let generated = generated.context("no tests were written")?;

    let (mut writes, mut files) = (Vec::new(), Vec::new());
    for edit in generated.edits {
        let path = project.show(&edit.path);
        let write = PendingWrite::check(&edit, &project.roots)
            .with_context(|| format!("no tests were written, because of {path}"))?;
        files.push(TestFile::new(path, edit, &write));
        writes.push(write);
    }
    if !arguments.dry_run {
        workspace::write_all(&writes)?;
    }

    files.sort_by(|a, b| a.path.cmp(&b.path));
    let mut locator = Locator { project: &project, lines: HashMap::new() };
    let sites = generated.served.into_iter().map(|site| locator.locate(site)).sorted().dedup().collect();
    let omission = |LeftOut { site, reason, needs_draft }| Omission { site: locator.locate(site), reason, needs_draft };
    let left_out = generated.left_out.into_iter().map(omission).sorted().collect();
    let report = Report { dry_run: arguments.dry_run, files, sites, left_out, skipped };
    match arguments.format {
        Format::Json => output::print(io::stdout(), &output::json(&report)?)?,
        // The diff has stdout to itself, so that it can be piped to `git apply`.
        Format::Text if arguments.dry_run => {
            output::print(io::stdout(), &report.files.iter().map(|file| &file.diff).join(""))?;
            output::print(io::stderr(), &report.text())?;
        }
        Format::Text => output::print(io::stdout(), &report.text())?,
    }
    Ok(ExitCode::SUCCESS)
}

impl TestFile {
    pub fn new(path: String, edit: TestFileEdit, write: &PendingWrite) -> Self {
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
    fn text(&self) -> String {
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
        for Omission { site: Site { path, line, symbol, .. }, reason, .. } in distinct.iter().take(LEFT_OUT_SHOWN) {
            text += &format!("  {path}:{line} {symbol}: {reason}\n");
        }
        if distinct.len() > LEFT_OUT_SHOWN {
            text += "  and more, which --format json lists\n";
        }
        match self.left_out.iter().filter(|site| site.needs_draft).count() {
            0 => text,
            drafts => text + &format!("With --drafts, {drafts} of them would be written for you to finish.\n"),
        }
    }
}
