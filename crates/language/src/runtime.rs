//! What runs without being called by name, as data: what a language, its libraries and its frameworks call by
//! themselves, and what mocks keep from running.

use std::path::Path;

use lacuna_ir::Function;

use super::Indirect;

pub struct Runtime {
    /// Methods that are called for you once their type is used. A type must have all of a group.
    pub protocols: &'static [&'static [&'static str]],
    /// Top-level functions that run when their package loads.
    pub initializers: &'static [&'static str],
    /// A declared variable holds a value of its type before anything is assigned to it.
    pub zero_values: bool,
    /// Library types that call no methods of their subtypes beyond the protocols, by simple name.
    pub passive_bases: fn(&str) -> bool,
    /// Methods of library types that only the workspace calls, so that an override needs a call of its name.
    pub only_called_by_name: &'static [&'static str],
    /// Whether the value at this library path is of the library's own types, and no object of the workspace.
    pub gives_own_types: fn(&str) -> bool,
    /// The functions that a compiler calls for the syntax of the file at this path.
    pub implied_calls: fn(&Path) -> &'static [&'static str],
    /// Production code that has this text holds tests of its own.
    pub in_source_tests: Option<&'static str>,
    /// Whether the library function at this path may call the methods of what it is given.
    pub inspects_arguments: fn(&str) -> bool,
    /// Whether a library that inspects a value may call this method.
    pub is_inspected: fn(&Function) -> bool,
    /// Whether a library annotation makes no framework call or create what it stands on, by simple name.
    pub is_inert: fn(&str) -> bool,
    /// Annotations on a test that boot a container, which creates every annotated type.
    pub container_annotations: &'static [&'static str],
    /// Those among them that boot only the classes that they list, if they list nothing else.
    pub listing_annotations: &'static [&'static str],
    /// Annotations on a class that make a container look for every annotated type.
    pub scanning_annotations: &'static [&'static str],
    /// Annotations on a method that only a container acts on, so that an instance made by hand is not enough.
    pub container_hooks: &'static [&'static str],
    /// Methods that a framework calls on a class that it is given, whether or not the class says that it has them.
    pub framework_methods: &'static [&'static str],
    /// Library functions that find a type or a method by a name among their arguments, by simple name.
    pub reflects_by_name: &'static [&'static str],
    /// Annotations on an abstract type whose generated subtype may call any of its methods, by simple name.
    pub implementing_annotations: &'static [&'static str],
    /// Library functions that create and fill what their arguments point at, by simple name.
    pub decoders: &'static [&'static str],
    /// A framework that creates a type also fills its fields and constructor parameters by their types.
    pub injects_by_type: bool,
    /// Whether a library function takes a class without creating it, by simple name.
    pub only_names_class: fn(&str) -> bool,
    pub indirect: &'static Indirect,
    pub mocks: Mocks,
}

/// Functions are named by the end of their library path, from a dot or the start.
pub struct Mocks {
    /// They return a mock of the class that they are given, as an argument or a type argument.
    pub makers: &'static [&'static str],
    /// They make a field or parameter a mock.
    pub annotations: &'static [&'static str],
    /// Among a maker's arguments, these make the mock call through.
    pub call_through: &'static [&'static str],
    /// A method called on what these return is stubbed or verified, and does not run.
    pub recorders: &'static [&'static str],
    /// They replace the module that their first argument names.
    pub module_replacers: &'static [&'static str],
    /// They load the real module, or undo its replacement.
    pub module_restorers: &'static [&'static str],
    /// They take an object and a method's name, and call through until one of `stubbers` is called on their result.
    pub spies: &'static [&'static str],
    pub stubbers: &'static [&'static str],
    /// They take the same arguments, and replace the method at once.
    pub stubs: &'static [&'static str],
    /// They give a stubbed method its body back.
    pub restorers: &'static [&'static str],
    /// They put something else in the place of the class that they are given, in a container.
    pub overriders: &'static [&'static str],
    /// The key that names a provider in a container's configuration, and the keys beside it that replace it.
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
        provider: ("", &[]),
    };
}
