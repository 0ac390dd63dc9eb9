//! A source file as the engine holds it: its text and its lowered code.

use std::path::PathBuf;
use std::sync::Arc;

use super::FileFacts;
use crate::text::Span;
use serde::{Deserialize, Serialize};

/// The size limit for analysis. Larger files are skipped.
pub const MAX_FILE_BYTES: usize = 4 << 20;

/// An index into the registry of languages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LanguageId(pub u8);

#[derive(Debug)]
pub struct SourceFile {
    /// The absolute path.
    pub path: PathBuf,
    pub language: LanguageId,
    /// The text, without a byte order mark.
    pub text: Arc<str>,
    /// Whether the file is valid UTF-8. If not, writing `text` back would change its bytes.
    pub is_utf8: bool,
    /// The lowered code, which is empty if the file was skipped.
    pub facts: FileFacts,
    /// Why the file was not analysed, or `None` if it was.
    pub skipped: Option<String>,
}

impl SourceFile {
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }
}

/// What a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    Production,
    /// A file from which a runner may pick tests.
    Test,
    /// Helpers, fixtures and mocks for tests.
    TestSupport,
    /// Generated or vendored code, declaration files and build scripts, which are indexed but get no findings.
    Background,
}

impl Role {
    pub fn is_test_code(self) -> bool {
        matches!(self, Role::Test | Role::TestSupport)
    }
}
