//! Finds a router that a test can send requests to, for a route that is registered by a call.

use itertools::Itertools;
use lacuna_ir::{
    Binding, FuncId, FuncKey, FunctionKind, Literal, Node, NodeId, NodeKey, Parent, PlanType, Preparation, Subject,
    Sym, Term, VarKey, sym,
};
use lacuna_language::web::RouterCall;
use lacuna_semantic::resolve::{Callee, Symbol, Ty, simple_name};

use super::request::serving;
use crate::inputs::{self, Catalog, Signature};
use crate::names::Names;

/// Through how many variables and chained calls a router is followed.
const MAX_STEPS: usize = 64;

pub struct Server {
    pub subject: Subject,
    pub term: Term,
    /// Creating the server cannot fail, and no middleware runs before the route's handler.
    pub is_bare: bool,
}

/// The function that is the last argument of a route's call.
pub fn handler(names: Names, route: NodeKey) -> Option<FuncKey> {
    let last = *names.resolver.code(route.file).arguments(route.id).last()?;
    if let Ty::Function(function) = names.resolver.ty(route.to(last)) { Some(function) } else { None }
}

/// Finds the server for the route that the call `route` registers: the project's own router if a test can get it, or
/// else a new one. `router` is the call that creates the project's router, if that is known.
pub fn of(
    names: Names,
    catalog: &Catalog,
    route: NodeKey,
    router: Option<NodeKey>,
    pattern: &str,
) -> Result<Server, String> {
    let own =
        router.filter(|router| router.file == route.file).ok_or_else(|| "its router is made elsewhere".to_owned());
    let without_waiting = |server: Server| match server.subject.is_async {
        true => Err("the function that returns its router is asynchronous".to_owned()),
        false => Ok(server),
    };
    own.and_then(|router| own_router(names, catalog, route, router)).and_then(without_waiting).or_else(|reason| {
        let Callee::Library(path) = names.resolver.callee(route) else { return Err(reason) };
        new_router(names, catalog, route, &(serving(names).router_constructor)(&path).ok_or(reason)?, pattern)
    })
}

/// The project's own router as a server: the variable that holds the router, or a call of the function that returns it.
pub fn own_router(names: Names, catalog: &Catalog, route: NodeKey, router: NodeKey) -> Result<Server, String> {
    let (resolver, code) = (names.resolver, names.resolver.code(router.file));
    let earlier = |&node: &NodeKey| match resolver.symbol(node) {
        _ if node == router || node.file != router.file => None,
        Some(Symbol::Var(var)) => resolver.fixed_value(var),
        _ => Some(node.to(code.receiver(node.id)?)),
    };
    let is_router =
        |node: NodeId| std::iter::successors(Some(router.to(node)), earlier).take(MAX_STEPS).contains(&router);
    let maker = code.owner(router.id);
    let outside_callbacks = code.scopes(Parent::Function(code.owner(route.id))).find(|scope| match *scope {
        Parent::Function(id) => id == maker || code[id].kind != FunctionKind::Lambda,
        Parent::Type(_) => true,
    });
    if outside_callbacks != Some(Parent::Function(maker)) {
        return Err("another function adds it to its router".into());
    }
    let around =
        code.scopes(Parent::Function(code.owner(route.id))).take_while_inclusive(|&it| it != Parent::Function(maker));
    let around = around.collect_vec();
    let all = || code.node_ids().filter(|&node| around.contains(&Parent::Function(code.owner(node))));
    let web = resolver.program.language(names.file).web;
    let starts_server = |node: NodeId| {
        code.callee(node)
            .and_then(|callee| code[callee].last_name())
            .is_some_and(|name| name == "serve" || web.servers.contains(&name.as_str()))
            && !code.ancestors(node).any(|outer| matches!(code[outer], Node::If { .. }))
    };
    if all().any(starts_server) {
        return Err("making its router also starts the server".into());
    }
    let router_call = |node: NodeId| match resolver.callee(router.to(node)) {
        Callee::Library(path) => Some(((web.router_call)(&path), path)),
        _ => None,
    };
    // Middleware that parses request bodies is harmless, because it lets every request through.
    let is_parser = |node: NodeId| {
        router_call(node).is_some_and(|(_, path)| {
            (serving(names).harness)(&path).is_some() && (serving(names).reply)(simple_name(path)).is_some()
        })
    };
    let is_around = |node: NodeId| matches!(code[node], Node::Function(id) if around.contains(&Parent::Function(id)));
    let is_harmless = |node: NodeId| match (&code[node], router_call(node)) {
        (Node::Call { .. } | Node::New { .. }, _) if node == router.id || is_parser(node) => true,
        (Node::Call { .. }, Some((Some(RouterCall::Route(_)), _))) => true,
        // A route group is harmless only if its arguments are literals or the callback around the route. Any other
        // argument may be middleware.
        (Node::Call { args, .. }, Some((Some(RouterCall::Group), _))) => {
            args.iter().all(|&arg| matches!(code[arg], Node::Literal(_)) || is_around(arg))
        }
        (Node::Call { args, .. }, Some((Some(_), _))) => args.iter().all(|&arg| is_parser(arg)),
        (other, _) => !matches!(
            other,
            Node::Call { .. } | Node::New { .. } | Node::If { .. } | Node::Match { .. } | Node::Throw(_)
        ),
    };
    let is_bare = all().all(is_harmless);

    if maker == FuncId::TOP_LEVEL {
        let holds_it = |&var: &VarKey| resolver.fixed_value(var).is_some_and(|value| is_router(value.id));
        let globals =
            code.globals.iter().filter_map(|it| if let Binding::Var(var) = it.1 { Some(router.to(var)) } else { None });
        let name =
            globals.filter(holds_it).find_map(|var| names.variable(var).ok()).ok_or("its router is not exported")?;
        return Ok(Server { subject: subject_of(name.clone()), term: Term::Constant(name), is_bare });
    }
    let returns_it = match code.statements(maker).last().map(|&last| &code[last]) {
        Some(&Node::Return(Some(value))) => {
            is_router(if let Node::Tuple(values) = &code[value] { values[0] } else { value })
        }
        _ => false,
    };
    let signature = Signature::of(names, router.to(maker)).ok().filter(|it| returns_it && it.results.len() == 1);
    let signature = signature.ok_or("no function that a test can call returns its router")?;
    let call = inputs::answering(names, catalog, &signature, &called_by(names, handler(names, route)))?;
    let term = if signature.subject.returns_error { Term::Checked(Box::new(call)) } else { call };
    Ok(Server { subject: signature.subject, term, is_bare })
}

/// A variable or a class as the subject of a test.
pub fn subject_of(name: lacuna_ir::Named) -> Subject {
    let (is_constructor, is_async, returns_error, declares_exceptions) = Default::default();
    Subject { name, is_constructor, is_async, results: Vec::new(), returns_error, declares_exceptions }
}

/// A router that the test creates itself, and on which it registers only this route. `maker` is the library path of the
/// function that creates a router.
fn new_router(names: Names, catalog: &Catalog, route: NodeKey, maker: &str, pattern: &str) -> Result<Server, String> {
    let (resolver, code) = (names.resolver, names.resolver.code(route.file));
    let function = handler(names, route).filter(|&it| resolver[it].kind == FunctionKind::Named);
    let register = code.callee(route.id).and_then(|callee| code[callee].last_name());
    let is_plain = matches!(resolver.callee(route), Callee::Library(path)
        if matches!((resolver.program.language(names.file).web.router_call)(&path), Some(RouterCall::Route(Some(_)))))
        || code.arguments(route.id).len() == 2;
    let (Some(function), Some(register), true) = (function, register, is_plain) else {
        return Err("neither its router nor its handler has a name that a test can use".into());
    };
    // Middleware on the whole router is assumed only to log or to guard, so the test can do without it. Middleware on
    // this route or its group may store values in the context that the handler reads.
    let is_middleware = |node: NodeId| {
        !code.arguments(node).is_empty()
            && matches!(resolver.callee(route.to(node)), Callee::Library(path)
                if (resolver.program.language(names.file).web.router_call)(&path) == Some(RouterCall::Chain))
    };
    let group = Some(code.owner(route.id)).filter(|&owner| code[owner].kind == FunctionKind::Lambda);
    let mut near = group.iter().flat_map(|&group| code.statements(group)).copied().chain(code.receiver(route.id));
    if near.any(is_middleware) || code.arguments(route.id).len() > 2 {
        return Err("it has middleware of its own, and no function that a test can call returns its router".into());
    }
    let subject = Signature::of(names, function)?.subject;
    let handler = match resolver[function].receiver {
        Some(receiver) => {
            let ty = resolver.var_ty(function.to(receiver));
            let value = Box::new(inputs::receiver(names, catalog, &ty, &called_by(names, Some(function)))?);
            Term::Local { name: "handler".into(), ty: names.ty(&ty)?, value, steps: Vec::new() }
                .property(&resolver[function].name)
        }
        None => Term::Constant(subject.name.clone()),
    };
    let function = names.library(sym(maker)).ok_or("its router cannot be made")?;
    let value = Box::new(Term::Call { function, type_args: Vec::new(), args: Vec::new() });
    let steps = vec![Preparation::Call(register, vec![Term::untyped(Literal::Text(pattern.into())), handler])];
    Ok(Server {
        subject,
        term: Term::Local { name: "router".into(), ty: PlanType::Unnamed, value, steps },
        is_bare: true,
    })
}

/// The names of the methods that `handlers` call, directly or through the workspace's functions. Mocks need stubs for
/// these.
pub fn called_by(names: Names, handlers: impl IntoIterator<Item = FuncKey>) -> Vec<Sym> {
    let (resolver, mut functions, mut called) = (names.resolver, Vec::from_iter(handlers), Vec::new());
    for position in 0..MAX_STEPS {
        let Some(&function) = functions.get(position) else { break };
        let code = resolver.code(function.file);
        for call in code[function.id].body.into_iter().flat_map(|body| code.deep_descendants(body)) {
            called.extend(code.callee(call).and_then(|callee| code[callee].last_name()));
            if let (Node::Call { .. }, Callee::Functions { candidates, .. }) =
                (&code[call], resolver.callee(function.to(call)))
            {
                functions.extend(candidates.into_iter().filter(|it| !functions.contains(it)).collect_vec());
            }
        }
    }
    called.into_iter().unique().collect()
}
