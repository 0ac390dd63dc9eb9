//! The architectural layer that a class belongs to.

use super::TestKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Layer {
    /// Domain logic, and any class that shows no sign of another layer.
    Domain,
    Service,
    Repository,
    Controller,
    EventHandler,
}

impl Layer {
    pub fn name(self) -> &'static str {
        match self {
            Layer::Domain => "domain",
            Layer::Service => "service",
            Layer::Repository => "repository",
            Layer::Controller => "controller",
            Layer::EventHandler => "event handler",
        }
    }

    /// The kind of generated test that best fits this layer.
    pub fn test_kind(self) -> TestKind {
        match self {
            Layer::Domain => TestKind::Boundary,
            Layer::Service | Layer::EventHandler => TestKind::Scenario,
            Layer::Repository => TestKind::Integration,
            Layer::Controller => TestKind::Request,
        }
    }
}
