//! Tables of how web frameworks declare routes, and of how tests send requests.

use serde::{Deserialize, Serialize};

pub struct Web {
    /// Annotations that make a method a handler, by simple name, with the HTTP method that each implies. That is `None`
    /// for an annotation that implies no single method, such as `RequestMapping`.
    pub route_annotations: &'static [(&'static str, Option<&'static str>)],
    /// Annotations that only supply a path: the prefix on a class, or the rest of the path on a method.
    pub path_annotations: &'static [&'static str],
    /// What the library function at this path does to a router.
    pub router_call: fn(&str) -> Option<RouterCall>,
    /// The named arguments that give a router a prefix, where it is created or mounted.
    pub prefix_keys: &'static [&'static str],
    /// How a method of a value of unknown type sends a request, given the names of that value and of the method.
    pub untyped_client_call: fn(&str, &str) -> Option<ClientCall>,
    /// How the library function at this path sends or builds a request.
    pub client_call: fn(&str) -> Option<ClientCall>,
    /// Names that start the application's server. A test that mentions one is assumed to send requests.
    pub servers: &'static [&'static str],
    /// How tests drive a browser, if the language has front ends.
    pub browser: Option<&'static Browser>,
}

pub struct Browser {
    /// Whether the function at this library path, or of this name, opens the URL that is its first argument.
    pub opens: fn(&str) -> bool,
    /// The names of the methods by which a test may leave the page that it has opened, or shows that it has.
    pub interactions: &'static [&'static str],
    /// The attributes whose value is the URL of a link.
    pub link_attributes: &'static [&'static str],
    /// Whether the library function at this path goes to the URL that is its first argument.
    pub navigates: fn(&str) -> bool,
}

/// What a file is to a front end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FrontEnd {
    /// The page that is served at this route.
    Page(String),
    /// The handler of requests to this route, which any page may send.
    Handler(String),
    /// A layout or middleware that may run for any page at this route or below it.
    Around(String),
    /// Any other file.
    Part,
}

/// What a library call does to a router.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RouterCall {
    /// Registers handlers for a path, with this HTTP method. With `None`, the method is the argument before the path,
    /// or the path's first word.
    Route(Option<&'static str>),
    /// Registers a handler for a path and all paths below it, with any method.
    Resource,
    /// Creates a router for a longer prefix, and returns it or passes it to a callback.
    Group,
    /// Mounts other routers below a prefix, which may be absent.
    Mount,
    /// Returns the router that it is called on.
    Chain,
}

/// Where a call that sends a request takes its URL and its HTTP method from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClientCall {
    /// The position of the argument that is the URL, or is an object that holds the URL.
    pub url: usize,
    pub method: MethodFrom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodFrom {
    Fixed(&'static str),
    /// The method is the argument at this position, or that argument's `method` field. The default is GET.
    Argument(usize),
    /// The method is set by an earlier call in the same chain.
    Chain,
    /// The method may be any. If the argument at the URL's position names one, the URL follows it.
    Any,
}

impl ClientCall {
    pub const fn new(url: usize, method: MethodFrom) -> Self {
        ClientCall { url, method }
    }

    /// Describes a call such as `get(url)`, which is named after its HTTP method and takes the URL first.
    pub fn named(name: &str) -> Option<Self> {
        Some(ClientCall::new(0, MethodFrom::Fixed(http_method(name)?)))
    }
}

/// The HTTP method that a name stands for: `GET` for `get`, `Get` or `MethodGet`.
pub fn http_method(name: &str) -> Option<&'static str> {
    let name = name.strip_prefix("Method").unwrap_or(name);
    let methods = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT"];
    methods.into_iter().find(|method| method.eq_ignore_ascii_case(name))
}

/// The name after a path's last dot.
pub fn last_step(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}
