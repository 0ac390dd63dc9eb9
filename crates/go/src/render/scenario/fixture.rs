//! Writes the function that creates the object under test with its mocks, which all tests of that type call.
//!
//! ```go
//! type bookerFixture struct {
//!     seats  *stubSeats
//!     booker *Booker
//! }
//!
//! func newBookerFixture(t *testing.T) bookerFixture {
//!     t.Helper()
//!     seats := &stubSeats{}
//!     booker := NewBooker(seats)
//!     return bookerFixture{seats: seats, booker: booker}
//! }
//! ```

use heck::ToUpperCamelCase;
use itertools::Itertools;
use lacuna_ir::scenario::{Arrangement, Fixture, Visitor};
use lacuna_ir::{Home, PlanType, Preparation, Sym, Term};
use lacuna_language::render::{RenderResult, ScenarioSpelling, block, unwritable};

use super::{Double, Statements};
use crate::render::layout::{aligned, with_long_literals_broken};

impl Statements<'_, '_> {
    /// The statements that give the test its fixture. They are a call of the shared function, unless the test needs
    /// another set-up than the one that function has.
    pub fn fixture(&mut self) -> RenderResult {
        let Some(fixture) = &self.scenario.fixture else { return Ok(String::new()) };
        if fixture.existing.is_some() {
            return unwritable("the variables of an existing suite");
        }
        if self.adopt_set_up(fixture) {
            return Ok(String::new());
        }
        let (shared, own) = split_steps(fixture);
        let before = self.renderer.clone();
        let call = self.call_of_shared(fixture, &shared)?;
        self.controller = None;
        let mut statements = match call {
            Some(call) => call,
            None => {
                *self.renderer = before;
                let call = self.call_for_mocks(fixture)?;
                let is_done = |step: &&Arrangement| {
                    call.is_some() && matches!(step, Arrangement::Let(variable, _) if fixture.mocks.contains(variable))
                };
                let rest = shared.iter().filter(|step| !is_done(step)).map(|step| self.arrangement(step));
                call.clone().unwrap_or_default() + &rest.collect::<RenderResult>()?
            }
        };
        for step in &own {
            statements += &self.arrangement(step)?;
        }
        Ok(statements)
    }

    /// Declares the shared function if the package lacks it, and returns its call. `None` if it exists with other steps.
    fn call_of_shared(&mut self, fixture: &Fixture, steps: &[Arrangement]) -> Result<Option<String>, String> {
        let Some((name, function)) = self.shared_names(fixture) else { return Ok(None) };
        let declared =
            steps.iter().filter_map(|step| if let Arrangement::Let(it, _) = step { Some(*it) } else { None });
        let declared = declared.collect_vec();
        let imports = self.renderer.terms.imports.clone();
        let mut body = format!("{}.Helper()\n", self.scope().t);
        let mut fields = Vec::new();
        for step in steps {
            body += &match step {
                Arrangement::Let(variable, value) => self.declaration(*variable, value)?,
                step => self.arrangement(step)?,
            };
        }
        for &position in &declared {
            fields.push((self.variable(position), self.field_type(position)?));
        }
        let values = fields.iter().map(|(field, _)| format!("{field}: {field}")).join(", ");
        body += &format!("return {name}{{{values}}}\n");
        let test = self.renderer.terms.imports.clone().standard("testing", "T")?;
        let head = format!("func {function}({} *{test}) {name}", self.scope().t);
        let code = block(&format!("type {name} struct"), &aligned(&fields), "\n")
            + &block(&head, &with_long_literals_broken(&body), "");
        if self.renderer.terms.package.has(&code) {
            // The function's own file has the imports that it needs.
            self.renderer.terms.imports = imports;
        } else {
            let names = &mut self.renderer.terms.imports.declared;
            if !names.take(&name) || !names.take(&function) {
                return Ok(None);
            }
            self.renderer.terms.package.added.push(code);
        }
        Ok(Some(self.call_of(&function, &declared)))
    }

    /// The call of the shared function for a test that takes only the mocks from it, and creates its own subject.
    /// `None` if that function has other mocks, or too few to be worth it.
    fn call_for_mocks(&mut self, fixture: &Fixture) -> Result<Option<String>, String> {
        let Some((name, function)) = self.shared_names(fixture).filter(|_| fixture.mocks.len() > 1) else {
            return Ok(None);
        };
        let package = &self.renderer.terms.package;
        let is_shared = package.count(&format!("func {function}(t *testing.T) {name} {{")) == 1;
        let Some(fields) = package.fields_of(&name).filter(|_| is_shared) else { return Ok(None) };
        let imports = self.renderer.terms.imports.clone();
        let mut has_mocks = true;
        for &mock in &fixture.mocks {
            has_mocks &= self.doubles.contains_key(&mock)
                && fields.contains(&format!("{} {}", self.variable(mock), self.field_type(mock)?));
        }
        self.renderer.terms.imports = imports;
        Ok(has_mocks.then(|| self.call_of(&function, &fixture.mocks)))
    }

    /// The names of the fixture's type and of the function that returns it.
    fn shared_names(&self, fixture: &Fixture) -> Option<(String, String)> {
        let class = type_name(&self.scenario.variables[fixture.subject].ty)?;
        Some((format!("{}Fixture", lower_first(&class)), format!("new{}Fixture", upper_first(&class))))
    }

    fn field_type(&mut self, variable: usize) -> RenderResult {
        match self.doubles.get(&variable).cloned() {
            Some(Double::Stub(stub)) => Ok(format!("*{}", stub.name)),
            Some(Double::Generated(mock)) => Ok(format!("*{}", self.renderer.terms.named(&mock.name)?)),
            None => self.ty(&self.scenario.variables[variable].ty),
        }
    }

    /// Returns the call of the shared function, after which these variables are fields of its result.
    fn call_of(&mut self, function: &str, variables: &[usize]) -> String {
        let scope = self.scope();
        scope.is_err_declared = false;
        scope.fixture = scope.names.fresh(&["f", "fixture"]);
        for &position in variables {
            scope.columns[position].insert_str(0, &format!("{}.", scope.fixture));
            scope.read.insert(position);
        }
        format!("{} := {function}({})\n", scope.fixture, scope.t)
    }
}

/// Splits a fixture into the steps that all tests share, and those that set the subject's plain fields for this test.
fn split_steps(fixture: &Fixture) -> (Vec<Arrangement>, Vec<Arrangement>) {
    let mock =
        |&position: &usize| Arrangement::Let(position, Term::Mock { ty: PlanType::Unnamed, members: Vec::new() });
    let mut shared = fixture.mocks.iter().map(mock).chain(fixture.steps.iter().cloned()).collect_vec();
    let mut own = inline_instants(&mut shared);
    for step in &mut shared {
        let record = match step {
            Arrangement::Let(variable, _) if *variable != fixture.subject => continue,
            Arrangement::Let(_, Term::AddressOf(record)) => &mut **record,
            Arrangement::Let(_, record) => record,
            _ => continue,
        };
        let Term::Record { fields, .. } = record else { continue };
        let has_variable = |field: &(Sym, Term)| field.1.find_map(&|it| matches!(it, Term::Variable(_)).then_some(()));
        let plain = fields.extract_if(.., |field| has_variable(field).is_none() && !is_wiring(&field.1));
        own.extend(plain.map(|(name, value)| Arrangement::Prepare(fixture.subject, Preparation::Set(name, value))));
    }
    (shared, own)
}

/// Writes the times in a fixture's steps in place, so that those steps are the same whether or not a test reads a time.
/// Returns their declarations, which a test that does needs for itself.
fn inline_instants(steps: &mut Vec<Arrangement>) -> Vec<Arrangement> {
    struct Inlining<'t>(usize, &'t Term);
    impl Visitor for Inlining<'_> {
        fn term(&mut self, term: &mut Term) {
            match term {
                Term::Variable(variable) if *variable == self.0 => *term = self.1.clone(),
                _ => term.each_part_mut(&mut |part| self.term(part)),
            }
        }
    }
    let is_instant = |step: &mut Arrangement| matches!(step, Arrangement::Let(_, Term::Call { function, .. }) if function.home == Home::Library("time".into()));
    let instants = steps.extract_if(.., is_instant).collect_vec();
    for instant in &instants {
        let Arrangement::Let(variable, value) = instant else { continue };
        steps.iter_mut().for_each(|step| step.visit(&mut Inlining(*variable, value)));
    }
    instants
}

/// Whether a term is a logger, a tracer, a lock or a validator, which is the same for all tests.
fn is_wiring(term: &Term) -> bool {
    let name = match if let Term::AddressOf(target) = term { target } else { term } {
        Term::Call { function: name, .. } | Term::Record { ty: PlanType::Named { name, .. }, .. } => name,
        _ => return false,
    };
    let Home::Library(package) = name.home else { return false };
    ["log", "otel", "sync", "validator", "zap"].iter().any(|word| package.contains(word))
}

pub fn type_name(ty: &PlanType) -> Option<String> {
    match ty {
        PlanType::Named { name, .. } => Some(name.last().to_string()),
        PlanType::Pointer(inner) => type_name(inner),
        PlanType::Primitive(primitive) => Some(primitive.name.to_upper_camel_case()),
        PlanType::List(element) => type_name(element).map(|name| name + "s"),
        _ => None,
    }
}

/// Capitalizes a name and keeps its initialisms, as in `ClientAPI`.
pub fn upper_first(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Turns a type's name into a variable's, and keeps its later initialisms: `HTTPClientAPI` becomes `httpClientAPI`.
pub fn lower_first(name: &str) -> String {
    let capitals = name.chars().take_while(char::is_ascii_uppercase).count();
    let lowered = if capitals > 1 && capitals < name.len() { capitals - 1 } else { capitals };
    name[..lowered].to_lowercase() + &name[lowered..]
}
