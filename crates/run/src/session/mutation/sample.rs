//! Mutation without a tool of the project's: a sample of Lacuna's own mutants, each run with the tests that reach it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::{Certainty, Snapshot};
use lacuna_ir::text::{LineIndex, Unit};
use lacuna_ir::{FileReport, Measurement, Mutant, MutantChange, MutantEdit, MutantStatus, Role, TestId, Verdict};
use lacuna_language::schemata::Effect;
use lacuna_language::toolchain::Run;

use super::schemata::{self, Tests, Trial, TrialOutcome};
use super::{Mutation, score};
use crate::runner::{Overlay, Stopped, TestRun};
use crate::session::RunSession;
use crate::session::scope::Scope;
use crate::session::suite::Suite;

const TOOL_NAME: &str = "Lacuna";

#[derive(Clone)]
pub struct Sample {
    mutants: Vec<(MutantEdit, MutantStatus)>,
    /// How many mutants the sample was drawn from.
    population: usize,
    /// The workspace when the sample was last run. A later run needs only the tests that were added since.
    last_run: Option<Snapshot>,
}

impl Sample {
    /// Draws at most `size` mutants, spread evenly over the scope.
    pub fn draw(snapshot: &Snapshot, scope: &Scope, size: usize) -> Result<Sample> {
        let mut all: Vec<_> = scope.files().map(|path| snapshot.candidate_mutants(path)).flatten_ok().try_collect()?;
        all.retain(|mutant| scope.holds(&mutant.path, mutant.span));
        let size = size.min(all.len());
        // The mutants are put in bit-reversed order, so that the first few are spread evenly too, in case time runs
        // out.
        let order = (0..size).sorted_by_key(|position| position.reverse_bits());
        let drawn = order.map(|position| all[position * all.len() / size].clone());
        let mutants = drawn.map(|mutant| (mutant, MutantStatus::Uncovered)).collect();
        Ok(Sample { mutants, population: all.len(), last_run: None })
    }

    /// Runs the mutants that are neither killed nor inconclusive yet, and hands the outcome to the session as a report.
    pub fn run(mut self, session: &mut RunSession, scope: &Scope, suite: &Suite) -> Result<Mutation> {
        session.expect_runs_like(suite.run.finished.time);
        let places = self.mutants.iter().map(|(mutant, _)| (mutant.path.as_path(), mutant.span)).collect_vec();
        let reaching = session.now.tests_reaching(&places, Certainty::Possibly)?;
        let mut runner = MutantRunner { suite, green_selections: Vec::new() };
        let mut open = Vec::new();
        for (position, tests) in reaching.into_iter().enumerate() {
            open.extend(self.tests_for(position, tests.unwrap_or_default(), session, suite)?.map(|it| (position, it)));
        }
        let statuses = self.run_switched(session, suite, &open)?;
        let mut remaining = Vec::new();
        for ((position, tests), status) in open.into_iter().zip(statuses) {
            match status {
                Some(status) => self.mutants[position].1 = status,
                None => remaining.push((position, tests)),
            }
        }
        let positions = remaining.iter().map(|(position, _)| *position).collect_vec();
        for (turn, (position, tests)) in remaining.into_iter().enumerate() {
            session.scratch_build.runs_left = positions.len() - turn;
            let purpose = format!("Trying fault {} of {}", turn + 1, positions.len());
            let (mutant, status) = &mut self.mutants[position];
            match runner.status_of(session, mutant, tests, &purpose) {
                Ok(outcome) => *status = outcome,
                // If time runs out in the first run, the mutants tried so far become the sample. A later run must keep
                // the whole sample, so that its score can be compared with the first.
                Err(error) if Stopped::is_out_of_time(&error) && self.last_run.is_none() => {
                    positions[turn..].iter().rev().for_each(|&untried| drop(self.mutants.remove(untried)));
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        let report = session.scratch_build.own_report(&session.now, measurement(&session.now, &self.mutants));
        session.learn(vec![report], true);
        let score = score::count(&session.now, scope, TOOL_NAME, self.population - self.mutants.len())?;
        self.last_run = Some(session.now.clone());
        Ok(Mutation { threshold: None, score, sample: Some(self) })
    }

    /// Tries the mutants at some positions in one run, each with its tests. A mutant's status is `None` if it needs a
    /// build of its own.
    fn run_switched(
        &self,
        session: &mut RunSession,
        suite: &Suite,
        open: &[(usize, Vec<TestId>)],
    ) -> Result<Vec<Option<MutantStatus>>> {
        let snapshot = session.now.clone();
        let test_files = snapshot.paths().filter(|&path| path.starts_with(&session.build.folder));
        let test_files = test_files.filter(|&path| snapshot.role(path).is_some_and(Role::is_test_code));
        let needs_all = open.iter().any(|(_, tests)| tests.is_empty());
        let all = test_files.filter(|_| needs_all).map(|path| snapshot.tests_in(path).map(TestId::outermost));
        let mut all: Vec<TestId> = all.flatten_ok().try_collect()?;
        all.retain(|test| suite.run.verdict_of(session.build, test).is_some());
        let selections = open.iter().map(|(_, tests)| if tests.is_empty() { &all } else { tests }).collect_vec();
        let is_reliable = |test: &&TestId| {
            !session.exclusions.contains(test)
                && suite
                    .run
                    .results_of(session.build, test)
                    .all(|it| it.verdict == Verdict::Passed && suite.passed_reliably(it))
        };
        let reliable: HashSet<_> = selections.iter().copied().flatten().unique().filter(is_reliable).collect();
        let trials = open.iter().zip(&selections).map(|((position, _), tests)| Trial {
            mutant: &self.mutants[*position].0,
            tests: tests.iter().filter(|test| reliable.contains(test)).collect(),
        });
        let trials = trials.collect_vec();
        let tests = Tests { files: &Overlay::new(), snapshot: &snapshot, stops_at_first_kill: true };
        let mut outcomes = schemata::run(session, &tests, &trials)?;
        // The whole suite is run in the sandbox only if some test may need what the sandbox denies.
        let has_failing_test =
            |outcome: &TrialOutcome| matches!(outcome, TrialOutcome::Ran(it) if it.contains(&Some(Effect::FailsAlone)));
        if outcomes.iter().any(has_failing_test) && session.find_exclusions(suite)? {
            for (outcome, trial) in outcomes.iter_mut().zip(&trials) {
                let TrialOutcome::Ran(effects) = outcome else { continue };
                let mut tests = trial.tests.iter();
                effects.retain(|_| tests.next().is_some_and(|test| !session.exclusions.contains(test)));
            }
        }
        let status = |(outcome, selection): (TrialOutcome, &Vec<TestId>)| match outcome {
            TrialOutcome::Ran(effects) if effects.contains(&Some(Effect::Killed)) => Some(MutantStatus::Killed),
            TrialOutcome::Ran(effects) if effects.contains(&Some(Effect::TimedOut)) => Some(MutantStatus::Inconclusive),
            TrialOutcome::Ran(effects) if effects.iter().all(|&effect| effect == Some(Effect::Survived)) => Some(
                unless_excluded(MutantStatus::Survived, selection.iter().any(|it| session.exclusions.contains(it))),
            ),
            TrialOutcome::DoesNotCompile => Some(MutantStatus::Inconclusive),
            TrialOutcome::Ran(_) | TrialOutcome::NeedsOwnBuild => None,
        };
        Ok(outcomes.into_iter().zip(selections).map(status).collect())
    }

    /// The tests to run against the mutant at `position`, chosen from the tests `reaching` it. An empty list means the
    /// whole suite, and `None` means that the mutant needs no run.
    fn tests_for(
        &self,
        position: usize,
        mut reaching: Vec<TestId>,
        session: &RunSession,
        suite: &Suite,
    ) -> Result<Option<Vec<TestId>>> {
        let (mutant, status) = &self.mutants[position];
        let is_covered = line_has_run(&session.now, mutant)?;
        if matches!(status, MutantStatus::Killed | MutantStatus::Inconclusive) || is_covered == Some(false) {
            return Ok(None);
        }
        let is_in_suite =
            |test: &TestId| suite.run.tests.iter().any(|result| session.build.toolchain.is_beside(result, test));
        let is_new = |test: &TestId| {
            let Some(earlier) = &self.last_run else { return true };
            earlier.tests_in(&test.path).is_ok_and(|old| old.iter().all(|old| old.name != test.name))
        };
        reaching.retain(|test| session.exclusions.contains(test) || (is_in_suite(test) && is_new(test)));
        // If the line ran and the index knows no test that reaches it, only the whole suite can tell.
        let needs_whole_suite = is_covered == Some(true) && self.last_run.is_none();
        Ok((!reaching.is_empty() || needs_whole_suite).then_some(reaching))
    }
}

struct MutantRunner<'s> {
    suite: &'s Suite,
    /// The selections of tests that have passed by themselves, with no mutant.
    green_selections: Vec<Vec<TestId>>,
}

impl MutantRunner<'_> {
    /// Runs `reaching` against a mutant, or the whole suite if that list is empty.
    fn status_of(
        &mut self,
        session: &mut RunSession,
        mutant: &MutantEdit,
        reaching: Vec<TestId>,
        purpose: &str,
    ) -> Result<MutantStatus> {
        if reaching.is_empty() {
            session.find_exclusions(self.suite)?;
            let status = self.run(session, Some(mutant), None, purpose)?;
            return Ok(unless_excluded(status, !session.exclusions.titles.is_empty()));
        }
        let (excluded, tests): (Vec<_>, Vec<_>) =
            reaching.iter().cloned().partition(|test| session.exclusions.contains(test));
        if tests.is_empty() {
            return Ok(MutantStatus::Inconclusive);
        }
        let mut status = self.run(session, Some(mutant), Some(&tests), purpose)?;
        if status != MutantStatus::Survived && !self.is_green(session, &tests)? {
            // The tests also fail without the mutant. Either the sandbox is the cause, or they need what other tests
            // set up, in which case the whole suite must run.
            if session.find_exclusions(self.suite)? {
                return self.status_of(session, mutant, reaching, purpose);
            }
            status = self.run(session, Some(mutant), None, purpose)?;
        }
        Ok(unless_excluded(status, !excluded.is_empty()))
    }

    fn is_green(&mut self, session: &mut RunSession, tests: &[TestId]) -> Result<bool> {
        if self.green_selections.iter().any(|known| known == tests) {
            return Ok(true);
        }
        let status = self.run(session, None, Some(tests), "Running those tests without the fault")?;
        if status == MutantStatus::Survived {
            self.green_selections.push(tests.into());
        }
        Ok(status == MutantStatus::Survived)
    }

    fn run(
        &self,
        session: &mut RunSession,
        mutant: Option<&MutantEdit>,
        tests: Option<&[TestId]>,
        purpose: &str,
    ) -> Result<MutantStatus> {
        session.lay(&session.with_mutants(mutant.as_slice()))?;
        let mut run = session.scratch_build.test(purpose, Run { tests, ..Run::default() })?;
        session.exclusions.excuse(&mut run);
        Ok(judge(&run, self.suite))
    }
}

/// A survivor is inconclusive if a test that could not run might have killed it.
fn unless_excluded(status: MutantStatus, has_excluded_test: bool) -> MutantStatus {
    if status == MutantStatus::Survived && has_excluded_test { MutantStatus::Inconclusive } else { status }
}

/// A mutant is killed only by a failed test that passes reliably without it. A time-out or a build error proves nothing.
fn judge(run: &TestRun, suite: &Suite) -> MutantStatus {
    let mut telling = run.red().filter(|test| suite.passed_reliably(test)).peekable();
    let is_doubtful = telling.peek().is_some() || run.breakdown().is_some() || run.tests.is_empty();
    match telling.any(|test| test.verdict == Verdict::Failed) {
        true => MutantStatus::Killed,
        false if is_doubtful => MutantStatus::Inconclusive,
        false => MutantStatus::Survived,
    }
}

/// Whether the line of a mutant is covered, or None if no report says.
fn line_has_run(snapshot: &Snapshot, mutant: &MutantEdit) -> Result<Option<bool>> {
    let Some((file, coverage)) = snapshot.file(&mutant.path).zip(snapshot.coverage(&mutant.path)?) else {
        return Ok(None);
    };
    let line = LineIndex::new(&file.text).position(mutant.span.start, Unit::Utf8).line;
    Ok(coverage.by_line.get(&line).map(|count| count.ran))
}

fn measurement(snapshot: &Snapshot, mutants: &[(MutantEdit, MutantStatus)]) -> Measurement {
    let file = |(path, mutants): (&Path, Vec<&(MutantEdit, MutantStatus)>)| {
        let lines = LineIndex::new(&snapshot.file(path)?.text);
        let reported = |(mutant, status): &(MutantEdit, MutantStatus)| {
            let [start, end] = [mutant.span.start, mutant.span.end].map(|offset| lines.position(offset, Unit::Utf16));
            let change = MutantChange::Replacement(mutant.replacement.clone());
            Mutant { line: start.line, range: Some((start, end)), kind: mutant.kind, change, status: *status }
        };
        let listed = mutants.into_iter().map(reported).collect();
        Some(FileReport { name: path.to_string_lossy().into(), mutants: listed, ..FileReport::default() })
    };
    let files = mutants.iter().into_group_map_by(|(mutant, _)| mutant.path.as_path()).into_iter().filter_map(file);
    Measurement { tool: TOOL_NAME, is_mutation: true, files: files.collect(), ..Measurement::default() }
}
