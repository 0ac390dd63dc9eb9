//! What the calls of `fetch`, axios and NestJS's `HttpService` mean for a contract test.

use lacuna_ir::techniques::PROVIDER_URL;
use lacuna_ir::{Home, Literal, Named, PlanType, Term, Visibility};
use lacuna_language::http_clients::Gives::{Argument, Body, Part, Response, Status, Truth};
use lacuna_language::http_clients::Operand::{self, Content, Options, Url};
use lacuna_language::http_clients::{HttpClients, NO_HTTP_CLIENTS, Step, method_of, step};

pub const NEST_FACTORY: &str = "@nestjs/core.NestFactory.create";

pub static HTTP_CLIENTS: HttpClients = HttpClients {
    step: step_of,
    option,
    client,
    starts_request,
    applications: &["express", "fastify", "fastify.fastify", NEST_FACTORY],
    ..NO_HTTP_CLIENTS
};

fn step_of(path: &str) -> Option<Step> {
    let sends = Response("AxiosResponse");
    Some(match path.split_once('.').unwrap_or((path, "")) {
        ("fetch" | "node-fetch" | "cross-fetch", "") => step(&[Url, Options], Response("FetchResponse")),
        ("axios", "" | "request") => step(&[Url, Options], sends),
        ("axios", "axiosRef") => step(&[], Part("axios")),
        ("axios", "create") => step(&[Options], Part("axios")),
        ("axios", name @ ("get" | "delete")) => step(&[Url, Options], sends).with_method_of(name)?,
        ("axios", name) => step(&[Url, Content, Options], sends).with_method_of(name)?,
        ("FetchResponse", "json") | ("AxiosResponse", "data") => step(&[], Body),
        ("FetchResponse" | "AxiosResponse", "status") => step(&[], Status),
        ("FetchResponse", "ok") => step(&[], Truth(true)),
        ("JSON", "stringify") => step(&[Content], Part("json")),
        ("rxjs", "firstValueFrom" | "lastValueFrom") | ("encodeURIComponent", "") => step(&[], Argument),
        _ => return None,
    })
}

fn option(name: &str) -> Option<Operand> {
    Some(match name {
        "baseURL" => Operand::BaseUrl,
        "url" => Url,
        "method" => Operand::Method,
        "params" => Operand::Query,
        "headers" => Operand::Headers,
        "data" => Content,
        "body" => Operand::Part,
        "timeout" | "signal" | "cache" | "credentials" | "withCredentials" | "mode" | "next" => Operand::Ignored,
        _ => return None,
    })
}

fn client(path: &str) -> Option<(Term, &'static str)> {
    let named = |module: &str, path: &[&str]| Named {
        home: Home::Library(module.into()),
        path: path.iter().map(|&name| name.into()).collect(),
        visibility: Visibility::Public,
    };
    let fields = vec![("baseURL".into(), Term::untyped(Literal::Text(PROVIDER_URL.into())))];
    let args = vec![Term::Record { ty: PlanType::Unnamed, fields }];
    let axios = Term::Call { function: named("axios", &["default", "create"]), type_args: Vec::new(), args };
    let client = match path {
        "axios.AxiosInstance" => axios,
        "@nestjs/axios.HttpService" => {
            let ty = PlanType::Named { name: named("@nestjs/axios", &["HttpService"]), kind: None, args: Vec::new() };
            Term::New { ty, outer: None, args: vec![axios] }
        }
        _ => return None,
    };
    Some((client, "axios"))
}

fn starts_request(path: &str) -> bool {
    let last = path.rsplit('.').next().unwrap_or_default();
    let is_of_axios = path.starts_with("axios.") || path.starts_with("@nestjs/axios.HttpService.");
    ["fetch", "node-fetch", "cross-fetch", "axios"].contains(&path)
        || is_of_axios && (last == "request" || method_of(last).is_some())
}
