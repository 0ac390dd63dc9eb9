//! Routes in `net/http`, chi, gin, Echo, gorilla and Fiber, and the clients that test them.

use lacuna_language::web::{ClientCall, MethodFrom, RouterCall, Web, http_method, last_step};

pub static WEB: Web = Web {
    route_annotations: &[],
    path_annotations: &[],
    prefix_keys: &[],
    untyped_client_call: |_, _| None,
    router_call,
    client_call,
    browser: None,
    servers: &["NewServer", "NewTLSServer", "NewUnstartedServer", "ServeHTTP", "ListenAndServe", "Serve"],
};

const ROUTERS: &[&str] = &[
    "github.com/go-chi/chi",
    "github.com/gin-gonic/gin",
    "github.com/labstack/echo",
    "github.com/gorilla/mux",
    "github.com/gofiber/fiber",
    "github.com/julienschmidt/httprouter",
];

fn router_call(path: &str) -> Option<RouterCall> {
    let name = last_step(path);
    if path.starts_with("net/http.") {
        return matches!(name, "Handle" | "HandleFunc").then_some(RouterCall::Route(None));
    }
    // A request's context has methods with the same names as a router's, such as `Get`, but they register no route.
    if !ROUTERS.iter().any(|router| path.starts_with(router)) || path.contains(".Context.") || path.contains(".Ctx.") {
        return None;
    }
    match name {
        "Handle" | "HandleFunc" | "Method" | "MethodFunc" | "Any" | "All" => Some(RouterCall::Route(None)),
        "Route" | "Group" | "PathPrefix" => Some(RouterCall::Group),
        "Mount" => Some(RouterCall::Mount),
        "With" | "Use" | "Subrouter" | "StrictSlash" => Some(RouterCall::Chain),
        _ => http_method(name).map(|method| RouterCall::Route(Some(method))),
    }
}

fn client_call(path: &str) -> Option<ClientCall> {
    let rest = path.strip_prefix("net/http/httptest.").or_else(|| path.strip_prefix("net/http."))?;
    let (receiver, name) = rest.rsplit_once('.').unwrap_or(("", rest));
    let is_client = receiver.is_empty() || receiver.trim_end_matches("()").ends_with("Client");
    match name {
        "NewRequest" => Some(ClientCall::new(1, MethodFrom::Argument(0))),
        "NewRequestWithContext" => Some(ClientCall::new(2, MethodFrom::Argument(1))),
        "Get" | "Head" | "Post" | "PostForm" if is_client => ClientCall::named(name.trim_end_matches("Form")),
        _ => None,
    }
}
