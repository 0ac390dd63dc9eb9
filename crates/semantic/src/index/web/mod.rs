//! Requests that reach a handler by its route.

mod endpoints;
mod path;
mod table;

pub use endpoints::{Declared, Endpoint};
use lacuna_ir::{NodeKey, VarKey};
pub use path::{HOLE, UrlPath};
pub use table::RouteTable;

use super::graph::Vertex;

/// One file's routes and requests.
#[derive(Debug, Default, PartialEq)]
pub struct WebLinks {
    pub routes: Vec<Route>,
    pub mounts: Vec<Mount>,
    pub requests: Vec<Request>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Router {
    /// The whole application, as annotations see it.
    Root,
    /// The one that this call creates.
    Created(NodeKey),
    /// Whichever a parameter or field holds.
    Held(VarKey),
    Unknown,
}

/// A router, and a prefix within it.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub router: Router,
    pub path: UrlPath,
}

#[derive(Debug, PartialEq)]
pub struct Route {
    /// None for every method.
    pub method: Option<&'static str>,
    pub place: Place,
    pub handler: Vertex,
    /// What must be reached for the route to exist.
    pub registered: Option<Vertex>,
}

/// The routes of `router` are served at `place`.
#[derive(Debug, PartialEq)]
pub struct Mount {
    pub router: Router,
    pub place: Place,
}

/// None stands for what could not be evaluated.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub method: Option<&'static str>,
    pub path: Option<UrlPath>,
}
