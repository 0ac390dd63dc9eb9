//! Renders a scenario's request with MockMvc, and the checks of its response.
//!
//! ```java
//! mockMvc.perform(get("/members/7"))
//!         .andExpect(status().isOk())
//!         .andExpect(jsonPath("$.name").value("Ada"));
//! ```

use heck::ToUpperCamelCase;
use lacuna_ir::scenario::{Access, Expected, ExpectedValue};
use lacuna_ir::{HttpRequest, Literal, Term};
use lacuna_language::render::{RenderResult, json};
use lacuna_language::serving::status_words;

use super::layers::MOCK_MVC;
use super::scenarios::Statements;
use super::terms::text;

/// A body that is longer than this is written as a text block.
const MAX_INLINE_BODY: usize = 40;
const MAX_INLINE_REQUEST: usize = 70;
/// The greatest number of values in a response's body that a test checks.
const MAX_CHECKS: usize = 14;

impl Statements<'_, '_> {
    pub fn request(&mut self, request: &HttpRequest, response: &Expected) -> RenderResult {
        let ExpectedValue::Object { members, .. } = &response.value else {
            return Err("its response is not known".into());
        };
        let mut checks = Vec::new();
        for (Access::Field(name) | Access::Getter(name), member) in members {
            match (name.as_str(), &member.value) {
                ("status", ExpectedValue::Equal(Term::Literal { value: Literal::Int { value, .. }, .. })) => {
                    let named = status_words(*value).map(|words| format!("is{}()", words.to_upper_camel_case()));
                    checks.push(format!(
                        "{}().{}",
                        self.result_matcher("status"),
                        named.unwrap_or(format!("is({value})"))
                    ));
                }
                (_, ExpectedValue::Equal(Term::Literal { value: Literal::Text(body), .. })) => {
                    // A string is sent as it is, and an enum's constant in quotes.
                    if super::terms::kind_of(self.subject.results.first().unwrap_or(&member.ty)).is_some() {
                        checks.push(format!("{}().string({})", self.result_matcher("content"), text(body)));
                    }
                }
                (_, body) => self.json_checks("$", body, &mut checks)?,
            }
        }
        let mut statements = String::new();
        let mut links = self.request_builder(request, &mut statements);
        if checks.iter().any(|check| check.contains("jsonPath(")) && self.renderer.style.may_send_xml {
            links.push(format!("accept({}.APPLICATION_JSON)", self.media_type()));
        }
        let sent = links.join(if links.concat().len() > MAX_INLINE_REQUEST { "\n\t\t\t\t." } else { "." });
        let client = self.client(request, &mut statements)?;
        let checks: String = checks.iter().map(|check| format!("\n\t\t.andExpect({check})")).collect();
        let gap = if statements.is_empty() || self.scenario.arrange.is_empty() { "" } else { "\n" };
        Ok(format!("{statements}{gap}{client}.perform({sent}){checks};\n"))
    }

    fn result_matcher(&mut self, name: &str) -> String {
        self.renderer.terms.imports.static_method(&format!("{MOCK_MVC}.result"), "MockMvcResultMatchers", name)
    }

    fn media_type(&mut self) -> String {
        self.renderer.terms.imports.class("org.springframework.http", "MediaType")
    }

    /// The class's `MockMvc` if the set-up method creates the controller, and otherwise a new one.
    fn client(&mut self, request: &HttpRequest, statements: &mut String) -> RenderResult {
        let controller = self.term(&request.server)?;
        let imports = &mut self.renderer.terms.imports;
        let (class, builders) =
            (imports.class(MOCK_MVC, "MockMvc"), imports.class(&format!("{MOCK_MVC}.setup"), "MockMvcBuilders"));
        let value = format!("{builders}.standaloneSetup({controller}).build()");
        if self.has_shared_subject
            && let Some(field) = self.renderer.shared.client_field(&class, &value, self.renderer.class)
        {
            return Ok(field);
        }
        let name = self.fresh(&["mockMvc"]);
        *statements += &format!("{class} {name} = {value};\n");
        Ok(name)
    }

    /// The calls of the chain that builds the request.
    fn request_builder(&mut self, request: &HttpRequest, statements: &mut String) -> Vec<String> {
        let method = request.method.to_lowercase();
        let start = self.renderer.terms.imports.static_method(
            &format!("{MOCK_MVC}.request"),
            "MockMvcRequestBuilders",
            &method,
        );
        let mut links = vec![format!("{start}({})", text(&request.url))];
        for (method, pairs) in [("param", &request.query), ("header", &request.headers)] {
            links.extend(pairs.iter().map(|(name, value)| format!("{method}({}, {})", text(name), text(value))));
        }
        let Some(body) = &request.body else { return links };
        let mut content = text(&json(body));
        if content.len() > MAX_INLINE_BODY {
            let lines = json_lines(body);
            let is_plain = lines.iter().all(|line| line.is_ascii() && !line.contains('\\'));
            let value = match self.renderer.style.has_text_blocks && is_plain {
                true => format!(
                    "\"\"\"{}\n\t\t\"\"\"",
                    lines.iter().map(|line| format!("\n\t\t{line}")).collect::<String>()
                ),
                false => lines.iter().map(|line| text(line.trim())).collect::<Vec<_>>().join("\n\t\t+ "),
            };
            content = self.fresh(&["body"]);
            *statements += &format!("String {content} = {value};\n");
        }
        links.extend([format!("contentType({}.APPLICATION_JSON)", self.media_type()), format!("content({content})")]);
        links
    }

    fn json_checks(&mut self, path: &str, expected: &ExpectedValue, checks: &mut Vec<String>) -> Result<(), String> {
        match expected {
            _ if checks.len() > MAX_CHECKS => {}
            ExpectedValue::Equal(value) => {
                let value = self.term(value)?;
                checks.push(format!("{}({}).value({value})", self.result_matcher("jsonPath"), text(path)));
            }
            ExpectedValue::List { items, .. } => {
                let length = text(&format!("{path}.length()"));
                checks.push(format!("{}({length}).value({})", self.result_matcher("jsonPath"), items.len()));
                for (position, item) in items.iter().enumerate() {
                    self.json_checks(&format!("{path}[{position}]"), &item.value, checks)?;
                }
            }
            ExpectedValue::Object { members, .. } => {
                for (Access::Field(name) | Access::Getter(name), member) in members {
                    self.json_checks(&format!("{path}.{name}"), &member.value, checks)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// JSON with one member or element on each line.
fn json_lines(value: &Term) -> Vec<String> {
    let (open, close, parts): (_, _, Vec<(String, &Term)>) = match value {
        Term::Record { fields, .. } if !fields.is_empty() => {
            ("{", "}", fields.iter().map(|(name, value)| (format!("\"{name}\": "), value)).collect())
        }
        Term::List { items, .. } if items.iter().any(|item| matches!(item, Term::Record { .. })) => {
            ("[", "]", items.iter().map(|item| (String::new(), item)).collect())
        }
        _ => return vec![json(value)],
    };
    let mut lines = vec![open.to_owned()];
    for (position, (label, part)) in parts.iter().enumerate() {
        let comma = if position + 1 < parts.len() { "," } else { "" };
        let written = format!("{label}{}{comma}", json_lines(part).join("\n"));
        lines.extend(written.lines().map(|line| format!("  {line}")));
    }
    lines.push(close.into());
    lines
}
