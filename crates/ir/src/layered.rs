//! The parts of a plan that only the tests for routes and repositories have.

use std::path::PathBuf;

use super::{Literal, Named, Sym, Term};

/// An HTTP request that is served in process, without a network. As a term, its value is the response's status.
/// As the call of a scenario, its result is an object with the field `status`, and at most one of `body`, which holds
/// JSON, `text`, which is the whole body, `view` and `redirect`.
#[derive(Clone, Debug, PartialEq)]
pub struct HttpRequest {
    pub harness: Harness,
    pub server: Term,
    pub method: &'static str,
    /// A path, with any parameters that are not in `query`.
    pub url: String,
    pub query: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    /// The JSON body, made only of literals, lists and records.
    pub body: Option<Term>,
    pub plugins: Plugins,
}

impl HttpRequest {
    /// A request with nothing but its method.
    pub fn new(harness: Harness, server: Term, method: &'static str) -> Self {
        let (url, query, headers, body, plugins) = Default::default();
        HttpRequest { harness, server, method, url, query, headers, body, plugins }
    }
}

/// What a test has to install in the application on which it mounts a router.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plugins {
    pub json: Option<JsonMapper>,
    /// The names of the authentication providers, each of which accepts every request. `None` is the default provider.
    pub providers: Vec<Option<String>>,
    /// The user of the request, if the handler reads it.
    pub principal: Option<Principal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonMapper {
    /// Handles only the classes for which the compiler has generated a serializer.
    Generated,
    Reflective,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Principal {
    Named(String),
    /// A token with these claims.
    Token(Vec<(String, Literal)>),
    /// An object of one of the project's classes.
    Own(Term),
}

/// How a test sends a request to the server value of an [`HttpRequest`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harness {
    /// The server is a controller, around which the framework's test kit builds an application.
    Controller,
    /// The server is a controller of a reactive framework, to which a test client binds.
    ReactiveController,
    /// The server is an application, which a test client can call.
    Application,
    /// The server is a router, which the test must mount on an application.
    Router,
    /// The server is an application with a method of its own that injects a request.
    Injection,
    /// The server is a handler, with a method that takes a request.
    Handler,
}

/// A function of the project's tests that sets a database up.
#[derive(Clone, Debug, PartialEq)]
pub struct Helper {
    pub function: Named,
    pub file: PathBuf,
    /// The helper's only parameter is the runner's test handle, such as `*testing.T`.
    pub takes_test: bool,
    pub is_async: bool,
    /// The helper also returns a clean-up function, after its value and before any error.
    pub returns_cleanup: bool,
    pub gives_error: bool,
}

/// The set-up by which a test class gets its objects from a dependency injection container, copied from an existing
/// test class of the project.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    /// The file of the existing test class whose set-up is copied.
    pub model: PathBuf,
    /// The field of the existing test class that holds the object under test, if it has one. New tests then go into
    /// that class. With `None`, they go into a new class.
    pub own_field: Option<Sym>,
    /// The existing test class's annotations as source text. `names` lists the types that they refer to.
    pub annotations: Vec<String>,
    pub names: Vec<Named>,
    pub base: Option<Named>,
    /// The annotation of a field that the container fills.
    pub injection: Named,
}

impl Stage {
    /// All the types that a new test class has to import. `class` is the class under test.
    pub fn all_names<'s>(&'s self, class: &'s Named) -> impl Iterator<Item = &'s Named> {
        self.names.iter().chain(&self.base).chain([&self.injection, class])
    }
}

impl Term {
    /// Applies `find` to this term and its parts, depth first, and returns the first result.
    pub fn find_map<T>(&self, find: &impl Fn(&Term) -> Option<T>) -> Option<T> {
        let mut found = find(self);
        self.clone().each_part_mut(&mut |part| found = found.take().or_else(|| part.find_map(find)));
        found
    }

    pub fn helper(&self) -> Option<Helper> {
        self.find_map(&|term| if let Term::HelperCall(helper) = term { Some((**helper).clone()) } else { None })
    }

    /// The class and the container set-up of the injected object on which this term calls a method.
    pub fn stage(&self) -> Option<(&Named, &Stage)> {
        match self {
            Term::Method { receiver, .. } => receiver.stage(),
            Term::Injected(class, stage) => Some((class, stage)),
            _ => None,
        }
    }
}
