//! Renders the steps, the call and the assertions of a scenario.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use itertools::Itertools;
use lacuna_ir::scenario::{Access, Arrangement, Check, Expected, ExpectedValue, Failure, MockCall, Scenario};
use lacuna_ir::techniques::Mask;
use lacuna_ir::{Literal, PlanType, Preparation, Subject, Term};
use lacuna_language::probing::Probe;
use lacuna_language::render::{
    Assertion, Part, RenderResult, ScenarioSpelling, assertions, comma_separated, unwritable,
};
use lacuna_language::syntax::CommentSyntax;

use super::assertions::Expected as Wanted;
use super::declarations::{declares_field, returns_wildcard};
use super::junit::TestRenderer;
use super::style::Assertions;
use super::terms::text;
use crate::approvals;
use crate::java::{COMMENTS, probing};

/// A chain of this many calls, or of this many characters, is spread over several lines.
const MIN_BROKEN_CHAIN: usize = 5;
const MAX_INLINE_CHAIN: usize = 70;
/// A part with this many checked members gets a variable.
const MIN_NAMED_MEMBERS: usize = 3;

/// Spells the statements of one test.
pub struct Statements<'s, 'a> {
    pub renderer: &'s mut TestRenderer<'a>,
    pub scenario: &'s Scenario,
    pub subject: &'s Subject,
    /// The file of the function under test, once a test's body is being rendered.
    pub source: Option<&'s lacuna_ir::SourceFile>,
    pub variables: Vec<String>,
    /// The variable that holds the exception which the call has thrown.
    pub thrown: String,
    /// A statement uses reflection, whose exceptions the test has to declare.
    pub uses_reflection: bool,
    /// The test uses the object under test as the set-up of the new tests leaves it.
    pub has_shared_subject: bool,
}

impl<'s, 'a> Statements<'s, 'a> {
    pub fn new(
        renderer: &'s mut TestRenderer<'a>,
        scenario: &'s Scenario,
        subject: &'s Subject,
        variables: Vec<String>,
    ) -> Self {
        Statements {
            renderer,
            scenario,
            subject,
            source: None,
            variables,
            thrown: String::new(),
            uses_reflection: false,
            has_shared_subject: false,
        }
    }

    pub fn term(&mut self, term: &Term) -> RenderResult {
        match term {
            Term::Literal { value: Literal::Null, .. } => Ok("null".into()),
            _ => self.renderer.terms.term(term, &self.variables),
        }
    }

    /// Renders a term, and a builder's long chain with one call on each line.
    fn chain(&mut self, term: &Term) -> RenderResult {
        let whole = self.term(term)?;
        let receivers = std::iter::successors(Some(term), |term| match term {
            Term::Method { receiver, .. } => Some(receiver),
            _ => None,
        });
        let receivers = receivers.skip(1).collect_vec();
        if receivers.len() < MIN_BROKEN_CHAIN && whole.len() < MAX_INLINE_CHAIN || whole.contains('\n') {
            return Ok(whole);
        }
        let mut broken = whole.clone();
        for receiver in receivers {
            let start = self.term(receiver)?;
            if whole.starts_with(&start) {
                broken.insert_str(start.len(), "\n\t\t");
            }
        }
        Ok(broken)
    }

    /// A statement, after any that its terms need first.
    pub fn statement(&mut self, code: String) -> RenderResult {
        Ok(format!("{}{code};\n", self.renderer.terms.set_up.take()))
    }

    pub fn fresh(&mut self, choices: &[&str]) -> String {
        self.renderer.terms.set_up.names.fresh(choices)
    }

    fn uses_assertj(&self) -> bool {
        matches!(self.renderer.style.assertions, Assertions::AssertJ { .. })
    }

    fn rejection(&mut self, failure: &Failure, call: &str) -> RenderResult {
        let class =
            self.renderer.terms.raw_type(failure.ty.as_ref().ok_or("its error has no type that a test can name")?)?;
        if failure.message.is_none() && failure.cause.is_none()
            || self.renderer.style.assertions == (Assertions::JUnit4 { has_assert_throws: false })
        {
            return self.renderer.rejection(&class, call);
        }
        if self.uses_assertj() {
            let mut chain = format!(
                "{}.isInstanceOf({class}.class)",
                self.renderer.library_call("assertThatThrownBy", &[&format!("() -> {call}")])
            );
            chain.extend(failure.message.iter().map(|message| format!(".hasMessage({})", text(message))));
            if let Some(cause) = &failure.cause {
                chain += &format!(".{}({})", if failure.wraps { "hasCause" } else { "isSameAs" }, self.term(cause)?);
            }
            return self.statement(chain);
        }
        self.thrown = self.fresh(&["thrown", "exception"]);
        let check = self.renderer.library_call("assertThrows", &[&format!("{class}.class"), &format!("() -> {call}")]);
        self.statement(format!("{class} {} = {check}", self.thrown))
    }

    /// Sets a private field with plain reflection.
    fn reflection(&mut self, variable: usize, field: &str, value: &Term) -> RenderResult {
        let ty = &self.scenario.variables[variable].ty;
        if !matches!(ty, PlanType::Named { name, .. } if declares_field(self.renderer.terms.files, name, field)) {
            return unwritable("reflection to set an inherited field");
        }
        self.uses_reflection = true;
        let (class, value) = (self.renderer.terms.raw_type(ty)?, self.term(value)?);
        let handle = self.renderer.terms.imports.class("java.lang.reflect", "Field");
        let name = self.fresh(&[&format!("{field}Field")]);
        let lookup = format!("{handle} {name} = {class}.class.getDeclaredField({});\n", text(field));
        self.statement(format!(
            "{lookup}{name}.setAccessible(true);\n{name}.set({}, {value})",
            self.variables[variable]
        ))
    }

    /// A variable for a part that several checks read.
    pub fn declare(&mut self, ty: &PlanType, value: &str, choices: &[&str], statements: &mut String) -> RenderResult {
        let name = self.fresh(choices);
        let can_infer = *ty == PlanType::Unnamed && !self.renderer.terms.is_java_8;
        let ty = if can_infer { "var".into() } else { self.renderer.terms.ty(ty)? };
        *statements += &format!("{ty} {name} = {value};\n");
        Ok(name)
    }
}

impl ScenarioSpelling for Statements<'_, '_> {
    const COMMENTS: &'static CommentSyntax = &COMMENTS;

    fn variables(&self) -> &[String] {
        &self.variables
    }

    fn arrangement(&mut self, step: &Arrangement) -> RenderResult {
        let code = match step {
            Arrangement::Let(variable, value) => {
                let ty = self.renderer.terms.ty(&self.scenario.variables[*variable].ty)?;
                let value = match value {
                    Term::Fake { ty, methods } => self.renderer.terms.anonymous(ty, methods, &self.variables)?,
                    value => self.chain(value)?,
                };
                format!("{ty} {} = {value}", self.variable(*variable))
            }
            Arrangement::Prepare(variable, Preparation::Call(method, args)) => {
                format!("{}.{method}({})", self.variable(*variable), comma_separated(args, |arg| self.term(arg))?)
            }
            Arrangement::Prepare(variable, Preparation::Set(field, value)) => {
                format!("{}.{field} = {}", self.variable(*variable), self.term(value)?)
            }
            Arrangement::Inject(variable, field, value) if !self.renderer.style.has_spring_test => {
                return self.reflection(*variable, field, value);
            }
            Arrangement::Inject(variable, field, value) => {
                let class = self.renderer.terms.imports.class("org.springframework.test.util", "ReflectionTestUtils");
                format!("{class}.setField({}, {}, {})", self.variable(*variable), text(field), self.term(value)?)
            }
            Arrangement::Stub(call, answer) => return self.stub(call, answer),
        };
        self.statement(code)
    }

    fn act(&mut self, scenario: &Scenario) -> Result<(String, Vec<String>), String> {
        if let (Term::Request(request), [response]) = (&scenario.act, scenario.results()) {
            return Ok((self.request(request, response)?, Vec::new()));
        }
        if let Some((source, publication)) = self.source.zip(scenario.publication()) {
            return Ok((self.publish(source, publication)?, Vec::new()));
        }
        let call = self.term(&scenario.act)?;
        let mut statements = self.renderer.terms.set_up.take();
        let mut results = Vec::new();
        match (scenario.failure(), scenario.results()) {
            (Some(failure), _) => statements += &self.rejection(failure, &call)?,
            (_, []) if scenario.checks.contains(&Check::Returns(Vec::new())) => {
                statements += &self.renderer.acceptance(&call)
            }
            (_, []) => statements += &format!("{call};\n"),
            (_, [result, ..]) => {
                let ty = if self.subject.is_constructor { &self.subject.results[0] } else { &result.ty };
                let has_wildcard =
                    returns_wildcard(self.renderer.terms.files, &self.subject.name, self.subject.name.last());
                let ty = if has_wildcard { &PlanType::Unnamed } else { ty };
                // Without `var`, a result whose type cannot be written is checked where it is computed.
                if *ty == PlanType::Unnamed
                    && self.renderer.terms.is_java_8
                    && is_checked_once(result)
                    && scenario.checks.len() == 1
                {
                    return Ok((statements, vec![call]));
                }
                results.push(self.declare(ty, &call, &["result"], &mut statements)?);
            }
        }
        Ok((statements, results))
    }

    fn probe(&mut self, watched: &[usize]) -> RenderResult {
        let call = self.term(&self.scenario.act)?;
        let watched = watched.iter().map(|&variable| self.variable(variable)).join(", ");
        let probe = probing::statement(Probe { number: 0, call: &call, subject: self.subject, watched: &watched });
        Ok(self.renderer.terms.set_up.take() + &probe)
    }

    fn failure(&mut self, failure: &Failure) -> RenderResult {
        let thrown = self.thrown.clone();
        let mut checks = String::new();
        if let Some(message) = failure.message.as_ref().filter(|_| !thrown.is_empty()) {
            checks +=
                &(self.renderer.library_call("assertEquals", &[&text(message), &format!("{thrown}.getMessage()")])
                    + ";\n");
        }
        if let Some(cause) = failure.cause.as_ref().filter(|_| !thrown.is_empty()) {
            let (cause, actual) =
                (self.term(cause)?, if failure.wraps { format!("{thrown}.getCause()") } else { thrown });
            checks += &(self.renderer.library_call("assertSame", &[&cause, &actual]) + ";\n");
        }
        Ok(checks)
    }

    fn snapshot(&mut self, actual: &str, _: &PlanType, masks: &[Mask]) -> RenderResult {
        let source = self.source.ok_or("it has no source file")?;
        let package = approvals::jackson_package(&self.renderer.terms.files.profile(source));
        let links = approvals::mapper(package, ["(it -> ", ")"], |package, class| self.renderer.import(package, class))
            .join("\n\t\t");
        let class = self.renderer.import(&format!("{package}.json"), "JsonMapper");
        let declaration = format!("private static final {class} MAPPER = {links};\n");
        if self.renderer.class.field("MAPPER").is_none() {
            self.renderer.shared.constant_field("MAPPER", &PlanType::Unnamed, declaration, self.renderer.class);
        }
        let json = self.fresh(&["json"]);
        let mut statements =
            format!("{} {json} = MAPPER.valueToTree({actual});\n", self.renderer.import(package, "JsonNode"));
        for mask in masks {
            let object = self.renderer.import(&format!("{package}.node"), "ObjectNode");
            let holder = if mask.holder.is_empty() {
                json.clone()
            } else {
                format!("{json}.at({})", text(&approvals::pointer(mask)))
            };
            statements += &format!("(({object}) {holder}).put({}, {});\n", text(&mask.field), approvals::MASK);
        }
        Ok(format!(
            "{statements}{}.verify({json}.toPrettyString());\n",
            self.renderer.import("org.approvaltests", "Approvals")
        ))
    }

    fn clean_up(&mut self, call: &Term) -> Result<(), String> {
        let statement = format!("{};\n", self.term(call)?);
        self.renderer.shared.clean_up(statement, self.renderer.class);
        Ok(())
    }

    fn verification(&mut self, call: &MockCall, times: usize) -> RenderResult {
        self.verify(call, times)
    }

    fn expectation(&mut self, actual: &str, expected: &Expected) -> RenderResult {
        // A part that is reached through several calls gets a name before its members are checked.
        if let (ExpectedValue::Object { class: None, members, .. }, PlanType::Named { name, args, .. }) =
            (&expected.value, &expected.ty)
            && members.len() >= MIN_NAMED_MEMBERS
            && args.is_empty()
            && (actual.matches('(').count() > 1 || actual.contains(".get(") || actual.ends_with(".orElseThrow()"))
        {
            let (class, mut statements) = (name.last(), String::new());
            let choices = ["actual", "nested", "other"].map(|start| format!("{start}{}", class.to_upper_camel_case()));
            let part = self.declare(&expected.ty, actual, &choices.each_ref().map(String::as_str), &mut statements)?;
            return Ok(statements + &assertions(self, &part, expected)?);
        }
        let ExpectedValue::Object { class: Some(class), members, .. } = &expected.value else {
            return assertions(self, actual, expected);
        };
        if members.iter().any(|member| member.1.is_known()) {
            return assertions(self, actual, expected);
        }
        let class = self.renderer.terms.raw_type(class)?;
        let statement = match self.uses_assertj() {
            true => {
                format!("{}.isExactlyInstanceOf({class}.class)", self.renderer.library_call("assertThat", &[actual]))
            }
            false => self
                .renderer
                .library_call("assertEquals", &[&format!("{class}.class"), &format!("{actual}.getClass()")]),
        };
        self.statement(statement)
    }

    fn part(&mut self, whole: &str, ty: &PlanType, part: Part, statements: &mut String) -> RenderResult {
        Ok(match part {
            Part::Member(Access::Field(name)) => format!("{whole}.{name}"),
            Part::Member(Access::Getter(name)) => format!("{whole}.{name}()"),
            Part::Item { position, .. } if matches!(ty, PlanType::List(_)) => format!("{whole}[{position}]"),
            Part::Item { position, .. } if is_named(ty, &["List", "ArrayList"]) => format!("{whole}.get({position})"),
            Part::Item { position: 0, .. } => format!("{whole}.iterator().next()"),
            Part::Item { position, .. } => format!(
                "new {}<>({whole}).get({position})",
                self.renderer.terms.imports.class("java.util", "ArrayList")
            ),
            Part::Entry(key) => format!("{whole}.get({})", self.term(key)?),
            Part::Content if self.renderer.terms.is_java_8 => format!("{whole}.get()"),
            Part::Content => format!("{whole}.orElseThrow()"),
            Part::As(class) => {
                let raw = self.renderer.terms.raw_type(class)?;
                let name = raw.rsplit('.').next().unwrap_or_default().to_lower_camel_case();
                self.declare(
                    class,
                    &format!("({raw}) {whole}"),
                    &[&name, &format!("actual{}", name.to_upper_camel_case())],
                    statements,
                )?
            }
        })
    }

    fn assertion(&mut self, actual: &str, ty: &PlanType, assertion: Assertion) -> RenderResult {
        let is_array = matches!(ty, PlanType::List(_));
        let (matcher, method, args) = match assertion {
            Assertion::Equals(term) => {
                let wanted = self.term(term)?;
                let expected =
                    if matches!(term, Term::Literal { .. }) { Wanted::Value(term) } else { Wanted::Variable(&wanted) };
                return self.renderer.equality(ty, expected, actual);
            }
            Assertion::Same(variable) => (
                format!("isSameAs({})", self.variables[variable]),
                "assertSame",
                format!("{}, {actual}", self.variables[variable]),
            ),
            Assertion::EmptyOptional => ("isEmpty()".into(), "assertFalse", format!("{actual}.isPresent()")),
            Assertion::Size(size) => {
                let matcher = if size == 0 { "isEmpty()".into() } else { format!("hasSize({size})") };
                match size {
                    _ if is_array => (matcher, "assertEquals", format!("{size}, {actual}.length")),
                    0 if is_named(ty, &["Iterable"]) => {
                        (matcher, "assertFalse", format!("{actual}.iterator().hasNext()"))
                    }
                    _ if is_named(ty, &["Iterable"]) => {
                        (matcher, "assertEquals", format!("{size}, {actual}.spliterator().getExactSizeIfKnown()"))
                    }
                    0 => (matcher, "assertTrue", format!("{actual}.isEmpty()")),
                    _ => (matcher, "assertEquals", format!("{size}, {actual}.size()")),
                }
            }
            Assertion::Items { items, is_ordered } => {
                let listed = comma_separated(items, |item| self.term(item))?;
                let matcher = format!(
                    "containsExactly{}({listed})",
                    if is_ordered || items.len() == 1 { "" } else { "InAnyOrder" }
                );
                if self.uses_assertj() {
                    (matcher, "", String::new())
                } else {
                    let wanted = self.term(&Term::List { ty: ty.clone(), items: items.to_vec() })?;
                    let method = match is_array {
                        true => "assertArrayEquals",
                        false if is_named(ty, &["List", "ArrayList", "Set"]) => "assertEquals",
                        false if self.renderer.style.assertions == Assertions::JUnit5 && is_ordered => {
                            "assertIterableEquals"
                        }
                        // The wanted value is a list, which no other kind of collection equals.
                        false if is_ordered || items.len() == 1 => {
                            let list = self.renderer.terms.imports.class("java.util", "ArrayList");
                            let copy = format!("new {list}<>({actual})");
                            let check = self.renderer.library_call("assertEquals", &[&wanted, &copy]);
                            return if is_named(ty, &["Collection"]) {
                                self.statement(check)
                            } else {
                                unwritable("a comparison of iterables")
                            };
                        }
                        false => return self.assertion(actual, ty, Assertion::Size(items.len())),
                    };
                    (matcher, method, format!("{wanted}, {actual}"))
                }
            }
        };
        let statement = match self.uses_assertj() {
            true => [self.renderer.library_call("assertThat", &[actual]), matcher].iter().join("."),
            false => self.renderer.library_call(method, &[&args]),
        };
        self.statement(statement)
    }
}

fn is_named(ty: &PlanType, names: &[&str]) -> bool {
    matches!(ty, PlanType::Named { name, .. } if names.contains(&name.last().as_str()))
}

fn is_checked_once(expected: &Expected) -> bool {
    match &expected.value {
        ExpectedValue::List { items, .. } => items.iter().all(|item| item.term().is_some()),
        _ => expected.term().is_some(),
    }
}
