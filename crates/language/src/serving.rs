//! How web frameworks hand a request to a handler and answer it, as data for planning request tests.

use lacuna_ir::Harness;

pub struct Serving {
    /// How a test gets a request to a route, by the path of its annotation or of a function of its router.
    pub harness: fn(&str) -> Option<Harness>,
    /// The annotations of a handler's parameters, by simple name.
    pub carriers: &'static [(&'static str, Carrier)],
    /// The status with which the framework answers when an annotated handler has returned. None if it cannot be told.
    pub status: fn(&Handled) -> Option<u16>,
    /// What a library's member of this name does in a handler that is given the response.
    pub reply: fn(&str) -> Option<Reply>,
    /// The path of a function that makes an empty router, given the path of one that registers a route.
    pub router_maker: fn(&str) -> Option<String>,
}

pub const NO_SERVING: Serving =
    Serving { harness: |_| None, carriers: &[], status: |_| None, reply: |_| None, router_maker: |_| None };

/// The part of a request that fills a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Carrier {
    Path,
    Query,
    Body,
}

pub struct Handled<'a> {
    /// Those of the handler and then of its class: each one's simple name, and how it is written.
    pub annotations: Vec<(&'a str, &'a str)>,
    /// The names of those on the class's other methods.
    pub neighbours: Vec<&'a str>,
    /// What it returns, if that is a constant text. All else is nothing, or plain data.
    pub text: Option<&'a str>,
    pub url: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    /// Its argument is the status of what is sent later.
    Sets,
    /// It ends the headers. The argument at this position, if it is given, is the status.
    Sends(Option<usize>),
    /// It cannot fail, and leaves the status alone.
    Harmless,
}

/// The code of `CREATED`, `NO_CONTENT` or `StatusNoContent`.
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
        "gone" => 410,
        "notimplemented" => 501,
        "serviceunavailable" => 503,
        _ => return None,
    })
}
