//! The signs by which code shows its layer, as data.

use lacuna_ir::Layer;

pub struct Layering {
    /// The surest first.
    pub signs: &'static [Signs],
    /// Empty where tests get their database from a helper.
    pub containers: &'static [Container],
    /// The paths of the types that a runner hands to a test, and a test to its helpers.
    pub test_handles: &'static [&'static str],
}

/// An annotation that starts a container for a test class.
pub struct Container {
    pub annotation: &'static str,
    /// The path of the annotation of a field that it fills.
    pub injection: &'static str,
    /// It holds only the repositories that the framework implements.
    pub is_slice: bool,
}

/// The signs of one layer. The lists are separated by spaces.
pub struct Signs {
    pub layer: Layer,
    /// Simple names, on a class or on one of its methods.
    pub annotations: &'static str,
    /// Simple names of a library's types.
    pub supertypes: &'static str,
    /// The starts of library paths that such code holds, takes or calls.
    pub libraries: &'static str,
}

/// The last words of the names of classes, files and folders, in the singular. They are the same in all languages.
pub const NAMES: &[(Layer, &str)] = &[
    (Layer::EventHandler, "listener subscriber consumer event_handler message_handler"),
    (Layer::Controller, "controller endpoint"),
    (Layer::Repository, "repository repo dao persistence"),
    (Layer::Service, "service use_case usecase interactor facade"),
];

/// The annotations of classes that a container wires together.
pub const WIRED: [&str; 6] = ["Injectable", "Service", "Component", "Repository", "Controller", "RestController"];

/// The last words of the names of other classes that stand for the world outside.
pub const OUTSIDE: &str = "client gateway mailer notifier publisher sender store";
