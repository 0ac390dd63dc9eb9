//! Renders a row group as a Go test function.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use itertools::Itertools;
use lacuna_ir::scenario::Scenario;
use lacuna_ir::{Home, Named, SourceFile, Sym, TestPlan};
use lacuna_language::render::{
    Additions, InsertionPoint, Names, Outline, RenderResult, Rendered, Renderer, RowCheck, RowGroup, TestFile, block,
    comma_separated, identifier_words, indented, mentions,
};
use lacuna_language::writer::{PlaceInTest, PlacedPlan};

use super::checks::{ExpectedValue, is_comparable, is_nil, place_of};
use super::style::Style;
use super::terms::{Scope, TermRenderer, text};
use crate::COMMENTS;

pub const KEYWORDS: &str = "break case chan const continue default defer else fallthrough for func go goto if import \
    interface map package range return select struct switch type var";
/// The predeclared and package names that a test's variables must not shadow.
const PREDECLARED: &str = "any append assert bool byte bytes error errors http httptest int make math new nil rapid \
    recover reflect require rune string strings testing time";

#[derive(Clone)]
pub struct TestRenderer<'a> {
    pub terms: TermRenderer<'a>,
    pub style: &'a Style,
    /// The test file as it is, if it exists.
    pub existing: Option<&'a SourceFile>,
    /// New rows for the file's tables, each with the offset of the row that it follows.
    pub rows: Vec<(u32, String)>,
    /// The name in the test file's package clause.
    pub package_name: Sym,
    /// All plans for the file.
    pub plans: &'a [PlacedPlan<'a>],
    /// The functions whose plain scenarios share a new table, each with the name of that test.
    pub tabled: Vec<(Named, String)>,
}

impl Renderer for TestRenderer<'_> {
    fn render(&mut self, placed: PlacedPlan, row_groups: &[RowGroup]) -> Result<Rendered, String> {
        if let Some(rows) = self.groups_as_rows(placed.plan, row_groups) {
            return Ok(rows);
        }
        let separator = self.style.separator;
        let name = |row_group: &RowGroup| {
            let subject = row_group.plan.subject.symbol().split('.').map(capitalised).join(separator);
            let prefix = if row_group.range().is_some() && !self.style.has_rapid { "Fuzz" } else { "Test" };
            let phrase = with_initialisms(&identifier_words(&row_group.phrase()));
            self.terms.imports.declared.fresh(&[&format!("{prefix}{subject}{separator}{phrase}")])
        };
        let test_names = row_groups.iter().map(name).collect_vec();
        let functions = row_groups.iter().zip(&test_names).map(|(row_group, name)| self.function(row_group, name));
        let code = functions.process_results(|mut functions| functions.join("\n"))?;
        Ok(Rendered { code, insertion_point: InsertionPoint::default(), test_names })
    }

    fn scenario(&mut self, placed: PlacedPlan, scenario: &Scenario, behaviour: &str) -> Result<Rendered, String> {
        if scenario.technique.is_none()
            && let Some(row) = self.scenario_as_row(placed.plan, scenario, behaviour)
        {
            return Ok(row);
        }
        let separator = self.style.separator;
        let subject = placed.plan.subject.name.path.iter().map(|name| capitalised(name)).join(separator);
        if let Some(row) = self.scenario_in_new_table(placed.plan, behaviour, &format!("Test{subject}")) {
            return Ok(row);
        }
        let phrase =
            with_initialisms(&identifier_words(if scenario.interaction().is_some() { "pact" } else { behaviour }));
        let name = self.terms.imports.declared.fresh(&[&format!("Test{subject}{separator}{phrase}")]);
        let code = self.style.spaced(self.scenario_function(placed.plan, scenario, &name)?);
        Ok(Rendered { code, insertion_point: InsertionPoint::default(), test_names: vec![name] })
    }

    fn verification(
        &mut self,
        placed: PlacedPlan,
        verification: &lacuna_ir::techniques::Verification,
    ) -> Result<Rendered, String> {
        self.provider_test(placed, verification)
    }

    fn draft(&mut self, outline: &Outline) -> Result<Rendered, String> {
        let name = self.terms.imports.declared.fresh(&[&format!("Test{}", outline.identifier())]);
        let head = format!("func {name}(t *{})", self.terms.imports.standard("testing", "T")?);
        self.terms.scope = Scope { t: "t".into(), ..Scope::default() };
        let body =
            format!("{}{}t.Fatal({})", self.opening(), outline.comments(&COMMENTS), text(&outline.placeholder()));
        Ok(Rendered {
            code: block(&head, &body, ""),
            insertion_point: InsertionPoint::default(),
            test_names: vec![name],
        })
    }

    fn enter_test(&mut self, within: &PlaceInTest) {
        let names = Names::of(within.names.iter().map(|name| name.as_str()));
        self.terms.scope = Scope { names, t: within.parameter.to_string(), ..Scope::default() };
    }

    fn value(&mut self, value: &lacuna_ir::Term) -> Result<String, String> {
        self.terms.term(value, super::terms::UNTYPED)
    }

    fn statement(&mut self, row_group: &RowGroup) -> RenderResult {
        self.terms.scope.checked = Some(row_group.plan.subject.symbol().replace('%', "%%"));
        let wanted = self.wanted(row_group, row_group.rows[0])?;
        self.check(row_group, row_group.rows[0], &row_group.plan.call, &wanted)
    }

    fn finish(self, file: &mut TestFile, mut tests: Additions) {
        self.terms.imports.insert(file);
        self.rows.iter().for_each(|(end, rows)| file.insert_below(*end, rows));
        self.terms
            .package
            .added
            .into_iter()
            .for_each(|code| tests.push(InsertionPoint::default(), self.style.spaced(code)));
        file.insert_tests(&tests, None);
    }
}

impl TestRenderer<'_> {
    pub fn function(&mut self, row_group: &RowGroup, name: &str) -> RenderResult {
        let mut names = self.reserved(row_group.plan);
        let t = names.fresh(&["t", "tb"]);
        let err = names.fresh(&["err", "gotErr"]);
        let param = format!("{t} *{}", self.terms.imports.standard("testing", "T")?);
        let scope = Scope { names, t: t.clone(), err, ..Scope::default() };
        let opening = if self.style.has_parallel_subtests { format!("{t}.Parallel()\n\n") } else { String::new() };
        let subtest =
            |name: &str, body: &str| block(&format!("{t}.Run({name}, func({param})"), &format!("{opening}{body}"), ")");

        self.terms.scope = scope.clone();
        if let Some(range) = row_group.range() {
            return self.property(row_group, range, name, &param);
        }
        let mut body = self.opening();
        if row_group.needs_pin_comment() {
            body += &COMMENTS.line_comment(super::PIN_COMMENT);
        }
        let mut tabled = self.clone();
        if let Some(table) = tabled.table(row_group, &subtest) {
            *self = tabled;
            body += &table;
        } else {
            for row in &row_group.rows {
                self.terms.scope = scope.clone();
                let wanted = self.wanted(row_group, row)?;
                let check = self.check(row_group, row, &row_group.plan.call.filled(&row.cells), &wanted)?;
                body += &if row_group.rows.len() == 1 { check } else { subtest(&text(&row.label), &check) };
            }
        }
        Ok(self.style.spaced(block(&format!("func {name}({param})"), &body, "")))
    }

    /// The statements that every test starts with.
    pub fn opening(&self) -> String {
        if self.style.is_parallel { format!("{}.Parallel()\n\n", self.terms.scope.t) } else { String::new() }
    }

    /// The names that a test's variables must not shadow.
    pub fn reserved(&self, plan: &TestPlan) -> Names {
        let mut names = Names::of(KEYWORDS.split(' ').chain(PREDECLARED.split(' ')));
        let mut imports = self.terms.imports.clone();
        for name in mentions(plan).names.iter().filter(|name| name.home != Home::Global) {
            let qualified = imports.qualify(&name.home, &name.last()).unwrap_or_default();
            names.take(qualified.split('.').next().unwrap_or_default());
        }
        names
    }

    /// Renders the rows as a table with a loop. `subtest` wraps the loop's body in a subtest. Returns `None` if the
    /// rows cannot share a table, as when a cell needs statements to build it.
    fn table(&mut self, row_group: &RowGroup, subtest: &dyn Fn(&str, &str) -> String) -> Option<String> {
        let plan = row_group.plan;
        if row_group.rows.len() < 2 || row_group.check == RowCheck::Draft || plan.columns.is_empty() {
            return None;
        }
        let tests = self.terms.scope.names.fresh(&["tests", "cases"]);
        let tt = self.terms.scope.names.fresh(&["tt", "tc"]);
        let results = if row_group.check == RowCheck::Pins { &plan.subject.results[..] } else { &[] };
        let mut taken = Names::of(KEYWORDS.split(' ').chain(["name"]));
        let wants = results.iter().map(|ty| (taken.fresh(&["want"]), ty)).collect_vec();
        let inputs =
            plan.columns.iter().map(|column| (taken.fresh(&[&column.name.to_lower_camel_case(), "input"]), &column.ty));
        let fields = inputs.chain(wants).collect_vec();

        let width = fields.iter().map(|field| field.0.chars().count()).fold("name".len(), usize::max);
        let mut declarations = format!("{:width$} string\n", "name");
        for (name, ty) in &fields {
            declarations += &format!("{name:width$} {}\n", self.terms.ty(ty).ok()?);
        }
        let mut rows = String::new();
        for row in &row_group.rows {
            let cells = comma_separated(
                fields.iter().zip(row.cells.iter().chain(RowGroup::pinned(row))),
                |((name, ty), cell)| Ok(format!("{name}: {}", self.terms.term(cell, place_of(cell, ty))?)),
            );
            rows += &format!("{{name: {}, {}}},\n", text(&row.label), cells.ok()?);
        }
        if !self.terms.scope.set_up.is_empty() {
            return None;
        }

        self.terms.scope.columns = fields.iter().map(|field| format!("{tt}.{}", field.0)).collect();
        let wanted = self.terms.scope.columns[plan.columns.len()..].iter().enumerate().map(|(position, code)| {
            let mut values = row_group.rows.iter().filter_map(|row| RowGroup::pinned(row).get(position));
            let is_comparable = values.all(|value| is_comparable(value) && !is_nil(value));
            ExpectedValue { code: code.clone(), is_comparable, is_constant: false }
        });
        let wanted = wanted.collect_vec();
        let check = self.check(row_group, row_group.rows[0], &plan.call, &wanted).ok()?;
        let run = block(&format!("for _, {tt} := range {tests}"), &subtest(&format!("{tt}.name"), &check), "");
        Some(format!("{tests} := []struct {{\n{}}}{{\n{}}}\n{run}", indented(&declarations), indented(&rows)))
    }
}

/// Joins words in upper camel case, with the initialisms that Go writes in capitals.
pub fn with_initialisms(words: &str) -> String {
    const INITIALISMS: &str = "api db dto grpc html http id ip json jwt ok rpc sql uc uri url uuid";
    let is_initialism = |word: &str| INITIALISMS.split(' ').any(|known| known == word);
    let word = |word: &str| if is_initialism(word) { word.to_uppercase() } else { word.to_upper_camel_case() };
    words.split_whitespace().map(word).collect()
}

fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
