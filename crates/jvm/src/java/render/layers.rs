//! Renders the tests of routes and repositories, with MockMvc and a dependency injection container.

use itertools::Itertools;
use lacuna_ir::{HttpRequest, Named, Stage};
use lacuna_language::render::{RenderResult, json};

use super::terms::{TermRenderer, text};
use crate::java::staging::field_name;

pub const MOCK_MVC: &str = "org.springframework.test.web.servlet";

impl TermRenderer<'_> {
    /// Adds the statements that send a request, and returns the expression for the response's status.
    pub(super) fn request(&mut self, request: &HttpRequest) -> RenderResult {
        let controller = self.term(&request.server, &[])?;
        let set_up = self.imports.static_method(&format!("{MOCK_MVC}.setup"), "MockMvcBuilders", "standaloneSetup");
        let class = self.imports.class(MOCK_MVC, "MockMvc");
        let mvc = self.set_up.names.fresh(&["mvc"]);
        self.set_up.add(&format!("{class} {mvc} = {set_up}({controller}).build();"));
        let method = request.method.to_lowercase();
        let start = self.imports.static_method(&format!("{MOCK_MVC}.request"), "MockMvcRequestBuilders", &method);
        let body =
            request.body.as_ref().map(|it| format!(".contentType(\"application/json\").content({})", text(&json(it))));
        let class = self.imports.class("org.springframework.mock.web", "MockHttpServletResponse");
        let sent = format!("{start}({}){}", text(&request.url), body.unwrap_or_default());
        let response = self.set_up.names.fresh(&["response"]);
        self.set_up.add(&format!("{class} {response} = {mvc}.perform({sent}).andReturn().getResponse();"));
        Ok(format!("{response}.getStatus()"))
    }

    /// Imports the types that [`staged_class`] refers to. Fails if one of their simple names already means something
    /// else.
    pub fn import_stage(&mut self, class: &Named, stage: &Stage) -> Result<(), String> {
        match stage.all_names(class).find(|name| self.named(name) != name.path.iter().join(".")) {
            Some(name) => Err(format!("the package means something else by `{}`", name.last())),
            None => Ok(()),
        }
    }
}

/// Renders an empty test class that gets an instance of `class` from a dependency injection container, set up as
/// `stage` says. `head` is the test class's modifier and name, and `padding` goes after its opening brace.
pub fn staged_class(head: &str, padding: &str, class: &Named, stage: &Stage) -> String {
    let annotations: String = stage.annotations.iter().map(|annotation| format!("{annotation}\n")).collect();
    let base = stage.base.as_ref().map(|base| format!(" extends {}", base.path.iter().join("."))).unwrap_or_default();
    let field =
        format!("@{}\n\tprivate {} {};", stage.injection.last(), class.path.iter().join("."), field_name(class, stage));
    format!("{annotations}{head}{base} {{\n{padding}\t{field}\n}}\n")
}
