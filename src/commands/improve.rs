//! `improve`: chooses the files to work on, writes the tests that were kept, and builds the report.

use std::cmp::Reverse;
use std::path::PathBuf;

use anyhow::{Context, Result};
use itertools::Itertools;
use lacuna_engine::workspace::{self, PendingWrite};
use lacuna_ir::{LeftOut, Target};
use lacuna_run::runner::Control;
use lacuna_run::{Figures, ImproveOptions, Improvement};
use serde::Serialize;

use super::project::Project;
use super::wording::{count, printable};

/// How many reasons for leaving tests out the text report gives. JSON has all.
const REASONS_SHOWN: usize = 8;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    dry_run: bool,
    /// The production files that were worked on.
    targets: Vec<String>,
    pub files: Vec<TestFile>,
    left_out: Vec<Omission>,
    #[serde(flatten)]
    pub improvement: Improvement,
}

#[derive(Serialize)]
pub struct TestFile {
    path: String,
    created: bool,
    /// The names of the tests that were added.
    tests: Vec<String>,
    pub diff: String,
}

#[derive(Serialize, PartialEq, Eq, Hash, Clone)]
struct Omission {
    path: String,
    symbol: String,
    reason: String,
}

/// Keeps the targets whose files differ from `HEAD`.
pub fn changed(project: &Project, mut targets: Vec<Target>) -> Result<Vec<Target>> {
    let mut paths = Vec::new();
    for root in &project.roots {
        workspace::head(root).context("there is no commit to compare with; name a TARGET, such as `.`")?;
        paths.extend(workspace::changes_since(root, "HEAD", &project.snapshot)?.into_iter().map(|file| file.path));
    }
    targets.retain(|target| paths.contains(&target.path));
    Ok(targets)
}

/// Keeps the targets in the `most` riskiest files. Files that have a gap are preferred.
pub fn riskiest(project: &Project, mut targets: Vec<Target>, most: usize) -> Result<Vec<Target>> {
    let snapshot = &project.snapshot;
    let activity = project.roots.iter().filter_map(|root| workspace::recent_activity(root)).flatten().collect();
    let is_named = |path: &PathBuf| targets.iter().any(|target| target.path == *path);
    let ranked = snapshot.riskiest_files(&activity)?.into_iter().filter(is_named);
    let has_gap = |path: &PathBuf| snapshot.findings(path).is_ok_and(|findings| !findings.is_empty());
    let (open, closed): (Vec<_>, Vec<_>) = ranked.partition(has_gap);
    let chosen = open.into_iter().chain(closed).take(most).collect_vec();
    targets.retain(|target| chosen.contains(&target.path));
    Ok(targets)
}

/// Improves the targets in a scratch copy, and only then writes the test files, each atomically.
pub fn run(
    project: &Project,
    targets: &[Target],
    options: &ImproveOptions,
    dry_run: bool,
    control: &Control,
) -> Result<Report> {
    let snapshot = &project.snapshot;
    let improvement = lacuna_run::improve(snapshot, targets, options, control, &|path| project.show_folder(path))?;
    lacuna_run::ensure_current(snapshot, &improvement.files, lacuna_run::differs_on_disk)
        .context("no tests were written")?;
    let after = lacuna_run::with_files(snapshot, &improvement.files);
    let (mut writes, mut files) = (Vec::new(), Vec::new());
    for (path, text) in &improvement.files {
        let (shown, before) = (project.show(path), snapshot.file(path).map(|file| &*file.text));
        let write = PendingWrite::replacing(path, before, text, &project.roots)
            .with_context(|| format!("no tests were written, because of {shown}"))?;
        let tests = lacuna_run::added_tests(snapshot, &after, path)?.into_iter().map(|test| test.name).collect();
        files.push(TestFile { created: before.is_none(), tests, diff: write.diff(&shown), path: shown });
        writes.push(write);
    }
    if !dry_run {
        workspace::write_all(&writes)?;
    }
    let omission = |left: &LeftOut| Omission {
        path: project.show(&left.site.path),
        symbol: left.site.symbol.clone(),
        reason: left.reason.message.clone(),
    };
    let left_out = improvement.left_out.iter().map(omission).unique().collect();
    let targets = targets.iter().map(|target| project.show(&target.path)).dedup().collect();
    Ok(Report { dry_run, targets, files, left_out, improvement })
}

impl Report {
    pub fn text(&self) -> String {
        if self.targets.is_empty() {
            return "There is no production file to work on. Without a TARGET, only changed files are taken.\n".into();
        }
        let mut text = String::new();
        for build in &self.improvement.builds {
            let (folder, loops) = (printable(&build.folder), count(build.loops, "loop"));
            text += &format!("{folder}: stopped after {loops}, as {}.\n", printable(&build.stopped_because));
            let [before, after] = [&build.before, &build.after].map(cells);
            let rows = before.into_iter().zip(after).filter(|(before, after)| before.1.is_some() || after.1.is_some());
            let row = |title: &str, before: &str, after: &str| format!("  {title:<10} {before:>8} {after:>8}\n");
            let rows = rows.map(|((title, before), (_, after))| {
                row(title, before.as_deref().unwrap_or("?"), after.as_deref().unwrap_or("?"))
            });
            text.extend(build.before.tests.map(|_| row("", "before", "after")).into_iter().chain(rows));
            text.extend(build.after.mutation.as_ref().or(build.before.mutation.as_ref()).map(|kills| {
                match kills.kill_rate {
                    Some(_) => format!("  The kill rate is of {}.\n", kills.sample()),
                    None => format!("  There is no kill rate, as {} is too small.\n", kills.sample()),
                }
            }));
            text.extend(
                build.notes.iter().flat_map(|note| note.lines()).map(|line| format!("  {}\n", printable(line))),
            );
        }
        let added = self.files.iter().map(|file| file.tests.len()).sum();
        let verb = if self.dry_run { "Would add" } else { "Added" };
        text += &format!(
            "{verb} {} in {}{}\n",
            count(added, "test"),
            count(self.files.len(), "file"),
            if added > 0 { ":" } else { "." }
        );
        for TestFile { path, created, tests, .. } in &self.files {
            text += &format!("  {}{}\n", printable(path), if *created { " (new)" } else { "" });
            text.extend(tests.iter().map(|test| format!("    {}\n", printable(test))));
        }
        let reasons = self.left_out.iter().map(|left| left.reason.split(':').next().unwrap_or_default()).counts();
        if !reasons.is_empty() {
            text += &format!("Left out {}, most often because:\n", count(self.left_out.len(), "case"));
        }
        for (reason, times) in
            reasons.into_iter().sorted_by_key(|&(reason, times)| (Reverse(times), reason)).take(REASONS_SHOWN)
        {
            text += &format!("  {times:>4}  {}\n", printable(reason));
        }
        let Improvement { gaps, receipt, is_partial, .. } = &self.improvement;
        let left = count(gaps.uncovered.len() + gaps.survivors.len(), "gap");
        let partial = if *is_partial { " The time ran out, so this is a partial result." } else { "" };
        text + &format!("{left} left, which --format json lists. It took {:.0} s.{partial}\n", receipt.seconds)
    }
}

fn cells(figures: &Figures) -> [(&'static str, Option<String>); 4] {
    let percent = |value: Option<f64>| value.map(|value| format!("{value:.1}%"));
    [
        ("tests", figures.tests.map(|tests| tests.to_string())),
        ("lines", percent(figures.coverage.and_then(|coverage| coverage.lines.percent()))),
        ("branches", percent(figures.coverage.and_then(|coverage| coverage.branches.percent()))),
        ("kill rate", percent(figures.mutation.as_ref().and_then(|kills| kills.kill_rate))),
    ]
}
