//! Lacuna's support for Go.
//!
//! The crate exports [`GO`], which gathers the modules below into a [`Language`]:
//!
//! ```text
//! front end   mask, lower, project, constraints, profile, testing
//! semantics   semantics, behaviour, library, runtime, web, serving, layers, validation
//! writer      render (tests), fixes (quick fixes)
//! toolchain   toolchain (go test), sandbox, probing
//! ```

mod behaviour;
mod collaborators;
mod constraints;
mod fixes;
mod handlers;
mod http_clients;
mod layers;
mod library;
mod lower;
mod mask;
mod probing;
pub mod profile;
mod project;
mod render;
mod runtime;
mod sandbox;
mod semantics;
mod serving;
#[cfg(test)]
mod test_support;
mod testing;
mod toolchain;
mod validation;
mod web;

use lacuna_language::syntax::{BlockComment, CommentSyntax, Grammar};
use lacuna_language::{Language, ToolchainSupport, WriterSupport};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_go::LANGUAGE.into());

static COMMENTS: CommentSyntax = CommentSyntax {
    line: "//",
    block: Some(BlockComment { open: "/*", close: "*/", open_documentation: "/**" }),
    after_licence: &["//go:", "// Package "],
};

pub static GO: Language = Language {
    name: "Go",
    grammars: &[("go", &GRAMMAR)],
    platform: "Go",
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
