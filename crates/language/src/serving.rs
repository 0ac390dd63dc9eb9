//! Tables of how web frameworks pass a request to a handler and send its response. Request tests are planned from them.

use lacuna_ir::{Harness, JsonMapper};

pub struct Serving {
    /// How a test sends a request to a route, given the library path of the route's annotation or router function.
    /// `None` if no request test can be written for that framework.
    pub harness: fn(&str) -> Option<Harness>,
    /// The annotations of a handler's parameters by simple name, each with the part of the request that it reads.
    pub carriers: &'static [(&'static str, RequestPart)],
    /// What the framework sends after an annotated handler returns, or `None` if that is unknown.
    pub sent: fn(&AnnotatedHandler) -> Option<Sent>,
    pub errors: Errors,
    /// The simple name of the structure that a handler returns to set the status and the body, in that order.
    pub response_class: &'static str,
    /// Whether the annotation with this simple name changes how a class maps to JSON.
    pub changes_json: fn(&str) -> bool,
    /// The annotation, as it is written, for which the compiler generates a class's serializer.
    pub serializable_mark: &'static str,
    /// What calling a library method of this name does to the response that a handler is given, or `None` if the effect
    /// is unknown.
    pub reply: fn(&str) -> Option<Reply>,
    /// The path of the function that creates an empty router, given the path of a function that registers a route.
    pub router_constructor: fn(&str) -> Option<String>,
    /// A request's body and a response's are plain objects, so a scenario sends and expects its own literals.
    pub has_plain_bodies: bool,
}

pub const NO_SERVING: Serving = Serving {
    harness: |_| None,
    carriers: &[],
    sent: |_| None,
    errors: Errors { status_class: "", status_mark: "", handler_mark: "", advice_mark: "", validation_marks: &[] },
    serializable_mark: "",
    response_class: "",
    changes_json: |_| true,
    reply: |_| None,
    router_constructor: |_| None,
    has_plain_bodies: false,
};

/// The simple names by which a framework turns errors into responses.
#[derive(Clone, Copy)]
pub struct Errors {
    /// The library's error whose first argument is a status.
    pub status_class: &'static str,
    /// The annotation that gives an error class a status.
    pub status_mark: &'static str,
    /// The annotation of a controller's method that answers errors in its own way.
    pub handler_mark: &'static str,
    /// The annotation of a class that does so for all controllers. A test of one controller runs without it.
    pub advice_mark: &'static str,
    /// The annotations of a parameter whose constraints are checked before the handler runs.
    pub validation_marks: &'static [&'static str],
}

/// What a module's tests have for requests to a controller.
#[derive(Clone, Copy)]
pub struct ControllerKit {
    pub harness: Harness,
    /// A test can send JSON, and check that of a response.
    pub has_json: bool,
    pub has_validator: bool,
}

/// What a module's tests have for requests to a router.
pub struct RouterKit {
    /// The mappers that a test can install, the best first.
    pub mappers: Vec<JsonMapper>,
}

/// The response that a framework makes of a handler's result.
pub enum Sent {
    /// The result is the body of a response with this status.
    Data(u16),
    View(String),
    Redirect(String),
}

/// The part of a request that fills a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RequestPart {
    Path,
    Query,
    Header,
    Body,
}

/// What is known about a handler that is declared with annotations.
pub struct AnnotatedHandler<'a> {
    /// The simple name and source text of each annotation, first of the handler and then of its class.
    pub annotations: &'a [(&'static str, String)],
    /// The simple names of the annotations on all methods of the handler's class, including inherited methods.
    pub neighbours: &'a [&'static str],
    /// The handler's result if that is a known string, or `None` if it returns nothing or plain data.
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

const STATUSES: [(u16, &str); 15] = [
    (200, "ok"),
    (201, "created"),
    (202, "accepted"),
    (204, "no content"),
    (400, "bad request"),
    (401, "unauthorized"),
    (403, "forbidden"),
    (404, "not found"),
    (409, "conflict"),
    (410, "gone"),
    (422, "unprocessable entity"),
    (429, "too many requests"),
    (500, "internal server error"),
    (501, "not implemented"),
    (503, "service unavailable"),
];

/// The HTTP status code for a constant such as `CREATED`, `NO_CONTENT` or `StatusNoContent`.
pub fn status_named(name: &str) -> Option<u16> {
    let name = name.replace('_', "").to_lowercase();
    STATUSES.iter().find(|status| status.1.replace(' ', "") == name.trim_start_matches("status")).map(|status| status.0)
}

/// The name of an HTTP status in lower-case words, such as `no content`.
pub fn status_words(code: i64) -> Option<&'static str> {
    STATUSES.iter().find(|status| i64::from(status.0) == code).map(|status| status.1)
}
