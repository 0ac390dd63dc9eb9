//! Matches the HTTP requests that tests send with the routes that handle them.

mod endpoints;
mod pages;
mod path;
mod table;

pub use endpoints::{Declared, Endpoint};
use lacuna_ir::{NodeKey, Sym, VarKey};
use lacuna_language::web::FrontEnd;
pub use pages::PageTable;
pub use path::{HOLE, UrlPath};
use serde::{Deserialize, Deserializer, Serialize};
pub use table::RouteTable;

use super::graph::Vertex;

/// One file's routes and requests.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WebLinks {
    pub routes: Vec<Route>,
    pub mounts: Vec<Mount>,
    pub requests: Vec<Request>,
    pub visits: Vec<Visit>,
    pub front_end: Option<FrontEnd>,
}

/// A URL that a browser may open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    /// `None` if it could not be evaluated.
    pub path: Option<UrlPath>,
    pub cause: Cause,
}

/// What takes a browser to a URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    Test,
    /// A link in a page, which takes a click.
    Link,
    Redirect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Router {
    /// The whole application, to which annotated routes belong.
    Root,
    /// The router that this call creates.
    Created(NodeKey),
    /// The router that this parameter or field holds.
    Held(VarKey),
    Unknown,
}

/// A router, and a prefix within it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub router: Router,
    pub path: UrlPath,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Route {
    /// The HTTP method, or `None` if the route accepts all.
    #[serde(deserialize_with = "interned")]
    pub method: Option<HttpMethod>,
    pub place: Place,
    pub handler: Vertex,
    /// The vertex that must be reached for the route to exist, such as the function that registers it. `None` means
    /// that there is no such condition.
    pub registered: Option<Vertex>,
}

/// The routes of `router` are served at `place`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    pub router: Router,
    pub place: Place,
}

/// A request that a test sends. A part that could not be evaluated is `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    #[serde(deserialize_with = "interned")]
    pub method: Option<HttpMethod>,
    pub path: Option<UrlPath>,
}

/// The name of an HTTP method in upper case. The alias keeps serde from borrowing the string from its input.
type HttpMethod = &'static str;

fn interned<'de, D: Deserializer<'de>>(input: D) -> Result<Option<HttpMethod>, D::Error> {
    Ok(Option::<Sym>::deserialize(input)?.map(|name| name.as_str()))
}
