//! Spells the steps, the call and the checks of a scenario.

use heck::ToLowerCamelCase;
use lacuna_ir::scenario::{Access, Arrangement, Check, Expected, ExpectedValue, Failure, MockCall, Scenario};
use lacuna_ir::techniques::Mask;
use lacuna_ir::{Home, Named, PlanType, Preparation, Subject, Term};
use lacuna_language::probing::Probe;
use lacuna_language::render::{
    Assertion, Part, RenderResult, ScenarioSpelling, assertions, comma_separated, unwritable,
};
use lacuna_language::syntax::CommentSyntax;

use super::cases::TestRenderer;
use super::stubs::noun;
use super::style::Assertions;
use super::terms::{FLOW, non_null, text};
use crate::approvals;
use crate::java::COMMENTS;
use crate::kotlin::imports::escaped;
use crate::kotlin::probing;

const LISTS: &[&str] = &["List", "MutableList", "ArrayList"];
pub const LAZY: &[&str] = &["Flow", "Sequence"];
const SETS: &[&str] = &["Set", "MutableSet", "HashSet", "LinkedHashSet"];

/// Spells the statements of one test.
pub struct Statements<'s, 'a> {
    pub renderer: &'s mut TestRenderer<'a>,
    pub scenario: &'s Scenario,
    pub subject: &'s Subject,
    pub variables: Vec<String>,
    /// The variable that holds the exception which the call has thrown, and the variable's type.
    pub thrown: Option<(String, PlanType)>,
    /// The variables that hold the result of a cast, and so are not null.
    pub narrowed: Vec<String>,
    /// The test uses the object under test as the new shared set-up creates it.
    pub has_shared_subject: bool,
}

impl Statements<'_, '_> {
    pub fn term(&mut self, term: &Term) -> RenderResult {
        match term {
            Term::Mock { ty, .. } => self.renderer.terms.new_mock(ty, false),
            _ => self.renderer.terms.term(term, &self.variables),
        }
    }

    /// A statement, after any that its terms need first.
    pub fn statement(&mut self, code: String) -> RenderResult {
        Ok(format!("{}{code}\n", self.renderer.terms.set_up.take()))
    }

    /// Appends the declaration of a variable to `statements`, and returns its name.
    pub fn declare(&mut self, value: &str, choices: &[&str], statements: &mut String) -> String {
        let name = escaped(&self.renderer.terms.set_up.names.fresh(choices));
        *statements += &format!("val {name} = {value}\n");
        name
    }

    /// The property that a setter of a library's object stands for.
    fn library_property(&self, variable: usize, setter: &str) -> Option<String> {
        let ty = &self.scenario.variables[variable].ty;
        let is_library = matches!(ty, PlanType::Named { name: Named { home: Home::Library(_), .. }, .. });
        self.renderer.terms.java_property(ty, &format!("get{}", setter.strip_prefix("set")?)).filter(|_| is_library)
    }

    /// Whether the call has to be made outside a lambda, since those of Java's libraries cannot suspend.
    fn needs_run_catching(&self) -> bool {
        suspends(self.subject) && matches!(self.renderer.style.assertions, Assertions::AssertJ | Assertions::JUnit4)
    }

    /// The cause that a test can check. A coroutine may rethrow a copy of an exception.
    fn cause<'f>(&self, failure: &'f Failure) -> Option<&'f Term> {
        failure.cause.as_ref().filter(|_| !suspends(self.subject))
    }

    /// The call under test.
    fn call(&mut self) -> RenderResult {
        let mut call = self.term(&self.scenario.act)?;
        // A lazy result does its work only once it is collected.
        match self.subject.results.first().filter(|ty| is_named(ty, LAZY)) {
            Some(PlanType::Nullable(_)) => return unwritable("a lazy result that may be null"),
            Some(ty) if is_named(ty, &["Flow"]) => {
                call += &format!(".{}()", self.renderer.terms.imports.extension(FLOW, "toList")?);
            }
            Some(_) => call += ".toList()",
            None => {}
        }
        Ok(call)
    }

    fn rejection(&mut self, failure: &Failure, call: &str) -> RenderResult {
        let ty = failure.ty.clone().ok_or("its error has no type that a test can name")?;
        let class = self.renderer.terms.checked_type(&ty)?;
        let mut statements = String::new();
        if self.needs_run_catching() {
            let caught = format!("runCatching {{ {call} }}.exceptionOrNull()");
            let thrown = self.declare(&caught, &["thrown"], &mut statements);
            self.thrown = Some((thrown, PlanType::Nullable(ty.into())));
            return Ok(statements);
        }
        let mut check = self.renderer.rejection(&class, call);
        if self.renderer.style.assertions == Assertions::AssertJ {
            check.extend(failure.message.iter().map(|message| format!(".hasMessage({})", text(message))));
            if let Some(cause) = self.cause(failure) {
                check += &format!(".{}({})", if failure.wraps { "hasCause" } else { "isSameAs" }, self.term(cause)?);
            }
        } else if failure.message.is_some() || self.cause(failure).is_some() {
            self.thrown = Some((self.declare(&check, &["thrown"], &mut statements), ty));
            return Ok(statements);
        }
        self.statement(check)
    }

    fn size(&mut self, actual: &str, ty: &PlanType, size: usize) -> RenderResult {
        let dot = dot(actual, ty);
        let is_collection = dot == "." && (is_named(ty, LISTS) || is_named(ty, SETS));
        let count = if is_named(ty, &["Iterable"]) { "count()" } else { "size" };
        match (self.renderer.style.assertions, size) {
            (Assertions::AssertJ, 0) if is_collection => {
                Ok(format!("{}({actual}).isEmpty()", self.renderer.function("assertThat")))
            }
            (Assertions::AssertJ, _) if is_collection => {
                Ok(format!("{}({actual}).hasSize({size})", self.renderer.function("assertThat")))
            }
            (Assertions::Kotest, _) if is_collection => {
                let imports = &mut self.renderer.terms.imports;
                let matcher = if size == 0 { "shouldBeEmpty" } else { "shouldHaveSize" };
                match imports.extension("io.kotest.matchers.collections", matcher) {
                    Ok(matcher) if size == 0 => Ok(format!("{actual}.{matcher}()")),
                    Ok(matcher) => Ok(format!("{actual} {matcher} {size}")),
                    Err(_) => self.renderer.plain_equality(&size.to_string(), &format!("{actual}.size")),
                }
            }
            (_, 0) if is_collection => self.renderer.truth(&format!("{actual}.isEmpty()"), true),
            _ => self.renderer.plain_equality(&size.to_string(), &format!("{actual}{dot}{count}")),
        }
    }

    fn items(&mut self, actual: &str, ty: &PlanType, items: &[Term], is_ordered: bool) -> RenderResult {
        let listed = comma_separated(items, |item| self.term(item))?;
        let is_comparable = is_named(ty, if is_ordered { LISTS } else { SETS });
        if is_comparable && dot(actual, ty) == "." && self.renderer.style.assertions == Assertions::AssertJ {
            let order = if is_ordered || items.len() == 1 { "" } else { "InAnyOrder" };
            return Ok(format!("{}({actual}).containsExactly{order}({listed})", self.renderer.function("assertThat")));
        }
        let (maker, conversion) = if is_ordered { ("listOf", "toList") } else { ("setOf", "toSet") };
        let actual = if is_comparable { actual.into() } else { format!("{actual}{}{conversion}()", dot(actual, ty)) };
        self.renderer.plain_equality(&format!("{maker}({listed})"), &actual)
    }
}

impl ScenarioSpelling for Statements<'_, '_> {
    const COMMENTS: &'static CommentSyntax = &COMMENTS;

    fn variables(&self) -> &[String] {
        &self.variables
    }

    fn arrangement(&mut self, step: &Arrangement) -> RenderResult {
        let is_assignable =
            |variable: usize, field| self.renderer.terms.can_assign(&self.scenario.variables[variable].ty, field);
        let code = match step {
            Arrangement::Let(variable, value) => format!("val {} = {}", self.variable(*variable), self.term(value)?),
            Arrangement::Prepare(variable, Preparation::Call(method, args))
                if let [value] = &args[..]
                    && let Some(property) = self.library_property(*variable, method) =>
            {
                format!("{}.{property} = {}", self.variable(*variable), self.term(value)?)
            }
            Arrangement::Prepare(variable, Preparation::Call(method, args)) => {
                let args = comma_separated(args, |arg| self.term(arg))?;
                format!("{}.{}({args})", self.variable(*variable), escaped(method))
            }
            Arrangement::Inject(variable, field, value) if !is_assignable(*variable, *field) => {
                if !self.renderer.style.has_spring_test {
                    return unwritable("reflection to set a private field");
                }
                let class = self.renderer.terms.imports.name("org.springframework.test.util", "ReflectionTestUtils");
                format!("{class}.setField({}, {}, {})", self.variable(*variable), text(field), self.term(value)?)
            }
            Arrangement::Prepare(variable, Preparation::Set(field, value))
            | Arrangement::Inject(variable, field, value) => {
                format!("{}.{} = {}", self.variable(*variable), escaped(field), self.term(value)?)
            }
            Arrangement::Stub(call, answer) => return self.stub(call, answer),
        };
        self.statement(code)
    }

    fn act(&mut self, scenario: &Scenario) -> Result<(String, Vec<String>), String> {
        if let (Term::Request(request), [response]) = (&scenario.act, scenario.results()) {
            return Ok((self.request(request, response)?, Vec::new()));
        }
        let call = self.call()?;
        let mut statements = self.renderer.terms.set_up.take();
        let mut results = Vec::new();
        match (scenario.failure(), scenario.results()) {
            (Some(failure), _) => statements += &self.rejection(failure, &call)?,
            (_, []) if scenario.checks.contains(&Check::Returns(Vec::new())) => {
                statements += &match self.needs_run_catching() {
                    true => self.renderer.truth(&format!("runCatching {{ {call} }}.isSuccess"), true)?,
                    false => self.renderer.acceptance(&call)?,
                };
                statements += "\n";
            }
            (_, []) => statements += &format!("{call}\n"),
            _ => results.push(self.declare(&call, &["result", "actual"], &mut statements)),
        }
        Ok((statements, results))
    }

    fn probe(&mut self, watched: &[usize]) -> RenderResult {
        let call = self.call()?;
        let watched = comma_separated(watched, |&variable| Ok(self.variable(variable)))?;
        self.statement(probing::statement(Probe { number: 0, call: &call, subject: self.subject, watched: &watched }))
    }

    fn failure(&mut self, failure: &Failure) -> RenderResult {
        let Some((thrown, ty)) = self.thrown.clone() else { return Ok(String::new()) };
        if self.renderer.style.assertions == Assertions::AssertJ {
            let class = self.renderer.terms.checked_type(non_null(&ty))?;
            let mut check =
                format!("{}({thrown}).isInstanceOf({class}::class.java)", self.renderer.function("assertThat"));
            check.extend(failure.message.iter().map(|message| format!(".hasMessage({})", text(message))));
            return self.statement(check);
        }
        let mut checks = Vec::new();
        if let Some(message) = &failure.message {
            let actual = format!("{thrown}{}message", dot(&thrown, &ty));
            checks.push(self.renderer.plain_equality(&text(message), &actual)?);
        }
        if self.needs_run_catching() {
            let class = self.renderer.terms.checked_type(non_null(&ty))?;
            checks.push(self.renderer.truth(&format!("{thrown} is {class}"), true)?);
        }
        if let Some(cause) = self.cause(failure) {
            let (cause, actual) = (self.term(cause)?, if failure.wraps { format!("{thrown}.cause") } else { thrown });
            checks.push(self.renderer.identity(&cause, &actual)?);
        }
        Ok(checks.into_iter().map(|check| check + "\n").collect())
    }

    fn snapshot(&mut self, actual: &str, _: &PlanType, masks: &[Mask]) -> RenderResult {
        if matches!(self.renderer.style.runner, super::style::Runner::Kotest(_)) {
            return Err("ApprovalTests names its files after a test of JUnit".into());
        }
        let terms = &mut self.renderer.terms;
        let package = approvals::jackson_package(&terms.files.profile(terms.source));
        let links =
            approvals::mapper(package, [" { ", " }"], |package, class| terms.imports.name(package, class)).join("\n\t");
        let (node, approvals) =
            (terms.imports.name(package, "JsonNode"), terms.imports.name("org.approvaltests", "Approvals"));
        let mut statements = String::new();
        let mapper = self.declare(&links, &["mapper"], &mut statements);
        let json = self.declare(&format!("{mapper}.valueToTree<{node}>({actual})"), &["json"], &mut statements);
        for mask in masks {
            let object = self.renderer.terms.imports.name(&format!("{package}.node"), "ObjectNode");
            let holder = if mask.holder.is_empty() {
                json.clone()
            } else {
                format!("{json}.at({})", text(&approvals::pointer(mask)))
            };
            statements += &format!("({holder} as {object}).put({}, {})\n", text(&mask.field), approvals::MASK);
        }
        Ok(format!("{statements}{approvals}.verify({json}.toPrettyString())\n"))
    }

    fn clean_up(&mut self, call: &Term) -> Result<(), String> {
        let statement = self.term(call)? + "\n";
        if !self.renderer.file.is_some_and(|file| file.text.contains(statement.trim_end())) {
            self.renderer.shared.clean_ups.insert(statement);
        }
        Ok(())
    }

    fn verification(&mut self, call: &MockCall, times: usize) -> RenderResult {
        self.verify(call, times)
    }

    fn expectation(&mut self, actual: &str, expected: &Expected) -> RenderResult {
        match &expected.value {
            _ if is_named(&expected.ty, LAZY) => match (&expected.ty, self.scenario.results()) {
                (PlanType::Named { name, kind, args }, [result]) if result == expected => {
                    let name = Named { path: vec!["List".into()], ..name.clone() };
                    let ty = PlanType::Named { name, kind: *kind, args: args.clone() };
                    assertions(self, actual, &Expected { ty, value: expected.value.clone() })
                }
                _ => unwritable("a check of a flow or a sequence"),
            },
            ExpectedValue::Object { class: Some(class), members, .. } if members.is_empty() => {
                let class = self.renderer.terms.checked_type(class)?;
                let check = match self.renderer.narrowing(actual, &class) {
                    Some(check) => check,
                    None => self.renderer.truth(&format!("{actual} is {class}"), true)?,
                };
                self.statement(check)
            }
            _ => assertions(self, actual, expected),
        }
    }

    fn part(&mut self, whole: &str, ty: &PlanType, part: Part, statements: &mut String) -> RenderResult {
        let is_narrowed = self.narrowed.iter().any(|variable| variable == whole);
        let dot = if is_narrowed { "." } else { dot(whole, ty) };
        let is_indexed = dot == "." && (is_named(ty, LISTS) || matches!(ty, PlanType::List(_)));
        Ok(match part {
            Part::Member(Access::Field(name)) => format!("{whole}{dot}{}", escaped(&name)),
            Part::Member(Access::Getter(name)) => match self.renderer.terms.java_property(ty, &name) {
                Some(property) => format!("{whole}{dot}{property}"),
                None => format!("{whole}{dot}{}()", escaped(&name)),
            },
            Part::Item { position, .. } if is_indexed => format!("{whole}[{position}]"),
            Part::Item { count: 1, .. } => format!("{whole}{dot}single()"),
            Part::Item { position, .. } => format!("{whole}{dot}elementAt({position})"),
            Part::Entry(key) => format!("{whole}{dot}getValue({})", self.term(key)?),
            Part::Content => format!("{whole}{dot}get()"),
            Part::As(ty) => {
                let class = self.renderer.terms.checked_type(ty)?;
                let value = self.renderer.narrowing(whole, &class).unwrap_or(format!("{whole} as {class}"));
                let choices = [noun(ty).to_lower_camel_case(), format!("actual{}", noun(ty))];
                let variable = self.declare(&value, &[&choices[0], &choices[1]], statements);
                self.narrowed.push(variable.clone());
                variable
            }
        })
    }

    fn assertion(&mut self, actual: &str, ty: &PlanType, assertion: Assertion) -> RenderResult {
        // After a safe call, even a value of a non-null type may be null.
        let nullable = PlanType::Nullable(non_null(ty).clone().into());
        let ty = if may_be_null(actual) && *ty != PlanType::Unnamed { &nullable } else { ty };
        let check = match assertion {
            Assertion::Equals(term) => self.renderer.result(ty, term, actual, &self.variables)?,
            Assertion::Same(variable) => self.renderer.identity(&self.variables[variable], actual)?,
            Assertion::Size(size) => self.size(actual, ty, size)?,
            Assertion::Items { items, is_ordered } => self.items(actual, ty, items, is_ordered)?,
            Assertion::EmptyOptional if dot(actual, ty) == "." => {
                self.renderer.truth(&format!("{actual}.isPresent"), false)?
            }
            Assertion::EmptyOptional => self.renderer.plain_equality("false", &format!("{actual}?.isPresent"))?,
        };
        self.statement(check)
    }
}

/// Whether a test of the function has to run in a coroutine.
pub fn suspends(subject: &Subject) -> bool {
    subject.is_async || subject.results.iter().any(|ty| is_named(ty, &["Flow"]))
}

/// The operator with which a test reads a member of `value`, whose declared type is `ty`.
fn dot(value: &str, ty: &PlanType) -> &'static str {
    if matches!(ty, PlanType::Nullable(_)) || may_be_null(value) { "?." } else { "." }
}

/// Whether an expression is nullable whatever its declared type: it has a safe call, or reads the body of a response.
fn may_be_null(value: &str) -> bool {
    value.contains("?.") || value.ends_with(".body")
}

pub fn is_named(ty: &PlanType, names: &[&str]) -> bool {
    matches!(non_null(ty), PlanType::Named { name, kind: None, .. } if names.contains(&name.last().as_str()))
}
