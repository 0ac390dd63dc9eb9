//! What rules report.

use crate::text::Span;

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Hint,
    Info,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Hint => "hint",
            Severity::Info => "info",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}
