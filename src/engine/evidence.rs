//! The questions about reports, and those that running tests needs.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::Snapshot;
use crate::lang::{Language, Layout};
use crate::measured::{Basis, Measured};
use crate::model::{FileCoverage, Mutant, Report, Survivor, TestId};
use crate::navigate;
use crate::resolve::Resolver;
use crate::text::Span;

impl Snapshot {
    pub fn layout(&self) -> &Layout {
        self.program.layout()
    }

    pub fn language(&self, path: &Path) -> Option<&'static Language> {
        Some(self.program.language(self.program.file_id(path)?))
    }

    pub fn reports(&self) -> &[Arc<Report>] {
        self.program.reports()
    }

    /// None unless a fresh report covers the file.
    pub fn coverage(&self, path: &Path) -> Result<Option<FileCoverage>> {
        self.measured(path, |measured| measured.coverage())
    }

    /// Those of a fresh report.
    pub fn mutants(&self, path: &Path) -> Result<Vec<Mutant>> {
        self.measured(path, |measured| measured.mutants().to_vec())
    }

    pub fn survivors(&self, path: &Path) -> Result<Vec<Survivor>> {
        self.measured(path, |measured| measured.survivors().into_iter().map(|(survivor, _)| survivor).collect())
    }

    /// What reports say of the function whose name is at `name`. None if none is about its file.
    pub fn basis(&self, path: &Path, name: Span) -> Result<Option<Basis>> {
        let facts = self.file(path).map(|file| &file.facts);
        let function = facts
            .and_then(|it| it.code.function_ids().find(|&id| it.code[id].is_written() && it.spans[id].name == name));
        self.measured(path, |measured| measured.basis(function?))
    }

    pub fn tests_in(&self, path: &Path) -> Result<Vec<TestId>> {
        self.query(path, |file| navigate::tests_in(&self.program, &self.index, file))
    }

    fn measured<T: Default>(&self, path: &Path, ask: impl FnOnce(Measured) -> T) -> Result<T> {
        self.query(path, |file| ask(Measured::of(&Resolver::new(&self.program), &self.index, file)))
    }
}
