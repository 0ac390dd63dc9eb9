//! A file's routes, in the form that a generated test needs to send requests to them.

use itertools::Itertools;
use lacuna_ir::{FileId, FuncKey, Node, NodeKey, TypeKey};

use super::path::Segment;
use super::{Request, Route, Router, UrlPath};
use crate::index::Index;
use crate::index::graph::Vertex;
use crate::resolve::Program;

pub struct Endpoint {
    /// The HTTP method, or `None` if the route accepts all.
    pub method: Option<&'static str>,
    /// The path within the route's own router, as written. `None` if a part of it is unknown.
    pub pattern: Option<String>,
    pub declared: Declared,
    /// A test or a draft sends a request to the route.
    pub is_requested: bool,
    /// Another route of the file may match the same requests.
    pub has_rival: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Declared {
    Annotated {
        controller: TypeKey,
        handler: FuncKey,
    },
    /// A route that is registered by a call. `router` is the call that creates its router, if that is known.
    Call {
        call: NodeKey,
        router: Option<NodeKey>,
    },
}

impl Index {
    /// Whether a file declares a route that takes a request for `path`, perhaps below a prefix.
    pub fn has_route_for(&self, file: FileId, path: &str) -> bool {
        let Some(path) = UrlPath::of_request(path) else { return false };
        let mut routes = self.links[file.index()].web.routes.iter().map(|route| &route.place.path);
        routes.any(|route| route.has_words() && UrlPath::anywhere().join(route).matches(&path))
    }

    pub fn has_routes(&self, file: FileId) -> bool {
        !self.links[file.index()].web.routes.is_empty()
    }

    /// One endpoint for each route declaration of a file, with the first of its paths.
    pub fn endpoints(&self, program: &Program, file: FileId) -> Vec<Endpoint> {
        let routes = &self.links[file.index()].web.routes;
        let code = program.code(file);
        if routes.is_empty() {
            return Vec::new();
        }
        let is_near = |&other: &FileId| program.platform(other) == program.platform(file);
        let requests = program.file_ids().filter(is_near).flat_map(|test| {
            let links = &self.links[test.index()];
            links.web.requests.iter().map(move |request| (test, links, request))
        });
        let requests = requests
            .map(|(test, links, request)| (links.reads.has_file(file), program.module_root(test), request))
            .filter(|&(uses_file, module, _)| uses_file || module == program.module_root(file))
            .collect_vec();
        let words = |route: &Route| route.place.path.count(|segment| matches!(segment, Segment::Text(_)));
        let takes = |route: &Route, request: &Request, uses_file: bool| {
            // A request to the whole application has the router's prefix before the route's path.
            let below_prefix = || UrlPath::anywhere().join(&route.place.path);
            let may_have_prefix = route.place.router != Router::Root && words(route) > 0;
            route.method.is_none_or(|method| request.method == Some(method))
                && request.path.as_ref().is_some_and(|path| match may_have_prefix {
                    true => below_prefix().matches(path),
                    false => (uses_file || route.place.router == Router::Root) && route.place.path.matches(path),
                })
        };
        let is_requested = |route: &Route| {
            requests.iter().any(|&(uses_file, _, request)| {
                let is_closer = |other: &Route| {
                    words(other) > words(route)
                        && other.place.path.0.len() == route.place.path.0.len()
                        && takes(other, request, uses_file)
                };
                takes(route, request, uses_file) && !routes.iter().any(is_closer)
            })
        };
        let calls = code.node_ids().filter(|&node| matches!(code[node], Node::Call { .. }));
        let calls = calls.map(|call| (code.anchor(call), call)).into_group_map();
        let endpoint = |route: &Route| {
            let declared = match (route.handler, route.place.router) {
                (Vertex::Dispatch { receiver, method }, _) => {
                    Declared::Annotated { controller: receiver, handler: method }
                }
                (Vertex::Value(anchor), router) => Declared::Call {
                    call: file.at(calls.get(&anchor.id)?[0]),
                    router: if let Router::Created(call) = router { Some(call) } else { None },
                },
                _ => return None,
            };
            let is_rival = |other: &Route| {
                other.handler != route.handler
                    && other.method.zip(route.method).is_none_or(|(one, other)| one == other)
                    && other.place.path.matches(&route.place.path)
            };
            Some(Endpoint {
                method: route.method,
                pattern: route.place.path.pattern(),
                declared,
                is_requested: routes.iter().any(|twin| twin.handler == route.handler && is_requested(twin)),
                has_rival: routes.iter().any(is_rival),
            })
        };
        routes.iter().unique_by(|route| route.handler).filter_map(endpoint).collect()
    }
}
