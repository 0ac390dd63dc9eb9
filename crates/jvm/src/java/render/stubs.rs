//! Renders Mockito's stubs and verifications, in its classic words or in those of BDDMockito.

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};
use lacuna_ir::scenario::{Answer, Argument, Expected, ExpectedValue, MockCall};
use lacuna_ir::{Literal, PlanType, Sym, Term};
use lacuna_language::render::{RenderResult, ScenarioSpelling, comma_separated};

use super::declarations::returns_wildcard;
use super::scenarios::Statements;
use super::terms::is_unboxed;

/// A captor for a class with a longer name is named after the last word.
const MAX_NOUN: usize = 14;

impl Statements<'_, '_> {
    fn mockito(&mut self, method: &str) -> String {
        self.renderer.terms.mockito("Mockito", method)
    }

    fn matcher(&mut self, name: &str) -> String {
        self.renderer.terms.mockito("ArgumentMatchers", name)
    }

    /// The method and the arguments of a stubbed or verified call. `captors` has a name for each argument that is
    /// captured, and `is_made` is false for a call that must not happen.
    fn invocation(&mut self, call: &MockCall, captors: &[Option<String>], is_made: bool) -> RenderResult {
        let needs_matchers = call.args.iter().any(|arg| arg.expected.term().is_none());
        let argument = |(position, Argument { expected, .. }): (usize, &Argument)| {
            Ok(match (captors.get(position), expected.term()) {
                (Some(Some(captor)), _) => format!("{captor}.capture()"),
                (_, Some(Term::Literal { value: Literal::Null, .. })) if needs_matchers => {
                    let cast = self.renderer.terms.ty(&expected.ty).ok().filter(|_| call.is_overloaded);
                    format!("{}{}()", cast.map(|ty| format!("({ty}) ")).unwrap_or_default(), self.matcher("isNull"))
                }
                (_, Some(term)) if needs_matchers => format!("{}({})", self.matcher("eq"), self.term(&term)?),
                (_, Some(term)) if call.is_overloaded => self.renderer.terms.term(&term, &self.variables)?,
                (_, Some(term)) => self.term(&term)?,
                _ if is_unboxed(&expected.ty) || !call.is_overloaded || expected.ty == PlanType::Unnamed => {
                    self.renderer.terms.matcher(&expected.ty)
                }
                _ if let Some(collection) =
                    collection_name(&expected.ty).filter(|_| !is_made || expected.value == ExpectedValue::Present) =>
                {
                    format!("{}()", self.matcher(&format!("any{collection}")))
                }
                _ => {
                    let name = if is_made && expected.value == ExpectedValue::Anything { "nullable" } else { "any" };
                    format!("{}({}.class)", self.matcher(name), self.renderer.terms.raw_type(&expected.ty)?)
                }
            })
        };
        Ok(format!("{}({})", call.method, comma_separated(call.args.iter().enumerate(), argument)?))
    }

    pub fn stub(&mut self, call: &MockCall, answer: &Answer) -> RenderResult {
        let (action, value) = match answer {
            Answer::Default => return Ok(String::new()),
            Answer::Returns(results) => ("Return", comma_separated(results, |it| self.term(it))?),
            Answer::Echoes(position) => ("Answer", format!("invocation -> invocation.getArgument({position})")),
            Answer::Throws(error) => ("Throw", self.term(error)?),
        };
        let (mock, invocation) = (self.variable(call.mock), self.invocation(call, &[], true)?);
        let has_wildcard = matches!(&self.scenario.variables[call.mock].ty, PlanType::Named { name, .. }
            if returns_wildcard(self.renderer.terms.files, name, call.method));
        // The usual form does not compile for a method without a result, or with a wildcard in its result.
        let answer_comes_first = call.results.is_empty() && action == "Throw" || has_wildcard && action == "Return";
        // Strict stubs reject a call of a stubbed method with other arguments.
        let is_lenient = self.scenario.stubs().any(|(other, answer)| {
            (other.mock, other.method) == (call.mock, call.method) && *answer == Answer::Default
        });
        let start = match (answer_comes_first, self.renderer.style.uses_bdd && !is_lenient) {
            (true, true) => self.renderer.terms.mockito("BDDMockito", &format!("will{action}")),
            (false, true) => self.renderer.terms.mockito("BDDMockito", "given"),
            (true, false) if is_lenient => format!("{}().do{action}", self.mockito("lenient")),
            (false, false) if is_lenient => format!("{}().when", self.mockito("lenient")),
            (true, false) => self.mockito(&format!("do{action}")),
            (false, false) => self.mockito("when"),
        };
        let (when, then) =
            if self.renderer.style.uses_bdd && !is_lenient { ("given", "will") } else { ("when", "then") };
        self.statement(match answer_comes_first {
            true => format!("{start}({value}).{when}({mock}).{invocation}"),
            false => format!("{start}({mock}.{invocation}).{then}{action}({value})"),
        })
    }

    pub fn verify(&mut self, call: &MockCall, times: usize) -> RenderResult {
        let mut statements = String::new();
        let captors = call.args.iter().map(|arg| self.captor(&arg.expected, &mut statements));
        let captors: Vec<_> = captors.collect::<Result<_, _>>()?;
        let mode = match times {
            1.. if self.scenario.publication().is_some() => {
                let count = if times == 1 { String::new() } else { format!(".times({times})") };
                format!("{}({}){count}", self.mockito("timeout"), super::broker::PATIENCE_MILLISECONDS)
            }
            0 => format!("{}()", self.mockito("never")),
            1 => String::new(),
            _ => format!("{}({times})", self.mockito("times")),
        };
        let (mock, invocation) = (self.variable(call.mock), self.invocation(call, &captors, times > 0)?);
        let start = match self.renderer.style.verifies_with_then {
            true => format!("{}({mock}).should({mode})", self.renderer.terms.mockito("BDDMockito", "then")),
            false => format!("{}({mock}{}{mode})", self.mockito("verify"), if mode.is_empty() { "" } else { ", " }),
        };
        statements += &self.statement(format!("{start}.{invocation}"))?;
        for (captor, Argument { expected, .. }) in captors.iter().zip(&call.args) {
            let Some((captor, ty)) = captor.as_ref().zip(captured_type(expected)) else { continue };
            let mut expected = Expected { ty: ty.clone(), value: expected.value.clone() };
            let mut actual = format!("{captor}.getValue()");
            if let ExpectedValue::Object { class, members, .. } = &mut expected.value
                && !members.is_empty()
            {
                *class = None;
                if members.len() > 1 {
                    let role = if call.method.starts_with("save") { "saved" } else { "actual" };
                    let noun = captor.trim_end_matches("Captor").to_upper_camel_case();
                    actual = self.declare(
                        ty,
                        &actual,
                        &[&format!("{role}{noun}"), &format!("captured{noun}")],
                        &mut statements,
                    )?;
                }
            }
            statements += &self.expectation(&actual, &expected)?;
        }
        Ok(statements)
    }

    /// Declares a captor for an argument that has to be checked part by part.
    fn captor(&mut self, expected: &Expected, statements: &mut String) -> Result<Option<String>, String> {
        let has_parts = expected.is_known() && expected.term().is_none();
        let Some(ty) = captured_type(expected).filter(|_| has_parts) else { return Ok(None) };
        let class = self.renderer.terms.imports.class("org.mockito", "ArgumentCaptor");
        let (full, raw) = (self.renderer.terms.ty(ty)?, self.renderer.terms.raw_type(ty)?);
        let words = raw.rsplit('.').next().unwrap_or_default().to_snake_case();
        let noun = if words.len() > MAX_NOUN { words.rsplit('_').next().unwrap_or_default() } else { &words };
        let noun = noun.to_lower_camel_case();
        let name = self.fresh(&[&format!("{noun}Captor"), &format!("other{}Captor", noun.to_upper_camel_case())]);
        *statements += &format!("{class}<{full}> {name} = {class}.forClass({raw}.class);\n");
        Ok(Some(name))
    }
}

/// The type with which an argument is captured: its own class if that is known, and otherwise the parameter's.
fn captured_type(expected: &Expected) -> Option<&PlanType> {
    match &expected.value {
        ExpectedValue::Object { class: Some(class), .. } => Some(class),
        _ => Some(&expected.ty).filter(|ty| **ty != PlanType::Unnamed),
    }
}

/// The name of a collection type that Mockito has a matcher for. A class literal would make the type raw.
fn collection_name(ty: &PlanType) -> Option<Sym> {
    let PlanType::Named { name, kind: None, .. } = ty else { return None };
    Some(name.last()).filter(|name| ["List", "Set", "Map", "Collection"].contains(&name.as_str()))
}
