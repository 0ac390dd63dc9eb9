//! Finishes the drafts that a test file has already: finds the value that each placeholder is compared with, and puts
//! the recorded value in the placeholder's place.
//!
//! ```text
//! expect(tag('A')).toEqual('TODO(lacuna): the expected result')    becomes    expect(tag('A')).toEqual('a')
//! ```

use itertools::Itertools;
use lacuna_ir::text::{Insertion, Replacement, Span, replace_within};
use lacuna_ir::{
    Expectation, FileId, FileIr, FuncId, Literal, Node, NodeId, ObservedValue, Origin, PlanType, PrimitiveKind,
    ProbeResult, Term, TestId,
};
use lacuna_language::probing::Probe;
use lacuna_language::writer::{PlacedPlan, Work};
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Callee, Program, Resolver};
use lacuna_semantic::test_model::{Assertions, is_placeholder};

use super::literals::literal;
use super::strengthening::plan;
use crate::names::Names;

/// The first placeholder of a test. The test gets no further, so a later one can only be recorded after it.
pub struct Draft {
    pub test: TestId,
    /// The placeholder, and its copies in the test's failure message.
    pub placeholders: Vec<Span>,
    /// The statement that makes the test print the value, as the probe number 0. The error says why none can be recorded.
    pub probe: Result<Insertion, String>,
    ty: PlanType,
    wants_message: bool,
    has_mocks: bool,
}

pub fn drafts_in(program: &Program, index: &Index, file: FileId, tests: &[TestId]) -> Vec<Draft> {
    let resolver = Resolver::new(program);
    let (code, spans) = (program.code(file), program.spans(file));
    let all =
        code.node_ids().filter(|&node| is_placeholder(&code[node])).sorted_by_key(|&node| spans[node]).collect_vec();
    let innermost =
        |node: NodeId| tests.iter().filter(|it| it.extent.contains(spans[node])).max_by_key(|it| it.extent.start);
    let draft = |(test, own): (&TestId, Vec<NodeId>)| {
        let first = own[0];
        let copies = own.iter().filter(|&&other| code[other] == code[first]);
        let body =
            index.suite(file).tests.iter().find(|it| it.name_span(code, spans) == test.name_span).map(|it| it.body);
        let wants_message = code[first].as_text().is_some_and(|text| text.contains(": the message of"));
        let compared = body.and_then(|body| compared_value(&resolver, file, body, first));
        let probe = match body.zip(compared) {
            Some((body, (value, assertion))) => probe(&resolver, file, body, value, assertion),
            None => Err("what it should check is for a person to say".into()),
        };
        let names = Names { resolver: &resolver, file };
        let ty = compared.map_or(PlanType::Unnamed, |(value, _)| names.ty_or_unnamed(&resolver.ty(file.at(value))));
        let has_mocks = program.source(file).text.to_lowercase().contains("mock");
        Draft {
            test: test.clone(),
            placeholders: copies.map(|&it| spans[it]).collect(),
            probe,
            ty,
            wants_message,
            has_mocks,
        }
    };
    let by_test = all.into_iter().filter_map(|node| Some((innermost(node)?, node))).into_group_map();
    by_test.into_iter().map(draft).sorted_by_key(|draft| draft.test.extent).collect()
}

/// The expression that an assertion of `test` compares with a placeholder, and that assertion. For a function that is
/// expected to fail, it is the call inside.
fn compared_value(resolver: &Resolver, file: FileId, test: FuncId, placeholder: NodeId) -> Option<(NodeId, NodeId)> {
    let code = resolver.code(file);
    let is_placeholder = |node: NodeId| match code[node] {
        Node::Name { binding: Some(lacuna_ir::Binding::Var(var)), .. } => {
            code[var].origin == Origin::Value(placeholder)
        }
        _ => code[node] == code[placeholder],
    };
    let assertions = Assertions::new(resolver).of(file.at(test));
    let own = assertions.iter().filter(|assertion| assertion.through.is_none()).collect_vec();
    let by_claim = own.iter().find_map(|assertion| {
        let pairs = assertion.claims.iter().filter_map(|claim| claim.actual.zip(claim.expected));
        let mut pairs =
            pairs.filter(|(a, b)| a.file == file && b.file == file).flat_map(|(a, b)| [(a.id, b.id), (b.id, a.id)]);
        Some((pairs.find(|&(_, expected)| is_placeholder(expected))?.0, assertion.at.id))
    });
    let statement = statement_around(code, placeholder)?;
    let by_function = || code.descendants(statement).find(|&node| matches!(code[node], Node::Function(_)));
    let (value, assertion) = by_claim.or_else(|| Some((by_function()?, statement)))?;
    let Node::Function(function) = code[value] else { return Some((value, assertion)) };
    let &[only] = code.statements(function) else { return None };
    Some((if let Node::Return(Some(call)) = code[only] { call } else { only }, assertion))
}

fn statement_around(code: &FileIr, node: NodeId) -> Option<NodeId> {
    let is_statement = |&inner: &NodeId| code.parent(inner).is_some_and(|outer| matches!(code[outer], Node::Block(_)));
    std::iter::once(node).chain(code.ancestors(node)).find(is_statement)
}

fn probe(
    resolver: &Resolver,
    file: FileId,
    test: FuncId,
    value: NodeId,
    assertion: NodeId,
) -> Result<Insertion, String> {
    let (program, code) = (resolver.program, resolver.code(file));
    let calls = code[test].body.into_iter().flat_map(|body| code.deep_descendants(body));
    let callees =
        calls.filter(|&node| code.callee(node).is_some()).flat_map(|node| match resolver.callee(file.at(node)) {
            Callee::Functions { candidates, .. } => candidates.to_vec(),
            _ => Vec::new(),
        });
    if let Some(reason) = callees.unique().find_map(|function| super::instability(resolver, function, None)) {
        return Err(reason);
    }
    let probing = program.language(file).probing().ok_or("its language cannot be recorded")?;
    let statement = statement_around(code, assertion).ok_or("its assertion is not a statement of its own")?;
    let awaited = if let Node::Await(promise) = code[value] { Some(promise) } else { None };
    let kind = resolver.ty(file.at(value)).kind();
    let text = program.text(file.at(awaited.unwrap_or(value)));
    let mut subject = plan(Term::Written(text.into()), PlanType::Unnamed, false, Expectation::Probe(0)).subject;
    subject.is_async = awaited.is_some() || matches!(code[statement], Node::Await(_));
    subject.returns_error = kind == Some(PrimitiveKind::Error);
    subject.results.retain(|_| kind != Some(PrimitiveKind::Void));
    let parameter = code[test].params.first().map(|&param| code[param].name).unwrap_or_default();
    let text = (probing.statement)(Probe { number: 0, call: text, subject: &subject, watched: "" }, &parameter);
    Ok(Insertion { at: program.spans(file)[statement].start, text })
}

impl Draft {
    fn value(&self, names: Names, outcome: &ProbeResult) -> Result<Term, String> {
        match outcome {
            ProbeResult::Gives(values) => match values.first() {
                Some(ObservedValue::Null | ObservedValue::Undefined) if self.has_mocks => {
                    Err("its result is null, which may be only what a mock answers without a stub".into())
                }
                Some(value) if !self.wants_message || matches!(value, ObservedValue::Text(_)) => {
                    literal(names, value, &self.ty).ok_or("its result has no literal form".into())
                }
                _ => Err("the call did not fail".into()),
            },
            ProbeResult::Fails(message) | ProbeResult::Throws { message, .. } if self.wants_message => {
                let message = message.0.as_deref().ok_or("its message differs between runs")?;
                Ok(Term::untyped(Literal::Text(message.into())))
            }
            ProbeResult::Fails(message) | ProbeResult::Throws { message, .. } => {
                Err(format!("the call fails: {}", message.as_str().lines().next().unwrap_or_default()))
            }
        }
    }
}

/// The text of a test file with the recorded values in place of the drafts' placeholders, and for each draft the reason
/// why it has none. Nothing else changes, except that a value's class may have to be imported.
pub fn filled(program: &Program, file: FileId, drafts: &[(&Draft, &ProbeResult)]) -> (String, Vec<Result<(), String>>) {
    let resolver = Resolver::new(program);
    let source = program.source(file);
    let values = drafts.iter().map(|(draft, outcome)| draft.value(Names { resolver: &resolver, file }, outcome));
    let values = values.collect_vec();
    let mut outcomes = values.iter().map(|value| value.clone().map(drop)).collect_vec();
    let places = drafts.iter().zip(values).enumerate().filter_map(|(position, (draft, value))| {
        let plan = plan(value.ok()?, PlanType::Unnamed, false, Expectation::Accepted);
        Some(draft.0.placeholders.iter().map(move |&span| (position, span, plan.clone())))
    });
    let places = places.flatten().collect_vec();
    let placed = places.iter().map(|(.., plan)| PlacedPlan { source, plan }).collect_vec();
    let offsets = places.iter().map(|place| place.1.start).collect_vec();
    let writer = program.language(file).test_writer().map_err(String::from);
    let write = || writer?.write(program, &source.path, Work::Values(&placed, &offsets), &[]);
    let written = match (!placed.is_empty()).then(write).transpose() {
        Ok(written) => written.unwrap_or_default(),
        Err(reason) => return (source.text.to_string(), vec![Err(reason); drafts.len()]),
    };
    written.declined.into_iter().for_each(|(place, reason)| outcomes[places[place].0] = Err(reason));
    let replacement = |Insertion { at, text }| {
        let placeholder = places.iter().map(|place| place.1).find(|span| span.start == at);
        Replacement::new(placeholder.unwrap_or(Span { start: at, end: at }), text)
    };
    let replacements = written.edit.into_iter().flat_map(|edit| edit.insertions).map(replacement).collect();
    (replace_within(&source.text, Span::new(0, source.text.len()), replacements), outcomes)
}
