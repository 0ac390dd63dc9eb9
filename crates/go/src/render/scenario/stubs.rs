//! Gives a hand-written stub its answers, and checks the calls that it has recorded.

use itertools::Itertools;
use lacuna_ir::scenario::{Answer, Check, Expected, ExpectedValue, Method, MockCall};
use lacuna_ir::{PlanType, Term};
use lacuna_language::render::{RenderResult, ScenarioSpelling, block, comma_separated, unwritable};

use super::fixture::{type_name, upper_first};
use super::literals::is_any;
use super::stub_types::{StubType, has_default, parameter_names, recorded};
use super::{Statements, is_context};
use crate::render::checks::{is_comparable, is_nil, place_of};
use crate::render::terms::{TYPED, UNTYPED};

/// gofmt breaks a function literal that is longer than this.
const MAX_ONE_LINE: usize = 90;
/// An argument gets a variable if this many checks read its fields.
const MIN_SHARED_USES: usize = 3;

impl Statements<'_, '_> {
    /// Sets the function that answers all calls of a method. It is written at the method's first stub.
    pub fn stub(&mut self, stub: &StubType, call: &MockCall) -> RenderResult {
        let method = stub.method(call.method)?;
        let all = self.scenario.stubs().filter(|(other, _)| (other.mock, other.method) == (call.mock, call.method));
        let all = all.collect_vec();
        let is_default = |(call, answer): &(&MockCall, &Answer)| {
            call.callback.is_none() && !matches!(answer, Answer::Returns(results) if !results.iter().all(is_nil))
        };
        if all[0].0 != call || (has_default(method) && all.iter().all(is_default)) {
            return Ok(String::new());
        }
        let outer = self.scope().names.clone();
        let names = self.parameters_in_test(method);
        let mut is_read = vec![false; names.len()];
        let mut answers = Vec::new();
        for (call, answer) in &all {
            answers.push(self.answer(method, call, answer, &names, &mut is_read)?);
        }
        let mut body = answers.pop().unwrap_or_default();
        for ((call, _), answer) in all.iter().zip(answers).rev() {
            if answer != body {
                let condition = self.condition(method, call, &all, &names, &mut is_read)?;
                body.insert_str(0, &block(&format!("if {condition}"), &answer, ""));
            }
        }
        if self.scope().set_up.is_empty() {
            self.scope().names = outer;
        }
        let function = self.function_literal(method, &names, &is_read, &body)?;
        Ok(format!("{}.{} = {function}\n", self.read(call.mock), stub.field(method, "Func")))
    }

    /// Reserves names for a method's parameters that hide none of the test's variables, except its context.
    pub fn parameters_in_test(&mut self, method: &Method) -> Vec<String> {
        let name = |name: String| match name.as_str() {
            "ctx" => name,
            _ => self.scope().names.fresh(&[&name, &format!("{name}Arg")]),
        };
        parameter_names(method).into_iter().map(name).collect()
    }

    /// A function with the method's signature. Only the parameters that `body` reads get their names.
    pub fn function_literal(
        &mut self,
        method: &Method,
        names: &[String],
        is_read: &[bool],
        body: &str,
    ) -> RenderResult {
        let head = self.function_head(method, names, is_read)?;
        Ok(match body.lines().exactly_one() {
            Ok(line) if head.len() + line.len() <= MAX_ONE_LINE => format!("{head} {{ {line} }}"),
            _ => block(&head, body, "").trim_end().into(),
        })
    }

    pub fn function_head(&mut self, method: &Method, names: &[String], is_read: &[bool]) -> RenderResult {
        let names = names.iter().zip(is_read).map(|(name, &is_read)| if is_read { name.clone() } else { "_".into() });
        let names = Some(names.collect_vec()).filter(|_| is_read.contains(&true));
        Ok(format!("func{}", self.renderer.method_signature(method, names.as_deref())?))
    }

    /// The statements that answer a call. `names` are the function's parameters, and `is_read` says which it uses.
    pub fn answer(
        &mut self,
        method: &Method,
        call: &MockCall,
        answer: &Answer,
        names: &[String],
        is_read: &mut [bool],
    ) -> RenderResult {
        if let Some((position, args)) = &call.callback {
            is_read[*position] = true;
            return self.callback(method, *position, args, names, is_read);
        }
        let results = match answer {
            Answer::Returns(results) => comma_separated(results.iter().zip(&method.results), |(result, ty)| {
                self.renderer.terms.term(result, place_of(result, ty))
            })?,
            Answer::Echoes(position) if !method.is_variadic => {
                is_read[*position] = true;
                names[*position].clone()
            }
            Answer::Default if method.results.is_empty() => return Ok(String::new()),
            _ => return unwritable("a stub's answer"),
        };
        Ok(format!("return {results}\n"))
    }

    /// The statements that call the parameter at `position` with `args`, and return what it returns.
    fn callback(
        &mut self,
        method: &Method,
        position: usize,
        args: &[Term],
        names: &[String],
        is_read: &mut [bool],
    ) -> RenderResult {
        let PlanType::Function { params, results } = &method.params[position].1 else {
            return unwritable("a callback of a named type");
        };
        let context = method.params.iter().position(|(_, ty)| is_context(ty));
        let args = comma_separated(args.iter().zip(params), |(arg, ty)| match context {
            Some(context) if is_context(ty) => {
                is_read[context] = true;
                Ok(names[context].clone())
            }
            _ => self.renderer.terms.term(arg, place_of(arg, ty)),
        })?;
        let call = format!("{}({args})", names[position]);
        Ok(match results.len() - method.results.len() {
            0 if results.is_empty() => format!("{call}\n"),
            0 => format!("return {call}\n"),
            ignored => format!("{}err := {call}\nreturn err\n", "_, ".repeat(ignored)),
        })
    }

    /// The condition on the parameters that tells a call from the method's other calls.
    fn condition(
        &mut self,
        method: &Method,
        call: &MockCall,
        all: &[(&MockCall, &Answer)],
        names: &[String],
        is_read: &mut [bool],
    ) -> RenderResult {
        let fixed = method.params.len() - usize::from(method.is_variadic);
        let value_in =
            |call: &MockCall, position: usize| call.args.get(position)?.expected.term().filter(is_comparable);
        let is_telling = |&position: &usize| {
            let values = all.iter().map(|(other, _)| value_in(other, position)).collect_vec();
            let own = value_in(call, position);
            !is_any(&method.params[position].1)
                && values.iter().all(Option::is_some)
                && values.iter().filter(|&value| *value == own).count() == 1
        };
        let Some((position, value)) = (0..fixed).find(is_telling).and_then(|at| Some((at, value_in(call, at)?))) else {
            return unwritable("a stub that tells its calls apart");
        };
        is_read[position] = true;
        Ok(format!("{} == {}", names[position], self.renderer.terms.term(&value, TYPED)?))
    }

    /// Checks the number of a method's calls at its first verification, and then the arguments of each call.
    pub fn stub_verification(&mut self, stub: &StubType, call: &MockCall, times: usize) -> RenderResult {
        let method = stub.method(call.method)?;
        let is_alike = |other: &MockCall| (other.mock, other.method) == (call.mock, call.method);
        let stubs = self.scenario.stubs().map(|(other, _)| other).filter(|other| is_alike(other));
        let total: usize = stubs.map(|other| other.times).sum();
        let checked = self.scenario.checks.iter().filter_map(|check| match check {
            Check::Called(other, _) if is_alike(other) => Some(other),
            _ => None,
        });
        let mut checked = checked.collect_vec();
        if checked.len() == 1 && times == total {
            checked = vec![call; total];
        }
        if checked.first().is_some_and(|first| *first != call) {
            return Ok(String::new());
        }
        let calls = format!("{}.{}", self.read(call.mock), stub.field(method, "Calls"));
        let positions = recorded(method);
        let whole = |count: usize| Term::untyped(lacuna_ir::Literal::int(count as i64));
        if positions.is_empty() {
            let int = PlanType::Primitive(crate::semantics::SEMANTICS.primitive("int").ok_or("Go has an int")?);
            return self.equality(&calls, &int, &whole(total));
        }
        if times == 0 || checked.len() != total {
            return self.size(&calls, total);
        }
        if let Some(check) = self.check_of_all_calls(method, &calls, &checked)? {
            return Ok(check);
        }
        let mut checks = self.size(&calls, total)?;
        let names = parameter_names(method);
        for (index, call) in checked.iter().enumerate() {
            for (position, arg) in call.args.iter().enumerate() {
                let declared = position.min(method.params.len() - 1);
                if !positions.contains(&declared) || !arg.expected.is_known() {
                    continue;
                }
                let field = if positions.len() > 1 { format!(".{}", names[declared]) } else { String::new() };
                let mut actual = format!("{calls}[{index}]{field}");
                let mut ty = &method.params[declared].1;
                if let (PlanType::List(element), true) = (ty, method.is_variadic && declared + 1 == method.params.len())
                {
                    actual += &format!("[{}]", position - declared);
                    ty = element;
                }
                checks += &self.recorded_check(&actual, ty, &arg.expected)?;
            }
        }
        Ok(checks)
    }

    /// Checks a recorded argument. One that takes many statements is put into a variable first.
    fn recorded_check(&mut self, actual: &str, declared: &PlanType, expected: &Expected) -> RenderResult {
        let checks = self.argument_check(actual, declared, expected)?;
        let member = format!("{actual}.");
        let noun = type_name(declared).filter(|_| checks.matches(&member).count() >= MIN_SHARED_USES);
        let Some(noun) = noun.filter(|_| self.renderer.style.testify.is_some()) else { return Ok(checks) };
        let name = self
            .scope()
            .names
            .fresh(&[&format!("got{}", upper_first(&noun)), &format!("passed{}", upper_first(&noun))]);
        Ok(format!("{name} := {actual}\n{}", checks.replace(actual, &name)))
    }

    /// Compares the recorded calls with one literal, if each of their arguments has one.
    fn check_of_all_calls(
        &mut self,
        method: &Method,
        calls: &str,
        checked: &[&MockCall],
    ) -> Result<Option<String>, String> {
        let positions = recorded(method);
        let plain = |call: &&MockCall| {
            let value = |&position: &usize| {
                let expected = &call.args.get(position)?.expected;
                let is_plain = !matches!(expected.value, ExpectedValue::Same(_)) && !is_any(&expected.ty);
                super::literals::literal(expected).filter(|_| is_plain && expected.ty == method.params[position].1)
            };
            positions.iter().map(value).collect::<Option<Vec<_>>>()
        };
        let Some(rows) = checked.iter().map(plain).collect::<Option<Vec<_>>>().filter(|_| !method.is_variadic) else {
            return Ok(None);
        };
        let Some(super::Double::Stub(stub)) = self.doubles.get(&checked[0].mock).cloned() else { return Ok(None) };
        let list = match positions[..] {
            [only] => {
                let ty = PlanType::List(Box::new(method.params[only].1.clone()));
                self.renderer.terms.term(&Term::List { ty, items: rows.concat() }, UNTYPED)?
            }
            _ => {
                let names = parameter_names(method);
                let rows = comma_separated(&rows, |row| {
                    let fields = comma_separated(positions.iter().zip(row), |(&position, value)| {
                        Ok(format!("{}: {}", names[position], self.renderer.terms.term(value, TYPED)?))
                    })?;
                    Ok(format!("{{{fields}}}"))
                })?;
                format!("[]{}{{{rows}}}", super::stub_types::call_type_name(&stub, method))
            }
        };
        self.equality(calls, &PlanType::List(Box::new(PlanType::Unnamed)), &Term::Written(list)).map(Some)
    }

    /// Checks an argument that is held with the static type `declared`, which may be wider than its own.
    pub fn argument_check(&mut self, actual: &str, declared: &PlanType, expected: &Expected) -> RenderResult {
        if expected.ty == *declared || expected.term().is_some() && !is_any(declared) {
            return self.expectation(actual, expected);
        }
        match &expected.value {
            _ if !is_any(declared) || is_any(&expected.ty) => Ok(String::new()),
            ExpectedValue::Equal(Term::Literal { .. }) | ExpectedValue::Same(_) => {
                self.expectation(actual, &Expected { ty: declared.clone(), ..expected.clone() })
            }
            _ if super::literals::literal(expected).is_some() => self.expectation(actual, expected),
            _ => {
                let ty = self.ty(&expected.ty)?;
                self.expectation(&format!("{actual}.({ty})"), expected)
            }
        }
    }
}
