//! Renders the tests of services, routes and repositories, with MockK, MockMvc and a dependency injection container.

use itertools::Itertools;
use lacuna_ir::{Home, HttpRequest, Interaction, Named, Passed, Stage, Verification};
use lacuna_language::render::{RenderResult, RowGroup, comma_separated, json};

use super::cases::TestRenderer;
use super::terms::{TermRenderer, text};
use crate::java::staging::field_name;
use crate::kotlin::imports::{Imports, escaped};

const MOCK_MVC: &str = "org.springframework.test.web.servlet";

impl TestRenderer<'_> {
    /// Renders the body of an interaction test.
    pub fn interaction(&mut self, row_group: &RowGroup, interaction: &Interaction) -> RenderResult {
        let plan = row_group.plan;
        let row = row_group.rows[0];
        let mut variables = Vec::new();
        for (column, cell) in plan.columns.iter().zip(&row.cells) {
            let value = self.terms.term(cell, &variables)?;
            let is_declared = self.terms.set_up.names.has(&value);
            variables.push(if is_declared { value } else { self.terms.declare(&column.name, &value) });
            self.terms.set_up.forget();
        }
        let call = self.terms.term(&plan.call, &variables)?;
        let mut checks = String::new();
        for Verification { mock, method, suspends, times, args } in &interaction.calls {
            let args = comma_separated(args, |(_, passed)| match passed {
                Passed::Equal(value) => self.terms.term(value, &variables),
                Passed::Present(Some(class)) => Ok(format!("any<{}>()", self.terms.ty(class)?)),
                _ => Ok("any()".into()),
            })?;
            let verify = self.terms.imports.name("io.mockk", if *suspends { "coVerify" } else { "verify" });
            checks += &format!("{verify}(exactly = {times}) {{ {}.{}({args}) }}\n", variables[*mock], escaped(method));
        }
        let failure = interaction.is_draft.then(|| self.failure(&text(&row_group.placeholder(row))) + "\n");
        Ok(format!("{}\n{call}\n\n{checks}{}", self.terms.set_up.take(), failure.unwrap_or_default()))
    }
}

impl TermRenderer<'_> {
    /// Adds the statements that send a request, and returns the expression for the response's status.
    pub(super) fn request(&mut self, request: &HttpRequest) -> RenderResult {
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
