//! Interprets the coverage and mutation reports of real test runs for one file.
//!
//! A stale report is ignored. A current report can show that code ran, and if the run included all tests, that code did
//! not run. `docs/evidence.md` explains the rules to users.

mod branches;
mod mutants;
mod unseen;
mod whole;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

pub use branches::{Branch, BranchKind, all_branches};
use itertools::Itertools;
use lacuna_ir::text::{LineIndex, Span, Unit};
use lacuna_ir::{
    FileCoverage, FileId, FileIr, FuncId, FuncKey, FunctionCount, LineCount, Measurement, Modifiers, Node, NodeId,
    Share, Spans, sym,
};

use crate::index::{Index, RefinedReach};
use crate::resolve::{MeasuredModule, Program, ReportBinding, Resolver};

/// What the reports say about one file.
pub struct MeasuredFile<'a> {
    resolver: &'a Resolver<'a>,
    index: &'a Index,
    reach: RefinedReach<'a>,
    file: FileId,
    code: &'a FileIr,
    spans: &'a Spans,
    /// The reports that are not stale, newest first.
    readings: Vec<Reading<'a>>,
    /// The tool of the newest stale report.
    stale_tool: Option<&'static str>,
    text: OnceCell<LineIndex<'a>>,
    /// The line counts of all current reports, merged.
    lines: BTreeMap<u32, LineCount>,
}

/// One current report, as it applies to this file.
struct Reading<'a> {
    binding: &'a ReportBinding,
    freshness: Freshness,
    unseen: OnceCell<unseen::UnseenTestSearch<'a>>,
}

/// How far a report can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freshness {
    /// A source or a test of the module has been changed, added or deleted since the report was written.
    Stale,
    /// Many of the module's tests did not run.
    Partial,
    /// The report is current and comes from a full run.
    Fresh,
}

/// The report on which the verdict about a function is based.
pub struct ReportVerdict {
    pub tool: &'static str,
    pub freshness: Freshness,
    /// Whether the function ran, or `None` if the report does not show it.
    pub has_run: Option<bool>,
}

impl<'a> MeasuredFile<'a> {
    pub fn of(resolver: &'a Resolver<'a>, index: &'a Index, file: FileId) -> Self {
        let bindings = resolver.program.reports_on(file).iter();
        let (stale, current): (Vec<_>, Vec<_>) = bindings.partition(|binding| is_stale(resolver, index, binding));
        let reading = |binding: &'a ReportBinding| {
            let is_whole = unseen::absent_tests(resolver, index, &binding.module).is_some();
            let freshness = if is_whole { Freshness::Fresh } else { Freshness::Partial };
            Reading { binding, freshness, unseen: OnceCell::new() }
        };
        let stale_tool = stale.first().map(|binding| binding.report().measurement.tool);
        MeasuredFile { stale_tool, ..Self::with(resolver, index, file, current.into_iter().map(reading).collect()) }
    }

    /// A cheap view of a file through just one report, whose module must be unchanged. Line counts are not merged, so
    /// it cannot answer questions about branches.
    fn by_report(resolver: &'a Resolver<'a>, index: &'a Index, module: &MeasuredModule, file: FileId) -> Option<Self> {
        let is_this = |binding: &&ReportBinding| std::ptr::eq(binding.report(), &*module.report);
        let binding = resolver.program.reports_on(file).iter().find(is_this)?;
        let readings = vec![Reading { binding, freshness: Freshness::Partial, unseen: OnceCell::new() }];
        Some(MeasuredFile { readings, ..MeasuredFile::with(resolver, index, file, Vec::new()) })
    }

    fn with(resolver: &'a Resolver<'a>, index: &'a Index, file: FileId, readings: Vec<Reading<'a>>) -> Self {
        let mut lines: BTreeMap<u32, LineCount> = BTreeMap::new();
        for (&line, &count) in readings.iter().flat_map(|it| &it.binding.counts().lines) {
            let merged = lines.entry(line).or_insert(count);
            merged.ran |= count.ran;
            if count.branches.total == merged.branches.total && count.branches.covered > merged.branches.covered {
                merged.branches = count.branches;
            }
        }
        let code = resolver.code(file);
        let spans = resolver.program.spans(file);
        let reach = RefinedReach::new(resolver, index);
        MeasuredFile {
            resolver,
            index,
            reach,
            file,
            code,
            spans,
            readings,
            stale_tool: None,
            text: OnceCell::new(),
            lines,
        }
    }

    /// Whether a function is untested. Reports decide where they are certain, and the call graph decides otherwise.
    pub fn is_untested(&self, function: FuncId) -> bool {
        match self.is_reached(function) {
            true => self.never_ran(function).is_some(),
            false => !self.has_run(function),
        }
    }

    /// Whether a test reaches a function, whatever the reports say.
    pub fn is_reached(&self, function: FuncId) -> bool {
        self.reach.is_reached(self.file.at(function))
    }

    pub fn has_run(&self, function: FuncId) -> bool {
        self.readings.iter().any(|reading| self.shows_as_run(reading, function) == Some(true))
    }

    /// Whether the line on which a statement starts has run, with every branch on it.
    pub fn has_run_all_of(&self, node: NodeId) -> bool {
        let count = || self.lines.get(self.lines_of(self.contents(node)).start());
        !self.lines.is_empty()
            && count().is_some_and(|count| count.ran && count.branches.missed() == 0)
            && !self.is_idle(node)
    }

    /// The name of the tool whose report proves that a function never ran, if there is one.
    pub fn never_ran(&self, function: FuncId) -> Option<&'static str> {
        let fresh = self.fresh(false)?;
        let is_certain = self.shows_as_run(fresh, function) == Some(false)
            && !self.has_run(function)
            && !self.may_run_unseen(fresh, function)
            && self.is_missed_by_all_tests(fresh, function);
        is_certain.then_some(fresh.measurement().tool)
    }

    pub fn basis(&self, function: FuncId) -> Option<ReportVerdict> {
        let ran = self.readings.iter().find(|reading| self.shows_as_run(reading, function) == Some(true));
        let Some(reading) = self.fresh(false).or(ran).or(self.readings.first()) else {
            return Some(ReportVerdict { tool: self.stale_tool?, freshness: Freshness::Stale, has_run: None });
        };
        let has_run = if ran.is_some() { Some(true) } else { self.never_ran(function).map(|_| false) };
        Some(ReportVerdict { tool: reading.measurement().tool, freshness: reading.freshness, has_run })
    }

    /// The file's coverage, or `None` unless a coverage report is fresh.
    pub fn coverage(self) -> Option<FileCoverage> {
        let fresh = self.fresh(false)?;
        let tool = fresh.measurement().tool;
        let statements = fresh.binding.counts().statements;
        let lines = statements.unwrap_or_else(|| self.lines.values().map(|count| Share::of(count.ran)).sum());
        let branches = self.lines.values().map(|count| count.branches).sum();
        Some(FileCoverage { tool, lines, counts_statements: statements.is_some(), branches, by_line: self.lines })
    }

    /// The newest fresh report: a mutation report if `is_mutation` is set, and otherwise a coverage report.
    fn fresh(&self, is_mutation: bool) -> Option<&Reading<'a>> {
        self.readings.iter().find(|reading| reading.is_fresh(is_mutation))
    }

    /// Whether one report shows that a function ran, or `None` if it does not tell.
    fn shows_as_run(&self, reading: &Reading, function: FuncId) -> Option<bool> {
        let declared = &self.code[function];
        let body = declared.body?;
        let ran = if reading.measurement().is_mutation {
            self.count_by_mutants(reading.binding.counts(), function)?
        } else {
            self.count_by_coverage(reading, function, body)?
        };
        let is_hidden = || declared.modifiers.contains(Modifiers::INLINE) || self.may_have_thrown(reading, body);
        (ran || !is_hidden()).then_some(ran)
    }

    /// Whether a coverage report counts a function as run, by its entry for the function or else by the body's lines.
    /// Returns `None` if the report has neither.
    fn count_by_coverage(&self, reading: &Reading, function: FuncId, body: NodeId) -> Option<bool> {
        let counts = reading.binding.counts();
        let declared = &self.code[function];
        let spans = self.spans[function];
        let all_lines = self.lines_of(spans.whole.cover(spans.name));
        let is_named = |it: &&FunctionCount| declared.name == it.name || declared.other_name == Some(sym(&it.name));
        let entries = counts.functions.iter().filter(is_named).filter(|count| all_lines.contains(&count.line));
        if let Some(ran) = entries.map(|count| count.ran).max() {
            return Some(ran);
        }
        // JavaScript tools often list functions under made-up names such as `(anonymous_1)`.
        let is_script = reading.measurement().quirks.measures_scripts;
        let name_lines = self.lines_of(spans.name);
        if is_script
            && let Ok(entry) = counts.functions.iter().filter(|count| name_lines.contains(&count.line)).exactly_one()
        {
            return Some(entry.ran);
        }
        // JavaScript tools also mark the line of a declaration as run when its file loads, which says nothing about the
        // body.
        let body_lines = counts.lines.range(self.lines_of(self.contents(body)));
        let telling = body_lines.filter(|(line, count)| !(is_script && count.ran && name_lines.contains(line)));
        telling.map(|(_, count)| count.ran).max()
    }

    /// Whether code may have run although the report says that it did not. JaCoCo misses code whose first call throws.
    fn may_have_thrown(&self, reading: &Reading, node: NodeId) -> bool {
        let first = if let Node::Block(statements) = &self.code[node] { statements.first() } else { Some(&node) };
        let calls = |&statement: &NodeId| {
            let is_thrown = |made| self.code.parent(made).is_some_and(|it| matches!(self.code[it], Node::Throw(_)));
            let is_call = |it| matches!(self.code[it], Node::Call { .. } | Node::New { .. }) && !is_thrown(it);
            self.code.descendants(statement).any(is_call)
        };
        let function = self.file.at(self.code.owner(node));
        reading.measurement().quirks.misses_throws
            && first.is_some_and(calls)
            && (self.index.is_expected_to_fail(function) || self.is_called_in_try(function))
    }

    /// Whether a caller catches the function's exceptions, so that it can throw without any test expecting it.
    fn is_called_in_try(&self, function: FuncKey) -> bool {
        self.index.callers(function).iter().filter_map(|caller| caller.call).any(|call| {
            let code = self.resolver.code(call.file);
            code.ancestors(call.id)
                .any(|node| matches!(&code[node], Node::Try { handlers, .. } if !handlers.is_empty()))
        })
    }

    /// Whether the reports list a statement or branch at this exact position as never run. Other code on its line may
    /// have run.
    fn is_idle(&self, node: NodeId) -> bool {
        let start = self.text().position(self.contents(node).start, Unit::Utf16);
        let mut telling = self.readings.iter().filter(|it| !it.binding.counts().idle.is_empty());
        telling.clone().next().is_some() && telling.all(|reading| reading.binding.counts().idle.contains(&start))
    }

    /// The span of a block without its braces, which share their lines with other code.
    fn contents(&self, node: NodeId) -> Span {
        let parts = if let Node::Block(statements) = &self.code[node] { &statements[..] } else { &[] };
        parts.iter().map(|&part| self.contents(part)).reduce(Span::cover).unwrap_or(self.spans[node])
    }

    fn lines_of(&self, span: Span) -> RangeInclusive<u32> {
        let line = |offset| self.text().position(offset, Unit::Utf8).line;
        line(span.start)..=line(span.end.max(span.start))
    }

    fn text(&self) -> &LineIndex<'a> {
        self.text.get_or_init(|| LineIndex::new(&self.resolver.program.source(self.file).text))
    }
}

/// Whether any report that is not stale has an entry for a file.
pub fn has_current_report(program: &Program, index: &Index, file: FileId) -> bool {
    program.reports_on(file).iter().any(|binding| !is_stale(&Resolver::new(program), index, binding))
}

/// Whether the code or tests of a report's module have changed since the report was written.
fn is_stale(resolver: &Resolver, index: &Index, binding: &ReportBinding) -> bool {
    let module = &*binding.module;
    if !binding.is_current(resolver.program) || !module.is_unchanged(resolver.program) {
        return true;
    }
    // A file may have been deleted. Assume that it was a test if the report shows code as run that no test reaches now.
    let has_run_unreached_code = |file: FileId| {
        let Some(measured) = MeasuredFile::by_report(resolver, index, module, file) else { return false };
        let written = measured.code.function_ids().filter(|&function| measured.code[function].is_written());
        let mut unreached = written.filter(|&function| !index.is_reached(file.at(function)));
        unreached.any(|function| measured.has_run(function))
    };
    module.may_have_lost_a_file && *module.has_orphaned_code.get_or_init(|| module.files().any(has_run_unreached_code))
}

impl<'a> Reading<'a> {
    fn measurement(&self) -> &'a Measurement {
        &self.binding.report().measurement
    }

    fn is_fresh(&self, is_mutation: bool) -> bool {
        self.freshness == Freshness::Fresh && self.measurement().is_mutation == is_mutation
    }
}
