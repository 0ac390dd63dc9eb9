//! Writes the mocks and the hook that the scenarios of a suite share, or extends those that the suite has.
//!
//! ```ts
//! const members = { findById: jest.fn(), save: jest.fn() };
//! let memberService: MemberService;
//!
//! beforeEach(() => {
//!   jest.resetAllMocks();
//!   memberService = new MemberService(members as unknown as Members);
//! });
//! ```

use itertools::Itertools;
use lacuna_ir::scenario::{Answer, Arrangement, Fixture, MockCall};
use lacuna_ir::{NodeId, Preparation, Sym, Term};
use lacuna_language::render::{Additions, InsertionPoint, RenderResult, TestFile, block};

use super::applications::Application;
use super::declared_mocks::{DeclaredMock, add_entries};
use super::literals::mention_counts;
use super::runner::Runner;
use super::scenarios::Statements;
use super::stubs::MockKind;
use super::suites::TestRenderer;

/// The set-up of one new suite.
#[derive(Clone)]
pub struct SharedSetUp {
    place: InsertionPoint,
    /// The declaration of the variable for the object under test.
    subject: String,
    /// The statements that create that object. `None` as long as no test calls it directly.
    steps: Option<String>,
    /// The application, if a test sends a request.
    application: Option<Application>,
    mocks: Vec<SharedMock>,
    /// The declarations of the literals that several tests use.
    constants: Vec<String>,
}

#[derive(Clone)]
pub struct SharedMock {
    /// A variable's name, followed by the properties that lead to a nested mock: `prisma.user`.
    pub path: String,
    pub methods: Vec<(Sym, MockKind)>,
}

impl SharedMock {
    /// Gives the mock at `path` these methods, and adds it to `mocks` if it is new.
    pub fn add(mocks: &mut Vec<SharedMock>, path: &str, methods: Vec<(Sym, MockKind)>) {
        match mocks.iter_mut().find(|known| known.path == path) {
            Some(known) => known.methods.extend(methods),
            None => mocks.push(SharedMock { path: path.into(), methods }),
        }
    }
}

/// An object literal of the test file, and an entry that it lacks.
pub type MissingMethod = (NodeId, String);

impl<'a> Statements<'_, 'a> {
    /// Refers to each mock that is a property of a shared mock through its owner.
    pub fn name_nested_mocks(&mut self, fixture: &Fixture) {
        for step in fixture.steps.iter().chain(&self.scenario.arrange).collect_vec().into_iter().rev() {
            if let Arrangement::Prepare(owner, Preparation::Set(name, Term::Variable(mock))) = step
                && fixture.mocks.contains(owner)
                && fixture.mocks.contains(mock)
            {
                self.variables[*mock] = format!("{}.{name}", self.variables[*owner]);
            }
        }
    }

    /// Makes sure that the suite at `place` has the fixture, and returns the statements with which the test has to
    /// adapt it. `constants` declare the literals that it shares with other tests.
    pub fn new_fixture(
        &mut self,
        fixture: &Fixture,
        place: &InsertionPoint,
        constants: &[Arrangement],
    ) -> RenderResult {
        self.renderer.mock_library()?;
        self.renderer.runner_function(&["beforeEach"])?;
        let created =
            fixture.steps.iter().position(|step| matches!(step, Arrangement::Let(own, _) if *own == fixture.subject));
        let (wiring, rest) = fixture.steps.split_at(created.unwrap_or_default());
        // The answers that the constructor gets have to exist before it runs.
        let builds_answer = |step: &Arrangement| matches!(*step, Arrangement::Let(variable, _) | Arrangement::Prepare(variable, _) if variable != fixture.subject);
        let (answers, rest): (Vec<_>, Vec<_>) = rest.iter().cloned().partition(builds_answer);
        let before = [wiring, &answers].concat();
        self.is_in_set_up = true;
        let (steps, application) = match &self.scenario.act {
            Term::Request(request) => (String::new(), Some(self.application(fixture, request)?)),
            _ => (self.steps(&before)? + &self.steps(&rest)?, None),
        };
        let position = match self.renderer.set_ups.iter().position(|set_up| set_up.place == *place) {
            Some(position) => position,
            None => {
                let mut subject = format!("let {}", self.variables[fixture.subject]);
                if self.renderer.terms.style.has_types {
                    subject += &format!(": {}", self.renderer.terms.ty(&self.scenario.variables[fixture.subject].ty)?);
                }
                let set_up = SharedSetUp {
                    place: place.clone(),
                    subject,
                    steps: None,
                    application: None,
                    mocks: Vec::new(),
                    constants: Vec::new(),
                };
                self.renderer.set_ups.push(set_up);
                self.renderer.set_ups.len() - 1
            }
        };
        for &mock in &fixture.mocks {
            let methods = self.methods_of(mock);
            SharedMock::add(&mut self.renderer.set_ups[position].mocks, &self.variables[mock], methods);
        }
        for constant in constants {
            let declaration = self.steps(std::slice::from_ref(constant))?;
            self.renderer.set_ups[position].constants.push(declaration);
        }
        self.is_in_set_up = false;
        let set_up = &mut self.renderer.set_ups[position];
        if application.is_some() {
            set_up.application = application;
            return Ok(String::new());
        }
        let is_same = *set_up.steps.get_or_insert_with(|| steps.clone()) == steps;
        // A test that refers to an object which is local to the hook has to create the subject again.
        let mut own = self.scenario.clone();
        let is_mentioned = |step: &Arrangement| match *step {
            Arrangement::Let(variable, _) => {
                variable != fixture.subject && mention_counts(&mut own, variable) != (0, 0)
            }
            _ => false,
        };
        let is_as_shared = is_same && !fixture.steps.iter().any(is_mentioned);
        Ok(if is_as_shared { String::new() } else { steps })
    }

    /// Adds the methods that the scenario needs to the file's own mocks. Returns whether those keep the answers and the
    /// calls of earlier tests.
    pub fn existing_fixture(&mut self, fixture: &Fixture) -> Result<bool, String> {
        self.renderer.mock_library()?;
        if fixture.steps.iter().any(|step| matches!(step, Arrangement::Stub(_, answer) if *answer != Answer::Default)) {
            return Err("its constructor needs answers that the set-up of its test file may not give".into());
        }
        let mut is_dirty = false;
        for &mock in &fixture.mocks {
            let declared = self.declared_mock(mock).ok_or("the set-up of its test file keeps a mock out of reach")?;
            if !declared.has_variable()
                && self.scenario.stubs().any(|(call, answer)| call.mock == mock && *answer != Answer::Default)
            {
                return Err("the set-up of its test file keeps a mock out of reach".into());
            }
            is_dirty |= declared.is_left_dirty();
            for (method, kind) in self.methods_of(mock) {
                let Some(literal) = declared.literal_without(method) else { continue };
                let is_listed =
                    |known: &MissingMethod| known.0 == literal && known.1.starts_with(&format!("{method}:"));
                if !self.renderer.missing_methods.iter().any(is_listed) {
                    let function = self.renderer.mock_function(kind)?;
                    self.renderer.missing_methods.push((literal, format!("{method}: {function}")));
                }
            }
        }
        Ok(is_dirty)
    }

    fn declared_mock(&self, mock: usize) -> Option<DeclaredMock<'a>> {
        let scope = self.scenario.fixture.as_ref()?.existing.filter(|_| self.is_shared_mock(mock))?;
        DeclaredMock::find(self.renderer.file?, scope, &self.variables[mock])
    }

    /// Whether the compiler checks the answers of any mock.
    pub fn has_typed_mocks(&self) -> bool {
        (0..self.variables.len()).any(|mock| self.declared_mock(mock).is_some_and(|declared| declared.is_typed()))
    }

    /// The expression through which `method`, a member of a mock, can be given these answers.
    pub fn stubbable(&mut self, mock: usize, method: String, stubs: &[(&MockCall, &Answer)]) -> RenderResult {
        let Some(declared) = self.declared_mock(mock).filter(DeclaredMock::is_typed) else { return Ok(method) };
        let has_mock_type = declared.has_mock_type();
        let is_partial = |term: &Term| {
            let mut terms = vec![term.clone()];
            while let Some(mut term) = terms.pop() {
                match &term {
                    Term::Mock { .. } => return true,
                    Term::Variable(variable) => terms.extend(self.initial_value(*variable).cloned()),
                    _ => term.each_part_mut(&mut |part| terms.push(part.clone())),
                }
            }
            false
        };
        let fits = |(call, answer): &(&MockCall, &Answer)| match answer {
            Answer::Returns(results) => !call.is_overloaded && !results.iter().any(is_partial),
            _ => !call.is_overloaded && call.callback.is_none(),
        };
        let fits = stubs.iter().all(fits);
        let library = self.renderer.mock_library()?;
        Ok(match self.renderer.terms.style.runner {
            _ if fits && has_mock_type => method,
            _ if fits => format!("{library}.mocked({method})"),
            Runner::Vitest => format!("({method} as ReturnType<typeof {library}.fn>)"),
            _ if self.renderer.terms.style.has_globals => format!("({method} as {library}.Mock)"),
            _ => return Err("the mocks of its test file have types that its answers do not fit".into()),
        })
    }
}

impl TestRenderer<'_> {
    /// Puts each set-up before the tests of its suite, and adds the missing methods to the file's mocks.
    pub fn insert_set_ups(&mut self, file: &mut TestFile, tests: &mut Additions) {
        for set_up in std::mem::take(&mut self.set_ups) {
            if let Ok(code) = self.set_up_code(&set_up) {
                tests.prepend(set_up.place, code);
            }
        }
        let code = self.preamble();
        if !code.is_empty() {
            match self
                .file
                .and_then(|file| self.terms.imports.end_of_imports().filter(|_| !file.text.trim().is_empty()))
            {
                Some(end) => file.insert_below(end, &format!("\n{}", code.trim_end())),
                None => tests.prepend(InsertionPoint::default(), code),
            }
        }
        for (literal, entries) in self.missing_methods.iter().cloned().into_group_map().into_iter().sorted() {
            self.file.inspect(|source| add_entries(file, source, literal, &entries, self.terms.style));
        }
    }

    /// What the new tests need at the top level of their file.
    fn preamble(&mut self) -> String {
        let module_mocks = self.module_mock_code().ok().filter(|code| !code.is_empty());
        let hook = module_mocks.as_ref().filter(|_| self.needs_file_hook).and_then(|_| self.resetting_hook("").ok());
        [self.async_type_code(), module_mocks, self.partial_helper_code(), hook, self.environment_code()]
            .into_iter()
            .flatten()
            .join("\n")
    }

    /// The hook that resets all mocks before each test, and then runs `steps`.
    pub fn resetting_hook(&mut self, steps: &str) -> RenderResult {
        let end = self.terms.style.formatting.semicolon;
        let body = format!("{}.resetAllMocks(){end}\n{steps}", self.mock_library()?);
        let waits = steps.contains("await ");
        let head = format!("{}({}", self.runner_function(&["beforeEach"])?, self.callback(waits, ""));
        Ok(block(&head, &body, &format!("){end}")))
    }

    fn set_up_code(&mut self, set_up: &SharedSetUp) -> RenderResult {
        let end = self.terms.style.formatting.semicolon;
        let mut code: String = set_up.constants.iter().unique().map(String::as_str).collect();
        for mock in set_up.mocks.iter().filter(|mock| !mock.path.contains('.')) {
            code += &format!("const {} = {}{end}\n", mock.path, self.shared_mock(mock, &set_up.mocks)?);
        }
        if set_up.steps.is_some() {
            code += &format!("{}{end}\n", set_up.subject);
        }
        let steps = set_up.steps.as_deref().unwrap_or_default();
        let Some(application) = &set_up.application else {
            return Ok(format!("{code}\n{}", self.resetting_hook(steps)?));
        };
        let hook = self.resetting_hook(&format!("{steps}{}", application.steps))?;
        Ok([code + &application.declaration, hook].iter().chain(&application.closing_hook).join("\n"))
    }

    pub fn shared_mock(&mut self, mock: &SharedMock, all: &[SharedMock]) -> RenderResult {
        let mut members = Vec::new();
        for &(method, first) in mock.methods.iter().unique_by(|method| method.0) {
            let kinds = mock.methods.iter().filter(|own| own.0 == method).map(|own| own.1);
            members.push((method.as_str(), self.mock_function(kinds.max().unwrap_or(first))?));
        }
        for inner in all {
            if let Some((_, name)) = inner.path.rsplit_once('.').filter(|(owner, _)| *owner == mock.path) {
                members.push((name, self.shared_mock(inner, all)?));
            }
        }
        Ok(self.mock_object(members))
    }
}
