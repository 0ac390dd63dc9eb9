//! Runs the selected tests of one build, and checks that each of them really ran.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use lacuna_ir::{TestId, Verdict};
use lacuna_language::toolchain::{Run, filters};
use lacuna_run::runner::{Build, Ending, ScratchBuild, TestRun};
use serde::Serialize;

use crate::commands::project::Project;
use crate::commands::wording::{count, printable};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    passed: usize,
    failed: Vec<Failure>,
    /// Why the build did not compile, or the run did not get through its tests.
    pub breakdown: Option<String>,
    /// The selected tests for which the runner reported no result, for no known reason.
    not_run: Vec<String>,
    /// The selected tests that did not run because the project's settings exclude them, even from a run of the whole
    /// suite.
    left_out: Vec<String>,
    /// The compiler reported errors, and all of them are older than the change.
    pub has_old_errors: bool,
    #[serde(skip)]
    only_compiles: bool,
}

#[derive(Serialize)]
struct Failure {
    name: String,
    message: String,
}

pub struct Selection<'a> {
    /// The tests to name to the runner, or None to run the whole suite.
    pub named: Option<&'a [TestId]>,
    /// The tests that must show in the results. A file whose tests cannot be listed may have none.
    pub expected: Vec<&'a TestId>,
}

pub enum Ran {
    Finished,
    NotInstalled(String),
}

impl Outcome {
    pub fn new(only_compiles: bool) -> Self {
        Outcome { only_compiles, ..Outcome::default() }
    }

    pub fn run(
        &mut self,
        project: &Project,
        lab: &mut ScratchBuild,
        folder: &str,
        selection: Selection,
    ) -> Result<Ran> {
        let Selection { named, expected } = selection;
        let build = lab.build;
        let selected = Run { tests: named, has_closing_steps: true, ..Run::default() };
        let mut run = lab.test(&format!("Running the tests in {folder}"), selected)?;
        if let (Ending::Missing(_), Some(complaint)) = (&run.finished.ending, run.finished.complaint()) {
            return Ok(Ran::NotInstalled(complaint));
        }
        self.add(&run, named.is_some());
        let mut absent = absent_from(&run, build, expected);

        let whole_suite = build.toolchain.test(Run { is_plain: true, ..Run::default() });
        let is_filtered = |path: &Path| {
            let file = project.snapshot.file(path);
            file.is_some_and(|file| filters::may_leave_out(project.snapshot.layout(), &whole_suite, file))
        };
        let filtered: BTreeSet<_> =
            absent.iter().map(|test| &*test.path).dedup().filter(|it| is_filtered(it)).collect();

        // A test may be missing from the results because of how it was requested, so the other way is tried too. If the
        // tests were named, a run of the whole suite shows whether the project runs the test at all. If the whole suite
        // ran, naming the test finds one that the default patterns skip.
        let unexplained = absent.iter().filter(|test| !filtered.contains(&*test.path)).map(|&test| test.clone());
        let unexplained = unexplained.collect_vec();
        let tries_again = match named {
            Some(_) => !absent.is_empty() || found_no_test(&run),
            None => !unexplained.is_empty(),
        };
        if tries_again && self.is_green() {
            let tests = named.is_none().then_some(&unexplained[..]);
            run =
                lab.test(&format!("Looking for tests that did not run in {folder}"), Run { tests, ..Run::default() })?;
            if named.is_some() {
                self.passed = 0;
            }
            self.add(&run, tests.is_some());
            absent = absent_from(&run, build, absent);
        }

        // A failure may have ended the run early, which explains missing tests. The failure is reported anyway.
        if !self.is_green() {
            return Ok(Ran::Finished);
        }
        for test in absent {
            let list = if filtered.contains(&*test.path) { &mut self.left_out } else { &mut self.not_run };
            list.push(format!("{} › {}", project.show(&test.path), test.name));
        }
        Ok(Ran::Finished)
    }

    fn add(&mut self, run: &TestRun, was_named: bool) {
        self.passed += run.tests.iter().filter(|test| test.verdict == Verdict::Passed).count();
        self.failed.extend(run.red().map(|test| Failure { name: test.title(), message: test.message.clone() }));
        if was_named && found_no_test(run) {
            return;
        }
        // If the runner exits with an error, the run counts as broken even if all its tests passed.
        self.breakdown = run.breakdown().or_else(|| run.finished.complaint().filter(|_| self.failed.is_empty()));
    }

    pub fn is_green(&self) -> bool {
        self.failed.is_empty() && self.breakdown.is_none()
    }

    pub fn is_complete(&self) -> bool {
        self.not_run.is_empty()
    }

    pub fn text(&self) -> String {
        let indented =
            |text: &str| text.lines().map(|line| format!("    {}\n", printable(&line.replace('\t', "  ")))).join("");
        let mut text = String::new();
        if self.has_old_errors {
            text += "  The compiler reports errors, and the change adds none.\n";
        }
        for failure in &self.failed {
            text += &format!("  Failed: {}\n{}", printable(&failure.name), indented(&failure.message));
        }
        if let Some(why) = &self.breakdown {
            text += &format!("  The run broke down:\n{}", indented(why));
        }
        for name in &self.left_out {
            text += &format!("  Not run, as the project's settings leave it out: {}\n", printable(name));
        }
        for name in &self.not_run {
            text += &format!("  Selected, but did not run: {}\n", printable(name));
        }
        if self.only_compiles {
            return if text.is_empty() { "  The code compiles.\n".into() } else { text };
        }
        text + &format!("  {} passed, and {} failed.\n", count(self.passed, "test"), self.failed.len())
    }
}

/// Whether a run failed only because the names that it was given matched no test. In that case Vitest prints nothing
/// but "JSON report written".
fn found_no_test(run: &TestRun) -> bool {
    const COMPLAINTS: [&str; 5] = [
        "No tests found",
        "No test files found",
        "No tests matching pattern",
        "No tests were executed",
        "JSON report written",
    ];
    run.tests.is_empty() && run.errors.is_empty() && COMPLAINTS.iter().any(|it| run.finished.output.contains(it))
}

/// The tests that have no result in a run. Where a runner may report display names or computed names, any result from
/// the test's file counts.
fn absent_from<'t>(run: &TestRun, build: &Build, mut tests: Vec<&'t TestId>) -> Vec<&'t TestId> {
    let toolchain = &build.toolchain;
    if toolchain.reports_declared_names() {
        let by_name = run.tests.iter().into_group_map_by(|result| result.name.as_str());
        tests.retain(|test| {
            let mut namesakes = test.function.as_deref().and_then(|name| by_name.get(name)).into_iter().flatten();
            !namesakes.any(|result| toolchain.is_of(result, test)) && run.verdict_of(build, test).is_none()
        });
        return tests;
    }
    let one_of_each_unit = run.tests.iter().unique_by(|it| if it.unit.is_empty() { &it.name } else { &it.unit });
    let results = one_of_each_unit.collect_vec();
    let mut files_that_ran = BTreeSet::new();
    for &test in &tests {
        if !files_that_ran.contains(&test.path) && results.iter().any(|result| toolchain.is_beside(result, test)) {
            files_that_ran.insert(&test.path);
        }
    }
    tests.retain(|test| !files_that_ran.contains(&test.path));
    tests
}
