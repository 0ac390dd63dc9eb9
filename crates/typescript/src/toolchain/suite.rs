//! Builds the command that runs a package's tests. Where possible, this is the package's own script with arguments
//! appended.
//!
//! That does not work if the script names other files, or continues after the runner. The script's commands are then
//! run directly in a script's environment, with only the runner's arguments changed.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::TestId;
use lacuna_language::toolchain::{BuildSite, Command, Run, argument};

use super::Installation;
use super::arguments::{AdaptedCommand, FOLDER_VARIABLE, Reports, adapt};
use super::compile::TsConfig;
use super::invocation::Invocation;
use super::runners::TestRunner;
use super::script::{Launcher, typed_script};
use super::selection::TestFiles;
use super::shell::{ShellCommand, Word, literals};
use super::task::TestScript;

/// The prefix of the names of the files that hold a run's results.
const RESULTS: &str = ".lacuna-results";
pub const RESULTS_PATTERN: &str = ".lacuna-results*";

/// Programs that run a script of the project. After the runner, other programs publish reports or judge the coverage of
/// the whole suite, which a selection of tests would fail.
const INTERPRETERS: [&str; 7] = ["node", "tsx", "ts-node", "bun", "deno", "sh", "bash"];

pub struct Suite {
    folder: PathBuf,
    launcher: Launcher,
    /// The package manager that people use in this package.
    manager: &'static str,
    origin: Origin,
    /// The runner invocations of the suite. Never empty.
    pub parts: Vec<Part>,
    /// The project's own scripts that run after the last runner.
    closing_steps: Vec<ShellCommand>,
}

enum Origin {
    Script {
        name: String,
        /// Whether the script starts only one runner, as the last command of its own text, so that arguments appended
        /// to the script reach that runner.
        ends_with_runner: bool,
        /// Whether running the script by name would also lint the code, or run a `post` script.
        does_more: bool,
    },
    /// A program and its arguments, which no shell reads.
    Program {
        /// The test files to pass as arguments when the whole suite runs. Empty if the runner finds them by itself.
        files: Vec<String>,
    },
}

/// One invocation of a runner. A script such as `npm run unit && npm run integration` has several.
pub struct Part {
    /// The script's commands between the previous runner and this one, which may build or start something that the
    /// tests need.
    preparation: Vec<ShellCommand>,
    pub invocation: Invocation,
    files: TestFiles,
    /// The package that measures coverage, or the reason why coverage cannot be measured.
    pub coverage_tool: Result<&'static str, String>,
}

impl Part {
    fn new(
        site: &BuildSite,
        installation: &Installation,
        invocation: Invocation,
        preparation: Vec<ShellCommand>,
    ) -> Part {
        let files = TestFiles::of(site.layout, &invocation);
        Part { preparation, files, coverage_tool: installation.coverage_tool(&invocation), invocation }
    }
}

impl Suite {
    /// Creates a suite from the script's commands that start a wanted runner. There must be at least one.
    pub fn of_script(
        site: &BuildSite,
        installation: &Installation,
        test_script: TestScript,
        is_wanted: impl Fn(TestRunner) -> bool,
    ) -> Suite {
        let TestScript { script, invocations } = test_script;
        let config = TsConfig::read(site);
        let is_last_wanted = invocations.last().and_then(Option::as_ref).is_some_and(|last| is_wanted(last.runner));
        let ends_with_runner = script.is_verbatim && is_last_wanted && invocations.iter().flatten().count() == 1;
        let mut does_more = !script.post_commands.is_empty();
        let mut preparation = Vec::new();
        let mut parts = Vec::new();
        for (command, invocation) in script.commands.into_iter().zip(invocations) {
            match invocation {
                Some(invocation) if is_wanted(invocation.runner) => {
                    parts.push(Part::new(site, installation, invocation, std::mem::take(&mut preparation)));
                }
                None if !config.is_check(&command) && !command.has("cypress") => preparation.push(command),
                _ => does_more = true,
            }
        }
        let is_own_script =
            |command: &ShellCommand| INTERPRETERS.contains(&command.program()) || command.program().starts_with("./");
        let closing_steps = preparation.into_iter().chain(script.post_commands).filter(is_own_script).collect();
        let origin = Origin::Script { name: script.name, ends_with_runner, does_more };
        Suite { closing_steps, ..Suite::new(site, installation, origin, parts) }
    }

    /// Creates a suite from the test command in `lacuna.toml`.
    pub fn of_setting(site: &BuildSite, installation: &Installation, runner: TestRunner) -> Suite {
        Suite::of_program(site, installation, runner, site.test_command.iter().map(Word::literal).collect())
    }

    /// Creates a suite for a runner that no script starts.
    pub fn of_runner(site: &BuildSite, installation: &Installation, runner: TestRunner) -> Suite {
        let launcher = runner.package().map_or("", |_| installation.launcher.program());
        Suite::of_program(site, installation, runner, literals(&format!("{launcher} {}", runner.usual_command())))
    }

    fn of_program(site: &BuildSite, installation: &Installation, runner: TestRunner, words: Vec<Word>) -> Suite {
        let part = Part::new(site, installation, Invocation::opaque(runner, words, site.folder), Vec::new());
        // Without paths, Node would not find every test file.
        let tests = site.modules.iter().flat_map(|module| &module.tests).filter(|_| runner == TestRunner::Node);
        let files = tests.map(|test| argument(test, site.folder)).collect();
        Suite::new(site, installation, Origin::Program { files }, vec![part])
    }

    fn new(site: &BuildSite, installation: &Installation, origin: Origin, parts: Vec<Part>) -> Suite {
        let manager = site.modules.iter().find_map(|module| module.build_tool).unwrap_or("npm");
        let manager = if matches!(installation.launcher, Launcher::Yarn) { "yarn" } else { manager };
        let closing_steps = Vec::new();
        Suite { folder: site.folder.into(), launcher: installation.launcher, manager, origin, parts, closing_steps }
    }

    pub fn command(&self, run: Run) -> Command {
        let adapted = (0..self.parts.len()).map(|index| self.adapt_part(index, run)).collect_vec();
        let mut command = Vec::new();
        if !run.is_plain && self.parts[0].invocation.runner == TestRunner::Playwright {
            command.push(format!("PLAYWRIGHT_JSON_OUTPUT_NAME={}", self.folder.join(RESULTS).display()));
        }
        let values = |words: &[Word]| words.iter().map(|word| word.value.clone()).collect_vec();
        match (&self.origin, &adapted[..]) {
            (Origin::Program { files }, [Some(only)]) => {
                command.extend(values(&only.words));
                command.extend(files.iter().filter(|_| run.tests.is_none()).cloned());
            }
            (
                Origin::Script { name, ends_with_runner: true, does_more },
                [Some(AdaptedCommand { appended: Some(appended), .. })],
            ) if run.is_plain || !does_more => {
                command.extend(if run.is_plain {
                    typed_script(self.manager, name)
                } else {
                    self.launcher.script(name)
                });
                command.extend(values(appended));
                command.pop_if(|last| last == "--");
            }
            _ => {
                command
                    .extend((!run.is_plain).then(|| format!("{FOLDER_VARIABLE}={}", self.folder.join("").display())));
                let mut commands = self.shell_commands(adapted);
                commands.extend(self.closing_steps.iter().filter(|_| run.has_closing_steps).cloned());
                command.extend(self.launcher.shell(&commands));
            }
        }
        command
    }

    /// The folders that must exist before a run, because Node does not make the folder of a report.
    pub fn report_folders(&self) -> impl Iterator<Item = PathBuf> {
        let of_node = self.parts.iter().positions(|part| part.invocation.runner == TestRunner::Node);
        of_node.map(|index| self.folder.join(self.coverage_folder(index)))
    }

    fn shell_commands(&self, adapted: Vec<Option<AdaptedCommand>>) -> Vec<ShellCommand> {
        let needed = adapted.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let mut commands = Vec::new();
        for (part, adapted) in self.parts.iter().zip(adapted).take(needed) {
            commands.extend(part.preparation.iter().cloned());
            commands.extend(adapted.map(|adapted| ShellCommand::new(adapted.words)));
        }
        commands
    }

    /// The adapted command of one part, or `None` if the run has no test for that part.
    fn adapt_part(&self, index: usize, run: Run) -> Option<AdaptedCommand> {
        let part = &self.parts[index];
        let is_own = |test: &&TestId| self.is_run_by(index, &test.path);
        let tests = run.tests.map(|tests| tests.iter().filter(is_own).collect_vec());
        if self.parts.len() > 1 && tests.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }
        let reports = Reports {
            package_folder: &self.folder,
            results: if index == 0 { RESULTS.into() } else { format!("{RESULTS}-{index}") },
            coverage_folder: self.coverage_folder(index),
            coverage_tool: part.coverage_tool.clone().ok().filter(|_| run.measures_coverage),
        };
        Some(adapt(&part.invocation, run, tests.as_deref(), &reports))
    }

    /// Whether a part runs a test file. The first part also gets the files that no part is known to pick up.
    fn is_run_by(&self, index: usize, path: &Path) -> bool {
        let is_picked_up = |part: &Part| part.files.contains(path);
        is_picked_up(&self.parts[index]) || (index == 0 && !self.parts.iter().any(is_picked_up))
    }

    fn coverage_folder(&self, index: usize) -> String {
        if self.parts.len() == 1 { "coverage".into() } else { format!("coverage/{index}") }
    }
}
