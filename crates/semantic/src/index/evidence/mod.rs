//! Finds which tests reach a function, and by which calls.
//!
//! A backward search first gives each vertex its distance from the function, ignoring mocks. Each test then follows
//! those distances forwards, and detours only where one of its mocks, or a type that it never instantiates, blocks the
//! path.

mod runs;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;
use std::sync::Arc;

use lacuna_ir::{FuncKey, FunctionKind, Role};
use runs::Run;

pub(super) use runs::Runs;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Index;
use super::graph::Vertex;
use super::successors::{Graph, Step};
use crate::resolve::Program;

/// The cost of one call in a path.
const CALL: u32 = 2;
/// The cost of starting in set-up code. It lies between one call and two, so a test's own call through a helper ranks
/// above a direct call from a hook.
const SET_UP: u32 = 3;
/// The cost of a step that is guessed from a name alone.
const GUESS: u32 = 4;

/// The shortest call path from one test to a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallPath {
    /// The test's body, or an example function that the runner calls.
    pub test: FuncKey,
    /// The functions on the path, starting with the test's body or its set-up and ending with the target.
    pub functions: Vec<FuncKey>,
    /// The total cost of the path, which is only meaningful for comparing paths.
    pub length: u32,
}

impl Index {
    /// Whether two indexes share their call graph, because no edit between them has changed it.
    pub fn has_same_reach(&self, other: &Index) -> bool {
        Arc::ptr_eq(&self.reach, &other.reach)
    }
}

/// Finds call paths from tests. Creating it takes a pass over the workspace's declarations, so keep it for a whole
/// request.
pub struct Evidence<'a> {
    index: &'a Index,
    graph: Graph<'a>,
    runs: Runs<'a>,
    steps: Memo<[Step]>,
    origins: Memo<FxHashSet<FuncKey>>,
}

type Memo<T> = RefCell<FxHashMap<Vertex, Rc<T>>>;
type Distances = FxHashMap<Vertex, u32>;

impl<'a> Evidence<'a> {
    pub fn new(program: &'a Program, index: &'a Index) -> Self {
        let graph = index.graph(program);
        let runs = Runs::find(program, index);
        Evidence { index, graph, runs, steps: Memo::default(), origins: Memo::default() }
    }

    /// The tests that reach a function, nearest first. A reached function has none if it is run only by code that
    /// belongs to no test, or if one test creates its object and another makes the call.
    pub fn tests_reaching(&self, function: FuncKey) -> Vec<CallPath> {
        let distances = self.distances_to(Vertex::Function(function));
        let mut trails: Vec<_> = self.runs.all.iter().filter_map(|run| self.trail(run, function, &distances)).collect();
        trails.sort_by_key(|trail| trail.length);
        trails
    }

    /// The tests that could reach a function if mocks were ignored.
    pub fn tests_near(&self, function: FuncKey) -> Vec<FuncKey> {
        let distances = self.distances_to(Vertex::Function(function));
        let leads_there = |start: &FuncKey| distances.contains_key(&Vertex::Function(*start));
        let runs = self.runs.all.iter().filter(|run| [&run.test].into_iter().chain(&run.set_up).any(leads_there));
        runs.map(|run| run.test).collect()
    }

    /// The production functions that a test's body runs with only test code in between, nearest first.
    pub fn called_by(&self, test: FuncKey) -> Vec<FuncKey> {
        let Some(run) = self.runs.of(test) else { return Vec::new() };
        let role = |function: FuncKey| self.graph.program.role(function.file);
        let mut found = vec![Vertex::Function(test)];
        let mut seen: FxHashSet<_> = found.iter().copied().collect();
        let mut called = Vec::new();
        let mut next = 0;
        while let Some(&from) = found.get(next) {
            next += 1;
            match from {
                Vertex::Function(function) if role(function) == Role::Production => called.push(function),
                // A function that runs only because an object exists, or because its name matches, is not called by the
                // test.
                Vertex::Made(_) | Vertex::Used(_) | Vertex::Inspected(_) | Vertex::Mention(..) => {}
                _ => {
                    let steps = self.steps(from);
                    let open = steps.iter().filter(|&&step| self.is_open(run, from, step));
                    found.extend(open.map(|step| step.to).filter(|&to| seen.insert(to)));
                }
            }
        }
        called
    }

    fn distances_to(&self, goal: Vertex) -> Distances {
        let mut distances = Distances::from_iter([(goal, 0)]);
        let mut pending = BinaryHeap::from([Reverse((0, goal))]);
        while let Some(Reverse((distance, to))) = pending.pop() {
            let distance = distance + self.length(to);
            for &from in self.predecessors(to) {
                if distances.get(&from).is_none_or(|&known| distance < known) {
                    distances.insert(from, distance);
                    pending.push(Reverse((distance, from)));
                }
            }
        }
        distances
    }

    /// The shortest path from a test to `goal`, by A* search with `distances` as the estimate, or `None` if the test
    /// does not reach `goal`. Ties go to the path that is nearest to the goal.
    fn trail(&self, run: &Run, goal: FuncKey, distances: &Distances) -> Option<CallPath> {
        let candidate = |walked: u32, Step { to, gate }, from: Option<Vertex>| {
            distances.get(&to).map(|&left| Reverse((walked + left, left, to, gate, from)))
        };
        let start = |(walked, start)| candidate(walked, Step { to: Vertex::Function(start), gate: None }, None);
        let starts = run.set_up.iter().map(|&start| (SET_UP, start)).chain([(0, run.test)]);
        let mut pending: BinaryHeap<_> = starts.filter_map(start).collect();
        let mut came_from = FxHashMap::default();
        while let Some(Reverse((length, left, at, gate, from))) = pending.pop() {
            // Checking a gate takes a separate search, so it is done only once the step is on the best path.
            if came_from.contains_key(&at) || from.is_some_and(|from| !self.is_open(run, from, Step { to: at, gate })) {
                continue;
            }
            came_from.insert(at, from);
            if at == Vertex::Function(goal) {
                let way = std::iter::successors(Some(at), |vertex| came_from[vertex]);
                let mut functions: Vec<_> = way.filter_map(as_function).collect();
                functions.reverse();
                return Some(CallPath { test: run.test, functions, length });
            }
            for &step in self.steps(at).iter().filter(|step| !came_from.contains_key(&step.to)) {
                pending.extend(candidate(length - left + self.length(step.to), step, Some(at)));
            }
        }
        None
    }

    fn is_open(&self, run: &Run, from: Vertex, step: Step) -> bool {
        !self.is_suite_part(step.to)
            && !run.cuts.iter().any(|&cut| self.graph.blocks(cut, from, step))
            && step.gate.is_none_or(|gate| self.may_pass(run, gate))
    }

    /// Whether a test or its set-up may reach `gate`, the vertex that a [`Step`] requires. Mocks and other gates on
    /// that path are ignored.
    fn may_pass(&self, run: &Run, gate: Vertex) -> bool {
        let openers = self.origins(gate);
        // Tests that are declared inside a helper get their objects from the helper's callers.
        let is_shared = |helper: &&FuncKey| {
            helper.file == run.test.file && self.graph.program[**helper].kind == FunctionKind::Named
        };
        [&run.test].into_iter().chain(&run.set_up).chain(&run.groups).any(|start| openers.contains(start))
            || run
                .set_up
                .iter()
                .filter(is_shared)
                .any(|&helper| !self.origins(Vertex::Function(helper)).is_disjoint(&openers))
    }

    /// The tests and set-up functions that lead to a vertex.
    fn origins(&self, goal: Vertex) -> Rc<FxHashSet<FuncKey>> {
        // A method that instantiates its own type, such as `copy`, cannot create the first instance.
        let waits = |from: Vertex, to: Vertex| {
            from.home().is_none()
                && self.steps(from).iter().filter(|step| step.to == to).all(|step| step.gate == Some(goal))
        };
        let find = || {
            let mut seen = FxHashSet::from_iter([goal]);
            let mut pending = vec![goal];
            while let Some(to) = pending.pop() {
                for &from in self.predecessors(to) {
                    if !seen.contains(&from) && !waits(from, to) {
                        seen.insert(from);
                        pending.push(from);
                    }
                }
            }
            Rc::new(seen.into_iter().filter_map(as_function).filter(|it| self.runs.starts.contains(it)).collect())
        };
        self.origins.borrow_mut().entry(goal).or_insert_with(find).clone()
    }

    fn predecessors(&self, to: Vertex) -> &'a [Vertex] {
        if self.is_suite_part(to) { &[] } else { self.index.reach.predecessors(to) }
    }

    /// Whether a vertex is the callback of a suite or a hook. It belongs to the tests of its scope, not to the whole
    /// file.
    fn is_suite_part(&self, vertex: Vertex) -> bool {
        as_function(vertex).is_some_and(|function| {
            self.graph.program[function].kind == FunctionKind::Lambda && self.runs.starts.contains(&function)
        })
    }

    fn steps(&self, from: Vertex) -> Rc<[Step]> {
        self.steps.borrow_mut().entry(from).or_insert_with(|| self.graph.successors(from)).clone()
    }

    /// The cost of passing through a vertex.
    fn length(&self, vertex: Vertex) -> u32 {
        match vertex {
            Vertex::Function(function) if self.graph.program[function].kind != FunctionKind::Lambda => CALL,
            Vertex::Made(_) | Vertex::Inspected(_) => CALL,
            Vertex::Member(..) | Vertex::Mention(..) | Vertex::Exports(_) => GUESS,
            _ => 0,
        }
    }
}

pub(super) fn as_function(vertex: Vertex) -> Option<FuncKey> {
    if let Vertex::Function(function) = vertex { Some(function) } else { None }
}
