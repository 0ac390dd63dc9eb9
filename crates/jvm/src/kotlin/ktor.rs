//! Ktor's routes, and what its handlers read from a call and write to it.

use lacuna_ir::{Harness, PrimitiveKind};
use lacuna_language::behaviour::Sample;
use lacuna_language::library::{Exchange, Field, Operation, Routing, Row, function};
use lacuna_language::serving::Serving;
use lacuna_language::web::{RouterCall, http_method};

use crate::java::JAVA;

pub static SERVING: Serving = Serving {
    harness,
    changes_json: |name| ["SerialName", "Contextual"].contains(&name) || (JAVA.serving.changes_json)(name),
    serializable_mark: "@Serializable",
    ..*JAVA.serving
};

const APPLICATION: &str = "io.ktor.server.application.Application";
const ROUTING: &str = "io.ktor.server.routing.";

fn harness(path: &str) -> Option<Harness> {
    match path {
        APPLICATION => Some(Harness::Application),
        _ if path.starts_with(ROUTING) => Some(Harness::Router),
        _ => (JAVA.serving.harness)(path),
    }
}

/// Ktor 1 has its packages without `server`.
pub fn router_call(path: &str) -> Option<RouterCall> {
    let (package, name) = path.strip_prefix("io.ktor.")?.trim_start_matches("server.").rsplit_once('.')?;
    match (package, name) {
        ("routing", "route" | "routing") => Some(RouterCall::Group),
        ("auth", "authenticate") => Some(RouterCall::Chain),
        ("routing" | "routing.Route" | "routing.Routing", _) if name.starts_with(char::is_lowercase) => {
            Some(RouterCall::Route(Some(http_method(name)?)))
        }
        _ => None,
    }
}

/// The receiver of a function that registers routes.
pub fn sample(path: &str) -> Option<Sample> {
    match path.strip_prefix(ROUTING) {
        Some("Route" | "Routing") => Some(Sample::Exchange(ROUTE, &Sample::Absent)),
        _ => (path == APPLICATION).then_some(Sample::Exchange("ktor.Application", &Sample::Absent)),
    }
}

const ROUTE: &str = "ktor.Route";
const TEXT: PrimitiveKind = PrimitiveKind::Text;

const fn routing(paths: &'static str, operation: Routing) -> Row {
    function(paths).executes(Operation::Exchange(Exchange::Routing(operation)))
}

const fn part(paths: &'static str, kind: &'static str) -> Row {
    function(paths).executes(Operation::Exchange(Exchange::Part(kind)))
}

pub const FUNCTIONS: &[Row] = &[
    routing("ktor.Application.routing ktor.Route.route", Routing::Nests(ROUTE)),
    routing("ktor.Route.authenticate", Routing::Authenticates(ROUTE)),
    routing("ktor.Route.{get,post,put,patch,delete}", Routing::Registers("ktor.Handler")),
    part("ktor.Handler.call", "ktor.Call"),
    part("ktor.Call.request", "ktor.Request"),
    part("ktor.Call.{parameters,pathParameters}", "ktor.Parameters"),
    part("ktor.{Call,Request}.queryParameters", "ktor.Query"),
    part("ktor.Request.headers", "ktor.Headers"),
    routing("ktor.Parameters.{[],get}", Routing::Reads(Field::Path)),
    routing("ktor.Query.{[],get}", Routing::Reads(Field::Query)),
    routing("ktor.Headers.{[],get} ktor.Request.header", Routing::Reads(Field::Header)),
    routing("ktor.Parameters.getOrFail", Routing::Requires(Field::Path)),
    routing("ktor.Call.{receive,receiveNullable}", Routing::Receives),
    routing("ktor.Call.{respond,respondText}", Routing::Responds),
    routing("ktor.Call.principal", Routing::Principal { named: "UserIdPrincipal", token: "JWTPrincipal" }),
    routing("UserIdPrincipal.name", Routing::UserName),
    part("JWTPrincipal.payload", "ktor.Token"),
    routing("{JWTPrincipal,ktor.Token}.subject", Routing::Claim(Some("sub"), TEXT)),
    routing("ktor.Token.getClaim", Routing::FindsClaim("ktor.Claim")),
    routing("ktor.Claim.asString", Routing::Claim(None, TEXT)),
    routing("ktor.Claim.asInt", Routing::Claim(None, PrimitiveKind::Int { bits: 32, signed: true })),
    routing("ktor.Claim.asLong", Routing::Claim(None, PrimitiveKind::Int { bits: 64, signed: true })),
];
