//! How JavaScript's runners report tests.

use itertools::Itertools;
use serde::Deserialize;

use crate::lang::toolchain::{Results, junit};
use crate::model::{TestResult, Verdict};

/// Vitest's, Jest's and Mocha's words for a test that took too long.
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

/// Vitest writes the same.
pub fn of_jest(text: &str) -> Option<Results> {
    let mut results = Results::default();
    for file in serde_json::from_str::<JestRun>(text).ok()?.test_results {
        if file.status == "failed" && file.assertion_results.iter().all(|test| test.status != "failed") {
            results.errors.push(format!("{}: {}", file.name, file.message));
        }
        for test in file.assertion_results {
            let message = test.failure_messages.unwrap_or_default().join("\n");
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
                // Vitest keeps the errors of the earlier tries.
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

/// Node reports a file that does not load as a test of that name.
pub fn of_node(text: &str) -> Option<Results> {
    let Results { mut tests, .. } = junit::read(text, |case| {
        let titles = case.ancestors().filter_map(|node| node.attribute("name")).collect_vec();
        (case.attribute("file").unwrap_or_default().into(), titles.iter().rev().join(" "))
    })?;
    let is_file = |test: &mut TestResult| test.is_red() && crate::lang::language_of(test.name.as_ref()).is_some();
    let errors = tests.extract_if(.., is_file).map(|file| format!("{}: {}", file.name, file.message)).collect();
    Some(Results { tests, errors })
}

fn failure(message: &str) -> Verdict {
    if TIME_OUTS.iter().any(|mark| message.contains(mark)) { Verdict::Unfinished } else { Verdict::Failed }
}
