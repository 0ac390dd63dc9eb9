//! How NestJS, Express and Hono pass a request to a handler and send its response.

use lacuna_ir::Harness;
use lacuna_language::serving::{NO_SERVING, Reply, RequestPart, Serving};

pub static SERVING: Serving = Serving {
    harness,
    carriers: &[("Param", RequestPart::Path), ("Query", RequestPart::Query), ("Body", RequestPart::Body)],
    reply,
    ..NO_SERVING
};

fn harness(path: &str) -> Option<Harness> {
    match path.split(['.', '(']).next()? {
        "@nestjs/common" => Some(Harness::Controller),
        "express" if path.contains("Router") => Some(Harness::Router),
        "express" => Some(Harness::Application),
        "hono" => Some(Harness::Handler),
        _ => None,
    }
}

fn reply(name: &str) -> Option<Reply> {
    Some(match name {
        "status" => Reply::Sets,
        "sendStatus" => Reply::Sends(Some(0)),
        "json" | "text" | "html" => Reply::Sends(Some(1)),
        "send" | "end" => Reply::Sends(None),
        "req" | "param" | "params" | "query" | "urlencoded" => Reply::Harmless,
        _ => return None,
    })
}
