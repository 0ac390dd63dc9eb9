//! Linking: turns one file into its part of the call graph.
//!
//! The linker visits every node and declaration, asks the resolver what it refers to, and adds edges between [`Vertex`]
//! values. Where the resolver cannot tell, edges lead to everything that may be meant, because too much reach only
//! hides a finding while too little would raise a false one.

mod calls;
mod classes;
mod decorators;
mod examined;
mod extensions;
mod loading;
mod mocks;
mod named_modules;
mod references;
mod requests;
mod roots;
mod routes;
mod strings;
mod types;
mod unread_tests;
mod visits;

use std::cell::{OnceCell, RefCell};

use lacuna_ir::{
    FileId, FileIr, FuncId, FuncKey, LanguageId, Literal, Mark, Node, NodeId, NodeKey, Parent, Sym, TypeId, TypeKey,
    trim,
};
use lacuna_language::Runtime;
use lacuna_language::rules::Uninitialized;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Edge, FileLinks, Vertex};
use super::web::WebLinks;
use crate::resolve::{Program, Resolver, alternatives, simple_name};
use crate::test_model;

struct Linker<'a, 'p> {
    resolver: &'a Resolver<'p>,
    file: FileId,
    code: &'p FileIr,
    runtime: &'static Runtime,
    language: LanguageId,
    edges: Vec<Edge>,
    /// Functions that are not reached by being mentioned: tests, which are roots, and skipped code.
    detached: FxHashSet<FuncId>,
    constructs: Vec<TypeKey>,
    web_links: WebLinks,
    /// A cache of whether each function is a helper that sends a request.
    senders: RefCell<FxHashMap<FuncKey, bool>>,
    /// The innermost type around each annotation.
    annotated_types: OnceCell<FxHashMap<NodeId, TypeId>>,
    calls_through: OnceCell<bool>,
    restoring_tests: OnceCell<Vec<FuncId>>,
}

pub fn link(program: &Program, file: FileId) -> FileLinks {
    let program = &program.recording(file);
    let resolver = Resolver::new(program);
    let suite =
        if program.role(file).is_test_code() { test_model::discover(&resolver, file) } else { Default::default() };
    let mut linker = Linker {
        resolver: &resolver,
        file,
        code: resolver.code(file),
        runtime: program.language(file).runtime,
        language: program.platform(file),
        edges: Vec::new(),
        detached: suite.tests.iter().map(|test| test.body).chain(suite.dormant.iter().copied()).collect(),
        constructs: Vec::new(),
        web_links: WebLinks::default(),
        senders: RefCell::default(),
        annotated_types: OnceCell::new(),
        calls_through: OnceCell::new(),
        restoring_tests: OnceCell::new(),
    };
    linker.link_loading();
    linker.code.node_ids().for_each(|node| linker.link_node(node));
    linker.link_declarations();
    linker.link_module_hooks();
    let types = linker.code.type_ids().map(|ty| linker.link_type(ty)).collect();
    if linker.is_test_code() {
        linker.link_requests();
        linker.link_framework_files();
    }
    linker.link_visits();
    let roots = linker.link_roots(&suite);

    let Linker { mut edges, mut constructs, web_links: web, .. } = linker;
    edges.sort_unstable();
    edges.dedup();
    trim(&mut edges);
    constructs.retain(|_| suite.tests.is_empty());
    constructs.sort_unstable();
    constructs.dedup();
    let code = program.code(file);
    let is_in_draft = |call: NodeId| {
        let mut around = code.scopes(Parent::Function(code.owner(call)));
        around.any(|scope| matches!(scope, Parent::Function(id) if suite.drafts.contains(&id)))
    };
    let draft_edges =
        edges.iter().filter(|edge| !suite.drafts.is_empty() && edge.call.is_some_and(is_in_draft)).copied().collect();
    let mut failing = test_model::expecting_failure(&resolver, file, &suite);
    // In-source tests are not analysed one by one, and feature files not at all, so any of them may expect a failure.
    let runs_steps = test_model::testing(&resolver, file).runs_steps;
    let is_opaque = !program.role(file).is_test_code()
        || lacuna_language::profile::loaded(program.source(file)).any(|it| runs_steps(&it));
    failing.extend(roots.iter().filter(|_| is_opaque).map(|root| root.function));
    failing.sort_unstable();
    FileLinks {
        edges,
        draft_edges,
        types,
        web,
        suite,
        roots,
        failing,
        constructs,
        has_failed: false,
        reads: program.reads(),
    }
}

impl Linker<'_, '_> {
    fn link_node(&mut self, node: NodeId) {
        if self.is_script_only(node) {
            return;
        }
        self.link_implied_calls(node);
        match &self.code[node] {
            Node::Literal(Literal::Text(text)) => self.link_dotted_path(node, text),
            Node::Call { .. } | Node::New { .. } | Node::MethodReference { .. } => self.link_call(node),
            Node::Name { .. } | Node::Member { .. } | Node::Load { .. } => self.link_reference(node),
            Node::Function(function) => self.link_function_value(node, *function),
            Node::Class(ty) => self.link_class_site(node, *ty),
            Node::Type(_) => self.link_type_value(node),
            Node::Composite { .. } => self.link_composite(node),
            Node::Index { object, .. } => self.link_computed_member(node, *object),
            Node::Return(Some(value)) => self.link_returned(node, *value),
            Node::Cast { value, .. } => self.link_conversion(node, *value),
            Node::Annotation { target, args } => self.link_annotation(node, *target, args),
            Node::Unparsed(names) => {
                let from = self.owner(node);
                names.iter().for_each(|&name| self.add(from, Vertex::Mention(self.language, name)));
            }
            _ => {}
        }
    }

    /// Whether a node runs only when its file is started as a program. A test file may start its own tests that way.
    fn is_script_only(&self, node: NodeId) -> bool {
        self.code.owner(node) == FuncId::TOP_LEVEL
            && self.resolver.semantics(self.file).modules.are_namespaces
            && self.code.ancestors(node).any(|outer| self.code.has_mark(outer, Mark::ScriptOnly))
    }

    fn add(&mut self, from: Vertex, to: Vertex) {
        self.edges.push(Edge { from, to, call: None });
    }

    fn function(&self, function: FuncId) -> Vertex {
        Vertex::Function(self.file.at(function))
    }

    fn value(&self, node: NodeKey) -> Vertex {
        Vertex::Value(node.to(self.resolver.code_at(node).anchor(node.id)))
    }

    fn owner(&self, node: NodeId) -> Vertex {
        self.function(self.code.owner(node))
    }

    fn has_zero_values(&self) -> bool {
        self.resolver.semantics(self.file).objects.uninitialized == Uninitialized::ZeroValue
    }

    fn is_test_code(&self) -> bool {
        self.resolver.program.role(self.file).is_test_code()
    }

    /// The simple names of the library annotations that `annotations` are, or are composed of.
    fn annotation_names(&self, file: FileId, annotations: &[NodeId]) -> Vec<&'static str> {
        annotations
            .iter()
            .flat_map(|&annotation| self.resolver.library_annotations(file.at(annotation)))
            .map(simple_name)
            .collect()
    }

    /// Whether these annotations may make a framework call or create the declaration that they are on.
    fn is_managed(&self, file: FileId, annotations: &[NodeId]) -> bool {
        let mut keeping = annotations.iter().filter(|&&annotation| !self.only_wraps(file.at(annotation)));
        keeping.any(|&it| self.annotation_names(file, &[it]).iter().any(|name| !(self.runtime.is_inert)(name)))
    }
}

/// Whether the last segments of a library path are one of `names`.
fn ends_with_any(path: Sym, names: &[&str]) -> bool {
    let ends =
        |path: Sym, name: &str| path.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    !names.is_empty() && alternatives(path).into_iter().any(|path| names.iter().any(|name| ends(path, name)))
}
