//! The Kotlin extensions of Spring's test clients, and Ktor's routes and client. Other routes are declared as in Java.

use lacuna_language::web::{ClientCall, MethodFrom, Web};

use crate::java::JAVA;

pub static WEB: Web = Web { router_call: super::ktor::router_call, client_call, ..*JAVA.web };

const CLIENTS: [&str; 3] = [".client", ".createClient()", ".HttpClient"];

fn client_call(path: &str) -> Option<ClientCall> {
    match path.rsplit_once('.')? {
        ("org.springframework.test.web.servlet" | "org.springframework.test.web.servlet.MockMvc", name) => {
            ClientCall::named(name)
        }
        ("org.springframework.boot.test.web.client", name) => (JAVA.web.client_call)(&format!("RestTemplate.{name}")),
        ("io.ktor.client.request", "request") => Some(ClientCall::new(0, MethodFrom::Chain)),
        ("io.ktor.client.request", name) => ClientCall::named(name),
        ("io.ktor.client.request.forms", "submitForm" | "submitFormWithBinaryData") => ClientCall::named("post"),
        ("io.ktor.server.testing", "handleRequest") => Some(ClientCall::new(1, MethodFrom::Argument(0))),
        // With a star import, an extension of the client looks like its member.
        (owner, name) if owner.starts_with("io.ktor.") && CLIENTS.iter().any(|client| owner.ends_with(client)) => {
            ClientCall::named(name)
        }
        _ => (JAVA.web.client_call)(path),
    }
}
