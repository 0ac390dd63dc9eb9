//! The findings that rules report, and their quick fixes.

use super::Target;
use crate::text::{Replacement, Span};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The rule's code, such as `untested-method`.
    pub code: &'static str,
    pub severity: Severity,
    pub span: Span,
    /// The name of the function or test that the finding is about.
    pub symbol: String,
    /// What is wrong, and what to do about it.
    pub message: String,
    /// For a `happy-path-only` finding, the production function whose errors no test checks. `None` for other findings.
    pub unchecked: Option<Target>,
}

/// A quick fix: a change to the finding's file that makes the finding go away.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// The edits, sorted by position. No two overlap or touch.
    pub edits: Vec<Replacement>,
    /// The fix repairs the test, instead of only suppressing the finding.
    pub is_repair: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    Hint,
    Info,
    Warning,
    Error,
}

impl Severity {
    /// All severities, the most severe first.
    pub const ALL: [Severity; 4] = [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint];

    pub fn name(self) -> &'static str {
        match self {
            Severity::Hint => "hint",
            Severity::Info => "info",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

impl Finding {
    /// The code of a finding that comes from no rule and reports a file that was not analysed.
    pub const SKIPPED: &str = "skipped";

    pub fn skipped(message: String) -> Self {
        let severity = Severity::Info;
        Finding {
            code: Self::SKIPPED,
            severity,
            span: Span::default(),
            symbol: String::new(),
            message,
            unchecked: None,
        }
    }
}
