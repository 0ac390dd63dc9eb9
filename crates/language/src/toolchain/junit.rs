//! Reads JUnit XML, the format in which Maven, Gradle and Node report test results.

use lacuna_ir::{TestResult, Verdict};
use roxmltree::{Document, Node};

use super::Results;

/// Phrases in a failure's type or message that mean that the test timed out.
const TIME_OUTS: [&str; 3] = ["TestTimedOutException", "timed out after", "testTimeoutFailure"];

/// Parses a report, or returns `None` if the text is not XML. `identify` gets a `<testcase>` element, and returns the
/// test's class or file (see [`TestResult::unit`]) and its name.
pub fn read(text: &str, identify: impl Fn(Node) -> (String, String)) -> Option<Results> {
    let document = Document::parse(text).ok()?;
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let result = |case: Node| {
        let child = |tags: &[&str]| case.children().find(|child| tags.contains(&child.tag_name().name()));
        let failure = child(&["failure", "error"]);
        let head = failure.map(|it| ["type", "message"].map(|key| it.attribute(key).unwrap_or_default()).join(": "));
        let verdict = match &head {
            Some(head) if TIME_OUTS.iter().any(|mark| head.contains(mark)) => Verdict::Unfinished,
            Some(_) => Verdict::Failed,
            None if child(&["skipped"]).is_some() => Verdict::Skipped,
            None => Verdict::Passed,
        };
        let (unit, name) = identify(case);
        TestResult {
            unit,
            name,
            verdict,
            seconds: case.attribute("time").and_then(|time| time.replace(',', "").parse().ok()).unwrap_or_default(),
            message: head
                .map(|head| format!("{head}\n{}", failure.and_then(|it| it.text()).unwrap_or_default()))
                .unwrap_or_default(),
            was_retried: child(&["flakyFailure", "flakyError"]).is_some(),
        }
    };
    Some(Results { tests: cases.map(result).collect(), errors: Vec::new() })
}
