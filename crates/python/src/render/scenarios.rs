//! Renders a scenario as one test.

use itertools::Itertools;
use lacuna_ir::scenario::{
    Access, Arrangement, Check, EachVariable, Expected, ExpectedValue, Failure, MockCall, Scenario,
};
use lacuna_ir::techniques::{Mask, Technique};
use lacuna_ir::{PlanType, Term};
use lacuna_language::render::{
    Assertion, Part, RenderResult, ScenarioSpelling, assertions, indented, test_body, unwritable,
};
use lacuna_language::syntax::CommentSyntax;
use lacuna_language::writer::PlacedPlan;

use super::terms::{collection, identifier, is_named};
use super::{Head, TestRenderer, topic_of};
use crate::probing;

impl TestRenderer<'_> {
    pub(super) fn scenario_test(&mut self, placed: PlacedPlan, scenario: &Scenario, behaviour: &str) -> RenderResult {
        self.begin_test();
        // The call is rendered once for its imports, so that no variable takes the name of one.
        self.variables = vec![String::new(); scenario.variables.len()];
        self.term(&scenario.act)?;
        self.prelude.clear();
        self.begin_test();
        self.variables = scenario.variables.iter().map(|variable| self.local(&variable.name)).collect();
        let mut head = Head::default();
        let mut body = String::new();
        let has_patches = scenario.variables.iter().any(|variable| variable.import.is_some());
        match &scenario.fixture {
            Some(fixture) if fixture.mocks.is_empty() || has_patches => {
                body = self.fixture_statements(scenario, fixture)?
            }
            Some(fixture) if self.style.is_unittest => self.share_in_set_up(scenario, fixture, &mut head)?,
            Some(fixture) => {
                let mut used = Vec::new();
                let mut rest = Scenario { fixture: None, ..scenario.clone() };
                rest.arrange.retain(|step| !matches!(step, Arrangement::Stub(call, lacuna_ir::scenario::Answer::Default) if !call.is_async));
                rest.visit(&mut EachVariable(|variable: &mut usize| used.push(*variable)));
                let shared = self.share_as_fixtures(scenario, fixture)?.into_iter().filter(|it| used.contains(it));
                head.params = shared.map(|variable| self.variables[variable].clone()).collect();
            }
            None => {}
        }
        let is_arranged = !body.is_empty() && !scenario.arrange.is_empty();
        let rest = test_body(&mut Spelling { renderer: self, placed, scenario, caught: None }, scenario)?;
        // Python has no assertion that nothing is raised, and a bare call would be a test without a check.
        let is_checked_otherwise = scenario.watched().is_some() || scenario.interaction().is_some();
        if !is_checked_otherwise && scenario.failure().is_none() && !rest.contains("assert") {
            return unwritable("a check that nothing is raised");
        }
        body = [body, rest].iter().filter(|part| !part.is_empty()).join(if is_arranged { "" } else { "\n" });
        body = self.with_environment(&scenario.incoming.environment, body, &mut head);
        for (variable, name) in scenario.variables.iter().zip(self.variables.clone()).rev() {
            if let Some(import) = &variable.import {
                let target =
                    self.string(&format!("{}.{}", self.imports.module_name(&placed.source.path)?, import.local));
                body = format!("with {}({target}) as {name}:\n{}", self.mock_helper("patch"), indented(&body));
            }
        }
        match &scenario.technique {
            Some(Technique::Contract(interaction)) => body = self.with_mock_server(interaction, &body)?,
            Some(Technique::Snapshot(_)) => head.params.push(super::snapshots::FIXTURE.into()),
            _ => {}
        }
        let (topic, words) = topic_of(placed.plan);
        Ok(self.add_test(topic, &format!("{words} {behaviour}"), head, &body, placed.plan.subject.is_async))
    }

    /// Runs `body` with these environment variables, of which the empty ones are not set, and restores them afterwards.
    fn with_environment(&mut self, variables: &[(String, String)], body: String, head: &mut Head) -> String {
        if variables.is_empty() {
            return body;
        }
        let environ = self.style.is_unittest.then(|| format!("{}.environ", self.imports.module("os")));
        let statement = |(name, value): &(String, String)| match (&environ, self.string(name), value.is_empty()) {
            (None, name, true) => format!("monkeypatch.delenv({name}, raising=False)\n"),
            (None, name, false) => format!("monkeypatch.setenv({name}, {})\n", self.string(value)),
            (Some(environ), name, true) => format!("{environ}.pop({name}, None)\n"),
            (Some(environ), name, false) => format!("{environ}[{name}] = {}\n", self.string(value)),
        };
        let body = format!("{}\n{body}", variables.iter().map(statement).join(""));
        match environ {
            Some(environ) => format!("with {}.dict({environ}):\n{}", self.mock_helper("patch"), indented(&body)),
            None => {
                head.params.push("monkeypatch".into());
                body
            }
        }
    }

    pub(super) fn step(&mut self, scenario: &Scenario, step: &Arrangement) -> RenderResult {
        let name = self.variables[step.variable()].clone();
        let statement = match step {
            Arrangement::Let(variable, _) if scenario.variables[*variable].import.is_some() => String::new(),
            Arrangement::Let(_, Term::Lambda { results, .. }) => {
                let result = results.first().map_or(Ok("None".into()), |result| self.term(&result.1))?;
                format!("{name} = {}(return_value={result})\n", self.mock_helper("MagicMock"))
            }
            Arrangement::Let(_, value) => format!("{name} = {}\n", self.term(value)?),
            Arrangement::Prepare(_, preparation) => self.preparation(&name, preparation)?,
            Arrangement::Inject(_, field, value) => format!("{name}.{field} = {}\n", self.term(value)?),
            Arrangement::Stub(call, answer) => self.stub(scenario, call, answer)?,
        };
        Ok(std::mem::take(&mut self.prelude) + &statement)
    }

    /// A display that equals the expected value, if all its parts are known.
    fn display(&mut self, expected: &Expected) -> Result<Option<String>, String> {
        Ok(match &expected.value {
            ExpectedValue::List { items, is_ordered } if !is_named(&expected.ty, "iter") => {
                let shown = items.iter().map(|item| self.display(item)).collect::<Result<Option<Vec<_>>, _>>()?;
                shown.map(|shown| match (is_ordered, shown.join(", ")) {
                    (true, joined) => collection(&expected.ty, &joined, shown.len()),
                    (false, _) if shown.is_empty() => "set()".into(),
                    (false, joined) => format!("{{{joined}}}"),
                })
            }
            ExpectedValue::Map(entries) => {
                let entry = |(key, value): &(Term, Expected)| {
                    let key = self.term(key)?;
                    Ok(self.display(value)?.map(|value| format!("{key}: {value}")))
                };
                let shown = entries.iter().map(entry).collect::<Result<Option<Vec<_>>, String>>()?;
                shown.map(|shown| format!("{{{}}}", shown.join(", ")))
            }
            _ => expected.term().map(|term| self.term(&term)).transpose()?,
        })
    }
}

struct Spelling<'a, 'f> {
    renderer: &'a mut TestRenderer<'f>,
    placed: PlacedPlan<'a>,
    scenario: &'a Scenario,
    /// The expression for the error that the call has raised, if the test looks at it.
    caught: Option<String>,
}

impl ScenarioSpelling for Spelling<'_, '_> {
    const COMMENTS: &'static CommentSyntax = &crate::COMMENTS;

    fn variables(&self) -> &[String] {
        &self.renderer.variables
    }

    fn arrangement(&mut self, step: &Arrangement) -> RenderResult {
        self.renderer.step(self.scenario, step)
    }

    fn act(&mut self, scenario: &Scenario) -> Result<(String, Vec<String>), String> {
        let renderer = &mut *self.renderer;
        let call = renderer.act(self.placed, &scenario.act)?;
        let prelude = std::mem::take(&mut renderer.prelude);
        if let Some(failure) = scenario.failure() {
            let caught = (failure.cause.is_some() || !failure.fields.is_empty()).then(|| renderer.local("caught"));
            self.caught = caught.as_ref().map(|name| renderer.caught_error(name));
            let message = failure.message.as_deref().filter(|_| failure.cause.is_none() || failure.wraps);
            return Ok((
                prelude + &renderer.expect_error(&call, failure.ty.as_ref(), message, caught.as_deref())?,
                Vec::new(),
            ));
        }
        if !scenario.results().iter().any(Expected::is_known) {
            return Ok((format!("{prelude}{}{call}\n", if call.ends_with(')') { "" } else { "_ = " }), Vec::new()));
        }
        // The brackets around an operator are only needed inside a larger expression.
        let is_operator = matches!(&scenario.act, Term::Method { name, .. } if *name == "__contains__");
        let call = if is_operator { &call[1..call.len() - 1] } else { &call };
        let result = renderer.local("result");
        let results = match scenario.results().len() {
            1 => vec![result.clone()],
            count => (0..count).map(|position| format!("{result}[{position}]")).collect(),
        };
        Ok((format!("{prelude}{result} = {call}\n"), results))
    }

    fn probe(&mut self, watched: &[usize]) -> RenderResult {
        let call = self.renderer.act(self.placed, &self.scenario.act)?;
        let watched = watched.iter().map(|&variable| self.variable(variable)).join(", ");
        Ok(std::mem::take(&mut self.renderer.prelude) + &probing::probe(0, &call, &watched))
    }

    fn snapshot(&mut self, actual: &str, ty: &PlanType, masks: &[Mask]) -> RenderResult {
        self.renderer.snapshot_check(actual, ty, masks)
    }

    fn failure(&mut self, failure: &Failure) -> RenderResult {
        let Some(error) = self.caught.clone() else { return Ok(String::new()) };
        let mut checks = String::new();
        if let Some(cause) = &failure.cause {
            let cause = self.renderer.term(cause)?;
            // An error that is raised while another is handled has that as its context, with or without `from`.
            checks += &self
                .renderer
                .assert_same(&if failure.wraps { format!("{error}.__context__") } else { error.clone() }, &cause);
        }
        for (access, expected) in &failure.fields {
            let field = self.part(&error, &PlanType::Unnamed, Part::Member(*access), &mut checks)?;
            checks += &self.expectation(&field, expected)?;
        }
        Ok(checks)
    }

    fn verification(&mut self, call: &MockCall, times: usize) -> RenderResult {
        let method = self.renderer.mocked_method(call)?;
        let is_same_method = |other: &MockCall| (other.mock, other.method) == (call.mock, call.method);
        if times == 0 {
            return Ok(format!("{method}.assert_not_called()\n"));
        }
        let made = self.scenario.stubs().filter(|stub| is_same_method(stub.0)).map(|stub| stub.0.times).sum::<usize>();
        let verified =
            self.scenario.checks.iter().filter(|it| matches!(it, Check::Called(other, _) if is_same_method(other)));
        let is_only = made <= 1 && times == 1 && verified.count() == 1;
        let (mut args, mut parts) = (Vec::new(), String::new());
        for (position, arg) in call.args.iter().enumerate() {
            let value = match self.renderer.display(&arg.expected)? {
                Some(value) => value,
                None if is_only && arg.expected.is_known() => {
                    let name = self
                        .renderer
                        .local(&format!("passed_{}", if arg.name.is_empty() { "value" } else { &arg.name }));
                    let place = if arg.is_named {
                        format!("kwargs[{}]", self.renderer.string(&arg.name))
                    } else {
                        format!("args[{position}]")
                    };
                    parts +=
                        &format!("{name} = {method}.call_args.{place}\n{}", self.expectation(&name, &arg.expected)?);
                    self.renderer.mock_helper("ANY")
                }
                None => self.renderer.mock_helper("ANY"),
            };
            args.push(if arg.is_named { format!("{}={value}", arg.name) } else { value });
        }
        let assertion = match (is_only, call.is_async) {
            (true, true) => "assert_awaited_once_with",
            (true, false) => "assert_called_once_with",
            (false, true) => "assert_any_await",
            (false, false) => "assert_any_call",
        };
        let count = match times > 1 && times == made {
            true => self.renderer.assert_equal(&format!("{method}.call_count"), &times.to_string()),
            false => String::new(),
        };
        Ok(format!(
            "{}{method}.{assertion}({})\n{count}{parts}",
            std::mem::take(&mut self.renderer.prelude),
            args.join(", ")
        ))
    }

    fn expectation(&mut self, actual: &str, expected: &Expected) -> RenderResult {
        match &expected.value {
            // A view or a generator equals no list.
            ExpectedValue::List { .. } if is_named(&expected.ty, "iter") => {
                let name = self.renderer.local("items");
                let listed = Expected { ty: PlanType::Unnamed, ..expected.clone() };
                Ok(format!("{name} = list({actual})\n{}", self.expectation(&name, &listed)?))
            }
            ExpectedValue::List { .. } | ExpectedValue::Map(_)
                if let Some(display) = self.renderer.display(expected)? =>
            {
                Ok(self.renderer.assert_equal(actual, &display))
            }
            ExpectedValue::List { items, is_ordered: false } if !items.is_empty() => {
                self.assertion(actual, &expected.ty, Assertion::Size(items.len()))
            }
            _ => assertions(self, actual, expected),
        }
    }

    fn part(&mut self, whole: &str, _: &PlanType, part: Part, statements: &mut String) -> RenderResult {
        Ok(match part {
            Part::Member(Access::Field(name)) => format!("{whole}.{}", identifier(&name)?),
            Part::Member(Access::Getter(name)) => format!("{whole}.{name}()"),
            Part::Item { position, .. } => format!("{whole}[{position}]"),
            Part::Entry(key) => format!("{whole}[{}]", self.renderer.term(key)?),
            Part::As(PlanType::Named { name, .. }) => {
                let class = self.renderer.imports.named(name)?;
                *statements += &self.renderer.assert_instance(whole, &class);
                whole.into()
            }
            Part::As(_) | Part::Content => whole.into(),
        })
    }

    fn assertion(&mut self, actual: &str, ty: &PlanType, assertion: Assertion) -> RenderResult {
        let renderer = &mut *self.renderer;
        let (actual, expected) = match assertion {
            Assertion::Same(variable) => return Ok(renderer.assert_same(actual, &renderer.variables[variable])),
            Assertion::Equals(term) => (actual.to_owned(), renderer.term(term)?),
            Assertion::Size(count) => (format!("len({actual})"), count.to_string()),
            Assertion::Items { items, .. } => (actual.to_owned(), collection(ty, &renderer.terms(items)?, items.len())),
            Assertion::EmptyOptional => return unwritable("an optional"),
        };
        Ok(std::mem::take(&mut renderer.prelude) + &renderer.assert_equal(&actual, &expected))
    }
}
