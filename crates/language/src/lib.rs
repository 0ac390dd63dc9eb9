//! What a language must provide, and the code that all languages share.
//!
//! A [`Language`] is a set of tables and functions: a grammar and its lowering, rules of semantics, the names of test
//! libraries, a test writer and build tools. Each language's crate fills one in, and the program hands the list to
//! [`register`] when it starts. This crate also holds the parser, and the parts of test writers and toolchains that do
//! not depend on a language.

pub mod architecture;
pub mod behaviour;
pub mod collaborators;
pub mod data_schema;
pub mod fixes;
pub mod http_clients;
mod indirect;
pub mod ir_dump;
pub mod layers;
pub mod library;
pub mod probing;
pub mod profile;
mod project;
mod registry;
pub mod render;
pub mod rules;
mod runtime;
pub mod schemata;
mod semantics;
pub mod serving;
mod source;
pub mod syntax;
pub mod testing;
pub mod toolchain;
pub mod validation;
pub mod web;
pub mod writer;

use std::fmt;
use std::path::Path;

pub use indirect::Indirect;
use lacuna_ir::{FileFacts, LanguageId};
pub use project::{ImportTarget, Layout, Project};
pub use registry::{is_manifest, language_of, languages, register};
pub use runtime::{Mocks, Runtime};
pub use semantics::{Callback, Extensions, Semantics, Yields, accessor_name, primitive, signed, unsigned};
pub use source::{parse, skipped};

use crate::syntax::{CommentSyntax, Grammar, Mask, Tree};

/// Everything that Lacuna knows about one language.
///
/// The front end and the semantics are required, and are enough for findings. [`WriterSupport`] adds generated tests
/// and quick fixes, and [`ToolchainSupport`] adds the commands that build and run tests.
pub struct Language {
    /// The name that messages use, such as `Kotlin`.
    pub name: &'static str,

    // The front end: from files to lowered code, modules and tests.
    /// The grammar for each file extension.
    pub grammars: &'static [(&'static str, &'static Grammar)],
    /// The name of the platform, such as `JVM`. Languages with the same platform can call each other and share builds.
    pub platform: &'static str,
    /// The comment markers, which ignore comments, outlines and generated tests use.
    pub comments: &'static CommentSyntax,
    /// Hides valid syntax that the grammar cannot parse.
    pub mask: Mask,
    /// Lowers a syntax tree to the language-neutral IR.
    pub lower: fn(&Tree) -> FileFacts,
    /// Whether a file of this name is a build or tool configuration that the language needs to read.
    pub is_manifest: fn(&str) -> bool,
    /// Reads the workspace's layout, to resolve imports and to tell tests from production code.
    pub project: fn(&Layout) -> Box<dyn Project>,
    /// Detects a module's build tool, language version and libraries.
    pub profiling: &'static profile::Profiling,
    /// Recognises tests, hooks, assertions and mocks.
    pub testing: &'static testing::Testing,

    // The semantics: what lowered code and library calls mean.
    /// The rules for types and for looking up names and members.
    pub semantics: &'static Semantics,
    /// The rules that matter for generating tests, such as how code fails and how a test writes a mock.
    pub behaviour: &'static behaviour::Behaviour,
    /// The types, values and failures of standard library calls.
    pub library: &'static library::Library,
    /// The calls that frameworks and the runtime make, which the source does not show.
    pub runtime: &'static Runtime,
    /// Recognises HTTP routes, and the test requests that reach them.
    pub web: &'static web::Web,
    /// Recognises how handlers read requests and write responses.
    pub serving: &'static serving::Serving,
    /// Recognises the architectural layer of a type, such as a service or a repository.
    pub layers: &'static layers::Layering,
    /// Recognises the constraints of validation libraries.
    pub validation: &'static validation::Validation,

    /// Writes tests and quick fixes. Without a writer, `generate` declines with [`Unsupported::Writer`], and the only
    /// quick fix is the ignore comment.
    pub writer: Option<WriterSupport>,
    /// Builds and runs tests. Without a toolchain, every run declines with [`Unsupported::Toolchain`].
    pub toolchain: Option<ToolchainSupport>,
}

/// The optional part of a [`Language`] that writes source code.
pub struct WriterSupport {
    /// Places and renders planned tests.
    pub tests: &'static dyn writer::TestWriter,
    /// Renders quick fixes.
    pub fixes: &'static dyn fixes::FixSyntax,
}

/// The optional part of a [`Language`] that runs the project's tools.
pub struct ToolchainSupport {
    /// Finds the build that a file belongs to, and that build's commands.
    pub tooling: &'static toolchain::Tooling,
    /// Lists the installations, caches and variables that the tools need inside the sandbox.
    pub sandbox_needs: fn(&toolchain::sandbox::Host) -> toolchain::sandbox::SandboxNeeds,
    /// The probe that records what a call returns, and what is needed to run calls and mutants safely.
    pub probing: &'static probing::Probing,
}

/// An optional part that a language lacks. Each variant holds the language's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsupported {
    Writer(&'static str),
    Toolchain(&'static str),
}

impl fmt::Display for Unsupported {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Unsupported::Writer(language) => write!(formatter, "Lacuna cannot write {language} tests"),
            Unsupported::Toolchain(language) => write!(formatter, "Lacuna cannot build or run {language} tests"),
        }
    }
}

impl std::error::Error for Unsupported {}

/// Lets `?` turn a missing part into the reason that is shown to the user.
impl From<Unsupported> for String {
    fn from(unsupported: Unsupported) -> String {
        unsupported.to_string()
    }
}

impl Language {
    pub fn get(id: LanguageId) -> &'static Language {
        languages()[id.0 as usize]
    }

    /// The id of the first registered language with the same platform, which serves as the id of that platform.
    pub fn platform_id(&self) -> LanguageId {
        LanguageId(languages().iter().position(|other| other.platform == self.platform).unwrap_or_default() as u8)
    }

    pub fn test_writer(&self) -> Result<&'static dyn writer::TestWriter, Unsupported> {
        self.writer.as_ref().map(|writer| writer.tests).ok_or(Unsupported::Writer(self.name))
    }

    pub fn toolchain_support(&self) -> Result<&ToolchainSupport, Unsupported> {
        self.toolchain.as_ref().ok_or(Unsupported::Toolchain(self.name))
    }

    pub fn probing(&self) -> Option<&'static probing::Probing> {
        self.toolchain.as_ref().map(|toolchain| toolchain.probing)
    }

    /// The grammar for a file, or `None` if its extension belongs to another language.
    pub fn grammar(&self, path: &Path) -> Option<&'static Grammar> {
        let extension = path.extension()?;
        self.grammars.iter().find(|(known, _)| extension == *known).map(|&(_, grammar)| grammar)
    }
}
