//! Tables of how web frameworks pass a request to a handler and send its response. Request tests are planned from them.

use lacuna_ir::Harness;

pub struct Serving {
    /// How a test sends a request to a route, given the library path of the route's annotation or router function.
    /// `None` if no request test can be written for that framework.
    pub harness: fn(&str) -> Option<Harness>,
    /// The annotations of a handler's parameters by simple name, each with the part of the request that it reads.
    pub carriers: &'static [(&'static str, RequestPart)],
    /// The status that the framework sends after an annotated handler returns, or `None` if that is unknown.
    pub status: fn(&AnnotatedHandler) -> Option<u16>,
    /// What calling a library method of this name does to the response that a handler is given, or `None` if the effect
    /// is unknown.
    pub reply: fn(&str) -> Option<Reply>,
    /// The path of the function that creates an empty router, given the path of a function that registers a route.
    pub router_constructor: fn(&str) -> Option<String>,
}

pub const NO_SERVING: Serving =
    Serving { harness: |_| None, carriers: &[], status: |_| None, reply: |_| None, router_constructor: |_| None };

/// The part of a request that fills a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RequestPart {
    Path,
    Query,
    Body,
}

/// What is known about a handler that is declared with annotations.
pub struct AnnotatedHandler<'a> {
    /// The simple name and source text of each annotation, first of the handler and then of its class.
    pub annotations: Vec<(&'a str, &'a str)>,
    /// The simple names of the annotations on all methods of the handler's class, including inherited methods.
    pub neighbours: Vec<&'a str>,
    /// The handler's result if that is a constant string, or `None` if it returns nothing or plain data.
    pub text: Option<&'a str>,
    pub url: &'a str,
}

/// What a call inside a handler does to the response.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    /// The call's argument becomes the status of a response that is sent later.
    Sets,
    /// The call sends the headers, which fixes the status. The status is the argument at this position. With `None`, or
    /// if that argument is left out, the status is the one that was set earlier, or else 200.
    Sends(Option<usize>),
    /// The call cannot fail, and does not change the status.
    Harmless,
}

/// The HTTP status code for a constant such as `CREATED`, `NO_CONTENT` or `StatusNoContent`.
pub fn status_named(name: &str) -> Option<u16> {
    Some(match name.replace('_', "").to_lowercase().trim_start_matches("status") {
        "ok" => 200,
        "created" => 201,
        "accepted" => 202,
        "nocontent" => 204,
        "badrequest" => 400,
        "unauthorized" => 401,
        "forbidden" => 403,
        "notfound" => 404,
        "conflict" => 409,
        "gone" => 410,
        "unprocessableentity" => 422,
        "toomanyrequests" => 429,
        "internalservererror" => 500,
        "notimplemented" => 501,
        "serviceunavailable" => 503,
        _ => return None,
    })
}
