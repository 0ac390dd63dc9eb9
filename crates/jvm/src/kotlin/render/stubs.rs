//! Renders a scenario's stubs and verifications with MockK, mockito-kotlin or plain Mockito.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use itertools::Itertools;
use lacuna_ir::scenario::{Answer, Argument, Expected, ExpectedValue, MockCall};
use lacuna_ir::{Literal, PlanType, PrimitiveKind, Term};
use lacuna_language::render::{RenderResult, ScenarioSpelling, unwritable};

use super::mocks::{BDD_MOCKITO, MOCKITO, MockLibrary};
use super::scenarios::{LAZY, Statements, is_named};
use super::terms::{non_null, primitive_name};
use crate::kotlin::imports::escaped;

const UNCHECKED: &[&str] = &["RuntimeException", "IllegalArgumentException", "IllegalStateException"];
const MATCHERS: &str = "org.mockito.ArgumentMatchers";

/// Mockito's matchers return null, which Kotlin rejects for a non-null parameter unless it comes from a generic function.
const ANY_VALUE: (&str, &str) = ("anyValue", "private fun <T> anyValue(): T = {}.any()\n");
const EQUAL_TO: (&str, &str) = ("equalTo", "private fun <T> equalTo(value: T): T = {}.eq(value) ?: value\n");
const CAPTURED: (&str, &str) = ("captured", "private fun <T> captured(captor: {}<T>): T = captor.capture()\n");

/// An argument that a verification keeps, so that the test can check its parts.
struct Captor {
    name: String,
    ty: PlanType,
}

impl Statements<'_, '_> {
    fn library(&self) -> MockLibrary {
        self.renderer.terms.mock_library
    }

    fn import(&mut self, package: &str, name: &str) -> String {
        self.renderer.terms.imports.name(package, name)
    }

    /// The name of one of MockK's functions, or of its counterpart for a suspending call.
    fn mockk_block(&mut self, name: &str, call: &MockCall) -> String {
        let name =
            if call.is_async || self.renderer.terms.inherits_suspending(&self.scenario.variables[call.mock].ty, call) {
                format!("co{}", name.to_upper_camel_case())
            } else {
                name.into()
            };
        self.import("io.mockk", &name)
    }

    pub fn stub(&mut self, call: &MockCall, answer: &Answer) -> RenderResult {
        if call.args.iter().any(|arg| is_named(&arg.expected.ty, LAZY)) {
            return unwritable("a matcher for a flow or a sequence");
        }
        let mock = self.variable(call.mock);
        let (package, start, verb) = match self.library() {
            MockLibrary::MockK => return self.mockk_stub(call, answer),
            _ if *answer == Answer::Default => return Ok(String::new()),
            MockLibrary::MockitoKotlin(package) => (package, "whenever", "then"),
            MockLibrary::Mockito => (BDD_MOCKITO, "given", "will"),
        };
        let reply = match answer {
            Answer::Returns(results) if let [result] = &results[..] => {
                format!("Return({})", self.renderer.terms.inferred(result, &self.variables)?)
            }
            Answer::Echoes(position) => format!("Answer {{ it.arguments[{position}] }}"),
            Answer::Throws(error) if self.is_unchecked(error) => format!("Throw({})", self.term(error)?),
            // Mockito's `thenThrow` refuses a checked exception, since no Kotlin function declares one.
            Answer::Throws(error) => format!("Answer {{ throw {} }}", self.term(error)?),
            _ => return unwritable("a stub with several results"),
        };
        let member = self.member(call, &[])?;
        if call.results.is_empty() {
            let verb = if self.library() == MockLibrary::Mockito { "will" } else { "do" };
            let (function, rest) = reply.split_at(reply.find([' ', '(']).unwrap_or_default());
            let function = self.import(package, &format!("{verb}{function}"));
            let start =
                if verb == "do" { self.renderer.terms.imports.extension(package, start)? } else { start.into() };
            return self.statement(format!("{function}{rest}.{start}({mock}).{member}"));
        }
        let start = self.import(package, start);
        self.statement(format!("{start}({mock}.{member}).{verb}{reply}"))
    }

    /// Whether an error is of one of the platform's unchecked classes, or of a direct subclass.
    fn is_unchecked(&self, error: &Term) -> bool {
        let ty = match error {
            Term::Variable(variable) => &self.scenario.variables[*variable].ty,
            Term::New { ty, .. } => ty,
            _ => return false,
        };
        is_named(ty, UNCHECKED) || self.renderer.terms.extends_any(ty, UNCHECKED)
    }

    fn mockk_stub(&mut self, call: &MockCall, answer: &Answer) -> RenderResult {
        // Some versions of MockK do not intercept what an exception inherits from `Throwable`.
        if call.method == "getMessage" && call.args.is_empty() {
            return unwritable("a stub for an exception's message");
        }
        let reply = match answer {
            Answer::Default if call.results.is_empty() => {
                let just = self.renderer.terms.imports.extension("io.mockk", "just")?;
                format!("{just} {}", self.import("io.mockk", "Runs"))
            }
            Answer::Returns(results) if let [result] = &results[..] => {
                format!("returns {}", self.renderer.terms.inferred(result, &self.variables)?)
            }
            Answer::Echoes(0) => "answers { firstArg() }".into(),
            Answer::Echoes(position) => format!("answers {{ arg({position}) }}"),
            Answer::Throws(error) => format!("throws {}", self.term(error)?),
            _ => return unwritable("a stub without a result"),
        };
        let (every, member) = (self.mockk_block("every", call), self.member(call, &[])?);
        self.statement(format!("{every} {{ {}.{member} }} {reply}", self.variable(call.mock)))
    }

    pub fn verify(&mut self, call: &MockCall, times: usize) -> RenderResult {
        let mut statements = String::new();
        let captors: Vec<_> = call.args.iter().map(|arg| self.captor(&arg.expected, &mut statements)).try_collect()?;
        let (mock, member) = (self.variable(call.mock), self.member(call, &captors)?);
        let (check, value) = match self.library() {
            MockLibrary::MockK => {
                (format!("{}(exactly = {times}) {{ {mock}.{member} }}", self.mockk_block("verify", call)), "captured")
            }
            MockLibrary::MockitoKotlin(package) => (self.mockito_verify(package, &mock, times) + &member, "firstValue"),
            MockLibrary::Mockito => (self.mockito_verify(MOCKITO, &mock, times) + &member, "value"),
        };
        statements += &self.statement(check)?;
        for (captor, Argument { expected, .. }) in captors.into_iter().zip(&call.args) {
            let Some(Captor { name, ty }) = captor else { continue };
            let mut expected = Expected { ty, value: expected.value.clone() };
            let mut actual = format!("{name}.{value}");
            if let ExpectedValue::Object { class, members, .. } = &mut expected.value {
                *class = None;
                if members.len() > 1 {
                    let origin = if call.method.starts_with("save") { "saved" } else { "passed" };
                    actual = self.declare(&actual, &[&format!("{origin}{}", noun(&expected.ty))], &mut statements);
                }
            }
            statements += &self.expectation(&actual, &expected)?;
        }
        Ok(statements)
    }

    /// The start of a verification with Mockito, up to the method's name.
    fn mockito_verify(&mut self, package: &str, mock: &str, times: usize) -> String {
        let mode = match times {
            0 => format!(", {}()", self.import(package, "never")),
            1 => String::new(),
            _ => format!(", {}({times})", self.import(package, "times")),
        };
        format!("{}({mock}{mode}).", self.import(package, "verify"))
    }

    /// Declares a captor for an argument that has to be checked part by part.
    fn captor(&mut self, expected: &Expected, statements: &mut String) -> Result<Option<Captor>, String> {
        let (ty, has_parts) = match &expected.value {
            ExpectedValue::Object { class: Some(class), members, .. } => (class, !members.is_empty()),
            _ => (non_null(&expected.ty), expected.is_known() && expected.term().is_none()),
        };
        if !has_parts || !is_spelled(ty) {
            return Ok(None);
        }
        let class = self.renderer.terms.checked_type(ty)?;
        let (value, suffix) = match self.library() {
            MockLibrary::MockK => (format!("{}<{class}>()", self.import("io.mockk", "slot")), "Slot"),
            MockLibrary::MockitoKotlin(package) => {
                (format!("{}<{class}>()", self.import(package, "argumentCaptor")), "Captor")
            }
            MockLibrary::Mockito if class.contains('<') => return Ok(None),
            MockLibrary::Mockito => {
                (format!("{}.forClass({class}::class.java)", self.import("org.mockito", "ArgumentCaptor")), "Captor")
            }
        };
        let name = self.declare(&value, &[&format!("{}{suffix}", noun(ty).to_lower_camel_case())], statements);
        Ok(Some(Captor { name, ty: ty.clone() }))
    }

    /// What follows the mock and its dot in a stub or a verification. `captors` is empty, or has one entry for each
    /// argument.
    fn member(&mut self, call: &MockCall, captors: &[Option<Captor>]) -> RenderResult {
        let mock = &self.scenario.variables[call.mock].ty;
        if call.is_property {
            return Ok(escaped(&call.method));
        }
        if let Some(property) = self.renderer.terms.java_property(mock, &call.method).filter(|_| call.args.is_empty()) {
            return Ok(property);
        }
        // The compiler cannot infer the type of the elements from a matcher that has none.
        let is_untyped = |arg: &Argument| !is_spelled(&arg.expected.ty) && arg.expected.term().is_none();
        if call.method.starts_with("saveAll") && call.args.iter().any(is_untyped) {
            return unwritable("a matcher for a list of unknown type");
        }
        let omitted = self.renderer.terms.omitted_parameters(mock, call);
        let has_matchers = call.args.iter().any(|arg| arg.expected.term().is_none());
        let is_mockk = self.library() == MockLibrary::MockK;
        // Mockito takes matchers for all arguments or for none, in the order in which they are evaluated.
        let is_out_of_order = !omitted.is_empty() || !self.renderer.terms.is_in_order(mock, call);
        if !is_mockk && (has_matchers && is_out_of_order || omitted.iter().any(|param| !param.is_constant)) {
            return unwritable("Mockito's matchers beside a default or named argument");
        }
        let mut args = Vec::new();
        for (position, Argument { name, is_named: has_name, expected }) in call.args.iter().enumerate() {
            let value = match (captors.get(position), expected.term()) {
                (Some(Some(captor)), _) => self.capture(captor)?,
                (_, Some(term)) if has_matchers && !is_mockk => self.equal_matcher(&term)?,
                (_, Some(term)) => self.term(&term)?,
                _ => self.any_matcher(expected, call.is_overloaded)?,
            };
            args.push(if *has_name { format!("{} = {value}", escaped(name)) } else { value });
        }
        // A default such as the current time differs between the stub and the call.
        let varying = omitted.iter().filter(|param| !param.is_constant);
        args.extend(varying.map(|param| format!("{} = any()", escaped(&param.name))));
        Ok(format!("{}({})", escaped(&call.method), args.join(", ")))
    }

    fn capture(&mut self, Captor { name: captor, ty }: &Captor) -> RenderResult {
        Ok(match self.library() {
            MockLibrary::MockK => format!("capture({captor})"),
            MockLibrary::MockitoKotlin(_) => format!("{captor}.capture()"),
            // An inferred type argument would be a Java type, whose null Kotlin checks for.
            MockLibrary::Mockito => {
                let helper = self.helper(CAPTURED, "org.mockito", "ArgumentCaptor")?;
                format!("{helper}<{}>({captor})", self.renderer.terms.ty(ty)?)
            }
        })
    }

    fn equal_matcher(&mut self, term: &Term) -> RenderResult {
        let package = if let MockLibrary::MockitoKotlin(package) = self.library() { package } else { MATCHERS };
        if let Term::Literal { value: Literal::Null, .. } = term {
            return Ok(format!("{}()", self.import(package, "isNull")));
        }
        let is_unboxed = matches!(term, Term::Literal { value, .. } if !matches!(value, Literal::Text(_)));
        let matcher = match package == MATCHERS && !is_unboxed {
            true => self.helper(EQUAL_TO, "org.mockito", "ArgumentMatchers")?,
            false => self.import(package, "eq"),
        };
        Ok(format!("{matcher}({})", self.term(term)?))
    }

    fn any_matcher(&mut self, expected: &Expected, is_overloaded: bool) -> RenderResult {
        let ty = non_null(&expected.ty);
        let may_be_null = expected.value == ExpectedValue::Anything && (*ty != expected.ty || *ty == PlanType::Unnamed);
        let function = match (self.library(), &expected.ty) {
            (MockLibrary::MockK, _) => "any".into(),
            (MockLibrary::MockitoKotlin(package), _) => {
                self.import(package, if may_be_null { "anyOrNull" } else { "any" })
            }
            (_, PlanType::Primitive(primitive)) if primitive.kind != PrimitiveKind::Any => {
                return Ok(format!("{}()", self.import(MATCHERS, &format!("any{}", primitive_name(primitive.kind)))));
            }
            (_, PlanType::Unnamed) => return unwritable("a matcher for a value of unknown type"),
            _ => self.helper(ANY_VALUE, "org.mockito", "ArgumentMatchers")?,
        };
        Ok(match is_overloaded && is_spelled(ty) {
            true => format!("{function}<{}>()", self.renderer.terms.checked_type(ty)?),
            false => format!("{function}()"),
        })
    }

    /// Makes sure that the test class has a helper function, and returns its name. `{}` in the helper's declaration
    /// stands for the library's `class`.
    pub fn helper(&mut self, (name, declaration): (&str, &str), package: &str, class: &str) -> RenderResult {
        let declaration = declaration.replace("{}", &self.import(package, class));
        let head = declaration.trim_start_matches("private ").lines().next().unwrap_or_default();
        if !self.renderer.file.is_some_and(|file| file.text.contains(head)) {
            if self.renderer.names.has(name) {
                return Err(format!("the test file means something else by `{name}`"));
            }
            self.renderer.shared.helpers.insert(declaration);
        }
        Ok(name.into())
    }
}

/// Whether a type and all its type arguments have names.
fn is_spelled(ty: &PlanType) -> bool {
    match ty {
        PlanType::Named { args, .. } => args.iter().all(is_spelled),
        PlanType::Nullable(inner) => is_spelled(inner),
        ty => matches!(ty, PlanType::Primitive(_)),
    }
}

/// A capitalized word for a value of this type, such as `Member` or `Members`.
pub fn noun(ty: &PlanType) -> String {
    match non_null(ty) {
        PlanType::Named { name, args, kind: None } if let [item] = &args[..] => match name.last().as_str() {
            "List" | "MutableList" | "Set" | "Collection" | "Iterable" => noun(item) + "s",
            other => other.into(),
        },
        PlanType::Named { name, .. } => name.last().to_string(),
        _ => "Value".into(),
    }
}
