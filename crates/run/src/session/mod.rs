//! A [`RunSession`] pairs one build's scratch copy with Lacuna's analysis of that copy.
//!
//! As tests are kept and reports come in, both change together, so planners and rules always see what the tools see.
//! The modules here are the steps that `validate`, `generate` and `improve` share.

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
use crate::session::suite::Suite;

/// A run is assumed to hang once it takes twice as long as a normal run, plus this margin.
const GRACE: Duration = Duration::from_secs(15);

pub struct RunSession<'b> {
    pub scratch_build: ScratchBuild<'b>,
    pub build: &'b Build,
    /// The analysis of the scratch copy. It includes the `kept` files, and the reports of this session's runs once
    /// there are some.
    pub now: Snapshot,
    /// The test files that have gained tests.
    pub kept: Overlay,
    /// The user's tests that do not pass in the sandbox. Empty until they have been looked for.
    pub exclusions: Exclusions,
    has_sought_exclusions: bool,
    /// Whether the type check passed before any change. `None` if no separate type check was run, as when running the
    /// tests compiles them anyway.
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
            has_sought_exclusions: false,
            type_check_passes: None,
        })
    }

    /// Runs the type check before any change, for a toolchain whose tests run without one, so that old errors are not
    /// blamed on new tests.
    pub fn check_types_first(&mut self) -> Result<()> {
        if let Some(command) = self.build.compile_command().ok().filter(|_| self.build.toolchain.runs_unchecked_code())
        {
            self.type_check_passes = Some(self.scratch_build.compile("Checking types", command)?.complaint().is_none());
        }
        Ok(())
    }

    /// Moves into the sandbox, and finds the tests that passed in `suite` and do not pass there. Returns whether it
    /// found any. Later calls do nothing, and return false.
    pub fn find_exclusions(&mut self, suite: &Suite) -> Result<bool> {
        if std::mem::replace(&mut self.has_sought_exclusions, true) {
            return Ok(false);
        }
        let time_limit = self.scratch_build.time_limit;
        self.exclusions = Exclusions::find(self, suite)?;
        self.scratch_build.time_limit = time_limit;
        Ok(!self.exclusions.titles.is_empty())
    }

    /// Writes the kept files and `more` into the copy, in place of the last overlay.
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

    /// Replaces the session's mutation reports with `reports` if `is_mutation`, and otherwise its coverage reports.
    /// Reports that came from the work tree are dropped either way.
    pub fn learn(&mut self, reports: Vec<Report>, is_mutation: bool) {
        let others = self.now.reports().iter().filter(|it| it.is_own && it.measurement.is_mutation != is_mutation);
        let all = others.cloned().chain(reports.into_iter().map(Arc::new)).collect();
        self.now = self.now.with(vec![Change::Reports(all)]);
    }

    /// Shortens the time limit of later commands, so that a hang is noticed early. `good` is the time that a normal run
    /// takes.
    pub fn expect_runs_like(&mut self, good: Duration) {
        self.scratch_build.time_limit = (good * 2 + GRACE).min(self.build.time_limit);
    }

    pub fn expect_any_run(&mut self) {
        self.scratch_build.time_limit = self.build.time_limit;
    }

    /// Runs `work` with an earlier deadline. `share` gets the remaining time, and returns how much of it `work` may
    /// use. Without a deadline, `work` has no limit either.
    pub fn with_time_share<T>(
        &mut self,
        share: impl FnOnce(Duration) -> Duration,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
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

    /// The texts of the production files with these mutants applied. No two of them may overlap.
    pub fn with_mutants(&self, mutants: &[&MutantEdit]) -> Overlay {
        let by_file = mutants.iter().into_group_map_by(|mutant| &mutant.path).into_iter();
        let changed = by_file.filter_map(|(path, mutants)| {
            let text = &self.now.file(path)?.text;
            let edits = mutants.iter().map(|mutant| Replacement::new(mutant.span, &mutant.replacement)).collect();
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

/// The tests that a file has in `after` and lacked in `before`, without their subtests.
pub fn added_tests(before: &Snapshot, after: &Snapshot, path: &Path) -> Result<Vec<TestId>> {
    let mut old = before.tests_in(path)?.into_iter().counts_by(|test| test.name);
    let mut is_new = |test: &TestId| old.get_mut(&test.name).filter(|left| **left > 0).map(|left| *left -= 1).is_none();
    Ok(TestId::outermost(after.tests_in(path)?).into_iter().filter(&mut is_new).collect())
}
