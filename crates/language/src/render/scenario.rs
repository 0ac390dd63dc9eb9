//! Turns a scenario into the body of a test: arrange, act and assert, with a blank line between them. A language
//! supplies the spelling of each statement.

use itertools::Itertools;
use lacuna_ir::scenario::{Access, Arrangement, Expected, ExpectedValue, MockCall, Scenario};
use lacuna_ir::techniques::{Mask, Technique};
use lacuna_ir::{PlanType, Term, scenario};

use super::{Names, PIN_COMMENT, RenderResult};
use crate::syntax::CommentSyntax;

/// How one language writes the parts of a scenario. A statement ends with a line break, and may be empty.
pub trait ScenarioSpelling {
    const COMMENTS: &'static CommentSyntax;
    /// What marks a test whose expected values were computed from today's code.
    const PIN_COMMENT: &'static str = PIN_COMMENT;

    /// The expression for each of the scenario's variables.
    fn variables(&self) -> &[String];

    fn arrangement(&mut self, step: &Arrangement) -> RenderResult;

    /// Makes the call. Returns its statements, and an expression for each result that the scenario checks. If the call
    /// is expected to fail, the statements catch the error.
    fn act(&mut self, scenario: &Scenario) -> Result<(String, Vec<String>), String>;

    /// Makes the call in a probe, which prints its outcome and the `watched` variables.
    fn probe(&mut self, watched: &[usize]) -> RenderResult;

    /// Checks what [`ScenarioSpelling::act`] has not checked about the error.
    fn failure(&mut self, failure: &scenario::Failure) -> RenderResult;

    /// Checks the response that a handler has written to one of its arguments.
    fn reply(&mut self, _reply: &lacuna_ir::exchange::Reply) -> RenderResult {
        super::unwritable("a response object")
    }

    /// Compares a result of the type `ty` with its approved snapshot.
    fn snapshot(&mut self, _actual: &str, _ty: &PlanType, _masks: &[Mask]) -> RenderResult {
        super::unwritable("a snapshot")
    }

    /// Makes sure that a call runs after each test of the class.
    fn clean_up(&mut self, _call: &Term) -> Result<(), String> {
        super::unwritable("a step after each test")
    }

    /// Checks that a call was made this number of times, which may be zero.
    fn verification(&mut self, call: &MockCall, times: usize) -> RenderResult;

    fn variable(&self, position: usize) -> String {
        self.variables()[position].clone()
    }

    /// Checks a value. A language that can compare with a literal or a pattern overrides this for those cases.
    fn expectation(&mut self, actual: &str, expected: &Expected) -> RenderResult
    where
        Self: Sized,
    {
        assertions(self, actual, expected)
    }

    /// The expression for a part of the value `whole`, which has the type `ty`. Any statements that it needs first are
    /// appended to `statements`.
    fn part(&mut self, whole: &str, ty: &PlanType, part: Part, statements: &mut String) -> RenderResult;

    fn assertion(&mut self, actual: &str, ty: &PlanType, assertion: Assertion) -> RenderResult;
}

/// One step from a value to something inside it.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Member(Access),
    /// The element of a list at this position. With `count` 1 the list may also be a set.
    Item {
        position: usize,
        count: usize,
    },
    Entry(&'a Term),
    /// The value in an optional, or behind a pointer.
    Content,
    /// The value itself, checked to be of this class.
    As(&'a PlanType),
}

/// A check that takes one statement.
#[derive(Clone, Copy)]
pub enum Assertion<'a> {
    Equals(&'a Term),
    /// The value is the very object in the variable at this position.
    Same(usize),
    /// A collection or a map has this number of elements.
    Size(usize),
    /// A collection has exactly these elements, in this order if it is ordered.
    Items {
        items: &'a [Term],
        is_ordered: bool,
    },
    EmptyOptional,
}

pub fn test_body<S: ScenarioSpelling>(spelling: &mut S, scenario: &Scenario) -> RenderResult {
    scenario.clean_up.iter().try_for_each(|call| spelling.clean_up(call))?;
    let arrange = scenario.arrange.iter().map(|step| spelling.arrangement(step)).collect::<RenderResult>()?;
    let (act, results) = match scenario.watched() {
        Some(watched) => (spelling.probe(watched)?, Vec::new()),
        None => spelling.act(scenario)?,
    };
    let mut checks = String::new();
    for check in &scenario.checks {
        checks += &match check {
            scenario::Check::Returns(all)
                if let (Some(Technique::Snapshot(masks)), [actual], [result]) =
                    (&scenario.technique, &results[..], &all[..]) =>
            {
                spelling.snapshot(actual, &result.ty, masks)
            }
            scenario::Check::Returns(all) => {
                results.iter().zip(all).map(|(actual, expected)| spelling.expectation(actual, expected)).collect()
            }
            scenario::Check::Fails(failure) => spelling.failure(failure),
            scenario::Check::Replies(reply) => spelling.reply(reply),
            scenario::Check::State(variable, expected) => spelling.expectation(&spelling.variable(*variable), expected),
            scenario::Check::Called(call, times) => spelling.verification(&with_result(call, results.first()), *times),
            scenario::Check::NotCalled(call) => spelling.verification(call, 0),
            scenario::Check::Probe(_) => Ok(String::new()),
        }?;
    }
    if scenario.is_pinned && !checks.is_empty() {
        checks.insert_str(0, &S::COMMENTS.line_comment(S::PIN_COMMENT));
    }
    Ok([arrange, act, checks].iter().filter(|section| !section.is_empty()).join("\n"))
}

/// A verified call in which `result`, the test's expression for the result, stands for the arguments that are that result.
fn with_result(call: &MockCall, result: Option<&String>) -> MockCall {
    let mut call = call.clone();
    for arg in call.args.iter_mut().filter(|arg| arg.expected.value == ExpectedValue::Result) {
        arg.expected.value =
            result.map_or(ExpectedValue::Present, |it| ExpectedValue::Equal(Term::Written(it.clone())));
    }
    call
}

/// Checks a value part by part, with one assertion for each part that is known.
pub fn assertions(spelling: &mut impl ScenarioSpelling, actual: &str, expected: &Expected) -> RenderResult {
    let ty = &expected.ty;
    let mut statements = String::new();
    let mut whole = actual.to_owned();
    let mut parts = Vec::new();
    match &expected.value {
        ExpectedValue::Anything | ExpectedValue::Present | ExpectedValue::Result => {}
        ExpectedValue::Equal(term) => return spelling.assertion(actual, ty, Assertion::Equals(term)),
        ExpectedValue::Same(variable) => return spelling.assertion(actual, ty, Assertion::Same(*variable)),
        ExpectedValue::Wrapped(None) => return spelling.assertion(actual, ty, Assertion::EmptyOptional),
        ExpectedValue::Wrapped(Some(inner)) => parts.push((Part::Content, &**inner)),
        ExpectedValue::Object { class, members, .. } => {
            if let Some(class) = class {
                whole = spelling.part(actual, ty, Part::As(class), &mut statements)?;
            }
            parts.extend(members.iter().map(|(access, member)| (Part::Member(*access), member)));
        }
        &ExpectedValue::List { ref items, is_ordered } => {
            let terms: Option<Vec<_>> = items.iter().map(Expected::term).collect();
            if let Some(items) = terms.as_deref().filter(|terms| !terms.is_empty()) {
                return spelling.assertion(actual, ty, Assertion::Items { items, is_ordered });
            }
            let count = items.len();
            statements += &spelling.assertion(actual, ty, Assertion::Size(count))?;
            if is_ordered || count == 1 {
                parts.extend(items.iter().enumerate().map(|(position, item)| (Part::Item { position, count }, item)));
            }
        }
        ExpectedValue::Map(entries) => {
            statements += &spelling.assertion(actual, ty, Assertion::Size(entries.len()))?;
            parts.extend(entries.iter().map(|(key, value)| (Part::Entry(key), value)));
        }
    }
    for (part, expected) in parts.into_iter().filter(|part| part.1.is_known()) {
        let actual = spelling.part(&whole, ty, part, &mut statements)?;
        statements += &spelling.expectation(&actual, expected)?;
    }
    Ok(statements)
}

/// Picks a name for each of a scenario's variables that is not among the `taken` names, and reserves it. The fixture's
/// variables come first, so they get the same names in every scenario.
pub fn variable_names(scenario: &Scenario, taken: &mut Names) -> Vec<String> {
    for variable in scenario.variables.iter().filter(|variable| variable.is_declared) {
        taken.take(&variable.name);
    }
    let name = |variable: &scenario::Variable| match variable.is_declared {
        true => variable.name.clone(),
        false => {
            let capitalized = heck::AsUpperCamelCase(&variable.name);
            taken.fresh(&[&variable.name, &format!("test{capitalized}")])
        }
    };
    scenario.variables.iter().map(name).collect()
}
