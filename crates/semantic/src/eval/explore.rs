//! Finds all the values that an input can take, by trying each answer to the questions that it depends on.
//!
//! For a parameter, the question is how its function was called. Each call is an answer, and evaluating that call's
//! argument may raise a further question, such as which row of a test table is running.

use std::collections::VecDeque;
use std::rc::Rc;

use lacuna_ir::{FileId, FuncKey, NodeKey, Origin, VarKey};

use super::{Env, Evaluator, Value};

/// How many nodes one exploration may visit in all. Calls in tests are tried first, so this limit cuts them last.
const MAX_EXPLORED_STEPS: u64 = 400_000;
/// The step limit for [`Until::FirstDoubt`], which runs on every keystroke. An input that needs more steps counts as
/// doubtful and is not reported.
const MAX_STEPS_TO_CERTAINTY: u64 = 30_000;
/// How many more nodes an exploration may visit once its result can no longer be complete.
const MAX_DOUBTFUL_STEPS: u64 = 20_000;
/// The step limit for all of an evaluator's [`Until::Glance`] explorations together.
const MAX_STEPS_AT_A_GLANCE: u64 = 5_000;
/// How many calls in production code one exploration follows backwards.
const MAX_FOLLOWED_CALLS: usize = 500;
/// How many open questions, one leading to the next, may be answered to compute a single value.
const MAX_ANSWERS: usize = 12;

/// The outcome of one evaluation under one set of answers.
pub enum Attempt {
    Done,
    /// The value depends on this question, which has no answer yet.
    Hangs(Open),
    /// No answer can make the value known.
    Unknowable,
}

/// When an exploration ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    /// Stop as soon as the result can no longer be complete. Most explorations then end after a few steps.
    FirstDoubt,
    /// Try every answer, up to the step limit.
    Exhausted,
    /// Stop after the few steps that an editor's menu can wait for.
    Glance,
}

/// An open question: something outside an expression that decides its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Open {
    /// How this function was called.
    Invocation(FuncKey),
    /// Which of the `count` elements of a collection a loop or a callback is at.
    Round { over: NodeKey, count: usize },
    /// Which assignment to the variable ran last, for code in this file that reads the variable.
    Write(VarKey, FileId),
}

/// One way in which a function is given its arguments.
#[derive(Clone, Debug)]
pub enum Arguments {
    /// The arguments of this `Call` or `New` node.
    Call(NodeKey),
    /// The function is called with each element of a collection. With `spread`, an element that is a list holds all the
    /// arguments.
    Elements {
        over: NodeKey,
        spread: bool,
    },
    /// The function is a reducer: it is called with the result so far, and each element of this collection.
    Folded(NodeKey),
    Values(Rc<[Value]>),
    Unknown,
}

#[derive(Clone, Debug)]
enum Answer {
    Arguments(Arguments),
    Round(usize),
    /// The assignment that ran last, or `None` for the variable's initial value.
    Write(Option<NodeKey>),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Answers {
    given: Vec<(Open, Answer)>,
    /// The functions whose arguments are being evaluated. Meeting one of them again means recursion.
    asking: Vec<FuncKey>,
    /// The step count at which the exploration gives up.
    pub last_step: u64,
}

impl Evaluator<'_> {
    /// Calls `attempt` under one set of answers after another. `invocations` lists the ways a function is called.
    ///
    /// Returns whether the exploration is complete: every question had answers, all of them were tried, and each led to
    /// a known value.
    pub fn explore(
        &self,
        until: Until,
        invocations: impl Fn(FuncKey) -> Rc<[Arguments]>,
        mut attempt: impl FnMut() -> Attempt,
    ) -> bool {
        let seeks_doubt = until == Until::FirstDoubt;
        let mut last_step = match until {
            Until::FirstDoubt => self.steps.get() + MAX_STEPS_TO_CERTAINTY,
            Until::Exhausted => self.steps.get() + MAX_EXPLORED_STEPS,
            Until::Glance => MAX_STEPS_AT_A_GLANCE,
        };
        let mut is_complete = true;
        let mut followed = 0;
        let mut waiting = VecDeque::from([Answers::default()]);
        while let Some(answers) = waiting.pop_front() {
            if self.steps.get() > last_step || (!is_complete && seeks_doubt) {
                return false;
            }
            if !is_complete {
                last_step = last_step.min(self.steps.get() + MAX_DOUBTFUL_STEPS);
            }
            self.exploration.replace(Some(Answers { last_step, ..answers }));
            let outcome = attempt();
            let answers = self.exploration.take().unwrap_or_default();
            let Attempt::Hangs(open) = outcome else {
                is_complete &= matches!(outcome, Attempt::Done);
                continue;
            };
            let options = self.options(open, &invocations);
            if options.is_empty()
                || (seeks_doubt && options.iter().any(|option| matches!(option, Answer::Arguments(Arguments::Unknown))))
                || answers.given.len() >= MAX_ANSWERS
                || answers.given.iter().any(|given| given.0 == open)
            {
                is_complete = false;
                continue;
            }
            self.steps.update(|steps| steps + options.len() as u64);
            for option in options {
                let is_from_production = matches!(option, Answer::Arguments(Arguments::Call(call))
                    if !self.resolver.program.role(call.file).is_test_code());
                followed += usize::from(is_from_production);
                if is_from_production && followed > MAX_FOLLOWED_CALLS {
                    is_complete = false;
                    continue;
                }
                let mut next = answers.clone();
                next.given.push((open, option));
                // Arguments from production code are the most likely to be unknown and the least likely to cover a
                // case. So they are tried first under `Until::FirstDoubt`, and last otherwise.
                if is_from_production != seeks_doubt { waiting.push_back(next) } else { waiting.push_front(next) }
            }
        }
        is_complete
    }

    fn options(&self, open: Open, invocations: impl Fn(FuncKey) -> Rc<[Arguments]>) -> Vec<Answer> {
        match open {
            Open::Invocation(function) => invocations(function).iter().cloned().map(Answer::Arguments).collect(),
            Open::Round { count, .. } => (0..count).map(Answer::Round).collect(),
            Open::Write(var, reader) => {
                let writes = self
                    .mutations_seen_from(var, reader)
                    .into_iter()
                    .filter(|&mutation| self.replaces(mutation))
                    .map(Some);
                let declaration = &self.resolver[var];
                let has_first = declaration.origin != Origin::None || self.has_zero_for_every_type(var.file);
                writes.chain(has_first.then_some(None)).map(Answer::Write).collect()
            }
        }
    }

    pub(super) fn is_exploring(&self) -> bool {
        self.exploration.borrow().is_some()
    }

    /// The current answer to a question. Without one, the error is an unknown value that carries the question.
    fn answer(&self, open: Open) -> Result<Answer, Value> {
        self.note_influence();
        let exploration = self.exploration.borrow();
        let found = exploration.iter().flat_map(|answers| &answers.given).find(|given| given.0 == open);
        found.map(|given| given.1.clone()).ok_or(Value::Unknown(Some(open)))
    }

    pub(super) fn given_round(&self, over: NodeKey, count: usize) -> Result<usize, Value> {
        match self.answer(Open::Round { over, count })? {
            Answer::Round(position) => Ok(position),
            _ => Err(Value::UNKNOWN),
        }
    }

    pub(super) fn given_write(&self, var: VarKey, reader: FileId) -> Result<Option<NodeKey>, Value> {
        match self.answer(Open::Write(var, reader))? {
            Answer::Write(write) => Ok(write),
            _ => Err(Value::UNKNOWN),
        }
    }

    /// What a parameter holds when its function starts.
    pub fn parameter(&self, function: FuncKey, position: usize) -> Value {
        let param = self.resolver[function].params.get(position);
        param.map_or(Value::UNKNOWN, |&param| self.bounded(|| self.first_value(function.to(param), &Env::default())))
    }

    pub(super) fn given_argument(&self, function: FuncKey, position: usize) -> Value {
        self.invoked(function, |arguments| match arguments {
            Arguments::Call(call) => self.argument(call, function, position, &Env::default()),
            Arguments::Values(values) => self.parameter_value(function, position, &values),
            Arguments::Elements { over, spread } => {
                let (key, element) = self.round(over, &self.constant(over));
                match element.as_list() {
                    Some(row) if spread => self.parameter_value(function, position, row),
                    _ if spread && element.is_unknown() => Value::pending([&element]),
                    _ if spread => self.parameter_value(function, position, &[element]),
                    // Languages disagree on what a map's callback gets first.
                    _ if matches!(self.constant(over).plain(), Value::Map(_)) => Value::UNKNOWN,
                    _ => [element, key].get(position).cloned().unwrap_or(Value::UNKNOWN),
                }
            }
            Arguments::Folded(over) if position == 1 => self.round(over, &self.constant(over)).1,
            Arguments::Folded(_) | Arguments::Unknown => Value::UNKNOWN,
        })
    }

    /// The receiver of `method` in the call that the current exploration has chosen.
    pub fn given_receiver(&self, method: FuncKey) -> Value {
        self.invoked(method, |arguments| match arguments {
            Arguments::Call(call) => match self.receiver(call, &Env::default()) {
                Some(receiver) if self.resolver.program.role(call.file).is_test_code() => receiver,
                // Production code may have called other methods on the receiver before this one.
                Some(receiver) => self.after_any_method(&receiver),
                None => Value::UNKNOWN,
            },
            _ => Value::UNKNOWN,
        })
    }

    fn invoked(&self, function: FuncKey, evaluate: impl FnOnce(Arguments) -> Value) -> Value {
        let arguments = match self.answer(Open::Invocation(function)) {
            Ok(Answer::Arguments(arguments)) => arguments,
            Ok(_) => return Value::UNKNOWN,
            Err(unknown) => return unknown,
        };
        match &mut *self.exploration.borrow_mut() {
            Some(answers) if !answers.asking.contains(&function) => answers.asking.push(function),
            _ => return Value::UNKNOWN,
        }
        let value = self.bounded(|| evaluate(arguments));
        self.exploration.borrow_mut().iter_mut().for_each(|answers| answers.asking.retain(|&asked| asked != function));
        value
    }
}
