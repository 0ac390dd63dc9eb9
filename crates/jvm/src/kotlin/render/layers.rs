//! Renders the tests of routes and repositories, with MockMvc and a dependency injection container.

use itertools::Itertools;
use lacuna_ir::{Harness, Home, HttpRequest, Named, Stage};
use lacuna_language::render::{RenderResult, json, unwritable};

use super::terms::{TermRenderer, text};
use crate::java::staging::field_name;
use crate::kotlin::imports::{Imports, escaped};

pub const MOCK_MVC: &str = "org.springframework.test.web.servlet";

impl TermRenderer<'_> {
    /// Adds the statements that send a request, and returns the expression for the response's status.
    pub(super) fn status_of(&mut self, request: &HttpRequest) -> RenderResult {
        if request.harness != Harness::Controller {
            return unwritable("a draft of a request to such a route");
        }
        let controller = self.term(&request.server, &[])?;
        let set_up = self.imports.name(&format!("{MOCK_MVC}.setup.MockMvcBuilders"), "standaloneSetup");
        let mvc = self.declare("mvc", &format!("{set_up}({controller}).build()"));
        let start =
            self.imports.name(&format!("{MOCK_MVC}.request.MockMvcRequestBuilders"), &request.method.to_lowercase());
        let body =
            request.body.as_ref().map(|it| format!(".contentType(\"application/json\").content({})", text(&json(it))));
        let sent = format!("{start}({}){}", text(&request.url), body.unwrap_or_default());
        Ok(self.declare("response", &format!("{mvc}.perform({sent}).andReturn().response")) + ".status")
    }
}

/// Renders an empty test class called `name`, which gets an instance of `class` from a dependency injection container,
/// set up as `stage` says.
pub fn staged_class(imports: &mut Imports, name: &str, class: &Named, stage: &Stage) -> RenderResult {
    for named in stage.all_names(class) {
        let package = match named.home {
            Home::Workspace { package, .. } => package.unwrap_or_default(),
            Home::Library(package) => package,
            Home::Global => continue,
        };
        imports.extension(&package, &named.path[0])?;
    }
    let annotations: String = stage.annotations.iter().map(|annotation| format!("{annotation}\n")).collect();
    let base = stage.base.as_ref().map(|base| format!(" : {}()", base.path.iter().join("."))).unwrap_or_default();
    let field = format!("private lateinit var {}: {}", escaped(&field_name(class, stage)), class.path.iter().join("."));
    Ok(format!("{annotations}class {name}{base} {{\n\t@{}\n\t{field}\n}}\n", stage.injection.last()))
}
