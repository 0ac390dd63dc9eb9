//! The parts of a plan that only contract, broker and snapshot tests have.

use std::path::PathBuf;

use crate::{Sym, Term};

/// The string that stands for the address of Pact's mock server in a scenario. A writer replaces it, since the address is
/// only known while the test runs.
pub const PROVIDER_URL: &str = "http://provider.test";

/// What a scenario does in place of a plain call with its checks.
#[derive(Clone, Debug, PartialEq)]
pub enum Technique {
    /// The call talks to a mock server, which expects this interaction.
    Contract(Box<Interaction>),
    /// The test publishes a message in place of making the call, and waits for its checks to hold.
    Broker(Box<Publication>),
    /// The result is compared with an approved snapshot, without the values at these paths.
    Snapshot(Vec<Mask>),
}

/// A request and its response. The bodies are JSON, and so made only of literals, lists and records.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interaction {
    pub consumer: String,
    pub provider: String,
    pub description: String,
    /// What the provider must hold to answer, such as `order 7 exists`.
    pub state: Option<String>,
    pub method: String,
    pub path: String,
    pub query: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    pub body: Option<Term>,
    pub status: u16,
    /// The fields that the code uses. Their values are examples, and only their types bind the provider.
    pub response: Option<Term>,
}

/// The test that replays the consumers' pacts against a service. Its plan's call is the application, unless a container
/// starts that.
#[derive(Clone, Debug, PartialEq)]
pub struct Verification {
    pub provider: String,
    pub pacts: Vec<PathBuf>,
    pub states: Vec<String>,
    /// The library path of the call that creates the application, which tells how to serve it.
    pub framework: Sym,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Publication {
    /// The topic as the listener names it, which may be the placeholder of a setting.
    pub topic: String,
    pub key: Option<Term>,
    pub payload: Term,
    /// The payload is an object that travels as JSON, and not a string.
    pub is_json: bool,
}

/// A value in a result that differs from run to run.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    /// The way to the object that holds the value.
    pub holder: Vec<PathStep>,
    pub field: Sym,
    /// What the field holds while it is empty, in a language with zero values.
    pub zero: Option<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathStep {
    Field(Sym),
    /// The element at `position` of a list that has `count` elements.
    Item {
        position: usize,
        count: usize,
    },
}

impl std::fmt::Display for PathStep {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            PathStep::Field(name) => name.fmt(formatter),
            PathStep::Item { position, .. } => position.fmt(formatter),
        }
    }
}
