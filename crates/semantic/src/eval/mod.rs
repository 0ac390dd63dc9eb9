//! The constant evaluator. It computes the values of expressions without running them: constants across files, and the
//! arguments that tests pass to the code under test.
//!
//! Any result may be unknown. If a value depends on something outside the expression, such as a parameter or the
//! iteration of a loop, it carries an [`Open`] question. [`Evaluator::explore`] then evaluates the expression once for
//! each possible answer.
//!
//! ```text
//! const LIMIT = 10 * 2
//! check(LIMIT + 1)                 the argument is Int(21)
//! for (n of [1, 2]) check(n)       Unknown(Round), which explores to Int(1) and Int(2)
//! ```
//!
//! The operators are in [`scalar`], which the test generator's path executor uses too.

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

/// How deeply evaluations may nest, counted across variables and calls.
const MAX_DEPTH: u32 = 150;
/// How many nodes one evaluation may visit.
const MAX_STEPS: u32 = 100_000;
/// A string or list that a library call builds is represented by its length alone if it is longer than this.
const MAX_ITEMS: usize = 1024;

/// The known values of variables and of `this`. Any other variable is evaluated from its declaration.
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

/// Evaluates expressions and caches the results, so create one for each piece of work and then drop it.
pub struct Evaluator<'r> {
    pub resolver: &'r Resolver<'r>,
    depth: Cell<u32>,
    /// The number of nodes visited since this evaluator was created.
    steps: Cell<u64>,
    /// The value of `steps` at which the current evaluation gives up.
    last_step: Cell<u64>,
    /// The functions that are being run, innermost last.
    running: RefCell<Vec<FuncKey>>,
    /// The answers to open questions that the current exploration is trying.
    exploration: RefCell<Option<explore::Answers>>,
    /// Increases whenever a result depends on an exploration's answer or on a step limit. Such a result is not cached.
    influences: Cell<u64>,
    /// The cached constants, by their node and by the value of `assumes_success` at the time.
    cached_constants: Memo<(NodeKey, bool), Value>,
    /// For a variable and a file, the assignments and calls in that file that may change the variable.
    mutations: Memo<(VarKey, FileId), Rc<[NodeId]>>,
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
            cached_constants: RefCell::default(),
            mutations: RefCell::default(),
            written_fields: RefCell::default(),
        }
    }

    /// The value that an expression has whenever it runs.
    pub fn constant(&self, node: NodeKey) -> Value {
        let question = (node, self.assumes_success());
        if let Some(known) = self.cached_constants.borrow().get(&question) {
            return known.clone();
        }
        let influences = self.influences.get();
        let value = self.value(node, &Env::default());
        if influences == self.influences.get() {
            self.cached_constants.borrow_mut().insert(question, value.clone());
        }
        value
    }

    /// The value of an expression, given those of some variables.
    pub fn value(&self, node: NodeKey, env: &Env) -> Value {
        self.bounded(|| self.expression(node, env))
    }

    /// Like [`Self::value`], but uses the cache if no variable is bound. This saves time on large tables that are read
    /// often.
    fn cached_value(&self, node: NodeKey, env: &Env) -> Value {
        if env.is_empty() { self.constant(node) } else { self.value(node, env) }
    }

    /// Runs `evaluate` as one step, or returns an unknown value if the limit on depth or steps is reached.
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
