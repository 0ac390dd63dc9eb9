//! Renders a scenario as a JUnit test method.

use itertools::Itertools;
use lacuna_ir::{Row, Term, TestPlan};
use lacuna_language::render::{
    Additions, Check, Outline, PIN_COMMENT, Rendered, Renderer, Scenario, SetUp, TestFile, block,
};
use lacuna_language::writer::PlacedPlan;

use super::assertions::Expected;
use super::nesting::NestedClasses;
use super::style::{Assertions, Runner, Style};
use super::terms::{TermRenderer, text};
use crate::java::COMMENTS;

pub const JUPITER: &str = "org.junit.jupiter.api";

#[derive(Clone)]
pub struct TestRenderer<'a> {
    pub terms: TermRenderer<'a>,
    pub style: &'a Style<'a>,
    pub classes: NestedClasses,
}

impl Renderer for TestRenderer<'_> {
    fn scenarios<'p>(&self, plan: &'p TestPlan) -> Vec<Scenario<'p>> {
        match self.style.assertions {
            Assertions::JUnit4 { .. } => Scenario::with_shared_limits(Scenario::all_of(plan)),
            _ => Scenario::all_of(plan),
        }
    }

    fn render(&mut self, placed: PlacedPlan, scenarios: &[Scenario]) -> Result<Rendered, String> {
        let subject = &placed.plan.subject;
        let owner = match &subject.name.path[..] {
            [_] if subject.is_constructor => "constructor".into(),
            [_, inner @ ..] if !inner.is_empty() => inner.iter().join(" "),
            _ => subject.name.last().to_string(),
        };
        // jqwik does not look into Jupiter's nested classes.
        let may_nest = scenarios.iter().all(|scenario| scenario.range().is_none());
        let nested = may_nest.then(|| self.classes.of_subject(&owner, self.style, &mut self.terms.imports)).flatten();
        let owner = if nested.is_some() { "" } else { &owner };
        let insertion_point = nested.unwrap_or(self.classes.outermost());
        let mut test_names = Vec::new();
        let mut methods = Vec::new();
        for scenario in scenarios {
            let preferred_name = self.style.method_name(owner, &scenario.phrase());
            let name = self.classes.fresh_method(&insertion_point, &preferred_name);
            methods.push(self.method(scenario, &name, format!("{owner} {}", scenario.phrase()).trim_start())?);
            test_names.push(name);
        }
        Ok(Rendered { code: methods.join("\n"), insertion_point, test_names })
    }

    fn draft(&mut self, outline: &Outline) -> Result<Rendered, String> {
        Ok(self.outline(outline))
    }

    fn statement(&mut self, scenario: &Scenario) -> Result<String, String> {
        let call = self.terms.term(&scenario.plan.call, &[])?;
        self.assertion(scenario, scenario.rows[0], &call)
    }

    fn finish(self, file: &mut TestFile, tests: Additions) {
        self.terms.imports.insert(file, self.style.model);
        file.insert_tests(&tests, Some(self.style.wrapping()));
    }
}

impl TestRenderer<'_> {
    fn method(&mut self, scenario: &Scenario, name: &str, title: &str) -> Result<String, String> {
        let plan = scenario.plan;
        let mut body = if scenario.needs_pin_comment() { COMMENTS.line_comment(PIN_COMMENT) } else { String::new() };
        let (mut annotations, params) = if let Some(range) = scenario.range() {
            if !self.style.has_jqwik {
                return Err("the module does not depend on jqwik".into());
            }
            let (param, column) = self.arbitrary(plan, range)?;
            let call = self.call(&plan.call, &[column], &mut body)?;
            body += &self.assertion(scenario, scenario.rows[0], &call)?;
            (format!("@{}", self.terms.imports.class("net.jqwik.api", "Property")), param)
        } else if let Some(interaction) = scenario.interaction() {
            body += &self.interaction(scenario, interaction)?;
            (self.test_marker(scenario), String::new())
        } else if let Some(table) = self.table(scenario) {
            let source = self.source(&table)?;
            let params = self.parameters(&table)?;
            self.terms.open_test(&table.names);
            let call = self.call(&plan.call, &table.names, &mut body)?;
            body += &match table.names.get(plan.columns.len()) {
                Some(expected) => self.equality(plan, Expected::Variable(expected), &call)?,
                None => self.assertion(scenario, scenario.rows[0], &call)?,
            };
            let marker = self.terms.imports.class("org.junit.jupiter.params", "ParameterizedTest");
            (format!("@{marker}\n{source}"), params)
        } else {
            self.terms.open_test(&[]);
            for row in &scenario.accepted {
                let call = self.call(&plan.call.filled(&row.cells), &[], &mut body)?;
                body += &format!("{call}; // Must not throw.\n");
            }
            for row in &scenario.rows {
                let call = self.call(&plan.call.filled(&row.cells), &[], &mut body)?;
                body += &self.assertion(scenario, row, &call)?;
            }
            (self.test_marker(scenario), String::new())
        };
        if self.style.has_display_names && scenario.range().is_none() {
            annotations += &format!("\n@{}({})", self.terms.imports.class(JUPITER, "DisplayName"), text(title));
        }
        let has_set_up = |row: &&Row| SetUp::is_needed(&plan.call.filled(&row.cells));
        let runs_code = self.calls_directly(scenario) || scenario.rows.iter().any(has_set_up);
        let throws = if plan.subject.declares_exceptions && runs_code { " throws Exception" } else { "" };
        Ok(block(&format!("{annotations}\n{}void {name}({params}){throws}", self.style.modifier), &body, ""))
    }

    /// Renders a call, and appends the set-up statements that it needs to `body`.
    fn call(&mut self, call: &Term, columns: &[String], body: &mut String) -> Result<String, String> {
        let call = self.terms.term(call, columns)?;
        *body += &self.terms.set_up.take();
        Ok(call)
    }

    fn test_marker(&mut self, scenario: &Scenario) -> String {
        let package = if self.style.runner == Runner::JUnit4 { "org.junit" } else { JUPITER };
        let test = self.terms.imports.class(package, "Test");
        match (self.style.assertions, scenario.check) {
            // This annotation is JUnit 4's only way to state that a call does not throw.
            (Assertions::JUnit4 { .. }, Check::Accepts) => format!("@{test}(expected = {test}.None.class)"),
            _ => format!("@{test}"),
        }
    }
}
