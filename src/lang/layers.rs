//! The signs by which code shows its layer, as data.

use crate::model::Layer;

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
