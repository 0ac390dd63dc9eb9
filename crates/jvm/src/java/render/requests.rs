//! Renders a scenario's request with MockMvc or WebTestClient, and the checks of its response.
//!
//! ```java
//! mockMvc.perform(get("/members/7"))
//!         .andExpect(status().isOk())
//!         .andExpect(jsonPath("$.name").value("Ada"));
//! ```

use lacuna_ir::scenario::Expected;
use lacuna_ir::{Harness, HttpRequest, Literal, Term};
use lacuna_language::render::{RenderResult, json};

use super::layers::MOCK_MVC;
use super::scenarios::Statements;
use super::terms::text;
use crate::java::responses::{
    ClientSpelling, TIMEOUT_SECONDS, WEB_TEST_CLIENT, checks_of, has_json, json_lines, paired,
};

/// A body that is longer than this is written as a text block.
const MAX_INLINE_BODY: usize = 40;
const MAX_INLINE_REQUEST: usize = 70;

impl ClientSpelling for Statements<'_, '_> {
    fn literal(&mut self, value: &Literal) -> RenderResult {
        self.term(&Term::untyped(value.clone()))
    }

    fn matcher(&mut self, name: &str) -> String {
        self.renderer.terms.imports.static_method(&format!("{MOCK_MVC}.result"), "MockMvcResultMatchers", name)
    }

    fn getter(&self, name: &str) -> String {
        format!("{name}()")
    }

    fn is(&self) -> &'static str {
        "is"
    }

    fn whole_body(&mut self, body: &str) -> Result<[String; 2], String> {
        Ok(["expectBody(String.class)".into(), format!("isEqualTo({})", text(body))])
    }
}

impl Statements<'_, '_> {
    pub fn request(&mut self, request: &HttpRequest, response: &Expected) -> RenderResult {
        let checks = checks_of(response)?;
        let mut statements = String::new();
        let body = request.body.as_ref().map(|body| (self.json_type(), self.content(body, &mut statements)));
        let body = body.as_ref().map(|(ty, content)| (ty.as_str(), content.as_str()));
        let client = self.client(request, &mut statements)?;
        let links = if request.harness == Harness::ReactiveController {
            paired(self.web_test_client_links(request, body, &checks)?)
        } else {
            let perform = self.perform(request, body, has_json(&checks));
            [vec![perform], self.mock_mvc_checks(&checks)?].concat()
        };
        let gap = if statements.is_empty() || self.scenario.arrange.is_empty() { "" } else { "\n" };
        Ok(format!("{statements}{gap}{client}.{};\n", links.join("\n\t\t.")))
    }

    fn json_type(&mut self) -> String {
        self.renderer.terms.imports.class("org.springframework.http", "MediaType") + ".APPLICATION_JSON"
    }

    /// The class's client if the set-up method creates the controller, and otherwise a new one.
    fn client(&mut self, request: &HttpRequest, statements: &mut String) -> RenderResult {
        let controller = self.term(&request.server)?;
        let imports = &mut self.renderer.terms.imports;
        let (name, class, value) = if request.harness == Harness::ReactiveController {
            let class = imports.class(WEB_TEST_CLIENT, "WebTestClient");
            let timeout = format!("{}.ofSeconds({TIMEOUT_SECONDS})", imports.class("java.time", "Duration"));
            let links = ["configureClient()", &format!("responseTimeout({timeout})"), "build()"].join("\n\t\t.");
            ("webTestClient", class.clone(), format!("{class}.bindToController({controller})\n\t\t.{links}"))
        } else {
            let builders = imports.class(&format!("{MOCK_MVC}.setup"), "MockMvcBuilders");
            ("mockMvc", imports.class(MOCK_MVC, "MockMvc"), format!("{builders}.standaloneSetup({controller}).build()"))
        };
        if self.has_shared_subject
            && let Some(field) = self.renderer.shared.client_field(name, &class, &value, self.renderer.class)
        {
            return Ok(field);
        }
        let name = self.fresh(&[name]);
        *statements += &format!("{class} {name} = {value};\n");
        Ok(name)
    }

    /// The call with which MockMvc sends the request. `body` holds the expressions for its media type and its content.
    fn perform(&mut self, request: &HttpRequest, body: Option<(&str, &str)>, wants_json: bool) -> String {
        let method = request.method.to_lowercase();
        let package = format!("{MOCK_MVC}.request");
        let start = self.renderer.terms.imports.static_method(&package, "MockMvcRequestBuilders", &method);
        let mut links = vec![format!("{start}({})", text(&request.url))];
        for (method, pairs) in [("param", &request.query), ("header", &request.headers)] {
            links.extend(pairs.iter().map(|(name, value)| format!("{method}({}, {})", text(name), text(value))));
        }
        if let Some((ty, content)) = body {
            links.extend([format!("contentType({ty})"), format!("content({content})")]);
        }
        if wants_json && self.renderer.style.may_send_xml {
            links.push(format!("accept({})", self.json_type()));
        }
        format!("perform({})", links.join(if links.concat().len() > MAX_INLINE_REQUEST { "\n\t\t\t\t." } else { "." }))
    }

    /// The expression for a request's JSON. A long one is declared in `statements`.
    fn content(&mut self, body: &Term, statements: &mut String) -> String {
        let inline = text(&json(body));
        if inline.len() <= MAX_INLINE_BODY {
            return inline;
        }
        let lines = json_lines(body);
        let is_plain = lines.iter().all(|line| line.is_ascii() && !line.contains('\\'));
        let value = match self.renderer.style.has_text_blocks && is_plain {
            true => {
                format!("\"\"\"{}\n\t\t\"\"\"", lines.iter().map(|line| format!("\n\t\t{line}")).collect::<String>())
            }
            false => lines.iter().map(|line| text(line.trim())).collect::<Vec<_>>().join("\n\t\t+ "),
        };
        let name = self.fresh(&["body"]);
        *statements += &format!("String {name} = {value};\n");
        name
    }
}
