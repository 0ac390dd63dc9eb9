//! The requests for test generation that the command line and the servers make, and their results.

use serde::{Deserialize, Serialize};

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::Reason;
use crate::text::{Insertion, Span};

/// The start of the string literal that stands in a draft test until a person fills in the expected value.
pub const DRAFT_MARKER: &str = "TODO(lacuna)";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TestKind {
    /// One test for each path through a function.
    Scenario,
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
    /// Tests with inputs that take a branch which no existing test takes.
    Branch,
    /// Tests with inputs that run the code of a surviving mutant.
    Mutant,
    /// Pact tests: a consumer's for an HTTP client, and a provider's for a service that has pact files.
    Contract,
    /// A test that hands a listener a valid message, through a broker if the module has one for tests.
    Broker,
    /// A large result, compared with an approved snapshot.
    Snapshot,
    /// Rules for the dependencies between a module's packages or folders.
    Architecture,
    /// Browser tests for the pages of a front end.
    Page,
    /// Drafts made from a requirements document. This kind is not planned from code, so it is not in [`TestKind::ALL`].
    Requirement,
}

impl TestKind {
    pub const ALL: [TestKind; 18] = [
        TestKind::Scenario,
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
        TestKind::Contract,
        TestKind::Broker,
        TestKind::Snapshot,
        TestKind::Architecture,
        TestKind::Page,
    ];

    /// The kinds that are generated when none is named.
    pub const DEFAULT: [TestKind; 4] = [TestKind::Scenario, TestKind::Boundary, TestKind::Enum, TestKind::Subtype];

    /// Whether the default kinds write the tests that this kind would.
    pub fn is_covered_by_default(self) -> bool {
        matches!(self, TestKind::Null | TestKind::Error | TestKind::Interaction | TestKind::Basic)
            || TestKind::DEFAULT.contains(&self)
    }

    /// Whether this kind is written for a whole module, and not for the functions of its files.
    pub fn is_for_module(self) -> bool {
        matches!(self, TestKind::Architecture | TestKind::Page)
    }

    pub fn name(self) -> &'static str {
        match self {
            TestKind::Scenario => "scenario",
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
            TestKind::Contract => "contract",
            TestKind::Broker => "broker",
            TestKind::Snapshot => "snapshot",
            TestKind::Architecture => "architecture",
            TestKind::Page => "page",
            TestKind::Requirement => "requirement",
        }
    }
}

/// A production file, or one function or type of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub path: PathBuf,
    /// The span of the function's or type's name, or `None` if the target is the whole file.
    pub symbol: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct GenerationRequest {
    pub targets: Vec<Target>,
    pub kinds: Vec<TestKind>,
    /// Whether to write tests whose expected value a person must fill in.
    pub drafts: bool,
}

/// The kinds of test that could be generated for one function or type. Editors show these as code actions.
#[derive(Clone, Debug)]
pub struct Offer {
    /// The function's or type's name, as in `Type.method`.
    pub symbol: String,
    pub target: Target,
    pub kinds: Vec<TestKind>,
}

#[derive(Debug, Default)]
pub struct Generated {
    /// The edits that add the new tests, at most one for each test file.
    pub edits: Vec<TestFileEdit>,
    /// The sites that got a test, or a draft.
    pub served: Vec<TestSite>,
    pub left_out: Vec<LeftOut>,
    /// The reason for each plan that could not be written, keyed by the plan's index.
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
    /// The insertions, sorted by offset.
    pub insertions: Vec<Insertion>,
    /// The start of the first new test, in the text after the edit.
    pub reveal: u32,
    pub tests: Vec<WrittenTest>,
}

#[derive(Debug)]
pub struct WrittenTest {
    pub name: String,
    /// The name of the function under test.
    pub symbol: String,
    pub kind: TestKind,
    pub is_draft: bool,
    /// The index of the plan that the test was written from.
    pub plan: usize,
}

/// A site that lacks a test and got none.
#[derive(Debug)]
pub struct LeftOut {
    pub site: TestSite,
    pub reason: Reason,
    /// The site would get a test if drafts were requested.
    pub needs_draft: bool,
}
