//! Finds the values that an input takes, by trying each answer to the questions on which it hangs.

use std::collections::VecDeque;
use std::rc::Rc;

use lacuna_ir::{FileId, FuncKey, NodeKey, Origin, VarKey};

use super::{Env, Evaluator, Value};

/// How many nodes one exploration may visit in all. Answers from tests are tried first, so they are the last to be cut.
const MAX_EXPLORED_STEPS: u64 = 400_000;
/// The same for one that must be whole, as it runs at each keystroke. What takes more is in doubt, and not reported.
const MAX_STEPS_TO_CERTAINTY: u64 = 30_000;
/// How many more it may visit once it can no longer be whole.
const MAX_DOUBTFUL_STEPS: u64 = 20_000;
/// The same for all of an evaluator's glances together.
const MAX_STEPS_AT_A_GLANCE: u64 = 5_000;
/// How many calls in production code one exploration follows backwards.
const MAX_FOLLOWED_CALLS: usize = 500;
/// How many answers one value may need.
const MAX_ANSWERS: usize = 12;

/// What one evaluation under a set of answers came to.
pub enum Attempt {
    Done,
    Hangs(Open),
    /// No answer can make the value known.
    Unknowable,
}

/// When an exploration ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    /// When it can no longer be whole. Most end after a few steps this way.
    FirstDoubt,
    Exhausted,
    /// When the little is spent that an editor's menu can wait for.
    Glance,
}

/// Something outside an expression that decides its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Open {
    /// How this function was called.
    Invocation(FuncKey),
    /// Which of the `count` elements of a collection has its turn.
    Round { over: NodeKey, count: usize },
    /// Which assignment to a variable was the last, as seen from a file.
    Write(VarKey, FileId),
}

/// One way in which a function is given its arguments.
#[derive(Clone, Debug)]
pub enum Arguments {
    /// By a `Call` or `New`.
    Call(NodeKey),
    /// By each element of a collection. With `spread`, an element that is a list holds all the arguments.
    Elements {
        over: NodeKey,
        spread: bool,
    },
    Values(Rc<[Value]>),
    Unknown,
}

#[derive(Clone, Debug)]
enum Answer {
    Arguments(Arguments),
    Round(usize),
    /// None for the variable's first value.
    Write(Option<NodeKey>),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Answers {
    given: Vec<(Open, Answer)>,
    /// The functions whose arguments are being worked out. To come back to one is recursion.
    asking: Vec<FuncKey>,
    /// Where the exploration's steps run out.
    pub last_step: u64,
}

impl Evaluator<'_> {
    /// Calls `attempt` under one set of answers after another. `invocations` tells how a function may be called.
    /// Returns whether every question had answers, all were tried, and each led to a value.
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
        let (mut is_whole, mut followed) = (true, 0);
        let mut waiting = VecDeque::from([Answers::default()]);
        while let Some(answers) = waiting.pop_front() {
            if self.steps.get() > last_step || (!is_whole && seeks_doubt) {
                return false;
            }
            if !is_whole {
                last_step = last_step.min(self.steps.get() + MAX_DOUBTFUL_STEPS);
            }
            self.exploration.replace(Some(Answers { last_step, ..answers }));
            let outcome = attempt();
            let answers = self.exploration.take().unwrap_or_default();
            let Attempt::Hangs(open) = outcome else {
                is_whole &= matches!(outcome, Attempt::Done);
                continue;
            };
            let options = self.options(open, &invocations);
            if options.is_empty()
                || (seeks_doubt && options.iter().any(|option| matches!(option, Answer::Arguments(Arguments::Unknown))))
                || answers.given.len() >= MAX_ANSWERS
                || answers.given.iter().any(|given| given.0 == open)
            {
                is_whole = false;
                continue;
            }
            self.steps.update(|steps| steps + options.len() as u64);
            for option in options {
                let is_farther = matches!(option, Answer::Arguments(Arguments::Call(call))
                    if !self.resolver.program.role(call.file).is_test_code());
                followed += usize::from(is_farther);
                if is_farther && followed > MAX_FOLLOWED_CALLS {
                    is_whole = false;
                    continue;
                }
                let mut next = answers.clone();
                next.given.push((open, option));
                // What production code passes on is the likeliest to be in doubt, and the least likely to supply a case.
                if is_farther != seeks_doubt { waiting.push_back(next) } else { waiting.push_front(next) }
            }
        }
        is_whole
    }

    fn options(&self, open: Open, invocations: impl Fn(FuncKey) -> Rc<[Arguments]>) -> Vec<Answer> {
        match open {
            Open::Invocation(function) => invocations(function).iter().cloned().map(Answer::Arguments).collect(),
            Open::Round { count, .. } => (0..count).map(Answer::Round).collect(),
            Open::Write(var, reader) => {
                let writes = self.touches_from(var, reader).into_iter().filter(|&touch| self.replaces(touch)).map(Some);
                let declaration = &self.resolver[var];
                let has_first = declaration.origin != Origin::None || self.has_zero_for_every_type(var.file);
                writes.chain(has_first.then_some(None)).map(Answer::Write).collect()
            }
        }
    }

    pub(super) fn is_exploring(&self) -> bool {
        self.exploration.borrow().is_some()
    }

    /// The error is the value that hangs on the question.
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
            Arguments::Unknown => Value::UNKNOWN,
        })
    }

    /// What a method is called on.
    pub fn given_receiver(&self, method: FuncKey) -> Value {
        self.invoked(method, |arguments| match arguments {
            Arguments::Call(call) => match self.receiver(call, &Env::default()) {
                Some(receiver) if self.resolver.program.role(call.file).is_test_code() => receiver,
                // Production code may have called any of its other methods before.
                Some(receiver) => self.disturbed(&receiver),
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
