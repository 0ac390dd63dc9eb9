//! Checks which error a call returns, or that it panics.

use heck::ToLowerCamelCase;
use lacuna_ir::PlanType;
use lacuna_ir::scenario::Failure;
use lacuna_language::render::{RenderResult, block, unwritable};

use super::Statements;
use super::expectations::ARGUMENT;
use super::expectations::Severity::{Continues, Stops};
use crate::render::terms::text;

impl Statements<'_, '_> {
    /// Checks the error in the expression `err`.
    pub fn error_check(&mut self, err: &str, failure: &Failure) -> RenderResult {
        let has_error_is = self.renderer.style.testify.is_some_and(|testify| testify.has_error_is);
        let mut checks = String::new();
        if let Some(cause) = &failure.cause {
            let cause = self.renderer.terms.term(cause, ARGUMENT)?;
            checks += &match has_error_is.then(|| self.testify(Stops, "ErrorIs", &[err, &cause])).flatten() {
                Some(check) => check?,
                None => {
                    let differs = format!("!{}({err}, {cause})", self.renderer.terms.imports.standard("errors", "Is")?);
                    self.fails_if(Stops, &differs, err, "= %v, want %v", &[err, &cause])
                }
            };
        }
        if let Some(ty) = failure.ty.as_ref().filter(|_| failure.cause.is_none() || failure.wraps) {
            checks += &self.error_type_check(err, ty, has_error_is)?;
        }
        let is_known_present = !checks.is_empty();
        let Some(message) = failure.message.as_deref().map(text) else {
            return match is_known_present {
                true => Ok(checks),
                false => self.testify(Stops, "Error", &[err]).unwrap_or_else(|| {
                    Ok(self.fails_if(Stops, &format!("{err} == nil"), err, "= nil, want an error", &[]))
                }),
            };
        };
        if let Some(check) = self.testify(Stops, "EqualError", &[err, &message]) {
            return Ok(checks + &check?);
        }
        let want = self.scope().names.fresh(&["want", "wantMessage"]);
        let absent = if is_known_present { String::new() } else { format!("{err} == nil || ") };
        let differs = format!("{want} := {message}; {absent}{err}.Error() != {want}");
        Ok(checks + &self.fails_if(Continues, &differs, err, "= %v, want %q", &[err, &want]))
    }

    fn error_type_check(&mut self, err: &str, ty: &PlanType, has_error_as: bool) -> RenderResult {
        let ty = self.ty(ty)?;
        let noun = super::words(&ty).last().unwrap_or_default().to_lower_camel_case();
        let target = self.scope().names.fresh(&[&noun, "target"]);
        let pointer = format!("&{target}");
        let check = match has_error_as.then(|| self.testify(Stops, "ErrorAs", &[err, &pointer])).flatten() {
            Some(check) => check?,
            None => {
                let differs = format!("!{}({err}, {pointer})", self.renderer.terms.imports.standard("errors", "As")?);
                self.fails_if(Stops, &differs, err, &format!("= %v, want a {ty}"), &[err])
            }
        };
        Ok(format!("var {target} {ty}\n{check}"))
    }

    /// Wraps the statement `call` in a check that it panics with the failure's message.
    pub fn panic_check(&mut self, failure: &Failure, call: &str) -> RenderResult {
        let Some(message) = failure.message.as_deref().map(text) else { return unwritable("the value of a panic") };
        let function =
            if matches!(failure.ty, Some(PlanType::Primitive(_))) { "PanicsWithValue" } else { "PanicsWithError" };
        if let Some(check) = self.testify(Continues, function, &[&message, block("func()", call, "").trim_end()]) {
            return check;
        }
        // The value may be a string or an error, and both print their message.
        let print = self.renderer.terms.imports.standard("fmt", "Sprint")?;
        let got = self.scope().names.fresh(&["got", "recovered"]);
        let differs = format!("{got} := {print}(recover()); {got} != {message}");
        let check = self.fails_if(Continues, &differs, "panic", "= %q, want %q", &[&got, &message]);
        Ok(block("defer func()", &check, "()") + call)
    }
}
