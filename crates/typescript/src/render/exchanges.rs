//! Renders the request of a scenario and the checks of its response: with supertest, or with Fastify's `inject`.

use lacuna_ir::scenario::{Access, Expected, ExpectedValue};
use lacuna_ir::{Harness, HttpRequest, Term};
use lacuna_language::render::{RenderResult, ScenarioSpelling};

use super::applications::APPLICATION;
use super::scenarios::Statements;

impl Statements<'_, '_> {
    /// The statements that send a request, and the variable that holds its response.
    pub fn send(&mut self, request: &HttpRequest) -> Result<(String, Vec<String>), String> {
        let (set_up, server) = match (request.harness, &request.server) {
            (Harness::Controller, _) => (String::new(), format!("{APPLICATION}.getHttpServer()")),
            _ if self.scenario.fixture.is_some() => (String::new(), APPLICATION.into()),
            (Harness::Application | Harness::Injection, exported @ Term::Constant(_)) => {
                (String::new(), self.term(exported)?)
            }
            _ => {
                let server = self.fresh(&["server", "testServer"]);
                (self.server(request, "const ", &server)?, server)
            }
        };
        let sent = match request.harness {
            Harness::Injection => format!("{server}.inject({})", self.renderer.terms.injection(request)?),
            _ => self.renderer.terms.supertest_request(request, &server)?,
        };
        let response = self.fresh(&["response", "reply"]);
        let gap = if set_up.is_empty() { "" } else { "\n" };
        Ok((format!("{set_up}{gap}{}", self.statement(&format!("const {response} = await {sent}"))), vec![response]))
    }

    /// The statements that create the server of a request in the variable `app`. `keyword` declares that variable.
    pub fn server(&mut self, request: &HttpRequest, keyword: &str, app: &str) -> RenderResult {
        let (mut call, wait) = match &request.server {
            Term::Checked(call) => ((**call).clone(), "await "),
            call => (call.clone(), ""),
        };
        let registration = match &mut call {
            Term::Call { args, .. } if matches!(args.first(), Some(Term::Zero(_))) => {
                args[0] = Term::Written(app.into());
                format!("{wait}{}", self.typed_term(&call)?)
            }
            _ if request.harness == Harness::Router => format!("{app}.use({wait}{})", self.typed_term(&call)?),
            _ => {
                let made = self.typed_term(&call)?;
                return Ok(self.statement(&format!("{keyword}{app} = {wait}{made}")));
            }
        };
        let empty = self.renderer.terms.empty_application(request);
        Ok(self.statement(&format!("{keyword}{app} = {empty}")) + &self.statement(&registration))
    }

    /// Checks the status and the body of the response in the variable `response`.
    pub fn check_response(&mut self, response: &str, harness: Harness, expected: &Expected) -> RenderResult {
        let ExpectedValue::Object { members, .. } = &expected.value else { return Ok(String::new()) };
        let mut checks = String::new();
        for (Access::Field(name) | Access::Getter(name), member) in members {
            let part = match (harness, name.as_str()) {
                (Harness::Injection, "status") => "statusCode",
                (Harness::Injection, "body") => "json()",
                (Harness::Injection, _) => "body",
                (_, name) => name,
            };
            checks += &self.expectation(&format!("{response}.{part}"), member)?;
        }
        Ok(checks)
    }
}
