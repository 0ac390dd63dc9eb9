//! Renders a scenario as one test, and places it in the suite that has its fixture.

use itertools::Itertools;
use lacuna_ir::scenario::{Arrangement, Fixture, Scenario};
use lacuna_ir::{Sym, Term};
use lacuna_language::render::{InsertionPoint, Rendered, block, indented, mentions, test_body, variable_names};
use lacuna_language::writer::PlacedPlan;

use super::applications::{APPLICATION, with_shared_server};
use super::literals::{Alias, shareable, shortened};
use super::nesting;
use super::scenarios::Statements;
use super::suites::{TestRenderer, suite_names};

impl TestRenderer<'_> {
    pub fn scenario_test(
        &mut self,
        placed: PlacedPlan,
        scenario: &Scenario,
        behaviour: &str,
    ) -> Result<Rendered, String> {
        let scenario = &self.without_constructor_calls(scenario)?;
        let shared_server = with_shared_server(scenario);
        let scenario = shared_server.as_ref().unwrap_or(scenario);
        let style = self.terms.style;
        let subject = &placed.plan.subject;
        let symbol = subject.name.path.iter().join(".");
        let names = suite_names(&symbol, placed.source);
        let (name, title) = self.name_test(&names, behaviour, style.has_suites || scenario.fixture.is_some());
        let (scenario, aliases) = &shortened(scenario);
        let (variables, shared) = self.name_variables(placed, scenario, subject.name.path[0]);
        let mut statements = Statements {
            renderer: self,
            scenario,
            subject,
            variables,
            imported: Vec::new(),
            is_in_set_up: false,
            response: None,
        };
        statements.module_mocks()?;
        for (variable, alias) in aliases {
            statements.variables[*variable] = match alias {
                Alias::Field(owner, field) => statements.renderer.terms.member(&statements.variables[*owner], field),
                Alias::Value(value) => statements.term(value)?,
            };
        }
        let is_shared = |step: &Arrangement| matches!(step, Arrangement::Let(variable, _) if shared.contains(variable));
        let (constants, steps): (Vec<_>, Vec<_>) = scenario.arrange.iter().cloned().partition(is_shared);
        let mocks_modules = !statements.imported.is_empty();
        let mut place = None;
        let mut body = String::new();
        match &scenario.fixture {
            Some(fixture) => {
                statements.name_nested_mocks(fixture);
                let is_dirty = fixture.existing.is_some() && (statements.existing_fixture(fixture)? || mocks_modules);
                let (class, method) = statements.renderer.places_in_fixture(fixture, &names, is_dirty)?;
                if fixture.existing.is_none() {
                    body = statements.new_fixture(fixture, &class, &constants)?;
                }
                place = Some(method);
            }
            None => statements.renderer.needs_file_hook |= mocks_modules,
        }
        body += &statements.environment()?;
        body += &statements.steps(&steps)?;
        let rest = test_body(&mut statements, &Scenario { arrange: Vec::new(), ..scenario.clone() })?;
        let body = if body.is_empty() { rest } else { format!("{body}\n{rest}") };
        let interaction = scenario.interaction();
        let body = interaction.map(|it| self.with_mock_server(it, &body)).transpose()?.unwrap_or(body);
        let it = self.runner_function(&[style.test_function, "it", "test"])?;
        let head =
            format!("{it}({}, {}", style.text(&title), self.callback(subject.is_async || interaction.is_some(), ""));
        let code = block(&head, &body, &format!("){}", style.formatting.semicolon));
        let insertion_point = place.unwrap_or_else(|| self.place_of(placed.source, &names, &code));
        Ok(Rendered { code, insertion_point, test_names: vec![name] })
    }

    /// A name for each variable, and the variables that are constants of the suite of `class`.
    fn name_variables(&mut self, placed: PlacedPlan, scenario: &Scenario, class: Sym) -> (Vec<String>, Vec<usize>) {
        let mut scenario = scenario.clone();
        let mut shared = shareable(class, &scenario);
        shared.retain(|(_, literal)| self.shared_literals.contains(literal));
        for (variable, _) in &shared {
            scenario.variables[*variable].is_declared = true;
        }
        let mut taken = vec!["jest".to_owned(), "vi".to_owned()];
        if matches!(scenario.act, Term::Request(_)) {
            taken.extend([APPLICATION, "request", "express", "fastify"].map(String::from));
        }
        taken.extend(mentions(placed.plan).names.iter().map(|name| name.path[0].to_string()));
        taken.extend(self.shared_literals.iter().filter(|it| it.class == class).map(|literal| literal.name.clone()));
        self.terms.open_test(&taken);
        (variable_names(&scenario, &mut self.terms.set_up.names), shared.into_iter().map(|it| it.0).collect())
    }

    /// The suite that holds a fixture, and the place in it for the tests of the method with the path `names`.
    /// With `is_dirty` the mocks keep what tests do to them, so the new tests come last and reset them.
    fn places_in_fixture(
        &mut self,
        fixture: &Fixture,
        names: &[&str],
        is_dirty: bool,
    ) -> Result<(InsertionPoint, InsertionPoint), String> {
        let resets_mocks = is_dirty || fixture.existing.is_none();
        if resets_mocks
            && self.file.is_some_and(|file| file.text.contains("spyOn(global") && !file.text.contains("estore"))
        {
            return Err("its test file leaves a spy on a global, which resetting the mocks would break".into());
        }
        let describe = self.runner_function(&["describe"])?;
        let (method, class) = names.split_last().ok_or("it has no name")?;
        let class = class.join(".");
        let outer = match (fixture.existing, self.file) {
            (Some(scope), Some(file)) => {
                let end = nesting::end_of_scope(file, scope);
                if let Some(own) = nesting::plain_suite_in(file, scope, method).filter(|_| !is_dirty) {
                    return Ok((
                        InsertionPoint { end, groups: Vec::new() },
                        InsertionPoint { end: Some(own), groups: Vec::new() },
                    ));
                }
                InsertionPoint { end, groups: Vec::new() }
            }
            _ => {
                let is_taken = self.file.is_some_and(|file| nesting::end_of_suite(file, &class).is_some());
                let title = if is_taken { format!("{class} with mocks") } else { class };
                InsertionPoint { end: None, groups: vec![self.suite(&describe, &title)] }
            }
        };
        let mut inner = outer.clone();
        let mut group = self.suite(&describe, method);
        if is_dirty {
            group.head += &(indented(&self.resetting_hook("")?) + "\n");
        }
        inner.groups.push(group);
        Ok((outer, inner))
    }
}
