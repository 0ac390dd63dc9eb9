//! The `lacuna/testResult` notification, with which a plugin shows a test's outcome at its place in the code.

use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_ir::{TestId, TestResult, Verdict};
use regex::Regex;
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{Range, Url};

use super::view::{Buffer, View};

/// The key in a client's `experimental` capabilities that asks for the notification.
pub const CAPABILITY: &str = "lacunaTestResults";

/// How runners and assertion libraries print two values that differ.
static MISMATCHES: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [
        r"(?s)expected: ?<(?<expected>.*?)> but was: ?<(?<actual>.*?)>(\n|$)",
        r"expected: (?<expected>.*)\n\s*(but was|actual) *: (?<actual>.*)",
        r"Expected: (?<expected>.*)\n\s*Received: (?<actual>.*)",
        r"expected (?<actual>.*) to (be|(deeply |strictly )?equal) (?<expected>.*?)( //.*)?(\n|$)",
        r"(got:?| =) (?<actual>.*?)[,;] want:? (?<expected>.*)",
        r"assert (?<actual>.*) == (?<expected>.*)",
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    uri: Url,
    name: String,
    /// The test's name in its file.
    range: Range,
    /// `passed`, `failed` or `skipped`.
    state: String,
    seconds: f64,
    failures: Vec<Failure>,
}

#[derive(Serialize, Deserialize)]
struct Failure {
    message: String,
    /// The zero-based line of the test that failed, or else that of its name.
    line: u32,
    expected: Option<String>,
    actual: Option<String>,
}

impl Notification for Outcome {
    type Params = Outcome;
    const METHOD: &'static str = "lacuna/testResult";
}

/// The outcome of a test of `buffer`. It has several results if it has rows or subtests.
pub fn outcome(view: &View, buffer: &Buffer, test: &TestId, results: &[TestResult]) -> Outcome {
    let positions = view.positions(&buffer.text);
    let (range, extent) = (positions.range(test.name_span), positions.range(test.extent.cover(test.name_span)));
    let place = format!("{}:", test.path.file_name().unwrap_or_default().to_string_lossy());
    let failure = |result: &TestResult| {
        let numbers = result.message.split(&place).skip(1);
        let mut lines = numbers
            .filter_map(|rest| rest.split(|it: char| !it.is_ascii_digit()).next()?.parse::<u32>().ok()?.checked_sub(1));
        let line = lines.find(|line| (extent.start.line..=extent.end.line).contains(line));
        let (expected, actual) = mismatch(&result.message).unzip();
        Failure { message: result.message.trim().into(), line: line.unwrap_or(range.start.line), expected, actual }
    };
    let failures = results.iter().filter(|result| result.is_red()).map(failure).collect_vec();
    let has_passed = results.iter().any(|result| result.verdict == Verdict::Passed);
    let state = if !failures.is_empty() {
        "failed"
    } else if has_passed {
        "passed"
    } else {
        "skipped"
    };
    let seconds = results.iter().map(|result| result.seconds).sum();
    Outcome { uri: buffer.uri.clone(), name: test.name.clone(), range, state: state.into(), seconds, failures }
}

/// The expected and the actual value that a failure's message names.
fn mismatch(message: &str) -> Option<(String, String)> {
    let found = MISMATCHES.iter().find_map(|pattern| pattern.captures(message))?;
    Some((found["expected"].trim().into(), found["actual"].trim().into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runners_message_gives_both_values() {
        for message in [
            "expected: <5> but was: <6>\n\tat shop.TaxTest",
            "\nexpected: 5\n but was: 6",
            "Error: Not equal:\n expected: 5\n actual  : 6",
            "Expected: 5\nReceived: 6",
            "AssertionError: expected 6 to be 5 // Object.is equality\n at tax.test.ts",
            "tax_test.go:9: Tax(30) = 6, want 5",
            "assert 6 == 5\n + where 6 = tax(30)",
        ] {
            assert_eq!(mismatch(message), Some(("5".into(), "6".into())), "{message}");
        }
        assert_eq!(mismatch("panic: runtime error"), None);
    }
}
