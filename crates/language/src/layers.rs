//! Tables for recognising which architectural layer code belongs to, such as controller, service or repository.

use lacuna_ir::Layer;

pub struct Layering {
    /// The signs of each layer, the most reliable first.
    pub signs: &'static [LayerSigns],
    /// The annotations that start a dependency injection container. Empty in languages whose tests get their database
    /// from a helper function.
    pub containers: &'static [Container],
    /// The annotation of a listener to which a test can publish, its argument that names the topics, and the other
    /// arguments that do not change which messages arrive.
    pub topic_mark: Option<(&'static str, &'static str, &'static [&'static str])>,
    /// The paths of the types that a runner passes to a test, and a test to its helpers, such as Go's `testing.T`.
    pub test_handles: &'static [&'static str],
}

/// An annotation that starts a dependency injection container for a test class.
pub struct Container {
    pub annotation: &'static str,
    /// The path of the annotation that marks a field for the container to fill.
    pub injection: &'static str,
    /// Whether the container holds only the repositories that the framework implements, as with `@DataJpaTest`.
    pub is_slice: bool,
}

/// The signs of one layer. The lists are separated by spaces.
pub struct LayerSigns {
    pub layer: Layer,
    /// The simple names of annotations on a class of this layer, or on one of its methods.
    pub annotations: &'static str,
    /// The simple names of library types that a class of this layer extends.
    pub supertypes: &'static str,
    /// The prefixes of the library paths that code of this layer holds, takes or calls.
    pub libraries: &'static str,
}

/// The words, in the singular, that end the names of a layer's classes, files and folders in any language.
pub const NAMES: &[(Layer, &str)] = &[
    (Layer::EventHandler, "listener subscriber consumer event_handler message_handler"),
    (Layer::Controller, "controller endpoint"),
    (Layer::Repository, "repository repo dao persistence"),
    (Layer::Service, "service use_case usecase interactor facade"),
];

/// Parts of the names of libraries that store data or publish messages.
pub const STORES: [&str; 16] = [
    "sql",
    "jdbc",
    "jpa",
    "mongo",
    "redis",
    "prisma",
    "typeorm",
    "gorm",
    "knex",
    "drizzle",
    "sequelize",
    "dynamo",
    "django.db",
    "elastic",
    "kafka",
    "amqp",
];

/// The annotations of classes that a dependency injection container creates.
pub const WIRED: [&str; 6] = ["Injectable", "Service", "Component", "Repository", "Controller", "RestController"];

/// The words that end the names of classes such as `PaymentClient`, which belong to no layer, but talk to an external
/// system.
pub const OUTSIDE: &str = "unit_of_work client gateway mailer notifier publisher sender store";
