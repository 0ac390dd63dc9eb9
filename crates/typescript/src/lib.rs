//! Lacuna's support for TypeScript and JavaScript, with or without JSX.
//!
//! The crate exports [`TYPESCRIPT`], which gathers the modules below into one [`Language`] for both:
//!
//! ```text
//! front end   mask, lower, project (import resolution), profile, testing
//! semantics   semantics, behaviour, library, runtime, web, serving, layers, validation
//! writer      render (tests), fixes (quick fixes)
//! toolchain   toolchain (package scripts and runners), sandbox, probing
//! ```

mod behaviour;
mod collaborators;
mod fixes;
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

static PLAIN: Grammar = Grammar::new(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into());
static WITH_JSX: Grammar = Grammar::new(|| tree_sitter_typescript::LANGUAGE_TSX.into());

static COMMENTS: CommentSyntax = CommentSyntax {
    line: "//",
    block: Some(BlockComment { open: "/*", close: "*/", open_documentation: "/**" }),
    after_licence: &[],
};

pub static TYPESCRIPT: Language = Language {
    name: "TypeScript",
    grammars: &[
        ("ts", &PLAIN),
        ("mts", &PLAIN),
        ("cts", &PLAIN),
        ("tsx", &WITH_JSX),
        ("js", &WITH_JSX),
        ("jsx", &WITH_JSX),
        ("mjs", &WITH_JSX),
        ("cjs", &WITH_JSX),
    ],
    platform: "JavaScript",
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
