//! Renders a scenario's request with MockMvc or WebTestClient, and the checks of its response.
//!
//! ```kotlin
//! mockMvc.perform(get("/members/7"))
//!     .andExpect(status().isOk)
//!     .andExpect(jsonPath("$.name").value("Ada"))
//! ```

use itertools::Itertools;
use lacuna_ir::scenario::Expected;
use lacuna_ir::{Harness, HttpRequest, Literal, Term};
use lacuna_language::render::{RenderResult, indented, json};

use super::layers::MOCK_MVC;
use super::scenarios::Statements;
use super::terms::text;
use crate::java::responses::{
    ClientSpelling, TIMEOUT_SECONDS, WEB_TEST_CLIENT, checks_of, has_json, json_lines, paired,
};

/// JSON that is longer than this gets a variable, and a line for each member.
const MAX_INLINE_BODY: usize = 64;

impl ClientSpelling for Statements<'_, '_> {
    fn literal(&mut self, value: &Literal) -> RenderResult {
        self.term(&Term::untyped(value.clone()))
    }

    fn matcher(&mut self, name: &str) -> String {
        self.renderer.terms.imports.name(&format!("{MOCK_MVC}.result.MockMvcResultMatchers"), name)
    }

    fn getter(&self, name: &str) -> String {
        name.into()
    }

    fn is(&self) -> &'static str {
        "`is`"
    }

    fn whole_body(&mut self, body: &str) -> Result<[String; 2], String> {
        let expect = self.renderer.terms.imports.extension(WEB_TEST_CLIENT, "expectBody")?;
        Ok([format!("{expect}<String>()"), format!("isEqualTo({})", text(body))])
    }
}

impl Statements<'_, '_> {
    pub fn request(&mut self, request: &HttpRequest, response: &Expected) -> RenderResult {
        let checks = checks_of(response)?;
        if matches!(request.harness, Harness::Router | Harness::Application) {
            return self.ktor_request(request, &checks);
        }
        let mut statements = String::new();
        let body = request.body.as_ref().map(|body| (self.json_type(), self.content(body, &mut statements)));
        let body = body.as_ref().map(|(ty, content)| (ty.as_str(), content.as_str()));
        let links = if request.harness == Harness::ReactiveController {
            let links = self.web_test_client_links(request, body, &checks)?;
            if self.renderer.style.wrapping.starts_on_new_line { links } else { paired(links) }
        } else {
            let sent = self.request_builder(request, body, has_json(&checks), &mut statements);
            [vec![format!("perform({sent})")], self.mock_mvc_checks(&checks)?].concat()
        };
        let client = self.client(request, &mut statements)?;
        let gap = if statements.is_empty() { "" } else { "\n" };
        Ok(format!("{statements}{gap}{}\n", self.chain(&client, &links)))
    }

    /// A chain of calls with one on each line. Only ktlint's official style moves the first to a new line too.
    pub fn chain(&self, start: &str, links: &[String]) -> String {
        let gap = if self.renderer.style.wrapping.starts_on_new_line { "\n\t" } else { "" };
        format!("{start}{gap}.{}", links.join("\n\t."))
    }

    /// The statement that assigns a value, which may span lines. `target` is what stands before the equals sign.
    pub fn assignment(&self, target: &str, value: &str) -> String {
        match self.renderer.style.wrapping.starts_on_new_line && value.contains('\n') {
            true => format!("{target} =\n{}", indented(value)),
            false => format!("{target} = {value}\n"),
        }
    }

    fn json_type(&mut self) -> String {
        self.renderer.terms.imports.name("org.springframework.http", "MediaType") + ".APPLICATION_JSON"
    }

    /// The expression for a request's JSON. A long one is declared in `statements`.
    pub fn content(&mut self, body: &Term, statements: &mut String) -> String {
        let inline = json(body);
        if inline.contains(['$', '\\']) || inline.contains("\"\"\"") {
            return text(&inline);
        }
        if inline.len() <= MAX_INLINE_BODY {
            return format!("\"\"\"{inline}\"\"\"");
        }
        let name = self.renderer.terms.set_up.names.fresh(&["body", "requestBody"]);
        let lines = json_lines(body).iter().map(|line| format!("{line}\n")).join("");
        let lines = if self.renderer.style.wrapping.starts_on_new_line { lines } else { indented(&lines) };
        *statements += &self.assignment(&format!("val {name}"), &format!("\"\"\"\n{lines}\"\"\".trimIndent()"));
        name
    }

    /// The class's client if the shared set-up creates the controller, and otherwise a new one.
    fn client(&mut self, request: &HttpRequest, statements: &mut String) -> RenderResult {
        let controller = self.term(&request.server)?;
        let imports = &mut self.renderer.terms.imports;
        let (names, class, value) = if request.harness == Harness::ReactiveController {
            let class = imports.name(WEB_TEST_CLIENT, "WebTestClient");
            let timeout =
                format!("responseTimeout({}.ofSeconds({TIMEOUT_SECONDS}))", imports.name("java.time", "Duration"));
            let links =
                [format!("bindToController({controller})"), "configureClient()".into(), timeout, "build()".into()];
            (["webTestClient", "standaloneClient"], (WEB_TEST_CLIENT, "WebTestClient"), self.chain(&class, &links))
        } else {
            let set_up = imports.name(&format!("{MOCK_MVC}.setup.MockMvcBuilders"), "standaloneSetup");
            (["mockMvc", "standaloneMvc"], (MOCK_MVC, "MockMvc"), format!("{set_up}({controller}).build()"))
        };
        let name = self.renderer.terms.set_up.names.fresh(&names);
        if !self.has_shared_subject || !self.share_client(&name, class, self.assignment(&name, &value)) {
            *statements += &self.assignment(&format!("val {name}"), &value);
        }
        Ok(name)
    }

    /// The expression for MockMvc's request. One with more than a path is declared in `statements`.
    fn request_builder(
        &mut self,
        request: &HttpRequest,
        body: Option<(&str, &str)>,
        wants_json: bool,
        statements: &mut String,
    ) -> String {
        let builders = format!("{MOCK_MVC}.request.MockMvcRequestBuilders");
        let method = self.renderer.terms.imports.name(&builders, &request.method.to_lowercase());
        let mut links = vec![format!("{method}({})", text(&request.url))];
        for (method, pairs) in [("param", &request.query), ("header", &request.headers)] {
            links.extend(pairs.iter().map(|(name, value)| format!("{method}({}, {})", text(name), text(value))));
        }
        if wants_json && self.renderer.style.may_send_xml {
            links.push(format!("accept({})", self.json_type()));
        }
        if let Some((ty, content)) = body {
            links.extend([format!("contentType({ty})"), format!("content({content})")]);
        }
        if links.len() == 1 {
            return links.concat();
        }
        let name = self.renderer.terms.set_up.names.fresh(&["request", "httpRequest"]);
        *statements +=
            &self.assignment(&format!("val {name}"), &links.join(if links.len() == 2 { "." } else { "\n\t." }));
        name
    }
}
