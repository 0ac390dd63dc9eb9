//! Calls a Fiber handler. Only a running app can give a context its parameters, so the test sends a request to one.
//!
//! ```go
//! rec, err := newFiberResponse(t, "/:id", req, func(c *fiber.Ctx) error {
//!     c.Locals("user", "ada")
//!     return f.handler.Get(c)
//! })
//! ```

use itertools::Itertools;
use lacuna_ir::Sym;
use lacuna_ir::scenario::Check;
use lacuna_language::render::{RenderResult, block, unwritable};

use super::Statements;
use super::requests::{HTTP, HTTPTEST};
use crate::render::terms::text;

impl Statements<'_, '_> {
    /// The statement that makes `call` while an app serves the test's request. `context` is the handler's argument.
    pub fn served_by_fiber(&mut self, call: &str, context: &str, fiber: Sym) -> RenderResult {
        let incoming = &self.scenario.incoming;
        let is_plain = |text: &str| text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
        let is_routable = |(name, value): &(String, String)| {
            name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') && is_plain(value)
        };
        if !self.subject.returns_error || !self.subject.results.is_empty() {
            return unwritable("a Fiber context outside a handler");
        }
        if incoming.values.iter().any(|value| !value.is_in_handler) || !incoming.path_params.iter().all(is_routable) {
            return unwritable("a request that Fiber would change");
        }
        let route = text(&format!("/{}", incoming.path_params.iter().map(|(name, _)| format!(":{name}")).join("/")));
        let locals = self.stored_values(context, "Locals")?;
        let handler = match call.strip_suffix(&format!("({context})")) {
            Some(function) if locals.is_empty() => function.to_owned(),
            _ => {
                let head = format!("func({context} *{}) error", self.standard(&fiber, "Ctx")?);
                block(&head, &format!("{locals}return {call}"), "").trim_end().to_owned()
            }
        };
        let is_answered = self.scenario.checks.iter().any(|check| matches!(check, Check::Replies(_)));
        let recorder = if is_answered { self.harness.recorder.clone() } else { "_".into() };
        let operator = if is_answered || !self.scope().is_err_declared { ":=" } else { "=" };
        let helper = self.shared_function("newFiberResponse", |this| this.fiber_helper(fiber))?;
        let scope = &self.renderer.terms.scope;
        Ok(format!(
            "{recorder}, {} {operator} {helper}({}, {route}, {}, {handler})\n",
            scope.err, scope.t, self.harness.request
        ))
    }

    /// The function that returns the response and the handler's own error. The next handler answers with status 204.
    fn fiber_helper(&mut self, fiber: Sym) -> RenderResult {
        let test = self.standard("testing", "T")?;
        let request = self.standard(HTTP, "Request")?;
        let no_content = self.standard(HTTP, "StatusNoContent")?;
        let recorder = self.standard(HTTPTEST, "ResponseRecorder")?;
        let new_recorder = self.standard(HTTPTEST, "NewRecorder")?;
        let handler = self.standard(&fiber, "Handler")?;
        let context = self.standard(&fiber, "Ctx")?;
        let new_app = self.standard(&fiber, "New")?;
        let config = self.standard(&fiber, "Config")?;
        Ok(format!(
            "(t *{test}, route string, req *{request}, handler {handler}) (*{recorder}, error) {{
	t.Helper()

	var handlerErr error

	// Without Immutable, Fiber reuses the memory of the strings that a mock has kept.
	app := {new_app}({config}{{Immutable: true}})
	app.All(route, func(c *{context}) error {{
		handlerErr = handler(c)

		return nil
	}}, func(c *{context}) error {{
		return c.SendStatus({no_content})
	}})

	resp, err := app.Test(req, -1)
	if err != nil {{
		t.Fatal(err)
	}}
	defer resp.Body.Close()

	rec := {new_recorder}()
	for name, values := range resp.Header {{
		rec.Header()[name] = values
	}}

	rec.WriteHeader(resp.StatusCode)

	if _, err = rec.Body.ReadFrom(resp.Body); err != nil {{
		t.Fatal(err)
	}}

	return rec, handlerErr
}}
"
        ))
    }
}
