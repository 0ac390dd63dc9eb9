//! The user's tests that pass outside the sandbox and not inside, as when they need a database or a key.
//!
//! Such a test fails under every mutant, so it must not count as killing one. A mutant that only it might kill is
//! inconclusive.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::Certainty;
use lacuna_ir::text::Span;
use lacuna_ir::{Role, TestId, TestResult, Verdict};
use lacuna_language::toolchain::{OfflineWork, Run};

use crate::improve::extract_additions::without;
use crate::runner::{Ending, Overlay, TestRun};
use crate::session::RunSession;
use crate::session::suite::Suite;

/// A test that crashes the runner keeps the later tests from running. Those tests are run again, up to this many times.
const MAX_REPEATS: usize = 3;

#[derive(Clone, Default)]
pub struct Exclusions {
    /// The tests' names as their runner reports them.
    pub titles: BTreeSet<String>,
    pub tests: Vec<TestId>,
    /// Whether a file or package fails as a whole, so that every run of the whole suite reports an error.
    pub has_load_errors: bool,
    /// A message that names the files which the sandbox hides, since they may be why the tests fail.
    hidden_files_note: Option<String>,
}

impl Exclusions {
    /// Moves the session into the sandbox, runs the unchanged suite there, and returns the tests that no longer pass.
    /// `outside` is the suite's passing run outside the sandbox.
    pub fn find(session: &mut RunSession, outside: &Suite) -> Result<Exclusions> {
        let mut missing = passed(&outside.run).filter(|test| outside.passed_reliably(test)).cloned().collect_vec();
        if !session.scratch_build.confine(OfflineWork::default())? || missing.is_empty() {
            return Ok(Exclusions::default());
        }
        session.expect_any_run();
        session.lay(&Overlay::new())?;
        let whole = session.scratch_build.test("Running the tests in the sandbox", Run::default())?;
        let has_load_errors = !whole.errors.is_empty();
        let mut failed = Vec::new();
        let mut run = whole;
        for repeat in 0.. {
            let verdicts: BTreeSet<_> = run.tests.iter().map(|test| (test.title(), test.is_red())).collect();
            let has = |test: &TestResult, is_red| verdicts.contains(&(test.title(), is_red));
            let failed_before = failed.len();
            failed.extend(missing.extract_if(.., |test| has(test, true)));
            let passes: BTreeSet<_> = passed(&run).map(TestResult::title).collect();
            missing.retain(|test| !passes.contains(&test.title()));

            let unrun = tests_of(session, &missing)?;
            if failed.len() == failed_before || unrun.is_empty() || repeat == MAX_REPEATS {
                break;
            }
            let rest = Run { tests: Some(&unrun), is_exact: true, ..Run::default() };
            run = session.scratch_build.test("Running the remaining tests in the sandbox", rest)?;
        }
        // A title that contains a path or a random value differs in each run. So if nothing failed, a title that is
        // absent from the results is not excluded, and only one that was skipped is.
        if failed.is_empty() && !has_load_errors && run.finished.complaint().is_none() {
            missing.retain(|test| run.tests.iter().any(|skipped| skipped.title() == test.title()));
        }
        failed.extend(missing);
        let hidden_files_note = session.scratch_build.hidden_files_note();
        let titles = failed.iter().map(TestResult::title).collect();
        Ok(Exclusions { titles, tests: tests_of(session, &failed)?, has_load_errors, hidden_files_note })
    }

    pub fn contains(&self, test: &TestId) -> bool {
        self.tests.iter().any(|own| own.path == test.path && test.name.starts_with(&own.name))
    }

    /// For each place in production code, whether an excluded test may run it.
    pub fn reach(&self, session: &RunSession, places: &[(&Path, Span)]) -> Result<Vec<bool>> {
        if self.tests.is_empty() {
            return Ok(vec![false; places.len()]);
        }
        let reaching = session.now.tests_reaching(places, Certainty::Possibly)?;
        Ok(reaching.iter().map(|tests| tests.iter().flatten().any(|test| self.contains(test))).collect())
    }

    /// Takes the excluded tests out of the scratch copy until its next overlay, for a tool that insists on a passing
    /// suite.
    pub fn remove_from(&self, session: &mut RunSession) -> Result<()> {
        let mut overlay = Overlay::new();
        let mut emptied = Vec::new();
        for path in self.tests.iter().map(|test| &test.path).unique() {
            let all = TestId::outermost(session.now.tests_in(path)?);
            let excluded = all.iter().filter(|test| self.contains(test)).collect_vec();
            // JavaScript's runners fail a file with no tests, so there the whole file is removed. In other languages
            // the file stays, since other classes may extend its class.
            if excluded.len() == all.len() && session.build.toolchain.runs_unchecked_code() {
                emptied.push(path);
            } else if let Some(file) = session.now.file(path) {
                overlay.insert(path.clone(), without(&file.text, &excluded).into());
            }
        }
        session.lay(&overlay)?;
        emptied.into_iter().try_for_each(|path| session.scratch_build.remove(path))
    }

    /// Removes the excluded tests from the copy if one of their files fails to load, since that would be an error in
    /// every run of the whole suite.
    pub fn prepare_whole_run(&self, session: &mut RunSession) -> Result<()> {
        if self.has_load_errors && session.build.toolchain.runs_unchecked_code() {
            self.remove_from(session)
        } else {
            Ok(())
        }
    }

    /// Removes the results of the excluded tests from `run`. If those tests explain why the command failed, the command
    /// is marked as having succeeded.
    pub fn excuse(&self, run: &mut TestRun) {
        let is_explained = self.has_load_errors || run.red().any(|test| self.titles.contains(&test.title()));
        run.tests.retain(|test| !self.titles.contains(&test.title()));
        if self.has_load_errors && !run.tests.is_empty() {
            run.errors.clear();
        }
        if is_explained && run.finished.ending == Ending::Failed && !run.tests.is_empty() {
            run.finished.ending = Ending::Succeeded;
        }
    }

    /// A message for the user that lists the excluded tests, or `None` if there are none.
    pub fn note(&self) -> Option<String> {
        let names = self.titles.iter().map(|title| format!("\n  {title}")).join("");
        let hidden = self.hidden_files_note.iter().map(|note| format!("\n{note}")).join("");
        (!names.is_empty()).then(|| format!("Left out, as they pass outside the sandbox and not in it:{names}{hidden}"))
    }
}

fn passed(run: &TestRun) -> impl Iterator<Item = &TestResult> {
    run.tests.iter().filter(|test| test.verdict == Verdict::Passed)
}

/// The tests in the source that produced these results.
fn tests_of(session: &RunSession, results: &[TestResult]) -> Result<Vec<TestId>> {
    if results.is_empty() {
        return Ok(Vec::new());
    }
    let (now, build) = (&session.now, session.build);
    let paths = now.files().map(|file| &file.path);
    let test_files = paths.filter(|path| path.starts_with(&build.root) && now.role(path) == Some(Role::Test));
    let tests: Vec<_> = test_files.map(|path| now.tests_in(path).map(TestId::outermost)).flatten_ok().try_collect()?;
    Ok(tests.into_iter().filter(|test| results.iter().any(|result| build.toolchain.is_of(result, test))).collect())
}
