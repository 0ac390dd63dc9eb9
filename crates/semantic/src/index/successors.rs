//! The successors of each vertex. Most edges are stored with their file, while those of dynamic dispatch are computed
//! from the type hierarchy of the whole workspace.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use lacuna_ir::{FileId, FuncId, FuncKey, FunctionKind, Key, LanguageId, Modifiers, Parent, Sym, TypeKey, TypeKind};
use rustc_hash::FxHashMap;

use super::directory::Directory;
use super::graph::{Cut, FileLinks, Root, TypeLinks, Vertex};
use super::web::{Cause, PageTable, Request, RouteTable, WebLinks};
use crate::resolve::{MANY_OVERLOADS, Program, first_parameter, same_signature, takes};

/// An edge that can be taken only once its `gate` is reached too. For example, a call through an interface runs an
/// implementation only if that type has been instantiated.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Step {
    pub to: Vertex,
    pub gate: Option<Vertex>,
}

/// A view of the call graph. It also accepts a vertex of an earlier graph, and returns no steps if that no longer
/// exists.
pub struct Graph<'a> {
    pub program: &'a Program,
    pub links: &'a [Arc<FileLinks>],
    directory: &'a Directory,
    routes: OnceCell<RouteTable<'a>>,
    pages: OnceCell<PageTable<'a>>,
    derived: RefCell<FxHashMap<Vertex, Rc<[Step]>>>,
    overloads: RefCell<FxHashMap<(TypeKey, Sym, LanguageId), ByFirstParameter>>,
}

type ByFirstParameter = HashMap<Option<(Sym, usize)>, Vec<FuncKey>>;

impl<'a> Graph<'a> {
    pub fn new(program: &'a Program, links: &'a [Arc<FileLinks>], directory: &'a Directory) -> Self {
        Graph {
            program,
            links,
            directory,
            routes: OnceCell::new(),
            pages: OnceCell::new(),
            derived: RefCell::default(),
            overloads: RefCell::default(),
        }
    }

    pub fn root(&self, function: FuncKey) -> Option<&'a Root> {
        let roots = &self.links[function.file.index()].roots;
        roots.binary_search_by_key(&function.id, |root| root.function).ok().map(|position| &roots[position])
    }

    pub fn type_links(&self, ty: TypeKey) -> &'a TypeLinks {
        const NONE: &TypeLinks =
            &TypeLinks { ancestors: Vec::new(), methods: Vec::new(), is_component: false, has_foreign_base: false };
        self.links[ty.file.index()].types.get(ty.id.index()).unwrap_or(NONE)
    }

    /// The name of the declarations on which the steps out of a vertex depend. Returns `None` if the steps are not
    /// found by name.
    pub fn name_looked_up_by(&self, vertex: Vertex) -> Option<Sym> {
        match vertex {
            Vertex::Dispatch { method, .. } => {
                self.program.code(method.file).functions.get(method.id.index()).map(|function| function.name)
            }
            Vertex::Member(_, name, _) | Vertex::Mention(_, name) | Vertex::Extension(name) => Some(name),
            _ => None,
        }
    }

    pub fn successors(&self, from: Vertex) -> Rc<[Step]> {
        match from.home() {
            Some(file) => {
                let ends = self.links[file.index()].edges_from(from).map(|edge| edge.to);
                ends.dedup().map(|to| Step { to, gate: None }).collect()
            }
            None => self.derived.borrow_mut().entry(from).or_insert_with(|| self.derive(from).into()).clone(),
        }
    }

    fn derive(&self, from: Vertex) -> Vec<Step> {
        let open = |to| Step { to, gate: None };
        let on_instance = |ty, method| Step { to: Vertex::Function(method), gate: Some(Vertex::Made(ty)) };
        let is_in = |language, file| self.program.platform(file) == language;
        let named = |name| self.directory.named.list(name).iter().copied();
        match from {
            Vertex::Dispatch { receiver, method } => {
                let is_there = receiver.id.index() < self.program.code(receiver.file).types.len();
                let Some(name) = self.name_looked_up_by(from).filter(|_| is_there) else { return Vec::new() };
                let overrides = |ty| self.overrides(ty, method).into_iter().map(move |other| on_instance(ty, other));
                self.implementers(receiver, name).into_iter().flat_map(overrides).collect()
            }
            Vertex::Member(language, name, arguments) => {
                let holders = self.directory.holders.list(name).iter().filter(|ty| is_in(language, ty.file));
                let fits = |&method: &FuncKey| arguments.is_none_or(|count| takes(self.program, method, count.into()));
                let methods = holders.flat_map(|&ty| {
                    self.type_links(ty).methods_named(name).filter(fits).map(move |method| on_instance(ty, method))
                });
                // In a language where classes are values, the unknown receiver may be a class.
                let statics = named(name).filter_map(|vertex| {
                    let Vertex::Function(function) = vertex else { return None };
                    let class = function.to(self.program[function].parent.as_type()?);
                    let is_static = self.program[function].modifiers.contains(Modifiers::STATIC);
                    let classes_are_values = self.program.language(function.file).semantics.typing.classes_are_values;
                    (is_static && classes_are_values && is_in(language, function.file))
                        .then_some(Step { to: vertex, gate: Some(Vertex::Built(class)) })
                });
                methods.chain(statics).collect()
            }
            Vertex::Extension(name) => {
                let is_extension = |vertex: &Vertex| {
                    let Vertex::Function(function) = *vertex else { return false };
                    let function = &self.program[function];
                    function.modifiers.contains(Modifiers::EXTENSION) && function.parent != Parent::TOP_LEVEL
                };
                named(name).filter(is_extension).map(open).collect()
            }
            Vertex::Mention(language, name) => {
                named(name).filter(|vertex| vertex.home().is_some_and(|file| is_in(language, file))).map(open).collect()
            }
            Vertex::Provided(ty) => {
                let is_real = |subtype: &&TypeKey| **subtype == ty || !self.program[**subtype].name.is_empty();
                self.directory.subtypes.list(ty).iter().filter(is_real).map(|&ty| open(Vertex::Built(ty))).collect()
            }
            Vertex::Request(request) => {
                let sent = self.links[request.file.index()].web.requests.get(request.id as usize);
                sent.map(|sent| self.handlers(request.file, sent)).unwrap_or_default()
            }
            Vertex::Visit(key) => {
                let Some(visit) = self.links[key.file.index()].web.visits.get(key.id as usize) else {
                    return Vec::new();
                };
                let pages = self.pages.get_or_init(|| PageTable::new(self.program, self.web_links()));
                let files = pages.opened_by(key.file, visit);
                let gate =
                    (visit.cause != Cause::Test).then_some(Vertex::Browser { interacts: visit.cause == Cause::Link });
                let parts = files.into_iter().flat_map(|file| [Vertex::loaded(file), Vertex::Exports(file)]);
                // A page may send a request to any route of the server behind it, which the runner starts out of sight.
                let served = gate.is_none().then(|| self.handlers(key.file, &Request { method: None, path: None }));
                parts
                    .map(|to| Step { to, gate })
                    .chain(served.into_iter().flatten().map(|step| open(step.to)))
                    .collect()
            }
            Vertex::Container => {
                let types = self
                    .program
                    .file_ids()
                    .flat_map(|file| self.program.code(file).type_ids().map(move |id| file.at(id)));
                types.filter(|&ty| self.type_links(ty).is_component).map(|ty| open(Vertex::Built(ty))).collect()
            }
            _ => Vec::new(),
        }
    }

    fn web_links(&self) -> impl Iterator<Item = (FileId, &'a WebLinks)> + use<'a> {
        let links = self.links;
        self.program.file_ids().map(move |file| (file, &links[file.index()].web))
    }

    /// The steps to the handlers of a request that the file `from` sends.
    fn handlers(&self, from: FileId, request: &Request) -> Vec<Step> {
        let table =
            self.routes.get_or_init(|| RouteTable::new(self.program, self.web_links().collect_vec().into_iter()));
        table.reached_by(from, request).iter().map(|route| Step { to: route.handler, gate: route.registered }).collect()
    }

    /// The methods of a type that may run for a call of `method`.
    fn overrides(&self, ty: TypeKey, method: FuncKey) -> Vec<FuncKey> {
        let name = self.program[method].name;
        let named = self.type_links(ty).methods_named(name);
        let is_setter = |function: FuncKey| self.program[function].kind == FunctionKind::Setter;
        // Reading a property runs no setter. Where setters have names of their own, a setter may be called like a method.
        let is_read = self.program[method].kind == FunctionKind::Getter;
        let fits = |&other: &FuncKey| same_signature(self.program, method, other) && !(is_read && is_setter(other));
        let Some(first) = first_parameter(self.program, method).filter(|_| named.len() >= MANY_OVERLOADS) else {
            return named.filter(fits).collect();
        };
        let mut overloads = self.overloads.borrow_mut();
        // Another language spells the same type differently, so its overloads go under `None`, which is always
        // searched.
        let language = |function: FuncKey| self.program.language_id(function.file);
        let key =
            |&other: &FuncKey| first_parameter(self.program, other).filter(|_| language(other) == language(method));
        let sorted = overloads.entry((ty, name, language(method))).or_insert_with(|| named.into_group_map_by(key));
        [Some(first), None].iter().filter_map(|first| sorted.get(first)).flatten().copied().filter(fits).collect()
    }

    /// Whether the mock that `cut` describes keeps `step` from being taken out of the vertex `from`.
    pub fn blocks(&self, cut: Cut, from: Vertex, step: Step) -> bool {
        let comes_from_outside = |function: FuncKey| from.home() != Some(function.file);
        let is_replaced =
            |ty: TypeKey, mocked| self.type_links(ty).ancestors.contains(&mocked) && !self.directory.is_constructed(ty);
        match (cut, step.to, step.gate) {
            (Cut::Module(module), Vertex::Function(function), _) => {
                function.file == module && comes_from_outside(function) && function.id != FuncId::TOP_LEVEL
            }
            (Cut::Module(module), Vertex::Made(Key { file, .. }) | Vertex::Built(Key { file, .. }), _) => {
                file == module && from.home() != Some(module)
            }
            (Cut::Export(replaced), Vertex::Function(function), _) => {
                function == replaced && comes_from_outside(function)
            }
            (Cut::Method(replaced), Vertex::Function(function), _) => function == replaced,
            (Cut::Type(mocked), _, Some(Vertex::Made(ty))) | (Cut::Type(mocked), Vertex::Built(ty), _) => {
                is_replaced(ty, mocked)
            }
            _ => false,
        }
    }

    /// The types with a method called `name` whose instances a value of type `receiver` may hold.
    fn implementers(&self, receiver: TypeKey, name: Sym) -> Vec<TypeKey> {
        let semantics = self.program.language(receiver.file).semantics;
        if !semantics.structural || self.program[receiver].kind != TypeKind::Interface {
            return self.directory.subtypes.list(receiver).to_vec();
        }
        let required = &self.type_links(receiver).methods;
        let has_all = |ty: TypeKey| {
            let has = |&(name, method): &(Sym, FuncKey)| {
                let count = self.program[method].params.len();
                self.type_links(ty).methods_named(name).any(|own| self.program[own].params.len() == count)
            };
            // Methods inherited from a library cannot be seen, and the members of a shape may be optional.
            semantics.typing.interfaces_are_shapes || self.type_links(ty).has_foreign_base || required.iter().all(has)
        };
        let language = self.program.language_id(receiver.file);
        let holders = self.directory.holders.list(name).iter().copied();
        holders.filter(|&ty| self.program.language_id(ty.file) == language && has_all(ty)).collect()
    }
}
