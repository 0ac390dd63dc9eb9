//! `check`: the findings of a run, as every output format needs them. [`Report`] serialises to the JSON format.

mod base;
pub mod fix;
mod moves;

use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use lacuna_ir::text::{LineIndex, Span};
use lacuna_ir::{Finding, Role, Severity, SourceFile};
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use crate::commands::project::Project;
use crate::commands::wording::{NOT_A_SOURCE_FILE, Skipped, count, line_and_column};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report<'a> {
    pub findings: Vec<Reported<'a>>,
    pub skipped: Vec<Skipped>,
    /// The files with a syntax error, or with syntax that Lacuna does not know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    partly_read: Vec<String>,
    #[serde(skip)]
    files_checked: usize,
    /// How many findings were left out, because the base has them too.
    #[serde(skip)]
    old_findings: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reported<'a> {
    pub code: &'static str,
    #[serde(serialize_with = "severity_name")]
    pub severity: Severity,
    pub path: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    pub symbol: String,
    pub message: String,
    #[serde(skip)]
    pub file: &'a SourceFile,
    #[serde(skip)]
    pub span: Span,
    #[serde(skip)]
    pub first_line: Span,
}

impl<'a> Report<'a> {
    /// Collects the findings in `paths`. With a `base`, only those that are new since that revision.
    pub fn new(project: &'a Project, paths: &[PathBuf], tests_only: bool, base: Option<&str>) -> Result<Self> {
        let is_asked = |path: &PathBuf| !tests_only || project.snapshot.role(path).is_some_and(Role::is_test_code);
        let files = project.files_in(paths).into_par_iter().filter(|file| !project.snapshot.is_excluded(&file.path));
        let files: Vec<_> = files.filter(|file| is_asked(&file.path)).collect();
        let results: Vec<_> =
            files.par_iter().map(|file| check_file(project, file, |path| project.findings(path))).collect();
        project.store();
        let is_analysed = |path: &PathBuf| project.snapshot.role(path) != Some(Role::Background);
        let broken = files.iter().filter(|file| file.facts.code.has_syntax_error && is_analysed(&file.path));
        let partly_read = broken.map(|file| project.show(&file.path)).sorted().collect();
        let (checked, mut skipped): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
        let foreign = paths.iter().unique().filter(|path| !path.is_dir() && project.snapshot.file(path).is_none());
        skipped.extend(foreign.map(|path| Skipped { path: project.show(path), reason: NOT_A_SOURCE_FILE.into() }));
        let unread =
            project.snapshot.reports().iter().filter_map(|report| Some((&report.path, report.problem.clone()?)));
        let unread = unread.filter(|(report, _)| paths.iter().any(|path| report.starts_with(path)));
        skipped.extend(unread.map(|(path, reason)| Skipped { path: project.show(path), reason }));
        let files_checked = checked.len();
        let mut findings = checked.into_iter().flatten().collect_vec();
        let failures = findings.extract_if(.., |finding| finding.code == Finding::SKIPPED);
        skipped.extend(failures.map(|failure| Skipped { path: failure.path, reason: failure.message }));
        skipped.sort();
        findings.sort_by(|a, b| a.order().cmp(&b.order()));
        let mut report = Self { findings, skipped, partly_read, files_checked, old_findings: 0 };
        if let Some(revision) = base {
            base::keep_new(&mut report, project, revision)?;
        }
        Ok(report)
    }

    /// A line for each file that was skipped, or read only in part.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let line = |path: &String| {
            format!("Read {path} only in part: it has a syntax error, or syntax that Lacuna does not know.\n")
        };
        self.skipped.iter().map(Skipped::line).chain(self.partly_read.iter().map(line))
    }

    pub fn summary(&self) -> String {
        let files = count(self.files_checked, "file");
        let old = match self.old_findings {
            0 => String::new(),
            old => format!(" Left out {} that the base has too.", count(old, "finding")),
        };
        if self.findings.is_empty() {
            return format!("Checked {files}: no findings.{old}\n");
        }
        let totals = self.findings.iter().counts_by(|finding| finding.severity.name());
        let mut parts = Severity::ALL.iter().filter_map(|&severity| {
            let &total = totals.get(severity.name())?;
            Some(if severity == Severity::Info { format!("{total} info") } else { count(total, severity.name()) })
        });
        format!("Checked {files}: {} ({}).{old}\n", count(self.findings.len(), "finding"), parts.join(", "))
    }
}

fn check_file<'a>(
    project: &Project,
    file: &'a SourceFile,
    find: impl Fn(&Path) -> Result<Vec<Finding>>,
) -> Result<Vec<Reported<'a>>, Skipped> {
    let path = project.show(&file.path);
    let findings = match &file.skipped {
        Some(reason) => Err(reason.clone()),
        None => find(&file.path).map_err(|error| error.to_string()),
    };
    let findings = findings.map_err(|reason| Skipped { path: path.clone(), reason })?;
    if findings.is_empty() {
        return Ok(Vec::new());
    }
    let lines = LineIndex::new(&file.text);
    Ok(findings.into_iter().map(|finding| Reported::new(finding, path.clone(), file, &lines)).collect())
}

impl<'a> Reported<'a> {
    fn new(finding: Finding, path: String, file: &'a SourceFile, lines: &LineIndex) -> Self {
        let Finding { code, severity, span, symbol, message, .. } = finding;
        let (line, column) = line_and_column(lines, span.start);
        let (end_line, end_column) = line_and_column(lines, span.end);
        let first_line = lines.line(line - 1);
        Self { code, severity, path, line, column, end_line, end_column, symbol, message, file, span, first_line }
    }

    fn order(&self) -> (&str, u32, u32, &str) {
        (&self.path, self.line, self.column, self.code)
    }
}

fn severity_name<S: Serializer>(severity: &Severity, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(severity.name())
}
