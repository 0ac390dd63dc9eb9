//! A scenario as a JUnit 5 test method.

use heck::ToLowerCamelCase;
use itertools::Itertools;

use super::terms::{Terms, kind_of, text};
use crate::lang::render::*;
use crate::lang::writer::Placed;
use crate::model::{Literal, PlanType, PrimitiveKind, Rejection, Row, Term, TypeKind};

const API: &str = "org.junit.jupiter.api";
const PROVIDERS: &str = "org.junit.jupiter.params.provider";

#[derive(Clone)]
pub struct JUnit<'a> {
    pub terms: Terms<'a>,
    pub methods: Names,
    pub has_params: bool,
    /// The closing brace of the test class.
    pub end: u32,
}

impl Renderer for JUnit<'_> {
    fn render(&mut self, _: Placed, scenarios: &[Scenario]) -> Result<Rendered, String> {
        let test_names = scenarios.iter().map(|scenario| self.method_name(scenario)).collect_vec();
        let methods = scenarios.iter().zip(&test_names).map(|(scenario, name)| self.method(scenario, name));
        Ok(Rendered { code: methods.process_results(|mut methods| methods.join("\n"))?, test_names })
    }

    fn finish(self, file: &mut TestFile, tests: &str) {
        self.terms.imports.insert(file);
        file.insert_tests(Some(self.end), &indented(tests));
    }
}

impl JUnit<'_> {
    fn method_name(&mut self, scenario: &Scenario) -> String {
        let subject = &scenario.plan.subject;
        let owner = match &subject.name.path[..] {
            [_] if subject.is_constructor => "constructor".into(),
            [_, inner @ ..] if !inner.is_empty() => inner.iter().join(" "),
            _ => subject.name.last().to_string(),
        };
        self.methods.fresh(&[&identifier_words(&format!("{owner} {}", scenario.phrase())).to_lower_camel_case()])
    }

    fn method(&mut self, scenario: &Scenario, name: &str) -> Result<String, String> {
        let mut body = if scenario.pins_today() { format!("{PIN_COMMENT}\n") } else { String::new() };
        let (annotations, params) = match self.table(scenario) {
            Some(table) => {
                let (source, params) = (self.source(&table)?, self.parameters(&table)?);
                self.terms.open_test(&table.names);
                let call = self.terms.term(&scenario.plan.call, &table.names)?;
                body += &self.terms.set_up.before("");
                body += &match table.names.get(scenario.plan.columns.len()) {
                    Some(expected) => self.assert("assertEquals", &[expected, &call]),
                    None => self.assertion(scenario, scenario.rows[0], &call)?,
                };
                let marker = self.terms.imports.class("org.junit.jupiter.params", "ParameterizedTest");
                (format!("@{marker}\n{source}"), params)
            }
            None => {
                self.terms.open_test(&[]);
                for row in &scenario.rows {
                    let call = self.terms.term(&scenario.plan.call.filled(&row.cells), &[])?;
                    body += &self.terms.set_up.before("");
                    body += &self.assertion(scenario, row, &call)?;
                }
                (format!("@{}", self.terms.imports.class(API, "Test")), String::new())
            }
        };
        let calls_directly = matches!(scenario.check, Check::Pins | Check::Draft)
            || scenario.rows.iter().any(|row| SetUp::is_needed(&scenario.plan.call.filled(&row.cells)));
        let throws = if calls_directly && scenario.plan.subject.declares_exceptions { " throws Exception" } else { "" };
        Ok(block(&format!("{annotations}\nvoid {name}({params}){throws}"), &body, ""))
    }

    fn assert(&mut self, method: &str, args: &[&str]) -> String {
        format!("{}({});\n", self.terms.imports.static_method(API, "Assertions", method), args.join(", "))
    }

    fn assertion(&mut self, scenario: &Scenario, row: &Row, call: &str) -> Result<String, String> {
        let result = scenario.plan.subject.results.first();
        Ok(match (scenario.check, Scenario::pinned(row)) {
            (Check::Rejects(rejection), _) => {
                let class = match rejection {
                    Rejection::Throws(Some(ty)) => self.terms.raw_type(ty)?,
                    _ => "Throwable".into(),
                };
                self.assert("assertThrows", &[&format!("{class}.class"), &format!("() -> {call}")])
            }
            (Check::Draft, _) => match (result, text(&scenario.placeholder(row))) {
                (Some(_), placeholder) => self.assert("assertEquals", &[&placeholder, call]),
                (None, placeholder) => format!("{call};\n{}", self.assert("fail", &[&placeholder])),
            },
            (_, []) => self.assert("assertDoesNotThrow", &[&format!("() -> {call}")]),
            (_, [Term::Literal { value: Literal::Null, .. }, ..]) => self.assert("assertNull", &[call]),
            (_, [Term::Literal { value: Literal::Bool(value), .. }, ..])
                if result.and_then(kind_of) == Some(PrimitiveKind::Bool) =>
            {
                self.assert(if *value { "assertTrue" } else { "assertFalse" }, &[call])
            }
            (_, [expected, ..]) => {
                let method =
                    if matches!(result, Some(PlanType::List(_))) { "assertArrayEquals" } else { "assertEquals" };
                let expected = self.terms.term(expected, &[])?;
                self.assert(method, &[&expected, call])
            }
        })
    }

    /// None unless an annotation can hold every value.
    fn table<'p>(&self, scenario: &Scenario<'p>) -> Option<Table<'p>> {
        let plan = scenario.plan;
        if !self.has_params || !scenario.suits_table() {
            return None;
        }
        let mut columns = plan.columns.iter().map(|column| (column.name.as_str(), &column.ty)).collect_vec();
        if scenario.check == Check::Pins {
            columns.push(("expected", plan.subject.results.first()?));
        }
        let cells = |row: &&'p Row| row.cells.iter().chain(Scenario::pinned(row)).collect_vec();
        let rows = scenario.rows.iter().map(cells).collect_vec();
        let entries =
            |row: &Vec<&Term>| row.iter().zip(&columns).map(|(cell, column)| csv_entry(cell, column.1)).collect();
        let entries = rows.iter().map(entries).collect::<Option<_>>()?;
        // A variable would hide the package in a qualified name.
        let mut taken = Names::of(["java", "javax", "org", "com", "net", "io"]);
        let names = columns.iter().map(|column| taken.fresh(&[column.0, "input"])).collect();
        Some(Table { names, types: columns.iter().map(|column| column.1).collect(), rows, entries })
    }

    fn parameters(&mut self, table: &Table) -> Result<String, String> {
        let params =
            table.types.iter().zip(&table.names).map(|(ty, name)| Ok(format!("{} {name}", self.terms.ty(ty)?)));
        params.process_results(|mut params| params.join(", "))
    }

    fn source(&mut self, table: &Table) -> Result<String, String> {
        let (annotation, arguments) = match table.types[..] {
            [ty @ PlanType::Named { .. }] => {
                let names = table.entries.iter().map(|row| text(&row[0])).collect_vec();
                ("EnumSource", format!("value = {}.class, names = {}", self.terms.raw_type(ty)?, array(&names, 60)))
            }
            [PlanType::Primitive(primitive)] => {
                let attribute = match primitive.name {
                    "Integer" => "int".into(),
                    name => name.to_lowercase(),
                };
                let values: Vec<String> = table.rows.iter().map(|row| self.terms.term(row[0], &[])).try_collect()?;
                ("ValueSource", format!("{attribute}s = {}", array(&values, 80)))
            }
            _ => ("CsvSource", array(&table.entries.iter().map(|row| text(&row.join(", "))).collect_vec(), 0)),
        };
        Ok(format!("@{}({arguments})", self.terms.imports.class(PROVIDERS, annotation)))
    }
}

/// The parameters and values of a parameterized test. A pinned result is its last column.
struct Table<'p> {
    names: Vec<String>,
    types: Vec<&'p PlanType>,
    rows: Vec<Vec<&'p Term>>,
    /// The rows as `@CsvSource` spells them.
    entries: Vec<Vec<String>>,
}

/// An annotation's array: on one line if that is within `width`.
fn array(items: &[String], width: usize) -> String {
    let line = items.join(", ");
    if line.len() <= width { format!("{{{line}}}") } else { format!("{{\n{}}}", indented(&items.join(",\n"))) }
}

/// A value as the text that JUnit converts to it.
fn csv_entry(cell: &Term, ty: &PlanType) -> Option<String> {
    match (cell, ty) {
        (Term::Constant(constant), PlanType::Named { name, kind: Some(TypeKind::Enum), .. }) => {
            (constant.path.split_last()?.1 == name.path).then(|| constant.last().to_string())
        }
        (Term::Literal { value, .. }, _) => match (value, kind_of(ty)?) {
            (Literal::Bool(value), PrimitiveKind::Bool) => Some(value.to_string()),
            (Literal::Int { value, .. }, PrimitiveKind::Int { .. } | PrimitiveKind::Float { .. }) => {
                Some(value.to_string())
            }
            (Literal::Float { value, single: false }, PrimitiveKind::Float { bits: 64 }) => decimal(*value).ok(),
            (Literal::Text(value), PrimitiveKind::Text) => {
                let is_plain =
                    value.trim() == &**value && !value.contains(|next: char| next == '\'' || next.is_control());
                let is_word = !value.is_empty() && value.chars().all(char::is_alphanumeric);
                is_plain.then(|| if is_word { value.to_string() } else { format!("'{value}'") })
            }
            _ => None,
        },
        _ => None,
    }
}
