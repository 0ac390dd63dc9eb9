//! `lacuna validate`: compiles, runs, measures and mutates each build, and reports how each stage went.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::{Snapshot, workspace};
use lacuna_ir::{Share, Target, TestResult, Verdict};
use lacuna_semantic::config::Thresholds;
use serde::Serialize;

use crate::Show;
use crate::runner::{self, Control, Ending, Step, Unrunnable};
use crate::session::RunSession;
use crate::session::exclusions::Exclusions;
use crate::session::gaps::Gaps;
use crate::session::mutation::{Mutation, MutationScore, Tier};
use crate::session::scope::Scope;
use crate::session::suite::{Suite, headline};

const SLOWEST_SHOWN: usize = 5;

#[derive(Debug, Serialize)]
pub struct Validation {
    /// `passed`, `failed`, or `incomplete` if nothing failed and a stage lacked its tool.
    pub verdict: &'static str,
    pub tier: Tier,
    pub builds: Vec<BuildResult>,
    pub gaps: Gaps,
    pub receipt: Receipt,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BuildResult {
    pub folder: String,
    pub tool: Option<&'static str>,
    /// The five stages, always in the order compile, run, coverage, mutation and quality.
    pub stages: Vec<Stage>,
    pub coverage: Option<Coverage>,
    pub mutation: Option<MutationScore>,
    /// The tests that pass outside the sandbox and not in it. They are not run against mutants.
    pub excluded_tests: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Stage {
    pub name: &'static str,
    pub status: Status,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// The stage has a figure, and the project has no threshold for it.
    Measured,
    /// The stage's tool is missing or gave no result, which makes the verdict incomplete.
    Skipped,
    /// The stage was not asked for, or an earlier one failed.
    #[serde(rename = "skipped")]
    Unneeded,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Passed => "passed",
            Status::Failed => "failed",
            Status::Measured => "measured",
            Status::Skipped | Status::Unneeded => "skipped",
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Coverage {
    pub tool: &'static str,
    /// The line coverage, or the statement coverage if the tool counts statements.
    pub lines: Share,
    #[serde(skip)]
    pub counts_statements: bool,
    pub branches: Share,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    /// A hash of every source, test and build file, which ties the receipt to one state of the code.
    pub fingerprint: String,
    pub seconds: f64,
    pub totals: Totals,
    pub commands: Vec<Ran>,
    pub slowest: Vec<Timing>,
    pub failed_attempts: Vec<Attempt>,
    pub flaky: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Totals {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
}

#[derive(Debug, Serialize)]
pub struct Ran {
    pub folder: String,
    #[serde(flatten)]
    pub step: Step,
}

#[derive(Debug, Serialize)]
pub struct Timing {
    pub test: String,
    pub seconds: f64,
}

#[derive(Debug, Serialize)]
pub struct Attempt {
    pub test: String,
    pub attempt: u8,
    pub message: String,
}

/// Validates each build that holds one of `targets`. `mutants` is the number of Lacuna's own mutants to run, or `None`
/// for the tier's default.
pub fn validate(
    snapshot: &Snapshot,
    targets: &[Target],
    (tier, mutants): (Tier, Option<usize>),
    control: &Control,
    show: Show,
) -> Result<Validation> {
    let start = Instant::now();
    if tier != Tier::Light {
        control.confinement.mechanism()?;
    }
    let (mut builds, mut gaps, mut receipt) = (Vec::new(), Gaps::default(), Receipt::of(snapshot));
    for build in runner::builds(snapshot, targets.iter().map(|target| target.path.clone())) {
        let build = match build {
            Ok(build) => build,
            Err(Unrunnable { folder, files, reason }) => {
                let mut result = BuildResult { folder: show(&folder), ..BuildResult::default() };
                result.skip_until("quality", Status::Skipped, &reason);
                gaps.append(result.judge_quality(Gaps::of(snapshot, &Scope::of(snapshot, &files, targets), show)?));
                builds.push(result);
                continue;
            }
        };
        let (mut session, scope) =
            (RunSession::open(snapshot, &build, control)?, Scope::of(snapshot, &build.files, targets));
        let mut result =
            BuildResult { folder: show(&build.folder), tool: Some(build.toolchain.name()), ..<_>::default() };
        let thresholds = snapshot.configuration().of(&build.files[0]).thresholds;
        if let Some(suite) = result.compile_and_run(&mut session, &mut receipt)? {
            result.judge_coverage(&mut session, &scope, &suite, thresholds)?;
            match tier.kill_rate() {
                Some(usual) => {
                    let mutation = Mutation::run(&mut session, &scope, &suite, mutants.unwrap_or(tier.sample_size()))?;
                    result.judge_mutation(mutation, thresholds, usual);
                    result.name_exclusions(&session.exclusions);
                }
                None => result.add(Status::Unneeded, "the light tier has none"),
            }
        }
        gaps.append(result.judge_quality(Gaps::of(&session.now, &scope, show)?));
        receipt.add_commands(&result.folder, std::mem::take(&mut session.scratch_build.steps));
        builds.push(result);
    }
    receipt.finish(start);
    let has = |status| builds.iter().flat_map(|build| &build.stages).any(|stage| stage.status == status);
    let verdict = match () {
        _ if has(Status::Failed) => "failed",
        _ if has(Status::Skipped) || builds.is_empty() => "incomplete",
        _ => "passed",
    };
    Ok(Validation { verdict, tier, builds, gaps, receipt })
}

impl Validation {
    pub fn has_failed(&self) -> bool {
        self.verdict == "failed"
    }

    pub fn has_run_tests(&self) -> bool {
        self.builds.iter().any(|build| matches!(build.stages[1].status, Status::Passed | Status::Failed))
    }
}

impl BuildResult {
    const STAGES: [&str; 5] = ["compile", "run", "coverage", "mutation", "quality"];

    fn add(&mut self, status: Status, detail: impl Into<String>) {
        self.stages.push(Stage { name: Self::STAGES[self.stages.len()], status, detail: detail.into() });
    }

    fn skip_until(&mut self, stage: &str, status: Status, reason: &str) {
        while Self::STAGES[self.stages.len()] != stage {
            self.add(status, reason);
        }
    }

    /// Runs the compile and run stages, and adds their results. Returns the suite if it passed, so that the later
    /// stages can run.
    fn compile_and_run(&mut self, session: &mut RunSession, receipt: &mut Receipt) -> Result<Option<Suite>> {
        match session.build.compile_command().map(|command| session.scratch_build.execute("Compiling", command)) {
            Err(reason) if !session.build.toolchain.has_compiler() => self.add(Status::Unneeded, reason),
            Err(reason) => self.add(Status::Skipped, reason),
            Ok(finished) => {
                let finished = finished?;
                match (&finished.ending, finished.complaint()) {
                    (_, None) => self.add(Status::Passed, ""),
                    (Ending::Missing(_), Some(reason)) => self.add(Status::Skipped, reason),
                    (_, Some(errors)) => {
                        self.add(Status::Failed, errors);
                        self.skip_until("quality", Status::Unneeded, "it does not compile");
                        return Ok(None);
                    }
                }
            }
        }
        let suite = Suite::run(session, None, true)?;
        receipt.add_tests(&suite);
        let passed = suite.run.tests.iter().filter(|test| test.verdict == Verdict::Passed).count();
        match (&suite.run.finished.ending, suite.trouble()) {
            (Ending::Missing(_), Some(reason)) => self.skip_until("quality", Status::Skipped, &reason),
            (_, Some(trouble)) => {
                self.add(Status::Failed, format!("the suite is red to begin with: {trouble}"));
                self.skip_until("quality", Status::Unneeded, "the suite is red");
            }
            _ if passed == 0 => {
                self.add(Status::Failed, "no test ran");
                self.skip_until("quality", Status::Unneeded, "no test ran");
            }
            _ => {
                let flaky =
                    if suite.flaky.is_empty() { String::new() } else { format!(", {} flaky", suite.flaky.len()) };
                self.add(Status::Passed, format!("{passed} passed{flaky}"));
                return Ok(Some(suite));
            }
        }
        Ok(None)
    }

    fn judge_coverage(
        &mut self,
        session: &mut RunSession,
        scope: &Scope,
        suite: &Suite,
        thresholds: Thresholds,
    ) -> Result<()> {
        self.coverage = Coverage::of(&session.now, scope)?;
        let Some(coverage) = self.coverage else {
            let silent = |tool| format!("{tool} reported on none of these files");
            self.add(Status::Skipped, session.build.toolchain.coverage_tool().map_or_else(|missing| missing, silent));
            return Ok(());
        };
        let mut output = suite.run.finished.output.clone();
        let mut has_gate = thresholds.coverage.is_some();
        if let Some(gate) = session.build.toolchain.gate() {
            let checked =
                gate.command.map(|command| session.scratch_build.execute("Checking the coverage threshold", command));
            let checked = checked.transpose()?;
            output.extend(checked.as_ref().map(|finished| finished.output.as_str()));
            if let Some(complaint) =
                checked.and_then(|it| it.complaint()).filter(|_| Suite::breaches(&output).is_empty())
            {
                self.add(
                    Status::Skipped,
                    format!("{coverage}; the project's threshold could not be checked:\n{complaint}"),
                );
                return Ok(());
            }
            has_gate = true;
        }
        let mut breaches = Suite::breaches(&output).into_iter().filter(|_| has_gate).map(String::from).collect_vec();
        let is_missed = |&least: &u32| coverage.lines.percent().is_some_and(|percent| percent < least.into());
        breaches.extend(thresholds.coverage.filter(is_missed).map(|least| format!("lacuna.toml asks for {least}%")));
        // JavaScript's tools leave out a file that no test loads, which makes the percentage too high.
        let has_code = |path: &&Path| {
            session.now.file(path).is_some_and(|file| file.facts.code.functions.iter().any(|it| it.is_written()))
        };
        let is_unlisted = |path: &&Path| session.now.coverage(path).is_ok_and(|coverage| coverage.is_none());
        let is_script = session.build.toolchain.runs_unchecked_code();
        let unlisted = scope.files().filter(|_| is_script).filter(has_code).filter(is_unlisted).count();
        let coverage = match unlisted {
            0 => coverage.to_string(),
            _ => format!("{coverage}; files that the report leaves out: {unlisted}"),
        };
        match (has_gate, breaches.is_empty()) {
            (_, true) if unlisted > 0 && thresholds.coverage.is_some() => {
                self.add(Status::Skipped, format!("{coverage}; so lacuna.toml's threshold cannot be judged"));
            }
            (_, false) => self.add(Status::Failed, format!("{coverage}\n{}", breaches.join("\n"))),
            (true, _) => self.add(Status::Passed, format!("{coverage}; the project's threshold is met")),
            (false, _) => self.add(Status::Measured, format!("{coverage}; the project sets no threshold")),
        }
        Ok(())
    }

    fn judge_mutation(&mut self, mutation: Mutation, thresholds: Thresholds, usual: u32) {
        let kills = match mutation.score {
            Ok(kills) => kills,
            Err(reason) => return self.add(Status::Skipped, reason),
        };
        let least = thresholds.kill_rate.or(mutation.threshold).unwrap_or(usual);
        let MutationScore { tool, killed, survived, uncovered, inconclusive, kill_rate, .. } = kills;
        let sample = kills.sample();
        let counts =
            format!("{tool}: {killed} killed, {survived} survived, {uncovered} uncovered, {inconclusive} inconclusive");
        match kill_rate {
            Some(rate) => self.add(
                if rate < least.into() { Status::Failed } else { Status::Passed },
                format!("{rate:.1}% killed of {sample}, and {least}% must be ({counts})"),
            ),
            None => self.add(Status::Skipped, format!("{sample} is too small for a kill rate ({counts})")),
        }
        self.mutation = Some(kills);
    }

    /// Records the tests that were not run against mutants, and lists them in the detail of the mutation stage. That
    /// stage must be the last one added.
    fn name_exclusions(&mut self, exclusions: &Exclusions) {
        self.excluded_tests = exclusions.titles.iter().cloned().collect();
        if let Some((stage, note)) = self.stages.last_mut().zip(exclusions.note()) {
            stage.detail += &format!("\n{note}");
        }
    }

    fn judge_quality(&mut self, gaps: Gaps) -> Gaps {
        let failing = gaps.quality.iter().filter(|gap| gap.fails_validation).count();
        let detail = format!("findings in tests: {}; warnings or errors among them: {failing}", gaps.quality.len());
        self.add(if failing > 0 { Status::Failed } else { Status::Passed }, detail);
        gaps
    }
}

impl Coverage {
    /// Sums the coverage of the scope's files. None if no fresh report lists any of them.
    pub(crate) fn of(now: &Snapshot, scope: &Scope) -> Result<Option<Coverage>> {
        let files: Vec<_> = scope.files().map(|path| now.coverage(path)).flatten_ok().try_collect()?;
        let [lines, branches] = [files.iter().map(|it| it.lines).sum(), files.iter().map(|it| it.branches).sum()];
        Ok(files.first().map(|first| Coverage {
            tool: first.tool,
            lines,
            counts_statements: first.counts_statements,
            branches,
        }))
    }
}

impl std::fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let unit = if self.counts_statements { "statements" } else { "lines" };
        let part = |(share, unit): (Share, &str)| {
            share.percent().map(|percent| format!("{percent:.1}% of {unit} ({}/{})", share.covered, share.total))
        };
        let parts = [(self.lines, unit), (self.branches, "branches")].into_iter().filter_map(part).join(", ");
        formatter.write_str(if parts.is_empty() { "nothing to cover" } else { &parts })
    }
}

impl Receipt {
    pub(crate) fn of(snapshot: &Snapshot) -> Receipt {
        let layout = snapshot.layout();
        let sources = snapshot.files().map(|file| (&file.path, &file.text));
        // Paths are made relative, so that the fingerprint is equal in every checkout.
        let named = sources.chain(&layout.manifests).map(|(path, text)| {
            let relative = layout.roots.iter().find_map(|root| path.strip_prefix(root).ok()).unwrap_or(path);
            (relative.iter().map(|part| part.to_string_lossy()).join("/"), text)
        });
        Receipt { fingerprint: format!("{:032x}", workspace::digest(named.collect_vec())), ..Receipt::default() }
    }

    pub(crate) fn add_commands(&mut self, folder: &str, steps: Vec<Step>) {
        self.commands.extend(steps.into_iter().map(|step| Ran { folder: folder.into(), step }));
    }

    pub(crate) fn add_tests(&mut self, suite: &Suite) {
        for test in &suite.run.tests {
            match test.verdict {
                Verdict::Passed => self.totals.passed += 1,
                Verdict::Skipped => self.totals.skipped += 1,
                Verdict::Failed | Verdict::Unfinished => self.totals.failed += 1,
            }
            self.slowest.push(Timing { test: test.title(), seconds: (test.seconds * 1000.0).round() / 1000.0 });
        }
        let attempt =
            |attempt, test: &TestResult| Attempt { test: test.title(), attempt, message: headline(&test.message) };
        self.failed_attempts.extend(suite.first_failures.iter().map(|test| attempt(1, test)));
        self.failed_attempts.extend(suite.run.red().filter(|_| suite.was_repeated).map(|test| attempt(2, test)));
        self.flaky.extend(suite.flaky.iter().cloned());
    }

    pub(crate) fn finish(&mut self, start: Instant) {
        self.seconds = start.elapsed().as_millis() as f64 / 1000.0;
        self.slowest.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        self.slowest.truncate(SLOWEST_SHOWN);
    }
}
