//! Walks a call with concrete inputs, through constructors and the workspace's callees, to learn how it ends.
//!
//! Nothing is run. A condition that cannot be told is walked both ways, one walk each. Whatever may fail and cannot
//! be followed leaves a doubt, which keeps a test from being called finished.

mod calls;
mod collections;
mod expressions;
mod extensions;
mod globals;
mod goal;
mod library;
mod mocks;
mod objects;
mod operators;
mod statements;
mod texts;
mod value;
mod variables;

use std::cell::RefCell;
use std::rc::Rc;

pub use globals::Memory;
use goal::Watch;
pub use goal::{Goal, find_input, may_arrive};
use itertools::Itertools;
use lacuna_ir::{Jump, Node, NodeKey, Sym, TypeKey, VarKey};
use lacuna_language::Semantics;
use lacuna_language::behaviour::Behaviour;
use lacuna_language::library::Library;
use lacuna_semantic::resolve::Resolver;
pub use mocks::MockCall;
use rustc_hash::FxHashMap;
pub use value::{Data, List, Source, Value};

use super::inputs::{Addition, Choice, Recipe, Slot};

const MAX_STEPS: u32 = 6_000;
const MAX_CALL_DEPTH: u32 = 16;
const MAX_WALKS: usize = 12;

/// One way through the code.
pub struct Walk {
    pub end: End,
    /// The first thing on the way that may have gone otherwise.
    pub doubt: Option<String>,
    /// The inputs that steered it, in order.
    pub leads: Vec<BranchInput>,
    /// If it came to the site, how many leads there were by then.
    pub visit: Option<usize>,
    /// Grows with each input that is built and each guard that is passed.
    pub progress: usize,
    /// The slot that the goal's input came from, or else the values that hold that input.
    pub input: Result<Slot, Vec<BranchInput>>,
    /// Whether that input had the value that is wanted, if that can be told.
    pub is_as_wanted: Option<bool>,
    /// Where it threw, or returned an error.
    pub failures: Vec<NodeKey>,
    /// The fields of inputs that it read, and that hold no input themselves.
    pub state: Vec<Field>,
    /// The answers that mocks gave.
    pub answers: Vec<Slot>,
    pub calls: Vec<MockCall>,
    /// It came into the goal's function.
    pub is_entered: bool,
    pub steps: u32,
}

/// A field of the object in a slot.
pub type Field = (Slot, TypeKey, Sym);

pub enum End {
    Returns(Value),
    Throws(Value),
    /// The inputs could not be built, or the code would fail on them by accident.
    Fails(String),
    /// It went where it cannot be followed.
    Lost(String),
}

/// An input that decided something, and values that may decide it otherwise.
pub struct BranchInput {
    pub slot: Slot,
    pub tries: Vec<Choice>,
    /// What decided was worked out from the input.
    pub is_derived: bool,
}

/// Why a statement or an expression did not come to its end.
enum Exit {
    Return(Value),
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
    /// The values of what is matched, tested or looped over. Variables that stand for a part of one read it here.
    subjects: RefCell<FxHashMap<NodeKey, (Value, Value)>>,
    deferred: RefCell<Vec<NodeKey>>,
    this: Option<Value>,
    outer: Option<Rc<Frame>>,
}

struct PathExecutor<'a> {
    resolver: &'a Resolver<'a>,
    memory: &'a Memory,
    behaviour: &'static Behaviour,
    semantics: &'static Semantics,
    library: &'static Library,
    frame: Rc<Frame>,
    globals: FxHashMap<VarKey, Value>,
    /// The answers to conditions that cannot be told: first those that are given, then those made up on the way.
    guesses: Vec<bool>,
    guessed: usize,
    steps: u32,
    depth: u32,
    goal: Goal<'a>,
    watch: Watch,
    /// It follows a call in an existing test.
    is_replay: bool,
    /// The subject itself is running, and no longer what builds its inputs.
    in_subject: bool,
    /// An error's message is being put together, which is trusted not to fail.
    in_message: bool,
    doubt: Option<String>,
    leads: Vec<BranchInput>,
    state: Vec<Field>,
    answers: Vec<Slot>,
    calls: Vec<MockCall>,
}

/// What walks have to go by.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub resolver: &'a Resolver<'a>,
    pub memory: &'a Memory,
}

/// Every way in which a call may go, as far as there are few.
pub fn walks<'a>(ground: Ground<'a>, call: &Recipe, goal: Goal<'a>) -> Vec<Walk> {
    each_way(ground, goal, |executor| executor.follow(call, true))
}

fn each_way<'a>(ground: Ground<'a>, goal: Goal<'a>, start: impl Fn(&mut PathExecutor<'a>) -> Flow) -> Vec<Walk> {
    let mut walks: Vec<Walk> = Vec::new();
    let mut pending = vec![Vec::new()];
    while let Some(guesses) = pending.pop() {
        let given = guesses.len();
        let mut executor = PathExecutor::new(ground, goal, guesses);
        let end = match start(&mut executor) {
            Ok(value) => End::Returns(value),
            Err(Exit::Throw(error)) if executor.in_subject => End::Throws(error),
            Err(Exit::Throw(_)) => End::Fails("what builds its inputs rejects the values that were tried".into()),
            Err(Exit::Fail(reason)) => End::Fails(reason),
            Err(Exit::Lost(reason)) => End::Lost(reason),
            Err(_) => End::Lost("it jumps to a label".into()),
        };
        pending.extend((given..executor.guesses.len()).rev().map(|turn| [&executor.guesses[..turn], &[true]].concat()));
        if walks.len() + 1 == MAX_WALKS && !pending.is_empty() {
            executor.doubt("too many of its conditions depend on values that are not known".into());
            pending.clear();
        }
        // No other way could take the doubt away, or do more than get there.
        if executor.doubt.is_some() && executor.watch.visit.is_some() && !matches!(end, End::Fails(_)) {
            pending.clear();
        }
        let steered =
            executor.leads.iter().map(|lead| lead.slot).chain(executor.answers.iter().copied()).unique().count();
        let steered = (steered + executor.answers.len()).min(99);
        let progress = steered + 100 * (usize::from(executor.in_subject) + executor.watch.nearest);
        let is_entered = executor.watch.nearest > 0;
        let PathExecutor {
            doubt,
            leads,
            state,
            answers,
            calls,
            steps,
            watch: Watch { visit, input, is_as_wanted, failures, .. },
            ..
        } = executor;
        walks.push(Walk {
            end,
            progress,
            doubt,
            leads,
            visit,
            input: input.unwrap_or(Err(Vec::new())),
            is_as_wanted,
            failures,
            state,
            answers,
            calls,
            is_entered,
            steps,
        });
    }
    walks
}

impl<'a> PathExecutor<'a> {
    fn new(Ground { resolver, memory }: Ground<'a>, goal: Goal<'a>, guesses: Vec<bool>) -> Self {
        PathExecutor {
            resolver,
            memory,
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
            watch: Watch::default(),
            is_replay: false,
            in_subject: false,
            in_message: false,
            doubt: None,
            leads: Vec::new(),
            state: Vec::new(),
            answers: Vec::new(),
            calls: Vec::new(),
        }
    }

    /// The rules of the language that `node` is written in. A path may lead from Kotlin into Java and back.
    fn behaviour_at(&self, node: NodeKey) -> &'static Behaviour {
        self.resolver.program.language(node.file).behaviour
    }

    fn node(&self, node: NodeKey) -> &'a Node {
        &self.resolver.code(node.file)[node.id]
    }

    /// The start of a node's text, to name it in a reason.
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

    fn doubt(&mut self, reason: String) -> Value {
        if !self.in_message {
            self.doubt.get_or_insert(reason);
        }
        Value::default()
    }

    fn may_fail(&mut self, node: NodeKey) -> Value {
        if self.doubt.is_some() { Value::default() } else { self.doubt(format!("{} may fail", self.quote(node))) }
    }

    /// The code fails at `node` because of what `culprit` is.
    fn fail<T>(&mut self, node: NodeKey, culprit: &Value) -> Flow<T> {
        self.lead(culprit, Vec::new());
        Err(Exit::Fail(format!("{} would fail on the inputs that were tried", self.quote(node))))
    }

    fn lead(&mut self, value: &Value, tries: Vec<Choice>) {
        if let Some(slot) = value.source.slot().filter(|_| !self.in_message) {
            self.leads.push(BranchInput { slot, tries, is_derived: matches!(value.source, Source::Computed(_)) });
        }
    }

    fn guess(&mut self) -> bool {
        if self.guessed == self.guesses.len() {
            self.guesses.push(false);
        }
        self.guessed += 1;
        self.guesses[self.guessed - 1]
    }

    fn holds(&mut self, value: &Value) -> bool {
        if matches!(value.source, Source::Input(_) | Source::LengthOf(_)) {
            self.lead(value, Vec::new());
        }
        value.data.is_truthy().unwrap_or_else(|| self.guess())
    }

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

    fn prepare(&mut self, object: &Value, addition: &Addition, mut args: Vec<Value>) -> Flow<()> {
        match *addition {
            Addition::Call(method, _) => {
                let result = self.invoke(self.dispatch(method, object), Some(object.clone()), None, args)?;
                let last = if let Data::Tuple(results) = &result.data { results.last() } else { Some(&result) };
                let is_refused = matches!(last, Some(Value { data: Data::Error { .. }, .. }));
                if is_refused { Err(Exit::Throw(result)) } else { Ok(()) }
            }
            Addition::Set(name) | Addition::Answer { name, .. } => {
                self.set_field(self.goal.at, object, name, args.pop().unwrap_or_default())
            }
        }
    }

    /// Builds an input, or makes the call under test.
    fn follow(&mut self, recipe: &Recipe, is_subject: bool) -> Flow {
        let all = |this: &mut Self, parts: &[Recipe]| -> Flow<Vec<Value>> {
            parts.iter().map(|part| this.follow(part, false)).collect()
        };
        Ok(match recipe {
            Recipe::Known(data) => data.clone().computed(),
            Recipe::Input(slot, inner) => {
                let was_sure = self.doubt.is_none();
                let made = self.follow(inner, false);
                if made.is_err() || (was_sure && self.doubt.is_some()) {
                    self.leads.push(BranchInput { slot: *slot, tries: Vec::new(), is_derived: false });
                }
                // A promise stands for the value in it, which has a slot of its own.
                if matches!(**inner, Recipe::Input(..)) { made? } else { made?.data.from(Source::Input(*slot)) }
            }
            Recipe::Constant(var) => self.global(*var).data.computed(),
            Recipe::Zero(ty) => self.zero(ty, 0).data.computed(),
            Recipe::Repeated { item, count, is_frozen } => {
                let items = vec![self.follow(item, false)?; *count].into();
                Data::List(Rc::new(List { items, is_frozen: *is_frozen })).computed()
            }
            Recipe::Buffer(length) => texts::buffer(Some(&"a".repeat(*length))).computed(),
            Recipe::List(items) => Data::list(all(self, items)?).computed(),
            Recipe::Table { keys, values, is_frozen } => {
                let (keys, is_set) = (all(self, keys)?, values.is_none());
                let values = values.as_ref().map_or(Ok(keys.clone()), |values| all(self, values))?;
                Data::table(keys.into_iter().zip(values).collect(), is_set, *is_frozen).computed()
            }
            Recipe::Optional(inner) => Data::Optional(all(self, inner)?.pop().map(Rc::new)).computed(),
            Recipe::Mock { ty, names, values } => {
                let fields = RefCell::new(names.iter().copied().zip(all(self, values)?).collect());
                Data::Object(Rc::new(value::Object { ty: *ty, fields, is_mock: true, ..Default::default() })).computed()
            }
            Recipe::Prepared(object, addition, args) => {
                let (object, args) = (self.follow(object, false)?, all(self, args)?);
                self.prepare(&object, addition, args)?;
                object
            }
            Recipe::Record { ty, names, values } => {
                Data::record(*ty, names.iter().copied().zip(all(self, values)?)).computed()
            }
            Recipe::AddressOf(inner) => operators::address_of(self.follow(inner, false)?),
            Recipe::Stub(results) => {
                let result = match &all(self, results)?[..] {
                    [] => Data::Undefined.constant(),
                    [only] => only.clone(),
                    several => Data::Tuple(several.into()).computed(),
                };
                Data::Stub(Rc::new(result)).computed()
            }
            Recipe::Checked(call) => match self.follow(call, false)?.data {
                Data::Tuple(results) if matches!(results[..], [_, Value { data: Data::Null, .. }]) => {
                    results[0].clone()
                }
                _ => return Err(Exit::Throw(Value::default())),
            },
            Recipe::New { ty, constructor, outer, args } => {
                let outer = outer.as_deref().map(|outer| self.follow(outer, false)).transpose()?;
                let args = all(self, args)?;
                self.in_subject = is_subject;
                self.instantiate(*ty, *constructor, outer, args)?
            }
            Recipe::Call { function, receiver, args } => {
                let receiver = receiver.as_deref().map(|receiver| self.follow(receiver, false)).transpose()?;
                let args = all(self, args)?;
                let function = receiver.as_ref().map_or(*function, |receiver| self.dispatch(*function, receiver));
                self.in_subject = is_subject;
                self.invoke(function, receiver, None, args)?
            }
        })
    }
}
