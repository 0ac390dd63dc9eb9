//! How NestJS, Express, Fastify and Hono pass a request to a handler and send its response.

use lacuna_ir::Harness;
use lacuna_language::serving::{AnnotatedHandler, NO_SERVING, Reply, RequestPart, Sent, Serving, status_named};

pub static SERVING: Serving = Serving {
    harness,
    carriers: &[
        ("Param", RequestPart::Path),
        ("Query", RequestPart::Query),
        ("Headers", RequestPart::Header),
        ("Body", RequestPart::Body),
    ],
    sent: |handler| status(handler).map(Sent::Data),
    changes_json: |name| ["Exclude", "Expose", "Transform"].contains(&name),
    has_plain_bodies: true,
    reply,
    ..NO_SERVING
};

/// The decorators that need nothing from the application, and change no response but by its status.
const PLAIN_DECORATORS: [&str; 7] = ["Controller", "Delete", "Get", "HttpCode", "Patch", "Post", "Put"];

/// The status with which NestJS answers once a handler has returned.
fn status(handler: &AnnotatedHandler) -> Option<u16> {
    // Swagger's decorators only describe a route.
    let is_plain = |name: &str| PLAIN_DECORATORS.contains(&name) || name.starts_with("Api");
    let own = |wanted: &str| handler.annotations.iter().find(|annotation| annotation.0 == wanted).map(|it| &it.1);
    let mut names = handler.annotations.iter().map(|annotation| annotation.0).chain(handler.neighbours.iter().copied());
    if !names.all(is_plain) || own("Controller")?.contains("host") {
        return None;
    }
    let Some(decorator) = own("HttpCode") else { return Some(if own("Post").is_some() { 201 } else { 200 }) };
    let code = decorator.trim_end_matches(')').rsplit(['(', '.']).next()?;
    code.parse().ok().or_else(|| status_named(code))
}

fn harness(path: &str) -> Option<Harness> {
    match path.split(['.', '(']).next()? {
        "@nestjs/common" => Some(Harness::Controller),
        "express" if path.contains("Router") => Some(Harness::Router),
        "express" => Some(Harness::Application),
        "fastify" => Some(Harness::Injection),
        "hono" => Some(Harness::Handler),
        _ => None,
    }
}

fn reply(name: &str) -> Option<Reply> {
    Some(match name {
        "status" | "code" => Reply::Sets,
        "sendStatus" => Reply::Sends(Some(0)),
        "json" | "text" | "html" => Reply::Sends(Some(1)),
        "send" | "end" => Reply::Sends(None),
        "header" | "location" | "set" | "setHeader" | "req" | "param" | "params" | "query" | "urlencoded" => {
            Reply::Harmless
        }
        _ => return None,
    })
}
