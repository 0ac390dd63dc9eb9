//! Renders row groups as tests, tables and properties, inside their suites.

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::scenario::Scenario;
use lacuna_ir::{Literal, PlanType, PrimitiveKind, Range, Row, SourceFile, Term};
use lacuna_language::render::{
    Additions, Group, InsertionPoint, Names, Outline, PIN_COMMENT, RenderResult, Rendered, Renderer, RowCheck,
    RowGroup, TestFile, block, file_stem, indented, quoted, unicode_escape,
};
use lacuna_language::writer::PlacedPlan;

use super::assertions::is_scalar;
use super::fixture::{MissingMethod, SharedSetUp};
use super::literals::SharedLiteral;
use super::locals::RESERVED;
use super::module_mocks::ModuleMock;
use super::nesting::{self, MatchingSuite};
use super::terms::TermRenderer;
use crate::COMMENTS;

#[derive(Clone)]
pub struct TestRenderer<'a> {
    /// The folder of the package, in which its tests run.
    pub root: std::path::PathBuf,
    pub terms: TermRenderer<'a>,
    pub file: Option<&'a SourceFile>,
    pub shared_literals: Vec<SharedLiteral>,
    pub set_ups: Vec<SharedSetUp>,
    pub module_mocks: Vec<ModuleMock>,
    /// A test uses a mocked module, and has no fixture that would reset the mock.
    pub needs_file_hook: bool,
    pub missing_methods: Vec<MissingMethod>,
    /// The name of the helper for partial objects, if the file has to declare it.
    pub partial_helper: Option<String>,
    /// The name of the type of mock functions that return promises, if the file has to declare it.
    pub async_type: Option<String>,
    /// The name of the constant that keeps the original environment, if a test replaces that.
    pub environment: Option<String>,
    /// The titles of the file's tests, and of the new tests prefixed with their subjects.
    titles: Names,
}

impl Renderer for TestRenderer<'_> {
    fn render(&mut self, placed: PlacedPlan, row_groups: &[RowGroup]) -> Result<Rendered, String> {
        let style = self.terms.style;
        let symbol = row_groups.first().map(|group| group.plan.subject.symbol()).unwrap_or_default();
        let names = suite_names(&symbol, placed.source);
        let mut test_names = Vec::new();
        let mut tests = Vec::new();
        for row_group in row_groups {
            let (name, title) = self.name_test(&names, &row_group.phrase(), style.has_suites);
            tests.push(self.test(row_group, &title)?);
            test_names.push(name);
        }
        let code = tests.join("\n");
        Ok(Rendered { insertion_point: self.place_of(placed.source, &names, &code), code, test_names })
    }

    fn scenario(&mut self, placed: PlacedPlan, scenario: &Scenario, behaviour: &str) -> Result<Rendered, String> {
        self.scenario_test(placed, scenario, behaviour)
    }

    fn verification(
        &mut self,
        placed: PlacedPlan,
        verification: &lacuna_ir::techniques::Verification,
    ) -> Result<Rendered, String> {
        self.provider_test(placed, verification)
    }

    fn draft(&mut self, outline: &Outline) -> Result<Rendered, String> {
        let style = self.terms.style;
        let name = self.titles.fresh_title(&outline.title());
        let it = self.runner_function(&[style.test_function, "it", "test"])?;
        let body = format!(
            "{}{}{}",
            outline.comments(&COMMENTS),
            self.failure(&outline.placeholder()),
            style.formatting.semicolon
        );
        let head = format!("{it}({}, {}", style.text(&name), self.callback(false, ""));
        let code = block(&head, &body, &format!("){}", style.formatting.semicolon));
        let group = outline.group_title();
        let end = self.file.and_then(|file| nesting::end_of_suite(file, &group));
        let describe = (style.has_suites && end.is_none()).then(|| self.terms.imports.of_runner("describe")).flatten();
        let groups = describe.iter().map(|describe| self.suite(describe, &group)).collect();
        Ok(Rendered { code, insertion_point: InsertionPoint { end, groups }, test_names: vec![name] })
    }

    fn value(&mut self, value: &lacuna_ir::Term) -> Result<String, String> {
        self.terms.term(value, &[])
    }

    fn statement(&mut self, row_group: &RowGroup) -> Result<String, String> {
        let call = self.terms.term(&row_group.plan.call, &[])?;
        self.assertion(row_group, row_group.rows[0], &call, None)
    }

    fn finish(mut self, file: &mut TestFile, mut tests: Additions) {
        self.insert_set_ups(file, &mut tests);
        self.terms.imports.insert(file);
        let formatting = &self.terms.style.formatting;
        file.insert_formatted_tests(&tests, |code, margin, level| formatting.printer(level).format(code, margin));
    }
}

impl<'a> TestRenderer<'a> {
    pub fn new(
        terms: TermRenderer<'a>,
        file: Option<&'a SourceFile>,
        root: std::path::PathBuf,
        shared_literals: Vec<SharedLiteral>,
    ) -> Self {
        TestRenderer {
            root,
            terms,
            file,
            set_ups: Vec::new(),
            shared_literals,
            missing_methods: Vec::new(),
            module_mocks: Vec::new(),
            needs_file_hook: false,
            partial_helper: None,
            async_type: None,
            environment: None,
            titles: Names::of(file.map(nesting::titles).unwrap_or_default()),
        }
    }

    /// A test's full name, and its title. Inside a suite the title leaves out the function, whose path is `names`.
    pub fn name_test(&mut self, names: &[&str], phrase: &str, is_in_suite: bool) -> (String, String) {
        let subject = names.join(".");
        let whole = self.titles.fresh_title(&format!("{subject} {}", self.terms.style.title(phrase)));
        let is_in_suite = is_in_suite && self.terms.imports.of_runner("describe").is_some();
        let title = if is_in_suite { whole[subject.len() + 1..].to_owned() } else { whole.clone() };
        (whole, title)
    }

    /// Where `code`, the tests of the function with the path `names`, goes if it needs no fixture.
    pub fn place_of(&mut self, source: &SourceFile, names: &[&str], code: &str) -> InsertionPoint {
        let style = self.terms.style;
        let Some(describe) = style.has_suites.then(|| self.terms.imports.of_runner("describe")).flatten() else {
            return InsertionPoint::default();
        };
        let found = self.file.and_then(|file| nesting::suite_for(file, source, names, code));
        let rest = &names[found.as_ref().map_or(0, |found| found.names)..];
        let group = |names: &[&str]| self.suite(&describe, &names.join("."));
        let groups = rest.chunks(if style.nests_suites { 1 } else { names.len() }).map(group).collect();
        InsertionPoint { end: found.map(|MatchingSuite { end, .. }| end), groups }
    }

    pub fn runner_function(&mut self, names: &[&str]) -> RenderResult {
        let found = names.iter().find_map(|name| self.terms.imports.of_runner(name));
        found.ok_or_else(|| format!("the test file has its own `{}`", names[0]))
    }

    /// Renders a statement, without its semicolon, that fails a test in any runner.
    pub fn failure(&mut self, message: &str) -> String {
        format!("throw new {}({})", self.terms.imports.global("Error"), self.terms.style.text(message))
    }

    pub fn suite(&self, describe: &str, title: &str) -> Group {
        let head = format!("{describe}({}, {} {{\n", self.terms.style.text(title), self.callback(false, ""));
        Group { head, tail: format!("}}){}\n", self.terms.style.formatting.semicolon) }
    }

    /// Renders the head of the callback of a test or a suite.
    pub fn callback(&self, is_async: bool, params: &str) -> String {
        let modifier = if is_async { "async " } else { "" };
        match self.terms.style.avoids_arrows {
            true => format!("{modifier}function ({params})"),
            false => format!("{modifier}({params}) =>"),
        }
    }

    fn test(&mut self, row_group: &RowGroup, title: &str) -> RenderResult {
        let style = self.terms.style;
        let plan = row_group.plan;
        let it = self.runner_function(&[style.test_function, "it", "test"])?;
        let mut body = if row_group.needs_pin_comment() { COMMENTS.line_comment(PIN_COMMENT) } else { String::new() };
        let declared = |this: &Self, head: String, params: &str, body: &str| {
            let head = format!("{head}, {}", this.callback(row_group.waits(), params));
            block(&head, body, &format!("){}", style.formatting.semicolon))
        };
        if let Some(range) = row_group.range() {
            body += &self.property(row_group, range)?;
        } else if suits_each(row_group) {
            let (table, names) = self.table(row_group)?;
            self.terms.open_test(&names);
            let call = self.terms.term(&plan.call, &names)?;
            body += &self.terms.set_up.take();
            body += &self.assertion(row_group, row_group.rows[0], &call, names.get(plan.columns.len()))?;
            let shown = if has_labels(row_group) { "label" } else { &names[0] };
            if style.runner.is_like_jest() {
                // Jest and Vitest read `%` and `$` in the title of a table as a placeholder, so both are removed.
                let title = style.text(&format!("{}: ${shown}", title.replace(['%', '$'], "")));
                let params = format!("{{ {} }}", names.join(", "));
                return Ok(declared(self, format!("{it}.each({table})({title}"), &params, &body));
            }
            let title = quoted(&format!("{title}: "), '`', unicode_escape).replace("${", "\\${");
            let test = declared(self, format!("{it}({}${{{shown}}}`", &title[..title.len() - 1]), "", &body);
            let variables = [shown].into_iter().chain(names.iter().map(String::as_str)).unique().join(", ");
            return Ok(block(&format!("for (const {{ {variables} }} of {table})"), &test, ""));
        } else {
            self.terms.open_test(&[]);
            for row in &row_group.rows {
                let call = self.terms.term(&plan.call.filled(&row.cells), &[])?;
                body += &self.terms.set_up.take();
                body += &self.assertion(row_group, row, &call, None)?;
            }
        }
        Ok(declared(self, format!("{it}({}", style.text(title)), "", &body))
    }

    /// Picks variable names that shadow nothing that the row group's call refers to.
    fn variables(
        &mut self,
        row_group: &RowGroup,
        preferred_names: impl Iterator<Item = String>,
    ) -> Result<Vec<String>, String> {
        self.terms.term(&row_group.plan.call, &vec![String::new(); row_group.plan.columns.len()])?;
        let mut taken = Names::of(RESERVED.split(' ').chain(["label", "assert", "fc"]));
        let name = |preferred_name: String| {
            taken.fresh(&[if self.terms.imports.is_taken(&preferred_name) { "" } else { &preferred_name }, "input"])
        };
        Ok(preferred_names.map(|preferred_name| preferred_name.to_lower_camel_case()).map(name).collect())
    }

    fn property(&mut self, row_group: &RowGroup, range: Range) -> RenderResult {
        let style = self.terms.style;
        let plan = row_group.plan;
        if !style.has_fast_check {
            return Err("the package does not depend on fast-check".into());
        }
        let preferred_name = format!("{}{}", plan.topic, if range.is_length { " length" } else { "" });
        let name = self.variables(row_group, [preferred_name].into_iter())?.concat();
        let column = if range.is_length { format!("{}.repeat({name})", style.text("a")) } else { name.clone() };
        self.terms.open_test(std::slice::from_ref(&name));
        let call = self.terms.term(&plan.call, &[column])?;
        let check = self.terms.set_up.take() + &self.assertion(row_group, row_group.rows[0], &call, None)?;

        let is_big = range.primitive.kind == PrimitiveKind::BigInt;
        // By default, fast-check generates only 32-bit integers.
        let is_wide = !is_big && range.least.or(range.greatest).is_some_and(|end| i32::try_from(end).is_err());
        let end = |(key, value): (&'static str, Option<i64>)| match value {
            Some(value) => Some((key, format!("{value}{}", if is_big { "n" } else { "" }))),
            None => is_wide.then(|| (key, format!("Number.{}_SAFE_INTEGER", key.to_uppercase()))),
        };
        let ends =
            self.terms.object([("min", range.least), ("max", range.greatest)].into_iter().filter_map(end).collect());
        let fc = self.terms.imports.whole("fast-check", "*", &["fc", "fastCheck"]);
        let (wait, kind, modifier) =
            if plan.subject.is_async { ("await ", "asyncProperty", "async ") } else { ("", "property", "") };
        let head =
            format!("{fc}.{kind}({fc}.{}({ends}), {modifier}({name}) =>", if is_big { "bigInt" } else { "integer" });
        let property = block(&head, &check, &format!("){}", style.formatting.wrapping.trailing.unwrap_or_default()));
        Ok(format!("{wait}{fc}.assert(\n{}){}\n", indented(&property), style.formatting.semicolon))
    }

    /// The rows as an array, and the names of the columns. A pinned result is the last column.
    fn table(&mut self, row_group: &RowGroup) -> Result<(String, Vec<String>), String> {
        let plan = row_group.plan;
        let preferred_names = plan.columns.iter().map(|column| column.name.clone());
        let names = self.variables(
            row_group,
            preferred_names.chain((row_group.check == RowCheck::Pins).then(|| "expected".into())),
        )?;

        let mut rows = String::new();
        for row in &row_group.rows {
            let mut entries =
                Vec::from_iter(has_labels(row_group).then(|| ("label", self.terms.style.text(&row.label))));
            for (name, cell) in names.iter().zip(cells(row)) {
                entries.push((name, self.terms.term(cell, &[])?));
            }
            rows += &format!("{},\n", self.terms.object(entries));
        }
        // Without `as const`, a value of a union such as `"a" | "b"` would be widened to `string` or `number`.
        let is_narrow =
            plan.columns.iter().zip(&row_group.rows[0].cells).any(|(column, cell)| {
                matches!(cell, Term::Literal { .. }) && !matches!(column.ty, PlanType::Primitive(_))
            });
        let constant = if is_narrow && self.terms.style.has_types { " as const" } else { "" };
        Ok((format!("[\n{}]{constant}", indented(&rows)), names))
    }
}

/// The parts of a function's dotted name. A default export is named after its file.
pub fn suite_names<'s>(symbol: &'s str, source: &'s SourceFile) -> Vec<&'s str> {
    symbol.split('.').map(|name| if name == "default" { file_stem(&source.path) } else { name }).collect()
}

fn cells(row: &Row) -> impl Iterator<Item = &Term> {
    row.cells.iter().chain(RowGroup::pinned(row))
}

/// Whether the rows can form an `each` table. In a table an object would lose the type that it gets as an argument, and
/// a column of mixed kinds would fit no overload.
fn suits_each(row_group: &RowGroup) -> bool {
    let kind = |cell: &Term| match cell {
        Term::Literal { value: Literal::Text(_), .. } | Term::TextOfLength(_) => 0,
        Term::Literal { value: Literal::Int { .. } | Literal::Float { .. }, .. } => 1,
        _ => 2,
    };
    row_group.suits_table()
        && row_group.rows.iter().all(|row| cells(row).all(is_scalar))
        && row_group.rows.iter().map(|row| row.cells.iter().map(kind).collect_vec()).all_equal()
}

/// Whether the rows need a `label` column for the tests' titles. They do unless each row is a single literal, which can
/// serve as its own label.
fn has_labels(row_group: &RowGroup) -> bool {
    row_group.rows.iter().any(|row| !matches!(row.cells[..], [Term::Literal { .. }]))
}
