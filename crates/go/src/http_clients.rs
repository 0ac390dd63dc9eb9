//! What the calls of `net/http`'s client mean for a contract test.

use lacuna_language::http_clients::Gives::{Argument, Body, Nothing, Part, Response, Status, View};
use lacuna_language::http_clients::Operand::{self, Content, Header, HeaderName, Ignored, Method, Target, Url};
use lacuna_language::http_clients::{HttpClients, NO_HTTP_CLIENTS, Step, step};

pub static HTTP_CLIENTS: HttpClients = HttpClients {
    step: step_of,
    starts_request: |path| step_of(path).is_some_and(|step| matches!(step.gives, Response(_))),
    applications: &[
        "net/http.NewServeMux",
        "github.com/go-chi/chi.NewRouter",
        "github.com/go-chi/chi/v5.NewRouter",
        "github.com/gin-gonic/gin.New",
        "github.com/gin-gonic/gin.Default",
        "github.com/labstack/echo/v4.New",
        "github.com/gorilla/mux.NewRouter",
    ],
    ..NO_HTTP_CLIENTS
};

fn step_of(path: &str) -> Option<Step> {
    let sends = Response("Response");
    let (owner, name) = path.rsplit_once('.')?;
    let is_client = ["net/http", "net/http.Client", "net/http.DefaultClient"].contains(&owner);
    Some(match (owner, name) {
        (_, "Get") if is_client => step(&[Url], sends).with_error(),
        (_, "Post") if is_client => {
            step(&[Url, Header("Content-Type", ""), Operand::Part], sends).with_error().with_method_of(name)?
        }
        (_, "Do") if is_client => step(&[Operand::Part], sends).with_error(),
        ("net/http", "NewRequest") => step(&[Method, Url, Operand::Part], Part("Request")).with_error(),
        ("net/http", "NewRequestWithContext") => {
            step(&[Ignored, Method, Url, Operand::Part], Part("Request")).with_error()
        }
        ("Request", "WithContext") => step(&[Ignored], Part("Request")),
        ("Request", "Header") => step(&[], View("Header")),
        ("Header", "Set" | "Add") => step(&[HeaderName], Nothing),
        ("Response", "StatusCode") => step(&[], Status),
        ("Response", "Body") => step(&[], View("Body")),
        ("Body", "Close") => step(&[], Nothing),
        ("encoding/json", "Marshal") => step(&[Content], Part("Bytes")).with_error(),
        ("encoding/json", "NewDecoder") | ("bytes" | "strings", "NewReader" | "NewBuffer" | "NewBufferString") => {
            step(&[Operand::Part], Part("Reader"))
        }
        ("io" | "io/ioutil", "ReadAll") => step(&[Operand::Part], Part("Bytes")).with_error(),
        ("Reader", "Decode") => step(&[Target], Body),
        ("encoding/json", "Unmarshal") => step(&[Operand::Part, Target], Body),
        ("net/url", "PathEscape" | "QueryEscape") => step(&[], Argument),
        _ => return None,
    })
}
