//! What the calls of Spring's `RestTemplate`, `RestClient` and `WebClient` mean for a contract test.

use lacuna_ir::techniques::PROVIDER_URL;
use lacuna_ir::{Home, Literal, Named, PlanType, Preparation, Term, Visibility};
use lacuna_language::http_clients::Gives::{Body, Constant, Nothing, Part, Response, Status, Truth, View, WrappedBody};
use lacuna_language::http_clients::Operand::{
    self, BaseUrl, Content, Header, HeaderName, Ignored, Method, QueryName, Type, Url, UrlVariables,
};
use lacuna_language::http_clients::{HttpClients, NO_HTTP_CLIENTS, Step, method_of, step};

pub static HTTP_CLIENTS: HttpClients = HttpClients {
    step: step_of,
    client,
    starts_request,
    name_mark: "JsonProperty",
    changes_json: |name| {
        name.starts_with("Json") && !["JsonProperty", "JsonIgnoreProperties"].contains(&name)
            || ["SerializedName", "SerialName", "Jacksonized"].contains(&name)
    },
    applications: &["org.springframework.boot.SpringApplication.run", "org.springframework.boot.runApplication"],
    ..NO_HTTP_CLIENTS
};

const BLOCKING: &str = "org.springframework.web.client";
const REACTIVE: &str = "org.springframework.web.reactive.function.client";
/// The kind of a `RestClient` or a `WebClient`, of its builder and of a request that it is putting together.
const FLUENT: &str = "Fluent";
const ENTITY: &str = "ResponseEntity";

fn step_of(path: &str) -> Option<Step> {
    let in_spring = ["web.client.", "web.reactive.function.client.", "web.util.", "http."];
    let short = path
        .strip_prefix("org.springframework.")
        .and_then(|rest| in_spring.iter().find_map(|it| rest.strip_prefix(it)));
    let path = short.unwrap_or(path);
    Some(match path.split_once('.').unwrap_or((path, "")) {
        ("RestTemplate", name) => return template_step(name),
        ("RestClient" | "WebClient", "create" | "builder") => step(&[BaseUrl], Part(FLUENT)),
        (FLUENT, name) => return fluent_step(name),
        ("ResponseSpec", "onStatus") => step(&[Ignored, Ignored], View("ResponseSpec")),
        ("ResponseSpec", "body") => step(&[Type], Body),
        ("ResponseSpec", "toEntity" | "toBodilessEntity") => step(&[Type], Response(ENTITY)),
        ("ResponseSpec", "bodyToMono") => {
            step(&[Type], WrappedBody { path: "reactor.core.publisher.Mono.just", is_list: false })
        }
        ("ResponseSpec", "bodyToFlux") => {
            step(&[Type], WrappedBody { path: "reactor.core.publisher.Flux.just", is_list: true })
        }
        (ENTITY, "getBody" | "body") => step(&[], Body),
        (ENTITY, "getStatusCode" | "statusCode") => step(&[], Constant("org.springframework.http.HttpStatus.OK")),
        ("HttpStatus", "OK.is2xxSuccessful") => step(&[], Truth(true)),
        ("HttpStatus", "OK.isError" | "OK.is4xxClientError" | "OK.is5xxServerError") => step(&[], Truth(false)),
        ("HttpStatus", "OK.value") => step(&[], Status),
        ("HttpEntity", "") => step(&[Content, Operand::Part], Part("HttpEntity")),
        ("HttpHeaders", "") => step(&[], Part("HttpHeaders")),
        ("HttpHeaders", "set" | "add") => step(&[HeaderName], Nothing),
        ("HttpHeaders", "setContentType") => step(&[Header("Content-Type", "")], Nothing),
        ("HttpHeaders", "setBearerAuth") => step(&[Header("Authorization", "Bearer ")], Nothing),
        ("HttpHeaders", "setAccept") => step(&[Ignored], Nothing),
        ("UriComponentsBuilder", "fromHttpUrl" | "fromUriString" | "path") => {
            step(&[Url], Part("UriComponentsBuilder"))
        }
        ("UriComponentsBuilder", "queryParam") => step(&[QueryName], Part("UriComponentsBuilder")),
        ("UriComponentsBuilder", "build" | "buildAndExpand" | "encode" | "toUri" | "toUriString") => {
            step(&[UrlVariables], Part("UriComponentsBuilder"))
        }
        _ => return None,
    })
}

fn template_step(name: &str) -> Option<Step> {
    let gives = if name.ends_with("ForObject") { Body } else { Response(ENTITY) };
    match name {
        "" => Some(step(&[], Part("RestTemplate"))),
        "exchange" => Some(step(&[Url, Method, Content, Type, UrlVariables], gives)),
        "getForObject" | "getForEntity" => step(&[Url, Type, UrlVariables], gives).with_method_of(name),
        "postForObject" | "postForEntity" => step(&[Url, Content, Type, UrlVariables], gives).with_method_of(name),
        "put" => step(&[Url, Content, UrlVariables], gives).with_method_of(name),
        "delete" => step(&[Url, UrlVariables], gives).with_method_of(name),
        _ => None,
    }
}

fn fluent_step(name: &str) -> Option<Step> {
    let operands: &[Operand] = match name {
        "retrieve" => return Some(step(&[], Part("ResponseSpec"))),
        "build" | "mutate" => &[],
        "baseUrl" => &[BaseUrl],
        "method" => &[Method],
        "uri" => &[Url, UrlVariables],
        "header" | "defaultHeader" => &[HeaderName],
        "accept" => &[Header("Accept", "")],
        "contentType" => &[Header("Content-Type", "")],
        "body" | "bodyValue" => &[Content],
        _ => return step(&[], Part(FLUENT)).with_method_of(name),
    };
    Some(step(operands, Part(FLUENT)))
}

fn client(path: &str) -> Option<(Term, &'static str)> {
    let named = |package: &str, path: &[&str]| Named {
        home: Home::Library(package.into()),
        path: path.iter().map(|&name| name.into()).collect(),
        visibility: Visibility::Public,
    };
    let class = |package, name| PlanType::Named { name: named(package, &[name]), kind: None, args: Vec::new() };
    let url = vec![Term::untyped(Literal::Text(PROVIDER_URL.into()))];
    let (package, name) = [BLOCKING, REACTIVE]
        .into_iter()
        .find_map(|package| Some((package, path.strip_prefix(package)?.strip_prefix('.')?)))?;
    let call =
        |class, method, args| Term::Call { function: named(package, &[class, method]), type_args: Vec::new(), args };
    Some(match name.split_once('.').unwrap_or((name, "")) {
        (class @ ("RestClient" | "WebClient"), "") => (call(class, "create", url), FLUENT),
        (class @ ("RestClient" | "WebClient"), "Builder") => {
            (call(class, "builder", Vec::new()).method("baseUrl", url), FLUENT)
        }
        ("RestTemplate", "") => {
            let ty = class(package, "RestTemplate");
            let handler = Term::New {
                ty: class("org.springframework.web.util", "DefaultUriBuilderFactory"),
                outer: None,
                args: url,
            };
            let value = Box::new(Term::New { ty: ty.clone(), outer: None, args: Vec::new() });
            let steps = vec![Preparation::Call("setUriTemplateHandler".into(), vec![handler])];
            (Term::Local { name: "restTemplate".into(), ty, value, steps }, "RestTemplate")
        }
        _ => return None,
    })
}

fn starts_request(path: &str) -> bool {
    let last = path.rsplit('.').next().unwrap_or_default();
    (path.starts_with(BLOCKING) || path.starts_with(REACTIVE))
        && (["exchange", "method"].contains(&last) || method_of(last).is_some())
}
