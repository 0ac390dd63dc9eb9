//! Splits a plan into tests, and says in words what each one checks.

use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::{DRAFT_MARKER, Expectation, Literal, Range, Rejection, Row, Term, TestKind, TestPlan};

use crate::probing::Probe;

/// The text of the comment that marks a test whose expected values were taken from the code as it is now.
pub const PIN_COMMENT: &str = "Pins today's behaviour.";

/// The rows of a plan that are checked in the same way, and so become one test.
pub struct RowGroup<'p> {
    pub plan: &'p TestPlan,
    pub check: RowCheck<'p>,
    pub rows: Vec<&'p Row>,
    /// The rows with valid inputs that [`RowGroup::with_shared_limits`] has merged into this row group. The test calls
    /// the function with them only to show that they are not rejected.
    pub accepted: Vec<&'p Row>,
}

/// How a row group checks the outcome of its call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowCheck<'p> {
    /// The call must throw or return an error.
    Rejects(&'p Rejection),
    /// The call must not fail.
    Accepts,
    /// The call must return the recorded values.
    Pins,
    /// The test is a probe. It prints the call's outcome, labelled with this number, and checks nothing.
    Probe(usize),
    /// A person must fill in the expected outcome.
    Draft,
}

impl<'p> RowGroup<'p> {
    pub fn all_of(plan: &'p TestPlan) -> Vec<Self> {
        let mut row_groups: Vec<RowGroup> = Vec::new();
        for row in &plan.rows {
            let check = match &row.expects {
                Expectation::Rejects(rejection) => RowCheck::Rejects(rejection),
                Expectation::Pinned(values) if !values.is_empty() => RowCheck::Pins,
                Expectation::Verdict { .. } => RowCheck::Pins,
                Expectation::Probe(number) => RowCheck::Probe(*number),
                Expectation::Pinned(_) | Expectation::Accepted => RowCheck::Accepts,
                Expectation::Scenario(_) | Expectation::Verification(_) => continue,
                Expectation::Draft => RowCheck::Draft,
            };
            let takes_it = |row_group: &&mut RowGroup| {
                row_group.check == check && verdict(row_group.rows[0]) == verdict(row) && row_group.range().is_none()
            };
            match row_groups.iter_mut().find(takes_it) {
                Some(row_group) => row_group.rows.push(row),
                None => row_groups.push(RowGroup { plan, check, rows: vec![row], accepted: Vec::new() }),
            }
        }
        row_groups
    }

    /// Moves the rows of the row group for accepted inputs into the row group for rejected inputs, so that one test
    /// covers both sides of a limit. Some assertion libraries cannot assert that a call succeeds, and with them the
    /// accepted inputs alone would make a test without an assertion.
    pub fn with_shared_limits(mut row_groups: Vec<Self>) -> Vec<Self> {
        let is_plain = |row_group: &Self| row_group.range().is_none();
        let accepting =
            row_groups.iter().position(|row_group| row_group.check == RowCheck::Accepts && is_plain(row_group));
        let rejecting = row_groups.iter().position(|it| matches!(it.check, RowCheck::Rejects(_)) && is_plain(it));
        if let Some((accepting, rejecting)) = accepting.zip(rejecting) {
            row_groups[rejecting].accepted = std::mem::take(&mut row_groups[accepting].rows);
            row_groups.remove(accepting);
        }
        row_groups
    }

    /// The range of inputs, if the row group is a property test.
    pub fn range(&self) -> Option<Range> {
        if let [Term::Any(range)] = self.rows.first()?.cells[..] { Some(range) } else { None }
    }

    /// Whether the test has to await the function under test, or its own set-up.
    pub fn waits(&self) -> bool {
        let TestPlan { subject, kind, call, .. } = self.plan;
        subject.is_async
            || *kind == TestKind::Request
            || (*kind == TestKind::Integration && call.helper().is_some_and(|helper| helper.is_async))
    }

    pub fn probe<'a>(&'a self, call: &'a str) -> Option<Probe<'a>> {
        if let RowCheck::Probe(number) = self.check {
            Some(Probe { number, call, subject: &self.plan.subject, watched: "" })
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
        self.check == RowCheck::Pins && verdict(self.rows[0]).is_none()
    }

    /// Whether the row group is a draft that expects an error whose message a person must fill in.
    pub fn is_error_draft(&self) -> bool {
        self.check == RowCheck::Draft && self.plan.kind == TestKind::Error
    }

    /// Whether there are enough rows for a table to be clearer than one assertion after another.
    pub fn suits_table(&self) -> bool {
        self.rows.len() > 2 && self.check != RowCheck::Draft && !self.plan.columns.is_empty()
    }

    /// What the function under test does, as words to follow its name: `rejects qty 0`, `handles each zone`.
    pub fn phrase(&self) -> String {
        let topic = self.plan.topic.to_snake_case().replace('_', " ");
        let verb = match self.check {
            RowCheck::Rejects(_) => "rejects",
            RowCheck::Accepts => "accepts",
            RowCheck::Pins | RowCheck::Draft | RowCheck::Probe(_) => "handles",
        };
        match (&self.rows[..], self.plan.kind, self.check) {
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
            (_, TestKind::Boundary, RowCheck::Rejects(_)) => format!("rejects {topic} out of range"),
            (_, TestKind::Boundary, RowCheck::Accepts) => format!("accepts {topic} at the limits"),
            (_, TestKind::Boundary, _) => format!("handles {topic} around the limit"),
            ([first, second], ..) => format!("{verb} {} and {}", first.label, second.label),
            (_, _, RowCheck::Rejects(_)) => format!("rejects unsupported {topic}"),
            (_, _, RowCheck::Pins) => format!("maps {topic} to its result"),
            _ => format!("{verb} each {topic}"),
        }
    }

    /// The placeholder text that a draft contains until a person finishes it.
    pub fn placeholder(&self, row: &Row) -> String {
        if self.is_error_draft() {
            return format!("{DRAFT_MARKER}: the message of {}", row.label);
        }
        let missing = match (self.plan.kind, self.plan.subject.results.is_empty()) {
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
    let verb = match verb {
        _ if let Some(stem) = verb.strip_suffix("ies") => format!("{stem}y"),
        _ if ["sses", "shes", "ches", "xes", "oes"].iter().any(|ending| verb.ends_with(ending)) => {
            verb[..verb.len() - 2].into()
        }
        _ => verb.strip_suffix('s').unwrap_or(verb).into(),
    };
    format!("should {verb} {rest}").trim_end().into()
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
