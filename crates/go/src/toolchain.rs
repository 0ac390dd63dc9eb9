//! Builds `go test` commands, and parses the events that they print with `-json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::{SourceFile, TestId, TestResult, Verdict};
use lacuna_language::Layout;
use lacuna_language::toolchain::{
    BuildSite, Command, OTHER_PLATFORM, OfflineWork, Results, Run, Toolchain, Tooling, argument, words,
};
use serde::Deserialize;

use super::constraints;

pub static TOOLING: Tooling = Tooling { top: |_, module| module.into(), task_of, open };

/// The longest `-run` pattern. A longer one might not fit on a command line, so whole packages are run instead.
const MAX_PATTERN_BYTES: usize = 20_000;

struct Go {
    folder: PathBuf,
    start: Command,
    /// Whether the dependencies are in a `vendor` folder, so that Go reads none from its module cache.
    is_vendored: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    action: String,
    #[serde(default)]
    package: String,
    test: Option<String>,
    #[serde(default)]
    elapsed: f64,
    #[serde(default)]
    output: String,
}

/// The task of a test file: the build tags that the file needs, joined by commas. `None` if it needs no tags, and
/// [`OTHER_PLATFORM`] if no tags get it built on this machine.
fn task_of(_: &Layout, _: &Path, file: &SourceFile) -> Option<String> {
    match constraints::needed_tags(file) {
        Some(tags) if tags.is_empty() => None,
        Some(tags) => Some(tags.join(",")),
        None => Some(OTHER_PLATFORM.into()),
    }
}

fn open(site: &BuildSite) -> Result<Box<dyn Toolchain>, String> {
    site.modules[0].build_tool.ok_or("there is no go.mod")?;
    let mut start = site.start(|| words("go test"));
    if let Some(tags) = site.task {
        add_tags(&mut start, tags);
    }
    let is_vendored = site.folder.ancestors().any(|folder| {
        let is_top = folder == site.folder || site.layout.manifests.contains_key(&folder.join("go.work"));
        is_top && (site.exists)(&folder.join("vendor/modules.txt"))
    });
    Ok(Box::new(Go { folder: site.folder.into(), start, is_vendored }))
}

fn tags_of(command: &[String]) -> Option<&str> {
    let tags_at = |position: usize| match command[position].trim_start_matches('-') {
        "tags" => command.get(position + 1).map(String::as_str),
        option => option.strip_prefix("tags="),
    };
    (0..command.len()).rev().find_map(tags_at)
}

/// Adds build tags to a command. Go uses only the last `-tags`, so the new option repeats the user's own tags.
fn add_tags(command: &mut Command, needed: &str) {
    let own = tags_of(command).unwrap_or_default();
    // The tag `race` is left out of `-tags`, because the option `-race` sets it.
    let is_ordinary = |tag: &&str| !tag.is_empty() && *tag != "race";
    let tags = own.split([',', ' ']).chain(needed.split(',')).filter(is_ordinary).unique().join(",");
    if needed.split(',').contains(&"race") {
        command.push("-race".into());
    }
    if !tags.is_empty() {
        command.push(format!("-tags={tags}"));
    }
}

impl Toolchain for Go {
    fn name(&self) -> &'static str {
        "go test"
    }

    /// Compiles with `go test` and a pattern that matches no test, because `go build` would leave out the test files.
    fn compile(&self) -> Result<Command, String> {
        Ok([self.start.clone(), words("-run=^$ ./...")].concat())
    }

    fn test_compiles_modules(&self) -> bool {
        false
    }

    fn test(&self, run: Run) -> Command {
        let mut command = self.start.clone();
        command.extend(words(if run.is_plain { "" } else { "-json -count=1" }));
        // The compiler stops after ten errors in a package, so each ten mutants that do not compile would cost a build.
        let has_own_flags = command.iter().any(|word| word.contains("-gcflags"));
        command.extend((!run.is_plain && !has_own_flags).then(|| "-gcflags=-e".into()));
        command.extend(words(if run.measures_coverage { "-coverpkg=./... -coverprofile=coverage.out" } else { "" }));
        let Some(tests) = run.tests else { return [command, words("./...")].concat() };
        let functions: Option<Vec<_>> = tests.iter().map(entry).collect();
        let pattern = functions.map(|names| format!("-run=^({})$", names.into_iter().sorted().dedup().join("|")));
        command.extend(pattern.filter(|pattern| pattern.len() < MAX_PATTERN_BYTES));
        let folders = tests.iter().filter_map(|test| test.path.parent()).sorted().dedup();
        let package = |folder| match argument(folder, &self.folder) {
            name if name == "." || name.starts_with("./") => name,
            name => format!("./{name}"),
        };
        command.extend(folders.map(package));
        command
    }

    /// Downloads with `go list`, which fetches just the modules that the packages and their tests import. `go mod
    /// download` would also ask for modules that only other platforms need. It would therefore fail on an offline
    /// machine on which the tests run well.
    fn downloads(&self, _planned: OfflineWork) -> Vec<Command> {
        if self.is_vendored {
            return Vec::new();
        }
        let variables = self.start.iter().take_while(|word| word.contains('=')).cloned();
        let mut command = variables.chain(words("go list -e -deps -test")).collect_vec();
        command.extend(tags_of(&self.start).map(|tags| format!("-tags={tags}")));
        command.push("./...".into());
        vec![command]
    }

    fn coverage_tool(&self) -> Result<&'static str, String> {
        Ok("go test -cover")
    }

    fn result_files(&self) -> Vec<(PathBuf, &'static str)> {
        Vec::new()
    }

    /// Parses the `-json` events. A subtest's events count towards its top-level test.
    fn read_results(&self, text: &str) -> Option<Results> {
        let mut tests: BTreeMap<(String, String), TestResult> = BTreeMap::new();
        let mut printed = String::new();
        let mut errors = Vec::new();
        for line in text.lines() {
            let Ok(Event { action, package, test, elapsed, output }) = serde_json::from_str(line) else {
                printed.extend([line, "\n"]);
                continue;
            };
            let Some(test) = test else {
                printed += &output;
                let has_red_test = || tests.values().any(|test| test.unit == package && test.is_red());
                if action == "fail" && !has_red_test() {
                    errors.push(std::mem::take(&mut printed));
                }
                continue;
            };
            let name = test.split('/').next().unwrap_or_default().to_owned();
            let result = tests.entry((package.clone(), name.clone())).or_insert_with(|| TestResult {
                unit: package,
                name,
                verdict: Verdict::Unfinished,
                seconds: 0.0,
                message: String::new(),
                was_retried: false,
            });
            result.message += if output.starts_with("=== ") { "" } else { &output };
            let verdict = match action.as_str() {
                _ if result.name != test => continue,
                "pass" => Verdict::Passed,
                "skip" => Verdict::Skipped,
                "fail" if !result.message.contains("panic: test timed out") => Verdict::Failed,
                _ => continue,
            };
            (result.verdict, result.seconds) = (verdict, elapsed);
        }
        // A panic outside the test's goroutine ends the process before any verdict.
        let has_panicked =
            |test: &TestResult| test.message.contains("\npanic: ") || test.message.starts_with("panic: ");
        for test in tests.values_mut().filter(|test| test.verdict == Verdict::Unfinished) {
            if has_panicked(test) && !test.message.contains("panic: test timed out") {
                test.verdict = Verdict::Failed;
            }
        }
        Some(Results { tests: tests.into_values().collect(), errors })
    }

    fn reports_declared_names(&self) -> bool {
        true
    }

    fn is_of(&self, result: &TestResult, test: &TestId) -> bool {
        self.is_beside(result, test) && entry(test).is_none_or(|name| name == result.name)
    }

    fn is_beside(&self, result: &TestResult, test: &TestId) -> bool {
        test.package.as_ref().is_some_and(|own| result.unit == *own || own.strip_suffix("_test") == Some(&result.unit))
    }
}

/// The function name by which `-run` selects a test, or `None` for a test in a suite or in a helper.
fn entry(test: &TestId) -> Option<&str> {
    test.function.as_deref().filter(|name| ["Test", "Example", "Fuzz"].iter().any(|start| name.starts_with(start)))
}
