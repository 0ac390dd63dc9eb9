//! Takes the first snapshots of new snapshot tests. The project's own library writes them in the scratch copy, and a
//! second run has to agree with them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::{Pending, workspace};
use lacuna_ir::text::Insertion;
use lacuna_ir::{LeftOut, Obstacle, TestFileEdit};
use lacuna_language::writer::SnapshotStore;
use similar::{DiffOp, TextDiff};

use super::environment::decoy_variables;
use super::probes::objection;
use crate::session::{RunSession, edited};
use crate::verify::passing;
use crate::verify::trial::{Kind, PlanOutcome, WrittenPlans, run_plans};

/// Returns the plans whose tests pass with their snapshots, and the edits that add those. The session keeps them.
pub fn approve(
    session: &mut RunSession,
    mut plans: Vec<Pending>,
    left: &mut Vec<LeftOut>,
) -> Result<(Vec<Pending>, Vec<TestFileEdit>)> {
    // A snapshot without its test would be obsolete, so all are taken again whenever a test is dropped.
    while !plans.is_empty() {
        let count = plans.len();
        let all = plans.clone();
        let written = WrittenPlans::of(session, plans.clone())?;
        let mut edits = Vec::new();
        let (outcomes, taken) = take(session, &plans, &written)?;
        let mut outcomes = outcomes.into_iter();
        plans.retain(|plan| {
            let Some(Err(reason)) = outcomes.next() else { return true };
            left.extend(plan.left_out(Obstacle::NotVerified.because(reason)));
            false
        });
        for (test_file, snapshots) in taken {
            let added =
                snapshots.iter().flat_map(|edit| &edit.insertions).map(|insertion| insertion.text.as_str()).join("");
            let Some(reason) = objection(session, &added) else {
                edits.extend(snapshots);
                continue;
            };
            let sources =
                written.tests.iter().filter(|it| it.1.path == test_file).map(|it| all[it.0].source()).collect_vec();
            let refused = plans.extract_if(.., |plan| sources.iter().any(|source| *source == plan.source()));
            left.extend(refused.flat_map(|plan| plan.left_out(Obstacle::UnknownResult.because(reason))));
        }
        if plans.len() < count {
            continue;
        }
        let before = session.kept.clone();
        session.kept.extend(edited(&edits));
        plans = session.with_variables(decoy_variables(session), |session| passing(session, plans, " again", left))?;
        if plans.len() == count {
            return Ok((plans, edits));
        }
        session.kept = before;
    }
    Ok(Default::default())
}

/// Each test file, with the edits that add its snapshots.
type Taken = Vec<(PathBuf, Vec<TestFileEdit>)>;

/// Runs the tests so that they write their snapshots, and takes those out of the copy.
fn take(session: &mut RunSession, plans: &[Pending], written: &WrittenPlans) -> Result<(Vec<PlanOutcome>, Taken)> {
    let store =
        |path: &PathBuf| Some((path.clone(), written.after.language(path)?.test_writer().ok()?.snapshot_store(path)?));
    let stores = written.files.keys().filter_map(store).collect_vec();
    let variables = stores.iter().flat_map(|it| it.1.variables).unique().map(|&it| it.to_owned()).collect();
    let files_of = |session: &RunSession, store: &SnapshotStore| {
        session.scratch_build.files_matching(&store.folder, &store.pattern)
    };
    let earlier = stores.iter().flat_map(|it| files_of(session, &it.1)).collect_vec();
    let outcomes =
        session.with_variables(variables, |session| run_plans(session, plans, Kind::Tests, "Taking snapshots"))?;
    let mut taken = Vec::new();
    for (test_file, store) in stores {
        let mut edits = Vec::new();
        for (path, text) in files_of(session, &store) {
            let old = earlier.iter().find(|it| it.0 == path).map(|it| it.1.as_str());
            if old != Some(&text) {
                session.scratch_build.restore(&path, old)?;
                edits.push(additions(approved_path(&path, &store), &text)?);
            }
        }
        taken.push((test_file, edits));
    }
    Ok((outcomes, taken))
}

fn approved_path(path: &Path, store: &SnapshotStore) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let renamed =
        store.approval.and_then(|(received, approved)| Some(name.strip_suffix(received)?.to_owned() + approved));
    renamed.map_or(path.into(), |name| path.with_file_name(name))
}

/// The edit that adds to a file the lines that only `new` has. What a library has removed or rewritten stays as it is.
fn additions(path: PathBuf, new: &str) -> Result<TestFileEdit> {
    let before: Option<Arc<str>> = workspace::read(&path)?.map(|contents| contents.text);
    let old = before.as_deref().unwrap_or_default();
    let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let new = new.replace("\r\n", "\n").replace('\n', line_end);
    // A last line without its line end would count as rewritten.
    let missing_end = if old.is_empty() || old.ends_with('\n') { "" } else { line_end };
    let (length, old) = (old.len() as u32, format!("{old}{missing_end}"));
    let (old_lines, new_lines) = (old.split_inclusive('\n').collect_vec(), new.split_inclusive('\n').collect_vec());
    let insertion = |op: &DiffOp| {
        let DiffOp::Insert { old_index, new_index, new_len } = *op else { return None };
        let at: u32 = old_lines[..old_index].iter().map(|line| line.len() as u32).sum();
        let start = if at > length { missing_end } else { "" };
        Some(Insertion {
            at: at.min(length),
            text: start.to_owned() + &new_lines[new_index..new_index + new_len].concat(),
        })
    };
    let insertions = TextDiff::from_slices(&old_lines, &new_lines).ops().iter().filter_map(insertion).collect();
    Ok(TestFileEdit { path, before, insertions, reveal: 0, tests: Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_is_added_to_a_file_whose_last_line_has_no_end() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "a = 1\r\nb = 2").unwrap();
        let edit = additions(file.path().into(), "a = 1\nb = 2\nc = 3\n").unwrap();
        assert_eq!(&*edited(&[edit])[file.path()], "a = 1\r\nb = 2\r\nc = 3\r\n");
    }
}
