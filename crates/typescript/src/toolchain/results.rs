//! Parses the test reports of JavaScript's runners.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use lacuna_ir::{TestId, TestResult, Verdict};
use lacuna_language::toolchain::{Results, junit};
use serde::Deserialize;

/// The phrases with which Vitest, Jest and Mocha report a timeout.
const TIME_OUTS: [&str; 4] = ["Test timed out in", "Hook timed out in", "Exceeded timeout of", "ms exceeded"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestRun {
    test_results: Vec<JestFile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestFile {
    name: String,
    status: String,
    #[serde(default)]
    message: String,
    assertion_results: Vec<JestTest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestTest {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    duration: Option<f64>,
    failure_messages: Option<Vec<String>>,
    invocations: Option<u32>,
}

#[derive(Deserialize)]
struct MochaRun {
    passes: Vec<MochaTest>,
    failures: Vec<MochaTest>,
    pending: Vec<MochaTest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MochaTest {
    full_title: String,
    file: Option<String>,
    duration: Option<f64>,
    current_retry: Option<u32>,
    err: MochaError,
}

#[derive(Deserialize)]
struct MochaError {
    message: Option<String>,
}

#[derive(Deserialize)]
struct PlaywrightRun {
    config: PlaywrightConfig,
    /// One suite for each file.
    suites: Vec<PlaywrightSuite>,
    errors: Vec<PlaywrightError>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PlaywrightConfig {
    root_dir: PathBuf,
}

#[derive(Deserialize)]
struct PlaywrightSuite {
    title: String,
    file: String,
    specs: Vec<PlaywrightSpec>,
    #[serde(default)]
    suites: Vec<PlaywrightSuite>,
}

#[derive(Deserialize)]
struct PlaywrightSpec {
    title: String,
    /// One test for each Playwright project, such as a browser.
    tests: Vec<PlaywrightTest>,
}

#[derive(Deserialize)]
struct PlaywrightTest {
    status: String,
    results: Vec<PlaywrightAttempt>,
}

#[derive(Deserialize)]
struct PlaywrightAttempt {
    duration: f64,
    error: Option<PlaywrightError>,
}

#[derive(Deserialize)]
struct PlaywrightError {
    #[serde(default)]
    message: String,
}

/// Parses Jest's JSON report. Vitest writes the same format.
pub fn of_jest(text: &str) -> Option<Results> {
    let mut results = Results::default();
    for file in serde_json::from_str::<JestRun>(text).ok()?.test_results {
        if file.status == "failed" && file.assertion_results.iter().all(|test| test.status != "failed") {
            results.errors.push(format!("{}: {}", file.name, without_colours(&file.message)));
        }
        for test in file.assertion_results {
            let message = without_colours(&test.failure_messages.unwrap_or_default().join("\n"));
            let verdict = match test.status.as_str() {
                "passed" => Verdict::Passed,
                "failed" => failure(&message),
                _ => Verdict::Skipped,
            };
            results.tests.push(TestResult {
                unit: file.name.clone(),
                name: test.ancestor_titles.iter().chain([&test.title]).filter(|it| !it.is_empty()).join(" "),
                verdict,
                seconds: test.duration.unwrap_or_default() / 1000.0,
                // Vitest keeps the errors of earlier attempts, so a passed test with a message was retried.
                was_retried: test.invocations > Some(1) || (verdict == Verdict::Passed && !message.is_empty()),
                message,
            });
        }
    }
    Some(results)
}

pub fn of_mocha(text: &str) -> Option<Results> {
    let MochaRun { passes, failures, pending } = serde_json::from_str(text).ok()?;
    let result = |test: MochaTest, verdict: Option<Verdict>| {
        let message = test.err.message.unwrap_or_default();
        TestResult {
            unit: test.file.unwrap_or_default(),
            name: test.full_title,
            verdict: verdict.unwrap_or_else(|| failure(&message)),
            seconds: test.duration.unwrap_or_default() / 1000.0,
            message,
            was_retried: test.current_retry > Some(0),
        }
    };
    let groups = [(passes, Some(Verdict::Passed)), (failures, None), (pending, Some(Verdict::Skipped))];
    let tests =
        groups.into_iter().flat_map(|(tests, verdict)| tests.into_iter().map(move |test| result(test, verdict)));
    Some(Results { tests: tests.collect(), errors: Vec::new() })
}

/// Parses Node's JUnit report, in which a file that does not load appears as a failed test with the file's name.
pub fn of_node(text: &str) -> Option<Results> {
    let Results { mut tests, .. } = junit::read(text, |case| {
        let titles = case.ancestors().filter_map(|node| node.attribute("name")).collect_vec();
        (case.attribute("file").unwrap_or_default().into(), titles.iter().rev().join(" "))
    })?;
    let is_file = |test: &mut TestResult| test.is_red() && lacuna_language::language_of(test.name.as_ref()).is_some();
    let errors = tests.extract_if(.., is_file).map(|file| format!("{}: {}", file.name, file.message)).collect();
    Some(Results { tests, errors })
}

pub fn of_playwright(text: &str) -> Option<Results> {
    let run: PlaywrightRun = serde_json::from_str(text).ok()?;
    let mut tests = Vec::new();
    for file in &run.suites {
        add_playwright_tests(file, &run.config.root_dir.join(&file.file), "", &mut tests);
    }
    Some(Results { tests, errors: run.errors.iter().map(PlaywrightError::text).collect() })
}

/// Collects the results of a Playwright suite. `titles` are those of the enclosing suites, each followed by a space.
fn add_playwright_tests(suite: &PlaywrightSuite, file: &Path, titles: &str, results: &mut Vec<TestResult>) {
    for spec in &suite.specs {
        for test in &spec.tests {
            let error = test.results.iter().rev().find_map(|attempt| attempt.error.as_ref());
            results.push(TestResult {
                unit: file.to_string_lossy().into_owned(),
                name: format!("{titles}{}", spec.title),
                verdict: match test.status.as_str() {
                    "expected" | "flaky" => Verdict::Passed,
                    "skipped" => Verdict::Skipped,
                    _ => Verdict::Failed,
                },
                seconds: test.results.iter().map(|attempt| attempt.duration).sum::<f64>() / 1000.0,
                message: error.map(PlaywrightError::text).unwrap_or_default(),
                was_retried: test.status == "flaky",
            });
        }
    }
    for inner in &suite.suites {
        add_playwright_tests(inner, file, &format!("{titles}{} ", inner.title), results);
    }
}

/// Whether a Playwright test failed because its browser has not been downloaded.
pub fn lacks_browser(failure: &TestResult) -> bool {
    let first_line = failure.message.lines().next().unwrap_or_default();
    first_line.contains("browserType.launch")
        && ["Executable doesn't exist", "is not found at"].iter().any(|reason| first_line.contains(reason))
}

impl PlaywrightError {
    fn text(&self) -> String {
        without_colours(&self.message)
    }
}

/// Strips colour codes, which Jest and Playwright put in their messages even in JSON.
fn without_colours(message: &str) -> String {
    anstream::adapter::strip_str(message).to_string()
}

fn failure(message: &str) -> Verdict {
    if TIME_OUTS.iter().any(|mark| message.contains(mark)) { Verdict::Unfinished } else { Verdict::Failed }
}

pub fn has_title(result: &TestResult, test: &TestId) -> bool {
    let titles = test.titles.join(" ");
    let ((title, is_whole), name) = (fixed_title(&titles), format!(" {}", result.name));
    let wanted = format!(" {title}");
    if is_whole && !title.is_empty() { name.ends_with(&wanted) } else { name.contains(&wanted) }
}

/// Returns a test's title up to its first placeholder (`$` or `%`), and true if that is the whole title.
pub fn fixed_title(title: &str) -> (&str, bool) {
    title.split_once(['$', '%']).map_or((title, true), |(start, _)| (start, false))
}
