//! The request tests of routes for which no scenario sends a request: one request, and the status of the response.

use std::sync::Arc;

use lacuna_ir::text::Span;
use lacuna_ir::{
    Expectation, FuncKey, Harness, HttpRequest, Literal, Node, Parent, PlanType, Subject, Sym, Term, TestKind,
    TestSite, TypeKey, VarKey,
};
use lacuna_language::serving::{RequestPart, Serving};
use lacuna_semantic::index::{Declared, Endpoint};
use lacuna_semantic::resolve::{Callee, Symbol, Ty, alternatives, simple_name};

use super::{Sketch, payload, replies, servers, single};
use crate::basic;
use crate::executor::Goal;
use crate::inputs::{self, Catalog, Recipe, Shared, Signature};
use crate::names::Names;
use crate::search::Search;

/// A request that is ready to be sent.
struct Prepared {
    subject: Subject,
    server: Term,
    url: String,
    body: Option<Term>,
    status: Option<u16>,
}

pub fn serving(names: Names) -> &'static Serving {
    names.resolver.program.language(names.file).serving
}

/// The site of a route, and the spans of all the names by which a target can select that route.
pub fn site(names: Names, endpoint: &Endpoint) -> (TestSite, Vec<Span>) {
    let (resolver, file) = (names.resolver, names.file);
    let (code, spans) = (resolver.code(file), resolver.program.spans(file));
    let (symbol, mut known_as, functions) = match endpoint.declared {
        Declared::Annotated { controller, handler } => {
            let own = (handler.file == file).then(|| spans[handler.id].name);
            let symbol = format!("{}.{}", resolver[controller].name, resolver[handler].name);
            (symbol, own.into_iter().chain([spans[controller.id].name]).collect(), Vec::new())
        }
        Declared::Call { call, .. } => {
            let around = code.scopes(Parent::Function(code.owner(call.id))).filter_map(|scope| match scope {
                Parent::Function(id) if code[id].is_written() => Some(file.at(id)),
                _ => None,
            });
            let symbol = format!("{} {}", endpoint.method.unwrap_or("GET"), endpoint.pattern.as_deref().unwrap_or("…"));
            (symbol, Vec::from_iter(call_span(names, endpoint)), around.chain(servers::handler(names, call)).collect())
        }
    };
    for function in functions.into_iter().filter(|function| function.file == file) {
        let owner = resolver.owner(function).filter(|owner| owner.file == file);
        known_as.extend(owner.map(|owner| spans[owner.id].name).into_iter().chain([spans[function.id].name]));
    }
    let path = resolver.program.source(file).path.clone();
    (TestSite { path, span: known_as[0], symbol, kind: TestKind::Request }, known_as)
}

/// The span of the call that registers a route, from the method's name to the call's end. This leaves out the earlier
/// calls in a chain. Returns `None` for a route that an annotation declares.
pub fn call_span(names: Names, endpoint: &Endpoint) -> Option<Span> {
    let Declared::Call { call, .. } = endpoint.declared else { return None };
    let (code, spans) = (names.resolver.code(call.file), names.resolver.program.spans(call.file));
    let callee = code.callee(call.id)?;
    let length = code[callee].last_name().map_or(0, |name| name.len() as u32);
    Some(Span { start: spans[callee].end.saturating_sub(length).max(spans[callee].start), end: spans[call.id].end })
}

/// The library path of the annotation that makes a method a route handler, such as that of `@GetMapping`.
pub fn route_annotation(names: Names, method: FuncKey) -> Option<Sym> {
    let (resolver, routes) = (names.resolver, names.resolver.program.language(names.file).web.route_annotations);
    let mut paths = resolver[method].annotations.iter().flat_map(|&it| resolver.library_annotations(method.to(it)));
    paths.find(|&path| routes.iter().any(|route| route.0 == simple_name(path)))
}

pub fn harness(names: Names, endpoint: &Endpoint) -> Option<Harness> {
    let (resolver, table) = (names.resolver, serving(names).harness);
    match endpoint.declared {
        Declared::Annotated { handler, .. } => table(&route_annotation(names, handler)?),
        Declared::Call { call, .. } => match resolver.callee(call) {
            Callee::Library(path) => alternatives(path).iter().find_map(|path| table(path)),
            _ => None,
        },
    }
}

pub fn plan(names: Names, shared: &Arc<Shared>, endpoint: &Endpoint) -> Result<Sketch, String> {
    let pattern = endpoint.pattern.as_deref().filter(|it| !it.contains("${")).ok_or("its path is not known")?;
    let (catalog, method) = (&Catalog::with_mocks(shared), endpoint.method.unwrap_or("GET"));
    let Prepared { subject, server, url, body, status } = match endpoint.declared {
        Declared::Annotated { controller, handler } => annotated(names, catalog, controller, handler, pattern)?,
        Declared::Call { call, router } => {
            let server = servers::of(names, catalog, call, router, pattern)?;
            let (url, is_sure) = payload::url(pattern, &[]);
            // The status is certain only if no middleware and no other route can get the request. Routers also differ
            // in how they treat a trailing slash.
            let is_sure = is_sure && server.is_bare && !endpoint.has_rival && (url == "/" || !url.ends_with('/'));
            let status = replies::status(names, call).filter(|_| is_sure);
            let is_write = matches!(method, "POST" | "PUT" | "PATCH") && status.is_none();
            let body = is_write.then(|| Term::Record { ty: PlanType::Unnamed, fields: Vec::new() });
            Prepared { subject: server.subject, server: server.term, url, body, status }
        }
    };
    let harness = harness(names, endpoint).ok_or("no request tests are written for its framework")?;
    let semantics = names.resolver.semantics(names.file);
    let number =
        semantics.primitive((semantics.literal_type)(&Literal::int(0))).map_or(PlanType::Unnamed, PlanType::Primitive);
    let expects = status.map_or(Expectation::Draft, |status| {
        Expectation::Pinned(vec![Term::Literal { value: Literal::int(status.into()), ty: number.clone() }])
    });
    let label = format!("{method} {}", url.split('?').next().unwrap_or_default());
    let subject =
        Subject { is_async: false, returns_error: false, declares_exceptions: true, results: vec![number], ..subject };
    let call = Term::Request(Box::new(HttpRequest { url, body, ..HttpRequest::new(harness, server, method) }));
    let doubt = status.is_none().then(|| "its status cannot be known without running the code".into());
    Ok((single(TestKind::Request, subject, call, label, expects), doubt))
}

/// Prepares a draft for a route that an annotation declares. The handler is executed as a plain call, and the request
/// carries the arguments with which that call succeeded.
fn annotated(
    names: Names,
    catalog: &Catalog,
    controller: TypeKey,
    handler: FuncKey,
    pattern: &str,
) -> Result<Prepared, String> {
    let resolver = names.resolver;
    if resolver.owner(handler) != Some(controller) {
        return Err("it inherits the handler".into());
    }
    let signature = &Signature::of(names, handler)?;
    let body = resolver[handler].body.ok_or("it has no body")?;
    let search = Search { names, catalog, signature, goal: Goal::new(handler, handler.to(body)) };
    let trial = search.arrive(None, basic::score).ok();
    let (executed, given) = match trial.as_ref().map(|trial| (&trial.call.term, &trial.call.recipe)) {
        Some((Term::Method { receiver, .. }, Recipe::Call { args, .. })) => (Some((**receiver).clone()), &args[..]),
        _ => (None, &[][..]),
    };
    let (mut values, mut query, mut body) = (Vec::new(), Vec::new(), None);
    for (position, param) in resolver[handler].params.iter().map(|&param| handler.to(param)).enumerate() {
        let (ty, known) = (resolver.var_ty(param), given.get(position).and_then(|it| payload::text_of(resolver, it)));
        let value = known.unwrap_or_else(|| payload::sample_text(resolver, &ty));
        match carrier(names, param) {
            Some((RequestPart::Path, Some(name))) => values.push((name, value)),
            Some((RequestPart::Query, Some(name)))
                if ty.declaration().is_none_or(|_| resolver.variants(&ty).is_some()) =>
            {
                query.push(format!("{name}={value}"));
            }
            Some((RequestPart::Body, _)) => body = Some(payload::sample(resolver, &ty, 0)),
            _ => {}
        }
    }
    let (path, _) = payload::url(pattern, &values);
    let url = if query.is_empty() { path } else { format!("{path}?{}", query.join("&")) };
    // A draft in a typed language gets a stub for every method that may be called, so that it runs up to its
    // placeholder. That includes calls in the controller's other annotated methods, which the framework may run too.
    let server = match executed.filter(|_| names.semantics().typing.erased) {
        Some(server) => server,
        None => {
            let methods = resolver.methods(controller);
            let runs_too =
                |&it: &FuncKey| !resolver[it].annotations.is_empty() && route_annotation(names, it).is_none();
            let called = servers::called_by(names, methods.iter().copied().filter(runs_too).chain([handler]));
            inputs::receiver(names, catalog, &Ty::instance(controller), &called)?
        }
    };
    Ok(Prepared { subject: signature.subject.clone(), server, url, body, status: None })
}

/// The part of a request that fills a handler's parameter, according to its annotation, and the parameter's name in the
/// request. The name is `None` if it is not a constant or would need escaping in a URL.
pub fn carrier(names: Names, param: VarKey) -> Option<(RequestPart, Option<String>)> {
    let (resolver, code) = (names.resolver, names.resolver.code(param.file));
    code[param.id].annotations.iter().find_map(|&annotation| {
        let Node::Annotation { target, .. } = code[annotation] else { return None };
        let Symbol::Library(path) = resolver.symbol(param.to(target))? else { return None };
        let &(_, carrier) = serving(names).carriers.iter().find(|carrier| carrier.0 == simple_name(path))?;
        let name = match code.named_argument(annotation, "value").or(code.named_argument(annotation, "name")) {
            Some(name) => resolver[resolver.follow_aliases(param.to(name))].as_text(),
            None => Some(code[param.id].name.as_str()),
        };
        let is_plain = |name: &&str| name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
        Some((carrier, name.filter(is_plain).map(String::from)))
    })
}
