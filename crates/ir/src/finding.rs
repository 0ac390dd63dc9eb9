//! What rules report.

use super::Target;
use crate::text::{Replacement, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Such as `untested-method`.
    pub code: &'static str,
    pub severity: Severity,
    pub span: Span,
    /// The function or test that it is about.
    pub symbol: String,
    /// What is wrong, and what to do about it.
    pub message: String,
    /// The production function whose errors a test file leaves untested.
    pub unchecked: Option<Target>,
}

/// A change to a finding's own file after which the finding is gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// Sorted. No two touch.
    pub edits: Vec<Replacement>,
    /// It mends the test, and does not merely silence the finding.
    pub is_mend: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Hint,
    Info,
    Warning,
    Error,
}

impl Severity {
    /// The worst first.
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
    /// The code of one that comes from no rule, and says what was not analysed.
    pub const SKIPPED: &str = "skipped";

    pub fn skipped(message: String) -> Self {
        let (span, symbol) = Default::default();
        Finding { code: Self::SKIPPED, severity: Severity::Info, span, symbol, message, unchecked: None }
    }
}
