//! Plans the tests that fit a layer: [`request`] for a route, and [`integration`] for a
//! repository. Each test is a plan of its own, and its subject gets mocks or a real database as its collaborators.
//!
//! ```text
//! GET /orders/{id}             a request for /orders/1, and the status of the response
//! OrderRepository.find(id)     a draft that calls it on the project's test database
//! ```

mod applications;
mod integration;
mod payload;
mod replies;
mod request;
mod servers;
mod stages;

use std::cell::OnceCell;
use std::sync::Arc;

pub use applications::{Application, all as applications};
use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{
    Expectation, FuncId, FuncKey, Function, FunctionKind, Modifiers, NodeId, NodeKey, Row, Subject, Term, TestKind,
    TestPlan, TestSite, Visibility,
};
use lacuna_semantic::index::{Endpoint, Index};
use lacuna_semantic::resolve::Callee;
pub use payload::url;
pub use request::{carrier, harness, route_annotation, serving};

use super::inputs::Shared;
use super::names::Names;
use super::plan_set::PlanSet;

pub const KINDS: [TestKind; 2] = [TestKind::Request, TestKind::Integration];

/// Finds and plans the request and integration tests that one source file lacks.
pub struct Layered<'a> {
    names: Names<'a>,
    index: &'a Index,
    endpoints: OnceCell<Vec<Endpoint>>,
    stages: OnceCell<Vec<stages::Model>>,
}

/// A function or a route that lacks the test for its layer.
struct Lack<'l> {
    site: TestSite,
    /// The spans of the names by which a request's target can select this function or route.
    known_as: Vec<Span>,
    subject: Lacking<'l>,
}

#[derive(Clone, Copy)]
enum Lacking<'l> {
    Route(&'l Endpoint),
    Repository(FuncKey),
}

/// A plan, with the reason why it is a draft. The reason is `None` for a finished test.
type Sketch = (TestPlan, Option<String>);

impl<'a> Layered<'a> {
    pub fn new(names: Names<'a>, index: &'a Index) -> Self {
        Layered { names, index, endpoints: OnceCell::new(), stages: OnceCell::new() }
    }

    /// The kinds of test to offer for the function, type or route whose name is at `name`: those that it lacks, and for
    /// which nothing is in the way, such as a missing library.
    pub fn offers(&self, name: Span) -> Vec<TestKind> {
        let is_offered = |&kind: &TestKind| self.lacks(kind, &[Some(name)]).any(|lack| self.obstacle(&lack).is_none());
        KINDS.into_iter().filter(is_offered).collect()
    }

    /// The route that is registered by the innermost call around `at`: its display name, and the span by which a target
    /// selects it.
    pub fn route_at(&self, at: Span) -> Option<(String, Span)> {
        let places =
            self.endpoints().iter().filter_map(|endpoint| Some((endpoint, request::call_span(self.names, endpoint)?)));
        let (endpoint, span) = places.filter(|place| place.1.touches(at)).max_by_key(|place| place.1.start)?;
        Some((request::site(self.names, endpoint).0.symbol, span))
    }

    pub fn plan(&self, shared: &Arc<Shared>, kinds: &[TestKind], symbols: &[Option<Span>], plan_set: &mut PlanSet) {
        for lack in KINDS.into_iter().filter(|kind| kinds.contains(kind)).flat_map(|kind| self.lacks(kind, symbols)) {
            if plan_set.sends_request_to(&lack.site.symbol) {
                continue;
            }
            let sketches = match (self.obstacle(&lack), lack.subject) {
                (Some(reason), _) => Err(reason),
                (_, Lacking::Route(endpoint)) => request::plan(self.names, shared, endpoint).map(|it| vec![it]),
                (_, Lacking::Repository(function)) => integration::plan(self, shared, function).map(|it| vec![it]),
            };
            match sketches {
                Ok(sketches) => {
                    sketches.into_iter().for_each(|(plan, doubt)| plan_set.add_plan(&lack.site, plan, doubt))
                }
                Err(reason) => plan_set.leave_out(&lack.site, lacuna_ir::Obstacle::Unwritable.because(reason), false),
            }
        }
    }

    fn endpoints(&self) -> &[Endpoint] {
        self.endpoints.get_or_init(|| self.index.endpoints(self.names.resolver.program, self.names.file))
    }

    /// The functions or routes that lack a test of this kind and that one of `symbols` selects. Each symbol is the span
    /// of a name, and `None` stands for the whole file.
    fn lacks<'l>(&'l self, kind: TestKind, symbols: &'l [Option<Span>]) -> Box<dyn Iterator<Item = Lack<'l>> + 'l> {
        let Names { resolver, file } = self.names;
        let is_meant = move |lack: &Lack| symbols.iter().any(|it| it.is_none_or(|name| lack.known_as.contains(&name)));
        if kind == TestKind::Request {
            let open = self.endpoints().iter().filter(|endpoint| !endpoint.is_requested).map(|endpoint| {
                let (site, known_as) = request::site(self.names, endpoint);
                Lack { site, known_as, subject: Lacking::Route(endpoint) }
            });
            return Box::new(open.filter(is_meant));
        }
        let (code, spans) = (resolver.code(file), resolver.program.spans(file));
        let is_callable = move |&id: &FuncId| {
            let Function { kind, visibility, modifiers, .. } = code[id];
            kind == FunctionKind::Named
                && visibility != Visibility::Private
                && !modifiers.contains(Modifiers::SYNTHETIC)
        };
        let lack = move |id: FuncId| {
            let owner = resolver.owner(file.at(id)).filter(|owner| owner.file == file);
            let (path, symbol) = (resolver.program.source(file).path.clone(), code.qualified_name(id));
            Lack {
                site: TestSite { path, span: spans[id].name, symbol, kind },
                known_as: owner.map(|owner| spans[owner.id].name).into_iter().chain([spans[id].name]).collect(),
                subject: Lacking::Repository(file.at(id)),
            }
        };
        let is_lacking = |lack: &Lack| match lack.subject {
            Lacking::Repository(function) => integration::is_lacking(self, function),
            Lacking::Route(_) => true,
        };
        let functions = code.function_ids().filter(is_callable).sorted_by_key(|&id| spans[id].name.start);
        Box::new(functions.map(lack).filter(is_meant).filter(is_lacking))
    }

    /// The reason why the test cannot be written, such as a missing mock library. Returns `None` if it can be.
    fn obstacle(&self, lack: &Lack) -> Option<String> {
        let (program, file) = (self.names.resolver.program, self.names.file);
        let writer = match program.language(file).test_writer() {
            Ok(writer) => writer,
            Err(unsupported) => return Some(unsupported.to_string()),
        };
        let profile = program.profile(file);
        let missing = match lack.subject {
            _ if program.code(file).has_syntax_error => return Some("its file has a syntax error".into()),
            Lacking::Route(endpoint) => match request::harness(self.names, endpoint) {
                Some(harness) => writer.missing_request_library(&profile, harness),
                None => return Some("no request tests are written for its framework".into()),
            },
            Lacking::Repository(function) => return integration::set_up(self, function).err(),
        };
        missing.map(|library| profile.explain_missing_library(format!("the module does not depend on {library}")))
    }

    /// The calls that test code makes of `function`, or of a method that `function` overrides or implements.
    fn calls_in_tests(&self, function: FuncKey) -> impl Iterator<Item = NodeKey> {
        let resolver = self.names.resolver;
        let (name, owner) = (resolver[function].name, resolver.owner(function));
        let is_it = move |&other: &FuncKey| {
            other == function
                || resolver
                    .owner(other)
                    .zip(owner)
                    .is_some_and(|(base, own)| base != own && resolver.inherits(own, base))
        };
        let files = self.index.users(function.file).filter(|&file| resolver.program.role(file).is_test_code());
        files.flat_map(move |file| {
            let code = resolver.code(file);
            let is_named = move |&call: &NodeId| {
                code.callee(call).is_some_and(|callee| owner.is_none() || code[callee].last_name() == Some(name))
            };
            code.node_ids().filter(is_named).map(move |call| file.at(call)).filter(move |&call| {
                matches!(resolver.callee(call), Callee::Functions { candidates, .. } if candidates.iter().any(is_it))
            })
        })
    }
}

/// A plan with one row and no column.
fn single(kind: TestKind, subject: Subject, call: Term, label: String, expects: Expectation) -> TestPlan {
    let rows = vec![Row { label, cells: Vec::new(), expects }];
    TestPlan { kind, subject, topic: String::new(), call, columns: Vec::new(), rows }
}
