//! Kotlin. Its tables hold what is its own, and ask Java's about the rest of the JVM.

mod behaviour;
mod callbacks;
mod fixes;
mod imports;
mod lower;
mod mask;
mod probing;
mod profile;
mod render;
mod runtime;
mod semantics;
mod testing;
mod values;
mod web;

use lacuna_language::Language;
use lacuna_language::syntax::Grammar;

use crate::java::JAVA;

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_kotlin_sg::LANGUAGE.into());

pub static KOTLIN: Language = Language {
    grammars: &[("kt", &GRAMMAR)],
    mask: mask::mask,
    lower: lower::lower,
    profiling: &profile::PROFILING,
    semantics: &semantics::SEMANTICS,
    behaviour: &behaviour::BEHAVIOUR,
    runtime: &runtime::RUNTIME,
    web: &web::WEB,
    testing: &testing::TESTING,
    values: &values::VALUES,
    fixes: &fixes::FixWriter,
    writer: &render::Writer,
    probing: &probing::PROBING,
    ..JAVA
};
