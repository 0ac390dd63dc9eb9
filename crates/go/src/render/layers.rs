//! Renders the set-up of request and repository tests: `httptest`, and the project's database helper.

use lacuna_ir::{Helper, HttpRequest, Term};
use lacuna_language::render::{RenderResult, block, json};

use super::terms::{Scope, TermRenderer, UNTYPED, text};

const HTTPTEST: &str = "net/http/httptest";

impl TermRenderer<'_> {
    /// Adds the statements that send a request, and returns the expression for the response's status.
    pub(super) fn request(&mut self, request: &HttpRequest) -> RenderResult {
        let server = match &request.server {
            Term::Local { .. } | Term::Constant(_) => self.term(&request.server, UNTYPED)?,
            made => self.local("router", made, &[])?,
        };
        let (method, rest) = request.method.split_at(1);
        let method = self.imports.standard("net/http", &format!("Method{method}{}", rest.to_lowercase()))?;
        let body = match &request.body {
            Some(body) => format!("{}({})", self.imports.standard("strings", "NewReader")?, text(&json(body))),
            None => "nil".into(),
        };
        let new_request = self.imports.standard(HTTPTEST, "NewRequest")?;
        let new_recorder = self.imports.standard(HTTPTEST, "NewRecorder")?;
        let Scope { names, set_up, checked, .. } = &mut self.scope;
        let sent = names.fresh(&["req"]);
        let recorder = names.fresh(&["rec"]);
        *set_up += &format!("{sent} := {new_request}({method}, {}, {body})\n", text(&request.url));
        if request.body.is_some() {
            *set_up += &format!("{sent}.Header.Set(\"Content-Type\", \"application/json\")\n");
        }
        *set_up += &format!("{recorder} := {new_recorder}()\n{server}.ServeHTTP({recorder}, {sent})\n");
        *checked = Some("status".into());
        Ok(recorder + ".Code")
    }

    pub(super) fn helped(&mut self, helper: &Helper) -> RenderResult {
        let function = self.named(&helper.function)?;
        let Scope { names, set_up, t, err, is_err_declared, .. } = &mut self.scope;
        names.take(&function);
        let value = names.fresh(&["db", "database"]);
        let cleanup = helper.returns_cleanup.then(|| names.fresh(&["cleanup"]));
        let results: Vec<&str> = [Some(&value), cleanup.as_ref(), Some(&*err).filter(|_| helper.gives_error)]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect();
        *set_up +=
            &format!("{} := {function}({})\n", results.join(", "), if helper.takes_test { t.as_str() } else { "" });
        if helper.gives_error {
            *is_err_declared = true;
            *set_up += &block(&format!("if {err} != nil"), &format!("{t}.Fatal({err})"), "");
        }
        set_up.extend(cleanup.map(|cleanup| format!("defer {cleanup}()\n")));
        Ok(value)
    }
}
