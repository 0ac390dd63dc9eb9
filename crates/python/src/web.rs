//! Routes in FastAPI, Flask and Django, and the clients that test them.

use lacuna_language::web::{ClientCall, MethodFrom, RouterCall, Web, http_method, last_step};

use crate::{is_among, root_of};

pub static WEB: Web = Web {
    route_annotations: &[],
    path_annotations: &[],
    router_call,
    prefix_keys: &["prefix", "url_prefix"],
    client_call,
    // A client often comes from a fixture or a base class that says nothing about its type.
    untyped_client_call: |receiver, method| {
        let is_client = receiver.to_lowercase().contains("client") || is_among("c app api browser ac http", receiver);
        sends(method).filter(|_| is_client)
    },
    servers: &["live_server", "live_server_url", "TestClient", "test_client", "ASGITransport", "WsgiToAsgi"],
    browser: None,
};

fn router_call(path: &str) -> Option<RouterCall> {
    let name = last_step(path);
    let is_router = ["FastAPI", "APIRouter", "Starlette", "Flask", "Blueprint", "Quart", "NinjaAPI", "Router"]
        .iter()
        .any(|class| path.strip_suffix(name).and_then(|path| path.strip_suffix('.')).map(last_step) == Some(class));
    match (root_of(path), name) {
        ("django", "path" | "re_path") => Some(RouterCall::Route(None)),
        ("rest_framework", "register") if path.contains("Router") => Some(RouterCall::Resource),
        _ if !is_router => None,
        (_, "include_router" | "register_blueprint" | "mount" | "add_router") => Some(RouterCall::Mount),
        (_, "route" | "api_route") => Some(RouterCall::Route(Some("GET"))),
        (_, "websocket" | "add_url_rule" | "add_api_route") => Some(RouterCall::Route(None)),
        _ => http_method(name).map(|method| RouterCall::Route(Some(method))),
    }
}

fn client_call(path: &str) -> Option<ClientCall> {
    let (receiver, name) = path.rsplit_once('.')?;
    let receiver = last_step(receiver);
    let is_client = receiver.trim_end_matches("()").to_lowercase().ends_with("client")
        || is_among("requests httpx Session TestApp", receiver);
    sends(name).filter(|_| is_client)
}

/// How a client's method of this name sends a request.
fn sends(method: &str) -> Option<ClientCall> {
    match method {
        "request" | "stream" | "generic" => Some(ClientCall::new(1, MethodFrom::Argument(0))),
        "open" | "websocket_connect" => Some(ClientCall::new(0, MethodFrom::Any)),
        _ => ClientCall::named(method),
    }
}
