//! What front ends ask of test generation, and what they get back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::text::{Insertion, Span};

/// A draft holds a text literal that starts with this, until a person fills in the expected value.
pub const DRAFT_MARKER: &str = "TODO(lacuna)";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TestKind {
    Boundary,
    Enum,
    Subtype,
    Null,
    Error,
    Property,
    Interaction,
    Request,
    Integration,
    Basic,
    /// Inputs that take a branch which no test does.
    Branch,
    /// Inputs that run the code of a mutant which has survived.
    Mutant,
    /// A draft from a document. It is not planned from code, so it is not among [`TestKind::ALL`].
    Requirement,
}

impl TestKind {
    pub const ALL: [TestKind; 12] = [
        TestKind::Boundary,
        TestKind::Enum,
        TestKind::Subtype,
        TestKind::Null,
        TestKind::Error,
        TestKind::Property,
        TestKind::Interaction,
        TestKind::Request,
        TestKind::Integration,
        TestKind::Basic,
        TestKind::Branch,
        TestKind::Mutant,
    ];

    /// What the command line writes when no kind is named.
    pub const DEFAULT: [TestKind; 5] =
        [TestKind::Boundary, TestKind::Enum, TestKind::Subtype, TestKind::Null, TestKind::Error];

    /// Whether "all tests" includes it. The others say again in another way what these say, and have to be asked for.
    pub fn is_among_all(self) -> bool {
        self == TestKind::Basic || TestKind::DEFAULT.contains(&self)
    }

    pub fn name(self) -> &'static str {
        match self {
            TestKind::Boundary => "boundary",
            TestKind::Enum => "enum",
            TestKind::Subtype => "subtype",
            TestKind::Null => "null",
            TestKind::Error => "error",
            TestKind::Property => "property",
            TestKind::Interaction => "interaction",
            TestKind::Request => "request",
            TestKind::Integration => "integration",
            TestKind::Basic => "basic",
            TestKind::Branch => "branch",
            TestKind::Mutant => "mutant",
            TestKind::Requirement => "requirement",
        }
    }
}

/// A production file, or one function or type of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub path: PathBuf,
    /// The span of the function's or type's name.
    pub symbol: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct GenerationRequest {
    pub targets: Vec<Target>,
    pub kinds: Vec<TestKind>,
    /// Whether to write tests whose expected value a person must fill in.
    pub drafts: bool,
}

/// Tests that could be written for the function or type at a place.
#[derive(Clone, Debug)]
pub struct Offer {
    /// The function's or type's name, as in `Type.method`.
    pub symbol: String,
    pub target: Target,
    pub kinds: Vec<TestKind>,
}

#[derive(Debug, Default)]
pub struct Generated {
    /// At most one for each test file.
    pub edits: Vec<TestFileEdit>,
    /// The sites that got a test, or a draft.
    pub served: Vec<TestSite>,
    pub left_out: Vec<LeftOut>,
    /// The plans that could not be written, by their position, each with the reason.
    pub declined: BTreeMap<usize, String>,
}

/// A place in production code that lacks a test of one kind.
#[derive(Clone, Debug, PartialEq)]
pub struct TestSite {
    pub path: PathBuf,
    pub span: Span,
    pub symbol: String,
    pub kind: TestKind,
}

#[derive(Debug)]
pub struct TestFileEdit {
    pub path: PathBuf,
    /// The text that the insertions apply to. None for a file that does not exist yet.
    pub before: Option<Arc<str>>,
    /// Sorted by offset.
    pub insertions: Vec<Insertion>,
    /// The start of the first new test, in the text after the edit.
    pub reveal: u32,
    pub tests: Vec<WrittenTest>,
}

#[derive(Debug)]
pub struct WrittenTest {
    pub name: String,
    /// The function that it tests.
    pub symbol: String,
    pub kind: TestKind,
    pub is_draft: bool,
    /// The position of what it was written from, among all that were to be written.
    pub plan: usize,
}

/// A site that lacks a test and got none.
#[derive(Debug)]
pub struct LeftOut {
    pub site: TestSite,
    pub reason: String,
    /// Asking for drafts would write it.
    pub needs_draft: bool,
}
