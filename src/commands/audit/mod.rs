//! `audit`: gathers what an audit needs from the disk and from git, and compares the result with the saved audits.

mod charts;
mod history;
mod pages;
mod text;

use std::path::{MAIN_SEPARATOR, Path};

use anyhow::{Context, Result};
use history::{History, Record, Saved};
use lacuna_analysis::audit::{Audit, AuditRequest, Document};
use lacuna_engine::workspace;
use lacuna_semantic::requirements;
use serde::Serialize;

use crate::commands::project::Project;
use crate::commands::wording::Skipped;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The name of the workspace's folder, followed by the audited path.
    title: String,
    #[serde(flatten)]
    audit: Audit,
    /// Whether git's log could be read. Without it, recent changes do not count towards risk.
    knows_commits: bool,
    /// The saved audits of the same path, the oldest first, and then this one.
    trend: Vec<Record>,
    skipped: Vec<Skipped>,
}

/// Audits `path`, which must come from `locate`. `commands` is the number of classes that get a suggested `lacuna
/// generate` command. With `saves`, the result is added to the history file.
pub fn run(project: &Project, path: &Path, commands: usize, saves: bool) -> Result<Report> {
    let root = &project.roots[0];
    let history = History::of(root);
    let about_history = || format!("cannot use {}, which was left as it is", project.show(&history.path));
    let Saved { records: mut trend, cut_off_lines } = history.read().with_context(about_history)?;

    let (documents, mut skipped) = documents(project, path);
    skipped.extend(cut_off_lines.into_iter().map(|number| Skipped {
        path: project.show(&history.path),
        reason: format!("line {number} is cut off, so the trend leaves it out"),
    }));
    let (paths, activity) = ([path.to_owned()], workspace::recent_activity(root));
    let unread = project.files_in(&paths).into_iter().filter(|file| !project.snapshot.is_excluded(&file.path));
    skipped.extend(unread.filter_map(|it| Some(Skipped { path: project.show(&it.path), reason: it.skipped.clone()? })));
    let knows_commits = activity.is_some();
    let show = &|path: &Path| project.show(path);
    let question =
        AuditRequest { paths: &paths, activity: &activity.unwrap_or_default(), documents: &documents, commands, show };
    let audit = project.snapshot.audit(&question)?;
    let audit = audit.with_context(|| format!("{} holds no production code to audit", path.display()))?;

    let scope = path.strip_prefix(root)?.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let title = format!("{}/{scope}", root.file_name().unwrap_or_default().display()).trim_end_matches('/').into();
    let record = Record::now(scope, workspace::head(root), audit.summary.clone())?;
    if saves {
        history.append(&record).with_context(about_history)?;
    }
    trend.retain(|earlier| earlier.path == record.path);
    // Merging two branches may leave the history's lines in any order.
    trend.sort_by(|a, b| a.time.cmp(&b.time));
    trend.push(record);
    Ok(Report { title, audit, knows_commits, trend, skipped })
}

/// The Markdown files below `path` that hold requirements, and those that had to be skipped. A changelog has ids too,
/// so only a document with a scenario counts.
fn documents(project: &Project, path: &Path) -> (Vec<Document>, Vec<Skipped>) {
    let (mut documents, mut skipped) = (Vec::new(), Vec::new());
    let has_clauses =
        |text: &str| ["When", "Then"].iter().all(|it| text.contains(it) || text.contains(&it.to_uppercase()));
    for path in
        project.documents().filter(|it| it.starts_with(path) && !project.snapshot.configuration().of(it).is_excluded)
    {
        let reason = match workspace::read(&path).map(|it| it.map(|it| (requirements::parse(&it.text), it.text))) {
            Ok(Some((Ok(requirements), _))) if requirements.iter().any(|it| !it.examples.is_empty()) => {
                documents.push(Document { path, requirements });
                continue;
            }
            Ok(Some((Err(repeat), text))) if has_clauses(&text) => repeat.to_string(),
            Err(error) => format!("cannot be read: {error}"),
            _ => continue,
        };
        skipped.push(Skipped { path: project.show(&path), reason });
    }
    (documents, skipped)
}
