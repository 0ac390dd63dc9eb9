//! Test doubles that a project writes or generates itself, such as a Go struct with a function field for each method.

use lacuna_ir::{FileId, FuncKey, Node, NodeId, Role, Sym, UnaryOp};
use lacuna_semantic::resolve::{Callee, Symbol};
use lacuna_semantic::test_model::{self, Answer};

use crate::rules::Context;

/// What a call on a fake returns, if the fake only hands on a field that the test has set:
///
/// ```text
/// func (f *fakeRates) Rate() int { return f.rate() }
/// rates := &fakeRates{rate: func() int { return 2 }}
/// ```
pub fn configured_answer(context: &Context, call: NodeId) -> Option<Answer> {
    let code = context.code;
    let resolver = context.resolver;
    let receiver = code.receiver(call)?;
    let field = match resolver.symbol(context.file.at(code.callee(call)?))? {
        Symbol::Var(field) if is_test_double(context, field.file) => resolver[field].name,
        Symbol::Function(method) if stays_in_test_code(context, call) => returned_field(context, method)?,
        _ => return None,
    };
    let fake = context.variables.at(receiver)?;
    let mut assigned = context.variables.mentions(fake).iter().filter_map(|&mention| {
        let member = code.parent(mention).filter(|&member| code[member].last_name() == Some(field))?;
        let Node::Assign { value, .. } = code[code.assignment_to(member)?] else { return None };
        (code.owner(mention) == code.owner(call) && context.spans[value].end <= context.spans[call].start)
            .then_some(value)
    });
    let literal = match code[context.variables.source(receiver)] {
        Node::Unary { op: UnaryOp::AddressOf, operand } => operand,
        _ => context.variables.source(receiver),
    };
    let value = assigned.next_back().or_else(|| Some(resolver.entry(context.file.at(literal), field)?.id))?;
    // Only a function is sure to be the test's own. A fake may store what production code gives it in any other field.
    matches!(code[value], Node::Function(_)).then_some(Answer { value: Some(value), is_computed: true, is_once: false })
}

/// The field that a method calls in its first `return`.
fn returned_field(context: &Context, method: FuncKey) -> Option<Sym> {
    let code = context.resolver.code(method.file);
    let returned = code.descendants(code[method.id].body?).find_map(|node| match code[node] {
        Node::Return(Some(value)) => code.callee(value),
        _ => None,
    });
    match context.resolver.symbol(method.to(returned?))? {
        Symbol::Var(field) => Some(context.resolver[field].name),
        _ => None,
    }
}

fn is_test_double(context: &Context, file: FileId) -> bool {
    let program = context.resolver.program;
    let is_generated_mock = || program.path(file).to_string_lossy().to_lowercase().contains("mock");
    program.role(file).is_test_code() || (program.role(file) == Role::Background && is_generated_mock())
}

/// Whether a call runs a helper or a test double that calls only test libraries and its own fields, as `NewMockStore`
/// does.
pub fn stays_in_test_code(context: &Context, call: NodeId) -> bool {
    let resolver = context.resolver;
    let Callee::Functions { candidates, .. } = resolver.callee(context.file.at(call)) else { return false };
    let [function] = candidates[..] else { return false };
    let code = resolver.code(function.file);
    let is_inert = |node: NodeId| match code[node] {
        Node::Call { callee, .. } | Node::New { class: callee, .. } => match resolver.callee(function.to(node)) {
            Callee::Library(path) => (test_model::testing(resolver, function.file).is_self_contained)(&path),
            Callee::Convert(_) => true,
            _ => {
                matches!(resolver.symbol(function.to(callee)), Some(Symbol::Var(field)) if resolver[field].parent.as_type().is_some())
            }
        },
        _ => true,
    };
    is_test_double(context, function.file)
        && code[function.id].body.is_some_and(|body| code.deep_descendants(body).all(is_inert))
}
