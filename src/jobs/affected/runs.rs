//! The commands that run a selection, one for each build, and what came of them.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use crate::affected::Affected;
use crate::jobs::project::Project;
use crate::jobs::wording::{count, printable};
use crate::lang::toolchain::Run;
use crate::model::{TestId, Verdict};
use crate::runner::{self, Build, Control, Ending, Lab};

/// A longer command might not start on every system, so the whole suite is run instead.
const MAX_COMMAND_BYTES: usize = 30_000;

#[derive(Serialize)]
pub struct Command {
    folder: String,
    /// Empty if there is a `problem`.
    arguments: Vec<String>,
    /// Why the tests cannot be run.
    pub problem: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
}

#[derive(Serialize)]
pub struct Outcome {
    passed: usize,
    failed: Vec<Failure>,
    /// Why the run did not get through its tests.
    breakdown: Option<String>,
}

#[derive(Serialize)]
struct Failure {
    name: String,
    message: String,
}

/// With a `control`, they are run too.
pub fn commands(project: &Project, affected: &Affected, control: Option<&Control>) -> Result<Vec<Command>> {
    let snapshot = &project.snapshot;
    let ids = || affected.choices.iter().flat_map(|choice| &choice.ids);
    let command = |build: Result<Build, runner::Unrunnable>| {
        let build = match build {
            Ok(build) => build,
            Err(it) => return Ok(Command { problem: Some(it.reason), ..Command::at(project, &it.folder) }),
        };
        let tests = ids().filter(|id| build.files.binary_search(&id.path).is_ok()).cloned().collect_vec();
        let platform = |path: &Path| snapshot.language(path).map(|language| language.platform);
        let is_own = |path: &Path| path.starts_with(&build.folder) && platform(path) == platform(&build.files[0]);
        let plain = |tests: Option<&[TestId]>| build.toolchain.test(Run { tests, is_plain: true, ..Run::default() });
        // A group may hold tests that the runner leaves out unless they are named.
        let is_named = affected.has_groups || affected.spared.iter().any(|path| is_own(path));
        let tests = Some(&tests[..]).filter(|&it| is_named && plain(Some(it)).join(" ").len() < MAX_COMMAND_BYTES);
        let mut command = Command { arguments: plain(tests), ..Command::at(project, &build.folder) };
        if let Some(control) = control {
            command.run(&mut Lab::open(snapshot, &build, control)?, tests)?;
        }
        Ok(command)
    };
    runner::builds(snapshot, ids().map(|id| id.path.clone()).sorted().dedup()).into_iter().map(command).collect()
}

impl Command {
    fn at(project: &Project, folder: &Path) -> Command {
        let folder = Some(project.show(folder)).filter(|shown| !shown.is_empty()).unwrap_or(".".into());
        Command { folder, arguments: Vec::new(), problem: None, outcome: None }
    }

    fn run(&mut self, lab: &mut Lab, tests: Option<&[TestId]>) -> Result<()> {
        let run = lab.test(&format!("Running the tests in {}", self.folder), Run { tests, ..Run::default() })?;
        if let Ending::Missing(_) = run.finished.ending {
            self.problem = run.finished.complaint();
            return Ok(());
        }
        let failed = run.red().map(|test| Failure { name: test.title(), message: test.message.clone() }).collect_vec();
        // A runner that fails has its reasons, even if all its tests have passed.
        let breakdown = run.breakdown().or_else(|| run.finished.complaint().filter(|_| failed.is_empty()));
        if run.tests.is_empty() && breakdown.is_none() {
            self.problem = Some("the runner found none of them, as when they need a build tag".into());
            return Ok(());
        }
        let passed = run.tests.iter().filter(|test| test.verdict == Verdict::Passed).count();
        self.outcome = Some(Outcome { passed, failed, breakdown });
        Ok(())
    }

    pub fn text(&self) -> String {
        let line = runner::shown(&self.arguments);
        let line = match (&self.problem, self.folder.as_str()) {
            (Some(problem), folder) => format!("The tests in {folder} cannot be run: {problem}."),
            (None, ".") => line,
            (None, folder) => format!("({} && {line})", runner::shown(&["cd".into(), "--".into(), folder.into()])),
        };
        printable(&line).into_owned() + "\n" + &self.outcome.as_ref().map(Outcome::text).unwrap_or_default()
    }
}

impl Outcome {
    pub fn is_green(&self) -> bool {
        self.failed.is_empty() && self.breakdown.is_none()
    }

    fn text(&self) -> String {
        let indented =
            |text: &str| text.lines().map(|line| format!("    {}\n", printable(&line.replace('\t', "  ")))).join("");
        let failures =
            self.failed.iter().map(|it| format!("  Failed: {}\n{}", printable(&it.name), indented(&it.message)));
        let breakdown = self.breakdown.iter().map(|why| format!("  The run broke down:\n{}", indented(why)));
        let totals = format!("  {} passed, and {} failed.\n", count(self.passed, "test"), self.failed.len());
        failures.chain(breakdown).chain([totals]).collect()
    }
}
