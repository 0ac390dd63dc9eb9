//! Renders a scenario's request with MockMvc, and the checks of its response.
//!
//! ```kotlin
//! mockMvc.perform(get("/members/7"))
//!     .andExpect(status().isOk)
//!     .andExpect(jsonPath("$.name").value("Ada"))
//! ```

use heck::ToUpperCamelCase;
use lacuna_ir::scenario::{Access, Expected, ExpectedValue};
use lacuna_ir::{HttpRequest, Literal, PlanType, Term};
use lacuna_language::render::{RenderResult, indented, json};
use lacuna_language::serving::status_words;

use super::layers::MOCK_MVC;
use super::scenarios::Statements;
use super::terms::{kind_of, text};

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
                    let matcher = status_words(*value).map(|words| format!("is{}", words.to_upper_camel_case()));
                    checks.push(format!(
                        "{}().{}",
                        self.result_matcher("status"),
                        matcher.unwrap_or(format!("`is`({value})"))
                    ));
                }
                // A string is sent as it is, and an enum's constant in quotes.
                (_, ExpectedValue::Equal(Term::Literal { value: Literal::Text(body), .. })) => {
                    if body.is_ascii() && self.subject.results.first().and_then(kind_of).is_some() {
                        checks.push(format!("{}().string({})", self.result_matcher("content"), text(body)));
                    }
                }
                (_, body) => self.json_checks("$", body, &mut checks)?,
            }
        }
        let mut statements = String::new();
        let sent = self.request_builder(request, &mut statements);
        let client = self.client(request, &mut statements)?;
        let checks: String = checks.iter().map(|check| format!("\t.andExpect({check})\n")).collect();
        let gap = if self.renderer.style.wrapping.starts_on_new_line { "\n\t" } else { "" };
        Ok(format!("{statements}{client}{gap}.perform({sent})\n{checks}"))
    }

    fn result_matcher(&mut self, name: &str) -> String {
        self.renderer.terms.imports.name(&format!("{MOCK_MVC}.result.MockMvcResultMatchers"), name)
    }

    /// The class's `MockMvc` if the shared set-up creates the controller, and otherwise a new one.
    fn client(&mut self, request: &HttpRequest, statements: &mut String) -> RenderResult {
        let controller = self.term(&request.server)?;
        let set_up = self.renderer.terms.imports.name(&format!("{MOCK_MVC}.setup.MockMvcBuilders"), "standaloneSetup");
        let value = format!("{set_up}({controller}).build()");
        let name = self.renderer.terms.set_up.names.fresh(&["mockMvc", "standaloneMvc"]);
        if !self.has_shared_subject || !self.share_client(&name, &value) {
            *statements += &format!("val {name} = {value}\n");
        }
        Ok(name)
    }

    /// The expression for the request. One with more than a path is declared in `statements`.
    fn request_builder(&mut self, request: &HttpRequest, statements: &mut String) -> String {
        let imports = &mut self.renderer.terms.imports;
        let method =
            imports.name(&format!("{MOCK_MVC}.request.MockMvcRequestBuilders"), &request.method.to_lowercase());
        let start = format!("{method}({})", text(&request.url));
        let mut links = Vec::new();
        for (method, pairs) in [("param", &request.query), ("header", &request.headers)] {
            links.extend(pairs.iter().map(|(name, value)| format!(".{method}({}, {})", text(name), text(value))));
        }
        let mut json_type = || imports.name("org.springframework.http", "MediaType") + ".APPLICATION_JSON";
        if self.renderer.style.may_send_xml
            && self.subject.results.iter().any(|ty| matches!(ty, PlanType::Named { .. }))
        {
            links.push(format!(".accept({})", json_type()));
        }
        if let Some(body) = request.body.as_ref().map(json) {
            let is_plain = !body.contains(['$', '\\']) && !body.contains("\"\"\"");
            let content = if is_plain { format!("\"\"\"{body}\"\"\"") } else { text(&body) };
            links.extend([format!(".contentType({})", json_type()), format!(".content({content})")]);
        }
        if links.is_empty() {
            return start;
        }
        let name = self.renderer.terms.set_up.names.fresh(&["request", "httpRequest"]);
        let value = start + "\n" + &indented(&links.join("\n"));
        *statements += &match self.renderer.style.wrapping.starts_on_new_line {
            _ if let [only] = &links[..] => {
                format!("val {name} = {}{only}\n", value.lines().next().unwrap_or_default())
            }
            true => format!("val {name} =\n{}", indented(&value)),
            false => format!("val {name} = {value}"),
        };
        name
    }

    fn json_checks(&mut self, path: &str, expected: &ExpectedValue, checks: &mut Vec<String>) -> Result<(), String> {
        match expected {
            _ if checks.len() > MAX_CHECKS => {}
            // Older versions of MockMvc do not read a response as UTF-8.
            ExpectedValue::Equal(Term::Literal { value: Literal::Text(value), .. }) if !value.is_ascii() => {}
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
