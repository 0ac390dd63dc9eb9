//! How a language writes planned tests.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lacuna_ir::text::Span;
use lacuna_ir::{Habit, Harness, Profile, Requirement, SourceFile, Sym, TestFileEdit, TestPlan};

use super::{Layout, Project};

pub trait TestWriter: Sync {
    /// The test file, existing or not, that a plan for a function of `source` belongs in, or the reason why there can
    /// be none. Plans of one source file may go to different files, and those of several to the same one.
    fn place(&self, files: &dyn Files, source: &SourceFile, plan: &TestPlan) -> Result<PathBuf, String>;

    /// The test file that is named with these words, in the place where the tests of `source` go.
    fn place_topic(&self, files: &dyn Files, source: &SourceFile, words: &[String]) -> Result<PathBuf, String>;

    /// Writes all that was placed in one test file. An error declines them all, and gives the reason.
    /// `earlier_edits` is what the same run has written to other files, which `files` does not show yet.
    fn write(
        &self,
        files: &dyn Files,
        test_file: &Path,
        work: Work,
        earlier_edits: &[TestFileEdit],
    ) -> Result<Written, String>;

    /// The habits that tests for `source` would follow, or the reason why there can be none.
    fn house_style(&self, files: &dyn Files, source: &SourceFile) -> Result<Vec<Habit>, String>;

    /// A name of which each of a module's property tests has one. Empty if it can have no such tests.
    fn property_marks(&self, _: &Profile) -> &'static [&'static str] {
        &[]
    }

    /// The library that a module would need for interaction tests. None if it has what it takes.
    fn lacks_for_mocks(&self, profile: &Profile) -> Option<&'static str>;

    /// The same for request tests.
    fn lacks_for_requests(&self, profile: &Profile, harness: Harness) -> Option<&'static str>;

    /// Whether a test with this name in it verifies the calls of a mock.
    fn verifies(&self, name: &str) -> bool;
}

/// Read access to the workspace, with unsaved buffers in place of their files.
pub trait Files {
    fn layout(&self) -> &Layout;

    fn source(&self, path: &Path) -> Option<&Arc<SourceFile>>;

    /// The reading of the layout by the language of this source file.
    fn project(&self, source: &SourceFile) -> &dyn Project;

    /// The profile of its module.
    fn profile(&self, source: &SourceFile) -> Arc<Profile>;
}

/// A plan, and the file that declares its subject.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub source: &'a SourceFile,
    pub plan: &'a TestPlan,
}

/// What goes into one test file. It is never empty.
#[derive(Clone, Copy)]
pub enum Work<'a> {
    Plans(&'a [Placed<'a>]),
    /// Plans of one row each, whose statements go into a test that is there. Their source is the test file.
    Checks(&'a [Placed<'a>], &'a Within),
    /// With the source file whose tests set the style.
    Requirements(&'a SourceFile, &'a [&'a Requirement]),
}

/// A place in a test.
pub struct Within {
    /// The statement after which it is.
    pub statement: Span,
    /// Those of the variables that may be in scope.
    pub names: Vec<Sym>,
    /// The test's first, if it has one.
    pub parameter: Sym,
}

impl<'a> Work<'a> {
    pub fn source(self) -> &'a SourceFile {
        match self {
            Work::Plans(plans) | Work::Checks(plans, _) => plans[0].source,
            Work::Requirements(source, _) => source,
        }
    }

    pub fn plans(self) -> &'a [Placed<'a>] {
        if let Work::Plans(plans) = self { plans } else { &[] }
    }
}

#[derive(Debug, Default)]
pub struct Written {
    /// None if every plan was declined.
    pub edit: Option<TestFileEdit>,
    /// The plans or requirements that were not written, by their position, each with a reason that a user understands.
    pub declined: Vec<(usize, String)>,
}
