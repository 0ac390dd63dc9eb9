//! The Kotlin extensions of Spring's test clients, and Ktor's routes and client. Other routes are declared as in Java.

use lacuna_language::web::{ClientCall, MethodFrom, Web};

use crate::java::JAVA;

pub static WEB: Web = Web { router_call: super::ktor::router_call, client_call, ..*JAVA.web };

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
        _ => (JAVA.web.client_call)(path),
    }
}
