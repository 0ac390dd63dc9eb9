//! A file as the engine holds it.

use std::path::PathBuf;
use std::sync::Arc;

use super::FileFacts;
use crate::text::Span;

/// Larger files are skipped.
pub const MAX_FILE_BYTES: usize = 4 << 20;

/// A position in the registry of languages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LanguageId(pub u8);

#[derive(Debug)]
pub struct SourceFile {
    /// Absolute.
    pub path: PathBuf,
    pub language: LanguageId,
    /// Without a byte order mark.
    pub text: Arc<str>,
    /// False if `text` is not the file's bytes, so that writing it back would change them.
    pub is_utf8: bool,
    /// Empty if the file was skipped.
    pub facts: FileFacts,
    /// Why the file was not analysed.
    pub skipped: Option<String>,
}

impl SourceFile {
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }
}

/// What a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Production,
    /// A runner may pick tests from it.
    Test,
    /// Helpers, fixtures and mocks for tests.
    TestSupport,
    /// Generated or vendored code, declaration files and build scripts: indexed, and never reported on.
    Background,
}

impl Role {
    pub fn is_test_code(self) -> bool {
        matches!(self, Role::Test | Role::TestSupport)
    }
}
