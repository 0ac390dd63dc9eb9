//! Says in words why a function counts as reached, or why it does not.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{FileId, FuncId, FuncKey, Key, TypeKey};
use rustc_hash::FxHashMap;

use super::Index;
use super::graph::{Edge, Vertex};
use super::refine::{Obstacle, RefinedReach};
use super::successors::Graph;
use crate::resolve::Program;

/// The cost of a step that is assumed, in steps that are certain. A chain without such a step is preferred.
const GUESS: u32 = 20;

/// One step of a chain from a test, or one obstacle to being reached.
pub struct Reason {
    pub text: String,
    pub file: Option<FileId>,
    pub span: Span,
    /// Lacuna cannot tell what really runs here, and assumes everything that might.
    pub is_assumed: bool,
}

impl Index {
    /// The most certain chain from a test to a reached function. For any other function, what keeps each of its callers
    /// from reaching it.
    pub fn explain(&self, program: &Program, reach: &RefinedReach, function: FuncKey) -> Vec<Reason> {
        let explainer = Explainer { index: self, program, graph: self.graph(program) };
        let (file, span, text) = match reach.obstacle(function) {
            None if self.is_reached(function) => return explainer.chain(function),
            None => return explainer.obstacles(function),
            Some(Obstacle::DeadCall(call)) => {
                let text = "the way to it leads through a branch that constants, or the tests' arguments, rule out";
                (call.file, program.spans(call.file)[call.id], text.to_owned())
            }
            Some(Obstacle::OtherObject(ty)) => {
                let text = format!("the tests that lead to the call create no `{}`", program[ty].name);
                (ty.file, program.spans(ty.file)[ty.id].name, text)
            }
        };
        vec![Reason { text, file: Some(file), span, is_assumed: false }]
    }
}

struct Explainer<'a> {
    index: &'a Index,
    program: &'a Program,
    graph: Graph<'a>,
}

impl Explainer<'_> {
    fn chain(&self, function: FuncKey) -> Vec<Reason> {
        let mut leads_to = FxHashMap::default();
        let mut pending = BinaryHeap::from([Reverse((0, Vertex::Function(function), None))]);
        while let Some(Reverse((cost, vertex, next))) = pending.pop() {
            if leads_to.contains_key(&vertex) {
                continue;
            }
            leads_to.insert(vertex, next);
            if matches!(vertex, Vertex::Function(start) if self.graph.root(start).is_some()) {
                let vertices = std::iter::successors(Some(vertex), |vertex| leads_to[vertex]);
                return vertices.filter_map(|vertex| self.describe(vertex)).collect();
            }
            let cost = cost + if self.is_assumed(vertex) { GUESS } else { 1 };
            pending
                .extend(self.index.reach.predecessors(vertex).iter().map(|&from| Reverse((cost, from, Some(vertex)))));
        }
        Vec::new()
    }

    fn is_assumed(&self, vertex: Vertex) -> bool {
        let web = |key: Key<u32>| &self.index.links[key.file.index()].web;
        match vertex {
            Vertex::Request(key) => web(key).requests[key.id as usize].path.is_none(),
            Vertex::Visit(key) => web(key).visits[key.id as usize].path.is_none(),
            Vertex::Member(..)
            | Vertex::Mention(..)
            | Vertex::Extension(_)
            | Vertex::Exports(_)
            | Vertex::Inspected(_) => true,
            _ => false,
        }
    }

    /// Returns `None` for a vertex that adds nothing to its neighbours in a chain.
    fn describe(&self, vertex: Vertex) -> Option<Reason> {
        let program = self.program;
        let is_assumed = self.is_assumed(vertex);
        let at = |file, span, text| Some(Reason { text, file, span, is_assumed });
        let plain = |file, text: &str| at(file, Span::default(), text.to_owned());
        let of_type = |ty: TypeKey, before: &str, after: &str| {
            at(Some(ty.file), program.spans(ty.file)[ty.id].name, format!("{before}`{}`{after}", program[ty].name))
        };
        match vertex {
            Vertex::Function(function) => {
                at(Some(function.file), self.span(function), format!("{} runs", self.name(function)))
            }
            Vertex::Value(_) | Vertex::Annotated(_) | Vertex::Provided(_) | Vertex::Browser { .. } => None,
            Vertex::Used(ty) => of_type(ty, "", " is initialised"),
            Vertex::Made(ty) => of_type(ty, "an instance of ", " is created"),
            Vertex::Built(ty) => of_type(ty, "a framework or reflection may create ", ""),
            Vertex::Inspected(ty) => of_type(ty, "a library is given an instance of ", ", and may call its methods"),
            Vertex::Dispatch { receiver, method } if program[method].body.is_none() => {
                of_type(receiver, &format!("`{}` is called on an instance of ", program[method].name), "")
            }
            Vertex::Dispatch { .. } => None,
            Vertex::Member(_, name, _) | Vertex::Extension(name) => {
                plain(None, &format!("`{name}` is used on a value of unknown type"))
            }
            Vertex::Mention(_, name) => plain(None, &format!("the name `{name}` occurs where it cannot be resolved")),
            Vertex::Exports(file) => plain(Some(file), "a module is used as a whole, so any of its exports may run"),
            Vertex::Container => plain(None, "a container starts, and creates its components"),
            Vertex::Request(key) if is_assumed => {
                plain(Some(key.file), "a request with an unknown path may go to any route")
            }
            Vertex::Request(key) => plain(Some(key.file), "a request matches this route, or matches none"),
            Vertex::Visit(key) if is_assumed => {
                plain(Some(key.file), "a browser opens an unknown URL, which may be any page")
            }
            Vertex::Visit(key) => {
                plain(Some(key.file), "a browser opens a URL that matches this page, or matches none")
            }
        }
    }

    fn obstacles(&self, function: FuncKey) -> Vec<Reason> {
        let files = self.index.all_links();
        let edges = files.flat_map(|(file, links)| links.edges.iter().map(move |edge| (file, edge)));
        let reasons = edges.filter_map(|(file, edge)| self.obstacle(file, edge, function));
        let mut reasons = reasons.unique_by(|it| (it.file, it.text.clone())).collect_vec();
        if reasons.is_empty() {
            let text = match self.index.declares_route(function) {
                true => "no test sends a request to its route",
                false => "nothing calls it",
            };
            reasons.push(Reason { text: text.to_owned(), file: None, span: Span::default(), is_assumed: false });
        }
        reasons
    }

    /// Why an edge in `file` does not lead to the function, if it could.
    fn obstacle(&self, file: FileId, edge: &Edge, function: FuncKey) -> Option<Reason> {
        let goal = Vertex::Function(function);
        let gate = match edge.to {
            to if to == goal => None,
            to if self.graph.name_looked_up_by(to) == Some(self.program[function].name) => {
                self.graph.successors(to).iter().find(|step| step.to == goal)?.gate
            }
            _ => return None,
        };
        let (span, text) = match edge.from {
            Vertex::Function(caller) => {
                let name = self.name(caller);
                let text = match gate {
                    _ if self.index.suite(file).dormant.contains(&caller.id) => {
                        format!("{name} calls it, but does not run")
                    }
                    _ if !self.index.is_reached(caller) => format!("{name} calls it, but no test reaches that"),
                    Some(Vertex::Made(ty) | Vertex::Built(ty)) if !self.index.reach.contains(Vertex::Made(ty)) => {
                        format!("{name} may call it, but no test creates an instance of `{}`", self.program[ty].name)
                    }
                    _ => format!("{name} calls it, but a mock replaces it in every test that gets there"),
                };
                (edge.call.map_or(self.span(caller), |call| self.program.spans(file)[call]), text)
            }
            Vertex::Value(_) => (Span::default(), "it is stored in a value or a route that no test uses".to_owned()),
            Vertex::Made(ty) => {
                (Span::default(), format!("it runs for any `{}`, but no test creates one", self.program[ty].name))
            }
            Vertex::Built(_) => {
                (Span::default(), "only a container calls it, and no test starts one that does".to_owned())
            }
            _ => return None,
        };
        Some(Reason { text, file: Some(file), span, is_assumed: false })
    }

    fn span(&self, function: FuncKey) -> Span {
        let spans = &self.program.spans(function.file)[function.id];
        if self.program[function].name.is_empty() { spans.whole } else { spans.name }
    }

    fn name(&self, function: FuncKey) -> String {
        let code = self.program.code(function.file);
        let suite = self.index.suite(function.file);
        match suite.test(function.id) {
            Some(test) => format!("the test `{}`", test.name),
            None if suite.hook(function.id).is_some() => "a test's set-up or tear-down".to_owned(),
            None if function.id != FuncId::TOP_LEVEL && code[function.id].name.is_empty() => {
                "an unnamed function".to_owned()
            }
            None if function.id != FuncId::TOP_LEVEL => format!("`{}`", code.qualified_name(function.id)),
            None if self.graph.root(function).is_some() && !self.program.role(function.file).is_test_code() => {
                "a test inside this file, or one in a language that Lacuna cannot read,".to_owned()
            }
            None => "the file's top-level code".to_owned(),
        }
    }
}
