//! Resolves names, types and calls across the workspace, on the neutral form alone.
//!
//! Every answer may be "unknown", and callers lean to the side on which no false alarm is raised.

mod arguments;
mod calls;
mod closed;
mod expressions;
mod extensions;
mod generics;
mod hierarchy;
mod imports;
mod library;
mod meaning;
mod members;
mod names;
mod overloads;
mod profiles;
mod program;
mod receivers;
mod variables;
mod written;

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::ops::Index;
use std::rc::Rc;

pub use arguments::takes;
pub use closed::{Subtype, Variant};
pub use generics::Arguments;
pub use library::{alternatives, simple_name};
pub use meaning::*;
pub use names::Space;
pub use overloads::same_signature;
pub use program::{Change, Outdated, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::Semantics;
use crate::model::*;

/// How many questions may be open at once. Beyond it the answer is "unknown", and the stack is safe.
const MAX_DEPTH: u32 = 400;

/// Answers on demand and remembers. Make one for a piece of work, such as one file, and drop it afterwards.
/// Index it with a key to get a node or a declaration.
pub struct Resolver<'p> {
    pub program: &'p Program,
    reads: RefCell<FxHashSet<FileId>>,
    last_read: Cell<Option<FileId>>,
    depth: Cell<u32>,
    file_names: Memo<(FileId, Sym, Space), Option<Symbol>>,
    exports: Memo<(FileId, Sym, Space), Option<Symbol>>,
    modules: Memo<(FileId, Sym), Option<Symbol>>,
    symbols: Memo<NodeKey, Option<Symbol>>,
    expressions: Memo<NodeKey, Ty>,
    variables: Memo<VarKey, Ty>,
    results: Memo<FuncKey, Ty>,
    underlying: Memo<TypeKey, Ty>,
    callees: Memo<NodeKey, Callee>,
    lineages: Memo<TypeKey, Tys>,
    methods: Memo<TypeKey, Rc<[FuncKey]>>,
    lambda_receivers: Memo<FuncKey, Option<Ty>>,
    free_functions: Memo<(FileId, Sym), Rc<[FuncKey]>>,
    members: Memo<(TypeKey, Sym, Space), Option<Symbol>>,
}

type Memo<K, V> = RefCell<FxHashMap<K, V>>;

impl<'p> Resolver<'p> {
    pub fn new(program: &'p Program) -> Self {
        Resolver {
            program,
            reads: RefCell::default(),
            last_read: Cell::default(),
            depth: Cell::default(),
            file_names: Memo::default(),
            exports: Memo::default(),
            modules: Memo::default(),
            symbols: Memo::default(),
            expressions: Memo::default(),
            variables: Memo::default(),
            results: Memo::default(),
            underlying: Memo::default(),
            callees: Memo::default(),
            lineages: Memo::default(),
            methods: Memo::default(),
            lambda_receivers: Memo::default(),
            free_functions: Memo::default(),
            members: Memo::default(),
        }
    }

    /// A file's code. Going through here notes that the work at hand depends on the file.
    pub fn code(&self, file: FileId) -> &'p Code {
        if self.last_read.replace(Some(file)) != Some(file) {
            self.reads.borrow_mut().insert(file);
        }
        self.program.code(file)
    }

    pub fn semantics(&self, file: FileId) -> &'static Semantics {
        self.program.language(file).semantics
    }

    /// The files that any answer so far depends on.
    pub fn into_reads(self) -> FxHashSet<FileId> {
        self.reads.into_inner()
    }

    /// A question that leads back to itself gets the default answer there, which ends every kind of cycle.
    fn remember<K: Copy + Eq + Hash, V: Clone + Default>(
        &self,
        memo: &Memo<K, V>,
        key: K,
        find: impl FnOnce() -> V,
    ) -> V {
        if let Some(known) = memo.borrow().get(&key) {
            return known.clone();
        }
        if self.depth.get() >= MAX_DEPTH {
            return V::default();
        }
        memo.borrow_mut().insert(key, V::default());
        self.depth.update(|depth| depth + 1);
        let answer = find();
        self.depth.update(|depth| depth - 1);
        memo.borrow_mut().insert(key, answer.clone());
        answer
    }
}

impl<Id: Copy> Index<Key<Id>> for Resolver<'_>
where
    Code: Index<Id>,
{
    type Output = <Code as Index<Id>>::Output;

    fn index(&self, key: Key<Id>) -> &Self::Output {
        &self.code(key.file)[key.id]
    }
}
