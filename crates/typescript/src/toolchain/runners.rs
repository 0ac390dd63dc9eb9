//! The test runners that Lacuna can start, and what it must know of their command lines.

use super::shell::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestRunner {
    Vitest,
    Jest,
    Mocha,
    Node,
    Playwright,
}

/// Programs whose `test` command starts Jest with a configuration of their own, and passes its arguments on.
const JEST_FRONT_ENDS: [&str; 6] = ["react-scripts", "craco", "react-app-rewired", "rescripts", "tsdx", "dts"];

/// The options of a runner that Lacuna must understand. Each field is a list of names, separated by spaces.
pub struct Options {
    /// Options that take no value, so that the next word is a path. Any other option is assumed to take one.
    pub switches: &'static str,
    /// Options that take all words up to the next option.
    pub lists: &'static str,
    /// Options that keep the runner waiting for a person.
    pub interactive: &'static str,
    /// Options that Lacuna sets itself, or that would cut a run short or make it accept any snapshot.
    pub replaced: &'static str,
    /// Options that choose tests by name. Lacuna uses the first.
    pub name_filters: &'static str,
}

const VITEST: Options = Options {
    switches: "--run --globals --dom --passWithNoTests --typecheck --isolate --logHeapUsage --allowOnly --silent \
               --hideSkippedTests --coverage --coverage.enabled --watch -w --ui --open -u --update",
    lists: "",
    interactive: "--watch -w --ui --open --inspect-brk",
    replaced: "--coverage --no-coverage --coverage.enabled --coverage.reporter --coverage.reportsDirectory --reporter \
               --outputFile --outputFile.json --outputFile.junit --bail --changed -u --update",
    name_filters: "--testNamePattern -t",
};

const JEST: Options = Options {
    switches: "--runInBand -i --ci --silent --verbose --passWithNoTests --forceExit --detectOpenHandles --colors \
               --logHeapUsage --cache --expand -e --noStackTrace --errorOnDeprecated --useStderr --runTestsByPath \
               --coverage --collectCoverage --json --watch --watchAll -o --onlyChanged -u --updateSnapshot",
    lists: "--projects --selectProjects --ignoreProjects --roots --testMatch --testRegex --testPathIgnorePatterns \
            --testPathPattern --testPathPatterns --setupFiles --setupFilesAfterEnv --reporters --coverageReporters \
            --coveragePathIgnorePatterns --modulePathIgnorePatterns --transformIgnorePatterns --moduleDirectories \
            --moduleFileExtensions --modulePaths",
    interactive: "--watch --watchAll",
    replaced: "--coverage --no-coverage --collectCoverage --coverageReporters --coverageDirectory --reporters --json \
               --outputFile --bail -b -o --onlyChanged --changedSince -u --updateSnapshot",
    name_filters: "--testNamePattern -t",
};

const MOCHA: Options = Options {
    switches: "--recursive --exit --parallel --check-leaks --forbid-only --forbid-pending --full-trace --colors -c \
               --color --sort -S --async-only -A --inline-diffs --invert -i --allow-uncaught --enable-source-maps \
               --bail -b --watch -w --spec",
    lists: "",
    interactive: "--watch -w --inspect-brk",
    replaced: "--reporter -R --reporter-option --reporter-options -O --bail -b",
    name_filters: "--grep -g --fgrep -f --invert -i",
};

const NODE: Options = Options {
    switches: "--test --test-only --test-force-exit --enable-source-maps --expose-gc --trace-warnings --watch \
               --experimental-test-coverage --experimental-strip-types --experimental-transform-types \
               --experimental-vm-modules --experimental-test-module-mocks --test-update-snapshots",
    lists: "",
    interactive: "--watch --inspect-brk",
    replaced: "--test-reporter --test-reporter-destination --experimental-test-coverage --test-update-snapshots",
    name_filters: "--test-name-pattern",
};

const PLAYWRIGHT: Options = Options {
    switches: "--headed --ui --debug --quiet --forbid-only --fully-parallel --pass-with-no-tests -x",
    lists: "--project",
    interactive: "--ui --debug --headed",
    replaced: "--reporter -x --max-failures -u --update-snapshots --only-changed",
    name_filters: "--grep -g",
};

pub fn is_listed(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

impl TestRunner {
    /// The runners of unit tests, in the order in which one is chosen for a package that has several.
    pub const UNIT: [TestRunner; 4] = [TestRunner::Vitest, TestRunner::Jest, TestRunner::Mocha, TestRunner::Node];

    /// The runner that these words start, and how many of the words name it.
    pub fn started_by(words: &[Word]) -> Option<(TestRunner, usize)> {
        let (first, rest) = words.split_first()?;
        let next = rest.first().map_or("", |word| word.value.as_str());
        let runner = match (program_name(first)?, next) {
            ("vitest", "bench" | "list" | "init" | "typecheck") => return None,
            ("vitest", "run" | "watch" | "dev") => (TestRunner::Vitest, 2),
            ("vitest", _) => (TestRunner::Vitest, 1),
            ("jest", "--clearCache") => return None,
            ("jest", _) => (TestRunner::Jest, 1),
            (program, "test") if JEST_FRONT_ENDS.contains(&program) => (TestRunner::Jest, 2),
            ("mocha" | "_mocha" | "ts-mocha", _) => (TestRunner::Mocha, 1),
            ("node" | "tsx", _) if rest.iter().any(|word| word.value == "--test") => (TestRunner::Node, 1),
            ("playwright", "test") => (TestRunner::Playwright, 2),
            _ => return None,
        };
        Some(runner)
    }

    /// The runner's name in the table of libraries.
    pub fn name(self) -> &'static str {
        match self {
            TestRunner::Vitest => "Vitest",
            TestRunner::Jest => "Jest",
            TestRunner::Mocha => "Mocha",
            TestRunner::Node => "node:test",
            TestRunner::Playwright => "Playwright",
        }
    }

    /// The runner's npm package, or `None` for the runner that comes with Node.
    pub fn package(self) -> Option<&'static str> {
        match self {
            TestRunner::Vitest => Some("vitest"),
            TestRunner::Jest => Some("jest"),
            TestRunner::Mocha => Some("mocha"),
            TestRunner::Node => None,
            TestRunner::Playwright => Some("@playwright/test"),
        }
    }

    /// The command that starts the runner where no script does.
    pub fn usual_command(self) -> &'static str {
        match self {
            TestRunner::Vitest => "vitest run",
            TestRunner::Jest => "jest",
            TestRunner::Mocha => "mocha",
            TestRunner::Node => "node --test",
            TestRunner::Playwright => "playwright test",
        }
    }

    pub fn options(self) -> &'static Options {
        match self {
            TestRunner::Vitest => &VITEST,
            TestRunner::Jest => &JEST,
            TestRunner::Mocha => &MOCHA,
            TestRunner::Node => &NODE,
            TestRunner::Playwright => &PLAYWRIGHT,
        }
    }
}

/// The program that a word starts: `jest` for both `jest` and `node_modules/jest/bin/jest.js`. `None` for a path to one
/// of the project's own files.
pub fn program_name(word: &Word) -> Option<&str> {
    if word.is_assignment() {
        return None;
    }
    let Some((folder, file)) = word.value.rsplit_once('/') else { return Some(&word.source) };
    let is_installed = folder.contains("node_modules") || folder.ends_with("bin") || folder.ends_with("bin)");
    is_installed.then(|| file.split('.').next().unwrap_or(file))
}
