//! Renders requests: with supertest for Express and NestJS, with Fastify's `inject`, and with Hono's
//! own `request`.

use itertools::Itertools;
use lacuna_ir::{Harness, HttpRequest, PlanType, Term, TypeKind};
use lacuna_language::render::{RenderResult, unwritable};

use super::terms::TermRenderer;

impl TermRenderer<'_> {
    /// Adds the statements that send a request, and returns the expression for the response's status.
    pub(super) fn request(&mut self, request: &HttpRequest) -> RenderResult {
        let style = self.style;
        let url = self.style.text(&request.url);
        let body = request.body.as_ref().map(|body| self.term(body, &[])).transpose()?;
        if request.harness == Harness::Handler {
            let mut options = Vec::from_iter((request.method != "GET").then(|| ("method", style.text(request.method))));
            if let Some(body) = body {
                options.push(("headers", self.object(vec![("Content-Type", style.text("application/json"))])));
                options.push(("body", format!("{}.stringify({body})", self.imports.global("JSON"))));
            }
            let options = if options.is_empty() { String::new() } else { format!(", {}", self.object(options)) };
            let app = self.term(&request.server, &[])?;
            return Ok(self.declare(&["response"], "", &format!("await {app}.request({url}{options})")) + ".status");
        }
        if request.harness == Harness::Injection {
            let sent = format!("await {}.inject({})", self.term(&request.server, &[])?, self.injection(request)?);
            return Ok(self.declare(&["response"], "", &sent) + ".statusCode");
        }
        let (server, nest) = match request.harness {
            Harness::Controller => {
                self.nest_application(&request.server).map(|app| (format!("{app}.getHttpServer()"), Some(app)))?
            }
            Harness::Router => {
                let app = self.empty_application(request);
                let router = self.term(&request.server, &[])?;
                (self.declare(&["app", "server"], "", &format!("{app}.use({router})")), None)
            }
            _ => (self.term(&request.server, &[])?, None),
        };
        let sent = format!("await {}", self.supertest_request(request, &server)?);
        let response = self.declare(&["response"], "", &sent);
        nest.inspect(|app| self.set_up.add(&format!("await {app}.close(){}", style.formatting.semicolon)));
        Ok(response + ".status")
    }

    /// The chain of calls with which supertest sends a request to `server`.
    pub(super) fn supertest_request(&mut self, request: &HttpRequest, server: &str) -> RenderResult {
        let style = self.style;
        if !style.knows_supertest {
            return Err("the package lacks @types/supertest".into());
        }
        let client = self.imports.whole("supertest", style.whole_export, &["request", "supertest"]);
        let mut chain = format!("{client}({server}).{}({})", request.method.to_lowercase(), style.text(&request.url));
        if !request.query.is_empty() {
            chain += &format!(".query({})", self.strings(&request.query));
        }
        for (name, value) in &request.headers {
            chain += &format!(".set({}, {})", style.text(name), style.text(value));
        }
        if let Some(body) = &request.body {
            chain += &format!(".send({})", self.term(body, &[])?);
        }
        Ok(chain)
    }

    /// The options with which Fastify injects a request.
    pub(super) fn injection(&mut self, request: &HttpRequest) -> RenderResult {
        let mut options = vec![("method", self.style.text(request.method)), ("url", self.style.text(&request.url))];
        for (name, strings) in [("query", &request.query), ("headers", &request.headers)] {
            options.extend((!strings.is_empty()).then(|| (name, self.strings(strings))));
        }
        if let Some(body) = &request.body {
            options.push(("payload", self.term(body, &[])?));
        }
        Ok(self.object(options))
    }

    fn strings(&self, strings: &[(String, String)]) -> String {
        self.object(strings.iter().map(|(name, value)| (name.as_str(), self.style.text(value))).collect())
    }

    /// A new application without routes, which can parse the request's body.
    pub(super) fn empty_application(&mut self, request: &HttpRequest) -> String {
        if request.harness == Harness::Injection {
            return format!("{}()", self.imports.of_library("fastify", "fastify"));
        }
        let express = self.imports.whole("express", self.style.whole_export, &["express"]);
        if request.body.is_some() { format!("{express}().use({express}.json())") } else { format!("{express}()") }
    }

    /// The argument with which NestJS creates an application on the project's own server.
    pub(super) fn nest_adapter(&mut self) -> String {
        match self.style.is_on_fastify {
            true => format!("new {}()", self.imports.of_library("@nestjs/platform-fastify", "FastifyAdapter")),
            false => String::new(),
        }
    }

    /// Starts a NestJS application around a controller, and returns its variable.
    fn nest_application(&mut self, controller: &Term) -> RenderResult {
        let Term::New { ty: PlanType::Named { name, .. }, args, .. } = controller else {
            return unwritable("a controller that is prepared after it is made");
        };
        let mut providers = Vec::new();
        for arg in args {
            // Only a class is its own injection token. Any other dependency is left to `useMocker`.
            if let Term::Mock { ty: PlanType::Named { name, kind: Some(TypeKind::Class), .. }, members } = arg
                && !members.is_empty()
            {
                let value = self.term(&Term::Record { ty: PlanType::Unnamed, fields: members.clone() }, &[])?;
                let entries = vec![("provide", self.named(name, false)?), ("useValue", value)];
                providers.push(self.object(entries));
            }
        }
        let mut parts = vec![("controllers", format!("[{}]", self.named(name, false)?))];
        parts.extend((!providers.is_empty()).then(|| ("providers", format!("[{}]", providers.iter().join(", ")))));
        let test = self.imports.of_library("@nestjs/testing", "Test");
        let end = self.style.formatting.semicolon;
        let builder = self.declare(&["builder"], "", &format!("{test}.createTestingModule({})", self.object(parts)));
        let module = self.declare(&["moduleRef"], "", &format!("await {builder}.useMocker(() => ({{}})).compile()"));
        let adapter = self.nest_adapter();
        let app = self.declare(&["app", "server"], "", &format!("{module}.createNestApplication({adapter})"));
        self.set_up.add(&format!("await {app}.init(){end}"));
        if self.style.is_on_fastify {
            self.set_up.add(&format!("await {app}.getHttpAdapter().getInstance().ready(){end}"));
        }
        Ok(app)
    }
}
