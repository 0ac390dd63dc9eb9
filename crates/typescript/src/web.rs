//! Routes in NestJS, Express, Koa, Fastify and Hono, and the clients that test them.

use lacuna_language::web::{Browser, ClientCall, MethodFrom, RouterCall, Web, http_method, last_step};

pub static WEB: Web = Web {
    route_annotations: &[
        ("All", None),
        ("Get", Some("GET")),
        ("Post", Some("POST")),
        ("Put", Some("PUT")),
        ("Patch", Some("PATCH")),
        ("Delete", Some("DELETE")),
        ("Head", Some("HEAD")),
        ("Options", Some("OPTIONS")),
        ("Sse", Some("GET")),
    ],
    path_annotations: &["Controller", "JsonController"],
    prefix_keys: &[],
    untyped_client_call: |_, _| None,
    router_call,
    client_call,
    servers: &["listen", "getHttpServer", "createServer", "testClient"],
    browser: Some(&Browser {
        opens,
        interactions: &[
            "click",
            "dblclick",
            "tap",
            "press",
            "submit",
            "type",
            "toHaveURL",
            "waitForURL",
            "location",
            "url",
        ],
        link_attributes: &["href", "to"],
        navigates: |path| {
            path.starts_with("next") && matches!(last_step(path), "push" | "replace" | "redirect" | "permanentRedirect")
        },
    }),
};

/// Playwright's and Puppeteer's `goto`, Cypress's `visit` and WebdriverIO's `url`. Their requests go to the same server.
fn opens(path: &str) -> bool {
    let is_request =
        path.contains("playwright") && path.contains(".request.") && http_method(last_step(path)).is_some();
    is_request
        || last_step(path) == "goto"
        || matches!(path, "cy.visit" | "cy.request")
        || path.ends_with("browser.url")
}

fn library(path: &str) -> &str {
    let package = path.split(['.', '(']).next().unwrap_or(path);
    // These packages have types for Fastify's plugins.
    if package.contains("fastify") && package.contains("type-provider") { "fastify" } else { package }
}

fn router_call(path: &str) -> Option<RouterCall> {
    let is_router = matches!(library(path), "express" | "koa-router" | "@koa/router" | "fastify" | "hono");
    // A request, a response and a context have a method `get` too, which registers no route.
    if !is_router || [".Request.", ".Response.", ".Context.", "(callback)"].iter().any(|other| path.contains(other)) {
        return None;
    }
    match (library(path), last_step(path)) {
        (_, "all") | ("fastify", "route") => Some(RouterCall::Route(None)),
        ("hono", "route") | (_, "use") => Some(RouterCall::Mount),
        ("express", "route") | (_, "basePath") => Some(RouterCall::Group),
        (_, name) => http_method(name).map(|method| RouterCall::Route(Some(method))),
    }
}

fn client_call(path: &str) -> Option<ClientCall> {
    let with_options = |options| Some(ClientCall::new(0, MethodFrom::Argument(options)));
    let name = last_step(path);
    match (library(path), name) {
        ("fetch" | "node-fetch" | "undici", "fetch" | "node-fetch" | "request") | ("hono", "request") => {
            with_options(1)
        }
        ("Request", "Request") => with_options(1),
        (_, "inject") if path.contains("astify") => with_options(0),
        // After the request is sent, `get` reads a header of the response.
        ("supertest" | "superagent" | "axios" | "got" | "ky" | "pactum", _) if !has_sent(path) => {
            ClientCall::named(if name == "del" { "delete" } else { name })
        }
        ("chai" | "chai-http", _) if path.contains("request") && !has_sent(path) => ClientCall::named(name),
        _ => None,
    }
}

fn has_sent(path: &str) -> bool {
    path.split('.').any(|step| step.strip_suffix("()").and_then(http_method).is_some()) || path.contains(".Response.")
}
