//! One build's scratch copy, with the workspace as it is there.

pub mod blame;
pub mod exclusions;
pub mod gaps;
pub mod mutation;
pub mod scope;
pub mod suite;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::workspace::{self, Contents};
use lacuna_engine::{Change, Snapshot};
use lacuna_ir::text::{Replacement, Span, insert_all, replace_within};
use lacuna_ir::{MutantEdit, Report, TestFileEdit, TestId};
use lacuna_language::syntax::Parser;

use crate::runner::{Build, Control, Overlay, ScratchBuild};
use crate::session::exclusions::Exclusions;

/// What a run may take beyond twice the time of one that went well.
const GRACE: Duration = Duration::from_secs(15);

pub struct RunSession<'b> {
    pub scratch_build: ScratchBuild<'b>,
    pub build: &'b Build,
    /// With the kept files, and with the reports of this bench once there are some.
    pub now: Snapshot,
    /// The test files that have gained tests.
    pub kept: Overlay,
    /// The tests that do not pass in the sandbox, once that has been tried.
    pub exclusions: Exclusions,
    /// Whether the type check passed before any change. None if tests cannot run without compiling, or it is missing.
    pub type_check_passes: Option<bool>,
}

impl<'b> RunSession<'b> {
    pub fn open(snapshot: &Snapshot, build: &'b Build, control: &Control) -> Result<Self> {
        let scratch_build = ScratchBuild::open(snapshot, build, control)?;
        Ok(RunSession {
            scratch_build,
            build,
            now: snapshot.clone(),
            kept: Overlay::new(),
            exclusions: Exclusions::default(),
            type_check_passes: None,
        })
    }

    /// Notes how the type check stands, for a toolchain whose tests run without it.
    pub fn check_types_first(&mut self) -> Result<()> {
        if let Some(command) = self.build.compile_command().ok().filter(|_| self.build.toolchain.runs_unchecked_code())
        {
            self.type_check_passes = Some(self.scratch_build.execute("Checking types", command)?.complaint().is_none());
        }
        Ok(())
    }

    /// Lays these over the kept files.
    pub fn lay(&mut self, more: &Overlay) -> Result<()> {
        self.scratch_build.lay(&self.kept.clone().into_iter().chain(more.clone()).collect())
    }

    pub fn keep(&mut self, files: &Overlay) {
        self.now = self.with(files);
        self.kept.extend(files.clone());
    }

    pub fn with(&self, files: &Overlay) -> Snapshot {
        with_files(&self.now, files)
    }

    /// They take the place of those of their kind.
    pub fn learn(&mut self, reports: Vec<Report>, is_mutation: bool) {
        let others = self.now.reports().iter().filter(|it| it.is_own && it.measurement.is_mutation != is_mutation);
        let all = others.cloned().chain(reports.into_iter().map(Arc::new)).collect();
        self.now = self.now.with(vec![Change::Reports(all)]);
    }

    /// From now on, a command that takes much longer than this is taken to hang.
    pub fn expect_runs_like(&mut self, good: Duration) {
        self.scratch_build.time_limit = (good * 2 + GRACE).min(self.build.time_limit);
    }

    pub fn expect_any_run(&mut self) {
        self.scratch_build.time_limit = self.build.time_limit;
    }

    /// Does some work with a share of the time that is left, if that is limited.
    pub fn hurrying<T>(&mut self, share: impl FnOnce(Duration) -> Duration, work: impl FnOnce(&mut Self) -> T) -> T {
        let whole = self.scratch_build.control.clone();
        self.scratch_build.control = whole.within(whole.time_left().map(share));
        let done = work(self);
        self.scratch_build.control = whole;
        done
    }

    /// Does some work with more variables, such as `NAME=value`, in the environment of each command.
    pub fn with_variables<T>(&mut self, variables: Vec<String>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scratch_build.variables = variables;
        let done = work(self);
        self.scratch_build.variables.clear();
        done
    }

    /// The production files with these faults in them. No two may overlap.
    pub fn broken(&self, faults: &[&MutantEdit]) -> Overlay {
        let by_file = faults.iter().into_group_map_by(|fault| &fault.path).into_iter();
        let changed = by_file.filter_map(|(path, faults)| {
            let text = &self.now.file(path)?.text;
            let edits = faults.iter().map(|fault| Replacement::new(fault.span, &fault.replacement)).collect();
            Some((path.clone(), replace_within(text, Span::new(0, text.len()), edits).into()))
        });
        changed.collect()
    }
}

pub fn edited(edits: &[TestFileEdit]) -> Overlay {
    let text = |edit: &TestFileEdit| insert_all(edit.before.as_deref().unwrap_or_default(), &edit.insertions);
    edits.iter().map(|edit| (edit.path.clone(), text(edit).into())).collect()
}

pub fn with_files(snapshot: &Snapshot, files: &Overlay) -> Snapshot {
    let changes = files.iter().flat_map(|(path, text)| {
        workspace::interpret(&mut Parser::default(), path, Contents { text: text.clone(), is_utf8: true })
    });
    snapshot.with(changes.collect())
}

/// The outermost tests that a file has in one snapshot and lacked in an earlier one.
pub fn added_tests(before: &Snapshot, after: &Snapshot, path: &Path) -> Result<Vec<TestId>> {
    let mut old = before.tests_in(path)?.into_iter().counts_by(|test| test.name);
    let mut is_new = |test: &TestId| old.get_mut(&test.name).filter(|left| **left > 0).map(|left| *left -= 1).is_none();
    Ok(TestId::outermost(after.tests_in(path)?).into_iter().filter(&mut is_new).collect())
}
