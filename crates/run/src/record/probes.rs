//! Reads what a probe has observed, without the values that would hold only on this machine or must stay secret.

use std::sync::LazyLock;

use lacuna_ir::{Observation, ObservedValue, ProbeResult, TestResult};
use regex::Regex;

use crate::session::RunSession;
use crate::session::suite::headline;

pub const VARIES: &str = "its result differs between runs, or comes from the environment";

/// An object's address as the JVM or Go prints it. It may repeat in two runs, and still change with the next edit.
static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\w@[0-9a-f]{6,8}(?:$|[^\w.])|\b0x[0-9a-f]{8,}").expect("a valid pattern"));

fn find(results: &[TestResult], probe: usize) -> Result<Observation, String> {
    let failure = || results.iter().find(|it| it.is_red()).map_or("it was skipped".into(), |it| headline(&it.message));
    let found = results.iter().find_map(|result| Observation::find(&result.message, probe));
    found.ok_or_else(|| format!("its call could not be made: {}", failure()))
}

/// Why no test may expect a string, if there is a reason.
pub fn objection(session: &RunSession, text: &str) -> Option<&'static str> {
    if quotes_ignored_file(session, text) {
        return Some("its result comes from a file that git ignores, and may be a secret");
    }
    if session.scratch_build.is_named_in(text) {
        return Some("its result depends on where the project lies");
    }
    ADDRESS.is_match(text).then_some(VARIES)
}

/// What the probe of this number has observed, with each string hidden that no test may expect.
pub fn observation(session: &RunSession, results: &[TestResult], probe: usize) -> Result<Observation, String> {
    let mut observation = find(results, probe)?;
    observation
        .hide(&|value| matches!(value, ObservedValue::Text(text) if objection(session, text.as_str()).is_some()));
    Ok(observation)
}

/// The outcome of the probe of this number, for a test that expects all of it or nothing.
pub fn whole_outcome(session: &RunSession, results: &[TestResult], probe: usize) -> Result<ProbeResult, String> {
    let mut observation = find(results, probe)?;
    let (whole, reason) = (observation.outcome.clone(), std::cell::Cell::new(None));
    observation.hide(&|value| {
        if let ObservedValue::Text(text) = value {
            reason.set(reason.get().or_else(|| objection(session, text.as_str())));
        }
        false
    });
    reason.get().map_or(Ok(whole), |reason| Err(reason.into()))
}

/// Whether `text` contains a string that is in an ignored file and in none of the workspace's source files. Such a
/// string may be a secret.
fn quotes_ignored_file(session: &RunSession, text: &str) -> bool {
    let mut quoted = session.scratch_build.secrets().strings.iter().filter(|string| text.contains(string.as_str()));
    quoted.any(|string| !session.now.files().any(|file| file.text.contains(string.as_str())))
}
