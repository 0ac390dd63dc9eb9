//! Renders the parameters of parameterized and property tests, and the annotations that supply their values.

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::{Literal, PlanType, PrimitiveKind, Range, Row, Term, TestPlan, TypeKind};
use lacuna_language::render::{Names, RowCheck, RowGroup, decimal, indented};

use super::junit::TestRenderer;
use super::locals::RESERVED;
use super::terms::{kind_of, text};

const PROVIDERS: &str = "org.junit.jupiter.params.provider";

impl TestRenderer<'_> {
    /// The row group as a table, or `None` if an annotation cannot hold all of its values.
    pub fn table<'p>(&self, row_group: &RowGroup<'p>) -> Option<Table<'p>> {
        let plan = row_group.plan;
        if !self.style.has_params || !row_group.suits_table() {
            return None;
        }
        let mut columns = plan.columns.iter().map(|column| (column.name.as_str(), &column.ty)).collect_vec();
        if row_group.check == RowCheck::Pins {
            columns.push(("expected", plan.subject.results.first()?));
        }
        let cells = |row: &&'p Row| row.cells.iter().chain(RowGroup::pinned(row)).collect_vec();
        let rows = row_group.rows.iter().map(cells).collect_vec();
        let entries =
            |row: &Vec<&Term>| row.iter().zip(&columns).map(|(cell, column)| csv_entry(cell, column.1)).collect();
        let entries = rows.iter().map(entries).collect::<Option<_>>()?;
        let mut taken = Names::of(RESERVED.split(' '));
        let names = columns.iter().map(|column| taken.fresh(&[column.0, "input"])).collect();
        Some(Table { names, types: columns.iter().map(|column| column.1).collect(), rows, entries })
    }

    pub fn parameters(&mut self, table: &Table) -> Result<String, String> {
        let params =
            table.types.iter().zip(&table.names).map(|(ty, name)| Ok(format!("{} {name}", self.terms.ty(ty)?)));
        params.process_results(|mut params| params.join(", "))
    }

    /// Returns the declaration of the parameter that jqwik fills with values of `range`, and the expression that passes
    /// such a value to the function under test.
    pub fn arbitrary(&mut self, plan: &TestPlan, range: Range) -> Result<(String, String), String> {
        let preferred_name =
            format!("{}{}", plan.topic, if range.is_length { " length" } else { "" }).to_lower_camel_case();
        self.terms.open_test(&[]);
        let name = self.terms.set_up.names.fresh(&[&preferred_name, "input"]);
        let (kind, class) = match range.primitive.kind {
            PrimitiveKind::Int { bits: 8, .. } => ("Byte", "Byte"),
            PrimitiveKind::Int { bits: 16, .. } => ("Short", "Short"),
            PrimitiveKind::Int { bits: 32, .. } => ("Int", "Integer"),
            _ => ("Long", "Long"),
        };
        // jqwik's minimum is 0 unless it is set explicitly.
        let suffix = if kind == "Long" { "L" } else { "" };
        let least = range.least.map_or(format!("{class}.MIN_VALUE"), |least| format!("{least}{suffix}"));
        let greatest = range.greatest.map(|greatest| format!(", max = {greatest}{suffix}")).unwrap_or_default();
        let for_all = self.terms.imports.class("net.jqwik.api", "ForAll");
        let constraint = self.terms.imports.class("net.jqwik.api.constraints", &format!("{kind}Range"));
        let param = format!("@{for_all} @{constraint}(min = {least}{greatest}) {} {name}", range.primitive.name);
        Ok((param, if range.is_length { self.terms.text_of_length(&name) } else { name }))
    }

    pub fn source(&mut self, table: &Table) -> Result<String, String> {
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
pub struct Table<'p> {
    pub names: Vec<String>,
    types: Vec<&'p PlanType>,
    rows: Vec<Vec<&'p Term>>,
    /// The rows as `@CsvSource` spells them.
    entries: Vec<Vec<String>>,
}

/// Renders an annotation's array, on one line if that fits into `width`.
fn array(items: &[String], width: usize) -> String {
    let line = items.join(", ");
    if line.len() <= width { format!("{{{line}}}") } else { format!("{{\n{}}}", indented(&items.join(",\n"))) }
}

/// Renders a value as the string that JUnit converts back to it, if there is one.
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
