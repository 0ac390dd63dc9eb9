//! Writes the fields and the set-up method that the scenarios of a test class share.
//!
//! ```java
//! private final Members members = mock(Members.class);
//! private MemberService memberService;
//!
//! @BeforeEach
//! void setUp() {
//!     memberService = new MemberService(members);
//! }
//! ```

use lacuna_ir::scenario::{Arrangement, Fixture};
use lacuna_language::render::{RenderResult, ScenarioSpelling, block};

use super::junit::JUPITER;
use super::scenarios::Statements;
use super::style::Runner;

impl Statements<'_, '_> {
    /// Makes sure that the test class has the fixture, and returns the statements with which the test has to adapt it.
    pub fn fixture(&mut self, fixture: &Fixture) -> RenderResult {
        let scenario = self.scenario;
        for &mock in fixture.mocks.iter().filter(|&&mock| !scenario.variables[mock].is_declared) {
            let name = self.variable(mock);
            if self.renderer.shared.fields.iter().all(|field| field.0 != name) {
                let ty = &scenario.variables[mock].ty;
                let declaration = match fixture.existing {
                    Some(_) => format!(
                        "@{}\nprivate {} {name};\n",
                        self.renderer.terms.imports.class("org.mockito", "Mock"),
                        self.renderer.terms.ty(ty)?
                    ),
                    None => format!(
                        "private final {} {name} = {};\n",
                        self.renderer.terms.ty(ty)?,
                        self.renderer.terms.mock(ty, &[], &[])?
                    ),
                };
                self.renderer.shared.fields.push((name, declaration));
            }
        }
        if fixture.existing.is_some() {
            return Ok(String::new());
        }
        let subject = self.variable(fixture.subject);
        let mut steps = String::new();
        for step in &fixture.steps {
            steps += &match step {
                Arrangement::Let(variable, value) if *variable == fixture.subject => {
                    format!("{subject} = {};\n", self.term(value)?)
                }
                _ => self.arrangement(step)?,
            };
        }
        match self.renderer.shared.set_ups.iter().find(|set_up| set_up.0 == subject) {
            Some((_, shared)) if *shared == steps => return Ok(String::new()),
            Some(_) => return Ok(steps),
            None => {}
        }
        let ty = self.renderer.terms.ty(&scenario.variables[fixture.subject].ty)?;
        self.renderer.shared.fields.push((subject.clone(), format!("private {ty} {subject};\n")));
        self.renderer.shared.set_ups.push((subject, steps));
        Ok(String::new())
    }
}

/// What the new scenarios of a class share.
#[derive(Clone, Default)]
pub struct SharedSetUp {
    /// Each field's name and declaration.
    fields: Vec<(String, String)>,
    /// The name of each object under test, and the statements that create it.
    set_ups: Vec<(String, String)>,
}

impl super::junit::TestRenderer<'_> {
    /// The declarations of the shared fields and of the method that sets them up. Empty if there are none.
    pub fn shared_members(&mut self) -> String {
        let mut members: String = self.shared.fields.iter().map(|field| field.1.as_str()).collect();
        let steps: String = self.shared.set_ups.iter().map(|set_up| set_up.1.as_str()).collect();
        if !steps.is_empty() {
            let (package, hook) =
                if self.style.runner == Runner::JUnit4 { ("org.junit", "Before") } else { (JUPITER, "BeforeEach") };
            let name = self.classes.fresh_method(&self.classes.outermost(), "setUp");
            let head = format!("\n@{}\n{}void {name}()", self.terms.imports.class(package, hook), self.style.modifier);
            members += &block(&head, &steps, "");
        }
        members
    }
}
