//! Checks that a report's "never ran" would still hold after a run of all tests.
//!
//! A run of a single test leaves a report that looks like any other. So a finding needs one of two proofs: the values
//! that the tests pass cannot lead to the code, or every test that may lead there is known to have run.

use itertools::Itertools;
use lacuna_ir::{FileId, FuncId, FuncKey, Node, NodeKey};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Branch, BranchKind, MeasuredFile, Reading};
use crate::cases::{Arrival, Coverage};
use crate::eval::Evaluator;
use crate::index::Index;
use crate::resolve::{Callee, MeasuredModule, Resolver};

/// People narrow a run to one test or to one file. So a run with at least this many tests of a file is assumed to
/// include that whole file, and a run with tests from at least this many files is assumed to include all tests.
const SEVERAL: usize = 2;

/// The longest chain of never-run callers that is followed to find the guard that keeps tests from a function.
const MAX_CALL_DEPTH: usize = 3;

/// The tests that are known to have run, by file.
type ProvenTests = FxHashMap<FileId, FxHashSet<FuncId>>;

impl MeasuredFile<'_> {
    /// Keeps only the branches that no test would take, whether or not that test was part of the run.
    pub(super) fn missed_by_all_tests(&self, reading: &Reading, mut branches: Vec<Branch>) -> Vec<Branch> {
        if reading.binding.report().is_own || branches.is_empty() {
            return branches;
        }
        let evaluator = Evaluator::new(self.resolver);
        let coverage = Coverage::new(&evaluator, self.index).until_first_doubt();
        branches.retain(|branch| self.is_missed(reading, branch.function, self.arrival_in(&coverage, branch)));
        branches
    }

    /// Whether no test would run a function that the report shows as never run.
    pub(super) fn is_missed_by_all_tests(&self, reading: &Reading, function: FuncId) -> bool {
        if reading.binding.report().is_own || !self.index.is_reached(self.file.at(function)) {
            return true;
        }
        let evaluator = Evaluator::new(self.resolver);
        let coverage = Coverage::new(&evaluator, self.index).until_first_doubt();
        let arrival = self.arrival_by_calls(&coverage, &reading.binding.module, self.file.at(function), 0);
        self.is_missed(reading, function, arrival)
    }

    fn is_missed(&self, reading: &Reading, function: FuncId, arrival: Arrival) -> bool {
        match arrival {
            Arrival::Never => true,
            Arrival::Unknown => self.have_all_tests_run(&reading.binding.module, function),
            Arrival::Certain => false,
        }
    }

    fn arrival_in(&self, coverage: &Coverage, branch: &Branch) -> Arrival {
        let Node::If { condition, .. } = self.code[branch.fork] else {
            return branch.code.map_or(Arrival::Unknown, |code| coverage.arrival_at(self.file.at(code)));
        };
        let with = |outcome| coverage.arrival_with(self.file.at(condition), outcome);
        if branch.kind != BranchKind::Either {
            return with(branch.kind == BranchKind::True);
        }
        match (with(true), with(false)) {
            (Arrival::Never, _) | (_, Arrival::Never) => Arrival::Never,
            (Arrival::Certain, Arrival::Certain) => Arrival::Certain,
            _ => Arrival::Unknown,
        }
    }

    fn arrival_by_calls(&self, coverage: &Coverage, module: &MeasuredModule, callee: FuncKey, depth: usize) -> Arrival {
        let mut result = Arrival::Never;
        for caller in self.index.callers(callee) {
            let has_run = MeasuredFile::by_report(self.resolver, self.index, module, caller.function.file)
                .and_then(|measured| measured.shows_as_run(&measured.readings[0], caller.function.id));
            let at_call = caller.call.map_or(Arrival::Unknown, |call| coverage.arrival_at(call));
            let arrival = match (at_call, has_run) {
                (Arrival::Never, _) => Arrival::Never,
                (Arrival::Certain, Some(true)) if caller.call.is_some_and(|call| self.calls_only(call, callee)) => {
                    return Arrival::Certain;
                }
                (_, Some(false)) if depth < MAX_CALL_DEPTH && result == Arrival::Never => {
                    self.arrival_by_calls(coverage, module, caller.function, depth + 1)
                }
                _ => Arrival::Unknown,
            };
            if arrival != Arrival::Never {
                result = Arrival::Unknown;
            }
        }
        result
    }

    fn calls_only(&self, call: NodeKey, function: FuncKey) -> bool {
        matches!(self.resolver.callee(call), Callee::Functions { candidates, .. } if candidates[..] == [function])
    }

    /// Whether each test and hook that may lead to a function was part of the run.
    fn have_all_tests_run(&self, module: &MeasuredModule, function: FuncId) -> bool {
        let proven = module.proven_tests.get_or_init(|| proven_tests(self.resolver, self.index, module));
        let has_run = |start: FuncKey| {
            let Some(of_file) = proven.get(&start.file) else { return false };
            let is_hook = self.index.suite(start.file).test(start.id).is_none();
            is_hook || of_file.contains(&start.id) || of_file.len() >= SEVERAL
        };
        proven.len() >= SEVERAL || self.index.starts_leading_to(self.file.at(function)).all(has_run)
    }
}

/// Finds the tests that certainly ran. A test qualifies if the build's results count all tests of its class, or if it
/// is the only test that reaches a function which ran.
fn proven_tests(resolver: &Resolver, index: &Index, module: &MeasuredModule) -> ProvenTests {
    let mut proven = counted_tests(resolver, index, module);
    for file in module.files() {
        let Some(measured) = MeasuredFile::by_report(resolver, index, module, file) else { continue };
        for function in measured.code.function_ids().filter(|&function| measured.code[function].is_written()) {
            if proven.len() >= SEVERAL {
                return proven;
            }
            if measured.shows_as_run(&measured.readings[0], function) != Some(true) {
                continue;
            }
            let Ok(start) = index.starts_leading_to(file.at(function)).exactly_one() else { continue };
            if index.suite(start.file).test(start.id).is_some() {
                proven.entry(start.file).or_default().insert(start.id);
            }
        }
    }
    proven
}

/// The tests of the files for which the build's results count every test.
fn counted_tests(resolver: &Resolver, index: &Index, module: &MeasuredModule) -> ProvenTests {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for (class, count) in &module.report.measurement.test_counts {
        let outermost = class.rsplit('.').next().and_then(|name| name.split('$').next()).unwrap_or_default();
        *counts.entry(outermost).or_default() += count;
    }
    let mut proven = ProvenTests::default();
    for file in module.files() {
        let tests = &index.suite(file).tests;
        let ran: usize = resolver.code(file).types.iter().filter_map(|class| counts.get(class.name.as_str())).sum();
        if !tests.is_empty() && ran >= tests.len() {
            proven.insert(file, tests.iter().map(|test| test.body).collect());
        }
    }
    proven
}
