//! What the calls of Requests and HTTPX mean for a contract test.

use lacuna_ir::techniques::PROVIDER_URL;
use lacuna_ir::{Home, Literal, Named, PlanType, Term, Visibility};
use lacuna_language::http_clients::Gives::{Argument, Body, Nothing, Part, Response, Status, Truth, View};
use lacuna_language::http_clients::Operand::{self, Headers, Method, Url};
use lacuna_language::http_clients::{HttpClients, NO_HTTP_CLIENTS, Step, method_of, step};

pub const FLASK: &str = "flask.Flask";

pub static HTTP_CLIENTS: HttpClients = HttpClients {
    step: step_of,
    option,
    client,
    starts_request,
    model_parsers: &["model_validate", "parse_obj"],
    changes_json: |name| name.contains("alias") || name.ends_with("validator"),
    applications: &[FLASK, "fastapi.FastAPI"],
    ..NO_HTTP_CLIENTS
};

/// The kind of a session or a client, which has the functions of its module as methods.
const SESSION: &str = "requests";

fn step_of(path: &str) -> Option<Step> {
    Some(match path.rsplit_once('.')? {
        ("requests", "Session") | ("httpx", "Client" | "AsyncClient") => step(&[], Part(SESSION)),
        ("requests" | "httpx", "request") => step(&[Method, Url], Response("Response")),
        (SESSION, "headers") => step(&[], View("Headers")),
        (SESSION, "close" | "aclose") => step(&[], Nothing),
        ("requests" | "httpx", name) => step(&[Url], Response("Response")).with_method_of(name)?,
        ("Headers", "update") => step(&[Headers], Nothing),
        ("Response", "json") => step(&[], Body),
        ("Response", "status_code") => step(&[], Status),
        ("Response", "ok" | "is_success") => step(&[], Truth(true)),
        ("Response", "is_error") => step(&[], Truth(false)),
        ("Response", "raise_for_status") => step(&[], View("Response")),
        ("urllib.parse", "quote") => step(&[], Argument),
        _ => return None,
    })
}

fn option(name: &str) -> Option<Operand> {
    Some(match name {
        "base_url" => Operand::BaseUrl,
        "url" => Url,
        "method" => Method,
        "params" => Operand::Query,
        "headers" => Headers,
        "json" => Operand::Content,
        "timeout" | "verify" | "follow_redirects" | "allow_redirects" => Operand::Ignored,
        _ => return None,
    })
}

fn client(path: &str) -> Option<(Term, &'static str)> {
    let (module, class) = path.split_once('.')?;
    let base_url = || Term::Argument {
        name: "base_url".into(),
        value: Box::new(Term::untyped(Literal::Text(PROVIDER_URL.into()))),
    };
    let args = match path {
        "requests.Session" => Vec::new(),
        "httpx.Client" | "httpx.AsyncClient" => vec![base_url()],
        _ => return None,
    };
    let name = Named { home: Home::Library(module.into()), path: vec![class.into()], visibility: Visibility::Public };
    Some((Term::New { ty: PlanType::Named { name, kind: None, args: Vec::new() }, outer: None, args }, SESSION))
}

fn starts_request(path: &str) -> bool {
    let Some((owner, name)) = path.rsplit_once('.') else { return false };
    let owner = owner.trim_end_matches("()");
    ["requests", "requests.Session", "httpx", "httpx.Client", "httpx.AsyncClient"].contains(&owner)
        && (name == "request" || method_of(name).is_some())
}
