//! `lacuna check`: prints findings.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::Result;
use clap::ValueEnum;
use clap::builder::PossibleValue;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::output::{self, Format, NOT_A_SOURCE_FILE, Skipped, count, line_and_column};
use super::project::{Project, locate};
use crate::model::{Finding, Severity, SourceFile};
use crate::text::{LineIndex, Span};

#[derive(clap::Args)]
pub struct Arguments {
    /// The files and folders to report on. Their whole workspace is read either way
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, default_value = "text")]
    format: Format,
    /// Exit with 1 if a finding is at least this severe
    #[arg(long, value_name = "LEVEL", default_value = "warning")]
    fail_on: Severity,
}

impl ValueEnum for Severity {
    fn value_variants<'a>() -> &'a [Self] {
        &[Severity::Error, Severity::Warning, Severity::Info, Severity::Hint]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}

#[derive(Serialize)]
struct Report<'a> {
    findings: Vec<Reported<'a>>,
    skipped: Vec<Skipped>,
    #[serde(skip)]
    files_checked: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reported<'a> {
    code: &'static str,
    #[serde(serialize_with = "severity_name")]
    severity: Severity,
    path: String,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    symbol: String,
    message: String,
    /// The finding's first line.
    #[serde(skip)]
    excerpt: &'a str,
    /// The finding's part of `excerpt`.
    #[serde(skip)]
    underlined: Span,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let paths: Vec<_> = arguments.paths.iter().map(|path| locate(path)).try_collect()?;
    let project = Project::load(&paths)?;
    let report = Report::new(&project, &paths);
    match arguments.format {
        Format::Json => output::print(io::stdout(), &output::json(&report)?)?,
        Format::Text if output::stdout_takes_colour() => {
            output::print(anstream::stdout(), &report.text(&Renderer::styled()))?
        }
        Format::Text => output::print(io::stdout(), &report.text(&Renderer::plain()))?,
    }
    let fails = report.findings.iter().any(|finding| finding.severity >= arguments.fail_on);
    Ok(ExitCode::from(u8::from(fails)))
}

impl<'a> Report<'a> {
    fn new(project: &'a Project, paths: &[PathBuf]) -> Self {
        let files = project.files_in(paths).into_par_iter().filter(|file| !project.snapshot.is_excluded(&file.path));
        let results: Vec<_> = files.map(|file| check_file(project, file)).collect();
        let (checked, mut skipped): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
        let foreign = paths.iter().unique().filter(|path| !path.is_dir() && project.snapshot.file(path).is_none());
        skipped.extend(foreign.map(|path| Skipped { path: project.show(path), reason: NOT_A_SOURCE_FILE.into() }));
        skipped.sort();
        let files_checked = checked.len();
        let mut findings = checked.into_iter().flatten().collect_vec();
        findings.sort_by(|a, b| a.order().cmp(&b.order()));
        Self { findings, skipped, files_checked }
    }

    fn text(&self, renderer: &Renderer) -> String {
        let findings = self.findings.iter().map(|finding| finding.text(renderer));
        findings.chain(self.skipped.iter().map(Skipped::line)).chain([self.summary()]).collect()
    }

    fn summary(&self) -> String {
        let files = count(self.files_checked, "file");
        if self.findings.is_empty() {
            return format!("Checked {files}: no findings.\n");
        }
        let totals = self.findings.iter().counts_by(|finding| finding.severity.name());
        let mut parts = Severity::value_variants().iter().filter_map(|&severity| {
            let &total = totals.get(severity.name())?;
            Some(if severity == Severity::Info { format!("{total} info") } else { count(total, severity.name()) })
        });
        format!("Checked {files}: {} ({}).\n", count(self.findings.len(), "finding"), parts.join(", "))
    }
}

fn check_file<'a>(project: &Project, file: &'a SourceFile) -> Result<Vec<Reported<'a>>, Skipped> {
    let path = project.show(&file.path);
    let findings = match &file.skipped {
        Some(reason) => Err(reason.clone()),
        None => project.snapshot.findings(&file.path).map_err(|error| error.to_string()),
    };
    let findings = findings.map_err(|reason| Skipped { path: path.clone(), reason })?;
    let lines = LineIndex::new(&file.text);
    Ok(findings.into_iter().map(|finding| Reported::new(finding, path.clone(), file, &lines)).collect())
}

impl<'a> Reported<'a> {
    fn new(finding: Finding, path: String, file: &'a SourceFile, lines: &LineIndex) -> Self {
        let Finding { code, severity, span, symbol, message } = finding;
        let (line, column) = line_and_column(lines, span.start);
        let (end_line, end_column) = line_and_column(lines, span.end);
        let first_line = lines.line(line - 1);
        let within = |offset: u32| offset.clamp(first_line.start, first_line.end) - first_line.start;
        let (excerpt, underlined) = (file.slice(first_line), Span { start: within(span.start), end: within(span.end) });
        Self { code, severity, path, line, column, end_line, end_column, symbol, message, excerpt, underlined }
    }

    fn order(&self) -> (&str, u32, u32, &str) {
        (&self.path, self.line, self.column, self.code)
    }

    fn text(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Info => Level::INFO,
            Severity::Hint => Level::HELP,
        };
        let snippet = Snippet::source(self.excerpt)
            .path(&self.path)
            .line_start(self.line as usize)
            .annotation(AnnotationKind::Primary.span(self.underlined.range()));
        let title = level.with_name(self.severity.name()).primary_title(&self.message).id(self.code);
        renderer.render(&[title.element(snippet)]) + "\n\n"
    }
}

fn severity_name<S: Serializer>(severity: &Severity, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(severity.name())
}
