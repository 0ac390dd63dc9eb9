//! Works out what expressions come to without running them: constants across files, and the values that tests build.
//!
//! Anything may come out unknown. A value that hangs on something outside the expression, such as a parameter or the
//! round of a loop, says so with an [`Open`] question, and [`Evaluator::explore`] tries each answer.

mod calls;
mod composites;
mod effects;
mod explore;
mod expressions;
mod library;
mod operators;
pub mod scalar;
mod statements;
mod types;
mod value;
mod variables;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use explore::{Arguments, Attempt, Open, Until};
use lacuna_ir::{FileId, FuncKey, NodeId, NodeKey, Sym, TypeKey, VarKey};
use lacuna_language::library::Library;
use lacuna_language::rules::Uninitialized;
use rustc_hash::FxHashMap;
pub use value::{Record, Value};

use crate::resolve::Resolver;

/// How deeply expressions may be open at once, across variables and calls.
const MAX_DEPTH: u32 = 150;
/// How many nodes one evaluation may visit.
const MAX_STEPS: u32 = 100_000;
/// Longer texts and lists that a library builds are known by their length alone.
const MAX_ITEMS: usize = 1024;

/// The variables whose values are given. Others are derived from their declarations.
#[derive(Clone, Debug, Default)]
pub struct Env {
    vars: FxHashMap<VarKey, Value>,
    pub this: Option<Value>,
}

impl Env {
    pub fn bind(&mut self, var: VarKey, value: Value) {
        self.vars.insert(var, value);
    }

    fn is_empty(&self) -> bool {
        self.vars.is_empty() && self.this.is_none()
    }
}

/// Like a resolver, it remembers: make one for a piece of work.
pub struct Evaluator<'r> {
    pub resolver: &'r Resolver<'r>,
    depth: Cell<u32>,
    /// Counts on from one evaluation to the next.
    steps: Cell<u64>,
    last_step: Cell<u64>,
    /// The functions that are being run, innermost last.
    running: RefCell<Vec<FuncKey>>,
    /// The answers that are being tried.
    exploration: RefCell<Option<explore::Answers>>,
    /// Goes up whenever a result may have been shaped by something other than the code: an answer or a limit.
    influences: Cell<u64>,
    /// By the node, and by whether checks on the way were taken to pass.
    settled: Memo<(NodeKey, bool), Value>,
    touches: Memo<(VarKey, FileId), Rc<[NodeId]>>,
    written_fields: Memo<TypeKey, Rc<[Sym]>>,
}

type Memo<K, V> = RefCell<FxHashMap<K, V>>;

impl<'r> Evaluator<'r> {
    pub fn new(resolver: &'r Resolver<'r>) -> Self {
        Evaluator {
            resolver,
            depth: Cell::default(),
            steps: Cell::default(),
            last_step: Cell::default(),
            running: RefCell::default(),
            exploration: RefCell::default(),
            influences: Cell::default(),
            settled: RefCell::default(),
            touches: RefCell::default(),
            written_fields: RefCell::default(),
        }
    }

    /// The value that an expression has whenever it runs.
    pub fn constant(&self, node: NodeKey) -> Value {
        let question = (node, self.assumes_success());
        if let Some(known) = self.settled.borrow().get(&question) {
            return known.clone();
        }
        let influences = self.influences.get();
        let value = self.value(node, &Env::default());
        if influences == self.influences.get() {
            self.settled.borrow_mut().insert(question, value.clone());
        }
        value
    }

    /// The value of an expression, given those of some variables.
    pub fn value(&self, node: NodeKey, env: &Env) -> Value {
        self.bounded(|| self.expression(node, env))
    }

    /// For an expression that may be large, and needed again and again.
    fn remembered(&self, node: NodeKey, env: &Env) -> Value {
        if env.is_empty() { self.constant(node) } else { self.value(node, env) }
    }

    fn bounded(&self, evaluate: impl FnOnce() -> Value) -> Value {
        if self.depth.get() == 0 {
            let of_exploration = self.exploration.borrow().as_ref().map_or(u64::MAX, |answers| answers.last_step);
            self.last_step.set(of_exploration.min(self.steps.get() + u64::from(MAX_STEPS)));
        }
        if self.depth.get() >= MAX_DEPTH || self.steps.get() >= self.last_step.get() {
            self.note_influence();
            return Value::UNKNOWN;
        }
        self.steps.update(|steps| steps + 1);
        self.depth.update(|depth| depth + 1);
        let value = evaluate();
        self.depth.update(|depth| depth - 1);
        value
    }

    fn note_influence(&self) {
        self.influences.update(|count| count + 1);
    }

    /// What is known of the standard library of a file's language.
    pub fn library(&self, file: FileId) -> &'static Library {
        self.resolver.program.language(file).library
    }

    /// Whether a variable of any type starts with a usable zero value in the language of `file`.
    fn has_zero_for_every_type(&self, file: FileId) -> bool {
        self.resolver.semantics(file).objects.uninitialized == Uninitialized::ZeroValue
    }
}
