//! Where each vertex leads. Most edges are stored with their file; those of dispatch follow from all types together.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{FileLinks, TypeLinks, Vertex};
use super::web::RouteTable;
use crate::model::*;
use crate::resolve::{Program, same_signature, takes};

/// An edge that can be taken only once its `gate` is reached too.
#[derive(Clone, Copy)]
pub struct Step {
    pub to: Vertex,
    pub gate: Option<Vertex>,
}

pub struct Graph<'a> {
    pub program: &'a Program,
    pub links: &'a [Arc<FileLinks>],
    /// Each type with all that inherits from it.
    subtypes: FxHashMap<TypeKey, Vec<TypeKey>>,
    /// The types that have an instance method of each name.
    holders: FxHashMap<Sym, Vec<TypeKey>>,
    /// Functions and types by name.
    named: FxHashMap<Sym, Vec<Vertex>>,
    /// What is constructed by code that any test may run.
    constructed: FxHashSet<TypeKey>,
    routes: RouteTable<'a>,
}

impl<'a> Graph<'a> {
    pub fn new(program: &'a Program, links: &'a [Arc<FileLinks>]) -> Self {
        let mut graph = Graph {
            program,
            links,
            subtypes: FxHashMap::default(),
            holders: FxHashMap::default(),
            named: FxHashMap::default(),
            constructed: FxHashSet::default(),
            routes: RouteTable::new(program, links.iter().zip(0..).map(|(links, file)| (FileId(file), &links.web))),
        };
        for (file, links) in program.file_ids().zip(links) {
            let code = program.code(file);
            for (ty, own) in code.type_ids().map(|id| file.at(id)).zip(&links.types) {
                own.ancestors.iter().for_each(|&ancestor| graph.subtypes.entry(ancestor).or_default().push(ty));
                for methods in own.methods.chunk_by(|a, b| a.0 == b.0) {
                    graph.holders.entry(methods[0].0).or_default().push(ty);
                }
                graph.named.entry(code[ty.id].name).or_default().push(Vertex::Built(ty));
            }
            for id in code.function_ids().filter(|&id| !code[id].name.is_empty()) {
                graph.named.entry(code[id].name).or_default().push(Vertex::Function(file.at(id)));
            }
            if links.suite.tests.is_empty() {
                graph.constructed.extend(&links.constructs);
            }
        }
        graph
    }

    pub fn type_links(&self, ty: TypeKey) -> &'a TypeLinks {
        const NONE: &TypeLinks =
            &TypeLinks { ancestors: Vec::new(), methods: Vec::new(), is_component: false, has_foreign_base: false };
        self.links[ty.file.index()].types.get(ty.id.index()).unwrap_or(NONE)
    }

    pub fn is_constructed(&self, ty: TypeKey) -> bool {
        self.constructed.contains(&ty)
    }

    pub fn successors(&self, from: Vertex) -> Vec<Step> {
        let open = |to| Step { to, gate: None };
        let on_instance = |ty, method| Step { to: Vertex::Function(method), gate: Some(Vertex::Made(ty)) };
        let is_in = |language, file| self.program.platform(file) == language;
        let named = |name| self.named.get(&name).into_iter().flatten().copied();
        match from {
            Vertex::Dispatch { receiver, method } => {
                let name = self.program[method].name;
                let overrides = |ty| {
                    let methods = self.type_links(ty).methods_named(name);
                    methods
                        .filter(move |&other| same_signature(self.program, method, other))
                        .map(move |other| on_instance(ty, other))
                };
                self.implementers(receiver, name).into_iter().flat_map(overrides).collect()
            }
            Vertex::Member(language, name, arguments) => {
                let holders = self.holders.get(&name).into_iter().flatten().filter(|ty| is_in(language, ty.file));
                let fits = |&method: &FuncKey| arguments.is_none_or(|count| takes(self.program, method, count.into()));
                let methods = holders.flat_map(|&ty| {
                    self.type_links(ty).methods_named(name).filter(fits).map(move |method| on_instance(ty, method))
                });
                // Where classes are values, the unknown receiver may be one.
                let statics = named(name).filter_map(|vertex| {
                    let Vertex::Function(function) = vertex else { return None };
                    let class = function.to(self.program[function].parent.as_type()?);
                    let is_static = self.program[function].modifiers.contains(Modifiers::STATIC);
                    let is_dynamic = self.program.language(function.file).semantics.dynamic;
                    (is_static && is_dynamic && is_in(language, function.file))
                        .then_some(Step { to: vertex, gate: Some(Vertex::Built(class)) })
                });
                methods.chain(statics).collect()
            }
            Vertex::Extension(name) => {
                let is_extension = |vertex: &Vertex| matches!(*vertex, Vertex::Function(it) if self.program[it].modifiers.contains(Modifiers::EXTENSION) && self.program[it].parent != Parent::TOP_LEVEL);
                named(name).filter(is_extension).map(open).collect()
            }
            Vertex::Mention(language, name) => {
                named(name).filter(|vertex| vertex.home().is_some_and(|file| is_in(language, file))).map(open).collect()
            }
            Vertex::Provided(ty) => {
                let is_real = |subtype: &&TypeKey| **subtype == ty || !self.program[**subtype].name.is_empty();
                self.subtypes
                    .get(&ty)
                    .into_iter()
                    .flatten()
                    .filter(is_real)
                    .map(|&ty| open(Vertex::Built(ty)))
                    .collect()
            }
            Vertex::Request(request) => {
                let routes = self
                    .routes
                    .reached_by(request.file, &self.links[request.file.index()].web.requests[request.id as usize]);
                routes.iter().map(|route| Step { to: route.handler, gate: route.registered }).collect()
            }
            Vertex::Container => {
                let types = self
                    .program
                    .file_ids()
                    .flat_map(|file| self.program.code(file).type_ids().map(move |id| file.at(id)));
                types.filter(|&ty| self.type_links(ty).is_component).map(|ty| open(Vertex::Built(ty))).collect()
            }
            _ => {
                let stored = from.home().into_iter().flat_map(|file| self.links[file.index()].edges_from(from));
                let mut steps: Vec<_> = stored.map(|edge| open(edge.to)).collect();
                steps.dedup_by_key(|step| step.to);
                steps
            }
        }
    }

    /// The types whose values may stand behind `receiver`, among those with a method called `name`.
    fn implementers(&self, receiver: TypeKey, name: Sym) -> Vec<TypeKey> {
        let semantics = self.program.language(receiver.file).semantics;
        if !semantics.structural || self.program[receiver].kind != TypeKind::Interface {
            return self.subtypes.get(&receiver).cloned().unwrap_or_default();
        }
        let required = &self.type_links(receiver).methods;
        let has_all = |ty: TypeKey| {
            let has = |&(name, method): &(Sym, FuncKey)| {
                let count = self.program[method].params.len();
                self.type_links(ty).methods_named(name).any(|own| self.program[own].params.len() == count)
            };
            // What a library's type brings along cannot be seen, and a dynamic language's members may be optional.
            semantics.dynamic || self.type_links(ty).has_foreign_base || required.iter().all(has)
        };
        let language = self.program.source(receiver.file).language;
        let holders = self.holders.get(&name).into_iter().flatten().copied();
        holders.filter(|&ty| self.program.source(ty.file).language == language && has_all(ty)).collect()
    }
}
