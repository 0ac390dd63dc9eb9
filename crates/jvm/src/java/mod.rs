//! The definition of Java. The `project`, `profile`, `toolchain` and `sandbox` modules also serve Kotlin.

mod behaviour;
mod collaborators;
mod fixes;
pub mod http_clients;
mod layers;
pub(super) mod library;
mod lower;
mod mask;
pub(super) mod probing;
pub mod profile;
mod project;
mod render;
pub(super) mod responses;
mod runtime;
mod samples;
pub(super) mod sandbox;
pub(super) mod security;
mod semantics;
pub(super) mod serving;
pub mod staging;
mod testing;
pub(super) mod toolchain;
mod validation;
pub(super) mod values;
mod web;

pub(super) use library::BAD_STATE;
pub(super) use lower::{is_generated, unescape};

use lacuna_language::syntax::{BlockComment, CommentSyntax, Grammar};
use lacuna_language::{Language, ToolchainSupport, WriterSupport};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_java::LANGUAGE.into());

pub(super) static COMMENTS: CommentSyntax = CommentSyntax {
    line: "//",
    block: Some(BlockComment { open: "/*", close: "*/", open_documentation: "/**" }),
    after_licence: &[],
};

pub static JAVA: Language = Language {
    name: "Java",
    grammars: &[("java", &GRAMMAR)],
    platform: "JVM",
    comments: &COMMENTS,
    mask: mask::mask,
    lower: lower::lower,
    is_manifest: project::is_manifest,
    project: project::read,
    profiling: &profile::PROFILING,
    semantics: &semantics::SEMANTICS,
    behaviour: &behaviour::BEHAVIOUR,
    runtime: &runtime::RUNTIME,
    web: &web::WEB,
    serving: &serving::SERVING,
    layers: &layers::LAYERING,
    testing: &testing::TESTING,
    validation: &validation::VALIDATION,
    library: &library::LIBRARY,
    writer: Some(WriterSupport { tests: &render::Writer, fixes: &fixes::FixWriter }),
    toolchain: Some(ToolchainSupport {
        tooling: &toolchain::TOOLING,
        sandbox_needs: sandbox::needs,
        probing: &probing::PROBING,
    }),
};
