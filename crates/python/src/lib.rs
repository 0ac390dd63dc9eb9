//! Lacuna's support for Python, with pytest and unittest.
//!
//! The crate exports [`PYTHON`], which gathers the modules below into one [`Language`]:
//!
//! ```text
//! front end   lower, project (settings, imports and roles), profile, testing
//! semantics   semantics, built_ins, behaviour, library, runtime, web, layers, validation
//! writer      render (tests), fixes (quick fixes)
//! toolchain   toolchain (interpreter, runner and sandbox), probing
//! ```

mod behaviour;
mod built_ins;
mod fixes;
mod http_clients;
mod layers;
mod library;
mod lower;
mod probing;
mod profile;
mod project;
mod render;
mod runtime;
mod semantics;
mod testing;
mod toolchain;
mod validation;
mod web;

use lacuna_language::serving::NO_SERVING;
use lacuna_language::syntax::{CommentSyntax, Grammar};
use lacuna_language::{Language, ToolchainSupport, WriterSupport};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_python::LANGUAGE.into());

static COMMENTS: CommentSyntax = CommentSyntax { line: "#", block: None, after_licence: &[] };

pub static PYTHON: Language = Language {
    name: "Python",
    grammars: &[("py", &GRAMMAR)],
    platform: "Python",
    comments: &COMMENTS,
    mask: |_, _| None,
    lower: lower::lower,
    is_manifest: project::is_manifest,
    project: project::read,
    profiling: &profile::PROFILING,
    semantics: &semantics::SEMANTICS,
    behaviour: &behaviour::BEHAVIOUR,
    runtime: &runtime::RUNTIME,
    web: &web::WEB,
    serving: &NO_SERVING,
    layers: &layers::LAYERING,
    testing: &testing::TESTING,
    validation: &validation::VALIDATION,
    library: &library::LIBRARY,
    writer: Some(WriterSupport { tests: &render::Writer, fixes: &fixes::FixWriter }),
    toolchain: Some(ToolchainSupport {
        tooling: &toolchain::TOOLING,
        sandbox_needs: toolchain::sandbox::needs,
        probing: &probing::PROBING,
    }),
};

/// Whether a word is in a list whose words are separated by white space.
fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|own| own == word)
}

/// The top-level module or built-in that a library path starts with.
fn root_of(path: &str) -> &str {
    path.split(['.', '(']).next().unwrap_or(path)
}
