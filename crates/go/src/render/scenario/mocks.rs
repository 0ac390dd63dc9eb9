//! Sets expectations on the project's own testify, mockery and gomock mocks.
//!
//! ```go
//! repo.On("Find", mock.Anything, int64(7)).Return(member, nil).Once()
//! repo.EXPECT().Find(gomock.Any(), int64(7)).Return(member, nil)
//! ```

use itertools::Itertools;
use lacuna_ir::scenario::{Answer, Check, Expected, ExpectedValue, Method, MockCall};
use lacuna_ir::{PlanType, Sym, Term, TypeKind};
use lacuna_language::render::{RenderResult, ScenarioSpelling, block, comma_separated, unwritable};

use super::expectations::ARGUMENT;
use super::fixture::upper_first;
use super::generated::GeneratedMock;
use super::literals::{is_any, literal};
use super::{Double, Statements, is_context};
use crate::render::checks::{is_nil, is_printable};
use crate::render::terms::text;

impl<'r> Statements<'r, '_> {
    pub fn new_mock(&mut self, mock: &GeneratedMock) -> RenderResult {
        let Some(constructor) = &mock.constructor else {
            return Ok(format!("new({})", self.renderer.terms.named(&mock.name)?));
        };
        let argument = if mock.is_testify() { self.scope().t.clone() } else { self.controller(mock)? };
        Ok(format!("{}({argument})", self.renderer.terms.named(constructor)?))
    }

    /// The variable for gomock's controller, which is declared before the first mock.
    fn controller(&mut self, mock: &GeneratedMock) -> RenderResult {
        if let Some(controller) = &self.controller {
            return Ok(controller.clone());
        }
        let t = self.scope().t.clone();
        let name = self.scope().names.clone().fresh(&["ctrl", "mockCtrl"]);
        let mut statements = format!("{name} := {}({t})\n", self.of_library(mock, "NewController")?);
        if mock.needs_finish {
            statements += &format!("{t}.Cleanup({name}.Finish)\n");
        }
        self.scope().set_up += &statements;
        Ok(self.controller.insert(name).clone())
    }

    /// The verification that is about the same calls as a stub, if the scenario has one.
    fn verification_of(&self, stub: &MockCall) -> Option<&'r MockCall> {
        let agrees = |call: &MockCall| {
            let mut args = call.args.iter().zip(&stub.args);
            (call.mock, call.method) == (stub.mock, stub.method)
                && args.all(|(own, other)| other.expected.term().is_none_or(|term| own.expected.term() == Some(term)))
        };
        self.scenario.checks.iter().find_map(|check| match check {
            Check::Called(call, _) if agrees(call) => Some(call),
            _ => None,
        })
    }

    pub fn mock_expectation(&mut self, mock: &GeneratedMock, call: &MockCall, answer: &Answer) -> RenderResult {
        let Some(method) = mock.interface.methods.iter().find(|method| method.name == call.method) else {
            return unwritable("a stub for a method whose types cannot be named");
        };
        let verified = self.verification_of(call).filter(|_| call.times == 1);
        let outer = self.scope().names.clone();
        let names = self.parameters_in_test(method);
        let mut is_read = vec![false; names.len()];
        let needs_function = call.callback.is_some() || matches!(answer, Answer::Echoes(_));
        let mut function_body =
            needs_function.then(|| self.answer(method, call, answer, &names, &mut is_read)).transpose()?;
        self.scope().names = outer;

        let mut matchers = Vec::new();
        let mut captured = Vec::new();
        for (position, arg) in verified.unwrap_or(call).args.iter().enumerate() {
            let value = matched_value(&arg.expected, call.changes_targets);
            let is_checked_later = value.is_none() && verified.is_some() && arg.expected.is_known();
            if is_checked_later && !method.is_variadic && !is_context(&arg.expected.ty) && !is_any(&arg.expected.ty) {
                captured.push(position);
            }
            matchers.push(match value {
                Some(value) if is_nil(&value) && !mock.is_testify() => self.of_library(mock, "Nil")? + "()",
                Some(value) => self.typed(&value, &arg.expected.ty)?,
                None if mock.is_testify() => self.of_library(mock, "Anything")?,
                None => self.of_library(mock, "Any")? + "()",
            });
        }
        let receiver = self.read(call.mock);
        let mut statement = match mock.is_testify() {
            true => format!("{receiver}.On({})", [text(&call.method)].iter().chain(&matchers).join(", ")),
            false => format!("{receiver}.EXPECT().{}({})", call.method, matchers.join(", ")),
        };
        if let Some(verified) = verified.filter(|_| !captured.is_empty()) {
            statement += &self.capture(mock, method, verified, &captured, &names)?;
        }
        if let Some(body) = function_body.take() {
            if mock.is_testify() && !(mock.is_generated && method.results.len() == 1) {
                return unwritable("a testify mock that computes its answer");
            }
            let function = self.function_literal(method, &names, &is_read, &body)?;
            statement += &format!(".{}({function})", if mock.is_testify() { "Return" } else { "DoAndReturn" });
        } else if let Answer::Returns(results) = answer {
            let results = comma_separated(results.iter().zip(&method.results), |(result, ty)| match is_nil(result) {
                true if mock.is_generated => Ok("nil".into()),
                _ => self.typed(result, ty),
            })?;
            statement += &format!(".Return({results})");
        }
        match call.times {
            1 if mock.is_testify() => statement += ".Once()",
            1 => {}
            times => statement += &format!(".Times({times})"),
        }
        Ok(statement + "\n")
    }

    fn of_library(&mut self, mock: &GeneratedMock, name: &str) -> RenderResult {
        self.renderer.terms.imports.standard(&mock.library, name)
    }

    /// Spells a value for a place of type `any`, so that it has exactly the type `ty`.
    fn typed(&mut self, value: &Term, ty: &PlanType) -> RenderResult {
        match ty {
            PlanType::Pointer(_) if is_nil(value) => Ok(format!("({})(nil)", self.ty(ty)?)),
            PlanType::List(_) | PlanType::Map(..) | PlanType::Named { kind: Some(TypeKind::Defined), .. }
                if is_nil(value) =>
            {
                Ok(format!("{}(nil)", self.ty(ty)?))
            }
            _ => self.renderer.terms.term(value, ARGUMENT),
        }
    }

    /// Declares a variable for each argument at `positions`, and returns the chained call that fills them.
    fn capture(
        &mut self,
        mock: &GeneratedMock,
        method: &Method,
        call: &'r MockCall,
        positions: &[usize],
        names: &[String],
    ) -> RenderResult {
        let mut body = String::new();
        let args = self.scope().names.clone().fresh(&["args", "arguments"]);
        for &position in positions {
            let own = &call.args[position].expected.ty;
            let ty = self.ty(own)?;
            let noun = super::fixture::type_name(own).unwrap_or_else(|| names[position].clone());
            let variable =
                self.scope().names.fresh(&[&format!("got{}", upper_first(&noun)), &format!("{}Arg", names[position])]);
            self.scope().set_up += &format!("var {variable} {ty}\n");
            body += &match mock.is_testify() {
                true => format!("{variable} = {args}.Get({position}).({ty})\n"),
                false if *own == method.params[position].1 => format!("{variable} = {}\n", names[position]),
                false => format!("{variable} = {}.({ty})\n", names[position]),
            };
            self.captures.push((call, position, variable));
        }
        if mock.is_testify() {
            let head = format!(".Run(func({args} {})", self.of_library(mock, "Arguments")?);
            return Ok(block(&head, &body, ")").trim_end().into());
        }
        let is_read = (0..names.len()).map(|position| positions.contains(&position)).collect_vec();
        let without_results = Method { results: Vec::new(), ..method.clone() };
        let head = format!(".Do({}", self.function_head(&without_results, names, &is_read)?);
        Ok(block(&head, &body, ")").trim_end().into())
    }

    /// Checks the arguments that the mock has captured. The mock itself checks the rest, and rejects any other call.
    pub fn mock_verification(&mut self, mock: &GeneratedMock, call: &MockCall, times: usize) -> RenderResult {
        if times == 0 && mock.is_testify() {
            let (receiver, t) = (self.read(call.mock), self.scope().t.clone());
            return Ok(format!("{receiver}.AssertNumberOfCalls({t}, {}, 0)\n", text(&call.method)));
        }
        let captures = self.captures.iter().filter(|capture| capture.0 == call).cloned().collect_vec();
        let mut checks = String::new();
        for (_, position, variable) in captures {
            checks += &self.expectation(&variable, &call.args[position].expected)?;
            if !super::words(&checks).any(|word| word == variable) {
                return unwritable("a check of an argument whose type is not known");
            }
        }
        Ok(checks)
    }

    /// Checks that each testify mock got the calls that it expects.
    pub fn closing_verifications(&mut self) -> String {
        let is_testify =
            |mock: &usize| matches!(self.doubles.get(mock), Some(Double::Generated(it)) if it.is_testify());
        let mocks = self.scenario.stubs().map(|(call, _)| call.mock).unique().filter(is_testify).collect_vec();
        let t = self.scope().t.clone();
        mocks.into_iter().map(|mock| format!("{}.AssertExpectations({t})\n", self.read(mock))).collect()
    }
}

/// The value with which a mock can match an argument when it is called. What a pointer leads to may change afterwards,
/// and is only known as it is at the end. Such a pointer is matched only if it is the very same.
fn matched_value(expected: &Expected, changes_targets: bool) -> Option<Term> {
    if is_context(&expected.ty) || !is_printable(&expected.ty) {
        return None;
    }
    let value = literal(expected)?;
    let has_pointer = value.find_map(&|part| matches!(part, Term::AddressOf(_)).then_some(())).is_some();
    let is_flat = |(_, field): &(Sym, Term)| {
        let is_shared =
            |part: &Term| matches!(part, Term::AddressOf(_) | Term::List { .. } | Term::Map { .. } | Term::Variable(_));
        field.find_map(&|part| is_shared(part).then_some(())).is_none()
    };
    let is_settled = matches!(&value, Term::AddressOf(target)
        if !changes_targets && matches!(&**target, Term::Record { fields, .. } if fields.iter().all(is_flat)));
    (matches!(expected.value, ExpectedValue::Equal(_)) || !has_pointer || is_settled).then_some(value)
}
