//! Writes the fields and the set-up method that the scenarios of a test class share, or adapts those that it has.
//!
//! ```java
//! @Mock
//! private Members members;
//!
//! @InjectMocks
//! private MemberService memberService;
//! ```

use itertools::Itertools;
use lacuna_ir::scenario::{Arrangement, EachVariable, Fixture, Scenario};
use lacuna_ir::{PlanType, Sym, Term};
use lacuna_language::render::{Additions, RenderResult, ScenarioSpelling, TestFile, block, variable_names};

use super::declarations::{constructor_throws, is_largest_constructor};
use super::formatters::Formatter;
use super::junit::{JUPITER, TestRenderer};
use super::scenarios::Statements;
use super::style::Runner;
use super::test_class::TestClass;

/// What the new scenarios of a class share.
#[derive(Clone, Default)]
pub struct SharedSetUp {
    fields: Vec<NewField>,
    /// The name of each object under test, and the statements that create it.
    set_ups: Vec<(String, String)>,
    /// The object under test that `@InjectMocks` creates.
    injected: Option<String>,
    /// The statements may throw a checked exception.
    throws: bool,
    /// The statements that run after each test.
    clean_ups: Vec<String>,
    /// The annotations and the base class that a new test class needs.
    annotations: Vec<String>,
    pub base_class: Option<String>,
}

#[derive(Clone)]
struct NewField {
    name: String,
    ty: PlanType,
    declaration: String,
}

impl SharedSetUp {
    pub fn annotate_class(&mut self, annotation: String) {
        if !self.annotations.contains(&annotation) {
            self.annotations.push(annotation);
        }
    }

    /// Runs a statement after each test, unless the class does so already.
    pub fn clean_up(&mut self, statement: String, test_class: &TestClass) {
        if !self.clean_ups.contains(&statement) && !test_class.after_each.contains(statement.trim_end()) {
            self.clean_ups.push(statement);
        }
    }

    /// Declares a field whose value all tests can share. Returns `false` if its name is in use for something else.
    pub fn constant_field(&mut self, name: &str, ty: &PlanType, declaration: String, test_class: &TestClass) -> bool {
        if let Some(field) = test_class.field(name) {
            return field.is_constant && field.ty == simple_name(ty);
        }
        match self.fields.iter().find(|field| field.name == name) {
            Some(field) => field.declaration == declaration,
            None => {
                self.fields.push(NewField { name: name.into(), ty: ty.clone(), declaration });
                true
            }
        }
    }

    /// Returns the field for a test client of the type `class`, which the set-up method creates as `value`. `None` if its
    /// name is in use for something else.
    pub fn client_field(&mut self, name: &str, class: &str, value: &str, test_class: &TestClass) -> Option<String> {
        let name = name.to_owned();
        let step = format!("{name} = {value};\n");
        match self.set_ups.iter().find(|set_up| set_up.0 == name) {
            Some(known) => return (known.1 == step).then_some(name),
            None if test_class.field(&name).is_some() => return None,
            None => self.set_ups.push((name.clone(), step)),
        }
        let declaration = format!("private {class} {name};\n");
        self.fields.push(NewField { name: name.clone(), ty: PlanType::Unnamed, declaration });
        Some(name)
    }
}

fn simple_name(ty: &PlanType) -> Option<Sym> {
    if let PlanType::Named { name, .. } = ty { Some(name.last()) } else { None }
}

impl Statements<'_, '_> {
    /// Makes sure that the test class has the fixture, and returns the statements with which the test has to adapt it.
    pub fn fixture(&mut self, fixture: &Fixture) -> RenderResult {
        for &mock in &fixture.mocks {
            self.mock_field(mock)?;
        }
        let (subject, ty) = (self.variable(fixture.subject), &self.scenario.variables[fixture.subject].ty);
        let class = self.renderer.class;
        let field = class.field(&subject);
        if fixture.existing.is_some() {
            let is_injected = field.is_some_and(|field| field.is_injected);
            return match is_injected {
                true if self.is_injectable(fixture) && fixture.mocks.iter().all(|&mock| self.is_annotated(mock)) => {
                    Ok(String::new())
                }
                true => self.steps(fixture, &fixture.steps, false),
                false => {
                    let is_injection = |step: &&Arrangement| matches!(step, Arrangement::Inject(..));
                    self.steps(fixture, &fixture.steps.iter().filter(is_injection).cloned().collect_vec(), false)
                }
            };
        }
        // The class sets such an object up in a way that the planner could not follow, so the test builds its own.
        let is_taken = field.is_some() || class.fields.iter().any(|field| field.ty == simple_name(ty));
        // The variables of two objects' steps might clash in one method.
        let shared = &self.renderer.shared;
        let is_second = !shared.set_ups.is_empty() && shared.set_ups.iter().all(|set_up| set_up.0 != subject);
        let has_variables = fixture.steps.iter().filter(|step| matches!(step, Arrangement::Let(..))).count() > 1;
        if is_taken
            || is_second && has_variables
            || self.renderer.shared.fields.iter().any(|field| field.name == subject && field.ty != *ty)
        {
            return self.steps(fixture, &fixture.steps, true);
        }
        let is_first = self.renderer.shared.set_ups.is_empty() && class.fields.is_empty();
        let is_injected = is_first || self.renderer.shared.injected.as_ref() == Some(&subject);
        if is_injected && class.runs_mockito && self.is_injectable(fixture) {
            self.has_shared_subject = true;
            return if is_first { self.subject_field(fixture, None) } else { Ok(String::new()) };
        }
        let steps = self.steps(fixture, &fixture.steps, false)?;
        match self.renderer.shared.set_ups.iter().find(|set_up| set_up.0 == subject) {
            Some((_, shared)) if *shared != steps => return Ok(steps),
            Some(_) => {}
            None => drop(self.subject_field(fixture, Some(steps.clone()))?),
        }
        // The other objects that the set-up method creates are not visible in the test.
        let mut mentions = Vec::new();
        Scenario { fixture: None, ..self.scenario.clone() }
            .visit(&mut EachVariable(|it: &mut usize| mentions.push(*it)));
        let is_hidden = |step: &Arrangement| matches!(step, Arrangement::Let(variable, _) if *variable != fixture.subject && mentions.contains(variable));
        self.has_shared_subject = !fixture.steps.iter().any(is_hidden);
        Ok(if self.has_shared_subject { String::new() } else { steps })
    }

    /// Renders steps of the fixture. With `declares` the object under test is a new variable, and otherwise a field.
    fn steps(&mut self, fixture: &Fixture, steps: &[Arrangement], declares: bool) -> RenderResult {
        let statement = |step: &Arrangement| match step {
            Arrangement::Let(variable, value) if *variable == fixture.subject && !declares => {
                Ok(format!("{} = {};\n", self.variable(*variable), self.term(value)?))
            }
            _ => self.arrangement(step),
        };
        steps.iter().map(statement).collect()
    }

    /// Whether a mock's field has `@Mock`, or can get it. That must not change what an existing `@InjectMocks` object
    /// gets in place of a spy or of a base class's mock.
    fn is_annotated(&self, mock: usize) -> bool {
        let (class, variable) = (self.renderer.class, &self.scenario.variables[mock]);
        let is_for_it = self.scenario.fixture.as_ref().is_some_and(|fixture| fixture.existing.is_some());
        let has_rival = class.fields.iter().any(|field| field.is_spy || field.ty == simple_name(&variable.ty));
        let is_harmless = class.fields.iter().all(|field| !field.is_injected) || is_for_it && !has_rival;
        variable.is_declared || class.runs_mockito && is_harmless && class.field(&self.variables[mock]).is_none()
    }

    /// Declares the field for a mock, unless the class has one.
    fn mock_field(&mut self, mock: usize) -> Result<(), String> {
        let variable = &self.scenario.variables[mock];
        let (name, ty) = (self.variable(mock), variable.ty.clone());
        if variable.is_declared || self.renderer.class.field(&name).is_some() {
            return Ok(());
        }
        if self.renderer.shared.fields.iter().any(|field| field.name == name) {
            return Ok(());
        }
        let is_annotated = self.is_annotated(mock);
        let terms = &mut self.renderer.terms;
        let declaration = match is_annotated {
            true => format!("@{}\nprivate {} {name};\n", terms.imports.class("org.mockito", "Mock"), terms.ty(&ty)?),
            false => format!("private final {} {name} = {};\n", terms.ty(&ty)?, terms.mock(&ty, &[], &[])?),
        };
        self.renderer.shared.fields.push(NewField { name, ty, declaration });
        Ok(())
    }

    /// Declares the field for the object under test, which `steps` create, or else `@InjectMocks`. The test itself needs
    /// no statements then.
    fn subject_field(&mut self, fixture: &Fixture, steps: Option<String>) -> RenderResult {
        let (name, ty) = (self.variable(fixture.subject), self.scenario.variables[fixture.subject].ty.clone());
        let mut declaration = format!("private {} {name};\n", self.renderer.terms.ty(&ty)?);
        if steps.is_none() {
            declaration =
                format!("@{}\n{declaration}", self.renderer.terms.imports.class("org.mockito", "InjectMocks"));
            self.renderer.shared.injected = Some(name.clone());
        }
        let shared = &mut self.renderer.shared;
        shared.throws |= self.uses_reflection || constructor_throws(self.renderer.terms.files, &ty);
        shared.fields.push(NewField { name: name.clone(), ty, declaration });
        shared.set_ups.push((name, steps.unwrap_or_default()));
        Ok(String::new())
    }

    /// Whether `@InjectMocks` does what the fixture's steps do. It calls the largest constructor with mocks that it picks
    /// by type, and fills fields only if that constructor takes nothing.
    fn is_injectable(&self, fixture: &Fixture) -> bool {
        let [Arrangement::Let(_, Term::New { ty: PlanType::Named { name, .. }, outer: None, args }), rest @ ..] =
            &fixture.steps[..]
        else {
            return false;
        };
        let is_mock = |term: &Term| matches!(term, Term::Variable(position) if fixture.mocks.contains(position));
        let mut types = fixture.mocks.iter().map(|&mock| simple_name(&self.scenario.variables[mock].ty));
        args.iter().all(is_mock)
            && rest.iter().all(|step| matches!(step, Arrangement::Inject(_, _, value) if is_mock(value)))
            && (args.is_empty() || rest.is_empty() && types.all_unique())
            && is_largest_constructor(self.renderer.terms.files, name, args.len())
    }
}

impl TestRenderer<'_> {
    /// Names a scenario's variables. A mock of the fixture takes the class's own mock of its type, if there is one.
    pub fn variable_names(&mut self, scenario: &Scenario) -> Vec<String> {
        let mut variables = scenario.variables.clone();
        let mut used = Vec::new();
        for &mock in scenario.fixture.iter().flat_map(|fixture| &fixture.mocks) {
            let variable = &mut variables[mock];
            if variable.is_declared {
                continue;
            }
            let is_free = |name: Sym| {
                !used.contains(&name) && scenario.variables.iter().all(|it| !it.is_declared || name != it.name)
            };
            let fitting = self.class.fields.iter().filter(|it| it.is_mock && it.ty == simple_name(&variable.ty));
            let own = fitting.filter(|field| is_free(field.name)).min_by_key(|field| field.name != variable.name);
            let clashes = self.shared.fields.iter().any(|field| field.name == variable.name && field.ty != variable.ty);
            if let Some(field) = own {
                (variable.name, variable.is_declared) = (field.name.to_string(), true);
                used.push(field.name);
            } else if clashes || self.class.field(&variable.name).is_some() {
                variable.name += "Mock";
            }
        }
        variable_names(&Scenario { variables, ..scenario.clone() }, &mut self.terms.set_up.names)
    }

    /// Adds the shared fields, the method that sets them up, and the extension that creates the mocks of a new class.
    pub fn add_shared_members(&mut self, file: &mut TestFile, tests: &mut Additions) {
        let is_mock = |field: &&NewField| field.declaration.starts_with("@Mock") || field.declaration.contains(" = ");
        let declarations =
            self.shared.fields.iter().sorted_by_key(|field| !is_mock(field)).map(|field| &field.declaration);
        let spaced = self.shared.fields.iter().any(|field| field.declaration.starts_with('@'));
        let has_gaps = spaced || self.style.formatter == Some(Formatter::Spring);
        let mut fields = declarations.format(if has_gaps { "\n" } else { "" }).to_string();
        if self.style.formatter == Some(Formatter::Google) {
            fields = fields.replace("Mock\n", "Mock ").replace("Mocks\n", "Mocks ");
        }
        if let Some(start) = self.class.start_if_new.filter(|_| !self.shared.annotations.is_empty()) {
            file.insert(start, &format!("{}\n", self.shared.annotations.join("\n")));
            let body = file.text[start as usize..].find(" {").map(|end| start + end as u32);
            body.zip(self.shared.base_class.as_ref())
                .inspect(|(at, base)| file.insert(*at, &format!(" extends {base}")));
        } else if spaced && let Some(start) = self.class.start_if_new {
            let marker = self.terms.imports.class("org.junit.jupiter.api.extension", "ExtendWith");
            let extension = self.terms.imports.class("org.mockito.junit.jupiter", "MockitoExtension");
            file.insert(start, &format!("@{marker}({extension}.class)\n"));
        }
        if !self.shared.clean_ups.is_empty() {
            let is_junit_4 = self.style.runner == Runner::JUnit4;
            let (package, hook) = if is_junit_4 { ("org.junit", "After") } else { (JUPITER, "AfterEach") };
            let name = self.classes.fresh_method(&self.classes.outermost(), "clearContext");
            let head = format!("@{}\n{}void {name}()", self.terms.imports.class(package, hook), self.style.modifier);
            tests.prepend(self.classes.outermost(), block(&head, &self.shared.clean_ups.concat(), ""));
        }
        let steps: String = self.shared.set_ups.iter().map(|set_up| set_up.1.as_str()).collect();
        if !steps.is_empty() {
            let is_junit_4 = self.style.runner == Runner::JUnit4;
            let (package, hook) = if is_junit_4 { ("org.junit", "Before") } else { (JUPITER, "BeforeEach") };
            let preferred = if self.class.has_set_up { "createSubject" } else { "setUp" };
            let name = self.classes.fresh_method(&self.classes.outermost(), preferred);
            let head = format!("@{}\n{}void {name}()", self.terms.imports.class(package, hook), self.style.modifier);
            let throws = if self.shared.throws { " throws Exception" } else { "" };
            tests.prepend(self.classes.outermost(), block(&(head + throws), &steps, ""));
        }
        match self.class.end_of_fields {
            _ if fields.is_empty() => {}
            Some(end) => {
                let tab = self.style.format.indent.replace('\t', "    ").len();
                let fields = self.style.formatter.map_or(fields.clone(), |it| it.apply(&fields, tab, tab));
                let lines = fields
                    .trim_end()
                    .lines()
                    .map(|line| if line.is_empty() { line.into() } else { format!("\t{line}") });
                file.insert_below(end, &format!("\n{}", lines.format("\n")));
            }
            None => tests.prepend(self.classes.outermost(), format!("{}\n", fields.trim_end())),
        }
    }
}
