//! Shares the object under test and its mocks between tests: as fixtures for pytest, and in `setUp` for unittest.

use std::rc::Rc;

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::scenario::{self, Arrangement, EachVariable, Scenario};
use lacuna_language::render::{RenderResult, indented};

use super::printer::wrapped;
use super::{Head, TestRenderer};

pub struct Fixture {
    name: String,
    /// The parameters and the body, by which another scenario can tell that it needs the same fixture.
    content: (Vec<String>, String),
    /// The whole definition. Empty if the file has it already.
    pub code: String,
}

impl TestRenderer<'_> {
    /// The statements that create the mocks of a scenario's fixture, and then its subject.
    pub(super) fn fixture_statements(&mut self, scenario: &Scenario, fixture: &scenario::Fixture) -> RenderResult {
        let mocks =
            fixture.mocks.iter().map(|&mock| self.mock_statement(scenario, fixture, mock)).collect::<RenderResult>()?;
        Ok(mocks + &fixture.steps.iter().map(|step| self.step(scenario, step)).collect::<RenderResult>()?)
    }

    /// Declares a mock, unless a step or a patch does.
    fn mock_statement(&mut self, scenario: &Scenario, fixture: &scenario::Fixture, mock: usize) -> RenderResult {
        let declares = |step: &Arrangement| matches!(step, Arrangement::Let(variable, _) if *variable == mock);
        if fixture.steps.iter().any(declares) || scenario.variables[mock].import.is_some() {
            return Ok(String::new());
        }
        Ok(format!("{} = {}\n", self.variables[mock].clone(), self.mock_term(&scenario.variables[mock].ty, &[])?))
    }

    /// Moves the fixture into `setUp`.
    pub(super) fn share_in_set_up(
        &mut self,
        scenario: &Scenario,
        fixture: &scenario::Fixture,
        head: &mut Head,
    ) -> Result<(), String> {
        for variable in shared(fixture) {
            self.variables[variable].insert_str(0, "self.");
        }
        head.set_up = self.fixture_statements(scenario, fixture)?;
        Ok(())
    }

    /// Makes a pytest fixture of each variable of the fixture. Returns their positions.
    pub(super) fn share_as_fixtures(
        &mut self,
        scenario: &Scenario,
        fixture: &scenario::Fixture,
    ) -> Result<Vec<usize>, String> {
        let mut done = Vec::new();
        for variable in shared(fixture) {
            let mut steps = fixture.steps.iter().filter(|step| step.variable() == variable).cloned().collect_vec();
            let mut used = Vec::new();
            steps.iter_mut().for_each(|step| step.visit(&mut EachVariable(|other: &mut usize| used.push(*other))));
            let params =
                done.iter().filter(|other| used.contains(other)).map(|&it| self.variables[it].clone()).collect_vec();
            let wanted = scenario.variables[variable].name.to_snake_case();
            self.locals.release(&self.variables[variable].clone());
            let own = self.variables[variable].clone();
            let made = if fixture.mocks.contains(&variable) {
                self.mock_statement(scenario, fixture, variable)?
            } else {
                String::new()
            };
            let body = made + &steps.iter().map(|step| self.step(scenario, step)).collect::<RenderResult>()?;
            self.variables[variable] = self.fixture(
                &wanted,
                params,
                body.replace(&format!("{own} = "), "\0 = ").replace(&format!("\n{own}."), "\n\0."),
            );
            self.locals.take(&self.variables[variable].clone());
            done.push(variable);
        }
        Ok(done)
    }

    /// The name of the fixture with this body, in which a NUL stands for the value's variable.
    fn fixture(&mut self, wanted: &str, params: Vec<String>, body: String) -> String {
        let content = (params, body);
        if let Some(known) =
            self.fixtures.iter().find(|known| known.content == content && known.name.starts_with(wanted))
        {
            return known.name.clone();
        }
        let definition = |name: &str| {
            let body = match content.1.strip_prefix("\0 = ").filter(|value| value.lines().count() == 1) {
                Some(value) => format!("return {value}"),
                None => format!("{}return \0\n", content.1).replace('\0', name),
            };
            format!("def {name}({}):\n{}", content.0.join(", "), indented(&body))
        };
        let written = wrapped(&definition(wanted), self.style.width).replace('\t', &self.style.format.indent);
        let (name, code) = match self.text.replace("\r\n", "\n").contains(&format!("fixture\n{written}")) {
            true => (wanted.to_owned(), String::new()),
            false => {
                let name = self.local(wanted);
                self.names.take(&name);
                let code = format!("@{}.fixture\n{}", self.imports.module("pytest"), definition(&name));
                (name, code)
            }
        };
        self.fixtures.push(Rc::new(Fixture { name: name.clone(), content, code }));
        name
    }
}

/// The variables of a fixture, each after those that it needs.
fn shared(fixture: &scenario::Fixture) -> Vec<usize> {
    let declared = fixture
        .steps
        .iter()
        .filter(|step| matches!(step, Arrangement::Let(..)))
        .map(Arrangement::variable)
        .collect_vec();
    let undeclared = fixture.mocks.iter().filter(|mock| !declared.contains(mock));
    undeclared.chain(&declared).copied().unique().collect()
}
