//! Splits a plan into tests, and says in words what each one checks.

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::{DRAFT_MARKER, Expectation, Interaction, Literal, Range, Rejection, Row, Term, TestKind, TestPlan};

use crate::probing::Probe;

/// The text of the comment that marks a test whose expected values were taken from the code as it is now.
pub const PIN_COMMENT: &str = "Pins today's behaviour.";

/// The rows of a plan that are checked in the same way, and so become one test.
pub struct Scenario<'p> {
    pub plan: &'p TestPlan,
    pub check: Check<'p>,
    pub rows: Vec<&'p Row>,
    /// The rows with valid inputs that [`Scenario::with_shared_limits`] has merged into this scenario. The test calls
    /// the function with them only to show that they are not rejected.
    pub accepted: Vec<&'p Row>,
}

/// How a scenario checks the outcome of its call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Check<'p> {
    /// The call must throw or return an error.
    Rejects(&'p Rejection),
    /// The call must not fail.
    Accepts,
    /// The call must return the recorded values.
    Pins,
    /// The call must make certain calls on its mocks.
    Calls,
    /// The test is a probe. It prints the call's outcome, labelled with this number, and checks nothing.
    Probe(usize),
    /// A person must fill in the expected outcome.
    Draft,
}

impl<'p> Scenario<'p> {
    pub fn all_of(plan: &'p TestPlan) -> Vec<Self> {
        let mut scenarios: Vec<Scenario> = Vec::new();
        for row in &plan.rows {
            let check = match &row.expects {
                Expectation::Rejects(rejection) => Check::Rejects(rejection),
                Expectation::Pinned(values) if !values.is_empty() => Check::Pins,
                Expectation::Verdict { .. } => Check::Pins,
                Expectation::Probe(number) => Check::Probe(*number),
                Expectation::Pinned(_) | Expectation::Accepted => Check::Accepts,
                Expectation::Calls(Interaction { is_draft: false, .. }) => Check::Calls,
                Expectation::Calls(_) | Expectation::Draft => Check::Draft,
            };
            let takes_it = |scenario: &&mut Scenario| {
                scenario.check == check && verdict(scenario.rows[0]) == verdict(row) && scenario.range().is_none()
            };
            match scenarios.iter_mut().find(takes_it) {
                Some(scenario) => scenario.rows.push(row),
                None => scenarios.push(Scenario { plan, check, rows: vec![row], accepted: Vec::new() }),
            }
        }
        scenarios
    }

    /// Moves the rows of the scenario for accepted inputs into the scenario for rejected inputs, so that one test
    /// covers both sides of a limit. Some assertion libraries cannot assert that a call succeeds, and with them the
    /// accepted inputs alone would make a test without an assertion.
    pub fn with_shared_limits(mut scenarios: Vec<Self>) -> Vec<Self> {
        let is_plain = |scenario: &Self| scenario.range().is_none();
        let accepting = scenarios.iter().position(|scenario| scenario.check == Check::Accepts && is_plain(scenario));
        let rejecting = scenarios.iter().position(|it| matches!(it.check, Check::Rejects(_)) && is_plain(it));
        if let Some((accepting, rejecting)) = accepting.zip(rejecting) {
            scenarios[rejecting].accepted = std::mem::take(&mut scenarios[accepting].rows);
            scenarios.remove(accepting);
        }
        scenarios
    }

    /// The range of inputs, if the scenario is a property test.
    pub fn range(&self) -> Option<Range> {
        if let [Term::Any(range)] = self.rows.first()?.cells[..] { Some(range) } else { None }
    }

    pub fn interaction(&self) -> Option<&'p Interaction> {
        if let Expectation::Calls(interaction) = &self.rows.first()?.expects { Some(interaction) } else { None }
    }

    /// Whether the test has to await the function under test, or its own set-up.
    pub fn waits(&self) -> bool {
        let TestPlan { subject, kind, call, .. } = self.plan;
        subject.is_async
            || *kind == TestKind::Request
            || (*kind == TestKind::Integration && call.helper().is_some_and(|helper| helper.is_async))
    }

    pub fn probe<'a>(&'a self, call: &'a str) -> Option<Probe<'a>> {
        if let Check::Probe(number) = self.check {
            Some(Probe { number, call, subject: &self.plan.subject })
        } else {
            None
        }
    }

    /// The results that a row expects. Empty if the row pins no results.
    pub fn pinned(row: &Row) -> &[Term] {
        match &row.expects {
            Expectation::Pinned(values) => values,
            Expectation::Verdict { result, .. } => std::slice::from_ref(result),
            _ => &[],
        }
    }

    /// Whether the test needs [`PIN_COMMENT`]. A test of a validator also compares a result, but that result follows
    /// from a declared constraint and not from today's behaviour, so the test needs no such comment.
    pub fn needs_pin_comment(&self) -> bool {
        self.check == Check::Pins && verdict(self.rows[0]).is_none()
    }

    /// Whether the scenario is a draft that expects an error whose message a person must fill in.
    pub fn is_error_draft(&self) -> bool {
        self.check == Check::Draft && self.plan.kind == TestKind::Error
    }

    /// Whether there are enough rows for a table to be clearer than one assertion after another.
    pub fn suits_table(&self) -> bool {
        self.rows.len() > 2 && self.check != Check::Draft && !self.plan.columns.is_empty()
    }

    /// The name of the function under test: `Type.method`, or a function's plain name.
    pub fn symbol(&self) -> String {
        let path = &self.plan.subject.name.path;
        let parts = if self.plan.subject.is_constructor { 1 } else { 2 };
        path[path.len().saturating_sub(parts)..].iter().join(".")
    }

    /// What the function under test does, as words to follow its name: `rejects qty 0`, `handles each zone`.
    pub fn phrase(&self) -> String {
        let topic = self.plan.topic.to_snake_case().replace('_', " ");
        let verb = match self.check {
            Check::Rejects(_) => "rejects",
            Check::Accepts => "accepts",
            Check::Calls => "calls",
            Check::Pins | Check::Draft | Check::Probe(_) => "handles",
        };
        match (&self.rows[..], self.plan.kind, self.check) {
            ([row], TestKind::Interaction, _) => format!("calls {}", row.label),
            ([row], TestKind::Integration, _) => format!("runs against {}", row.label),
            ([row], TestKind::Request, _) => match Self::pinned(row).first().and_then(short_description) {
                Some(status) => format!("answers {} with {status}", row.label),
                None => format!("answers {}", row.label),
            },
            ([row], ..) if let Some(is_valid) = verdict(row) => {
                format!("{} {}", if is_valid { "accepts" } else { "rejects" }, row.label)
            }
            ([row, ..], ..) if verdict(row) == Some(true) => format!("accepts {topic} at the limits"),
            ([row, ..], ..) if verdict(row) == Some(false) => format!("rejects {topic} out of range"),
            ([row], TestKind::Error, _) => format!("fails with {}", row.label),
            ([row], ..) if let [other] = self.accepted[..] => format!("rejects {} but not {}", row.label, other.label),
            ([row], ..) => match Self::pinned(row).iter().exactly_one().ok().and_then(short_description) {
                Some(result) => format!("returns {result} for {}", row.label),
                None => format!("{verb} {}", row.label),
            },
            (_, TestKind::Boundary, Check::Rejects(_)) => format!("rejects {topic} out of range"),
            (_, TestKind::Boundary, Check::Accepts) => format!("accepts {topic} at the limits"),
            (_, TestKind::Boundary, _) => format!("handles {topic} around the limit"),
            ([first, second], ..) => format!("{verb} {} and {}", first.label, second.label),
            (_, _, Check::Rejects(_)) => format!("rejects unsupported {topic}"),
            (_, _, Check::Pins) => format!("maps {topic} to its result"),
            _ => format!("{verb} each {topic}"),
        }
    }

    /// The placeholder text that a draft contains until a person finishes it.
    pub fn placeholder(&self, row: &Row) -> String {
        if self.is_error_draft() {
            return format!("{DRAFT_MARKER}: the message of {}", row.label);
        }
        let missing = match (self.plan.kind, self.plan.subject.results.is_empty()) {
            (TestKind::Interaction, _) => return format!("{DRAFT_MARKER}: confirm these calls, and remove this line"),
            (TestKind::Integration, true) => return format!("{DRAFT_MARKER}: check what the database holds now"),
            (TestKind::Integration, _) => return format!("{DRAFT_MARKER}: the expected result, given what is stored"),
            (TestKind::Request, _) => "the expected status",
            (_, true) => "check the effect",
            _ => "the expected result",
        };
        format!("{DRAFT_MARKER}: {missing} for {}", row.label)
    }
}

fn verdict(row: &Row) -> Option<bool> {
    if let Expectation::Verdict { is_valid, .. } = row.expects { Some(is_valid) } else { None }
}

/// Rewrites a phrase with `should`: `rejects qty 0` becomes `should reject qty 0`.
pub fn with_should(phrase: &str) -> String {
    let (verb, rest) = phrase.split_once(' ').unwrap_or((phrase, ""));
    format!("should {} {rest}", verb.strip_suffix('s').unwrap_or(verb))
}

fn short_description(result: &Term) -> Option<String> {
    match result {
        // A singleton is named by its type, since the field name `INSTANCE` says nothing.
        Term::Constant(name) => name.path.iter().rfind(|part| **part != "INSTANCE").map(ToString::to_string),
        Term::Literal { value: Literal::Bool(value), .. } => Some(value.to_string()),
        Term::Literal { value: Literal::Int { value, .. }, .. } => Some(value.to_string()),
        _ => None,
    }
}
