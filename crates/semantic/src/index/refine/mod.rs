//! A second look at a function that the call graph reaches, which asks whether any one test can really get there.
//!
//! The call graph lets a call on an interface run the method of every type that some test creates, and takes every
//! branch. The search here goes back from the function to a test. It passes over calls in a branch that constants rule
//! out, and over tests that cannot have the object on which a call is made. It is bounded, and when in doubt the function
//! stays reached.

mod branches;
mod objects;

use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::{FuncKey, NodeKey, TypeKey};
use objects::Makers;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Index;
use super::graph::Vertex;
use crate::resolve::Resolver;

/// How many vertices one search visits before it gives up.
const MAX_SEARCHED: usize = 200;

/// What keeps every test from a function that the call graph reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// This call is in a branch that constants rule out.
    DeadCall(NodeKey),
    /// The tests that call a method of this type are not those that create it.
    OtherObject(TypeKey),
}

pub struct RefinedReach<'a> {
    resolver: &'a Resolver<'a>,
    index: &'a Index,
    obstacles: RefCell<FxHashMap<FuncKey, Option<Obstacle>>>,
    makers: RefCell<FxHashMap<TypeKey, Rc<Makers>>>,
    dead_calls: RefCell<FxHashMap<NodeKey, bool>>,
}

impl<'a> RefinedReach<'a> {
    pub fn new(resolver: &'a Resolver<'a>, index: &'a Index) -> Self {
        RefinedReach {
            resolver,
            index,
            obstacles: RefCell::default(),
            makers: RefCell::default(),
            dead_calls: RefCell::default(),
        }
    }

    pub fn is_reached(&self, function: FuncKey) -> bool {
        self.index.is_reached(function) && self.obstacle(function).is_none()
    }

    /// Returns `None` if a test may get to the function, or if the call graph does not reach it at all.
    pub fn obstacle(&self, function: FuncKey) -> Option<Obstacle> {
        let known = self.obstacles.borrow().get(&function).copied();
        let obstacle = known.unwrap_or_else(|| self.search(function));
        self.obstacles.borrow_mut().insert(function, obstacle);
        obstacle
    }

    /// Each state of the search is a vertex, and the type of which the test needs an instance to get on from there. Only
    /// the first such type is kept, so that there are few states.
    ///
    /// Most searches get to a test at the first try, so a step is examined only when it is taken.
    fn search(&self, function: FuncKey) -> Option<Obstacle> {
        let mut pending = vec![(Vertex::Function(function), None, None)];
        let mut seen = FxHashSet::default();
        let mut obstacle = None;
        while let Some((from, to, needed)) = pending.pop() {
            if let Some(call) = to.and_then(|to| self.dead_call(from, to)) {
                obstacle.get_or_insert(Obstacle::DeadCall(call));
                continue;
            }
            let needed = needed.or_else(|| self.needed_object(from, to?));
            if !seen.insert((from, needed)) {
                continue;
            }
            if let Some(root) = self.as_root(from) {
                obstacle = Some(Obstacle::OtherObject(needed.filter(|&ty| !self.may_have(root, ty))?));
            }
            let callers = self.index.predecessors(from);
            if seen.len() + callers.len() > MAX_SEARCHED {
                return None;
            }
            let steps = callers.iter().map(|&caller| (caller, Some(from), needed));
            pending.extend(steps.sorted_by_key(|step| self.is_in_test_code(step.0)));
        }
        obstacle
    }

    fn is_in_test_code(&self, vertex: Vertex) -> bool {
        vertex.home().is_some_and(|file| self.resolver.program.role(file).is_test_code())
    }

    fn as_root(&self, vertex: Vertex) -> Option<FuncKey> {
        let Vertex::Function(function) = vertex else { return None };
        let roots = &self.index.links_of(function.file).roots;
        roots.binary_search_by_key(&function.id, |root| root.function).is_ok().then_some(function)
    }

    /// A call that leads from one vertex to the next, if all such calls are in branches that never run.
    fn dead_call(&self, from: Vertex, to: Vertex) -> Option<NodeKey> {
        let Vertex::Function(caller) = from else { return None };
        let edges = self.index.links_of(caller.file).edges_between(from, to);
        let is_dead = |&call: &NodeKey| {
            *self
                .dead_calls
                .borrow_mut()
                .entry(call)
                .or_insert_with(|| branches::is_dead(self.resolver, self.index, call))
        };
        let calls: Option<Vec<_>> = edges.map(|edge| Some(caller.to(edge.call?)).filter(is_dead)).collect();
        calls?.first().copied()
    }
}
