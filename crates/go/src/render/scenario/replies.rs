//! Checks the response that a handler has written.

use lacuna_ir::exchange::{Reply, ReplyBody};
use lacuna_ir::scenario::Expected;
use lacuna_ir::{Literal, PlanType, Term};
use lacuna_language::render::{RenderResult, ScenarioSpelling, unwritable};

use super::Statements;
use super::expectations::Severity::Continues;
use super::requests::HTTP;
use crate::handlers::STATUSES;
use crate::render::terms::{raw, text};
use crate::semantics::SEMANTICS;

impl Statements<'_, '_> {
    pub fn reply_check(&mut self, reply: &Reply) -> RenderResult {
        let recorder = self.harness.recorder.clone();
        let gin = self.harness.gin_context().map(String::from);
        let primitive = |name| SEMANTICS.primitive(name).map_or(PlanType::Unnamed, PlanType::Primitive);
        let string = |content: &str| Term::Literal { value: Literal::Text(content.into()), ty: primitive("string") };
        let status = match STATUSES.iter().find(|(code, _)| *code == reply.status) {
            Some((_, name)) => {
                Term::Constant(lacuna_language::validation::library_name(HTTP, &format!("Status{name}")))
            }
            None => Term::untyped(Literal::int(reply.status.into())),
        };
        let code = match &gin {
            Some(context) if !reply.is_sent => format!("{context}.Writer.Status()"),
            _ if !reply.is_sent && reply.status != 200 && self.harness.fiber_context().is_none() => {
                return unwritable("a status that was never sent");
            }
            _ => format!("{recorder}.Code"),
        };
        let mut checks = self.equality(&code, &primitive("int"), &status)?;
        // The content type of an error is that of the project's helper, and not worth repeating in each test.
        for (name, value) in reply.headers.iter().filter(|(name, _)| reply.status < 400 || name != "Content-Type") {
            let header = format!("{recorder}.Header().Get({})", text(name));
            checks += &self.equality(&header, &primitive("string"), &string(value))?;
        }
        let body = format!("{recorder}.Body.String()");
        match &reply.body {
            ReplyBody::Unknown => {}
            ReplyBody::Text(content) if content.starts_with("{\"") && content.ends_with('}') => {
                checks += &self.json_check(&body, content)?
            }
            ReplyBody::Text(content) => checks += &self.equality(&body, &primitive("string"), &string(content))?,
            ReplyBody::Json(json) => checks += &self.json_check(&body, json)?,
            ReplyBody::JsonMembers(members) => {
                for member in members.iter().map(|member| raw(member)) {
                    checks += &self.testify(Continues, "Contains", &[&body, &member]).unwrap_or_else(|| {
                        let lacks = format!("!{}({body}, {member})", self.standard("strings", "Contains")?);
                        Ok(self.fails_if(Continues, &lacks, "body", "= %s, want it to contain %s", &[&body, &member]))
                    })?;
                }
            }
        }
        checks += &self.chain_check(reply)?;
        if let Some((context, error)) = gin.zip(reply.error.as_ref()) {
            checks += &self.size(&format!("{context}.Errors"), 1)?;
            checks += &self.error_check(&format!("{context}.Errors[0].Err"), error)?;
        }
        Ok(checks)
    }

    /// Checks whether a middleware lets the handlers after it run, and what it has stored for them.
    fn chain_check(&mut self, reply: &Reply) -> RenderResult {
        let Some((context, _)) = self.harness.context.clone().filter(|_| self.harness.fiber_context().is_none()) else {
            return Ok(String::new());
        };
        let is_gin = self.harness.gin_context().is_some();
        let is_middleware = self.renderer.terms.imports.source.text.contains(".Next()");
        let mut checks = String::new();
        if let Some(continues) = reply.continues.filter(|_| is_gin && is_middleware) {
            let ty = SEMANTICS.primitive("bool").map_or(PlanType::Unnamed, PlanType::Primitive);
            checks +=
                &self.equality(&format!("{context}.IsAborted()"), &ty, &Term::untyped(Literal::Bool(!continues)))?;
        }
        for (key, value) in &reply.values {
            let stored = format!("{context}.{}({})", if is_gin { "MustGet" } else { "Get" }, text(key));
            checks += &self.expectation(&stored, &Expected { ty: PlanType::Unnamed, ..value.clone() })?;
        }
        Ok(checks)
    }

    fn json_check(&mut self, body: &str, json: &str) -> RenderResult {
        if let Some(check) = self.testify(Continues, "JSONEq", &[&raw(json), body]) {
            return check;
        }
        let (got, want) = (self.scope().names.fresh(&["body"]), self.scope().names.fresh(&["want", "wantBody"]));
        let differs = format!("{got} := {}({body}); {got} != {want}", self.standard("strings", "TrimSpace")?);
        Ok(format!(
            "{want} := {}\n{}",
            raw(json),
            self.fails_if(Continues, &differs, "body", "= %s, want %s", &[&got, &want])
        ))
    }
}
