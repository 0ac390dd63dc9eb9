//! The interface through which the generator hands planned tests to a language. The generator first asks a
//! [`TestWriter`] which test file each plan belongs in, and then has it write all the plans of one file together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lacuna_ir::text::Span;
use lacuna_ir::{Habit, Harness, Obstacle, Profile, Reason, Requirement, SourceFile, Sym, TestFileEdit, TestPlan};

use super::architecture::Architecture;
use super::collaborators::Mocking;
use super::http_clients::{HttpClients, NO_HTTP_CLIENTS};
use super::render::Format;
use super::serving::{ControllerKit, RouterKit};
use super::{Layout, Project};

pub trait TestWriter: Sync {
    /// The test file, existing or not, that a plan for a function of `source` belongs in, or the reason why there is
    /// none. Plans for one source file may go to different test files, and plans for several source files to the same
    /// one.
    fn place(&self, files: &dyn Files, source: &SourceFile, plan: &TestPlan) -> Result<PathBuf, String>;

    /// The test file whose name is made of `words`, in the folder where the tests of `source` go.
    fn place_topic(&self, files: &dyn Files, source: &SourceFile, words: &[String]) -> Result<PathBuf, String>;

    /// Like [`TestWriter::place_topic`], for tests that start a server, and whose file may therefore start one already.
    fn place_server_tests(&self, files: &dyn Files, source: &SourceFile, words: &[String]) -> Result<PathBuf, String> {
        self.place_topic(files, source, words)
    }

    /// Writes all the work that was placed in one test file. An error declines all of it, with the reason.
    /// `earlier_edits` is what the same run has written to other files in the same folder, which `files` does not show yet.
    fn write(
        &self,
        files: &dyn Files,
        test_file: &Path,
        work: Work,
        earlier_edits: &[TestFileEdit],
    ) -> Result<Written, String>;

    /// The test file that checks these rules, for the module of `source`.
    fn architecture_test(&self, _: &dyn Files, _source: &SourceFile, _: &Architecture) -> Result<NewTestFile, Reason> {
        Err(Obstacle::Unwritable.because("this language has no architecture tests"))
    }

    /// The test file that opens these routes in a browser, for the module of `source`.
    fn page_test(&self, _: &dyn Files, _source: &SourceFile, _routes: &[String]) -> Result<NewTestFile, Reason> {
        Err(Obstacle::Unwritable.because("this language has no page tests"))
    }

    fn http_clients(&self) -> &'static HttpClients {
        &NO_HTTP_CLIENTS
    }

    /// What the module of `source` must depend on to use a tool, or `None` if it has that.
    fn missing_tool(&self, _: &dyn Files, _source: &SourceFile, _: Tool) -> Option<&'static str> {
        Some("a library that Lacuna does not know for this language")
    }

    /// Where the snapshots of a test file are kept. `None` in a language without snapshot tests.
    fn snapshot_store(&self, _test_file: &Path) -> Option<SnapshotStore> {
        None
    }

    /// The conventions that tests for `source` would follow, or the reason why no tests can be written for it.
    fn house_style(&self, files: &dyn Files, source: &SourceFile) -> Result<Vec<Habit>, String>;

    /// The names that identify a property test, such as `forAll`. Empty if the module cannot have property tests.
    fn property_test_names(&self, _: &Profile) -> &'static [&'static str] {
        &[]
    }

    /// The library that a module lacks for interaction tests, or `None` if it lacks nothing.
    fn missing_mock_library(&self, profile: &Profile) -> Option<&'static str>;

    /// How the mocks behave that are written for this module.
    fn mocking(&self, _: &Profile) -> Mocking {
        Mocking { stubs_every_call: false, matches_arguments: true }
    }

    /// What a scenario has for sending a request to a handler that annotations declare. Without it, it calls the handler.
    fn controller_kit(&self, _: &Profile) -> Option<ControllerKit> {
        None
    }

    /// What a scenario has for sending a request to a handler that is written inside its route's registration.
    fn router_kit(&self, _: &Profile) -> Option<RouterKit> {
        None
    }

    /// The library that a module lacks for request tests of the kind `harness`, or `None` if it lacks nothing.
    fn missing_request_library(&self, profile: &Profile, harness: Harness) -> Option<&'static str>;
}

/// What a contract, broker or snapshot test needs a library for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    PactConsumer,
    PactProvider,
    /// A broker to which a test can publish without reaching a real one.
    Broker,
    Snapshots,
}

/// The files in which a library keeps the snapshots of one test file.
pub struct SnapshotStore {
    pub folder: PathBuf,
    /// The pattern for the names of the files that a first run writes.
    pub pattern: String,
    /// The end of such a name, and what approving the file replaces it by.
    pub approval: Option<(&'static str, &'static str)>,
    /// The variables, as `NAME=value`, with which a run writes the snapshots that are missing.
    pub variables: &'static [&'static str],
}

/// Read access to the workspace, with unsaved buffers in place of their files.
pub trait Files {
    fn layout(&self) -> &Layout;

    fn source(&self, path: &Path) -> Option<&Arc<SourceFile>>;

    /// The project of the source file's language.
    fn project(&self, source: &SourceFile) -> &dyn Project;

    /// The profile of the source file's module.
    fn profile(&self, source: &SourceFile) -> Arc<Profile>;
}

/// A plan, and the file that declares its subject.
#[derive(Clone, Copy)]
pub struct PlacedPlan<'a> {
    pub source: &'a SourceFile,
    pub plan: &'a TestPlan,
}

/// What is to be written into one test file. The lists are never empty.
#[derive(Clone, Copy)]
pub enum Work<'a> {
    Plans(&'a [PlacedPlan<'a>]),
    /// Plans of one row each, whose statements go into an existing test. The `source` of each plan is the test file.
    Checks(&'a [PlacedPlan<'a>], &'a PlaceInTest),
    /// Plans whose calls are values, each to be inserted at an offset. The `source` of each plan is the test file.
    Values(&'a [PlacedPlan<'a>], &'a [u32]),
    /// Requirements to draft tests for, with the source file whose tests set the style.
    Requirements(&'a SourceFile, &'a [&'a Requirement]),
}

/// A place inside an existing test.
pub struct PlaceInTest {
    /// The statement after which new code goes.
    pub statement: Span,
    /// The names of the variables that may be in scope there.
    pub names: Vec<Sym>,
    /// The test's first parameter, such as Go's `t`. Empty if the test has none.
    pub parameter: Sym,
}

impl<'a> Work<'a> {
    pub fn source(self) -> &'a SourceFile {
        match self {
            Work::Plans(plans) | Work::Checks(plans, _) | Work::Values(plans, _) => plans[0].source,
            Work::Requirements(source, _) => source,
        }
    }

    pub fn plans(self) -> &'a [PlacedPlan<'a>] {
        if let Work::Plans(plans) = self { plans } else { &[] }
    }
}

/// A test file that is written as a whole. Its text has a tab for each level of indentation.
pub struct NewTestFile {
    pub path: PathBuf,
    pub text: String,
    pub format: Format,
}

/// The outcome of writing one test file.
#[derive(Debug, Default)]
pub struct Written {
    /// The edit to the test file, or `None` if every plan was declined.
    pub edit: Option<TestFileEdit>,
    /// The plans or requirements that were not written, by their position, each with a reason that a user understands.
    pub declined: Vec<(usize, String)>,
}
