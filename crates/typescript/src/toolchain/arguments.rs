//! Adapts a runner's arguments for one run: adds the options for reports and test selection, and removes those that
//! would interfere.

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::TestId;
use lacuna_language::toolchain::{Run, argument};

use super::invocation::{Invocation, RunnerOption};
use super::results::fixed_title;
use super::runners::{TestRunner, is_listed};
use super::shell::{Word, literals};

/// The variable that holds the package's folder in a shell command, so that the path needs no quoting there.
pub const FOLDER_VARIABLE: &str = "LACUNA_PACKAGE_FOLDER";

/// The paths, relative to the package's folder, where one invocation writes its reports.
pub struct Reports<'a> {
    pub package_folder: &'a Path,
    pub results: String,
    pub coverage_folder: String,
    /// The package that measures coverage, if this run measures it.
    pub coverage_tool: Option<&'static str>,
}

/// A runner's command for one run.
pub struct AdaptedCommand {
    /// All the words of the adapted command.
    pub words: Vec<Word>,
    /// Words that have the same effect when appended to the original command, or `None` if appending is not enough.
    pub appended: Option<Vec<Word>>,
}

impl Reports<'_> {
    /// Builds an option with an absolute path, because a runner would resolve a relative one from its configured root.
    fn option(&self, name: &str, path: &str) -> Word {
        // The variable is written without braces. npm would replace `${NAME}` in the command's text, and the shell
        // would then read the path as code.
        let folder = if cfg!(windows) { format!("%{FOLDER_VARIABLE}%") } else { format!("${FOLDER_VARIABLE}") };
        Word {
            source: format!("{name}=\"{folder}\"{path}"),
            value: format!("{name}={}", self.package_folder.join(path).display()),
        }
    }

    fn runner_options(&self, invocation: &Invocation) -> Vec<Word> {
        let (format, destination) = match invocation.runner {
            TestRunner::Vitest => ("--reporter=json", "--outputFile"),
            TestRunner::Jest => ("--json", "--outputFile"),
            TestRunner::Mocha => ("--reporter=json", "--reporter-option=output"),
            TestRunner::Node => ("--test-reporter=junit", "--test-reporter-destination"),
            // Playwright takes the report's destination from an environment variable.
            TestRunner::Playwright => return literals("--reporter=json"),
        };
        let mut options = vec![Word::literal(format), self.option(destination, &self.results)];
        match (invocation.runner, self.coverage_tool) {
            (TestRunner::Vitest, None) => options.push(Word::literal("--coverage.enabled=false")),
            (TestRunner::Vitest, Some(tool)) => {
                options.extend(literals("--coverage.enabled=true --coverage.reporter=json"));
                options.push(self.option("--coverage.reportsDirectory", &self.coverage_folder));
                if tool == "@vitest/coverage-istanbul" && !invocation.has_option("--coverage.provider") {
                    options.push(Word::literal("--coverage.provider=istanbul"));
                }
            }
            (TestRunner::Jest, None) => options.push(Word::literal("--coverage=false")),
            (TestRunner::Jest, Some(_)) => {
                options.extend(literals("--coverage --coverageReporters=json"));
                options.push(self.option("--coverageDirectory", &self.coverage_folder));
            }
            (TestRunner::Node, Some("node")) => {
                options.extend(literals("--experimental-test-coverage --test-reporter=lcov"));
                options
                    .push(self.option("--test-reporter-destination", &format!("{}/lcov.info", self.coverage_folder)));
            }
            _ => {}
        }
        options
    }

    /// The words of the command before the runner. If this run measures coverage with `c8` or `nyc`, that tool is added
    /// if necessary, and set to write the report. Otherwise a `c8` or `nyc` that is already there is told not to
    /// enforce its threshold.
    fn wrapper(&self, invocation: &Invocation) -> Vec<Word> {
        let mut wrapper = invocation.wrapper.clone();
        let measuring_tool = self.coverage_tool.filter(|tool| matches!(*tool, "c8" | "nyc"));
        let position = match (invocation.coverage_wrapper(), measuring_tool) {
            (Some((position, _)), _) => position,
            (None, Some(tool)) if !invocation.program.is_empty() => {
                let position = wrapper.iter().position(|word| word.value == "node").unwrap_or(wrapper.len());
                wrapper.insert(position, Word::literal(tool));
                position
            }
            (None, _) => return wrapper,
        };
        let mut own = wrapper.split_off(position + 1).into_iter();
        match measuring_tool {
            Some(_) => {
                wrapper.extend([Word::literal("--reporter=json"), self.option("--report-dir", &self.coverage_folder)])
            }
            None => wrapper.push(Word::literal("--check-coverage=false")),
        }
        while let Some(word) = own.next() {
            let name = word.value.split('=').next().unwrap_or_default();
            if is_listed("--report-dir --reports-dir -o", name) {
                if name == word.value {
                    own.next();
                }
            } else if measuring_tool.is_some() || !is_listed("--check-coverage --100", name) {
                wrapper.push(word);
            }
        }
        wrapper
    }
}

/// Adapts an invocation for a run. `tests` are the run's tests that belong to this invocation, or `None` for all of its
/// tests.
pub fn adapt(invocation: &Invocation, run: Run, tests: Option<&[&TestId]>, reports: &Reports) -> AdaptedCommand {
    let runner = invocation.runner;
    let known = runner.options();
    let name_filter = tests.filter(|_| run.is_exact).and_then(|tests| name_filter(runner, tests));
    let keeps_reports = run.is_plain && tests.is_none();
    let is_kept = |option: &&RunnerOption| {
        let is_in = |list| is_listed(list, option.name());
        !(is_in(known.interactive)
            || (is_in(known.replaced) && !keeps_reports)
            || (is_in(known.name_filters) && name_filter.is_some()))
    };
    let kept = invocation.options.iter().filter(is_kept).collect_vec();

    let mut program = invocation.program.clone();
    if let Some(subcommand) = program.get_mut(1).filter(|word| matches!(&*word.value, "watch" | "dev")) {
        *subcommand = Word::literal("run");
    }
    let wrapper = if keeps_reports { invocation.wrapper.clone() } else { reports.wrapper(invocation) };

    let mut added = if run.is_plain { Vec::new() } else { reports.runner_options(invocation) };
    added.extend(name_filter);
    added.extend(single_run_option(invocation));
    if let Some(tests) = tests {
        let needs_option = runner == TestRunner::Jest && !invocation.has_option("--runTestsByPath");
        added.extend(needs_option.then(|| Word::literal("--runTestsByPath")));
        let paths = tests.iter().map(|test| argument(&test.path, &invocation.folder)).sorted().dedup();
        // Playwright reads a path as a regular expression.
        let paths = paths.map(|path| if runner == TestRunner::Playwright { escape(&path) } else { path });
        added.extend(paths.map(Word::literal));
    }

    // Node reads every word after a path as another path, so options cannot be appended to a command that has paths.
    let keeps_paths = invocation.paths.is_empty() || (tests.is_none() && (runner != TestRunner::Node || run.is_plain));
    let is_intact = invocation.takes_arguments
        && keeps_paths
        && kept.len() == invocation.options.len()
        && wrapper == invocation.wrapper
        && program == invocation.program;
    let options = kept.into_iter().flat_map(|option| option.0.clone()).collect_vec();
    let own_paths = if tests.is_none() { invocation.paths.clone() } else { Vec::new() };
    // Paths go before the options, because a Jest option that takes a list would swallow the paths after it.
    let words = match runner {
        TestRunner::Node => [wrapper, program, options, added.clone(), own_paths],
        _ => [wrapper, program, own_paths, options, added.clone()],
    };
    AdaptedCommand { words: words.concat(), appended: is_intact.then_some(added) }
}

/// The option that stops a runner from watching files, if it would watch by default.
fn single_run_option(invocation: &Invocation) -> Option<Word> {
    let has_subcommand = invocation.program.len() > 1;
    let is_front_end = has_subcommand && invocation.program[1].value == "test";
    match invocation.runner {
        // `--run` also keeps an option with an optional value, such as `--silent`, from swallowing the first path.
        TestRunner::Vitest if !has_subcommand || !invocation.options.is_empty() => {
            let is_needed = !invocation.program.is_empty() && !invocation.has_option("--run");
            is_needed.then(|| Word::literal("--run"))
        }
        TestRunner::Jest if is_front_end => Some(Word::literal("--watchAll=false")),
        _ => None,
    }
}

/// The option that selects these tests by title, or `None` unless every title starts with literal text.
fn name_filter(runner: TestRunner, tests: &[&TestId]) -> Option<Word> {
    let pattern = |test: &&TestId| {
        let (title, is_whole) = fixed_title(test.titles.last()?);
        (!title.is_empty()).then(|| escape(title) + if is_whole { "$" } else { "" })
    };
    let patterns: Vec<_> = tests.iter().map(pattern).collect::<Option<_>>()?;
    let option = runner.options().name_filters.split(' ').next()?;
    Some(Word::literal(format!("{option}={}", patterns.join("|"))))
}

/// Escapes a string as a regular expression. Characters that cross-env drops from an argument become wildcards.
fn escape(text: &str) -> String {
    let mut pattern = String::new();
    for letter in text.chars() {
        match letter {
            '\'' | '\\' | '$' => pattern.push('.'),
            _ if "^.|?*+()[]{}/".contains(letter) => pattern.extend(['\\', letter]),
            _ => pattern.push(letter),
        }
    }
    pattern
}
