//! The definition of Kotlin. Kotlin's tables hold only what is specific to it, and fall back on Java's for the JVM.

mod behaviour;
mod callbacks;
mod collaborators;
mod collections;
mod fixes;
mod imports;
mod ktor;
mod library;
mod lower;
mod mask;
mod probing;
mod profile;
mod render;
mod runtime;
mod semantics;
mod testing;
mod web;

use lacuna_language::syntax::Grammar;
use lacuna_language::{Language, ToolchainSupport, WriterSupport};

use crate::java::{self, JAVA};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_kotlin_sg::LANGUAGE.into());

pub static KOTLIN: Language = Language {
    name: "Kotlin",
    grammars: &[("kt", &GRAMMAR)],
    mask: mask::mask,
    lower: lower::lower,
    profiling: &profile::PROFILING,
    semantics: &semantics::SEMANTICS,
    behaviour: &behaviour::BEHAVIOUR,
    runtime: &runtime::RUNTIME,
    web: &web::WEB,
    serving: &ktor::SERVING,
    testing: &testing::TESTING,
    library: &library::LIBRARY,
    writer: Some(WriterSupport { tests: &render::Writer, fixes: &fixes::FixWriter }),
    toolchain: Some(ToolchainSupport {
        tooling: &java::toolchain::TOOLING,
        sandbox_needs: java::sandbox::needs,
        probing: &probing::PROBING,
    }),
    ..JAVA
};
