//! Finds where a function's arguments come from: calls in tests, calls in code that tests reach, and test tables.

use std::cell::RefCell;
use std::rc::Rc;

use lacuna_ir::{FuncKey, Node, NodeId, NodeKey};
use rustc_hash::FxHashMap;

use crate::eval::{Arguments, Evaluator};
use crate::index::{Caller, Index};
use crate::resolve::{Callee, Resolver, Ty};

pub(super) struct Invocations<'e> {
    evaluator: &'e Evaluator<'e>,
    resolver: &'e Resolver<'e>,
    index: &'e Index,
    known: RefCell<FxHashMap<FuncKey, Rc<[Arguments]>>>,
}

impl<'e> Invocations<'e> {
    pub fn new(evaluator: &'e Evaluator<'e>, index: &'e Index) -> Self {
        Invocations { evaluator, resolver: evaluator.resolver, index, known: RefCell::default() }
    }

    pub fn of(&self, function: FuncKey) -> Rc<[Arguments]> {
        if let Some(known) = self.known.borrow().get(&function) {
            return known.clone();
        }
        let found = (super::rows::of(self.evaluator, function).or_else(|| self.in_place(function)))
            .unwrap_or_else(|| self.by_callers(function));
        self.known.borrow_mut().entry(function).or_insert(found.into()).clone()
    }

    /// The arguments of a lambda that is written as the callback of a collection method.
    fn in_place(&self, function: FuncKey) -> Option<Vec<Arguments>> {
        let site = self.resolver.code(function.file).site(function.id)?;
        Some(vec![self.visited(function.to(site))?])
    }

    fn by_callers(&self, function: FuncKey) -> Vec<Arguments> {
        let drafts = self.index.draft_calls(function).into_iter().map(Arguments::Call);
        let reached =
            self.index.callers(function).into_iter().flat_map(|Caller { function: caller, call }| match call {
                Some(call) => vec![Arguments::Call(call)],
                None => self.uses_as_value(function, caller),
            });
        drafts.chain(reached).collect()
    }

    /// The arguments of a function that `user` passes by name. They are a collection's elements in `list.map(f)`, and
    /// unknown otherwise.
    fn uses_as_value(&self, function: FuncKey, user: FuncKey) -> Vec<Arguments> {
        let code = self.resolver.code(user.file);
        let is_use = |&node: &NodeId| match code[node] {
            Node::MethodReference { .. } => {
                let callee = self.resolver.callee(user.to(node));
                matches!(callee, Callee::Functions { candidates, .. } if candidates.contains(&function))
            }
            Node::Name { .. } | Node::Member { .. } => {
                let is_called = code
                    .parent(node)
                    .is_some_and(|call| matches!(code[call], Node::Call { callee, .. } if callee == node));
                !is_called && self.resolver.ty(user.to(node)) == Ty::Function(function)
            }
            _ => false,
        };
        let is_test = self.resolver.program.role(user.file).is_test_code();
        let nodes = || code[user.id].body.filter(|_| is_test).into_iter().flat_map(|body| code.descendants(body));
        // Finding all uses needs the type of every name, so first check that at least one use is a collection's
        // callback.
        let has_visitors = !self.resolver.semantics(user.file).visitors.is_empty();
        if !(has_visitors && nodes().any(|node| self.visited(user.to(node)).is_some() && is_use(&node))) {
            return vec![Arguments::Unknown];
        }
        nodes().filter(is_use).map(|node| self.visited(user.to(node)).unwrap_or(Arguments::Unknown)).collect()
    }

    /// The arguments of `callback`, if it is passed to a collection method that calls it with each element.
    fn visited(&self, callback: NodeKey) -> Option<Arguments> {
        let code = self.resolver.code(callback.file);
        let call = code.parent(callback.id)?;
        let Node::Call { callee, args } = &code[call] else { return None };
        let Node::Member { object, name } = code[*callee] else { return None };
        let semantics = self.resolver.semantics(callback.file);
        let over = callback.to(object);
        let arguments = if semantics.visitors.contains(&name.as_str()) && args.first() == Some(&callback.id) {
            Arguments::Elements { over, spread: false }
        } else if semantics.reducers.iter().any(|&(reducer, at)| name == reducer && args.get(at) == Some(&callback.id))
        {
            Arguments::Folded(over)
        } else {
            return None;
        };
        (!matches!(self.resolver.callee(callback.to(call)), Callee::Functions { .. })).then_some(arguments)
    }
}
