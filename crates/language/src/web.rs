//! How web frameworks declare routes, and how tests send requests, as data.

pub struct Web {
    /// Annotations that make a method a handler, by simple name, with the HTTP method that each implies.
    pub route_annotations: &'static [(&'static str, Option<&'static str>)],
    /// Annotations that only give a path: a class's prefix, or the rest of it on a method.
    pub path_annotations: &'static [&'static str],
    /// What the library function at this path does to a router.
    pub router_call: fn(&str) -> Option<RouterCall>,
    /// How the library function at this path sends or builds a request.
    pub client_call: fn(&str) -> Option<ClientCall>,
    /// A test that names one of these serves the application, so it sends requests in some way.
    pub servers: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RouterCall {
    /// Takes a path and handlers. Without a method here, it is the argument before the path, or starts the path.
    Route(Option<&'static str>),
    /// Gives a router for a longer prefix, as its result or to its callback.
    Group,
    /// Takes a prefix, which may be absent, and routers to put below it.
    Mount,
    /// Gives the router that it is called on.
    Chain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClientCall {
    /// The position of the URL, or of an object that has it.
    pub url: usize,
    pub method: MethodFrom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodFrom {
    Fixed(&'static str),
    /// The argument at this position, or its `method`. GET if it is absent.
    Argument(usize),
    /// An earlier call in the same chain.
    Chain,
}

impl ClientCall {
    pub const fn new(url: usize, method: MethodFrom) -> Self {
        ClientCall { url, method }
    }

    /// A call that is named after its method, and takes the URL first.
    pub fn named(name: &str) -> Option<Self> {
        Some(ClientCall::new(0, MethodFrom::Fixed(http_method(name)?)))
    }
}

/// `GET` for `get`, `Get` or `MethodGet`.
pub fn http_method(name: &str) -> Option<&'static str> {
    let name = name.strip_prefix("Method").unwrap_or(name);
    let methods = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT"];
    methods.into_iter().find(|method| method.eq_ignore_ascii_case(name))
}

/// The name after a path's last dot.
pub fn last_step(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}
