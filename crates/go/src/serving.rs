//! How `net/http`, chi, gin, Echo and gorilla pass a request to a handler and send its response.

use lacuna_ir::Harness;
use lacuna_language::serving::{NO_SERVING, Reply, Serving};

pub static SERVING: Serving = Serving {
    harness: |path| router_constructor(path).map(|_| Harness::Handler),
    reply,
    router_constructor,
    ..NO_SERVING
};

/// The packages whose routers implement `http.Handler`, each with the function that creates a router.
const MAKERS: [(&str, &str); 5] = [
    ("net/http", "NewServeMux"),
    ("github.com/go-chi/chi", "NewRouter"),
    ("github.com/gin-gonic/gin", "New"),
    ("github.com/labstack/echo", "New"),
    ("github.com/gorilla/mux", "NewRouter"),
];

fn router_constructor(path: &str) -> Option<String> {
    let (package, maker) = MAKERS.into_iter().find(|maker| path.starts_with(maker.0))?;
    let version = path[package.len()..].split('.').next()?;
    Some(format!("{package}{version}.{maker}"))
}

fn reply(name: &str) -> Option<Reply> {
    Some(match name {
        "WriteHeader" | "JSON" | "String" | "NoContent" | "AbortWithStatus" => Reply::Sends(Some(0)),
        "Status" => Reply::Sets,
        "Write" | "Fprint" | "Fprintf" | "Fprintln" | "WriteString" => Reply::Sends(None),
        "Header" | "Set" | "Param" | "PathValue" | "URLParam" | "Query" | "QueryParam" => Reply::Harmless,
        _ => return None,
    })
}
