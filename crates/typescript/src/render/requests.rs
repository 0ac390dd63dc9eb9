//! Renders requests: with supertest for Express and NestJS, and with Hono's own `request`.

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
        if !style.knows_supertest {
            return Err("the package lacks @types/supertest".into());
        }
        let client = self.imports.whole("supertest", style.whole_export, &["request", "supertest"]);
        let (server, nest) = match request.harness {
            Harness::Controller => {
                self.nest_application(&request.server).map(|app| (format!("{app}.getHttpServer()"), Some(app)))?
            }
            Harness::Router => {
                let express = self.imports.whole("express", style.whole_export, &["express"]);
                let parser = if body.is_some() { format!(".use({express}.json())") } else { String::new() };
                let router = self.term(&request.server, &[])?;
                (self.declare(&["app", "server"], "", &format!("{express}(){parser}.use({router})")), None)
            }
            _ => (self.term(&request.server, &[])?, None),
        };
        let body = body.map(|body| format!(".send({body})")).unwrap_or_default();
        let sent = format!("await {client}({server}).{}({url}){body}", request.method.to_lowercase());
        let response = self.declare(&["response"], "", &sent);
        nest.inspect(|app| self.set_up.add(&format!("await {app}.close(){}", style.semicolon)));
        Ok(response + ".status")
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
        let end = self.style.semicolon;
        let builder = self.declare(&["builder"], "", &format!("{test}.createTestingModule({})", self.object(parts)));
        let module = self.declare(&["moduleRef"], "", &format!("await {builder}.useMocker(() => ({{}})).compile()"));
        let adapter = match self.style.is_on_fastify {
            true => format!("new {}()", self.imports.of_library("@nestjs/platform-fastify", "FastifyAdapter")),
            false => String::new(),
        };
        let app = self.declare(&["app", "server"], "", &format!("{module}.createNestApplication({adapter})"));
        self.set_up.add(&format!("await {app}.init(){end}"));
        if self.style.is_on_fastify {
            self.set_up.add(&format!("await {app}.getHttpAdapter().getInstance().ready(){end}"));
        }
        Ok(app)
    }
}
