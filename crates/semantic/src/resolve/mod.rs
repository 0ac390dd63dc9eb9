//! Resolves names, types and calls across the workspace, using only the lowered code.
//!
//! A [`Program`] holds all files. A [`Resolver`] answers queries about it on demand: what a name refers to
//! ([`Symbol`]), the static type of an expression ([`Ty`]), and what a call runs ([`Callee`]). It is not a type
//! checker: any result may be "unknown", and callers then choose the outcome that raises no false alarm.

mod arguments;
mod arrangement;
mod calls;
mod closed;
mod edits;
mod expressions;
mod extensions;
mod file_ids;
mod fixtures;
mod generics;
mod hierarchy;
mod imports;
mod library;
mod members;
mod names;
mod overloads;
mod packages;
mod plugins;
mod profiles;
mod program;
mod reads;
mod receivers;
mod reports;
mod results;
mod schemas;
mod shapes;
mod variables;
mod written;

use std::cell::{Cell, RefCell};
use std::collections::hash_map::{Entry, HashMap};
use std::hash::Hash;
use std::rc::Rc;

pub use arguments::takes;
pub use closed::{Subtype, Variant};
pub(crate) use edits::differences;
pub use edits::{Edits, Extent, Summary, redeclared_functions};
pub use fixtures::Supplier;
pub use generics::Arguments;
use lacuna_ir::{Binding, FileId, FuncKey, Key, NodeKey, Parent, Sym, TypeKey, VarKey};
use lacuna_language::Semantics;
pub use library::{alternatives, simple_name};
pub use names::Space;
pub use overloads::{MANY_OVERLOADS, first_parameter, same_signature};
pub use program::{Change, Outdated, Program};
pub use reads::{LookupHash, Reads};
pub use reports::{Binding as ReportBinding, MeasuredModule};
pub use results::{Callee, Symbol, Ty, Tys};
use rustc_hash::FxHashMap;
pub use shapes::{Shape, ShapeField};

/// How deeply queries may nest. A deeper query returns "unknown", which protects the stack.
const MAX_DEPTH: u32 = 400;

/// Answers queries on demand and caches the results. Create one for a piece of work, such as one file, and drop it
/// afterwards. Index it with a key to get a node or a declaration.
pub struct Resolver<'p> {
    pub program: &'p Program,
    depth: Cell<u32>,
    file_names: Memo<(FileId, Sym, Space), Option<Symbol>>,
    exports: Memo<(FileId, Sym, Space), Option<Symbol>>,
    modules: Memo<(FileId, Sym), Option<Symbol>>,
    imports: Memo<FileId, Rc<[Option<Sym>]>>,
    globals: Memo<FileId, Rc<HashMap<Sym, Vec<Binding>>>>,
    symbols: Memo<NodeKey, Option<Symbol>>,
    expressions: Memo<NodeKey, Ty>,
    variables: Memo<VarKey, Ty>,
    results: Memo<FuncKey, Ty>,
    underlying: Memo<TypeKey, Ty>,
    callees: Memo<NodeKey, Callee>,
    lineages: Table<TypeKey, Tys>,
    methods: Memo<TypeKey, Rc<[FuncKey]>>,
    methods_by_name: Memo<TypeKey, Rc<hierarchy::MethodsByName>>,
    lambda_receivers: Memo<FuncKey, Option<Ty>>,
    free_functions: Memo<(FileId, Sym), Rc<[FuncKey]>>,
    overloads: Memo<(TypeKey, Sym), Rc<overloads::Overloads>>,
    members: Memo<(TypeKey, Sym, Space), Option<Symbol>>,
    collaborators: Memo<TypeKey, bool>,
    fixtures: Memo<Key<Parent>, Rc<[fixtures::Fixture]>>,
}

type Table<K, V> = RefCell<FxHashMap<K, V>>;

/// A cache of query results. They are stored outside the hash table, so that it stays small and each query searches it
/// once.
struct Memo<K, V> {
    places: Table<K, u32>,
    answers: RefCell<Vec<V>>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo { places: RefCell::default(), answers: RefCell::default() }
    }
}

impl<'p> Resolver<'p> {
    pub fn new(program: &'p Program) -> Self {
        Resolver {
            program,
            depth: Cell::default(),
            file_names: Memo::default(),
            exports: Memo::default(),
            modules: Memo::default(),
            imports: Memo::default(),
            globals: Memo::default(),
            overloads: Memo::default(),
            symbols: Memo::default(),
            expressions: Memo::default(),
            variables: Memo::default(),
            results: Memo::default(),
            underlying: Memo::default(),
            callees: Memo::default(),
            lineages: Table::default(),
            methods: Memo::default(),
            methods_by_name: Memo::default(),
            lambda_receivers: Memo::default(),
            free_functions: Memo::default(),
            members: Memo::default(),
            collaborators: Memo::default(),
            fixtures: Memo::default(),
        }
    }

    pub fn semantics(&self, file: FileId) -> &'static Semantics {
        self.program.language(file).semantics
    }

    /// Caches [`crate::layers::is_collaborator`], which the generator asks for every value that it builds.
    pub(crate) fn remember_collaborator(&self, ty: TypeKey, find: impl FnOnce() -> bool) -> bool {
        self.remember(&self.collaborators, ty, find)
    }

    /// Returns the cached result for `key`, or computes it. A recursive query gets the default value, which ends every
    /// cycle.
    fn remember<K: Copy + Eq + Hash, V: Clone + Default>(
        &self,
        memo: &Memo<K, V>,
        key: K,
        find: impl FnOnce() -> V,
    ) -> V {
        let place = match memo.places.borrow_mut().entry(key) {
            Entry::Occupied(known) => return memo.answers.borrow()[*known.get() as usize].clone(),
            Entry::Vacant(_) if self.depth.get() >= MAX_DEPTH => return V::default(),
            Entry::Vacant(entry) => *entry.insert(memo.answers.borrow().len() as u32) as usize,
        };
        memo.answers.borrow_mut().push(V::default());
        self.depth.update(|depth| depth + 1);
        let answer = find();
        self.depth.update(|depth| depth - 1);
        memo.answers.borrow_mut()[place] = answer.clone();
        answer
    }
}
