//! Runs a package's tests through its own scripts, with Vitest, Jest, Mocha, node:test or Playwright, and Stryker.

mod arguments;
mod compile;
mod invocation;
mod results;
mod runners;
mod script;
mod selection;
mod shell;
mod suite;
mod task;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::{TestId, TestResult};
use lacuna_language::Layout;
use lacuna_language::profile::manifests_above;
use lacuna_language::toolchain::{
    BuildSite, Command, FileToMutate, Gate, MutationTool, Results, Run, Toolchain, Tooling, argument, words,
};
use serde_json::Value;

use self::invocation::Invocation;
use self::results::has_title;
use self::runners::{TestRunner, program_name};
use self::script::Launcher;
use self::shell::Word;
use self::suite::{RESULTS_PATTERN, Suite};
use self::task::{Task, TestScript, task_of, test_scripts};
use super::render::runner::json;

pub static TOOLING: Tooling = Tooling { top, task_of, open };

/// Words that a runner's configuration or command contains if it sets a coverage threshold.
const THRESHOLDS: [&str; 4] = ["coverageThreshold", "thresholds", "check-coverage", "--100"];

struct Package {
    folder: PathBuf,
    suite: Suite,
    compile: Result<Command, String>,
    has_threshold: bool,
    stryker: Option<Command>,
}

/// The packages that are installed for a folder.
struct Installation<'a> {
    site: &'a BuildSite<'a>,
    launcher: Launcher,
}

impl<'a> Installation<'a> {
    fn of(site: &'a BuildSite<'a>) -> Self {
        if site.folder.ancestors().any(|folder| (site.exists)(&folder.join(".pnp.cjs"))) {
            return Installation { site, launcher: Launcher::Yarn };
        }
        let manifests = manifests_above(site.layout, site.folder);
        let is_forced =
            manifests.iter().any(|(path, text)| path.ends_with("package.json") && text.contains("devEngines"));
        Installation { site, launcher: Launcher::Npm { is_forced } }
    }

    /// Whether a package is installed. Plug'n'Play keeps packages in archives, so with it every package counts as
    /// installed.
    fn has(&self, package: &str) -> bool {
        let is_in = |folder: &Path| (self.site.exists)(&folder.join("node_modules").join(package));
        matches!(self.launcher, Launcher::Yarn) || self.site.folder.ancestors().any(is_in)
    }

    /// Whether a runner is installed. With pnpm, the Jest that a program such as react-scripts brings is not visible in
    /// `node_modules`, so it is enough that the program itself is installed.
    fn has_runner(&self, invocation: &Invocation) -> bool {
        let program = invocation.program.first().and_then(program_name);
        invocation.runner.package().is_none_or(|package| self.has(package))
            || program.is_some_and(|program| self.has(&format!(".bin/{program}")))
    }

    fn coverage_tool(&self, invocation: &Invocation) -> Result<&'static str, String> {
        let providers = match (invocation.runner, invocation.coverage_wrapper()) {
            (TestRunner::Vitest, _) => ["@vitest/coverage-v8", "@vitest/coverage-istanbul"],
            (TestRunner::Jest, _) => return Ok("jest"),
            (TestRunner::Playwright, _) => return Err("Playwright measures no coverage".into()),
            (_, Some((_, wrapper))) => return Ok(wrapper),
            (TestRunner::Node, None) => return Ok("node"),
            (TestRunner::Mocha, None) => ["c8", "nyc"],
        };
        let installed = providers.into_iter().find(|provider| self.has(provider));
        installed.ok_or_else(|| format!("{} is not installed", providers.join(" or ")))
    }
}

/// The folder of the nearest package with a `test` script. In a workspace, one script at the top may serve all members.
fn top(layout: &Layout, module: &Path) -> PathBuf {
    let has_script =
        |(path, text): &(&Path, &str)| path.ends_with("package.json") && test_script(&json(text)).is_some();
    manifests_above(layout, module)
        .into_iter()
        .find(has_script)
        .and_then(|(path, _)| path.parent())
        .unwrap_or(module)
        .into()
}

fn test_script(package: &Value) -> Option<&str> {
    package["scripts"]["test"].as_str().filter(|script| !script.contains("no test specified"))
}

fn open(site: &BuildSite) -> Result<Box<dyn Toolchain>, String> {
    let package = json(site.manifest(&site.folder.join("package.json")));
    let installation = Installation::of(site);
    let suite = suite(site, &package, &installation)?;
    if let Some(part) = suite.parts.iter().find(|part| !installation.has_runner(&part.invocation)) {
        let name = part.invocation.runner.name();
        return Err(format!("{name} is not installed; install the package's dependencies first"));
    }
    let has_stryker = site.has("Stryker") && installation.has("@stryker-mutator/core");
    Ok(Box::new(Package {
        folder: site.folder.into(),
        compile: compile::command(site, &package, &installation),
        has_threshold: suite.parts.iter().any(|part| has_threshold(site, &package, &part.invocation)),
        stryker: has_stryker.then(|| words(&format!("{} stryker run", installation.launcher.program()))),
        suite,
    }))
}

/// The suite that runs the site's task.
fn suite(site: &BuildSite, package: &Value, installation: &Installation) -> Result<Suite, String> {
    let mut scripts = test_scripts(package, site.folder).into_iter();
    let is_unit = |runner| runner != TestRunner::Playwright;
    let setting = site.test_command.iter().map(Word::literal).collect_vec();
    let set_runner = (0..setting.len()).find_map(|start| TestRunner::started_by(&setting[start..]));
    let set_runner = set_runner.map(|(runner, _)| runner);
    match site.task.map(Task::parse) {
        Some(Task::Script(name)) => {
            let script =
                scripts.find(|it| it.script.name == name).ok_or_else(|| format!("there is no script {name}"))?;
            Ok(Suite::of_script(site, installation, script, is_unit))
        }
        Some(Task::Runner(name)) => {
            let mut runners = TestRunner::UNIT.into_iter().chain([TestRunner::Playwright]);
            let Some(runner) = runners.find(|runner| runner.name() == name) else {
                return Err(format!("they are for {name}, which Lacuna cannot start"));
            };
            if set_runner == Some(runner) {
                return Ok(Suite::of_setting(site, installation, runner));
            }
            Ok(match scripts.find(|script| script.starts(runner)) {
                Some(script) => Suite::of_script(site, installation, script, |other| other == runner),
                None => Suite::of_runner(site, installation, runner),
            })
        }
        None => {
            let script = scripts.find(TestScript::is_general);
            let scripted = script.as_ref().and_then(|script| script.unit_invocations().next()).map(|it| it.runner);
            let declared = TestRunner::UNIT.into_iter().find(|runner| site.has(runner.name()));
            let runner = set_runner.or(scripted).or(declared);
            let runner = runner.ok_or("the package has none of Vitest, Jest, Mocha and node:test")?;
            Ok(match script {
                _ if !setting.is_empty() => Suite::of_setting(site, installation, runner),
                Some(script) => Suite::of_script(site, installation, script, is_unit),
                None => Suite::of_runner(site, installation, runner),
            })
        }
    }
}

/// Whether this invocation enforces a coverage threshold. A threshold in another script's command does not count.
fn has_threshold(site: &BuildSite, package: &Value, invocation: &Invocation) -> bool {
    let options = invocation.options.iter().flat_map(|option| &option.0);
    let command = invocation.wrapper.iter().chain(&invocation.program).chain(options).map(|it| &it.value).join(" ");
    let own = selection::configuration(site.layout, invocation).map(|(_, text)| text).unwrap_or_default();
    let in_package = format!("{} {} {}", package["jest"], package["c8"], package["nyc"]);
    // One configuration may import another from the same folder.
    let is_beside = |path: &Path| path.parent() == Some(site.folder) && path.to_string_lossy().contains(".config.");
    let beside = site.layout.manifests.iter().filter(|(path, _)| is_beside(path)).map(|(_, text)| &**text);
    let mut texts = [&*command, &own, &in_package].into_iter().chain(beside);
    texts.any(|text| THRESHOLDS.iter().any(|key| text.contains(key)))
}

impl Toolchain for Package {
    fn name(&self) -> &'static str {
        self.suite.parts[0].invocation.runner.name()
    }

    fn compile(&self) -> Result<Command, String> {
        self.compile.clone()
    }

    fn runs_unchecked_code(&self) -> bool {
        true
    }

    fn uses_installed_packages(&self) -> bool {
        true
    }

    fn test(&self, run: Run) -> Command {
        self.suite.command(run)
    }

    fn coverage_tool(&self) -> Result<&'static str, String> {
        self.suite.parts[0].coverage_tool.clone()
    }

    fn gate(&self) -> Option<Gate> {
        self.has_threshold.then_some(Gate { command: None })
    }

    fn mutator(&self, files: Option<&[FileToMutate]>) -> Option<MutationTool> {
        // Stryker reads the list as comma-separated patterns, so special characters become wildcards.
        let pattern =
            |file: &FileToMutate| argument(file.path, &self.folder).replace(['[', ']', '(', ')', '{', '}', ','], "?");
        let mut command = [self.stryker.clone()?, words("--reporters=json")].concat();
        command.extend(files.map(|files| format!("--mutate={}", files.iter().map(pattern).join(","))));
        Some(MutationTool { name: "Stryker", command, threshold: None })
    }

    fn support_files(&self) -> Vec<(PathBuf, String)> {
        self.suite.report_folders().map(|folder| (folder.join(".lacuna-keep"), String::new())).collect()
    }

    fn result_files(&self) -> Vec<(PathBuf, &'static str)> {
        vec![(self.folder.clone(), RESULTS_PATTERN)]
    }

    fn read_results(&self, text: &str) -> Option<Results> {
        self.suite.parts.iter().find_map(|part| match part.invocation.runner {
            TestRunner::Vitest | TestRunner::Jest => results::of_jest(text),
            TestRunner::Mocha => results::of_mocha(text),
            TestRunner::Node => results::of_node(text),
            TestRunner::Playwright => results::of_playwright(text),
        })
    }

    fn missing_tool(&self, failure: &TestResult) -> Option<&'static str> {
        let is_playwright = self.suite.parts[0].invocation.runner == TestRunner::Playwright;
        (is_playwright && results::lacks_browser(failure)).then_some("Playwright's browser")
    }

    fn is_of(&self, result: &TestResult, test: &TestId) -> bool {
        self.is_beside(result, test) && has_title(result, test)
    }

    fn is_beside(&self, result: &TestResult, test: &TestId) -> bool {
        // Older versions of Node do not report a test's file, so the title has to decide.
        if result.unit.is_empty() { has_title(result, test) } else { self.folder.join(&result.unit) == test.path }
    }
}
