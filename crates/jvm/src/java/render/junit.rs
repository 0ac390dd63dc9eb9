//! Renders a row group as a JUnit test method.

use itertools::Itertools;
use lacuna_ir::scenario::{Check, MockCall, Scenario};
use lacuna_ir::{PlanType, Row, Subject, Term, TestPlan};
use lacuna_language::render::{
    Additions, InsertionPoint, Outline, PIN_COMMENT, Rendered, Renderer, RowCheck, RowGroup, SetUp, TestFile, block,
    test_body, with_server_url,
};
use lacuna_language::writer::PlacedPlan;

use super::assertions::{Expected, result_type};
use super::declarations::declares_throwable;
use super::factories::FactoryMethod;
use super::fixture::SharedSetUp;
use super::models::with_real_models;
use super::nesting::NestedClasses;
use super::scenarios::Statements;
use super::style::{Assertions, Runner, Style};
use super::terms::{TermRenderer, text};
use super::test_class::TestClass;
use crate::java::COMMENTS;
use crate::java::validation::is_validator;

pub const JUPITER: &str = "org.junit.jupiter.api";

#[derive(Clone)]
pub struct TestRenderer<'a> {
    pub terms: TermRenderer<'a>,
    pub style: &'a Style<'a>,
    pub classes: NestedClasses,
    pub class: &'a TestClass,
    pub shared: SharedSetUp,
    pub factories: Vec<FactoryMethod>,
}

impl Renderer for TestRenderer<'_> {
    fn row_groups<'p>(&self, plan: &'p TestPlan) -> Vec<RowGroup<'p>> {
        match self.style.assertions {
            Assertions::JUnit4 { .. } => RowGroup::with_shared_limits(RowGroup::all_of(plan)),
            _ => RowGroup::all_of(plan),
        }
    }

    fn render(&mut self, placed: PlacedPlan, row_groups: &[RowGroup]) -> Result<Rendered, String> {
        // jqwik does not look into Jupiter's nested classes.
        let may_nest = row_groups.iter().all(|row_group| row_group.range().is_none());
        let (insertion_point, owner) = self.place_of(&placed.plan.subject, may_nest);
        let mut test_names = Vec::new();
        let mut methods = Vec::new();
        for row_group in row_groups {
            let preferred_name = self.style.method_name(&owner, &row_group.phrase());
            let name = self.classes.fresh_method(&insertion_point, &preferred_name);
            methods.push(self.method(row_group, &name, format!("{owner} {}", row_group.phrase()).trim_start())?);
            test_names.push(name);
        }
        Ok(Rendered { code: methods.join("\n"), insertion_point, test_names })
    }

    fn scenario(&mut self, placed: PlacedPlan, scenario: &Scenario, behaviour: &str) -> Result<Rendered, String> {
        let subject = &placed.plan.subject;
        if self.style.has_mockito_1 && scenario.stubs().next().is_some() {
            return Err("its stubs need Mockito 2 or later".into());
        }
        let scope = scenario.fixture.as_ref().and_then(|fixture| fixture.existing);
        let (insertion_point, owner) = match scope.map(|scope| scope.end - 1) {
            Some(end) if Some(end) != self.classes.outermost().end => {
                (InsertionPoint { end: Some(end), groups: Vec::new() }, self.place_of(subject, false).1)
            }
            // Pact and Spring look for what a test needs in its own class.
            _ => self.place_of(subject, scenario.interaction().is_none() && scenario.publication().is_none()),
        };
        let name = self.classes.fresh_method(&insertion_point, &self.style.method_name(&owner, behaviour));
        let (scenario, effects) =
            &self.with_factories(&with_real_models(scenario, self.terms.files, placed.source), subject)?;
        self.terms.open_test(&[]);
        let variables = self.variable_names(scenario);
        self.terms.variable_types = scenario.variables.iter().map(|variable| variable.ty.clone()).collect();
        let mut statements = Statements::new(self, scenario, subject, variables);
        statements.source = Some(placed.source);
        let own_fixture = scenario.fixture.as_ref().map(|fixture| match scenario.publication() {
            Some(_) => statements.listener_container(placed.source, fixture),
            None => statements.fixture(fixture),
        });
        let body = own_fixture.transpose()?.unwrap_or_default() + effects + &test_body(&mut statements, scenario)?;
        // A library's method may declare an exception that the function under test handles itself.
        let is_library =
            |call: &MockCall| matches!(scenario.variables[call.mock].ty, PlanType::Named { kind: None, .. });
        let handles_errors = ["catch (", "catch(", "@SneakyThrows"].iter().any(|it| placed.source.text.contains(it));
        let may_throw = statements.uses_reflection
            || matches!(&scenario.act, Term::Request(request) if request.harness == lacuna_ir::Harness::Controller)
            || handles_errors && scenario.stubs().any(|stub| is_library(stub.0));
        let package = if self.style.runner == Runner::JUnit4 { "org.junit" } else { JUPITER };
        let test = self.terms.imports.class(package, "Test");
        let only_runs = scenario.checks.contains(&Check::Returns(Vec::new()));
        let mut annotations = match self.style.assertions {
            Assertions::JUnit4 { .. } if only_runs => format!("@{test}(expected = {test}.None.class)"),
            _ => format!("@{test}"),
        };
        if self.style.has_display_names {
            let title = text(format!("{owner} {behaviour}").trim_start());
            annotations += &format!("\n@{}({title})", self.terms.imports.class(JUPITER, "DisplayName"));
        }
        let throws = if subject.declares_exceptions || may_throw { self.throws_clause(subject) } else { "" };
        let [pact, mark, parameter] =
            scenario.interaction().map(|it| self.pact_method(it, &subject.name.last())).unwrap_or_default();
        let body = with_server_url(&body, "mockServer.getUrl()", text);
        let code = pact
            + &block(
                &format!("{annotations}{mark}\n{}void {name}({parameter}){throws}", self.style.modifier),
                &body,
                "",
            );
        Ok(Rendered { code, insertion_point, test_names: vec![name] })
    }

    fn verification(
        &mut self,
        placed: PlacedPlan,
        verification: &lacuna_ir::techniques::Verification,
    ) -> Result<Rendered, String> {
        self.provider_test(placed, verification)
    }

    fn draft(&mut self, outline: &Outline) -> Result<Rendered, String> {
        Ok(self.outline(outline))
    }

    fn value(&mut self, value: &lacuna_ir::Term) -> Result<String, String> {
        self.terms.term(value, &[])
    }

    fn statement(&mut self, row_group: &RowGroup) -> Result<String, String> {
        let call = self.terms.term(&row_group.plan.call, &[])?;
        self.assertion(row_group, row_group.rows[0], &call)
    }

    fn finish(mut self, file: &mut TestFile, mut tests: Additions) {
        self.add_shared_members(file, &mut tests);
        for (_, code) in self.factories.iter().filter_map(|method| method.written.clone()) {
            tests.push(self.classes.outermost(), code);
        }
        self.terms.imports.insert(file, self.style.model);
        match self.style.formatter {
            Some(formatter) => {
                file.insert_formatted_tests(&tests, |code, margin, tab| formatter.apply(code, margin, tab))
            }
            None => file.insert_tests(&tests, Some(self.style.wrapping())),
        }
    }
}

impl TestRenderer<'_> {
    /// Where the tests of a function go, and the words for the function in their names. A nested class makes those
    /// words unnecessary.
    fn place_of(&mut self, subject: &Subject, may_nest: bool) -> (InsertionPoint, String) {
        let owner = match &subject.name.path[..] {
            [_] if subject.is_constructor => "constructor".into(),
            [_, inner @ ..] if !inner.is_empty() => inner.iter().join(" "),
            _ => subject.name.last().to_string(),
        };
        match may_nest.then(|| self.classes.of_subject(&owner, self.style, &mut self.terms.imports)).flatten() {
            Some(nested) => (nested, String::new()),
            None => (self.classes.outermost(), owner),
        }
    }

    fn method(&mut self, row_group: &RowGroup, name: &str, title: &str) -> Result<String, String> {
        let plan = row_group.plan;
        let mut body = if row_group.needs_pin_comment() { COMMENTS.line_comment(PIN_COMMENT) } else { String::new() };
        let (mut annotations, params) = if let Some(range) = row_group.range() {
            if !self.style.has_jqwik {
                return Err("the module does not depend on jqwik".into());
            }
            let (param, column) = self.arbitrary(plan, range)?;
            let call = self.call(&plan.call, &[column], &mut body)?;
            body += &self.assertion(row_group, row_group.rows[0], &call)?;
            (format!("@{}", self.terms.imports.class("net.jqwik.api", "Property")), param)
        } else if let Some(table) = self.table(row_group) {
            let source = self.source(&table)?;
            let params = self.parameters(&table)?;
            self.terms.open_test(&table.names);
            let call = self.call(&plan.call, &table.names, &mut body)?;
            body += &match table.names.get(plan.columns.len()) {
                Some(expected) => self.equality(result_type(plan), Expected::Variable(expected), &call)?,
                None => self.assertion(row_group, row_group.rows[0], &call)?,
            };
            let marker = self.terms.imports.class("org.junit.jupiter.params", "ParameterizedTest");
            (format!("@{marker}\n{source}"), params)
        } else {
            self.terms.open_test(&[]);
            for row in &row_group.accepted {
                let call = self.call(&plan.call.filled(&row.cells), &[], &mut body)?;
                body += &format!("{call}; // Must not throw.\n");
            }
            for row in &row_group.rows {
                let call = self.call(&plan.call.filled(&row.cells), &[], &mut body)?;
                body += &self.assertion(row_group, row, &call)?;
            }
            (self.test_marker(row_group), String::new())
        };
        if self.style.has_display_names && row_group.range().is_none() {
            annotations += &format!("\n@{}({})", self.terms.imports.class(JUPITER, "DisplayName"), text(title));
        }
        let has_set_up = |row: &&Row| SetUp::is_needed(&plan.call.filled(&row.cells));
        let runs_code = self.calls_directly(row_group) || row_group.rows.iter().any(has_set_up);
        let throws = if plan.subject.declares_exceptions && runs_code { self.throws_clause(&plan.subject) } else { "" };
        Ok(block(&format!("{annotations}\n{}void {name}({params}){throws}", self.style.modifier), &body, ""))
    }

    /// Renders a call, and appends the set-up statements that it needs to `body`.
    fn call(&mut self, call: &Term, columns: &[String], body: &mut String) -> Result<String, String> {
        let mut call = call.clone();
        self.share_validator(&mut call)?;
        let call = self.terms.term(&call, columns)?;
        *body += &self.terms.set_up.take();
        Ok(call)
    }

    /// Moves the validator that a call starts with into a field, as it is slow to build and has no state.
    fn share_validator(&mut self, call: &mut Term) -> Result<(), String> {
        match call {
            Term::Method { receiver, .. } => self.share_validator(receiver)?,
            Term::Local { name, ty, value, .. } if is_validator(ty) => {
                let declaration =
                    format!("private final {} {name} =\n\t\t{};\n", self.terms.ty(ty)?, self.terms.term(value, &[])?);
                if self.shared.constant_field(name, ty, declaration, self.class) {
                    *call = Term::Written(name.clone());
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn throws_clause(&self, subject: &Subject) -> &'static str {
        if declares_throwable(self.terms.files, &subject.name) { " throws Throwable" } else { " throws Exception" }
    }

    fn test_marker(&mut self, row_group: &RowGroup) -> String {
        let package = if self.style.runner == Runner::JUnit4 { "org.junit" } else { JUPITER };
        let test = self.terms.imports.class(package, "Test");
        match (self.style.assertions, row_group.check) {
            // This annotation is JUnit 4's only way to state that a call does not throw.
            (Assertions::JUnit4 { .. }, RowCheck::Accepts) => format!("@{test}(expected = {test}.None.class)"),
            _ => format!("@{test}"),
        }
    }
}
