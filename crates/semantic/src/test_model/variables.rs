//! Follows values through the locals, fields and set-up methods of one test file.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::{FileId, FileIr, FuncId, Node, NodeId, Origin, Parent, Step, Sym, UnaryOp, VarId, VarKey};
use lacuna_language::testing::Hook;
use rustc_hash::FxHashMap;

use super::Suite;
use crate::resolve::{Resolver, Symbol};

/// How many variables a value is followed through.
const MAX_STEPS: usize = 16;

/// Items grouped by the body of the innermost test around them, or by `None` outside all tests.
pub type ByTest<T> = HashMap<Option<FuncId>, Vec<T>>;

pub struct Variables<'a> {
    resolver: &'a Resolver<'a>,
    file: FileId,
    code: &'a FileIr,
    suite: &'a Suite,
    mentions: OnceCell<FxHashMap<VarKey, Vec<NodeId>>>,
    writes: RefCell<FxHashMap<VarKey, Option<Rc<ByTest<NodeId>>>>>,
    /// A cache of whether each variable holds only bare mocks. Every test asks, and computing it scans every test.
    pub(super) bare_mocks: RefCell<FxHashMap<VarKey, bool>>,
    /// A cache of the values that the file gives to each global.
    pub(super) replaced_globals: OnceCell<HashMap<Sym, Vec<NodeId>>>,
}

impl<'a> Variables<'a> {
    pub fn new(resolver: &'a Resolver<'a>, file: FileId, suite: &'a Suite) -> Self {
        Variables {
            resolver,
            file,
            code: resolver.code(file),
            suite,
            mentions: OnceCell::new(),
            writes: RefCell::default(),
            bare_mocks: RefCell::default(),
            replaced_globals: OnceCell::new(),
        }
    }

    /// The variable that a node refers to: directly, or as a field of the test's own class or suite.
    pub fn at(&self, node: NodeId) -> Option<VarKey> {
        let names_it = match self.code[node] {
            Node::Name { .. } => true,
            Node::Member { object, .. } => match self.resolver.symbol(self.file.at(object)) {
                Some(Symbol::Var(var)) => self.is_receiver(var),
                Some(Symbol::Type(_) | Symbol::Package(_) | Symbol::Module(_)) => true,
                _ => self.code[object] == Node::This,
            },
            _ => false,
        };
        match self.resolver.symbol(self.file.at(node)).filter(|_| names_it)? {
            Symbol::Var(var) => Some(var),
            _ => None,
        }
    }

    fn is_receiver(&self, var: VarKey) -> bool {
        let Parent::Function(method) = self.resolver[var].parent else { return false };
        self.resolver[var.to(method)].receiver == Some(var.id)
    }

    /// Each variable that the file refers to, with the referring nodes in source order.
    pub fn all(&self) -> &FxHashMap<VarKey, Vec<NodeId>> {
        self.mentions.get_or_init(|| {
            let spans = self.resolver.program.spans(self.file);
            let named = self.code.node_ids().filter(|&node| self.code[node].last_name().is_some());
            let mut mentions: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for node in named.sorted_by_key(|&node| spans[node].start) {
                self.at(node).into_iter().for_each(|var| mentions.entry(var).or_default().push(node));
            }
            mentions
        })
    }

    pub fn mentions(&self, var: VarKey) -> &[NodeId] {
        self.all().get(&var).map_or(&[], Vec::as_slice)
    }

    /// The expression that gave the variable at `used` its value, if that is certain.
    pub fn held(&self, used: NodeId) -> Option<NodeId> {
        let code = self.code;
        let var = self.at(used).filter(|var| var.file == self.file)?;
        let writes = self.writes(var)?;
        if writes.is_empty() {
            return self.first_value(var.id);
        }
        // Assignments in other tests do not count, because each test sets the variable itself or in its set-up.
        let is_set_up = |&owner: &FuncId| matches!(self.suite.hook(owner), Some(Hook::BeforeEach));
        let test = self.test_around(used).or(Some(code.owner(used)).filter(is_set_up))?;
        let (own, rest): (Vec<_>, Vec<_>) = self
            .tests_around(test)
            .filter_map(|around| writes.get(&around))
            .flatten()
            .partition(|&&write| code.owner(write) == test);
        let mut set_up = Vec::new();
        for write in rest {
            match self.suite.hook(code.owner(write))? {
                Hook::AfterEach => {}
                _ if !self.serves(code.owner(write), test) => {}
                _ => set_up.push(write),
            }
        }
        let spans = self.resolver.program.spans(self.file);
        let last = match (&own[..], &set_up[..]) {
            ([], &[only]) => only,
            (&[only], _) if spans[only].end <= spans[used].start => only,
            _ => return None,
        };
        let is_plain = code.parent(last) == code[code.owner(last)].body;
        match code[last] {
            Node::Assign { target, op: None, value } if is_plain && self.at(target) == Some(var) => Some(value),
            _ => None,
        }
    }

    /// The assignments to a variable, grouped by test. `None` if its address is taken, so that a pointer may write to
    /// it.
    fn writes(&self, var: VarKey) -> Option<Rc<ByTest<NodeId>>> {
        let code = self.code;
        let mentions = self.mentions(var);
        let is_addressed = |&name: &NodeId| {
            code.parent(name).is_some_and(|outer| matches!(code[outer], Node::Unary { op: UnaryOp::AddressOf, .. }))
        };
        let find = || {
            let writes = mentions.iter().filter_map(|&name| code.assignment_to(name));
            (!mentions.iter().any(is_addressed)).then(|| Rc::new(writes.into_group_map_by(|&at| self.test_around(at))))
        };
        self.writes.borrow_mut().entry(var).or_insert_with(find).clone()
    }

    /// A variable's initial value. For the first of several results of a call, that is the call.
    fn first_value(&self, var: VarId) -> Option<NodeId> {
        let Origin::Value(value) = self.code[var].origin else { return None };
        match (&self.code[var].path[..], &self.code[value]) {
            ([], _) => Some(value),
            (&[Step::Position(position)], Node::Tuple(items)) => items.get(usize::from(position)).copied(),
            ([Step::Position(0)], Node::Call { .. })
                if !self.resolver.semantics(self.file).calls.destructures_by_iteration =>
            {
                Some(value)
            }
            _ => None,
        }
    }

    /// The expression that a node gets its value from, following variables, casts and awaits.
    pub fn source(&self, node: NodeId) -> NodeId {
        let step = |&node: &NodeId| match self.code[node] {
            Node::Await(inner) | Node::Cast { value: inner, .. } => Some(inner),
            _ => self.held(node),
        };
        std::iter::successors(Some(node), step).take(MAX_STEPS).last().unwrap_or(node)
    }

    /// The body of the innermost test around a node.
    pub fn test_around(&self, node: NodeId) -> Option<FuncId> {
        self.code.scopes(Parent::Function(self.code.owner(node))).find_map(|scope| match scope {
            Parent::Function(function) => self.suite.test(function).map(|test| test.body),
            Parent::Type(_) => None,
        })
    }

    /// The keys of a [`ByTest`] that apply to a function: `None`, and each test that is or contains the function.
    pub fn tests_around(&self, function: FuncId) -> impl Iterator<Item = Option<FuncId>> {
        let tests = self.code.scopes(Parent::Function(function)).filter_map(|scope| match scope {
            Parent::Function(function) => self.suite.test(function).map(|test| Some(test.body)),
            Parent::Type(_) => None,
        });
        [None].into_iter().chain(tests)
    }

    /// Whether a node runs before a test: in one of its suites, or in a hook that is not for tear-down.
    pub(super) fn is_set_up_for(&self, node: NodeId, test: FuncId) -> bool {
        let owner = self.code.owner(node);
        match self.suite.hook(owner) {
            Some(hook) => hook != Hook::AfterEach && self.serves(owner, test),
            None => self.code.scopes(self.code[test].parent).any(|scope| scope == Parent::Function(owner)),
        }
    }

    /// Whether a hook of this file runs for a test.
    pub fn serves(&self, hook: FuncId, test: FuncId) -> bool {
        let method = self.code.scopes(Parent::Function(test)).find_map(|scope| match scope {
            Parent::Function(function) => self.code.receiver_type(function),
            Parent::Type(_) => None,
        });
        self.code.receiver_type(hook).is_none_or(|suite| method == Some(suite))
            && self.code.scopes(self.code[test].parent).any(|scope| scope == self.code[hook].parent)
    }
}
