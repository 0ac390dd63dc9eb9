//! Renders the mock functions of Vitest and Jest: their creation, their answers, and the checks of their calls.

use itertools::Itertools;
use lacuna_ir::scenario::{Answer, Arrangement, Check, MockCall, Scenario};
use lacuna_ir::{Literal, PlanType, Sym, Term};
use lacuna_language::render::{RenderResult, comma_separated};

use super::literals::is_closed;
use super::runner::Runner;
use super::scenarios::Statements;
use super::style::Assertions;
use super::suites::TestRenderer;

/// The name of the method that stands for calling a mock itself.
pub const ITSELF: &str = "()";

/// The name of the method that stands for calling a mock with `new`.
const CONSTRUCTS: &str = "new";

const ASYNC_TYPE: &str = "AsyncMethod";
const ASYNC_SIGNATURE: &str = "(...args: unknown[]) => Promise<unknown>";

/// What the type of a mock function has to allow.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MockKind {
    Plain,
    Promise,
    /// The stub calls the function that it is given.
    Runner,
}

impl TestRenderer<'_> {
    /// The scenario in which each mocked class is a plain mock function, which Jest lets the code call with `new`.
    pub fn without_constructor_calls(&self, scenario: &Scenario) -> Result<Scenario, String> {
        let mut scenario = scenario.clone();
        let stubbed = scenario
            .arrange
            .iter_mut()
            .filter_map(|step| if let Arrangement::Stub(call, _) = step { Some(call) } else { None });
        let verified = scenario.checks.iter_mut().filter_map(|check| match check {
            Check::Called(call, _) | Check::NotCalled(call) => Some(call),
            _ => None,
        });
        for call in stubbed.chain(verified).filter(|call| call.method == CONSTRUCTS) {
            if self.terms.style.runner != Runner::Jest
                || scenario.fixture.as_ref().is_some_and(|it| it.existing.is_some())
            {
                return Err("it needs a mock that can be called with `new`".into());
            }
            call.method = ITSELF.into();
        }
        Ok(scenario)
    }

    /// The expression for `vi` or `jest`.
    pub fn mock_library(&mut self) -> RenderResult {
        let style = self.terms.style;
        match style.runner {
            _ if !style.runner.is_like_jest() || style.assertions != Assertions::Expect => {
                Err("it needs mocks, and the tests beside it do not use the `expect` of Vitest or Jest".into())
            }
            Runner::Vitest => self.runner_function(&["vi"]),
            // In a native ES module, `jest` is not a global.
            _ if style.is_module => Ok(self.terms.imports.of_library(style.runner.module(), "jest")),
            _ => self.runner_function(&["jest"]),
        }
    }

    /// With the types of `@jest/globals`, a mock takes and returns `unknown` unless it is declared otherwise.
    fn has_strict_mock_types(&self) -> bool {
        let style = self.terms.style;
        style.runner == Runner::Jest && style.has_types && (style.is_module || !style.has_globals)
    }

    /// Creates a mock function.
    pub fn mock_function(&mut self, kind: MockKind) -> RenderResult {
        let is_strict = self.has_strict_mock_types();
        let ty = match kind {
            MockKind::Promise if is_strict => format!("<{}>", self.async_type()),
            MockKind::Runner if is_strict => "<(work: (transaction: unknown) => unknown) => unknown>".into(),
            _ => String::new(),
        };
        Ok(format!("{}.fn{ty}()", self.mock_library()?))
    }

    /// The name of the type of a mock function that returns a promise. The file gets that type if it has none.
    fn async_type(&mut self) -> String {
        if self.file.is_some_and(|file| file.text.contains(&format!("\ntype {ASYNC_TYPE} = {ASYNC_SIGNATURE}"))) {
            return ASYNC_TYPE.into();
        }
        self.async_type.get_or_insert_with(|| self.terms.imports.reserve(&[ASYNC_TYPE])).clone()
    }

    /// The declaration of that type, if the new tests need it.
    pub fn async_type_code(&self) -> Option<String> {
        Some(format!(
            "type {} = {ASYNC_SIGNATURE}{}\n",
            self.async_type.as_ref()?,
            self.terms.style.formatting.semicolon
        ))
    }

    /// Creates a mock from the code for its members. One of them may be the mock function that the mock itself is.
    pub fn mock_object(&mut self, members: Vec<(&str, String)>) -> String {
        let (itself, members): (Vec<_>, Vec<_>) = members.into_iter().partition(|member| member.0 == ITSELF);
        match itself.into_iter().next() {
            Some((_, function)) if members.is_empty() => function,
            Some((_, function)) => {
                format!("{}.assign({function}, {})", self.terms.imports.global("Object"), self.terms.object(members))
            }
            None => self.terms.object(members),
        }
    }
}

impl Statements<'_, '_> {
    /// Each method of a mock that the scenario stubs or verifies.
    pub fn methods_of(&self, mock: usize) -> Vec<(Sym, MockKind)> {
        let scenario = self.scenario;
        let steps = scenario.fixture.iter().flat_map(|fixture| &fixture.steps).chain(&scenario.arrange);
        let stubbed = steps.filter_map(|step| if let Arrangement::Stub(call, _) = step { Some(call) } else { None });
        let verified = scenario.checks.iter().filter_map(|check| match check {
            Check::Called(call, _) | Check::NotCalled(call) => Some(call),
            _ => None,
        });
        let calls = stubbed.chain(verified).filter(|call| call.mock == mock).collect_vec();
        let has_answer = |call: &MockCall| {
            let mut steps = scenario.fixture.iter().flat_map(|fixture| &fixture.steps).chain(&scenario.arrange);
            steps
                .any(|step| matches!(step, Arrangement::Stub(own, answer) if own == call && *answer != Answer::Default))
        };
        let kind_of = |call: &&MockCall| match (&call.callback, call.is_async) {
            (Some(_), _) => MockKind::Runner,
            (_, true) if has_answer(call) && !self.is_mixed(call) => MockKind::Promise,
            _ => MockKind::Plain,
        };
        let kind = |method: Sym| calls.iter().filter(|call| call.method == method).map(kind_of).max();
        calls.iter().map(|call| call.method).unique().filter_map(|method| Some((method, kind(method)?))).collect()
    }

    /// Creates a mock that belongs to one test, with these properties.
    pub fn own_mock(&mut self, mock: usize, properties: &[(Sym, Term)]) -> RenderResult {
        let mut members = Vec::new();
        for (name, value) in properties {
            members.push((name.as_str(), self.unannotated_term(value)?));
        }
        for (method, kind) in self.methods_of(mock) {
            let answer = match self.built_in_answer(mock, method) {
                Some((_, Answer::Returns(results))) if results[..] == [Term::Variable(mock)] => {
                    ".mockReturnThis()".into()
                }
                Some((call, answer)) => self.answer(&call, &answer, "")?,
                None => String::new(),
            };
            members.push((method.as_str(), self.renderer.mock_function(kind)? + &answer));
        }
        Ok(self.renderer.mock_object(members))
    }

    /// The stub that a method of a test's own mock gets when it is created: the method always returns the mock itself,
    /// or always the same literal.
    fn built_in_answer(&self, mock: usize, method: Sym) -> Option<(MockCall, Answer)> {
        let stubs = || self.scenario.stubs().filter(|(call, _)| (call.mock, call.method) == (mock, method));
        let answer = stubs().map(|stub| stub.1).all_equal_value().ok()?;
        let Answer::Returns(results) = answer else { return None };
        let is_itself = results[..] == [Term::Variable(mock)];
        let is_own = !self.is_shared_mock(mock) && !self.imported.contains(&mock);
        let is_known = if is_itself { method != ITSELF } else { results.iter().all(is_closed) };
        stubs().next().filter(|_| is_own && is_known).map(|(call, answer)| (call.clone(), answer.clone()))
    }

    /// Whether a method returns a promise in some calls and a plain value in others, as a query's `where` does. The
    /// types of `@jest/globals` allow only one of these through their shorthands.
    fn is_mixed(&self, call: &MockCall) -> bool {
        let own = self.scenario.stubs().filter(|(other, _)| (other.mock, other.method) == (call.mock, call.method));
        self.renderer.has_strict_mock_types() && !own.map(|(other, _)| other.is_async).all_equal()
    }

    fn method(&self, call: &MockCall) -> String {
        let mock = &self.variables[call.mock];
        if call.method == ITSELF { mock.clone() } else { self.renderer.terms.member(mock, &call.method) }
    }

    /// Renders one statement for each stubbed method. A mock function ignores its arguments, so different answers are
    /// given in the order of the calls.
    pub fn stubs(&mut self, steps: &[Arrangement]) -> RenderResult {
        let stubs = steps.iter().filter_map(|step| match step {
            Arrangement::Stub(call, answer) => Some((call, answer)),
            _ => None,
        });
        let mut code = String::new();
        for (first, _) in stubs.clone().unique_by(|(call, _)| (call.mock, call.method)) {
            let mut own =
                stubs.clone().filter(|(call, _)| (call.mock, call.method) == (first.mock, first.method)).collect_vec();
            if let Some((_, args)) = &first.callback {
                let function = self.stubbable(first.mock, self.method(first), &own)?;
                let args = comma_separated(args, |arg| self.term(arg))?;
                let arrow = self.renderer.terms.style.formatting.arrow_from("work");
                code += &self.statement(&format!("{function}.mockImplementation({arrow} work({args}))"));
                continue;
            }
            let used = own.iter().map(|stub| stub.1).filter(|answer| **answer != Answer::Default).collect_vec();
            if used.is_empty() || self.built_in_answer(first.mock, first.method).is_some() {
                continue;
            }
            if let Some(statements) = self.answers_by_key(&own)? {
                code += &statements;
                continue;
            }
            let always_fails = matches!(used[0], Answer::Throws(_)) && used.len() == own.len();
            let is_constant = used.iter().all_equal() && (always_fails || !matches!(used[0], Answer::Throws(_)));
            if is_constant {
                own = own.into_iter().filter(|stub| *stub.1 != Answer::Default).take(1).collect();
            }
            let mut chain = self.stubbable(first.mock, self.method(first), &own)?;
            for (call, answer) in own {
                chain += &self.answer(call, answer, if is_constant { "" } else { "Once" })?;
            }
            // Without semicolons, a line that starts with a bracket would continue the line before it.
            let guard = if chain.starts_with('(') && self.renderer.terms.style.formatting.semicolon.is_empty() {
                ";"
            } else {
                ""
            };
            code += &self.statement(&format!("{guard}{chain}"));
        }
        Ok(code)
    }

    /// Stubs a getter of settings with a table, so that the test does not depend on the order in which the code reads
    /// them. `None` unless each of several calls passes its own constant key.
    fn answers_by_key(&mut self, stubs: &[(&MockCall, &Answer)]) -> Result<Option<String>, String> {
        let entry = |(call, answer): &(&MockCall, &Answer)| match (call.args.first()?.expected.term()?, answer) {
            (Term::Literal { value: Literal::Text(key), .. }, Answer::Returns(results)) if !call.is_async => {
                Some((lacuna_ir::sym(&key), results.first()?.clone()))
            }
            _ => None,
        };
        let Some(mut fields) = stubs.iter().map(entry).collect::<Option<Vec<_>>>() else { return Ok(None) };
        fields =
            fields.iter().enumerate().filter(|(at, it)| !fields[..*at].contains(it)).map(|it| it.1.clone()).collect();
        let call = stubs[0].0;
        let is_table = fields.len() > 1 && fields.iter().map(|field| field.0).all_unique();
        if !is_table || !call.method.starts_with("get") || self.has_typed_mocks() {
            return Ok(None);
        }
        let table = self.term(&Term::Record { ty: PlanType::Unnamed, fields })?;
        let name = self.fresh(&["settings", "values"]);
        let arrow = self.renderer.terms.style.formatting.arrow_from("key");
        let (ty, lookup) = match (self.renderer.terms.style.has_types, self.renderer.has_strict_mock_types()) {
            (false, _) => ("", format!("{arrow} {name}[key]")),
            (true, false) => (": Record<string, unknown>", format!("(key: string) => {name}[key]")),
            (true, true) => (": Record<string, unknown>", format!("{arrow} {name}[key as string]")),
        };
        let declaration = self.statement(&format!("const {name}{ty} = {table}"));
        Ok(Some(declaration + &self.statement(&format!("{}.mockImplementation({lookup})", self.method(call)))))
    }

    /// The method call that gives a mock function an answer.
    fn answer(&mut self, call: &MockCall, answer: &Answer, once: &str) -> RenderResult {
        let returned = if call.is_async { "mockResolvedValue" } else { "mockReturnValue" };
        if call.is_async && self.is_mixed(call) {
            let (settles, value) = match answer {
                Answer::Throws(error) => ("reject", self.term(error)?),
                Answer::Returns(results) => ("resolve", comma_separated(results, |result| self.term(result))?),
                Answer::Default => ("resolve", String::new()),
                Answer::Echoes(_) => {
                    return Err("a mock would have to return both its argument and other values".into());
                }
            };
            let promise = self.renderer.terms.imports.global("Promise");
            return Ok(format!(".mockImplementation{once}(() => {promise}.{settles}({value}))"));
        }
        Ok(match answer {
            Answer::Returns(results) if let [result] = &results[..] => {
                format!(".{returned}{once}({})", self.term(result)?)
            }
            Answer::Default | Answer::Returns(_) => format!(".{returned}{once}(undefined)"),
            Answer::Echoes(position) => {
                let skipped = (0..*position).map(|position| format!("_{position}, ")).join("");
                let value = match call.is_async {
                    true => format!("{}.resolve(value)", self.renderer.terms.imports.global("Promise")),
                    false => "value".into(),
                };
                let arrow = match position {
                    0 => self.renderer.terms.style.formatting.arrow_from("value"),
                    _ => format!("({skipped}value) =>"),
                };
                format!(".mockImplementation{once}({arrow} {value})")
            }
            Answer::Throws(error) if call.is_async => format!(".mockRejectedValue{once}({})", self.term(error)?),
            Answer::Throws(error) => {
                let end = self.renderer.terms.style.formatting.semicolon;
                format!(".mockImplementation{once}(() => {{\n\tthrow {}{end}\n}})", self.term(error)?)
            }
        })
    }

    pub fn verify(&mut self, call: &MockCall, times: usize) -> RenderResult {
        let expect = self.renderer.runner_function(&["expect"])?;
        let method = self.method(call);
        let start = format!("{expect}({method})");
        if times == 0 {
            return Ok(self.statement(&format!("{start}.not.toHaveBeenCalled()")));
        }
        let matchers: Vec<_> = call.args.iter().map(|arg| self.matcher(&arg.expected)).try_collect()?;
        let is_any_known = call.args.iter().any(|arg| arg.expected.is_known());
        let all = self.scenario.stubs().filter(|stub| (stub.0.mock, stub.0.method) == (call.mock, call.method)).count();
        let mut checks = Vec::new();
        let mut wiring = self.scenario.fixture.iter().flat_map(|fixture| &fixture.steps);
        if wiring
            .any(|step| matches!(step, Arrangement::Stub(own, _) if (own.mock, own.method) == (call.mock, call.method)))
        {
            checks.extend((!is_any_known).then(|| format!("{start}.toHaveBeenCalled()")));
        } else if !is_any_known || (times > 1 && times == all) {
            checks.push(format!("{start}.toHaveBeenCalledTimes({all})"));
        }
        match matchers.iter().cloned().collect::<Option<Vec<_>>>() {
            _ if !is_any_known => {}
            Some(all) => checks.push(format!("{start}.toHaveBeenCalledWith({})", all.join(", "))),
            // No matcher accepts both `undefined` and any value, so the known arguments are checked one by one.
            None => {
                let known = matchers.iter().zip(&call.args).enumerate().filter(|(_, (_, arg))| arg.expected.is_known());
                let link = if self.renderer.terms.style.has_types { "?." } else { "" };
                let calls = format!("{}.mock.calls", self.stubbable(call.mock, method, &[])?);
                checks.extend(known.map(|(position, (matcher, _))| {
                    format!(
                        "{expect}({calls}[0]{link}[{position}]).toEqual({})",
                        matcher.as_deref().unwrap_or_default()
                    )
                }));
            }
        }
        Ok(checks.iter().map(|check| self.statement(check)).collect())
    }
}
