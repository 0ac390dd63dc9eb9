//! `--base`: analyses the workspace as it was at the merge base too, and pairs the findings of then and now.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::{Snapshot, workspace};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::moves::Moves;
use super::{Report, Reported, check_file};
use crate::commands::project::Project;

/// The rules whose findings are about several tests. Such a finding is shown at the first of them, and which test is
/// first may change.
const ABOUT_SEVERAL_TESTS: [&str; 2] = ["copy-paste", "happy-path-only"];

/// Removes from a report the findings that the merge base has too.
pub fn keep_new(report: &mut Report, project: &Project, revision: &str) -> Result<()> {
    let now = &project.snapshot;
    let changes = project.roots.iter().map(|root| workspace::back_to_merge_base(root, revision, now));
    let then = now.with(changes.flatten_ok().try_collect()?);

    // A finding may have moved here from any file that changed, reported on or not.
    let is_unchanged = |path: &Path| then.file(path).zip(now.file(path)).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
    let changed = then.files().map(|file| &*file.path).filter(|path| !is_unchanged(path));
    let reported: BTreeSet<&Path> = report.findings.iter().map(|finding| &*finding.file.path).collect();
    let others: BTreeSet<&Path> = changed.filter(|path| !reported.contains(path)).collect();
    let old = findings(project, &then, &(&reported | &others));
    let unreported = findings(project, now, &others);

    let current = report.findings.iter().chain(&unreported).collect_vec();
    let mut is_old = pair(&old, &current, &then, now).into_iter();
    let total = report.findings.len();
    report.findings.retain(|_| is_old.next() == Some(false));
    report.old_findings = total - report.findings.len();
    Ok(())
}

fn findings<'a>(project: &Project, snapshot: &'a Snapshot, paths: &BTreeSet<&Path>) -> Vec<Reported<'a>> {
    let files = paths.par_iter().filter_map(|path| snapshot.file(path));
    files.flat_map_iter(|file| check_file(project, file, |path| snapshot.findings(path)).unwrap_or_default()).collect()
}

/// Returns, for each current finding, whether it matches an old one. `then` is the workspace at the merge base. Each
/// old finding matches at most once, and the surest criteria go first. No criterion uses line numbers.
fn pair(old: &[Reported], current: &[&Reported], then: &Snapshot, now: &Snapshot) -> Vec<bool> {
    let moves = Moves { then, now };
    let has_moved = |before: &Reported, after: &Reported| moves.has_moved(before, after);
    let is_renamed = |before: &Reported, after: &Reported| moves.is_same_file(before, after);
    let has_new_name = |before: &Reported, after: &Reported| {
        is_renamed(before, after) && !after.file.text.contains(before.symbol.split('.').next().unwrap_or_default())
    };
    type Key = fn(&Reported) -> Option<String>;
    type Condition<'a> = &'a dyn Fn(&Reported, &Reported) -> bool;
    let passes: [(Key, Condition); 5] = [
        (|it| Some([&*it.path, &identity(it), &surroundings(it)].join("\0")), &|_, _| true),
        (|it| Some([&*it.path, &identity(it)].join("\0")), &|_, _| true),
        (|it| Some(identity(it)), &has_moved),
        (|it| Some(essence(it.file.slice(it.span))), &has_new_name),
        (|it| ABOUT_SEVERAL_TESTS.contains(&it.code).then(|| it.message.replace(char::is_numeric, "")), &is_renamed),
    ];

    let (mut is_taken, mut is_old) = (vec![false; old.len()], vec![false; current.len()]);
    for (key, fits) in passes {
        let mut waiting: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, finding) in old.iter().enumerate().filter(|&(index, _)| !is_taken[index]) {
            waiting.entry((finding.code, key(finding))).or_default().push(index);
        }
        for (finding, is_old) in current.iter().zip(&mut is_old).filter(|(_, is_old)| !**is_old) {
            let candidates = key(finding).and_then(|key| waiting.get(&(finding.code, Some(key))));
            if let Some(&index) = candidates.into_iter().flatten().find(|&&it| !is_taken[it] && fits(&old[it], finding))
            {
                (is_taken[index], *is_old) = (true, true);
            }
        }
    }
    is_old
}

fn identity(finding: &Reported) -> String {
    format!("{}\0{}", finding.symbol, essence(finding.file.slice(finding.span)))
}

/// Strips from code what a formatter may change, so that reformatted code compares equal.
fn essence(text: &str) -> String {
    text.replace(|it: char| it.is_whitespace() || "\"'`;,".contains(it), "")
}

/// The lines before and after a finding. They tell which of two equal findings in a function is the old one.
fn surroundings(finding: &Reported) -> String {
    let (text, line) = (&finding.file.text, finding.first_line.range());
    let before = text[..line.start].lines().next_back().unwrap_or_default();
    essence(before) + &essence(text[line.end..].lines().nth(1).unwrap_or_default())
}
