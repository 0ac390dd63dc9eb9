//! Finds the routes whose handlers a test cannot call, because they are written inside the route's registration or are
//! not exported.
//!
//! ```text
//! export const router = Router();  router.get('/a', (req, res) => …)        the test mounts `router`
//! function routes(orders) { const router = Router(); …; return router }     it mounts `routes(orders)`
//! async function routes(app: FastifyInstance) { app.get('/a', …) }          it passes a new application
//! ```
//!
//! A route is found only if nothing but a body parser runs before its handler.

use lacuna_ir::{
    FileIr, FuncId, FuncKey, Harness, Node, NodeId, NodeKey, Origin, Parent, Step, Sym, VarId, VarKey, sym,
};
use lacuna_language::serving::Reply;
use lacuna_language::web::http_method;
use lacuna_semantic::resolve::{Callee, Ty, simple_name};

use super::is_plain_pattern;
use crate::layered::serving;
use crate::names::Names;

/// The properties of a request that a test can fill, and its logger.
const REQUEST_PROPERTIES: [&str; 5] = ["params", "query", "headers", "body", "log"];
/// The methods of a router that do not affect a request which its handler answers.
const HARMLESS_METHODS: [&str; 3] = ["disable", "setErrorHandler", "setNotFoundHandler"];

pub struct InlineRoute {
    pub method: &'static str,
    pub pattern: String,
    /// The call that registers the route.
    pub call: NodeKey,
    pub handler: FuncKey,
    /// The type that stands for the handler's request, with the type arguments that the route declares.
    pub request: Ty,
    /// The properties of the request that the handler reads.
    pub properties: Vec<Sym>,
    pub server: Server,
}

/// A router, and how a test gets it.
#[derive(Clone)]
pub struct Server {
    pub harness: Harness,
    /// The variable or parameter that holds the router.
    pub router: VarKey,
    /// The function that registers the routes. `None` if the module's top level does.
    pub maker: Option<FuncKey>,
    /// The router is the maker's first argument. Otherwise the maker returns it.
    pub is_given: bool,
    /// The maker's other declarations, which its handlers may use.
    pub declarations: Vec<NodeKey>,
    /// The calls that register the router's routes, in order.
    pub registrations: Vec<NodeKey>,
    /// The framework's name.
    library: Sym,
    parses_json: bool,
}

impl InlineRoute {
    /// The routes that `function` registers, which may be the top level of its file.
    pub fn all_in(names: Names, function: FuncKey) -> Vec<InlineRoute> {
        if !serving(names).has_plain_bodies {
            return Vec::new();
        }
        let code = names.resolver.code(function.file);
        let declared = code.statements(function.id).iter().flat_map(|&statement| match &code[statement] {
            Node::Let { vars, .. } => &vars[..],
            _ => &[],
        });
        let routers = code[function.id].params.first().into_iter().chain(declared);
        let servers = routers.filter_map(|&router| Server::of(names, function, router));
        let routes_of = |server: Server| {
            let positions = 0..server.registrations.len();
            positions.filter_map(move |position| InlineRoute::of(names, &server, position))
        };
        servers.flat_map(routes_of).collect()
    }

    fn of(names: Names, server: &Server, position: usize) -> Option<InlineRoute> {
        let resolver = names.resolver;
        let call = server.registrations[position];
        let code = resolver.code(call.file);
        let (method, pattern) = method_and_path(code, call.id).filter(|route| is_plain_pattern(route.1))?;
        let may_answer_first = |earlier: &NodeKey| {
            method_and_path(code, earlier.id).is_none_or(|(other, path)| other == method && covers(path, pattern))
        };
        // A server that injects requests picks the closest route, and takes options where others take middleware.
        let is_injected = server.harness == Harness::Injection;
        let args = code.arguments(call.id);
        if !is_injected && (args.len() != 2 || server.registrations[..position].iter().any(may_answer_first)) {
            return None;
        }
        let Ty::Function(handler) = resolver.ty(call.to(*args.last()?)) else { return None };
        if handler.file != call.file || names.function(handler).is_ok() {
            return None;
        }
        let properties = read_properties(code, handler.id)?;
        if properties.contains(&sym("body")) && (!server.parses_json || method == "GET") {
            return None;
        }
        let Node::Call { callee, .. } = code[call.id] else { return None };
        let request = match (&code[callee], code[handler.id].params.first()) {
            (Node::Instantiate { args, .. }, _) => {
                let args = args.iter().map(|arg| resolver.written(resolver.scope_of(call), arg));
                Ty::Foreign(server.library, args.collect())
            }
            (_, Some(&param)) if let Some(declared @ Ty::Foreign(..)) = resolver.declared_ty(call.to(param)) => {
                declared
            }
            _ => Ty::Foreign(server.library, Default::default()),
        };
        Some(InlineRoute {
            method,
            pattern: pattern.into(),
            call,
            handler,
            request,
            properties,
            server: server.clone(),
        })
    }
}

impl Server {
    /// The server whose router is in the variable `router` of `function`.
    fn of(names: Names, function: FuncKey, router: VarId) -> Option<Server> {
        let resolver = names.resolver;
        let code = resolver.code(function.file);
        let is_given = matches!(code[router].origin, Origin::Argument(_));
        let path = router_path(names, function.to(router))?;
        let harness =
            (serving(names).harness)(&path).filter(|it| !matches!(it, Harness::Handler | Harness::Controller))?;
        let mut server = Server {
            harness,
            router: function.to(router),
            maker: (function.id != FuncId::TOP_LEVEL).then_some(function),
            is_given,
            declarations: Vec::new(),
            registrations: Vec::new(),
            library: sym(path.split(['.', '(']).next()?),
            parses_json: is_given || harness != Harness::Application,
        };
        let mut is_handed_out = is_given || (server.maker.is_none() && names.variable(server.router).is_ok());
        let uses: Vec<_> = code.uses(router).collect();
        for &statement in code.statements(function.id) {
            let mentions_router = code.deep_descendants(statement).any(|node| uses.contains(&node));
            let is_router = |node: NodeId| uses.contains(&node);
            match code[statement] {
                Node::Let { ref vars, .. } if vars.contains(&router) => {}
                Node::Return(Some(value)) if is_router(value) => is_handed_out = true,
                Node::Call { .. } if method_on(code, statement).is_some_and(|it| is_router(it.0)) => {
                    server.add_call(names, function.to(statement))?;
                }
                // These statements export the router.
                Node::Name { .. } | Node::Assign { .. } if server.maker.is_none() => {}
                _ if mentions_router => return None,
                Node::Let { .. } if server.maker.is_some() => server.declarations.push(function.to(statement)),
                Node::Function(_) => {}
                _ if server.maker.is_some() => return None,
                _ => {}
            }
        }
        // A test's own application has no router to mount, and a handler that uses the router needs its plugins.
        let is_used_inside = uses.iter().any(|&node| code.owner(node) != function.id);
        (is_handed_out && !is_used_inside && !(is_given && harness == Harness::Router)).then_some(server)
    }

    /// Takes note of a call on the router. `None` if it may change how a later route is answered.
    fn add_call(&mut self, names: Names, call: NodeKey) -> Option<()> {
        let resolver = names.resolver;
        let code = resolver.code(call.file);
        let (_, method) = method_on(code, call.id)?;
        let parser = |arg: NodeId| match resolver.callee(call.to(arg)) {
            Callee::Library(path) if (serving(names).harness)(&path).is_some() => Some(simple_name(path)),
            _ => None,
        };
        match (method.as_str(), code.arguments(call.id)) {
            (method, _) if http_method(method).is_some() => self.registrations.push(call),
            (method, _) if HARMLESS_METHODS.contains(&method) => {}
            ("use", &[only]) if parser(only) == Some("json") => self.parses_json |= self.registrations.is_empty(),
            ("use", &[only]) if parser(only).and_then(serving(names).reply) == Some(Reply::Harmless) => {}
            // A function that takes an error first runs only after a handler has failed.
            ("use", &[only]) if matches!(resolver.ty(call.to(only)), Ty::Function(it) if resolver[it].params.len() == 4) =>
                {}
            _ => return None,
        }
        Some(())
    }
}

/// The library path of the call that creates the router in a variable, or of the router's type.
fn router_path(names: Names, router: VarKey) -> Option<Sym> {
    let resolver = names.resolver;
    let code = resolver.code(router.file);
    match (code[router.id].origin, resolver.declared_ty(router)) {
        (Origin::Value(value), _) => match resolver.callee(router.to(value)) {
            Callee::Library(path) if !path.contains("()") => Some(path),
            _ => None,
        },
        (Origin::Argument(_), Some(Ty::Foreign(path, _))) => {
            ["Instance", "Express", "Application"].iter().any(|ending| path.ends_with(ending)).then_some(path)
        }
        // The type of another library's plugin expects an application that this library has set up.
        (Origin::Argument(_), None) => resolver.plugin_library(router),
        _ => None,
    }
}

/// The receiver and the name of the method that `call` calls.
fn method_on(code: &FileIr, call: NodeId) -> Option<(NodeId, Sym)> {
    if let Node::Member { object, name } = code[code.callee(call)?] { Some((object, name)) } else { None }
}

fn method_and_path(code: &FileIr, call: NodeId) -> Option<(&'static str, &str)> {
    Some((http_method(&method_on(code, call)?.1)?, code[*code.arguments(call).first()?].as_text()?))
}

/// Whether the path `earlier` may match a request to the path `later`.
fn covers(earlier: &str, later: &str) -> bool {
    let mut pairs = earlier.split('/').zip(later.split('/'));
    !is_plain_pattern(earlier)
        || earlier.split('/').count() == later.split('/').count()
            && pairs.all(|(own, other)| own == other || own.starts_with(':') && !other.is_empty())
}

/// The properties that a handler reads from its request. `None` if it uses the request in any other way, which may need
/// a middleware.
fn read_properties(code: &FileIr, handler: FuncId) -> Option<Vec<Sym>> {
    let Some(&request) = code[handler].params.first() else { return Some(Vec::new()) };
    let mut properties = Vec::new();
    let first_field =
        |var: VarId| if let Some(&Step::Field(name)) = code[var].path.first() { Some(name) } else { None };
    for read in code.uses(request) {
        match &code[code.parent(read)?] {
            Node::Member { name, .. } => properties.push(*name),
            Node::Let { vars, .. } => {
                properties.extend(vars.iter().map(|&var| first_field(var)).collect::<Option<Vec<_>>>()?)
            }
            _ => return None,
        }
    }
    let is_part = |var: &&lacuna_ir::Var| var.parent == Parent::Function(handler) && var.origin == Origin::Var(request);
    for part in code.vars.iter().filter(is_part) {
        let &Step::Field(name) = part.path.first()? else { return None };
        properties.push(name);
    }
    properties.iter().all(|name| REQUEST_PROPERTIES.contains(&name.as_str())).then_some(properties)
}
