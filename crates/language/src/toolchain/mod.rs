//! The interface to a project's build tool. A [`Toolchain`] builds the commands that compile, test, measure and mutate,
//! and parses their results. It starts no processes itself: the `run` crate does that.

pub mod filters;
pub mod junit;
pub mod sandbox;

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use lacuna_ir::{Profile, SourceFile, TestId, TestResult};

use super::Layout;

/// A program and its arguments. A command is never passed through a shell.
pub type Command = Vec<String>;

/// What [`Tooling::task_of`] returns for a test file that is only built for another operating system, processor or
/// compiler.
pub const OTHER_PLATFORM: &str = "<other platform>";

/// A language's functions for finding a file's build and opening its [`Toolchain`].
pub struct Tooling {
    /// Given a module's folder, returns the folder in which its build's commands are run.
    pub top: fn(&Layout, &Path) -> PathBuf,
    /// Given a build's folder and one of its test files, returns the name of the task that runs the file, such as a
    /// Gradle source set's task or a set of Go build tags. `None` means the build's default test task. Other code only
    /// passes the name on to the same language's `open`, so each language chooses its own format.
    pub task_of: fn(&Layout, &Path, &SourceFile) -> Option<String>,
    /// Creates the toolchain of a build. The error says why nothing can be run.
    pub open: fn(&BuildSite) -> Result<Box<dyn Toolchain>, String>,
}

/// The build that a toolchain is opened for, and what the toolchain may know about it.
pub struct BuildSite<'a> {
    pub layout: &'a Layout,
    pub folder: &'a Path,
    /// The profiles of the modules to build, one for each module and language. Never empty.
    pub modules: &'a [Arc<Profile>],
    /// The result of [`Tooling::task_of`] for the test files to run.
    pub task: Option<&'a str>,
    /// The command that the user has configured to start the runner. Empty if there is none.
    pub test_command: &'a [String],
    /// Checks the disk for files that the layout does not list, such as wrapper scripts and installed packages.
    pub exists: &'a dyn Fn(&Path) -> bool,
}

/// Which tests a test command runs, and how.
#[derive(Clone, Copy, Default)]
pub struct Run<'a> {
    /// The tests to run, or `None` for the whole suite.
    pub tests: Option<&'a [TestId]>,
    /// Whether to select exactly these tests. Otherwise the runner may be given their whole files or classes, which is
    /// safer but slower.
    pub is_exact: bool,
    pub measures_coverage: bool,
    /// Whether to build the command as a person would type it, without options for reports.
    pub is_plain: bool,
    /// Whether to run the project's own programs that its test command starts after the runner, such as a smoke test.
    pub has_closing_steps: bool,
}

/// What is going to run without a network later, so that its dependencies must be downloaded first.
#[derive(Clone, Copy, Debug, Default)]
pub struct OfflineWork {
    /// Whether no test has run with the network yet, so that the runner and test libraries may be missing from the
    /// cache.
    pub first_tests: bool,
    /// Whether the project's own mutation tool is going to run.
    pub mutation_tool: bool,
}

/// The project's own mutation testing tool, such as PIT or Stryker.
pub struct MutationTool {
    pub name: &'static str,
    pub command: Command,
    /// The kill rate that the project requires, if that is set in its build and missing from the tool's report.
    pub threshold: Option<u32>,
}

/// A coverage threshold of the project's own, which its tool enforces.
pub struct Gate {
    /// The command to run after the tests, or `None` if the test run itself checks the threshold.
    pub command: Option<Command>,
}

/// A production file to be mutated.
pub struct FileToMutate<'a> {
    pub path: &'a Path,
    pub package: Option<&'a str>,
    pub types: Vec<&'a str>,
}

/// The commands and result formats of one build. A method that fails names the missing tool in its error.
pub trait Toolchain: Send + Sync {
    fn name(&self) -> &'static str;

    /// The command that compiles or type-checks the code and its tests.
    fn compile(&self) -> Result<Command, String>;

    /// Whether the language has a compiler at all, so that a run without one is incomplete.
    fn has_compiler(&self) -> bool {
        true
    }

    /// Whether tests that do not compile may still run and pass.
    fn runs_unchecked_code(&self) -> bool {
        false
    }

    /// Whether running any tests also compiles all the code of the selected modules.
    fn test_compiles_modules(&self) -> bool {
        !self.runs_unchecked_code()
    }

    /// Whether the commands need the `node_modules` folders, which are slow to copy.
    fn uses_installed_packages(&self) -> bool {
        false
    }

    /// The command that runs tests.
    fn test(&self, run: Run) -> Command;

    /// The commands that fill the tool's cache for offline runs. These commands run none of the project's code.
    fn downloads(&self, _planned: OfflineWork) -> Vec<Command> {
        Vec::new()
    }

    /// The name of the tool that measures coverage.
    fn coverage_tool(&self) -> Result<&'static str, String>;

    /// The project's own coverage threshold, if it has one.
    fn gate(&self) -> Option<Gate> {
        None
    }

    /// The project's mutation tool, set to mutate `files`. If `files` is `None`, the tool mutates whatever the project
    /// has configured. Returns `None` if the project has no such tool.
    fn mutator(&self, _files: Option<&[FileToMutate]>) -> Option<MutationTool> {
        None
    }

    /// The extra files that the commands need in the scratch copy, each with its text.
    fn support_files(&self) -> Vec<(PathBuf, String)> {
        Vec::new()
    }

    /// The folders that hold a run's result files, each with a pattern for their names. If the list is empty, the
    /// results are read from the command's output.
    fn result_files(&self) -> Vec<(PathBuf, &'static str)>;

    /// The files from an earlier run that must be deleted, because they would mislead the next run.
    fn leftovers(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Parses a result file or the command's output. Returns `None` if the text is not in the runner's format.
    fn read_results(&self, text: &str) -> Option<Results>;

    /// Whether each test is reported by the name in its source, and never by a display name or a computed one.
    fn reports_declared_names(&self) -> bool {
        false
    }

    /// The name of the missing tool that made a test fail, for runners that report a missing tool as a test failure.
    /// `None` if the test failed for another reason.
    fn missing_tool(&self, _failure: &TestResult) -> Option<&'static str> {
        None
    }

    /// Whether a result belongs to a test, or to one of that test's rows.
    fn is_of(&self, result: &TestResult, test: &TestId) -> bool;

    /// Whether a result is from the same class, package or file as a test.
    fn is_beside(&self, result: &TestResult, test: &TestId) -> bool;
}

/// The parsed results of a test run.
#[derive(Default)]
pub struct Results {
    pub tests: Vec<TestResult>,
    /// The errors outside any test, such as a file that does not load.
    pub errors: Vec<String>,
}

impl BuildSite<'_> {
    pub fn has(&self, library: &str) -> bool {
        self.modules.iter().any(|module| module.has(library))
    }

    pub fn manifest(&self, path: &Path) -> &str {
        self.layout.manifests.get(path).map_or("", |text| text)
    }

    /// The command that starts the runner: the user's if one is configured, or else `usual`.
    pub fn start(&self, usual: impl FnOnce() -> Command) -> Command {
        if self.test_command.is_empty() { usual() } else { self.test_command.to_vec() }
    }
}

pub fn words(text: &str) -> Command {
    text.split_whitespace().map(String::from).collect()
}

/// The index of a command's first argument, after any variables such as `TZ=UTC` and the program.
pub fn first_argument(command: &[String]) -> usize {
    command.iter().position(|word| !word.contains('=')).map_or(command.len(), |program| program + 1)
}

/// Spells a path as a command-line argument: relative to `folder`, with `/`, and never starting with `-`.
pub fn argument(path: &Path, folder: &Path) -> String {
    let relative = pathdiff::diff_paths(path, folder).unwrap_or_else(|| path.into());
    match relative.to_string_lossy().replace(MAIN_SEPARATOR, "/") {
        name if name.is_empty() => ".".into(),
        name if name.starts_with('-') => format!("./{name}"),
        name => name,
    }
}
