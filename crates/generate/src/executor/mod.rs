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
mod client;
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
mod executions;
mod expressions;
mod extensions;
mod facts;
mod globals;
mod goal;
mod invocations;
mod json_schema;
mod library;
mod mocks;
mod objects;
mod operations;
mod operators;
mod positions;
mod promises;
mod publishers;
mod recipes;
mod required;
mod route_blocks;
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
mod unknowns;
mod untyped_stubs;
mod usage;
mod value;
mod value_objects;
mod variables;
mod wanted;

use std::cell::RefCell;
use std::rc::Rc;

pub use ambient::AmbientUse;
pub use client::Outgoing;
pub use equality::data_constructor;
pub use exchange::{ContextKey, StoredValue, usual_method};
pub use executions::{Execution, execute};
pub use facts::Fact;
pub use globals::ExecutionCache;
use goal::GoalTracker;
pub use goal::{Goal, find_input, may_arrive};
use lacuna_ir::{FuncKey, Jump, Node, NodeKey, Sym, TypeKey, VarKey};
use lacuna_language::Semantics;
use lacuna_language::behaviour::Behaviour;
use lacuna_language::library::{Family, Library};
use lacuna_semantic::resolve::{Resolver, Ty};
pub use promises::settled;
pub use publishers::Subscription;
pub use routes::status_in;
use rustc_hash::FxHashMap;
pub use scenario::{PathRun, Reader, run_path};
pub use strings::NOT_A_NUMBER;
pub use structures::status_of;
pub use stubs::{Answers, StubbedCall};
pub use times::era_of;
pub use trace::{Point, Refusal, Trace};
pub use unknowns::Unknowns;
pub use untyped_stubs::ITSELF;
pub use usage::Usage;
pub use value::{Data, ForeignOrigin, List, Object, Source, TUPLE, Value};

use super::inputs::{Choice, Slot};

const MAX_STEPS: u32 = 6_000;
const MAX_CALL_DEPTH: u32 = 16;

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
    /// The branch is in the call under test, and not in what builds its inputs.
    pub in_subject: bool,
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
    /// The values that a generator has yielded.
    yielded: RefCell<Vec<Value>>,
    this: Option<Value>,
    outer: Option<Rc<Frame>>,
    /// How many branch inputs had been recorded when the call started.
    first_input: usize,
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
    /// An input that has been built already is not built again.
    reuses_inputs: bool,
    /// The function under test is running, as opposed to the code that builds its inputs.
    in_subject: bool,
    /// An error's message is being built, which is assumed not to fail.
    in_message: bool,
    /// The first doubt that has come up while the current message was built.
    doubt_in_message: Option<String>,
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
            reuses_inputs: false,
            in_subject: false,
            in_message: false,
            doubt_in_message: None,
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
        if self.in_message { &mut self.doubt_in_message } else { &mut self.doubt }.get_or_insert(reason);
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
        self.trace.ends_without_input = false;
        self.branch_inputs.push(BranchInput {
            slot,
            tries,
            is_derived,
            at: self.trace.last_node,
            in_subject: self.in_subject,
        });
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
        let truth = match &value.data {
            _ if !self.semantics.operators.empty_is_false => value.data.is_truthy(),
            Data::List(_) | Data::Map(_) | Data::Opaque(Family::List | Family::Map) => {
                let length = self.length(value);
                self.note_comparison(&length, &Data::Int(0).constant());
                length.data.is_truthy()
            }
            Data::Decimal(number, _) => Some(*number != 0.0),
            Data::Opaque(_) => None,
            Data::Object(object) if object.ty.is_some_and(|ty| self.defines_truth(ty)) => None,
            data => data.is_truthy(),
        };
        let outcome = truth.unwrap_or_else(|| {
            self.note_unknown_condition(value);
            self.guess()
        });
        self.note_decision(outcome)
    }

    /// Whether a class decides for itself if its instances count as true.
    fn defines_truth(&self, class: lacuna_ir::TypeKey) -> bool {
        ["__bool__", "__len__"].iter().any(|&name| !self.resolver.members_named(class, name.into()).is_empty())
    }

    /// Runs `work` in a new call frame.
    fn within<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        if self.depth == MAX_CALL_DEPTH {
            return Err(Exit::Lost("its calls go too deep to follow".into()));
        }
        let caller =
            std::mem::replace(&mut self.frame, Rc::new(Frame { first_input: self.branch_inputs.len(), ..frame }));
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        self.frame = caller;
        result
    }
}
