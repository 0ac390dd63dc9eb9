//! Writes the application that the request scenarios of a controller or a router share.

use itertools::Itertools;
use lacuna_ir::scenario::{Arrangement, Fixture, Scenario, Variable};
use lacuna_ir::{Harness, Home, HttpRequest, PlanType, Term};
use lacuna_language::render::{RenderResult, block, unwritable};

use super::scenarios::Statements;

/// The name of the suite's variable for the application.
pub const APPLICATION: &str = "app";

/// The application of one suite.
#[derive(Clone)]
pub struct Application {
    /// The declaration of its variable.
    pub declaration: String,
    /// The statements that create it before each test.
    pub steps: String,
    /// The hook that closes it, if it has to be closed.
    pub closing_hook: Option<String>,
}

/// The scenario with a fixture, if it sends a request to a server that is made from nothing but mocks. The fixture's
/// subject is the application.
pub fn with_shared_server(scenario: &Scenario) -> Option<Scenario> {
    let (Term::Request(request), None) = (&scenario.act, &scenario.fixture) else { return None };
    let is_bare_mock = |variable: usize| {
        let is_it = |step: &Arrangement| matches!(step, Arrangement::Let(own, Term::Mock { members, .. }) if *own == variable && members.is_empty());
        scenario.arrange.iter().any(is_it)
    };
    let is_used = |&variable: &usize| {
        request.server.find_map(&|term| (*term == Term::Variable(variable)).then_some(())).is_some()
    };
    let mocks = (0..scenario.variables.len()).filter(is_used).collect_vec();
    // A literal may differ between the tests.
    let has_literal = request.server.find_map(&|term| matches!(term, Term::Literal { .. }).then_some(())).is_some();
    if mocks.is_empty() || has_literal || !mocks.iter().copied().all(is_bare_mock) {
        return None;
    }
    let mut scenario = scenario.clone();
    scenario.arrange.retain(|step| !matches!(step, Arrangement::Let(variable, _) if mocks.contains(variable)));
    scenario.fixture = Some(Fixture { subject: scenario.variables.len(), mocks, steps: Vec::new(), existing: None });
    let application = Variable { name: APPLICATION.into(), ty: PlanType::Unnamed, ..scenario.variables[0].clone() };
    scenario.variables.push(Variable { import: None, is_declared: true, ..application });
    Some(scenario)
}

impl Statements<'_, '_> {
    /// The application to which the scenario sends `request`.
    pub fn application(&mut self, fixture: &Fixture, request: &HttpRequest) -> Result<Application, String> {
        let end = self.renderer.terms.style.formatting.semicolon;
        let annotation = match self.renderer.terms.style.has_types {
            true => format!(": {}", self.application_type(request)?),
            false => String::new(),
        };
        let declaration = format!("let {APPLICATION}{annotation}{end}\n");
        if request.harness != Harness::Controller {
            // Other tests of the suite may send a body.
            let request = HttpRequest { body: Some(Term::Zero(PlanType::Unnamed)), ..request.clone() };
            return Ok(Application { declaration, steps: self.server(&request, "", APPLICATION)?, closing_hook: None });
        }
        let head = format!("{}({}", self.renderer.runner_function(&["afterEach"])?, self.renderer.callback(true, ""));
        let hook = block(&head, &format!("await {APPLICATION}.close(){end}"), &format!("){end}"));
        Ok(Application { declaration, steps: self.nest_application(fixture)?, closing_hook: Some(hook) })
    }

    fn application_type(&mut self, request: &HttpRequest) -> RenderResult {
        let (call, is_awaited) =
            if let Term::Checked(call) = &request.server { (&**call, true) } else { (&request.server, false) };
        let terms = &mut self.renderer.terms;
        let (library, name) = match (request.harness, call) {
            (Harness::Controller, _) => ("@nestjs/common", "INestApplication"),
            (Harness::Application | Harness::Injection, Term::Call { function, args, .. })
                if !matches!(args.first(), Some(Term::Zero(_))) =>
            {
                let result = format!("ReturnType<typeof {}>", terms.named(function, false)?);
                return Ok(if is_awaited { format!("Awaited<{result}>") } else { result });
            }
            (Harness::Injection, _) => ("fastify", "FastifyInstance"),
            _ => ("express", "Express"),
        };
        terms.imports.name(&Home::Library(library.into()), name, true)
    }

    /// The statements that start an application around the fixture's controller, with its mocks as providers.
    fn nest_application(&mut self, fixture: &Fixture) -> RenderResult {
        let Some(Term::New { ty: PlanType::Named { name, .. }, args, .. }) =
            self.initial_value(fixture.subject).cloned()
        else {
            return unwritable("a controller that no constructor creates");
        };
        let mut providers = Vec::new();
        for arg in args {
            let Term::Variable(mock) = arg else { return unwritable("a provider without a variable") };
            let PlanType::Named { name, .. } = &self.scenario.variables[mock].ty else {
                return unwritable("a provider without a class");
            };
            let entries =
                vec![("provide", self.renderer.terms.named(name, false)?), ("useValue", self.variables[mock].clone())];
            providers.push(self.renderer.terms.object(entries));
        }
        let terms = &mut self.renderer.terms;
        let controllers = format!("[{}]", terms.named(&name, false)?);
        let metadata = terms
            .object(vec![("controllers", controllers), ("providers", format!("[{}]", providers.iter().join(", ")))]);
        let test = terms.imports.of_library("@nestjs/testing", "Test");
        let mut statements = vec![
            format!("const moduleRef = await {test}.createTestingModule({metadata}).compile()"),
            format!("{APPLICATION} = moduleRef.createNestApplication({})", terms.nest_adapter()),
            format!("await {APPLICATION}.init()"),
        ];
        if terms.style.is_on_fastify {
            statements.push(format!("await {APPLICATION}.getHttpAdapter().getInstance().ready()"));
        }
        Ok(statements.iter().map(|statement| self.statement(statement)).collect())
    }
}
