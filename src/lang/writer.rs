//! How a language writes planned tests.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Layout, Project};
use crate::model::{Habit, Profile, SourceFile, TestFileEdit, TestPlan};

pub trait TestWriter: Sync {
    /// The test file, existing or not, that a plan for a function of `source` belongs in, or the reason why there can
    /// be none. Plans of one source file may go to different files, and those of several to the same one.
    fn place(&self, files: &dyn Files, source: &SourceFile, plan: &TestPlan) -> Result<PathBuf, String>;

    /// Writes all the plans that were placed in one test file. An error declines them all, and gives the reason.
    fn write(&self, files: &dyn Files, test_file: &Path, plans: &[Placed]) -> Result<Written, String>;

    /// The habits that tests for `source` would follow, or the reason why there can be none.
    fn house_style(&self, files: &dyn Files, source: &SourceFile) -> Result<Vec<Habit>, String>;

    /// A name of which each of a module's property tests has one. Empty if it can have no such tests.
    fn property_marks(&self, _: &Profile) -> &'static [&'static str] {
        &[]
    }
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

#[derive(Debug, Default)]
pub struct Written {
    /// None if every plan was declined.
    pub edit: Option<TestFileEdit>,
    /// The plans that were not written, by their position, each with a reason that a user understands.
    pub declined: Vec<(usize, String)>,
}
