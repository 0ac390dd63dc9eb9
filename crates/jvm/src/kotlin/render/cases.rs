//! Renders a row group or a scenario as a Kotlin test.

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::scenario::Scenario;
use lacuna_ir::{
    FileFacts, Harness, Literal, Node, NodeId, PlanType, PrimitiveKind, Range, SourceFile, Sym, Term, TestPlan,
};
use lacuna_language::render::{
    Additions, Group, InsertionPoint, Names, Outline, PIN_COMMENT, RenderResult, Rendered, Renderer, RowGroup,
    TestFile, block, indented, test_body, unwritable, variable_names, with_should,
};
use lacuna_language::writer::PlacedPlan;

use super::fixture::SharedSetUp;
use super::mocks::MockLibrary;
use super::scenarios::{Statements, suspends};
use super::style::{Assertions, JUPITER, Naming, Runner, Style};
use super::terms::{TermRenderer, text};
use crate::java::COMMENTS;
use crate::kotlin::imports::escaped;

#[derive(Clone)]
pub struct TestRenderer<'a> {
    pub terms: TermRenderer<'a>,
    pub style: &'a Style,
    /// The names of the file's functions and the titles of its tests.
    pub names: Names,
    /// The offset of the closing brace before which tests go.
    pub end: u32,
    /// How many levels deep the members before that brace are indented.
    pub depth: usize,
    /// The existing test file, or `None` for a new one.
    pub file: Option<&'a SourceFile>,
    pub shared: SharedSetUp,
}

/// What the statements of a test run inside.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Plain,
    Coroutine,
    Ktor,
}

impl Renderer for TestRenderer<'_> {
    fn row_groups<'p>(&self, plan: &'p TestPlan) -> Vec<RowGroup<'p>> {
        match self.style.assertions {
            Assertions::KotlinTest | Assertions::JUnit4 => RowGroup::with_shared_limits(RowGroup::all_of(plan)),
            _ => RowGroup::all_of(plan),
        }
    }

    fn render(&mut self, placed: PlacedPlan, row_groups: &[RowGroup]) -> Result<Rendered, String> {
        let (insertion_point, owner) = self.place(placed)?;
        let mut test_names = Vec::new();
        let mut tests = Vec::new();
        for row_group in row_groups {
            let body = self.body(row_group)?;
            let suspends = row_group.plan.subject.is_async || row_group.range().is_some();
            let scope = if suspends { Scope::Coroutine } else { Scope::Plain };
            let (name, test) = self.test(&owner, &row_group.phrase(), &body, scope)?;
            test_names.push(name);
            tests.push(test);
        }
        Ok(self.wrapped(Rendered { code: tests.join("\n"), insertion_point, test_names }))
    }

    fn scenario(&mut self, placed: PlacedPlan, scenario: &Scenario, behaviour: &str) -> Result<Rendered, String> {
        let (insertion_point, owner) = self.place(placed)?;
        let subject = &placed.plan.subject;
        self.terms.open_test();
        for name in self.outer_variables() {
            self.terms.set_up.names.take(&name);
        }
        let scope = match &scenario.act {
            Term::Request(request) if matches!(request.harness, Harness::Router | Harness::Application) => Scope::Ktor,
            Term::Request(_)
                if scenario.stubs().any(|stub| stub.0.is_async) && self.terms.mock_library != MockLibrary::MockK =>
            {
                Scope::Coroutine
            }
            Term::Request(_) => Scope::Plain,
            _ if suspends(subject) => Scope::Coroutine,
            _ => Scope::Plain,
        };
        if scope == Scope::Ktor {
            super::ktor::RESERVED.iter().for_each(|name| _ = self.terms.set_up.names.take(name));
        }
        if scenario.fixture.is_none() {
            self.shared.names().for_each(|name| _ = self.terms.set_up.names.take(name));
        }
        let variables = variable_names(scenario, &mut self.terms.set_up.names).iter().map(|it| escaped(it)).collect();
        let mut statements = Statements {
            renderer: self,
            scenario,
            subject,
            variables,
            thrown: None,
            narrowed: Vec::new(),
            has_shared_subject: false,
        };
        let own_fixture = scenario.fixture.as_ref().map(|fixture| statements.fixture(fixture)).transpose()?;
        let body = own_fixture.unwrap_or_default() + &test_body(&mut statements, scenario)?;
        let (name, code) = self.test(&owner, behaviour, &body, scope)?;
        let code = scenario
            .interaction()
            .map(|it| self.with_pact(it, &subject.name.last(), &code))
            .transpose()?
            .unwrap_or(code);
        Ok(self.wrapped(Rendered { code, insertion_point, test_names: vec![name] }))
    }

    fn verification(
        &mut self,
        placed: PlacedPlan,
        verification: &lacuna_ir::techniques::Verification,
    ) -> Result<Rendered, String> {
        let (name, code) = self.provider_members(placed, verification)?;
        let insertion_point = InsertionPoint { end: Some(self.end), groups: Vec::new() };
        Ok(self.wrapped(Rendered { code, insertion_point, test_names: vec![name] }))
    }

    fn draft(&mut self, outline: &Outline) -> Result<Rendered, String> {
        let draft = self.outline(outline);
        Ok(self.wrapped(draft))
    }

    fn value(&mut self, value: &lacuna_ir::Term) -> Result<String, String> {
        self.terms.term(value, &[])
    }

    fn statement(&mut self, row_group: &RowGroup) -> Result<String, String> {
        let call = self.terms.term(&row_group.plan.call, &[])?;
        self.assertion(row_group, row_group.rows[0], &call)
    }

    fn finish(mut self, file: &mut TestFile, mut tests: Additions) {
        let annotations = std::mem::take(&mut self.shared.annotations);
        let members = self.style.wrapping.apply(&self.shared_members(), self.depth);
        if !members.is_empty() {
            tests.prepend(InsertionPoint { end: Some(self.end), groups: Vec::new() }, members);
        }
        self.terms.imports.insertions(&file.text.clone()).into_iter().for_each(|(at, lines)| file.insert(at, &lines));
        if let Some(class) = file.text.rfind("class ").filter(|_| self.file.is_none()) {
            annotations.iter().for_each(|annotation| file.insert(class as u32, &format!("{annotation}\n")));
        }
        file.insert_tests(&tests, None);
    }
}

impl TestRenderer<'_> {
    /// A Kotest container with this title, which is extended if the file already uses it. `opening` is the container's
    /// template from a [`super::style::Spec`].
    pub fn container(&self, opening: &str, title: &str) -> Group {
        // Kotest requires the names on one level to be unique.
        let title = if self.names.has(title) { format!("{title}, more cases") } else { title.into() };
        Group { head: format!("{} {{\n", opening.replace("{}", &text(&title))), tail: "}\n".into() }
    }

    fn wrapped(&self, rendered: Rendered) -> Rendered {
        let depth = self.depth + rendered.insertion_point.groups.len();
        Rendered { code: self.style.wrapping.apply(&rendered.code, depth), ..rendered }
    }

    /// Turns to the subject of a plan. Returns where its tests go, and the words for it in their names.
    fn place(&mut self, placed: PlacedPlan) -> Result<(InsertionPoint, String), String> {
        let subject = &placed.plan.subject;
        self.terms.source = self.terms.files.source(&placed.source.path).map_or(self.terms.source, |file| file);
        self.terms.check_callable(&subject.name)?;
        self.terms.import_member_extension(&subject.name)?;
        let owner = match &subject.name.path[..] {
            [class] if subject.is_constructor => format!("{class} constructor"),
            [_, inner @ ..] if !inner.is_empty() => inner.iter().join(" "),
            _ => subject.name.last().to_string(),
        };
        let mut insertion_point = InsertionPoint { end: Some(self.end), groups: Vec::new() };
        if let Runner::Kotest(spec) = self.style.runner
            && let Some(container) = spec.container
        {
            insertion_point.groups.push(self.container(container, &owner));
        }
        Ok((insertion_point, owner))
    }

    /// The names of the file's properties, and of the variables in the block that gets the new tests.
    fn outer_variables(&self) -> Vec<Sym> {
        let Some(FileFacts { code, spans }) = self.file.map(|file| &file.facts) else { return Vec::new() };
        let is_around_tests = |node: &NodeId| {
            let scope = spans[code.owner(*node)].whole;
            (scope.start..scope.end).contains(&self.end)
        };
        let locals = code.node_ids().filter(is_around_tests).flat_map(|node| match &code[node] {
            Node::Let { vars, .. } => vars.to_vec(),
            _ => Vec::new(),
        });
        let properties = code.types.iter().flat_map(|ty| ty.fields.iter().copied());
        properties.chain(locals).map(|var| code[var].name).collect()
    }

    /// Renders one test, and returns its name and its code. `owner` names the function under test, and `phrase` says
    /// what it does.
    fn test(&mut self, owner: &str, phrase: &str, body: &str, scope: Scope) -> Result<(String, String), String> {
        let package = match self.style.runner {
            Runner::KotlinTest => "kotlin.test",
            Runner::JUnit5 => JUPITER,
            Runner::JUnit4 => "org.junit",
            Runner::Kotest(spec) => {
                let should = with_should(phrase);
                let follows_should = [spec.test].into_iter().chain(spec.container).any(|it| it.contains("should"));
                let phrase = if follows_should { should.trim_start_matches("should ") } else { phrase };
                let name = self.names.fresh_title(&format!("{owner} {phrase}"));
                let title = if spec.container.is_some() { &name[owner.len() + 1..] } else { &name };
                let body = if scope == Scope::Ktor { block(&self.test_application(), body, "") } else { body.into() };
                let test = block(&spec.test.replace("{}", &text(title)), &body, "");
                return Ok((name, test));
            }
        };
        let preferred_name = self.style.function_name(owner, phrase);
        let name = match self.style.naming {
            Naming::Backticks => self.names.fresh_title(&preferred_name),
            _ => self.names.fresh(&[&preferred_name]),
        };
        let head = format!("@{}\nfun {}()", self.terms.imports.name(package, "Test"), escaped(&name));
        let runner = match scope {
            Scope::Plain => return Ok((name, block(&head, body, ""))),
            Scope::Coroutine => self.coroutine_runner()?,
            Scope::Ktor => self.test_application(),
        };
        let run = block(&runner, body, "");
        let is_below = self.style.wrapping.starts_on_new_line;
        Ok((name, if is_below { format!("{head} =\n{}", indented(&run)) } else { format!("{head} = {run}") }))
    }

    fn coroutine_runner(&mut self) -> RenderResult {
        let (package, runner) =
            self.style.coroutine.ok_or("the test would suspend, and the module has no kotlinx.coroutines")?;
        // A function with an expression body returns the result of `runBlocking`, and JUnit skips a test that returns a
        // value. So the result type is fixed to `Unit`.
        Ok(self.terms.imports.name(package, runner) + if runner == "runBlocking" { "<Unit>" } else { "" })
    }

    fn test_application(&mut self) -> String {
        self.terms.imports.name("io.ktor.server.testing", "testApplication")
    }

    fn body(&mut self, row_group: &RowGroup) -> RenderResult {
        let plan = row_group.plan;
        let mut body = if row_group.needs_pin_comment() { COMMENTS.line_comment(PIN_COMMENT) } else { String::new() };
        self.terms.open_test();
        if let Some(range) = row_group.range() {
            let (head, column) = self.property(plan, range)?;
            let mut checks = String::new();
            let call = self.call(&plan.call, &[column], &mut checks)?;
            checks += &self.assertion(row_group, row_group.rows[0], &call)?;
            return Ok(format!("{body}{head}\n{}}}\n", indented(&checks)));
        }
        for row in &row_group.accepted {
            let call = self.call(&plan.call.filled(&row.cells), &[], &mut body)?;
            body += &format!("{call} // Must not throw.\n");
        }
        for row in &row_group.rows {
            let call = self.call(&plan.call.filled(&row.cells), &[], &mut body)?;
            body += &self.assertion(row_group, row, &call)?;
        }
        Ok(body)
    }

    /// Renders a call, and appends the set-up statements that it needs to `body`.
    fn call(&mut self, call: &Term, columns: &[String], body: &mut String) -> RenderResult {
        let call = self.terms.term(call, columns)?;
        *body += &self.terms.set_up.take();
        Ok(call)
    }

    /// Returns the line that opens a property check, and the expression for the plan's column inside it.
    fn property(&mut self, plan: &TestPlan, range: Range) -> Result<(String, String), String> {
        let preferred_name =
            format!("{}{}", plan.topic, if range.is_length { " length" } else { "" }).to_lower_camel_case();
        let name = escaped(&self.terms.set_up.names.fresh(&[&preferred_name, "input"]));
        let PrimitiveKind::Int { bits: 32 | 64, signed: true } = range.primitive.kind else {
            return unwritable("a range of such numbers");
        };
        let class = range.primitive.name;
        let ty = PlanType::Primitive(range.primitive);
        let mut end = |value: Option<i64>, open: &str| match value {
            Some(value) => self.terms.term(&Term::Literal { value: Literal::int(value), ty: ty.clone() }, &[]),
            None => Ok(format!("{class}.{open}_VALUE")),
        };
        let least = end(range.least, "MIN")?;
        let greatest = end(range.greatest, "MAX")?;
        let imports = &mut self.terms.imports;
        let generator = imports.extension("io.kotest.property.arbitrary", &class.to_lowercase())?;
        let check = imports.name("io.kotest.property", "checkAll");
        let arb = imports.name("io.kotest.property", "Arb");
        let head = format!("{check}({arb}.{generator}({least}..{greatest})) {{ {name} ->");
        Ok((head, if range.is_length { format!("\"a\".repeat({name})") } else { name }))
    }
}
