//! Measures how well each class is tested. The functions of a file that belong to no type count as one class.

use std::ops::Range;

use itertools::Itertools;
use lacuna_ir::text::{LineIndex, Span, Unit};
use lacuna_ir::{FileCoverage, FileFacts, FileId, FileIr, Finding, FuncId, Layer, Parent, Share, SourceFile, TypeKey};
use lacuna_semantic::cases::deserves_test;
use lacuna_semantic::coverage::MeasuredFile;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver};
use serde::{Deserialize, Serialize};

use super::risk::{Risk, Risks, complexity, outermost_functions};
use super::{AuditRequest, advice, health, percent, share_of};
use crate::rules;

/// One class's row in the audit.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Class {
    pub name: String,
    pub path: String,
    pub line: u32,
    pub status: Status,
    pub percent: u32,
    pub measure: Measure,
    /// The number of lines in the functions that deserve a test.
    pub lines: usize,
    #[serde(flatten)]
    factors: Risk,
    pub risk: f64,
    #[serde(serialize_with = "layer_name")]
    pub layer: Layer,
    pub technique: &'static str,
    pub estimated_tests: usize,
    pub command: Option<String>,
    #[serde(skip)]
    pub(super) members: ClassMembers,
    /// The tested share of the class, from 0 to 1.
    #[serde(skip)]
    pub(super) share: f64,
    #[serde(skip)]
    pub(super) tested_functions: usize,
    /// The number of tested functions that have no finding.
    #[serde(skip)]
    pub(super) thorough_functions: usize,
    /// The functions that are untested, or have a finding.
    #[serde(skip)]
    pub(super) lacking: Vec<FuncId>,
}

/// The functions in one file that make up a class.
pub struct ClassMembers {
    pub file: FileId,
    /// The type that owns the functions, if any. In Go it may be declared in another file.
    pub ty: Option<TypeKey>,
    pub functions: Vec<FuncId>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Untested,
    UnderTested,
    PartlyTested,
    WellTested,
}

/// The evidence that decides whether code counts as tested.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// A fresh coverage report.
    Coverage,
    /// The static call graph.
    Reach,
    /// Coverage for some classes, and the call graph for those without a fresh report. Only a summary has this value.
    Mixed,
}

/// Measures the classes of one production file.
pub fn of(program: &Program, index: &Index, file: FileId, risks: &Risks, request: &AuditRequest) -> Vec<Class> {
    let resolver = Resolver::new(program);
    let audit = FileAudit::new(&resolver, index, file);
    members(&resolver, file).into_iter().filter_map(|members| audit.class(members, risks, request)).collect()
}

/// What is known about one production file, which all its classes share.
struct FileAudit<'a> {
    resolver: &'a Resolver<'a>,
    index: &'a Index,
    source: &'a SourceFile,
    lines: LineIndex<'a>,
    findings: Vec<Finding>,
    /// The untested functions, without those nested in another untested function.
    untested: Vec<FuncId>,
    coverage: Option<FileCoverage>,
}

impl<'a> FileAudit<'a> {
    fn new(resolver: &'a Resolver<'a>, index: &'a Index, file: FileId) -> Self {
        let source = resolver.program.source(file);
        let code = &source.facts.code;
        let findings = rules::check(resolver.program, index, file);
        let measured = MeasuredFile::of(resolver, index, file);
        let is_untested = |id: FuncId| code[id].is_written() && deserves_test(code, id) && measured.is_untested(id);
        let is_in_untested = |id: FuncId| with_enclosing_functions(code, id).skip(1).any(is_untested);
        let untested = code.function_ids().filter(|&id| is_untested(id) && !is_in_untested(id)).collect();
        let lines = LineIndex::new(&source.text);
        FileAudit { resolver, index, source, lines, findings, untested, coverage: measured.coverage() }
    }

    /// Measures one class, or returns `None` if none of its functions deserves a test.
    fn class(&self, members: ClassMembers, risks: &Risks, request: &AuditRequest) -> Option<Class> {
        let FileFacts { code, spans } = &self.source.facts;
        let testable = members.functions.iter().copied().filter(|&id| deserves_test(code, id)).collect_vec();
        let first = *testable.first()?;
        let is_in_class = |&id: &FuncId| with_enclosing_functions(code, id).any(|outer| testable.contains(&outer));
        let untested = self.untested.iter().copied().filter(is_in_class).collect_vec();
        let tested = testable.iter().copied().filter(|id| !untested.contains(id)).collect_vec();

        let lines = self.line_count(&testable);
        let (share, measure) = match self.covered_percent(&testable) {
            Some(covered) => (covered / 100.0, Measure::Coverage),
            None => (1.0 - (self.line_count(&untested) as f64 / lines as f64).min(1.0), Measure::Reach),
        };

        let (without_gaps, with_gaps): (Vec<FuncId>, Vec<FuncId>) =
            tested.iter().partition(|&&id| self.gap_count(self.extent(id)) == 0);
        let thorough = share_of(without_gaps.len() as f64, tested.len() as f64);
        let factors = risks.of(members.file, &members.functions);
        let untested_part = 1.0 - health(share, 1.0, thorough);

        let own_type = members.ty.filter(|ty| ty.file == members.file);
        // A finding on a field's declared limit is outside every function.
        let fields = own_type.iter().flat_map(|ty| &code[ty.id].fields).map(|&field| spans[field].whole);
        let gaps: usize = tested.iter().map(|&id| self.extent(id)).chain(fields).map(|span| self.gap_count(span)).sum();
        let untested_paths: usize = untested.iter().map(|&id| complexity(code, id)).sum();

        let layer = advice::layer(self.resolver, self.index, &members);
        let file_name = || self.source.path.file_name().unwrap_or_default().to_string_lossy().into();
        Some(Class {
            name: members.ty.map_or_else(file_name, |ty| self.resolver[ty].name.to_string()),
            path: (request.show)(&self.source.path),
            line: self.line_number(own_type.map_or(spans[first], |ty| spans[ty.id]).name.start),
            status: Status::of(share),
            percent: percent(share),
            measure,
            lines,
            factors,
            // Rounded to one decimal place.
            risk: (10.0 * factors.value() * untested_part).round() / 10.0,
            layer,
            technique: advice::technique(self.resolver, layer, &members),
            estimated_tests: gaps + untested_paths,
            command: None,
            share,
            tested_functions: tested.len(),
            thorough_functions: without_gaps.len(),
            lacking: untested.iter().copied().chain(with_gaps).collect(),
            members,
        })
    }

    /// The percentage of the functions' lines that ran, or `None` if no fresh report counts any of them.
    fn covered_percent(&self, functions: &[FuncId]) -> Option<f64> {
        let by_line = &self.coverage.as_ref()?.by_line;
        let mut covered = Share::default();
        for &id in functions {
            // JavaScript coverage marks a function's first line as run when its file loads, so the lines of an
            // untested function never count as covered.
            let is_tested = !self.untested.contains(&id);
            for (_, line) in by_line.range(self.line_range(id)) {
                covered = covered + Share::of(line.ran && is_tested);
            }
        }
        covered.percent()
    }

    /// The number of findings in a span, other than those that report a whole function as untested.
    fn gap_count(&self, span: Span) -> usize {
        let is_gap = |finding: &&Finding| !matches!(finding.code, "untested-method" | Finding::SKIPPED);
        self.findings.iter().filter(is_gap).filter(|finding| span.contains(finding.span)).count()
    }

    fn line_count(&self, functions: &[FuncId]) -> usize {
        functions.iter().map(|&id| self.line_range(id).len()).sum()
    }

    /// The zero-based lines of a function.
    fn line_range(&self, function: FuncId) -> Range<u32> {
        let extent = self.extent(function);
        self.line_number(extent.start) - 1..self.line_number(extent.end)
    }

    /// The one-based line of an offset.
    fn line_number(&self, offset: u32) -> u32 {
        self.lines.position(offset, Unit::Utf8).line + 1
    }

    /// The span that covers both a function and its name. The name lies outside the function in `const f = () => {}`.
    fn extent(&self, function: FuncId) -> Span {
        let spans = self.source.facts.spans[function];
        spans.whole.cover(spans.name)
    }
}

/// A function, followed by the functions that it is nested in.
fn with_enclosing_functions(code: &FileIr, function: FuncId) -> impl Iterator<Item = FuncId> {
    code.scopes(Parent::Function(function)).filter_map(|scope| match scope {
        Parent::Function(id) => Some(id),
        Parent::Type(_) => None,
    })
}

/// Groups a file's functions by class. The methods of a nested type belong to its outermost type.
fn members(resolver: &Resolver, file: FileId) -> Vec<ClassMembers> {
    let code = resolver.code(file);
    let holder = |&id: &FuncId| {
        let named = code.scopes(code[id].parent).filter_map(Parent::as_type).filter(|&ty| !code[ty].name.is_empty());
        named.last().map(|ty| file.at(ty)).or_else(|| code.receiver_type(id).and(resolver.owner(file.at(id))))
    };
    let groups = outermost_functions(code).into_iter().into_group_map_by(holder).into_iter();
    groups.sorted_by_key(|group| group.1[0]).map(|(ty, functions)| ClassMembers { file, ty, functions }).collect()
}

impl Status {
    fn of(share: f64) -> Status {
        if share == 0.0 {
            return Status::Untested;
        }
        match percent(share) {
            ..50 => Status::UnderTested,
            50..80 => Status::PartlyTested,
            _ => Status::WellTested,
        }
    }
}

fn layer_name<S: serde::Serializer>(layer: &Layer, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(layer.name())
}
