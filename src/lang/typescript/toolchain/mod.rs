//! A package's own scripts, and Vitest, Jest, Mocha, node:test and Stryker.

mod results;
mod script;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::Value;

use self::script::Step;
use super::profile::runs_node_test;
use super::render::runner::{Runner, json};
use crate::lang::Layout;
use crate::lang::profile::manifests_above;
use crate::lang::toolchain::*;
use crate::model::{TestId, TestResult};

pub static TOOLING: Tooling = Tooling { top, task_of: |_, _, _| None, open };

const RESULTS: &str = ".lacuna-results";
const TYPE_CHECKS: [&str; 6] = ["typecheck", "type-check", "check-types", "check:types", "test:types", "tsc"];
/// What a runner's configuration holds if it has a coverage threshold.
const THRESHOLDS: [&str; 2] = ["coverageThreshold", "thresholds"];

struct Package {
    folder: PathBuf,
    runner: Runner,
    /// Starts the runner alone.
    direct: Command,
    /// Runs the whole suite the project's way, and takes the runner's options.
    whole: Option<Command>,
    /// Stands in for the steps before the runner's, when it is started alone.
    preparation: Option<Command>,
    /// What the runner is given for the whole suite, when it is started alone.
    suite: Command,
    compile: Result<Command, String>,
    /// The package that measures.
    coverage: Result<&'static str, String>,
    has_threshold: bool,
    stryker: Option<Command>,
}

/// The nearest package with a `test` script: in a workspace, one configuration at the top may serve all.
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

fn open(site: &Site) -> Result<Box<dyn Toolchain>, String> {
    let package = json(site.manifest(&site.folder.join("package.json")));
    let own_script = test_script(&package).unwrap_or_default();
    let script = &script::written_out(&package["scripts"], "test");
    let has = |name: &str| site.folder.ancestors().any(|folder| (site.exists)(&folder.join(name)));
    // With Plug'n'Play, only Yarn knows where the packages are.
    let is_zipped = has(".pnp.cjs");
    let is_installed = |name: &str| is_zipped || has(&format!("node_modules/{name}"));
    let (manager, exec) = if is_zipped { ("yarn", "yarn") } else { ("npm", "npx --no --") };

    let named = site.test_command.join(" ");
    let in_text = |text: &str| Runner::ALL.into_iter().find(|runner| runner.is_named_in(text));
    let declared = || Runner::ALL.into_iter().find(|runner| site.has(runner.library().name));
    let runner = in_text(&named).or_else(|| in_text(script)).or_else(declared);
    let runner = runner.ok_or("the package has none of Vitest, Jest, Mocha and node:test")?;
    let binary = runner.library().name.to_lowercase();
    if runner != Runner::Node && !is_installed(&binary) {
        return Err(format!("{} is not installed; install the package's dependencies first", runner.library().name));
    }

    let step = script::runner_step(script, |words| match runner {
        Runner::Node => matches!(words[0].as_str(), "node" | "tsx") && runs_node_test(&words.join(" ")),
        _ => Path::new(&words[0]).file_stem().is_some_and(|stem| stem == binary.as_str()),
    });
    let Step { variables, program, options, paths, takes_more, preparation } = step.unwrap_or_default();
    let start = match runner {
        Runner::Vitest => format!("{exec} vitest run"),
        Runner::Node if program == "tsx" => format!("{exec} tsx"),
        Runner::Node => format!("node {}", if program.is_empty() { "--test" } else { "" }),
        _ => format!("{exec} {binary}"),
    };
    // These two compile the sources themselves.
    let is_needless = |step: &str| matches!(runner, Runner::Vitest | Runner::Jest) && step.starts_with("tsc");
    let preparation = preparation.iter().filter(|step| !is_needless(step)).join(" && ");
    let is_usual = site.test_command.is_empty();
    // Options after `npm test --` do not get through to a script that it starts.
    let runs_script = takes_more && runner != Runner::Node && is_usual && runner.is_named_in(own_script);
    let in_package = words(if is_zipped { "yarn exec" } else { "npm exec --no --call" });

    let own_check = TYPE_CHECKS.iter().find(|name| package["scripts"][name].is_string());
    let scripted_check = script::steps(script).flatten().find(|words| words.first().is_some_and(|it| it == "tsc"));
    let compile = match (own_check, scripted_check) {
        (Some(name), _) => Ok(words(&format!("{manager} run {name}"))),
        (_, Some(step)) => Ok([words(exec), step].concat()),
        _ if !(site.exists)(&site.folder.join("tsconfig.json")) => {
            Err("there is no tsconfig.json to compile with".into())
        }
        _ if !is_installed("typescript") => Err("TypeScript is not installed".into()),
        _ => Ok(words(&format!("{exec} tsc --noEmit"))),
    };
    let providers: &[&'static str] = match runner {
        Runner::Vitest => &["@vitest/coverage-v8", "@vitest/coverage-istanbul"],
        Runner::Jest => &["jest"],
        Runner::Mocha => &["c8", "nyc"],
        Runner::Node => &[],
    };
    let coverage =
        providers.iter().copied().find(|name| is_installed(name)).or((runner == Runner::Node).then_some("node"));
    let configurations = site.layout.manifests.iter().filter(|(path, _)| path.parent() == Some(site.folder));
    let configurations = configurations.filter(|(path, _)| !path.to_string_lossy().contains("lock"));
    // Another script's threshold is not in force.
    let in_force = format!("{} {} {}", package["jest"], options.join(" "), named);
    let mut configurations =
        configurations.map(|(path, text)| if path.ends_with("package.json") { in_force.as_str() } else { text });
    Ok(Box::new(Package {
        folder: site.folder.into(),
        runner,
        direct: site.start(|| [variables, words(&start), options].concat()),
        whole: runs_script.then(|| words(if is_zipped { "yarn test" } else { "npm test --" })),
        preparation: (is_usual && !preparation.is_empty()).then(|| [in_package, vec![preparation]].concat()),
        suite: suite(site, runner, if is_usual { paths } else { Vec::new() }),
        compile,
        coverage: coverage.ok_or_else(|| format!("{} is not installed", providers.join(" or "))),
        has_threshold: configurations.any(|text| THRESHOLDS.iter().any(|key| text.contains(key))),
        stryker: (site.has("Stryker") && is_installed("@stryker-mutator/core"))
            .then(|| words(&format!("{exec} stryker run"))),
    }))
}

/// Node leaves patterns to the shell. With no path, it would not find every test file itself.
fn suite(site: &Site, runner: Runner, paths: Command) -> Command {
    let tests = site.modules.iter().flat_map(|it| &it.tests).map(|test| argument(test, site.folder)).collect_vec();
    let expanded = |path: String| {
        let pattern = globset::GlobBuilder::new(path.trim_start_matches("./")).literal_separator(true).build();
        let pattern = pattern.map(|pattern| pattern.compile_matcher());
        let found =
            tests.iter().filter(|test| pattern.as_ref().is_ok_and(|it| it.is_match(test))).cloned().collect_vec();
        if found.is_empty() { vec![path] } else { found }
    };
    match paths.is_empty() && runner == Runner::Node {
        true => tests,
        false => paths.into_iter().flat_map(expanded).collect(),
    }
}

impl Package {
    /// None if the runner must be started alone.
    fn script_for(&self, run: Run) -> Option<Command> {
        let is_wrapped = self.runner == Runner::Mocha && run.measures_coverage;
        self.whole.clone().filter(|_| run.tests.is_none() && !is_wrapped)
    }

    fn reporting(&self, coverage: Option<&str>) -> String {
        let results = match self.runner {
            Runner::Vitest => format!("--reporter=json --outputFile={RESULTS}"),
            Runner::Jest => format!("--json --outputFile={RESULTS}"),
            Runner::Mocha => format!("--reporter=json --reporter-option=output={RESULTS}"),
            Runner::Node => format!("--test-reporter=junit --test-reporter-destination={RESULTS}"),
        };
        let vitest = "--coverage.enabled=true --coverage.reporter=json --coverage.reportsDirectory=coverage";
        let coverage = match (self.runner, coverage) {
            (Runner::Vitest, None) => "--coverage.enabled=false".into(),
            (Runner::Vitest, Some("@vitest/coverage-istanbul")) => format!("{vitest} --coverage.provider=istanbul"),
            (Runner::Vitest, Some(_)) => vitest.into(),
            (Runner::Jest, None) => "--coverage=false".into(),
            (Runner::Jest, Some(_)) => "--coverage --coverageReporters=json --coverageDirectory=coverage".into(),
            (Runner::Node, Some(_)) => {
                "--experimental-test-coverage --test-reporter=lcov --test-reporter-destination=lcov.info".into()
            }
            (Runner::Mocha | Runner::Node, _) => String::new(),
        };
        format!("{results} {coverage}")
    }

    /// None unless every test has a title that is written out.
    fn name_filter(&self, tests: &[TestId]) -> Option<String> {
        let pattern = |test: &TestId| {
            let (title, is_whole) = fixed_title(test.titles.last()?);
            let escaped =
                title.chars().flat_map(|it| r"\^$.|?*+()[]{}/".contains(it).then_some('\\').into_iter().chain([it]));
            (!title.is_empty()).then(|| escaped.chain(is_whole.then_some('$')).collect::<String>())
        };
        let option = match self.runner {
            Runner::Vitest | Runner::Jest => "--testNamePattern",
            Runner::Mocha => "--grep",
            Runner::Node => "--test-name-pattern",
        };
        Some(format!("{option}={}", tests.iter().map(pattern).collect::<Option<Vec<_>>>()?.join("|")))
    }
}

impl Toolchain for Package {
    fn name(&self) -> &'static str {
        self.runner.library().name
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

    fn preparation(&self, run: Run) -> Option<Command> {
        self.preparation.clone().filter(|_| self.script_for(run).is_none())
    }

    fn test(&self, run: Run) -> Command {
        let coverage = self.coverage.clone().ok().filter(|_| run.measures_coverage);
        let wrapper = coverage.filter(|_| self.runner == Runner::Mocha);
        let mut command = self.script_for(run).unwrap_or(self.direct.clone());
        if let Some((tool, runner)) = wrapper.zip(command.iter().position(|word| word == "mocha")) {
            command.splice(runner..runner, [tool.to_owned(), "--reporter=json".into()]);
        }
        command.extend(words(&if run.is_plain { String::new() } else { self.reporting(coverage) }));
        match run.tests {
            Some(tests) => {
                command.extend(self.name_filter(tests).filter(|_| run.is_exact));
                command.extend((self.runner == Runner::Jest).then(|| "--runTestsByPath".into()));
                command.extend(tests.iter().map(|test| argument(&test.path, &self.folder)).sorted().dedup());
            }
            None if self.script_for(run).is_none() => command.extend(self.suite.clone()),
            None => {}
        }
        command.pop_if(|last| last == "--");
        command
    }

    fn coverage_tool(&self) -> Result<&'static str, String> {
        self.coverage.clone()
    }

    fn gate(&self) -> Option<Gate> {
        self.has_threshold.then_some(Gate { command: None })
    }

    fn mutator(&self, files: Option<&[Mutated]>) -> Option<Mutator> {
        // It reads the list as patterns, split at commas.
        let pattern =
            |file: &Mutated| argument(file.path, &self.folder).replace(['[', ']', '(', ')', '{', '}', ','], "?");
        let mut command = [self.stryker.clone()?, words("--reporters=json")].concat();
        command.extend(files.map(|files| format!("--mutate={}", files.iter().map(pattern).join(","))));
        Some(Mutator { name: "Stryker", command, threshold: None })
    }

    fn result_files(&self) -> Vec<(PathBuf, &'static str)> {
        vec![(self.folder.clone(), RESULTS)]
    }

    fn read_results(&self, text: &str) -> Option<Results> {
        match self.runner {
            Runner::Vitest | Runner::Jest => results::of_jest(text),
            Runner::Mocha => results::of_mocha(text),
            Runner::Node => results::of_node(text),
        }
    }

    fn is_of(&self, result: &TestResult, test: &TestId) -> bool {
        self.is_beside(result, test) && has_title(result, test)
    }

    fn is_beside(&self, result: &TestResult, test: &TestId) -> bool {
        // Older versions of Node name no file.
        if result.unit.is_empty() { has_title(result, test) } else { self.folder.join(&result.unit) == test.path }
    }
}

fn has_title(result: &TestResult, test: &TestId) -> bool {
    let titles = test.titles.join(" ");
    let ((title, is_whole), name) = (fixed_title(&titles), format!(" {}", result.name));
    let wanted = format!(" {title}");
    if is_whole && !title.is_empty() { name.ends_with(&wanted) } else { name.contains(&wanted) }
}

/// A title up to its first placeholder, and whether that is all of it.
fn fixed_title(title: &str) -> (&str, bool) {
    title.split_once(['$', '%']).map_or((title, true), |(start, _)| (start, false))
}
