//! Scenarios as `describe`, `it` and `it.each` blocks.

use heck::ToLowerCamelCase;
use itertools::Itertools;

use super::locals::RESERVED;
use super::terms::Terms;
use crate::lang::render::*;
use crate::lang::writer::Placed;
use crate::model::{Literal, Node, PlanType, Rejection, Row, SourceFile, Term};

type Code = Result<String, String>;

#[derive(Clone)]
pub struct Suites<'a> {
    terms: Terms<'a>,
    /// The texts of the file, and the titles that were added.
    titles: Names,
    /// The suite that the last plan opened. The next one for the same subject goes on in it.
    open_suite: Option<String>,
}

impl Renderer for Suites<'_> {
    fn render(&mut self, placed: Placed, scenarios: &[Scenario]) -> Result<Rendered, String> {
        let symbol = scenarios.first().map(Scenario::symbol).unwrap_or_default();
        let subject = match symbol.strip_prefix("default").filter(|rest| rest.is_empty() || rest.starts_with('.')) {
            Some(member) => format!("{}{member}", file_stem(&placed.source.path)),
            None => symbol,
        };
        let describe = self.terms.style.has_suites.then(|| self.terms.imports.of_runner("describe")).flatten();
        let (mut test_names, mut tests) = (Vec::new(), Vec::new());
        for scenario in scenarios {
            let whole = self.titles.fresh_title(&format!("{subject} {}", scenario.phrase()));
            let title = if describe.is_some() { &whole[subject.len() + 1..] } else { &whole };
            tests.push(self.test(scenario, title)?);
            test_names.push(whole);
        }
        let mut code = tests.join("\n");
        if let Some(describe) = describe {
            code = indented(&code);
            if self.open_suite.as_ref() != Some(&subject) {
                let head = format!("{describe}({}, () => {{\n", self.terms.style.text(&subject));
                code = head + &code;
            }
            self.open_suite = Some(subject);
        }
        Ok(Rendered { code, test_names })
    }

    fn joint(&self, next: &str) -> String {
        if self.open_suite.is_some() && !next.starts_with('\t') { self.suite_end() + "\n" } else { "\n".into() }
    }

    fn finish(self, file: &mut TestFile, tests: &str) {
        self.terms.imports.insert(file);
        file.insert_tests(None, &format!("{tests}{}", self.suite_end()));
    }
}

impl<'a> Suites<'a> {
    pub fn new(terms: Terms<'a>, file: Option<&SourceFile>) -> Self {
        let nodes = file.iter().flat_map(|file| &file.facts.code.nodes);
        let texts =
            nodes.filter_map(|node| if let Node::Literal(Literal::Text(text)) = node { Some(text) } else { None });
        Suites { terms, titles: Names::of(texts), open_suite: None }
    }

    fn suite_end(&self) -> String {
        self.open_suite.as_ref().map(|_| format!("}}){}\n", self.terms.style.semicolon)).unwrap_or_default()
    }

    fn runner_function(&mut self, names: &[&str]) -> Code {
        let found = names.iter().find_map(|name| self.terms.imports.of_runner(name));
        found.ok_or_else(|| format!("the test file has its own `{}`", names[0]))
    }

    fn test(&mut self, scenario: &Scenario, title: &str) -> Code {
        let style = self.terms.style;
        let it = self.runner_function(&[style.test_function, "it", "test"])?;
        let mut body = if scenario.pins_today() { format!("{PIN_COMMENT}\n") } else { String::new() };
        let (head, params) = if suits_each(scenario) {
            let (table, names) = self.table(scenario)?;
            self.terms.open_test(&names);
            let call = self.terms.term(&scenario.plan.call, &names)?;
            body += &self.terms.set_up.before("");
            let expected = names.get(scenario.plan.columns.len()).map(|name| format!("toBe({name})"));
            body += &self.assertion(scenario, scenario.rows[0], &call, expected)?;
            // Both runners read `%` and `$` in the title of a table as a placeholder.
            let title = format!(
                "{}: ${}",
                title.replace(['%', '$'], ""),
                if has_labels(scenario) { "label" } else { &names[0] }
            );
            (format!("{it}.each({table})({}", style.text(&title)), format!("{{ {} }}", names.join(", ")))
        } else {
            self.terms.open_test(&[]);
            for row in &scenario.rows {
                let call = self.terms.term(&scenario.plan.call.filled(&row.cells), &[])?;
                body += &self.terms.set_up.before("");
                body += &self.assertion(scenario, row, &call, None)?;
            }
            (format!("{it}({}", style.text(title)), String::new())
        };
        let modifier = if scenario.plan.subject.is_async { "async " } else { "" };
        Ok(block(&format!("{head}, {modifier}({params}) =>"), &body, &format!("){}", style.semicolon)))
    }

    /// The rows as an array, and the names of the columns. A pinned result is the last column.
    fn table(&mut self, scenario: &Scenario) -> Result<(String, Vec<String>), String> {
        let plan = scenario.plan;
        // A column must not hide what the call imports.
        self.terms.term(&plan.call.filled(&scenario.rows[0].cells), &[])?;
        let mut taken = Names::of(RESERVED.split(' ').chain(["label"]));
        let wished = plan.columns.iter().map(|column| column.name.to_lower_camel_case());
        let name = |wish: String| taken.fresh(&[if self.terms.imports.is_taken(&wish) { "" } else { &wish }, "input"]);
        let names = wished.chain((scenario.check == Check::Pins).then(|| "expected".into())).map(name).collect_vec();

        let mut rows = String::new();
        for row in &scenario.rows {
            let mut entries =
                Vec::from_iter(has_labels(scenario).then(|| ("label", self.terms.style.text(&row.label))));
            for (name, cell) in names.iter().zip(cells(row)) {
                entries.push((name, self.terms.term(cell, &[])?));
            }
            rows += &format!("{},\n", self.terms.object(entries));
        }
        // Otherwise a member of a literal union would be widened to `string` or `number`.
        let is_narrow =
            plan.columns.iter().zip(&scenario.rows[0].cells).any(|(column, cell)| {
                matches!(cell, Term::Literal { .. }) && !matches!(column.ty, PlanType::Primitive(_))
            });
        let constant = if is_narrow && self.terms.style.has_types { " as const" } else { "" };
        Ok((format!("[\n{}]{constant}", indented(&rows)), names))
    }

    fn assertion(&mut self, scenario: &Scenario, row: &Row, call: &str, matcher: Option<String>) -> Code {
        let expect = self.runner_function(&["expect"])?;
        let subject = &scenario.plan.subject;
        let matcher = match (matcher, scenario.check, Scenario::pinned(row)) {
            (Some(matcher), ..) => matcher,
            (_, Check::Rejects(Rejection::Throws(Some(PlanType::Named { name, .. }))), _) => {
                format!("toThrow({})", self.terms.named(name, false)?)
            }
            (_, Check::Rejects(_), _) => "toThrow()".into(),
            (_, Check::Draft, _) => format!("toEqual({})", self.terms.style.text(&scenario.placeholder(row))),
            // After `resolves`, `toThrow` would call the function.
            (_, _, []) if subject.is_async && matches!(subject.results[..], [PlanType::Function { .. }]) => {
                format!("toBeInstanceOf({})", self.terms.imports.global("Function"))
            }
            (_, _, []) => "not.toThrow()".into(),
            (_, _, [Term::Literal { value: Literal::Null, .. }, ..]) => "toBeNull()".into(),
            (_, _, [Term::Literal { value: Literal::Undefined, .. }, ..]) => "toBeUndefined()".into(),
            (_, _, [value, ..]) => {
                format!("{}({})", if is_scalar(value) { "toBe" } else { "toEqual" }, self.terms.term(value, &[])?)
            }
        };
        let actual = match (subject.is_async, scenario.check) {
            (true, Check::Rejects(_)) => format!("await {expect}({call}).rejects"),
            (true, _) => format!("await {expect}({call}).resolves"),
            (false, Check::Rejects(_) | Check::Accepts) => format!("{expect}(() => {call})"),
            (false, _) => format!("{expect}({call})"),
        };
        Ok(format!("{actual}.{matcher}{}\n", self.terms.style.semicolon))
    }
}

fn cells(row: &Row) -> impl Iterator<Item = &Term> {
    row.cells.iter().chain(Scenario::pinned(row))
}

fn is_scalar(term: &Term) -> bool {
    matches!(term, Term::Literal { .. } | Term::Constant(_) | Term::TextOfLength(_))
}

/// In a table an object would lose the type that its place in a call gives it, and mixed kinds would fit no overload.
fn suits_each(scenario: &Scenario) -> bool {
    let kind = |cell: &Term| match cell {
        Term::Literal { value: Literal::Text(_), .. } | Term::TextOfLength(_) => 0,
        Term::Literal { value: Literal::Int { .. } | Literal::Float { .. }, .. } => 1,
        _ => 2,
    };
    scenario.suits_table()
        && scenario.rows.iter().all(|row| cells(row).all(is_scalar))
        && scenario.rows.iter().map(|row| row.cells.iter().map(kind).collect_vec()).all_equal()
}

/// Whether the rows need a label, as their first cell would not read well in a title.
fn has_labels(scenario: &Scenario) -> bool {
    scenario.rows.iter().any(|row| !matches!(row.cells[..], [Term::Literal { .. }]))
}
