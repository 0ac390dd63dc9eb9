//! What a test gives a handler that takes its request and response as arguments, and what it expects back.
//!
//! The arguments themselves are variables whose value is a [`Term::Mock`] of the framework's type.

use crate::scenario::{Expected, Failure};
use crate::{Named, Sym, Term};

/// The request that the function under test reads. For a function that is no handler, only `values` and `environment` are set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Incoming {
    pub method: String,
    pub path_params: Vec<(String, String)>,
    /// The library path of the function that reads the path parameters, which tells where they have to be stored.
    pub router: Sym,
    pub query: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    pub cookies: Vec<(String, String)>,
    /// The user's name and password for basic authentication.
    pub credentials: Option<(String, String)>,
    /// The handler asks its framework to validate a struct, so the framework needs a validator.
    pub needs_validator: bool,
    /// The environment variables that the function reads. An empty value stands for one that is not set.
    pub environment: Vec<(String, String)>,
    /// The text of a JSON body, which is malformed in a test of that case.
    pub body: Option<String>,
    pub values: Vec<ContextValue>,
}

/// A value that a middleware would have put into the context, such as the user.
#[derive(Clone, Debug, PartialEq)]
pub struct ContextValue {
    /// The value belongs in the framework's context or in the request itself, and not in the language's own.
    pub is_in_handler: bool,
    /// The project's function that takes the context and `args`. Without one, `args` are a key and its value.
    pub setter: Option<Named>,
    pub args: Vec<Term>,
}

/// The response that a handler has written.
#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub status: u16,
    /// The status has gone out. Otherwise the framework still holds it.
    pub is_sent: bool,
    pub headers: Vec<(String, String)>,
    pub body: ReplyBody,
    /// The error that the handler has attached to its context.
    pub error: Option<Failure>,
    /// Whether the handlers after this one run, if it says so.
    pub continues: Option<bool>,
    /// What the handler has stored in its context for those handlers, by key.
    pub values: Vec<(String, Expected)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ReplyBody {
    Unknown,
    Text(String),
    /// JSON without white space.
    Json(String),
    /// The members of a JSON body that are known, each as `"name":value`.
    JsonMembers(Vec<String>),
}
