//! Tables of the code that runs without an explicit call, and of the code that mocks keep from running.
//!
//! The index uses them to add the edges of the call graph that a language, a library or a framework makes implicitly. A
//! "library path" is the dotted name that a reference resolves to, such as `java.util.List.of`, and a "simple name" is
//! its last segment.

use std::path::Path;

use lacuna_ir::Function;

use super::Indirect;

pub struct Runtime {
    /// The prefixes of the standard library's paths, where it has a namespace of its own, such as `java.`.
    pub standard_prefixes: &'static [&'static str],
    /// Groups of methods that are called implicitly once their type is used, such as `toString`. A group applies only
    /// to a type that has all of its methods.
    pub protocols: &'static [&'static [&'static str]],
    /// Whether the language calls a method of this name for some syntax, as it calls `__len__`.
    pub is_special_method: fn(&str) -> bool,
    /// Top-level functions that run when their package loads.
    pub initializers: &'static [&'static str],
    /// A value that is passed or returned as a library's interface may have any of its methods called by the library.
    pub inspects_interface_values: bool,
    /// Code that is passed a class, such as `A.class`, can create instances of it.
    pub instantiates_class_values: bool,
    /// Whether the library type with this simple name never calls the methods of its subtypes, apart from those listed
    /// in `protocols`.
    pub passive_bases: fn(&str) -> bool,
    /// Methods of library types that the library itself never calls. An override is reached only by an explicit call.
    pub only_called_by_name: &'static [&'static str],
    /// Whether the value at this library path always has one of the library's types, and is never a workspace object.
    pub returns_only_library_types: fn(&str) -> bool,
    /// The functions that the compiler calls for syntax in the file at this path, such as `component1` for
    /// destructuring.
    pub implied_calls: fn(&Path) -> &'static [&'static str],
    /// Text whose presence shows that a production file contains tests, such as `import.meta.vitest`.
    pub in_source_tests: Option<&'static str>,
    /// Whether the library function at this path may call the methods of its arguments.
    pub inspects_arguments: fn(&str) -> bool,
    /// Whether a library that inspects a value may call this method.
    pub is_inspected: fn(&Function) -> bool,
    /// Whether the library annotation with this simple name is inert: no framework calls or creates what it annotates.
    pub is_inert: fn(&str) -> bool,
    /// Annotations on a test that start a dependency injection container, which creates every annotated type.
    pub container_annotations: &'static [&'static str],
    /// The `container_annotations` that start only the classes which they list, as `@ContextConfiguration(classes = …)`
    /// does. If such an annotation lists no class, it starts every annotated type.
    pub listing_annotations: &'static [&'static str],
    /// Annotations on a class that make a container look for every annotated type.
    pub scanning_annotations: &'static [&'static str],
    /// Annotations on a method that only a container calls, so that a manually created instance does not reach it
    /// unless it is given to a library.
    pub container_hooks: &'static [&'static str],
    /// Annotations on a class whose instances a library finds through the annotated fields of an object that it is given.
    pub cascaded_annotations: &'static [&'static str],
    /// Methods that a framework calls on any class it is given, even if the class declares no interface for them.
    pub framework_methods: &'static [&'static str],
    /// The simple names of library functions that look up a type or a method by a string argument.
    pub reflects_by_name: &'static [&'static str],
    /// The simple names of library functions that load the module which their first argument names.
    pub loads_by_name: &'static [&'static str],
    /// The simple names of annotations on an abstract type whose generated subtype may call any of its methods.
    pub implementing_annotations: &'static [&'static str],
    /// The simple names of library functions that create and fill the value that an argument points to.
    pub decoders: &'static [&'static str],
    /// A framework that creates a type also fills its fields and constructor parameters by their types.
    pub injects_by_type: bool,
    /// Whether the library function with this simple name takes a class without instantiating it, like `assertThrows`.
    pub only_names_class: fn(&str) -> bool,
    /// Whether the library function at this path calls no function that it is given, nor any inside a module. The second
    /// argument is the matcher that follows the call, or is empty.
    pub only_examines: fn(&str, &str) -> bool,
    pub indirect: &'static Indirect,
    pub mocks: Mocks,
}

/// The functions of a language's mock libraries. Each is listed by the last segments of its library path.
pub struct Mocks {
    /// Functions that return a mock of the class that they get as an argument or a type argument.
    pub makers: &'static [&'static str],
    /// Annotations that make a field or parameter a mock.
    pub annotations: &'static [&'static str],
    /// Names that make a mock call the real methods, if they appear among the arguments of one of the `makers`.
    pub call_through: &'static [&'static str],
    /// Functions like `verify`: a method called on their result is stubbed or verified, and does not run.
    pub recorders: &'static [&'static str],
    /// Functions that replace the module named by their first argument.
    pub module_replacers: &'static [&'static str],
    /// Functions that load the real module, or undo its replacement.
    pub module_restorers: &'static [&'static str],
    /// Functions that spy on a method, given an object and the method's name. The real method still runs.
    pub spies: &'static [&'static str],
    /// Methods of a spy that replace the real method.
    pub stubbers: &'static [&'static str],
    /// Functions that replace a method at once, given an object and the method's name.
    pub stubs: &'static [&'static str],
    /// Functions that restore a stubbed method.
    pub restorers: &'static [&'static str],
    /// Functions that replace a class with something else in a dependency injection container.
    pub overriders: &'static [&'static str],
    /// Properties that map a function to what a framework calls in its place.
    pub override_tables: &'static [&'static str],
    /// How a container's configuration replaces a class, as in `{ provide: Mailer, useValue: mock }`: the key that
    /// names the class, and the keys beside it that supply the replacement.
    pub provider: (&'static str, &'static [&'static str]),
}

impl Mocks {
    pub const NONE: Mocks = Mocks {
        makers: &[],
        annotations: &[],
        call_through: &[],
        recorders: &[],
        module_replacers: &[],
        module_restorers: &[],
        spies: &[],
        stubbers: &[],
        stubs: &[],
        restorers: &[],
        overriders: &[],
        override_tables: &[],
        provider: ("", &[]),
    };
}

impl Runtime {
    /// Whether a library path is known to belong to the standard library.
    pub fn is_standard(&self, path: &str) -> bool {
        self.standard_prefixes.iter().any(|prefix| path.starts_with(prefix))
    }
}
