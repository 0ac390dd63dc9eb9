//! Which of a package's scripts or runners runs a test file.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_ir::{ImportKind, SourceFile};
use lacuna_language::Layout;
use lacuna_language::render::file_stem;
use regex::Regex;
use serde_json::Value;

use super::invocation::{Invocation, invocations};
use super::runners::TestRunner;
use super::script::Script;
use super::selection::TestFiles;
use crate::profile::libraries::{JEST, NODE_TEST, OTHER_RUNNERS, VITEST};
use crate::render::runner::{depends_on, json};

const SCRIPT_PREFIX: &str = "script ";
/// Words in the names of scripts whose purpose is to run tests. A script such as `release` may run tests too, but must
/// never be started for that.
const TEST_WORDS: [&str; 7] = ["test", "tests", "unit", "spec", "e2e", "integration", "playwright"];

/// Matches a test that asks for one of Playwright's fixtures.
static BROWSER_FIXTURE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"async\s*\(\s*\{[^}]*\b(\w*[pP]age|browser)\b").expect("a valid pattern"));

/// The script or runner for tests that the package's usual test script does not run.
pub enum Task<'a> {
    Script(&'a str),
    /// A runner by its name in the table of libraries.
    Runner(&'a str),
}

impl<'a> Task<'a> {
    pub fn parse(name: &'a str) -> Self {
        name.strip_prefix(SCRIPT_PREFIX).map_or(Task::Runner(name), Task::Script)
    }

    fn name(&self) -> String {
        match self {
            Task::Script(name) => format!("{SCRIPT_PREFIX}{name}"),
            Task::Runner(name) => (*name).into(),
        }
    }
}

/// A script that starts a test runner at least once.
pub struct TestScript {
    pub script: Script,
    /// For each command of the script, the runner that it starts, or `None` if it starts no runner.
    pub invocations: Vec<Option<Invocation>>,
}

impl TestScript {
    pub fn unit_invocations(&self) -> impl Iterator<Item = &Invocation> {
        self.invocations.iter().flatten().filter(|invocation| invocation.runner != TestRunner::Playwright)
    }

    /// Whether the script may stand for the package's tests as a whole. A `test:e2e` script never does.
    pub fn is_general(&self) -> bool {
        let is_special = ["e2e", "integration"].iter().any(|word| self.script.name.contains(word));
        !is_special && self.unit_invocations().next().is_some()
    }

    pub fn starts(&self, runner: TestRunner) -> bool {
        self.invocations.iter().flatten().any(|invocation| invocation.runner == runner)
    }
}

/// The package's test scripts, the most general first: `test`, then unit test scripts, then shorter names before
/// longer.
pub fn test_scripts(package: &Value, folder: &Path) -> Vec<TestScript> {
    let is_for_tests = |name: &&String| name.split([':', '-', '_', '.']).any(|word| TEST_WORDS.contains(&word));
    let is_hook = |name: &str| {
        let main = name.strip_prefix("pre").or_else(|| name.strip_prefix("post"));
        main.is_some_and(|main| package["scripts"][main].is_string())
    };
    let names = package["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys());
    let names = names.filter(is_for_tests).filter(|name| !is_hook(name));
    let read = |name: &String| {
        let script = Script::read(package, name)?;
        let invocations = invocations(&script, folder);
        let is_interactive = invocations.iter().flatten().any(Invocation::is_interactive);
        let is_usable = invocations.iter().any(Option::is_some) && (name == "test" || !is_interactive);
        is_usable.then_some(TestScript { script, invocations })
    };
    names.sorted_by_key(|name| (*name != "test", !name.contains("unit"), name.len())).filter_map(read).collect()
}

pub fn task_of(layout: &Layout, folder: &Path, file: &SourceFile) -> Option<String> {
    let package = layout.manifests.get(&folder.join("package.json")).map(|text| json(text)).unwrap_or_default();
    if let Some(runner) = browser_runner(&package, folder, file) {
        return Some(Task::Runner(runner).name());
    }
    let mut scripts = test_scripts(&package, folder);
    let usual = scripts.iter().position(TestScript::is_general).map(|position| scripts.remove(position));
    let usual_starts = |runner| usual.as_ref().is_some_and(|usual| usual.starts(runner));
    // A file that imports an unsupported runner gets a task of its own, unless the usual script uses Node's runner.
    // That runner starts each file as a program, whichever library the file uses.
    if let Some(other) = OTHER_RUNNERS.iter().find(|other| other.is_imported_by(file))
        && !usual_starts(TestRunner::Node)
    {
        return Some(Task::Runner(other.name).name());
    }

    let libraries = [(VITEST, TestRunner::Vitest), (JEST, TestRunner::Jest), (NODE_TEST, TestRunner::Node)];
    let imported = libraries.iter().find(|(library, _)| library.is_imported_by(file)).map(|(_, runner)| *runner);
    let runs_file = |invocation: &Invocation| {
        imported.is_none_or(|runner| runner == invocation.runner)
            && TestFiles::of(layout, invocation).contains(&file.path)
    };
    if usual.as_ref().is_some_and(|usual| usual.unit_invocations().any(runs_file)) {
        return None;
    }
    if let Some(other) = scripts.iter().find(|script| script.unit_invocations().any(runs_file)) {
        return Some(Task::Script(&other.script.name).name());
    }
    // No script is known to pick up the file, but a configuration may compute its patterns. So the file stays with the
    // usual script, unless it imports a runner that this script does not start.
    let other_runner = imported.filter(|&runner| usual.is_some() && !usual_starts(runner))?;
    Some(Task::Runner(other_runner.name()).name())
}

fn browser_runner(package: &Value, folder: &Path, file: &SourceFile) -> Option<&'static str> {
    let imports = &file.facts.code.imports;
    let is_in = |name: &str| file.path.strip_prefix(folder).is_ok_and(|path| path.iter().any(|part| part == name));
    if file_stem(&file.path).ends_with(".cy") || (is_in("cypress") && depends_on(package, "cypress")) {
        return Some("Cypress");
    }
    let playwright = TestRunner::Playwright.name();
    let is_playwright = |from: &str| from == "playwright/test" || from.starts_with("@playwright/experimental-ct-");
    let has_library = OTHER_RUNNERS.iter().any(|other| other.name == playwright && other.is_imported_by(file));
    let has_unit_runner = [VITEST, JEST, NODE_TEST].iter().any(|library| library.is_imported_by(file));
    // A project's fixtures extend Playwright's `test`, and its specs import the result.
    let imports_test = imports.iter().any(|it| matches!(it.kind, ImportKind::Name { local, .. } if local == "test"));
    let has_own_fixtures = imports_test
        && depends_on(package, "@playwright/test")
        && (is_in("e2e") || BROWSER_FIXTURE.is_match(&file.text));
    let is_spec = has_library || has_own_fixtures || imports.iter().any(|import| is_playwright(&import.from));
    (is_spec && !has_unit_runner).then_some(playwright)
}
