//! Which functions a request or a cursor means.

use std::collections::{BTreeMap, BTreeSet};

use super::inputs::Signature;
use super::names::Names;
use crate::index::Index;
use crate::model::*;
use crate::resolve::{Program, Resolver, Ty};
use crate::sites::{self, Coverage};
use crate::text::Span;
use crate::values::Evaluator;

/// What could be generated for the function and the type at a place, innermost first. It plans nothing.
pub fn offers(program: &Program, index: &Index, file: FileId, at: Span) -> Vec<Offer> {
    if program.role(file) != Role::Production {
        return Vec::new();
    }
    let (code, spans) = (program.code(file), program.spans(file));
    let resolver = Resolver::new(program);
    let evaluator = Evaluator::new(&resolver);
    let coverage = Coverage::new(&evaluator, index);
    let is_callable = |id: FuncId| Signature::of(Names { resolver: &resolver, file }, file.at(id)).is_ok();
    let holds = |span: DeclSpan| span.whole.cover(span.name).start <= at.start && at.start <= span.whole.end;
    let function = code
        .function_ids()
        .filter(|&id| holds(spans[id]) && code[id].is_written() && is_callable(id))
        .max_by_key(|&id| spans[id].whole.start);
    let ty = code
        .type_ids()
        .filter(|&id| holds(spans[id]) && !code[id].name.is_empty())
        .max_by_key(|&id| spans[id].whole.start);
    let function = function.map(|id| (code.qualified_name(id), spans[id].name));
    let ty = ty.map(|id| (code[id].name.to_string(), spans[id].name));

    let offer = |(symbol, name): (String, Span)| {
        let mut kinds = BTreeSet::new();
        for id in named(&evaluator, file, name).into_iter().filter(|&id| is_callable(id)) {
            for site in sites::of(&evaluator, file.at(id)) {
                if !kinds.contains(&site.kind) && !coverage.of(&site).missing.is_empty() {
                    kinds.insert(site.kind);
                }
            }
        }
        let target = Target { path: program.source(file).path.clone(), symbol: Some(name) };
        (!kinds.is_empty()).then(|| Offer { symbol, target, kinds: kinds.into_iter().collect() })
    };
    function.into_iter().chain(ty).filter_map(offer).collect()
}

/// The functions of production files that targets cover, each once and in source order.
pub fn functions(program: &Program, targets: &[Target]) -> BTreeMap<FileId, Vec<FuncId>> {
    let mut found: BTreeMap<FileId, Vec<FuncId>> = BTreeMap::new();
    for target in targets {
        let Some(file) = program.file_id(&target.path).filter(|&file| program.role(file) == Role::Production) else {
            continue;
        };
        let (code, functions) = (program.code(file), found.entry(file).or_default());
        match target.symbol {
            Some(name) => functions.extend(named(&Evaluator::new(&Resolver::new(program)), file, name)),
            None => functions.extend(code.function_ids().filter(|&id| code[id].is_written())),
        }
        functions.sort_by_key(|&id| (program.spans(file)[id].name.start, id));
        functions.dedup();
    }
    found
}

/// The function with this name. For a type, its file's functions that belong to it or branch on it.
fn named(evaluator: &Evaluator, file: FileId, name: Span) -> Vec<FuncId> {
    let resolver = evaluator.resolver;
    let (code, spans) = (resolver.code(file), resolver.program.spans(file));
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
        sites::of(evaluator, file.at(id))
            .iter()
            .any(|site| site.input.ty.core() == own.core() || site.input.ty.declaration() == Some(file.at(ty)))
    };
    written.filter(|&id| is_member(id) || (is_closed && branches_on_it(id))).collect()
}
