//! Builds the commands that run pytest, unittest or Django's runner with the project's own interpreter, and reads their
//! results.

pub mod sandbox;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::{TestId, TestResult};
use lacuna_language::render::{file_stem, folder_of};
use lacuna_language::toolchain::{BuildSite, Command, Results, Run, Toolchain, Tooling, argument, junit, words};

use crate::profile::libraries::{DJANGO, PYTEST};
use crate::project::Workspace;

pub static TOOLING: Tooling = Tooling { top: |_, module| module.into(), task_of: |_, _, _| None, open };

const SCRIPT: &str = ".lacuna/run.py";
const REPORT: &str = ".lacuna/results.xml";
/// The usual folders of a virtual environment, and the places of the interpreter in one.
const ENVIRONMENTS: [&str; 4] = [".venv", "venv", "env", ".env"];
const INTERPRETERS: [&str; 2] = ["bin/python", "Scripts/python.exe"];
const FALLBACK: &str = if cfg!(windows) { "python" } else { "python3" };
/// A longer expression might not fit on a command line, so whole files are run instead.
const MAX_EXPRESSION_BYTES: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
enum Runner {
    Pytest,
    Unittest,
    Django,
}

struct Python {
    folder: PathBuf,
    interpreter: String,
    runner: Runner,
    lacks_coverage: bool,
    /// The user's own command, which is taken to start pytest.
    own_command: Command,
    /// The folders that the project's code is imported from. They come before an editable install on the path, which
    /// would lead a run in the scratch copy back to the work tree.
    import_roots: Vec<PathBuf>,
    /// The test files, for unittest, which finds none in a folder that is not a package.
    tests: Vec<PathBuf>,
}

fn open(site: &BuildSite) -> Result<Box<dyn Toolchain>, String> {
    let within = |folder: &&Path| site.layout.roots.iter().any(|root| folder.starts_with(root));
    let candidates = itertools::iproduct!(site.folder.ancestors().take_while(within), ENVIRONMENTS, INTERPRETERS);
    let own =
        candidates.map(|(folder, name, program)| folder.join(name).join(program)).find(|path| (site.exists)(path));
    let has_script = |name: &str| {
        let script = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        own.as_ref().map(|python| (site.exists)(&python.with_file_name(script)))
    };
    let lacks_coverage = has_script("coverage") == Some(false);
    let runner = match () {
        () if site.has(PYTEST) || !site.test_command.is_empty() => Runner::Pytest,
        () if site.has(DJANGO) && (site.exists)(&site.folder.join("manage.py")) => Runner::Django,
        () if has_script("pytest") == Some(true) => Runner::Pytest,
        () => Runner::Unittest,
    };
    let workspace = Workspace::of(site.layout);
    Ok(Box::new(Python {
        folder: site.folder.into(),
        interpreter: own.map_or(FALLBACK.into(), |path| path.to_string_lossy().into_owned()),
        runner,
        lacks_coverage,
        own_command: site.test_command.to_vec(),
        import_roots: workspace
            .import_roots(site.folder)
            .into_iter()
            .chain(workspace.all_import_roots())
            .unique()
            .collect(),
        tests: site.modules.iter().flat_map(|module| module.tests.clone()).collect(),
    }))
}

impl Python {
    fn variables(&self) -> Command {
        let path = std::env::join_paths(&self.import_roots).unwrap_or_default();
        // Cached bytecode is checked by a file's size and second, which two mutants can share.
        vec![format!("PYTHONPATH={}", path.to_string_lossy()), "PYTHONDONTWRITEBYTECODE=1".into()]
    }

    /// The arguments that select tests.
    fn selection(&self, run: Run) -> Command {
        let files = match run.tests {
            Some(tests) => tests.iter().map(|test| &test.path).unique().collect_vec(),
            None if self.runner == Runner::Unittest => self.tests.iter().collect(),
            None => Vec::new(),
        };
        let label = |file: &PathBuf| match (self.runner, argument(file, &self.folder)) {
            (Runner::Django, path) => path.trim_end_matches(".py").replace('/', "."),
            (_, path) => path,
        };
        let names: Option<Vec<_>> =
            run.tests.filter(|_| run.is_exact).and_then(|all| all.iter().map(|it| it.function.as_deref()).collect());
        let names = names.filter(|names| names.iter().map(|name| name.len() + 4).sum::<usize>() < MAX_EXPRESSION_BYTES);
        let filter = match names.unwrap_or_default().into_iter().unique().collect_vec() {
            names if names.is_empty() => Vec::new(),
            names if self.runner == Runner::Pytest => vec!["-k".into(), names.join(" or ")],
            names => names.into_iter().flat_map(|name| ["-k".into(), format!("*.{name}")]).collect(),
        };
        files.into_iter().map(label).chain(filter).collect()
    }
}

impl Toolchain for Python {
    fn name(&self) -> &'static str {
        match self.runner {
            Runner::Pytest => "pytest",
            Runner::Unittest => "unittest",
            Runner::Django => "django",
        }
    }

    fn compile(&self) -> Result<Command, String> {
        Err("Python has no compiler".into())
    }

    fn has_compiler(&self) -> bool {
        false
    }

    fn test_compiles_modules(&self) -> bool {
        false
    }

    fn test(&self, run: Run) -> Command {
        let python = vec![self.interpreter.clone()];
        let start = match (run.is_plain, self.runner) {
            (true, _) if !self.own_command.is_empty() => self.own_command.clone(),
            (true, Runner::Django) => [python, words("manage.py test")].concat(),
            (true, _) => [python, vec!["-m".into(), self.name().into()]].concat(),
            (false, _) if !self.own_command.is_empty() => {
                let coverage = words(if run.measures_coverage { "--cov=. --cov-branch --cov-report=xml" } else { "" });
                [self.variables(), self.own_command.clone(), vec![format!("--junitxml={REPORT}")], coverage].concat()
            }
            (false, _) => {
                let coverage = if run.measures_coverage { "--coverage" } else { "" };
                [self.variables(), python, words(&format!("{SCRIPT} {REPORT} {coverage} {}", self.name()))].concat()
            }
        };
        let reports_all = !run.is_plain && self.runner == Runner::Pytest;
        let options = words(if reports_all { "-q --tb=short --maxfail=0 --continue-on-collection-errors" } else { "" });
        [start, options, self.selection(run)].concat()
    }

    fn coverage_tool(&self) -> Result<&'static str, String> {
        match self.lacks_coverage {
            true => Err("coverage.py is not installed in the project's environment".into()),
            false => Ok("coverage.py"),
        }
    }

    fn support_files(&self) -> Vec<(PathBuf, String)> {
        vec![(self.folder.join(SCRIPT), include_str!("run.py").into())]
    }

    fn result_files(&self) -> Vec<(PathBuf, &'static str)> {
        vec![(self.folder.join(".lacuna"), "results.xml")]
    }

    /// A file that does not load is reported as a test without a class.
    fn read_results(&self, text: &str) -> Option<Results> {
        let all = junit::read(text, |case| {
            let [unit, name] = ["classname", "name"].map(|key| case.attribute(key).unwrap_or_default().to_owned());
            (unit, name)
        })?;
        let (outside, tests): (Vec<_>, Vec<_>) = all.tests.into_iter().partition(|test| test.unit.is_empty());
        Some(Results { tests, errors: outside.into_iter().filter(TestResult::is_red).map(|it| it.message).collect() })
    }

    fn reports_declared_names(&self) -> bool {
        true
    }

    fn is_of(&self, result: &TestResult, test: &TestId) -> bool {
        let classes = classes_in(&result.unit, &test.path);
        classes.is_some_and(|classes| test.classes.is_empty() || classes == test.classes)
            && test.function.as_deref() == result.name.split('[').next()
    }

    fn is_beside(&self, result: &TestResult, test: &TestId) -> bool {
        classes_in(&result.unit, &test.path).is_some()
    }
}

/// The classes that a dotted unit names after the module of `file`. `None` if it names another module.
fn classes_in<'u>(unit: &'u str, file: &Path) -> Option<Vec<&'u str>> {
    let steps = unit.split('.').collect_vec();
    let module = steps.iter().rposition(|step| *step == file_stem(file))?;
    folder_of(file).ends_with(steps[..module].iter().collect::<PathBuf>()).then(|| steps[module + 1..].to_vec())
}
