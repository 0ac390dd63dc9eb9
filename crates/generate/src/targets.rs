//! Finds the functions and declared limits that a request or a cursor position refers to.

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{DeclSpan, FileId, FuncId, FuncKey, Offer, Parent, Role, Target, TestKind, TypeKind};
use lacuna_language::writer::Tool;
use lacuna_semantic::cases;
use lacuna_semantic::cases::limits::{self, Holder, Limit};
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver, Ty};

use super::entries;
use super::existing::Existing;
use super::layered::Layered;
use super::names::{Names, require_tool};
use super::needs::Needs;
use super::scenarios::{builds_large_object, is_entry, suits};

/// A type with more functions than this is offered tests without checking what each lacks, which would delay the menu.
const MAX_EXAMINED_FUNCTIONS: usize = 24;

/// The functions and limits to test in one file, without duplicates and in source order.
pub struct Chosen {
    pub functions: Vec<FuncId>,
    /// The functions that the request names one by one, and not through their type or file.
    named: Vec<FuncId>,
    pub limits: Vec<Limit>,
}

impl Chosen {
    pub fn is_named(&self, function: FuncId) -> bool {
        self.named.contains(&function)
    }
}

/// The kinds of test that could be generated for the function, route, type and schema at a position, innermost first.
/// Nothing is planned.
pub fn offers(program: &Program, index: &Index, file: FileId, at: Span) -> Vec<Offer> {
    if program.role(file) != Role::Production {
        return Vec::new();
    }
    let code = program.code(file);
    let spans = program.spans(file);
    let resolver = Resolver::new(program);
    let evaluator = Evaluator::new(&resolver);
    let existing = Existing::new(&resolver, index, file);
    let needs = Needs::new(&evaluator, index, &existing, &TestKind::ALL).at_a_glance();
    let all_limits = limits::of(&evaluator, file);
    let names = Names { resolver: &resolver, file };
    let can_run = |id: FuncId| !entries::of(names, file.at(id)).signatures.is_empty();
    // A declaration takes in the start of its first line, where `export` stands and where a jump leaves the cursor.
    let text = &program.source(file).text;
    let holds = |span: DeclSpan| {
        let start = span.whole.cover(span.name).start;
        at.start <= span.whole.end
            && (start <= at.start
                || text.get(at.start as usize..start as usize).is_some_and(|it| !it.contains(['\n', '{', '}', ';'])))
    };
    let function = code
        .function_ids()
        .filter(|&id| holds(spans[id]) && code[id].is_written() && can_run(id))
        .max_by_key(|&id| spans[id].whole.start);
    let ty = code
        .type_ids()
        .filter(|&id| holds(spans[id]) && !code[id].name.is_empty())
        .max_by_key(|&id| spans[id].whole.start);
    let schema = all_limits.iter().find_map(|limit| match limit.holder {
        Holder::Schema(var) if holds(spans[var.id]) || limit.span.touches(at) => Some(var.id),
        _ => None,
    });
    let function = function.map(|id| (code.qualified_name(id), spans[id].name));
    let ty = ty.map(|id| (code[id].name.to_string(), spans[id].name));
    let schema = schema.map(|id| (code[id].name.to_string(), spans[id].name));

    let layered = Layered::new(names, index);

    let offer = |(symbol, name): (String, Span)| {
        let mut kinds = layered.offers(name);
        let functions = named(&evaluator, file, name);
        let is_large = functions.len() > MAX_EXAMINED_FUNCTIONS;
        kinds.extend(TestKind::DEFAULT.into_iter().filter(|_| is_large));
        for id in functions.into_iter().filter(|&id| !is_large && can_run(id)) {
            for kind in TestKind::ALL {
                if !kinds.contains(&kind) && needs.of_kind(file.at(id), kind).next().is_some() {
                    kinds.push(kind);
                }
            }
            kinds.extend(techniques_for(names, index, file.at(id)));
            // Code that tests reach only through its callers can still get tests of its own.
            if cases::deserves_test(code, id) && is_entry(names, file.at(id)) && !existing.expects_success(file.at(id))
            {
                kinds.push(TestKind::Scenario);
            }
        }
        let mut own_limits = all_limits.iter().filter(|limit| declarer(&resolver, limit) == Some(name));
        if own_limits.any(|limit| !matches!(limit.holder, Holder::Parameter(..)) && !needs.of_limit(limit).is_empty()) {
            kinds.push(TestKind::Boundary);
        }
        let own_limits = all_limits.iter().filter(|limit| declarer(&resolver, limit) == Some(name)).cloned();
        kinds.extend(needs.of_ranges(&own_limits.collect_vec()).first().map(|_| TestKind::Property));
        kinds.retain(|&kind| kind != TestKind::Property || !existing.property_test_names().is_empty());
        kinds.extend(kinds.iter().any(|kind| kind.is_covered_by_default()).then_some(TestKind::Scenario));
        kinds.sort();
        kinds.dedup();
        let target = Target { path: program.source(file).path.clone(), symbol: Some(name) };
        (!kinds.is_empty()).then_some(Offer { symbol, target, kinds })
    };
    itertools::chain!(function, layered.route_at(at), ty, schema).filter_map(offer).collect()
}

/// The techniques that suit a function, and whose libraries its module has. Only planning tells whether a result is large
/// enough for a snapshot, so that is never offered here.
fn techniques_for(names: Names, index: &Index, function: FuncKey) -> impl Iterator<Item = TestKind> {
    let program = names.resolver.program;
    let writer = program.language(names.file).test_writer().ok();
    let has_pact = writer.is_some_and(|writer| require_tool(program, writer, names.file, Tool::PactConsumer).is_ok());
    let kinds = has_pact.then_some(TestKind::Contract).into_iter().chain([TestKind::Broker]);
    kinds.filter(move |&kind| suits(names, index, function, kind))
}

/// The functions of a file that look like ones for a technique, whatever libraries its module has.
pub fn suited_functions(resolver: &Resolver, index: &Index, file: FileId, kind: TestKind) -> Vec<FuncId> {
    let (names, code) = (Names { resolver, file }, resolver.code(file));
    let is_plausible = |id| kind != TestKind::Snapshot || builds_large_object(names, file.at(id));
    code.function_ids()
        .filter(|&id| code[id].is_written() && is_plausible(id) && suits(names, index, file.at(id), kind))
        .collect()
}

/// Groups targets by production file. Each span is the name of a declaration, and `None` stands for the whole file.
pub fn by_file(program: &Program, targets: &[Target]) -> Vec<(FileId, Vec<Option<Span>>)> {
    let located = targets.iter().filter_map(|target| Some((program.file_id(&target.path)?, target.symbol)));
    let in_production = located.filter(|&(file, _)| program.role(file) == Role::Production);
    in_production.into_group_map().into_iter().sorted().collect()
}

pub fn chosen(evaluator: &Evaluator, file: FileId, symbols: &[Option<Span>]) -> Chosen {
    let code = evaluator.resolver.code(file);
    let spans = evaluator.resolver.program.spans(file);
    let functions = symbols.iter().flat_map(|symbol| match *symbol {
        Some(name) => named(evaluator, file, name),
        None => code.function_ids().filter(|&id| code[id].is_written()).collect(),
    });
    let mut limits = limits::of(evaluator, file);
    limits.retain(|limit| symbols.contains(&None) || symbols.contains(&declarer(evaluator.resolver, limit)));
    let named = code.function_ids().filter(|&id| symbols.contains(&Some(spans[id].name))).collect();
    Chosen { named, functions: functions.sorted_by_key(|&id| (spans[id].name.start, id)).dedup().collect(), limits }
}

/// The span of the name of the type, function or schema that declares a limit.
fn declarer(resolver: &Resolver, limit: &Limit) -> Option<Span> {
    let spans = |file| resolver.program.spans(file);
    Some(match limit.holder {
        Holder::Field(var) => spans(var.file)[resolver[var].parent.as_type()?].name,
        Holder::Parameter(function, _) => spans(function.file)[function.id].name,
        Holder::Schema(var) => spans(var.file)[var.id].name,
    })
}

/// The function whose name is at this span. For the name of a type, the functions in its file that belong to it or
/// branch on it.
fn named(evaluator: &Evaluator, file: FileId, name: Span) -> Vec<FuncId> {
    let resolver = evaluator.resolver;
    let code = resolver.code(file);
    let spans = resolver.program.spans(file);
    let written = code.function_ids().filter(|&id| code[id].is_written());
    let Some(ty) = code.type_ids().find(|&id| spans[id].name == name) else {
        return written.filter(|&id| spans[id].name == name).collect();
    };
    let is_member = |id: FuncId| {
        resolver.owner(file.at(id)) == Some(file.at(ty))
            || code.scopes(code[id].parent).any(|scope| scope == Parent::Type(ty))
    };
    let own = if code[ty].kind == TypeKind::Alias {
        resolver.underlying_of(&Ty::instance(file.at(ty)))
    } else {
        Ty::instance(file.at(ty))
    };
    let is_closed = resolver.variants(&own).is_some() || resolver.subtypes(&own).is_some();
    let branches_on_it = |id: FuncId| {
        cases::of(evaluator, file.at(id))
            .iter()
            .any(|site| site.input.ty.core() == own.core() || site.input.ty.declaration() == Some(file.at(ty)))
    };
    written.filter(|&id| is_member(id) || (is_closed && branches_on_it(id))).collect()
}
