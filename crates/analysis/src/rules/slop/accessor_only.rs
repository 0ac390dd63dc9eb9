//! Reports a test that only stores values in an object and reads them back.
//!
//! ```text
//! parcel.setLabel("fragile");
//! assertEquals("fragile", parcel.getLabel());
//! ```

use itertools::Itertools;
use lacuna_ir::{FuncId, FuncKey, Literal, Node, NodeId, Role, Severity};
use lacuna_language::testing::{Check, Hook};
use lacuna_semantic::cases::only_stores_or_reads;
use lacuna_semantic::resolve::{Callee, Symbol, alternatives};
use lacuna_semantic::test_model::{self, Claim, Effect, TestCase};

use super::tautology;
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "accessor-only", severity: Severity::Hint, page: include_str!("accessor_only.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let message = "This test only sets values and reads them back through trivial accessors. Test code that has logic.";
    let tests = context.leaf_tests().filter(|test| is_round_trip(context, test));
    tests.map(|test| context.at_name(test, message)).collect()
}

fn is_round_trip(context: &Context, test: &TestCase) -> bool {
    let assertions = context.assertions_of(test);
    let is_plain = assertions.iter().all(|it| it.effect == Effect::Complete && it.through.is_none());
    let claims = assertions.iter().flat_map(|assertion| &assertion.claims);
    let comparisons = claims.filter(|claim| !matches!(claim.check, Check::Present | Check::Succeeds)).collect_vec();
    if !is_plain || comparisons.is_empty() || !runs_only_accessors(context, test.body) {
        return false;
    }
    let set_up = context.hooks(test, Hook::BeforeEach);
    if !set_up.iter().all(|hook| hook.file == context.file && runs_only_accessors(context, hook.id)) {
        return false;
    }
    let functions = set_up.iter().map(|hook| hook.id).chain([test.body]);
    let stored = functions.flat_map(|function| context.nodes_of(function)).flat_map(|node| stored_by(context, node));
    let stored = stored.map(|value| context.variables.source(value)).collect_vec();
    comparisons.iter().all(|claim| reads_back(context, claim, &stored))
        && !assertions.iter().any(|assertion| tautology::reason(context, assertion).is_some())
}

/// Whether a function calls only trivial accessors and constructors, and libraries that keep to themselves.
fn runs_only_accessors(context: &Context, function: FuncId) -> bool {
    let resolver = context.resolver;
    let is_trivial = |&function: &FuncKey| only_stores_or_reads(resolver, function);
    let is_self_contained = test_model::testing(resolver, context.file).is_self_contained;
    context.nodes_of(function).map(|node| context.file.at(node)).all(|node| match resolver[node] {
        Node::Call { .. } | Node::New { .. } => match resolver.callee(node) {
            Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. } => {
                candidates.iter().all(is_trivial)
            }
            Callee::Library(path) => {
                test_model::meaning(resolver, node).is_some()
                    || alternatives(path).iter().all(|it| is_self_contained(it))
            }
            Callee::Convert(_) => true,
            Callee::Unknown => false,
        },
        // A property may have a getter and a setter with logic.
        Node::Member { object, name } if !context.code.is_callee(node.id) => {
            let owner = resolver.ty(node.to(object)).declaration();
            owner.is_none_or(|owner| resolver.members_named(owner, name).iter().all(is_trivial))
        }
        _ => true,
    })
}

/// The values that a node puts into a production object: by a setter, a constructor, an assignment or a literal.
fn stored_by(context: &Context, node: NodeId) -> Vec<NodeId> {
    let code = context.code;
    match code[node] {
        Node::Call { .. } | Node::New { .. } if context.production_callee(node).is_some() => {
            code.arguments(node).iter().map(|&argument| code.unnamed(argument)).collect()
        }
        Node::Assign { target, op: None, value } if is_production_member(context, target) => vec![value],
        Node::Composite { ty: Some(_), ref items, .. } => items.iter().map(|&item| code.unnamed(item)).collect(),
        _ => Vec::new(),
    }
}

/// Whether a node reads a field or a property of a production object, or calls a method of one without arguments.
fn is_production_member(context: &Context, node: NodeId) -> bool {
    let code = context.code;
    let member = code.callee(node).filter(|_| code.arguments(node).is_empty()).unwrap_or(node);
    let file = match context.resolver.symbol(context.file.at(member)) {
        Some(Symbol::Var(field)) if context.variables.at(member).is_none() => field.file,
        Some(Symbol::Function(getter)) => getter.file,
        _ => return false,
    };
    matches!(code[member], Node::Member { .. }) && context.resolver.program.role(file) == Role::Production
}

/// Whether a claim expects one of the `stored` values from a getter.
fn reads_back(context: &Context, claim: &Claim, stored: &[NodeId]) -> bool {
    let code = context.code;
    let source = |node: NodeId| context.variables.source(node);
    let is_stored = |value: NodeId| {
        let text = context.text(context.spans[source(value)]);
        stored.iter().any(|&other| context.text(context.spans[other]) == text)
    };
    let has_stored = |literal: Literal| stored.iter().any(|&value| code[value] == Node::Literal(literal.clone()));
    // A conversion such as `longValue()` may follow the getter.
    let converted = |node: NodeId| code.receiver(node).filter(|_| code.arguments(node).is_empty());
    let is_read = |node: NodeId| {
        [source(node)].into_iter().chain(converted(source(node))).any(|read| is_production_member(context, read))
    };
    match (claim.check, claim.actual.map(|it| it.id), claim.expected.map(|it| it.id)) {
        (Check::Equal | Check::Same, Some(a), Some(b)) => (is_read(a) && is_stored(b)) || (is_read(b) && is_stored(a)),
        (Check::True | Check::False, Some(actual), _) => {
            is_read(actual) && has_stored(Literal::Bool(claim.check == Check::True))
        }
        (Check::Absent, Some(actual), _) => is_read(actual) && has_stored(Literal::Null),
        _ => false,
    }
}
