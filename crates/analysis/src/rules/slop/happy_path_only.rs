//! Reports a test that calls a function which can fail, when no test expects that function to fail.

use itertools::Itertools;
use lacuna_ir::{FuncKey, Import, NodeId, Severity, Target};
use lacuna_semantic::cases::errors;

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "happy-path-only", severity: Severity::Info, page: include_str!("happy_path_only.md"), check };

fn check(context: &Context) -> Vec<Report> {
    // A contract test states what a provider must answer. How the client fails is the matter of its unit tests.
    let is_pact = |import: &Import| import.from.split(['.', '/']).any(|part| part == "pact" || part == "pact-go");
    if context.code.imports.iter().any(is_pact) {
        return Vec::new();
    }
    let resolver = context.resolver;
    let index = context.index;
    let calls = context.code.node_ids().filter_map(|call| Some((call, context.production_callee(call)?)));
    let unchecked = calls
        .filter(|&(call, function)| !index.is_expected_to_fail(function) && context.is_live(call))
        .sorted_by_key(|&(call, _)| context.spans[call].start)
        .into_group_map_by(|&(_, function)| function);
    let report = |(function, calls): (FuncKey, Vec<(NodeId, FuncKey)>)| {
        if errors::own(resolver, function).is_empty() || errors::is_handled_by_caller(resolver, index, function) {
            return None;
        }
        // The index does not list a call on a mock as a caller, so this leaves such calls out.
        let callers = index.callers(function);
        let is_real = |call: &NodeId| callers.iter().any(|caller| caller.call == Some(context.file.at(*call)));
        let test = calls.iter().map(|call| call.0).filter(is_real).find_map(|call| context.test_around(call))?;
        let name = resolver.code(function.file).qualified_name(function.id);
        let message = format!("`{name}` can fail, and no test expects it to. Add a test for its errors.");
        let source = resolver.program.source(function.file);
        let target = Target { path: source.path.clone(), symbol: Some(source.facts.spans[function.id].name) };
        Some(Report { unchecked: Some(target), ..context.at_name(test, message) })
    };
    unchecked.into_iter().sorted_by_key(|(function, _)| *function).filter_map(report).collect()
}
