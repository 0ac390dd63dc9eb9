//! The Kotlin extensions of Spring's test clients. Routes are declared as in Java.

use lacuna_language::web::{ClientCall, Web};

use crate::java::JAVA;

pub static WEB: Web = Web { client_call, ..*JAVA.web };

fn client_call(path: &str) -> Option<ClientCall> {
    match path.rsplit_once('.')? {
        ("org.springframework.test.web.servlet" | "org.springframework.test.web.servlet.MockMvc", name) => {
            ClientCall::named(name)
        }
        ("org.springframework.boot.test.web.client", name) => (JAVA.web.client_call)(&format!("RestTemplate.{name}")),
        _ => (JAVA.web.client_call)(path),
    }
}
