//! What the calls of HTTP client libraries mean, so that a contract test can tell which request a function sends.
//!
//! A client, a request and a response are all *parts*: values of a named kind that carry what is known of the request.
//! A method of a part is looked up as `kind.method`, and any other call by its library path.

use lacuna_ir::Term;

pub struct HttpClients {
    pub step: fn(&str) -> Option<Step>,
    /// The meaning of a named argument, or of a field in an object of options.
    pub option: fn(&str) -> Option<Operand>,
    /// How a test creates a client of the type at this path that talks to `PROVIDER_URL`, and the kind of that client.
    pub client: fn(&str) -> Option<(Term, &'static str)>,
    /// Whether a call of the function at this path shows that its caller sends a request.
    pub starts_request: fn(&str) -> bool,
    /// The static methods with which a model class builds an instance from decoded JSON.
    pub model_parsers: &'static [&'static str],
    /// The annotation that gives a field another name in JSON.
    pub name_mark: &'static str,
    /// Whether the annotation or the named argument of this name changes the JSON of a class in any other way.
    pub changes_json: fn(&str) -> bool,
    /// The library paths of the calls that create a whole web application, against which a provider's pacts are replayed.
    pub applications: &'static [&'static str],
}

pub const NO_HTTP_CLIENTS: HttpClients = HttpClients {
    step: |_| None,
    option: |_| None,
    client: |_| None,
    starts_request: |_| false,
    model_parsers: &[],
    name_mark: "",
    changes_json: |_| false,
    applications: &[],
};

/// One call or property of a client library.
#[derive(Clone, Copy)]
pub struct Step {
    /// The HTTP method that the call sets, or an empty string.
    pub method: &'static str,
    /// The meaning of each argument. Further arguments are not understood, unless the last operand takes them.
    pub operands: &'static [Operand],
    pub gives: Gives,
    /// The call has an error as a further result.
    pub returns_error: bool,
}

pub const fn step(operands: &'static [Operand], gives: Gives) -> Step {
    Step { method: "", operands, gives, returns_error: false }
}

impl Step {
    pub const fn with_error(self) -> Step {
        Step { returns_error: true, ..self }
    }

    /// The step with the HTTP method that `name` starts with, as `getForObject` does. `None` if it starts with none.
    pub fn with_method_of(self, name: &str) -> Option<Step> {
        Some(Step { method: method_of(name)?, ..self })
    }
}

pub fn method_of(name: &str) -> Option<&'static str> {
    let starts_it = |method: &&str| {
        let (start, rest) = name.split_at_checked(method.len()).unwrap_or_default();
        start.eq_ignore_ascii_case(method) && (rest.is_empty() || rest.starts_with("For"))
    };
    ["GET", "POST", "PUT", "PATCH", "DELETE"].into_iter().find(starts_it)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Method,
    /// The start of every relative URL.
    BaseUrl,
    /// A URL, or a piece that is appended to the one so far.
    Url,
    /// All remaining arguments fill the `{names}` in the URL, in order or as one map.
    UrlVariables,
    /// A map or an object of query parameters.
    Query,
    /// The name of a query parameter, whose value is the next argument.
    QueryName,
    /// A map or an object of headers.
    Headers,
    /// The name of a header, whose value is the next argument.
    HeaderName,
    /// The value of this header, which follows this prefix.
    Header(&'static str, &'static str),
    /// A value that is sent as JSON, or a part whose content is taken over.
    Content,
    /// Only a part, such as JSON that is encoded already.
    Part,
    /// An object whose fields are looked up as options.
    Options,
    /// The class of the response's body. A call that has a type argument leaves it out.
    Type,
    /// A pointer to what the response's body is decoded into.
    Target,
    /// A value that does not show in a request, such as a time limit. It is not evaluated.
    Ignored,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gives {
    /// A new part of this kind.
    Part(&'static str),
    /// A part of this kind that shares the receiver's state, as the headers of a request do.
    View(&'static str),
    /// The response, as a part of this kind. The request is sent.
    Response(&'static str),
    /// The response's body, decoded. The request is sent, unless it has been.
    Body,
    /// The result of the library function at `path` for the body. With `is_list`, its argument is the body's element.
    WrappedBody {
        path: &'static str,
        is_list: bool,
    },
    Status,
    /// The library's constant at this path.
    Constant(&'static str),
    Truth(bool),
    /// Nothing. The call changes its receiver.
    Nothing,
    /// Its only argument, if that is a part or a string that needs no escaping.
    Argument,
}
