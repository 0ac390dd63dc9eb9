//! The [`Snapshot`] queries about coverage and mutation reports, and those that are needed to run tests.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use lacuna_analysis::navigate;
use lacuna_generate::recorded::{self, Draft, UncheckedValue};
use lacuna_generate::{Pending, Plans, Recordings, mutants};
use lacuna_ir::text::Span;
use lacuna_ir::{
    Expectation, FileCoverage, Generated, GenerationRequest, Mutant, MutantEdit, ProbeResult, Report, Survivor,
    TestFileEdit, TestId, TestSite,
};
use lacuna_language::{Language, Layout};
use lacuna_semantic::coverage::{MeasuredFile, ReportVerdict};
use lacuna_semantic::index::Evidence;
use lacuna_semantic::resolve::Resolver;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Snapshot;
use super::snapshot::catch_panic;

/// How sure it must be that a test reaches a function.
#[derive(Clone, Copy)]
pub enum Certainty {
    /// Counts only the tests that reach the function given what they mock and which types they can construct.
    Likely,
    /// Includes every test that may reach the function.
    Possibly,
}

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

    /// A file's coverage, or `None` unless a fresh report covers it.
    pub fn coverage(&self, path: &Path) -> Result<Option<FileCoverage>> {
        self.measured(path, |measured| measured.coverage())
    }

    /// A file's mutants, from a fresh mutation report.
    pub fn mutants(&self, path: &Path) -> Result<Vec<Mutant>> {
        self.measured(path, |measured| measured.mutants().to_vec())
    }

    pub fn survivors(&self, path: &Path) -> Result<Vec<Survivor>> {
        self.measured(path, |measured| measured.survivors().into_iter().map(|(survivor, _)| survivor).collect())
    }

    /// What the coverage reports say about the function whose name has the span `name`. Returns `None` if there is no
    /// such function, or no report covers its file.
    pub fn basis(&self, path: &Path, name: Span) -> Result<Option<ReportVerdict>> {
        let facts = self.file(path).map(|file| &file.facts);
        let function = facts
            .and_then(|it| it.code.function_ids().find(|&id| it.code[id].is_written() && it.spans[id].name == name));
        self.measured(path, |measured| measured.basis(function?))
    }

    pub fn tests_in(&self, path: &Path) -> Result<Vec<TestId>> {
        self.query(path, |file| navigate::tests_in(&self.program, &self.index, file))
    }

    /// The file itself, and the files that use it directly or through others.
    pub fn dependents(&self, path: &Path) -> Result<Vec<PathBuf>> {
        self.query(path, |file| {
            let mut seen = FxHashSet::from_iter([file]);
            let mut unvisited = vec![file];
            while let Some(used) = unvisited.pop() {
                unvisited.extend(self.index.users(used).filter(|&user| seen.insert(user)));
            }
            seen.into_iter().map(|file| self.program.source(file).path.clone()).collect()
        })
    }

    /// The mutants that Lacuna itself would apply to a file.
    pub fn candidate_mutants(&self, path: &Path) -> Result<Vec<MutantEdit>> {
        self.query(path, |file| mutants::targeted(&Resolver::new(&self.program), file))
    }

    /// The mutants that a test for a site should kill.
    pub fn mutants_at(&self, site: &TestSite) -> Result<Vec<MutantEdit>> {
        self.query(&site.path, |file| mutants::at_site(&Resolver::new(&self.program), file, site))
    }

    /// For each place, the tests that reach the function around it, or `None` if the place is outside every named
    /// function.
    pub fn tests_reaching(&self, places: &[(&Path, Span)], certainty: Certainty) -> Result<Vec<Option<Vec<TestId>>>> {
        let program = &self.program;
        let index = &self.index;
        catch_panic(|| {
            let evidence = Evidence::new(program, index);
            let mut known = FxHashMap::default();
            let find = |function| match certainty {
                Certainty::Possibly => evidence.tests_near(function),
                Certainty::Likely => evidence.tests_reaching(function).into_iter().map(|trail| trail.test).collect(),
            };
            let tests = |&(path, at): &(&Path, Span)| {
                let file = program.file_id(path)?;
                let function = file.at(mutants::function_around(program.code(file), program.spans(file), at)?);
                let tests: &Vec<_> = known.entry(function).or_insert_with(|| find(function));
                Some(tests.iter().map(|&test| navigate::test_id(program, index, test)).collect())
            };
            places.iter().map(tests).collect()
        })
    }

    /// Plans tests without writing their source. This is the first half of [`Snapshot::generate`].
    pub fn plan(&self, request: &GenerationRequest, recordings: Option<&Recordings>) -> Result<Plans> {
        catch_panic(|| lacuna_generate::plan(&self.program, &self.index, request, recordings))
    }

    /// Renders the source of tests that this snapshot planned. Nothing is written to disk. This is the second half of
    /// [`Snapshot::generate`].
    pub fn write(&self, pending: Vec<Pending>) -> Result<Generated> {
        catch_panic(|| lacuna_generate::write(&self.program, &self.index, Plans { pending, ..Plans::default() }))
    }

    pub fn obstacle_to_recording(&self, pending: &Pending, row: usize) -> Result<Option<String>> {
        catch_panic(|| recorded::obstacle(&Resolver::new(&self.program), pending, row))
    }

    /// Turns the result of a probe into the expectation of the draft row at index `row`. The inner error says why the
    /// row stays a draft.
    pub fn recorded(&self, pending: &Pending, row: usize, probe: &ProbeResult) -> Result<Result<Expectation, String>> {
        catch_panic(|| recorded::expectation(&Resolver::new(&self.program), pending, row, probe))
    }

    /// The first placeholder of each unfinished test in a file.
    pub fn drafts_in(&self, path: &Path) -> Result<Vec<Draft>> {
        let tests = self.tests_in(path)?;
        self.query(path, |file| recorded::drafts_in(&self.program, &self.index, file, &tests))
    }

    /// The text of a test file in which each of `drafts` has its recorded value. The inner results say for each draft
    /// why it has none.
    pub fn filled(&self, path: &Path, drafts: &[(&Draft, &ProbeResult)]) -> Result<(String, Vec<Result<(), String>>)> {
        self.query(path, |file| recorded::filled(&self.program, file, drafts))
    }

    /// The files that use a file directly.
    pub fn users(&self, path: &Path) -> Result<Vec<PathBuf>> {
        self.query(path, |file| self.index.users(file).map(|user| self.program.source(user).path.clone()).collect())
    }

    pub fn unchecked_values(&self, test: &TestId) -> Result<Vec<UncheckedValue>> {
        self.query(&test.path, |file| recorded::unchecked_values(&self.program, &self.index, file, test))
    }

    pub fn probe_of(&self, value: &UncheckedValue) -> Result<Result<TestFileEdit, String>> {
        catch_panic(|| recorded::probe_of(&self.program, value))
    }

    pub fn pins_of(&self, value: &UncheckedValue, probes: &[ProbeResult; 2]) -> Result<Result<TestFileEdit, String>> {
        catch_panic(|| recorded::pins_of(&self.program, value, probes))
    }

    fn measured<T: Default>(&self, path: &Path, ask: impl FnOnce(MeasuredFile) -> T) -> Result<T> {
        self.query(path, |file| ask(MeasuredFile::of(&Resolver::new(&self.program), &self.index, file)))
    }
}
