//! Kotlin. Its tables hold what is its own, and ask Java's about the rest of the JVM.

mod behaviour;
mod callbacks;
mod imports;
mod lower;
mod mask;
mod mends;
mod probing;
mod profile;
mod render;
mod runtime;
mod semantics;
mod testing;
mod values;
mod web;

use super::Language;
use super::java::JAVA;
use crate::syntax::Grammar;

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
    mends: &mends::Mender,
    writer: &render::Writer,
    probing: &probing::PROBING,
    ..JAVA
};
