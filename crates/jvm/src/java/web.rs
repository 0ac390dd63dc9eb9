//! Routes in Spring, JAX-RS and Micronaut, and the clients that test them.

use lacuna_language::web::{ClientCall, MethodFrom, Web, last_step};

pub static WEB: Web = Web {
    route_annotations: &[
        ("RequestMapping", None),
        ("GetMapping", Some("GET")),
        ("PostMapping", Some("POST")),
        ("PutMapping", Some("PUT")),
        ("PatchMapping", Some("PATCH")),
        ("DeleteMapping", Some("DELETE")),
        ("GET", Some("GET")),
        ("POST", Some("POST")),
        ("PUT", Some("PUT")),
        ("PATCH", Some("PATCH")),
        ("DELETE", Some("DELETE")),
    ],
    path_annotations: &["RequestMapping", "Path"],
    prefix_keys: &[],
    untyped_client_call: |_, _| None,
    router_call: |_| None,
    client_call,
    browser: None,
    servers: &[
        "Karate",
        "LocalServerPort",
        "RANDOM_PORT",
        "DEFINED_PORT",
        "MockMvc",
        "MockMvcTester",
        "WebTestClient",
        "TestRestTemplate",
        "RestTestClient",
        "QuarkusTest",
        "JerseyTest",
        "testApplication",
        "withTestApplication",
        "MockMvcWebClientBuilder",
        "MockMvcHtmlUnitDriverBuilder",
    ],
};

fn client_call(path: &str) -> Option<ClientCall> {
    let name = last_step(path);
    let is_from = |libraries: &[&str]| libraries.iter().any(|library| path.contains(library));
    if is_from(&["WebTestClient", "MockMvcTester", "RestTestClient", "RestClient", "WebClient"]) {
        return (name == "uri").then_some(ClientCall::new(0, MethodFrom::Chain));
    }
    if is_from(&["RestTemplate"]) {
        return match name {
            "exchange" | "execute" => Some(ClientCall::new(0, MethodFrom::Argument(1))),
            _ => ClientCall::named(name.split("For").next()?),
        };
    }
    // Methods that read a response have the same names as those that send requests: `path("a").get("b")`.
    let is_result =
        ["andReturn()", "jsonPath()", "then()", "extract()", "perform()"].iter().any(|step| path.contains(step));
    if is_from(&["MockMvcRequestBuilders", "RestDocumentationRequestBuilders", "io.restassured."]) && !is_result {
        return match name {
            "request" => Some(ClientCall::new(1, MethodFrom::Argument(0))),
            // Tests often change an upload's method afterwards, and it may also come before the URL.
            "multipart" | "fileUpload" => Some(ClientCall::new(0, MethodFrom::Any)),
            _ => ClientCall::named(name),
        };
    }
    None
}
