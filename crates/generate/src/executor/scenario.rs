//! Executes one path of a scenario, and keeps the executor so that the planner can look at the objects afterwards.

use lacuna_ir::{FuncKey, NodeKey, Sym, TypeKey};

use super::stubs::Answers;
use super::trace::Trace;
use super::value::Object;
use super::{BranchInput, ExecutionContext, Goal, PathEnd, PathExecutor, Value};
use crate::inputs::Recipe;

pub struct PathRun<'a> {
    pub end: PathEnd,
    /// The first reason why the real run may differ from this path.
    pub doubt: Option<String>,
    /// The library path of a call that has an effect outside the test.
    pub side_effect: Option<Sym>,
    pub branch_inputs: Vec<BranchInput>,
    pub trace: Trace,
    /// The statements of the function's file at which the code threw, or returned what may be an error.
    pub failures: Vec<NodeKey>,
    /// The outcomes that were taken for conditions that are not known.
    pub guesses: Vec<bool>,
    pub steps: u32,
    pub reader: Reader<'a>,
}

/// Reads objects as a test's checks would, after the call under test has ended.
pub struct Reader<'a>(PathExecutor<'a>);

/// Executes a call. Unknown conditions take their outcomes from `guesses`, and are false once those are used up.
pub fn run_path<'a>(
    context: ExecutionContext<'a>,
    answers: &'a dyn Answers,
    call: &Recipe,
    goal: Goal<'a>,
    guesses: Vec<bool>,
) -> PathRun<'a> {
    let mut executor = PathExecutor { answers: Some(answers), ..PathExecutor::new(context, goal, guesses) };
    let result = executor.execute_recipe(call, true);
    if executor.trace.tasks.is_pending {
        executor.lasting_doubt("it does not wait for a goroutine, so a test of it would be flaky".into());
    }
    let result = result.and_then(|result| executor.awaited(result)).and_then(|result| executor.handled(result));
    let result = result.and_then(|result| executor.settle_response(result));
    let end = executor.path_end(result);
    // Without answers, a getter that calls a mock or an unknown library has a doubt, and is not used.
    executor.answers = None;
    executor.in_subject = false;
    PathRun {
        end,
        doubt: executor.doubt.take(),
        side_effect: executor.side_effect,
        branch_inputs: std::mem::take(&mut executor.branch_inputs),
        trace: std::mem::take(&mut executor.trace),
        failures: std::mem::take(&mut executor.tracker.failures),
        guesses: executor.guesses.clone(),
        steps: std::mem::take(&mut executor.steps),
        reader: Reader(executor),
    }
}

impl Reader<'_> {
    pub fn field(&self, object: &Object, name: Sym) -> Value {
        self.0.field(object, name).unwrap_or_default()
    }

    pub fn global(&mut self, var: lacuna_ir::VarKey) -> Value {
        self.0.global(var)
    }

    pub fn message_of(&mut self, error: &Value) -> Option<std::rc::Rc<str>> {
        self.0.message_of(error)
    }

    /// The object that a constructor makes of one argument, or `None` if that is not certain.
    pub fn construct(&mut self, class: TypeKey, constructor: FuncKey, arg: &Value) -> Option<Value> {
        let executor = &mut self.0;
        let guessed = executor.guessed;
        let result = executor.instantiate(class, Some(constructor), None, vec![arg.clone()]);
        result.ok().filter(|_| executor.doubt.take().is_none() && executor.guessed == guessed)
    }

    /// The result of a method without parameters, or `None` if calling it might fail or would call a mock.
    pub fn call(&mut self, getter: FuncKey, receiver: &Value) -> Option<Value> {
        let executor = &mut self.0;
        let guessed = executor.guessed;
        let result = executor.invoke(executor.dispatch(getter, receiver), Some(receiver.clone()), None, Vec::new());
        let calls_mock = std::mem::take(&mut executor.has_called_mock);
        let is_sure = executor.doubt.take().is_none() && executor.guessed == guessed && !calls_mock;
        result.ok().filter(|_| is_sure)
    }
}
