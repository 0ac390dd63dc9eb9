//! Derives the stubs and the checks of a test from one execution: its outcome, the objects that it changed, and the
//! calls that it made on mocks.

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::scenario::{Answer, Argument, Check, Expected, ExpectedValue, Failure, MockCall};
use lacuna_ir::{PlanType, PrimitiveKind, Term};
use lacuna_language::behaviour::ErrorStyle;
use lacuna_language::collaborators::Mocking;
use lacuna_semantic::resolve::Ty;

use super::expected::Observer;
use crate::executor::{Data, Source, StubbedCall, Value};
use crate::inputs::{Signature, Slot};
use crate::names::results_in;
use crate::verbs::{Verb, is_query};

/// Words in the names of collaborators whose calls do not matter to a test.
const INCIDENTAL_WORDS: [&str; 8] = ["log", "logger", "metrics", "meter", "tracer", "tracing", "lock", "mutex"];

const MAX_VERIFICATIONS: usize = 6;

/// How a call of the function under test ended.
#[derive(Clone)]
pub enum Ending {
    /// The results, without an error result.
    Returns(Vec<Value>),
    Fails(Value),
}

impl Observer<'_, '_> {
    /// One stub for each answer, in the order of the calls.
    pub fn stubs(&mut self) -> Option<Vec<(MockCall, Answer)>> {
        let trace = self.trace;
        let mut stubs = Vec::new();
        // A mock that is an object literal answers its calls in turn, so each call needs a stub of its own.
        let answers_in_turn = self.names.semantics().typing.erased;
        let calls =
            trace.calls.iter().enumerate().unique_by(|(turn, call)| (call.answer, answers_in_turn.then_some(*turn)));
        for (_, first) in calls {
            let twins = trace.calls.iter().filter(|call| call.answer == first.answer).collect_vec();
            let was_pinned = self.is_pinned;
            let mut call = self.common_call(&twins)?;
            self.is_pinned = was_pinned;
            for Argument { expected, .. } in &mut call.args {
                if expected.is_known() && expected.term().is_none() {
                    expected.value = ExpectedValue::Present;
                }
            }
            call.times = twins.len();
            if let Some(callback) = &first.callback {
                let args = callback.args.iter().map(|slot| self.values.terms.get(slot).cloned());
                call.callback = Some((callback.position, args.collect::<Option<_>>()?));
            }
            let answer = match self.values.answers.get(&first.answer)? {
                Answer::Echoes(position)
                    if let Some(given) = call.args[*position].expected.term()
                        && !matches!(given, Term::New { .. }) =>
                {
                    Answer::Returns(vec![given])
                }
                answer => answer.clone(),
            };
            stubs.push((call, answer));
        }
        Some(stubs)
    }

    pub fn outcome(&mut self, signature: &Signature, ending: &Ending) -> Option<Check> {
        match ending {
            Ending::Fails(error) => Some(Check::Fails(self.failure(error))),
            // The function hands on the nothing that its last call returns, which is the mock's doing.
            Ending::Returns(values)
                if matches!(values[..], [Value { data: Data::Undefined, source: Source::Computed(None) }])
                    && self.trace.calls.last().is_some_and(|call| !self.has_answer(call)) =>
            {
                None
            }
            Ending::Returns(values) => {
                let results =
                    values.iter().zip(&signature.results).map(|(value, ty)| self.expected(value, ty)).collect_vec();
                if let ([value], [Expected { ty, value: ExpectedValue::Object { .. } }]) = (&values[..], &results[..])
                    && self.names.behaviour().error_style == ErrorStyle::Exception
                {
                    self.result = Some((value.clone(), ty.clone()));
                }
                results.iter().any(Expected::is_known).then_some(Check::Returns(results))
            }
        }
    }

    fn has_answer(&self, call: &StubbedCall) -> bool {
        !matches!(self.values.answers.get(&call.answer), Some(Answer::Default))
    }

    pub fn failure(&mut self, error: &Value) -> Failure {
        let ty = match &error.data {
            Data::Error { .. } if self.names.behaviour().error_style == ErrorStyle::ReturnedValue => None,
            Data::Text(_) if self.names.behaviour().error_style == ErrorStyle::ReturnedValue => {
                Some(self.names.resolver.primitive(self.names.file, lacuna_ir::PrimitiveKind::Text))
            }
            Data::Error { path, .. } => Some(Ty::Foreign(*path, Default::default())),
            Data::Pointer(object) => object.ty.map(|ty| Ty::Pointer(Ty::instance(ty).into())),
            data => data.object().and_then(|object| object.ty).map(Ty::instance),
        };
        let class = error.data.object().and_then(|object| object.ty);
        let own_getters = class.map(|class| self.names.resolver.members_named(class, "getMessage".into()));
        let is_panic = self.names.behaviour().error_style == ErrorStyle::ReturnedValue && error.data.text().is_some();
        let message = match own_getters.as_deref() {
            _ if is_panic => error.data.text().map(Into::into),
            None | Some([]) => self.reader.message_of(error),
            Some(&[getter]) if self.names.resolver[getter].params.is_empty() && self.names.semantics().overloads => {
                self.reader.call(getter, error).and_then(|message| message.data.text().map(Into::into))
            }
            Some(_) => None,
        };
        let mut chain =
            std::iter::successors(Some(error.clone()), |error| error.data.error_details()?.cause.clone()).enumerate();
        let cause = chain.find_map(|(depth, error)| {
            let term = self.variable_of(&error).map(Term::Variable);
            let sentinel = || (error.data.scalar().is_none()).then(|| self.term(&error, &Ty::Unknown))?;
            Some((depth, term.or_else(sentinel)?))
        });
        // An exception's test looks only at the direct cause.
        let cause =
            cause.filter(|cause| cause.0 < 2 || self.names.behaviour().error_style == ErrorStyle::ReturnedValue);
        let wraps = cause.as_ref().is_some_and(|cause| cause.0 > 0);
        Failure {
            ty: ty.and_then(|ty| self.names.spelled(&ty).ok()),
            message: message.filter(|_| cause.is_none() || wraps).map(|message| message.to_string()),
            cause: cause.map(|cause| cause.1),
            wraps,
            fields: self.error_fields(error),
        }
    }

    /// The checks of the input objects that the call has changed.
    pub fn states(&mut self, has_failed: bool) -> Vec<Check> {
        // What a failed call leaves in its arguments is an accident.
        let matters = |slot: Slot| self.values.terms.contains_key(&slot) && !(has_failed && slot.is_argument());
        let givens = self.values.givens.iter().enumerate().filter(|given| matters(given.1.slot));
        let state = |(position, given): (usize, &crate::inputs::Given)| {
            Some(Check::State(position, Expected { ty: given.ty.clone(), value: self.changes(given.slot)? }))
        };
        givens.filter_map(state).collect()
    }

    /// Verifies the calls that the stubs and the other checks do not prove.
    pub fn verifications(&mut self, mocking: Mocking, has_failed: bool) -> Vec<Check> {
        let trace = self.trace;
        let own = trace.calls.iter().filter(|call| call.is_by_subject && !self.is_incidental(call.mock)).collect_vec();
        let mut checks = Vec::new();
        for first in own.iter().unique_by(|call| (call.mock, call.method.name)) {
            let calls =
                own.iter().copied().filter(|call| (call.mock, call.method.name) == (first.mock, first.method.name));
            let calls = calls.collect_vec();
            let was_pinned = self.is_pinned;
            let Some(each) = calls.iter().map(|call| self.mock_call(call)).collect::<Option<Vec<_>>>() else {
                continue;
            };
            // A mock that is an object literal finds the call that fits a pattern, so each call is checked by itself.
            let matches_by_pattern = self.names.semantics().typing.erased
                && each.iter().all(|call| call.args.iter().all(|arg| arg.expected.value != ExpectedValue::Anything));
            let is_exact = |call: &MockCall| call.args.iter().all(|arg| arg.expected.term().is_some());
            let has_parts = each
                .iter()
                .flat_map(|call| &call.args)
                .any(|arg| arg.expected.is_known() && arg.expected.term().is_none());
            let is_scalar = first
                .method
                .result
                .core()
                .kind()
                .is_some_and(|kind| kind != PrimitiveKind::Text && kind != PrimitiveKind::Error);
            let is_command = match Verb::of(&first.method.name) {
                Verb::Query => !first.is_used,
                Verb::Unknown => !first.is_used || !is_scalar,
                _ => true,
            };
            let has_threw = matches!(self.values.answers.get(&first.answer), Some(Answer::Throws(_)));
            let stub_proves_arguments = first.args.is_empty() || (mocking.matches_arguments && !has_parts);
            let is_needed = match has_failed {
                true => !first.is_used && !has_threw,
                false => is_command || !stub_proves_arguments,
            };
            if !is_needed {
                self.is_pinned = was_pinned;
            } else if each.iter().all(is_exact) || each.len() == 1 || matches_by_pattern {
                let distinct = each.iter().enumerate().filter(|(at, call)| !each[..*at].contains(call));
                checks.extend(
                    distinct.map(|(_, call)| {
                        Check::Called(call.clone(), each.iter().filter(|it| *it == call).count().max(1))
                    }),
                );
            } else if let Some(mut call) = self.common_call(&calls).filter(|_| is_command) {
                call.args
                    .iter_mut()
                    .filter(|arg| arg.expected.term().is_none())
                    .for_each(|arg| arg.expected.value = ExpectedValue::Anything);
                checks.push(Check::Called(call, calls.len()));
            }
        }
        // The commands matter most, and usually come last.
        while checks.len() > MAX_VERIFICATIONS
            && let Some(query) =
                checks.iter().rposition(|check| matches!(check, Check::Called(call, _) if is_query(&call.method)))
        {
            checks.remove(query);
        }
        checks.truncate(MAX_VERIFICATIONS);
        checks
    }

    fn is_incidental(&self, mock: Slot) -> bool {
        let given = self.values.givens.iter().find(|given| given.slot == mock);
        given.is_some_and(|given| {
            let ty = if let PlanType::Named { name, .. } = &given.ty { name.last() } else { given.role };
            [ty, given.role].iter().any(|name| {
                name.to_snake_case().rsplit('_').next().is_some_and(|word| INCIDENTAL_WORDS.contains(&word))
            })
        })
    }

    /// The call that all of `calls` match. An argument in which they differ matches anything.
    fn common_call(&mut self, calls: &[&StubbedCall]) -> Option<MockCall> {
        let mut common = self.mock_call(calls.first()?)?;
        for call in &calls[1..] {
            for (ours, theirs) in common.args.iter_mut().zip(self.mock_call(call)?.args) {
                if ours.expected.ty != theirs.expected.ty && self.names.semantics().overloads {
                    ours.expected.ty = PlanType::Unnamed;
                }
                if *ours != theirs {
                    ours.expected.value = ExpectedValue::Anything;
                }
            }
        }
        Some(common)
    }

    /// What is known about an argument of a mock. The result's members are checked already, so it is only named.
    fn argument(&mut self, value: &Value, ty: &Ty) -> Expected {
        let expected = as_literal(self.expected(value, ty));
        let is_result = self.result.as_ref().is_some_and(|(result, own)| {
            result.data.is_same(&value.data) && (*own == expected.ty || self.names.semantics().typing.erased)
        });
        if is_result { Expected { value: ExpectedValue::Result, ..expected } } else { expected }
    }

    fn mock_call(&mut self, call: &StubbedCall) -> Option<MockCall> {
        let &Term::Variable(mock) = self.values.terms.get(&call.mock)? else { return None };
        let method = &call.method;
        let args = method.params.iter().zip(&call.args).map(|(param, value)| Argument {
            name: param.name,
            is_named: param.is_named,
            expected: self.argument(value, &param.ty),
        });
        Some(MockCall {
            mock,
            method: method.name,
            args: args.collect(),
            results: results_in(&method.result).iter().map(|ty| self.names.ty_or_unnamed(ty)).collect(),
            is_async: method.is_async,
            is_overloaded: method.is_overloaded,
            is_property: method.is_property,
            changes_targets: call.has_changed_targets(),
            times: 1,
            callback: None,
        })
    }
}

/// Whether a check can tell right from wrong by more than that some call was made.
pub fn is_telling(check: &Check) -> bool {
    match check {
        Check::Called(call, _) => call.args.is_empty() || call.args.iter().any(|arg| arg.expected.is_known()),
        Check::Fails(Failure { ty, message, cause, .. }) => ty.is_some() || message.is_some() || cause.is_some(),
        Check::Returns(_) | Check::Replies(_) | Check::State(..) | Check::NotCalled(_) => true,
        Check::Probe(_) => false,
    }
}

/// Turns a list or a set whose elements are all known into one term, which a mock can match without capturing it.
fn as_literal(expected: Expected) -> Expected {
    let has_equality = match &expected.ty {
        PlanType::Named { name, .. } => matches!(name.last().as_str(), "List" | "Set"),
        ty => matches!(ty, PlanType::List(_)),
    };
    let ExpectedValue::List { items, .. } = &expected.value else { return expected };
    match items.iter().map(Expected::term).collect::<Option<Vec<_>>>().filter(|items| has_equality && !items.is_empty())
    {
        Some(items) => {
            Expected { value: ExpectedValue::Equal(Term::List { ty: expected.ty.clone(), items }), ..expected }
        }
        None => expected,
    }
}
