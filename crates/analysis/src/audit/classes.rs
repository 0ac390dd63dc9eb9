//! Measures how well each class is tested. The functions of a file that belong to no type count as one class.

use itertools::Itertools;
use lacuna_ir::text::{LineIndex, Span, Unit};
use lacuna_ir::{FileFacts, FileId, Finding, FuncId, Layer, Parent, Share, TypeKey};
use lacuna_semantic::cases::deserves_test;
use lacuna_semantic::coverage::Measured;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver};
use serde::{Deserialize, Serialize};

use super::risk::{Risk, Risks, complexity, outermost_functions};
use super::{Question, advice, health, percent, share_of};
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
    /// Both kinds. A summary has this when only some classes have a fresh report.
    Mixed,
}

/// Measures the classes of one production file.
pub fn of(program: &Program, index: &Index, file: FileId, risks: &Risks, question: &Question) -> Vec<Class> {
    let resolver = Resolver::new(program);
    let source = program.source(file);
    let FileFacts { code, spans } = &source.facts;
    let lines = LineIndex::new(&source.text);
    let findings = rules::check(program, index, file);
    let line_of = |offset: u32| lines.position(offset, Unit::Utf8).line + 1;
    let extent = |id: FuncId| spans[id].whole.cover(spans[id].name);
    let length = |&id: &FuncId| (line_of(extent(id).end) - line_of(extent(id).start) + 1) as usize;
    let is_gap = |finding: &&Finding| !matches!(finding.code, "untested-method" | Finding::SKIPPED);
    let gaps_in = |span: Span| findings.iter().filter(is_gap).filter(|it| span.contains(it.span)).count();
    let measured = Measured::of(&resolver, index, file);
    let is_untested = |id: FuncId| code[id].is_written() && deserves_test(code, id) && measured.is_untested(id);
    let around = |id: FuncId| {
        code.scopes(Parent::Function(id))
            .filter_map(|scope| if let Parent::Function(id) = scope { Some(id) } else { None })
    };
    let untested =
        code.function_ids().filter(|&id| is_untested(id) && !around(id).skip(1).any(is_untested)).collect_vec();

    let coverage = measured.coverage();
    // JavaScript coverage marks a function's first line as run when its file loads, so the lines of untested functions
    // are never counted as covered.
    let covered = |judged: &[FuncId]| {
        let by_line = &coverage.as_ref()?.by_line;
        let counts = |&id: &FuncId| {
            by_line.range(line_of(extent(id).start) - 1..line_of(extent(id).end)).map(move |it| (id, it.1))
        };
        judged
            .iter()
            .flat_map(counts)
            .map(|(id, line)| Share::of(line.ran && !untested.contains(&id)))
            .sum::<Share>()
            .percent()
    };

    let class = |members: ClassMembers| {
        let judged = members.functions.iter().copied().filter(|&id| deserves_test(code, id)).collect_vec();
        let first = *judged.first()?;
        let untested = untested.iter().copied().filter(|&id| around(id).any(|it| judged.contains(&it))).collect_vec();
        let tested = judged.iter().copied().filter(|id| !untested.contains(id)).collect_vec();
        let size: usize = judged.iter().map(length).sum();
        let reached = 1.0 - (untested.iter().map(length).sum::<usize>() as f64 / size as f64).min(1.0);
        let (share, measure) = covered(&judged).map_or((reached, Measure::Reach), |it| (it / 100.0, Measure::Coverage));

        let own_type = members.ty.filter(|ty| ty.file == file).map(|ty| spans[ty.id]);
        // A finding on a field's declared limit is outside every function.
        let on_fields = members.ty.iter().filter(|ty| ty.file == file).flat_map(|ty| &code[ty.id].fields);
        let gaps = tested.iter().map(|&id| extent(id)).chain(on_fields.map(|&field| spans[field].whole)).map(gaps_in);
        let factors = risks.of(file, &members.functions);
        let layer = advice::layer(&resolver, index, &members);
        let (complete, with_gaps): (Vec<FuncId>, Vec<_>) = tested.iter().partition(|&&id| gaps_in(extent(id)) == 0);
        let thorough = share_of(complete.len() as f64, tested.len() as f64);
        let file_name = || source.path.file_name().unwrap_or_default().to_string_lossy().into();
        Some(Class {
            name: members.ty.map_or_else(file_name, |ty| program[ty].name.to_string()),
            path: (question.show)(&source.path),
            line: line_of(own_type.unwrap_or(spans[first]).name.start),
            status: Status::of(share),
            percent: percent(share),
            measure,
            lines: size,
            factors,
            // Rounded to one decimal place.
            risk: (10.0 * factors.value() * (1.0 - health(share, 1.0, thorough))).round() / 10.0,
            layer,
            technique: advice::technique(&resolver, layer, &members),
            estimated_tests: gaps.sum::<usize>() + untested.iter().map(|&id| complexity(code, id)).sum::<usize>(),
            command: None,
            share,
            tested_functions: tested.len(),
            thorough_functions: complete.len(),
            lacking: untested.iter().copied().chain(with_gaps).collect(),
            members,
        })
    };
    members(&resolver, file).into_iter().filter_map(class).collect()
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
