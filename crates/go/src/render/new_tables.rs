//! Puts the scenarios of one function into a table, if they differ only in their arguments and results.
//!
//! ```go
//! {name: "returns the base fee", weight: 12, want: 5},
//! {name: "returns 0 when weight is 0", weight: 0, want: 0},
//! ```

use itertools::Itertools;
use lacuna_ir::scenario::{Check, Expected, ExpectedValue};
use lacuna_ir::{Column, Expectation, Function, PlanType, Row, SourceFile, Subject, Term, TestPlan, TypeRef, VarId};
use lacuna_language::render::{InsertionPoint, Rendered, RowGroup};

use super::checks::is_printable;
use super::functions::TestRenderer;
use super::scenario::literal;
use super::tables::plain_values;
use crate::semantics::SEMANTICS;

/// A table's rows are on one line each, so they hold no argument with more parts than this.
const MAX_PARTS: usize = 6;

/// A scenario that only makes a call and compares its results.
struct PlainCall {
    label: String,
    call: Term,
    results: Vec<Term>,
}

impl TestRenderer<'_> {
    /// Renders a scenario as a row of a new table. The first row brings the whole test, which is called `name` if possible.
    pub fn scenario_in_new_table(&mut self, plan: &TestPlan, behaviour: &str, name: &str) -> Option<Rendered> {
        plain_call(plan)?;
        let subject = &plan.subject;
        let mut code = String::new();
        if self.tabled.iter().all(|(function, _)| *function != subject.name) {
            let siblings = self.plans.iter().filter(|other| other.plan.subject.name == subject.name);
            let calls = siblings.filter_map(|other| plain_call(other.plan)).collect_vec();
            let table = table_of(self.terms.imports.source, plan, calls)?;
            let mut attempt = self.clone();
            let name = attempt.terms.imports.declared.fresh(&[name, &format!("{name}Cases")]);
            code = attempt
                .function(RowGroup::all_of(&table).first()?, &name)
                .ok()
                .filter(|code| code.contains("[]struct {"))?;
            attempt.tabled.push((subject.name.clone(), name));
            *self = attempt;
        }
        let (_, test) = self.tabled.iter().find(|(function, _)| *function == subject.name)?;
        let test_names = vec![format!("{test}/{}", behaviour.replace(' ', "_"))];
        Some(Rendered { code, insertion_point: InsertionPoint::default(), test_names })
    }
}

fn plain_call(plan: &TestPlan) -> Option<PlainCall> {
    let scenario = plan.scenario().filter(|scenario| scenario.fixture.is_none() && scenario.technique.is_none())?;
    let values = plain_values(scenario)?;
    let [Check::Returns(results)] = &scenario.checks[..] else { return None };
    let result = |expected: &Expected| {
        let is_value = is_printable(&expected.ty) && !matches!(expected.value, ExpectedValue::Same(_));
        Some(literal(expected).filter(|_| is_value)?.filled(&values))
    };
    let results: Vec<_> = results.iter().map(result).collect::<Option<_>>()?;
    let call = scenario.act.filled(&values);
    let is_small = operands(&call)?.iter().chain(&results).all(|term| parts(term) <= MAX_PARTS);
    let is_whole = !results.is_empty() && results.len() == plan.subject.results.len();
    (is_small && is_whole).then(|| PlainCall { label: plan.rows[0].label.clone(), call, results })
}

/// The plan with one row for each call, and one column for each operand in which they differ.
fn table_of(source: &SourceFile, first: &TestPlan, calls: Vec<PlainCall>) -> Option<TestPlan> {
    let all = calls.iter().map(|plain| operands(&plain.call)).collect::<Option<Vec<_>>>()?;
    let names = operand_names(source, &first.subject, &calls.first()?.call)?;
    if calls.len() < 2 || all.iter().any(|operands| operands.len() != names.len()) {
        return None;
    }
    let varying = (0..names.len()).filter(|&at| !all.iter().map(|operands| &operands[at]).all_equal()).collect_vec();
    let column = |&at: &usize| {
        let (name, takes_any) = names[at].clone();
        if takes_any {
            return Some(Column { name, ty: PlanType::Primitive(SEMANTICS.primitive("any")?) });
        }
        let ty = all.iter().filter_map(|operands| type_of(&operands[at])).all_equal_value().ok()?;
        // A constant or a nil may be of another type than its neighbours, if the parameter is an interface.
        let has_type = |operands: &Vec<Term>| type_of(&operands[at]).is_some();
        all.iter().all(has_type).then_some(Column { name, ty })
    };
    let columns = varying.iter().map(column).collect::<Option<_>>()?;
    let mut call = calls[0].call.clone();
    let mut places = operands_mut(&mut call)?;
    for (column, &at) in varying.iter().enumerate() {
        *places[at] = Term::Variable(column);
    }
    let row = |(plain, operands): (PlainCall, &Vec<Term>)| Row {
        label: plain.label,
        cells: varying.iter().map(|&at| operands[at].clone()).collect(),
        expects: Expectation::Pinned(plain.results),
    };
    let rows = calls.into_iter().zip(&all).map(row).collect();
    Some(TestPlan { kind: first.kind, subject: first.subject.clone(), topic: String::new(), call, columns, rows })
}

/// The receiver of a call, if it has one, and its arguments.
fn operands(call: &Term) -> Option<Vec<Term>> {
    Some(operands_mut(&mut call.clone())?.into_iter().map(|operand| operand.clone()).collect())
}

fn operands_mut(call: &mut Term) -> Option<Vec<&mut Term>> {
    match call {
        Term::Call { args, .. } => Some(args.iter_mut().collect()),
        Term::Method { receiver, name, args, .. } if !name.is_empty() => {
            Some([&mut **receiver].into_iter().chain(args).collect())
        }
        _ => None,
    }
}

/// The name of each operand, which for the receiver is that of its type, and whether it may be of any type.
fn operand_names(source: &SourceFile, subject: &Subject, call: &Term) -> Option<Vec<(String, bool)>> {
    let code = &source.facts.code;
    let type_name = |var: VarId| code[var].ty.as_ref()?.last_name();
    let class = subject.name.path.iter().rev().nth(1).copied();
    let is_subject =
        |function: &&Function| function.name == subject.name.last() && function.receiver.and_then(type_name) == class;
    let function = code.functions.iter().find(is_subject)?;
    let takes_any = |param: VarId| {
        matches!(code[param].ty, Some(TypeRef::Named { .. })) && type_name(param).is_some_and(|it| it == "any")
    };
    let receiver = class.filter(|_| matches!(call, Term::Method { .. })).map(|class| (class, false));
    let operands =
        receiver.into_iter().chain(function.params.iter().map(|&param| (code[param].name, takes_any(param))));
    operands
        .map(|(name, takes_any)| name.starts_with(char::is_alphabetic).then(|| (name.to_string(), takes_any)))
        .collect()
}

fn type_of(term: &Term) -> Option<PlanType> {
    match term {
        Term::Literal { ty, .. }
        | Term::Record { ty, .. }
        | Term::List { ty, .. }
        | Term::Map { ty, .. }
        | Term::Zero(ty) => Some(ty.clone()).filter(|ty| *ty != PlanType::Unnamed),
        Term::AddressOf(target) => Some(PlanType::Pointer(Box::new(type_of(target)?))),
        _ => None,
    }
}

fn parts(term: &Term) -> usize {
    let mut count = 1;
    term.clone().each_part_mut(&mut |part| count += parts(part));
    count
}
