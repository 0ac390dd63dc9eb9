//! How a language's build tool is asked to compile, to run tests and to measure them, and how it answers.

pub mod filters;
pub mod junit;
pub mod sandbox;

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use lacuna_ir::{Profile, SourceFile, TestId, TestResult};

use super::Layout;

/// A program and its arguments. No shell ever reads them.
pub type Command = Vec<String>;

/// The task of a test file that is only built for another operating system, processor or compiler.
pub const OTHER_PLATFORM: &str = "<other platform>";

/// What one language contributes.
pub struct Tooling {
    /// The folder in which the commands for the module in a folder are run.
    pub top: fn(&Layout, &Path) -> PathBuf,
    /// The task that runs a test file of the build in a folder, such as a Gradle source set's or a set of Go build tags.
    /// None for the build's usual test task. The name is only read by the same language's `open`.
    pub task_of: fn(&Layout, &Path, &SourceFile) -> Option<String>,
    /// The error says why nothing can be run.
    pub open: fn(&Site) -> Result<Box<dyn Toolchain>, String>,
}

pub struct Site<'a> {
    pub layout: &'a Layout,
    pub folder: &'a Path,
    /// The modules that are asked about, one for each of their languages. Never empty.
    pub modules: &'a [Arc<Profile>],
    /// The answer of [`Tooling::task_of`] for the test files that are asked about.
    pub task: Option<&'a str>,
    /// The user's own way to start the runner. Empty if there is none.
    pub test_command: &'a [String],
    /// For wrappers and installed packages, which the layout does not list.
    pub exists: &'a dyn Fn(&Path) -> bool,
}

#[derive(Clone, Copy, Default)]
pub struct Run<'a> {
    /// None for the whole suite.
    pub tests: Option<&'a [TestId]>,
    /// It pays to run none but these, where the runner would more safely be given their files or classes.
    pub is_exact: bool,
    pub measures_coverage: bool,
    /// As a person would type it, with no options for reports.
    pub is_plain: bool,
}

/// What is going to run without a network, and so must be downloaded first.
#[derive(Clone, Copy, Debug, Default)]
pub struct OfflineWork {
    /// No test has run with the network yet, so the runner and the tests' libraries may be missing from the cache.
    pub first_tests: bool,
    /// The project's own mutation tool is going to run.
    pub mutation_tool: bool,
}

/// The project's own tool for mutation.
pub struct Mutator {
    pub name: &'static str,
    pub command: Command,
    /// The kill rate that the project asks for, if that stands in its build and not in the report.
    pub threshold: Option<u32>,
}

/// A coverage threshold of the project's own, which its tool enforces.
pub struct Gate {
    /// To be run after the tests. None if their run checks it.
    pub command: Option<Command>,
}

/// A production file to be mutated.
pub struct Mutated<'a> {
    pub path: &'a Path,
    pub package: Option<&'a str>,
    pub types: Vec<&'a str>,
}

/// Each error names the tool that is missing.
pub trait Toolchain: Send + Sync {
    fn name(&self) -> &'static str;

    fn compile(&self) -> Result<Command, String>;

    /// Whether tests that do not compile may still run and pass.
    fn runs_unchecked_code(&self) -> bool {
        false
    }

    /// Whether running some tests compiles all the code of the modules that were asked about.
    fn test_compiles_modules(&self) -> bool {
        !self.runs_unchecked_code()
    }

    /// Whether it needs the `node_modules` folders, which take long to copy.
    fn uses_installed_packages(&self) -> bool {
        false
    }

    fn test(&self, run: Run) -> Command;

    /// The commands that fill the tool's cache for runs that have no network. They run none of the project's code.
    fn downloads(&self, _planned: OfflineWork) -> Vec<Command> {
        Vec::new()
    }

    fn coverage_tool(&self) -> Result<&'static str, String>;

    fn gate(&self) -> Option<Gate> {
        None
    }

    /// None stands for all that the project mutates by itself.
    fn mutator(&self, _files: Option<&[Mutated]>) -> Option<Mutator> {
        None
    }

    /// Files that its commands need in the scratch copy.
    fn support_files(&self) -> Vec<(PathBuf, String)> {
        Vec::new()
    }

    /// Folders, each with a pattern for the files there that hold a run's results. Without any, the output does.
    fn result_files(&self) -> Vec<(PathBuf, &'static str)>;

    /// What an earlier run has left that would mislead the next.
    fn leftovers(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// None if it is not in the runner's format.
    fn read_results(&self, text: &str) -> Option<Results>;

    /// Whether each test that runs is reported by the name in its source, and never by a display name or a computed one.
    fn reports_declared_names(&self) -> bool {
        false
    }

    /// The tool for lack of which a test has failed, where the runner reports that as a test's failure.
    fn missing_tool(&self, _failure: &TestResult) -> Option<&'static str> {
        None
    }

    /// Whether a result is that of a test, or of one of its rows.
    fn is_of(&self, result: &TestResult, test: &TestId) -> bool;

    /// Whether a result is from the same class, package or file as a test.
    fn is_beside(&self, result: &TestResult, test: &TestId) -> bool;
}

#[derive(Default)]
pub struct Results {
    pub tests: Vec<TestResult>,
    /// What went wrong outside any test, as with a file that does not load.
    pub errors: Vec<String>,
}

impl Site<'_> {
    pub fn has(&self, library: &str) -> bool {
        self.modules.iter().any(|module| module.has(library))
    }

    pub fn manifest(&self, path: &Path) -> &str {
        self.layout.manifests.get(path).map_or("", |text| text)
    }

    /// The user's command, or else the usual one.
    pub fn start(&self, usual: impl FnOnce() -> Command) -> Command {
        if self.test_command.is_empty() { usual() } else { self.test_command.to_vec() }
    }
}

pub fn words(text: &str) -> Command {
    text.split_whitespace().map(String::from).collect()
}

/// Where the arguments start: after variables such as `TZ=UTC`, and the program.
pub fn first_argument(command: &[String]) -> usize {
    command.iter().position(|word| !word.contains('=')).map_or(command.len(), |program| program + 1)
}

/// A path from a folder, with `/`, that cannot be taken for an option.
pub fn argument(path: &Path, folder: &Path) -> String {
    let relative = pathdiff::diff_paths(path, folder).unwrap_or_else(|| path.into());
    match relative.to_string_lossy().replace(MAIN_SEPARATOR, "/") {
        name if name.is_empty() => ".".into(),
        name if name.starts_with('-') => format!("./{name}"),
        name => name,
    }
}
