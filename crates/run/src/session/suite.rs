//! Runs the user's suite, and sorts its tests into passing (green), failing (red) and flaky.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use itertools::Itertools;
use lacuna_ir::{DRAFT_MARKER, TestId, TestResult, Verdict};
use lacuna_language::toolchain::Run;

use crate::runner::{Ending, Overlay, TestRun};
use crate::session::RunSession;

/// Phrases by which the coverage tools say that a threshold was missed.
const BREACHES: [&str; 3] = ["Rule violated", "threshold", "violated:"];
/// How many failed tests a message names.
const MAX_NAMED: usize = 10;

pub struct Suite {
    /// The last run. The suite is run a second time if a test fails in the first.
    pub run: TestRun,
    pub first_failures: Vec<TestResult>,
    pub was_repeated: bool,
    /// The tests that failed in every run.
    pub red: Vec<TestResult>,
    /// The titles of the tests that both failed and passed.
    pub flaky: BTreeSet<String>,
}

impl Suite {
    /// Runs `tests`, or the whole suite if that is `None`, and runs them once more if any fails. With `with_coverage`,
    /// coverage is measured, and the session keeps the report if the suite passed.
    pub fn run(session: &mut RunSession, tests: Option<&[TestId]>, with_coverage: bool) -> Result<Suite> {
        session.expect_any_run();
        session.lay(&Overlay::new())?;
        let run = Run {
            tests,
            measures_coverage: with_coverage && session.build.toolchain.coverage_tool().is_ok(),
            ..Run::default()
        };
        let now = session.now.clone();
        let exclusions = session.exclusions.clone();
        let mut attempt = |purpose| -> Result<_> {
            exclusions.prepare_whole_run(session)?;
            let (mut run, reports) =
                session.scratch_build.measure(&now, |scratch_build| scratch_build.test(purpose, run))?;
            exclusions.excuse(&mut run);
            Ok((run, reports))
        };
        let (mut last, mut reports) = attempt("Running the tests")?;
        let first_failures = last.red().cloned().collect_vec();
        let passes = last.tests.iter().filter(|test| test.verdict == Verdict::Passed).map(TestResult::title);
        let first_passes: BTreeSet<_> =
            passes.filter(|it| first_failures.iter().all(|red| red.title() != *it)).collect();
        let was_repeated = !first_failures.iter().all(is_draft);
        if was_repeated {
            (last, reports) = attempt("Running the tests again, as some failed")?;
        }
        let failed_first = |test: &TestResult| first_failures.iter().any(|first| first.title() == test.title());
        let is_red = |test: &&TestResult| !first_passes.contains(&test.title());
        let red = last.red().filter(is_red).cloned().collect_vec();
        let is_flaky = |test: &&TestResult| match test.verdict {
            Verdict::Passed => test.was_retried || failed_first(test),
            _ => test.is_red() && !is_red(test),
        };
        let flaky = last.tests.iter().filter(is_flaky).map(TestResult::title).collect();
        let suite = Suite { run: last, first_failures, was_repeated, red, flaky };
        if with_coverage {
            let coverage = reports
                .into_iter()
                .filter(|report| !report.measurement.is_mutation && suite.trouble_beside_drafts().is_none());
            session.learn(coverage.collect(), false);
        }
        Ok(suite)
    }

    /// Why the suite is not green, or None if it is.
    pub fn trouble(&self) -> Option<String> {
        self.trouble_beside(|_| false)
    }

    /// Like [`Suite::trouble`], but unfinished drafts do not count, since they fail on purpose.
    pub fn trouble_beside_drafts(&self) -> Option<String> {
        self.trouble_beside(is_draft)
    }

    pub fn has(&self, title: &str) -> bool {
        self.run.tests.iter().any(|test| test.title() == title)
    }

    /// A message that names a test which passed in `earlier` and is skipped now, or `None` if there is no such test.
    pub fn lost_since(&self, earlier: &Suite) -> Option<String> {
        let with = |suite: &Suite, verdict| -> BTreeSet<_> {
            suite.run.tests.iter().filter(|test| test.verdict == verdict).map(TestResult::title).collect()
        };
        let was_skipped = with(earlier, Verdict::Skipped);
        let mut lost = &with(earlier, Verdict::Passed) & &with(self, Verdict::Skipped);
        lost.retain(|title| !was_skipped.contains(title));
        lost.first().map(|title| format!("{title} no longer runs"))
    }

    pub fn require_green(&self) -> Result<()> {
        match (&self.run.finished.ending, self.trouble_beside_drafts()) {
            (Ending::Missing(program), _) => bail!("the tests cannot be run: `{program}` is not installed"),
            (_, Some(trouble)) => bail!("the suite is red to begin with: {trouble}"),
            _ => Ok(()),
        }
    }

    /// The lines in which the coverage tool says that a threshold was missed.
    pub fn breaches(output: &str) -> Vec<&str> {
        let is_breach =
            |line: &&str| line.to_lowercase().contains("cover") && BREACHES.iter().any(|it| line.contains(it));
        output.lines().filter(is_breach).map(|line| line.trim_start_matches("[WARNING]").trim()).unique().collect()
    }

    /// Whether this test passed reliably, so that a later failure can be blamed on a mutant or a new test.
    pub fn passed_reliably(&self, test: &TestResult) -> bool {
        !self.flaky.contains(&test.title()) && !self.red.iter().any(|red| red.title() == test.title())
    }

    fn trouble_beside(&self, is_excused: impl Fn(&TestResult) -> bool) -> Option<String> {
        let red = self.red.iter().filter(|test| !is_excused(test)).collect_vec();
        if !red.is_empty() {
            let named = red
                .iter()
                .take(MAX_NAMED)
                .map(|test| format!("\n{}: {}", test.title(), headline(&test.message)))
                .join("");
            return Some(format!("{} of {} tests fail{named}", red.len(), self.run.tests.len()));
        }
        let finished = &self.run.finished;
        let is_explained = self.run.red().next().is_some() || !Self::breaches(&finished.output).is_empty();
        // Jest and Vitest fail a package that has no tests yet.
        let has_none = self.run.tests.is_empty() && finished.output.contains("No test") && self.run.errors.is_empty();
        self.run.breakdown().or_else(|| finished.complaint().filter(|_| !is_explained)).filter(|_| !has_none)
    }
}

/// The first meaningful line of a failure message, shortened.
pub fn headline(message: &str) -> String {
    let is_heading = |line: &str| line.starts_with("--- ") || line.ends_with("Test suite failed to run");
    let line = message.lines().map(str::trim).find(|line| !line.is_empty() && !is_heading(line));
    line.unwrap_or("it did not finish").chars().take(200).collect()
}

fn is_draft(test: &TestResult) -> bool {
    test.message.contains(DRAFT_MARKER)
}
