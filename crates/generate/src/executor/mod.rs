//! The path executor. It executes a call with concrete inputs on the IR, through constructors and the workspace's
//! callees, to learn how the call ends. No real code runs.
//!
//! When a condition is unknown, both branches are executed, each as a separate path. Anything that may fail and cannot
//! be followed is recorded as a doubt, which turns the test into a draft.
//!
//! ```text
//! fee(17)    where fee(age) { if (age < 18) return 0; return rates.current() }
//!            ends with Returns(0), and the branch input `age` has the tries 18, 19 and 17
//! fee(18)    ends with an unknown value, and the doubt "`rates.current()` may fail"
//! ```

mod accessors;
mod aggregates;
mod ambient;
mod assumptions;
mod callbacks;
mod calls;
mod collections;
mod concurrency;
mod conversions;
mod copying;
mod decimals;
mod environment;
mod equality;
mod error_chains;
mod errors;
mod exchange;
mod expressions;
mod extensions;
mod facts;
mod globals;
mod goal;
mod json_schema;
mod library;
mod mocks;
mod objects;
mod operators;
mod positions;
mod promises;
mod publishers;
mod required;
mod routes;
mod scenario;
mod scopes;
mod sequences;
mod statements;
mod strings;
mod structs;
mod structures;
mod stubs;
mod times;
mod trace;
mod untyped_stubs;
mod usage;
mod value;
mod value_objects;
mod variables;
mod wanted;

use std::cell::RefCell;
use std::rc::Rc;

pub use ambient::AmbientUse;
pub use equality::data_constructor;
pub use exchange::{ContextKey, StoredValue, usual_method};
pub use facts::Fact;
pub use globals::ExecutionCache;
use goal::GoalTracker;
pub use goal::{Goal, find_input, may_arrive};
use itertools::Itertools;
use lacuna_ir::{FuncKey, Jump, Node, NodeKey, Sym, TypeKey, VarKey};
use lacuna_language::Semantics;
use lacuna_language::behaviour::Behaviour;
use lacuna_language::library::Library;
use lacuna_semantic::resolve::{Resolver, Ty};
pub use promises::settled;
pub use publishers::Subscription;
use rustc_hash::FxHashMap;
pub use scenario::{PathRun, Reader, run_path};
pub use strings::NOT_A_NUMBER;
pub use structures::status_of;
pub use stubs::{Answers, StubbedCall};
pub use times::era_of;
pub use trace::{Point, Trace};
pub use untyped_stubs::ITSELF;
pub use usage::Usage;
pub use value::{Data, ForeignOrigin, List, Object, Source, Value};

use super::inputs::{Addition, Choice, Recipe, Slot};

const MAX_STEPS: u32 = 6_000;
const MAX_CALL_DEPTH: u32 = 16;
const MAX_PATHS: usize = 12;
/// The points that [`PathExecutor::progress`] gives for each node closer to the goal. Each used input gets one point.
const PROGRESS_PER_NODE: usize = 100;

/// The result of executing one path through the code.
pub struct Execution {
    pub end: PathEnd,
    /// The first reason why the real run may differ from this path.
    pub doubt: Option<String>,
    /// The inputs that decided a branch, in the order of execution.
    pub branch_inputs: Vec<BranchInput>,
    /// If the path reached the goal, the number of branch inputs that were recorded before that.
    pub visit: Option<usize>,
    /// How far the path got. See [`PathExecutor::progress`].
    pub progress: usize,
    /// The slot that the goal's input came from. If there is none, the error lists the inputs that contain it.
    pub input: Result<Slot, Vec<BranchInput>>,
    /// Whether the goal's input had the wanted value, if that is known.
    pub is_as_wanted: Option<bool>,
    /// The statements at which the code threw or returned an error.
    pub failures: Vec<NodeKey>,
    /// The fields of input objects that were read and that do not hold an input themselves. The search tries to change
    /// them by set-up steps, such as setter calls.
    pub state: Vec<Field>,
    /// The slots of the stubs that were used.
    pub used_stubs: Vec<Slot>,
    /// The path entered the goal's function.
    pub is_entered: bool,
    pub steps: u32,
}

/// A field of an input object: the object's slot, the object's type, and the field's name.
pub type Field = (Slot, TypeKey, Sym);

/// How a path ends.
pub enum PathEnd {
    Returns(Value),
    Throws(Value),
    /// The inputs could not be built, or the code would crash on them, for this reason.
    Fails(String),
    /// The executor could not follow the code any further, for this reason.
    Lost(String),
}

/// An input that decided a branch, with values that may decide it differently.
pub struct BranchInput {
    pub slot: Slot,
    pub tries: Vec<Choice>,
    /// The branch depended on a value computed from the input, and not on the input itself.
    pub is_derived: bool,
    /// The expression that was evaluated last before the branch.
    pub at: Option<NodeKey>,
}

/// Why a statement or an expression did not complete normally.
enum Exit {
    Return(Value),
    /// A `return` in a lambda that also leaves this function around the lambda.
    ReturnFrom(FuncKey, Value),
    Throw(Value),
    Yield(Value),
    Jump(Jump),
    Fail(String),
    Lost(String),
}

type Flow<T = Value> = Result<T, Exit>;

/// The variables of one call.
#[derive(Default)]
pub struct Frame {
    vars: RefCell<FxHashMap<VarKey, Value>>,
    /// The current key and value of each expression that is matched, type-tested or looped over. Pattern variables and
    /// loop variables read their values from here.
    subjects: RefCell<FxHashMap<NodeKey, (Value, Value)>>,
    deferred: RefCell<Vec<NodeKey>>,
    this: Option<Value>,
    outer: Option<Rc<Frame>>,
}

struct PathExecutor<'a> {
    resolver: &'a Resolver<'a>,
    cache: &'a ExecutionCache,
    behaviour: &'static Behaviour,
    semantics: &'static Semantics,
    library: &'static Library,
    frame: Rc<Frame>,
    globals: FxHashMap<VarKey, Value>,
    /// The outcomes of unknown conditions: first those that select this path, then those chosen while executing it.
    guesses: Vec<bool>,
    /// How many of `guesses` have been used.
    guessed: usize,
    steps: u32,
    depth: u32,
    goal: Goal<'a>,
    tracker: GoalTracker,
    /// The executor is following a call in an existing test.
    is_replay: bool,
    /// The function under test is running, as opposed to the code that builds its inputs.
    in_subject: bool,
    /// An error's message is being built, which is assumed not to fail.
    in_message: bool,
    doubt: Option<String>,
    branch_inputs: Vec<BranchInput>,
    state: Vec<Field>,
    used_stubs: Vec<Slot>,
    has_called_mock: bool,
    /// Builds the answers of mocks. Only the execution of a scenario has this, and only it fills `trace`.
    answers: Option<&'a dyn Answers>,
    trace: Trace,
    /// The library path of the first call that has an effect outside the test.
    side_effect: Option<Sym>,
}

/// What all executions in one source file share.
#[derive(Clone, Copy)]
pub struct ExecutionContext<'a> {
    pub resolver: &'a Resolver<'a>,
    pub cache: &'a ExecutionCache,
}

/// Executes each path that a call may take, up to a small limit.
pub fn execute<'a>(context: ExecutionContext<'a>, call: &Recipe, goal: Goal<'a>) -> Vec<Execution> {
    execute_each_path(context, goal, |executor| executor.execute_recipe(call, true))
}

fn execute_each_path<'a>(
    context: ExecutionContext<'a>,
    goal: Goal<'a>,
    start: impl Fn(&mut PathExecutor<'a>) -> Flow,
) -> Vec<Execution> {
    let mut executions: Vec<Execution> = Vec::new();
    let mut pending = vec![Vec::new()];
    while let Some(guesses) = pending.pop() {
        let given = guesses.len();
        let mut executor = PathExecutor::new(context, goal, guesses);
        let result = start(&mut executor);
        let end = executor.path_end(result);
        // Each guess that this path made for the first time starts another path, with the opposite outcome there.
        pending.extend((given..executor.guesses.len()).rev().map(|turn| [&executor.guesses[..turn], &[true]].concat()));
        if executions.len() + 1 == MAX_PATHS && !pending.is_empty() {
            executor.doubt("too many of its conditions depend on values that are not known".into());
            pending.clear();
        }
        // This path has reached the goal and has a doubt, so the test is a draft whatever the other paths do.
        if executor.doubt.is_some() && executor.tracker.visit.is_some() && !matches!(end, PathEnd::Fails(_)) {
            pending.clear();
        }
        let progress = executor.progress();
        let is_entered = executor.tracker.nearest > 0;
        let PathExecutor {
            doubt,
            branch_inputs,
            state,
            used_stubs,
            steps,
            tracker: GoalTracker { visit, input, is_as_wanted, failures, .. },
            ..
        } = executor;
        executions.push(Execution {
            end,
            progress,
            doubt,
            branch_inputs,
            visit,
            input: input.unwrap_or(Err(Vec::new())),
            is_as_wanted,
            failures,
            state,
            used_stubs,
            is_entered,
            steps,
        });
    }
    executions
}

impl<'a> PathExecutor<'a> {
    fn new(ExecutionContext { resolver, cache }: ExecutionContext<'a>, goal: Goal<'a>, guesses: Vec<bool>) -> Self {
        PathExecutor {
            resolver,
            cache,
            behaviour: resolver.program.language(goal.at.file).behaviour,
            semantics: resolver.semantics(goal.at.file),
            library: resolver.program.language(goal.at.file).library,
            frame: Rc::default(),
            globals: FxHashMap::default(),
            guesses,
            guessed: 0,
            steps: 0,
            depth: 0,
            goal,
            tracker: GoalTracker::default(),
            is_replay: false,
            in_subject: false,
            in_message: false,
            doubt: None,
            branch_inputs: Vec::new(),
            state: Vec::new(),
            used_stubs: Vec::new(),
            has_called_mock: false,
            answers: None,
            trace: Trace::default(),
            side_effect: None,
        }
    }

    fn path_end(&self, result: Flow) -> PathEnd {
        match result {
            Ok(value) => PathEnd::Returns(value),
            Err(Exit::Throw(error)) if self.in_subject => PathEnd::Throws(error),
            Err(Exit::Throw(_)) => PathEnd::Fails("what builds its inputs rejects the values that were tried".into()),
            Err(Exit::Fail(reason)) => PathEnd::Fails(reason),
            Err(Exit::Lost(reason)) => PathEnd::Lost(reason),
            Err(_) => PathEnd::Lost("it jumps to a label".into()),
        }
    }

    /// The rules of the language that `node` is written in. A path may lead from Kotlin into Java and back.
    fn behaviour_at(&self, node: NodeKey) -> &'static Behaviour {
        self.resolver.program.language(node.file).behaviour
    }

    /// A score for how far this path got. Coming closer to the goal always counts for more than using more inputs.
    fn progress(&self) -> usize {
        let used_slots =
            self.branch_inputs.iter().map(|branch_input| branch_input.slot).chain(self.used_stubs.iter().copied());
        let inputs_used = used_slots.unique().count() + self.used_stubs.len();
        let closeness = usize::from(self.in_subject) + self.tracker.nearest;
        closeness * PROGRESS_PER_NODE + inputs_used.min(PROGRESS_PER_NODE - 1)
    }

    fn node(&self, node: NodeKey) -> &'a Node {
        &self.resolver.code(node.file)[node.id]
    }

    /// The start of a node's source text in backticks, for a message.
    fn quote(&self, node: NodeKey) -> String {
        let text = self.resolver.program.text(node);
        let line = text.lines().next().unwrap_or_default();
        let short: String = line.chars().take(48).collect();
        format!("`{short}{}`", if short.len() < text.len() { "…" } else { "" })
    }

    fn step(&mut self) -> Flow<()> {
        self.steps += 1;
        if self.steps > MAX_STEPS { Err(Exit::Lost("it runs too long to follow".into())) } else { Ok(()) }
    }

    /// Records a doubt unless there is one already, and returns an unknown value.
    fn doubt(&mut self, reason: String) -> Value {
        if !self.in_message {
            self.doubt.get_or_insert(reason);
        }
        Value::default()
    }

    fn may_fail(&mut self, node: NodeKey) -> Value {
        if self.doubt.is_some() { Value::default() } else { self.doubt(format!("{} may fail", self.quote(node))) }
    }

    /// Ends the path with a crash at `node`, which the value `culprit` causes.
    fn fail<T>(&mut self, node: NodeKey, culprit: &Value) -> Flow<T> {
        self.note_branch_input(culprit, Vec::new());
        Err(Exit::Fail(format!("{} would fail on the inputs that were tried", self.quote(node))))
    }

    /// Records that `value` decided a branch, if it comes from an input. `tries` lists values that may decide the
    /// branch differently, and is empty if none are known.
    fn note_branch_input(&mut self, value: &Value, tries: Vec<Choice>) {
        if let Some(slot) = value.source.slot().filter(|_| !self.in_message) {
            self.push_branch_input(slot, tries, matches!(value.source, Source::Computed(_)));
        }
    }

    fn push_branch_input(&mut self, slot: Slot, tries: Vec<Choice>, is_derived: bool) {
        self.branch_inputs.push(BranchInput { slot, tries, is_derived, at: self.trace.last_node });
    }

    /// Fails if a null is converted to a type that cannot hold it, as when Java unboxes a `Long`.
    fn unbox(&mut self, node: NodeKey, ty: &Ty, value: &Value) -> Flow<()> {
        let is_unboxed = matches!(ty, Ty::Primitive(primitive) if primitive.name.starts_with(char::is_lowercase));
        if self.behaviour.boxed_primitives && is_unboxed && matches!(value.data, Data::Null) {
            return self.fail(node, value);
        }
        Ok(())
    }

    /// Chooses the outcome of an unknown condition. A later path takes the other outcome.
    fn guess(&mut self) -> bool {
        if self.guessed == self.guesses.len() {
            self.guesses.push(false);
        }
        self.guessed += 1;
        self.guesses[self.guessed - 1]
    }

    /// Whether a condition is true on this path.
    fn holds(&mut self, value: &Value) -> bool {
        if matches!(value.source, Source::Input(_) | Source::LengthOf(_)) {
            self.note_branch_input(value, Vec::new());
        }
        if self.behaviour.boxed_primitives && matches!(value.data, Data::Null) {
            self.doubt("a condition would be null".into());
        }
        let outcome = value.data.is_truthy().unwrap_or_else(|| self.guess());
        self.note_decision(outcome)
    }

    /// Runs `work` in a new call frame.
    fn within<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        if self.depth == MAX_CALL_DEPTH {
            return Err(Exit::Lost("its calls go too deep to follow".into()));
        }
        let caller = std::mem::replace(&mut self.frame, Rc::new(frame));
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        self.frame = caller;
        result
    }

    /// Starts a call of a recipe, which is the call under test or builds an input.
    fn start(&mut self, is_subject: bool) {
        self.in_subject = is_subject;
        if is_subject {
            self.trace.seal_inputs();
        }
    }

    /// Applies a set-up step, such as a setter call, to an input object.
    fn prepare(&mut self, object: &Value, addition: &Addition, mut args: Vec<Value>) -> Flow<()> {
        match *addition {
            Addition::Call(method, _) => {
                let result = self.invoke(self.dispatch(method, object), Some(object.clone()), None, args)?;
                let last = if let Data::Tuple(results) = &result.data { results.last() } else { Some(&result) };
                let is_refused = matches!(last, Some(Value { data: Data::Error { .. }, .. }));
                if is_refused { Err(Exit::Throw(result)) } else { Ok(()) }
            }
            Addition::Inject(name) => {
                object.data.object().inspect(|object| object.set(name, args.pop().unwrap_or_default()));
                Ok(())
            }
            Addition::Set(name) | Addition::Build(name) | Addition::Stub { name, .. } => {
                self.set_field(self.goal.at, object, name, args.pop().unwrap_or_default())
            }
        }
    }

    /// Executes a recipe, which builds an input or, with `is_subject`, makes the call under test.
    fn execute_recipe(&mut self, recipe: &Recipe, is_subject: bool) -> Flow {
        let all = |this: &mut Self, parts: &[Recipe]| -> Flow<Vec<Value>> {
            // A struct is copied into a list or another struct, so its own variable does not see later changes.
            let copies_structs = this.semantics.objects.copies_structs;
            let stored = |value: Value| if copies_structs { value.copied() } else { value };
            parts.iter().map(|part| this.execute_recipe(part, false).map(stored)).collect()
        };
        Ok(match recipe {
            Recipe::Known(data) => data.clone().computed(),
            Recipe::Input(slot, inner) => {
                let was_sure = self.doubt.is_none();
                let made = self.execute_recipe(inner, false);
                if made.is_err() || (was_sure && self.doubt.is_some()) {
                    self.push_branch_input(*slot, Vec::new(), false);
                }
                // A promise is represented by the value in it, which has a slot of its own.
                if matches!(**inner, Recipe::Input(..)) { made? } else { self.note_input(*slot, made?.data) }
            }
            Recipe::Constant(var) => self.global(*var).data.computed(),
            Recipe::Library(path, args) => {
                let (args, operation) = (all(self, args)?, self.library.function(path));
                let operation = operation.ok_or_else(|| Exit::Fail(format!("what `{path}` does is not known")))?;
                self.apply_function(self.goal.at, *path, operation, &args)?
            }
            Recipe::Zero(ty) => self.zero(ty, 0).data.computed(),
            Recipe::Repeated { item, count, is_frozen } => {
                let item = self.execute_recipe(item, false)?;
                let copy = || if self.semantics.objects.copies_structs { item.copied() } else { item.clone() };
                let items = std::iter::repeat_with(copy).take(*count).collect::<Vec<_>>().into();
                Data::List(Rc::new(List { items, is_frozen: *is_frozen })).computed()
            }
            Recipe::Buffer(length) => strings::buffer(Some(&"a".repeat(*length))).computed(),
            Recipe::List(items) => Data::list(all(self, items)?).computed(),
            Recipe::FrozenList(items) => {
                Data::List(Rc::new(List { items: all(self, items)?.into(), is_frozen: true })).computed()
            }
            Recipe::Written(node) => {
                let was_replay = std::mem::replace(&mut self.is_replay, true);
                let value = self.within(Frame::default(), |this| this.evaluate(*node));
                self.is_replay = was_replay;
                value?
            }
            Recipe::Failing(inner) | Recipe::Throwing(inner) => self.execute_recipe(inner, false)?,
            Recipe::Table { keys, values, is_frozen } => {
                let keys = all(self, keys)?;
                let is_set = values.is_none();
                let values = values.as_ref().map_or(Ok(keys.clone()), |values| all(self, values))?;
                Data::table(keys.into_iter().zip(values).collect(), is_set, *is_frozen).computed()
            }
            Recipe::Optional(inner) => Data::Optional(all(self, inner)?.pop().map(Rc::new)).computed(),
            Recipe::Mock { ty, mocked, names, values } => {
                let fields = RefCell::new(names.iter().copied().zip(all(self, values)?).collect());
                let mock = Object { ty: *ty, fields, is_mock: true, mocked: mocked.clone(), ..Default::default() };
                if self.behaviour.collaborators.mocks_functions {
                    mock.order.replace(names.clone());
                }
                Data::Object(Rc::new(mock)).computed()
            }
            Recipe::Prepared(object, addition, args) => {
                let object = self.execute_recipe(object, false)?;
                let args = all(self, args)?;
                self.prepare(&object, addition, args)?;
                object
            }
            Recipe::Record { ty, names, values } => {
                Data::record(*ty, names.iter().copied().zip(all(self, values)?)).computed()
            }
            Recipe::AddressOf(inner) => operators::address_of(self.execute_recipe(inner, false)?),
            Recipe::Stub(results) => {
                let result = match &all(self, results)?[..] {
                    [] => Data::Undefined.constant(),
                    [only] => only.clone(),
                    several => Data::Tuple(several.into()).computed(),
                };
                Data::Stub(Rc::new(result)).computed()
            }
            Recipe::Checked(call) => match self.execute_recipe(call, false)?.data {
                Data::Tuple(results) if matches!(results[..], [_, Value { data: Data::Null, .. }]) => {
                    results[0].clone()
                }
                _ => return Err(Exit::Throw(Value::default())),
            },
            Recipe::New { ty, constructor, outer, args } => {
                let outer = outer.as_deref().map(|outer| self.execute_recipe(outer, false)).transpose()?;
                let args = all(self, args)?;
                self.start(is_subject);
                self.instantiate(*ty, *constructor, outer, args)?
            }
            Recipe::Served(route, args) => {
                let args = all(self, args)?;
                self.serve(route, args)?
            }
            Recipe::Applied(function, args) => {
                let args = all(self, args)?;
                let function = self.execute_recipe(function, is_subject)?;
                self.call_awaited(self.goal.at, &function, args)?
            }
            Recipe::Call { function, receiver, args } => {
                let receiver = receiver.as_deref().map(|receiver| self.execute_recipe(receiver, false)).transpose()?;
                let args = all(self, args)?;
                let function = receiver.as_ref().map_or(*function, |receiver| self.dispatch(*function, receiver));
                self.start(is_subject);
                self.invoke(function, receiver, None, args)?
            }
        })
    }
}
