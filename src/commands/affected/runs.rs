//! The commands that run a selection, one for each build and task.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use lacuna_analysis::affected::{Affected, ChangedFile};
use lacuna_ir::TestId;
use lacuna_language::toolchain::{OTHER_PLATFORM, Run};
use lacuna_run::runner::{self, Build, Control, ScratchBuild, Unrunnable};
use serde::Serialize;

use super::compile::{Compilation, compile};
use super::outcome::{Outcome, Ran, Selection};
use crate::commands::project::Project;
use crate::commands::wording::printable;

/// A command longer than this might not start on every system. The task's whole suite is then run, without naming its
/// tests.
const MAX_COMMAND_BYTES: usize = 30_000;

#[derive(Serialize)]
pub struct Command {
    folder: String,
    /// The command's words. This is empty if the build cannot be opened, and is the compile command if the build has no
    /// selected test.
    arguments: Vec<String>,
    /// Why the tests cannot be run.
    pub problem: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
}

#[derive(Default)]
pub struct Commands {
    pub commands: Vec<Command>,
    /// The selected test files that this machine cannot build.
    pub other_platforms: Vec<String>,
}

pub struct Runs<'a> {
    pub project: &'a Project,
    pub affected: &'a Affected,
    pub changed: &'a [ChangedFile],
    /// `None` if the commands are only listed, and not run.
    pub control: Option<&'a Control>,
}

impl Runs<'_> {
    pub fn commands(&self) -> Result<Commands> {
        let compiled = self.affected.to_compile.iter().filter(|_| self.control.is_some());
        let selected: BTreeSet<_> = self.ids().map(|id| &id.path).collect();
        let files = selected.iter().copied().chain(compiled).sorted().dedup().cloned();
        let mut commands = Commands::default();
        for build in runner::builds(&self.project.snapshot, files) {
            match build {
                Ok(build) => commands.commands.extend(self.command(&build)?),
                Err(Unrunnable { files, .. }) if self.is_for_other_platform(&files[0]) => {
                    let own = files.iter().filter(|path| selected.contains(path));
                    commands.other_platforms.extend(own.map(|path| self.project.show(path)));
                }
                // A stray script that has no tests belongs to no suite.
                Err(Unrunnable { files, .. }) if !self.has_suite(&files) => {}
                Err(Unrunnable { folder, reason, .. }) => {
                    commands.commands.push(Command { problem: Some(reason), ..Command::at(self.project, &folder) });
                }
            }
        }
        Ok(commands)
    }

    fn ids(&self) -> impl Iterator<Item = &TestId> {
        self.affected.choices.iter().flat_map(|choice| &choice.ids)
    }

    fn is_for_other_platform(&self, path: &Path) -> bool {
        runner::task_of(&self.project.snapshot, path).as_deref() == Some(OTHER_PLATFORM)
    }

    fn has_suite(&self, files: &[PathBuf]) -> bool {
        let has_tests = |path: &PathBuf| self.project.snapshot.profile(path).is_some_and(|it| !it.tests.is_empty());
        files.iter().any(has_tests) || self.ids().any(|id| files.binary_search(&id.path).is_ok())
    }

    /// The command for one build, which is also run if there is a `control`. Returns `None` if the build has no
    /// selected test and no compiler, as with plain JavaScript.
    fn command(&self, build: &Build) -> Result<Option<Command>> {
        let is_own = |path: &PathBuf| build.files.binary_search(path).is_ok();
        let tests = self.ids().filter(|id| is_own(&id.path)).cloned().collect_vec();
        let plain = |tests: Option<&[TestId]>| {
            build.toolchain.test(Run { tests, is_plain: true, has_closing_steps: true, ..Run::default() })
        };
        let named = Some(&tests[..])
            .filter(|&tests| self.must_name_tests(build) && plain(Some(tests)).join(" ").len() < MAX_COMMAND_BYTES);
        let must_compile =
            self.affected.to_compile.iter().any(is_own) && (tests.is_empty() || !build.compiles_with_tests());
        let compiler = build.compile_command().ok().filter(|_| must_compile);
        let Some(arguments) = (if tests.is_empty() { compiler.clone() } else { Some(plain(named)) }) else {
            return Ok(None);
        };
        let mut command = Command { arguments, ..Command::at(self.project, &build.folder) };
        let Some(control) = self.control else { return Ok(Some(command)) };

        let mut lab = ScratchBuild::open(&self.project.snapshot, build, control)?;
        let mut outcome = Outcome::new(tests.is_empty());
        if let Some(compiler) = compiler {
            match compile(&mut lab, &compiler, self.changed, self.tolerates_old_errors(build))? {
                Compilation::Succeeded => {}
                Compilation::FailedBefore => outcome.has_old_errors = true,
                Compilation::Failed(complaint) => outcome.breakdown = Some(complaint),
                Compilation::NotInstalled(problem) => return Ok(Some(Command { problem: Some(problem), ..command })),
            }
        }
        // Tests still run after a type error, and their failures tell the user more, so both are reported.
        let compile_error = outcome.breakdown.take();
        let can_run = compile_error.is_none() || build.toolchain.runs_unchecked_code();
        if can_run && !tests.is_empty() {
            let expected = self.affected.choices.iter().flat_map(|choice| &choice.expected);
            let selection = Selection { named, expected: expected.filter(|id| is_own(&id.path)).collect() };
            if let Ran::NotInstalled(problem) = outcome.run(self.project, &mut lab, &command.folder, selection)? {
                return Ok(Some(Command { problem: Some(problem), ..command }));
            }
        }
        outcome.breakdown = compile_error.or(outcome.breakdown.take());
        command.outcome = Some(outcome);
        Ok(Some(command))
    }

    /// Whether the command must name its tests, instead of running the build's whole suite. It must if some tests are
    /// not selected. It also must for a special task, whose whole suite may include the usual tests too, and for a
    /// configured group, which may hold tests that the runner skips unless they are named.
    fn must_name_tests(&self, build: &Build) -> bool {
        let snapshot = &self.project.snapshot;
        let platform = |path: &Path| snapshot.language(path).map(|language| language.platform);
        let is_in_suite =
            |path: &PathBuf| path.starts_with(&build.folder) && platform(path) == platform(&build.files[0]);
        build.task.is_some()
            || self.affected.has_groups
            || self.affected.files_with_unselected_tests.iter().any(is_in_suite)
    }

    /// Whether compile errors that the base has too are accepted. Type errors do not stop most JavaScript runners, and
    /// a module with no suite, such as an example, may have been broken before.
    fn tolerates_old_errors(&self, build: &Build) -> bool {
        let has_changed = self.changed.iter().any(|change| change.path.starts_with(&build.folder));
        build.toolchain.runs_unchecked_code() || !(has_changed || self.has_suite(&build.files))
    }
}

impl Command {
    fn at(project: &Project, folder: &Path) -> Command {
        let folder = Some(project.show(folder)).filter(|shown| !shown.is_empty()).unwrap_or(".".into());
        Command { folder, arguments: Vec::new(), problem: None, outcome: None }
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
